"""A column of observations: in floats for the strategies, and exactly for S and V."""

from dataclasses import dataclass, replace
from fractions import Fraction
from operator import mul
from typing import Self

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.data.steps import Floats, Null
from verify.wealth.path import exact_sum

BLOCK = 256  # terms of a running sum, which is quick until its denominator grows


@dataclass(frozen=True)
class Column:
    null: Null
    numbers: NDArray[np.object_]  # as text
    divisor: int  # of each number: 100 for percentages
    steps: Floats  # (x - m0) / (high - low)
    name: str | None  # its heading
    rows: tuple[int, int]  # the first and the last that were read
    blank_rows: int  # between those, passed over

    def shuffled(self, seed: int) -> Self:
        order = np.random.default_rng(seed).permutation(len(self.steps))
        return replace(self, numbers=self.numbers[order], steps=self.steps[order])

    def sums(self, start: int, stop: int) -> tuple[Fraction, Fraction]:
        """Of those steps and of their squares."""
        blocks = (list(map(mpq, self.numbers[k : min(k + BLOCK, stop)])) for k in range(start, stop, BLOCK))
        parts = [(sum(block), sum(map(mul, block, block, strict=True))) for block in blocks]
        first, second = map(exact_sum, zip(*parts, strict=True))
        n, mean, width = stop - start, self.null.mean * self.divisor, self.null.width * self.divisor
        return (first - n * mean) / width, (second - 2 * mean * first + n * mean**2) / width**2
