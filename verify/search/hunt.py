"""The search for one claim: a shared pool, then rounds of evolution, then enough cases to meet the quota."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle

import numpy as np
from numpy.random import Generator, default_rng
from sympy import Expr

from verify.search import genes as g
from verify.search.evolve import Breeder, aims, evolve, settlers
from verify.search.sampling import lattice, sample
from verify.search.space import Space
from verify.search.tally import Tally
from verify.wealth.batch import Batch
from verify.wealth.batch_rough import Array

WIDTH, WIDE = 3, 40  # distinct values in most of the pool's paths, and in the rest
WIDTHS = (3, 2, 4, 3, 2, 6)  # in the rounds of a long search
MEMBERS = 24  # of an island
PATIENT = 20  # generations, from which it pays to follow the edges of the hypothesis


@dataclass(frozen=True)
class Budget:
    """All in evaluations, so that a result does not depend on the machine."""

    cases: int  # that meet the hypothesis, at least, if they can be found
    pool: int  # paths that claims share
    rounds: int  # of evolution
    islands: int
    generations: int
    decisions: int  # by mpmath, at least
    ties: int  # that mpmath decides, at most
    thorough: bool = False  # each round has fresh paths, of its own width
    region: g.Region = g.Region(longest=10**30, edge=1e-9)  # noqa: RUF009
    exact: int = 0  # cases that mpmath gets, at most, in each stage of the exact search


@lru_cache(maxsize=12)
def pool(seed: int, size: int, width: int, region: g.Region, scale: Expr) -> tuple[Array, Batch]:
    genes = sample(default_rng([seed, size, width]), size, width, region)
    return genes, Batch(g.decode(genes, region), scale, shared=True)


@lru_cache(maxsize=12)
def _edges(region: g.Region, scale: Expr) -> tuple[Array, Batch]:
    genes = lattice()
    return genes, Batch(g.decode(genes, region), scale, shared=True)


def hunt(tally: Tally, seed: int, budget: Budget) -> Iterator[None]:
    """Fill the tally. It pauses after each stage, so that the caller can stop at a counterexample."""
    space, rng = tally.space, tally.rng

    def from_pool(size: int, width: int, taken: int) -> tuple[Array, Batch]:
        paths, batch = pool(seed, size, width, space.region, space.problem.scale)
        taken = min(size, taken)
        return np.concatenate([space.sample(rng, taken), paths[:, :taken]]), batch[slice(taken)]

    taken = budget.cases * (2 if space.problem.given else 1) * 5 // 4
    with np.errstate(all="ignore"):
        if space.has_path and space.ties_matter:
            paths, batch = _edges(space.region, space.problem.scale)
            tally.look(np.concatenate([space.sample(rng, batch.size), paths]), batch)
        if space.has_path:
            tally.look(*from_pool(budget.pool // 100, WIDE, taken // 100))
        genes, batch = from_pool(budget.pool, WIDTH * space.has_path, taken)
        look = tally.look(genes, batch)
    met = [genes[:, look.rows[look.met]]]
    first = Breeder(space, rng, genes)
    yield

    goals = aims(space.problem.states)
    for number, aim, width in zip(range(budget.rounds), cycle(goals), _widths(len(goals))):
        with np.errstate(all="ignore"):
            breeder = first
            if budget.thorough and number:
                if space.has_path and number >= 0.6 * budget.rounds and (tightest := tally.shortlist("tightest")):
                    aim, genes = goals[0], _alike(space, _fresh(space, rng, budget.pool // 2, WIDTH), tightest[0].genes)
                else:
                    genes = _fresh(space, rng, budget.pool // 5, width)
                breeder = Breeder(space, rng, genes)
                if space.problem.given:
                    genes[:, ::2] = breeder.project(genes[:, ::2])
                look = tally.look(genes)
            scores = aim.score(look)
            chosen = settlers(space, genes, scores, budget.islands, MEMBERS, rng)
            project = budget.generations >= PATIENT and bool(space.problem.given)
            found = evolve(tally, breeder, aim, genes[:, chosen], scores[chosen], budget.generations, project)
        met += [found] * (breeder is first)
        yield

    with np.errstate(all="ignore"):
        _spread(tally, first, np.concatenate(met, axis=1), budget.cases)
    yield


def _widths(period: int) -> Iterator[int]:
    """Every aim meets every width."""
    for lap in cycle(range(len(WIDTHS))):
        for index in range(period):
            yield WIDTHS[(lap + index) % len(WIDTHS)]


def _fresh(space: Space, rng: Generator, size: int, width: int) -> Array:
    return np.concatenate([space.sample(rng, size), sample(rng, size, width * space.has_path, space.region)])


def _alike(space: Space, genes: Array, model: Array) -> Array:
    """Give the paths the model's variables, m0 and S/sqrt(V). Whole counts leave many local minima among these."""
    at = space.offset
    path = g.decode(model[at:, None], space.region)
    drift = np.log(np.abs(path.S) / np.sqrt((path.counts * path.y**2).sum(0)))
    genes[: at + g.HEAD] = model[: at + g.HEAD, None]
    genes[at + g.STEER], genes[at + g.SIGN] = g.ROOT, np.copysign(1, path.S)
    genes[at + g.DRIFT] = np.fmax(drift, 2 * g.NIL)
    return genes


def _spread(tally: Tally, breeder: Breeder, met: Array, quota: int) -> None:
    """Let the cases that meet the hypothesis wander until there are enough, or it is plain that there are no more."""
    rate = 0.6
    for _ in range(12):
        before = tally.counts()[0]
        if before >= quota or not met.shape[1] or rate < 0.01:
            return
        size = int(min(1.1 * (quota - before) / rate + 50, quota, 20_000 + quota // 4))
        children = breeder.vary(met[:, tally.rng.integers(met.shape[1], size=size)])
        look = tally.look(children)
        met = np.concatenate([met, children[:, look.rows[look.met]]], axis=1)
        rate = (tally.counts()[0] - before) / size
