"""The integral of wealth times a prior, relative to the peak of the wealth, in mpmath.

Floats choose a window, panels and degrees from bounds on the error; mpmath computes everything that is summed.
"""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from math import ceil, floor, inf, log
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from mpmath.libmp import (
    from_float,
    from_man_exp,
    fzero,
    mpf_add,
    mpf_div,
    mpf_exp,
    mpf_log,
    mpf_lt,
    mpf_mul,
    mpf_sub,
    mpf_sum,
)

from verify.errors import ConvergenceError
from verify.wealth import nodes
from verify.wealth.best import least_factor, magnitude, power_of_two, reach
from verify.wealth.fixed_point import Raw, Window, fixed, log_wealth_at, taylor
from verify.wealth.path import Path
from verify.wealth.profile import DEGREES, Profile
from verify.wealth.spans import Span, log_mass, room, within

GUARD = 36  # bits, against rounding
MARGIN = 6  # nats between what each part may err by and what their sum may
GROWTH = 8  # the power series at an anchor is used as far as |ln W| is sure to stay below this
MAX_PANELS = 20_000


class Panel(NamedTuple):
    """A span's bets for t from `first` to `last`."""

    span: Span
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


class Quadrature:
    """One integral. `peak` is the best bet between its ends, and `height` is f there."""

    def __init__(self, path: Path, spans: Sequence[Span], peak: Any, height: Raw, bits: int) -> None:
        self.path, self.spans, self.peak, self.height = path, spans, peak, height
        self.target, self.bits = bits, bits + GUARD

    @np.errstate(under="ignore")
    def between(self, a: Any, b: Any) -> Raw:
        """The integral of W / W(peak) times the prior over a < b, to a relative error of 2^-bits."""
        self.profile = Profile(self.path, self.peak, b - a)
        # Each part may err by e^allowed, which is set from a rough size of the whole and checked at the end.
        size = self.profile.log_size(self.spans, a, b)
        self.allowed = size - self.target * log(2) - MARGIN
        edges = (self.profile.edge(end, -self.allowed) for end in (a, b))
        limits = {span[:2]: (first, last) for span, first, last in within(self.spans, a, b)}
        parts, panels, errors = [], [], [self.allowed] * 2  # the two tails
        for span, first, last in within(self.spans, *edges):
            least, most = limits[span[:2]]
            whole = least < first and last < most
            # Ends on a coarse grid let many paths share their weights.
            grid = power_of_two((last - first) / 4)
            first, last = max(least, floor(first / grid) * grid), min(most, ceil(last / grid) * grid)
            if not first and not span.law.shape.regular:
                first, part = self._at_anchor(span, last)
                parts.append(part)
                errors.append(self.allowed)
            if first < last:
                panels += self._panels(span, first, last, whole)
        errors += [panel.error for panel in panels]
        total: Raw = mpf_sum(parts + self._sums(panels), self.bits)
        if total[0] or np.logaddexp.reduce(errors) > _ln(total) - (self.target + 1) * log(2):
            raise ConvergenceError("the error bound of a mixture integral is above the accuracy asked for")
        return total

    def _at_anchor(self, span: Span, last: Any) -> tuple[Any, Raw]:
        """A small t, and the integral up to it: the power series of W against the moments of the prior.

        If the anchor is a ruined bet, W is a power of t times the wealth on the rest of the path.
        """
        path, bits, anchor, zeros = self.path, self.bits, span.anchor, 0
        if not least_factor(path, anchor):
            step, zeros = path.steps[-1 if anchor > 0 else 0]
            path = Path(path.m0, path.counts[:-1] if anchor > 0 else path.counts[1:])
        if anchor:
            rates = [(span.length * y / (1 - anchor * y), count) for y, count in path.steps]
            slope, bend = abs(sum(c * r for r, c in rates)), sum(c * r * r for r, c in rates) / mpq(2)
        else:
            slope, bend = abs(span.length * mpq(path.S)), span.length**2 * mpq(path.V) / 2
        t = min(last, mpq(1, 4))
        if path.steps:
            t = min(t, reach(path, anchor) / abs(4 * span.length), mpq(2) ** (-magnitude(bend / GROWTH) // 2 + 1))
        t = power_of_two(min(t, GROWTH / slope) if slope else t)
        while slope * t + bend * t * t > GROWTH or magnitude(t) % 2:  # powers of 4 let more paths share moments
            t /= 2
        while room(span.law, t / 2, t)[0] < 3 or room(span.law, t / 8, t / 4)[0] < 3:
            if (t := t / 4) < last / 4**40:
                raise ConvergenceError("a prior's density is too rough near a singular point")
        level = mpf_sub(log_wealth_at(path, anchor, bits), self.height, bits + path.n.bit_length() + 64)
        if zeros:
            wide = bits + self.path.n.bit_length() + 64
            level = mpf_add(
                level, mpf_mul(from_man_exp(zeros, 0), mpf_log(nodes.raw(-span.length * step * t, wide), wide)), wide
            )
        if mpf_lt(level, from_float(self.allowed - GROWTH)):  # the prior's mass is at most 1
            return t, fzero
        longest = _longest_series(bits)
        if zeros > 4 * longest:
            return self._at_anchor(span, t / 4)
        mass, means = nodes.moments(span.law, t, longest * (1 + -(-zeros // longest)), bits)
        factor = mpf_mul(mpf_mul(mass, nodes.raw(span.share, bits)), mpf_exp(level, bits), bits)
        drop = max(0, _ln(factor) - self.allowed)
        terms = min(longest, path.n + 1, _series_length(float(slope * t), float(bend * t * t), drop))
        total = sum(map(mul, taylor(path, anchor, t * span.length, terms, bits + 16), means[zeros:], strict=False))
        return t, mpf_mul(factor, from_man_exp(total, -2 * bits - 16), bits)

    def _panels(self, span: Span, first: Any, last: Any, whole: bool) -> list[Panel]:
        """Split [first, last] until one rule suffices on each part. `whole`: the peak dies out within it."""
        affordable = np.less_equal(DEGREES, max(96, self.bits // 4))
        choices = [(nodes.midpoint, self.profile.midpoint_errors)] if whole else []
        panels: list[Panel] = []
        pending = [(first, last)]
        for _ in range(MAX_PANELS):
            first, last = pending.pop()
            middle, half = (first + last) / 2, (last - first) / 2
            clear, size = room(span.law, first, last)
            size += magnitude(span.share * (last - first)) * log(2)
            allowed = self.allowed - 2 * log(1 + len(panels))
            for rule, bound in [*choices, (nodes.legendre, self.profile.legendre_errors)] if clear > 1.01 else []:
                errors = bound(span.at(middle), half * span.length, clear) + size
                if (enough := affordable & (errors <= allowed))[k := enough.argmax()]:
                    panels.append(Panel(span, first, last, rule, int(DEGREES[k]), errors[k]))
                    break
            else:
                # A sliver at a corner that the pieces did not show is left out.
                if clear > 1.01 or half > last / 2**40 or log_mass(span, first, last) > allowed - 8:
                    spread = 0 if span.law.shape.regular else magnitude(last / first)
                    middle = power_of_two(first) * 2 ** ((spread + 1) // 2) if spread > 2 else middle
                    pending += [(first, middle), (middle, last)]
            if not pending:
                return panels
            choices = []
        raise ConvergenceError(f"a mixture integral needs more than {MAX_PANELS} panels")

    def _sums(self, panels: list[Panel]) -> list[Raw]:
        if not panels:
            return []
        bets = [self.peak, *(panel.span.at(t) for panel in panels for t in (panel.first, panel.last))]
        low, high = min(bets), max(bets)
        extra = max(panel.span.law.lost_bits for panel in panels)
        window = Window(self.path, (low + high) / 2, (high - low) / 2, self.bits + extra)
        xs = [fixed((self.peak - window.centre) / window.radius, window.bits)]
        for span, first, last, rule, degree, _ in panels:
            middle = fixed((span.at((first + last) / 2) - window.centre) / window.radius, window.bits)
            half = fixed(span.length * (last - first) / 2 / window.radius, window.bits)
            xs += [middle + (half * x >> self.bits) for x, _ in rule(degree, self.bits)]
        values = iter(window(xs))
        top, sums = next(values), []
        for span, first, last, rule, degree, _ in panels:
            weights = nodes.panel_weights(span.law, first, last, rule, degree, self.bits)
            total = mpf_sum(map(mpf_mul, weights, islice(values, degree), strict=True), self.bits)
            sums.append(mpf_div(mpf_mul(total, nodes.raw(span.share, self.bits)), top, self.bits))
        return sums
