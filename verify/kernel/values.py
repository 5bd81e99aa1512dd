"""Terms as rational functions of atoms. Forming one shows that the term has a real value."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import reduce
from math import comb
from operator import add
from typing import Any

from flint import arb, fmpq, fmpz

from verify.kernel.facts import ANY, POSITIVE, RELATIONS, Factors, Facts
from verify.kernel.ratio import ONE, RING, Poly, Ratio, atoms_of, expand, factored, monomial, number, read, terms_of
from verify.kernel.terms import NUMBER, Open, Term, denial, exactly, factor, names, substitute

WEAK = RELATIONS[">="]


class Unsigned(Open):
    """Its first argument is a factor of a denominator, or under a logarithm or a root, whose sign is not known."""


def addends(term: Term, weight: Any = 1) -> list[tuple[Any, Term]]:
    """The parts of a sum as written, each with its rational coefficient."""
    match term:
        case ("+", *parts):
            return [pair for part in parts for pair in addends(part, weight)]
        case ("*", c, first, *rest) if isinstance(c, NUMBER):
            return addends(("*", first, *rest) if rest else first, weight * exactly(c))
    return [(weight, term)]


def is_wide(base: Ratio, k: Any) -> bool:
    """Whether the power is too long to multiply out."""
    return bool(abs(k) > 32 or (abs(k) > 1 and comb(len(base.top) + abs(int(k.numerator)), len(base.top)) > 20_000))


class Values(Facts):
    """Throughout, `y` is any one observation less m0, or 0; so a fact about it may be summed over the path."""

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[Term, Ratio] = {}
        self.logs: dict[int, Poly] = {}  # the atoms that are logarithms
        self.exponents: dict[int, Ratio] = {}  # those that are exponentials
        self.moving: set[int] = set()  # those that depend on y
        self.priors: dict[Term, bool] = {}  # shown to be densities; each with whether its antiderivative is in use
        self.magnitudes: set[Term] = set()  # x**2 is written |x|**2 for these
        self.one_observation = False  # something is assumed of y that need not hold along the path

    def holds(self, condition: Term, needed: bool = True) -> bool:
        raise NotImplementedError

    def value(self, term: Term) -> Ratio:
        if term not in self.values:
            ratio = self._value(term)
            self.values[term] = Ratio.cancelled(self.reduced(ratio.top), ratio.bottom.copy()) if ratio.bottom else ratio
        return self.values[term]

    def _value(self, term: Term) -> Ratio:
        match term:
            case str() | ("best", _, _):
                return self.unknown(term, moving="y" in names(term))
            case ("+", *parts):
                return reduce(add, map(self.value, parts))
            case ("*", *parts):
                return self._product(list(map(self.value, parts)))
            case ("^", a, b):
                even = isinstance(b, NUMBER) and b % 2 == 0 and a in self.magnitudes
                return self._power(self.value(("abs", a) if even else a), self.value(b))
            case ("ln", a):
                return self._log(self.value(a))
            case ("exp", a):
                return self._exp(self.value(a))
            case ("pi",):
                return self.unknown(term, ball=arb.pi())
            case ("abs", a):
                return self._magnitude(self.value(a))
            case ("min" | "max" as kind, a, b):
                least = self._least(self.value(a), self.value(b))
                return least if kind == "min" else self.value(a) + self.value(b) - least
            case ("if", condition, a, b):
                return self._choice(condition, a, b)
            case ("f", bet):
                return self.value(("sum", ("ln", factor(bet))))
            case ("sum", a):
                return reduce(add, map(self._sum, [self.value(part).times(c) for c, part in addends(a)]))
            case ("bell", a, b):
                return self.unknown("bell", self.value(a), self.value(b))
            case ("mass" | "mixed" as kind, prior, a, b):
                return self._integral(kind, prior, a, b)
        if isinstance(term, NUMBER):
            return number(exactly(term))
        raise Open("a part of the claim is infinite, or of a kind that no rule covers")

    def unknown(self, kind: Hashable, *parts: Ratio, ball: arb | None = None, moving: bool = False) -> Ratio:
        """The atom for a function of `parts`."""
        atom = self.atom((kind, *(part.key for part in parts)), ball)
        if moving or (
            kind != "sum" and any(self._moves(poly) for p in parts for poly in (p.top, *map(read, p.bottom)))
        ):
            self.moving.add(atom)
        return Ratio(RING.gen(atom))

    def _moves(self, poly: Poly) -> bool:
        return not self.moving.isdisjoint(atoms_of(poly))

    def _product(self, parts: Iterable[Ratio]) -> Ratio:
        result = reduce(Ratio.__mul__, parts, number(1))
        for text, power in result.bottom.items():
            if power > 1 and len(root := read(text)) == 1 and (square := self.reduced(root**2)) != root**2:
                rest = Ratio(result.top, result.bottom - Counter({text: 2}))
                return self._product([rest, self._inverse(Ratio(square))])
        return Ratio(self.reduced(result.top), result.bottom)

    def _positive_factors(self, poly: Poly, relation: str = ">") -> tuple[Any, Counter[str]]:
        """`poly` as a number times factors that stand in this relation to 0."""
        constant, factors = factored(poly)
        result: Counter[str] = Counter()
        for part, power in factors:
            way = 1 if constant > 0 else -1
            if (
                not self.sign(part * way) <= RELATIONS[relation]
                and not self.possible(part * (way := -way)) <= RELATIONS[relation]
            ):
                raise Unsigned(part)
            constant, result[str(part * way)] = constant * way**power, power
        return constant, result

    def _inverse(self, ratio: Ratio) -> Ratio:
        constant, factors = self._positive_factors(ratio.top)
        if not constant:
            raise Open("a division by 0")
        return Ratio(expand(ratio.bottom) / constant, factors)

    def _powers(self, ratio: Ratio, relation: str) -> list[tuple[Poly, int]]:
        """As powers of whole numbers, and of polynomials that stand in this relation to 0."""
        constant, factors = self._positive_factors(ratio.top, relation)
        if constant <= 0:
            raise Open("the argument of a logarithm or a root is not positive")
        sides = ((1, constant.p), (-1, constant.q))
        wholes = [(ONE * p, side * int(k)) for side, m in sides for p, k in fmpz(m).factor_smooth(6)]
        return wholes + [
            (read(part), side * k) for side, m in ((1, factors), (-1, ratio.bottom)) for part, k in m.items()
        ]

    def _power(self, base: Ratio, exponent: Ratio) -> Ratio:
        if not base.top and self.shows(exponent.top, ">"):
            return base
        k = exponent.top.leading_coefficient() if exponent.top else fmpq(0)
        if exponent.bottom or not exponent.top.is_constant() or k.q > 2 or is_wide(base, k):
            return self._exp(exponent * self._log(base))
        if k.q == 2:
            base = self._product(self._power(self._root(poly), number(p)) for poly, p in self._powers(base, ">="))
        return self._product([self._inverse(base) if k < 0 else base] * abs(int(k.p)))

    def _root(self, poly: Poly) -> Ratio:
        root = self.unknown("root", Ratio(poly), ball=None if (ball := self.ball(poly)) is None else ball.sqrt())
        self.record(root.top, self.possible(poly))
        self.radicands[atoms_of(root.top)[0]] = poly
        return root

    def _log(self, ratio: Ratio) -> Ratio:
        return reduce(add, (self._log_of_factor(poly).times(k) for poly, k in self._powers(ratio, ">")), number(0))

    def _log_of_factor(self, poly: Poly) -> Ratio:
        for atom in atoms_of(poly):
            if poly == RING.gen(atom) and atom in self.exponents:
                return self.exponents[atom]
            if poly == RING.gen(atom) and atom in self.radicands:
                self.record(self.radicands[atom], POSITIVE)
                return self._log(Ratio(self.radicands[atom])).times(fmpq(1, 2))
        result = self.unknown("ln", Ratio(poly), ball=None if (ball := self.ball(poly)) is None else ball.log())
        self.logs[atoms_of(result.top)[0]] = poly
        return result

    def _exp(self, ratio: Ratio) -> Ratio:
        if ratio.bottom:
            return self._exp_of_term(ratio)
        parts = []
        for c, powers in terms_of(ratio.top):
            if c.q > 1 or abs(c) > 32:
                parts.append(self._power(self._exp_of_term(Ratio(monomial(powers) * abs(c))), number(c / abs(c))))
            elif len(powers) == 1 and powers[0][1] == 1 and powers[0][0] in self.logs:
                parts.append(self._power(Ratio(self.logs[powers[0][0]]), number(c)))
            else:
                parts.append(self._power(self._exp_of_term(Ratio(monomial(powers))), number(c)))
        return self._product(parts)

    def _exp_of_term(self, ratio: Ratio) -> Ratio:
        top, bottom = self.ball(ratio.top), self.ball(expand(ratio.bottom))
        result = self.unknown("exp", ratio, ball=None if top is None or bottom is None else (top / bottom).exp())
        self.exponents[atoms_of(result.top)[0]] = ratio
        self.record(result.top, POSITIVE)
        return result

    def _magnitude(self, ratio: Ratio) -> Ratio:
        constant, factors = factored(ratio.top)
        signs = [None if ("abs", Ratio(part).key) in self.atoms else self.sign(part, False) for part, _ in factors]
        if len(factors) > 1 and ANY in signs and not (whole := self.possible(ratio.top)) >= RELATIONS["!="]:
            return ratio.times(-1 if -1 in whole else 1)
        top = ONE * abs(constant)
        for (part, power), known in zip(factors, signs, strict=True):
            if known is not None and not known >= RELATIONS["!="]:
                top *= (-part if -1 in known else part) ** power
                continue
            size = self.unknown("abs", Ratio(part)).top
            for poly in (size, size - part, size + part):
                self.record(poly, WEAK)
            self.record(size**2 - part**2, RELATIONS["=="])
            top *= size**power
        for side in (1, -1) if len(factors) > 1 else ():
            self.record(top + side * ratio.top, WEAK)
        return Ratio(top, ratio.bottom)

    def _least(self, a: Ratio, b: Ratio) -> Ratio:
        a, b = sorted((a, b), key=lambda ratio: (str(ratio.top), str(expand(ratio.bottom))))
        if ("min", a.key, b.key) not in self.atoms and not (gap := self.sign((b - a).top, False)) >= RELATIONS["!="]:
            return b if -1 in gap else a
        signs = [self.sign(side.top, len(side.top) < 4) for side in (a, b)]
        least = self.unknown("min", a, b)
        self.record(least.top, frozenset(min(first, second) for first in signs[0] for second in signs[1]))
        for side in (a, b):
            self.record((side - least).top, WEAK)
        return least

    def _choice(self, condition: Term, first: Term, second: Term) -> Ratio:
        """The case that applies or, if that is unknown, something between the two values."""
        for applies, branch in ((condition, first), (denial(condition), second)):
            if self.holds(applies, False):
                return self.value(branch)
        least = self._least(a := self.value(first), b := self.value(second))
        choice = self.unknown(("if", condition), a, b, moving="y" in names(condition))
        self.record(choice.top, self.possible(a.top) | self.possible(b.top))
        self.record((choice - least).top, WEAK)
        self.record((a + b - least - choice).top, WEAK)
        return choice

    def _sum(self, ratio: Ratio) -> Ratio:
        """Over the path, with all that does not depend on y pulled out."""
        if self.one_observation:
            raise Open("a sum stands under an assumption about one observation")
        inside = Counter({part: power for part, power in ratio.bottom.items() if self._moves(read(part))})
        top = ONE * 0
        for c, powers in terms_of(ratio.top):
            moving = monomial([pair for pair in powers if pair[0] in self.moving])
            whole = self.unknown("sum", Ratio(moving, inside)).top
            if self.possible(moving) <= WEAK:
                self.record(whole, WEAK)
            top += c * monomial(powers) / moving * whole
        return Ratio(top, ratio.bottom - inside)

    def _integral(self, kind: str, prior: Term, start: Term, end: Term) -> Ratio:
        """A prior, or the wealth times a prior, is positive almost everywhere on the prior's support."""
        length = self.sign(((b := self.value(end)) - (a := self.value(start))).top)
        first, last = (end, start) if -1 in length else (start, end)
        if length >= RELATIONS["!="] or not self.holds(("and", (">=", first, prior[1]), (">=", prior[2], last))):
            raise Open("the ends of an integral are not known to be in order inside the prior's support")
        if prior not in self.priors:
            raise Open("a prior is not known to be positive")
        if not (b - a).top:
            return number(0)
        if kind == "mass" and self.priors[prior]:
            return self.value(substitute(prior[4], {"lam": end})) - self.value(substitute(prior[4], {"lam": start}))
        area = self.unknown((kind, prior), self.value(first), self.value(last))
        self.record(area.top, frozenset(map(abs, length)))
        return area.times(-1 if -1 in length else 1)

    def rule_logarithm(self, factors: Factors) -> None:
        """A product of powers of positive numbers exceeds 1 just where the sum of their logarithms exceeds 0."""
        logs, product = self.logarithm(factors)
        signs = self.possible(logs) & self.possible(product)
        self.record(logs, signs)
        self.record(product, signs)

    def logarithm(self, factors: Factors) -> tuple[Poly, Poly]:
        """Polynomials with the signs of that sum, and of that product less 1."""
        if not all(type(power) is int and abs(power) <= 200 for _, power in factors):
            raise Open("a power must be a small whole number")
        logs, sides = number(0), {True: ONE, False: ONE}
        for text, power in factors:
            if not set(atoms_of(read(text))) <= set(self.atoms.values()):
                raise Open("a polynomial holds an atom that does not exist")
            logs += self._log(Ratio(read(text))).times(power)
            sides[power > 0] *= read(text) ** abs(power)
        return logs.top, sides[True] - sides[False]
