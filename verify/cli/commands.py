"""The commands. Each imports what it needs when it runs, so that `verify --help` does not wait for SymPy."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Exit, Option

from verify.cli import FAILED, NO_VERDICT
from verify.cli.data import data
from verify.cli.output import note, progress, show
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.audit.run import Options

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

Effort = Annotated[Literal["quick", "standard", "deep"], Option(help="How many cases to search.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Use at most N processes.  [default: all cores]")]
Values = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="What if a constant had this value?")]
Names = Annotated[Path | None, Option("--claims", metavar="FILE.toml", help="A document of your own.")]
Given = Annotated[list[str] | None, Option(metavar="CONDITION", help="A hypothesis; may be repeated.")]
Variables = Annotated[list[str] | None, Option("--var", metavar="NAME", help="A new real variable.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"verify {version('cover-robbins-verify')}")
        raise Exit


@app.callback()
def _verify(
    _: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Audit Agrawal and Ramdas, "Cover meets Robbins while Betting on Bounded Data" (arXiv:2604.20172v2).

    Exit codes: 0 done; 1 the check asked for failed; 2 bad usage or input; 3 no verdict.
    """


@app.command()
def audit(
    labels: Annotated[list[str] | None, Argument(metavar="[LABEL]...", help="Results or claims, such as B.7.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. A full default audit: reports.")] = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    values: Values = None,
    claims: Annotated[Path | None, Option(metavar="FILE.toml", help="Audit your own claims.")] = None,
    baseline: Annotated[Path | None, Option(metavar="FILE", help="Exit 1 on any change from this file.")] = None,
    update: Annotated[bool, Option("--update", help="Rewrite the baseline instead.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail unless every claim is proved or holds.")] = False,
) -> None:
    """Check the paper's claims and write the report."""
    from verify.api import audit as api
    from verify.audit.select import select
    from verify.audit.workers import Workers
    from verify.cli import lines
    from verify.report import phrases, terminal
    from verify.report.outline import Outline

    options = _options(claims, seed, effort, values)
    selection = select(options.theory, labels or ())
    if out is None and not selection.labels and (seed, effort, values) == (0, "standard", None):
        out = api.DEFAULT_OUT
    with progress("auditing") as advance:
        done = api.audit(
            selection, options, Workers(jobs, scheduler, advance, fork=True), out, baseline, update, claims
        )
    show(terminal.summary(done.report, options.theory))
    if done.comparison:
        show(*lines.comparison(done.comparison, "change" if update else "regression"))
    written = [f"The report is in {out / 'report.html'}."] if out else ["No report was written: add --out DIR for one."]
    written[:0] = phrases.counts(outline) if (outline := Outline(done.report, options.theory)).whole else ()
    note(" ".join(written + [f"Updated {baseline}."] * update))
    if done.comparison and done.comparison.regressions and not update:
        raise Exit(FAILED)
    if strict:
        _require(outcome.verdict for outcome in done.report.claims)


@app.command()
def explain(
    label: Annotated[
        str, Argument(metavar="LABEL", help="A result, a claim or a finding, such as B.7 or 'finding 2'.")
    ],
    effort: Effort = "quick",
    seed: Seed = 0,
    jobs: Jobs = None,
    values: Values = None,
    claims: Names = None,
) -> None:
    """Check one result afresh, and show it link by link."""
    from verify.audit import run
    from verify.audit.select import resolve, select
    from verify.audit.workers import Workers
    from verify.report import terminal

    options = _options(claims, seed, effort, values)
    theory = options.theory
    if asked := re.fullmatch(r"finding\W*(\d{1,6})", label.strip(), re.IGNORECASE):
        number = int(asked[1])
        if not theory.own and not 1 <= number <= len(theory.defects):
            raise InputError(f"the paper's findings are numbered 1 to {len(theory.defects)}")
        selection = select(theory, () if theory.own else theory.defects[number - 1].claims)
        show(terminal.finding(number, run.audit(selection, options, Workers(jobs, fork=True), checked=False), theory))
        return
    label = resolve(theory, label)
    if label not in theory.results:
        found = theory.claims[label]
        label = found.result if found.result in theory.results else found.step_of or label
    selection = select(theory.base if theory.base and label in theory.results else theory, [label])
    show(terminal.explain(label, run.audit(selection, options, Workers(jobs, fork=True), checked=False), theory))


@app.command()
def constants(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="By default, all.")] = None,
    claims: Names = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    together: Annotated[bool, Option("--together", help="Move them all at once, and show the gain.")] = False,
    as_json: Json = False,
) -> None:
    """Show how far each constant of the paper, or of a document, could move."""
    from verify.audit import run
    from verify.audit.workers import Workers
    from verify.report import terminal

    if together:
        from verify.audit import room

        if names:
            raise InputError("--together moves every constant, so it takes no names")
        with progress("constants") as advance:
            found = room.together(_options(claims, seed, "standard", None), advance)
        show(_json(found) if as_json else terminal.together(found))
        return
    with progress("constants") as advance:
        rows = run.constants(
            names or (), _options(claims, seed, "standard", None), Workers(jobs, progress=advance, fork=True)
        )
    show(_json(rows) if as_json else terminal.constants(rows))


