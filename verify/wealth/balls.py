"""Rigorous enclosures of a path's best bets, wealths and regrets, in Arb. No quadrature is shared with mpmath's."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from math import ceil, log2
from typing import Any

import flint
import numpy as np
from flint import acb, arb
from gmpy2 import mpq

from verify.calculus.factors import T, U
from verify.calculus.formula import REAL_BALLS, in_acb
from verify.calculus.germs import tail
from verify.calculus.precision import arb_precision, ball
from verify.errors import ConvergenceError
from verify.model.game import ALL_BETS, Interval, Prior
from verify.wealth.best import best, highest, least_factor, magnitude, power_of_two, reach, slope_sign
from verify.wealth.memo import once
from verify.wealth.path import Path
from verify.wealth.profile import Profile
from verify.wealth.spans import Span, spans, support, within


def _ends(x: Any) -> tuple[Any, Any]:
    """The exact ends of a finite ball, or a rational twice."""
    if not isinstance(x, arb):
        return mpq(x), mpq(x)
    parts = [part.man_exp() for part in (x.mid(), x.rad())]
    if any(abs(exponent) > 100_000 for _, exponent in parts):
        raise ConvergenceError("a bet is too large or too small to be written as a fraction")
    middle, radius = (int(mantissa) * mpq(2) ** int(exponent) for mantissa, exponent in parts)
    return middle - radius, middle + radius


def _up_to(x: Any) -> Any:
    return arb(0).union(x.upper())


class Balls:
    """The methods of `Precise`, as balls of radius about 10^-digits. None is undefined, and NaN is "cannot tell"."""

    def __init__(self, path: Path, digits: int = 30) -> None:
        self.path, self.digits = path, digits
        self.bits = ceil(digits * log2(10)) + 10
        self.prec = self.bits + path.n.bit_length() - magnitude(path.m0 * (1 - path.m0)) + 50
        self.known: dict[Any, Any] = {}

    def held(self) -> AbstractContextManager[Any]:
        return arb_precision(self.prec)

    @once
    def best_bet(self, interval: Interval) -> Any:
        low, _, high = self._bracket(interval)
        return ball(low).union(ball(high))

    @once
    def best_log_wealth(self, interval: Interval) -> Any:
        low, near, high = self._bracket(interval)
        return self._f(near) + _up_to(self._rise(near, low, high))

    def f(self, bet: Any) -> Any:
        """The log-wealth of a fixed bet: -inf if it is ruined, None if a factor is negative."""
        if isinstance(bet, arb) and not bet.is_finite():
            return arb("nan")
        low, high = _ends(bet)
        if low == high:
            return self._f(low)
        if least_factor(self.path, max(low, min(high, mpq(0)))) < 0:
            return None
        if min(least_factor(self.path, low), least_factor(self.path, high)) <= 0:
            return arb("nan")
        with self.held():
            # A concave function is least at an end, and lies below its tangent.
            return self._f(high).union(self._f(low) + _up_to(self._rise(low, low, high)))

    @once
    def log_wealth(self, prior: Prior) -> Any:
        lo, hi = support(prior, self.path.m0)
        return self._log_integral(prior, lo, lo, hi, hi) if self.path.steps else arb(0)

    def log_integral(self, prior: Prior, a: Any, b: Any) -> Any:
        """ln of the integral of W times the prior between a and b, in either order; None outside the support."""
        if any(isinstance(end, arb) and not end.is_finite() for end in (a, b)):
            return arb("nan")
        lo, hi = support(prior, self.path.m0)
        (outer_a, a), (b, outer_b) = ends = sorted((_ends(a), _ends(b)))
        if any(high < lo or low > hi for low, high in ends):
            return None
        if outer_a == a == b == outer_b:
            return arb("-inf")
        if outer_a < lo or outer_b > hi or a >= b:
            return arb("nan")
        return self._log_integral(prior, outer_a, a, b, outer_b)

    @once
    def _bracket(self, interval: Interval) -> tuple[Any, Any, Any]:
        """A rational near the best bet, between two at which the exact signs of f' show that they enclose it."""
        found = best(self.path, interval)
        near = found.near(self.prec + 8)
        if found.on_boundary or not slope_sign(self.path, near):
            return near, near, near
        radius = power_of_two(min(abs(near), reach(self.path, near))) / 2**self.prec
        if not slope_sign(self.path, near - radius) > 0 > slope_sign(self.path, near + radius):
            raise ConvergenceError("the best bet could not be enclosed")
        return near - radius, near, near + radius

    @once
    def _f(self, bet: Any) -> Any:
        least = least_factor(self.path, bet)
        if least <= 0:
            return None if least else arb("-inf")
        moves = ((-bet * y, count) for y, count in self.path.steps)
        return sum((count * (ball(w).log1p() if w > -0.5 else ball(1 + w).log()) for w, count in moves), arb(0))

    def _ratios(self, bet: Any) -> list[tuple[Any, int]]:
        """(r, count), where W(bet + h) = W(bet) prod (1 - r h)^count."""
        return [(ball(y / (1 - bet * y)), count) for y, count in self.path.steps]

    def _rise(self, bet: Any, a: Any, b: Any) -> Any:
        """An upper bound on f - f(bet) between a and b: f lies below its tangent."""
        slope = -sum((count * r for r, count in self._ratios(bet)), arb(0))
        return (slope * ball(a - bet)).max(slope * ball(b - bet)).upper()

    @once
    def _log_integral(self, prior: Prior, outer_a: Any, a: Any, b: Any, outer_b: Any) -> Any:
        """The integral that starts somewhere in [outer_a, a] and ends somewhere in [b, outer_b]."""
        if not (parts := within(whole := spans(prior, self.path.m0), a, b)):
            return arb("-inf" if (outer_a, outer_b) == (a, b) else "nan")
        peak = highest(parts, self._bracket(ALL_BETS)[1], lambda bet: self._f(bet).mid())
        ratios = self._ratios(peak)
        steepness = abs(sum(count * r for r, count in ratios)) + sum((c * r * r for r, c in ratios), arb(0)).sqrt()
        unit = power_of_two(1 / max(_ends(steepness)[1], 1 / (b - a)))
        # ln t must tell apart the ends of a window, however narrow.
        with arb_precision(
            self.prec + max(span.law.lost_bits for span in whole) + max(0, magnitude(max(abs(peak), unit) / unit))
        ):
            with np.errstate(under="ignore"):
                tolerance = arb(Profile(self.path, peak, b - a).log_size(whole, a, b)).exp().mid() / 2**self.bits
            integral = _Integral(self.path, whole, peak, self._ratios(peak), self.bits, tolerance)
            total, window = arb(0), []
            for end, outer in ((a, outer_a), (b, outer_b)):
                edge, stride = end, unit if end > peak else -unit
                while abs(stride) < abs(end - peak):
                    if (level := (self._f(peak + stride) - self._f(peak)).exp()) < tolerance:
                        edge = peak + stride
                        total += _up_to(level * self._rise(edge, edge, end).exp())  # the prior's mass is at most 1
                        break
                    stride *= 2
                sliver = _Integral(self.path, whole, peak, [], 8, tolerance).between(end, outer)
                total += _up_to(self._rise(peak, end, outer).exp() * sliver) if end != outer else 0
                window.append(edge)
            total += integral.between(window[0], peak) + integral.between(peak, window[1])
            return self._f(peak) + total.log()


