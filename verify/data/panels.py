"""Gauss rules for a prior on equal panels of a stretch of bets."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from mpmath.libmp import to_float
from numpy.polynomial.legendre import legvander

from verify.calculus.factors import T, U
from verify.data.steps import Floats
from verify.errors import ConvergenceError
from verify.wealth.batch_mixture import gauss_legendre
from verify.wealth.batch_priors import FLOATS
from verify.wealth.nodes import mass_below
from verify.wealth.spans import Law, Span, within

ORDER = 32
# Each panel also has two points of no weight, which test its rule. The outer one avoids the bet that can be ruined.
PROBES = np.array([0, 1 - 2.0**-13])
GRADES = 26  # quarterings towards a singular end
ProbedRule = tuple[
    Floats, Floats, Floats
]  # points, weights, and two rows that give the interpolation error at the probes


class _Part(NamedTuple):
    """Some of a span, within a panel that is taken as [0, 1]. Its t lies at origin + scale * t."""

    law: Law
    first: Any
    last: Any
    origin: float
    scale: float
    share: float


def _probed(nodes: Floats, weights: Floats) -> ProbedRule:
    """Where a prior leaves an end of the panel empty, the probe moves in with the nodes."""
    probes = np.clip(PROBES, 2 * nodes[0] - nodes[1], 2 * nodes[-1] - nodes[-2])
    gaps = (nodes[:, None] - nodes) / (nodes[-1] - nodes[0]) + np.eye(len(nodes))
    barycentric = 1 / (gaps.prod(axis=1) * (probes[:, None] - nodes + 1e-200))
    interpolation = barycentric / barycentric.sum(axis=1, keepdims=True)
    return np.append(nodes, probes), np.append(weights, [0, 0]), np.hstack([interpolation, -np.eye(2)])


@cache
def _plain() -> tuple[ProbedRule, Floats]:
    """Legendre's rule, and rows that give the last few Legendre coefficients of values at its nodes."""
    nodes, weights = gauss_legendre(ORDER)
    return _probed(nodes, weights), (legvander(2 * nodes - 1, ORDER - 1) * weights[:, None]).T[-8:]


@lru_cache(maxsize=64)
def _compiled(law: Law) -> Any:
    return law.compiled(law.shape.formula, FLOATS, T, U)


def _density(law: Law, t: Floats) -> Floats:
    return np.asarray(_compiled(law)(t, np.log(t)) + np.zeros_like(t))


def _resolved(values: Floats) -> Any:
    return np.abs(values @ _plain()[1].T).max(axis=-1) <= 1e-14 * values.min(axis=-1) + 1e-290


def _atoms(part: _Part) -> tuple[Floats, Floats]:
    """The part's mass as many atoms. Its stretches are halved until the density is resolved on each."""
    first, last = float(part.first), float(part.last)
    cuts = last / 4.0 ** np.arange(GRADES + 1)
    cuts = np.append(cuts[cuts > first], [first] if first else [])
    starts, widths = cuts[1:], -np.diff(cuts)
    for _ in range(30):
        values = _density(part.law, starts[:, None] + widths[:, None] * gauss_legendre(ORDER)[0])
        errors = np.abs(values @ _plain()[1][-2:].T).max(axis=1) * widths
        if not (rough := errors > 1e-14 * (values.mean(axis=1) @ widths)).any():
            break
        halves = widths[rough] / 2
        starts = np.concatenate([starts[~rough], starts[rough], starts[rough] + halves])
        widths = np.concatenate([widths[~rough], halves, halves])
    else:
        raise ConvergenceError("a prior's density is too rough for float64 accuracy")
    nodes, weights = gauss_legendre(48)
    t = (starts[:, None] + widths[:, None] * nodes).ravel()
    masses = np.outer(widths, weights).ravel() * _density(part.law, t)
    if not first:
        below = 0.0 if part.law.shape.regular else to_float(mass_below(part.law, part.last / 4**GRADES, 64))
        t, masses = np.append(t, 0), np.append(masses, below)
    return part.origin + part.scale * t, part.share * masses


def jacobi(points: Floats, masses: Floats, order: int) -> Floats:
    """By Lanczos's method, the matrix whose eigenvalues are the nodes of these atoms' Gauss rule."""
    basis = np.zeros((order, len(points)))
    basis[0] = np.sqrt(masses / masses.sum())
    for k in range(1, order):
        vector = points * basis[k - 1]
        for _ in range(2):
            vector -= (basis[:k] @ vector) @ basis[:k]
        basis[k] = vector / np.sqrt(vector @ vector)
    return np.asarray((basis * points) @ basis.T)


@lru_cache(maxsize=1024)
def _gauss(parts: tuple[_Part, ...]) -> ProbedRule:
    """The prior's own Gauss rule on a panel."""
    points, masses = (np.concatenate(column) for column in zip(*map(_atoms, parts), strict=True))
    if not masses.sum() > 1e-290:
        return _plain()[0][0], np.zeros(ORDER + 2), _plain()[0][2]
    roots, vectors = np.linalg.eigh(jacobi(points, masses, ORDER))
    return _probed(roots, masses.sum() * vectors[0] ** 2)


@lru_cache(maxsize=4096)
@np.errstate(under="ignore")
def rule(spans: Sequence[Span], start: Any, width: Any) -> ProbedRule:
    """For the bets from `start` to `start + width`, which may be negative."""
    found = within(spans, start, start + width)
    share = found[0][0].share
    parts = tuple(
        _Part(
            span.law,
            first,
            last,
            float((span.anchor - start) / width),
            float(span.length / width),
            float(span.share / share),
        )
        for span, first, last in found
    )
    (points, weights, errors), part = _plain()[0], parts[0]
    smooth = len(parts) == 1 and (part.first or part.law.shape.regular)
    if smooth and _resolved(
        values := _density(
            part.law, float((start - found[0][0].anchor) / found[0][0].length) + points[:ORDER] / part.scale
        )
    ):
        weights = weights * np.append(values, [0, 0]) / abs(part.scale)
    else:
        points, weights, errors = _gauss(parts)
    return float(start) + float(width) * points, float(share) * weights, errors
