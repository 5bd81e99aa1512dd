"""The commands. Each imports what it needs when it runs, so that `verify --help` does not wait for SymPy."""

from collections.abc import Iterable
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
    from verify import api
    from verify.audit.run import Options
    from verify.audit.select import select
    from verify.audit.workers import Workers
    from verify.cli import lines
    from verify.report import terminal

    options, selection = _options(seed, effort, values), select(labels or (), claims)
    if out is None and not selection.labels and options == Options():
        out = api.DEFAULT_OUT
    with progress("auditing") as advance:
        done = api.audit(selection, options, Workers(jobs, scheduler, advance, fork=True), out, baseline, update)
    show(terminal.summary(done.report, selection.claims))
    if done.comparison:
        show(*lines.comparison(done.comparison, "change" if update else "regression"))
    written = [f"The report is in {out / 'report.html'}."] if out else ["No report was written: add --out DIR for one."]
    note(" ".join(written + [f"Updated {baseline}."] * update))
    if done.comparison and done.comparison.regressions and not update:
        raise Exit(FAILED)
    if strict:
        _require(outcome.verdict for outcome in done.report.claims)


@app.command()
def explain(
    label: Annotated[str, Argument(metavar="LABEL", help="A result or one of its claims, such as B.7.")],
    effort: Effort = "quick",
    seed: Seed = 0,
    jobs: Jobs = None,
    values: Values = None,
) -> None:
    """Check one result afresh, and show it link by link."""
    from proofs import paper
    from verify.audit import run
    from verify.audit.select import resolve, select
    from verify.audit.workers import Workers
    from verify.report import terminal

    label = resolve(label)
    label = label if label in paper.RESULTS else paper.claims()[label].result
    selection = select([label])
    report = run.audit(selection, _options(seed, effort, values), Workers(jobs, fork=True), checked=False)
    show(terminal.explain(label, report, paper.claims()))


@app.command()
def constants(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Such as prior_scale.")] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Show how far each constant of the paper could move."""
    from verify.audit import run
    from verify.audit.workers import Workers
    from verify.report import terminal

    with progress("constants") as advance:
        rows = run.constants(names or (), run.Options(seed), Workers(jobs, progress=advance, fork=True))
    show(_json(rows) if as_json else terminal.constants(rows))


# A claim may begin with a minus sign, which is then no option.
@app.command(context_settings={"ignore_unknown_options": True})
def claim(
    states: Annotated[str, Argument(metavar='"LHS <= RHS"', help="Such as 'R_uniform <= ln(n + 1)'.")],
    given: Annotated[list[str] | None, Option(metavar="CONDITION", help="A hypothesis; may be repeated.")] = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    values: Values = None,
    witness: Annotated[Path | None, Option(metavar="FILE", help="Save the counterexample or tightest case.")] = None,
    as_json: Json = False,
) -> None:
    """Check a claim of your own."""
    from verify.audit import files, run
    from verify.audit.witness import witness_file
    from verify.language.own import own_claim
    from verify.report import terminal

    own, options = own_claim(states, *given or ()), _options(seed, effort, values)
    files.check_places({witness: "witness"} if witness else {})
    outcome = run.one_claim(own, options)
    if witness and outcome.witness:
        files.write({witness: ("witness", files.encode(witness_file(outcome, dict(options.values))))})
    elif witness:
        note(f"No case is involved, so {witness} was not written.")
    show(_json(outcome) if as_json else terminal.one_claim(outcome, own))
    _require([outcome.verdict])


@app.command()
def replay(file: Annotated[Path, Argument(metavar="WITNESS.json")], as_json: Json = False) -> None:
    """Evaluate a saved witness afresh."""
    from verify.audit import files, witness
    from verify.audit.model import FAILING
    from verify.cli import lines

    saved = files.read(file, witness.WitnessFile, "witness")
    replayed = witness.replay(saved)
    show(_json(replayed) if as_json else "\n".join(lines.replay(replayed)))
    if not replayed.verdict and replayed.status != "holds":
        raise Exit(NO_VERDICT)
    if not replayed.verdict and saved.verdict in FAILING:
        note("The saved counterexample does not reproduce.")
        raise Exit(FAILED)


@app.command()
def diff(
    old: Annotated[Path, Argument(metavar="OLD.json")], new: Annotated[Path, Argument(metavar="NEW.json")]
) -> None:
    """Compare two reports; exit 1 on a regression."""
    from verify import api
    from verify.cli import lines

    comparison = api.diff(old, new)
    show(*lines.comparison(comparison, "regression"))
    if comparison.regressions:
        raise Exit(FAILED)


app.command()(data)


def _options(seed: int, effort: Effort, assignments: list[str] | None) -> "Options":
    from verify.audit.run import Options

    values: dict[str, str] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as prior_scale=6*e, not {assignment!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"--set gives {name} two values")
    return Options(seed, effort, values)


def _json(record: object) -> str:
    from verify.audit.files import encode

    return encode(record).decode().rstrip()


def _require(verdicts: Iterable[str]) -> None:
    from verify.audit.model import FAILING, HOLDING

    if others := set(verdicts) - set(HOLDING):
        raise Exit(NO_VERDICT if others.isdisjoint(FAILING) else FAILED)
