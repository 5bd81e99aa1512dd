"""The wealth after every observation: for a whole sequence, or as the observations arrive."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from verify.data.mixture import Mixture
from verify.data.steps import Floats, Null
from verify.wealth.path import check_s0, check_strategy, prior_shares


def log_shares(strategy: str, s0: Fraction) -> dict[str, float]:
    """ln of each of `prior_shares`, which may be too small for a float."""
    shares = prior_shares(strategy, s0)
    return {prior: math.log(share.numerator) - math.log(share.denominator) for prior, share in shares.items()}


def p_value(log_peak: float) -> float:
    """One over the greatest wealth so far, W_0 = 1 included. It is never rounded down to 0."""
    return max(math.exp(-max(log_peak, 0)), math.ulp(0))


class Bettor:
    """An anytime-valid test that observations within `bounds` have conditional mean `m0`.

    >>> bettor = Bettor(0.5, strategy="uniform")
    >>> _ = bettor.update([1, 1, 1])
    >>> round(bettor.wealth, 9), round(bettor.p_value, 9), round(bettor.next_bet, 9)
    (2.0, 0.5, -1.2)
    """

    def __init__(self, m0: Any, *, strategy: str = "robbins", s0: Any = Fraction(1, 2), bounds: Any = (0, 1)) -> None:
        self._null = Null(m0, bounds)
        shares = log_shares(check_strategy(strategy), check_s0(s0))
        self._mixtures = [Mixture(prior, self._null.m0) for prior in shares]
        self._shares = list(shares.values())
        self._holdings = self._shares  # ln of the wealth that each mixture holds now
        self._log_peak = 0.0
        self.n = 0
        self.log_wealth = 0.0

    def update(self, xs: Any) -> Floats:
        """Take one observation or a sequence, and return ln W after each. A refused batch changes nothing."""
        single = isinstance(xs, str) or not isinstance(xs, Iterable) or getattr(xs, "shape", None) == ()
        return self._play(self._null.steps([xs.as_py() if hasattr(xs, "as_py") else xs] if single else xs))

    def _play(self, steps: Floats) -> Floats:
        if not len(steps):
            return np.empty(0)
        parts = [mixture.extend(steps) + share for mixture, share in zip(self._mixtures, self._shares, strict=True)]
        self._holdings = [float(part[-1]) for part in parts]
        logs = parts[0] if len(parts) == 1 else np.logaddexp(parts[0], parts[1], out=parts[0])
        self.n += len(logs)
        self.log_wealth = float(logs[-1])
        self._log_peak = max(self._log_peak, float(logs.max()))
        return logs

    @property
    def wealth(self) -> float:
        """W_n, or inf past the range of float64. `log_wealth` does not overflow."""
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_wealth))

    @property
    def p_value(self) -> float:
        """Valid at any stopping time, and never rising."""
        return p_value(self._log_peak)

    @property
    def next_bet(self) -> float:
        """The mean bet of the next round, in the data's units: x multiplies the wealth by 1 - next_bet (x - m0)."""
        bet = sum(
            math.exp(holding - self.log_wealth) * mixture.grid.mean_bet()
            for mixture, holding in zip(self._mixtures, self._holdings, strict=True)
        )
        return float(Fraction(bet) / self._null.width)


def log_wealth_process(
    xs: Any, m0: Any, *, strategy: str = "robbins", s0: Any = Fraction(1, 2), bounds: Any = (0, 1)
) -> Floats:
    """ln W_1 ... ln W_n, each within 1e-8 + 1e-12 |ln W| of `log_wealth`, in time proportional to n.

    >>> np.exp(log_wealth_process([1, 1, 1, 0], "1/2", strategy="uniform")).round(6)
    array([1.      , 1.333333, 2.      , 0.8     ])
    """
    bettor = Bettor(m0, strategy=strategy, s0=s0, bounds=bounds)
    return bettor._play(bettor._null.steps(xs))
