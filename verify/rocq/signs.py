"""Real expressions in the kernel's atoms, with proofs of their equality and of their signs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Any

from flint import fmpq

from verify.kernel.facts import ANY, NEGATIVE, POSITIVE, RELATIONS, ZERO, Factors, Signs, sign_of_product
from verify.kernel.proof import Proof, Used
from verify.kernel.ratio import ONE, RING, Poly, Ratio, atoms_of, factored, read, terms_of
from verify.rocq.formulas import Unsupported
from verify.rocq.nodes import Node, apply, binder, function, node

_ATOM = re.compile(r"v(\d+)")


@dataclass(frozen=True)
class Real:
    text: str
    below: frozenset[str] = frozenset()  # the polynomials that it divides by, all positive

    def _with(self, sign: str, other: Real) -> Real:
        return Real(f"({self.text} {sign} {other.text})", self.below | other.below)

    def __add__(self, other: Real) -> Real:
        return self._with("+", other)

    def __sub__(self, other: Real) -> Real:
        return self._with("-", other)

    def __mul__(self, other: Real) -> Real:
        return self._with("*", other)

    def __truediv__(self, other: Real) -> Real:
        return self._with("/", other)

    def __pow__(self, k: int) -> Real:
        return self._with("^", Real(str(k)))


@dataclass(frozen=True)
class Sign:
    """A proof that `real` has one of these signs."""

    signs: Signs
    real: Real
    proof: Node

    def __add__(self, other: Sign) -> Sign:
        pairs = [{a, b} for a in self.signs for b in other.signs]
        signs = (self.signs | other.signs) - ZERO | (ZERO if {0} in pairs or {-1, 1} in pairs else frozenset())
        return Sign(signs, self.real + other.real, apply("has_add", self.proof, other.proof))

    def __mul__(self, other: Sign) -> Sign:
        signs = sign_of_product([(self.signs, 1), (other.signs, 1)])
        return Sign(signs, self.real * other.real, apply("has_mul", self.proof, other.proof))

    def __pow__(self, k: int) -> Sign:
        return Sign(sign_of_product([(self.signs, k)]), self.real**k, apply(f"has_pow {k}", self.proof))

    def within(self, signs: Signs) -> Node:
        if not self.signs <= signs:
            raise Unsupported("a sign that the kernel knows has no proof")
        return self.proof if signs == self.signs else node(f"(@has_within _ {spelt(signs)} _ {{}} eq_refl)", self.proof)


def spelt(signs: Signs) -> str:
    return f"(Signs {' '.join(str(sign in signs).lower() for sign in (-1, 0, 1))})"


def constant(c: Any) -> Sign:
    top, signs = f"({c.numerator})" if c < 0 else str(c.numerator), POSITIVE if c > 0 else NEGATIVE if c else ZERO
    if c.denominator == 1:
        return Sign(signs, Real(top), node(f"(has_whole {top})"))
    return Sign(signs, Real(f"({top} / {c.denominator})"), node(f"(has_ratio {top} {c.denominator})"))


def _spread[T: (Real, Sign)](poly: Poly, number: Callable[[Any], T], atom: Callable[[int], T]) -> T:
    terms = (
        reduce(mul, [number(c)] * (c != 1 or not powers) + [atom(a) if k == 1 else atom(a) ** k for a, k in powers])
        for c, powers in terms_of(poly)
    )
    return reduce(add, terms) if poly else number(0)


def real_of(value: Poly | Ratio) -> Real:
    if not isinstance(value, Ratio):
        return _spread(value, lambda c: constant(c).real, lambda atom: Real(f"v{atom}"))
    if not value.bottom:
        return real_of(value.top)
    bottom = reduce(mul, (real_of(read(text)) ** k for text, k in sorted(value.bottom.items())))
    return real_of(value.top) / Real(bottom.text, frozenset(value.bottom))


class Signed(Proof):
    """The kernel, with a proof of each sign that it records."""

    def __init__(self, used: Used, lemma: Callable[..., Node]) -> None:
        super().__init__(used)
        self.lemma = lemma
        self.meanings: dict[int, Node] = {}  # of the atoms
        self.numerals: dict[int, str] = {}  # of those that are constants
        self.squares: dict[int, tuple[Real, Node]] = {}  # of roots and absolute values
        self.evidence: dict[str, tuple[Poly, Sign]] = {}
        self.false: Node | None = None

    def term_of(self, real: Real, form: str = "{}", named: bool = False) -> Node:
        atoms = (self.meanings[int(atom)] for atom in _ATOM.findall(real.text))
        return node(form.format(_ATOM.sub("{}", real.text)), *atoms, named=named)

    def numeral(self, real: Real) -> str:
        return _ATOM.sub(lambda found: self.numerals[int(found[1])], real.text)

    def same(self, a: Real, b: Real, magnitudes: bool = False) -> Node:
        """That two expressions are equal as rational functions, given the squares of the roots."""
        given = [(f"0 < {real_of(read(p)).text}", self.exact(read(p), POSITIVE)) for p in sorted(a.below | b.below)]
        given = [(text, apply("has_positive", proof)) for text, proof in given]
        atoms = list(dict.fromkeys(map(int, _ATOM.findall(" ".join([a.text, b.text, *dict(given)])))))
        rules = []
        for atom in atoms:  # which grows
            if atom in self.squares and (magnitudes or atom in self.radicands):
                square, proof = self.squares[atom]
                atoms += [more for more in dict.fromkeys(map(int, _ATOM.findall(square.text))) if more not in atoms]
                rules.append((f"v{atom} ^ 2 = {square.text}", proof))
        states = " -> ".join([*(text for text, _ in rules + given), f"{a.text} = {b.text}"])
        states = _ATOM.sub(lambda found: f"x{atoms.index(int(found[1]))}", states)
        each, using = (" ".join(f"{x}{k}" for k in range(len(many))) for x, many in (("x", atoms), ("E", rules)))
        method = ("field" if "/" in states else "ring") + f" [{using}]" * bool(rules)
        return self.lemma(
            f"forall {each} : R, {states}" if atoms else states,
            f"intros {each} {using}; intros; {method}; repeat split; lra",
            *(self.meanings[atom] for atom in atoms),
            *(proof for _, proof in rules + given),
        )

    def recast(self, sign: Sign, real: Real) -> Sign:
        if sign.real.text == real.text:
            return sign
        return Sign(sign.signs, real, apply("has_same", sign.proof, self.same(sign.real, real)))

    def meet(self, a: Sign, b: Sign) -> Sign:
        if a.signs <= b.signs or b.signs <= a.signs:
            return a if a.signs <= b.signs else b
        return Sign(a.signs & b.signs, a.real, apply("has_meet", a.proof, self.recast(b, a.real).proof))

    def recorded(self, poly: Poly) -> Sign:
        if (found := self.evidence.get(str(poly / (lead := poly.leading_coefficient())))) is None:
            return Sign(ANY, real_of(poly), self.term_of(real_of(poly), "(has_any {})"))
        return found[1] if found[0] == poly else constant(lead / found[0].leading_coefficient()) * found[1]

    def signed(self, poly: Poly) -> Sign:
        """What `possible` finds, of an expression that equals the polynomial."""
        if (poly := self.reduced(poly)).is_constant():
            return constant(poly.leading_coefficient() if poly else fmpq(0))
        if len((found := self.recorded(poly)).signs) <= 1:
            return found
        found = self.meet(found, _spread(poly, constant, lambda atom: self.recorded(RING.gen(atom))))
        if (ball := self.ball(poly)) is not None and (ball > 0 or ball < 0):
            signs, rule = (POSITIVE, "is_positive") if ball > 0 else (NEGATIVE, "is_negative")
            proof = self.lemma(f"has {spelt(signs)} {self.numeral(real_of(poly))}", f"apply {rule}; enclose")
            found = self.meet(found, Sign(signs, real_of(poly), self.stated(proof, signs, real_of(poly))))
        return found

    def stated(self, proof: Node, signs: Signs, real: Real) -> Node:
        return node(f"({{}} : has {spelt(signs)} {{}})", proof, self.term_of(real))

    def exact(self, value: Poly | Ratio, signs: Signs, real: Real | None = None) -> Node:
        """That `real`, which equals the value, has one of these signs."""
        ratio = value if isinstance(value, Ratio) else Ratio(value)
        if not (found := self.signed(ratio.top)).signs <= signs:
            scale, factors = factored(ratio.top)
            found = reduce(mul, (self.signed(part) ** k for part, k in factors), constant(scale))
        if ratio.bottom:
            bottom = self.positive_product(sorted(ratio.bottom.items()))
            found = Sign(found.signs, found.real / bottom.real, apply("has_div", found.proof, bottom.proof))
        return self.recast(found, real or real_of(ratio)).within(signs)

    def positive_product(self, factors: Factors) -> Sign:
        parts = (
            Sign(POSITIVE, Real(real_of(read(p)).text, frozenset([p])), self.exact(read(p), POSITIVE)) ** k
            for p, k in factors
        )
        return reduce(mul, parts)

    def note(self, value: Poly | Ratio, signs: Signs, real: Real, proof: Node) -> None:
        """Keep a proof of the signs of `real`, which equals the value."""
        ratio, sign = value if isinstance(value, Ratio) else Ratio(value), Sign(signs, real, proof)
        if ratio.bottom:
            sign *= self.positive_product(sorted(ratio.bottom.items()))
        poly = self.reduced(ratio.top)
        old = self.signed(poly)
        sign = self.meet(old, self.recast(sign, real_of(poly)))
        if not sign.signs:
            self.false = self.false or apply("has_none", sign.proof)
        if sign is not old and not poly.is_constant():
            self.evidence[str(poly / poly.leading_coefficient())] = poly, self.recast(sign, real_of(poly))

    def rule_combination(self, text: str, relation: str, products: list[Factors]) -> None:  # type: ignore[override]
        claim, signs = read(text), RELATIONS[relation]
        opposite, against = Real(f"(- {real_of(claim).text})"), frozenset(-sign for sign in ANY - signs)
        supposed = binder(self.term_of(opposite, f"has {spelt(against)} {{}}"))
        total, terms = ONE * 0, []
        for product in products:
            parts = [(self.signed(read(p)) if p else Sign(against, opposite, supposed), k) for p, k in product]
            terms.append(reduce(mul, (part if k == 1 else part**k for part, k in parts), constant(1)))
            total += reduce(mul, ((read(p) if p else -claim) ** k for p, k in product), ONE)
        absurd = apply("not_positive", self.recast(reduce(add, terms, self.signed(-total)), Real("0")).within(POSITIVE))
        proof = apply(f"@by_contradiction {spelt(signs)}", self.term_of(real_of(claim)), function([supposed], absurd))
        super().rule_combination(text, relation, products)
        self.note(claim, signs, real_of(claim), proof)


def atom_of(ratio: Ratio) -> int:
    return int(atoms_of(ratio.top)[0])
