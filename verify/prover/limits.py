"""Limits, found twice: by the checker from the leading term, and by SymPy."""

from fractions import Fraction
from functools import cache

from sympy import (
    Abs,
    Add,
    Basic,
    Dummy,
    E,
    Eq,
    Expr,
    Gt,
    Integer,
    Limit,
    Lt,
    Mul,
    Pow,
    Rational,
    evaluate,
    limit,
    log,
    oo,
)

from verify.calculus.precision import arb_precision
from verify.language.unfold import Settings, unfold
from verify.model.claim import Claim
from verify.model.game import m0, y
from verify.model.symbols import Variable
from verify.prover.logic import Logic
from verify.prover.ratio import Open

Growth = tuple[Fraction, ...]  # the powers of x, ln x, ln ln x and so on, which compare as their products grow
_CONSTANT: Growth = (Fraction(0),) * 6


def stated_limit(claim: Claim, settings: Settings) -> tuple[Limit, Expr]:
    """The sides of `Limit(...) == value`, in variables that the hypothesis makes positive."""
    states = unfold(claim.states, settings)
    if not (isinstance(states, Eq) and isinstance(states.lhs, Limit)):
        raise Open("a limit must stand alone on the left of an equation")
    expr, variable, _, _ = states.lhs.args
    positive = {part.lhs for part in claim.hypothesis if isinstance(part, Gt) and part.rhs == 0}
    if not expr.free_symbols <= {name for name in positive | {variable} if isinstance(name, Variable)} - {y, m0}:
        raise Open("a limit may hold positive variables only")
    return states.lhs, states.rhs


def leading_limit(claim: Claim, settings: Settings) -> Expr:
    """The limit on the claim's left side, if its leading term shows one that is rational or infinite.

    SymPy does not mind a complex value, or a term that cancels for some value of a parameter, and it can
    mistake the sign of a constant such as ln(1 + 10^-20) - 10^-21.
    """
    expr, variable, point, _ = stated_limit(claim, settings)[0].args
    return family_limit(expr, variable, point, settings)


def family_limit(expr: Expr, variable: Basic, point: Expr, settings: Settings) -> Expr:
    """Every other symbol is positive."""
    if point != oo:
        raise Open("a limit must be at infinity")
    with arb_precision(192), evaluate(False):
        logic = Logic(settings)
        for name in sorted(expr.free_symbols - {variable}, key=str):
            logic.assume(Gt(name, 0))
        return limit_at_infinity(expr, variable, logic)


def limit_at_infinity(expr: Expr, variable: Basic, logic: Logic) -> Expr:
    size, order = _leading(expr, variable, logic)
    ratio = logic.value(size)
    if order < _CONSTANT or (order == _CONSTANT and not ratio.top):
        return Integer(0)
    if order == _CONSTANT and ratio.top.is_constant() and not ratio.bottom:
        return Rational(str(ratio.top))
    for sign, infinity in ((Gt, oo), (Lt, -oo)):
        if order > _CONSTANT and logic.proves(sign(size, 0)):
            return infinity
    raise Open("the leading term shows no rational or infinite limit")


def _leading(expr: Expr, variable: Basic, logic: Logic) -> tuple[Expr, Growth]:
    """c and g, where `expr` is real for a large x and equals (c + o(1)) g(x). c is real, and may be 0."""
    if expr == variable:
        return Integer(1), _unit(0)
    if expr.is_Symbol or expr.is_Rational or expr is E:
        return expr, _CONSTANT
    parts = [_leading(part, variable, logic) for part in expr.args]
    sizes, orders = [size for size, _ in parts], [order for _, order in parts]
    if expr.is_Add:
        return Add(*(size for size, order in parts if order == max(orders))), max(orders)
    if expr.is_Mul:
        return Mul(*sizes), tuple(sum(powers, Fraction(0)) for powers in zip(*orders, strict=True))
    if isinstance(expr, Abs):
        return Abs(sizes[0]), orders[0]
    if (
        expr.is_Pow
        and (k := expr.exp).is_Rational
        and ((k.is_Integer and (k.p > 0 or logic.proves(Lt(sizes[0], 0)))) or logic.proves(Gt(sizes[0], 0)))
    ):
        return Pow(sizes[0], k), tuple(power * Fraction(k.p, k.q) for power in orders[0])
    if isinstance(expr, log) and len(sizes) == 1 and logic.proves(Gt(sizes[0], 0)):
        if orders[0] == _CONSTANT:
            return log(sizes[0]), _CONSTANT
        for place, power in enumerate(orders[0][:-1]):
            if power:
                return Rational(power.numerator, power.denominator), _unit(place + 1)
    raise Open("a limit needs positive denominators, logarithms and roots")


def _unit(place: int) -> Growth:
    return tuple(Fraction(k == place) for k in range(len(_CONSTANT)))


@cache
def limit_of(expr: Expr, variable: Basic, point: Expr, side: str) -> Expr:
    """Every symbol is taken to be positive."""
    with evaluate(True):
        names = sorted(expr.free_symbols | {variable}, key=str)
        dummies = {name: Dummy(name.name, positive=True) for name in names}
        return limit(expr.xreplace(dummies).doit(), dummies[variable], point.doit(), side)
