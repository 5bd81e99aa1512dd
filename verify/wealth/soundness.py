"""That a prior is one: inside I_m0, nowhere negative, and of mass 1."""

from fractions import Fraction
from functools import lru_cache

import mpmath
import sympy
from flint import arb

from verify.calculus.factors import T, U
from verify.calculus.formula import REAL_BALLS
from verify.calculus.precision import arb_precision, ball
from verify.errors import ConvergenceError, InputError
from verify.model.game import ALL_BETS, Prior
from verify.wealth.path import Path, shown
from verify.wealth.precise import Precise
from verify.wealth.spans import Span, pieces_at, spans, support

MEANS = tuple(map(Fraction, ("1/2", "1/3", "9/10", "1/1000", "999999/1000000")))  # tried where a claim is for every m0
DIGITS = 25  # to which a mass must be 1


@lru_cache(maxsize=256)
def check_prior(prior: Prior, m0: Fraction) -> None:
    try:
        fault = _fault(prior, m0)
    except (ConvergenceError, ZeroDivisionError) as error:
        fault = f"its mass is infinite, or cannot be computed ({error})"
    if fault:
        raise InputError(f"the prior {prior.name} is no density: at m0 = {shown(m0)}, {fault}")


def check_everywhere(prior: Prior) -> None:
    """The screen takes many means at once, so the prior must have the same pieces at each."""
    for m0 in MEANS:
        check_prior(prior, m0)
        if pieces_at(prior, m0) != pieces_at(prior, MEANS[1]):
            raise InputError(f"the corners of the prior {prior.name} must lie in the same order for every m0")


def _fault(prior: Prior, m0: Fraction) -> str:
    (lo, hi), (least, most) = support(prior, m0), support(ALL_BETS, m0)
    if not least <= lo < hi <= most:
        return f"its support [{shown(lo)}, {shown(hi)}] is no interval within I_m0 = [{shown(least)}, {shown(most)}]"
    for span in spans(prior, m0):
        if (t := _negative_at(span)) is not None:
            return f"it is negative or has no value at lam = {float(span.at(t)):.6g}"
        if span.law.shape.power <= 0 and not span.law.shape.heavy:
            return f"its mass is infinite, or cannot be computed, at lam = {shown(span.anchor)}"
    if _has_unit_mass(prior, m0):
        return ""
    level = Precise(Path.of(m0, {}), DIGITS + 2).log_integral(prior, lo, hi) if spans(prior, m0) else -mpmath.inf
    return (
        ""
        if abs(level) < 10.0**-DIGITS
        else f"its mass is {mpmath.nstr(1 + mpmath.expm1(level), 12)}, not 1"
        + (f" (it is off by {mpmath.nstr(level, 2)}: write the constant exactly)" * (abs(level) < 1e-3))
    )


def _has_unit_mass(prior: Prior, m0: Fraction) -> bool:
    """Whether SymPy shows it for every m0, as it can where the density is a polynomial on each piece."""
    with sympy.evaluate(True):
        formulas = [piece.shape.formula for piece in pieces_at(prior, m0)]
        if not all(formula.is_polynomial(T) and not formula.has(U, sympy.log, sympy.exp) for formula in formulas):
            return False
        return bool(sympy.cancel(sum(sympy.Poly(formula.doit(), T).integrate()(1) for formula in formulas)) == 1)


def _negative_at(span: Span) -> Fraction | None:
    """Bisection in Arb. What it leaves open is a sliver at a zero of the density, or at the span's anchor."""
    with arb_precision(128 + span.law.lost_bits):
        rest = span.law.compiled(span.law.shape.rest, REAL_BALLS, T, U)
        if not rest(arb(1), arb(0)).is_finite():
            return Fraction(1)
        pending = [(Fraction(1, 4 ** (k + 1)), Fraction(1, 4**k)) for k in range(20)]
        for first, last in pending:
            whole, middle = ball(first).union(ball(last)), (first + last) / 2
            if not rest(whole, whole.log()) >= 0:
                if (value := rest(t := ball(middle), arb.log(t))) < 0 or not value.is_finite():
                    return middle
                pending += [(first, middle), (middle, last)] * (len(pending) < 1500 and last - first > first / 2**30)
    return None
