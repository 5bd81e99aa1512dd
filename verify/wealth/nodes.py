"""Quadrature rules for a prior. They do not depend on the path, so they are cached.

Densities are evaluated in MPFR, whose logarithm is several times as fast as mpmath's, and handed over as mpmath's.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import ceil, log
from operator import mul
from typing import Any

import gmpy2
from flint import arb
from gmpy2 import context, exp, fsum, mpfr, mpq, mpz, mul_2exp
from mpmath.libmp import from_man_exp, from_rational
from sympy import Basic, Pow

from verify.calculus.factors import T, U, moves
from verify.calculus.formula import EXACT, Operations
from verify.calculus.precision import arb_precision
from verify.errors import ConvergenceError
from verify.wealth.fixed_point import Raw
from verify.wealth.spans import Law

Rule = Callable[[int, int], list[tuple[Any, Any]]]  # (degree, bits) -> (node in fixed point, weight) on [-1, 1]
_MPFR = Operations(
    lambda p, q: mpfr(mpq(p, q)),
    gmpy2.log,
    exp,
    gmpy2.sqrt,
    gmpy2.const_pi,
    max,
    lambda x: gmpy2.lgamma(x)[0],
    lambda x: 0 if x <= 0 and x.is_integer() else 1 / gmpy2.gamma(x),
    EXACT.choose,
)


def raw(x: Any, bits: int) -> Raw:
    return from_rational(x.numerator, x.denominator, bits, "n")  # type: ignore[no-any-return]


def _finite(x: Any) -> Any:
    if not gmpy2.is_finite(x):
        raise ConvergenceError("a prior's density has no value at a node")
    return x


def _raw(x: Any) -> Raw:
    mantissa, exponent = _finite(x).as_mantissa_exp()
    return from_man_exp(mantissa, int(exponent))  # type: ignore[no-any-return]


def _fixed(x: Any, bits: int) -> Any:
    return mpz(mul_2exp(_finite(x), bits))


@lru_cache(maxsize=256)
def _compiled(law: Law, formula: Basic, bits: int) -> Callable[[Any, Any], Any]:
    """A formula of the law, as a function of t and ln t. Call it at the same precision."""
    with context(precision=bits):
        return law.compiled(formula, _MPFR, T, U)


@lru_cache(maxsize=256)
def legendre(degree: int, bits: int) -> list[tuple[Any, Any]]:
    """The Gauss-Legendre rule of an even degree. mpmath's own has only the degrees 3 * 2^k, and is slow to build."""
    rule = []
    with arb_precision(bits + 32):
        for k in range(degree // 2):
            (x, place), (mantissa, exponent) = (
                map(int, part.mid().man_exp()) for part in arb.legendre_p_root(degree, k, weight=True)
            )
            node, weight = mpz(x) << bits >> -place, mpfr(mpq(mantissa, 1 << -exponent), bits)
            rule += [(node, weight), (-node, weight)]
    return rule


@lru_cache(maxsize=256)
def midpoint(degree: int, bits: int) -> list[tuple[Any, Any]]:
    weight = mpfr(mpq(2, degree), bits)
    return [((mpz(k) << bits) // degree, weight) for k in range(1 - degree, degree, 2)]


@lru_cache(maxsize=1024)
def panel_weights(law: Law, first: Any, last: Any, rule: Rule, degree: int, bits: int) -> list[Raw]:
    """The rule's weights, moved to [first, last] and multiplied by the density."""
    width = bits + law.lost_bits + 16
    with context(precision=width):
        density, middle, half = _compiled(law, law.shape.formula, width), (first + last) / 2, mpfr((last - first) / 2)
        unit, regular = half / 2**bits, law.shape.regular
        points = ((middle + unit * x, weight * half) for x, weight in rule(degree, bits))
        return [_raw(weight * density(t, 0 if regular else gmpy2.log(t))) for t, weight in points]


@lru_cache(maxsize=32)
def _half_line(density: int, terms: int, slowest: Fraction, bits: int) -> list[tuple[Any, Any, Any]]:
    """(u, weight, e^-u) of the trapezoid rule in v, where u = exp(v - e^-v) / terms. It reaches e^(-slowest u)."""
    rule, length = [], bits * log(2)
    with context(precision=bits):
        for k in range(-ceil(density * log(length)), ceil(density * log(1.2 * length * terms / slowest))):
            decay = exp(mpfr(-k) / density)
            u = exp(-decay) / (decay * terms)
            rule.append((u, u * (1 + decay) / density, exp(-u)))
    return rule[::-1]


def mass_below(law: Law, last: Any, bits: int) -> Raw:
    return moments(law, last, 1, bits)[0]


@lru_cache(maxsize=512)
def moments(law: Law, last: Any, terms: int, bits: int) -> tuple[Raw, list[Any]]:
    """The mass of (0, last], and the means of (t / last)^k on it for k < terms, in fixed point.

    They are integrals in u = ln(last / t).
    """
    shape = law.shape
    # An irrational power of t may fall more slowly than the shape's own.
    unknown = any(part.base == T and not part.exp.is_Rational for part in shape.rest.atoms(Pow))
    slowest = min(shape.power or Fraction(1), Fraction(1)) / (64 if unknown else 1)
    for per_unit in (bits // 10, bits // 5, bits // 2):
        rule = _half_line(per_unit, max(terms, ceil(shape.power)), slowest, bits)
        with context(precision=(width := bits + law.lost_bits + 16)):
            mass, masses, excess = _masses(law, mpfr(last), rule, width)
            parts, excess = ([_fixed(m / mass, bits) for m in each] for each in (masses, excess))
            xs, means = [_fixed(x, bits) for _, _, x in rule], [mpz(1) << bits]
        coarse = max(abs(sum(excess[::2]) - sum(excess[1::2])), abs(sum(excess[:1])) << bits // 3)
        for _ in range(1, terms):
            parts = [part >> bits for part in map(mul, parts, xs, strict=True)]
            even, odd = sum(parts[::2]), sum(parts[1::2])
            means.append(even + odd)
            coarse = max(coarse, abs(even - odd))
            while parts and not parts[0]:
                del parts[0], xs[0]
        # The integrand is analytic in a strip, so halving the step squares the error.
        if coarse.bit_length() <= bits // 2:
            return _raw(mass), means
    raise ConvergenceError("the moments of the prior near a singular point did not converge")


def _masses(law: Law, last: Any, rule: list[tuple[Any, Any, Any]], bits: int) -> tuple[Any, list[Any], list[Any]]:
    """The mass up to `last`, that at each node, and the parts of those that the rule has summed.

    Under a pole much of the mass lies below any node, so the pole's own comes from its closed form.
    """
    shape, top = law.shape, gmpy2.log(last)
    rest, points = _compiled(law, shape.rest, bits), [(weight, last * x, top - u) for u, weight, x in rule]
    masses = [weight * rest(t, u) for weight, t, u in points]
    if not shape.heavy:
        masses = [mass * exp(mpq(shape.power) * u) for mass, (_, _, u) in zip(masses, points, strict=True)]
        return fsum(masses), masses, masses
    pole, factor, below = (_compiled(law, formula, bits) for formula in shape.heavy)
    origin, pairs = factor(mpfr(0), mpfr(0)), zip(masses, points, strict=True) if moves(shape.heavy[1]) else ()
    excess = [mass - weight * origin * pole(t, u) for mass, (weight, t, u) in pairs]
    return fsum([origin * below(last, top), *excess]), masses, excess
