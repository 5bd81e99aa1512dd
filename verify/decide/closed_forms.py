"""Exact forms of the measured quantities, where a path is simple enough to have them. Only ties need them."""

from typing import Any

from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from verify.decide.normal_form import MAX_DEGREE, ONE, ZERO
from verify.decide.reals import Reals
from verify.decide.terms import Term, Value
from verify.model.game import Prior
from verify.wealth.best import Best
from verify.wealth.path import Path
from verify.wealth.spans import Span, spans

MAX_VALUES = 200  # distinct values in a sum of logarithms
MAX_ROOT_VALUES = 8  # distinct values behind the best bet's equation


def _factor(y: Any) -> Any:
    return fmpq_poly([1, fmpq(-int(y.numerator), int(y.denominator))])


def _coefficients(polynomial: Any) -> list[Any]:
    return [mpq(int(c.p), int(c.q)) for c in polynomial.coeffs()]


def best_bet(found: Best) -> Value | None:
    """An interior best bet is a root of the numerator of f'."""
    path = found.path
    if found.exact is not None:
        return mpq(found.exact)
    if len(path.steps) > MAX_ROOT_VALUES:
        return None
    numerator, denominator = fmpq_poly([]), fmpq_poly([1])
    for y, count in path.steps:
        factor = _factor(y)
        numerator, denominator = numerator * factor + count * factor[1] * denominator, denominator * factor
    return Term("root", tuple(_coefficients(numerator)))


def f(reals: Reals, path: Path, bet: Value) -> Value | None:
    if len(path.steps) > MAX_VALUES:
        return None
    return reals.add(*(reals.mul(mpq(count), reals.log(reals.sub(ONE, reals.mul(bet, y)))) for y, count in path.steps))


def integral(reals: Reals, path: Path, prior: Prior, start: Value, end: Value) -> Term:
    """The integral of W times the prior, for start < end."""
    first, second = (_primitive(reals, path, prior, bet) for bet in (start, end))
    return Term("add", (second, Term("mul", (-ONE, first))), sign=1)


def _primitive(reals: Reals, path: Path, prior: Prior, bet: Value) -> Value:
    """The integral from 0 to a bet, where the prior's two sides spread their mass alike."""
    sides = spans(prior, path.m0)
    if bet == 0:
        return ZERO
    if len(sides) != 2 or any(side.anchor or side.law != sides[0].law for side in sides):
        return Term("opaque", (bet,), name=("primitive", prior))
    masses = [side.share / (sides[0].share + sides[1].share) for side in sides]  # since the whole is 1
    densities = {mass / abs(side.length) for mass, side in zip(masses, sides, strict=True)}
    density = densities.pop() if sides[0].law.flat and len(densities) == 1 else None
    if density and len(path.steps) == 1:
        ((y, count),) = path.steps
        rise = mpq(count + 1)
        return reals.mul(density / (rise * y), reals.sub(ONE, reals.power(reals.sub(ONE, reals.mul(bet, y)), rise)))
    if sum(count for _, count in path.steps) < MAX_DEGREE:
        wealth = fmpq_poly([1])
        for y, count in path.steps:
            wealth *= _factor(y) ** count
        if density:
            terms = enumerate(_coefficients(wealth.integral()))
            return reals.add(*(reals.mul(density * c, reals.power(bet, mpq(k))) for k, c in terms))
        for mass, side in zip(masses, sides, strict=True):
            if bet == side.length:
                return _by_moments(side, mass if bet > 0 else -mass, _coefficients(wealth))
    return Term("opaque", (bet,), name=("primitive", prior))


def _by_moments(side: Span, mass: Any, coefficients: list[Any]) -> Term:
    moments = [ONE, *(Term("opaque", (mpq(k),), name=side.law) for k in range(1, len(coefficients)))]
    terms = (Term("mul", (mass * c * side.length**k, moments[k])) for k, c in enumerate(coefficients))
    return Term("add", tuple(terms))
