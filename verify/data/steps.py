"""Check a caller's observations, and turn them into steps: (x - m0) / (high - low), each right to float64 precision."""

import math
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.wealth.path import check_bounds, check_m0, exact, shown

Floats = NDArray[np.float64]
NEAREST = Fraction(1, 10**100)  # that m0 may come to a bound, as a share of the range
WHOLE = 2**53  # float64 holds every whole number below this


def _bare(number: Any) -> str:
    return number.strip() if isinstance(number, str) else shown(number)


class Null:
    """The hypothesis: observations lie within `bounds`, and their conditional mean is m0."""

    def __init__(self, m0: Any, bounds: Any) -> None:
        self.m0 = check_m0(m0, bounds)  # rescaled to (0, 1)
        if not NEAREST <= self.m0 <= 1 - NEAREST:
            raise InputError(f"m0 must be at least {float(NEAREST)} of the range away from each bound")
        self.low, self.high = check_bounds(bounds)
        self.width = self.high - self.low
        self.mean = self.low + self.m0 * self.width
        self.typed = _bare(m0), _bare(bounds[0]), _bare(bounds[1])
        self.interval = f"[{self.typed[1]}, {self.typed[2]}]"

    def steps(self, xs: Any) -> Floats:
        if isinstance(xs, str | bytes | Mapping | Set) or not isinstance(xs, Iterable):
            raise InputError(f"the observations must be a sequence in time order, not a {type(xs).__name__}")
        if not hasattr(xs, "shape"):
            xs = list(xs)
        elif len(xs.shape) != 1:
            raise InputError(f"the observations must be one-dimensional, not of shape {xs.shape}")
        with suppress(ValueError):  # a ragged list
            array = np.asarray(xs)
            if array.ndim == 1 and np.can_cast(array.dtype, float) and not np.ma.is_masked(xs):
                values: Floats = array.astype(float, copy=False)
                if self._plainly_inside(values):
                    # m0 need not be a float, and an observation may differ from it in the last bit only.
                    head = float(self.mean)
                    return (values - head - float(self.mean - Fraction(head))) / float(self.width)
        return np.fromiter((self._step(x, place) for place, x in enumerate(xs, 1)), float)

    def _plainly_inside(self, values: Floats) -> bool:
        if not (values.size and self.low > -WHOLE and self.high < WHOLE and self.width > NEAREST):
            return False
        least, most = float(values.min()), float(values.max())
        return not math.isnan(least) and self.low <= least and most <= self.high

    def _step(self, x: Any, place: int) -> float:
        if x is np.ma.masked:
            raise InputError(f"observation {place} is masked")
        value = exact(x, f"observation {place}")
        if not self.low <= value <= self.high:
            raise InputError(f"observation {place} is {shown(x)}, outside the bounds {self.interval}")
        return float((value - self.mean) / self.width)
