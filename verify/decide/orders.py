"""Orders of a path that stay on a Ville event.

A mixture's wealth is log-convex in the vector of counts. So if every prefix of an order lies in the convex hull of
a few vectors, the wealth there bounds the wealth at every time. For runs of equal values, those are the runs' ends.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations, product
from math import ceil, floor, inf

import mpmath
from sympy import evaluate, log

from verify.decide.arithmetic import Arb, Intervals, Mpf, Unknown
from verify.decide.case import Case
from verify.decide.walk import DIGITS, walkers
from verify.errors import InputError
from verify.language.unfold import Problem, unfold
from verify.model.game import alpha
from verify.wealth.path import Path, exact
from verify.wealth.precise import context

Runs = list[tuple[Fraction, int]]
# (value, count) runs; or "interleaved": the j-th of a value's c copies comes at time j/c, lower values first.
Order = list[tuple[str, str]] | str

MAX_RUNS = 200  # of an order that is written out
MAX_INTERLEAVED = 5  # distinct values other than m0; the vertices double with each
MAX_PEAK = 2000  # nats; a smaller alpha is too long to write down
_ROUGH = 12  # digits, for choosing among orders


def certified_order(problem: Problem, case: Case, order: Order | None = None) -> Order | None:
    """`order`, or else one of our own, if Arb certifies that it keeps each log-wealth at most ln(1/alpha)."""
    if order is not None:
        return order if _certifies(problem, case, order) else None
    level = -context(64).log(case.params["alpha"].numerator) + context(64).log(case.params["alpha"].denominator)
    limit = level + (1 + level) / 10**9  # leave the close calls to Arb
    hopeful = (order for order in _orders(case.path) if _peak(problem, case, order, limit) <= limit)
    return next((order for order in hopeful if _certifies(problem, case, order)), None)


def lower_alpha(problem: Problem, case: Case) -> Case | None:
    """The case itself if an order certifies; otherwise at the largest alpha, 1/k or of two digits, where one does."""
    if not problem.villes or certified_order(problem, case) is not None:
        return case
    peak = MAX_PEAK
    for order in _orders(case.path):
        peak = min(peak, _peak(problem, case, order, peak))
    if peak >= MAX_PEAK:
        return None
    ceiling = exact(1 / context(64).exp(peak))
    # Rounding can put the peak a hair to either side of a simple value.
    for margin in (Fraction(1, 10**10), -Fraction(1, 10**6)):
        level = _simple_below(ceiling * (1 + margin))
        lowered = Case(case.path, {**case.params, "alpha": level})
        if level < case.params["alpha"] and certified_order(problem, lowered) is not None:
            return lowered
    return None


def _simple_below(number: Fraction) -> Fraction:
    unit = Fraction(1, 10 ** (len(str(floor(1 / number))) + 1))
    decimal = floor(number / unit) * unit
    return max(decimal, Fraction(1, ceil(1 / number))) if number > Fraction(1, 100) else decimal


def _orders(path: Path) -> Iterator[Order]:
    """The simplest to read come first."""
    counts = path.counts
    for runs in permutations(counts) if len(counts) <= 3 else (counts, counts[::-1]):
        if len(runs) <= MAX_RUNS:
            yield _written(runs)
    if len(counts) > 1 and path.n - max(count for _, count in counts) <= MAX_RUNS // 2:
        yield _written(_interleave(path))
    elif 1 < len(path.steps) <= MAX_INTERLEAVED:
        yield "interleaved"


def _written(runs: Sequence[tuple[Fraction, int]]) -> list[tuple[str, str]]:
    return [(str(value), str(count)) for value, count in runs]


def _interleave(path: Path) -> Runs:
    """The commonest value fills the gaps between the evenly spaced copies of the others."""
    filler, copies = max(path.counts, key=lambda pair: pair[1])
    others = [(x, count) for x, count in path.counts if x != filler]
    runs: Runs = []
    used = 0
    for time, x in sorted((Fraction(2 * j + 1, 2 * count), x) for x, count in others for j in range(count)):
        due = round(time * copies)
        runs += [(filler, due - used), (x, 1)]
        used = due
    return [run for run in (*runs, (filler, copies - used)) if run[1]]


def vertices(path: Path, order: Order) -> list[Path]:
    """Paths whose counts, with the empty path's, span every prefix of the order."""
    if order == "interleaved":
        return _around_diagonal(path)
    if isinstance(order, str):
        raise InputError('an order is a list of (value, count) runs, or "interleaved"')
    if len(order) > MAX_RUNS + 1:
        raise InputError(f"an order may have at most {MAX_RUNS + 1} runs")
    if Path.of(path.m0, order) != path:
        raise InputError("the order does not hold the same observations as the path")
    seen: Counter[Fraction] = Counter()
    ends = []
    for value, count in order:
        seen[exact(value)] += int(exact(count))
        ends.append(Path.of(path.m0, seen))
    return ends


def _around_diagonal(path: Path) -> list[Path]:
    """At time t, a value with c copies has come between max(0, tc - 1) and tc times.

    Both bounds are linear between the times 0, 1/c and 1, so the boxes at those times span every prefix.
    """
    moving = [(x, count) for x, count in path.counts if x != path.m0]
    if len(moving) > MAX_INTERLEAVED:
        raise InputError(f"an interleaved order may have at most {MAX_INTERLEAVED} distinct values other than m0")
    corners: dict[tuple[int, ...], None] = {}
    for time in sorted({Fraction(1), *(Fraction(1, count) for _, count in moving)}, reverse=True):
        corners |= dict.fromkeys(product(*((max(0, floor(time * c) - 1), ceil(time * c)) for _, c in moving)))
    return [Path.of(path.m0, zip((x for x, _ in moving), corner, strict=True)) for corner in corners]


def _peak(problem: Problem, case: Case, order: Order, limit: Mpf) -> Mpf:
    """Roughly the greatest log-wealth at the vertices; infinite once that passes `limit`."""
    peak = mpmath.mpf(0)
    for vertex in vertices(case.path, order):
        (walker,) = walkers(problem, Case(vertex, case.params), Intervals, [_ROUGH])
        try:
            with walker.known.arithmetic.working():
                values = [walker.value(unfold(wealth, problem.settings)) for wealth in problem.villes]
        except Unknown:
            return inf
        peak = max(peak, *map(walker.reals.middle, values))
        if peak > limit:
            return inf
    return peak


def _certifies(problem: Problem, case: Case, order: Order) -> bool:
    with evaluate(False):
        events = [unfold(wealth <= log(1 / alpha), problem.settings) for wealth in problem.villes]

    def stays(vertex: Path) -> bool:
        for walker in walkers(problem, Case(vertex, case.params), Arb, (_ROUGH, *DIGITS)):
            try:
                with walker.known.arithmetic.working():
                    return all(walker.truth(event).value for event in events)
            except Unknown:
                continue
        return False

    return all(map(stays, vertices(case.path, order)))
