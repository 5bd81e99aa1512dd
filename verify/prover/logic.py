"""Assuming and proving conditions."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

from flint import fmpq
from gmpy2 import mpq
from sympy import And, Basic, Eq, Ge, Gt, Integer, Le, Lt, Ne, Or, log, oo, true

from verify.language.conditions import positively
from verify.language.unfold import Settings
from verify.model.game import BestBet, Mass, Mixed, Prior, f, lam, total, y
from verify.model.symbols import Name, build
from verify.prover.combine import conflict
from verify.prover.ratio import Coefficients, Open, Poly, Ratio, Sign
from verify.prover.rules import standing
from verify.prover.scope import Scope, addends


def _solvent(relation: Basic) -> bool:
    """Whether it is `f(bet) > -oo`, which says that every factor 1 - bet*y is positive."""
    return isinstance(relation, Gt) and isinstance(relation.lhs, f) and relation.rhs == -oo and not relation.has(y)


def ordered(relation: Basic) -> tuple[Basic, Basic, Sign]:
    """The larger side, the smaller, and the sign between them."""
    if not relation.is_Relational:
        raise Open(f"{type(relation).__name__} is not a condition")
    if _solvent(relation):
        return 1 - relation.lhs.args[0] * y, Integer(0), ">"
    larger, smaller = relation.args[::-1] if isinstance(relation, Le | Lt) else relation.args
    return larger, smaller, "==" if isinstance(relation, Eq | Ne) else ">" if isinstance(relation, Gt | Lt) else ">="


class Logic(Scope):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.assumed: set[Basic] = set()
        # Facts again, term by term: clearing denominators hides that a <= b/c and b/c <= d give a <= d.
        self.sums: list[tuple[list[Ratio], Sign]] = []

    def introduce(self, name: Name) -> None:
        for condition in standing(name):
            self.assume(condition)

    def is_positive(self, prior: Prior) -> bool:
        return _is_positive(prior)

    def rules(self) -> set[str]:
        """The trusted rules behind the atoms in use."""
        behind = {total: "sum", Mixed: "integral", Mass: "integral"}
        used = {behind[type(expr)] for expr in self.values if type(expr) in behind}
        return used | ({"best bet"} if any(isinstance(expr, BestBet) for expr in self.values) else set())

    def _terms(self, larger: Basic, smaller: Basic) -> list[Ratio]:
        return [
            self.value(term).times(c * side) for side, part in ((1, larger), (-1, smaller)) for c, term in addends(part)
        ]

    def assume(self, condition: Basic) -> None:
        """Record what can be used of a condition that is true."""
        if isinstance(condition, And):
            for part in condition.args:
                self.assume(part)
        elif isinstance(condition, Eq) and isinstance(condition.lhs, Name) and self._unmet(condition):
            self.values[condition.lhs] = self.value(condition.rhs)
            self.introduce(condition.lhs)
        elif not isinstance(condition, Or) and condition not in self.assumed:
            larger, smaller, sign = ordered(condition)
            gap = (self.value(larger) - self.value(smaller)).top
            if not isinstance(condition, Ne):
                self.add(gap, sign)
                self.sums.append((self._terms(larger, smaller), sign))
                self.assumed.add(condition)
            elif known := self.sign(gap, hard=False):
                self.add(gap * known, ">")

    def _unmet(self, equation: Basic) -> bool:
        """Whether nothing, the right side included, has used the name on the left, which can then be replaced."""
        self.value(equation.rhs)
        return equation.lhs not in self.values and equation.lhs != y and equation.lhs.definition is None

    def decide(self, condition: Basic) -> bool | None:
        if condition is true or self.proves(positively(condition), hard=False):
            return True
        return False if self.proves(positively(condition, False), hard=False) else None

    def proves(self, condition: Basic, hard: bool = True) -> bool:
        """Whether the condition follows. Raises `Open` unless every part of it has a real value."""
        if condition in self.assumed:
            return True
        if isinstance(condition, And):
            return all([self.proves(part, hard) for part in condition.args])  # noqa: C419
        if isinstance(condition, Or):
            if condition.has(-oo):
                raise Open("a bet that is not known to be solvent may have no log-wealth")
            return any([self.proves(part, False) for part in condition.args])  # noqa: C419
        if self.one_observation and _solvent(condition):
            return False  # it is about every observation
        larger, smaller, sign = ordered(condition)
        if sign == "==":
            both = (
                (Gt if isinstance(condition, Ne) else Ge)(larger, smaller),
                (Lt if isinstance(condition, Ne) else Le)(larger, smaller),
            )
            return (any if isinstance(condition, Ne) else all)(self.proves(half, hard) for half in both)
        high, low, strict = self.value(larger), self.value(smaller), sign == ">"
        if self.shows((high - low).top, strict, hard=False) or self._by_terms(self._terms(larger, smaller), strict):
            return True
        if not hard:
            return False
        if isinstance(larger, log) and isinstance(smaller, log):
            return self.proves((Gt if strict else Ge)(larger.args[0], smaller.args[0]))
        return self.branch()._by_logarithms(high, low, strict) or self.shows((high - low).top, strict)

    def _by_logarithms(self, high: Ratio, low: Ratio, strict: bool) -> bool:
        if not (self.exponents and self.shows(high.top, True, hard=False) and self.shows(low.top, True, hard=False)):
            return False
        try:
            return self.shows((self.log(high) - self.log(low)).top, strict, hard=False)
        except Open:
            return False

    def _by_terms(self, terms: list[Ratio], strict: bool) -> bool:
        sums: list[tuple[list[Ratio], Sign]] = [([-term for term in terms], ">=" if strict else ">"), *self.sums]
        if not any(term.bottom for parts, _ in sums for term in parts):
            return False
        weights = conflict([(_row(parts), sign) for parts, sign in sums], lambda term: self.monomial_sign(term[0]))
        used = [(sums[position], weight) for position, weight in (weights or {}).items() if weight]
        if not used or any(weight < 0 and sign != "==" for (_, sign), weight in used):
            return False
        scaled = (term.times(fmpq(int(w.numerator), int(w.denominator))) for (parts, _), w in used for term in parts)
        tops: dict[Hashable, Poly] = defaultdict(int)
        for term in scaled:
            tops[term.key[1]] -= term.top
        strictly = any(sign == ">" for (_, sign), _ in used) or any(self._evident(top, True) for top in tops.values())
        return strictly and all(self._evident(top, False) for top in tops.values())


@lru_cache(64)
def _is_positive(prior: Prior) -> bool:
    for side in (lam < 0, lam > 0):
        logic = Logic({})
        logic.assume(build(And, side, prior.lo <= lam, lam <= prior.hi))
        if not logic.proves(prior.density > 0):
            return False
    return True


def _row(terms: list[Ratio]) -> Coefficients:
    row: Coefficients = defaultdict(mpq)
    for term in terms:
        for key, c in term.row.items():
            row[key] += c
    return {key: c for key, c in row.items() if c}
