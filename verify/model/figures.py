"""The kinds of figure that a text can ask for. `verify.report` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verify.model.game import BestBet, Regret


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str


@dataclass(frozen=True)
class RegretChart(Figure):
    """Regrets against n, on a typical path and on one of ones."""

    regrets: Mapping[str, Regret]  # by label


@dataclass(frozen=True)
class GrowthChart(RegretChart):
    """Growth rates against the best one, with a line where the best bet leaves the interval of `restricted`."""

    restricted: BestBet


@dataclass(frozen=True)
class BoundChart(Figure):
    """A regret and its bounds, against n and against m0. Each bound is the right side of the claim that applies."""

    regret: Regret
    bounds: Mapping[str, Sequence[str]]  # by label


@dataclass(frozen=True)
class SlackChart(Figure):
    """The least slack against V, in a panel for each theorem."""

    branches: Mapping[str, Sequence[str]]  # a theorem's name, and the ids of its branches


@dataclass(frozen=True)
class BranchMap(Figure):
    """Where a theorem's branches lie in the plane of V and |S|, with the edges of one of them."""

    branches: Sequence[str]
    outlined: str


@dataclass(frozen=True)
class CitationGraph(Figure):
    """What rests on what."""
