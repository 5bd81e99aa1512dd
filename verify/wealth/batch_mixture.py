"""Integrals of wealth times a radial prior over bets of one sign, in floats.

The wealth is a log-concave polynomial, so one Gauss rule over the stretch where it is within e^-CUT of its top
is enough. Where that stretch nears 0, W(0) times the prior's mass is taken out, which leaves no pole.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from verify.model.game import Prior
from verify.wealth.batch_priors import float_spans, radial_mass
from verify.wealth.batch_rough import Array, Rough, settle
from verify.wealth.batch_side import Bet, Columns, Side, bend

CUT = 25.0
RULE_ERROR = 1e-8  # relative: measured against finer rules with a wide margin, not proved
SLIGHT = 1e-3  # a rate below which five terms give ln(1 - rate x)
CHUNK = 24_000  # nodes at a time, to stay in the processor's cache


Nodes = tuple[Array, Array]  # nodes in [0, 1], and weights


@cache
def gauss_legendre(size: int) -> Nodes:
    v, weights = np.polynomial.legendre.leggauss(size)
    return (v + 1) / 2, weights / 2


def _crowded(size: int) -> Nodes:
    """Crowded towards 0, where a pole leaves a logarithm."""
    v, weights = gauss_legendre(size)
    under = v + 0.6 * (1 - v) ** 2
    return v**3 / under, weights * v**2 * (3 * under - v * (1 - 1.2 * (1 - v))) / under**2


# For a stretch clear of 0; for one from 0, where W is near its top and so about half a bell; and for any other.
RULES = (gauss_legendre(32), _crowded(28), _crowded(52))


@dataclass(frozen=True)
class FloatPrior:
    """A prior whose sides spread their mass alike: the mass up to t, and the density there."""

    mass: Callable[[Array], Array]
    density: Callable[[Array], Array]
    rules: tuple[Nodes, ...]
    error: float


@cache
def float_prior(prior: Prior) -> FloatPrior:
    span = float_spans(prior)[0]
    below, at = span.of(radial_mass(prior)), span.of(span.shape.formula)

    def mass(t: Array) -> Array:
        return below(t, 0, 0)

    def density(t: Array) -> Array:
        return at(t, 0, 0) + np.zeros_like(t)

    # A pole may lie just past t = 1: see what the rules make of it.
    exact = mass(1) - mass(1 / 8)
    missed = [
        abs(7 / 8 * (weights * density(1 / 8 + 7 / 8 * nodes)).sum() - exact) / mass(1) for nodes, weights in RULES
    ]
    rules = RULES if max(missed) < 1e-14 else RULES[-1:] * len(RULES)
    return FloatPrior(mass, density, rules, RULE_ERROR + 1e6 * float(missed[-1]))


def extent(counts: Array, rates: Array, slope: Array, limit: Array, cut: float = CUT) -> Array:
    """A distance, at most `limit`, beyond which ln W has fallen by `cut`. Tangents overshoot, which is safe."""
    fall = np.abs(slope)
    reach = 2 * cut / (fall + np.sqrt(fall**2 + 2 * cut * (counts * rates**2).sum(0)))
    found, rows = limit.copy(), np.flatnonzero(~(reach >= 4 * limit))  # the others fall too slowly
    counts, rates, fall, reach, limit = (part.take(rows, -1) for part in (counts, rates, fall, reach, limit))
    for _ in range(2):
        reach = np.fmin(reach, 0.99 * limit)
        z = reach * rates
        excess = cut - fall * reach + (counts * bend(z)).sum(0)
        reach = reach + excess / (fall + (counts * rates * z / (1 - z)).sum(0))
    found[rows] = np.fmin(reach, limit)
    return found


def levels(counts: Array, rates: Array, slope: Array, offsets: Array) -> Array:
    """ln W at rows of offsets in [-1, 1], less ln W at offset 0. It is quickest if each row's slight rates are last."""
    # The values that barely move the wealth share one series. Only the others need a logarithm at each node.
    slight = np.abs(rates) < SLIGHT
    small = rates * slight
    power, series = counts * small, [slope]
    for k in (2, 3, 4, 5):
        power = power * small
        series.append(power.sum(0) / -k)
    level = offsets * series[-1]
    for coefficient in series[-2::-1]:
        level += coefficient
        level *= offsets
    for count, rate, used in zip(counts, rates, map(np.flatnonzero, ~slight), strict=True):
        if len(used):
            columns = slice(len(used)) if used[-1] < len(used) else used
            factor = np.maximum(1 - offsets[:, columns] * rate[columns], 0)
            level[:, columns] += count[columns] * (np.log(factor) + (1 - factor))  # the rounding of 1 - z cancels
    return level


