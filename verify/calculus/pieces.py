"""An integral's range cut at its integrand's corners and singular points, into pieces with at most one bad end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, cmp_to_key, lru_cache
from itertools import combinations, pairwise

import sympy
from sympy import Abs, Basic, Max, Min, Piecewise, Rel, evaluate, log, oo, postorder_traversal

from verify.calculus.derivative import derivative
from verify.calculus.factors import Product, T, U, moves, number, product_of
from verify.errors import ConvergenceError, InputError
from verify.model.symbols import TRUE_AT, Name, substitute

Sign = Callable[[Basic], int]  # of a formula that is free of the variable; it may raise
MOST = 40  # pieces


@dataclass(frozen=True)
class Shape:
    """A function on 0 < T <= 1: T**(power - 1) times `rest`, a formula in T and U."""

    power: Fraction
    rest: Basic

    @cached_property
    def formula(self) -> Basic:
        with evaluate(False):
            return self.rest if self.power == 1 else T ** number(self.power - 1) * self.rest

    @cached_property
    def regular(self) -> bool:
        """Whether its form shows no singularity at T = 0."""
        powers = (node for node in self.formula.atoms(sympy.Pow) if product_of(node.base).power)
        return not self.rest.has(U) and all(node.exp.is_Integer and node.exp.p >= 0 for node in powers)

    @cached_property
    def heavy(self) -> tuple[Basic, Basic, Basic] | None:
        """For a pole 1/T that only logarithms tame: `rest` as h(U) r(T), with the integral of h from -oo to U.

        The integral is tried as a constant times a power of one of h's own factors.
        """
        whole = product_of(self.rest)
        slow = Product(factors={base: k for base, k in whole.factors.items() if base.has(U)})
        if self.power or any(base.has(T) for base in slow.factors):
            return None
        for factor, k in slow.factors.items():
            base, exponent = factor.args if factor.is_Pow and factor.exp.is_Rational else (factor, sympy.S.One)
            rise = Fraction(exponent.p, exponent.q) * k + 1
            with evaluate(False):
                scale = (
                    slow * Product(factors={factor: -k}) * product_of(derivative(base, U) * number(rise)) ** -1
                    if rise < 0
                    else slow
                )
                if not moves(scale.without()) and _unbounded(base):
                    return slow.without(), (whole * slow**-1).without(), scale.without() * base ** number(rise)
        return None


def _unbounded(expr: Basic) -> bool:
    """Whether it is affine in U, or in an iterated logarithm of such a formula."""
    inner = [part for part in expr.args if part.has(U)]
    return expr == U or (len(inner) == 1 and isinstance(expr, sympy.Add | sympy.Mul | log) and _unbounded(inner[0]))


@dataclass(frozen=True)
class Piece:
    """The points anchor + length * T; or anchor + length / T, if `far`. The integrand times |dx/dT| is `product`."""

    anchor: Basic
    length: Basic
    product: Product
    far: bool = False

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.product.power + 1, self.product.without(self.product.power))


def pieces(
    integrand: Basic, variable: Name, start: Basic, end: Basic, sign: Sign, cuts: Sequence[Basic] = ()
) -> list[Piece]:
    """For start < end, with further `cuts`. Where the integrand is 0 there is no piece."""
    found: list[Piece] = []
    with evaluate(False):
        pending = [(integrand, start, end)]
        while pending:
            formula, a, b = pending.pop()
            points = [p for p in dict.fromkeys((*cuts, *_corners(formula, variable))) if _between(a, p, b, sign)]
            points.sort(key=cmp_to_key(lambda p, q: sign(_gap(p, q))))
            points = [p for k, p in enumerate(points) if not k or sign(_gap(p, points[k - 1]))]
            if points or (a, b) == (-oo, oo):
                pending += [(formula, p, q) for p, q in pairwise((a, *(points or [sympy.S.Zero]), b))]
            elif (plain := _resolved(formula, variable, _inside(a, b), sign)) != formula:
                pending.append((plain, a, b))
            else:
                found += _anchored(formula, variable, a, b, a != -oo and b != oo and sign(b) <= 0)
            if len(found) + len(pending) > MOST:
                raise ConvergenceError(f"an integrand has more than {MOST} pieces")
    return [piece for piece in found[::-1] if piece.product.coefficient]


def _between(a: Basic, point: Basic, b: Basic, sign: Sign) -> bool:
    return (a == -oo or sign(_gap(point, a)) > 0) and (b == oo or sign(_gap(b, point)) > 0)


@lru_cache(4096)
def _gap(first: Basic, second: Basic) -> Basic:
    return product_of(first - second).without()


@lru_cache(1024)
def _inside(a: Basic, b: Basic) -> Basic:
    return product_of(b - 1 if a == -oo else a + 1 if b == oo else (a + b) / 2).without()


def _switches(node: Basic) -> list[Basic]:
    """The formulas at whose zeros the node has a corner, a jump or a singularity."""
    if isinstance(node, Abs | log) or (node.is_Pow and not (node.exp.is_Integer and node.exp.p > 0)):
        return [node.args[0]]
    if isinstance(node, Min | Max | Rel):
        return [first - second for first, second in combinations(node.args, 2)]
    return []


@lru_cache(4096)
def _zeros(formula: Basic, variable: Name) -> tuple[tuple[Basic, ...], bool]:
    """The zeros and poles of its linear factors, and whether it has no other factor in the variable."""
    found, complete = [], True
    for factor in product_of(formula).factors:
        if isinstance(factor, log) and factor.has(variable):
            complete = False
            continue
        try:
            slope = product_of(derivative(factor, variable)) if factor.has(variable) else None
        except InputError:
            slope = Product(factors={variable: 1})
        if slope and slope.coefficient and not slope.without().has(variable):
            found.append((product_of(-substitute(factor, {variable: 0})) * slope**-1).without())
        elif slope:
            complete = False
    return tuple(found), complete


@lru_cache(1024)
def _corners(formula: Basic, variable: Name) -> tuple[Basic, ...]:
    nodes = (node for node in postorder_traversal(formula) if node.has(variable))
    return tuple(zero for node in nodes for switch in _switches(node) for zero in _zeros(switch, variable)[0])


@lru_cache(1024)
def _choices(formula: Basic, variable: Name) -> list[Basic]:
    """Each abs, min, max and `if` that keeps to one branch between corners, the innermost first."""

    def plain(node: Basic) -> bool:
        deciding = [c for _, when in node.args for c in when.atoms(Rel)] if isinstance(node, Piecewise) else [node]
        return all(_zeros(switch, variable)[1] for part in deciding for switch in _switches(part))

    nodes = dict.fromkeys(postorder_traversal(formula))
    return [
        node for node in nodes if isinstance(node, Abs | Min | Max | Piecewise) and node.has(variable) and plain(node)
    ]


@lru_cache(4096)
def _replaced(formula: Basic, part: Basic, value: Basic) -> Basic:
    return substitute(formula, {part: value})


def _resolved(formula: Basic, variable: Name, point: Basic, sign: Sign) -> Basic:
    """With one such choice made, as it is at the point."""

    def compare(first: Basic, second: Basic) -> int:
        return sign(_replaced(first - second, variable, point))

    def true(condition: Basic) -> bool:
        if isinstance(condition, Rel):
            return compare(*condition.args) in TRUE_AT[condition.rel_op]
        if isinstance(condition, sympy.Not):
            return not true(condition.args[0])
        return (any if isinstance(condition, sympy.Or) else all)(map(true, condition.args))

    for node in _choices(formula, variable):
        if isinstance(node, Abs):
            value = node.args[0] if compare(node.args[0], sympy.S.Zero) >= 0 else -node.args[0]
        elif isinstance(node, Piecewise):
            value = next(branch for branch, when in node.args if true(when))
        else:
            value = (min if isinstance(node, Min) else max)(node.args, key=cmp_to_key(compare))
        return _replaced(formula, node, value)
    return formula


@lru_cache(1024)
def _anchored(formula: Basic, variable: Name, a: Basic, b: Basic, negative: bool) -> list[Piece]:
    """Each end that is singular, or a zero, is the anchor of a piece. With none, the anchor is the end nearer to 0."""

    def piece(anchor: Basic, other: Basic, way: int, far: bool = False) -> Piece:
        length = _gap(other, anchor)
        point, stretch = (length / T, way * length / T**2) if far else (length * T, way * length)
        return Piece(anchor, length, product_of(substitute(formula, {variable: anchor + point}) * stretch), far)

    if a == -oo or b == oo:
        anchor, way = (b, -1) if a == -oo else (a, 1)
        return [piece(anchor, anchor + way, way), piece(anchor, anchor + way, way, far=True)]
    ends = [piece(a, b, 1), piece(b, a, -1)][:: -1 if negative else 1]
    singular = [end for end in ends if not end.shape.regular or end.shape.power > 1]
    if len(singular) == 2:
        return [piece(a, _inside(a, b), 1), piece(b, _inside(a, b), -1)]
    return (singular or ends)[:1]
