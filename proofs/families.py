"""Path families for the limits, and the checks of Ville's inequality."""

from collections.abc import Iterator

from sympy import E, Expr, Rational, sqrt

from verify.model.claim import Claim, Family, Play
from verify.model.symbols import Local, Name

from .notation import alpha, s0, t
from .shorthand import HALF

LENGTHS = [10**k for k in (4, 6, 10, 20, 30, 60, 100)]


def bernoulli(mean: Expr, m0: Expr = HALF) -> Family:
    """t observations, of which the share `mean` are ones and the rest zeros."""
    return Family(m0, [(1, mean * t), (0, (1 - mean) * t)], LENGTHS, params={s0: HALF})


def vanishing_logarithm() -> Family:
    """(0, 1, 0, 1, 0, 1, t), on which V falls to e - 1."""
    runs = [(0, 1), (1, 1)] * 3 + [(t, 1)]
    return Family(HALF, runs, [1], towards=HALF + sqrt(E - Rational(5, 2)), params={alpha: HALF, s0: HALF})


def ville_checks(lnW: Name, supplied: bool = False) -> Iterator[Claim]:
    crossing = Local("crossing", rf"P[\sup_n {lnW.latex} > \ln(1/\alpha)]", "the chance of leaving the Ville event")
    title = "Under the null, the Ville event has probability at least 1 - alpha"
    for trial, how in ((Play("tree", lnW), "Bernoulli trees"), (Play("simulation", lnW), "simulation")):
        yield Claim(f"level-{trial.method}", f"{title}: {how}", crossing <= alpha, on=trial, supplied=supplied)
