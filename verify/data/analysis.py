"""Every strategy of a theory on a column of data, and the record that `verify data --json` prints."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from verify.data.holdings import log_share, p_value, together
from verify.data.mixture import Mixture
from verify.data.statements import Applied, Measurements, bounds
from verify.data.steps import Floats, Null
from verify.data.table import Column
from verify.errors import InputError
from verify.language.unfold import strategy_parts
from verify.model.game import ALL_BETS
from verify.model.theory import Theory
from verify.wealth.path import exact, exact_sum, shown

FORMAT = 1
PREFIXES = 40
BLOCK = 256  # terms of a running sum, which is quick until its denominator grows
TIE = 1e-12  # wealth that equals 1/alpha has reached it, however it was rounded


def check_alpha(alpha: str) -> Fraction:
    level = exact(alpha, "alpha")
    if not (0 < level < 1 and 0 < float(level) < 1):
        raise InputError(f"alpha must be strictly between 0 and 1, not {shown(alpha)}")
    return level


class Analysis(Struct, kw_only=True):
    """Wealth appears only as its logarithm, which does not overflow. S and V are of the data rescaled to [0, 1]."""

    format: int = FORMAT
    column: str | None
    rows: tuple[int, int]
    blank_rows: int
    shuffle: int | None
    m0: str
    bounds: tuple[str, str]
    alpha: float
    s0: float
    strategy: str
    rejected: bool
    n: int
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
    bounds: list[Applied]


class Run:
    """The log-wealth of every strategy after every observation."""

    def __init__(self, theory: Theory, column: Column, null: Null, s0: Fraction, shuffle: int | None) -> None:
        self.column = column if shuffle is None else column.shuffled(shuffle)
        self.theory, self.null, self.s0, self.shuffle = theory, null, s0, shuffle
        self.steps = np.array(column.steps, dtype=float)[self.column.order]
        shares = {name: strategy_parts(strategy, s0, {}) for name, strategy in theory.strategies.items()}
        priors = {prior for parts in shares.values() for _, prior in parts}
        self.mixtures = {prior: Mixture(prior, null.m0).extend(self.steps) for prior in priors}
        self.log_wealth: dict[str, Floats] = {
            name: together(self.mixtures[prior] + log_share(share) for share, prior in parts)
            for name, parts in shares.items()
        }

    def prefixes(self, many: bool) -> Iterator[Prefix]:
        """The figures and the bounds at the last time, or at `many` up to it."""
        last = len(self.steps)
        times = sorted({round(time) for time in np.geomspace(1, last, PREFIXES).tolist()}) if many else [last]
        start, S, V = 0, Fraction(0), Fraction(0)
        for n in times:
            places, counts = np.unique(self.column.order[start:n], return_counts=True)
            sums = [self._sums(places[i : i + BLOCK], counts[i : i + BLOCK]) for i in range(0, len(places), BLOCK)]
            S, V = S + exact_sum(part for part, _ in sums), V + exact_sum(part for _, part in sums)
            if 0 < V < 1e-240:
                raise InputError(f"the first {n} observations differ from m0, but by too little for float64 figures")
            log_wealth = {prior: float(logs[n - 1]) for prior, logs in self.mixtures.items()}
            figures = Measurements(self.null.m0, self.steps[:n], (S, V), log_wealth)
            yield Prefix(n, figures, bounds(self.theory, figures, self.s0))
            start = n

    def _sums(self, places: NDArray[np.intp], counts: NDArray[np.intp]) -> tuple[Any, Any]:
        steps = [self.column.steps[place] for place in places.tolist()]
        weighted = list(map(mul, counts.tolist(), steps))
        return sum(weighted), sum(map(mul, weighted, steps))

    def analysis(self, last: Prefix, strategy: str, alpha: Fraction) -> Analysis:
        threshold = -math.log(alpha) - TIE
        peaks = {name: max(float(logs.max()), 0.0) for name, logs in self.log_wealth.items()}
        crossings = {
            name: int(np.argmax(logs >= threshold)) + 1 if logs.max() >= threshold else None
            for name, logs in self.log_wealth.items()
        }
        met, best = {bound.id for bound in last.bounds}, float(last.figures.best_log_wealth(ALL_BETS))
        return Analysis(
            column=self.column.name,
            rows=self.column.rows,
            blank_rows=self.column.blank_rows,
            shuffle=self.shuffle,
            m0=self.null.typed[0],
            bounds=self.null.typed[1:],
            alpha=float(alpha),
            s0=float(self.s0),
            strategy=strategy,
            rejected=crossings[strategy] is not None,
            n=last.n,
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
