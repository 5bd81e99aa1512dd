"""Rays of exact cases that run far beyond the screen's range, and whether a slack levels off along one."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import isqrt, log10
from typing import Any, NamedTuple

from verify.decide import Case
from verify.search.exact import with_m0
from verify.search.space import Space
from verify.wealth.path import Path

FIRST = 18  # the power of ten at which a ray starts. Each point squares the last.
LARGEST, NEAREST = 3_400, 1_700  # powers of ten: of n or a variable, and of one over the distance from an end
NEAREST_M0 = 300  # where a mixture is integrated


class Ray(NamedTuple):
    way: str  # such as "n grows"
    at: Callable[[int], Case]  # the case at a power of ten
    powers: list[int]
    squares: bool = True  # whether each point squares the last; if not, its slacks say nothing of a floor


def _powers(first: int, last: int) -> list[int]:
    return [first << k for k in range(12) if first << k <= last]


def rays(space: Space, case: Case) -> Iterator[Ray]:
    path = case.path
    if space.has_path and path.n:
        for recount in (_scaled, _commonest, _diffusive, _balanced)[: 2 + 2 * (_pair(path) is not None)]:
            powers = _powers(max(FIRST, round(log10(path.n))), LARGEST)
            yield Ray("n grows", partial(_longer, case, recount), powers)
    for end in (0, 1) if space.has_m0 else ():
        powers = _powers(FIRST, NEAREST_M0 if space.problem.mixes else NEAREST)
        yield Ray(f"m0 nears {end}", partial(_nearer, case, end, None), powers)
        weight, way = round(_log(path.n * abs(path.m0 - end))), f"m0 nears {end} and n grows"
        if space.has_path and weight < FIRST / 2:
            yield Ray(way, partial(_nearer, case, end, weight), powers)
        elif space.has_path and abs(path.m0 - end) <= 1 / 2:  # tiny steps can make a long path act as a short one
            yield Ray(way, partial(_nearer, case, end, 0), powers, squares=False)
    for name, (low, high) in space.ends(case).items():
        ways = [(low, 1), (high, -1)]
        if (low is None or low < 0) and (high is None or high > 0):
            ways.append((Fraction(0), 1 if case.params[name] > 0 else -1))
        for aim, inward in ways if low is None or low != high else ():
            way = "nears 0" if aim == 0 else "nears its bound" if aim else "grows" if inward < 0 else "falls"
            yield Ray(f"{name} {way}", partial(_placed, case, name, aim, inward), _powers(FIRST, NEAREST))
    sizes = [abs(_log(number)) for number in (*case.params.values(), Fraction(max(path.n, 1)))]
    if "y" not in case.params and sum(size > 3 for size in sizes) > 1:
        first = max(FIRST, round(max(sizes)))
        yield Ray("several quantities grow or vanish", partial(_raised, case, max(sizes)), _powers(first, NEAREST))


def _log(number: Fraction) -> float:
    return log10(abs(number.numerator)) - log10(number.denominator) if number else 0.0


def _longer(case: Case, recount: Callable[[Path, int], list[int]], power: int) -> Case:
    path = case.path
    counts = recount(path, 10 ** max(0, power - round(log10(path.n))))
    return Case(Path.of(path.m0, zip((x for x, _ in path.counts), counts, strict=True)), case.params)


def _scaled(path: Path, factor: int) -> list[int]:
    return [count * factor for _, count in path.counts]


def _commonest(path: Path, factor: int) -> list[int]:
    most = max(count for _, count in path.counts)
    return [count * factor if count == most else count for _, count in path.counts]


def _pair(path: Path) -> dict[Fraction, int] | None:
    """The weightiest value on each side of m0, in numbers that leave S as it is."""
    weights = sorted((count * (x - path.m0) ** 2, x) for x, count in path.counts)
    below, above = ([x for _, x in weights if (x - path.m0) * side > 0] for side in (-1, 1))
    if not below or not above:
        return None
    odds = (above[-1] - path.m0) / (path.m0 - below[-1])
    return {below[-1]: odds.numerator, above[-1]: odds.denominator}


def _balanced(path: Path, factor: int, drift: int = 1) -> list[int]:
    """S is multiplied by `drift` alone."""
    pair = _pair(path) or {}
    times = path.n * (factor - drift) // sum(pair.values())
    return [count * drift + times * pair.get(x, 0) for x, count in path.counts]


def _diffusive(path: Path, factor: int) -> list[int]:
    return _balanced(path, factor, isqrt(factor))


def _nearer(case: Case, end: int, weight: int | None, power: int) -> Case:
    """With a `weight`, n times m0's distance from the end is kept, and that distance is 10^(weight - power)."""
    return with_m0(case, abs(end - Fraction(1, 10 ** (power - (weight or 0)))), weight is not None)


def _placed(case: Case, name: str, end: Fraction | None, inward: int, power: int) -> Case:
    value = Fraction(-inward * 10**power) if end is None else end + Fraction(inward, 10**power)
    return Case(case.path, {**case.params, name: value})


def _raised(case: Case, largest: float, power: int) -> Case:
    """Every extreme number to one power, which keeps the power laws among them."""

    def raised(number: Fraction) -> Fraction:
        size = _log(number)
        return number * Fraction(10) ** round(size * (power / largest - 1)) if abs(size) > 3 else number

    runs = [(x, int(raised(Fraction(count)))) for x, count in case.path.counts]
    return Case(Path.of(case.path.m0, runs), {name: raised(value) for name, value in case.params.items()})


def levels_off(slacks: Sequence[Any], clearly: bool) -> bool:
    """Whether slacks that fall along a ray's points have a floor at or above 0; if `clearly`, well above.

    Each point squares n, so a power of 1/ln n falls geometrically, and a power of 1/ln ln n like a power of the
    point's number. Lubkin's transform sums both kinds. It would give ln ln ln ln n a floor too, but for the test of
    how fast the `reach` grows.
    """
    falls = [before - after for before, after in pairwise(slacks)]
    if len(falls) > 1 and falls[-1] < falls[-2] / 10**6:
        return bool(slacks[-1] > falls[-1] or not clearly)
    if len(falls) == 1 and not clearly:
        return bool(slacks[-1] < falls[-1] / 10**6)
    if len(falls) < 4 or any(after >= before for before, after in pairwise(falls[-4:])):
        return False
    reach = [before / (before - after) for before, after in pairwise(falls[-4:])]
    growths = [after - before for before, after in pairwise(reach)]
    if max(growths) > 0.9:
        return False
    earlier, floor = (slacks[k - 4] - falls[k - 3] * reach[k] / (1 - growths[k]) for k in (0, 1))
    error = min(4 * abs(floor - earlier), slacks[-1] / 100) + slacks[-1] / 10**9
    if max(growths) <= 0.6 and min(earlier, floor) > slacks[-1] / 2 * clearly:
        return True
    return bool(abs(floor) <= error and not clearly)
