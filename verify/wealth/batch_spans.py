"""Integrals of wealth times any prior over one span, in floats, by the tanh-sinh rule on each side of the peak."""

import numpy as np

from verify.wealth.batch_mixture import RULE_ERROR, extent, levels
from verify.wealth.batch_priors import FloatSpan
from verify.wealth.batch_rough import EPS, Array, Rough, settle
from verify.wealth.batch_side import Bet, Side

CUT = 40.0  # nats below the peak, which leaves room for a prior that vanishes there
_STEPS = np.arange(-28, 23)[:, None] / 7
_NODES = 1 / (1 + np.exp(-np.pi * np.sinh(_STEPS)))
_RESTS = 1 / (1 + np.exp(np.pi * np.sinh(_STEPS)))  # 1 less each node
_WEIGHTS = np.pi / 7 * np.cosh(_STEPS) * _NODES * _RESTS


def integrate_span(
    side: Side, span: FloatSpan, means: tuple[Array, Array], peak: Bet, start: Bet, end: Bet
) -> tuple[Bet, Rough]:
    """The best bet from `start` to `end`, and ln of the integral there of the prior times W over its W."""
    before, after = peak.beyond(start) <= 0, peak.beyond(end) >= 0
    top = start.where(before, end.where(after, peak))
    factor, blur = side.factors(top)
    slope, slope_error = side.slope(top, (factor, blur))
    anchor = span.anchor(*means)
    length = span.other(*means).beyond(anchor)
    # From here on, distances are in the span's own t.
    rates, slope = side.u / factor * length, np.where(before | after, slope * length, 0)
    inner, outer = (start, end) if span.outward else (end, start)
    first, centre = inner.beyond(anchor) / length, top.beyond(anchor) / length
    behind, ahead = top.beyond(inner) / length, outer.beyond(top) / length
    back, forth = extent(side.counts, -rates, slope, behind, CUT), extent(side.counts, rates, slope, ahead, CUT)
    polar = (8 * (centre - back) < centre + forth) | (back >= behind)
    back, low = np.where(polar, behind, back), np.where(polar, first, centre - back)

    def wealth(width: Array, offsets: Array) -> Array:
        return np.exp(levels(side.counts, rates * width, slope * width, offsets + np.zeros_like(width)))

    density, area = span.of(span.shape.formula), np.zeros_like(centre)
    if heavy := span.shape.heavy:  # the pole is taken out, since no node reaches its mass
        pole, rest, mass = map(span.of, heavy)
        origin = np.where(
            polar & (low == 0), wealth(centre, -np.ones((1, 1)))[0] * rest(np.zeros_like(centre), *means), 0
        )
        area = origin * mass(centre + forth, *means)
    error = np.zeros_like(centre)
    for edge, width, offsets, open_ends in (
        (low, back, -_RESTS, (back < behind, False)),
        (centre, forth, _NODES, (False, forth < ahead)),
    ):
        t = edge + width * _NODES
        height, weight = wealth(width, offsets), np.broadcast_to(density(t, *means), t.shape)
        # A pole just past the span's end magnifies the rounding of t.
        moved = np.abs(density(t[::3] * (1 - 8 * EPS), *means) - weight[::3]) * height[::3] * _WEIGHTS[::3]
        error += np.where(width > 0, 6 * width * moved.sum(0), 0)
        values = height * weight - (origin * pole(t, *means) / t if heavy else 0)
        values = np.where(width > 0, values * width, 0)
        terms = values * _WEIGHTS
        part = terms.sum(0)
        # Halving the step squares the error, but gains less beside a pole.
        coarse = np.abs(part - 2 * terms[::2].sum(0))
        error += 4 * coarse * np.fmin(1, coarse / np.abs(part)) ** 0.25 + 100 * np.abs(terms[0])
        # What lies beyond the window is judged by the value at its edge.
        error += np.abs(values[0]) * open_ends[0] + np.abs(values[-1]) * open_ends[1]
        area = area + part
    width = (back + forth) * np.abs(length)
    blurred = (start.error * (start.beyond(top) > -2 * width) + end.error * (top.beyond(end) > -2 * width)) * 60 / width
    relative = error / area + 100 * RULE_ERROR + 60 * (blur / factor).max(0) + slope_error * width + blurred
    relative += np.where(before | after, 0, 60 * (top.error + side.noise * top.t * top.room) / np.abs(centre * length))
    return top, settle(
        np.log(area * span.share(*means)), np.where((relative < 0.1) & (area > 0), 1.2 * relative, np.inf)
    )
