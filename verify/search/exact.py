"""Exact cases that floats do not reach: beyond the screen's range, or on an equation. mpmath decides each."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import ceil, floor, isqrt, lcm

import numpy as np
from numpy.random import Generator

from verify.decide import Case
from verify.model import game
from verify.search.bounds import Bound
from verify.search.genes import HALF, LONGEST, Range
from verify.search.sampling import sample
from verify.search.space import Space
from verify.wealth.best import magnitude
from verify.wealth.path import Path

BLUR = Fraction(1, 10**6)  # a relative change whose square the screen's rounding can hide
ONE = Fraction(1)


def _share(x: Fraction, m0: Fraction) -> Fraction:
    """How much of the way from m0 to an end a value is, from -1 to 1."""
    return (x - m0) / (1 - m0 if x > m0 else m0)


def _value(share: Fraction, m0: Fraction) -> Fraction:
    return m0 + share * (1 - m0 if share > 0 else m0)


def with_m0(case: Case, new: Fraction, balanced: bool = False) -> Case:
    """Each value keeps its share of the way to its end. If `balanced`, steps that shrink become more in number."""
    old, end = case.path.m0, int(new > HALF)
    more = max(1, round((old - end) / (new - end))) if balanced else 1
    runs = [(_value(_share(x, old), new), c * more if (x > old) == end else c) for x, c in case.path.counts]
    params = dict(case.params)
    if "y" in params:
        params["y"] = _value(_share(params["y"] + old, old), new) - new
    return Case(Path.of(new, runs), params)


def between(low: Fraction, high: Fraction) -> Fraction:
    """A short decimal in the middle half of the interval."""
    unit = Fraction(10) ** (magnitude((high - low) or ONE) * 30103 // 10**5 - 2)
    return round((low + high) / 2 / unit) * unit


def drawn(space: Space, rng: Generator, size: int) -> Iterator[Case]:
    """Random cases, moved in exact arithmetic into the ranges that the hypothesis gives, however far out those are."""

    def inside(limits: Range, number: Fraction) -> Fraction:
        low, high = limits
        if low is not None and high is not None:
            near, far = (low, high) if rng.random() < 0.5 else (high, low)
            return near + (far - near) * (min(abs(number), 1 / abs(number)) if number else 0)
        if low is not None and number < low:
            return low + abs(number) * (abs(low) or 1)
        return high - abs(number) * (abs(high) or 1) if high is not None and number > high else number

    paths = sample(rng, size, 3 * space.has_path, space.region)
    for genes in np.concatenate([space.sample(rng, size), paths]).T:
        case, (low, high) = space.case(genes), space.limits[game.m0]
        if not (low or 0) <= case.path.m0 <= (high or 1):
            mean = inside((max(low or Fraction(0), Fraction(0)), min(high or ONE, ONE)), case.path.m0)
            case = with_m0(case, mean) if 0 < mean < 1 else case
        if case.path.n and any(ends := [end for end in space.limits[game.n] if end and end > LONGEST]):
            length = floor(ends[rng.integers(len(ends))]) + (ends[0] == space.limits[game.n][0])
            runs = [(x, count * (length // case.path.n)) for x, count in case.path.counts]
            case = Case(Path.of(case.path.m0, [*runs, (runs[0][0], length % case.path.n)]), case.params)
        for name in space.ends(case):
            case = Case(case.path, {**case.params, name: inside(space.ends(case)[name], case.params[name])})
        yield case


def fitted(m0: Fraction, S: Fraction, V: Fraction, least: int, up: Fraction = ONE, down: Fraction = ONE) -> Path:
    """A path with just this S and V, if V > 0. Most steps go the shares `up` and `down` of the way to an end."""
    high, low = up * (1 - m0), down * m0
    highs, lows = (V + S * low) / (high * (high + low)), (V - S * high) / (low * (high + low))
    runs = [(m0 + high, floor(highs)), (m0 - low, floor(lows))] if min(highs, lows) >= 0 else []
    return _completed(Path.of(m0, runs), S, V, least)


def _completed(path: Path, S: Fraction, V: Fraction, least: int) -> Path:
    """With the observations added that bring it up to this S, V and length. V must be greater than the path's."""
    m0, runs, S, V = path.m0, list(path.counts), S - path.S, V - path.V
    if S and V > 0:
        count = ceil(max(S * S / V, S / (1 - m0), -S / m0))
        runs.append((m0 + S / count, count))
        V -= S * S / count
    if V > 0:
        # Opposite steps of 1/k leave S alone, and make up any rational V.
        unit = lcm(*((x - m0).denominator for x, _ in runs))
        k = 2 * min(V.denominator, unit * (V * unit**2).denominator)
        k *= ceil(1 / (k * min(m0, 1 - m0)))
        runs += [(m0 + Fraction(sign, k), int(V * k * k / 2)) for sign in (1, -1)]
    return Path.of(m0, [*runs, (m0, max(0, least - sum(count for _, count in runs)))])


