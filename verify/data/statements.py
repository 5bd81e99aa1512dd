"""The paper's statements on one path of data: which apply, and with what slack."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from gmpy2 import mpq
from sympy import Basic, Rel

from proofs import notation, priors
from proofs.constants import prior_scale
from proofs.paper import claims
from proofs.priors import OJ, UNIFORM, Prior
from verify.data.steps import Floats
from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.quantities import Quantities
from verify.decide.terms import Value
from verify.decide.walk import Walker
from verify.language.unfold import Problem, free_names
from verify.wealth.batch import NOISE, Batch, Paths
from verify.wealth.batch_rough import EPS
from verify.wealth.formula import support_ends
from verify.wealth.path import Path

DIGITS = 300  # of the arithmetic on the figures, which must tell |S| from sqrt(2V)


@dataclass(frozen=True)
class Bound:
    """`slack` is 0 where the sides agree to within rounding, and None where a side has no value."""

    id: str
    limits: str | None  # the quantity that it bounds from above, if that is a plain name such as R_robbins
    slack: float | None


class Figures(Quantities):
    """What a claim asks about a path, answered in float64. n, S and V are exact, so a tie between branches is too."""

    def __init__(self, m0: Fraction, steps: Floats, sums: tuple[Any, Any], log_wealth: dict[str, float]) -> None:
        super().__init__(Intervals, Path(m0, ()), DIGITS, prior_scale.definition)
        self._batch = Batch(_paths(m0, steps, float(sums[0])), prior_scale.definition)
        self.values: dict[str, Value] = {"n": mpq(len(steps)), "S": mpq(sums[0]), "V": mpq(sums[1])}
        values = self.values
        for mark, prior in (("", UNIFORM), ("_oj", OJ)):
            values[f"lam_star{mark}"] = self._bet(prior)
            values[f"lnW_star{mark}"] = mpq(self._batch.best(prior.name).mid.item() if values["S"] else 0)
        # Regrets are exact differences, so that what cancels in a bound cancels here.
        for strategy, value in log_wealth.items():
            values[f"lnW_{strategy}"] = mpq(value if values["V"] else 0)
            values[f"R_{strategy}"] = values["lnW_star"] - values[f"lnW_{strategy}"]
        values["R_oj_restricted"] = values["lnW_star_oj"] - values["lnW_oj"]

    def regret(self, name: str) -> float:
        return max(float(self.values[f"R_{name}"]), 0.0)

    def _bet(self, prior: Prior) -> Value:
        if not self.values["S"]:
            return mpq(0)
        if self.on_boundary(prior):
            return support_ends(prior, self.path.m0)[self.values["S"] < 0]
        return mpq(self._batch.best_bet(prior.name).mid.item())

    def on_boundary(self, prior: Prior) -> bool:
        slope = self._batch.outward(prior.name)
        return bool(self.values["S"] and slope.mid >= -slope.rad)


def _paths(m0: Fraction, steps: Floats, total: float) -> Paths:
    y, counts = (part[:, None].astype(float) for part in np.unique(steps, return_counts=True))
    mean, rest, S, noise = np.array([[m0], [1 - m0], [total], [NOISE + len(y) * EPS]], dtype=float)
    gap = 1 - y / np.where(y > 0, rest, -mean)
    return Paths(mean, rest, y, gap, EPS * (gap > 0), counts, S, EPS * np.abs(S), noise)


@cache
def problems() -> list[Problem]:
    """The bounds stated about a path's figures alone. A sum, an integral or another bet needs more than those."""
    problems = []
    for claim in claims().values():
        if claim.kind == "statement" and not (claim.on or claim.exists or claim.void_by):
            problem = Problem.of(claim, {})
            parts: list[Basic] = [problem.states, *problem.given]
            if (
                isinstance(problem.states, Rel)
                and problem.states.rel_op in ("<=", ">=")
                and set(problem.variables) <= {notation.s0}
                and free_names(problem.states) - {priors.m0, notation.s0}
                and not any(part.has(notation.total, notation.Mixed, notation.f) for part in parts)
            ):
                problems.append(problem)
    return problems


def _slack(walker: Walker, figures: Figures) -> float | None:
    try:
        truth = walker.truth(walker.problem.states)
    except Unknown:
        return 0.0
    except Undefined:
        return None
    left, right, slack = (float(figures.reals.middle(value)) for value in (truth.left, truth.right, truth.slack))
    rounding = 1e-11 * min(abs(left), abs(right))
    if -100 * rounding - 1e-12 * (1 + figures.values["lnW_star"]) <= slack <= rounding:
        return 0.0
    return slack


def bounds(figures: Figures, s0: Fraction) -> list[Bound]:
    """Each statement whose hypothesis the path meets, in the paper's order."""
    found = []
    for problem in problems():
        walker = Walker(problem, figures.values | {"s0": mpq(s0)}, figures)
        limits = getattr(problem.states.lts, "name", None)
        with suppress(Unknown):  # a hypothesis that cannot be decided is not known to be met
            if walker.meets_hypothesis():
                found.append(Bound(problem.claim.id, limits, _slack(walker, figures)))
    return found
