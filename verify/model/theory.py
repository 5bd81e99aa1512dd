"""A text as one value. It is all that the engine knows of a paper or of a user's document."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from sympy import Basic

from verify.model.claim import Claim, Play, Result
from verify.model.figures import Figure
from verify.model.game import Aggregate, Mixture, Strategy
from verify.model.symbols import Constant, Name, Notation


@dataclass(frozen=True)
class Note:
    place: str
    text: str


Grade = Literal["false claim", "needs mending", "gap in a proof", "misprint", "degenerate case"]


@dataclass(frozen=True, kw_only=True)
class Defect:
    """How to describe the failure of some claims, should they fail."""

    where: str
    heading: str  # what is wrong; with `repair`, it fits a line of the terminal
    grade: Grade
    claims: Sequence[str]
    why: str
    repair: str
    change: tuple[str, str]  # LaTeX for what goes, if anything, and for what comes
    printed: Sequence[str] = ()  # LaTeX in pieces, where the claim encodes a consequence of the display


@dataclass(frozen=True, eq=False, kw_only=True)
class Theory:
    recipe: Callable[[], Theory]  # builds it again in a worker, since unevaluated SymPy does not survive pickling
    source: str  # the paper, as reports and baselines identify it
    citation: str
    names: Mapping[str, Name]
    functions: Mapping[str, type[Notation]]
    results: Mapping[str, Result] = field(default_factory=dict)
    rules: Sequence[Claim] = ()  # the general facts that its proofs cite by name
    conventions: Mapping[str, Sequence[Basic]] = field(default_factory=dict)  # shown beside claims with these names
    defects: Sequence[Defect] = ()
    editorial: Sequence[Note] = ()
    unchecked: Sequence[Note] = ()
    figures: Mapping[str, Figure] = field(default_factory=dict)
    branches: tuple[str, Sequence[str]] = ("", ())  # a theorem by cases, and the ids of those
    # What a user's document adds.
    base: Theory | None = None
    title: str = ""
    declared: Any = None  # its tables, as typed
    own: Sequence[Claim] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe, ()

    def named[Kind: Name](self, kind: type[Kind]) -> dict[str, Kind]:
        return {name: symbol for name, symbol in self.names.items() if isinstance(symbol, kind)}

    @cached_property
    def constants(self) -> dict[str, Constant]:
        return self.named(Constant)

    @cached_property
    def strategies(self) -> dict[str, Strategy]:
        """By the names that `--strategy` takes."""
        found = (symbol for symbol in self.names.values() if isinstance(symbol, Mixture | Aggregate))
        return {strategy.name.removeprefix("lnW_"): strategy for strategy in found}

    @cached_property
    def claims(self) -> dict[str, Claim]:
        printed = (claim for result in self.results.values() for claim in result.claims)
        return {claim.id: claim for claim in (*printed, *self.own)}

    @property
    def not_checked(self) -> list[Note]:
        parts = (Note(one.name, f"Not encoded: {one.part.unchecked}.") for one in self.results.values() if one.part)
        return [*parts, *self.unchecked]

    def defect_of(self, id_: str) -> Defect | None:
        return next((defect for defect in self.defects if id_ in defect.claims), None)

    def name_of(self, label: str) -> str:
        return self.results[label].name if label in self.results else "Your claims"

    def short_name(self, label: str) -> str:
        """B.7 for a numbered result, and its name for any other."""
        return label if re.fullmatch(r"\w\.\d+", label) else self.name_of(label)

    def reading(self, claim: Claim) -> list[str]:
        """What we read into the claim's notation, beyond its added assumptions."""
        names = {name for part in (claim.states, *claim.hypothesis) for name in part.free_symbols}
        names |= {claim.on.strategy} if isinstance(claim.on, Play) else set()
        return [text for text, marks in self.conventions.items() if not names.isdisjoint(marks)]