@dataclass(frozen=True)
class _Stretch(Columns):
    """The bets t = first + span x, for x in [0, 1]. W is 1 at x = `top`, and `rates` and `slope` are in x, there."""

    counts: Array
    rates: Array
    slope: Array
    top: Array
    origin: Array  # W(0), where it is taken out
    first: Array
    span: Array

    def area(self, prior: FloatPrior, kinds: Array) -> Array:
        """The integral of (W - `origin`) times the density, by each stretch's kind of rule."""
        slight = np.abs(self.rates) < SLIGHT
        places = np.argsort(slight, axis=0, kind="stable")
        packed = replace(
            self, **{name: np.take_along_axis(getattr(self, name), places, 0) for name in ("counts", "rates")}
        )
        area, order = np.empty_like(self.span), np.argsort(slight.sum(0, dtype=np.uint16), kind="stable")
        for kind, rule in enumerate(prior.rules):
            chosen, step = order[kinds[order] == kind], CHUNK // len(rule[0])
            for at in range(0, len(chosen), step):
                area[chosen[at : at + step]] = packed[chosen[at : at + step]]._sum(prior, rule)
        return area

    def _sum(self, prior: FloatPrior, rule: Nodes) -> Array:
        nodes, weights = rule
        heights = np.exp(levels(self.counts, self.rates, self.slope, nodes[:, None] - self.top)) - self.origin
        # Most stretches are the whole side, and share their densities.
        area = np.einsum("ji,j->i", heights, weights * prior.density(nodes))
        rows = np.flatnonzero((self.first > 0) | (self.span < 1))
        densities = prior.density(self.first[rows] + nodes[:, None] * self.span[rows])
        area[rows] = np.einsum("ji,j->i", heights.take(rows, 1) * densities, weights)
        return area * self.span


def integrate(side: Side, prior: FloatPrior, last: Array, peak: Bet, start: Bet, end: Bet) -> tuple[Bet, Rough]:
    """The best bet from `start` to `end`; and ln of the integral there of the radial prior times W over its W.

    The prior's support ends at t = `last`.
    """
    before, after = peak.beyond(start) <= 0, peak.beyond(end) >= 0
    top = start.where(before, end.where(after, peak))
    inside = ~(before | after)
    factor, blur = side.factors(top)
    rates = side.u / factor
    slope, slope_error = side.slope(top, (factor, blur))
    slope = np.where(inside, 0, slope)
    behind, ahead = top.beyond(start), end.beyond(top)
    back = extent(side.counts, -rates, slope, behind) if behind.any() else behind
    forth = extent(side.counts, rates, slope, ahead)
    polar = 8 * (top.t - back) < top.t + forth
    back = np.where(polar, behind, back)
    span = back + forth
    first = np.where(polar, start.t, top.t - back)

    home = np.maximum(1 / factor, 0)  # 1 - (0 - t) rate, without its cancellation
    z = -top.t * rates
    origin = np.exp((side.counts * np.where(z > 0.5, np.log(home) + z, bend(z))).sum(0) - top.t * slope)
    origin = np.where(polar, origin, 0)
    area = np.where(polar, origin * (_mass(prior, (first + span) / last) - _mass(prior, first / last)), 0)
    stretch = _Stretch(side.counts, rates * span, slope * span, back / span, origin, first / last, span / last)
    area += stretch.area(prior, kinds=np.where((first == 0) & (origin > 1 / np.e), 1, 2 * polar))

    # An error in the slope or in an end matters only as far as the wealth reaches.
    meets_start, meets_end = behind <= back + top.error + start.error, ahead <= forth + top.error + end.error
    error = np.where(inside & ~meets_start & ~meets_end, 4 * top.error / top.t, slope_error * span)
    for meets, bet in ((meets_start, start), (meets_end, end)):
        crowding = prior.density(bet.t / last) / last * np.where(polar, 1 / area, 0) + 60 / span
        error += np.where(meets & (bet.error > 0), bet.error * crowding, 0)
    error += prior.error + 60 * (blur / factor).max(0) + side.noise * np.where(meets_start, top.t * top.room / span, 0)
    return top, settle(np.log(area), np.where((error < 0.1) & (area > 0), 1.2 * error, np.inf))


def _mass(prior: FloatPrior, upto: Array) -> Array:
    return np.where(upto > 0, prior.mass(upto), 0)
