"""Three known answers. If this installation misses one, none of its verdicts can be trusted."""

from math import comb, log

from sympy import Rational, evaluate
from sympy import log as ln

from verify.audit.judge import judge
from verify.errors import SelfCheckError
from verify.language.unfold import Problem, settled
from verify.model import game
from verify.model.claim import Claim
from verify.model.theory import Theory
from verify.wealth.path import Path
from verify.wealth.precise import Precise
from verify.wealth.spans import support

_TOLERANCE = 1e-12


def self_check(theory: Theory) -> None:
    # log_wealth knows that an empty path leaves the wealth at 1, so ask the integrator itself.
    start = Precise(Path.of("1/3", {}))
    for prior in (settled(mixture.prior, {}) for mixture in theory.named(game.Mixture).values()):
        if not abs(wealth := start.log_integral(prior, *support(prior, start.path.m0))) < _TOLERANCE:
            raise SelfCheckError(f"the {prior.name} mixture starts with log-wealth {float(wealth)}, not 0")

    # On ones and zeros the flat mixture is a Beta function.
    closed = -log(101 * comb(100, 40)) - 60 * log(1 / 4) - 40 * log(3 / 4)
    if not abs((wealth := Precise(Path.of("1/4", {1: 60, 0: 40})).log_wealth(game.FLAT)) - closed) < _TOLERANCE:
        raise SelfCheckError(f"the flat mixture gives {float(wealth)} where its closed form gives {closed}")

    # Its regret is exactly ln(n + 1) on a path of ones.
    with evaluate(False):
        regret = game.Regret("R", "R", "", game.lnW_star, game.Mixture("lnW", "", "", game.FLAT))
        planted = Claim("planted", "", regret <= ln(game.n + 1) - Rational(1, 100))
    if (verdict := judge(Problem.of(planted, {}), 0, "quick").verdict) != "violated":
        raise SelfCheckError(f"a false bound on the flat mixture's regret came out as {verdict}")
