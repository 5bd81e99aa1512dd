"""Integrals: the kinds that have integrators or closed forms of their own, and any other made ready for Arb."""

from collections.abc import Callable
from functools import lru_cache

from sympy import Add, Basic, Eq, Expr, Integral, Max, Min, Mul, Pow, Tuple, evaluate, exp, log, oo, preorder_traversal

from verify.calculus.derivative import derivative
from verify.errors import ConvergenceError
from verify.language.conditions import operands
from verify.model.functions import choice
from verify.model.game import FLAT, Density, Mass, Mixed, Prior, W, Weight, f, highest, lowest, n, total, y
from verify.model.symbols import Name, Variable, build, rebuilt, substitute

WIDEST = 12  # distinct values of a path under a general integral
STEPS = [Variable(f"{kind} {k}", "") for k in range(WIDEST) for kind in ("step", "count")]
POINT = Variable("t'", "t")
with evaluate(False):
    BELL = exp(-(POINT**2))  # a Gaussian integral is written in this one form


def simplified(
    integrand: Expr, variable: Name, start: Expr, end: Expr, settle: Callable[[Prior], Prior]
) -> Expr | None:
    """Constant factors pulled out and an affine argument substituted for, if that leaves a kind that we know."""
    factors = operands(integrand, Mul)
    constant = Mul(*(factor for factor in factors if not factor.has(variable)))
    moving = sorted((factor for factor in factors if factor.has(variable)), key=lambda factor: factor.func != W)

    def between(inner: Expr, integral: Callable[[Expr, Expr], Expr]) -> Expr | None:
        # A jump has derivative 0 too, so the variable may stand in sums and products only.
        parts = (node for node in preorder_traversal(inner) if node.has(variable))
        plain = all(node.is_Add or node.is_Mul or node == variable for node in parts)
        if not plain or (slope := derivative(inner, variable)).has(variable):
            return None
        whole = integral(*(substitute(inner, {variable: point}) for point in (start, end)))
        whole = whole if constant == 1 else constant * whole
        whole = whole if slope == 1 else whole / slope
        if slope.is_Rational and slope.p:
            return whole
        return choice(substitute(integrand, {variable: start}) * (end - start), Eq(slope, 0), whole)

    if start.has(oo, -oo) or end.has(oo, -oo):
        return None
    match moving:
        case []:
            return constant * (end - start)
        case [Density() as density]:
            return between(density.args[0], lambda u, v: Mass(Weight(settle(density.prior)), u, v))
        case [W() as wealth, Density() as density] if wealth.args == density.args:
            return between(wealth.args[0], lambda u, v: Mixed(Weight(settle(density.prior)), u, v))
        case [W() as wealth]:
            return between(wealth.args[0], lambda u, v: Mixed(Weight(FLAT), u, v) / FLAT.density)
        case [exp(args=(Mul(args=(-1, Pow(args=(inner, 2)))),))]:
            return None if variable == POINT else between(inner, lambda u, v: build(Integral, BELL, Tuple(POINT, u, v)))
        case [exp() as growth]:
            return between(growth.args[0], lambda u, v: exp(v) - exp(u))
        case [Pow() as power] if power.exp == n:
            return between(power.base, lambda u, v: (v ** (n + 1) - u ** (n + 1)) / (n + 1))
    if all(factor.is_Pow and not factor.base.has(variable) and _positive(factor.base) for factor in moving):
        exponent = sum((factor.exp * log(factor.base) for factor in moving[1:]), moving[0].exp * log(moving[0].base))
        return between(exponent, lambda u, v: exp(v) - exp(u))
    return None


def _positive(base: Basic) -> bool:
    return isinstance(base, W) or bool(base.is_Rational and base.p > 0)


@lru_cache(256)
def over_steps(integrand: Basic, variable: Name, width: int) -> Basic:
    """With each sum over the path that moves written out, in the first `width` pairs of STEPS."""
    if not integrand.has(variable):
        return integrand
    pairs = list(zip(STEPS[::2], STEPS[1::2], strict=True))[:width]
    with evaluate(False):
        if isinstance(integrand, Integral | Mixed | Mass) or (width > WIDEST and isinstance(integrand, f | total)):
            raise ConvergenceError(f"an integral of an integral, or over more than {WIDEST} distinct values")
        if isinstance(integrand, exp) and isinstance(integrand.args[0], f):
            bet = over_steps(integrand.args[0].args[0], variable, width)
            return Mul(*(Pow(1 - bet * step, count) for step, count in pairs))
        if isinstance(integrand, f):
            return over_steps(integrand.definition(), variable, width)
        if isinstance(integrand, total | highest | lowest) and width <= WIDEST:
            terms = [substitute(over_steps(integrand.args[0], variable, width), {y: step}) for step, _ in pairs]
            if isinstance(integrand, total):
                return Add(*(count * term for term, (_, count) in zip(terms, pairs, strict=True)))
            return build(Max if isinstance(integrand, highest) else Min, *terms)
        return rebuilt(integrand, lambda part: over_steps(part, variable, width))
