"""What a claim is, and how the claims of one result are gathered."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

from sympy import Basic, Expr, Float, Rel, evaluate
from sympy.logic.boolalg import BooleanAtom

from verify.model.game import Strategy
from verify.model.reasons import Reason

OWN = "user"  # the label of a user's claims, which belong to no result of a paper
Kind = Literal["statement", "step", "repair", "sharpening"]


@dataclass(frozen=True)
class Family:
    """Paths indexed by `t`: (value, count) runs in order. Counts are rounded down.

    A claim is checked at each of `points`. If it has a limit or says that constants exist, t tends to `towards`.
    """

    m0: Expr
    runs: Sequence[tuple[Any, Any]]
    points: Sequence[Any]
    towards: Expr | None = None
    params: Mapping[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Play:
    """A claim about a strategy as it plays, which no single path decides. Its `states` is for display.

    tree: Ville's inequality, summed over a whole Bernoulli tree. simulation: the same, sampled.
    game: betting round by round, as in Appendix D, gives the mixture's wealth.
    """

    method: Literal["tree", "simulation", "game"]
    strategy: Strategy


@dataclass(frozen=True)
class Claim:
    """`states` is true for every path, m0 and value of its variables that meet `given` and `added`."""

    id: str
    title: str
    states: Basic
    given: Sequence[Basic] = ()  # the paper's hypothesis
    added: Sequence[Basic] = ()  # ours, shown beside it
    by: Sequence[Reason] | None = None  # the proof offered; () leaves it to algebra alone
    kind: Kind = "statement"
    result: str = OWN
    mends: Sequence[str] = ()  # the claims that this one repairs
    supplied: bool = False  # a step that the paper does not display
    exists: Sequence[Basic] = ()  # the variables of "there exist constants such that"
    on: Family | Play | None = None  # where it is checked, if not by the search
    void_by: str | None = None  # a link in a case that this other claim shows to be empty
    step_of: str | None = None  # of a user's step: the claim whose proof it is in
    note: str = ""

    def __post_init__(self) -> None:
        for part in (self.states, *self.hypothesis):
            if not isinstance(part, Basic) or isinstance(part, BooleanAtom):
                raise ValueError(f"{self.id}: a condition has collapsed to {part}")
            if part.has(Float):
                raise ValueError(f"{self.id}: write decimals as Rational")

    @property
    def hypothesis(self) -> tuple[Basic, ...]:
        return (*self.given, *self.added)


@dataclass(frozen=True)
class Part:
    """Of a result whose conclusions are not all encoded: what is, and what is not."""

    checked: str
    unchecked: str


@dataclass(frozen=True)
class Result:
    """A lemma, theorem or passage. A `prose` one is a remark or a discussion."""

    label: str
    name: str
    title: str
    prose: bool
    build: Callable[[], Iterable[Claim]]
    part: Part | None = None
    ours: bool = False  # not in the paper
    uses: Sequence[str] = ()  # claims that it rests on, though no proof cites them

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        with evaluate(False):
            return tuple(
                replace(
                    claim,
                    id=self.qualify(claim.id),
                    result=self.label,
                    mends=tuple(map(self.qualify, claim.mends)),
                    void_by=claim.void_by and self.qualify(claim.void_by),
                )
                for claim in self.build()
            )

    def qualify(self, name: str) -> str:
        return name if "/" in name else f"{self.label}/{name}"


def result(
    label: str, name: str, title: str, prose: bool = False, **rest: Any
) -> Callable[[Callable[[], Iterable[Claim]]], Result]:
    """Make a result of a function that yields its claims. SymPy simplifies nothing that the function builds."""
    return lambda build: Result(label, name, title, prose, build, **rest)


def step(name: str, title: str, states: Basic, given: Sequence[Basic] = (), **rest: Any) -> Claim:
    """A displayed line of a proof."""
    return Claim(name, title, states, given, **{"by": (), "kind": "step", **rest})


def aside(name: str, title: str, states: Basic, given: Sequence[Basic] = (), **rest: Any) -> Claim:
    """A line that a checked proof needs and the paper does not display."""
    return step(name, title, states, given, supplied=True, **rest)


def repair(name: str, title: str, states: Basic, given: Sequence[Basic] = (), **rest: Any) -> Claim:
    """The mended form of the claim called `name`. A proof that cites that claim gets this one."""
    return Claim(f"{name}-mended", title, states, given, **{"by": (), "kind": "repair", "mends": (name,), **rest})


def sharpening(name: str, title: str, states: Basic, given: Sequence[Basic] = (), **rest: Any) -> Claim:
    """A statement of ours that is stronger than the paper's."""
    return Claim(name, title, states, given, kind="sharpening", **rest)


def chain(
    name: str, given: Sequence[Basic], start: Expr, *links: tuple[Any, ...], by: Sequence[Reason] = (), **rest: Any
) -> Iterator[Claim]:
    """`start <= e1 <= e2 ...`, each link as (sign, right side, title, reasons ...), with `by` common to all.

    Citing `name` cites every claim whose name starts with `name-`, so the whole chain.
    """
    for number, (sign, side, title, *reasons) in enumerate(links, 1):
        yield step(f"{name}-{number}", title, Rel(start, side, sign), given, by=(*by, *reasons), **rest)
        start = side


def ours(claims: Iterable[Claim], without: Container[str] = ()) -> Iterator[Claim]:
    """The claims as steps that the paper does not display. With no page to follow, a chain is one step."""
    for name, group in groupby(claims, lambda claim: re.sub(r"-\d$", "", claim.id)):
        first, *_, last = (links := list(group)) * 2
        if name not in without:
            sign = next((link.states.rel_op for link in links[1:] if link.states.rel_op != "=="), None)
            states = Rel(first.states.lhs, last.states.rhs, sign or first.states.rel_op) if links[1:] else first.states
            reasons = [each for link in links for each in (*(link.by or ()), *[link.states] * bool(links[1:]))]
            by = [reason for k, reason in enumerate(reasons) if reason not in reasons[:k]]
            yield replace(last, id=name, states=states, by=by, kind="step", supplied=True)
