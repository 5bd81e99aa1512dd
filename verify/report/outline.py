"""A report arranged for a reader: its claims by result, and its failures by defect."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count

from verify.audit.model import FAILING, HOLDING, ConstantRow, Outcome, Report, Verdict
from verify.model.claim import OWN, Claim, Kind, Part
from verify.model.game import Regret
from verify.model.rules import RULES
from verify.model.theory import Defect, Theory
from verify.report.numbers import size
from verify.tactics.citations import library

WORST_FIRST = ("violated", "undefined", "inconclusive", "untested", "holds", "proved", "unreachable")
MARKS = {
    "proved": "\N{CHECK MARK}",
    "holds": "\N{WHITE CIRCLE}",
    "violated": "\N{BALLOT X}",
    "undefined": "\N{EMPTY SET}",
    "untested": "?",
    "inconclusive": "?",
    "mended": "\N{HEAVY GREEK CROSS}",
    "in part": "\N{CIRCLE WITH LEFT HALF BLACK}",
    "steps only": "\N{CIRCLE WITH LEFT HALF BLACK}",
    "unreachable": "\N{EN DASH}",
}


@cache
def cited_results(theory: Theory, label: str) -> list[str]:
    """The other results whose statements the proofs of this one cite, in the paper's order."""
    claims = theory.claims
    cited = (name for claim in claims.values() if claim.result == label for name in library(theory).uses(claim))
    stated = {claims[name].result for name in cited if name in claims and claims[name].kind != "step"}
    stated |= {claims[name].result for name in theory.results[label].uses} if label in theory.results else set()
    return [other for other in theory.results if other in stated - {label}]


@dataclass(frozen=True, eq=False)
class Entry:
    """A claim with its outcome. A link in an empty case has none."""

    claim: Claim
    outcome: Outcome | None

    @property
    def verdict(self) -> str:
        return self.outcome.verdict if self.outcome else "unreachable"

    @property
    def failing(self) -> bool:
        return self.verdict in FAILING

    @property
    def ours(self) -> bool:
        """Whether this audit wrote it, and not the paper."""
        return self.claim.supplied or self.claim.kind in ("repair", "sharpening")

    @property
    def own(self) -> bool:
        """Whether it is a user's."""
        return self.claim.result == OWN

    @property
    def role(self) -> str:
        if self.own:
            return "your step" if self.claim.step_of else "your claim"
        return f"our {self.claim.kind}" if self.ours else self.claim.kind


def tally(entries: Iterable[Entry]) -> dict[str, int]:
    """How many have each verdict, the best first."""
    counts = Counter(entry.verdict for entry in entries)
    return {verdict: counts[verdict] for verdict in (*WORST_FIRST[-2::-1], "unreachable") if counts[verdict]}


