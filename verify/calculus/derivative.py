"""Derivatives by the textbook's rules. SymPy's own would simplify, and guess the signs of constants."""

from functools import lru_cache

from sympy import Add, Basic, Mul, Pow, Rational, S, evaluate, exp, log

from verify.errors import InputError


def _sum(*terms: Basic) -> Basic:
    return Add(*(term for term in terms if term is not S.Zero))


def _product(*factors: Basic) -> Basic:
    return S.Zero if any(factor is S.Zero for factor in factors) else Mul(*(f for f in factors if f is not S.One))


@lru_cache(4096)
def derivative(expr: Basic, variable: Basic) -> Basic:
    """It is right wherever both it and `expr` have values."""
    if not expr.has(variable):
        return S.Zero
    if expr == variable:
        return S.One
    args, rates = expr.args, [derivative(arg, variable) for arg in expr.args]
    with evaluate(False):
        match expr:
            case Add():
                return _sum(*rates)
            case Mul():
                return _sum(*(_product(*args[:k], rate, *args[k + 1 :]) for k, rate in enumerate(rates)))
            case exp():
                return _product(expr, rates[-1])
            case log() if len(args) == 1:
                return _product(rates[0], Pow(args[0], -1))
            case Pow() if expr.exp.is_Rational:
                return _product(expr.exp, Pow(expr.base, Rational(expr.exp.p - expr.exp.q, expr.exp.q)), rates[0])
            case Pow():
                by_base = _product(expr.exp, rates[0], Pow(expr.base, -1))
                return _product(expr, _sum(_product(rates[1], log(expr.base)), by_base))
    raise InputError(f"{type(expr).__name__} has no derivative in {variable}")
