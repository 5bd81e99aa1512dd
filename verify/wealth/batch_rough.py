"""Arrays of floats with error bounds: the screen's arithmetic. Callers silence NumPy's warnings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # float64 or bool, of any shape that broadcasts; NumPy's own types do not follow its scalars
EPS = 2.0**-52
TINY = 1e-300  # covers underflow


@dataclass(frozen=True, slots=True)
class Rough:
    """Each true value is within `rad` of `mid`.

    An infinite `rad` means unknown, as after an overflow. A true infinity has `rad` 0.
    Where `undefined` is set there is surely no value, and `rad` is infinite.
    """

    mid: Array
    rad: Array = 0.0
    undefined: Array = np.False_

    def __getitem__(self, rows: Array) -> Rough:
        return Rough(*(part[..., rows] if np.ndim(part) else part for part in (self.mid, self.rad, self.undefined)))

    @property
    def infinite(self) -> Array:
        return np.isinf(self.mid) & (self.rad == 0)

    @property
    def zero(self) -> Array:
        return (self.mid == 0) & (self.rad == 0)

    def __neg__(self) -> Rough:
        return Rough(-self.mid, self.rad, self.undefined)

    def __abs__(self) -> Rough:
        return Rough(np.abs(self.mid), self.rad, self.undefined)

    def __add__(self, other: Rough) -> Rough:
        mid = self.mid + other.mid
        rad = self.rad + other.rad + EPS * np.abs(mid)
        undefined = self.undefined | other.undefined
        if np.isfinite(rad).all():
            return Rough(mid, rad, undefined)
        endless = (self.infinite | other.infinite) & (self.rad + other.rad < np.inf)
        return settle(mid, rad, undefined | (endless & np.isnan(mid)), endless)

    def __sub__(self, other: Rough) -> Rough:
        return self + -other

    def __mul__(self, other: Rough) -> Rough:
        mid = self.mid * other.mid
        rad = np.abs(self.mid) * other.rad + (np.abs(other.mid) + other.rad) * self.rad + EPS * np.abs(mid)
        undefined = self.undefined | other.undefined
        if (rad < TINY).any():
            rad = rad + TINY * ~(self.zero | other.zero)
        if np.isfinite(rad).all():
            return Rough(mid, rad, undefined)
        endless = (self.infinite & (np.abs(other.mid) > other.rad)) | (other.infinite & (np.abs(self.mid) > self.rad))
        return settle(mid, rad, undefined | (self.infinite & other.zero) | (other.infinite & self.zero), endless)

    def inverse(self) -> Rough:
        mid = 1 / self.mid
        rad = np.abs(mid) * (self.rad / np.maximum(np.abs(self.mid) - self.rad, 0) + EPS)
        return settle(mid, rad, self.undefined | self.zero)

    def log(self) -> Rough:
        mid = np.log(self.mid)
        rad = self.rad / np.maximum(self.mid - self.rad, 0) + EPS * np.abs(mid)
        if np.isfinite(rad).all():
            return Rough(mid, rad, self.undefined)
        return settle(mid, rad, self.undefined | (self.mid < -self.rad), np.isinf(mid) & (self.rad == 0))

    def exp(self) -> Rough:
        mid = np.exp(self.mid)
        rad = np.where(self.rad < 1, mid * (2 * self.rad + EPS), np.exp(self.mid + 1.001 * self.rad)) + TINY
        return settle(mid, rad, self.undefined, self.infinite | self.zero)

    def sqrt(self) -> Rough:
        mid = np.sqrt(self.mid)
        rad = self.rad / (mid + np.sqrt(self.mid - self.rad)) + EPS * mid
        return settle(mid, rad, self.undefined | (self.mid < -self.rad), self.zero | (self.infinite & (mid > 0)))

    def power(self, exponent: Rough) -> Rough:
        size = (abs(self).log() * exponent).exp()
        whole = (exponent.rad == 0) & (exponent.mid == np.rint(exponent.mid))
        broken = np.abs(exponent.mid - np.rint(exponent.mid)) > exponent.rad
        negative = self.mid < 0
        undefined = self.undefined | exponent.undefined
        undefined = undefined | ((self.mid < -self.rad) & broken) | (self.zero & (exponent.mid < -exponent.rad))
        mid = np.where(negative & (exponent.mid % 2 == 1), -size.mid, size.mid)
        return settle(mid, np.where(negative & ~whole, np.inf, size.rad), undefined)

    def gamma(self, logarithm: bool) -> Rough:
        """ln |Gamma|, or else 1/Gamma. Near a pole it is unknown."""
        from scipy.special import digamma, gammaln, gammasgn  # slow to load, and few claims need it

        level, clear = gammaln(self.mid), np.where(self.mid > 0, self.mid, np.abs(self.mid - np.rint(self.mid)))
        rad = 2 * (np.abs(digamma(self.mid)) + 2 * self.rad * (1 + clear**-2.0)) * self.rad + 16 * EPS * (
            1 + np.abs(level)
        )
        size = settle(level, np.where(clear > 4 * self.rad, rad, np.inf), self.undefined)
        return size if logarithm else (-size).exp() * Rough(gammasgn(self.mid))

    def least(self, other: Rough) -> Rough:
        first = self.mid + self.rad < other.mid - other.rad
        second = other.mid + other.rad < self.mid - self.rad
        rad = np.where(first, self.rad, np.where(second, other.rad, np.maximum(self.rad, other.rad)))
        return Rough(np.minimum(self.mid, other.mid), rad, self.undefined | other.undefined)

    def where(self, rows: Array, other: Rough) -> Rough:
        """This in `rows`, and `other` elsewhere."""
        pairs = ((self.mid, other.mid), (self.rad, other.rad), (self.undefined, other.undefined))
        return Rough(*(np.where(rows, mine, theirs) for mine, theirs in pairs))

    def total(self, counts: Array) -> Rough:
        """The sum over the first axis, with weights. A term of weight 0 is not looked at."""
        used = counts > 0
        terms = np.where(used, counts * self.mid, 0)
        mid = terms.sum(0)
        spread = np.where(used, counts * self.rad, 0).sum(0)
        undefined = (used & self.undefined).any(0)
        endless = (used & self.infinite).any(0) & (spread < np.inf)
        rad = spread + (len(counts) + 2) * EPS * np.abs(terms).sum(0)
        return settle(mid, rad, undefined | (endless & np.isnan(mid)), endless)

    def highest(self, counts: Array) -> Rough:
        """The maximum over the first axis, among the terms of positive weight."""
        used = counts > 0
        mid, rad = np.where(used, self.mid, -np.inf), np.where(used, self.rad, 0)
        rivals = ~(mid + rad < (mid - rad).max(0))
        return settle(mid.max(0), np.where(rivals, rad, 0).max(0), (used & self.undefined).any(0) | ~used.any(0))


def settle(mid: Array, rad: Array, undefined: Array = np.False_, exact: Array = np.False_) -> Rough:
    """Restore the conventions of `Rough` after an operation that may have met NaN or an infinity."""
    return Rough(mid, np.where(undefined, np.inf, np.where(exact, 0.0, np.fmin(rad, np.inf))), undefined)


def log_sum(first: Rough, second: Rough) -> Rough:
    """ln(e^first + e^second). The error of a negligible term is negligible."""
    mid = np.logaddexp(first.mid, second.mid)
    rad = 2 * EPS * (np.abs(mid) + 1)
    for term in (first, second):
        rad = rad + term.rad * np.exp(np.minimum(term.mid + 2 * term.rad - mid, 0))
    return settle(mid, rad, first.undefined | second.undefined, first.infinite & second.infinite)
