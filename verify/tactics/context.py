"""One case of a proof in the making: conditions are assumed and proved, and the kernel's steps are written."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from flint import arb
from gmpy2 import mpq

from verify.kernel.proof import Steps, about_prior, range_of, tamed
from verify.kernel.ratio import RING, Poly, Ratio, atoms_of, read, terms_of
from verify.kernel.terms import NUMBER, Open, Statement, Term, denial, derivative, exactly, minus, substitute
from verify.kernel.values import addends
from verify.tactics.algebra import DENIAL, Algebra, Factors, Work
from verify.tactics.combine import conflict
from verify.tactics.polynomials import by_bounds, by_square
from verify.tactics.rows import Coefficients, row_of, strength
from verify.tactics.subterms import is_relation, sides, subterms


class Context(Algebra):
    def __init__(self, claims: Any = None, work: Work | None = None) -> None:
        super().__init__(claims, work or Work())
        self.thorough = False  # whether to try changes of basis too
        self.loaded: dict[Term, None] = {}  # the conditions that are in the algebra
        self.ranged: set[Term] = set()
        self.meanings: dict[int, tuple[Any, tuple[Ratio, ...]]] = {}  # of the atoms
        # Facts again, term by term: clearing denominators hides that a <= b/c and b/c <= d give a <= d.
        self.sums: list[tuple[list[Ratio], str]] = []

    def unknown(self, kind: Hashable, *parts: Ratio, ball: arb | None = None, moving: bool = False) -> Ratio:
        found = super().unknown(kind, *parts, ball=ball, moving=moving)
        self.meanings.setdefault(atoms_of(found.top)[0], (kind, parts))
        return found

    def value(self, term: Term) -> Ratio:
        if term in self.values or isinstance(term, NUMBER) or (isinstance(term, tuple) and term[0] in ("+", "*")):
            return super().value(term)
        if term[0] in ("mass", "mixed") and isinstance(term, tuple) and term[1] not in self.priors:
            self.apply("prior", *prior_step(term[1]))
        old = set(self.facts) if term[0] in ("min", "max", "if") else None
        found = super().value(term)
        if self.written < len(self.atoms) or found.bottom or term[0] != "^":
            self.write("term", term)
        self.denominators |= {text: read(text) for text in found.bottom}
        for fact in [fact for text, fact in self.facts.items() if old is not None and text not in old]:
            self.digest(fact)
        self.bound(term)
        return found

    def bound(self, term: Term) -> None:
        if (term in ("m0", "y") or (isinstance(term, tuple) and term[0] == "best")) and term not in self.ranged:
            self.ranged.add(term)
            self.apply("range", term)
            for condition in range_of(term):
                self.use(condition)

    def use(self, condition: Term) -> None:
        if condition in self.loaded:
            return
        relation, a, b = sides(condition)
        self.value(b)
        if relation != "==" or not (isinstance(a, str) or (isinstance(a, tuple) and a[0] == "best")) or a == "y":
            self.value(a)
        kept = self.facts.copy()
        self.apply("use", condition)
        self.facts, self.loaded[condition] = kept, None
        self.bound(a)
        gap = self.gap(condition)
        if relation == "!=":
            self.sign(gap, False)
        else:
            self.sums.append((self._terms(a, b), relation))
        self.adopt(gap)

    def gap(self, condition: Term) -> Poly:
        _, a, b = sides(condition)
        return (self.value(a) - self.value(b)).top

    def absorb(self) -> None:
        """Use each condition that is known to have a value. Simple ones go first: they settle what is in the others."""
        while waiting := [each for each in self.conditions if is_relation(each) and each not in self.loaded]:
            for condition in sorted(waiting, key=lambda each: (each[0] != "==", len(subterms(each)))):
                with suppress(Open):
                    self.use(condition)
            if not self.loaded.keys() & waiting:
                break

    def inside(self, *given: Term, surely: bool = True) -> Context:
        """For a proof within a step."""
        inner: Context = self.supposing(*given, surely=surely)
        inner.steps = []
        inner.absorb()
        return inner

    def conclude(self, condition: Term, *step: Any, surely: bool = True) -> None:
        """Write a step whose inner proofs have been found, and use what it shows."""
        self.write(*step)
        self.learn(condition, surely)
        self.absorb()

    def holds(self, condition: Term, needed: bool = True) -> bool:
        if condition[0] in (">", ">=", "==") and not self.conditions.get(condition):
            relation, a, b = condition
            for larger, smaller in [(a, b), (b, a)][: 1 + (relation == "==")]:
                if not self._exceeds(larger, smaller, relation == ">", needed):
                    return False
        if condition[0] == "!=" and needed and not super().holds(condition, False):
            any(self._exceeds(a, b, True, True) for a, b in (condition[1:], condition[:0:-1]))
        return super().holds(condition, needed)

    def _exceeds(self, larger: Term, smaller: Term, strict: bool, hard: bool) -> bool:
        high, low = self.value(larger), self.value(smaller)
        if self.positive((high - low).top, strict, False) or self._by_terms(larger, smaller, strict):
            return True
        if hard and isinstance(larger, tuple) and isinstance(smaller, tuple) and larger[0] == smaller[0] == "ln":
            high, low = self.value(larger[1]), self.value(smaller[1])
            return self._exceeds(larger[1], smaller[1], strict, hard) and self._compare(high, low, strict)
        if hard and self.exponents and all(self.positive(side.top, True, False) for side in (high, low)):
            twin = self.branch()
            with suppress(Open):
                logs = twin.value(("ln", larger)) - twin.value(("ln", smaller))
                if twin.positive(logs.top, strict, False) and twin._compare(high, low, strict):
                    self.__dict__ = twin.__dict__
                    return True
        return hard and self.positive((high - low).top, strict)

    def compare(self, a: Term, b: Term) -> None:
        """Of two positive terms: pass on what is plain of their order to their logarithms, or the other way."""
        high, low = self.value(a), self.value(b)
        logs = (self.value(("ln", a)) - self.value(("ln", b))).top
        if any(strength(self.sign(poly, False)) for poly in ((high - low).top, logs)):
            factors = _quotient(high, low)
            self.sign(product := self.logarithm(factors)[1], False)
            self.by_logarithm(factors)
            self.adopt(logs)
            self.adopt(product)

    def _compare(self, high: Ratio, low: Ratio, strict: bool) -> bool:
        """Give high - low and ln high - ln low the sign that either has."""
        logs, product = self.logarithm(factors := _quotient(high, low))
        if not self.is_known(logs, strict):
            self.positive(product, strict)
        self.by_logarithm(factors)
        self.keep(product, self.possible(product))
        return self.is_known(logs, strict) and self.positive((high - low).top, strict)

    def by_products(self, poly: Poly, strict: bool) -> bool:
        if self.thorough and (by_bounds(self, poly, strict) or by_square(self, poly, strict)):
            return True
        return (not self.thorough or len(poly) < 60) and super().by_products(poly, strict)

    def _terms(self, larger: Term, smaller: Term) -> list[Ratio]:
        return [self.value(term).times(c) for c, term in (*addends(larger), *addends(smaller, -1))]

    def _by_terms(self, larger: Term, smaller: Term, strict: bool) -> bool:
        sums = [(self._terms(smaller, larger), ">=" if strict else ">"), *self.sums]
        if not any(term.bottom for parts, _ in sums for term in parts):
            return False
        self.work.spend(1)
        sign_of = self.monomial_signs()
        weights = conflict([(_row(parts), sign) for parts, sign in sums], lambda term: sign_of(term[0]))
        if not (used := {place: exactly(weight) for place, weight in (weights or {}).items() if weight}):
            return False
        common = reduce(or_, (term.bottom for place in used for term in sums[place][0]))
        products: list[Factors] = []
        left: Coefficients = defaultdict(mpq)
        for place, weight in used.items():
            whole = reduce(Ratio.__add__, sums[place][0])
            products.append([(weight, 1), (whole.top, 1) if place else DENIAL, *(common - whole.bottom).items()])
            for key, c in _row(sums[place][0]).items():
                left[key] -= c * weights[place]  # type: ignore[index]
        for (term, bottom), c in left.items():
            atoms = ((RING.gen(atom), k) for atom, k in enumerate(term.to_bytes(RING.nvars())))
            products += [[(c, 1), *atoms, *(common - Counter(dict(bottom))).items()]] * bool(c)
        self.derive(-reduce(Ratio.__add__, sums[0][0]).top, strict, products)
        return self.positive(self.gap((">", larger, smaller)), strict, False)

    def follows(self, conditions: Sequence[Term]) -> bool:
        """A condition that is plainly false is not searched for."""
        if any(denial(part) in self.conditions for part in conditions):
            return False
        return all(
            self.holds(part, False)
            or ((part[0] == "solvent" or not self.holds(denial(part), False)) and self.holds(part))
            for part in conditions
        )

    def fresh(self, *terms: Term) -> str:
        name = "t'"
        while not self.is_fresh(name, *terms):
            name += "'"
        return name

    def lemma(self, statement: Statement, steps: Steps, at: Mapping[str, Term]) -> None:
        self.instance(statement, at)
        self.conclude(("and",), "lemma", *statement, tuple(steps), tuple(at.items()))

    def mean_value(
        self, term: Term, name: str, start: Term, end: Term, relation: str, show: Callable[[Context, str, Term], None]
    ) -> Term:
        """That the term rises as `name` goes from start to end. `show` proves what is asked at a point between."""
        point = self.fresh(term, start, end)
        term = substitute(term, {name: point})
        first, last = (substitute(term, {point: at}) for at in (start, end))
        self.value(minus(last, first))
        self.require((relation, end, start))
        inner = self.inside((">", point, start), (">", end, point))
        if not inner.contradictory():
            show(inner, point, ("and", ("==", term, term), (relation, derivative(term, point), 0)))
        self.conclude((relation, last, first), "mean value", term, point, start, end, relation, tuple(inner.steps))
        return (relation, last, first)

    def as_term(self, value: Poly | Ratio, stand_in: Callable[[int], Term | None] = lambda _: None) -> Term:
        """`stand_in` may give a term to write in an atom's place."""
        if isinstance(value, Ratio):
            below = [("^", self.as_term(read(text), stand_in), -k) for text, k in value.bottom.items()]
            return ("*", self.as_term(value.top, stand_in), *below) if below else self.as_term(value.top, stand_in)
        atoms = {atom: stand_in(atom) or self._meaning(atom, stand_in) for atom in atoms_of(value)}
        terms = []
        for c, term in terms_of(value):
            parts = [mpq(int(c.p), int(c.q))] * (c != 1 or not term)
            parts += [atoms[atom] if k == 1 else ("^", atoms[atom], k) for atom, k in term]
            terms.append(("*", *parts) if len(parts) > 1 else parts[0])
        return ("+", *terms) if len(terms) > 1 else terms[0] if terms else 0

    def _meaning(self, atom: int, stand_in: Callable[[int], Term | None]) -> Term:
        kind, ratios = self.meanings[atom]
        parts = [self.as_term(ratio, stand_in) for ratio in ratios]
        if kind in ("root", "whole"):
            return ("^", parts[0], mpq(1, 2)) if kind == "root" else parts[0]
        return kind if not parts else (*kind, *parts) if isinstance(kind, tuple) else (kind, *parts)


