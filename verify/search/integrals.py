"""A general integral on a batch of cases. Floats could miss a narrow peak, so Arb encloses each, to a few digits."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb
from sympy import Basic, oo

from verify.calculus.enclosure import enclose
from verify.calculus.precision import arb_precision
from verify.errors import ConvergenceError
from verify.language.integrands import STEPS, over_steps
from verify.wealth.batch import Batch
from verify.wealth.batch_rough import EPS, TINY, Rough, settle

BITS = 24


def enclosures(
    node: Basic,
    batch: Batch,
    screen: Callable[[Mapping[str, Rough]], Callable[[Basic], Rough]],
    logarithm: bool = False,
) -> Rough:
    """`screen` gives the values of formulas, with more variables. A case that cannot be resolved is left unknown."""
    (variable, start, end), counts = node.limits[0], batch.paths.counts
    rows = (
        part
        for y, rad, count in zip(batch.y.mid, batch.y.rad, counts, strict=True)
        for part in (Rough(y, rad), Rough(count))
    )
    value = screen({name.name: row for name, row in zip(STEPS, rows, strict=False)})

    @cache
    def column(formula: Basic) -> Any:
        found = value(formula)
        return np.broadcast_arrays(found.mid, found.rad, np.zeros(batch.size))

    def ball(row: int, formula: Basic) -> Any:
        mid, rad, _ = column(formula)
        if not np.isfinite(mid[row] + rad[row]):
            raise ConvergenceError("floats cannot hold a part of the integrand")
        return arb(float(mid[row]), float(rad[row]))

    def sign(row: int, formula: Basic) -> int:
        return int((enclosed := ball(row, formula)) > 0) - int(enclosed < 0)

    mid, rad = np.zeros(batch.size), np.full(batch.size, np.inf)
    with arb_precision(192):
        for row in range(batch.size):
            with suppress(ConvergenceError):
                integrand = over_steps(node.function, variable, len(counts))
                low, high = (
                    limit if np.isfinite(at := column(limit)[0][row]) else oo if at > 0 else -oo if at < 0 else limit
                    for limit in (start, end)
                )
                found = enclose(integrand, variable, low, high, partial(sign, row), partial(ball, row), BITS)
                found = found.log() if logarithm else found
                mid[row], rad[row] = float(found.mid()), float(found.rad())
    return settle(mid, np.where(np.isfinite(mid), rad * (1 + EPS) + EPS * np.abs(mid) + TINY, np.inf))
