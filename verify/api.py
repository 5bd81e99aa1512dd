"""The commands that audit, as Python calls."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os.path import realpath
from pathlib import Path

from verify.audit import baseline as baselines
from verify.audit import files, run, witness
from verify.audit.baseline import Comparison
from verify.audit.model import Effort, Outcome, Report
from verify.audit.run import Options
from verify.audit.select import Selection, select
from verify.audit.workers import ENGINE, Workers
from verify.errors import InputError
from verify.language.own import own_claim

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
    with ENGINE:
        options = _options(seed, effort, settings)
        selection = select([labels] if isinstance(labels, str) else labels, claims)
    return audit(selection, options, Workers(jobs, scheduler), None if out is None else Path(out)).report


def check_claim(
    states: str,
    given: str = "",
    *,
    effort: Effort = "standard",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
) -> Outcome:
    """`verify claim`."""
    with ENGINE:
        return run.one_claim(own_claim(states, given or ""), _options(seed, effort, settings))


def replay(file: File) -> witness.Replay:
    """`verify replay`."""
    with ENGINE:
        return witness.replay(file)


def diff(old: File | Report, new: File | Report) -> Comparison:
    """`verify diff`. Each side is a report, a baseline, or the file of one."""
    with ENGINE:
        return baselines.diff(*(side if isinstance(side, Report) else files.read_report(side) for side in (old, new)))


def audit(
    selection: Selection,
    options: Options,
    workers: Workers,
    out: Path | None,
    baseline: Path | None = None,
    update: bool = False,
) -> Audited:
    """Check every input and output, run the audit, and write its files all together."""
    _check_places(options, out, baseline, update)
    old = _read_baseline(baseline, update) if baseline else None
    if old and not update:
        baselines.in_scope(old, selection.labels, selection.claims)
    with ENGINE:
        stored = (old, baselines.replay_stored(old, options.settings, selection.claims)) if old else None
    report = run.audit(selection, options, workers, stored)
    here = Workers(jobs=1) if workers.scheduler else replace(workers, progress=None)
    written = {out / name: content for name, content in _report_files(report, selection, here)} if out else {}
    if baseline and update:
        written[baseline] = files.encode(baselines.updated(old, report))
    files.write(written, _earlier_witnesses(out) if out else ())
    return Audited(report, baselines.compare(stored[0], report, stored[1]) if stored else None)


def _options(seed: int, effort: Effort, settings: Mapping[str, object] | None) -> Options:
    return Options(seed, effort, {name: str(value) for name, value in (settings or {}).items()})


def _check_places(options: Options, out: Path | None, baseline: Path | None, update: bool) -> None:
    if update and not baseline:
        raise InputError("--update needs --baseline FILE")
    if update and options.values:
        raise InputError("a what-if run cannot update a baseline")
    if out and options.values and realpath(out) == realpath(DEFAULT_OUT):
        raise InputError(f"a what-if run never overwrites the default report: choose a folder other than {out}")
    if out and baseline and realpath(baseline) == realpath(out / "report.json"):
        raise InputError(f"this audit would overwrite its baseline {baseline}: copy it, or choose another --out")
    names = ("report.json", "report.md", "report.html", "referee.md", "junit.xml", "figures/any", "witnesses/any")
    files.check_writable([out / name for name in names if out] + ([baseline] if baseline and update else []))


def _read_baseline(file: Path, update: bool) -> Report | None:
    """An update starts afresh from a missing or truncated file, and never overwrites a foreign or newer one."""
    if update:
        with suppress(files.TruncatedError):
            return files.read_report(file) if file.exists() else None
        return None
    return files.read_report(file)


def _report_files(report: Report, selection: Selection, workers: Workers) -> Iterator[tuple[str, bytes]]:
    from verify.report.views import views  # slow to load, and most calls write nothing

    yield from views(report, selection.claims, workers).items()
    for outcome in _witnessed(report):
        yield files.witness_name(outcome.id), files.encode(witness.witness_file(outcome, report.settings))
    yield "report.json", files.encode(report)


def _witnessed(report: Report) -> list[Outcome]:
    return list(filter(baselines.replayable, report.claims))


def _earlier_witnesses(out: Path) -> list[Path]:
    """The witness files that the report now in `out` wrote. Any others there are the user's."""
    with suppress(InputError):
        return [out / files.witness_name(was.id) for was in _witnessed(files.read_report(out / "report.json"))]
    return []
