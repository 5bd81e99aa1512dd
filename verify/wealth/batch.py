"""Many paths at once, in float64 with error bounds. Each quantity is computed when first asked for, and once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from sympy import Expr

from verify.wealth.batch_mixture import CUT, float_prior, integrate
from verify.wealth.batch_rough import EPS, Array, Rough, log_sum, settle
from verify.wealth.batch_side import Bet, Columns, Side
from verify.wealth.path import Path

T = TypeVar("T")
NOISE = 16 * EPS


@dataclass(frozen=True)
class Paths(Columns):
    """Each column stands for an exact path, within the errors given. An unused row has count 0, y 0 and gap 1."""

    m0: Array
    rest: Array  # 1 - m0
    y: Array  # the values, less m0
    gap: Array  # from each value to the end of [0, 1] on its side, over the distance from m0 to that end
    gap_error: Array
    counts: Array
    S: Array  # a coordinate of its own: at n = 10^30 the sum of y has lost it
    S_error: Array
    noise: Array  # the relative error of m0, rest, y and the counts

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Paths":
        y, gap, counts = np.zeros((3, max(1, *(len(path.counts) for path in paths)), len(paths)))
        gap += 1
        for column, path in enumerate(paths):
            for row, (value, count) in enumerate(path.counts):
                y[row, column], counts[row, column] = value - path.m0, count
                gap[row, column] = (1 - value) / (1 - path.m0) if value > path.m0 else value / path.m0
        m0, rest, S = np.array([(path.m0, 1 - path.m0, path.S) for path in paths], dtype=float).T
        noise = np.full(len(paths), NOISE + len(y) * EPS)
        return cls(m0, rest, y, gap, EPS * gap, counts, S, EPS * np.abs(S), noise)

    def side(self, positive: Array) -> Side:
        end = np.where(positive, 1 / self.rest, -1 / self.m0)
        u = self.y * end
        gap, gap_error = np.where(u > 0, self.gap, 1 - u), np.where(u > 0, self.gap_error, self.noise * (1 - u))
        return Side(u, gap, gap_error, self.counts, -self.S * end, self.S_error * np.abs(end), self.noise)


class Batch:
    """The paper's quantities on `paths`. A `shared` batch computes for all its paths what a part of it is asked."""

    def __init__(self, paths: Paths, scale: Expr, shared: bool = False) -> None:
        self.paths, self.scale, self.shared = paths, scale, shared
        self.size = len(paths.m0)
        self._known: dict[str, Any] = {}
        self._whole: tuple[Batch, Array] | None = None

    def __getitem__(self, rows: Array) -> "Batch":
        part = Batch(self.paths[rows], self.scale, self.shared)
        part._whole = (self, rows)
        return part

    def _once(self, key: str, compute: Callable[["Batch"], T]) -> T:
        if key not in self._known:
            if self._whole and (self.shared or key in self._whole[0]._known):
                found: Any = self._whole[0]._once(key, compute)
                rows = self._whole[1]
                self._known[key] = tuple(part[rows] for part in found) if isinstance(found, tuple) else found[rows]
            else:
                with np.errstate(all="ignore"):
                    self._known[key] = compute(self)
        known: T = self._known[key]
        return known

    @property
    def m0(self) -> Rough:
        return Rough(self.paths.m0, 12 * EPS * self.paths.m0 * (self.paths.m0 != self.paths.rest))

    @property
    def rest(self) -> Rough:
        return Rough(self.paths.rest, 12 * EPS * self.paths.rest * (self.paths.m0 != self.paths.rest))

    @property
    def y(self) -> Rough:
        return Rough(self.paths.y, self.paths.noise * np.abs(self.paths.y))

    @property
    def n(self) -> Rough:
        n = self.paths.counts.sum(0)
        return Rough(n, np.where(n < 2**53, 0, self.paths.noise * n))

    @property
    def S(self) -> Rough:
        return Rough(self.paths.S, self.paths.S_error)

    @property
    def V(self) -> Rough:
        V = (self.paths.counts * self.paths.y**2).sum(0)
        return Rough(V, 3 * self.paths.noise * V)

    @property
    def _positive(self) -> Array:
        """Whether the best bet is on the positive side."""
        return self.paths.S <= 0

    @property
    def _near(self) -> Side:
        return self._once("near", lambda b: b.paths.side(b._positive))

    @property
    def _peak(self) -> tuple[Bet, Rough]:
        return self._once("peak", lambda b: b._near.peak())

    def _support(self, prior: str, positive: Array) -> tuple[Array, Bet]:
        """The prior's share of a side, and its last bet there."""
        below, above = float_prior(prior, self.scale).sides(self.paths.m0, self.paths.rest)
        zero = np.zeros(self.size)
        share, last, room = (np.where(positive, up, down) + zero for down, up in zip(below, above, strict=True))
        return share, Bet(last, room, zero)

    def outward(self, prior: str) -> Rough:
        """Positive where the best bet on the prior's support is at its end, negative where it is inside."""

        def compute(b: Batch) -> Rough:
            end = b._support(prior, b._positive)[1]
            slope = Rough(*b._near.slope(end)) if end.room.any() else b._peak[1]
            size = np.abs(b._near.drift) + np.abs(slope.mid)
            flat = b.V.mid == 0
            mid = np.where(flat | slope.infinite, -1.0, slope.mid / size)
            return settle(mid, slope.rad / size, exact=flat | slope.infinite)

        return self._once(f"outward {prior}", compute)

    def _top(self, prior: str) -> Bet:
        peak, end = self._peak[0], self._support(prior, self._positive)[1]
        past = peak.beyond(end)
        return Bet(end.t, end.room, np.where(past > peak.error, 0, peak.error)).where(past >= 0, peak)

    def best_bet(self, prior: str) -> Rough:
        def compute(b: Batch) -> Rough:
            top, paths = b._top(prior), b.paths
            end = np.where(b._positive, 1 / paths.rest, -1 / paths.m0)
            widest = np.where(top.error < top.t, np.abs(end), 1 / np.minimum(paths.m0, paths.rest))
            return Rough(top.t * end, paths.noise * top.t * np.abs(end) + top.error * widest)

        return self._once(f"bet {prior}", compute)

    def best(self, prior: str) -> Rough:
        """The best log-wealth on the prior's support."""
        return self._once(f"best {prior}", lambda b: b._near.log_wealth(b._top(prior), stationary=np.True_))

    def _bet(self, bet: Rough, positive: Array) -> Bet:
        unit = np.where(positive, self.paths.rest, -self.paths.m0)
        t = bet.mid * unit
        return Bet(t, 1 - t, bet.rad * np.abs(unit) + NOISE * np.abs(t))

    @np.errstate(all="ignore")
    def f(self, bet: Rough) -> Rough:
        positive = bet.mid >= 0
        found = self.paths.side(positive).log_wealth(self._bet(bet, positive))
        return settle(found.mid, found.rad, found.undefined | bet.undefined)

    def regret(self, prior: str) -> Rough:
        """Against the best bet on the prior's support, and computed relative to it."""

        def compute(b: Batch) -> Rough:
            zero = np.zeros(b.size)
            origin = Bet(zero, zero + 1, zero)
            best, form = b.best(prior), float_prior(prior, b.scale)
            share, end = b._support(prior, b._positive)
            near = integrate(b._near, form, end.t, b._peak[0], origin, end)[1] + Rough(np.log(share), NOISE)
            # On the other side W <= 1, so it counts only where the mixture's wealth is moderate.
            rows = np.flatnonzero(~(best.mid - best.rad + near.mid > CUT))
            share, end = b._support(prior, ~b._positive)
            mid, rad = zero - np.inf, zero.copy()
            side, start = b.paths[rows].side(~b._positive[rows]), origin[rows]
            far = integrate(side, form, end.t[rows], start, start, end[rows])[1] - best[rows]
            mid[rows], rad[rows] = far.mid + np.log(share[rows]), far.rad
            return Rough(zero).where(b.V.mid == 0, -log_sum(near, Rough(mid, rad)))

        return self._once(f"regret {prior}", compute)

    def log_wealth(self, prior: str) -> Rough:
        return self._once(f"wealth {prior}", lambda b: b.best(prior) - b.regret(prior))

    def full_regret(self, prior: str) -> Rough:
        """Against all of I_m0."""

        def compute(b: Batch) -> Rough:
            outward, regret = b.outward(prior), b.regret(prior)
            same = (outward.mid < -outward.rad) | (b._support(prior, b._positive)[1].room == 0)
            return regret.where(same, b.best("uniform") - b.best(prior) + regret)

        return self._once(f"full regret {prior}", compute)

    def log_aggregate(self, s0: Rough) -> Rough:
        return self._aggregate(s0, self.log_wealth)

    def aggregate_regret(self, s0: Rough) -> Rough:
        """From the two regrets, which are small where the log-wealths are huge."""
        return -self._aggregate(s0, lambda prior: -self.full_regret(prior))

    @np.errstate(all="ignore")
    def _aggregate(self, s0: Rough, part: Callable[[str], Rough]) -> Rough:
        """ln(s0 e^part("uniform") + (1 - s0) e^part("oj"))."""
        return log_sum(s0.log() + part("uniform"), (Rough(np.float64(1)) - s0).log() + part("oj"))

    @np.errstate(all="ignore")
    def log_mixed(self, prior: str, start: Rough, end: Rough) -> Rough:
        """ln of the integral of W times the prior, for start <= end. It is unknown outside the prior's support."""
        zero = np.zeros(self.size)
        origin, total = Bet(zero, zero + 1, zero), Rough(zero - np.inf, zero)
        for positive, inner, outer in ((np.True_, start, end), (np.False_, end, start)):
            share, last = self._support(prior, positive)
            low, high = self._bet(inner, positive), self._bet(outer, positive)
            outside = ~(high.beyond(last) <= high.error)
            rows = np.flatnonzero((high.t > -high.error) & ~outside)
            low = origin.where(low.t < -low.error, Bet(np.maximum(low.t, 0), np.minimum(low.room, 1), low.error))
            high = Bet(np.minimum(high.t, last.t), np.maximum(high.room, last.room), high.error)
            side, peak = self.paths.side(positive)[rows], self._peak[0].where(self._positive == positive, origin)[rows]
            top, area = integrate(side, float_prior(prior, self.scale), last.t[rows], peak, low[rows], high[rows])
            part = area + side.log_wealth(top)
            mid, rad = zero - np.inf, np.where(outside, np.inf, 0)
            mid[rows], rad[rows] = part.mid + np.log(share[rows]), part.rad
            total = log_sum(total, Rough(mid, rad))
        return settle(total.mid, total.rad, start.undefined | end.undefined)
