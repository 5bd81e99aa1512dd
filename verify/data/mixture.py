"""One prior's wealth along a stream: a grid of bets, laid afresh from a summary of the past when it stops serving."""

import math
from fractions import Fraction

import numpy as np

from proofs.priors import PRIORS
from verify.data.grid import Grid
from verify.data.panels import PROBES, rule
from verify.data.steps import Floats
from verify.data.summary import Summary
from verify.errors import ConvergenceError
from verify.wealth.formula import sides

DEPTH = 100  # nats below the peak that a new grid reaches, which leaves the peak room to travel
STRIDES = 256, 8192  # the fewest and the most steps offered to a grid at once
SCAN = np.linspace(0, 1, 33)


class Mixture:
    def __init__(self, prior: str, m0: Fraction) -> None:
        self.prior = prior
        self.sides = [(float(end), float(share)) for end, share in sides(PRIORS[prior], m0)]
        self.summary = Summary(self.sides[0][0], self.sides[1][0])
        self.recent: list[Floats] = []  # the steps that the summary lacks
        self.drift = 0.0  # the sum of those that it has
        self.stride = STRIDES[0]
        self._lay_grid()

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
            self.drift += float(taken.sum())
            self.recent, self.stride = [], min(max(STRIDES[0], len(taken) * 5 // 4), STRIDES[1])
            logs[done] = self._lay_grid()
            done += 1
        return logs

    def _lay_grid(self) -> float:
        """Cover the peak with panels, and return the log-wealth."""
        # Both sides start from f(0) = 0. Where one rises by DEPTH, the other only falls, and is left out.
        near = int(self.drift < 0)
        windows = {near: self._window(self.sides[near][0])}
        if not (rising := windows[near][0] > 0):
            windows[1 - near] = self._window(self.sides[1 - near][0])
        for fineness in (1, 2, 4, 8):
            rules, edges = [], []
            for side, (inner, outer, count) in windows.items():
                end, share = self.sides[side]
                # Few widths are in use, so the rules at 0 are found in the cache.
                panels = math.ceil(2 ** (math.ceil(4 * math.log2(fineness * count / (outer - inner))) / 4))
                indices = range(math.floor(inner * panels), math.ceil(outer * panels))
                for index in indices:
                    points, weights, errors = rule(self.prior, index, panels)
                    rules.append((end * points, share * weights, errors))
                    if rising and index == indices[0]:
                        edges.append(len(rules) * len(points) - 2)
                    if index == indices[-1] < panels - 1:
                        edges.append(len(rules) * len(points) - 1)
            self.grid = Grid(rules, edges, self.summary.f(np.concatenate([bets for bets, _, _ in rules])))
            if (log_wealth := self.grid.log_wealth()) is not None:
                return log_wealth
        raise ConvergenceError(f"the {self.prior} mixture could not be integrated to float64 accuracy")

    def _window(self, end: float) -> tuple[float, float, float]:
        """The range of t in which f(t end) is within DEPTH of that side's peak, and the panels that it needs."""
        inner, outer = 0.0, 1.0
        while True:
            t = inner + (outer - inner) * SCAN
            f = self.summary.f(end * np.minimum(t, inner + (outer - inner) * PROBES[1]))
            high = np.flatnonzero(f >= f.max() - DEPTH)
            first, last = max(high[0] - 1, 0), min(high[-1] + 1, len(t) - 1)
            inner, outer = float(t[first]), float(t[last])
            if len(high) > len(t) / 2:
                # A parabola falls by d within sqrt(2 d) standard deviations.
                spread = np.sqrt(f.max() - f[[first, last]]).clip(max=1.2 * DEPTH**0.5).sum()
                return inner, outer, max(3, 0.33 * spread)