# A claim may begin with a minus sign, which is then no option.
@app.command(context_settings={"ignore_unknown_options": True})
def claim(
    states: Annotated[str, Argument(metavar='"LHS <= RHS"', help="Such as 'R_uniform <= ln(n + 1)'.")],
    given: Given = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    values: Values = None,
    claims: Names = None,
    variables: Variables = None,
    witness: Annotated[Path | None, Option(metavar="FILE", help="Save the counterexample or tightest case.")] = None,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Save the proof.")] = None,
    as_json: Json = False,
) -> None:
    """Check a claim of your own."""
    from verify.audit import certificates, files, run
    from verify.audit.witness import witness_file
    from verify.language.claims import read_claim
    from verify.report import terminal

    options = _options(claims, seed, effort, values, variables or ())
    own = read_claim(options.theory, states, *given or ())
    if witness and certificate and witness.resolve() == certificate.resolve():
        raise InputError("--witness and --certificate name the same file")
    files.check_places({file: kind for file, kind in ((witness, "witness"), (certificate, "certificate")) if file})
    outcome, theory = run.one_claim(own, options)
    if certificate and outcome.verdict == "proved":
        files.write(
            {certificate: ("certificate", files.encode(certificates.certificate(theory, own.id, options.values)))}
        )
    elif certificate:
        note(f"The claim is not proved, so {certificate} was not written.")
    if witness and outcome.witness:
        files.write(
            {witness: ("witness", files.encode(witness_file(outcome, options.theory.source, dict(options.values))))}
        )
    elif witness:
        note(f"No case is involved, so {witness} was not written.")
    show(_json(outcome) if as_json else terminal.one_claim(outcome, own, options.theory))
    _require([outcome.verdict])


@app.command(context_settings={"ignore_unknown_options": True})
def sharpest(
    name: Annotated[str, Argument(metavar="NAME", help="The constant, such as C.")],
    states: Annotated[str, Argument(metavar='"CLAIM"', help="Such as 'R_robbins <= ln(n + 1) + C'.")],
    given: Given = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    values: Values = None,
    claims: Names = None,
    variables: Variables = None,
    as_json: Json = False,
) -> None:
    """Find the best value of a constant in a claim."""
    from verify.api import audit as api
    from verify.cli import lines

    found = api.sharpest(
        name,
        states,
        given or (),
        effort=effort,
        seed=seed,
        settings=_values(values),
        claims=claims,
        variables=variables or (),
    )
    show(_json(found) if as_json else "\n".join(lines.sharpest(found)))


@app.command()
def replay(file: Annotated[Path, Argument(metavar="FILE.json")], as_json: Json = False) -> None:
    """Evaluate a saved witness, or check a saved certificate, afresh."""
    from verify.audit import certificates, files, witness
    from verify.audit.model import FAILING
    from verify.cli import lines
    from verify.paper import notation, paper

    if certificates.is_certificate(file):
        checked = certificates.replay(paper(), file)
        show(_json(checked) if as_json else "\n".join(lines.certificate(checked)))
        raise Exit(0 if checked.verdict else FAILED)
    saved = files.read(file, witness.WitnessFile, "witness")
    replayed = witness.replay(notation(), saved)
    show(_json(replayed) if as_json else "\n".join(lines.replay(replayed)))
    if not replayed.verdict and replayed.status != "holds":
        raise Exit(NO_VERDICT)
    if not replayed.verdict and saved.verdict in FAILING:
        note("The saved counterexample does not reproduce.")
        raise Exit(FAILED)


@app.command()
def export(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the sources and a _CoqProject.")],
    labels: Annotated[list[str] | None, Argument(metavar="[LABEL]...", help="Results or claims, such as B.9.")] = None,
    claims: Annotated[Path | None, Option(metavar="FILE.toml", help="Export your own claims.")] = None,
    check: Annotated[bool, Option("--check", help="Build them with Rocq, and report each theorem.")] = False,
    values: Values = None,
    jobs: Jobs = None,
) -> None:
    """Write the proofs for the Rocq (Coq) proof assistant."""
    from verify.api import rocq
    from verify.cli import lines

    options = _options(claims, 0, "standard", values)
    with progress("exporting") as advance:
        done = rocq.export(options, labels or (), out, check, jobs, advance)
    show(*lines.export(done, out))
    if done.fault or not done.theorems:
        raise Exit(FAILED if done.fault else NO_VERDICT)


@app.command()
def diff(
    old: Annotated[Path, Argument(metavar="OLD.json")], new: Annotated[Path, Argument(metavar="NEW.json")]
) -> None:
    """Compare two reports; exit 1 on a regression."""
    from verify.api import audit as api
    from verify.cli import lines

    comparison = api.diff(old, new)
    show(*lines.comparison(comparison, "regression"))
    if comparison.regressions:
        raise Exit(FAILED)


app.command()(data)


def _options(
    claims: Path | None, seed: int, effort: Effort, assignments: list[str] | None, variables: Sequence[str] = ()
) -> Options:
    from verify.audit.run import Options
    from verify.language.document import read_document
    from verify.paper import paper

    return Options(read_document(paper(), claims, variables), seed, effort, _values(assignments))


def _values(assignments: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"--set gives {name} two values")
    return values


def _json(record: object) -> str:
    from verify.audit.files import encode

    return encode(record).decode().rstrip()


def _require(verdicts: Iterable[str]) -> None:
    from verify.audit.model import FAILING, HOLDING

    if others := set(verdicts) - set(HOLDING):
        raise Exit(NO_VERDICT if others.isdisjoint(FAILING) else FAILED)
