"""From the search to a verdict: the screen points, mpmath decides, and Arb certifies."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any

from numpy.random import default_rng

from verify.audit.model import Effort, Evidence, Outcome, Verdict
from verify.audit.witness import in_digits, to_witness
from verify.decide import Case, Certificate, Decision, certify, check_villes, decide, lower_alpha
from verify.decide.walk import EQUAL_DIGITS
from verify.language.own import OWN
from verify.language.unfold import Problem
from verify.search import exact
from verify.search.bounds import Bound
from verify.search.genes import LONGEST, Region
from verify.search.hunt import Budget, hunt
from verify.search.shrink import shrink, size
from verify.search.space import NO_PATH, Space
from verify.search.tally import FAILS, HOLDS, UNDEFINED, Lead, Tally

DOMAIN = (
    "The search covers paths of 1 to 10^30 observations with up to 40 distinct values, m0 to within 1e-9 of either "
    "end, and other variables of either sign from 1e-34 to 1e104 in size, with 0 and the ends of their ranges. "
    "A user's claim is searched to 10^100 observations and m0 within 1e-12, and its tightest cases are then pushed "
    "to within 1e-100 of the ends of m0 and of the variables."
)

_FAR = Region(longest=LONGEST, edge=1e-12)
# cases, pool, rounds, islands, generations, decisions, ties, recounts
BUDGETS: dict[str, dict[Effort, Budget]] = {
    "closed step": {
        "quick": Budget(200, 4_000, 0, 0, 0, 1, 0),
        "standard": Budget(1_000, 20_000, 0, 0, 0, 1, 1),
        "deep": Budget(20_000, 100_000, 3, 8, 20, 20, 10),
    },
    "step": {
        "quick": Budget(300, 4_000, 0, 0, 0, 1, 1),
        "standard": Budget(2_000, 20_000, 1, 4, 6, 3, 1),
        "deep": Budget(20_000, 100_000, 3, 8, 20, 20, 10),
    },
    "statement": {
        "quick": Budget(1_500, 4_000, 1, 4, 4, 2, 1),
        "standard": Budget(10_000, 20_000, 1, 12, 22, 10, 3, 1),
        "deep": Budget(100_000, 100_000, 4, 12, 40, 50, 20, 1, thorough=True),
    },
    "own": {
        "quick": Budget(5_000, 10_000, 3, 8, 24, 10, 12, thorough=True, region=_FAR, exact=16),
        "standard": Budget(20_000, 30_000, 13, 12, 44, 20, 48, 2, thorough=True, region=_FAR, exact=40),
        "deep": Budget(200_000, 200_000, 120, 12, 56, 100, 120, 4, thorough=True, region=_FAR, exact=200),
    },
}


def judge(problem: Problem, seed: int, effort: Effort, budget: Budget | None = None) -> Outcome:
    """Never "proved". Without a `budget`, a user's claim gets the most and a step of the paper's proofs the least."""
    check_villes(problem)
    claim = problem.claim
    budget = (
        budget or BUDGETS["own" if claim.result == OWN else "step" if claim.kind == "step" else "statement"][effort]
    )
    space = Space(problem, budget.region)
    hearing = _Hearing(problem, space, budget)
    if not space.has_m0 and not space.variables:
        met = hearing.hear(Case(NO_PATH)).hypothesis
        hearing.prosecute()
        return hearing.outcome(int(met == "met"), 0, int(met == "undecided"))
    tally = Tally(
        space, default_rng([seed, zlib.crc32(claim.id.encode())]), kept=max(2 * budget.decisions, budget.ties, 6)
    )
    for stage, _ in enumerate(hunt(tally, seed, budget)):
        if tally.suspects:
            hearing.follow(_in_turn(tally, "worst", "plainest failures"), 6)
        elif budget.thorough and not stage:
            hearing.follow(tally.shortlist("plainest ties"), 4)
        if hearing.found.get("violated"):
            break
    else:
        hearing.follow(_in_turn(tally, "worst", "plainest failures", "doubtful failures"), 2 * budget.decisions)
        hearing.follow(_in_turn(tally, "plainest ties", "lowest ties", "ties"), budget.ties)
        hearing.follow(tally.shortlist("edge ties"), space.ties_matter * max(4, budget.ties // 4))
        hearing.follow(tally.shortlist("undefined"), budget.decisions, until="undefined")
        hearing.follow(tally.shortlist("undecided"), budget.decisions // 3)
        hearing.follow(tally.shortlist("tightest"), max(1, budget.decisions // 4))
        spare = chain(_in_turn(tally, "sample"), _in_turn(tally, "plainest ties", "ties", "tightest", "undecided"))
        for lead in islice(spare, 3 * budget.decisions + 6):
            if len(hearing.evidence) >= budget.decisions:
                break
            hearing.follow([lead], 1)
        if budget.exact:
            hearing.go_beyond(seed)
    if found := hearing.found.get("violated"):
        hearing.simplify(found, tally.shortlist("plainest failures")[:2])
    elif found := hearing.found.get("undefined"):
        hearing.simplify(found, [])
    return hearing.outcome(*tally.counts())


def _in_turn(tally: Tally, *names: str) -> Iterator[Lead]:
    return filter(None, chain.from_iterable(zip_longest(*map(tally.shortlist, names))))


_NEAR_MISS = "the claim fails within rounding of an equation in the hypothesis, but no exact solution was found"

Finding = tuple[Case, Decision, Certificate]


class _Hearing:
    """What mpmath and Arb have said about one claim."""

    def __init__(self, problem: Problem, space: Space, budget: Budget) -> None:
        self.problem, self.space, self.budget = problem, space, budget
        self.decisions: dict[Case, Decision] = {}
        self.found: dict[str, Finding] = {}  # by verdict
        self.doubt: tuple[Case, str] | None = None
        self._followed: set[bytes] = set()
        self._prosecuted: set[Case] = set()

    @property
    def evidence(self) -> list[Case]:
        return [case for case, decision in self.decisions.items() if decision.status not in (None, "unknown")]

    def hear(self, case: Case) -> Decision:
        if case not in self.decisions:
            self.decisions[case] = decide(self.problem, case)
        return self.decisions[case]

    def follow(self, leads: Iterable[Lead], most: int, until: str = "violated") -> None:
        """Decide up to `most` new cases, and stop at a certified one."""
        for lead in leads:
            if most <= 0 or "violated" in self.found or until in self.found:
                return
            if lead.genes.tobytes() not in self._followed:
                self._followed.add(lead.genes.tobytes())
                case = self.space.case(lead.genes)
                most -= case not in self.decisions
                why = _disagreement(lead, self.hear(case), self.space)
                self.prosecute()
                # A near miss is no cause for doubt if it is the blur of an exact solution at which the claim holds.
                if why == _NEAR_MISS and self.budget.exact and self.attempt(exact.blurred(case)).status == "holds":
                    continue
                if why:
                    self.doubt = self.doubt or (case, why)

    def attempt(self, case: Case) -> Decision:
        """Decide a case that the screen has not seen, if it is in the domain and still of use."""
        least, most = self.space.region.lengths
        if "violated" in self.found or (self.space.has_path and not least <= case.path.n <= most):
            return Decision("not met")
        decision = self.hear(case)
        self.prosecute()
        return decision

    def go_beyond(self, seed: int) -> None:
        """Try what floats cannot: cases built on the hypothesis, then the tightest ones rounded and pushed outward."""
        space, most = self.space, self.budget.exact
        if not self.evidence or space.fixed_V:
            for case in islice(exact.built(space), most):
                self.attempt(case)
        if space.fixed_V and "violated" not in self.found:
            self._search_beside(space.fixed_V, seed)
        holding = [case for case in self.evidence if self.decisions[case].status == "holds"]
        loose = [case for case in holding if not self.decisions[case].tie]
        tightest = sorted(loose, key=lambda case: _slack(self.decisions[case]))[: most // 10]
        for case in islice(chain.from_iterable(exact.snapped(space, case) for case in tightest), most // 3):
            self.attempt(case)
        limit = len(self.decisions) + most
        for case in tightest:
            for move in exact.moves(space, case):
                while len(self.decisions) < limit:
                    decision = self.attempt(further := move(case))
                    if decision.status != "holds" or not _slack(decision) < _slack(self.decisions[case]):
                        break
                    case = further

    def _search_beside(self, equation: Bound, seed: int) -> None:
        """Screen the claim just off an equation for V, and move the best cases onto it."""
        space = Space(exact.loosened(self.problem, equation), self.budget.region)
        tally = Tally(space, default_rng(seed), kept=self.budget.exact // 4)
        for _ in hunt(tally, seed, replace(self.budget, rounds=self.budget.rounds // 2)):
            if tally.suspects:
                break
        for lead in _in_turn(tally, "worst", "plainest failures", "tightest"):
            case = space.case(lead.genes)
            if self.attempt(exact.tightened(self.space, equation, case)).status is None and lead.status == FAILS:
                beside = decide(space.problem, case)
                # A true claim that is tight may fail here, but only by about as much as V is off.
                if beside.failing and (not beside.left or abs(_slack(beside)) > abs(beside.left) / 100):
                    self.hear(case)
                    self.doubt = self.doubt or (case, "the claim fails with V a thousandth off its equation")

    def prosecute(self) -> None:
        """Have Arb certify the latest case, if mpmath says that it fails."""
        case, decision = next(reversed(self.decisions.items()))
        if decision.failing and case not in self._prosecuted and not (decision.status == "undefined" and self.found):
            self._prosecuted.add(case)
            if isinstance(finding := self._certified(case), str):
                self.doubt = self.doubt or (case, f"mpmath finds a failure, but {finding}")
            else:
                self.found[str(finding[2].verdict)] = finding

    def _certified(self, case: Case) -> Finding | str:
        lowered = lower_alpha(self.problem, case)
        if lowered is None or not self.hear(lowered).failing:
            return "no order of the path was found that keeps it on the Ville event"
        certificate = certify(self.problem, lowered)
        return (lowered, self.hear(lowered), certificate) if certificate.verdict else certificate.why

    def simplify(self, finding: Finding, leads: list[Lead]) -> None:
        case, decision, certificate = finding
        start = min([case, *(self.space.case(lead.genes) for lead in leads)], key=size)

        def fails(other: Case) -> bool:
            return self.hear(other).status == decision.status

        trail = shrink(self.problem, start, decision.status == "undefined", fails, 20 + 3 * self.budget.decisions)
        # The simplest nearly always certifies. On a Ville event it may have no order, so go back along the trail.
        for other in [trail[-1], *trail[-2 :: -max(1, len(trail) // 4)]]:
            if size(other) >= size(case):
                return
            simpler = self._certified(other) if fails(other) else ""
            if not isinstance(simpler, str) and simpler[2].verdict == certificate.verdict:
                self.found[str(certificate.verdict)] = simpler
                return

    def outcome(self, cases: int, ties: int, undecided: int) -> Outcome:
        claim, decisions = self.problem.claim, self.decisions
        met = sum(decision.hypothesis == "met" for decision in decisions.values())
        holding = {case: decision for case, decision in decisions.items() if decision.status == "holds"}
        evidence: list[Evidence] = ["search"]
        shown_case: tuple[Any, ...] = ()
        verdict: Verdict
        if finding := self.found.get("violated") or (None if self.doubt else self.found.get("undefined")):
            shown_case, certificate = finding, finding[2]
            verdict = certificate.verdict or "violated"
            evidence += ["exact"] if certificate.exact else []
            method = "A counterexample, " + ("checked exactly." if certificate.exact else "certified by Arb.")
            method = (
                f"A side has no real value at a certified case: {certificate.why}."
                if verdict == "undefined"
                else method
            )
        elif self.doubt:
            case, why = self.doubt
            verdict, method, shown_case = "inconclusive", f"At the case shown, {why}.", (case, decisions[case])
        elif holding:
            shown_case = min(holding.items(), key=lambda pair: (_slack(pair[1]), not pair[1].tie, size(pair[0])))
            verdict = "holds"
            method = f"No counterexample in {max(cases, met):,} cases, of which mpmath decided {len(self.evidence)}."
            if not self.space.has_m0 and not self.space.variables:
                method = "It has no variable, and mpmath decided it."
            if shown_case[1].slack == 0 and not all(d.tie for d in holding.values() if d.slack == 0):
                method += f" The sides agree to {EQUAL_DIGITS} digits."
        elif unclear := [pair for pair in decisions.items() if pair[1].hypothesis != "not met"]:
            shown_case = unclear[0]
            verdict, method = "inconclusive", f"mpmath could decide no case: {shown_case[1].why}."
        else:
            verdict, method, cases, ties, undecided = "untested", "No case met the hypothesis.", 0, 0, undecided + cases
        slack = shown_case[1].slack if shown_case else None
        return Outcome(
            id=claim.id,
            result=claim.result,
            kind=claim.kind,
            verdict=verdict,
            evidence=evidence,
            method=method,
            cases=max(cases, met),
            decided=len(self.evidence),
            ties=ties,
            undecided=undecided,
            least_slack=None if slack is None else in_digits(slack),
            tight=any(decision.tie for decision in holding.values()) and verdict == "holds",
            witness=to_witness(*shown_case) if shown_case else None,
        )


def _slack(decision: Decision) -> Any:
    return float("inf") if decision.slack is None else decision.slack


def _disagreement(lead: Lead, decision: Decision, space: Space) -> str:
    """What the screen was sure of and mpmath denies. A pinned variable may have had no exact value to take."""
    if decision.hypothesis == "not met":
        if lead.status == FAILS and space.pinned and (lead.met or space.elusive):
            return _NEAR_MISS
        return "the screen and mpmath disagree on the hypothesis" if lead.met and not space.pinned else ""
    expected = {HOLDS: "holds", FAILS: "fails", UNDEFINED: "undefined"}.get(lead.status)
    if decision.status in (None, "unknown"):
        return (
            f"the screen finds a failure that mpmath cannot decide: {decision.why}"
            if expected == "fails" and lead.met
            else ""
        )
    if expected not in (None, decision.status):
        return f"the screen finds that the claim {expected}, and mpmath that it {decision.status}"
    # In a compound claim the two may take the slack from different parts.
    single = space.problem.states.is_Relational and decision.slack is not None
    if single and abs(_slack(decision) - lead.slack) > lead.error + 1e-9 * abs(lead.slack):
        return f"the screen's slack, {lead.slack:.12g}, is further from mpmath's than its error bound"
    return ""
