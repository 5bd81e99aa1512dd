"""Coordinates for paths. Each column of genes stands for one exact path, and gives it in floats too.

The genes are logits and logs, flat beyond the ends, so that a search can land exactly on 0, 1 or m0.
In a steered path S is a coordinate: the first value and its count are solved for, exactly, to give it.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, log

import numpy as np

from verify.wealth.batch import NOISE, Paths
from verify.wealth.batch_rough import EPS, Array
from verify.wealth.path import Path

# The head of the genes. Then each value has a side, ln of its share of the way to that end, and ln of its count.
M0, LENGTH, STEER, SIGN, DRIFT = range(5)
HEAD = 5
SIDES, SIZES, COUNTS = (slice(HEAD + i, None, 3) for i in range(3))
# What e^DRIFT is a multiple of: S is left alone, or is so many sqrt(V), beta_l V, V or 1.
FREE, ROOT, BRANCH, LINEAR, PLAIN = range(5)
NIL = -80.0  # a log below this stands for 0
HALF = Fraction(1, 2)
LONGEST = 10**100

Range = tuple[Fraction | None, Fraction | None]


@dataclass(frozen=True)
class Region:
    """Where the paths lie. The ends are included."""

    longest: int  # n, unless `n` asks for more
    edge: float  # how near m0 comes to an end of its range, relative to the range
    m0: tuple[Fraction, Fraction] = (Fraction(0), Fraction(1))
    beta: tuple[Fraction, Fraction] = (Fraction(0), HALF)
    n: Range = (None, None)
    S: Range = (None, None)
    still: bool = False  # V == 0
    binary: bool = False  # every observation is 0 or 1

    @property
    def lengths(self) -> tuple[int, int]:
        low, high = self.n
        least = max(1, ceil(low or 1))
        most = max(self.longest, least * 10**10) if high is None else max(0, floor(high))
        most = min(most, LONGEST)
        return min(least, most), most


def simple(number: float, *anchors: Fraction | None) -> Fraction:
    """A short fraction within a few roundings of a float."""
    number = float(number)
    close = 6 * EPS * abs(number)
    for guess in (*anchors, Fraction(number).limit_denominator(10_000), Fraction(f"{number:.14e}")):
        with suppress(OverflowError):
            if guess is not None and abs(float(guess) - number) <= close:
                return guess
    return Fraction(repr(number))


def _means(gene: Array, region: Region) -> tuple[Array, Array]:
    """m0 and 1 - m0."""
    limit = -log(region.edge)
    gene = np.where(np.abs(gene) < 1e-13, 0, np.clip(gene, -limit, limit))
    near = 1 / (1 + np.exp(np.abs(gene)))
    low, high = region.m0
    if high - low == 1:
        low, high = region.beta
        beta = float(low) + 2 * float(high - low) * np.where((np.abs(gene) == limit) & (low > 0), 0, near)
        return np.where(gene < 0, beta, 1 - beta), np.where(gene < 0, 1 - beta, beta)
    near = np.where((np.abs(gene) == limit) & np.where(gene < 0, low > 0, high < 1), 0, near) * float(high - low)
    mean = np.where(gene < 0, float(low) + near, float(high) - near)
    rest = np.where(gene < 0, float(1 - low) - near, float(1 - high) + near)
    middle = (np.abs(gene) < 1e-3) & (low <= HALF <= high) & (low + high != 1)
    return np.where(middle, 0.5, mean), np.where(middle, 0.5, rest)


def _fit(counts: Array, place: Array, region: Region) -> Array:
    """Scale the counts of a path that is too short or too long, to the length that `place` picks."""
    least, most = map(float, region.lengths)
    n = counts.sum(0)
    rows = np.flatnonzero((n < least) | (n > most))
    if len(rows):
        part, place = counts[:, rows], np.clip(place[rows], 0, 1)
        part[0] += n[rows] == 0
        target = np.where(place == 1, most, np.clip(np.rint(least * (most / max(least, 1)) ** place), least, most))
        part = np.maximum(np.floor(part * (target / part.sum(0))), part > 0)
        part *= (np.cumsum(part > 0, axis=0) <= target) | (target >= len(part))
        largest = part.argmax(0), np.arange(len(rows))
        part[largest] = np.maximum(part[largest] + target - part.sum(0), 0)
        counts[:, rows] = part
    return counts


def _decode(genes: Array, region: Region) -> tuple[Paths, Array]:
    m0, rest = _means(genes[M0], region)
    if len(genes) == HEAD:
        none = np.zeros((1, len(m0)))
        return Paths(m0, rest, none, none + 1, none, none, none[0], none[0], none[0] + NOISE), none[0] > 0
    sizes = np.minimum(genes[SIZES], 0) * (not region.binary)
    share = np.where(sizes > NIL, np.exp(sizes), 0) * (not region.still)
    y, gap = share * np.where(genes[SIDES] > 0, rest, -m0), np.where(share > 0, 0 - np.expm1(sizes), 1)
    counts = np.rint(np.exp(np.minimum(genes[COUNTS], 240)))
    free_count = counts[0].copy()

    def others() -> tuple[Array, Array]:
        steps = counts[1:] * y[1:]
        return steps.sum(0), np.abs(steps).sum(0)

    steer, (drift, gross), spread = genes[STEER], others(), (counts[1:] * y[1:] ** 2).sum(0)
    multiple = np.sign(genes[SIGN]) * np.where(genes[DRIFT] > NIL, np.exp(np.minimum(genes[DRIFT], 240)), 0)
    multiple = multiple * np.where(steer == BRANCH, np.minimum(m0, rest), 1)
    power = np.where(steer == ROOT, 0.5, steer != PLAIN)
    low, high = (sign * np.inf if end is None else float(end) for end, sign in zip(region.S, (-1, 1), strict=True))

    def aim(V: Array) -> Array:
        return np.clip(multiple * V**power, low, high)

    S = aim(spread)
    for _ in range(3):
        S = aim(spread + share[0] * np.where(S > drift, rest, m0) * np.abs(S - drift))
    end = np.where(drift < S, rest, -m0)
    wanted = np.ceil((S - drift) / (share[0] * end) * (1 + 1e-10))
    steered = ((steer != FREE) | (low == high)) & (wanted >= 1) & (wanted < 1e200)
    counts[0] = np.where(steered, wanted, free_count)
    steered &= not region.binary  # the count comes as near as it can, and the value stays at its end
    counts = _fit(counts, genes[LENGTH], region)
    (drift, gross), spread = others(), (counts[1:] * y[1:] ** 2).sum(0)
    S = np.where(counts[0] == wanted, S, aim(spread + counts[0] * (share[0] * end) ** 2))
    solved = (S - drift) / counts[0]
    part = solved / np.where(solved > 0, rest, -m0)
    cancelling = (np.abs(S) + gross) / np.abs(S - drift)
    noise = (NOISE + len(y) * EPS) * (1 + np.where(steered, 2 * cancelling, 0))
    steered &= (cancelling < 1e3) & (part < 1 - 2 * noise) & (part > 1e-60)
    noise = np.where(steered, noise, NOISE + len(y) * EPS)
    y[0], gap[0] = np.where(steered, solved, y[0]), np.where(steered, 1 - part, gap[0])
    y, gap = np.where(counts > 0, y, 0), np.where(counts > 0, gap, 1)
    gap_error = NOISE * gap
    gap_error[0] = np.where(steered, 2 * noise, gap_error[0])
    steps = counts * y
    S = np.where(steered, S, steps.sum(0))
    S_error = np.where(steered, NOISE * np.abs(S), 2 * noise * np.abs(steps).sum(0))
    return Paths(m0, rest, y, gap, gap_error, counts, S, S_error, noise), steered


@np.errstate(all="ignore")
def decode(genes: Array, region: Region) -> Paths:
    return _decode(genes, region)[0]


@np.errstate(all="ignore")
def exact_path(genes: Array, region: Region) -> tuple[Path, list[Fraction]]:
    """The path that one column stands for, and its values in the order of the genes."""
    floats, steered = _decode(genes[:, None], region)
    paths = floats[0]
    ends = (*region.m0, *region.beta)
    anchors = (*ends, *(1 - end for end in ends))
    m0 = simple(paths.m0, *anchors) if paths.m0 <= 0.5 else 1 - simple(paths.rest, *anchors)
    values, counts = [], [int(count) if count < 2**53 else int(simple(count)) for count in paths.counts]
    for y, gap in zip(paths.y, paths.gap, strict=True):
        share = 1 - simple(gap) if gap < 0.5 else simple(y / (paths.rest if y > 0 else -paths.m0))
        values.append(m0 + share * (1 - m0 if y > 0 else -m0))
    if len(genes) > HEAD:
        least, most = region.lengths
        counts[counts.index(max(counts))] += min(max(sum(counts), least), most) - sum(counts)
    if steered[0]:
        drift = sum(count * (value - m0) for value, count in zip(values[1:], counts[1:], strict=True))
        values[0] = m0 + (simple(paths.S, *region.S) - drift) / counts[0]
    return Path.of(m0, zip(values, counts, strict=True)), values
