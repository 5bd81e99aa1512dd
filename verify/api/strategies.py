"""What a caller may give as a strategy: the name of one of the paper's, or a prior of their own."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from verify.errors import InputError
from verify.language.declarations import Declarations, PriorText, extended
from verify.language.unfold import settled, strategy_parts
from verify.model import game
from verify.paper import notation
from verify.wealth.path import check_s0, shown
from verify.wealth.soundness import check_prior


@dataclass(frozen=True)
class Prior:
    """A density in `lam` and `m0`, and the two ends of its support, as text in the claim language.

    It is checked to be a density at each m0 at which it is used.

    >>> Prior("m0*(1 - m0)", ["-1/m0", "1/(1 - m0)"])
    Prior(density='m0*(1 - m0)', support=('-1/m0', '1/(1 - m0)'))
    """

    density: str
    support: tuple[str, str]

    def __post_init__(self) -> None:
        if not isinstance(self.support, tuple | list) or len(self.support) != 2 or not isinstance(self.density, str):
            raise InputError("a prior is a density, as text, and a pair of ends, such as Prior('1/2', ['-1', '1'])")
        object.__setattr__(self, "support", tuple(map(str, self.support)))
        _read(self)


@lru_cache(maxsize=256)
def _read(prior: Prior) -> game.Prior:
    try:
        theory = extended(notation(), Declarations(priors={"given": PriorText(prior.density, prior.support)}))
    except InputError as error:
        raise InputError(f"the prior: {str(error).partition(': ')[2]}") from None
    return settled(theory.strategies["given"].prior, {})


def priors_of(strategy: Any, s0: Any, m0: Fraction) -> list[tuple[Fraction, game.Prior]]:
    """Each prior, with its share of the first unit of wealth."""
    share, named = check_s0(s0), notation().strategies
    if isinstance(strategy, Prior):
        check_prior(prior := _read(strategy), m0)
        return [(Fraction(1), prior)]
    if not isinstance(strategy, str) or strategy not in named:
        raise InputError(f"unknown strategy {shown(strategy)}: choose one of {', '.join(named)}, or a verify.Prior")
    return strategy_parts(named[strategy], share, {})
