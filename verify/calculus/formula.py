"""A formula as a function in any arithmetic, so that no integrator holds a copy of a density."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy
from flint import acb, arb, fmpq
from gmpy2 import mpq
from sympy import Basic

from verify.calculus.factors import T, U
from verify.errors import ConvergenceError
from verify.model.functions import lgamma, rgamma


@dataclass(frozen=True)
class Operations:
    """One that is None is not available."""

    rational: Callable[[int, int], Any]
    log: Any = None
    exp: Any = None
    sqrt: Any = None
    pi: Any = None
    maximum: Any = None
    lgamma: Any = None
    rgamma: Any = None
    choose: Any = None  # (u, a, b) gives a where u > 0, and b where u < 0
    power: Any = None  # by default, through the logarithm
    add: Any = operator.add
    mul: Any = operator.mul
    div: Any = operator.truediv


def _choose(sign: Any, above: Any, below: Any, analytic: bool) -> Any:
    if sign.real > 0 or sign.real < 0:
        return above if sign.real > 0 else below
    return acb("nan") if analytic else above.union(below)


def in_acb(analytic: bool) -> Operations:
    """A logarithm that meets its branch cut is NaN. If `analytic`, so is a corner, as `acb.integral` requires."""
    return Operations(
        lambda p, q: acb(fmpq(p, q)),
        log=lambda z: z.log(analytic=True),
        exp=acb.exp,
        sqrt=lambda z: z.sqrt(analytic=True),
        pi=acb.pi,
        maximum=lambda a, b: _choose(a - b, a, b, analytic),
        lgamma=lambda z: z.lgamma() if z.real > 0 else acb("nan"),
        rgamma=acb.rgamma,
        choose=partial(_choose, analytic=analytic),
    )


EXACT = Operations(mpq, maximum=max, choose=lambda sign, above, below: above if sign > 0 else below)
REAL_BALLS = Operations(
    lambda p, q: arb(fmpq(p, q)), arb.log, arb.exp, arb.sqrt, arb.pi, arb.max, arb.lgamma, arb.rgamma, EXACT.choose
)


def function(
    expr: Basic, arithmetic: Operations, variables: Sequence[Basic], values: Mapping[Basic, Any] | None = None
) -> Callable[..., Any]:
    """`expr` as a function of its variables. Constant parts are computed now, and repeated parts once a call."""
    program = _Program(arithmetic, variables, values or {})
    result, known, steps = program.place(expr), program.known[len(variables) :], program.steps

    def call(*arguments: Any) -> Any:
        slots = [*arguments, *known]
        for target, operation, first, rest in steps:
            if not rest:
                slots[target] = operation(slots[first])
            elif len(rest) == 1:
                slots[target] = operation(slots[first], slots[rest[0]])
            else:
                slots[target] = operation(slots[first], *(slots[place] for place in rest))
        return slots[result]

    return call


class _Program:
    def __init__(self, arithmetic: Operations, variables: Sequence[Basic], values: Mapping[Basic, Any]) -> None:
        self.arithmetic = arithmetic
        self.places = {name: place for place, name in enumerate((*variables, *values))}
        self.known: list[Any] = [*[None] * len(variables), *values.values()]  # None where it depends on a variable
        self.steps: list[tuple[int, Any, int, tuple[int, ...]]] = []

    def place(self, node: Basic) -> int:
        if node not in self.places:
            self.places[node] = self._build(node)
        return self.places[node]

    def _emit(self, name: str, *operands: int) -> int:
        if (operation := getattr(self.arithmetic, name)) is None:
            raise ConvergenceError(f"this arithmetic has no {name}")
        if any(self.known[place] is None for place in operands):
            self.steps.append((len(self.known), operation, operands[0], operands[1:]))
            self.known.append(None)
        else:
            self.known.append(operation(*(self.known[place] for place in operands)))
        return len(self.known) - 1

    def _fold(self, name: str, places: list[int]) -> int:
        total, *rest = sorted(places, key=lambda place: self.known[place] is None)  # the constants first
        for other in rest:
            total = self._emit(name, total, other)
        return total

    def _negated(self, place: int) -> int:
        return self._emit("mul", self.place(sympy.S.NegativeOne), place)

    def _build(self, node: Basic) -> int:
        match node:
            case sympy.Rational():
                self.known.append(self.arithmetic.rational(int(node.p), int(node.q)))
                return len(self.known) - 1
            case sympy.pi:
                return self._emit("pi")
            case sympy.E | sympy.exp():
                return self._emit("exp", self.place(node.args[-1] if node.args else sympy.S.One))  # e**x counts as exp
            case sympy.log() | lgamma() | rgamma():
                return self._emit(type(node).__name__, self.place(node.args[0]))
            case sympy.Add():
                return self._fold("add", list(map(self.place, node.args)))
            case sympy.Mul() | sympy.Pow():
                return self._product(node.args if node.is_Mul else [node])
            case sympy.Abs():
                return self._emit("maximum", self.place(node.args[0]), self._negated(self.place(node.args[0])))
            case sympy.Max():
                return self._fold("maximum", list(map(self.place, node.args)))
            case sympy.Min():
                return self._negated(self._fold("maximum", [self._negated(self.place(part)) for part in node.args]))
            case sympy.Piecewise():
                return self._choice(node.args)
        raise ConvergenceError(f"{type(node).__name__} cannot stand in this integrand")

    def _product(self, factors: Sequence[Basic]) -> int:
        above: list[int] = []
        below: list[int] = []
        for factor in factors:
            if not factor.is_Pow:
                above.append(self.place(factor))
            elif factor.exp.is_Rational and factor.exp.q <= 2 and factor.exp.p:
                base = self.place(factor.base)
                root = self._emit("sqrt", base) if factor.exp.q == 2 else base
                (above if factor.exp.p > 0 else below).append(self._whole_power(root, abs(factor.exp.p)))
            elif self.arithmetic.power:
                above.append(self._emit("power", self.place(factor.base), self.place(factor.exp)))
            else:
                logarithm = (
                    self.places[U]
                    if factor.base == T and U in self.places
                    else self._emit("log", self.place(factor.base))
                )
                above.append(self._emit("exp", self._emit("mul", self.place(factor.exp), logarithm)))
        top = self._fold("mul", above or [self.place(sympy.S.One)])
        return self._emit("div", top, self._fold("mul", below)) if below else top

    def _whole_power(self, base: int, power: int) -> int:
        if power == 1:
            return base
        half = self._whole_power(base, power // 2)
        square = self._emit("mul", half, half)
        return self._emit("mul", square, base) if power % 2 else square

    def _choice(self, options: Sequence[Basic]) -> int:
        value, condition = options[0].args
        if condition is sympy.true:
            return self.place(value)
        return self._emit("choose", self._depth(condition), self.place(value), self._choice(options[1:]))

    def _depth(self, condition: Basic) -> int:
        """Positive inside the condition, and negative outside."""
        match condition:
            case sympy.Or():
                return self._fold("maximum", list(map(self._depth, condition.args)))
            case sympy.And():
                return self._negated(self._fold("maximum", [self._negated(self._depth(c)) for c in condition.args]))
            case sympy.Not():
                return self._negated(self._depth(condition.args[0]))
            case sympy.Eq() | sympy.Ne():
                gap = self._emit("add", self.place(condition.lhs), self._negated(self.place(condition.rhs)))
                size = self._emit("maximum", gap, self._negated(gap))
                return size if isinstance(condition, sympy.Ne) else self._negated(size)
            case sympy.Rel():
                return self._emit("add", self.place(condition.gts), self._negated(self.place(condition.lts)))
        raise ConvergenceError(f"{condition} cannot stand in this integrand")
