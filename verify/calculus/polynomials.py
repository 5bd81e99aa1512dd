"""A formula as a quotient of polynomials with rational coefficients, and the real roots of one."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly
from sympy import Add, Basic, Mul, Pow, Rational, evaluate

from verify.calculus.precision import arb_precision

Poly = Any  # FLINT's, in one variable or several
Quotient = tuple[Poly, Poly]
MAX_DEGREE, MAX_TERMS = 64, 2_000
ROOT_DIGITS = 40


class NotRational(Exception):
    """The formula is no such quotient, or too large a one."""


def quotient(node: Basic, one: Poly, leaf: Callable[[Basic], Quotient]) -> Quotient:
    """`leaf` takes whatever is not a rational, a sum, a product or a whole power."""
    if node.is_Rational:
        return one * fmpq(node.p, node.q), one
    if node.is_Pow and node.exp.is_Integer and abs(node.exp.p) <= MAX_DEGREE:
        parts = [quotient(node.base, one, leaf)[:: 1 if node.exp.p > 0 else -1]] * abs(node.exp.p)
    elif node.is_Add or node.is_Mul:
        parts = [quotient(part, one, leaf) for part in node.args]
    else:
        return leaf(node)
    top, bottom = one * int(not node.is_Add), one
    for above, below in parts:
        top, bottom = top * below + above * bottom if node.is_Add else top * above, bottom * below
        if bottom == 0 or len(top) + len(bottom) > MAX_TERMS:
            raise NotRational
    return top, bottom


def same_function(first: Basic, second: Basic, variable: Basic) -> bool:
    """Whether both are one rational function of the variable."""

    def leaf(node: Basic) -> Quotient:
        if node != variable:
            raise NotRational
        return fmpq_poly([0, 1]), fmpq_poly([1])

    try:
        (a, b), (c, d) = (quotient(side, fmpq_poly([1]), leaf) for side in (first, second))
    except NotRational:
        return False
    return bool(a * d == b * c)


def _atoms(node: Basic) -> set[Basic]:
    if (
        node.is_Add
        or node.is_Mul
        or node.is_Rational
        or (node.is_Pow and node.exp.is_Integer and abs(node.exp.p) <= MAX_DEGREE)
    ):
        return set().union(*map(_atoms, node.args))
    return {node}


def factored(
    expr: Basic, allowed: Callable[[Basic], bool] = lambda _: True
) -> tuple[Fraction, list[tuple[Basic, int]]]:
    """A number and irreducible polynomials with their powers, in atoms that must all be `allowed`."""
    atoms = sorted(_atoms(expr), key=str)
    if not all(map(allowed, atoms)):
        raise NotRational
    ring = fmpq_mpoly_ctx.get(("v", max(1, len(atoms))), "lex")
    one = ring.constant(1)
    top, bottom = quotient(expr, one, lambda atom: (ring.gen(atoms.index(atom)), one))
    common = top.gcd(bottom)
    (above, upper), (below, lower) = (top / common).factor(), (bottom / common).factor()

    def written(poly: Poly) -> Basic:
        def term(powers: tuple[int, ...], c: Any) -> Basic:
            parts = (atom if k == 1 else Pow(atom, int(k)) for atom, k in zip(atoms, powers, strict=True) if k)
            return Mul(*[Rational(int(c.p), int(c.q))] * (c != 1), *parts)

        with evaluate(False):
            return Add(*(term(*pair) for pair in poly.terms()))

    factors = [(written(poly), int(k) * way) for way, part in ((1, upper), (-1, lower)) for poly, k in part]
    return Fraction(int((above / below).p), int((above / below).q)), factors


def real_roots(poly: Poly) -> list[tuple[Fraction, bool]]:
    """The distinct real roots in order, each with whether it is exact. The others have ROOT_DIGITS digits."""
    if poly.degree() > MAX_DEGREE:
        raise NotRational
    roots = []
    for factor, _ in poly.factor()[1] if poly.degree() > 0 else ():
        if factor.degree() == 1:
            root = -factor[0] / factor[1]
            roots.append((Fraction(int(root.p), int(root.q)), True))
            continue
        with arb_precision(4 * ROOT_DIGITS):
            for root, _ in factor.complex_roots():
                if root.imag.is_zero():
                    mantissa, exponent = map(int, root.real.mid().man_exp())
                    roots.append((mantissa * Fraction(2) ** exponent, False))
    return sorted(roots)
