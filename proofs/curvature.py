"""A result of ours, which is not in the paper: the uniform mixture's regret from below."""

from collections.abc import Iterator

from sympy import exp, oo, pi, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, result, sharpening
from verify.model.reasons import Cases, Cite, Integrated, Summed

from .notation import R_uniform, V, W, a, b, beta_l, beta_u, f, hi, lam, lam_star, lnW_star, lnW_uniform, lo, m0, p, y
from .shorthand import HALF


@result(
    "least-regret",
    "Our lower bound on regret",
    "The uniform mixture's regret is at least half of ln V, less 1",
    ours=True,
)
def least_regret() -> Iterator[Claim]:
    rate, best = beta_l * sqrt(V), exp(lnW_star)
    scaled = rate / sqrt(2) * (lam - lam_star)
    ends = {a: rate / sqrt(2) * (lo - lam_star), b: rate / sqrt(2) * (hi - lam_star)}
    most = best * beta_u * sqrt(2 * pi) / sqrt(V)
    yield sharpening(
        "gaussian",
        "The uniform mixture's regret, from below",
        R_uniform >= HALF * ln(V / (2 * pi)) - ln(beta_u),
        [V > 0],
        by=[
            Cases(m0 <= HALF),
            Integrated("bell", over=(lam, lo, hi)),
            Cite("rule/gaussian", ends),
            exp(lnW_uniform) <= most,
            ln(exp(lnW_uniform)) <= ln(most),
        ],
    )
    here, there = 1 - lam * y, 1 - lam_star * y
    yield aside(
        "parabola",
        "The log-wealth lies below a parabola",
        f(lam) <= lnW_star - beta_l**2 * V * (lam - lam_star) ** 2 / 2,
        [lo <= lam, lam <= hi, f(lam) > -oo],
        by=[
            Cases(m0 <= HALF),
            Cases(lam >= 0),
            Cases(lam_star >= 0),
            here <= 1 / beta_l,
            there <= 1 / beta_l,
            "rule/first-order-robbins",
            Summed("B.2/logarithm-upper", {a: there, b: here, p: 1 / beta_l}),
        ],
    )
    yield aside(
        "bell",
        "The wealth lies below a bell curve",
        W(lam) <= best * exp(-(scaled**2)),
        [V > 0, lo < lam, lam < hi],
        by=[Cases(lam >= 0), "parabola", f(lam) <= lnW_star - scaled**2],
    )
