"""The bounds that a hypothesis puts on one name. They place the cases; the hypothesis is still checked on each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy
from sympy import Abs, Add, Basic, Mul, Pow, evaluate, exp, log

from verify.model.symbols import Variable
from verify.search.screen import contains, is_constant


@dataclass(frozen=True)
class Bound:
    """The name is at most `value` if `upper`, else at least that. Each negative one of `flips` turns this round."""

    condition: Basic
    value: Basic
    upper: bool
    strict: bool
    flips: tuple[Basic, ...] = ()


@lru_cache(maxsize=10_000)
def bounds_on(name: Basic, condition: Basic) -> Sequence[Bound]:
    """Undo, step by step, the side that holds `name`. Nothing is found if it stands on both sides."""
    if not isinstance(condition, sympy.Rel) or condition.rel_op == "!=":
        return []
    mine, other, sign = condition.lhs, condition.rhs, condition.rel_op
    if contains(other, name):
        mine, other, sign = other, mine, sign.translate(str.maketrans("<>", "><"))
    if contains(other, name) or not contains(mine, name):
        return []
    ways = (False, True) if sign == "==" else (sign[0] == "<",)
    with evaluate(False):
        return [bound for upper in ways for bound in _undo(name, mine, Bound(condition, other, upper, len(sign) == 1))]


def _undo(name: Basic, side: Basic, bound: Bound) -> Iterator[Bound]:
    if side == name:
        yield bound
        return
    inner = [arg for arg in side.args if contains(arg, name)]
    others = [arg for arg in side.args if not contains(arg, name)]
    value, steps = bound.value, []
    if isinstance(side, sympy.Max | sympy.Min) and bound.upper == isinstance(side, sympy.Max) and not bound.flips:
        for part in inner:
            yield from _undo(name, part, bound)
    if len(inner) != 1:
        return
    match side:
        case Add():
            steps = [replace(bound, value=Add(value, Mul(-1, Add(*others))))]
        case Mul():
            factor = Mul(*others)
            steps = [replace(bound, value=Mul(value, Pow(factor, -1)))]
            if is_constant(factor) and factor.is_Rational:
                steps = [replace(steps[0], upper=bound.upper == (factor.p > 0))]
            else:
                steps = [replace(steps[0], flips=(*bound.flips, factor))]
        case log():
            steps = [replace(bound, value=exp(value))]
        case exp():
            steps = [replace(bound, value=log(value))]
        case Abs() if bound.upper and not bound.flips:
            steps = [bound, replace(bound, value=Mul(-1, value), upper=False)]
        case Pow() if side.exp == -1 and inner == [name] and _positive(name):
            # With a right side that is not positive, there is no bound: the log makes it undefined.
            inverse = exp(Mul(-1, value.args[-1])) if isinstance(value, exp) else Pow(exp(log(value)), -1)
            steps = [replace(bound, value=inverse, upper=not bound.upper)]
    for step in steps:
        yield from _undo(name, inner[0], step)


def _positive(name: Basic) -> bool:
    return isinstance(name, Variable) and any(part.rel_op == ">" and part.args == (name, 0) for part in name.domain)
