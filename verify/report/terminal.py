"""What the commands print. Every string goes in as `Text`, so Rich reads no markup in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from verify.audit.model import FAILING, ConstantRow, Outcome, Report
from verify.audit.room import Together
from verify.errors import InputError
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem
from verify.model.claim import Claim
from verify.model.theory import Theory
from verify.report import phrases
from verify.report.numbers import thousands
from verify.report.outline import Entry, Finding, Outline, Section
from verify.report.phrases import printable

SCREEN = 22  # the lines of a 24-line screen that the command's last line and the prompt leave
WIDTH = 80
_GRADES = {
    "false claim": "false",
    "needs mending": "to mend",
    "gap in a proof": "proof gap",
    "degenerate case": "degenerate",
}
_STYLES = {
    "proved": "green",
    "holds": "cyan",
    "violated": "bold red",
    "undefined": "bold magenta",
    "unreachable": "dim",
}


def summary(report: Report, theory: Theory) -> RenderableType:
    """The headline, the findings, and a row a claim. The whole paper gets a row a result, on one screen."""
    outline = Outline(report, theory)
    head = [*_changes(outline), _line(phrases.headline(outline), "bold")]
    if not outline.whole:
        findings = [part for each in outline.findings for part in _finding(each)]
        return Group(
            *head, *findings, Text(), _claims(outline.entries.values()), Text(), *map(_line, phrases.counts(outline))
        )

    table, height = _results([section for section in outline.results if not section.ours])
    own: list[RenderableType] = [Text(), _claims(outline.own)] if outline.own else []
    unsettled = ", ".join(entry.claim.id for entry in outline.unsettled)
    head += [_line(f"No verdict: {unsettled}", "yellow", fit=True)] * bool(unsettled)
    return Group(*head, *_brief_findings(outline.findings, SCREEN - len(head) - height), table, *own)


def finding(number: int, report: Report, theory: Theory) -> RenderableType:
    """One finding, with the formulas of its claims and their repairs."""
    outline = Outline(report, theory)
    if (found := next((each for each in outline.findings if each.number == number), None)) is None:
        raise InputError(f"this run has no finding {number}")
    entries = (
        part for each in (*found.entries, *found.repairs) for part in (Text(), _entry(each, outline, each.failing))
    )
    return Group(*list(_finding(found))[1:3], *entries)


def explain(label: str, report: Report, theory: Theory) -> RenderableType:
    """One result: its statements with their evidence, then its proof link by link."""
    outline = Outline(report, theory)
    section = outline.sections[outline.entries[label].claim.result if label in outline.entries else label]
    parts: list[RenderableType] = [
        *_changes(outline),
        _line(f"{section.name}: {section.title or theory.title}", "bold"),
    ]
    if label in outline.complete:
        parts.append(_verdict(section.status) + _line(f"  {phrases.standing(section, outline)}".rstrip()))
    for entry in section.shown:
        parts += [Text(), _entry(entry, outline, full=True)]
    if section.chain:
        parts += [Text(), _line(f"Proof, link by link: {phrases.tallied(section.chain)}", "bold")]
        parts += [_entry(entry, outline, full=entry.failing) for entry in section.chain]
    if section.label not in theory.results:
        return Group(*parts)
    related = [("Uses", section.uses), ("Used by", section.used_by)]
    return Group(
        *parts, Text(), _fields((key, ", ".join(map(theory.name_of, to)) or "no other result") for key, to in related)
    )


def one_claim(outcome: Outcome, claim: Claim, theory: Theory) -> RenderableType:
    """The verdict on a single claim, with its evidence."""
    entry, reason = Entry(claim, outcome), outcome.method.partition(". ")[0].removesuffix(".")
    details = dict(_details(entry, theory, True))
    details["evidence"] = "" if outcome.verdict == "proved" else details["evidence"].removeprefix(f"{reason}.").strip()
    if outcome.verdict == "proved":
        details |= {"tightest": "", "there": ""}
    elif outcome.verdict not in FAILING and Problem.of(claim, {}).reads_path:
        details["searched"] = "paths of up to 10^100 observations, and m0 to within 1e-12 of 0 and 1"
    head = _verdict(outcome.verdict) + _line(f": {reason}." * bool(reason))
    return Group(head, Padding(_fields(details.items()), (0, 0, 0, 2)))


def constants(rows: Sequence[ConstantRow]) -> RenderableType:
    """For each constant: as printed, as far as the proofs go, and where a counterexample appears."""
    table = _table("constant", "printed", "supported; what binds", "first refuted; what fails")
    for row in rows:
        unrefuted = [f"not as far as {row.searched_to}" if row.searched_to else "not searched"]
        cells = (
            [row.name],
            [row.printed],
            [row.supported, row.binds or "(end of the range)"] if row.supported else [phrases.supported(row)],
            [row.refuted, row.refutes or ""] if row.refuted else unrefuted,
        )
        table.add_row(*(Text("\n").join(map(_line, cell)) for cell in cells))
    places = ((row.name, f"{row.meaning}; used in {', '.join(row.used_in)}") for row in rows)
    return Group(table, Text(), _fields(places))


def together(found: Together) -> RenderableType:
    values, rooms = (
        _table("constant", "printed", "together"),
        _table("bound", "printed", "supported", "another proof", "regret"),
    )
    for name, value in found.values.items():
        values.add_row(*map(_line, (name, found.printed[name], value)))
    for room in found.rooms:
        other = f"{room.other} ({room.other_by})" if room.other else ""
        rooms.add_row(*map(_line, (room.claim, room.printed, room.supported or "", other, room.regret)))
    closes = (
        f"These links stay open: {', '.join(found.open_links)}."
        if found.open_links
        else "Every proof closes at these values, all at once."
    )
    key = "Each bound in nats, at its tightest case. A bound below the regret there is refuted."
    gains: list[RenderableType] = [Text(), rooms, _line(key, "dim")] if found.rooms else []
    return Group(_line(closes, "bold"), values, *gains)


def _line(words: str, style: str = "", fit: bool = False) -> Text:
    words = printable(words)
    return Text(words[: WIDTH - 3] + "..." if fit and len(words) > WIDTH else words, style)


def _verdict(verdict: str) -> Text:
    return Text.assemble((verdict, _STYLES.get(verdict, "yellow")))


def _table(*columns: str) -> Table:
    numeric = ("cases", "slack", "least slack")
    made = (Column(name, justify="right" if name in numeric else "left", overflow="fold") for name in columns)
    return Table(*made, box=None, pad_edge=False, padding=(0, 1, 0, 0), header_style="underline")


def _fields(pairs: Iterable[tuple[str, str]]) -> Table:
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for key, value in pairs:
        if value:
            table.add_row(key, _line(value))
    return table


def _changes(outline: Outline) -> Iterator[Text]:
    """The mark of a what-if run, and what changed. For the whole paper, a line for each kind of change."""
    if outline.report.settings:
        yield _line(f"WHAT IF {phrases.what_if(outline.report)}", "bold yellow")
        for before, now, names in outline.changes:
            results = ", ".join(dict.fromkeys(name.partition("/")[0] for name in names))
            every = f"  {before} -> {now}: {', '.join(names)}"
            short = f"  {before} -> {now}: {len(names)} in {results}"
            yield _line(short, fit=True) if outline.whole and len(every) > WIDTH else _line(every)


def _brief_findings(findings: Sequence[Finding], room: int) -> Iterator[Text]:
    """A line each for as many as fit, the gravest first."""
    shown = findings if len(findings) <= room else findings[: max(room - 1, 0)]
    for each in shown:
        repair = f": {each.defect.repair}" if each.defect and each.mended else ""
        yield _line(f"{each.number:2} {_GRADES.get(each.grade, each.grade):10} {each.heading}{repair}", fit=True)
    if rest := findings[len(shown) :]:
        places = ", ".join(dict.fromkeys(label for each in rest for label in each.places))
        yield _line(f"   and {len(rest)} more, in {places}", fit=True)


def _finding(found: Finding) -> Iterator[RenderableType]:
    yield Text()
    yield _line(f"Finding {found.number}{f' ({found.grade})' * bool(found.grade)}: {found.heading}", "bold")
    if defect := found.defect:
        yield Padding(_fields([("where", found.where), ("why", defect.why), ("change", defect.repair)]), (0, 0, 0, 2))
    for entry in found.entries:
        repairs = ", ".join(f"{repair.claim.id} ({repair.verdict})" for repair in found.repairs_of(entry))
        shown = phrases.refutation(entry, again=bool(defect) or entry is not found.lead)
        fields = [("claim", f"{entry.claim.id} is {entry.verdict}"), ("evidence", shown), ("repair", repairs)]
        yield Padding(_fields(fields), (0, 0, 0, 2))


def _claims(entries: Iterable[Entry]) -> Table:
    table = _table("claim", "kind", "verdict", "cases", "least slack")
    for entry in entries:
        cases, slack = (entry.outcome.cases, entry.outcome.least_slack) if entry.outcome else (0, None)
        cells = (
            _line(entry.claim.id),
            entry.role,
            _verdict(entry.verdict),
            f"{cases:,}" if cases else "",
            phrases.slack(slack),
        )
        table.add_row(*cells)
    return table


def _results(sections: Sequence[Section]) -> tuple[RenderableType, int]:
    """In three columns, with the lines that they take. The last, of passages, has no figures."""

    def cells(section: Section | None) -> list[Text | str]:
        if section is None:
            return [""] * 4
        word = section.status.replace("inconclusive", "inconcl.").replace(" only", "")
        slack = next(short for k in (3, 2, 1) if len(short := phrases.slack(section.least_slack, k)) < 6 or k == 1)
        return [section.label, Text(word, _STYLES.get(section.status, "yellow")), thousands(section.cases), slack]

    height = -(-len(sections) // 3)
    ordered = sorted(
        sections,
        key=lambda section: (section.theory.short_name(section.label) != section.label, len(section.label) > 8),
    )
    table = _table(*("", "verdict", "cases", "slack") * 2, "", "verdict")
    for left, middle, right in zip_longest(ordered[:height], ordered[height : 2 * height], ordered[2 * height :]):
        table.add_row(*cells(left), *cells(middle), *cells(right)[:2])
    return table, height + 1


def _entry(entry: Entry, outline: Outline, full: bool) -> RenderableType:
    head = _verdict(entry.verdict) + _line(f"  {entry.claim.id} ({entry.role}): {entry.claim.title}")
    formulas = ("states", "given", "we add")
    details = (
        (key, _with_values(line, outline) if key in formulas else line)
        for key, line in _details(entry, outline.theory, full)
    )
    return Group(head, Padding(_fields(details), (0, 0, 0, 2)))


def _with_values(formula: str, outline: Outline) -> str:
    """The constants as numbers, as on the page."""

    def value(found: re.Match[str]) -> str:
        if found[0] not in outline.theory.constants:
            return found[0]
        number = outline.report.settings.get(found[0]) or text(outline.theory.constants[found[0]].definition)
        bracketed = formula[: found.start()].endswith("(") and formula[found.end() :].startswith(")")
        return number if bracketed or number.isdigit() else f"({number})"

    return re.sub(r"\w+", value, formula)


def _details(entry: Entry, theory: Theory, full: bool) -> Iterator[tuple[str, str]]:
    claim, outcome = entry.claim, entry.outcome
    yield "for some", ", ".join(map(str, claim.exists))
    yield "states", text(claim.states)
    yield "given", hypothesis_text(claim.given)
    yield "we add", hypothesis_text(claim.added)
    yield "reading", phrases.reading(claim, theory)
    yield "note", claim.note
    if outcome is None:
        yield "because", f"{claim.void_by} shows this case to be empty"
        return
    if full:
        yield "where", "; ".join(f"{name}: {meaning}" for name, meaning in outcome.meanings.items() if meaning)
        yield "evidence", phrases.evidence(outcome)
        yield "witness" if entry.failing else "tightest", phrases.case(claim, outcome)
        yield "there", phrases.sides(outcome)
        yield (
            "certified",
            f"slack in {outcome.witness.enclosure}" if outcome.witness and outcome.witness.enclosure else "",
        )
        yield "grade", outcome.grade or outcome.severity or ""
        yield "repair", ", ".join(outcome.repairs)
        yield "affects", ", ".join(outcome.affects)
        yield "through", ", ".join(outcome.through)
        yield "trusts", ", ".join(outcome.rules)
    elif entry.verdict != "proved":
        yield "evidence", phrases.evidence(outcome)
    yield "cites", ", ".join(outcome.uses)
