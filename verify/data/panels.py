"""Gauss rules for a prior on equal panels of t = |bet| over that side's end."""

from functools import cache, lru_cache

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from proofs.constants import prior_scale
from verify.data.steps import Floats
from verify.wealth.batch_mixture import float_prior

ORDER = 32
# Each panel also has two points of no weight, which test its rule. The outer one avoids the bet that can be ruined.
PROBES = np.array([0, 1 - 2.0**-13])
Rule = tuple[Floats, Floats, Floats]  # points, weights, and two rows that give the interpolation error at the probes


def _legendre(order: int) -> tuple[Floats, Floats]:
    nodes, weights = leggauss(order)
    return (nodes + 1) / 2, weights / 2


def _basis(x: Floats) -> Floats:
    return np.asarray(legvander(2 * x - 1, ORDER - 1))


def _probed(nodes: Floats, weights: Floats) -> Rule:
    interpolation = np.linalg.solve(_basis(nodes).T, _basis(PROBES).T).T
    return np.append(nodes, PROBES), np.append(weights, [0, 0]), np.hstack([interpolation, -np.eye(2)])


@cache
def _plain() -> Rule:
    return _probed(*_legendre(ORDER))


@cache
def _graded() -> tuple[Floats, Floats, Floats, Floats]:
    """A fine rule on [floor, 1], graded towards 0: the floor, nodes, weights, and the basis at 0 and at the nodes."""
    nodes, weights = _legendre(48)
    starts = np.cumprod(np.full(26, 0.25))
    fine = np.outer(starts, 1 + 3 * nodes).ravel()
    return starts[-1:], fine, np.outer(starts, 3 * weights).ravel(), _basis(np.append(0, fine))


@lru_cache(maxsize=256)
def _innermost(prior: str, panels: int) -> Rule:
    """The Gauss rule of the prior itself on the panel at 0, where its density may be unbounded."""
    form = float_prior(prior, prior_scale.definition)
    floor, nodes, weights, basis = _graded()
    weighted = basis.T * np.append(form.mass(floor / panels), weights * form.density(nodes / panels) / panels)
    gram = weighted @ basis
    orthonormal = np.linalg.inv(np.linalg.cholesky(gram))
    roots, vectors = np.linalg.eigh(orthonormal @ (weighted * np.append(0, nodes)) @ basis @ orthonormal.T)
    return _probed(roots, gram[0, 0] * vectors[0] ** 2)


def rule(prior: str, index: int, panels: int) -> Rule:
    """The rule for t from index/panels to (index + 1)/panels. The weights of a whole side add up to 1."""
    if index == 0:
        points, weights, errors = _innermost(prior, panels)
        return points / panels, weights, errors
    points, weights, errors = _plain()
    points = (index + points) / panels
    return points, weights * float_prior(prior, prior_scale.definition).density(points) / panels, errors
