"""The computed sentences that the views share. All are plain text, which each view escapes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from sympy import Limit

from verify.audit.model import FAILING, HOLDING, ConstantRow, Outcome, Report, Witness
from verify.language.unfold import Problem, free_names
from verify.model.claim import Claim
from verify.model.game import m0
from verify.model.theory import Theory
from verify.report.numbers import apart, brief, rounded, size
from verify.report.outline import Entry, Finding, Outline, Section, tally

TIGHT = 1e-12
MOST_VALUES = 8  # a path with more distinct values is only summarised

# Control characters, the marks that reorder text, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line that can neither steer a terminal nor break a file."""
    return re.sub(r"[^\S ]", " ", _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: Iterable[str]) -> str:
    *most, last = list(words) or [""]
    if most and any(" and " in word for word in (*most, last)):
        return "; ".join([*most, f"and {last}"])
    return f"{', '.join(most)} and {last}" if most else last


def sentence(text: str) -> str:
    return text if not text or text[-1] in ".?!" else f"{text}."


def tallied(entries: Iterable[Entry]) -> str:
    counts = tally(entries).items()
    return ", ".join(f"{count} {'hold' if verdict == 'holds' and count > 1 else verdict}" for verdict, count in counts)


def standing(section: Section, outline: Outline) -> str:
    """What a reader must know beside a result's verdict."""
    part, lead = section.part, "Proved" if section.verdict == "proved" else "Checked"
    extent = f"{lead}: {part.checked}. Not encoded: {part.unchecked}." if part else ""
    return f"{_failures(section, outline)} {extent}".strip()


def _failures(section: Section, outline: Outline) -> str:
    if section.gaps:
        mended = all(finding.mended for finding in outline.findings_in(section.gaps))
        return "It stands, but its proof has a gap" + (", which is mended." if mended else ".")
    if section.verdict in FAILING and section.label in outline.theory.results:
        failing = sum(entry.failing for entry in section.statements)
        share = f"{failing} of its {len(section.statements)} statements" if len(section.statements) > 1 else "It"
        verb = f"need{'s' * (failing == 1)} a repair, with which the result stands" if section.mended else ""
        return f"{share} {verb or ('fail' if failing > 1 else 'fails')}."
    return ""


def headline(outline: Outline) -> str:
    """One sentence on whether the results stand."""
    if len(outline.own) == len(outline.entries):
        return f"Your {counted(len(outline.own), 'claim')}: {tallied(outline.own)}."
    findings = [finding for finding in outline.findings if not finding.lead.own]
    subject = "The paper's main results" if outline.whole else "The claims audited"
    if broken := [finding for finding in findings if not finding.mended]:
        return f"{subject} do not all stand: {counted(len(broken), 'finding')} of {len(findings)} without a repair."
    if unsettled := [entry for entry in outline.unsettled if not entry.own]:
        return f"No verdict was reached on {counted(len(unsettled), 'claim')}, so the audit is not complete."
    if not findings:
        return f"{subject} stand: no defect was found."
    how = "proved" if all(repair.verdict == "proved" for each in findings for repair in each.repairs) else "checked"
    return f"{subject} stand: {counted(len(findings), 'defect')}, {'each ' * (len(findings) > 1)}with a {how} repair."


def counts(outline: Outline) -> Iterator[str]:
    """The paper's claims apart from ours, and from a user's."""
    groups = {
        "The paper's {}": [entry for entry in outline.entries.values() if not entry.ours and not entry.own],
        "Our own {}": [entry for entry in outline.entries.values() if entry.ours],
        "Your {}": outline.own * (len(outline.own) < len(outline.entries)),
    }
    yield from (
        f"{whose.format(counted(len(each), 'claim'))}: {tallied(each)}." for whose, each in groups.items() if each
    )


def support(entry: Entry) -> str:
    return {"proved": "proved by machine", "holds": "no counterexample found, but not proved"}.get(
        entry.verdict, entry.verdict
    )


def _shares(parts: Iterable[Sequence[object]]) -> str:
    return listed(f"{count} {one if count == 1 else many}" for count, one, many in parts if count)


def refutation(entry: Entry, again: bool = False) -> str:
    """The witness with both sides, or the argument that stands in for one. Told `again`, the witness alone."""
    assert entry.outcome
    outcome, witness = entry.outcome, case(entry.claim, entry.outcome)
    there, limit = sides(outcome), "limit" in outcome.evidence
    parts = [
        outcome.method * ((limit or not there) and not (again and (witness or there))),
        witness and f"Take {witness}",
        there and witness and f"Then {there}",
    ]
    if there and not witness and (again or not limit):
        parts.append(f"Here {there}")
    return " ".join(sentence(part) for part in parts if part)


def reach(finding: Finding, outline: Outline) -> str:
    """What rests on a finding."""
    return f"It is used in {listed(map(outline.theory.name_of, finding.affects))}." * bool(finding.affects)


