"""Points that meet a hypothesis. They steer the search for a proof, and end a hopeless one at once."""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import inf, isfinite, nan
from typing import Any

from flint import arb

from verify.kernel.ratio import atoms_of
from verify.kernel.terms import NUMBER, Term, enclosure, minus, names
from verify.tactics.context import Context
from verify.tactics.polynomials import bounds
from verify.tactics.subterms import replaced, subterms, with_head

Point = dict[str, arb]
_FOLDS = {"+": arb.__add__, "*": arb.__mul__}
_SHARES = sorted({*(k / 24 for k in range(25)), *(s for k in range(4, 30, 3) for s in (2.0**-k, 1 - 2.0**-k))})
_STRIDES = sorted(
    {
        0,
        *(k / 8 for k in range(25)),
        *(2.0**k for k in (-25, -16, -10, -7, -5, -4)),
        *(1.4**k for k in range(4, 16)),
        1e3,
        1e5,
    }
)


@lru_cache(4096)
def _compiled(term: Term) -> Callable[[Point], arb]:
    """It computes each distinct part once: a derivative repeats most of its parts."""
    if choices := with_head(term, "if"):
        _, condition, *branches = whole = choices[0]
        return lambda point: ball_at(replaced(term, whole, branches[not truth(condition, point)]), point)
    places = {part: f"#{k}" for k, part in enumerate(subterms(term))}
    fixed = {place: enclosure(part, {}) for part, place in places.items() if not names(part)}
    steps = []
    for part, place in places.items():
        if place not in fixed:
            operands: list[Term] = (
                [places[inner] for inner in part[1:]] if isinstance(part, tuple) and part[0] != "prior" else []
            )
            if operands and part[0] == "^" and isinstance(part[2], NUMBER):
                operands[1] = part[2]
            steps.append((place, _FOLDS.get(part[0]) if operands else None, (part[0], *operands) if operands else part))

    def evaluate(point: Point) -> arb:
        known = fixed | point
        for place, fold, step in steps:
            known[place] = reduce(fold, map(known.__getitem__, step[1:])) if fold else enclosure(step, known)
        return known[places[term]]

    return evaluate


def ball_at(term: Term, point: Point) -> arb:
    return _compiled(term)(point)


def sign_at(term: Term, point: Point) -> float:
    """-1, 0 or 1; NaN where it has no value."""
    ball = ball_at(term, point)
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_finite() else nan


def truth(condition: Term, point: Point) -> bool | None:
    """None where it has no value."""
    if condition[0] in ("and", "or"):
        found = [truth(part, point) for part in condition[1:]]
        decisive = condition[0] == "or"
        return decisive if decisive in found else None if None in found else not decisive
    sign = sign_at(minus(*condition[1:]), point) if len(condition) == 3 else nan
    return {">": sign > 0, ">=": sign >= 0, "==": sign == 0, "!=": sign != 0}[condition[0]] if isfinite(sign) else None


def refutes(point: Point, condition: Term) -> bool:
    """A slack that is lost in rounding refutes nothing."""
    if condition[0] == ">" and sign_at(slack := minus(*condition[1:]), point) == 0:
        return bool(ball_at(slack, point).is_zero())
    return not truth(condition, point)


def ends(context: Context, name: str) -> tuple[list[Term], list[Term]]:
    """The terms that the facts put below a variable, and above it."""
    atom = context.atoms.get((name,))
    if atom is None:
        return [], []
    low, high = ([context.as_term(end) for end in side if atom not in atoms_of(end)] for side in bounds(context, atom))
    for _, larger, smaller in (each for each in context.loaded if each[0] in (">", ">=")):
        low += [smaller] * (larger == name and isinstance(smaller, tuple) and not names(smaller))
        high += [larger] * (smaller == name and isinstance(larger, tuple) and not names(larger))
    return [end for end in low if name not in names(end)], [end for end in high if name not in names(end)]


@lru_cache(1024)
def _grid(low: float, high: float) -> list[float]:
    if isfinite(low) and isfinite(high):
        return [high if share == 1 else low + (high - low) * share for share in _SHARES]
    up, down = (
        [(end if isfinite(end) else 0) + way * step for step in _STRIDES] for way, end in ((1, low), (-1, high))
    )
    return up if isfinite(low) else down[::-1] if isfinite(high) else down[:0:-1] + up


def sample(context: Context, given: Sequence[Term], variables: Sequence[str]) -> list[Point]:
    """Of one variable, a grid in order. Of several, seeded draws."""
    return _sample(tuple(given), tuple((name, *map(tuple, ends(context, name))) for name in variables))


@lru_cache(1024)
def _sample(given: tuple[Term, ...], ranges: tuple[tuple[Any, ...], ...]) -> list[Point]:
    limits, rng = {name: sides for name, *sides in ranges}, random.Random(0)
    variables = list(limits)

    def grid(name: str, point: Point) -> list[float]:
        lows, highs = ([x for end in side if isfinite(x := float(ball_at(end, point)))] for side in limits[name])
        return _grid(max(lows, default=-inf), min(highs, default=inf))

    def meets(point: Point) -> bool:
        return all(truth(condition, point) for condition in given)

    if len(variables) <= 1:
        return list(
            filter(meets, [{name: arb(x) for name in variables} for name in variables for x in grid(name, {})] or [{}])
        )
    found: list[Point] = []
    for _ in range(400):
        point: Point = {}
        for name in rng.sample(variables, len(variables)):
            options = grid(name, point)
            point[name] = arb(
                rng.choice(options[len(options) // 8 : -len(options) // 8] if len(found) % 2 else options)
            )
        found += [point] * meets(point)
        if len(found) == 40:
            break
    return found


def simple(x: float) -> list[Fraction]:
    """A fraction with a small denominator that is as good as x, if there is one."""
    near = Fraction(x).limit_denominator(60) if abs(x) < 1e6 else None
    return [near] if near is not None and abs(near - x) < 1e-9 else []
