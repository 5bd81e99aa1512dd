"""Signs of polynomials in the atoms. Each one that is found is written down as a step for the kernel."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import lcm, prod
from typing import Any

from gmpy2 import mpq

from verify.kernel.facts import ANY, RELATIONS, Signs
from verify.kernel.proof import Proof, Used
from verify.kernel.ratio import ONE, RING, Poly, atoms_of, factored, monomial, terms_of
from verify.kernel.terms import exactly
from verify.tactics.combine import combination
from verify.tactics.rows import Fact, SignOf, fact_of, monomial_signs, powers, strength

Factors = list[tuple[Any, int]]  # polynomials with their powers
DENIAL = ("", 1)  # as a factor: minus the polynomial whose sign is being shown


class Exhausted(Exception):
    """The search has used up its work."""


@dataclass
class Work:
    """Counted in linear programs, never in time, so that a verdict is the same on every machine."""

    left: float = float("inf")

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise Exhausted

    @contextmanager
    def at_most(self, amount: float) -> Iterator[None]:
        """A try that is given up, in silence, once it has used so much."""
        kept = max(0, self.left - amount)
        self.left -= kept
        try:
            yield
        except Exhausted:
            if not kept:
                raise
        finally:
            self.left += kept


class Algebra(Proof):
    def __init__(self, claims: Any, work: Work) -> None:
        super().__init__(Used(claims))
        self.work = work
        self.steps: list[tuple[Any, ...]] = []
        self.facts: dict[str, Fact] = {}  # those of the kernel's that a combination may use
        self.denominators: dict[str, Poly] = {}  # positive
        self.written = 0  # atoms that the steps so far have made: a step can name no others

    def write(self, *step: Any) -> None:
        self.steps.append(step)
        self.written = len(self.atoms)

    def apply(self, rule: str, *arguments: Any) -> None:
        """Take a step that has no proof inside it. What it needs is searched for, and so is written first."""
        getattr(self, "rule_" + rule)(*arguments)
        self.write(rule, *arguments)

    def record(self, poly: Poly, signs: Signs) -> None:
        super().record(poly, signs)
        self.keep(poly, signs)

    def keep(self, poly: Poly, signs: Signs) -> bool:
        """Offer a known fact to the linear programs. It says whether the fact is new."""
        if not (known := strength(signs)) or (poly := self.reduced(poly)).is_constant():
            return False
        poly = poly / abs(poly.leading_coefficient()) * (1 if known > 0 else -1)
        sign = "==" if signs == RELATIONS["=="] else ">" if abs(known) == 2 else ">="
        if (old := self.facts.get(text := str(poly))) and (old.sign == sign or sign == ">="):
            return False
        self.facts[text] = fact_of(text, sign)
        return True

    def derive(self, poly: Poly, strict: bool, products: Sequence[Factors]) -> bool:
        relation = ">" if strict else ">="
        texts = tuple(tuple((str(part), k) for part, k in product if k) for product in products)
        self.write("combination", str(poly), relation, texts)
        Proof.record(self, poly, RELATIONS[relation])
        return True

    def monomial_signs(self) -> SignOf:
        return monomial_signs(tuple(self.known.get(f"v{atom}", ANY) for atom in self.atoms.values()))

    def is_known(self, poly: Poly, strict: bool) -> bool:
        return self.absurd or self.possible(poly) <= RELATIONS[">" if strict else ">="]

    def shows(self, poly: Poly, relation: str, needed: bool = True) -> bool:
        if self.absurd or super().shows(poly, relation) or self.written < len(self.atoms):
            return self.absurd or super().shows(poly, relation)
        if relation in (">", ">="):
            return self.positive(poly, relation == ">", needed)
        return (all if relation == "==" else any)(
            self.positive(poly * way, relation == "!=", needed) for way in (1, -1)
        )

    def sign(self, poly: Poly, needed: bool = True) -> Signs:
        """Positive is tried first."""
        if len(signs := self.possible(poly)) == 1 and len(poly) == 1:
            return signs
        if len(signs) > 1 and self.written == len(self.atoms):
            # A logarithm's sign is rarely linear in the facts, and nearly always the one asked for.
            logarithmic = needed and not self.logs.keys().isdisjoint(atoms_of(poly))
            for hard in (False, True)[logarithmic : 1 + needed]:
                if any(self.positive(poly * way, True, hard) for way in (1, -1) if way in self.possible(poly)):
                    break
            else:
                any(self.positive(poly * way, False, needed) for way in (1, -1))
        if abs(strength(signs := self.possible(poly))) == 2 and (len(poly) > 1 or poly.total_degree() == 1):
            self.keep(poly, signs)
        return signs

    def positive(self, poly: Poly, strict: bool, hard: bool = True) -> bool:
        """Whether `poly > 0`, or `poly >= 0`, follows. Without `hard`, only what is linear in the facts is tried."""
        poly = self.reduced(poly)
        if self.is_known(poly, strict) or self.ball(poly) is not None:
            return self.is_known(poly, strict)
        self.work.spend(len(poly) // 4)
        if self._refutes(poly, strict, False) or self._by_factors(poly, strict, hard):
            return True
        if (factors := self.exponentiated(poly)) is not None:
            return self.positive(self.logarithm(factors)[1], strict, hard) and self.by_logarithm(factors)
        return hard and self.by_products(poly, strict)

    def by_products(self, poly: Poly, strict: bool) -> bool:
        for gen in map(RING.gen, atoms_of(poly)):
            self.keep(gen, self.sign(gen, False))
        return self._refutes(poly, strict, True) or self._by_squaring(poly, strict)

    def by_logarithm(self, factors: Sequence[tuple[str, int]]) -> bool:
        kept = self.facts.copy()
        self.apply("logarithm", tuple(factors))
        self.facts = kept
        return True

    def contradictory(self) -> bool:
        return self.absurd or self._refutes(-ONE, False, False)

    def _refutes(self, poly: Poly, strict: bool, hard: bool) -> bool:
        self.work.spend(12 if hard else 1)
        squares = (fact_of(str(RING.gen(root) ** 2 - radicand), "==") for root, radicand in self.radicands.items())
        facts, sign_of = (*self.facts.values(), *squares), self.monomial_signs()
        seeds = facts if poly.is_constant() else (fact_of(str(-poly), ">=" if strict else ">", DENIAL[0]),)
        if (weights := combination(seeds, facts, self._cleared(poly) if hard else (), sign_of, hard)) is None:
            return False
        products, total = [], ONE * 0
        for (term, used), weight in weights.items():
            atoms = [(atom, k) for atom, k in enumerate(powers(term)) if k]
            scale = exactly(weight) * (-1 if sign_of(term) < 0 else 1)
            parts = [(part, 1) for fact in used for part in fact.parts or [fact.poly]]
            products.append([(scale, 1), *((RING.gen(atom), k) for atom, k in atoms), *parts])
            total += prod((fact.poly for fact in used), start=scale * monomial(atoms))
        # Term by term, since the kernel may know the whole of what is left less well.
        products += [[(-c, 1), *((RING.gen(atom), k) for atom, k in term)] for c, term in terms_of(total)]
        return self.derive(poly, strict, products)

    def _cleared(self, poly: Poly) -> tuple[Fact, ...]:
        """The linear facts about the polynomial's atoms, times denominators such as 1 - m0."""
        atoms = set(atoms_of(poly))
        scales = [pair for pair in self.denominators.items() if len(pair[1]) == 2 and pair[1].total_degree() == 1]
        linear = [pair for pair in self.facts.items() if scales and pair[1].poly.total_degree() == 1]
        related = [(text, fact) for text, fact in linear if len(fact.poly) > 1 and not atoms.isdisjoint(fact.solved)]
        return tuple(
            fact_of(str(scale * fact.poly), fact.sign, name, text) for name, scale in scales for text, fact in related
        )

    def _by_factors(self, poly: Poly, strict: bool, hard: bool) -> bool:
        constant, factors = factored(poly)
        if len(factors) == 1 and factors[0][1] == 1:
            return False
        direction, signed = constant, [pair for pair in factors if strict or pair[1] % 2]
        # Once the other signs are known, the longest factor needs only the sign that is wanted.
        last = signed.pop()[0] if signed and signed[-1][1] % 2 else ONE
        for factor, power in signed:
            signs = self.sign(factor, hard)
            known = 2 if signs == RELATIONS["!="] and not power % 2 else strength(signs)
            if abs(known) < 1 + strict:
                return False
            direction *= known**power
        shown = self.positive(last if direction > 0 else -last, strict, hard)
        return shown and self.derive(poly, strict, [[DENIAL], [(constant, 1), *factors]])

    def exponentiated(self, poly: Poly) -> list[tuple[str, int]] | None:
        """A sum of multiples of logarithms, as the factors of the product whose logarithm it is."""
        if poly.total_degree() != 1 or not all(atom in self.logs for atom in atoms_of(poly)):
            return None
        poly = poly / min(abs(c) for c, term in terms_of(poly) if term)
        poly *= lcm(*(int(c.q) for c, term in terms_of(poly) if term))
        if any(abs(c) > 16 for c in poly.coeffs()):
            return None
        return [
            (str(self.logs[term[0][0]]), int(c))
            if term
            else (str(self.value(("exp", abs(mpq(int(c.p), int(c.q))))).top), 1 if c > 0 else -1)
            for c, term in terms_of(poly)
        ]

    def _around_root(self, poly: Poly) -> list[tuple[Poly, Poly]]:
        """The terms without and with the latest square root, in either order."""
        roots = [RING.gen(atom) for atom in atoms_of(poly) if atom in self.radicands]
        return [(part, poly - part) for root in roots[:1] for part in (poly % root, poly - poly % root)]

    def _by_squaring(self, poly: Poly, strict: bool) -> bool:
        for larger, smaller in self._around_root(poly):
            if larger and smaller and self.positive(larger, False):
                if self.positive(smaller, strict, hard=False):
                    return self.derive(poly, strict, [[DENIAL], [(larger, 1)], [(smaller, 1)]])
                if self.positive(gap := larger**2 - smaller**2, strict):
                    return self.derive(poly, strict, [[(gap, 1)], [(2, 1), (larger, 1), DENIAL], [("", 2)]])
        return False

    def digest(self, fact: Fact) -> None:
        """Add the same fact without its factors of known sign, and without a square root."""
        poly, strict = fact.poly, fact.sign == ">"
        if poly.total_degree() == 1 and not self.radicands:
            return
        found, factors = [], factored(poly)[1]
        signed: Factors = []
        for factor, power in factors if len(factors) > 1 or factors[0][1] > 1 else ():
            known = strength(self.sign(factor, False))
            if abs(known) == 1 and strict:
                self.derive(factor * known, True, [[(poly, 2)], [DENIAL, (factor * known, 1), (poly / factor, 2)]])
                found.append(factor * known)
            if abs(known) == 2 or (known and strict):
                signed.append((factor if known > 0 else -factor, power))
        if signed:
            found.append(rest := poly / prod(factor**power for factor, power in signed))
            for way in (1, -1) if fact.sign == "==" else (1,):
                self.derive(rest * way, strict, [[DENIAL, *signed], [(poly * way, 1)]])
        for larger, smaller in self._around_root(poly) if fact.sign != "==" else ():
            if self.is_known(-smaller, False):
                found.append(gap := larger**2 - smaller**2)
                self.derive(gap, strict, [[DENIAL], [(poly, 2)], [(2, 1), (poly, 1), (-smaller, 1)]])
        for more in found:
            self.adopt(more)

    def adopt(self, poly: Poly) -> None:
        """Offer all that is known of it to the linear programs."""
        if self.keep(poly, signs := self.possible(poly)):
            poly = self.reduced(poly)
            self.digest(self.facts[str(poly / abs(poly.leading_coefficient()) * (1 if strength(signs) > 0 else -1))])
