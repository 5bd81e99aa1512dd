"""The trusted rules: general facts of analysis that the checker takes without proof.

Those that are inequalities are written here as claims, so that the search can test them like any other.
The rest are methods of `link.Link`.
"""

from functools import cache

from sympy import Basic, evaluate, oo

from verify.model.game import BestBet, f, m0, y
from verify.model.symbols import Name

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
        if isinstance(name, BestBet):
            return name.interval.lo <= name, name <= name.interval.hi, f(name) > -oo
        return (-m0 <= y, y <= 1 - m0) if name == y else m0.domain if name == m0 else ()
