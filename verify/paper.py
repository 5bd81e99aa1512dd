"""The one door to `proofs`. Each function loads no more of the paper than it needs."""

from functools import cache

from verify.model.game import BestWealth
from verify.model.theory import Theory


def paper() -> Theory:
    from proofs.paper import theory

    return theory()


@cache
def notation() -> Theory:
    """The paper's names and priors, without its claims."""
    from proofs.notation import FUNCTIONS, NAMES

    return Theory(recipe=notation, source="", citation="", names=NAMES, functions=FUNCTIONS)


def restricted_best() -> BestWealth:
    from proofs.notation import lnW_star_oj

    return lnW_star_oj
