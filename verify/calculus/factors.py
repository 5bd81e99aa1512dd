"""A formula near t = 0 as a power of t times other factors, with what cancels there taken out exactly."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from sympy import Add, Basic, Mul, Pow, Rational, evaluate, log, sstr

from verify.calculus.polynomials import NotRational, factored
from verify.model.symbols import Name, rebuilt

T = Name("t", "t", "the distance from a piece's anchor, as a share of its length")
U = Name("ln t", r"\ln t")


def number(value: Fraction | int) -> Basic:
    return Rational(value.numerator, value.denominator)


@dataclass(frozen=True)
class Product:
    """coefficient * T**power * the product of the factors' whole powers."""

    coefficient: Fraction = Fraction(1)
    power: Fraction = Fraction(0)
    factors: dict[Basic, int] = field(default_factory=dict, hash=False)

    def __mul__(self, other: Product) -> Product:
        factors = Counter(self.factors)
        factors.update(other.factors)
        kept = {factor: power for factor, power in factors.items() if power}
        return Product(self.coefficient * other.coefficient, self.power + other.power, kept)

    def __pow__(self, k: int) -> Product:
        return Product(self.coefficient**k, self.power * k, {base: p * k for base, p in self.factors.items() if k})

    def without(self, power: Fraction = Fraction(0)) -> Basic:
        """The formula, divided by that power of T."""
        parts: dict[Basic, Fraction | int] = {
            T: self.power - power,
            **dict(sorted(self.factors.items(), key=lambda pair: len(self.factors) > 1 and _spelling(pair[0]))),
        }
        with evaluate(False):
            powers = [base if k == 1 else Pow(base, number(k)) for base, k in parts.items() if k]
            return Mul(*[number(self.coefficient)] * (self.coefficient != 1), *powers)


@lru_cache(4096)
def _spelling(expr: Basic) -> str:
    return str(sstr(expr, order="none"))


def moves(expr: Basic) -> bool:
    return bool(expr.has(T, U))


@lru_cache(4096)
def product_of(expr: Basic) -> Product:
    """For T > 0, wherever the formula has a value. Each logarithm gives up its part in U."""
    if expr.is_Rational or expr == T:
        return Product(Fraction(expr.p, expr.q)) if expr.is_Rational else Product(power=Fraction(1))
    with evaluate(False):
        if expr.is_Mul:
            result = Product()
            for factor in expr.args:
                result *= product_of(factor)
            return result
        if expr.is_Add:
            return _of_sum(expr)
        if expr.is_Pow and (base := product_of(expr.base)).coefficient:
            return _of_power(base, product_of(expr.exp))
        if isinstance(expr, log) and (inner := product_of(expr.args[0])).power:
            return Product(factors={log(inner.without(inner.power)) + number(inner.power) * U: 1})
        return Product(factors={tidy(expr) if expr.args else expr: 1})


def _of_power(base: Product, exponent: Product) -> Product:
    rest = base.without(base.power)
    if exponent.factors or exponent.power:
        parts = [Pow(T, (exponent * Product(base.power)).without())] * bool(base.power)
        return Product(factors=dict.fromkeys(parts + [Pow(rest, exponent.without())] * (rest != 1), 1))
    if (k := exponent.coefficient).denominator == 1:
        return base ** int(k)
    return Product(Fraction(1), base.power * k, {Pow(rest, number(k)): 1} if rest != 1 else {})


def tidy(node: Basic) -> Basic:
    """With each number inside it in this form."""
    with evaluate(False):
        return rebuilt(node, lambda part: product_of(part).without() if hasattr(part, "as_coeff_Mul") else tidy(part))


def _of_sum(expr: Basic) -> Product:
    try:
        coefficient, factors = factored(expr, lambda atom: atom == T or not moves(atom))
    except NotRational:
        terms = [term for term in map(product_of, expr.args) if term.coefficient]
        least = min((term.power for term in terms), default=Fraction(0))
        return Product(Fraction(bool(terms)), least, {Add(*(term.without(least) for term in terms)): 1})
    result = Product(coefficient)
    for factor, power in factors:
        result *= (Product(factors={factor: 1}) if factor.is_Add else product_of(factor)) ** power
    return result
