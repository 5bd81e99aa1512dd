"""The integral of wealth times a prior, relative to the peak of the wealth, in mpmath.

Floats choose a window, panels and degrees from bounds on the error; mpmath computes everything that is summed.
"""

from functools import cache
from math import ceil, floor, inf, log, sqrt
from operator import mul
from typing import Any

import numpy as np
from gmpy2 import isqrt, mpq, mpz
from mpmath.libmp import from_man_exp, mpf_div, mpf_exp, mpf_mul, mpf_neg, mpf_sum
from numpy.typing import NDArray

from proofs.priors import Prior
from verify.errors import ConvergenceError
from verify.wealth import rules
from verify.wealth.best import magnitude, pieces, power_of_two, ratios, reach
from verify.wealth.formula import Radial
from verify.wealth.path import Path
from verify.wealth.shape import Raw, Window, fixed, taylor

GUARD = 36  # bits, against rounding
GROWTH = 8  # the power series at 0 is used as far as |ln W| is sure to stay below this
MAX_PANELS = 20_000
DEGREES = (4, 8, 12, 16, 20, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 256, 320, 384)
ELLIPSES = np.array([1.5, 2, 2.6, 3.5, 5, 8, 16, 100])  # the sums of their semi-axes
CIRCLE = np.exp(1j * np.linspace(0, np.pi, 13))
STRIDES = 2 ** np.arange(0, 16, 1 / 8)


def _ln(x: Raw) -> float:
    """ln x, too large by less than ln 2."""
    return (x[2] + x[3]) * log(2) if x[1] else -inf


class Profile:
    """ln |W / W(peak)| in floats at complex bets, measured from the peak in a `unit` over which it falls by about 1."""

    def __init__(self, path: Path, peak: Any, length: Any) -> None:
        radius = power_of_two(min(reach(path, peak), length) if path.steps else length)
        bits = path.n.bit_length() + 40
        us = ratios(path, peak, radius, bits)
        slopes = [count * u for u, (_, count) in zip(us, path.steps, strict=True)]
        bends = list(map(mul, slopes, us))
        norm = max(abs(sum(slopes)) + isqrt(sum(bends)), mpz(1) << bits)
        self.peak, self.unit = peak, power_of_two(radius * 2**bits / norm)
        norm = mpz(radius * 2**bits / self.unit)
        self.slope, square = -float(sum(slopes) / norm), norm * norm
        # A huge count of tiny steps acts as a parabola. Fewer and larger steps give the same one, and floats can sum those.
        ratio = np.array([float(u / norm) for u in us])
        self.ratio = np.copysign(np.maximum(np.abs(ratio), 1e-8), ratio)
        self.count = np.array([float(bend / square) for bend in bends]) / self.ratio**2

    def offset(self, bet: Any) -> float:
        return float(max(-(2**60), min(2**60, (bet - self.peak) / self.unit)))

    def __call__(self, offsets: NDArray[Any]) -> NDArray[np.float64]:
        x, y = offsets.real[..., None], offsets.imag[..., None]
        total: NDArray[np.float64] = self.slope * offsets.real
        for start in range(0, len(self.ratio), 512):
            ratio, count = self.ratio[start : start + 512], self.count[start : start + 512]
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


def _series_length(slope: float, bend: float, drop: float) -> int:
    """Terms enough for an error of e^-drop, by Cauchy's estimate and |W(z)| <= exp(slope |z| + bend |z|^2)."""
    return max(2, min(ceil((drop + 1 + slope * r + bend * r * r) / log(r)) for r in (2, 3, 5, 8, 16, 100, 1e4, 1e8)))


@cache
def _longest_series(bits: int) -> int:
    return _series_length(0, GROWTH, bits * log(2))


