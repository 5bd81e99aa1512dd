"""Exact cases that floats do not reach: beyond the screen's range, or on an equation. mpmath decides each."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import ceil, floor, isqrt, lcm

from sympy import Rational, evaluate

from proofs import notation
from verify.decide import Case
from verify.language.unfold import Problem
from verify.search.bounds import Bound
from verify.search.genes import HALF, LONGEST, Range
from verify.search.space import Space
from verify.wealth.path import Path

NEAREST = Fraction(1, 10**100)  # that m0 or a variable is pushed to an end
BLUR = Fraction(1, 10**6)  # a relative change whose square the screen's rounding can hide
ONE = Fraction(1)

Move = Callable[[Case], Case]


def _share(x: Fraction, m0: Fraction) -> Fraction:
    """How much of the way from m0 to an end a value is, from -1 to 1."""
    return (x - m0) / (1 - m0 if x > m0 else m0)


def _value(share: Fraction, m0: Fraction) -> Fraction:
    return m0 + share * (1 - m0 if share > 0 else m0)


def _closer(number: Fraction, end: Fraction) -> Fraction:
    """At about the square of its distance from `end`, or as it is if that is no nearer."""
    gap = abs(number - end)
    if not NEAREST < gap < 1:
        return number
    return end + (number - end) / gap * max(NEAREST, Fraction(1, 10 ** len(str(floor(gap**-2)))))


def _to_edge(case: Case, balanced: bool) -> Case:
    """m0 nearer to its end. The steps towards that end shrink, and if `balanced` there are more of them."""
    old = case.path.m0
    end = Fraction(old > HALF)
    new = _closer(old, end)
    more = (old - end) / (new - end) if balanced else 1
    runs = [(_value(_share(x, old), new), round(c * more) if (x > old) == end else c) for x, c in case.path.counts]
    params = dict(case.params)
    if "y" in params:
        params["y"] = _value(_share(params["y"] + old, old), new) - new
    return Case(Path.of(new, runs), params)


def _longer(case: Case) -> Case:
    path = case.path
    factor = min(max(path.n, 100), LONGEST // max(path.n, 1))
    return Case(Path.of(path.m0, [(x, count * factor) for x, count in path.counts]), case.params)


def _outward(case: Case, name: str, end: Fraction | None) -> Case:
    value = case.params[name]
    further = value * abs(value) if 1 < abs(value) < LONGEST else value
    return Case(case.path, {**case.params, name: further if end is None else _closer(value, end)})


def moves(space: Space, case: Case) -> list[Move]:
    """A way outward for each coordinate."""
    found: list[Move] = [partial(_to_edge, balanced=False)] * space.has_m0
    found += [_longer, partial(_to_edge, balanced=True)] * space.has_path
    for name, ends in space.ends(case).items():
        found += [partial(_outward, name=name, end=end) for end in dict.fromkeys([*ends, Fraction(0), None])]
    return found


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


def loosened(problem: Problem, equation: Bound) -> Problem:
    """With V a little less than its equation says, so that the screen can search it."""
    with evaluate(False):
        band = equation.value * Rational(999, 1000) <= notation.V, equation.value * Rational(9999, 10000) >= notation.V
    return replace(problem, given=(*(part for part in problem.given if part != equation.condition), *band))


def _short(number: Fraction) -> Fraction:
    return number if number.denominator <= 10**6 else Fraction(f"{float(number):.5e}")


def tightened(space: Space, equation: Bound, case: Case) -> Case:
    """A case of the loosened problem, with its steps cut to six figures and V made up."""
    path = case.path
    m0, S = path.m0, path.S if path.S in space.region.S else _short(path.S)
    V = space.exact(equation, Case(fitted(m0, S, path.V, 0), case.params)) or path.V
    short = Path.of(m0, [(min(max(m0 + _short(x - m0), 0), 1), count) for x, count in path.counts])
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
