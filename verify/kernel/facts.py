"""What is known of the signs of polynomials in the atoms, and the rule that derives more."""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from math import prod
from typing import Self

from flint import arb

from verify.kernel.ratio import ATOMS, ONE, RING, Poly, atoms_of, read, remembered, terms_of
from verify.kernel.terms import Open

Signs = frozenset[int]  # those of -1, 0 and 1 that a number may have
POSITIVE, NEGATIVE, ZERO, ANY = frozenset({1}), frozenset({-1}), frozenset({0}), frozenset({-1, 0, 1})
RELATIONS = {">": POSITIVE, ">=": POSITIVE | ZERO, "==": ZERO, "!=": POSITIVE | NEGATIVE}
GRID = 2**40  # a constant enters polynomials through rational bounds this fine
Factors = Sequence[tuple[str, int]]  # polynomials with their powers


def sign_of_product(factors: Iterable[tuple[Signs, int]]) -> Signs:
    result = POSITIVE
    for signs, power in factors:
        if signs != POSITIVE:
            result = frozenset(a * b**power for a in result for b in signs)
    return result


@remembered
def _outline(poly: Poly) -> tuple[str, int, frozenset[int], list[tuple[Signs, list[tuple[str, int]]]]]:
    """Its key in the record, the sign of its leading coefficient, its atoms, and each term's sign and atoms."""
    terms = [(POSITIVE if c > 0 else NEGATIVE, [(f"v{atom}", k) for atom, k in powers]) for c, powers in terms_of(poly)]
    return str(poly / (lead := poly.leading_coefficient())), 1 if lead > 0 else -1, frozenset(atoms_of(poly)), terms


def _sign_of_ball(ball: arb | None) -> Signs:
    return ANY if ball is None else POSITIVE if ball > 0 else NEGATIVE if ball < 0 else ANY


class Facts:
    def __init__(self) -> None:
        self.atoms: dict[Hashable, int] = {}
        self.known: dict[str, Signs] = {}  # of polynomials with leading coefficient 1
        self.balls: dict[int, arb] = {}  # the atoms that are constants
        self.radicands: dict[int, Poly] = {}  # the atoms that are square roots
        self.absurd = False

    def branch(self) -> Self:
        """A copy, in which more may be assumed."""
        twin = copy(self)
        twin.__dict__ = {k: v.copy() if isinstance(v, dict | set | list) else v for k, v in vars(self).items()}
        return twin

    def atom(self, key: Hashable, ball: arb | None = None) -> int:
        if key not in self.atoms:
            if len(self.atoms) == ATOMS:
                raise Open("too many different terms")
            # Later atoms lead the ordering, so that dividing by root**2 - radicand removes squares of the root.
            atom = self.atoms[key] = ATOMS - 1 - len(self.atoms)
            if ball is not None and abs(ball) < GRID**25:
                self.balls[atom] = ball
                self.record(RING.gen(atom), _sign_of_ball(ball))
                self.record(RING.gen(atom) * GRID - (ball * GRID).lower().floor().unique_fmpz(), RELATIONS[">="])
                self.record((ball * GRID).upper().ceil().unique_fmpz() - RING.gen(atom) * GRID, RELATIONS[">="])
        return self.atoms[key]

    def ball(self, poly: Poly) -> arb | None:
        """An enclosure, if the polynomial is a constant."""
        if not all(atom in self.balls for atom in atoms_of(poly)):
            return None
        return sum(
            (prod((self.balls[a] ** k for a, k in powers), start=arb(c)) for c, powers in terms_of(poly)), arb(0)
        )

    def reduced(self, poly: Poly) -> Poly:
        for root in sorted(self.radicands) if self.radicands and poly.total_degree() > 1 else ():
            poly %= RING.gen(root) ** 2 - self.radicands[root]
        return poly

    def record(self, poly: Poly, signs: Signs) -> None:
        signs &= self.possible(poly := self.reduced(poly))
        self.absurd |= not signs
        if not poly.is_constant():
            key, way, _, _ = _outline(poly)
            self.known[key] = frozenset(way * sign for sign in signs)

    def possible(self, poly: Poly) -> Signs:
        """What the record, an enclosure and the signs of its terms leave."""
        if not (poly := self.reduced(poly)):
            return ZERO
        key, way, atoms, terms = _outline(poly)
        if len(signs := frozenset(way * sign for sign in self.known.get(key, ANY))) == 1:
            return signs
        if atoms <= self.balls.keys():
            signs &= _sign_of_ball(self.ball(poly))
        either, strict = frozenset[int](), False
        for coefficient, powers in terms:
            term = sign_of_product([(coefficient, 1), *((self.known.get(atom, ANY), k) for atom, k in powers)])
            either, strict = either | term, strict or 0 not in term
            if either >= RELATIONS["!="]:
                return signs
        return signs & (either - ZERO if strict else either)

    # The kernel only looks these two up. A tactic may search, the harder if the step has `needed` the answer.

    def sign(self, poly: Poly, needed: bool = True) -> Signs:
        return self.possible(poly)

    def shows(self, poly: Poly, relation: str, needed: bool = True) -> bool:
        return self.possible(poly) <= RELATIONS[relation]

    def rule_combination(self, text: str, relation: str, products: Sequence[Factors]) -> None:
        """Were it false, these products would be non-negative, yet sum to a negative number. "" is minus the claim."""
        denied = RELATIONS[{">": ">=", ">=": ">"}[relation]]
        total, signs = ONE * 0, []
        for product in products:
            if not all(type(power) is int and 0 < power <= 200 for _, power in product):
                raise Open("a power must be a small whole number")
            total += prod(((read(part) if part else -read(text)) ** power for part, power in product), start=ONE)
            signs.append(sign_of_product((self.possible(read(part)) if part else denied, k) for part, k in product))
        signs.append(self.possible(-total))
        if any(-1 in each for each in signs) or all(0 in each for each in signs):
            raise Open("a combination is no contradiction")
        self.record(read(text), RELATIONS[relation])