@dataclass(frozen=True, eq=False)
class Section:
    """One result of the paper, or the user's claims."""

    theory: Theory
    label: str
    entries: list[Entry]

    @property
    def name(self) -> str:
        return self.theory.name_of(self.label)

    @property
    def title(self) -> str:
        return self.theory.results[self.label].title if self.label in self.theory.results else ""

    @property
    def ours(self) -> bool:
        return self.label in self.theory.results and self.theory.results[self.label].ours

    def of_kind(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.entries if entry.claim.kind == kind]

    @cached_property
    def statements(self) -> list[Entry]:
        """What its verdict rests on: the paper's statements or, where it has none, its steps."""
        if self.ours and (new := self.of_kind("sharpening")):
            return new
        for kind in ("statement", "step"):
            if printed := [entry for entry in self.entries if entry.claim.kind == kind and not entry.ours]:
                return printed
        return [entry for entry in self.entries if entry.outcome]

    @cached_property
    def chain(self) -> list[Entry]:
        """The steps, each failing one followed by its repair."""
        steps = {entry.claim.id for entry in self.of_kind("step")}
        return [e for e in self.entries if e.claim.id in steps or (e.claim.mends and set(e.claim.mends) <= steps)]

    @cached_property
    def faults(self) -> list[Entry]:
        """The claims that fail, with their repairs."""
        return [entry for entry in self.entries if entry.failing or entry.claim.mends]

    @property
    def mended(self) -> bool:
        """Whether each statement stands, as printed or through a repair."""
        repaired = {name for entry in self.entries if entry.verdict in HOLDING for name in entry.claim.mends}
        return all(
            entry.verdict in HOLDING or (entry.failing and entry.claim.id in repaired) for entry in self.statements
        )

    @property
    def shown(self) -> list[Entry]:
        """What is not folded away: statements, their repairs and sharpenings."""
        return [entry for entry in self.entries if entry not in self.chain]

    @property
    def verdict(self) -> str:
        return min((entry.verdict for entry in self.statements), key=WORST_FIRST.index)

    @property
    def part(self) -> Part | None:
        return self.theory.results[self.label].part if self.label in self.theory.results else None

    @property
    def status(self) -> str:
        """Its verdict as shown, which is never a bare `proved` or `holds` if a conclusion is not encoded."""
        if self.verdict in FAILING and self.mended:
            return "mended"
        if not self.part or self.verdict not in HOLDING:
            return self.verdict
        return "in part" if any(not entry.ours for entry in self.of_kind("statement")) else "steps only"

    @property
    def gaps(self) -> list[Entry]:
        """The displayed steps that fail, misprints apart, where the statements stand."""
        failing = [entry for entry in self.of_kind("step") if entry.failing and not entry.ours]
        slips = {id_ for defect in self.theory.defects if defect.grade == "misprint" for id_ in defect.claims}
        failing = [entry for entry in failing if entry.claim.id not in slips]
        return failing if self.verdict in HOLDING else []

    @property
    def cases(self) -> int:
        return sum(entry.outcome.cases for entry in self.statements if entry.outcome)

    @property
    def least_slack(self) -> str | None:
        """Over the statements that hold, if need be with an assumption; over the regret bounds alone, if it has any."""
        stated = {entry.claim.states for entry in self.statements}
        bounds = [entry for entry in self.entries if entry.claim.kind != "step" and entry.claim.states in stated]
        bounds = [entry for entry in bounds if entry.verdict in HOLDING]
        bounds = [entry for entry in bounds if _bounds_regret(entry.claim)] or bounds
        holding = [entry.outcome for entry in bounds if entry.outcome]
        return min((outcome.least_slack for outcome in holding if outcome.least_slack), key=size, default=None)

    @property
    def uses(self) -> list[str]:
        return cited_results(self.theory, self.label)

    @property
    def used_by(self) -> list[str]:
        return [label for label in self.theory.results if self.label in cited_results(self.theory, label)]


@dataclass(frozen=True, eq=False)
class Finding:
    """One defect, with every claim in which it shows. The gravest comes first."""

    theory: Theory
    number: int
    entries: list[Entry]
    repairs: list[Entry]

    @property
    def lead(self) -> Entry:
        return self.entries[0]

    @property
    def defect(self) -> Defect | None:
        return self.theory.defect_of(self.lead.claim.id)

    @property
    def heading(self) -> str:
        claim = self.lead.claim
        if self.defect:
            return self.defect.heading
        fault = "is false" if self.lead.verdict == "violated" else "has no value at some case"
        return f"{claim.id} {fault}" + f" ({claim.title})" * bool(claim.title)

    @property
    def grade(self) -> str:
        return self.defect.grade if self.defect else ""

    @property
    def where(self) -> str:
        whole = self.defect and len(self.entries) == len(self.defect.claims)
        return self.defect.where if self.defect and whole else ", ".join(map(self.theory.name_of, self.places))

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(entry.claim.result for entry in self.entries))

    @property
    def affects(self) -> list[str]:
        affected = {label for entry in self.entries if entry.outcome for label in entry.outcome.affects}
        return [label for label in self.theory.results if label in affected and label not in self.places]

    @property
    def mended(self) -> bool:
        """Whether each of its claims has a repair that holds."""
        mended = {name for repair in self.repairs if repair.verdict in HOLDING for name in repair.claim.mends}
        return all(entry.claim.id in mended for entry in self.entries)

    def repairs_of(self, entry: Entry) -> list[Entry]:
        return [repair for repair in self.repairs if entry.claim.id in repair.claim.mends]


def _bounds_regret(claim: Claim) -> bool:
    return bool(claim.states.is_Relational and isinstance(claim.states.lhs, Regret))


