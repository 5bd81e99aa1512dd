"""Quadrature rules for a prior, in mpmath. They do not depend on the path, so they are cached."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import ceil, log
from typing import Any

from mpmath.libmp import (
    MPZ,
    fone,
    from_int,
    from_man_exp,
    from_rational,
    fzero,
    mpf_add,
    mpf_div,
    mpf_exp,
    mpf_gt,
    mpf_log,
    mpf_loggamma,
    mpf_mul,
    mpf_neg,
    mpf_pi,
    mpf_rgamma,
    mpf_sqrt,
    mpf_sub,
    mpf_sum,
    to_fixed,
)
from numpy.polynomial.legendre import leggauss
from sympy import Basic, Pow

from verify.calculus.factors import T, U, moves
from verify.calculus.formula import Operations
from verify.errors import ConvergenceError
from verify.wealth.fixed_point import Raw, fixed
from verify.wealth.spans import Law

Rule = Callable[[int, int], list[tuple[Any, Raw]]]  # (degree, bits) -> (node in fixed point, weight) on [-1, 1]


def raw(x: Any, bits: int) -> Raw:
    return from_rational(x.numerator, x.denominator, bits, "n")  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _in_mpmath(law: Law, formula: Basic, bits: int) -> Callable[[Raw, Raw], Raw]:
    """A formula of the law, as a function of t and ln t."""

    def rounded(operation: Any) -> Any:
        return lambda *operands: operation(*operands, bits)

    arithmetic = Operations(
        rounded(from_rational),
        log=lambda x: mpf_log(x, bits),
        exp=rounded(mpf_exp),
        sqrt=rounded(mpf_sqrt),
        pi=rounded(mpf_pi),
        maximum=lambda x, y: x if mpf_gt(x, y) else y,
        lgamma=rounded(mpf_loggamma),
        rgamma=rounded(mpf_rgamma),
        choose=lambda sign, above, below: above if mpf_gt(sign, fzero) else below,
        add=lambda x, y: mpf_add(x, y, bits),
        mul=lambda x, y: mpf_mul(x, y, bits),
        div=lambda x, y: mpf_div(x, y, bits),
    )
    return law.compiled(formula, arithmetic, T, U)


@lru_cache(maxsize=256)
def legendre(degree: int, bits: int) -> list[tuple[Any, Raw]]:
    """The Gauss-Legendre rule of an even degree.

    mpmath's own has only the degrees 3 * 2^k, and takes longer to build than a hundred integrals.
    """
    width = bits + 32
    one, rule = MPZ(1) << width, []
    for start in leggauss(degree)[0][degree // 2 :]:
        x = MPZ(start * 2.0**60) << (width - 60)
        for _ in range(width.bit_length()):
            before, value = one, x
            for k in range(2, degree + 1):
                rise = x * value >> width
                before, value = value, 2 * rise - before - (rise - before) // k
            gap = one - (x * x >> width)
            slope = degree * ((before << width) - x * value) // gap
            step = (value << width) // slope
            x -= step
            if 2 * step.bit_length() < width:
                break
        else:
            raise ConvergenceError(f"no Gauss-Legendre rule of degree {degree} was found")
        slope -= 2 * (x * slope >> width) * step // gap  # moved to the root, by Legendre's equation
        weight = from_rational(2 << 4 * width, (one * one - x * x) * slope * slope, bits)
        rule += [(x >> 32, weight), (-x >> 32, weight)]
    return rule


@lru_cache(maxsize=256)
def midpoint(degree: int, bits: int) -> list[tuple[Any, Raw]]:
    weight = from_rational(2, degree, bits)
    return [((MPZ(k) << bits) // degree, weight) for k in range(1 - degree, degree, 2)]


@lru_cache(maxsize=1024)
def panel_weights(law: Law, first: Any, last: Any, rule: Rule, degree: int, bits: int) -> list[Raw]:
    """The rule's weights, moved to [first, last] and multiplied by the density."""
    width = bits + law.lost_bits + (0 if law.shape.regular else 16)
    density, half = _in_mpmath(law, law.shape.formula, width), raw((last - first) / 2, bits)
    shift = width - half[2] - half[3] if not law.flat else 0
    middle, radius = fixed((first + last) / 2, shift), fixed((last - first) / 2, shift)
    logarithmic, weights = not law.shape.regular, []
    for x, weight in rule(degree, bits):
        t = from_man_exp(middle + (radius * x >> bits), -shift)
        weights.append(mpf_mul(mpf_mul(weight, half), density(t, mpf_log(t, width) if logarithmic else fzero), bits))
    return weights


