"""The search for one claim: a shared pool, then rounds of evolution, then enough cases to meet the quota."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import cycle

import numpy as np
from numpy.random import Generator, default_rng

from verify.search import genes as g
from verify.search.evolve import Aim, Breeder, aims, evolve, settlers
from verify.search.sampling import OFF, lattice, sample
from verify.search.space import Space
from verify.search.tally import Look, Tally
from verify.wealth.batch import Batch
from verify.wealth.batch_rough import Array

WIDTH, WIDE = 3, 40  # distinct values in most of the pool's paths, and in the rest
WIDTHS = (3, 2, 4, 3, 2, 6)  # in the rounds of a long search
MEMBERS = 24  # of an island
PATIENT = 20  # generations, from which it pays to follow the edges of the hypothesis


@dataclass(frozen=True, kw_only=True)
class Budget:
    """All in evaluations, so that a result does not depend on the machine's speed."""

    cases: int  # that meet the hypothesis, at least, if they can be found
    pool: int  # paths that claims share
    decisions: int  # by mpmath, at least
    ties: int  # that mpmath decides, at most
    rounds: int = 0  # of evolution
    islands: int = 0
    generations: int = 0
    recounts: int = 0  # more rounds, each from the tightest path with other counts
    thorough: bool = False  # each round has fresh paths, of its own width
    region: g.Region = g.Region(longest=10**30, edge=1e-9)  # noqa: RUF009
    exact: int = 0  # cases that mpmath gets, at most, in each stage of the exact search

    def for_integrals(self) -> Budget:
        """Where the screen must ask Arb about every case."""
        return replace(
            self,
            cases=self.cases // 200,
            pool=self.pool // 100,
            decisions=max(1, self.decisions // 4),
            ties=self.ties // 4,
            rounds=self.rounds // 12,
            islands=2,
            generations=4,
            recounts=0,
            exact=self.exact // 4,
        )

    def share(self, alternatives: int) -> Budget:
        """For one of several alternatives: as many cases, in fewer rounds."""
        return replace(self, rounds=min(self.rounds, max(2, 2 * self.rounds // alternatives)))


@lru_cache(maxsize=12)
def pool(seed: int, size: int, width: int, region: g.Region) -> tuple[Array, Batch]:
    genes = sample(default_rng([seed, size, width]), size, width, region)
    return genes, Batch(g.decode(genes, region), shared=True)


@lru_cache(maxsize=12)
def _edges(region: g.Region) -> tuple[Array, Batch]:
    genes = lattice()
    return genes, Batch(g.decode(genes, region), shared=True)


def hunt(tally: Tally, seed: int, budget: Budget) -> Iterator[None]:
    """Fill the tally. It pauses after each stage, so that the caller can stop at a counterexample."""
    space, rng = tally.space, tally.rng

    def from_pool(size: int, width: int, taken: int) -> tuple[Array, Batch]:
        paths, batch = pool(seed, size, width, space.region)
        taken = min(size, taken)
        return np.concatenate([space.sample(rng, taken), paths[:, :taken]]), batch[slice(taken)]

    taken = budget.cases * (2 if space.problem.given else 1) * 5 // 4
    with np.errstate(all="ignore"):
        if space.has_path and space.ties_matter and not space.problem.integrates:
            paths, batch = _edges(space.region)
            tally.look(np.concatenate([space.sample(rng, batch.size), paths]), batch)
        if space.has_path and budget.pool >= 1000:
            tally.look(*from_pool(budget.pool // 100, WIDE, taken // 100))
        genes, batch = from_pool(budget.pool, WIDTH * space.has_path, taken)
        look = tally.look(genes, batch)
    met = [genes[:, look.rows[look.met]]]
    first = Breeder(space, rng, genes)
    yield

    def settle(breeder: Breeder, aim: Aim, genes: Array, look: Look) -> Array:
        scores = aim.score(look)
        chosen = settlers(space, genes, scores, budget.islands, MEMBERS, rng)
        project = budget.generations >= PATIENT and bool(space.problem.given)
        return evolve(tally, breeder, aim, genes[:, chosen], scores[chosen], budget.generations, project)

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
            found = settle(breeder, aim, genes, look)
        met += [found] * (breeder is first)
        yield

    for _ in range(budget.recounts * space.has_path):
        if tightest := tally.shortlist("tightest"):
            with np.errstate(all="ignore"):
                genes = _alike(space, _recounted(space, rng, tightest[0].genes), tightest[0].genes)
                settle(Breeder(space, rng, genes), goals[0], genes, tally.look(genes))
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


def _recounted(space: Space, rng: Generator, model: Array, size: int = 1_000) -> Array:
    """The model's values at nearby counts, with V kept where it can be. A new run of tiny values is free to give S."""
    path = g.decode(model[space.offset :, None], space.region)
    main = np.argsort(-path.counts * path.y**2, axis=0)[:WIDTH, 0]
    old, gap = path.counts[main], path.gap[main]
    new = np.maximum(old + rng.integers(-2, 3, (len(main), size)), 0)
    stretch = np.log(old / np.maximum(new, 1)) / 2 * (gap > 0)  # a value at an end stays there
    genes = _fresh(space, rng, size, len(main) + 1)
    sides, sizes, counts = (genes[space.offset :][part] for part in (g.SIDES, g.SIZES, g.COUNTS))
    sizes[0] = rng.uniform(-30, -3, size)
    sides[1:], sizes[1:] = np.sign(path.y[main]), np.fmax(np.log1p(-gap) + stretch, 2 * g.NIL)
    counts[1:] = np.fmax(np.log(new), OFF)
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
