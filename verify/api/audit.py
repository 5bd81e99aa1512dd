"""The commands that audit, as Python calls."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os.path import realpath, relpath
from pathlib import Path

from verify.audit import baseline as baselines
from verify.audit import certificates, files, run, witness
from verify.audit import sharpest as best
from verify.audit.authorship import is_ours, stamped
from verify.audit.baseline import Comparison
from verify.audit.constants import names_under
from verify.audit.model import Effort, Outcome, Report
from verify.audit.run import Options
from verify.audit.select import Selection, select
from verify.audit.workers import Workers, engine
from verify.errors import InputError
from verify.language.claims import read_claim
from verify.language.document import read_document
from verify.language.spelling import in_ascii
from verify.model.claim import OWN
from verify.model.theory import Theory
from verify.paper import notation, paper

DEFAULT_OUT = Path("reports")
File = str | Path


@dataclass(frozen=True)
class Audited:
    report: Report
    comparison: Comparison | None  # with the baseline, if there was one


def run_audit(
    labels: str | Sequence[str] = (),
    *,
    out: File | None = None,
    effort: Effort = "standard",
    seed: int = 0,
    jobs: int | None = None,
    settings: Mapping[str, object] | None = None,
    claims: File | None = None,
    scheduler: str | None = None,
) -> Report:
    """`verify audit`. It writes files only if `out` names a folder."""
    with engine():
        options = Options(read_document(paper(), claims), seed, effort, _typed(settings))
        selection = select(options.theory, [labels] if isinstance(labels, str) else labels)
    out, claims = (None if file is None else Path(file) for file in (out, claims))
    return audit(selection, options, Workers(jobs, scheduler), out, claims=claims).report


def check_claim(
    states: str,
    given: str = "",
    *,
    effort: Effort = "standard",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    claims: File | None = None,
    variables: Sequence[str] = (),
) -> Outcome:
    """`verify claim`."""
    with engine():
        theory = read_document(paper(), claims, [variables] if isinstance(variables, str) else variables)
        claim = read_claim(theory, states, given or "")
        return run.one_claim(claim, Options(theory, seed, effort, _typed(settings)))[0]


def sharpest(
    name: str,
    states: str,
    given: str | Sequence[str] = "",
    *,
    effort: Effort = "standard",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    claims: File | None = None,
    variables: Sequence[str] = (),
) -> best.Sharpest:
    """`verify sharpest`."""
    with engine():
        name, values = in_ascii(name).strip(), _typed(settings)
        if name in values:
            raise InputError(f"{name} is the constant to be found, so it cannot be set")
        theory = read_document(paper(), claims, [variables] if isinstance(variables, str) else variables, name)
        claim = read_claim(theory, states, *([given] if isinstance(given, str) else given))
        if theory.constants[name] not in names_under(claim):
            raise InputError(f"the claim does not depend on {name}")
        return best.sharpest(name, claim, Options(theory, seed, effort, values))


def replay(file: File) -> witness.Replay | certificates.Checked:
    """`verify replay`."""
    with engine():
        return (
            certificates.replay(paper(), file)
            if certificates.is_certificate(file)
            else witness.replay(notation(), file)
        )


def diff(old: File | Report, new: File | Report) -> Comparison:
    """`verify diff`. Each side is a report, a baseline, or the file of one."""
    with engine():
        return baselines.diff(
            paper(), *(side if isinstance(side, Report) else read_report(side) for side in (old, new))
        )


def read_report(file: File) -> Report:
    return files.read_report(file, paper().source)


def audit(
    selection: Selection,
    options: Options,
    workers: Workers,
    out: Path | None,
    baseline: Path | None = None,
    update: bool = False,
    claims: Path | None = None,
) -> Audited:
    """Check every input and output, run the audit, and write its files all together."""
    _check_places(selection, options, out, baseline, update)
    source = _source(claims, baseline)
    old = _read_baseline(baseline, update) if baseline else None
    if old and not update:
        baselines.in_scope(old, selection.labels, selection.claims, source)
    with engine():
        stored = (
            (old, baselines.replay_stored(options.theory, old, options.settings, selection.claims)) if old else None
        )
    report = run.audit(selection, options, workers, stored)
    for outcome in report.claims:
        outcome.file = source if outcome.result == OWN else ""
    here = Workers(jobs=1) if workers.scheduler else replace(workers, progress=None)
    written = (
        {out / name: (kind, data) for name, kind, data in _report_files(report, options.theory, here)} if out else {}
    )
    if baseline and update:
        written[baseline] = "report", files.encode(baselines.updated(old, report))
    files.write(written, _earlier_witnesses(out) if out else ())
    return Audited(report, baselines.compare(stored[0], report, stored[1], update) if stored else None)


def _typed(settings: Mapping[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (settings or {}).items()}


def _source(claims: Path | None, baseline: Path | None) -> str:
    """The claims file, as seen from the baseline, so that the folder in which the command runs does not matter."""
    if claims is None:
        return ""
    with suppress(ValueError):  # on another drive
        return Path(relpath(claims.resolve(), baseline.resolve().parent if baseline else Path.cwd())).as_posix()
    return claims.name


def _check_places(
    selection: Selection, options: Options, out: Path | None, baseline: Path | None, update: bool
) -> None:
    if update and not baseline:
        raise InputError("--update needs --baseline FILE")
    if update and options.values:
        raise InputError("a what-if run cannot update a baseline")
    if out and options.values and realpath(out) == realpath(DEFAULT_OUT):
        raise InputError(f"a what-if run never overwrites the default report: choose a folder other than {out}")
    if out and baseline and realpath(baseline) == realpath(out / "report.json"):
        raise InputError(f"this audit would overwrite its baseline {baseline}: copy it, or choose another --out")
    places = {baseline: "report"} if baseline and update else {}
    if out:
        from verify.report.views import pages

        places |= {out / name: "page" for name in pages(options.theory, not selection.labels and not options.values)}
        places |= {out / files.witness_name(id_): "witness" for id_ in selection.claims}
        places[out / "report.json"] = "report"
    files.check_places(places)


def _read_baseline(file: Path, update: bool) -> Report | None:
    """An update starts afresh from a missing file, or from one of ours that is truncated."""
    if update:
        with suppress(files.TruncatedError):
            return read_report(file) if file.exists() else None
        return None
    return read_report(file)


def _report_files(report: Report, theory: Theory, workers: Workers) -> Iterator[tuple[str, str, bytes]]:
    from verify.report.views import views  # slow to load, and most calls write nothing

    yield from (
        (name, "page", stamped(page, Path(name).suffix)) for name, page in views(report, theory, workers).items()
    )
    for outcome in _witnessed(report):
        yield (
            files.witness_name(outcome.id),
            "witness",
            files.encode(witness.witness_file(outcome, report.paper, report.settings)),
        )
    yield "report.json", "report", files.encode(report)


def _witnessed(report: Report) -> list[Outcome]:
    return list(filter(baselines.replayable, report.claims))


def _earlier_witnesses(out: Path) -> list[Path]:
    """The witness files that the report now in `out` wrote. Any others there are the user's."""
    with suppress(InputError):
        earlier = (out / files.witness_name(was.id) for was in _witnessed(read_report(out / "report.json")))
        return [file for file in earlier if is_ours(file, "witness")]
    return []
