"""Exact rational functions of unknown real numbers, the atoms."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import gcd, lcm, prod
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.kernel.terms import Open

ATOMS = 64
RING = fmpq_mpoly_ctx.get(("v", ATOMS), "lex")
ONE = RING.constant(1)

Poly = Any  # FLINT's polynomial over the rationals. Its text is its key.


@lru_cache(50_000)
def read(text: str) -> Poly:
    return fmpq_mpoly(text, RING)


def remembered[T](function: Callable[[Poly], T]) -> Callable[[Poly], T]:
    """The same polynomials recur from case to case and from link to link."""
    lookup = lru_cache(50_000)(lambda text: function(read(text)))
    return lambda poly: lookup(str(poly))


@remembered
def factored(poly: Poly) -> tuple[Any, list[tuple[Poly, int]]]:
    """A number, and factors with their powers, shortest first."""
    degrees = poly.degrees()
    if poly.total_degree() == 1 or (1 in degrees and poly.gcd(poly.derivative(degrees.index(1))).is_one()):
        # It is irreducible, which FLINT is slow to see.
        constant = fmpq(gcd(*(c.p for c in poly.coeffs())), lcm(*(c.q for c in poly.coeffs())))
        constant *= 1 if poly.leading_coefficient() > 0 else -1
        return constant, [(poly / constant, 1)]
    constant, factors = poly.factor()
    return constant, sorted(((factor, int(power)) for factor, power in factors), key=lambda pair: len(pair[0]))


@remembered
def atoms_of(poly: Poly) -> list[int]:
    return [atom for atom, degree in enumerate(poly.degrees()) if degree > 0]


@remembered
def terms_of(poly: Poly) -> list[tuple[fmpq, list[tuple[int, int]]]]:
    """Each coefficient, with the atoms that it multiplies and their powers."""
    atoms = atoms_of(poly)
    return [(c, [(atom, int(powers[atom])) for atom in atoms if powers[atom]]) for powers, c in poly.terms()]


def monomial(powers: list[tuple[int, int]]) -> Poly:
    return prod((RING.gen(atom) ** power for atom, power in powers), start=ONE)


def expand(factors: Counter[str]) -> Poly:
    return prod((read(factor) ** power for factor, power in factors.items()), start=ONE)


@dataclass(frozen=True)
class Ratio:
    """`top` over a product of positive factors, so it has the sign of `top`."""

    top: Poly
    bottom: Counter[str] = field(default_factory=Counter)

    @classmethod
    def cancelled(cls, top: Poly, bottom: Counter[str]) -> Ratio:
        for factor in bottom:
            while bottom[factor] and not (parts := divmod(top, read(factor)))[1]:
                top = parts[0]
                bottom[factor] -= 1
        return cls(top, +bottom)

    def __add__(self, other: Ratio) -> Ratio:
        if not self.bottom and not other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        bottom = self.bottom | other.bottom
        top = self.top * expand(bottom - self.bottom) + other.top * expand(bottom - other.bottom)
        return Ratio.cancelled(top, bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + other.times(-1)

    def __mul__(self, other: Ratio) -> Ratio:
        if len(self.top) * len(other.top) > 200_000:
            raise Open("a product has too many terms")
        if not self.bottom and not other.bottom:
            return Ratio(self.top * other.top, self.bottom)
        return Ratio.cancelled(self.top * other.top, self.bottom + other.bottom)

    def times(self, weight: Any) -> Ratio:
        return Ratio(self.top * weight, self.bottom)

    @cached_property
    def key(self) -> tuple[str, frozenset[tuple[str, int]]]:
        return str(self.top), frozenset(self.bottom.items())


def number(value: Any) -> Ratio:
    return Ratio(ONE * value)
