"""The trusted rules: general facts of analysis that the checker takes without proof.

Those that are inequalities are written here as claims, so that the search can test them like any other.
The rest are methods of `link.Link`.
"""

from collections.abc import Iterator
from functools import cache

from sympy import Basic, Eq, Integral, Ne, evaluate, exp, oo

from proofs.claim import Claim
from proofs.notation import V, W, a, b, df, f, hi, lam, lam1, lam2, lo, m0, x, y
from proofs.shorthand import FULL, RESTRICTED
from proofs.symbols import Name

RULES = {
    "cases": "A condition is true or false.",
    "sum": "A bound on each observation sums over the path, and a sum is linear.",
    "integral": "A bound at almost every point integrates. Integrals are linear and additive, and allow an affine "
    "change of variable. The wealth times a prior has a positive integral over any part of the prior's support.",
    "best bet": "The best bet is in its interval, is never ruined, beats every other bet, and meets the first-order "
    "condition. It is 0 when V = 0.",
    "concavity": "The log-wealth is concave in the bet.",
    "ruin": "A ruined bet has log-wealth minus infinity, which is below every bound.",
    "mean value": "A function does not fall along an interval on which its derivative is not negative.",
    "antiderivative": "An integral is the difference of an antiderivative's limits at its ends.",
}


@cache
def standing(name: Name) -> tuple[Basic, ...]:
    """What is true of a name wherever it occurs."""
    with evaluate(False):
        for g in (FULL, RESTRICTED):
            if name == g.best:
                return g.lo <= g.best, g.best <= g.hi, f(g.best) > -oo
        return (-m0 <= y, y <= 1 - m0) if name == y else m0.domain if name == m0 else ()


def _schemata() -> Iterator[Claim]:
    for g in (FULL, RESTRICTED):
        within = [g.lo <= lam, lam <= g.hi]
        yield Claim(g.rule("optimal"), "best bet", f(lam) <= g.lnW_star, within)
        yield Claim(g.rule("first-order"), "best bet", df(g.best) * (lam - g.best) <= 0, within)
        yield Claim(g.rule("idle"), "best bet", V > 0, [Ne(g.best, 0)])
        yield Claim(g.rule("part"), "integral", g.mixed(a, b) <= exp(g.lnW), [g.lo <= a, a <= b, b <= g.hi])

    def area(start: Basic, end: Basic) -> Basic:
        return Integral(W(lam), (lam, start, end))

    yield Claim("rule/split", "integral", Eq(area(a, b), area(a, x) + area(x, b)), [lo <= a, a <= x, x <= b, b <= hi])
    between, given = lam1 * (1 - a) + lam2 * a, [a >= 0, a <= 1, f(lam1) > -oo, f(lam2) > -oo]
    yield Claim("rule/concave-finite", "concavity", f(between) > -oo, given)
    yield Claim("rule/concave-chord", "concavity", f(between) >= (1 - a) * f(lam1) + a * f(lam2), given)


@cache
def schemata() -> dict[str, Claim]:
    """The rules that are claims, by id. The title of each is its key in `RULES`."""
    with evaluate(False):
        return {claim.id: claim for claim in _schemata()}
