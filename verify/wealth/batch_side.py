"""The log-wealth of bets of one sign, in floats, for many paths at once.

A bet is t times the end of I_m0 on its side, and an observation multiplies its wealth by 1 - t u, with u <= 1.
The peak can lie within 1/n of t = 1, so 1 - t and 1 - u are carried as numbers of their own.
Arrays have a column a path and, where they have two axes, a row a distinct value.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from verify.wealth.batch_rough import Array, Rough, settle

BEND_ERROR = 1e-12  # relative


def bend(z: Array) -> Array:
    """ln(1 - z) + z, which is about -z^2/2, without cancellation."""
    factor = 1 - z  # its rounding cancels below, and log1p takes twice as long
    return np.where(
        np.abs(z) < 1e-3, z * z * (-1 / 2 - z * (1 / 3 + z * (1 / 4 + z / 5))), np.log(factor) + (1 - factor)
    )


@dataclass(frozen=True)
class Columns:
    """Arrays whose last axis runs over the same paths."""

    def __getitem__(self, rows: Array) -> Self:
        parts = (getattr(self, field.name) for field in fields(self))
        # Indexing by an array would leave the columns, not the rows, contiguous, and all that follows would be slow.
        return type(self)(*(part.take(rows, -1) if np.ndim(rows) else part[..., rows] for part in parts))

    def where(self, rows: Array, other: Self) -> Self:
        """This in `rows`, and `other` elsewhere."""
        return type(self)(*(np.where(rows, getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


@dataclass(frozen=True)
class Bet(Columns):
    t: Array
    room: Array  # 1 - t
    error: Array  # of both, beyond their own rounding

    def beyond(self, other: Bet) -> Array:
        """This t less the other's, from whichever form keeps the digits."""
        return np.where(self.t + other.t > 1, other.room - self.room, self.t - other.t)


