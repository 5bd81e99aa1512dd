"""The priors' SymPy formulas as functions in any arithmetic, so that no integrator holds a copy of them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from gmpy2 import mpq
from sympy import Add, Dummy, E, Expr, Float, Mul, Pow, Rational, evaluate, exp, expand_log, fraction, log

from proofs import priors
from proofs.constants import prior_scale
from proofs.priors import Prior
from verify.errors import InputError

X = Dummy("x", positive=True)  # the variable of a formula in t, or in m0
U = Dummy("u", real=True)  # ln t


@dataclass(frozen=True)
class Operations:
    rational: Callable[[int, int], Any]
    log: Any = None
    exp: Any = None
    add: Any = operator.add
    mul: Any = operator.mul
    div: Any = operator.truediv


def function(expr: Expr, arithmetic: Operations) -> Callable[[Any], Any]:
    """`expr` as a function of its one variable. Constant parts are computed now, and repeated parts once a call."""
    places: dict[Expr, int] = dict.fromkeys((X, U), 0)
    known: list[Any] = [None]  # None where the value depends on the variable
    program: list[tuple[int, Any, int, int | None]] = []

    def emit(operation: Any, first: int, second: int | None = None) -> int:
        operands = [known[i] for i in (first, second) if i is not None]
        if any(operand is None for operand in operands):
            program.append((len(known), operation, first, second))
            known.append(None)
        else:
            known.append(operation(*operands))
        return len(known) - 1

    def fold(operation: Any, nodes: tuple[Expr, ...]) -> int:
        total, *rest = map(place, nodes)
        for other in rest:
            total = emit(operation, total, other)
        return total

    def build(node: Expr) -> int:
        if node.is_Rational:
            known.append(arithmetic.rational(int(node.p), int(node.q)))
            return len(known) - 1
        if node is E or isinstance(node, exp):
            return emit(arithmetic.exp, place(node.args[0] if node.args else Rational(1)))
        if isinstance(node, log):
            return emit(arithmetic.log, place(node.args[0]))
        if isinstance(node, Add):
            return fold(arithmetic.add, node.args)
        if isinstance(node, Mul | Pow) and (parts := fraction(node))[1] != 1:
            return fold(arithmetic.div, parts)
        if isinstance(node, Mul):
            return fold(arithmetic.mul, node.args)
        if isinstance(node, Pow) and node.exp == 2:
            return fold(arithmetic.mul, (node.base, node.base))
        if isinstance(node, Pow):
            return emit(arithmetic.exp, emit(arithmetic.mul, place(node.exp), emit(arithmetic.log, place(node.base))))
        raise InputError(f"a prior cannot be computed from {node}")

    def place(node: Expr) -> int:
        if node not in places:
            places[node] = build(node)
        return places[node]

    with evaluate(True):
        result = place(expr)

    def call(x: Any) -> Any:
        values = [x, *known[1:]]
        for target, operation, first, second in program:
            values[target] = operation(values[first]) if second is None else operation(values[first], values[second])
        return values[result]

    return call


@cache
def _in_m0(prior: Prior) -> list[Callable[[Any], Any]]:
    with evaluate(True):
        exprs = [expr.xreplace({priors.m0: X}).doit() for expr in (prior.lo, prior.hi, *prior.shares)]
    return [function(expr, Operations(mpq)) for expr in exprs]


def sides(prior: Prior, m0: Any) -> list[tuple[Any, Any]]:
    """(end, share of the mass) of the negative side and of the positive side, as gmpy2 rationals."""
    lo, hi, below, above = (formula(mpq(m0)) for formula in _in_m0(prior))
    return [(lo, below), (hi, above)]


def support_ends(prior: Prior, m0: Any) -> tuple[Any, Any]:
    """The least and the greatest bet, as gmpy2 rationals."""
    (lo, _), (hi, _) = sides(prior, m0)
    return lo, hi


@dataclass(frozen=True, eq=False)
class Radial:
    """How one side of a prior spreads its mass over t in (0, 1]."""

    mass: Expr  # of (0, t], in X
    density: Expr  # in X
    log_density: Expr  # the density of U = ln t
    flat: bool  # otherwise the density is taken to be singular at 0
    gap: Any  # the density has no singularity in (0, 1 + gap)

    @cached_property
    def steep_bits(self) -> int:
        """The bits that these formulas lose to cancellation, when the scale is near e."""
        return int(1 / self.gap).bit_length()


@cache
def _derive(radial: Expr) -> tuple[Expr, Expr, Expr]:
    scale = Dummy("scale", positive=True)
    mass = radial.xreplace({priors.t: X, prior_scale: scale}).doit()
    forms = mass, mass.diff(X), expand_log(mass.xreplace({X: exp(U)})).diff(U)
    return tuple(form.xreplace({scale: prior_scale}) for form in forms)


@lru_cache(maxsize=256)
def radial(expr: Expr, scale: Expr | None) -> Radial:
    """A prior's `radial` at this prior_scale; None is the printed one."""
    with evaluate(True):
        value = prior_scale.definition if scale is None else scale
        value = value.xreplace({number: Rational(number) for number in value.atoms(Float)}).doit()
        # ln ln(scale / t) vanishes at t = scale / e.
        gap = (value / E - 1).evalf(15, maxn=2000)
        if not (gap.is_Float and gap > 0):
            raise InputError(f"prior_scale must be a number above e, not {scale}")
        mass, density, log_density = (form.xreplace({prior_scale: value}) for form in _derive(expr))
        short = Rational(min(gap, 2**20)) * Rational(1023, 1024)
        return Radial(mass, density, log_density, not density.has(X), mpq(short.p, short.q))
