"""Limits, which SymPy takes."""

from functools import cache

from sympy import Abs, Basic, Dummy, E, Eq, Expr, Gt, Limit, evaluate, limit, log, oo

from proofs.claim import Claim
from proofs.notation import VARIABLES
from verify.language.unfold import Settings, unfold
from verify.prover.ratio import Open

_REAL, _POSITIVE, _GROWING = 1, 2, 3  # each implies those before it; the last is "tends to infinity"


def both_sides(claim: Claim, settings: Settings) -> tuple[Expr, Expr]:
    """Of `Limit(expr, x, oo) == value`, in variables that the hypothesis makes positive: what is found, and `value`."""
    states = unfold(claim.states, settings)
    if not (isinstance(states, Eq) and isinstance(states.lhs, Limit)):
        raise Open("a limit must stand alone on the left of an equation")
    expr, variable, point, side = states.lhs.args
    positive = {part.lhs for part in claim.hypothesis if isinstance(part, Gt) and part.rhs == 0}
    if not expr.free_symbols <= (positive | {variable}) & set(VARIABLES):
        raise Open("a limit may hold positive variables only")
    return limit_of(expr, variable, point, str(side)), states.rhs


def prove_limit(claim: Claim, settings: Settings) -> None:
    """SymPy neither minds a complex value nor notices a denominator that cancels for some value of a parameter."""
    found, stated = both_sides(claim, settings)
    expr, variable, point, _ = unfold(claim.states.lhs, settings).args
    if point != oo or not _eventually(expr, variable) or not (stated.is_Rational or stated in (oo, -oo)):
        raise Open("a limit must be at infinity, with plainly positive denominators, logarithms and roots")
    if found != stated:
        raise Open("SymPy finds another limit")


def _eventually(expr: Expr, variable: Basic) -> int:
    """What its form shows of an expression in positive symbols once `variable` is large; 0 if nothing."""
    parts = [_eventually(part, variable) for part in expr.args]
    if expr.is_Symbol or expr.is_Rational or expr is E:
        return _GROWING if expr == variable else _POSITIVE if expr.is_Symbol or expr.is_positive else _REAL
    if expr.is_Add or expr.is_Mul or isinstance(expr, Abs):
        shrinks = expr.is_Mul and any(
            kind < _GROWING and part.has(variable) for part, kind in zip(expr.args, parts, strict=True)
        )
        return max(parts) if min(parts) >= _POSITIVE and not shrinks else min(parts)
    if expr.is_Pow and expr.exp.is_Rational and (parts[0] >= _POSITIVE or (expr.exp.is_Integer and expr.exp.p > 0)):
        return parts[0] if expr.exp.p > 0 else _POSITIVE
    if isinstance(expr, log) and parts in ([_POSITIVE], [_GROWING]):
        with evaluate(True):
            return _GROWING if parts == [_GROWING] else _POSITIVE if expr.doit().is_positive else _REAL
    return 0


@cache
def limit_of(expr: Expr, variable: Basic, point: Expr, side: str, real: frozenset[Basic] = frozenset()) -> Expr:
    """Every symbol is taken to be positive, except those that are merely `real`."""
    with evaluate(True):
        names = sorted(expr.free_symbols | {variable}, key=str)
        dummies = {name: Dummy(name.name, **{"real" if name in real else "positive": True}) for name in names}
        return limit(expr.xreplace(dummies).doit(), dummies[variable], point.doit(), side)