@lru_cache(maxsize=32)
def _half_line(density: int, terms: int, slowest: Fraction, bits: int) -> list[tuple[Raw, Raw, Raw]]:
    """(u, weight, e^-u) of the trapezoid rule in v, where u = exp(v - e^-v) / terms. It reaches e^(-slowest u)."""
    rule, length = [], bits * log(2)
    for k in range(-ceil(density * log(length)), ceil(density * log(1.2 * length * terms / slowest))):
        v = from_rational(k, density, bits)
        decay = mpf_exp(mpf_neg(v), bits)
        u = mpf_div(mpf_exp(mpf_sub(v, decay, bits), bits), from_int(terms), bits)
        weight = mpf_div(mpf_mul(u, mpf_add(fone, decay, bits)), from_int(density), bits)
        rule.append((u, weight, mpf_exp(mpf_neg(u), bits)))
    return rule[::-1]


def mass_below(law: Law, last: Any, bits: int) -> Raw:
    return moments(law, last, 1, bits)[0]


@lru_cache(maxsize=512)
def moments(law: Law, last: Any, terms: int, bits: int) -> tuple[Raw, list[Any]]:
    """The mass of (0, last], and the means of (t / last)^k on it for k < terms, in fixed point.

    They are integrals in u = ln(last / t). Under a pole much of the mass lies below any node, so the pole's own
    comes from its closed form.
    """
    shape, width = law.shape, bits + law.lost_bits + 16
    rest, end = _in_mpmath(law, shape.rest, width), raw(last, width)
    top, power = mpf_log(end, width), raw(shape.power, width)
    # An irrational power of t may fall more slowly than the shape's own.
    unknown = any(part.base == T and not part.exp.is_Rational for part in shape.rest.atoms(Pow))
    slowest = min(shape.power or Fraction(1), Fraction(1)) / (64 if unknown else 1)
    for per_unit in (bits // 10, bits // 5, bits // 2):
        rule = _half_line(per_unit, max(terms, ceil(shape.power)), slowest, bits)
        points = [(mpf_mul(end, x), mpf_sub(top, u, width)) for u, _, x in rule]
        masses = [mpf_mul(w, rest(*point), bits) for (_, w, _), point in zip(rule, points, strict=True)]
        if shape.heavy:
            pole, factor, below = (_in_mpmath(law, formula, width) for formula in shape.heavy)
            origin = factor(fzero, fzero)
            mass, excess = mpf_mul(origin, below(end, top), bits), []
            if moves(shape.heavy[1]):
                poles = (
                    mpf_mul(mpf_mul(w, origin), pole(*point), bits)
                    for (_, w, _), point in zip(rule, points, strict=True)
                )
                excess = [mpf_sub(whole, part, bits) for whole, part in zip(masses, poles, strict=True)]
        else:
            masses = [
                mpf_mul(m, mpf_exp(mpf_mul(power, u), bits), bits) for m, (_, u) in zip(masses, points, strict=True)
            ]
            mass, excess = fzero, masses
        mass = mpf_sum([mass, *excess], bits)
        parts, excess = ([to_fixed(mpf_div(m, mass, bits), bits) for m in each] for each in (masses, excess))
        xs, means = [to_fixed(x, bits) for _, _, x in rule], [MPZ(1) << bits]
        coarse = max(abs(sum(excess[::2]) - sum(excess[1::2])), abs(sum(excess[:1])) << bits // 3)
        for _ in range(1, terms):
            parts = [part * x >> bits for part, x in zip(parts, xs, strict=True)]
            even, odd = sum(parts[::2]), sum(parts[1::2])
            means.append(even + odd)
            coarse = max(coarse, abs(even - odd))
            while parts and not parts[0]:
                del parts[0], xs[0]
        # The integrand is analytic in a strip, so halving the step squares the error.
        if coarse.bit_length() <= bits // 2:
            return mass, means
    raise ConvergenceError("the moments of the prior near a singular point did not converge")
