"""The wealth as a function of the bet: at one bet, across a window of bets, and as a power series at 0.

Numbers here are mpmath's raw floats, whose precision is an argument and not a global, or its integers in fixed point.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from itertools import islice
from operator import add, mul, rshift
from typing import Any

from gmpy2 import bit_length
from mpmath.libmp import MPZ, fone, from_man_exp, fzero, mpf_add, mpf_div, mpf_exp, mpf_log, mpf_mul

from verify.wealth.best import magnitude, ratios
from verify.wealth.path import Path

Raw = tuple[int, Any, int, int]  # sign, mantissa, exponent, length of the mantissa
EXP_COST = 35  # of an exponential, in terms of a series


def fixed(x: Any, bits: int) -> Any:
    return (x.numerator << bits) // x.denominator


def _exact_products(factors: list[Any]) -> list[Any]:
    return list(reduce(partial(map, mul), factors))


def _products(factors: Iterable[list[Any]], bits: int) -> tuple[list[Any], list[int]]:
    """The mantissas and exponents of lists of integers, multiplied place by place. There must be a list."""
    rest = iter(factors)
    mantissas = next(rest)
    exponents = [0] * len(mantissas)
    while chunk := list(islice(rest, 6)):
        mantissas = _exact_products([mantissas, *chunk])
        excess = [length - bits if length > bits else 0 for length in map(bit_length, mantissas)]
        mantissas, exponents = (
            list(map(rshift, mantissas, excess, strict=True)),
            list(map(add, exponents, excess, strict=True)),
        )
    return mantissas, exponents


def _by_count(pairs: Iterable[tuple[Any, int]]) -> dict[int, list[Any]]:
    groups = defaultdict(list)
    for item, count in pairs:
        groups[count].append(item)
    return groups


def log_wealth_at(path: Path, bet: Any, bits: int) -> Raw:
    """f at a rational bet whose factors are positive, to 2^-bits; a small bet keeps as many significant bits."""
    if not bet or not path.steps:
        return fzero  # type: ignore[no-any-return]
    largest = abs(bet) * max(-path.steps[0][0], path.steps[-1][0])
    bits += path.n.bit_length() + 2 * max(0, -magnitude(largest)) + 20
    a, b = bet.numerator, bet.denominator
    total: Raw = fzero
    for count, group in _by_count(((p, q * b), count) for p, q, count in path.integers).items():
        top, bottom = map(from_man_exp, *_products(([q - a * p, q] for p, q in group), bits), strict=True)
        total = mpf_add(total, mpf_mul(from_man_exp(count, 0), mpf_log(mpf_div(top, bottom, bits), bits)), bits)
    return total


def _power_sums(pairs: list[tuple[Any, int]], bits: int, spare: int, most: int) -> list[Any]:
    """The sums of count * u^k for k = 1 ... most, or until they vanish. Of the `bits` in u, `spare` are dropped."""
    pairs = sorted(pairs, key=lambda pair: -abs(pair[0]))
    us = [u for u, _ in pairs]
    terms = [u * count for u, count in pairs]
    sums: list[Any] = []
    while terms and len(sums) < most:
        sums.append(sum(terms) >> spare)
        terms = [term * u >> bits for term, u in zip(terms, us, strict=False)]
        while terms and terms[-1].bit_length() <= 2:
            terms.pop()
    while sums and sums[-1].bit_length() <= 2:
        sums.pop()
    return sums


class Window:
    """W(centre + radius x) / W(centre) for x in [-1, 1], to about `bits` bits.

    Factors that hardly move share one power series for their logarithm, whose cost at a node depends neither on their
    number nor on their counts. The others are multiplied out.
    """

    def __init__(self, path: Path, centre: Any, radius: Any, bits: int) -> None:
        self.centre, self.radius = centre, radius
        spare = path.n.bit_length()
        width = bits + spare
        pairs = list(zip(ratios(path, centre, radius, width), (count for _, count in path.steps), strict=True))
        # The series is worth as many terms as multiplying everything out would cost.
        cost = sum(3 + count.bit_count() for _, count in pairs) + 3 * spare - EXP_COST
        terms = min(2 * bits, max(1, cost))
        limit = MPZ(2.0 ** (30 - (bits / terms) % 1)) << width >> (30 + bits // terms) if pairs else 0
        sums = _power_sums([pair for pair in pairs if abs(pair[0]) <= limit], width, spare, 4 * width)
        sharp = [pair for pair in pairs if abs(pair[0]) > limit]
        extra = max((count.bit_length() for _, count in sharp), default=0)
        self.bits = bits + extra
        self.series = [-(total << extra) // k for k, total in enumerate(sums, 1)][::-1]
        self.sharp = _by_count((u >> (spare - extra), count) for u, count in sharp)

    def __call__(self, xs: list[Any]) -> list[Raw]:
        """The values at these x, which are in fixed point with `self.bits` bits."""
        bits, values = self.bits, self._multiplied(xs)
        for index, x in enumerate(xs if self.series else ()):
            total = 0
            for coefficient in self.series:
                total = (total + coefficient) * x >> bits
            values[index] = mpf_mul(values[index], mpf_exp(from_man_exp(total, -bits), bits), bits)
        return values

    def _multiplied(self, xs: list[Any]) -> list[Raw]:
        """The sharp factors, raised to their counts all at once: one squaring for each binary digit."""
        if not self.sharp:
            return [fone] * len(xs)
        bits, one = self.bits, MPZ(1) << self.bits
        groups = {
            count: _products(([one - (u * x >> bits) for x in xs] for u in us), bits)
            for count, us in self.sharp.items()
        }
        mantissas, exponents = [MPZ(1)] * len(xs), [0] * len(xs)
        for digit in reversed(range(max(groups).bit_length())):
            factors = [mantissas, mantissas, *(group for count, (group, _) in groups.items() if count >> digit & 1)]
            if digit % 2 and len(factors) <= 4:  # a short product can wait for the next rounding
                mantissas = _exact_products(factors)
            else:
                mantissas, dropped = _products(factors, bits)
                exponents = [exponent + (more << digit) for exponent, more in zip(exponents, dropped, strict=True)]
        for count, (_, dropped) in groups.items():
            unit = bits * len(self.sharp[count])
            exponents = [exponent + count * (more - unit) for exponent, more in zip(exponents, dropped, strict=True)]
        return list(map(from_man_exp, mantissas, exponents, strict=True))


def taylor(path: Path, centre: Any, radius: Any, terms: int, bits: int) -> list[Any]:
    """The first coefficients of W(centre + radius x) / W(centre), in fixed point. Stable while ruin is 4 radii away."""
    spare = path.n.bit_length() + terms.bit_length()
    us = ratios(path, centre, radius, bits + spare)
    sums = _power_sums([(u, count) for u, (_, count) in zip(us, path.steps, strict=True)], bits + spare, spare, terms)
    coefficients = [MPZ(1) << bits]
    for k in range(1, terms):  # W' = f' W
        coefficients.append(-(sum(map(mul, sums, reversed(coefficients), strict=False)) >> bits) // k)
    return coefficients
