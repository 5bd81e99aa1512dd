"""The confidence sequence: at each time, the outermost means at which the wealth is below 1/alpha.

The wealth is smooth in the log-odds of the mean. So for a stretch of the stream a few means are played, and each
time's crossing is read from a polynomial through the nearest. More means are added until its error is small.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verify.data.forecast import Forecast
from verify.data.steps import Floats
from verify.data.summary import Summary
from verify.model.game import Prior

MARGIN = 5e-7  # by which an end is moved outward, as a share of the range
ERROR = 4e-8  # the most that an estimate of error may be: one has been seen to fall short by a factor of 5
EDGE = math.log(2**22)  # log-odds beyond this are within half a margin of a bound
STENCIL = 8
FIRST, LONGEST = 30, 2**16  # steps in a stretch
SCAN = np.log([1e-5, 1e-3, 0.01, 0.04, 0.11, 0.25, 0.43, 0.67])  # odds, where the means that stand may have gaps


def _mean(odds: Floats | float) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds)))


def _odds(mean: Floats | float) -> Floats:
    inside = np.clip(mean, 1e-9, 1 - 1e-9)
    return np.asarray(np.clip(np.log(inside / (1 - inside)), -EDGE, EDGE))


@dataclass(frozen=True)
class Inversion:
    parts: Sequence[tuple[Fraction, Prior]]
    level: float  # ln(1/alpha)
    convex: bool  # whether the means that stand are known to form an interval
    intersect: bool

    def ends(self, steps: Floats) -> tuple[Floats, Floats]:
        """In [0, 1], from the observations less 1/2. Both are NaN once the intersection is empty."""
        found, done, best = np.full((2, len(steps)), np.nan), [0, 0], [0.0, 0.0]
        sides = [_Side(self, steps, way).stretches() for way in (1, -1)]
        while min(done) < len(steps):
            k = int(done[1] < done[0])
            if self.intersect and sum(best) > 1 and best[k] + found[1 - k, max(done[k] - 1, 0)] > 1:
                break
            more = np.maximum(next(sides[k]) - MARGIN, 0)
            more = np.maximum.accumulate(np.maximum(more, best[k])) if self.intersect else more
            found[k, done[k] : done[k] + len(more)], done[k], best[k] = more, done[k] + len(more), more[-1]
        found[:, ~(found.sum(axis=0) <= 1)] = np.nan
        return found[0], 1 - found[1]


class _Side:
    """The lower end or, if `way` is -1, one less the upper end. Below, a mean is measured from that side's bound."""

    def __init__(self, whole: Inversion, steps: Floats, way: int) -> None:
        self.whole, self.steps, self.way, self.past = whole, steps, way, Summary(-2.0, 2.0)
        self.record = 0.0  # the innermost end so far, if the intervals are intersected

    def stretches(self) -> Iterator[Floats]:
        done, total, end, length = 0, 0.0, 0.0, FIRST
        while True:
            ahead = self.steps[done : done + length]
            sums = total + np.cumsum(0.5 + self.way * ahead)
            means = sums / np.arange(done + 1, done + len(ahead) + 1)
            # An end keeps its distance from the sample mean, shrunk by between 1/sqrt(n) and 1/n.
            gap = abs(total / done - end) if done else 0.25
            if done and not self.whole.intersect:
                means = means[: max(FIRST // 3, int(np.argmax(np.append(np.abs(means - total / done) > gap, True))))]
            guesses = _odds(np.maximum(means - gap * np.sqrt(done / (done + 1 + np.arange(len(means)))), end / 2))
            ends = self._solve(ahead[: len(means)], _odds(means), guesses.min() if done else -5, guesses.max())
            yield ends
            self.past.add(ahead[: len(ends)])
            done, total, end = done + len(ends), sums[len(ends) - 1], ends[-1]
            self.record = max(self.record, ends.max()) if self.whole.intersect else 0.0
            length = min(max(FIRST, done), LONGEST, max(FIRST, 3 * len(ends)))

    def _play(self, odds: float, steps: Floats) -> Floats:
        mean = float(_mean(self.way * odds))
        return Forecast(self.whole.parts, mean, self.past).logs(steps) - self.whole.level

    def _solve(self, steps: Floats, centres: Floats, low: float, high: float) -> Floats:
        """The ends for as many of these steps as the Gauss rules can reach. `centres` are the sample means."""
        played: dict[float, Floats] = {}
        ends, pending = np.full(len(steps), self.record), np.arange(len(steps))
        if self.record:  # only a step that rejects the record can move it
            low = float(_odds(self.record))
            first, second = played[low] = self._play(low, steps)
            with np.errstate(invalid="ignore"):
                sure = (np.abs(first - second) < np.maximum(np.abs(first) / 20, 0.01)) | (
                    np.minimum(first, second) > 50
                )
            ends = ends[: max(1, int(np.argmin(np.append(sure, False))))]
            pending = np.flatnonzero(((first > -0.05) & (centres > low))[: len(ends)])
        high = max(high, low + 1e-5)
        wanted: set[float] = set(
            np.clip(
                np.linspace(low - (high - low) / 8 * (not self.record), high + (high - low) / 8, STENCIL), -EDGE, EDGE
            )
        )
        if not self.whole.convex:
            wanted |= {odds for odds in (-EDGE, *SCAN, 0.0, *-SCAN) if _odds(self.record) <= odds < low}
        while len(pending):
            played |= {odds: self._play(odds, steps[: pending[-1] + 1]) for odds in wanted - played.keys()}
            nodes = np.array(sorted(played))
            logs = np.array([played[odds][:, pending] for odds in nodes])
            inside = (logs[:, 0] < 0) | (nodes[:, None] >= centres[pending])
            places, wanted, left = np.argmax(np.vstack([inside, np.ones(len(pending), bool)]), axis=0), set(), []
            matters = places >= np.maximum.accumulate(places) * self.whole.intersect  # or an earlier end is further in
            for place in np.flatnonzero(np.bincount(places[matters])).tolist():
                rows, span = matters & (places == place), max(nodes[-1] - nodes[0], 1e-4)
                times = pending[rows]
                if place == 0 and (self.record or nodes[0] <= -EDGE):
                    continue
                if place in (0, len(nodes)):
                    wanted.add(max(nodes[0] - span / 3, -EDGE) if place == 0 else min(nodes[-1] + span / 3, EDGE))
                    left.append(times)
                    continue
                roots, rough, unsure = _crossings(nodes, logs[:, :, rows], place)
                ends[times[times < len(ends)]] = roots[times < len(ends)]
                if (beyond := times[unsure & (times > 0)]).size:
                    ends = ends[: beyond[0]]
                if (rough & (times < len(ends))).any():
                    wanted.add((nodes[place - 1] + nodes[place]) / 2)
                    left.append(times[rough])
            pending = np.sort(np.concatenate([np.zeros(0, int), *left]))
            pending = pending[pending < len(ends)]
        return ends


@np.errstate(all="ignore")
def _crossings(nodes: Floats, logs: Floats, place: int) -> tuple[Floats, NDArray[np.bool], NDArray[np.bool]]:
    """Between a node and the one before: each time's mean, if it needs more nodes, and if its Gauss rule fails."""
    start, width = nodes[place - 1], nodes[place] - nodes[place - 1]
    others = (k for k in np.argsort(np.abs(nodes - start - width / 2), kind="stable") if k not in (place - 1, place))
    near = [place - 1, place, *others][:STENCIL]
    points, values = (nodes[near] - start) / width, logs[near, 0]
    differences = values.copy()  # Newton's
    for k in range(1, len(near)):
        differences[k:] = (differences[k:] - differences[k - 1]) / (points[k:] - points[k - 1])[:, None]
    share = values[0] / (values[0] - values[1])
    for _ in range(4):
        height, slope = differences[-1], np.zeros(len(share))
        for point, difference in zip(points[-2::-1], differences[-2::-1], strict=True):
            height, slope = height * (share - point) + difference, slope * (share - point) + height
        share = np.clip(share - height / slope, 0, 1)
    roots = _mean(start + width * share)
    scale = np.abs(width * roots * (1 - roots) / slope)  # from an error in ln W to one in the mean

    # The last terms gauge the error. One or two of them can vanish by chance.
    terms = np.abs(differences[1:] * np.cumprod(share - points[:-1, None], axis=0))
    errors = np.abs(height) + terms[-2:].sum(axis=0) + terms[-3:].max(axis=0) / 20
    rough = ~(errors * scale < ERROR) | ~(values[1] < 0)
    doubts, sizes = np.abs(values[:2] - logs[near[:2], 1]), np.abs(values[:2])
    unsure = (~rough & ~(doubts.max(axis=0) * scale < ERROR)) | (doubts > 0.1 + sizes / 4).any(axis=0)
    if _mean(start + width) - _mean(start) < 2 * ERROR:
        return np.full(len(roots), _mean(start + width / 2)), np.zeros(len(roots), bool), unsure
    return roots, rough, unsure
