"""The wealth, best bet, regret and KL_inf of a data set, to any number of digits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from numbers import Integral
from typing import Any

import mpmath

from verify.api.strategies import Prior, priors_of
from verify.errors import InputError
from verify.model.game import ALL_BETS, Interval
from verify.paper import restricted_best
from verify.wealth.path import Path, check_bounds, plain, shown
from verify.wealth.precise import Precise

DIGITS = range(15, 201)
MAX_N_DIGITS = 120
MAX_M0_DIGITS = 300  # the number of panels grows with ln(1 / m0)
Number = int | float | Fraction | str
Data = Iterable[Any] | Mapping[Any, Any]


def _counts(data: Any) -> Mapping[Any, Any]:
    if isinstance(data, Mapping):
        return data
    # A set has lost its repeats, and a table would give its column names.
    if isinstance(data, str | bytes | Set) or not isinstance(data, Iterable) or getattr(data, "ndim", 1) != 1:
        raise InputError(
            f"data must be a flat sequence of numbers, or a mapping from value to count, not {shown(data)}"
        )
    try:
        return Counter(iter(data.tolist() if hasattr(data, "tolist") else plain(data)))
    except TypeError as error:
        raise InputError(f"data must be a flat sequence of numbers ({error})") from None


def _precise(data: Data, m0: Number, digits: int, bounds: tuple[Number, Number]) -> Precise:
    if not isinstance(digits, Integral) or digits not in DIGITS:
        raise InputError(f"digits must be a whole number from {DIGITS[0]} to {DIGITS[-1]}, not {shown(digits)}")
    path = Path.of(m0, _counts(data), bounds)
    if path.n > 10**MAX_N_DIGITS:
        raise InputError(f"there may be at most 10^{MAX_N_DIGITS} observations")
    if min(path.m0, 1 - path.m0) * 10**MAX_M0_DIGITS < 1:
        raise InputError(f"m0 must be at least 10^-{MAX_M0_DIGITS} of the range away from each bound")
    return Precise(path, int(digits))


def _bets(restricted: bool) -> Interval:
    return restricted_best().bet.interval if restricted else ALL_BETS


def log_wealth(
    data: Data,
    m0: Number,
    *,
    strategy: str | Prior = "robbins",
    digits: int = 30,
    s0: Number = "1/2",
    bounds: tuple[Number, Number] = (0, 1),
) -> Any:
    """ln W_n: the log of the prior's mean of prod (1 - bet (x - m0)), as an `mpmath.mpf`.

    `data` is a sequence, or {value: count}. The error is below 10^-digits * max(1, |ln W_n|), or else
    ConvergenceError is raised.

    >>> mpmath.nstr(log_wealth({1: 6000, 0: 4000}, "1/2"), 30)
    '196.305729724950246857834661582'
    """
    precise = _precise(data, m0, digits, bounds)
    return precise.log_wealth_of(priors_of(strategy, s0, precise.path.m0))


def regret(
    data: Data,
    m0: Number,
    *,
    strategy: str | Prior = "robbins",
    restricted: bool = False,
    digits: int = 30,
    s0: Number = "1/2",
    bounds: tuple[Number, Number] = (0, 1),
) -> Any:
    """The best log-wealth in hindsight less the strategy's, within 10^-digits however large both are.

    The best bet is taken from all of I_m0, or from [-1, 1] if `restricted`.

    >>> mpmath.nstr(regret({1: 10**100}, "1/2", strategy="uniform"), 20)  # ln(n + 1)
    '230.2585092994045684'
    """
    precise = _precise(data, m0, digits, bounds)
    wealth = precise.log_wealth_of(priors_of(strategy, s0, precise.path.m0))
    return mpmath.fsub(precise.best_log_wealth(_bets(restricted)), wealth, prec=precise.prec, rounding="n")


def best_bet(
    data: Data, m0: Number, *, restricted: bool = False, digits: int = 30, bounds: tuple[Number, Number] = (0, 1)
) -> Any:
    """The bet of greatest wealth in I_m0, or in [-1, 1] / (high - low) if `restricted`.

    It is in the data's units: x multiplies the wealth by 1 - bet (x - m0). So it is negative when the mean is above m0,
    and 0 when the mean is m0.

    >>> mpmath.nstr(best_bet({1: 60, 0: 40}, "1/2"))
    '-0.4'
    """
    precise, (low, high) = _precise(data, m0, digits, bounds), check_bounds(bounds)
    rescaled, width = precise.best_bet(_bets(restricted)), high - low
    scaled = mpmath.fmul(rescaled, width.denominator, exact=True)
    return mpmath.fdiv(scaled, width.numerator, prec=precise.prec, rounding="n")


def kl_inf(data: Data, m0: Number, *, digits: int = 30, bounds: tuple[Number, Number] = (0, 1)) -> Any:
    """The least KL divergence from the data's distribution to one with mean m0: the best log-wealth over n.

    >>> mpmath.nstr(kl_inf({1: 60, 0: 40}, "1/2"), 12)
    '0.0201355135507'
    """
    precise = _precise(data, m0, digits, bounds)
    if not precise.path.n:
        raise InputError("KL_inf needs at least one observation")
    return mpmath.fdiv(precise.best_log_wealth(ALL_BETS), precise.path.n, prec=precise.prec, rounding="n")
