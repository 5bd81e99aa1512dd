"""The integral of wealth times a prior, relative to the peak of the wealth, in mpmath.

Floats choose a window, panels and degrees from bounds on the error; mpmath computes everything that is summed.
"""

from functools import cache, lru_cache
from itertools import islice
from math import ceil, floor, inf, log
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from mpmath.libmp import from_man_exp, mpf_div, mpf_exp, mpf_mul, mpf_neg, mpf_sum

from proofs.priors import Prior
from verify.errors import ConvergenceError
from verify.wealth import nodes
from verify.wealth.best import magnitude, pieces, power_of_two, reach
from verify.wealth.formula import Radial
from verify.wealth.path import Path
from verify.wealth.profile import DEGREES, Profile
from verify.wealth.shape import Raw, Window, fixed, taylor

GUARD = 36  # bits, against rounding
MARGIN = 6  # nats between what each part may err by and what their sum may
GROWTH = 8  # the power series at 0 is used as far as |ln W| is sure to stay below this
MAX_PANELS = 20_000


class Panel(NamedTuple):
    """The bets end * t for t from `first` to `last`, on a side that has this share of the prior."""

    end: Any
    share: Any
    first: Any
    last: Any
    rule: nodes.Rule
    degree: int
    error: float  # its logarithm


def _ln(x: Raw) -> float:
    """ln x, too large by less than ln 2."""
    return (x[2] + x[3]) * log(2) if x[1] else -inf


def _series_length(slope: float, bend: float, drop: float) -> int:
    """Terms enough for an error of e^-drop, by Cauchy's estimate and |W(z)| <= exp(slope |z| + bend |z|^2)."""
    return max(2, min(ceil((drop + 1 + slope * r + bend * r * r) / log(r)) for r in (2, 3, 5, 8, 16, 100, 1e4, 1e8)))


@cache
def _longest_series(bits: int) -> int:
    return _series_length(0, GROWTH, bits * log(2))


@lru_cache(maxsize=1024)
def _log_density(radial: Radial, t: Any) -> float:
    bits = 20 + radial.steep_bits
    return _ln(nodes.in_mpmath(radial.density, bits)(nodes.raw(t, bits)))