class Quadrature:
    """One integral. `peak` is the best bet between its ends, and `height` is f there."""

    def __init__(self, path: Path, prior: Prior, radial: Radial, peak: Any, height: Raw, bits: int) -> None:
        self.path, self.prior, self.radial, self.peak, self.height = path, prior, radial, peak, height
        self.target, self.bits = bits, bits + GUARD
        self.density = rules.in_mpmath(radial.density, self.bits + radial.steep_bits)

    def between(self, a: Any, b: Any) -> Raw:
        """The integral of W / W(peak) times the prior over a < b, to a relative error of 2^-bits."""
        self.profile = Profile(self.path, self.peak, b - a)
        # Each part may err by e^allowed, which is set from the mass next to the peak and checked at the end.
        beside = max(a, self.peak - self.profile.unit), min(b, self.peak + self.profile.unit)
        mass = max(self._log_mass(*piece[1:]) for piece in pieces(self.prior, self.path.m0, *beside))
        self.allowed = mass - self.target * log(2) - 4
        edges = (self.profile.edge(end, -self.allowed) for end in (a, b))
        limits = {end: (first, last) for end, _, first, last in pieces(self.prior, self.path.m0, a, b)}
        parts, panels, errors = [], [], [self.allowed] * 2  # the two tails
        for end, share, first, last in pieces(self.prior, self.path.m0, *edges):
            # Ends on a coarse grid let many paths share their weights.
            grid = power_of_two((last - first) / 16)
            first, last = max(limits[end][0], floor(first / grid) * grid), min(limits[end][1], ceil(last / grid) * grid)
            if not first and not self.radial.flat:
                first, part = self._near_zero(end, share, last)
                parts.append(part)
                errors.append(self.allowed)
            panels += self._panels(end, share, first, last, errors) if first < last else []
        total: Raw = mpf_sum(parts + self._sums(panels), self.bits)
        if total[0] or np.logaddexp.reduce(errors) > _ln(total) - (self.target + 1) * log(2):
            raise ConvergenceError("the error bound of a mixture integral is above the accuracy asked for")
        return total

    def _log_mass(self, share: Any, first: Any, last: Any) -> float:
        """ln of the density in the middle of a panel times its length, roughly."""
        middle = rules.raw((first + last) / 2, self.bits + self.radial.steep_bits)
        return _ln(self.density(middle)) + magnitude(share * (last - first)) * log(2)

    def _near_zero(self, end: Any, share: Any, last: Any) -> tuple[Any, Raw]:
        """A small t, and the integral up to it: the power series of W against the moments of the prior."""
        path, bits = self.path, self.bits
        slope, bend = abs(end * mpq(path.S)), end * end * mpq(path.V) / 2
        t = min(last, (1 + self.radial.gap) / 4)
        if path.steps:
            t = min(t, reach(path, 0) / abs(4 * end), mpq(2) ** (-magnitude(bend / GROWTH) // 2 + 1))
        t = power_of_two(min(t, GROWTH / slope) if slope else t)
        while slope * t + bend * t * t > GROWTH:
            t /= 2
        mass, means = rules.moments(self.radial, t, _longest_series(bits), bits)
        factor = mpf_mul(mpf_mul(mass, rules.raw(share, bits)), mpf_exp(mpf_neg(self.height), bits), bits)
        drop = max(0, _ln(factor) - self.allowed)
        terms = min(len(means), path.n + 1, _series_length(float(slope * t), float(bend * t * t), drop))
        total = sum(map(mul, taylor(path, t * end, terms, bits + 16), means))
        return t, mpf_mul(factor, from_man_exp(total, -2 * bits - 16), bits)

    def _panels(self, end: Any, share: Any, first: Any, last: Any, errors: list[float]) -> list[tuple[Any, ...]]:
        """Split [first, last] until a Gauss-Legendre rule suffices on each panel, and add their ln errors to `errors`."""
        most = max(112, self.bits // 4)
        panels, pending = [], [(first, last)]
        for _ in range(MAX_PANELS):
            first, last = pending.pop()
            size, rate = self._bound(end, share, first, last)
            allowed = self.allowed - 2 * log(len(errors) / 2)
            needed = ((size - allowed) / rate).min()
            if degree := next((degree for degree in DEGREES if needed <= degree <= most), None):
                panels.append((end, share, first, last, degree))
                errors.append((size - degree * rate).min())
                if not pending:
                    return panels
            else:
                spread = 0 if self.radial.flat else magnitude(last / first)
                middle = power_of_two(first) * 2 ** ((spread + 1) // 2) if spread > 2 else (first + last) / 2
                pending += [(first, middle), (middle, last)]
        raise ConvergenceError(f"a mixture integral needs more than {MAX_PANELS} panels")

    def _bound(self, end: Any, share: Any, first: Any, last: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """On each of several ellipses, the rule of a given degree errs by less than exp(size - degree * rate)."""
        middle, half = (first + last) / 2, (last - first) / 2
        rho, steepening = ELLIPSES, 0.0
        if not self.radial.flat:
            room = float(min(min(middle, 1 + self.radial.gap - middle) / half, 2**20))
            if room < 1.001:
                return np.array([inf]), np.ones(1)
            rho = np.minimum(rho, 1 + 0.96 * (room + sqrt(room * room - 1) - 1))
            # The density grows no faster than the inverse square of the distance to a singularity.
            steepening = -2 * np.log1p(-(rho + 1 / rho) / (2 * room))
        points = rho[:, None] * CIRCLE
        offsets = self.profile.offset(middle * end) + float(half * end / self.profile.unit) * (points + 1 / points) / 2
        heights = self.profile(offsets)
        top = heights.max(axis=1)
        unseen = (top - np.maximum(heights.min(axis=1), top - 4 * np.abs(top) - 100)) / 50  # between the samples
        size = top + unseen + steepening + self._log_mass(share, first, last) + np.log(5 * rho**2 / (rho**2 - 1))
        return size, 2 * np.log(rho)

    def _sums(self, panels: list[tuple[Any, ...]]) -> list[Raw]:
        if not panels:
            return []
        bets = [self.peak, *(end * t for end, _, first, last, _ in panels for t in (first, last))]
        low, high = min(bets), max(bets)
        window = Window(self.path, (low + high) / 2, (high - low) / 2, self.bits + self.radial.steep_bits)
        (top,) = window([fixed((self.peak - window.centre) / window.radius, window.bits)])
        sums = []
        for end, share, first, last, degree in panels:
            middle = fixed((end * (first + last) / 2 - window.centre) / window.radius, window.bits)
            half = fixed(end * (last - first) / 2 / window.radius, window.bits)
            values = window([middle + (half * x >> self.bits) for x, _ in rules.legendre(degree, self.bits)])
            weights = rules.panel_weights(self.radial, first, last, degree, self.bits)
            total = mpf_sum(map(mpf_mul, values, weights), self.bits)
            sums.append(mpf_div(mpf_mul(total, rules.raw(share, self.bits)), top, self.bits))
        return sums
