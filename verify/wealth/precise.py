"""A path's best bets, wealths and regrets in mpmath. The caller's precision is neither read nor changed."""

import threading
from contextlib import AbstractContextManager
from functools import lru_cache
from math import ceil, log2
from typing import Any

import mpmath
from gmpy2 import mpq
from sympy import Expr

from proofs.priors import OJ, UNIFORM, Prior
from verify.errors import ConvergenceError, InputError
from verify.wealth.best import best, least_factor
from verify.wealth.formula import radial, support_ends
from verify.wealth.memo import once
from verify.wealth.nodes import raw
from verify.wealth.path import Path, exact
from verify.wealth.quadrature import Quadrature
from verify.wealth.shape import log_wealth_at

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
    """Each quantity is computed on first use, within 10^-digits * max(1, |value|); the best bet, relatively.

    Values are plain `mpmath.mpf` that keep all their digits, and None stands for undefined. `scale` is prior_scale.
    """

    def __init__(self, path: Path, digits: int = 30, scale: Expr | None = None) -> None:
        self.path, self.digits, self.scale = path, digits, scale
        self.bits = ceil(digits * log2(10)) + 2
        # Logs as large as n must still be right after the point. Rounding up lets paths share contexts.
        self.prec = 64 * ceil((self.bits + path.n.bit_length() + 40) / 64)
        self.known: dict[Any, Any] = {}

    def held(self) -> AbstractContextManager[Any]:
        return LOCK

    @property
    def ctx(self) -> Any:
        return context(self.prec)

    def best_bet(self, prior: Prior) -> Any:
        return mpmath.mp.make_mpf(raw(self._peak(prior), self.prec))

    def best_log_wealth(self, prior: Prior) -> Any:
        return self.f(self._peak(prior))

    def f(self, bet: Any) -> Any:
        """The log-wealth of a fixed bet: -inf if it is ruined, None if a factor is negative."""
        bet = _rational(bet)
        return None if bet is None else self._f(bet)

    @once
    def log_wealth(self, prior: Prior) -> Any:
        if not self.path.steps:
            return mpmath.mpf(0)
        lo, hi = support_ends(prior, self.path.m0)
        return self._log_integral(prior, lo, hi)

    def regret(self, prior: Prior, against: Prior | None = None) -> Any:
        """Against the best bet on the support of `against`, by default the prior's own."""
        return self._less(self.best_log_wealth(against or prior), self.log_wealth(prior))

    @once
    def log_aggregate(self, s0: Any) -> Any:
        if not self.path.steps:
            return mpmath.mpf(0)
        ctx, share = self.ctx, mpq(exact(s0))
        low, high = sorted(
            ctx.log(ctx.make_mpf(raw(weight, self.prec))) + self.log_wealth(prior)
            for weight, prior in ((share, UNIFORM), (1 - share, OJ))
        )
        return mpmath.mp.make_mpf((high + ctx.log(1 + ctx.exp(max(low - high, -2 * self.prec))))._mpf_)

    def aggregate_regret(self, s0: Any, against: Prior = UNIFORM) -> Any:
        return self._less(self.best_log_wealth(against), self.log_aggregate(s0))

    def log_integral(self, prior: Prior, a: Any, b: Any) -> Any:
        """ln of the integral of W times the prior between a and b, in either order; None outside the support."""
        lo, hi = support_ends(prior, self.path.m0)
        ends = []
        for given in (a, b):
            # An mpf that stands for an end of the support may have been rounded past it.
            stretch = 1 + mpq(hasattr(given, "_mpf_"), 2**self.bits)
            end = _rational(given)
            if end is None or not lo * stretch <= end <= hi * stretch:
                return None
            ends.append(max(lo, min(hi, end)))
        return self._log_integral(prior, *sorted(ends))

    def _less(self, x: Any, y: Any) -> Any:
        return mpmath.mp.make_mpf(mpmath.libmp.mpf_sub(x._mpf_, y._mpf_, self.prec, "n"))

    @once
    def _peak(self, prior: Prior) -> Any:
        return best(self.path, prior).near(self.prec)

    @once
    def _f(self, bet: Any) -> Any:
        least = least_factor(self.path, bet)
        if least <= 0:
            return None if least else mpmath.ninf
        return mpmath.mp.make_mpf(log_wealth_at(self.path, bet, self.bits + 20))

    @once
    def _log_integral(self, prior: Prior, a: Any, b: Any) -> Any:
        if a == b:
            return mpmath.ninf
        peak = max(a, min(b, self._peak(prior)))
        height = self._f(peak)._mpf_
        total = Quadrature(self.path, prior, radial(prior.radial, self.scale), peak, height, self.bits).between(a, b)
        return mpmath.mp.make_mpf(mpmath.libmp.mpf_add(height, mpmath.libmp.mpf_log(total, self.prec), self.prec))
