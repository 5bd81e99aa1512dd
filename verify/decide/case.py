"""An exact point of a claim's domain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from verify.wealth.path import Path


@dataclass(frozen=True)
class Case:
    """A path, and the claim's other variables by name. `y` is one observation of the path, less m0."""

    path: Path
    params: Mapping[str, Fraction] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.path, frozenset(self.params.items())))
