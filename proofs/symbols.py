"""SymPy symbols and functions that carry their own typesetting and definition.

Everything in `proofs` is built under `evaluate(False)`, so V/V stays V/V and terms keep the paper's order.
SymPy's `subs`, `xreplace` and pickling would evaluate them again: use `substitute`.
"""

from collections.abc import Callable, Mapping
from operator import is_
from typing import Any, ClassVar, Self

from sympy import And, Basic, Function, Integral, Max, Min, Or, Piecewise, Symbol, evaluate, sympify
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanFunction


class Name(Symbol):
    """A quantity, an abbreviation or a variable. A variable has no definition, and ranges over its `domain`."""

    __slots__ = ("definition", "domain", "latex", "meaning")

    def __new__(
        cls,
        name: str,
        latex: str,
        meaning: str = "",
        definition: Basic | None = None,
        domain: Callable[[Any], tuple[Basic, ...]] = lambda _: (),
    ) -> Self:
        self: Self = Symbol.__xnew__(cls, name)
        self.latex, self.meaning, self.definition = latex, meaning, definition
        with evaluate(False):
            self.domain = domain(self)
        return self

    def _hashable_content(self) -> tuple[Any, ...]:
        # Two proofs may each have their own rho_n.
        return (self.name, self.latex) if self.definition is None else (self.name, self.latex, self.definition)


class Constant(Name):
    """A number of the paper. Its `definition` is the printed value; values towards `limit` are sharper."""

    __slots__ = ("limit",)

    def __new__(cls, name: str, latex: str, meaning: str, printed: Basic, limit: Basic) -> Self:
        self = super().__new__(cls, name, latex, meaning, printed)
        self.limit = limit
        return self


class Notation(Function):
    """A function of the paper. `latex` has `#1`, `#2` ... for its arguments."""

    latex: ClassVar[str]

    def definition(self) -> Basic | None:
        return None


class ville(BooleanFunction):
    """The Ville event of a strategy: its log-wealth, the argument, stays at most ln(1/alpha) at every time."""


def build(kind: Any, *args: Basic) -> Basic:
    """`kind(*args)`, for use under `evaluate(False)`.

    Even there SymPy reorders operands, makes `V > 0 and V <= 0` False, solves a condition that holds a Piecewise,
    and merges nested integrals.
    """
    if kind in (And, Or, Min, Max):
        parts = [part for arg in args for part in (arg.args if isinstance(arg, kind) else [arg])]
        if len(parts) == 1:
            return parts[0]
        node = Basic.__new__(kind, *parts)
        node._argset = frozenset(parts)
        return node
    if kind is Integral:
        node = Basic.__new__(kind, *args)
        node.is_commutative = True
        return node
    return Basic.__new__(kind, *args) if kind in (Piecewise, ExprCondPair) else kind(*args)


def rebuilt(node: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """The node with `change` applied to its arguments. An unchanged node is kept, which makes comparing it quick."""
    args = [change(arg) for arg in node.args]
    return node if all(map(is_, args, node.args)) else build(node.func, *args)


def substitute(expr: Basic, values: Mapping[Any, Any]) -> Basic:
    """Replace symbols all at once, and simplify nothing."""

    def walk(node: Basic) -> Basic:
        if node in values:
            return sympify(values[node], strict=True)
        return rebuilt(node, walk)

    with evaluate(False):
        return walk(expr) if values else expr
