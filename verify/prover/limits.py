"""Limits. The checker reduces an expression to its leading term, and SymPy takes the limit."""

from functools import cache

from sympy import Abs, Add, Basic, Dummy, E, Eq, Expr, Gt, Integer, Limit, Mul, evaluate, limit, log, oo

from proofs.claim import Claim
from proofs.notation import VARIABLES
from verify.language.unfold import Settings, unfold
from verify.prover.ratio import Open

Order = tuple[Expr, ...]  # the powers of x, ln x, ln ln x and so on, which compare as their products grow
_CONSTANT: Order = (Integer(0),) * 6


def stated_limit(claim: Claim, settings: Settings) -> tuple[Limit, Expr]:
    """The sides of `Limit(...) == value`, in variables that the hypothesis makes positive."""
    states = unfold(claim.states, settings)
    if not (isinstance(states, Eq) and isinstance(states.lhs, Limit)):
        raise Open("a limit must stand alone on the left of an equation")
    expr, variable, _, _ = states.lhs.args
    positive = {part.lhs for part in claim.hypothesis if isinstance(part, Gt) and part.rhs == 0}
    if not expr.free_symbols <= (positive | {variable}) & set(VARIABLES):
        raise Open("a limit may hold positive variables only")
    return states.lhs, states.rhs


def prove_limit(claim: Claim, settings: Settings) -> None:
    """SymPy alone neither minds a complex value nor notices a term that cancels for some value of a parameter."""
    left, stated = stated_limit(claim, settings)
    expr, variable, point, _ = left.args
    if point != oo or not (stated.is_Rational or stated in (oo, -oo)):
        raise Open("a limit must be at infinity, and be rational or infinite")
    with evaluate(True):
        size, order = _leading(expr, variable, {name: Dummy(positive=True) for name in expr.free_symbols})
        if order > _CONSTANT:
            size = Integer(1) if size.is_positive else Integer(-1) if size.is_negative else None
        scale, growth = (x := Dummy(positive=True)), Integer(1)
        for power in order[: 1 + _first(order)]:  # the later, slower factors cannot change the limit
            scale, growth = log(scale), scale**power
        if size is None or size * limit(growth, x, oo) != stated:
            raise Open("the leading term does not have this limit")


def _leading(expr: Expr, variable: Basic, positive: dict[Basic, Dummy]) -> tuple[Expr, Order]:
    """c and g, where `expr` is real for a large x and equals (c + o(1)) g(x). c is real, and may be 0."""
    if expr == variable:
        return Integer(1), _unit(0)
    if expr.is_Symbol or expr.is_Rational or expr is E:
        return positive.get(expr, expr), _CONSTANT
    sizes, orders = (
        zip(*(_leading(part, variable, positive) for part in expr.args), strict=True) if expr.args else ((), ())
    )
    if expr.is_Add:
        top = max(orders)
        return Add(*(size for size, order in zip(sizes, orders, strict=True) if order == top)).expand(), top
    if expr.is_Mul:
        return Mul(*sizes), tuple(map(sum, zip(*orders, strict=True)))
    if isinstance(expr, Abs):
        return Abs(sizes[0]), orders[0]
    if expr.is_Pow and expr.exp.is_Rational and (sizes[0].is_positive or (expr.exp.is_Integer and expr.exp.p > 0)):
        return sizes[0] ** expr.exp, tuple(power * expr.exp for power in orders[0])
    if isinstance(expr, log) and len(sizes) == 1 and sizes[0].is_positive:
        if orders[0] == _CONSTANT:
            return log(sizes[0]), _CONSTANT
        if (place := _first(orders[0])) + 1 < len(_CONSTANT):
            return orders[0][place], _unit(place + 1)
    raise Open("a limit needs plainly positive denominators, logarithms and roots")


def _unit(place: int) -> Order:
    return tuple(Integer(int(k == place)) for k in range(len(_CONSTANT)))


def _first(order: Order) -> int:
    return next((place for place, power in enumerate(order) if power), 0)


@cache
def limit_of(expr: Expr, variable: Basic, point: Expr, side: str, real: frozenset[Basic] = frozenset()) -> Expr:
    """Every symbol is taken to be positive, except those that are merely `real`."""
    with evaluate(True):
        names = sorted(expr.free_symbols | {variable}, key=str)
        dummies = {name: Dummy(name.name, **{"real" if name in real else "positive": True}) for name in names}
        return limit(expr.xreplace(dummies).doit(), dummies[variable], point.doit(), side)
