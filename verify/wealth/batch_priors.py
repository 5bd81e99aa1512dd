"""Priors and intervals as functions of arrays of m0."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from sympy import Basic, evaluate

from verify.calculus.factors import T, U, moves, product_of
from verify.calculus.formula import Operations, function
from verify.calculus.pieces import Shape
from verify.model.game import ALL_BETS, Interval, Prior, m0
from verify.wealth.batch_rough import Array
from verify.wealth.batch_side import Bet
from verify.wealth.spans import at, pieces_at, share_and_shape

_MEAN = Fraction(1, 3)  # a prior's pieces are the same at every m0
with evaluate(False):
    (_LESS_ONE,) = product_of(m0 - 1).factors  # a batch knows this better than the subtraction would


def _special(name: str) -> Callable[[Array], Array]:
    def apply(x: Array) -> Array:
        import scipy.special  # slow to load, and few priors need it

        return getattr(scipy.special, name)(x)

    return apply


FLOATS = Operations(
    lambda p, q: np.float64(Fraction(p, q)),
    np.log,
    np.exp,
    np.sqrt,
    lambda: np.pi,
    np.maximum,
    _special("gammaln"),
    _special("rgamma"),
    lambda sign, above, below: np.where(sign > 0, above, below),
    np.power,
)
OfMean = Callable[[Array, Array], Array]  # of m0 and 1 - m0


@cache
def of_mean(formula: Basic) -> OfMean:
    compiled = function(product_of(formula).without(), FLOATS, [m0, _LESS_ONE])
    return lambda mean, rest: compiled(mean, -rest) + np.zeros_like(mean)


@cache
def as_bet(bet: Basic, positive: bool) -> Callable[[Array, Array], Bet]:
    """A bet that is a formula in m0, as a share of the end of I_m0 on that side."""
    with evaluate(False):
        share = bet / (ALL_BETS.hi if positive else ALL_BETS.lo)
        t, room = of_mean(share), of_mean(1 - share)
    return lambda mean, rest: Bet(t(mean, rest), room(mean, rest), np.zeros_like(mean))


def end_of(interval: Interval, positive: Array, mean: Array, rest: Array) -> Bet:
    return as_bet(interval.hi, True)(mean, rest).where(positive, as_bet(interval.lo, False)(mean, rest))


@dataclass(frozen=True)
class FloatSpan:
    positive: bool
    anchor: Callable[[Array, Array], Bet]
    other: Callable[[Array, Array], Bet]  # the end at t = 1
    outward: bool  # t runs away from the bet 0
    share: OfMean
    shape: Shape

    def of(self, formula: Basic) -> Callable[[Array, Array, Array], Array]:
        """A formula in T and U, as a function of t, m0 and 1 - m0."""
        return _in_t(formula)


@cache
def _in_t(formula: Basic) -> Callable[[Array, Array, Array], Array]:
    compiled, logarithmic = function(formula, FLOATS, [T, U, m0, _LESS_ONE]), formula.has(U)
    return lambda t, mean, rest: compiled(t, np.log(t) if logarithmic else 0, mean, -rest)


@cache
def float_spans(prior: Prior) -> list[FloatSpan]:
    """From the least bet to the greatest."""
    found = []
    for piece in sorted(
        pieces_at(prior, _MEAN), key=lambda piece: 2 * at(piece.anchor, _MEAN) + at(piece.length, _MEAN)
    ):
        anchor, length = at(piece.anchor, _MEAN), at(piece.length, _MEAN)
        positive = bool(2 * anchor + length > 0)
        share, shape = share_and_shape(piece, 1 if at(share_and_shape(piece, 1)[0], _MEAN) > 0 else -1)
        with evaluate(False):
            ends = as_bet(piece.anchor, positive), as_bet(piece.anchor + piece.length, positive)
        found.append(FloatSpan(positive, *ends, bool(length > 0) == positive, of_mean(share), shape))
    return found


@cache
def radial_mass(prior: Prior) -> Basic | None:
    """If both sides spread their mass alike, evenly or under a pole at 0: the mass up to T, in closed form."""
    sides = float_spans(prior)
    shapes = {side.shape for side in sides}
    if [side.positive for side in sides] != [False, True] or len(shapes) > 1 or (shape := shapes.pop()).rest.has(m0):
        return None
    if any(
        at(piece.anchor, _MEAN) or at(piece.length, _MEAN) not in (at(prior.lo, _MEAN), at(prior.hi, _MEAN))
        for piece in pieces_at(prior, _MEAN)
    ):
        return None
    with evaluate(False):
        if shape.heavy and not moves(shape.heavy[1]):
            return shape.heavy[1] * shape.heavy[2]
        return None if moves(shape.formula) else shape.rest * T
