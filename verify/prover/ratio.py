"""Exact rational functions of unknown real numbers, the atoms; and facts about them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import gcd, lcm, prod
from typing import Any, Literal, TypeVar

from flint import fmpq, fmpq_mpoly_ctx
from gmpy2 import mpq

ATOMS = 64
RING = fmpq_mpoly_ctx.get(("v", ATOMS), "lex")
ONE = RING.constant(1)

Poly = Any  # FLINT's polynomial over the rationals
Sign = Literal[">", ">=", "=="]
Coefficients = dict[Any, mpq]  # a coefficient for each term
T = TypeVar("T")


class Open(Exception):
    """The checker could not take a step. That says nothing about whether the step is true."""


class Factor(str):
    """A polynomial that can be a key, as its text."""

    poly: Poly


def keyed(poly: Poly) -> Factor:
    factor = Factor(poly)
    factor.poly = poly
    return factor


def remembered(function: Callable[[Poly], T]) -> Callable[[Poly], T]:
    """The same polynomials recur from case to case and from link to link."""
    lookup = lru_cache(20_000)(lambda key: function(key.poly))
    return lambda poly: lookup(keyed(poly))


@remembered
def factored(poly: Poly) -> tuple[Any, list[tuple[Poly, int]]]:
    """A number, and irreducible factors with their powers, shortest first."""
    if _plainly_irreducible(poly):  # FLINT is slow to see it
        constant = fmpq(gcd(*(c.p for c in poly.coeffs())), lcm(*(c.q for c in poly.coeffs())))
        constant *= 1 if poly.leading_coefficient() > 0 else -1
        return constant, [(poly / constant, 1)]
    constant, factors = poly.factor()
    return constant, sorted(((factor, int(power)) for factor, power in factors), key=lambda pair: len(pair[0]))


def _plainly_irreducible(poly: Poly) -> bool:
    """Whether it is a*x + b, for an atom x and coprime a and b."""
    if poly.total_degree() == 1:
        return True
    degrees = poly.degrees()
    return 1 in degrees and poly.gcd(poly.derivative(degrees.index(1))).is_one()


def expand(factors: Counter[Factor]) -> Poly:
    return prod((factor.poly**power for factor, power in factors.items()), start=ONE)


@remembered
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
        if not self.bottom and not other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        bottom = self.bottom | other.bottom
        top = self.top * expand(bottom - self.bottom) + other.top * expand(bottom - other.bottom)
        return Ratio.cancelled(top, bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        if not self.bottom and not other.bottom:
            return Ratio(self.top * other.top, self.bottom)
        return Ratio.cancelled(self.top * other.top, self.bottom + other.bottom)

    def times(self, weight: fmpq) -> "Ratio":
        return self if weight == 1 else Ratio(self.top * weight, self.bottom)

    @cached_property
    def key(self) -> tuple[str, frozenset[tuple[Factor, int]]]:
        return str(self.top), frozenset(self.bottom.items())

    @cached_property
    def row(self) -> Coefficients:
        """Its terms, each a monomial over the denominator."""
        bottom = frozenset(self.bottom.items())
        return {(monomial, bottom): c for monomial, c in row_of(self.top).items()}


def number(value: Any) -> Ratio:
    return Ratio(ONE * value)


def powers(monomial: int) -> bytes:
    """A monomial is an integer with one byte for each atom's power, so that multiplying is adding."""
    return monomial.to_bytes(ATOMS)


@remembered
def row_of(poly: Poly) -> Coefficients:
    if poly.total_degree() > 100:
        raise Open("too high a power")
    return {int.from_bytes(bytes(map(int, term))): mpq(int(c.p), int(c.q)) for term, c in poly.terms()}


@dataclass(frozen=True, eq=False)
class Fact:
    """`poly sign 0`."""

    poly: Poly
    sign: Sign

    @cached_property
    def row(self) -> Coefficients:
        return row_of(self.poly)


Product = tuple[int, tuple[Fact, ...]]  # a monomial times one or two facts
SignOf = Callable[[Any], int]  # 2, 1, -1, -2 for > 0, >= 0, <= 0, < 0; 0 if unknown


def sign_of_product(product: Product, sign_of: SignOf) -> Sign:
    monomial, facts = product
    if any(fact.sign == "==" for fact in facts):
        return "=="
    return ">" if abs(sign_of(monomial)) == 2 and all(fact.sign == ">" for fact in facts) else ">="
