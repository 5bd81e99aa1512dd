"""Quadrature rules for a prior, in mpmath. They do not depend on the path, so they are cached."""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, log
from typing import Any

from mpmath.libmp import (
    MPZ,
    fone,
    from_int,
    from_man_exp,
    from_rational,
    mpf_add,
    mpf_div,
    mpf_exp,
    mpf_log,
    mpf_mul,
    mpf_neg,
    mpf_sub,
    to_fixed,
)
from numpy.polynomial.legendre import leggauss
from sympy import Expr

from verify.errors import ConvergenceError
from verify.wealth.formula import Operations, Radial, function
from verify.wealth.shape import Raw, fixed

Rule = Callable[[int, int], list[tuple[Any, Raw]]]  # (degree, bits) -> (node in fixed point, weight) on [-1, 1]


def raw(x: Any, bits: int) -> Raw:
    return from_rational(x.numerator, x.denominator, bits, "n")  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def in_mpmath(expr: Expr, bits: int) -> Callable[[Raw], Raw]:
    return function(
        expr,
        Operations(
            rational=lambda p, q: from_rational(p, q, bits),
            log=lambda x: mpf_log(x, bits),
            exp=lambda x: mpf_exp(x, bits),
            add=lambda x, y: mpf_add(x, y, bits),
            mul=lambda x, y: mpf_mul(x, y, bits),
            div=lambda x, y: mpf_div(x, y, bits),
        ),
    )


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
def panel_weights(radial: Radial, first: Any, last: Any, rule: Rule, degree: int, bits: int) -> list[Raw]:
    """The rule's weights, moved to [first, last] and multiplied by the density."""
    width = bits + radial.steep_bits
    density, half = in_mpmath(radial.density, width), raw((last - first) / 2, bits)
    shift = width - half[2] - half[3] if not radial.flat else 0
    middle, radius = fixed((first + last) / 2, shift), fixed((last - first) / 2, shift)
    return [
        mpf_mul(mpf_mul(weight, half), density(from_man_exp(middle + (radius * x >> bits), -shift, width)), bits)
        for x, weight in rule(degree, bits)
    ]


@lru_cache(maxsize=32)
def _half_line(density: int, terms: int, bits: int) -> list[tuple[Raw, Raw, Any]]:
    """(u, weight, e^-u in fixed point) of the trapezoid rule in v, where u = exp(v - e^-v) / terms."""
    rule, length = [], bits * log(2)
    for k in range(-ceil(density * log(length)), ceil(density * log(length * terms))):
        v = from_rational(k, density, bits)
        decay = mpf_exp(mpf_neg(v), bits)
        u = mpf_div(mpf_exp(mpf_sub(v, decay, bits), bits), from_int(terms), bits)
        weight = mpf_div(mpf_mul(u, mpf_add(fone, decay, bits)), from_int(density), bits)
        rule.append((u, weight, to_fixed(mpf_exp(mpf_neg(u), bits), bits)))
    return rule[::-1]


@lru_cache(maxsize=512)
def moments(radial: Radial, last: Any, terms: int, bits: int) -> tuple[Raw, list[Any]]:
    """The mass of (0, last], and the means of (t / last)^k on it for k < terms, in fixed point.

    The mass, much of which lies below any node, is the prior's closed form. The other moments are integrals in
    u = ln(last / t) that fall like e^-ku.
    """
    width = bits + radial.steep_bits
    mass = in_mpmath(radial.mass, width)(raw(last, width))
    density, top = in_mpmath(radial.log_density, width), mpf_log(raw(last, width), width)
    for per_unit in (bits // 10, bits // 5, bits // 2):
        rule = _half_line(per_unit, terms, bits)
        parts = [to_fixed(mpf_div(mpf_mul(w, density(mpf_sub(top, u, width))), mass, bits), bits) for u, w, _ in rule]
        xs, means, coarse = [x for _, _, x in rule], [MPZ(1) << bits], 0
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
    raise ConvergenceError("the moments of the prior near 0 did not converge")