class Outline:
    def __init__(self, report: Report, theory: Theory) -> None:
        self.report, self.theory = report, theory
        outcomes = {outcome.id: outcome for outcome in report.claims}
        labels = dict.fromkeys(outcome.result for outcome in report.claims)
        # A result gets a verdict only if all its claims were audited.
        self.complete = {
            label
            for label in labels
            if label in self.theory.results
            and all(claim.id in outcomes or claim.void_by for claim in self.theory.results[label].claims)
        }
        self.entries = {
            name: Entry(claim, outcomes.get(name))
            for name, claim in theory.claims.items()
            if name in outcomes or (claim.void_by and claim.result in self.complete)
        }
        self.sections = {
            label: Section(theory, label, [entry for entry in self.entries.values() if entry.claim.result == label])
            for label in dict.fromkeys([*self.theory.results, *labels])
            if label in labels
        }

    @property
    def results(self) -> list[Section]:
        """The paper's own, audited whole."""
        return [section for label, section in self.sections.items() if label in self.complete]

    @property
    def loose(self) -> list[Entry]:
        """The claims that no row for a result covers."""
        return [entry for entry in self.entries.values() if entry.claim.result not in self.complete]

    @property
    def own(self) -> list[Entry]:
        """The user's claims."""
        return [entry for entry in self.entries.values() if entry.own]

    @property
    def whole(self) -> bool:
        return not self.report.labels and self.theory.results.keys() <= self.complete

    @property
    def unsettled(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.verdict in ("untested", "inconclusive")]

    @property
    def unproved(self) -> list[Entry]:
        """The claims that rest on the cases tried alone."""
        return [entry for entry in self.entries.values() if entry.verdict == "holds"]

    @property
    def changes(self) -> list[tuple[Verdict, Verdict, list[str]]]:
        """A what-if run's changes, the worst first: as printed, now, and the claims."""
        changed = self.report.changed
        moves = sorted(dict.fromkeys(changed.values()), key=lambda move: WORST_FIRST.index(move[1]))
        return [(*move, [name for name in changed if changed[name] == move]) for move in moves]

    @property
    def rules(self) -> dict[str, str]:
        """The trusted rules that some proof uses, each with what it says."""
        used = {rule for outcome in self.report.claims for rule in outcome.rules}
        return {rule: says for rule, says in RULES.items() if rule in used}

    @cached_property
    def findings(self) -> list[Finding]:
        """A defect of the paper has the same number in every run. Other failures follow, statements first."""
        groups: dict[object, list[Entry]] = {}
        for entry in sorted((e for e in self.entries.values() if e.failing), key=lambda e: e.claim.kind != "statement"):
            claim, defect = entry.claim, self.theory.defect_of(entry.claim.id)
            groups.setdefault(
                defect.heading if defect else entry if entry.own else (claim.states, claim.hypothesis), []
            ).append(entry)
        numbers = {defect.heading: number for number, defect in enumerate(self.theory.defects, 1)}
        others = count(1 + len(numbers) * (len(self.own) < len(self.entries)))
        found = (
            Finding(
                self.theory,
                numbers.get(str(key)) or next(others),
                members,
                [r for e in members for r in self.repairs_of(e)],
            )
            for key, members in groups.items()
        )
        return sorted(found, key=lambda finding: (finding.defect is not None, finding.number))

    @property
    def sharpenings(self) -> list[Entry]:
        """Ours that stand, the new results first."""
        found = [
            entry for entry in self.entries.values() if entry.claim.kind == "sharpening" and entry.verdict in HOLDING
        ]
        return sorted(found, key=lambda entry: not self.theory.results[entry.claim.result].ours)

    @property
    def sharper_constants(self) -> list[ConstantRow]:
        return [row for row in self.report.constants if row.supported not in (None, row.printed)]

    def repairs_of(self, entry: Entry) -> list[Entry]:
        return [other for other in self.entries.values() if entry.claim.id in other.claim.mends]

    def findings_in(self, entries: Iterable[Entry]) -> list[Finding]:
        wanted = set(entries)
        return [finding for finding in self.findings if not wanted.isdisjoint(finding.entries)]
