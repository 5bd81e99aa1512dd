"""Values beyond the range of floats, as signs and logarithms. Callers silence NumPy's warnings."""

from collections.abc import Callable
from functools import reduce
from math import log

import numpy as np
import sympy
from sympy import Basic

from verify.wealth.batch_rough import EPS, Array, Rough, log_sum, settle

Magnitude = tuple[Array, Rough]  # the sign, and ln of the size


def magnitude(node: Basic, value: Callable[[Basic], Rough]) -> Magnitude:
    """`value` gives a formula in floats, which serves wherever it neither overflows nor underflows."""
    plain = value(node)
    sign, size = np.sign(plain.mid), abs(plain).log()
    if np.all(size.rad < 1e-6):
        return sign, size
    match node:
        case sympy.Rational():
            nats = log(abs(node.p)) - log(node.q) if node.p else -np.inf
            scaled: Magnitude = (1 if node.p > 0 else -1), Rough(np.float64(nats), 4 * EPS * abs(nats))
        case sympy.exp():
            scaled = 1, value(node.args[-1])
        case sympy.Mul():
            signs, sizes = zip(*(magnitude(part, value) for part in node.args), strict=True)
            scaled = reduce(np.multiply, signs), reduce(Rough.__add__, sizes)
        case sympy.Add():
            scaled = reduce(plus, (magnitude(part, value) for part in node.args))
        case sympy.Abs():
            scaled = 1, magnitude(node.args[0], value)[1]
        case sympy.Pow():
            base, level = magnitude(node.base, value)
            way = base ** (node.exp.p % 2) if node.exp.is_Integer else np.where(base > 0, 1, np.nan)
            scaled = way, level * value(node.exp)
        case sympy.log():
            base, level = magnitude(node.args[0], value)
            scaled = np.where(base > 0, np.sign(level.mid), np.nan), abs(level).log()
        case _:
            return sign, size
    better = (scaled[1].rad < size.rad) & ~np.isnan(scaled[0])
    return np.where(better, scaled[0], sign), scaled[1].where(better, size)


def plus(first: Magnitude, second: Magnitude) -> Magnitude:
    ahead = first[1].mid >= second[1].mid
    large, small = first[1].where(ahead, second[1]), second[1].where(ahead, first[1])
    apart = large + (Rough(np.float64(1)) - (small - large).exp()).log()
    size = log_sum(large, small).where(first[0] * second[0] >= 0, apart)
    return np.where(ahead, first[0], second[0]), settle(size.mid, size.rad)
