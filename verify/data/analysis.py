"""Every strategy of a theory on a column of data, and the record that `verify data --json` prints."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from verify.data.column import Column
from verify.data.holdings import log_share, p_value, together
from verify.data.interval import Inversion
from verify.data.mixture import Mixture
from verify.data.statements import Applied, Measurements, bounds
from verify.data.steps import Floats, Null
from verify.errors import InputError
from verify.language.unfold import strategy_parts
from verify.model.game import ALL_BETS
from verify.model.theory import Theory

FORMAT = 1
PREFIXES = 40
TIE = 1e-12  # wealth that equals 1/alpha has reached it, however it was rounded


class Estimate(Struct, kw_only=True):
    """The means that were never rejected, in the data's units. `interval` is None if there are none."""

    format: int = FORMAT
    column: str | None
    rows: tuple[int, int]
    blank_rows: int
    shuffle: int | None
    bounds: tuple[str, str]
    alpha: float
    s0: float
    strategy: str
    n: int
    interval: tuple[float, float] | None
    empty_from: int | None


class Analysis(Estimate, kw_only=True):
    """With a test of m0. Wealth appears only as its logarithm. S and V are of the data rescaled to [0, 1]."""

    m0: str
    rejected: bool
    S: float
    V: float
    best_log_wealth: float
    log_wealth: dict[str, float]
    regret: dict[str, float]
    p_value: dict[str, float]
    log_p_value: dict[str, float]
    first_crossing: dict[str, int | None]
    branch: int | None
    slack: dict[str, float | None]


@dataclass(frozen=True)
class Prefix:
    n: int
    figures: Measurements
    best_log_wealth: float
    bounds: list[Applied]


def sequence(
    theory: Theory, steps: Floats, null: Null, strategy: str, alpha: Fraction, s0: Fraction
) -> tuple[Floats, Floats]:
    """The confidence sequence, intersected over time."""
    convex = strategy in (theory.base or theory).strategies
    inversion = Inversion(strategy_parts(theory.strategies[strategy], s0, {}), -math.log(alpha), convex, True)
    centred = np.clip(steps + float(null.m0 - Fraction(1, 2)), -0.5, 0.5)
    return null.in_units(*inversion.ends(centred))


def estimate(column: Column, ends: tuple[Floats, Floats], **options: Any) -> Estimate:
    empty = np.isnan(ends[0])
    return Estimate(
        column=column.name,
        rows=column.rows,
        blank_rows=column.blank_rows,
        bounds=column.null.typed[1:],
        n=len(empty),
        interval=None if empty[-1] else (float(ends[0][-1]), float(ends[1][-1])),
        empty_from=int(empty.argmax()) + 1 if empty[-1] else None,
        **options,
    )


class Run:
    """The log-wealth of every strategy after every observation."""

    def __init__(self, theory: Theory, column: Column, s0: Fraction) -> None:
        self.theory, self.column, self.steps, self.null, self.s0 = theory, column, column.steps, column.null, s0
        shares = {name: strategy_parts(strategy, s0, {}) for name, strategy in theory.strategies.items()}
        priors = {prior for parts in shares.values() for _, prior in parts}
        self.mixtures = {prior: Mixture(prior, self.null.m0).extend(self.steps) for prior in priors}
        self.log_wealth: dict[str, Floats] = {
            name: together(self.mixtures[prior] + log_share(share) for share, prior in parts)
            for name, parts in shares.items()
        }

    def prefixes(self, many: bool, slacks: bool) -> Iterator[Prefix]:
        """The figures and the bounds at the last time, or at `many` up to it."""
        last = len(self.steps)
        times = sorted({round(time) for time in np.geomspace(1, last, PREFIXES).tolist()}) if many else [last]
        start, S, V = 0, Fraction(0), Fraction(0)
        for n in times:
            more = self.column.sums(start, n)
            S, V = S + more[0], V + more[1]
            if 0 < V < 1e-240:
                raise InputError(f"the first {n} observations differ from m0, but by too little for float64 figures")
            log_wealth = {prior: float(logs[n - 1]) for prior, logs in self.mixtures.items()}
            figures = Measurements(self.null.m0, self.steps[:n], (S, V), log_wealth)
            best = float(figures.best_log_wealth(ALL_BETS))
            yield Prefix(n, figures, best, bounds(self.theory, figures, self.s0) if slacks else [])
            start = n

    def analysis(self, last: Prefix, estimated: Estimate, alpha: Fraction) -> Analysis:
        threshold = -math.log(alpha) - TIE
        peaks = {name: max(float(logs.max()), 0.0) for name, logs in self.log_wealth.items()}
        crossings = {
            name: int(np.argmax(logs >= threshold)) + 1 if logs.max() >= threshold else None
            for name, logs in self.log_wealth.items()
        }
        met, best = {bound.id for bound in last.bounds}, last.best_log_wealth
        return Analysis(
            **asdict(estimated),
            m0=self.null.typed[0],
            rejected=crossings[estimated.strategy] is not None,
            S=float(last.figures.statistic(1)),
            V=float(last.figures.statistic(2)),
            best_log_wealth=best,
            log_wealth={name: float(logs[-1]) for name, logs in self.log_wealth.items()},
            regret={
                name: max(best - float(logs[-1]), 0.0) * bool(last.figures.statistic(2))
                for name, logs in self.log_wealth.items()
            },
            p_value={name: p_value(peak) for name, peak in peaks.items()},
            log_p_value={name: 0.0 - peak for name, peak in peaks.items()},
            first_crossing=crossings,
            branch=next((k for k, id_ in enumerate(self.theory.branches[1], 1) if id_ in met), None),
            slack={bound.id: bound.slack for bound in last.bounds},
        )
