"""The cases on which a hypothesis's equations hold, to within rounding. Random cases never land there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from sympy import Basic

from verify.search.evolve import Breeder
from verify.search.screen import Screen
from verify.search.space import Space
from verify.wealth.batch_rough import Array

STEPS = 12  # of Broyden's method
NEAR = 1e-7  # in genes: a step so short has arrived


class Surface(Space):
    """Its problem lacks the equations, and each case is moved onto them before it is screened."""

    def __init__(self, space: Space, equations: Sequence[Basic], rng: Generator) -> None:
        given = tuple(part for part in space.problem.given if part not in equations)
        super().__init__(replace(space.problem, given=given), space.region)
        self.equations, self.rng = equations, rng

    def _residuals(self, genes: Array) -> tuple[Array, Array]:
        """A row for each case, a column for each equation; and their errors. Large sides are compared by logarithms."""
        cases = self.cases(genes)
        screen, zero = Screen(cases.batch, cases.params), np.zeros(genes.shape[1])
        sides = [[screen.value(side) for side in equation.args] for equation in self.equations]
        gaps = [np.arcsinh(left.mid) - np.arcsinh(right.mid) + zero for left, right in sides]
        errors = [sum(side.rad / np.hypot(1, side.mid) for side in pair) + zero for pair in sides]
        return np.array(gaps).T, np.array(errors).T

    def settle(self, genes: Array) -> Array:
        """Broyden's method, along one random direction for each equation."""
        moves, size = Breeder(self, self.rng, genes).moves, genes.shape[1]
        ways = moves[:, self.rng.integers(moves.shape[1], size=(size, len(self.equations)))]
        arrived, rows = np.zeros(size, bool), np.arange(size)
        gaps, errors = self._residuals(genes)
        nudged = (self._residuals(genes + 0.01 * way)[0] for way in np.moveaxis(ways, 2, 0))
        slopes = np.stack([(moved - gaps) / 0.01 for moved in nudged], axis=2)
        for _ in range(STEPS):
            sound = np.isfinite(gaps + errors).all(1) & (np.abs(np.linalg.det(np.nan_to_num(slopes))) > 1e-290)
            rows, gaps, errors, slopes = (part[sound] for part in (rows, gaps, errors, np.nan_to_num(slopes)))
            inverse = np.linalg.inv(slopes)
            step, blur = -np.einsum("ijk,ik->ij", inverse, gaps), np.einsum("ijk,ik->ij", np.abs(inverse), errors)
            going = (np.abs(step) > NEAR + blur).any(1)
            arrived[rows[~going & (blur < 1e-4).all(1)]] = True
            rows, gaps, slopes, step = (part[going] for part in (rows, gaps, slopes, step))
            if not len(rows):
                break
            step /= np.maximum(1, np.abs(step).max(1, keepdims=True) / 8)
            genes[:, rows] += np.einsum("gij,ij->gi", ways[:, rows], step)
            before, (gaps, errors) = gaps, self._residuals(genes[:, rows])
            surprise = gaps - before - np.einsum("ijk,ik->ij", slopes, step)
            slopes = slopes + surprise[:, :, None] * step[:, None] / (step**2).sum(1)[:, None, None]
        return arrived
