"""Exact forms of the measured quantities, where a path is simple enough to have them. Only ties need them."""

from typing import Any

from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from proofs.priors import UNIFORM, Prior
from verify.decide.forms import MAX_DEGREE, ONE, ZERO
from verify.decide.reals import Reals
from verify.decide.terms import Term, Value
from verify.wealth.best import Best
from verify.wealth.formula import support_ends
from verify.wealth.path import Path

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
    """The integral from 0 to a bet."""
    if bet == 0:
        return ZERO
    density = mpq(path.m0 * (1 - path.m0))
    if prior is UNIFORM and len(path.steps) == 1:
        ((y, count),) = path.steps
        rise = mpq(count + 1)
        return reals.mul(density / (rise * y), reals.sub(ONE, reals.power(reals.sub(ONE, reals.mul(bet, y)), rise)))
    if sum(count for _, count in path.steps) < MAX_DEGREE:
        wealth = fmpq_poly([1])
        for y, count in path.steps:
            wealth *= _factor(y) ** count
        if prior is UNIFORM:
            terms = enumerate(_coefficients(wealth.integral()))
            return reals.add(*(reals.mul(density * c, reals.power(bet, mpq(k))) for k, c in terms))
        if bet in support_ends(prior, path.m0):
            # Each side of a Robbins prior has half the mass, and the same moments of |lam| over its end.
            half = mpq(1 if bet > 0 else -1, 2)
            moments = [ONE, *(Term("opaque", (mpq(k),), name="moment") for k in range(1, wealth.degree() + 1))]
            terms = enumerate(_coefficients(wealth))
            return Term("add", tuple(Term("mul", (half * c * bet**k, moments[k])) for k, c in terms))
    return Term("opaque", (bet,), name=f"primitive_{prior.name}")