def _quotient(high: Ratio, low: Ratio) -> list[tuple[str, int]]:
    powers = Counter({str(high.top): 1}) + low.bottom
    powers.subtract(Counter({str(low.top): 1}) + high.bottom)
    return [(text, k) for text, k in powers.items() if k]


def _row(terms: list[Ratio]) -> Coefficients:
    row: Coefficients = defaultdict(mpq)
    for term in terms:
        for key, c in row_of(term.top).items():
            row[key, term.key[1]] += c
    return {key: c for key, c in row.items() if c}


def by_algebra(statement: Statement, *first: tuple[Any, ...]) -> Steps:
    context = Context().inside(*statement.given)
    for step in first:
        context.apply(*step)
    if not context.contradictory():
        context.goal = statement.states
        context.apply("limit") if statement.states[0] == "limit" else context.require(statement.states)
    return tuple(context.steps)


@lru_cache(64)
def prior_step(prior: Term) -> tuple[Any, ...]:
    """The arguments of the kernel's rule for priors."""
    forms = []
    try:
        for half in ((">", 0, "lam"), (">", "lam", 0)):
            context, form = Context().inside(half, (">", "lam", prior[1]), (">", prior[2], "lam")), prior[4]
            if form == 0 and not context.contradictory():
                form = context.as_term(context.value(tamed(prior)))
            while prior[4] != 0 and form[0] == "if":
                form = form[2] if context.holds(form[1], False) else form[3]
            forms.append(form)
        return prior, tuple(forms), tuple(map(by_algebra, about_prior(prior, forms)))
    except Open:
        raise Open("a prior is not shown to be positive and of finite mass for every m0") from None
