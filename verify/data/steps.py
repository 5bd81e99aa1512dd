"""Check a caller's observations, and turn them into steps: (x - m0) / (high - low), each right to float64 precision."""

import math
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.wealth.path import check_bounds, check_m0, exact, pair, plain, rounding_hint, shown

Floats = NDArray[np.float64]
NEAREST = Fraction(1, 10**100)  # that m0 may come to a bound, as a share of the range
WHOLE = 2**53  # float64 holds every whole number below this


def _bare(number: Any) -> str:
    return number.strip() if isinstance(number, str) else shown(number)


def check_alpha(alpha: Any) -> Fraction:
    level = exact(alpha, "alpha")
    if not (0 < level < 1 and 0 < float(level) < 1):
        raise InputError(f"alpha must be strictly between 0 and 1, not {shown(alpha)}")
    return level


class Null:
    """The hypothesis: observations lie within `bounds`, and their conditional mean is m0."""

    def __init__(self, m0: Any, bounds: Any) -> None:
        bounds = pair(bounds)
        self.m0 = check_m0(m0, bounds)  # rescaled to (0, 1)
        if not NEAREST <= self.m0 <= 1 - NEAREST:
            raise InputError(f"m0 must be at least {float(NEAREST)} of the range away from each bound")
        self.low, self.high = check_bounds(bounds)
        self.width = self.high - self.low
        self.mean = self.low + self.m0 * self.width
        self.typed = _bare(m0), _bare(bounds[0]), _bare(bounds[1])
        self.interval = f"[{self.typed[1]}, {self.typed[2]}]"

    @classmethod
    def centred(cls, bounds: Any) -> Null:
        """With m0 half way between the bounds."""
        return cls(sum(check_bounds(pair(bounds))) / 2, bounds)

    def in_units(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """Ends in [0, 1] as ends within the bounds, rounded outward."""
        if max(abs(self.low), abs(self.high)) > 10**300:
            raise InputError("an interval needs bounds of at most 1e300 in size")
        low, high = float(self.low), float(self.high)

        def moved(shares: Floats, way: float) -> Floats:
            inside = np.clip(np.nextafter(np.nextafter(low + (high - low) * shares, way), way), low, high)
            return np.where(shares == 0, low, np.where(shares == 1, high, inside))

        return moved(lower, -np.inf), moved(upper, np.inf)

    def steps(self, xs: Any) -> Floats:
        if isinstance(xs, str | bytes | Mapping | Set) or not isinstance(xs, Iterable):
            raise InputError(f"the observations must be a sequence in time order, not of type {type(xs).__name__}")
        if not hasattr(xs, "shape"):
            xs = plain(xs)
        elif len(xs.shape) != 1:
            raise InputError(f"the observations must be one-dimensional, not of shape {xs.shape}")
        with suppress(ValueError):  # a ragged list
            array = np.asarray(xs)
            if array.ndim == 1 and np.can_cast(array.dtype, float) and not np.ma.is_masked(xs):
                values: Floats = array.astype(float, copy=False)
                least, most, head, tail, width = self._floats
                if values.size and least <= values.min() and values.max() <= most:
                    return (values - head - tail) / width
        return np.fromiter((self._step(x, place) for place, x in enumerate(xs, 1)), float)

    @np.errstate(all="ignore")
    def rounded_steps(self, values: Floats) -> Floats:
        """From values that were rounded to floats. NaN where one is so near m0 or a bound that this could matter."""
        least, most, head, tail, width = self._floats
        distance = np.minimum(np.minimum(values - least, most - values), np.abs(values - head))
        return np.where(distance > np.abs(values) / 64 + 1e-290, (values - head - tail) / width, np.nan)

    @cached_property
    def _floats(self) -> tuple[float, ...]:
        """The least and the greatest float in bounds, m0 as the sum of two floats, and the width.

        The second part of m0 matters to an observation that differs from it in the last bits only.
        """
        if not (self.low > -WHOLE and self.high < WHOLE and self.width > NEAREST):
            return (math.nan,) * 5  # every value is then taken exactly
        low, high, head = float(self.low), float(self.high), float(self.mean)
        least = low if low >= self.low else math.nextafter(low, math.inf)
        most = high if high <= self.high else math.nextafter(high, -math.inf)
        return least, most, head, float(self.mean - Fraction(head)), float(self.width)

    def _step(self, x: Any, place: int) -> float:
        if x is np.ma.masked:
            raise InputError(f"observation {place} is masked")
        value = exact(x, f"observation {place}")
        if not self.low <= value <= self.high:
            hint = rounding_hint(x, self.low, self.high)
            raise InputError(f"observation {place} is {shown(x)}, outside the bounds {self.interval}{hint}")
        return float((value - self.mean) / self.width)