class Quadrature:
    """One integral. `peak` is the best bet between its ends, and `height` is f there."""

    def __init__(self, path: Path, prior: Prior, radial: Radial, peak: Any, height: Raw, bits: int) -> None:
        self.path, self.prior, self.radial, self.peak, self.height = path, prior, radial, peak, height
        self.target, self.bits = bits, bits + GUARD

    @np.errstate(under="ignore")
    def between(self, a: Any, b: Any) -> Raw:
        """The integral of W / W(peak) times the prior over a < b, to a relative error of 2^-bits."""
        self.profile = Profile(self.path, self.peak, b - a)
        # Each part may err by e^allowed, which is set from the mass next to the peak and checked at the end.
        beside = max(a, self.peak - self.profile.unit), min(b, self.peak + self.profile.unit)
        mass = max(self._log_mass(*piece[1:]) for piece in pieces(self.prior, self.path.m0, *beside))
        self.allowed = mass - self.target * log(2) - MARGIN
        edges = (self.profile.edge(end, -self.allowed) for end in (a, b))
        limits = {end: (first, last) for end, _, first, last in pieces(self.prior, self.path.m0, a, b)}
        parts, panels, errors = [], [], [self.allowed] * 2  # the two tails
        for end, share, first, last in pieces(self.prior, self.path.m0, *edges):
            whole = limits[end][0] < first and last < limits[end][1]
            # Ends on a coarse grid let many paths share their weights.
            grid = power_of_two((last - first) / 4)
            first, last = max(limits[end][0], floor(first / grid) * grid), min(limits[end][1], ceil(last / grid) * grid)
            if not first and not self.radial.flat:
                first, part = self._near_zero(end, share, last)
                parts.append(part)
                errors.append(self.allowed)
            if first < last:
                panels += self._panels(end, share, first, last, whole)
        errors += [panel.error for panel in panels]
        total: Raw = mpf_sum(parts + self._sums(panels), self.bits)
        if total[0] or np.logaddexp.reduce(errors) > _ln(total) - (self.target + 1) * log(2):
            raise ConvergenceError("the error bound of a mixture integral is above the accuracy asked for")
        return total

    def _log_mass(self, share: Any, first: Any, last: Any) -> float:
        """ln of the density in the middle of a panel times its length, roughly."""
        return _log_density(self.radial, (first + last) / 2) + magnitude(share * (last - first)) * log(2)

    def _near_zero(self, end: Any, share: Any, last: Any) -> tuple[Any, Raw]:
        """A small t, and the integral up to it: the power series of W against the moments of the prior."""
        path, bits = self.path, self.bits
        slope, bend = abs(end * mpq(path.S)), end * end * mpq(path.V) / 2
        t = min(last, (1 + self.radial.gap) / 4)
        if path.steps:
            t = min(t, reach(path, 0) / abs(4 * end), mpq(2) ** (-magnitude(bend / GROWTH) // 2 + 1))
        t = power_of_two(min(t, GROWTH / slope) if slope else t)
        while slope * t + bend * t * t > GROWTH or magnitude(t) % 2:  # powers of 4 let more paths share moments
            t /= 2
        mass, means = nodes.moments(self.radial, t, _longest_series(bits), bits)
        factor = mpf_mul(mpf_mul(mass, nodes.raw(share, bits)), mpf_exp(mpf_neg(self.height), bits), bits)
        drop = max(0, _ln(factor) - self.allowed)
        terms = min(len(means), path.n + 1, _series_length(float(slope * t), float(bend * t * t), drop))
        total = sum(map(mul, taylor(path, t * end, terms, bits + 16), means))
        return t, mpf_mul(factor, from_man_exp(total, -2 * bits - 16), bits)

    def _panels(self, end: Any, share: Any, first: Any, last: Any, whole: bool) -> list[Panel]:
        """Split [first, last] until one rule suffices on each part. `whole`: the peak dies out within it."""
        affordable = np.less_equal(DEGREES, max(96, self.bits // 4))
        choices = [(nodes.midpoint, self.profile.midpoint_errors)] if whole else []
        panels: list[Panel] = []
        pending = [(first, last)]
        for _ in range(MAX_PANELS):
            first, last = pending.pop()
            middle, half = (first + last) / 2, (last - first) / 2
            room = float(2**20 if self.radial.flat else min(2**20, min(middle, 1 + self.radial.gap - middle) / half))
            for rule, bound in [*choices, (nodes.legendre, self.profile.legendre_errors)] if room > 1.01 else []:
                errors = bound(middle * end, half * end, room) + self._log_mass(share, first, last)
                enough = affordable & (errors <= self.allowed - 2 * log(1 + len(panels)))
                if enough[k := enough.argmax()]:
                    panels.append(Panel(end, share, first, last, rule, int(DEGREES[k]), errors[k]))
                    break
            else:
                spread = 0 if self.radial.flat else magnitude(last / first)
                middle = power_of_two(first) * 2 ** ((spread + 1) // 2) if spread > 2 else middle
                pending += [(first, middle), (middle, last)]
            if not pending:
                return panels
            choices = []
        raise ConvergenceError(f"a mixture integral needs more than {MAX_PANELS} panels")

    def _sums(self, panels: list[Panel]) -> list[Raw]:
        if not panels:
            return []
        bets = [self.peak, *(panel.end * t for panel in panels for t in (panel.first, panel.last))]
        low, high = min(bets), max(bets)
        window = Window(self.path, (low + high) / 2, (high - low) / 2, self.bits + self.radial.steep_bits)
        xs = [fixed((self.peak - window.centre) / window.radius, window.bits)]
        for end, _, first, last, rule, degree, _ in panels:
            middle = fixed((end * (first + last) / 2 - window.centre) / window.radius, window.bits)
            half = fixed(end * (last - first) / 2 / window.radius, window.bits)
            xs += [middle + (half * x >> self.bits) for x, _ in rule(degree, self.bits)]
        values = iter(window(xs))
        top, sums = next(values), []
        for _, share, first, last, rule, degree, _ in panels:
            weights = nodes.panel_weights(self.radial, first, last, rule, degree, self.bits)
            total = mpf_sum(map(mpf_mul, weights, islice(values, degree)), self.bits)
            sums.append(mpf_div(mpf_mul(total, nodes.raw(share, self.bits)), top, self.bits))
        return sums