def _short(number: Fraction) -> Fraction:
    return number if number.denominator <= 10**6 else Fraction(f"{float(number):.5e}")


def tightened(space: Space, equation: Bound, case: Case) -> Case:
    """A case near an equation for V, with its steps cut to six figures, a little shorter, and V made up."""
    path = case.path
    m0, S = path.m0, path.S if path.S in space.region.S else _short(path.S)
    V = space.exact(equation, Case(fitted(m0, S, path.V, 0), case.params)) or path.V
    short = Path.of(m0, [(min(max(m0 + _short((x - m0) * (1 - BLUR * 100)), 0), 1), count) for x, count in path.counts])
    return Case(_completed(short, S, V, space.region.lengths[0]), case.params)


def snapped(space: Space, case: Case) -> Iterator[Case]:
    """The case with short fractions for its values, and then for its S and V."""
    path = case.path
    for most in (1, 10, 1000):
        m0 = path.m0.limit_denominator(max(most, 2))
        m0 = m0 if 0 < m0 < 1 else path.m0
        params = {name: value.limit_denominator(most) for name, value in case.params.items()}
        yield Case(Path.of(m0, [(x.limit_denominator(most), count) for x, count in path.counts]), params)
        if space.has_path:
            S, V = path.S.limit_denominator(most), path.V.limit_denominator(most)
            yield Case(fitted(m0, S, V, space.region.lengths[0]), params)


def blurred(case: Case) -> Case:
    """The case less what rounding hides: values that are very rare, or very near an end or a commoner value."""
    path, runs = case.path, []
    shares = [-ONE, ONE]
    for x, count in sorted(path.counts, key=lambda run: -run[1]):
        if count >= BLUR * path.n:
            share = _share(x, path.m0)
            shares.append(next((other for other in shares if abs(other - share) <= BLUR * abs(share)), share))
            runs.append((_value(shares[-1], path.m0), count))
    return Case(Path.of(path.m0, runs), case.params)


def built(space: Space) -> Iterator[Case]:
    """Cases made from the hypothesis's bounds alone, with each variable in the middle of its range."""
    region, tiny = space.region, Fraction(1, 10**12)

    def within(limits: Range, *numbers: Fraction) -> list[Fraction]:
        low, high = limits
        numbers = tuple(number if low is None else max(number, low) for number in numbers)
        return list(dict.fromkeys(number if high is None else min(number, high) for number in numbers))

    betas = within(region.beta, HALF, Fraction(1, 10), tiny)
    means = within(region.m0, *(mean for beta in betas for mean in (beta, 1 - beta)))
    shapes = (ONE, ONE), (tiny, tiny), (ONE, tiny), (tiny, ONE), (HALF, HALF), (ONE, ONE / 10), (ONE / 10, ONE)
    for (up, down), V in product(shapes, within(space.spread, ONE, 1 / tiny)):
        root = Fraction(isqrt(ceil(abs(V))))
        for m0, S in product(means, within(region.S, Fraction(0), root, -root, V, -V)):
            path = fitted(m0, S, abs(V), region.lengths[0], up, down)
            case = Case(path if space.has_path else Path.of(m0 if space.has_m0 else HALF, {}))
            params = {"y": case.path.counts[0][0] - m0} if "y" in map(str, space.variables) and case.path.n else {}
            for name in space.ends(case):
                low, high = space.ends(Case(case.path, params))[name]
                if low is None or high is None:
                    params[name] = low + 1 if low is not None else high - 1 if high is not None else HALF
                else:
                    params[name] = (low + high) / 2
            yield Case(case.path, params)