@dataclass(frozen=True)
class Side(Columns):
    u: Array
    gap: Array  # 1 - u
    gap_error: Array
    counts: Array
    drift: Array  # the slope at t = 0, which is minus the sum of u, known better than that sum
    drift_error: Array
    noise: Array  # the relative error of u and the counts

    def factors(self, bet: Bet) -> tuple[Array, Array]:
        """1 - t u, and its error."""
        z, lift = bet.t * self.u, bet.room * self.u
        near = z > 0.5
        error = np.where(near, self.gap_error + self.noise * np.abs(lift), self.noise * (1 - z))
        return np.where(near, self.gap + lift, 1 - z), error + bet.error * np.abs(self.u)

    def log_wealth(self, bet: Bet, stationary: Array = np.False_) -> Rough:
        """The sum of logs, or drift plus bends, whichever cancels less. A `stationary` bet's error counts less."""
        z = bet.t * self.u
        factor, blur = self.factors(Bet(bet.t, bet.room, np.zeros_like(bet.t)))
        near, shift = z > 0.5, bet.error * np.abs(self.u)
        logs = np.where(near, np.log(factor), np.log1p(-z))
        bends = (self.counts * np.where(near, logs + z, bend(z))).sum(0)
        direct_error = 2 * self.noise * (self.counts * np.abs(logs)).sum(0)
        split_error = bet.t * (self.drift_error + self.noise * np.abs(self.drift))
        split_error -= (BEND_ERROR + 4 * self.noise) * bends
        mid = np.where(split_error < direct_error, bet.t * self.drift + bends, (self.counts * logs).sum(0))
        least = np.maximum(factor - blur - shift, 0)
        slope, slope_error = self.slope(bet, (factor, blur + shift))
        moved = bet.error * (np.where(stationary, 0, np.abs(slope)) + slope_error)
        rad = np.fmin(split_error, direct_error) + (self.counts * np.where(near, blur / least, 0)).sum(0)
        rad += np.where(bet.error > 0, moved, 0)
        ruined = ((factor == 0) & (blur + shift == 0)).any(0) & (factor >= blur + shift).all(0)
        return settle(np.where(ruined, -np.inf, mid), rad, (factor < -blur - shift).any(0), ruined)

    def slope(self, bet: Bet, factors: tuple[Array, Array] | None = None) -> tuple[Array, Array]:
        """The derivative in t, and its error. A caller that has the bet's `factors` may pass them."""
        factor, blur = factors or self.factors(bet)
        terms = self.counts * self.u / factor
        pull = (terms * self.u).sum(0)
        errors = np.abs(terms) * (self.noise + blur / np.maximum(factor - blur, 0))
        direct_error = errors.sum(0)
        split_error = self.drift_error + self.noise * np.abs(self.drift) + bet.t * (errors * np.abs(self.u)).sum(0)
        split_error += bet.error * pull
        split = self.drift - bet.t * pull
        return np.where(split_error < direct_error, split, -terms.sum(0)), np.fmin(split_error, direct_error)

    def peak(self) -> tuple[Bet, Rough]:
        """The best t in [0, 1], given drift >= 0; and the slope at t = 1, which is >= 0 just if that is the best."""
        one, zero = np.ones_like(self.drift), np.zeros_like(self.drift)
        last, last_error = self.slope(Bet(one, zero, zero))
        ruined = ((self.gap == 0) & (self.gap_error == 0)).any(0)
        at_end = settle(np.where(ruined, -np.inf, last), last_error, exact=ruined)
        moving = self.drift > 0
        inside = moving & ~(at_end.mid >= 0)
        odds = np.ones_like(one)
        odds[inside] = self[np.flatnonzero(inside)]._odds()
        t = np.where(inside, 1 / (1 + odds), moving * 1.0)
        bet = Bet(t, np.where(inside, odds * t, 1 - t), zero)
        slope, slope_error = self.slope(bet, factors := self.factors(bet))
        reach = np.abs(self.u / factors[0])
        error = 2 * (np.abs(slope) + slope_error) / (self.counts * reach**2).sum(0)
        # The curvature is within a factor 2 of its value here only so far.
        error = np.where(error * reach.max(0) < 0.25, error, 1.0)
        sure = (moving & (at_end.mid > at_end.rad)) | (~moving & (self.drift_error == 0))
        return Bet(bet.t, bet.room, np.where(sure, 0, error)), at_end

    def _odds(self) -> Array:
        """Solve sum(c u^2 / (q + gap)) = drift for q = (1 - t)/t, by Halley's method inside a bracket."""
        pull = self.counts * self.u
        weight, gap, drift = pull * self.u, self.gap, self.drift
        slack = self.drift_error / self.noise + drift
        high = weight.sum(0) / drift * (1 + 1e-9)
        low = np.maximum((weight / drift * (1 - 1e-9) - gap * (1 + 1e-9)).max(0), high * 1e-140)
        q, found, rows = low, np.empty_like(low), np.arange(len(low))
        for _ in range(60):
            share = 1 / (q + gap)
            terms, direct = weight * share, pull * share * (1 + q)
            level = terms.sum(0)
            excess = np.where(np.abs(direct).sum(0) < level + slack, direct.sum(0), level - drift)
            share *= q  # keeps the derivatives from overflowing
            first, second = (terms * share).sum(0), (terms * share * share).sum(0)
            low, high = np.where(excess > 0, q, low), np.where(excess < 0, q, high)
            step = excess / (first - excess * second / first)
            done = (np.abs(step) < 1e-6) & (np.abs(excess) < 1e-5 * first) | (high - low < 1e-15 * high)
            q = q * (1 + step)
            q = np.where((q >= low) & (q <= high), q, np.sqrt(low) * np.sqrt(high))
            found[rows] = q
            if done.all():
                break
            if 2 * done.sum() > len(done):
                kept = (part.compress(~done, -1) for part in (rows, q, low, high, pull, weight, gap, drift, slack))
                rows, q, low, high, pull, weight, gap, drift, slack = kept
        return found
