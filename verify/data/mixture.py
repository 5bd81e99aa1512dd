"""One prior's wealth along a stream: a grid of bets, laid afresh from a summary of the past when it stops serving."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from verify.data.grid import Grid
from verify.data.panels import PROBES, rule
from verify.data.steps import Floats
from verify.data.summary import Summary
from verify.errors import ConvergenceError
from verify.model.game import ALL_BETS, Prior
from verify.wealth.spans import spans, support

DEPTH = 100  # nats below the peak that a new grid reaches, which leaves the peak room to travel
STRIDES = 256, 8192  # the fewest and the most steps offered to a grid at once
SCAN = np.linspace(0, 1, 33)


class Mixture:
    def __init__(self, prior: Prior, m0: Fraction, past: Summary | None = None) -> None:
        self.attach(prior, m0)
        (lo, hi), (least, most) = support(prior, m0), support(ALL_BETS, m0)
        self.summary = past or Summary(float(lo if lo < 0 else least), float(hi if hi > 0 else most))
        self.recent: list[Floats] = []  # the steps that the summary lacks
        self.stride = STRIDES[0]
        self._lay_grid()

    def attach(self, prior: Prior, m0: Fraction) -> None:
        """A pickle holds no formulas, so its owner gives the prior again."""
        self.spans = spans(prior, m0)
        ends: list[list[Any]] = []  # of each run of bets of one sign that has no gap
        for low, high in (sorted((span.anchor, span.at(1))) for span in self.spans):
            if ends and ends[-1][1] == low != 0:
                ends[-1][1] = high
            else:
                ends.append([low, high])
        self.stretches = [(high, low - high) if low < 0 else (low, high - low) for low, high in ends]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("spans", "stretches")}

    def extend(self, steps: Floats) -> Floats:
        """The log-wealth after each of these steps."""
        logs = np.empty(len(steps))
        done = 0
        while done < len(steps):
            offered = steps[done : done + self.stride]
            reached = self.grid.advance(offered)
            logs[done : done + len(reached)] = reached
            done += len(reached)
            self.recent.append(offered[: len(reached) + 1].copy())
            if len(reached) == len(offered):
                self.stride = min(2 * self.stride, STRIDES[1])
                continue
            # The new grid takes the next step itself, so even the wildest step is passed.
            taken = np.concatenate(self.recent)
            self.summary.add(taken)
            self.recent, self.stride = [], min(max(STRIDES[0], len(taken) * 5 // 4), STRIDES[1])
            logs[done] = self._lay_grid()
            done += 1
        return logs

    @np.errstate(all="ignore")  # a density past float64 fails the grid's own test
    def _lay_grid(self) -> float:
        """Cover the peak with panels, and return the log-wealth. Where the prior is slight there, go deeper."""
        for depth, finenesses in ((DEPTH, (1, 2, 4, 8)), (5 * DEPTH, (2, 8, 32))):
            found = {stretch: self._window(float(stretch[0]), float(stretch[1]), depth) for stretch in self.stretches}
            # f is concave, so the stretches that are left out lie at the ends.
            top = max(peak for peak, *_ in found.values())
            windows = {stretch: window for stretch, (peak, *window) in found.items() if peak >= top - depth}
            for fineness in finenesses:
                rules, sides = [], []
                for (start, length), (inner, outer, count) in windows.items():
                    # Few widths are in use, so the rules are found in the cache.
                    panels = math.ceil(2 ** (math.ceil(4 * math.log2(fineness * count / (outer - inner))) / 4))
                    indices = range(math.floor(inner * panels), math.ceil(outer * panels))
                    for index in indices:
                        rules.append(rule(self.spans, start + length * index / panels, length / panels))
                        sides += [start + length * index / panels, start + length * (index + 1) / panels]
                bets = np.concatenate([points for points, _, _ in rules])
                ends = [end for start, length in self.stretches for end in (start, start + length)]
                edges = [int(bets.argmin())] * (min(sides) > min(ends)) + [int(bets.argmax())] * (
                    max(sides) < max(ends)
                )
                self.grid = Grid(rules, edges, self.summary.f(bets), floor=depth + 100)
                if (log_wealth := self.grid.log_wealth()) is not None:
                    return log_wealth
        raise ConvergenceError("a mixture could not be integrated to float64 accuracy")

    def _window(self, start: float, length: float, depth: float) -> tuple[float, float, float, float]:
        """The peak of f on a stretch, the shares of it between which f is within `depth` of that, and their panels."""
        inner, outer = 0.0, 1.0
        while True:
            t = inner + (outer - inner) * SCAN
            f = self.summary.f(start + length * np.minimum(t, inner + (outer - inner) * PROBES[1]))
            high = np.flatnonzero(f >= f.max() - depth)
            first, last = max(int(high[0]) - 1, 0), min(int(high[-1]) + 1, len(t) - 1)
            inner, outer = float(t[first]), float(t[last])
            if len(high) > len(t) / 2:
                # A parabola falls by d within sqrt(2 d) standard deviations.
                spread = np.sqrt(f.max() - f[[first, last]]).clip(max=1.2 * depth**0.5).sum()
                return float(f.max()), inner, outer, max(3, 0.33 * spread)