class _Integral:
    """Integrals of W / W(peak) times a prior, by `acb.integral`: in u = ln t where a span's anchor is singular."""

    def __init__(
        self, path: Path, whole: Sequence[Span], peak: Any, ratios: list[tuple[Any, int]], bits: int, tolerance: Any
    ) -> None:
        self.path, self.spans, self.peak, self.ratios = path, whole, ball(peak), ratios
        self.bits, self.tolerance = bits, tolerance

    def between(self, a: Any, b: Any) -> Any:
        return sum((self._over(*part) for part in within(self.spans, a, b)), arb(0))

    def _over(self, span: Span, first: Any, last: Any) -> Any:
        power = span.law.shape.power
        if span.law.shape.regular:
            return self._along(span, ball(first), ball(last), lambda t: (t, acb(0), t ** int(power - 1)))
        first, near = (first, 0) if first else self._at_anchor(span, last)
        ends = ball(first).log(), ball(last).log()
        return near + self._along(span, *ends, lambda u: (u.exp(), u, (ball(power) * u).exp()))

    def _at_anchor(self, span: Span, last: Any) -> tuple[Any, Any]:
        """No node reaches the mass next to a singular end. There W is constant to the accuracy asked for."""
        spread = abs(span.length) * self.path.n * max((abs(y) for y, _ in self.path.steps), default=0)
        first = power_of_two(min(last, 1 / (1 + spread)) / 2**self.bits)
        for _ in range(6):
            wealth = self._wealth(acb(ball(span.anchor) + arb(0).union(ball(first * span.length))))
            mass = tail(span.law.shape, ball(first).log(), span.law.values(REAL_BALLS))
            if (near := ball(span.share) * mass * wealth.real).rad() <= 2**16 * self.tolerance:
                break
            first *= first
        else:
            return first, near.union(arb(0))  # what is now left out is less than that
        return first, near

    def _along(self, span: Span, start: Any, stop: Any, point: Callable[[Any], tuple[Any, Any, Any]]) -> Any:
        """`point` gives t, ln t, and the density's power of t times the derivative of t."""
        densities = [span.law.compiled(span.law.shape.rest, in_acb(analytic), T, U) for analytic in (False, True)]
        anchor, length, share = map(ball, span[:3])

        def integrand(z: Any, analytic: bool) -> Any:
            t, u, rate = point(z)
            density = densities[analytic](t, u) * rate * share
            if not density.is_finite():
                return density
            bet = anchor + length * t
            return density * (self._ceiling(bet) if analytic or z.rad() > narrow else self._wealth(bet))

        narrow = (1 + abs(start)) / 2 ** (flint.ctx.prec - 16)  # a node, blurred by rounding alone
        options = {
            "rel_tol": arb(2) ** -self.bits,
            "abs_tol": self.tolerance,
            "eval_limit": 10**6,
            "depth_limit": 10**4,
        }
        return acb.integral(integrand, start, stop, **options).real

    def _wealth(self, bet: Any) -> Any:
        h, value = bet - self.peak, acb(1)
        for r, count in self.ratios:
            value *= (1 - r * h) ** count
        return value

    def _ceiling(self, bets: Any) -> Any:
        """A box that holds the wealth on a wide box of bets, where `_wealth` would be too large by e^sqrt(n).

        It expands about the midpoint: |1 - w| <= exp(-Re w + |w|^2 / 2) for every complex w.
        """
        middle = bets.mid()
        h, distance, slope, bend = middle - self.peak, bets - middle, acb(0), arb(0)
        for r, count in self.ratios:
            local = r / (1 - r * h)
            size = local.abs_upper()
            slope, bend = slope + count * local, bend + count * size * size
        radius = distance.abs_upper()
        top = self._wealth(middle).abs_upper() * ((-slope * distance).real + bend * radius * radius / 2).upper().exp()
        return acb(arb(0, top.upper()), arb(0, top.upper())) if top.is_finite() else self._wealth(bets)
