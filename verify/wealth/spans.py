"""A prior at one m0, as the integrators take it: spans of bets of one sign, each with at most one singular end."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import asin, inf, log
from typing import Any, NamedTuple

from flint import acb, arb
from gmpy2 import mpq
from sympy import Basic, Mul, S, evaluate

from verify.calculus.factors import Product, T, U, moves
from verify.calculus.formula import EXACT, REAL_BALLS, Operations, function, in_acb
from verify.calculus.pieces import Piece, Shape, pieces
from verify.calculus.precision import arb_precision, ball
from verify.errors import ConvergenceError, InputError
from verify.model import game
from verify.model.game import Interval, Prior

_ANALYTIC = in_acb(True)


@dataclass(frozen=True)
class Law:
    """How a span spreads its mass over t in (0, 1]. Unless it depends on m0, all means share it, and its caches."""

    shape: Shape
    m0: Any = None

    def compiled(self, formula: Basic, arithmetic: Operations, *variables: Basic) -> Callable[..., Any]:
        return function(formula, arithmetic, variables, self.values(arithmetic))

    def values(self, arithmetic: Operations) -> dict[Basic, Any]:
        mean = None if self.m0 is None else arithmetic.rational(int(self.m0.numerator), int(self.m0.denominator))
        return {} if mean is None else {game.m0: mean}

    @cached_property
    def flat(self) -> bool:
        return not moves(self.shape.formula)

    @cached_property
    def lost_bits(self) -> int:
        """To cancellation in its formula, as where a pole lies just past t = 1."""
        for bits in (128, 8192):
            with arb_precision(bits):
                rest = self.compiled(self.shape.rest, REAL_BALLS, T, U)
                kept = max(rest(t, t.log()).rel_accuracy_bits() for t in (arb(1), 1 - arb(2) ** (-bits // 2)))
            if kept > bits // 2 + 16 or self.flat:
                break
        return int(min(max(bits - kept - 8, 0), 4000))

    @cached_property
    def _in_acb(self) -> Callable[[Any, Any], Any]:
        with arb_precision(64 + self.lost_bits):
            return self.compiled(self.shape.rest, _ANALYTIC, T, U)

    def log_size(self, middle: Any, radius: Any = 0) -> float:
        """ln of a bound on the density within the radius, but for a pole's growth; inf unless it is analytic."""
        with arb_precision(64 + self.lost_bits):
            centre, reach = ball(middle), ball(radius)
            if self.shape.regular:
                t, u = acb(centre + arb(0, reach), arb(0, reach)), acb(0)
            else:
                u = acb((centre - reach).log().union((centre + reach).log()), arb(0, asin(radius / middle)))
                t = u.exp()
            size = self._in_acb(t, u).abs_upper() * (centre + reach * (self.shape.power > 1)) ** ball(
                self.shape.power - 1
            )
            return inf if not size.is_finite() else float(size.log()) if size > 0 else -inf


@lru_cache(maxsize=4096)
def room(law: Law, first: Any, last: Any) -> tuple[float, float]:
    """How many half-lengths from a panel's middle the density stays analytic and moderate; and ln of its size there."""
    middle, half = (first + last) / 2, (last - first) / 2
    level = law.log_size(middle)
    if law.flat:
        return 2.0**20, level
    far = 64.0 if law.shape.regular else float(min(64, middle / half))
    moderate = 12 + max(float(law.shape.power) - 1, 0)  # a power of t grows as much on the shortest panel at 0
    while far > 1.01:
        if (size := law.log_size(middle, mpq(0.98 * far) * half)) < max(level, -1e9) + moderate:
            return far, size
        far = far / 2 if far > 3 else 1 + (far - 1) / 2 if far > 1.3 else 1
    return 1.0, inf


class Span(NamedTuple):
    """The bets anchor + length * t. Their mass is `share` times the law's."""

    anchor: Any
    length: Any
    share: Any
    law: Law

    def at(self, t: Any) -> Any:
        return self.anchor + self.length * t


@lru_cache(maxsize=4096)
def _exactly(formula: Basic) -> Callable[[Any], Any] | None:
    try:
        rational = function(formula, EXACT, [game.m0])
    except ConvergenceError:
        return None
    return rational


def at(formula: Basic, m0: Any) -> Any:
    """An end of a support, or a corner of a density, as a gmpy2 rational."""
    if (rational := _exactly(formula)) is None:
        raise InputError("a prior's ends, corners and singular points must be rational functions of m0")
    return rational(mpq(m0))


def support(interval: Interval, m0: Any) -> tuple[Any, Any]:
    return at(interval.lo, m0), at(interval.hi, m0)


@lru_cache(maxsize=256)
def _cuttings(prior: Prior) -> list[tuple[dict[Basic, int], list[Piece]]]:
    """The ways in which the prior has been cut so far, each with the signs that led to it."""
    return []


def pieces_at(prior: Prior, m0: Any) -> list[Piece]:
    signs: dict[Basic, int] = {}

    def sign(formula: Basic) -> int:
        if formula not in signs:
            with arb_precision(256):
                value = at(formula, m0) if _exactly(formula) else function(formula, REAL_BALLS, [game.m0])(ball(m0))
            signs[formula] = int(value > 0) - int(value < 0)
        return signs[formula]

    for earlier, found in _cuttings(prior):
        if all(sign(formula) == known for formula, known in earlier.items()):
            return found
    found = pieces(prior.density, game.lam, prior.lo, prior.hi, sign, [S.Zero])
    _cuttings(prior).append((signs, found))
    return found


@lru_cache(maxsize=1024)
def share_and_shape(piece: Piece, way: int) -> tuple[Basic, Shape]:
    """The factors that are rational in m0, and the rest; both times `way`."""
    whole = piece.product
    plain = {base: k for base, k in whole.factors.items() if not moves(base) and _exactly(base)}
    rest = Product(factors={base: k for base, k in whole.factors.items() if base not in plain}).without()
    with evaluate(False):
        share = Product(whole.coefficient * way, factors=plain).without()
        return share, Shape(whole.power + 1, rest if way > 0 else Mul(-1, rest))


@lru_cache(maxsize=256)
def _law(shape: Shape, m0: Any) -> Law:
    return Law(shape, m0)


@lru_cache(maxsize=256)
def spans(prior: Prior, m0: Fraction) -> tuple[Span, ...]:
    """From the least bet to the greatest."""
    found = []
    for piece in pieces_at(prior, m0):
        share, shape = share_and_shape(piece, 1 if at(share_and_shape(piece, 1)[0], m0) > 0 else -1)
        law = _law(shape, mpq(m0) if shape.rest.has(game.m0) else None)
        found.append(Span(at(piece.anchor, m0), at(piece.length, m0), at(share, m0), law))
    return tuple(sorted(found, key=lambda span: span.at(mpq(1, 2))))


def within(whole: Iterable[Span], a: Any, b: Any) -> list[tuple[Span, Any, Any]]:
    """Each span on which the bets from a to b have a length, with their first and last t."""
    found = []
    for span in whole:
        first, last = sorted(min(mpq(1), max(mpq(0), (bet - span.anchor) / span.length)) for bet in (a, b))
        if first < last:
            found.append((span, first, last))
    return found


def log_mass(span: Span, first: Any, last: Any) -> float:
    """ln of the density in the middle of a panel times its length, roughly."""
    weight: Fraction = span.share * (last - first)
    return _middle(span.law, (first + last) / 2) + (
        weight.numerator.bit_length() - weight.denominator.bit_length()
    ) * log(2)


@lru_cache(maxsize=4096)
def _middle(law: Law, t: Any) -> float:
    return law.log_size(t)
