"""Many paths at once, in float64 with error bounds. Each quantity is computed when first asked for, and once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.model.game import ALL_BETS, Interval, Prior
from verify.wealth.batch_mixture import CUT, float_prior, integrate
from verify.wealth.batch_priors import end_of, float_spans, of_mean, radial_mass
from verify.wealth.batch_rough import EPS, Array, Rough, log_sum, settle
from verify.wealth.batch_side import Bet, Columns, Side
from verify.wealth.batch_spans import integrate_span
from verify.wealth.path import Path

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
    def of(cls, paths: Sequence[Path]) -> Paths:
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
    """The game's quantities on `paths`. A `shared` batch computes for all its paths what a part of it is asked."""

    def __init__(self, paths: Paths, shared: bool = False) -> None:
        self.paths, self.shared = paths, shared
        self.size = len(paths.m0)
        self._known: dict[Hashable, Any] = {}
        self._whole: tuple[Batch, Array] | None = None

    def __getitem__(self, rows: Array) -> Batch:
        part = Batch(self.paths[rows], self.shared)
        part._whole = (self, rows)
        return part

    def _once[T](self, key: Hashable, compute: Callable[[Batch], T]) -> T:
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

    def _end(self, interval: Interval, positive: Array) -> Bet:
        return end_of(interval, positive, self.paths.m0, self.paths.rest)

    @property
    def binary(self) -> Array:
        """How far each path is from having only zeros and ones."""
        return (self.paths.gap * (self.paths.counts > 0)).max(0)

    def outward(self, interval: Interval) -> Rough:
        """Positive where the best bet in the interval is at its end, negative where it is inside."""

        def compute(b: Batch) -> Rough:
            end = b._end(interval, b._positive)
            slope = Rough(*b._near.slope(end)) if end.room.any() else b._peak[1]
            size = np.abs(b._near.drift) + np.abs(slope.mid)
            flat = b.V.mid == 0
            mid = np.where(flat | slope.infinite, -1.0, slope.mid / size)
            return settle(mid, slope.rad / size, exact=flat | slope.infinite)

        return self._once(("outward", interval), compute)

    def _top(self, interval: Interval) -> Bet:
        peak, end = self._peak[0], self._end(interval, self._positive)
        past = peak.beyond(end)
        return Bet(end.t, end.room, np.where(past > peak.error, 0, peak.error)).where(past >= 0, peak)

    def best_bet(self, interval: Interval) -> Rough:
        def compute(b: Batch) -> Rough:
            top, paths = b._top(interval), b.paths
            end = np.where(b._positive, 1 / paths.rest, -1 / paths.m0)
            widest = np.where(top.error < top.t, np.abs(end), 1 / np.minimum(paths.m0, paths.rest))
            return Rough(top.t * end, paths.noise * top.t * np.abs(end) + top.error * widest)

        return self._once(("bet", interval), compute)

    def best(self, interval: Interval) -> Rough:
        """The best log-wealth in the interval."""
        return self._once(("best", interval), lambda b: b._near.log_wealth(b._top(interval), stationary=np.True_))

    def _bet(self, bet: Rough, positive: Array) -> Bet:
        unit = np.where(positive, self.paths.rest, -self.paths.m0)
        t = bet.mid * unit
        return Bet(t, 1 - t, bet.rad * np.abs(unit) + NOISE * np.abs(t))

    @np.errstate(all="ignore")
    def f(self, bet: Rough) -> Rough:
        positive = bet.mid >= 0
        found = self.paths.side(positive).log_wealth(self._bet(bet, positive))
        return settle(found.mid, found.rad, found.undefined | bet.undefined)

    def regret(self, prior: Prior, interval: Interval) -> Rough:
        """Against the best bet in the interval. Where that is the mixture's own peak, no large numbers cancel."""

        def compute(b: Batch) -> Rough:
            own, regret = b._own_regret(prior)
            if own == interval:
                return regret
            free = [(out := b.outward(each)).mid < -out.rad for each in (own, interval)]
            free = [
                inside | (b._end(each, b._positive).room == 0)
                for inside, each in zip(free, (own, interval), strict=True)
            ]
            return regret.where(free[0] & free[1], b.best(interval) - b.best(own) + regret)

        return self._once(("regret", prior, interval), compute)

    def log_wealth(self, prior: Prior) -> Rough:
        def compute(b: Batch) -> Rough:
            if radial_mass(prior) is None:
                return b._on_spans(prior)[0]
            own, regret = b._own_regret(prior)
            return b.best(own) - regret

        return self._once(("wealth", prior), compute)

    def _own_regret(self, prior: Prior) -> tuple[Interval, Rough]:
        if radial_mass(prior) is None:
            return ALL_BETS, self._on_spans(prior)[1]
        own = Interval(prior.lo, prior.hi)

        def compute(b: Batch) -> Rough:
            zero = np.zeros(b.size)
            origin = Bet(zero, zero + 1, zero)
            best, form, end = b.best(own), float_prior(prior), b._end(own, b._positive)
            below, above = (np.log(span.share(b.paths.m0, b.paths.rest)) for span in float_spans(prior))
            near = integrate(b._near, form, end.t, b._peak[0], origin, end)[1]
            near += Rough(np.where(b._positive, above, below), NOISE)
            # On the other side W <= 1, so it counts only where the mixture's wealth is moderate.
            rows = np.flatnonzero(~(best.mid - best.rad + near.mid > CUT))
            end = b._end(own, ~b._positive)
            mid, rad = zero - np.inf, zero.copy()
            side, start = b.paths[rows].side(~b._positive[rows]), origin[rows]
            far = integrate(side, form, end.t[rows], start, start, end[rows])[1] - best[rows]
            mid[rows], rad[rows] = far.mid + np.where(b._positive, below, above)[rows], far.rad
            return Rough(zero).where(b.V.mid == 0, -log_sum(near, Rough(mid, rad)))

        return own, self._once(("own regret", prior), compute)

    def _on_spans(self, prior: Prior) -> tuple[Rough, Rough]:
        """The log-wealth, and the regret against all of I_m0."""

        def compute(b: Batch) -> tuple[Rough, Rough]:
            zero, best = np.zeros(b.size), b.best(ALL_BETS)
            wealth = gain = Rough(zero - np.inf, zero)
            for area, height, at_peak in b._parts(prior, None):
                wealth = log_sum(wealth, area + height)
                gain = log_sum(gain, area + Rough(zero, zero).where(at_peak, height - best))
            return Rough(zero).where(b.V.mid == 0, wealth), Rough(zero).where(b.V.mid == 0, -gain)

        return self._once(("spans", prior), compute)

    def _parts(self, prior: Prior, ends: tuple[Rough, Rough] | None) -> Iterator[tuple[Rough, Rough, Array]]:
        """For each span: ln of its integral over the W at its top; ln of that W; whether the top is the peak."""
        zero, means = np.zeros(self.size), (self.paths.m0, self.paths.rest)
        for span in float_spans(prior):
            positive = np.bool_(span.positive)
            low, high = (end(*means) for end in (span.anchor, span.other)[:: 1 if span.outward else -1])
            rows = np.arange(self.size)
            if ends:
                start, end = (self._bet(bet, positive) for bet in ends[:: 1 if positive else -1])
                rows = np.flatnonzero((end.beyond(low) > -end.error) & (high.beyond(start) > -start.error))
                low, high = _clipped(start, low, high), _clipped(end, low, high)
            facing = self._positive == positive
            side, peak = self.paths.side(positive)[rows], self._peak[0].where(facing, Bet(zero, zero + 1, zero))[rows]
            if radial_mass(prior) is None:
                top, area = integrate_span(side, span, (means[0][rows], means[1][rows]), peak, low[rows], high[rows])
            else:
                top, area = integrate(side, float_prior(prior), span.other(*means).t[rows], peak, low[rows], high[rows])
                area += Rough(np.log(span.share(*means))[rows])
            height, at_peak = side.log_wealth(top), np.zeros(self.size, bool)
            at_peak[rows] = facing[rows] & (top.beyond(peak) == 0)
            # An integral that cannot be resolved is still at most the prior's whole mass.
            lost = (
                ~np.isfinite(area.rad) & (height.mid + height.rad < self.best(ALL_BETS).mid[rows] - 2000) & (not ends)
            )
            area = Rough(np.where(lost, -1000, area.mid), np.where(lost, 1000, area.rad))
            yield _spread(area, rows, zero - np.inf), _spread(height, rows, zero), at_peak

    @np.errstate(all="ignore")
    def log_mixed(self, prior: Prior, start: Rough, end: Rough) -> Rough:
        """ln of the integral of W times the prior, for start <= end. It is unknown outside the prior's support."""
        zero = np.zeros(self.size)
        total = Rough(zero - np.inf, zero)
        for area, height, _ in self._parts(prior, (start, end)):
            total = log_sum(total, area + height)
        lo, hi = (of_mean(bet)(self.paths.m0, self.paths.rest) for bet in (prior.lo, prior.hi))
        outside = ~((start.mid + start.rad >= lo - NOISE * np.abs(lo)) & (end.mid - end.rad <= hi + NOISE * np.abs(hi)))
        return settle(total.mid, np.where(outside, np.inf, total.rad), start.undefined | end.undefined)

    def idle(self) -> Batch:
        """The same means, with no observations. There W is 1, and a mixture's integral is the prior's mass."""
        none = np.zeros((1, self.size))
        return Batch(
            Paths(self.paths.m0, self.paths.rest, none, none + 1, none, none, none[0], none[0], self.paths.noise)
        )


def _clipped(bet: Bet, low: Bet, high: Bet) -> Bet:
    """A bet that is surely outside becomes that end, exactly."""
    inside = Bet(np.clip(bet.t, low.t, high.t), np.clip(bet.room, high.room, low.room), bet.error)
    return low.where(bet.beyond(low) < -bet.error, high.where(bet.beyond(high) > bet.error, inside))


def _spread(part: Rough, rows: Array, elsewhere: Array) -> Rough:
    mid, rad = elsewhere.copy(), np.zeros_like(elsewhere)
    mid[rows], rad[rows] = part.mid, part.rad
    return Rough(mid, rad)
