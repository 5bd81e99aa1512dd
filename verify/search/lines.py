"""Straight lines of exact cases, and where a formula is 0 along one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq_poly
from sympy import Basic

from verify.calculus.polynomials import NotRational, Poly, Quotient, quotient, real_roots
from verify.calculus.precision import to_fmpq
from verify.decide import Case
from verify.model import game
from verify.search.space import Space
from verify.wealth.path import Path

Axis = str | int  # "m0", a variable's name, or the place of a value in the path
Point = Mapping[Axis, Fraction]
ONE = fmpq_poly([1])


def point_of(case: Case) -> dict[Axis, Fraction]:
    values: dict[Axis, Fraction] = {place: value for place, (value, _) in enumerate(case.path.counts)}
    return {"m0": case.path.m0, **{name: value for name, value in case.params.items() if name != "y"}, **values}


def axes(space: Space, case: Case) -> list[Axis]:
    """The coordinates that can move: the variables, a few of the path's values, then m0."""
    values = range(min(len(case.path.counts), 4))
    return [*(name for name in case.params if name != "y"), *values, *["m0"] * space.has_m0]


def moved(case: Case, changes: Point) -> Case | None:
    """The case with other coordinates and the same counts; None if that leaves [0, 1]."""
    point, old = {**point_of(case), **changes}, case.path
    m0, values = point["m0"], [point[place] for place in range(len(old.counts))]
    if not 0 < m0 < 1 or not all(0 <= value <= 1 for value in values):
        return None
    params = {name: point[name] for name in case.params if name != "y"}
    if "y" in case.params:
        params["y"] = values[_place_of_y(case)] - m0
    return Case(Path.of(m0, zip(values, (count for _, count in old.counts), strict=True)), params)


def _place_of_y(case: Case) -> int:
    return [value for value, _ in case.path.counts].index(case.params["y"] + case.path.m0)


@dataclass(frozen=True)
class Line:
    """At t, the coordinates are the case's plus t times the direction."""

    case: Case
    direction: Point

    def at(self, t: Fraction) -> Case | None:
        start = point_of(self.case)
        return moved(self.case, {axis: start[axis] + t * step for axis, step in self.direction.items()})

    def zeros(self, formula: Basic) -> list[tuple[Fraction, bool]]:
        """The t at which it is 0, each with whether it is exact. None are found unless it is rational in t."""
        try:
            return real_roots(self._quotient(formula, {})[0])
        except NotRational:
            return []

    def _quotient(self, formula: Basic, bound: Mapping[str, Poly]) -> Quotient:
        point = point_of(self.case)

        def along(axis: Axis) -> Poly:
            return fmpq_poly([to_fmpq(point[axis]), to_fmpq(self.direction.get(axis, 0))])

        def steps() -> Iterator[tuple[Poly, int]]:
            return ((along(place) - along("m0"), count) for place, (_, count) in enumerate(self.case.path.counts))

        def leaf(node: Basic) -> Quotient:
            if node == game.y:
                return bound["y"] if bound else along(_place_of_y(self.case)) - along("m0"), ONE
            if node.is_Symbol and node.name in point:
                return along(node.name), ONE
            if node in (game.n, game.S, game.V):
                return leaf(node.definition)
            if not isinstance(node, game.total) or len(self.case.path.counts) > 8:
                raise NotRational
            top, bottom = ONE * 0, ONE
            for step, count in steps():
                above, below = self._quotient(node.args[0], {"y": step})
                top, bottom = top * below + count * above * bottom, bottom * below
            return top, bottom

        return quotient(formula, ONE, leaf)
