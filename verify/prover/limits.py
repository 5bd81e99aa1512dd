"""Limits, which SymPy takes."""

from functools import cache

from sympy import Basic, Dummy, Eq, Expr, Gt, Limit, evaluate, limit

from proofs.claim import Claim
from proofs.notation import VARIABLES
from verify.language.unfold import Settings, unfold
from verify.prover.ratio import Open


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


@cache
def limit_of(expr: Expr, variable: Basic, point: Expr, side: str, real: frozenset[Basic] = frozenset()) -> Expr:
    """Every symbol is taken to be positive, except those that are merely `real`."""
    with evaluate(True):
        names = sorted(expr.free_symbols | {variable}, key=str)
        dummies = {name: Dummy(name.name, **{"real" if name in real else "positive": True}) for name in names}
        return limit(expr.xreplace(dummies).doit(), dummies[variable], point.doit(), side)
