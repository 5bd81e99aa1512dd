"""SymPy expressions as rational functions of atoms. Forming one proves that it has a real value."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import reduce
from operator import add
from typing import Any

from flint import arb, fmpq, fmpz
from sympy import Abs, Add, Basic, E, Max, Min, Mul, Piecewise, Pow, Rational, exp, log

from verify.language.unfold import Settings, free_names, unfold, variables_of
from verify.model.game import Mass, Mixed, Prior, f, lam, total, y
from verify.model.symbols import Name, substitute
from verify.prover.facts import Facts
from verify.prover.ratio import ONE, RING, Factor, Open, Poly, Ratio, atoms_of, expand, factored, keyed, number

ZERO = number(0)


def addends(expr: Basic) -> list[tuple[Any, Basic]]:
    """The terms of a sum as written, each with its rational coefficient."""
    if isinstance(expr, Add):
        return [term for part in expr.args for term in addends(part)]
    if isinstance(expr, Mul) and len(expr.args) > 1 and expr.args[0].is_Rational:
        weight, rest = fmpq(expr.args[0].p, expr.args[0].q), expr.args[1:]
        return [(weight * c, term) for c, term in addends(rest[0] if len(rest) == 1 else Mul(*rest))]
    return [(fmpq(1), expr)]


class Scope(Facts):
    """Throughout, `y` is any one observation less m0, or 0; so a fact about it may be summed over the path."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = dict(settings)
        self.values: dict[Basic, Ratio] = {}
        self.exponents: dict[int, Ratio] = {}  # the atoms that are exponentials
        self.moving: set[int] = set()  # the atoms that depend on y
        self.integrable: set[Prior] = set()  # the priors whose antiderivative has been checked
        self.magnitudes: frozenset[Basic] = frozenset()  # x**2 is written |x|**2 for these
        self.one_observation = False  # something was assumed of y that need not hold along the path

    def introduce(self, name: Name) -> None:
        raise NotImplementedError

    def decide(self, condition: Basic) -> bool | None:
        raise NotImplementedError

    def is_positive(self, prior: Prior) -> bool:
        raise NotImplementedError

    def value(self, expr: Basic) -> Ratio:
        if expr not in self.values:
            ratio = self._value(expr)
            self.values[expr] = Ratio.cancelled(self.reduced(ratio.top), ratio.bottom.copy()) if ratio.bottom else ratio
            if isinstance(expr, Name):
                self.introduce(expr)
        return self.values[expr]

    def _value(self, expr: Basic) -> Ratio:
        match expr:
            case Rational():
                return number(fmpq(expr.p, expr.q))
            case Name() if expr.definition is not None:
                return self._abbreviation(expr)
            case Name():
                return self._opaque(expr)[0]
            case Add():
                return reduce(add, map(self.value, expr.args))
            case Mul():
                return self._product(map(self.value, expr.args))
            case Pow() if expr.exp.is_Integer and expr.exp.is_even and expr.base in self.magnitudes:
                return self.power(self.value(Abs(expr.base)), self.value(expr.exp))
            case Pow():
                return self.power(self.value(expr.base), self.value(expr.exp))
            case log() if len(expr.args) == 1:
                return self.log(self.value(expr.args[0]))
            case exp():
                return self.exp(self.value(expr.args[0]))
            case Abs():
                return self._magnitude(self.value(expr.args[0]))
            case Min():
                return reduce(self._least, map(self.value, expr.args))
            case Max():
                return reduce(lambda a, b: a + b - self._least(a, b), map(self.value, expr.args))
            case Piecewise():
                return self._choice(expr.args)
            case f() if y not in free_names(expr):
                return self.value(expr.definition())
            case total():
                return reduce(add, (self._sum(self.value(term)).times(c) for c, term in addends(expr.args[0])))
            case Mass() | Mixed():
                return self._integral(expr)
        if expr is E:
            return Ratio(self.euler(fmpq(1)))
        raise Open(f"{type(expr).__name__} has no real value here")

    def _opaque(self, key: Hashable, *parts: Ratio, ball: arb | None = None) -> tuple[Ratio, int | None]:
        """The atom for a function of `parts`, with its index if it is new."""
        index, new = self.atom((key, *(part.key for part in parts)), ball)
        polys = [poly for part in parts for poly in (part.top, *(factor.poly for factor in part.bottom))]
        if key == y or (key != "sum" and any(map(self._moves, polys))):
            self.moving.add(index)
        return Ratio(RING.gen(index)), index if new else None

    def _abbreviation(self, name: Name) -> Ratio:
        definition = unfold(name, self.settings, keep=[f])
        if variables_of(definition):
            raise Open("a folded name hides a variable")
        meaning, (atom, _) = self.value(definition), self._opaque(name)
        self._keep(atom.top * expand(meaning.bottom) - meaning.top, "==")
        if self.shows(meaning.top, strict=True):
            self._keep(atom.top, ">")
        return atom

    def _moves(self, poly: Poly) -> bool:
        return not self.moving.isdisjoint(atoms_of(poly))

    def _product(self, parts: Iterable[Ratio]) -> Ratio:
        result = number(1)
        for part in parts:
            result *= part
        for factor, power in list(result.bottom.items()):
            if power > 1 and (square := self.reduced(factor.poly**2)) != factor.poly**2 and len(factor.poly) == 1:
                rest = Ratio(result.top, result.bottom - Counter({factor: 2}))
                return self._product([rest, self.inverse(Ratio(square))])
        return Ratio(self.reduced(result.top), result.bottom)

    def _positive_factors(self, poly: Poly, least: int = 2) -> tuple[Any, Counter[Factor]]:
        """`poly` as a number times positive factors; with `least` = 1, non-negative ones."""
        constant, factors = factored(poly)
        result: Counter[Factor] = Counter()
        for factor, power in factors:
            # The whole is nearly always positive, which gives the sign of the last factor.
            settled = factor is factors[-1][0] and power % 2
            guess = (not settled and self.guess(factor)) or (1 if constant > 0 else -1)
            known = guess * self.sign(factor * guess)
            if abs(known) < least:
                raise Open("a denominator, or the argument of a logarithm or root, has no known sign")
            if known < 0:
                constant, factor = constant * (-1) ** power, -factor
            result[keyed(factor)] = int(power)
        return constant, result

    def inverse(self, ratio: Ratio) -> Ratio:
        constant, factors = self._positive_factors(ratio.top)
        if not constant:
            raise Open("division by 0")
        self.denominators |= {factor: factor.poly for factor in factors}
        return Ratio(expand(ratio.bottom) / constant, factors)

    def _powers(self, ratio: Ratio, least: int) -> list[tuple[Poly, int]]:
        """A positive ratio as powers of positive polynomials and whole numbers."""
        constant, factors = self._positive_factors(ratio.top, least)
        if constant <= 0:
            raise Open("the argument of a logarithm or root is not positive")
        wholes = [
            (ONE * p, side * int(k))
            for side, m in ((1, constant.p), (-1, constant.q))
            for p, k in fmpz(m).factor_smooth(6)
        ]
        below = [(factor.poly, -power) for factor, power in ratio.bottom.items()]
        return [*wholes, *((factor.poly, power) for factor, power in factors.items()), *below]

    def power(self, base: Ratio, exponent: Ratio) -> Ratio:
        if not base.top and self.shows(exponent.top, strict=True):
            return ZERO
        k = exponent.top.leading_coefficient() if exponent.top else fmpq(0)
        if exponent.bottom or not exponent.top.is_constant() or k.q > 2 or abs(k) > 32:
            return self.exp(exponent * self.log(base))
        if k.q == 2:
            base = self._product(self.power(self._root(poly), number(power)) for poly, power in self._powers(base, 1))
        return self._product([self.inverse(base) if k < 0 else base] * abs(int(k.p)))

    def _root(self, poly: Poly) -> Ratio:
        ball = self.ball(poly)
        root, index = self._opaque("root", Ratio(poly), ball=None if ball is None else ball.sqrt())
        if index is not None:
            self._keep(root.top, ">" if self.shows(poly, strict=True, hard=False) else ">=")
            self._keep(root.top**2 - poly, "==")
            self.radicands[index] = poly
        return root

    def log(self, ratio: Ratio) -> Ratio:
        return reduce(add, (self._log(poly).times(power) for poly, power in self._powers(ratio, 2)), ZERO)

    def _log(self, poly: Poly) -> Ratio:
        if poly == self.euler(fmpq(1)):
            return number(1)
        for atom in atoms_of(poly) if len(poly) == 1 and poly.leading_coefficient() == 1 else ():
            if atom in self.exponents:
                return self.exponents[atom]
            if atom in self.radicands:
                return number(fmpq(1, 2)) * self.log(Ratio(self.radicands[atom]))
        ball = self.ball(poly)
        result, index = self._opaque("log", Ratio(poly), ball=None if ball is None else ball.log())
        if index is not None:
            self.logs[index] = poly
        return result

    def exp(self, ratio: Ratio) -> Ratio:
        if ratio.bottom:
            return self._exp(ratio)
        parts = []
        for term, c in ratio.top.terms():
            monomial = RING.from_dict({term: 1})
            if c.q > 1 or abs(c) > 32:
                parts.append(self._exp(Ratio(monomial * c)))
            elif monomial.total_degree() == 1 and term.index(1) in self.logs:
                parts.append(self.power(Ratio(self.logs[term.index(1)]), number(c)))
            else:
                parts.append(self.power(self._exp(Ratio(monomial)) if any(term) else self.value(E), number(c)))
        return self._product(parts)

    def _exp(self, ratio: Ratio) -> Ratio:
        ball = None if ratio.bottom else self.ball(ratio.top)
        result, index = self._opaque("exp", ratio, ball=None if ball is None else ball.exp())
        if index is not None:
            self.exponents[index] = ratio
            self._keep(result.top, ">")
        return result

    def _magnitude(self, ratio: Ratio) -> Ratio:
        constant, factors = factored(ratio.top)
        top = ONE * abs(constant)
        for factor, power in factors:
            if ("abs", Ratio(factor).key) not in self.atoms and (known := self.sign(factor, hard=False)):
                top *= (factor if known > 0 else -factor) ** power
                continue
            size, index = self._opaque("abs", Ratio(factor))
            if index is not None:
                for poly in (size.top, size.top - factor, size.top + factor):
                    self._keep(poly, ">=")
                self._keep(size.top**2 - factor**2, "==")
            top *= size.top**power
        if len(factors) > 1:
            self._keep(top - ratio.top, ">=")
            self._keep(top + ratio.top, ">=")
        return Ratio(top, ratio.bottom)

    def _least(self, a: Ratio, b: Ratio) -> Ratio:
        a, b = sorted((a, b), key=lambda ratio: (str(ratio.top), str(expand(ratio.bottom))))
        if ("min", a.key, b.key) not in self.atoms and (known := self.sign((b - a).top, hard=False)):
            return a if known > 0 else b
        least, index = self._opaque("min", a, b)
        if index is not None:
            if all(self.shows(side.top, True, hard=len(side.top) < 4) for side in (a, b)):
                self.add(least.top, ">")
            self.add((a - least).top, ">=")
            self.add((b - least).top, ">=")
        return least

    def _choice(self, options: tuple[Any, ...]) -> Ratio:
        """A definition by cases: the case that applies or, if that is unknown, something between the two values."""
        if not options:
            raise Open("no case applies")
        (first, condition), rest = options[0].args, options[1:]
        applies = self.decide(condition)
        if applies is not None:
            return self.value(first) if applies else self._choice(rest)
        a, b = self.value(first), self._choice(rest)
        choice, index = self._opaque(
            ("choice", condition), a, b, *(self.value(y) for _ in {y} & condition.free_symbols)
        )
        if index is not None:
            least = self._least(a, b)
            self.add((choice - least).top, ">=")
            self.add((a + b - least - choice).top, ">=")
            self.sign(choice.top, hard=False)
        return choice

    def _sum(self, ratio: Ratio) -> Ratio:
        """Sum over the path, pulling out all that does not depend on y."""
        if self.one_observation:
            raise Open("a sum under an assumption about one observation")
        inside = Counter({factor: power for factor, power in ratio.bottom.items() if self._moves(factor.poly)})
        top = ONE * 0
        for term, c in ratio.top.terms():
            moving = RING.from_dict({tuple(k if atom in self.moving else 0 for atom, k in enumerate(term)): 1})
            whole, index = self._opaque("sum", Ratio(moving, inside))
            if index is not None and self._evident(moving, strict=False):
                self._keep(whole.top, ">=")
            top += RING.from_dict({term: c}) / moving * whole.top
        return Ratio(top, ratio.bottom - inside)

    def _integral(self, expr: Basic) -> Ratio:
        """A prior, or the wealth times a prior, is positive almost everywhere on the prior's support."""
        prior, (a, b) = expr.args[0].prior, map(self.value, expr.args[1:])
        known = self.sign((b - a).top)
        a, b = (a, b) if known > 0 else (b, a)
        if not (
            known
            and self.shows((a - self.value(prior.lo)).top, False)
            and self.shows((self.value(prior.hi) - b).top, False)
        ):
            raise Open("the ends of an integral are not known to be in order inside the prior's support")
        if not self.is_positive(prior):
            raise Open("a prior is not known to be positive")
        if not (b - a).top:
            return ZERO
        if isinstance(expr, Mass) and prior in self.integrable:
            start, end = (self.value(substitute(prior.mass_to, {lam: bet})) for bet in expr.args[1:])
            return end - start
        area, _ = self._opaque((type(expr).__name__, prior), a, b)
        self._keep(area.top, ">" if abs(known) == 2 else ">=")
        return area if known > 0 else -area
