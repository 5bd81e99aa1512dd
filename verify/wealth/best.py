"""The best bet, in integers and rationals. f is strictly concave once any observation differs from m0."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from gmpy2 import isqrt, mpq, mpz

from verify.errors import ConvergenceError
from verify.model.game import Interval
from verify.wealth.path import Path, exact, exact_sum
from verify.wealth.spans import Span, support

RATIONAL_BITS = 512  # a best bet is recognised as rational if its denominator is no longer than this


def magnitude(x: Any) -> int:
    """log2 |x| of a nonzero rational, to within 1."""
    return int(x.numerator.bit_length() - x.denominator.bit_length())


def power_of_two(x: Any) -> Any:
    """The largest power of two that is at most the positive rational x."""
    power = mpq(2) ** magnitude(x)
    return power if power <= x else power / 2


def least_factor(path: Path, bet: Any) -> Any:
    """The least of 1 and the factors 1 - bet y: 0 if the bet is ruined, negative if its wealth is undefined."""
    return min([mpq(1), *(1 - bet * y for y, _ in path.steps[:1] + path.steps[-1:])])


def reach(path: Path, bet: Any) -> Any:
    """The distance from `bet` to the nearest bet that is ruined. The path must have a step."""
    return min(abs(1 / y - bet) for y, _ in (path.steps[0], path.steps[-1]))


def ratios(path: Path, bet: Any, radius: Any, bits: int) -> list[Any]:
    """Each step's u, times 2^bits and rounded down, where W(bet + radius x) = W(bet) prod (1 - u x)^count."""
    a, b = bet.numerator, bet.denominator
    top, bottom = radius.numerator * b << bits, radius.denominator
    b, a = b * bottom, a * bottom
    return [top * p // (b * q - a * p) for p, q, _ in path.integers]


def slope_sign(path: Path, bet: Any) -> int:
    """The exact sign of f' at a rational bet where no factor is negative."""
    bet = mpq(bet)
    if not path.steps:
        return 0
    if not least_factor(path, bet):
        return -1 if bet > 0 else 1
    # Exact sums are long when there are many values, so first try a rounded one, which is low by less than n.
    bits = path.n.bit_length() + bet.denominator.bit_length() + 64
    total = sum(c * u for (_, c), u in zip(path.steps, ratios(path, bet, reach(path, bet), bits), strict=True))
    if -path.n <= total <= 0:
        total = exact_sum(count * y / (1 - bet * y) for y, count in path.steps)
    return int(total < 0) - int(total > 0)


def stationary(path: Path, bits: int) -> Any:
    """The root of f', to 2^-bits of its distance from 0 and from ruin. The path must have steps of both signs."""
    steps, S = path.steps, mpq(path.S)
    if not S:
        return S
    if len(steps) == 2:
        return S / (steps[0][0] * steps[1][0] * (steps[0][1] + steps[1][1]))
    # Newton's method, kept in a bracket. Ruin may be 1/n away, and 0 as near: so bisect the odds of bet to ruin.
    ruin = 1 / steps[0 if S > 0 else -1][0]
    first = -S / (ruin * mpq(path.V))
    low, high = power_of_two(first), mpq(2 * path.n)
    bet = ruin * (first if first < 0.5 else low / (1 + low))
    for _ in range(200):
        radius = power_of_two(reach(path, bet))
        grain = min(radius, power_of_two(abs(bet))) / 2 ** (bits + 4)
        bet = round(bet / grain) * grain
        us = ratios(path, bet, radius, width := magnitude(radius / grain) + path.n.bit_length() + 4)
        terms = [count * u for (_, count), u in zip(steps, us, strict=True)]
        step = -radius * mpq(sum(terms) << width, sum(term * u for term, u in zip(terms, us, strict=True)))
        # After a step of relative size s, the error is below 2 s^2.
        if step * step <= radius * grain:
            return round((bet + step) / grain) * grain
        odds = bet / (ruin - bet)
        low, high = (odds, high) if step * ruin > 0 else (low, odds)
        bet += step
        if abs(step) > radius / 2 or not low < bet / (ruin - bet) < high:
            odds = low * mpq(isqrt(mpz(high / low * 2**128)), 2**64)
            bet = ruin * odds / (1 + odds)
    raise ConvergenceError("Newton's method did not find the best bet")


@dataclass(frozen=True)
class Best:
    """The best bet in an interval that holds 0; 0 when V = 0."""

    path: Path
    sign: int
    end: Any  # the end of the support on the best bet's side; 0 if the bet is 0
    on_boundary: bool

    def near(self, bits: int) -> Any:
        """A rational of the support, as near to the best bet as `stationary` says."""
        if self.on_boundary or not self.sign:
            return self.end
        return min(stationary(self.path, bits), self.end, key=abs)

    @cached_property
    def exact(self) -> Fraction | None:
        """The bet itself, or None if it is not known to be rational."""
        if self.on_boundary or not self.sign or len(self.path.steps) == 2:
            return exact(self.near(0))
        # The denominator of a rational root divides the leading coefficient of f' with its fractions cleared.
        size = min(RATIONAL_BITS, self.path.n.bit_length() + sum(p.bit_length() for p, _, _ in self.path.integers))
        guess = exact(self.near(2 * size + abs(magnitude(self.end)) + 8)).limit_denominator(2**size)
        return guess if 0 < guess / exact(self.end) < 1 and not slope_sign(self.path, guess) else None


def best(path: Path, interval: Interval) -> Best:
    sign = (path.S < 0) - (path.S > 0)
    if not sign:
        return Best(path, 0, mpq(0), False)
    end = support(interval, path.m0)[sign > 0]
    return Best(path, sign, end, sign * slope_sign(path, end) >= 0)


def highest(parts: Sequence[tuple[Span, Any, Any]], peak: Any, f: Callable[[Any], Any]) -> Any:
    """The bet of greatest wealth on these parts of spans, given that of I_m0. The prior may have a gap there."""
    bets = {max(min(ends), min(max(ends), peak)) for span, *ts in parts for ends in [list(map(span.at, ts))]}
    nearest = (
        max((bet for bet in bets if bet <= peak), default=None),
        min((bet for bet in bets if bet >= peak), default=None),
    )
    options = {bet for bet in nearest if bet is not None}
    return options.pop() if len(options) == 1 else max(options, key=f)
