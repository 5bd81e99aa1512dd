"""Exact paths, and the checks on what a caller says about one."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import isfinite
from numbers import Rational, Real
from typing import Any, Self

from gmpy2 import mpq

from verify.errors import InputError

MAX_DIGITS = 4000  # of a number given as text, and the size of its exponent


def shown(value: object) -> str:
    """A caller's value, short enough for a message."""
    try:
        return reprlib.repr(value) if isinstance(value, str) else reprlib.repr(str(value)).strip("'\"")
    except ValueError:  # Python will not print a huge integer
        return "a number of thousands of digits"


def exact(number: Any, what: str = "a value") -> Fraction:
    """The number itself: "0.1" is a tenth, and the float 0.1 is the binary fraction nearest to that."""
    if type(number) is float and isfinite(number):
        return Fraction(number)
    if isinstance(number, Rational):
        if type(number) is Fraction and type(number.numerator) is int:
            return number
        return Fraction(int(number.numerator), int(number.denominator))
    if _too_long(number):
        raise InputError(f"{what} may have at most {MAX_DIGITS} digits, and an exponent as large, not {shown(number)}")
    with suppress(ValueError, OverflowError, ZeroDivisionError):
        if isinstance(number, str):
            return Fraction(number)
        if hasattr(number, "_mpf_"):
            sign, mantissa, exponent, _ = number._mpf_
            if mantissa or not exponent:  # else it is infinite or NaN
                return Fraction(int(-mantissa if sign else mantissa)) * Fraction(2) ** int(exponent)
        elif hasattr(number, "as_integer_ratio"):
            return Fraction(*map(int, number.as_integer_ratio()))
        elif getattr(number, "shape", None) == () and isinstance(number.item(), int | float):
            return Fraction(number.item())
    raise InputError(f"{what} must be a finite number such as 0.25 or '1/3', not {shown(number)}")


def _too_long(number: Any) -> bool:
    # Fraction would spend hours on "1e999999999".
    if isinstance(number, str | Decimal):
        text = str(number).replace("_", "")
        return len(text) > MAX_DIGITS or any(int(power) > MAX_DIGITS for power in re.findall(r"[eE][-+]?(\d+)", text))
    return hasattr(number, "_mpf_") and abs(number._mpf_[2] + number._mpf_[3]) > 4 * MAX_DIGITS


def rounding_hint(value: Any, *bounds: Any) -> str:
    """For a float that prints like a bound and yet lies beyond it."""
    if isinstance(value, Rational) or not isinstance(value, Real) or exact(str(value)) not in bounds:
        return ""
    return ": as a binary float it is just beyond, so give the data and the bounds in the same type"


def plain(values: Iterable[Any]) -> list[Any]:
    """PyArrow yields scalars of its own, which are no numbers to Python."""
    return list(values.to_pylist() if hasattr(values, "to_pylist") else values)


def pair(bounds: Any) -> tuple[Any, Any]:
    """By position, whatever labels they have."""
    try:
        low, high = [] if isinstance(bounds, str | bytes) else plain(bounds[:])
    except TypeError, ValueError, LookupError:
        raise InputError(f"bounds must be a pair (low, high), not {shown(bounds)}") from None
    return low, high


def check_bounds(bounds: Any) -> tuple[Fraction, Fraction]:
    low, high = pair(bounds)
    ends = exact(low, "the lower bound"), exact(high, "the upper bound")
    if ends[0] >= ends[1]:
        raise InputError(f"the lower bound, {shown(low)}, must be below the upper bound, {shown(high)}")
    return ends


def _range(bounds: Any) -> str:
    return " and ".join(map(shown, pair(bounds)))


def check_m0(m0: Any, bounds: Any = (0, 1)) -> Fraction:
    """m0, given in the data's units, rescaled to (0, 1)."""
    low, high = check_bounds(bounds)
    mean = exact(m0, "m0")
    if not low < mean < high:
        raise InputError(f"m0 must be strictly between {_range(bounds)}, not {shown(m0)}")
    return (mean - low) / (high - low)


def check_s0(s0: Any) -> Fraction:
    share = exact(s0, "s0")
    if not 0 < share < 1:
        raise InputError(f"s0 must be strictly between 0 and 1, not {shown(s0)}")
    return share


def exact_sum(terms: Iterable[Any]) -> Fraction:
    """The sum of gmpy2 rationals, in pairs: a running sum is quadratic in the number of unlike denominators."""
    level = [mpq(0), *terms]
    while len(level) > 1:
        level = [sum(level[i : i + 2]) for i in range(0, len(level), 2)]
    return Fraction(int(level[0].numerator), int(level[0].denominator))


@dataclass(frozen=True)
class Path:
    """Observations in [0, 1] as a multiset, since wealth ignores their order. Build one with `Path.of`."""

    m0: Fraction
    counts: tuple[tuple[Fraction, int], ...]  # sorted by value, with no zero counts

    @classmethod
    def of(cls, m0: Any, counts: Mapping[Any, Any] | Iterable[tuple[Any, Any]], bounds: Any = (0, 1)) -> Self:
        """Check {value: count}, or such pairs, and rescale it from `bounds` to [0, 1]. Equal values are merged."""
        mean = check_m0(m0, bounds)
        low, high = map(mpq, check_bounds(bounds))
        merged: dict[Any, int] = {}
        for value, count in counts.items() if isinstance(counts, Mapping) else counts:
            x = mpq(exact(value, "an observation"))
            if not low <= x <= high:
                hint = rounding_hint(value, low, high)
                raise InputError(f"the observation {shown(value)} is outside the bounds, {_range(bounds)}{hint}")
            times = count if type(count) is int else exact(count, f"the count of {shown(value)}")
            if times < 0 or times.denominator != 1:
                raise InputError(f"the count of {shown(value)} must be a whole number, 0 or more, not {shown(count)}")
            if times:
                x = (x - low) / (high - low)
                merged[x] = merged.get(x, 0) + int(times)
        return cls(mean, tuple((Fraction(int(x.numerator), int(x.denominator)), merged[x]) for x in sorted(merged)))

    @cached_property
    def steps(self) -> tuple[tuple[Any, int], ...]:
        """(x - m0, count) for each x other than m0, in order. The steps are gmpy2 rationals, for speed."""
        m0 = mpq(self.m0)
        return tuple((y, count) for x, count in self.counts if (y := mpq(x.numerator, x.denominator) - m0))

    @cached_property
    def integers(self) -> tuple[tuple[Any, Any, int], ...]:
        """(numerator, denominator, count) for each of `steps`."""
        return tuple((y.numerator, y.denominator, count) for y, count in self.steps)

    @cached_property
    def n(self) -> int:
        return sum(count for _, count in self.counts)

    @cached_property
    def S(self) -> Fraction:
        return exact_sum(count * y for y, count in self.steps)

    @cached_property
    def V(self) -> Fraction:
        return exact_sum(count * y * y for y, count in self.steps)
