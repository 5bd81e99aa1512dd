"""What a proof may appeal to. None of it is taken on trust: the kernel checks each reason where it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sympy import Basic

from verify.model.game import Prior


@dataclass(frozen=True)
class Cite:
    """A claim, a chain or a trusted rule, with values for its variables. A bare string is a Cite."""

    name: str
    at: Mapping[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Summed(Cite):
    """A claim about one observation, summed over the path."""


@dataclass(frozen=True)
class Integrated(Cite):
    """A claim about every point strictly inside `over` = (variable, start, end), integrated."""

    over: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Cases:
    """Argue separately where a condition is true and where it is false, each with any reasons of its own."""

    on: Basic
    then: Sequence[Reason] = ()
    otherwise: Sequence[Reason] = ()


@dataclass(frozen=True)
class Slope:
    """The claim's slack is least where `variable` is `at`, by the sign of its derivative on the way there."""

    variable: Basic
    at: Any
    by: Sequence[Basic] = ()


@dataclass(frozen=True)
class Antiderivative:
    """A prior's total mass, from its `mass_to`."""

    prior: Prior


@dataclass(frozen=True)
class Opaque:
    """Leave an abbreviation folded, as an unknown that equals its definition."""

    name: Basic


# A bare relation is an intermediate fact: it is proved from what precedes it, and then used.
type Reason = str | Cite | Cases | Slope | Antiderivative | Opaque | Basic
