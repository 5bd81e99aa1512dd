"""The paper's statements on one path of data: which apply, and with what slack."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import mpmath
import numpy as np
from gmpy2 import mpq
from sympy import Basic, Rel

from proofs import notation
from proofs.constants import prior_scale
from proofs.paper import claims
from proofs.priors import OJ, UNIFORM, Prior
from verify.data.steps import Floats
from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.quantities import Quantities
from verify.decide.terms import Value
from verify.decide.walk import Walker
from verify.language.unfold import Problem
from verify.wealth.batch import NOISE, Batch, Paths
from verify.wealth.batch_rough import EPS
from verify.wealth.best import support
from verify.wealth.path import Path

DIGITS = 9  # that a float64 figure is trusted to


@dataclass(frozen=True)
class Bound:
    """`slack` is 0 where the sides agree to within rounding, and None where a side has no finite value."""

    id: str
    title: str
    limits: str | None  # the quantity that it bounds from above, if that is a plain name such as R_robbins
    slack: float | None


class Figures(Quantities):
    """What a claim asks about a path, answered in float64. n, S and V are exact, so a tie between branches is too."""

    def __init__(self, m0: Fraction, steps: Floats, sums: tuple[Any, Any], log_wealth: dict[str, float]) -> None:
        super().__init__(Intervals, Path(m0, ()), DIGITS, prior_scale.definition)
        self._batch = Batch(_paths(m0, steps, float(sums[0])), prior_scale.definition)
        self.best = {prior.name: max(self._batch.best(prior.name).mid.item(), 0.0) for prior in (UNIFORM, OJ)}
        self.regret = {name: max(self.best["uniform"] - value, 0.0) for name, value in log_wealth.items()}
        measured = {
            "lnW_star": self.best["uniform"],
            "lnW_star_oj": self.best["oj"],
            "R_oj_restricted": self.best["oj"] - log_wealth["oj"],
            **{f"lnW_{name}": value for name, value in log_wealth.items()},
            **{f"R_{name}": value for name, value in self.regret.items()},
        }
        self.values: dict[str, Value] = {"n": mpq(len(steps)), "S": mpq(sums[0]), "V": mpq(sums[1])}
        for name, value in measured.items():
            exactly_zero = not sums[1] or (not sums[0] and name.startswith("lnW_star"))
            self.values[name] = mpq(0) if exactly_zero else self._rough(value, 0 if "star" in name else 1)
        for name, prior in (("lam_star", UNIFORM), ("lam_star_oj", OJ)):
            self.values[name] = self._bet(prior)

    def _rough(self, value: float, floor: int) -> Value:
        return self.reals.term(
            "opaque", (), self.arithmetic.measured(mpmath.mpf(value), DIGITS, floor), name=repr(value)
        )

    def _bet(self, prior: Prior) -> Value:
        if not self.values["S"]:
            return mpq(0)
        if self.on_boundary(prior):
            return mpq(support(prior, self.path.m0)[self.values["S"] < 0])
        return self._rough(self._batch.best_bet(prior.name).mid.item(), 0)

    def on_boundary(self, prior: Prior) -> bool:
        slope = self._batch.outward(prior.name)
        return bool(self.values["S"] and slope.mid >= -slope.rad)


def _paths(m0: Fraction, steps: Floats, total: float) -> Paths:
    y, counts = (part[:, None].astype(float) for part in np.unique(steps, return_counts=True))
    mean, rest, S, noise = np.array([[m0], [1 - m0], [total], [NOISE + len(y) * EPS]], dtype=float)
    gap = 1 - y / np.where(y > 0, rest, -mean)
    return Paths(mean, rest, y, gap, EPS * (gap > 0), counts, S, EPS * np.abs(S), noise)


@cache
def _problems() -> list[Problem]:
    """The inequalities stated about a path's figures alone. A sum, an integral or another bet needs more than those."""
    problems = []
    for claim in claims().values():
        if claim.kind == "statement" and not (claim.on or claim.exists or claim.void_by):
            problem = Problem.of(claim, {})
            parts: list[Basic] = [problem.states, *problem.given]
            if (
                isinstance(problem.states, Rel)
                and problem.states.rel_op not in ("==", "!=")
                and set(problem.variables) <= {notation.s0}
                and any(name.definition is not None or "star" in name.name for name in problem.states.free_symbols)
                and not any(part.has(notation.total, notation.Mixed, notation.f) for part in parts)
            ):
                problems.append(problem)
    return problems


def bounds(figures: Figures, s0: Fraction) -> list[Bound]:
    """Each statement whose hypothesis the path meets, in the paper's order."""
    found = []
    for problem in _problems():
        walker = Walker(problem, figures.values | {"s0": mpq(s0)}, figures)
        try:
            if not walker.meets_hypothesis():
                continue
        except Unknown:
            continue
        try:
            slack: float | None = float(figures.reals.middle(walker.truth(problem.states).slack))
        except Unknown:
            slack = 0.0
        except Undefined:
            slack = None
        limits = getattr(problem.states.lts, "name", None)
        found.append(Bound(problem.claim.id, problem.claim.title, limits, slack))
    return found
