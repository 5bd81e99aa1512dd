"""The computed sentences that the views share. All are plain text, which each view escapes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from sympy import Limit

from verify.audit.model import FAILING, HOLDING, ConstantRow, Outcome, Report, Witness
from verify.language.unfold import Problem, free_names
from verify.model.claim import Claim
from verify.model.game import m0
from verify.model.theory import Theory
from verify.report.numbers import apart, brief, rounded, size
from verify.report.outline import SEVERITIES, Entry, Finding, Outline, Section, tally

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


def place(finding: Finding) -> str:
    """Such as "Theorem 4.1 and the proof of Lemma B.5"."""
    name_of, results = finding.theory.name_of, finding.theory.results
    stated = {entry.claim.result for entry in finding.entries if entry.claim.kind != "step"}
    direct = [label for label in finding.places if label in stated or label not in results or results[label].prose]
    proofs = [name_of(label) for label in finding.places if label not in direct]
    text = listed([*map(name_of, direct), *[f"the proof{'s' * (len(proofs) > 1)} of {listed(proofs)}"] * bool(proofs)])
    return text[0].upper() + text[1:]


def standing(section: Section, outline: Outline) -> str:
    """What a reader must know beside a result's verdict."""
    part, lead = section.part, "Proved" if section.verdict == "proved" else "Checked"
    extent = f"{lead}: {part.checked}. Not encoded: {part.unchecked}." if part else ""
    return f"{_failures(section, outline)} {extent}".strip()


def _failures(section: Section, outline: Outline) -> str:
    findings = outline.findings_in(section.gaps or section.statements)
    mended = bool(findings) and all(finding.mended for finding in findings)
    if section.gaps:
        gaps, steps = ("a gap", "step is") if len(findings) == 1 else (f"{len(findings)} gaps", "steps are")
        return f"It holds, but its proof has {gaps}" + (f"; the mended {steps} checked." if mended else ".")
    if section.verdict in FAILING and section.label in outline.theory.results:
        failing = sum(entry.failing for entry in section.statements)
        mended &= all(entry.failing or entry.verdict in HOLDING for entry in section.statements)
        rest = "all hold" if len(section.statements) > 1 else "it holds"
        share = f"{failing} of its {len(section.statements)} statements" if len(section.statements) > 1 else "It"
        return f"{share} {'fail' if failing > 1 else 'fails'} as printed" + (f"; as mended, {rest}." if mended else ".")
    return ""


def outcome_sentences(outline: Outline) -> Iterator[str]:
    if outline.results:
        yield from _paper_sentences(outline)
    if picked := [entry for entry in outline.loose if entry not in outline.own]:
        yield f"{counted(len(picked), 'single claim')} from the paper: {tallied(picked)}."
    if outline.own:
        yield f"Your {counted(len(outline.own), 'claim')}: {tallied(outline.own)}."
    if outline.unsettled:
        count = counted(len(outline.unsettled), "claim")
        yield f"No verdict was reached on {count}, which must not be read as holding."


def _paper_sentences(outline: Outline) -> Iterator[str]:
    def names(sections: Sequence[Section]) -> str:
        return listed(section.name for section in sections)

    results = outline.results
    verdicts = Counter(section.status for section in results)
    failing = [section for section in results if section.verdict in FAILING]
    parts = [
        (verdicts["proved"], "is proved", "are proved"),
        (verdicts["holds"], "holds on every case tried", "hold on every case tried"),
        (verdicts["in part"] + verdicts["steps only"], "is encoded only in part", "are encoded only in part"),
        (len(failing), "has a statement that fails as printed", "have a statement that fails as printed"),
    ]
    if any(count for count, *_ in parts):
        yield f"Of {counted(len(results), 'result')} audited, {_shares(parts)}" + (
            f": {names(failing)}." if failing else "."
        )

    if proved := [entry for section in results for entry in section.entries if entry.verdict == "proved"]:
        ours = sum(entry.ours for entry in proved)
        yield f"Of the {counted(len(proved), 'proved claim')}, {len(proved) - ours} are the paper's and {ours} ours."

    steps = [entry for section in results for entry in section.of_kind("step") if entry.outcome and not entry.ours]
    if steps:
        broken = sum(entry.failing for entry in steps)
        text = (
            f"Of {counted(len(steps), 'displayed proof step')}, {_shares([(broken, 'fails', 'fail')]) or 'none fails'}"
        )
        gaps = [section for section in results if section.gaps]
        yield text + (f"; this leaves a gap in the proof of {names(gaps)}, whose statements hold." if gaps else ".")

    if findings := [finding for finding in outline.findings if finding.lead not in outline.own]:
        severities = Counter(finding.severity for finding in findings)
        plurals = ("change a result", "need rewording", "are harmless", "are not rated")
        singulars = ("changes a result", "needs rewording", "is harmless", "is not rated")
        shares = _shares(zip((severities[severity] for severity in SEVERITIES), singulars, plurals, strict=True))
        mended = sum(finding.mended for finding in findings)
        repaired = "each has" if mended == len(findings) else _shares([(mended, "has", "have")]) or "none has"
        number = counted(len(findings), "finding")
        yield f"The failures come to {number}, of which {shares}; {repaired} a checked repair."


