"""The sub-Gaussian game, which the abstract and Sections 2.2 and 5 compare with the bounded one.

A bet lam has wealth exp(lam S - lam^2 V/2), for any real S and any V > 0. The paper prints no priors for it. We take
the standard normal one, and Appendix E's Robbins prior on [-1, 1].
"""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Abs, Eq, Expr, Integral, Min, exp, oo, pi, sqrt
from sympy import log as ln

from verify.model.claim import Claim, Part, result
from verify.model.symbols import Local

from .notation import lam, pi_oj, q, s0, x, z
from .shorthand import HALF, LEVEL


@result(
    "sub-gaussian",
    "The sub-Gaussian game",
    "The comparisons with unbounded data, for priors of our choosing",
    prose=True,
    part=Part(
        "the Gaussian mixture's regret, the Robbins mixture's linear regret, and the aggregate's regret",
        "the Robbins mixture's ln ln V regret on the Ville event, and the growth rates as limits",
    ),
)
def sub_gaussian() -> Iterator[Claim]:
    note = "Here x stands for S and z for V. The priors are ours: the standard normal, and that of Appendix E."
    yield from (replace(claim, given=[z > 0, *claim.given], note=note) for claim in _comparisons(x, z))


def _comparisons(S: Expr, V: Expr) -> Iterator[Claim]:
    wealth, best = exp(lam * S - lam**2 * V / 2), S**2 / (2 * V)
    gaussian = Local("lnW_G", r"\ln W^{\mathrm{G}}", "", S**2 / (2 * (1 + V)) - HALF * ln(1 + V))
    robbins = Local("lnW_R", r"\ln W^{\mathrm{R}}", "", ln(Integral(wealth * pi_oj(lam), (lam, -1, 1))))
    mixed = Integral(wealth * exp(-(lam**2) / 2) / sqrt(2 * pi), (lam, -oo, oo))
    yield Claim("closed-form", "The Gaussian mixture in closed form", Eq(ln(mixed), gaussian), supplied=True)
    yield Claim(
        "conditional",
        "On the Ville event, the Gaussian mixture's regret is logarithmic",
        best - gaussian <= (1 + 1 / V) * HALF * ln(1 + V) + LEVEL / V,
        [gaussian <= LEVEL],
    )
    yield Claim(
        "worst-case",
        "The Gaussian mixture's regret can be linear",
        best - gaussian >= V / 4,
        [Abs(S) >= V * sqrt(V), V >= 1],
    )
    yield Claim(
        "robbins-linear",
        "Off the Ville event, the Robbins mixture's regret is linear",
        best - robbins >= V / 2,
        [Abs(S) >= 2 * V],
    )
    yield Claim(
        "aggregate",
        "Aggregated with any log-wealth q, the Robbins mixture's too, the regret is the smaller one up to a constant",
        best - ln(s0 * exp(gaussian) + (1 - s0) * exp(q)) <= Min(best - gaussian, best - q) - ln(Min(s0, 1 - s0)),
    )
