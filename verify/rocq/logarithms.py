"""Proofs about logarithms and exponentials, all as equations exp(l) = x."""

from functools import reduce

from verify.kernel.facts import POSITIVE, Factors
from verify.kernel.ratio import RING, Poly, Ratio, atoms_of, monomial, number, read, terms_of
from verify.kernel.values import WEAK
from verify.rocq.nodes import Node, apply, node
from verify.rocq.signs import Real, Signed, real_of, spelt


class Logarithms(Signed):
    def _exp_proof(self, log: Ratio, ratio: Ratio) -> Node:
        """Term by term, since a power of a sum with a root in it loses its factors when multiplied out."""
        if log.bottom:
            return self._exponential(log, ratio)
        factors = []
        for c, powers in terms_of(log.top):
            plain = c.q == 1 and abs(c) <= 32 and len(powers) == 1 and powers[0][1] == 1 and powers[0][0] in self.logs
            factors += (
                [(self.logs[powers[0][0]], int(c))]
                if plain
                else self._powers(self._exp(Ratio(c * monomial(powers))), ">")
            )
        return self._exponential(log, ratio, factors)

    def _exponential(self, log: Ratio, ratio: Ratio, factors: list[tuple[Poly, int]] | None = None) -> Node:
        """That exp(log) = ratio, by taking the logarithm of each of its factors."""
        logs, product, proof = Real("0"), Real("1"), node("exp_0")
        for poly, k in self._powers(ratio, ">") if factors is None else factors:
            atom, real = (atoms_of(poly) or [0])[0], Real(real_of(poly).text, frozenset([str(poly)] * (k < 0)))
            inner = real_of(self._log_of_factor(poly))
            if poly == RING.gen(atom) and atom in self.exponents:
                one = node("(eq_refl : exp {} = {})", self.term_of(inner), self.term_of(real))
            elif poly == RING.gen(atom) and atom in self.radicands:
                radicand = Ratio(self.radicands[atom])
                inner = real_of(whole := self._log(radicand)) / Real("2")
                one = apply(
                    "log_root", self._exponential(whole, radicand), self.exact(poly, WEAK), self.squares[atom][1]
                )
            else:
                one = apply("log_self", self.exact(poly, POSITIVE))
            inner, real, one = Real(str(abs(k))) * inner, real ** abs(k), apply(f"log_pow {abs(k)}", one)
            logs, product = (logs + inner, product * real) if k > 0 else (logs - inner, product / real)
            proof = apply("log_mul" if k > 0 else "log_div", proof, one)
        return apply("log_same", proof, self.same(logs, real_of(log)), self.same(product, real_of(ratio)))

    def _log_of_factor(self, poly: Poly) -> Ratio:
        for atom in atoms_of(poly):
            if poly == RING.gen(atom) and atom in self.radicands:
                square = self.recast(self.signed(poly) ** 2, real_of(self.radicands[atom]))
                self.note(self.radicands[atom], square.signs, square.real, square.proof)
        return super()._log_of_factor(poly)

    def rule_logarithm(self, factors: Factors) -> None:
        super().rule_logarithm(factors)
        (logs, gap), product = self.logarithm(factors), number(1)
        for text, k in factors:
            product = self._product(
                [product, *[Ratio(read(text)) if k > 0 else self._inverse(Ratio(read(text)))] * abs(k)]
            )
        whole = reduce(Ratio.__add__, (self._log(Ratio(read(text))).times(k) for text, k in factors), number(0))
        each = [(part, j * k) for text, k in factors if k for part, j in self._powers(Ratio(read(text)), ">")]
        law, less = self.branch()._exponential(whole, product, each), real_of(product) - Real("1")
        below = self.positive_product([("1", 1), *((text, -k) for text, k in factors if k < 0)])
        scaled = self.recast(self.signed(gap), less * below.real)
        from_gap = apply("has_div", scaled.proof, below.proof)
        quotient = apply("has_same", from_gap, self.same(less * below.real / below.real, less))
        self.note(
            whole, scaled.signs, real_of(whole), apply("proj2", apply(f"log_sign {spelt(scaled.signs)}", law), quotient)
        )
        signs = self.signed(logs).signs
        known = apply("proj1", apply(f"log_sign {spelt(signs)}", law), self.exact(whole, signs))
        self.note(gap, signs, less * below.real, apply("has_mul", known, below.proof))
