"""Export proofs to Rocq, and have it check them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from joblib import cpu_count
from sympy import Expr

from verify.audit import files
from verify.audit.authorship import is_ours, stamped
from verify.audit.run import Options
from verify.audit.select import select
from verify.audit.workers import Progress, Workers, engine
from verify.model.claim import Claim
from verify.model.theory import Theory
from verify.rocq import build
from verify.rocq.links import Exporter, Key, Lemma
from verify.rocq.project import existence, project


@dataclass(frozen=True)
class Export:
    theorems: dict[str, str]  # by claim: its name in Theorems.v
    stated: list[str]  # those of them that are in Statements.v
    left_out: dict[str, str]  # proved by the kernel, and why they are not exported
    unproved: list[str]
    checked: bool  # by a build that ran and passed
    fault: str


def export(
    options: Options, labels: Sequence[str], out: Path, check: bool, jobs: int | None, progress: Progress
) -> Export:
    selection, workers = select(options.theory, labels), Workers(jobs, progress=progress, fork=True)
    files.check_places({out / name: "page" for name in ("_CoqProject", "Statements.v")})
    if check:
        build.require_rocq()
    exporter, claims = _exporter(options.theory, frozenset(options.settings.items())), list(selection.claims.values())
    lemmas: dict[Key, Lemma] = {}
    pending: list[Key] = [claim.id for claim in claims]
    while pending:
        found = workers.run([partial(_lemma, key, options) for key in pending], short=True)
        lemmas |= dict(zip(pending, found, strict=True))
        with engine():
            ids = [lemma.key for lemma in found if lemma.key in selection.claims and not lemma.gap]
            needed = [*existence(exporter, ids), *(key for lemma in found for key in lemma.premises)]
        pending = [key for key in dict.fromkeys(needed) if key not in lemmas]
    shown = {claim.id for claim in claims if not _is_step(claim, options.theory)} | set(selection.labels)
    with engine():
        made = project(exporter, claims, lemmas, shown)
    if made.theorems:
        pages = {out / name: ("page", stamped(text.encode(), Path(name).suffix)) for name, text in made.files.items()}
        files.write(pages, [file for file in out.glob("Links*.v") if is_ours(file, "page")])
    fault = build.fault_in(made.files, jobs or cpu_count()) if check and made.theorems else ""
    stated = [id_ for id_ in made.theorems if id_ in shown]
    return Export(
        made.theorems, stated, made.left_out, made.unproved, check and bool(made.theorems) and not fault, fault
    )


def _is_step(claim: Claim, theory: Theory) -> bool:
    """A line of a proof, or the repair of one."""
    mends_steps = bool(claim.mends) and all(theory.claims[id_].kind == "step" for id_ in claim.mends)
    return claim.kind == "step" or claim.supplied or mends_steps


@lru_cache(4)
def _exporter(theory: Theory, settings: frozenset[tuple[str, Expr]]) -> Exporter:
    return Exporter(theory, dict(settings))


def _lemma(key: Key, options: Options) -> Lemma:
    return _exporter(options.theory, frozenset(options.settings.items())).lemma(key)
