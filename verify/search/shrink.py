"""Simplify a counterexample towards few values, small counts and short fractions."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import compress
from math import floor, log10

import numpy as np

from verify.decide import Case
from verify.language.unfold import Problem
from verify.search.screen import Screen, number
from verify.wealth.batch import Batch, Paths
from verify.wealth.batch_rough import Rough
from verify.wealth.best import magnitude
from verify.wealth.path import Path

Runs = list[tuple[Fraction, int]]


def size(case: Case) -> tuple[float, int]:
    """About the number of digits that it takes to write the case down."""
    path = case.path
    numbers = [path.m0, *case.params.values(), *(value for value, _ in path.counts)]
    digits = sum(log10((abs(number.numerator) + 1) * number.denominator) for number in numbers)
    return round(digits + sum(2 + log10(count) + _figures(count) / 2 for _, count in path.counts), 9), path.n


def _figures(count: int) -> int:
    return len(str(count).rstrip("0"))


def _rounded(number: Fraction) -> set[Fraction]:
    """Down and up, to a few numbers of significant figures."""
    if not number:
        return set()
    lead = floor(log10(abs(number.numerator)) - log10(number.denominator))
    units = (Fraction(10) ** (lead - figures) for figures in (0, 1, 2, 3, 5, 8, 12, 17))
    return {(number // unit + up) * unit for unit in units for up in (0, 1)}


def _nearby(number: Fraction) -> set[Fraction]:
    found = {number.limit_denominator(most) for most in (1, 2, 4, 10, 100, 1000)} | _rounded(number)
    return found | {short for factor in (10**8, 1000, 10, 2) for short in _first(number * factor, number / factor)}


def _first(*numbers: Fraction) -> set[Fraction]:
    return {Fraction(f"{float(number):.0e}") for number in numbers if 1e-300 < abs(number) < 1e300}


def _counts(count: int) -> set[int]:
    lower = {0, 1, 2, 3, 5, count - 1, count * 9 // 10, *(count // factor for factor in (2, 10, 1000, 10**8))}
    return {other for other in lower if other < count} | {int(other) for other in _rounded(Fraction(count))}


def _paths(path: Path) -> Iterator[tuple[Fraction, Runs]]:
    m0, runs = path.m0, list(path.counts)
    for mean in {Fraction(1, 2)} | _nearby(m0) | {1 - other for other in _nearby(1 - m0)}:
        if 0 < mean < 1:
            yield mean, runs
            yield mean, [(x if x in (0, 1) else x - m0 + mean, count) for x, count in runs]
            yield mean, [(x * mean / m0 if x < m0 else 1 - (1 - x) * (1 - mean) / (1 - m0), c) for x, c in runs]
    yield 1 - m0, [(1 - x, count) for x, count in runs]
    for factor in (2, 3, 10, 100, 10**4, 10**8, 10**16):
        yield m0, [(x, -(-count // factor)) for x, count in runs]
    if len(runs) > 6:
        yield from ((m0, part) for part in (runs[::2], runs[1::2], runs[: len(runs) // 2], runs[len(runs) // 2 :]))
        yield from ((m0, runs[:index] + runs[index + 1 :]) for index in range(len(runs)))
        yield m0, [(x.limit_denominator(10), count) for x, count in runs]
        return
    for index, (x, count) in enumerate(runs):
        rest, step = runs[:index] + runs[index + 1 :], x - m0
        for value in (
            {Fraction(0), Fraction(1), m0, *(v for v, _ in rest)} | _nearby(x) | {m0 + s for s in _nearby(step)}
        ):
            yield m0, [*rest, (value, count)]
            if (value - m0) * step > 0:  # the same S from another value
                yield m0, [*rest, (value, round(count * step / (value - m0)))]
        for other in _counts(count):
            yield m0, [*rest, (x, other)]
            for place, (value, times) in enumerate(rest):
                if value != m0:  # another count takes up the change in S, or keeps S in step with V
                    share = Fraction(other, count)
                    drifts = (path.S, path.S * share, path.S * Fraction(float(share) ** 0.5))
                    for drift in drifts:
                        made = times + round((drift - path.S + (count - other) * step) / (value - m0))
                        yield m0, [*rest[:place], *rest[place + 1 :], (x, other), (value, made)]


def _shorter(path: Path, k: int) -> Iterator[Path]:
    runs = [(x, count // k**2) for x, count in path.counts]
    lacking = path.S / k - sum((x - path.m0) * count for x, count in runs)
    for x, _ in runs:
        if (x - path.m0) * lacking > 0:
            yield Path.of(path.m0, [*runs, (x, 1 + int(lacking / (x - path.m0)))])


def _neighbours(case: Case) -> Iterator[Case]:
    path, params = case.path, dict(case.params)
    for m0, runs in _paths(path):
        if all(0 <= x <= 1 and count >= 0 for x, count in runs) and any(count for _, count in runs) == bool(path.n):
            moved = Path.of(m0, runs)
            if "y" in params:
                yield from (Case(moved, params | {"y": x - m0}) for x, _ in moved.counts)
            else:
                yield Case(moved, params)
    for name in sorted(params.keys() - {"y"}):
        value = params[name]
        for k in (
            (3, 10, 1000, 10**6) if "y" not in params else ()
        ):  # a bet gains as much from V/k**2 and S/k at k times its size
            yield from (Case(shorter, params | {name: value * k}) for shorter in _shorter(path, k))
        simplest = {Fraction(k, 2) for k in (-4, -2, -1, 0, 1, 2, 4)}
        for other in simplest | _nearby(value) | {1 - rest for rest in _nearby(1 - value)}:
            yield Case(path, params | {name: other})


@np.errstate(all="ignore")
def _sorted_out(problem: Problem, cases: Sequence[Case], undefined: bool) -> tuple[list[Case], list[Case]]:
    """The cases that surely fail in the same way, and those that may."""
    if problem.integrates:
        return [], list(cases)
    params = {}
    for name in cases[0].params:
        values = [number(case.params[name]) for case in cases]
        params[name] = Rough(np.array([value.mid for value in values]), np.array([value.rad for value in values]))
    screen = Screen(Batch(Paths.of([case.path for case in cases])), params)
    truth = screen.truth(problem.states)
    sure, other = (truth.slack.undefined, truth.false) if undefined else (truth.false, truth.slack.undefined)
    possible = ~other & ~(truth.true & ~truth.slack.zero) & np.ones(len(cases), bool)
    for given in map(screen.truth, problem.given):
        sure, possible = sure & given.true, possible & ~given.false & ~given.slack.undefined
    return list(compress(cases, sure & possible)), list(compress(cases, possible & ~sure))


def _screenable(case: Case) -> bool:
    numbers = (case.path.m0, 1 - case.path.m0, Fraction(case.path.n), *case.params.values())
    return all(abs(magnitude(number)) < 700 for number in numbers if number)


def shrink(problem: Problem, case: Case, undefined: bool, fails: Callable[[Case], bool], asks: int) -> list[Case]:
    """Ever simpler cases, from `case` on. `fails` is asked, at most `asks` times, where the screen cannot tell."""
    trail, refused = [case], set()
    for _ in range(60 * _screenable(case)):
        limit = size(trail[-1])
        sized = {other: (size(other), other.path.m0, other.path.counts) for other in _neighbours(trail[-1])}
        simpler = sorted((other for other in sized if sized[other][0] < limit), key=sized.__getitem__)
        if not simpler:
            break
        sure, possible = _sorted_out(problem, simpler, undefined)
        found = sure[0] if sure else None
        for other in [other for other in possible if other not in refused][: min(asks, 3 if sure else 12)]:
            if found and sized[other] > sized[found]:
                break
            asks -= 1
            if fails(other):
                found = other
                break
            refused.add(other)
        if found is None:
            break
        trail.append(found)
    return trail
