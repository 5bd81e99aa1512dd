"""A rigorous enclosure of any integral. One that diverges, or cannot be resolved, raises ConvergenceError."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from flint import acb, arb
from sympy import Add, Basic, Mul, Pow, evaluate, exp, log, oo

from verify.calculus.derivative import derivative
from verify.calculus.factors import T, U, moves, number, product_of
from verify.calculus.formula import function, in_acb
from verify.calculus.germs import tail
from verify.calculus.pieces import Shape, Sign, pieces
from verify.errors import ConvergenceError, InputError
from verify.model.symbols import Name

EVALUATIONS = 1_500  # of an integrand on one stretch, for each 64 bits
STRETCHES = 14  # in ln t, each eight times as long as the last
Ball = Callable[[Basic], Any]  # of a formula that is free of the variable


def enclose(integrand: Basic, variable: Name, start: Basic, end: Basic, sign: Sign, ball: Ball, bits: int) -> Any:
    """The integral to about `bits` bits, at Arb's current precision."""
    if start == end:
        return arb(0)
    with evaluate(False):
        way = 1 if start == -oo or end == oo else -1 if start == oo or end == -oo else sign(end - start)
    if not way:
        return arb(0)
    parts, (low, high) = [], (start, end)[::way]
    for piece in pieces(integrand, variable, low, high, sign):
        parts.append(_Part(piece.shape, {leaf: ball(leaf) for leaf in _parameters(piece.shape.rest)}))
    # A rough pass finds the size of the whole, beside which most parts are negligible.
    size = arb(0)
    for part in parts:
        size = size.max(part.integral(6, size / 64, EVALUATIONS // 4, rough=True).abs_lower())
    total = sum((part.integral(bits, size / 2**bits, EVALUATIONS * (1 + bits // 64)) for part in parts), arb(0))
    if not total.is_finite():
        raise ConvergenceError("an integral diverges, or cannot be resolved")
    return total * way


@lru_cache(1024)
def _parameters(expr: Basic) -> frozenset[Basic]:
    """The largest parts that are free of T and U."""
    if not moves(expr) and hasattr(expr, "as_coeff_Mul"):
        return frozenset() if expr.is_Rational else frozenset({expr})
    return frozenset().union(*map(_parameters, expr.args))


@lru_cache(1024)
def _exponent(shape: Shape) -> tuple[Basic, Basic, Basic, Basic]:
    """`rest` as a factor times one exponential, with that exponent's derivatives in T and in U."""
    whole = product_of(shape.rest)
    with evaluate(False):
        levels = {base: base.args[-1] for base in whole.factors if isinstance(base, exp)}
        levels |= {
            b: b.exp * (U if b.base == T else log(b.base))
            for b in whole.factors
            if b.is_Pow and moves(b) and not b.exp.is_Rational
        }
        level = Add(*(whole.factors[base] * inner for base, inner in levels.items()))
        others = (base if k == 1 else Pow(base, k) for base, k in whole.factors.items() if base not in levels)
        try:
            return Mul(number(whole.coefficient), *others), level, derivative(level, T), derivative(level, U)
        except InputError:
            return shape.rest, *[number(0)] * 3


class _Part:
    def __init__(self, shape: Shape, values: Mapping[Basic, Any]) -> None:
        self.shape, self.values = shape, values
        known = {name: acb(value) for name, value in values.items()}
        factor, *level = _exponent(shape)
        self.factor = [function(factor, in_acb(analytic), [T, U], known) for analytic in (False, True)]
        self.level, self.by_t, self.by_u = (function(part, in_acb(True), [T, U], known) for part in level)
        self.power = acb(shape.power.numerator) / shape.power.denominator

    def _in_logs(self, u: Any, analytic: bool) -> Any:
        t = u.exp()
        level = self.level(t, u)
        if level.rad() > 0.5:  # large terms that cancel: the mean value form is far tighter
            middle = u.mid()
            level = self.level(middle.exp(), middle) + (self.by_t(t, u) * t + self.by_u(t, u)) * (u - middle)
        level += self.power * u
        if level.is_finite() and level.rad() > 0.5:
            top = level.real.upper().exp()
            return self.factor[analytic](t, u) * acb(arb(0, top), arb(0, top))
        return self.factor[analytic](t, u) * level.exp()

    def integral(self, bits: int, negligible: Any, evaluations: int, rough: bool = False) -> Any:
        """In ln t, stretch by stretch, until what is left is known well enough. A `rough` one leaves that out."""
        total, last = arb(0), arb(0)
        for edge in (arb(-(8**k)) for k in range(1, STRETCHES)):
            tolerance = negligible.max(total.abs_lower() / 2**bits)
            limits = {"eval_limit": evaluations, "depth_limit": evaluations, "use_heap": True}
            total += acb.integral(self._in_logs, edge, last, rel_tol=arb(2) ** -bits, abs_tol=tolerance, **limits).real
            rest, last = tail(self.shape, edge, self.values), edge
            if not total.is_finite() or (rest.is_finite() and rest.rad() <= tolerance.max(total.abs_upper() / 2**bits)):
                break
        return (total if total.is_finite() else arb(0)) if rough else total + rest
