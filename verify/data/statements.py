"""A theory's statements on one path of data: which apply, and with what slack."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from gmpy2 import mpq
from sympy import Basic, Integral, Rel

from verify.data.steps import Floats
from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.quantities import Quantities
from verify.decide.terms import Value
from verify.decide.walk import Walker
from verify.language.unfold import Problem, free_names
from verify.model import game
from verify.model.game import ALL_BETS, Interval, Prior
from verify.model.theory import Theory
from verify.wealth.batch import NOISE, Batch, Paths
from verify.wealth.batch_rough import EPS
from verify.wealth.path import Path
from verify.wealth.spans import support

DIGITS = 300  # of the arithmetic on the figures, which must tell |S| from sqrt(2V)


@dataclass(frozen=True)
class Applied:
    """A bound whose hypothesis a path meets. `slack` is 0 within rounding, and None where a side has no value."""

    id: str
    limits: str | None  # the quantity that it bounds from above, if that is a plain name such as a regret
    slack: float | None


class Measurements(Quantities):
    """What a claim asks about a path, answered in float64. n, S and V are exact, so a tie between branches is too."""

    def __init__(self, m0: Fraction, steps: Floats, sums: tuple[Any, Any], log_wealth: dict[Prior, float]) -> None:
        super().__init__(Intervals, Path(m0, ()), DIGITS)
        self._batch, self._mixtures = Batch(_paths(m0, steps, float(sums[0]))), log_wealth
        self._sums = mpq(len(steps)), mpq(sums[0]), mpq(sums[1])

    def statistic(self, power: int) -> Value:
        return self._sums[power]

    def best_bet(self, interval: Interval) -> Value:
        if self.on_boundary(interval):
            return support(interval, self.path.m0)[self._sums[1] < 0]
        return mpq(self._batch.best_bet(interval).mid.item() if self._sums[1] else 0)

    def best_log_wealth(self, interval: Interval) -> Value:
        return mpq(self._batch.best(interval).mid.item() if self._sums[1] else 0)

    def log_wealth(self, prior: Prior) -> Value:
        return mpq(self._mixtures[prior] if self._sums[2] else 0)

    def on_boundary(self, interval: Interval) -> bool:
        slope = self._batch.outward(interval)
        return bool(self._sums[1] and slope.mid >= -slope.rad)

    def walker(self, problem: Problem, s0: Fraction) -> Walker:
        """The problem's only variable, if it has one, is an aggregate's share."""
        return Walker(problem, {variable.name: mpq(s0) for variable in problem.variables}, self)


def _paths(m0: Fraction, steps: Floats, total: float) -> Paths:
    y, counts = (part[:, None].astype(float) for part in np.unique(steps, return_counts=True))
    mean, rest, S, noise = np.array([[m0], [1 - m0], [total], [NOISE + len(y) * EPS]], dtype=float)
    gap = 1 - y / np.where(y > 0, rest, -mean)
    return Paths(mean, rest, y, gap, EPS * (gap > 0), counts, S, EPS * np.abs(S), noise)


@cache
def problems(theory: Theory) -> list[Problem]:
    """The bounds stated about a path's figures alone. A sum, an integral or another bet needs more than those."""
    problems = []
    shares = {strategy.parts[0][0] for strategy in theory.strategies.values()}
    for claim in theory.claims.values():
        if claim.kind == "statement" and not (claim.on or claim.exists or claim.void_by):
            problem = Problem.of(claim, {})
            parts: list[Basic] = [problem.states, *problem.given]
            if (
                isinstance(claim.states, Rel)
                and problem.states.rel_op in ("<=", ">=")
                and set(problem.variables) <= shares
                and free_names(problem.states) - {game.m0, *shares}
                and not any(part.has(game.OverPath, game.Mixed, game.f, game.Binary, Integral) for part in parts)
            ):
                problems.append(problem)
    return problems


def _slack(walker: Walker, figures: Measurements) -> float | None:
    try:
        truth = walker.truth(walker.problem.states)
    except Unknown:
        return 0.0
    except Undefined:
        return None
    left, right, slack = (float(figures.reals.middle(value)) for value in (truth.left, truth.right, truth.slack))
    rounding = 1e-11 * min(abs(left), abs(right))
    if -100 * rounding - 1e-12 * (1 + figures.best_log_wealth(ALL_BETS)) <= slack <= rounding:
        return 0.0
    return slack


def bounds(theory: Theory, figures: Measurements, s0: Fraction) -> list[Applied]:
    """Each statement whose hypothesis the path meets, in the paper's order."""
    found = []
    for problem in problems(theory):
        walker = figures.walker(problem, s0)
        limits = getattr(problem.claim.states.lts, "name", None)
        with suppress(Unknown):  # a hypothesis that cannot be decided is not known to be met
            if walker.meets_hypothesis():
                found.append(Applied(problem.claim.id, limits, _slack(walker, figures)))
    return found
