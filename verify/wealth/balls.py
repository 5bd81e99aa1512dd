"""Rigorous enclosures of a path's best bets, wealths and regrets, in Arb. No quadrature is shared with mpmath's."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from math import ceil, log2
from typing import Any

import flint
from flint import acb, arb, fmpq
from gmpy2 import mpq
from sympy import Expr

from proofs.priors import OJ, UNIFORM, Prior
from verify.errors import ConvergenceError
from verify.wealth.best import best, least_factor, magnitude, pieces, power_of_two, reach, slope_sign
from verify.wealth.formula import Operations, Radial, function, radial, support_ends
from verify.wealth.memo import once
from verify.wealth.path import Path

_LOCK = threading.RLock()


@contextmanager
def arb_precision(bits: int) -> Iterator[None]:
    """Arb's precision is one global: hold it, and keep other threads out, while computing."""
    with _LOCK, flint.ctx.workprec(bits):
        yield


def ball(x: Any) -> Any:
    """A ball around a rational, at the current precision. A ball is returned as it is."""
    return x if isinstance(x, arb) else arb(fmpq(int(x.numerator), int(x.denominator)))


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

    def __init__(self, path: Path, digits: int = 30, scale: Expr | None = None) -> None:
        self.path, self.digits, self.scale = path, digits, scale
        self.bits = ceil(digits * log2(10)) + 10
        self.prec = self.bits + path.n.bit_length() - magnitude(path.m0 * (1 - path.m0)) + 50
        self.known: dict[Any, Any] = {}

    def held(self) -> AbstractContextManager[Any]:
        return arb_precision(self.prec)

    @once
    def best_bet(self, prior: Prior) -> Any:
        low, _, high = self._bracket(prior)
        return ball(low).union(ball(high))

    @once
    def best_log_wealth(self, prior: Prior) -> Any:
        low, near, high = self._bracket(prior)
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
        lo, hi = support_ends(prior, self.path.m0)
        return self._log_integral(prior, lo, lo, hi, hi) if self.path.steps else arb(0)

    @once
    def regret(self, prior: Prior, against: Prior | None = None) -> Any:
        """Against the best bet on the support of `against`, by default the prior's own."""
        return self.best_log_wealth(against or prior) - self.log_wealth(prior)

    @once
    def log_aggregate(self, s0: Any) -> Any:
        if not self.path.steps:
            return arb(0)
        first, second = ball(s0).log() + self.log_wealth(UNIFORM), ball(1 - s0).log() + self.log_wealth(OJ)
        low, high = sorted((first, second), key=arb.mid)
        return high + (low - high).exp().log1p()

    @once
    def aggregate_regret(self, s0: Any, against: Prior = UNIFORM) -> Any:
        return self.best_log_wealth(against) - self.log_aggregate(s0)

    def log_integral(self, prior: Prior, a: Any, b: Any) -> Any:
        """ln of the integral of W times the prior between a and b, in either order; None outside the support."""
        if any(isinstance(end, arb) and not end.is_finite() for end in (a, b)):
            return arb("nan")
        lo, hi = support_ends(prior, self.path.m0)
        (outer_a, a), (b, outer_b) = ends = sorted((_ends(a), _ends(b)))
        if any(high < lo or low > hi for low, high in ends):
            return None
        if outer_a == a == b == outer_b:
            return arb("-inf")
        if outer_a < lo or outer_b > hi or a >= b:
            return arb("nan")
        return self._log_integral(prior, outer_a, a, b, outer_b)

    @once
    def _bracket(self, prior: Prior) -> tuple[Any, Any, Any]:
        """A rational near the best bet, between two at which the exact signs of f' show that they enclose it."""
        found = best(self.path, prior)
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
        peak = max(a, min(b, self._bracket(prior)[1]))
        shape = radial(prior.radial, self.scale)
        ratios = self._ratios(peak)
        steepness = abs(sum(count * r for r, count in ratios)) + sum((c * r * r for r, c in ratios), arb(0)).sqrt()
        unit = power_of_two(1 / max(_ends(steepness)[1], 1 / (b - a)))
        # ln t must tell apart the ends of a window, however narrow.
        with arb_precision(self.prec + shape.steep_bits + max(0, magnitude(max(abs(peak), unit) / unit))):
            integral = _Integral(self.path, prior, shape, peak, self._ratios(peak), self.bits)
            integral.tolerance = integral.mass(max(a, peak - unit), min(b, peak + unit)).mid() / 2**self.bits
            total, window = arb(0), []
            for end, outer in ((a, outer_a), (b, outer_b)):
                edge, stride = end, unit if end > peak else -unit
                while abs(stride) < abs(end - peak):
                    if (level := (self._f(peak + stride) - self._f(peak)).exp()) < integral.tolerance:
                        edge = peak + stride
                        total += _up_to(level * self._rise(edge, edge, end).exp())  # the prior's mass is at most 1
                        break
                    stride *= 2
                total += _up_to(self._rise(peak, end, outer).exp() * integral.mass(end, outer))
                window.append(edge)
            total += integral.between(window[0], peak) + integral.between(peak, window[1])
            return self._f(peak) + total.log()


class _Integral:
    """Integrals of W / W(peak) times a prior, by `acb.integral` in u = ln t."""

    def __init__(self, path: Path, prior: Prior, shape: Radial, peak: Any, ratios: list[tuple[Any, int]], bits: int):
        self.path, self.prior, self.peak, self.ratios, self.bits = path, prior, ball(peak), ratios, bits
        # With analytic=True a logarithm that meets its branch cut is NaN, as `acb.integral` requires.
        arithmetic = Operations(lambda p, q: acb(fmpq(p, q)), log=lambda z: z.log(analytic=True), exp=acb.exp)
        self.radial, self.density = function(shape.mass, arithmetic), function(shape.log_density, arithmetic)
        self.tolerance = arb(0)

    def mass(self, a: Any, b: Any) -> Any:
        parts = pieces(self.prior, self.path.m0, a, b)
        return sum((ball(share) * (self._up(last) - self._up(first)) for _, share, first, last in parts), arb(0))

    def _up(self, t: Any) -> Any:
        return self.radial(acb(ball(t))).real if t else arb(0)

    def between(self, a: Any, b: Any) -> Any:
        total = arb(0)
        for end, share, first, last in pieces(self.prior, self.path.m0, a, b):
            if not first:
                # No node reaches the mass next to 0. There W is 1 to the accuracy asked for, and the mass is known.
                spread = abs(end) * self.path.n * max((abs(y) for y, _ in self.path.steps), default=0)
                first = power_of_two(min(last, 1 / (1 + spread)) / 2**self.bits)
                wealth = self._wealth(acb(arb(0).union(ball(first * end))))
                total += ball(share) * self._up(first) * wealth.real
            total += ball(share) * self._in_logs(ball(end), ball(first).log(), ball(last).log())
        return total

    def _in_logs(self, end: Any, start: Any, stop: Any) -> Any:
        def integrand(u: Any, analytic: bool) -> Any:
            density = self.density(u)
            if not density.is_finite():
                return density
            bet = end * u.exp()
            return density * (self._ceiling(bet) if analytic or u.rad() > narrow else self._wealth(bet))

        narrow = (1 + abs(start)) / 2 ** (flint.ctx.prec - 16)  # a node, blurred by rounding alone
        options = {
            "rel_tol": arb(2) ** -self.bits,
            "abs_tol": self.tolerance,
            "eval_limit": 10**7,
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
        return acb(arb(0, top.upper()), arb(0, top.upper())) if top.is_finite() else acb("nan")
