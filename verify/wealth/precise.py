"""A path's best bets, wealths and regrets in mpmath. The caller's precision is neither read nor changed."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from math import ceil, log2
from typing import Any

import mpmath
from gmpy2 import mpq

from verify.errors import ConvergenceError, InputError
from verify.model.game import ALL_BETS, Interval, Prior
from verify.wealth.best import best, highest, least_factor
from verify.wealth.fixed_point import log_wealth_at
from verify.wealth.memo import once
from verify.wealth.nodes import raw
from verify.wealth.path import Path, exact
from verify.wealth.quadrature import Quadrature
from verify.wealth.spans import spans, support, within

# mpmath updates its store of constants such as ln 2 in two steps, and another thread could read between them.
LOCK = threading.RLock()


@lru_cache(maxsize=256)
def _context(bits: int, thread: int) -> Any:
    ctx = mpmath.MPContext()
    ctx.prec = bits
    return ctx


def context(bits: int) -> Any:
    """This thread's own mpmath context of that precision."""
    return _context(bits, threading.get_ident())


def _rational(number: Any) -> Any:
    """A bet as a gmpy2 rational; None if it is infinite or NaN."""
    if hasattr(number, "_mpf_") and not mpmath.isfinite(number):
        return None
    try:
        return mpq(exact(number))
    except InputError:
        raise ConvergenceError("a bet is too large or too small to be written as a fraction") from None


class Precise:
    """Each quantity is computed on first use, within 10^-digits; the best bet, relatively.

    Values are plain `mpmath.mpf` that keep all their digits, and None stands for undefined.
    """

    def __init__(self, path: Path, digits: int = 30) -> None:
        self.path, self.digits = path, digits
        self.bits = ceil(digits * log2(10)) + 2
        # Logs as large as n must still be right after the point. Rounding up lets paths share contexts.
        self.prec = 64 * ceil((self.bits + path.n.bit_length() + 40) / 64)
        self.known: dict[Any, Any] = {}

    def held(self) -> AbstractContextManager[Any]:
        return LOCK

    @property
    def ctx(self) -> Any:
        return context(self.prec)

    def best_bet(self, interval: Interval) -> Any:
        return mpmath.mp.make_mpf(raw(self._peak(interval), self.prec))

    def best_log_wealth(self, interval: Interval) -> Any:
        return self.f(self._peak(interval))

    def f(self, bet: Any) -> Any:
        """The log-wealth of a fixed bet: -inf if it is ruined, None if a factor is negative."""
        bet = _rational(bet)
        return None if bet is None else self._f(bet)

    @once
    def log_wealth(self, prior: Prior) -> Any:
        if not self.path.steps:
            return mpmath.mpf(0)
        lo, hi = support(prior, self.path.m0)
        return self._log_integral(prior, lo, hi)

    def log_wealth_of(self, parts: Sequence[tuple[Any, Prior]]) -> Any:
        """Of a strategy that gives each prior a share of the first unit of wealth."""
        if len(parts) == 1 or not self.path.steps:
            return self.log_wealth(parts[0][1])
        with self.held():
            ctx = self.ctx
            logs = [ctx.log(ctx.make_mpf(raw(share, self.prec))) + self.log_wealth(prior) for share, prior in parts]
            rest = ctx.fsum(ctx.exp(max(level - max(logs), -2 * self.prec)) for level in logs)
            return mpmath.mp.make_mpf((max(logs) + ctx.log(rest))._mpf_)

    def log_integral(self, prior: Prior, a: Any, b: Any) -> Any:
        """ln of the integral of W times the prior between a and b, in either order; None outside the support."""
        lo, hi = support(prior, self.path.m0)
        ends = []
        for given in (a, b):
            # An mpf that stands for an end of the support may have been rounded past it.
            stretch = 1 + mpq(hasattr(given, "_mpf_"), 2**self.bits)
            end = _rational(given)
            if end is None or not lo * stretch <= end <= hi * stretch:
                return None
            ends.append(max(lo, min(hi, end)))
        return self._log_integral(prior, *sorted(ends))

    @once
    def _peak(self, interval: Interval) -> Any:
        return best(self.path, interval).near(self.prec)

    @once
    def _f(self, bet: Any) -> Any:
        least = least_factor(self.path, bet)
        if least <= 0:
            return None if least else mpmath.ninf
        return mpmath.mp.make_mpf(log_wealth_at(self.path, bet, self.bits + 20))

    @once
    def _log_integral(self, prior: Prior, a: Any, b: Any) -> Any:
        if not (parts := within(whole := spans(prior, self.path.m0), a, b)):
            return mpmath.ninf
        peak = highest(parts, self._peak(ALL_BETS), self._f)
        height = self._f(peak)._mpf_
        total = Quadrature(self.path, whole, peak, height, self.bits).between(a, b)
        return mpmath.mp.make_mpf(mpmath.libmp.mpf_add(height, mpmath.libmp.mpf_log(total, self.prec), self.prec))