def _shares(parts: Iterable[Sequence[object]]) -> str:
    return listed(f"{count} {one if count == 1 else many}" for count, one, many in parts if count)


def source(entry: Entry, theory: Theory) -> str:
    """Whose formula a finding shows, and where it stands."""
    name = theory.name_of(entry.claim.result)
    if entry.own:
        return entry.role.capitalize()
    if entry.ours:
        return f"{entry.role.capitalize()} for {name}"
    in_proof = entry.claim.kind == "step" and not theory.results[entry.claim.result].prose
    return f"In the proof of {name}" if in_proof else f"In {name}"


def opening(entry: Entry) -> str:
    """How a referee introduces the formula."""
    if entry.own:
        return f"The claim “{entry.claim.title or entry.claim.id}” reads:"
    if entry.ours:
        return f"{sentence(entry.claim.title or entry.claim.id)} This claim is not the paper's own:"
    quoted = f"“{entry.claim.title}”"
    return "One step reads:" if entry.claim.kind == "step" else f"We read the claim {quoted} as:"


def refutation(entry: Entry, again: bool = False) -> str:
    """The witness with both sides, or the argument that stands in for one. Told `again`, the witness alone."""
    assert entry.outcome
    outcome, witness = entry.outcome, case(entry.claim, entry.outcome)
    there, limit = sides(outcome), "limit" in outcome.evidence
    parts = [
        outcome.method * ((limit or not there) and not (again and witness)),
        witness and f"Take {witness}",
        there and witness and f"Then {there}",
    ]
    if there and not witness and not limit:
        parts.append(f"Here {there}")
    return " ".join(sentence(part) for part in parts if part)


def reach(finding: Finding, outline: Outline) -> str:
    """Where else a finding shows, what rests on it, and which results it leaves standing."""
    parts, name_of = [], outline.theory.name_of
    if others := [name_of(label) for label in finding.places[1:]]:
        parts.append(f"The same applies in {listed(others)}; the full report gives the mended formula for each.")
    elif more := len(finding.entries) - 1:
        parts.append(f"The same applies to {counted(more, 'further line')} there.")
    if finding.affects:
        parts.append(f"It is used in {listed(map(name_of, finding.affects))}.")
    standing = [s.name for s in outline.results if s.label in finding.places and s.verdict in HOLDING]
    if standing:
        parts.append(f"We found no fault in the statement{'s' * (len(standing) > 1)} of {listed(standing)}.")
    return " ".join(parts)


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
        parts.append(f"Least slack: {rounded(outcome.least_slack)}" + " (an exact tie)" * outcome.tight)
    if outcome.open_link and outcome.verdict == "holds":
        parts.append(f"Not proved: {outcome.open_link}")
    return " ".join(sentence(part) for part in parts if part)


def missed(outcome: Outcome) -> str:
    """How large an error in a bound the cases tried would not have shown."""
    if outcome.least_slack is None:
        return "not measured: the claim has no slack"
    return (
        "none: the two sides meet"
        if outcome.tight or not size(outcome.least_slack)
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
