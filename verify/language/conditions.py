"""The logic of a hypothesis: its parts, its form without `not`, and whether it allows the empty path."""

from functools import lru_cache
from operator import eq, ge, gt, le, lt

from sympy import And, Basic, Eq, Ge, Gt, Le, Lt, Ne, Not, Or, evaluate

from verify.language.sizes import value_at
from verify.model.game import n
from verify.model.symbols import build

_OPPOSITE = {Eq: Ne, Ne: Eq, Ge: Lt, Lt: Ge, Gt: Le, Le: Gt, And: Or, Or: And}
_TESTS = {Eq: eq, Ge: ge, Gt: gt, Le: le, Lt: lt}


def operands(expr: Basic, kind: type[Basic]) -> list[Basic]:
    """The parts of a product or a conjunction, however it is nested."""
    return [part for arg in expr.args for part in operands(arg, kind)] if isinstance(expr, kind) else [expr]


def conjuncts(condition: Basic) -> list[Basic]:
    return operands(condition, And)


@lru_cache(20_000)
def positively(condition: Basic, truth: bool = True) -> Basic:
    """The condition, or its opposite, with `Not` before nothing but a name."""
    if isinstance(condition, Not):
        return positively(condition.args[0], not truth)
    with evaluate(False):
        if type(condition) not in _OPPOSITE:
            return condition if truth else Not(condition)
        parts = condition.args if condition.is_Relational else [positively(part, truth) for part in condition.args]
        return build(type(condition) if truth else _OPPOSITE[type(condition)], *parts)


@lru_cache(20_000)
def allows_empty(condition: Basic) -> bool:
    """Whether it allows n = 0 in so many words, as n >= 0, n == 0 and n < 1 do, and n <= 5 does not."""
    condition = positively(condition)
    if isinstance(condition, And | Or):
        return any(map(allows_empty, condition.args))
    if type(condition) not in _TESTS or condition.free_symbols != {n}:
        return False

    def true_at(length: int) -> bool:
        sides = [value_at(side, {n: length}) for side in condition.args]
        return None not in sides and bool(_TESTS[type(condition)](*sides))

    return true_at(0) and (isinstance(condition, Eq) or condition.gts.has(n) or not true_at(1))
