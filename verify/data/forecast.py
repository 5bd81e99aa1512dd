"""A strategy's wealth at one mean over the next steps, from a short Gauss rule of its posterior now."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from verify.data.holdings import log_share
from verify.data.mixture import Mixture
from verify.data.panels import jacobi
from verify.data.steps import Floats
from verify.data.summary import Summary
from verify.model.game import Prior

ORDERS = 24, 16  # the second rule only tests the first
RUN, RUNS = 32, 64  # steps in a run, and runs whose payoffs fit the processor's cache


class Forecast:
    """`past` summarises the observations less 1/2, as the steps are."""

    def __init__(self, parts: Sequence[tuple[Fraction, Prior]], mean: float, past: Summary) -> None:
        self.shift = mean - 0.5
        grids = [Mixture(prior, Fraction(mean), past.about(self.shift)).grid for _, prior in parts]
        levels = [grid.base + log_share(share) for grid, (share, _) in zip(grids, parts, strict=True)]
        bets = np.concatenate([grid.bets for grid in grids])
        masses = np.concatenate(
            [g.weights * np.exp(g.f + level - max(levels)) for g, level in zip(grids, levels, strict=True)]
        )
        self.level = max(levels) + np.log(masses.sum())
        centre = bets @ masses / masses.sum()
        matrix = jacobi(bets - centre, masses, ORDERS[0])
        rules = [np.linalg.eigh(matrix[:order, :order]) for order in ORDERS]
        self.bets = np.clip(centre + np.concatenate([roots for roots, _ in rules]), bets.min(), bets.max())
        self.weights = np.zeros((2, sum(ORDERS)))
        self.weights[0, : ORDERS[0]], self.weights[1, ORDERS[0] :] = (vectors[0] ** 2 for _, vectors in rules)

    @np.errstate(all="ignore")
    def logs(self, steps: Floats) -> Floats:
        """ln W after each step, by each rule. It is infinite once it has grown by some 700."""
        losses = np.zeros((-(-len(steps) // RUN), RUN))
        losses.ravel()[: len(steps)] = self.shift - steps
        wealths, held = np.empty((*losses.shape, 2)), np.ones(len(self.bets))
        lines = np.vstack([self.bets, held])
        for start in range(0, len(losses), RUNS):
            # Many runs move on together, each from a wealth of 1: NumPy's cumprod would take one number at a time.
            part = losses[start : start + RUNS].T
            growth = (np.column_stack([part.ravel(), np.ones(part.size)]) @ lines).reshape(*part.shape, -1)
            for before, after in pairwise(growth):
                after *= before
            starts = np.cumprod(np.vstack([held, growth[-1]]), axis=0)
            shares, held = starts[:-1, None] * self.weights, starts[-1]
            wealths[start : start + RUNS] = growth.swapaxes(0, 1) @ shares.swapaxes(1, 2)
        found = wealths.reshape(-1, 2)[: len(steps)].T
        return np.where(np.isnan(found), np.inf, self.level + np.log(found))