def slack(number: str | None, digits: int = 3) -> str:
    """
    >>> slack("9.88e-226"), slack("0"), slack("0.01234"), slack("-1e-20")
    ('tight', 'tight', '0.0123', '-1e-20')
    """
    return "tight" if number and 0 <= size(number) < TIGHT else rounded(number, digits)


def reading(claim: Claim, theory: Theory) -> str:
    """What we read into the claim's notation."""
    return " ".join(map(sentence, theory.reading(claim)))


def what_if(report: Report) -> str:
    values = listed(f"{name} = {value}" for name, value in report.settings.items())
    changes = _shares([(len(report.changed), "verdict changes", "verdicts change")]) or "no verdict changes"
    return f"{values} (not the paper as printed): {changes}"


def supported(row: ConstantRow) -> str:
    if row.supported is None:
        return "no proof closes at this run's value"
    return row.supported + (f", where {row.binds} binds" if row.binds else ", the end of the range tried")


def evidence(outcome: Outcome) -> str:
    """The method, and the counts that go with the verdict."""
    counts = {
        "Cases that met the hypothesis": outcome.cases * (f"{outcome.cases:,}" not in outcome.method),
        "Near ties": outcome.ties,
        "Cases left undecided": outcome.undecided,
    }
    parts = [outcome.method, *(f"{what}: {count:,}" for what, count in counts.items() if count)]
    if outcome.least_slack is not None and outcome.verdict in HOLDING:
        parts.append(f"Least slack: {slack(outcome.least_slack)}" + " (an exact tie)" * outcome.tight)
    if outcome.open_link and outcome.verdict == "holds":
        parts.append(f"Not proved: {outcome.open_link}")
    return " ".join(sentence(part) for part in parts if part)


def missed(outcome: Outcome) -> str:
    """How large an error in a bound the cases tried would not have shown."""
    if outcome.least_slack is None:
        return "not measured: the claim has no slack"
    return (
        "none: the two sides meet"
        if outcome.tight or slack(outcome.least_slack) == "tight"
        else f"up to {rounded(outcome.least_slack)}"
    )


def case(claim: Claim, outcome: Outcome) -> str:
    """The witness in a line, without the parts of it that the claim does not mention."""
    witness = outcome.witness
    if witness is None or claim.states.has(Limit):  # no single path shows a limit
        return ""
    room = 40 if outcome.verdict in FAILING else 8
    problem = Problem.of(claim, {})
    names, on_path = set().union(*map(free_names, problem.trees)), problem.reads_path
    values = {name: value for name, value in witness.params.items() if name in map(str, problem.variables)}
    values = {"m0": witness.m0, **values} if on_path or m0 in names else values
    parts = [f"{name} = {_near(value, {'1': '1', '1/2': '1/2'}, room)}" for name, value in values.items()]
    if on_path:
        parts.insert(1, _path(witness, room))
    line = "; ".join(parts)
    return f"{line.replace('~', '')} (rounded)" if "~" in line else line


def _near(number: str, landmarks: Mapping[str, str], room: int) -> str:
    """A number, measured from a landmark if rounding would hide the distance."""
    shown = brief(number, room)
    for name, at in landmarks.items():
        step = Fraction(number) - Fraction(at)
        if shown.startswith("~") and abs(step) < min(Fraction(at), 1 - Fraction(at) or 1) / 100:
            return f"{name} {'-' if step < 0 else '+'} {brief(abs(step), room)}" if step else name
    return shown


def _path(witness: Witness, room: int) -> str:
    landmarks = {"m0": witness.m0, "1": "1"}
    runs = witness.order if isinstance(witness.order, list) else list(witness.path.items())
    if not runs:
        return "no observations (n = 0)"
    if len(runs) > MOST_VALUES:
        n = brief(str(sum(map(int, witness.path.values()))), room)
        return f"{n} observations with {len(witness.path)} distinct values, listed in report.json"
    seen = [
        f"{_near(x, landmarks, room)} ({'once' if count == '1' else brief(count, room) + ' times'})"
        for x, count in runs
    ]
    if isinstance(witness.order, list):
        return "X = " + ", ".join(run.removesuffix(" (once)") for run in seen)
    return "X = " + listed(seen) + (f", {witness.order}" if witness.order else "")


def sides(outcome: Outcome) -> str:
    """Both sides at the witness."""
    witness = outcome.witness
    if witness is None or (witness.left is None and witness.right is None):
        return ""
    if witness.left == witness.right:
        return f"both sides are {rounded(witness.left, 6)}"
    left, right = (
        apart(witness.left, witness.right)
        if witness.left and witness.right and outcome.verdict in FAILING
        else (rounded(side, 6) or "undefined" for side in (witness.left, witness.right))
    )
    if left == right:
        return f"both sides are about {left}"
    return f"the left side is {left} and the right side is {right}"


def anchor(name: str) -> str:
    """A fragment that no two names share."""
    return re.sub(r"[^A-Za-z0-9.-]", lambda found: f"_{ord(found[0]):x}_" if found[0] != "/" else "__", name)
