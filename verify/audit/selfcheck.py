"""Three known answers. If this installation misses one, none of its verdicts can be trusted."""

from math import comb, log

from proofs.priors import PRIORS
from verify.audit.examine import examine
from verify.errors import SelfCheckError
from verify.language.own import own_claim
from verify.wealth.api import log_wealth
from verify.wealth.best import support
from verify.wealth.path import Path
from verify.wealth.precise import Precise

_TOLERANCE = 1e-12


def self_check() -> None:
    # log_wealth knows that an empty path leaves the wealth at 1, so ask the integrator itself.
    start = Precise(Path.of("1/3", {}))
    for prior in PRIORS.values():
        if not abs(wealth := start.log_integral(prior, *support(prior, start.path.m0))) < _TOLERANCE:
            raise SelfCheckError(f"the {prior.name} mixture starts with log-wealth {float(wealth)}, not 0")

    # On ones and zeros the uniform mixture is a Beta function.
    closed = -log(101 * comb(100, 40)) - 60 * log(1 / 4) - 40 * log(3 / 4)
    if not abs((wealth := log_wealth({1: 60, 0: 40}, "1/4", strategy="uniform")) - closed) < _TOLERANCE:
        raise SelfCheckError(f"the uniform mixture gives {float(wealth)} where its closed form gives {closed}")

    # The regret is exactly ln(n + 1) on a path of ones.
    planted = "R_uniform <= ln(n + 1) - 1/100"
    if (verdict := examine(own_claim(planted), {}, 0, "quick").verdict) != "violated":
        raise SelfCheckError(f"the false claim {planted} came out as {verdict}")
