"""The wealth after every observation: for a whole sequence, or as the observations arrive."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from verify.api.strategies import Prior, priors_of
from verify.data.holdings import log_share, p_value, together
from verify.data.interval import Inversion
from verify.data.mixture import Mixture
from verify.data.steps import Floats, Null, check_alpha
from verify.errors import InputError
from verify.wealth.soundness import check_everywhere

FORMAT = 2  # of a pickled Bettor


class Bettor:
    """An anytime-valid test that observations within `bounds` have conditional mean `m0`.

    >>> bettor = Bettor(0.5, strategy="uniform")
    >>> _ = bettor.update([1, 1, 1])
    >>> round(bettor.wealth, 9), round(bettor.p_value, 9), round(bettor.next_bet, 9)
    (2.0, 0.5, -1.2)
    """

    def __init__(
        self, m0: Any, *, strategy: str | Prior = "robbins", s0: Any = Fraction(1, 2), bounds: Any = (0, 1)
    ) -> None:
        self._null = Null(m0, bounds)
        parts = priors_of(strategy, s0, self._null.m0)
        self._format, self._strategy = FORMAT, strategy
        self._mixtures = [Mixture(prior, self._null.m0) for _, prior in parts]
        self._shares = [log_share(share) for share, _ in parts]
        self._holdings = self._shares  # ln of the wealth that each mixture holds now
        self._log_peak = 0.0
        self.n = 0
        self.log_wealth = 0.0

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("_format", 1) > FORMAT:
            raise InputError(f"this Bettor has a newer format ({state['_format']}) than this version reads: upgrade")
        if "_format" not in state:  # there, each mixture named its own prior
            names = [vars(mixture).pop("prior") for mixture in state["_mixtures"]]
            state |= {"_format": FORMAT, "_strategy": names[0] if len(names) == 1 else "aggregate"}
        vars(self).update(state)
        for mixture, (_, prior) in zip(self._mixtures, priors_of(self._strategy, "1/2", self._null.m0), strict=True):
            mixture.attach(prior, self._null.m0)

    def update(self, xs: Any) -> Floats:
        """Take one observation or a sequence, and return ln W after each. A refused batch changes nothing."""
        single = isinstance(xs, str) or not isinstance(xs, Iterable) or getattr(xs, "shape", None) == ()
        return self._play(self._null.steps([xs.as_py() if hasattr(xs, "as_py") else xs] if single else xs))

    def _play(self, steps: Floats) -> Floats:
        if not len(steps):
            return np.empty(0)
        parts = [mixture.extend(steps) + share for mixture, share in zip(self._mixtures, self._shares, strict=True)]
        self._holdings = [float(part[-1]) for part in parts]
        logs = together(parts)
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
    xs: Any, m0: Any, *, strategy: str | Prior = "robbins", s0: Any = Fraction(1, 2), bounds: Any = (0, 1)
) -> Floats:
    """ln W_1 ... ln W_n, each within 1e-8 + 1e-12 |ln W| of `log_wealth`, in time proportional to n.

    >>> np.exp(log_wealth_process([1, 1, 1, 0], "1/2", strategy="uniform")).round(6)
    array([1.      , 1.333333, 2.      , 0.8     ])
    """
    bettor = Bettor(m0, strategy=strategy, s0=s0, bounds=bounds)
    return bettor._play(bettor._null.steps(xs))


def confidence_sequence(
    xs: Any,
    *,
    alpha: Any = 0.05,
    strategy: str | Prior = "robbins",
    bounds: Any = (0, 1),
    intersect: bool = True,
    s0: Any = Fraction(1, 2),
) -> tuple[Floats, Floats]:
    """The lower and upper ends, after each observation, of the means that the wealth does not reject.

    With probability 1 - alpha they hold the mean at all times. Each is rounded outward, by under 1e-6 of the range.
    If `intersect`, a mean once rejected stays out; when none is left, both ends are NaN from then on.

    >>> lower, upper = confidence_sequence([0, 1] * 500)
    >>> round(float(lower[-1]), 3), round(float(upper[-1]), 3)
    (0.443, 0.557)
    """
    null, level, parts = Null.centred(bounds), -math.log(check_alpha(alpha)), priors_of(strategy, s0, Fraction(1, 2))
    if isinstance(strategy, Prior):
        check_everywhere(parts[0][1])
    return null.in_units(
        *Inversion(parts, level, not isinstance(strategy, Prior), bool(intersect)).ends(null.steps(xs))
    )
