"""Build a SymPy node as it stands."""

from sympy import And, Basic, Max, Min, Or, Piecewise
from sympy.functions.elementary.piecewise import ExprCondPair


def build(kind: type, *args: Basic) -> Basic:
    """`kind(*args)`, for use under `evaluate(False)`.

    Even there SymPy reorders operands, makes `V > 0 and V <= 0` False, and solves a condition that holds a Piecewise.
    """
    if kind in (And, Or, Min, Max):
        parts = [part for arg in args for part in (arg.args if isinstance(arg, kind) else [arg])]
        if len(parts) == 1:
            return parts[0]
        node = Basic.__new__(kind, *parts)
        node._argset = frozenset(parts)
        return node
    return Basic.__new__(kind, *args) if kind in (Piecewise, ExprCondPair) else kind(*args)
