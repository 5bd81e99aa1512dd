"""The past in a few thousand numbers, from which f(bet) = sum ln(1 - bet y) follows for any bet.

Steps are binned by the log-ratio of what the two extreme bets pay, so a bin is narrow beside its distance from the
nearest pole of any bet's logarithm. About the bin's centre c,

    ln(1 - bet y) = ln(1 - bet c) - sum over p of (y - c)^p (bet / (1 - bet c))^p / p,

and the terms fall by a factor of 15 or more. One bin is centred on 0, so tiny steps keep their relative precision.
"""

from copy import copy
from typing import Self

import numpy as np

from verify.data.steps import Floats

BINS_PER_NAT = 8
TERMS = 12
RUIN = 2.0**-46  # smaller payoffs are rounding error, and share a bin
BATCH = 1 << 15


class Summary:
    """Binned moments of the steps so far, for bets strictly between `lo` and `hi`."""

    def __init__(self, lo: float, hi: float) -> None:
        self.lo, self.hi = lo, hi
        self.first = int(self._bins(np.array(1 / lo))) - 1
        odds = np.arange(self.first, int(self._bins(np.array(1 / hi))) + 2) / BINS_PER_NAT
        self.centres = np.clip(np.expm1(odds) / (np.exp(odds) * hi - lo), 1 / lo, 1 / hi)
        self.reach = np.minimum(
            np.maximum(self.centres - 1 / lo, -RUIN / lo), np.maximum(1 / hi - self.centres, RUIN / hi)
        )
        self.moments = np.zeros((TERMS + 1, len(odds)), np.longdouble)

    def _bins(self, steps: Floats) -> Floats:
        odds = np.maximum(1 - self.lo * steps, RUIN) / np.maximum(1 - self.hi * steps, RUIN)
        return np.asarray(np.rint(BINS_PER_NAT * np.log(odds)))

    def add(self, steps: Floats) -> None:
        for start in range(0, len(steps), BATCH):
            values, counts = np.unique(steps[start : start + BATCH], return_counts=True)
            bins = np.maximum.accumulate(self._bins(values)).astype(int) - self.first  # in order, despite rounding
            used, starts = np.unique(bins, return_index=True)
            offsets = (values - self.centres[bins]) / self.reach[bins]
            power = counts.astype(float)
            for moment in self.moments:
                # reduceat adds in pairs; bincount's running sum would lose three digits.
                moment[used] += np.add.reduceat(power, starts)
                power *= offsets

    def about(self, shift: float) -> Self:
        """The same past, with `shift` taken from each step. The bins serve every mean."""
        moved = copy(self)
        moved.centres = self.centres - shift
        return moved

    def f(self, bets: Floats) -> Floats:
        """The log-wealth of each fixed bet."""
        used = np.flatnonzero(self.moments[0])
        moments = self.moments[:, used].astype(float)
        loss = np.outer(bets, self.centres[used])
        ratio = np.outer(bets, self.reach[used]) / (1 - loss)
        series = np.zeros_like(loss)
        for order in range(TERMS, 0, -1):
            series += moments[order] / order
            series *= ratio
        return np.asarray((np.log1p(-loss) * moments[0] - series).sum(axis=1))
