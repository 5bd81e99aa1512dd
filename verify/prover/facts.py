"""What is known about the atoms, and what follows by exact algebra and by intervals."""

from collections.abc import Hashable, Sequence
from copy import copy
from math import lcm, prod
from typing import Any, Self

from flint import arb, fmpq

from verify.prover.combine import candidates
from verify.prover.ratio import (
    ATOMS,
    ONE,
    RING,
    Fact,
    Open,
    Poly,
    Product,
    Sign,
    atoms_of,
    factored,
    powers,
    row_of,
    sign_of_product,
)

GRID = 2**40  # constants enter inequalities through rational bounds this fine


class Facts:
    def __init__(self) -> None:
        self.atoms: dict[Hashable, int] = {}
        self.known: dict[str, Fact] = {}
        self.signs: dict[int, int] = {}  # 2, 1, -1, -2 for > 0, >= 0, <= 0, < 0
        self.balls: dict[int, arb] = {}  # the atoms that are constants
        self.radicands: dict[int, Poly] = {}  # the atoms that are square roots
        self.logs: dict[int, Poly] = {}  # the atoms that are logarithms
        self.denominators: dict[str, Poly] = {}  # positive
        self.monomials: dict[int, int] = {}
        self.absurd = False

    def branch(self) -> Self:
        """A copy, in which more may be assumed."""
        twin = copy(self)
        twin.__dict__ = {name: copy(value) for name, value in vars(self).items()}
        return twin

    def atom(self, key: Hashable, ball: arb | None = None) -> tuple[int, bool]:
        """The atom's index, and whether it is new."""
        if key in self.atoms:
            return self.atoms[key], False
        if len(self.atoms) == ATOMS:
            raise Open("too many different terms")
        # Later atoms lead the ordering, so that dividing by root**2 - radicand removes squares of the root.
        index = self.atoms[key] = ATOMS - 1 - len(self.atoms)
        if ball is not None and abs(ball) < GRID**25:
            self.balls[index] = ball
            if ball > 0 or ball < 0:
                self.signs[index] = 2 if ball > 0 else -2
            self._keep(RING.gen(index) * GRID - (ball * GRID).lower().floor().unique_fmpz(), ">=")
            self._keep((ball * GRID).upper().ceil().unique_fmpz() - RING.gen(index) * GRID, ">=")
        return index, True

    def euler(self, power: fmpq) -> Poly:
        """e to a non-negative power."""
        whole = power.q == 1
        unit = fmpq(1) if whole else power
        return RING.gen(self.atom(("e", unit), arb(unit).exp())[0]) ** (power.p if whole else 1)

    def ball(self, poly: Poly) -> arb | None:
        """An enclosure, if the polynomial is a constant."""
        if not all(atom in self.balls for atom in atoms_of(poly)):
            return None
        terms = (
            prod((self.balls[i] ** int(k) for i, k in enumerate(term) if k), start=arb(c)) for term, c in poly.terms()
        )
        return sum(terms, arb(0))

    def reduced(self, poly: Poly) -> Poly:
        for root in sorted(self.radicands) if poly.total_degree() > 1 else ():
            poly %= RING.gen(root) ** 2 - self.radicands[root]
        return poly

    def monomial_sign(self, monomial: int) -> int:
        if monomial not in self.monomials:
            direction, strength = 1, 2
            for atom, power in enumerate(powers(monomial)):
                if power:
                    known = self.signs.get(atom, 0)
                    strength = min(strength, abs(known) if power % 2 else max(abs(known), 1))
                    direction *= -1 if known < 0 and power % 2 else 1
            self.monomials[monomial] = direction * strength
        return self.monomials[monomial]

    def _keep(self, poly: Poly, sign: Sign) -> bool:
        if poly.is_constant():
            value = poly.leading_coefficient() if poly else 0
            self.absurd |= not {">": value > 0, ">=": value >= 0, "==": value == 0}[sign]
            return False
        poly = poly / abs(poly.leading_coefficient())
        text = str(poly)
        old = self.known.get(text)
        if old and (old.sign == sign or sign == ">="):
            return False
        self.absurd |= bool(old and old.sign != ">=")
        self.known[text] = Fact(poly, sign)
        if len(poly) == 1 and poly.total_degree() == 1 and sign != "==":
            (atom,) = atoms_of(poly)
            strength = 2 if sign == ">" else 1
            if strength > abs(self.signs.get(atom, 0)):
                self.signs[atom] = strength if poly.leading_coefficient() > 0 else -strength
                self.monomials = {}
        return True

    def add(self, poly: Poly, sign: Sign) -> None:
        """Record `poly sign 0`, and with it the same without its factors of known sign, or without a square root."""
        poly = self.reduced(poly)
        if not self._keep(poly, sign) or (poly.total_degree() == 1 and not self.radicands):
            return
        rest, factors = factored(poly)
        if len(factors) > 1 or factors[0][1] > 1:
            for factor, power in factors:
                known = self.sign(factor, hard=False)
                if abs(known) == 1 and sign == ">":
                    self.add(factor * known, ">")
                    known *= 2
                rest *= (known // 2) ** power if abs(known) == 2 else factor ** (1 if sign == "==" else power)
            self.add(ONE * rest, sign)
        if sign != "==" and (parts := self._around_root(poly)):
            for larger, smaller in (parts, parts[::-1]):
                if self._evident(-smaller, False):
                    self.add(larger**2 - smaller**2, sign)

    def _around_root(self, poly: Poly) -> tuple[Poly, Poly] | None:
        """The terms without and with the latest square root."""
        roots = [atom for atom in atoms_of(poly) if atom in self.radicands]
        return (poly % RING.gen(roots[0]), poly - poly % RING.gen(roots[0])) if roots else None

    def sign(self, poly: Poly, hard: bool = True) -> int:
        """As in `signs`; 0 if unknown. Positive is tried first."""
        for direction in (1, -1):
            if self._recorded(poly * direction, True):
                return 2 * direction
        # A logarithm's sign is rarely linear in the facts, and nearly always the one guessed.
        logarithmic = hard and not self.logs.keys().isdisjoint(atoms_of(poly))
        for effort in (False, True)[logarithmic : 1 + hard]:
            for direction in (1, -1):
                if self.shows(poly * direction, True, effort):
                    self._keep(poly * direction, ">")
                    return 2 * direction
            for direction in (1, -1) if effort == hard else ():
                if self.shows(poly * direction, False, effort):
                    return direction
        return 0

    def guess(self, poly: Poly) -> int:
        """The sign of the constant terms, or 0. It only orders the attempts: a wrong one is slow to fail."""
        if len(poly) == 1:
            return int(atoms_of(poly)[0] in self.logs)
        constant = RING.from_dict(
            {term: c for term, c in poly.terms() if all(i in self.balls for i, k in enumerate(term) if k)}
        )
        ball = self.ball(constant)
        return 0 if ball is None else (ball > 0) - (ball < 0)

    def _recorded(self, poly: Poly, strict: bool) -> bool:
        fact = self.known.get(str(poly / abs(poly.leading_coefficient()))) if poly else None
        return fact is not None and (fact.sign == ">" or not strict)

    def _evident(self, poly: Poly, strict: bool) -> bool:
        signs = [self.monomial_sign(term) * (1 if c > 0 else -1) for term, c in row_of(poly).items()]
        return all(sign > 0 for sign in signs) and (not strict or 2 in signs)

    def shows(self, poly: Poly, strict: bool, hard: bool = True) -> bool:
        """Whether `poly > 0`, or `poly >= 0`, follows. Without `hard`, only what is linear in the facts is tried."""
        poly = self.reduced(poly)
        if self.absurd or self._recorded(poly, strict) or self._evident(poly, strict):
            return True
        ball = self.ball(poly)
        if ball is not None:
            return bool(ball > 0)
        denial = Fact(-poly, ">=" if strict else ">")
        if self._refutes([denial], hard=False) or self._by_factors(poly, strict, hard):
            return True
        if (product := self._exponentiated(poly)) is not None:
            return self.shows(product, strict, hard)
        if not hard:
            return False
        for atom in atoms_of(poly):
            if abs(self.signs.get(atom, 0)) < 2 and (known := self.sign(RING.gen(atom), hard=False)):
                self._keep(RING.gen(atom) * known, ">" if abs(known) == 2 else ">=")
        return self._refutes([denial], True, self._cleared(poly)) or self._by_squaring(poly, strict)

    def _cleared(self, poly: Poly) -> list[Fact]:
        """The linear facts about the polynomial's atoms, times denominators such as 1 - m0."""
        atoms = set(atoms_of(poly))
        scales = [scale for scale in self.denominators.values() if len(scale) == 2 and scale.total_degree() == 1]
        linear = [fact for fact in self.known.values() if scales and fact.poly.total_degree() == 1]
        related = [fact for fact in linear if len(fact.poly) > 1 and not atoms.isdisjoint(atoms_of(fact.poly))]
        return [Fact(scale * fact.poly, fact.sign) for scale in scales for fact in related]

    def contradictory(self) -> bool:
        return self.absurd or self._refutes(list(self.known.values()), hard=False)

    def _refutes(self, denials: list[Fact], hard: bool, extra: Sequence[Fact] = ()) -> bool:
        found = candidates(denials, list(self.known.values()), extra, self.monomial_sign, hard)
        allowed = {*denials, *self.known.values(), *extra}
        return any(self._is_contradiction(weights, allowed) for weights in found)

    def _is_contradiction(self, weights: dict[Product, Any], allowed: set[Fact]) -> bool:
        """The weighted products are non-negative, yet every term of their sum is non-positive, something strictly."""
        total, strict = ONE * 0, False
        for product, weight in weights.items():
            monomial, facts = product
            sign, known = sign_of_product(product, self.monomial_sign), self.monomial_sign(monomial)
            if not allowed.issuperset(facts) or (sign != "==" and (weight <= 0 or not known)):
                return False
            coefficient = fmpq(int(weight.numerator), int(weight.denominator)) * (-1 if known < 0 else 1)
            total += prod((fact.poly for fact in facts), start=RING.from_dict({tuple(powers(monomial)): coefficient}))
            strict |= sign == ">"
        return self._evident(-total, not strict)

    def _by_factors(self, poly: Poly, strict: bool, hard: bool) -> bool:
        direction, factors = factored(poly)
        if len(factors) == 1 and factors[0][1] == 1:
            return False
        factors = [pair for pair in factors if strict or pair[1] % 2]
        # Once the other signs are known, the longest factor needs only the sign that is wanted.
        last = factors.pop()[0] if factors and factors[-1][1] % 2 else ONE
        for factor, power in factors:
            known = self.sign(factor, hard)
            if abs(known) < 1 + strict:
                return False
            direction *= known**power
        return self.shows(last if direction > 0 else -last, strict, hard)

    def _exponentiated(self, poly: Poly) -> Poly | None:
        """A sum of multiples of logarithms has the sign of the product of the powers, less 1."""
        if poly.total_degree() != 1 or not all(atom in self.logs for atom in atoms_of(poly)):
            return None
        poly = poly / min(abs(c) for term, c in poly.terms() if any(term))
        poly *= lcm(*(int(c.q) for term, c in poly.terms() if any(term)))
        sides = {True: ONE, False: ONE}
        for term, c in poly.terms():
            if abs(c) > 16:
                return None
            sides[c > 0] *= self.logs[term.index(1)] ** int(abs(c)) if any(term) else self.euler(abs(c))
        return sides[True] - sides[False]

    def _by_squaring(self, poly: Poly, strict: bool) -> bool:
        parts = self._around_root(poly)
        return parts is not None and any(
            self.shows(larger, False)
            and (self.shows(smaller, strict, hard=False) or self.shows(larger**2 - smaller**2, strict))
            for larger, smaller in (parts, parts[::-1])
            if larger and smaller
        )
