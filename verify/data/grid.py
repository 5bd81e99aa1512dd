"""The wealth at a few hundred bets around the peak, carried forward for as long as they give its integral.

Between the outermost bets, a payoff is (1 - u) a + u b with a, b >= 0. So the product of a run of payoffs is a
polynomial in u with no negative Bernstein coefficient, and nothing cancels. The bets are visited once a run, by a
matrix product; inside a run, the mixture's wealth is those coefficients times the posterior's moments.
"""

from functools import cached_property

import numpy as np

from verify.data.panels import ORDER, ProbedRule
from verify.data.steps import Floats

RUN = ORDER  # a Gauss rule that interpolates the wealth also integrates it times this many more payoffs
EDGE = np.exp(-28)  # the most wealth, beside the mixture's, that a bet left out may have
LIFE = 2048  # runs, after which rounding errors could add up to 1e-13 of the log-wealth


class Grid:
    """`rules` are in bets. `edges` are the points beyond which bets are left out. `f` is ln W at all the points."""

    floor = 200.0  # nats below the peak, under which a wealth is raised to avoid slow subnormal numbers

    def __init__(self, rules: list[ProbedRule], edges: list[int], f: Floats, floor: float) -> None:
        self.floor = floor
        self.bets = np.concatenate([points for points, _, _ in rules])
        self.weights = np.concatenate([weights for _, weights, _ in rules])
        self.errors = np.zeros((len(f), 2 * len(rules)))
        for panel, (points, weights, errors) in enumerate(rules):
            self.errors[panel * len(points) : (panel + 1) * len(points), 2 * panel : 2 * panel + 2] = (
                errors.T * weights.sum()
            )
        self.edges = edges
        self.base = f.max()
        self.f = f - self.base
        self.age = 0
        self.ends = self.bets.min(), self.bets.max()
        width = self.ends[1] - self.ends[0]
        # A payoff can be as large as the width, or as small as at a probe: a run of them must stay in range.
        self.run = int(min(RUN, 250 / (5 + np.log10(1 + width))))

    @cached_property
    def _powers(self) -> list[Floats]:
        """Of u and of 1 - u, a row for each."""
        shares = np.abs(np.subtract.outer(self.ends, self.bets)) / (self.ends[1] - self.ends[0])
        return [np.vander(share, self.run + 1, increasing=True).T.copy() for share in shares]

    def _weigh(self, f: Floats) -> tuple[Floats, Floats]:
        """For rows of log-wealths, up to the first that the grid cannot integrate: ln of the mixture, and W over it."""
        peak = f.max(axis=1)
        wealth = f - peak[:, None]
        np.exp(np.maximum(wealth, -self.floor, out=wealth), out=wealth)
        mixed = wealth @ self.weights
        logs = peak + np.log(mixed)
        sound = np.abs(wealth @ self.errors).sum(axis=1) <= (1e-9 + 1e-13 * np.abs(self.base + logs)) * mixed
        sound &= mixed > np.exp(30 - self.floor)
        if self.edges:
            # ln W is concave, so no bet beyond an edge has more wealth than the edge.
            sound &= wealth[:, self.edges].max(axis=1) <= EDGE * mixed
        rows = len(f) if sound.all() else int(sound.argmin())
        return logs[:rows], wealth[:rows] / mixed[:rows, None]

    def log_wealth(self) -> float | None:
        """The mixture's log-wealth now, if this grid can give it."""
        logs, _ = self._weigh(self.f[None])
        return float(self.base + logs[0]) if len(logs) else None

    def mean_bet(self) -> float:
        posterior = np.exp(self.f - self.f.max()) * self.weights
        return float(posterior @ self.bets / posterior.sum())

    def advance(self, steps: Floats) -> Floats:
        """The log-wealth after each step, as far as this grid reaches. It takes no step beyond those."""
        if len(steps) == 1 and self.age < LIFE:  # for speed: one step has no inside
            after = self.f + np.log1p(-steps[0] * self.bets)
            logs, _ = self._weigh(after[None])
            if len(logs):
                self.f, self.age = after, self.age + 1
            return np.asarray(self.base + logs)
        run = min(self.run, len(steps))
        steps = steps[: run * (LIFE - self.age)]
        padded = np.zeros((-(-len(steps) // run), run))
        padded.ravel()[: len(steps)] = steps
        products = self._products(np.ascontiguousarray(padded.T))
        basis = self._powers[0][: run + 1] * self._powers[1][run::-1]

        f = np.empty((len(padded) + 1, len(self.bets)))
        f[0] = self.f
        with np.errstate(divide="ignore"):
            np.log(products[-1].T @ basis, out=f[1:])
        np.cumsum(f, axis=0, out=f)
        logs, wealth = self._weigh(f)
        runs = max(len(logs) - 1, 0)
        self.f, self.age = f[runs].copy(), self.age + runs

        moments = (basis * self.weights) @ wealth[:runs].T
        growth = np.empty((run, runs))
        for degree in range(run, 0, -1):
            growth[degree - 1] = (products[degree][:, :runs] * moments).sum(axis=0)
            moments = moments[:-1] + moments[1:]
        return np.asarray(self.base + (logs[:runs] + np.log(growth))).T.ravel()[: len(steps)]

    def _products(self, steps: Floats) -> list[Floats]:
        """The Bernstein coefficients of the product of the first 0, 1, 2 ... payoffs. A column is one run."""
        products = [np.ones((1, steps.shape[1]))]
        for first, last in zip(1 - self.ends[0] * steps, 1 - self.ends[1] * steps, strict=True):
            product = np.zeros((len(products) + 1, steps.shape[1]))
            np.multiply(products[-1], first, out=product[:-1])
            product[1:] += products[-1] * last
            products.append(product)
        return products
