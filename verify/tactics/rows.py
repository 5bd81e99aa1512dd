"""Polynomials as rows of a linear program, with a column for each monomial."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, repeat
from typing import Any

from gmpy2 import mpq

from verify.kernel import facts
from verify.kernel.facts import Signs
from verify.kernel.ratio import ATOMS, RING, Poly, atoms_of, read, remembered, terms_of
from verify.kernel.terms import Open

Sign = str  # ">", ">=" or "=="
Coefficients = dict[Any, mpq]  # a coefficient for each term
_STRENGTH = {frozenset({1}): 2, frozenset({0, 1}): 1, frozenset({0}): 1, frozenset({-1, 0}): -1, frozenset({-1}): -2}


def powers(monomial: int) -> bytes:
    """A monomial is an integer with one byte for each atom's power, so that multiplying is adding."""
    return monomial.to_bytes(ATOMS)


@remembered
def row_of(poly: Poly) -> Coefficients:
    if poly.total_degree() > 100:
        raise Open("too high a power")
    return {sum(k << 8 * (ATOMS - 1 - atom) for atom, k in term): mpq(int(c.p), int(c.q)) for c, term in terms_of(poly)}


@dataclass(frozen=True, eq=False)
class Fact:
    """`poly sign 0`. The kernel knows it, or knows each of the `parts` whose product it is. Make one with `fact_of`."""

    poly: Poly
    sign: Sign
    parts: tuple[str, ...] = ()

    @cached_property
    def row(self) -> Coefficients:
        return row_of(self.poly)

    @cached_property
    def solved(self) -> dict[int, tuple[Poly, bool]]:
        """For each atom that stands only times a number: the bound on it, and whether that is an upper one."""
        slopes = {atom: self.poly.derivative(atom) for atom in atoms_of(self.poly)}
        return {
            atom: (RING.gen(atom) - self.poly / slope, slope.leading_coefficient() < 0)
            for atom, slope in slopes.items()
            if slope.is_constant()
        }


@lru_cache(50_000)
def fact_of(text: str, sign: Sign, *parts: str) -> Fact:
    """Equal facts are one object, so that a search among them can be remembered. A denial's one part is ""."""
    return Fact(read(text), sign, parts)


Product = tuple[int, tuple[Fact, ...]]  # a monomial times one or two facts
SignOf = Callable[[Any], int]  # 2, 1, -1, -2 for > 0, >= 0, <= 0, < 0; 0 if unknown


def strength(signs: Signs) -> int:
    """2, 1, -1, -2 for > 0, >= 0, <= 0, < 0; 0 if unknown."""
    return _STRENGTH.get(signs, 0)


@lru_cache(1024)
def monomial_signs(atoms: tuple[Signs, ...]) -> SignOf:
    """From the signs of the atoms, in the order in which they were made."""

    @cache
    def sign_of(monomial: int) -> int:
        pairs = zip(chain(atoms, repeat(facts.ANY)), reversed(powers(monomial)), strict=False)
        return strength(facts.sign_of_product(pair for pair in pairs if pair[1]))

    return sign_of


def sign_of_product(product: Product, sign_of: SignOf) -> Sign:
    monomial, factors = product
    if any(fact.sign == "==" for fact in factors):
        return "=="
    return ">" if abs(sign_of(monomial)) == 2 and all(fact.sign == ">" for fact in factors) else ">="
