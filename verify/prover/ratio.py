"""Exact rational functions of unknown real numbers, the atoms."""

from collections import Counter
from dataclasses import dataclass, field
from math import prod
from typing import Any

from flint import fmpq_mpoly_ctx

ATOMS = 64
RING = fmpq_mpoly_ctx.get(("v", ATOMS), "lex")
ONE = RING.constant(1)

Poly = Any  # FLINT's polynomial over the rationals


class Open(Exception):
    """The checker could not take a step. That says nothing about whether the step is true."""


@dataclass(frozen=True)
class Factor:
    """A polynomial known to be positive."""

    text: str
    poly: Poly = field(compare=False)


def expand(factors: Counter[Factor]) -> Poly:
    return prod((factor.poly**power for factor, power in factors.items()), start=ONE)


def atoms_of(poly: Poly) -> list[int]:
    return [index for index, degree in enumerate(poly.degrees()) if degree > 0]


@dataclass(frozen=True)
class Ratio:
    """`top` over a product of positive factors, so it has the sign of `top`."""

    top: Poly
    bottom: Counter[Factor] = field(default_factory=Counter)

    @classmethod
    def cancelled(cls, top: Poly, bottom: Counter[Factor]) -> "Ratio":
        for factor in bottom:
            while bottom[factor]:
                quotient, remainder = divmod(top, factor.poly)
                if remainder:
                    break
                top = quotient
                bottom[factor] -= 1
        return cls(top, +bottom)

    def __add__(self, other: "Ratio") -> "Ratio":
        bottom = self.bottom | other.bottom
        top = self.top * expand(bottom - self.bottom) + other.top * expand(bottom - other.bottom)
        return Ratio.cancelled(top, bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio.cancelled(self.top * other.top, self.bottom + other.bottom)

    @property
    def key(self) -> tuple[str, frozenset[tuple[Factor, int]]]:
        return str(self.top), frozenset(self.bottom.items())


def number(value: Any) -> Ratio:
    return Ratio(ONE * value)
