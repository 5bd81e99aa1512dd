"""A proof that each term has the value which the kernel gives it."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import reduce
from typing import Any, NamedTuple

from flint import arb, fmpq

from verify.kernel.facts import POSITIVE, ZERO
from verify.kernel.proof import Used
from verify.kernel.ratio import Ratio, monomial, number, read, terms_of
from verify.kernel.terms import NUMBER, Term, factor, substitute
from verify.kernel.values import WEAK, addends, is_wide
from verify.rocq.formulas import BELL, integrand
from verify.rocq.logarithms import Logarithms
from verify.rocq.nodes import Node, apply, function, node
from verify.rocq.page import Page, Y, every
from verify.rocq.signs import Real, atom_of, constant, real_of


class Value(NamedTuple):
    real: Real
    proof: Node  # that the term equals it


class Valued(Logarithms):
    def __init__(self, used: Used, page: Page) -> None:
        super().__init__(used, page.lemma)
        self.page, self.formula = page, page.formula
        self.valued: dict[Term, Value] = {}  # sums and products are left as written until they are compared

    def shown(self, condition: Term) -> Node:
        raise NotImplementedError

    def refuted(self, condition: Term) -> Node:
        raise NotImplementedError

    def value(self, term: Term) -> Ratio:
        if term not in self.values:
            ratio = super().value(term)
            if term not in self.valued:
                self.valued[term] = self._evaluate(term, ratio)
        return self.values[term]

    def written(self, term: Term) -> Value:
        self.value(term)
        return self.valued[term]

    def normal(self, term: Term) -> Value:
        return self.equated(self.written(term), real_of(self.values[term]))

    def equated(self, value: Value, real: Real) -> Value:
        if value.real.text == real.text:
            return value
        return Value(real, apply("val_same", value.proof, self.same(value.real, real)))

    def is_real(self, term: Term) -> Node:
        """On a copy, since a certificate counts on the order in which atoms are made."""
        return apply("real_val", self.branch().written(term).proof)

    def _evaluate(self, term: Term, ratio: Ratio) -> Value:
        real = real_of(ratio)
        match term:
            case str() | ("best", _, _) | ("pi",):
                plain = not isinstance(term, str) or term in ("m0", "y")
                proof = node("eq_refl") if plain else self.page.variable(term)[1]
                return Value(real, node("({} : {} = Val {})", proof, self.formula(term), self.term_of(real)))
            case ("+" | "*" as kind, *parts):
                rule, join = ("val_add", Real.__add__) if kind == "+" else ("val_mul", Real.__mul__)
                values = [self.written(part) for part in parts or [1]]
                return reduce(lambda a, b: Value(join(a.real, b.real), apply(rule, a.proof, b.proof)), values)
            case ("^", a, k) if isinstance(k, NUMBER) and k.denominator == 1:
                base = ("abs", a) if k % 2 == 0 and a in self.magnitudes else a
                power = self._whole_power(self.normal(base), self.values[base], int(k))
                return power if base == a else Value(power.real, apply(f"@val_even ({k // 2}) _ _", power.proof))
            case ("^", a, b):
                return self.equated(self.branch()._real_power(a, b), real)
            case ("ln", a):
                return Value(
                    real, apply("val_ln", self.normal(a).proof, self.branch()._exponential(ratio, self.values[a]))
                )
            case ("exp", a):
                return Value(
                    real, apply("val_exp", self.normal(a).proof, self.branch()._exp_proof(self.values[a], ratio))
                )
            case ("abs", a):
                size, inner = self.exact(ratio, WEAK), self.normal(a)
                return Value(real, apply("val_abs", inner.proof, size, self.same(real**2, inner.real**2, True)))
            case ("min" | "max" as kind, a, b):
                first, second, least = self.normal(a), self.normal(b), self._smaller(self.values[a], self.values[b])
                real = least.real if kind == "min" else first.real + second.real - least.real
                return Value(real, apply(f"val_{kind}", first.proof, second.proof, least.proof))
            case ("bell", a, b):
                return Value(real, apply("val_bell", self.normal(a).proof, self.normal(b).proof))
            case ("f", bet):
                return self.written(("sum", ("ln", factor(bet))))
            case ("sum", a):
                return self.equated(self.branch()._summed(a), real)
        real = constant(term).real
        whole = term.denominator == 1
        return Value(
            real,
            node(f"(eq_refl (Val {real.text}))" if whole else f"(val_ratio ({term.numerator}) {term.denominator})"),
        )

    def unknown(self, kind: Hashable, *parts: Ratio, ball: arb | None = None, moving: bool = False) -> Ratio:
        found = super().unknown(kind, *parts, ball=ball, moving=moving)
        atom, reals = atom_of(found), [real_of(part) for part in parts]
        if atom not in self.meanings:
            self.meanings[atom] = self._meaning(kind, parts)
            if atom in self.balls:
                inside = self.numeral(reals[0]) if parts else ""
                self.numerals[atom] = f"({'sqrt' if kind == 'root' else kind} {inside})" if parts else "PI"
                self.evidence[str(found.top)] = found.top, self.signed(found.top)
        if parts:
            self._note_atom(kind, found, *parts)
        return found

    def _meaning(self, kind: Any, parts: tuple[Ratio, ...]) -> Node:
        reals = [self.term_of(real_of(part)) for part in parts]
        match kind:
            case _ if not parts:
                return node("(part {})", self.formula(kind), named=True)
            case "sum":
                return node("(sum {})", function([Y], reals[0]), named=True)
            case ("if", condition):
                return node("(part (when {} (Val {}) (Val {})))", self.formula(condition), *reals, named=True)
            case "bell" | (_, _):
                inner = self.formula(BELL if kind == "bell" else integrand(*kind), "lam")
                return node("(part (integral {} (Val {}) (Val {})))", inner, *reals, named=True)
        head = {"root": "sqrt", "abs": "Rabs", "min": "Rmin", "whole": ""}.get(kind, kind)
        return node(f"({head}{' {}' * len(reals)})", *reals, named=True)

    def _note_atom(self, kind: Any, found: Ratio, first: Ratio, second: Ratio | None = None) -> None:
        atom, real, inner = atom_of(found), real_of(found), real_of(first)
        signs = self.signed(first.top).signs

        def keep(signs: Any, proof: Node) -> None:
            self.note(found, signs, real, self.stated(proof, signs, real))

        if kind == "root":
            weak = self.exact(first, WEAK)
            keep(signs, apply("has_root", weak, self.exact(first, signs)))
            self.squares[atom] = inner, apply("root_square", weak)
        elif kind == "exp":
            keep(POSITIVE, self.term_of(inner, "(has_exp {})"))
        elif kind == "abs":
            keep(WEAK, self.term_of(inner, "(has_abs {})"))
            self.squares[atom] = inner**2, (square := self.term_of(inner, "(pow2_abs {})"))
            self._note_above(found, first)
            self.note(found.top**2 - first.top**2, ZERO, real**2 - inner**2, apply("is_zero", square))
        elif kind == "sum" and signs <= WEAK:
            keep(WEAK, apply("@has_sum _", function([Y], self.term_of(inner)), every(self.exact(first, WEAK))))
        elif second is not None and kind == "min":
            others = self.signed(second.top).signs
            least = frozenset(min(a, b) for a in signs for b in others)
            keep(least, apply("has_min", self.exact(first, signs), self.exact(second, others)))
            for a, b in ((first, second), (second, first)):
                self.note(
                    a - found, WEAK, real_of(a) - real, apply("min_below", self._is_least(a, b, found, a is first))
                )

    def _note_above(self, size: Ratio, inner: Ratio) -> None:
        for side in (inner, inner.times(-1)):
            squares = self.same(real_of(size) ** 2, real_of(side) ** 2, True)
            self.note(
                size - side, WEAK, real_of(size) - real_of(side), apply("abs_above", self.exact(size, WEAK), squares)
            )

    def _magnitude(self, ratio: Ratio) -> Ratio:
        found = super()._magnitude(ratio)
        self._note_above(Ratio(found.top), Ratio(ratio.top))
        return found

    def _is_least(self, a: Ratio, b: Ratio, atom: Ratio, in_order: bool) -> Node:
        parts = (self.term_of(real_of(each)) for each in ((a, b, atom) if in_order else (b, a, atom)))
        proof = node("(eq_refl : Rmin {} {} = {})", *parts)
        return proof if in_order else apply("min_swap", proof)

    def _smaller(self, a: Ratio, b: Ratio) -> Value:
        least = self._least(a, b)
        if least.key not in (a.key, b.key):
            return Value(real_of(least), self._is_least(a, b, least, ("min", a.key, b.key) in self.atoms))
        other = b if least.key == a.key else a
        proof = apply("min_first", self.exact(other - least, WEAK, real_of(other) - real_of(least)))
        return Value(real_of(least), proof if other is b else apply("min_swap", proof))

    def _choice(self, condition: Term, first: Term, second: Term) -> Ratio:
        term, ratio = ("if", condition, first, second), super()._choice(condition, first, second)
        keys = [self.values[part].key for part in (first, second) if part in self.values]
        if ratio.key in keys:
            taken = self.holds(condition, False)
            rule, why = ("@val_then", self.shown(condition)) if taken else ("@val_else", self.refuted(condition))
            branch, parts = self.normal(first if taken else second), map(self.formula, term[1:])
            self.valued[term] = Value(branch.real, apply(rule, *parts, node("_"), why, branch.proof))
            return ratio
        a, b, real, which = self.values[first], self.values[second], real_of(ratio), self.formula(condition)
        signs, least, smaller = [self.signed(side.top).signs for side in (a, b)], self._least(a, b), self._smaller(a, b)
        either = apply("has_when", which, self.exact(a, signs[0]), self.exact(b, signs[1]))
        self.note(ratio, signs[0] | signs[1], real, either)
        between, most = apply("when_between", which, smaller.proof), real_of(a) + real_of(b) - smaller.real
        self.note(ratio - least, WEAK, real - smaller.real, apply("proj1", between))
        self.note(a + b - least - ratio, WEAK, most - real, apply("proj2", between))
        self.valued[term] = Value(real, apply("val_when", which, self.normal(first).proof, self.normal(second).proof))
        return ratio

    def _whole_power(self, base: Value, ratio: Ratio, k: int) -> Value:
        if ratio.top and is_wide(ratio, k):
            log, power = self._log(ratio), self._power(ratio, number(k))
            scaled = self.same(real_of(log.times(k)), constant(k).real * real_of(log))
            laws = self._exponential(log, ratio), self._exp_proof(log.times(k), power), scaled
            return Value(real_of(power), apply("val_wide", base.proof, *laws))
        if k >= 0:
            return Value(base.real**k, apply(f"val_pow {k}", base.proof))
        inverse = real_of(self._inverse(ratio))
        return Value(inverse**-k, apply(f"val_inverse {-k}", base.proof, self.same(base.real * inverse, Real("1"))))

    def _real_power(self, a: Term, b: Term) -> Value:
        base, exponent, x, p = self.normal(a), self.normal(b), self.values[a], self.values[b]
        if not x.top:
            return Value(Real("0"), apply("val_power_of_0", base.proof, exponent.proof, self.exact(p, POSITIVE)))
        k = p.top.leading_coefficient() if p.top else fmpq(0)
        if p.bottom or not p.top.is_constant() or k.q > 2 or is_wide(x, k):
            general = self.normal(("exp", ("*", b, ("ln", a))))
            return Value(general.real, apply("val_power", general.proof))
        if k.q == 1:
            power = self._whole_power(base, x, int(k.p))
            return Value(
                power.real, apply("val_power_whole", base.proof, exponent.proof, self.exact(x, POSITIVE), power.proof)
            )
        root = self._power(x, number(fmpq(1, 2)))
        power = self._whole_power(
            Value(real := real_of(root), self.term_of(real, "(eq_refl (Val {}))")), root, int(k.p)
        )
        facts = self.exact(root, WEAK), self.same(real**2, base.real), node("eq_refl"), power.proof
        return Value(power.real, apply(f"@val_root ({k.p}) _ _ _ _ _", base.proof, exponent.proof, *facts))

    def _summed(self, summand: Term) -> Value:
        weights: dict[tuple[str, frozenset[tuple[str, int]]], Ratio] = defaultdict(lambda: number(0))
        for ratio in (self.value(part).times(c) for c, part in addends(summand)):
            inside = Counter({part: k for part, k in ratio.bottom.items() if self._moves(read(part))})
            for c, powers in terms_of(ratio.top):
                moving = monomial([pair for pair in powers if pair[0] in self.moving])
                weights[Ratio(moving, inside).key] += Ratio(c * monomial(powers) / moving, ratio.bottom - inside)
        each, whole, terms = Real("0"), Real("0"), node("nil")
        for key, weight in weights.items():
            part = real_of(Ratio(read(key[0]), Counter(dict(key[1]))))
            each, whole = real_of(weight) * part + each, real_of(weight) * Real(f"v{self.atoms['sum', key]}") + whole
            terms = node("(cons ({}, {}) {})", self.term_of(real_of(weight)), function([Y], self.term_of(part)), terms)
        proof = every(self.equated(self.written(summand), each).proof)
        proof = apply("@val_total _", terms, self.formula(summand, "y"), proof)
        return Value(whole, node("({} : {} = Val {})", proof, self.formula(("sum", summand)), self.term_of(whole)))

    def _integral(self, kind: str, prior: Term, start: Term, end: Term) -> Ratio:
        ratio = super()._integral(kind, prior, start, end)
        turned = -1 in self.possible((self.values[end] - self.values[start]).top)
        first, last = (end, start) if turned else (start, end)
        a, b, length = self.normal(first), self.normal(last), self.values[last] - self.values[first]
        inside = self.shown(("and", (">=", first, prior[1]), (">=", prior[2], last)))
        facts, known = (a.proof, b.proof, inside, self.exact(length, WEAK, b.real - a.real)), self.page.premise(prior)
        if kind == "mass" and length.top and self.priors[prior]:
            p, q = (self.normal(substitute(prior[4], {"lam": at})) for at in (first, last))
            real, both = (
                p.real - q.real if turned else q.real - p.real,
                apply("val_mass", known, *facts, p.proof, q.proof),
            )
        else:
            signs, weight = (
                self.signed(length.top).signs,
                apply("prior_weight" if kind == "mass" else "mixture_weight", known),
            )
            found = apply("area", weight, *facts, self.exact(length, signs, b.real - a.real))
            real, both = real_of(area := ratio.times(-1 if turned else 1)), apply("proj2", found)
            if not length.top:
                self.valued[kind, prior, start, end] = Value(
                    real, apply("val_same", apply("proj1", both), apply("has_zero", apply("proj1", found)))
                )
                return ratio
            self.note(area, signs, real, self.stated(apply("proj1", found), signs, real))
            real = Real(f"(- {real.text})") if turned else real
        self.valued[kind, prior, start, end] = Value(real, apply("proj2" if turned else "proj1", both))
        return ratio
