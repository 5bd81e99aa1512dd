"""An audit: the selected claims and constants as work units, and their results as a report."""

import dataclasses
import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import islice
from typing import Any, get_args

from msgspec.structs import replace

from verify.audit.baseline import Replayed, with_stored
from verify.audit.budgets import DOMAIN
from verify.audit.conclude import cited, conclude, unreachable
from verify.audit.constants import constant_row
from verify.audit.definitions import behind, definitions
from verify.audit.examine import examine
from verify.audit.model import FAILING, FORMAT, ConstantRow, Effort, Outcome, Report, Verdict
from verify.audit.priors import check_priors
from verify.audit.select import Selection
from verify.audit.selfcheck import self_check
from verify.audit.workers import Workers, engine
from verify.errors import InputError
from verify.kernel.closure import Attempt
from verify.language.claims import read_settings
from verify.language.spelling import in_ascii, unknown
from verify.language.text import text
from verify.language.unfold import Settings
from verify.model.claim import OWN, Claim
from verify.model.theory import Theory
from verify.tactics.attempt import link_of
from verify.tactics.citations import library

_PACKAGES = ("cover-robbins-verify", "sympy", "mpmath", "gmpy2", "python-flint", "numpy", "scipy")
_SMALL = {"quick": 60, "standard": 50, "deep": 1}  # claims that one process finishes before two would


@dataclass(frozen=True)
class Options:
    """All that decides a result, besides the claim. Unevaluated SymPy does not pickle, so values stay text."""

    theory: Theory
    seed: int = 0
    effort: Effort = "standard"
    values: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if type(self.seed) is not int or not 0 <= self.seed < 2**63:
            raise InputError("the seed must be a whole number from 0 to 2**63 - 1")
        if self.effort not in get_args(Effort):
            raise unknown("effort", str(self.effort), get_args(Effort))
        object.__setattr__(self, "values", {name: text(value) for name, value in self.settings.items()})
        check_priors(self.theory, self.settings)

    @property
    def settings(self) -> Settings:
        return read_settings(self.theory, self.values)


def audit(
    selection: Selection,
    options: Options,
    workers: Workers,
    stored: tuple[Report, Replayed] | None = None,
    checked: bool = True,
) -> Report:
    """Examine the selected claims, after the self-check if `checked`. `stored` is a baseline, replayed."""
    theory = options.theory
    with engine():
        claims = [claim for claim in selection.claims.values() if not unreachable(theory, claim, options.settings)]
    # The constants' rows are the slowest units, so they go first.
    names = [] if selection.labels or options.effort == "quick" else list(theory.constants)
    units: list[Callable[[], Any]] = [partial(self_check, theory)] if checked else []
    units += [partial(_constant, name, options, search=False) for name in names]
    units += [_unit(claim, options) for claim in claims]
    below = sorted({id_ for claim in claims for id_ in cited(theory, claim.id)} - selection.claims.keys())
    units += [partial(_link, id_, options) for id_ in below]
    results = iter(workers.run(units, _small(claims, options, len(below)), short=options.effort == "quick")[checked:])
    rows, examined = list(islice(results, len(names))), list(islice(results, len(claims)))
    links = dict(zip(below, results, strict=True))
    with engine():
        outcomes = conclude(theory, with_stored(examined, *stored) if stored else examined, options.settings, links)
    printed = _as_printed(claims, examined, options, workers) if options.values else {}
    return Report(
        format=FORMAT if any(outcome.document for outcome in outcomes) else 1,
        paper=theory.source,
        title=theory.title,
        seed=options.seed,
        effort=options.effort,
        labels=selection.labels,
        settings=dict(options.values),
        changed={
            now.id: (was, now.verdict) for now in outcomes if (was := printed.get(now.id, now.verdict)) != now.verdict
        },
        versions={"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        domain=DOMAIN,
        definitions=definitions(theory.base or theory, options.settings),
        claims=outcomes,
        constants=rows,
    )


def one_claim(claim: Claim, options: Options) -> tuple[Outcome, Theory]:
    """With the theory in which it was judged: that has a document's names, and none of its claims."""
    theory = dataclasses.replace(options.theory, own=[claim])
    unit = partial(examine, theory, claim, options.settings, options.seed, options.effort)
    with engine():
        return conclude(theory, Workers(jobs=1).run([unit]), options.settings)[0], theory


def constants(names: Sequence[str], options: Options, workers: Workers) -> list[ConstantRow]:
    """The named constants, or all of them, each with a search for the value at which a statement fails."""
    theory = options.theory
    for name in names:
        if name not in theory.constants:
            raise unknown("constant", name, theory.constants)
    if not (names := names or list(theory.declared.constants if theory.declared else theory.constants)):
        raise InputError(f"{theory.title} has no constants: declare them under [constants]")
    units = [partial(_constant, name, options, search=True) for name in dict.fromkeys(map(in_ascii, names))]
    return workers.run(units, small=len(units) < 3)


def _as_printed(claims: list[Claim], examined: list[Outcome], what_if: Options, workers: Workers) -> dict[str, Verdict]:
    """The verdicts without a what-if run's values. Only claims that moved and have no proof are searched again."""
    theory = what_if.theory
    options = Options(theory, what_if.seed, what_if.effort)
    printed, now = definitions(theory, {}), definitions(theory, what_if.settings)
    moved = {outcome.id for outcome in examined if behind(outcome, printed) != behind(outcome, now)}
    moved |= {claim.id for claim in claims if claim.on}  # a family or a trial may use a prior that it does not name

    provable = [claim for claim in claims if claim.by is not None]
    links = workers.run([partial(_link, claim.id, options) for claim in provable], _small(claims, options))
    closed = {claim.id: link.cited for claim, link in zip(provable, links, strict=True) if not link.gap}
    hopes = [
        replace(
            outcome,
            verdict="holds" if outcome.id in moved and outcome.verdict in FAILING else outcome.verdict,
            evidence=["proof"] if outcome.id in closed else [],
            uses=list(closed.get(outcome.id, ())),
        )
        for outcome in examined
    ]
    with engine():
        proved = {outcome.id for outcome in conclude(theory, hopes, {}) if outcome.verdict == "proved"}

    again = [claim for claim in claims if claim.id in moved - proved]
    redone = {new.id: new for new in workers.run([_unit(claim, options) for claim in again], _small(claims, options))}
    with engine():
        return {
            outcome.id: outcome.verdict for outcome in conclude(theory, [redone.get(old.id, old) for old in hopes], {})
        }


def _small(claims: Sequence[Claim], options: Options, links: int = 0) -> bool:
    # A user's claim gets a statement's whole search, where most of the paper's are short steps.
    weight = sum(5 if claim.result == OWN else 1 for claim in claims) + links / 2
    return weight <= _SMALL[options.effort] or len(claims) + links < 2


def _unit(claim: Claim, options: Options) -> Callable[[], Outcome]:
    return partial(_examine, claim.id, options)


def _examine(name: str, options: Options) -> Outcome:
    return examine(options.theory, options.theory.claims[name], options.settings, options.seed, options.effort)


def _link(name: str, options: Options) -> Attempt:
    return dataclasses.replace(link_of(name, options.settings, library(options.theory)), steps=())


def _constant(name: str, options: Options, search: bool) -> ConstantRow:
    return constant_row(options.theory, name, options.settings, options.seed, search)
