"""Path families for the limits, and the checks of Ville's inequality."""

from collections.abc import Iterator

from sympy import E, Expr, Rational, sqrt

from proofs.claim import Claim, Family, Trial
from proofs.notation import alpha, s0, t
from proofs.shorthand import HALF, lnln
from proofs.symbols import Name

LENGTHS = [10**k for k in (4, 6, 10, 20, 30, 60, 100)]


def bernoulli(mean: Expr, m0: Expr = HALF) -> Family:
    """t observations, of which the share `mean` are ones and the rest zeros."""
    return Family(m0, [(1, mean * t), (0, (1 - mean) * t)], LENGTHS, params={s0: HALF})


def iterated_logarithm(factor: Expr) -> Family:
    """t zeros and ones, with S at `factor` times sqrt(2 V ln ln V)."""
    drift = factor * sqrt(2 * (t / 4) * lnln(t / 4))
    return Family(HALF, [(1, t / 2 + drift), (0, t / 2 - drift)], LENGTHS)


def vanishing_logarithm() -> Family:
    """(0, 1, 0, 1, 0, 1, t), on which V falls to e - 1."""
    runs = [(0, 1), (1, 1)] * 3 + [(t, 1)]
    return Family(HALF, runs, [1], towards=HALF + sqrt(E - Rational(5, 2)), params={alpha: HALF, s0: HALF})


def trials(strategy: str) -> Iterator[Claim]:
    crossing = Name("crossing", r"P[\sup_n W_n > 1/\alpha]", "the chance that the wealth ever exceeds 1/alpha")
    title = "Under the null, the Ville event has probability at least 1 - alpha"
    yield Claim("level-tree", f"{title}: Bernoulli trees", crossing <= alpha, on=Trial("tree", strategy))
    yield Claim("level-simulation", f"{title}: simulation", crossing <= alpha, on=Trial("simulation", strategy))
