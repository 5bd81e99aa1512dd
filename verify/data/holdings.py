"""Strategies on a stream: the wealth of each, from that of its priors."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

import numpy as np

from verify.data.steps import Floats


def log_share(share: Fraction) -> float:
    """The share itself may be too small for a float."""
    return math.log(share.numerator) - math.log(share.denominator)


def together(holdings: Iterable[Floats]) -> Floats:
    """ln of the sum of the parts' wealths, from ln of each."""
    return reduce(np.logaddexp, holdings)


def p_value(log_peak: float) -> float:
    """One over the greatest wealth so far, W_0 = 1 included. It is never rounded down to 0."""
    return max(math.exp(-max(log_peak, 0)), math.ulp(0))
