"""Solving a hypothesis's equations near a case: exactly where that can be done, and otherwise to many digits."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice, permutations

from sympy import Basic, Eq, evaluate

from verify.decide import Case
from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.walk import walkers
from verify.language.unfold import Problem
from verify.search import exact
from verify.search.lines import Axis, Line, axes, moved, point_of
from verify.search.space import Space
from verify.wealth import path as paths
from verify.wealth.precise import context

DIGITS = 25  # of a solution that has no exact form
_SMALL = sorted({Fraction(p, q) for q in range(1, 7) for p in range(-12, 13)}, key=lambda x: abs(x) + x.denominator)


def equations_of(problem: Problem) -> list[Basic]:
    return [part for part in problem.given if isinstance(part, Eq)]


def gap(relation: Basic) -> Basic:
    with evaluate(False):
        return relation.lhs - relation.rhs


def _roots(line: Line, equations: Sequence[Basic], near: int) -> Iterator[Case]:
    """The exact solutions of any one equation on the line, those near t = `near` first."""
    found = {t for equation in equations for t, rational in line.zeros(gap(equation)) if rational}
    return filter(None, map(line.at, sorted(found, key=lambda t: abs(t - near))))


def exact_solutions(space: Space, case: Case) -> Iterator[Case]:
    """Cases near this one that may solve the equations exactly. The caller checks each."""
    equations, free = equations_of(space.problem), axes(space, case)
    if space.fixed_V:
        yield exact.tightened(space, space.fixed_V, case)
    for axis in free:
        yield from islice(_roots(Line(case, {axis: Fraction(1)}), equations, 0), 1)
    yield exact.blurred(case)


def on_chords(space: Space, case: Case) -> Iterator[Case]:
    """Rational points of a curve. A line through one such point of a conic meets it in another, as near as we like."""
    equations, point = equations_of(space.problem), point_of(case)
    for first, second in islice(permutations(axes(space, case), 2), 6):
        lines = (Line(start, {second: Fraction(1)}) for value in _SMALL if (start := moved(case, {first: value})))
        for known in islice((root for line in lines for root in _roots(line, equations, 0)), 6):
            yield known
            origin = point_of(known)
            for most in (4, 100, 10**6) if len(origin) == len(point) else ():
                chord = {axis: point[axis].limit_denominator(most) - origin[axis] for axis in (first, second)}
                yield from islice(_roots(Line(known, chord), equations, 1), 1)


def solution(space: Space, case: Case) -> tuple[Case, Sequence[Axis]] | None:
    """A solution to DIGITS digits, by Newton's method, with the coordinates that were moved to reach it."""
    equations = equations_of(space.problem)
    gaps = _gaps(space.problem, equations, case)
    unmet = [equation for equation, left in zip(equations, gaps or (), strict=False) if left]
    for chosen in dict.fromkeys(map(tuple, (unmet, equations))) if unmet else ():
        for free in islice(combinations(axes(space, case), len(chosen)), 6):
            found = _newton(space.problem, chosen, case, free)
            rest = [equation for equation in equations if equation not in chosen]
            if found and len(beside(found, free)) == 2 and not any(_gaps(space.problem, rest, found) or [bool(rest)]):
                return found, free
    return None


def _gaps(problem: Problem, equations: Iterable[Basic], case: Case | None) -> list[Fraction] | None:
    if case is None:
        return None
    walker = next(walkers(problem, case, Intervals))
    try:
        with walker.known.arithmetic.working():
            values = [walker.reals.settle(walker.value(gap(equation))) for equation in equations]
            return [paths.exact(walker.reals.middle(value)) for value in values]
    except Undefined, Unknown, ValueError:
        return None


def _newton(problem: Problem, equations: Sequence[Basic], start: Case, free: Sequence[Axis]) -> Case | None:
    ctx, point = context(200), point_of(start)
    # A value of the path is measured from m0, since its step may be tiny.
    units = [abs(point[axis] - point["m0"] * isinstance(axis, int)) or Fraction(1, 10**6) for axis in free]

    def gaps_at(offsets: Sequence[Fraction]) -> tuple[Case | None, list[Fraction] | None]:
        case = moved(start, {axis: point[axis] + u * t for axis, u, t in zip(free, units, offsets, strict=True)})
        return case, _gaps(problem, equations, case)

    offsets, small = [Fraction(0)] * len(free), Fraction(-1, 10**15)
    for _ in range(8):
        case, gaps = gaps_at(offsets)
        nudged = [gaps_at([t + small * (k == j) for j, t in enumerate(offsets)])[1] for k in range(len(free))]
        if gaps is None or None in nudged:
            return None
        rows = [[(moved[k] - now) / small for moved in nudged if moved] + [now] for k, now in enumerate(gaps)]
        try:
            system = ctx.matrix([[ctx.convert(entry / max(map(abs, row[:-1]))) for entry in row] for row in rows])
            steps = list(ctx.lu_solve(system[:, : len(free)], system[:, len(free)]))
        except ZeroDivisionError:
            return None
        if max(map(abs, steps)) < 10.0**-DIGITS:
            return case
        if max(map(abs, steps)) > 0.1:
            return None
        offsets = [t - Fraction(int(step * 10**40), 10**40) for t, step in zip(offsets, steps, strict=True)]
    return None


def simplest(case: Case, free: Sequence[Axis]) -> Case | None:
    """A solution with its moved coordinates as the fractions that they may be."""
    point = point_of(case)
    return moved(case, {axis: point[axis].limit_denominator(10**12) for axis in free})


def beside(case: Case, free: Sequence[Axis]) -> list[Case]:
    """Cases on either side of a solution, much further from it than its error."""
    point = point_of(case)
    steps = {axis: abs(point[axis] - point["m0"] * isinstance(axis, int)) / 10 ** (DIGITS // 2) for axis in free}
    return list(filter(None, map(Line(case, steps).at, (Fraction(-1), Fraction(1)))))
