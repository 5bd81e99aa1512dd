"""The size of the wealth at complex bets, in floats, and the bounds on a quadrature's error that follow from it."""

from collections.abc import Sequence
from math import inf, sqrt
from operator import mul
from typing import Any

import numpy as np
from gmpy2 import isqrt, mpq
from numpy.typing import NDArray

from verify.wealth.best import power_of_two, ratios, reach
from verify.wealth.path import Path
from verify.wealth.spans import Span, log_mass, within

Floats = NDArray[np.float64]

DEGREES = np.array([4, 8, 16, 24, 32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384])
ELLIPSES = np.array([1.5, 2, 2.6, 3.5, 5, 8, 16, 100])  # the sums of their semi-axes
CIRCLE = np.exp(1j * np.linspace(0, np.pi, 13))
RISES = np.array([0, 1 / 64, 1 / 8, 0.35, 0.6, 0.8, 1, 1.25, 1.6])  # the half-heights of rectangles
STRIDES = 2 ** np.arange(0, 18, 1 / 8)


class Profile:
    """ln |W / W(peak)|, with bets measured from the peak in a `unit` over which it falls by about 1."""

    def __init__(self, path: Path, peak: Any, length: Any) -> None:
        radius = power_of_two(min(reach(path, peak), length) if path.steps else length)
        bits = path.n.bit_length() + 40
        us = ratios(path, peak, radius, bits)
        slopes = [count * u for u, (_, count) in zip(us, path.steps, strict=True)]
        bends = list(map(mul, slopes, us, strict=True))
        norm = max(abs(sum(slopes)) + isqrt(sum(bends)), 1 << bits)
        self.peak, self.unit = peak, power_of_two(radius * 2**bits / norm)
        norm = int(radius * 2**bits / self.unit)
        self.slope, square = -int(sum(slopes)) / norm, norm * norm
        # Very many tiny steps act as a parabola. Fewer and larger ones give the same parabola, and floats can sum them.
        ratio = np.array([int(u) / norm for u in us])
        self.ratio = np.copysign(np.maximum(np.abs(ratio), 1e-8), ratio)
        self.count = np.array([int(bend) / square for bend in bends]) / self.ratio**2

    def offset(self, bet: Any) -> float:
        return float(max(-(2**60), min(2**60, (bet - self.peak) / self.unit)))

    def __call__(self, offsets: NDArray[Any]) -> Floats:
        x, y = offsets.real[..., None], offsets.imag[..., None]
        total: Floats = self.slope * offsets.real
        for start in range(0, len(self.ratio), 256):
            ratio, count = self.ratio[start : start + 256], self.count[start : start + 256]
            w = x * ratio
            total += (np.log1p(np.maximum(w * (w - 2) + (y * ratio) ** 2, -1 + 1e-15)) / 2 + w) @ count
        return total

    def edge(self, end: Any, drop: float) -> Any:
        """A bet from which the wealth stays below e^-drop of the peak, as far as `end`; or else `end`."""
        distance = self.offset(end)
        strides = np.copysign(STRIDES[abs(distance) > STRIDES], distance)
        for chunk in (strides[:48], strides[48:]):
            if len(chunk) and len(low := chunk[self(chunk) < -drop]):
                return self.peak + self.unit * mpq(low[0])
        return end

    def log_size(self, spans: Sequence[Span], a: Any, b: Any) -> float:
        """ln of the integral from a to b of W / W(peak) times a prior, roughly and on the low side."""
        beside = within(spans, max(a, self.peak - self.unit), min(b, self.peak + self.unit))
        size = max((log_mass(*part) for part in beside), default=-inf)
        if all(span.law.flat or span.law.shape.heavy for span in spans) and beside:
            return size
        # The prior may be slight at the peak, or have a peak of its own: look further afield, in finer cells.
        size = -inf
        for span, first, last in within(spans, a, b):
            centre, unit = (self.peak - span.anchor) / span.length, self.unit / abs(span.length)
            near = (centre + side * unit * mpq(2) ** k for side in (-1, 1) for k in range(-1, 12))
            cuts = sorted({first + (last - first) * k / 8 for k in range(9)} | {t for t in near if first < t < last})
            offsets = np.array([self.offset(span.at(t)) for t in cuts])
            levels = np.where(np.abs(offsets) < STRIDES[-1], self(offsets), -inf)
            for k, level in enumerate(np.minimum(levels[:-1], levels[1:])):
                if level > size - 20:
                    size = max(size, level + log_mass(span, cuts[k], cuts[k + 1]))
        return min(size, 0.0) - 3

    # The next two give ln of a rule's error for each of DEGREES, over the panel's length times the density's size.
    # The density is analytic within `room` half-lengths of the middle. W is a polynomial, and a pole of the density
    # grows no faster than the inverse square of the distance to it.

    def legendre_errors(self, middle: Any, half: Any, room: float) -> Floats:
        """The bound from the integrand's maximum on an ellipse with foci at the panel's ends."""
        rho = np.minimum(ELLIPSES, 1 + 0.96 * (room + sqrt(room * room - 1) - 1))
        points = rho[:, None] * CIRCLE
        size = _highest(self._around(middle, half, (points + 1 / points) / 2))
        size += np.log(3 / (1 - rho**-2) / (1 - (rho + 1 / rho) / (2 * room)) ** 2)
        errors: Floats = (size - 2 * (DEGREES[:, None] - 1) * np.log(rho)).min(axis=1)
        return errors

    def midpoint_errors(self, middle: Any, half: Any, room: float) -> Floats:
        """The Abel-Plana bound on a rectangle: half the nodes of Gauss's rule, if W is negligible at both ends."""
        heights = self._around(middle, half, np.linspace(-1, 1, 13) + 1j * RISES[1:, None])
        decay = np.pi * DEGREES[:, None] * RISES
        # W has real zeros only, so it grows up each side: a stretch is bounded by W at its top.
        sides = heights[:, [0, -1]].max(axis=1) - decay[:, :-1] - np.log(DEGREES[:, None])
        worst = np.maximum(np.maximum.accumulate(sides, axis=1), _highest(heights) - decay[:, 1:])
        errors: Floats = worst.min(axis=1) + np.log(8 / (1 - 1 / room) ** 2)
        return errors

    def _around(self, middle: Any, half: Any, points: NDArray[Any]) -> Floats:
        return self(self.offset(middle) + float(half / self.unit) * points)


def _highest(heights: Floats) -> Floats:
    """Each row's maximum, with an allowance for what lies between its samples."""
    top = heights.max(axis=1)
    highest: Floats = top + np.minimum(top - heights.min(axis=1), 4 * np.abs(top) + 100) / 50
    return highest
