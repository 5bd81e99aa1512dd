"""SymPy symbols and functions that carry their own typesetting and definition.

Every formula is built under `evaluate(False)`, so V/V stays V/V and terms keep the paper's order.
SymPy's `subs`, `xreplace` and pickling would evaluate them again: use `substitute`.
"""

from collections.abc import Callable, Mapping, Sequence
from operator import is_
from typing import Any, ClassVar, Self

from sympy import And, Basic, Function, Integral, Max, Min, Or, Piecewise, Symbol, Tuple, evaluate, log, sympify
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanFunction

TRUE_AT = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}  # signs of left - right
_LOG_ARITIES = log.nargs


class Name(Symbol):
    """A symbol with its typesetting, and perhaps a `definition`."""

    def __new__(cls, name: str, latex: str, meaning: str = "", definition: Basic | None = None) -> Self:
        self: Self = Symbol.__xnew__(cls, name)
        self.latex, self.meaning, self.definition = latex, meaning, definition
        self.identity = () if definition is None else (definition,)
        return self

    def _hashable_content(self) -> tuple[Any, ...]:
        # Two proofs may each have their own rho_n, and two documents their own eta.
        return (self.name, self.latex, *self.identity)

    @classmethod
    def class_key(cls) -> tuple[int, int, str]:
        return 2, 0, "Name"  # SymPy sorts the operands of min and max by this: a name's kind must not reorder them


class Local(Name):
    """A name within one proof. Python would turn `a <= b` round if b's class derived from a's, so none does."""


class Definition(Name):
    """A name that a text defines, and the claim language then has."""


class Condition(Definition):
    """A name that is true or false. `denial` typesets its opposite."""

    denial = ""


class Variable(Name):
    """It ranges over its `domain`. The search places variables in order of `rank`, and a `bet` near the best one."""

    def __new__(
        cls,
        name: str,
        latex: str,
        meaning: str = "",
        domain: Callable[[Any], tuple[Basic, ...]] = lambda _: (),
        *,
        rank: int = 0,
        bet: bool = False,
        origin: str = "",
    ) -> Self:
        self = super().__new__(cls, name, latex, meaning)
        self.rank, self.bet, self.identity = rank, bet, (origin,)
        with evaluate(False):
            self.domain = domain(self)
        return self


class Constant(Name):
    """A number of a text. Its `definition` is the printed value; values towards `limit` are sharper, if it is known."""

    def __new__(cls, name: str, latex: str, meaning: str, printed: Basic, limit: Basic | None = None) -> Self:
        self = super().__new__(cls, name, latex, meaning, printed)
        self.limit = limit
        return self


class Notation(Function):
    """A function of the claim language. `latex` has `#1`, `#2` ... for its arguments."""

    latex: ClassVar[str]
    arity: ClassVar[int] = 1
    parameters: ClassVar[Sequence[Variable]] = ()  # of one that a document defines

    def definition(self) -> Basic | None:
        return None


def function(name: str, latex: str, parameters: Sequence[Variable], body: Basic, kind: type = Notation) -> Any:
    """A function that is defined by a formula in its parameters."""

    def definition(self: Notation) -> Basic:
        return substitute(body, dict(zip(parameters, self.args, strict=True)))

    return type(name, (kind,), {"latex": latex, "arity": len(parameters), "definition": definition})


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
    if kind is log:  # for speed: SymPy would sort the set of its arities anew
        node = Basic.__new__(kind, *args)
        node.nargs = _LOG_ARITIES
        return node
    return Basic.__new__(kind, *args) if kind in (Piecewise, ExprCondPair) else kind(*args)


def rebuilt(node: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """The node with `change` applied to its arguments. An unchanged node is kept, which makes comparing it quick."""
    args = [change(arg) for arg in node.args]
    return node if all(map(is_, args, node.args, strict=True)) else build(node.func, *args)


def substitute(expr: Basic, values: Mapping[Any, Any]) -> Basic:
    """Replace symbols all at once, and simplify nothing. An integral's own variable is renamed if it is in the way."""

    def walk(node: Basic) -> Basic:
        if node in values:
            return sympify(values[node], strict=True)
        if isinstance(node, Integral):
            bound, *ends = node.limits[0]
            inner = {key: sympify(value, strict=True) for key, value in values.items() if key != bound}
            if any(value.has(bound) for value in inner.values()):
                taken = {name.name for tree in (node, *inner.values()) for name in tree.atoms(Name)}
                inner[bound] = Variable(max(taken, key=len) + "_", f"{bound.latex}'")
            return build(Integral, substitute(node.function, inner), Tuple(inner.get(bound, bound), *map(walk, ends)))
        return rebuilt(node, walk)

    with evaluate(False):
        return walk(expr) if values else expr
