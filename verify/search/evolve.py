"""Lower a claim's slack by evolution, on several islands at once, with the hypothesis as a constraint."""

from dataclasses import dataclass

import numpy as np
import sympy
from numpy.random import Generator
from sympy import Basic

from verify.language.conditions import conjuncts
from verify.model.symbols import Condition
from verify.search import genes as g
from verify.search.sampling import OFF
from verify.search.space import Space
from verify.search.tally import Look, Tally, hypothesis
from verify.wealth.batch_rough import Array

OUTSIDE = 1e210  # scores from here up are distances to the hypothesis


@dataclass(frozen=True)
class Aim:
    """The slack of one part of a claim: as it is, over the size of the sides, or over its response to a `site`.

    A slack that vanishes in some limit draws a search there, and away from where a constant is too small. Divided by
    its derivative in that constant, the slack says how far the constant could move before this case fails.
    """

    part: Basic
    relative: bool = False
    site: Basic | None = None

    def score(self, look: Look) -> Array:
        truth = look.screen.truth(self.part)
        slack, unit = truth.slack, truth.size if self.relative else 1.0
        if self.site is not None:
            unit = np.abs(look.screen.nudged(self.site).truth(self.part).slack.mid - slack.mid)
        value = (slack.mid + slack.rad) / unit
        if self.relative:  # where the sides are beyond floats, their ratio still leads the way
            value = np.where(np.isinf(slack.rad) & (truth.true | truth.false), np.tanh(truth.depth / 2), value)
        scores = OUTSIDE * (1e-12 + look.miss)
        scores[look.rows[look.met]] = np.fmin(value + np.zeros(len(look.rows)), 1e190)[look.met]
        return scores


def aims(states: Basic) -> list[Aim]:
    parts = conjuncts(states)
    plain = [Aim(part, relative) for relative in (False, True) for part in parts]
    return plain + [Aim(part, site=site) for part in parts for site in dict.fromkeys(_sites(part))]


def _sites(node: Basic, term: bool = True) -> list[Basic]:
    """The numbers in a claim, and the terms of its sides."""
    if node.is_Rational:
        return [node] if abs(node) != 1 and node != 0 else []
    if isinstance(node, Condition | sympy.Integral):
        return []
    opens = not isinstance(node, sympy.Expr) or node.is_Add
    args = node.args[:1] if node.is_Pow else node.args
    inner = [site for arg in args for site in _sites(arg, term and opens)]
    return inner + [node] * (term and not opens and not any(arg in inner for arg in args))


class Breeder:
    """Makes new genes from old, for paths of one width."""

    def __init__(self, space: Space, rng: Generator, stock: Array) -> None:
        self.space, self.rng, self.stock = space, rng, stock
        at, width = space.offset, (len(stock) - space.offset - g.HEAD) // 3
        self.sizes, self.counts = (at + g.HEAD + i + 3 * np.arange(width) for i in (1, 2))
        head = [at + g.M0] * space.has_m0 + [at + g.DRIFT, at + g.LENGTH] * space.has_path
        self.smooth = np.array([*range(2, at, 3), *head, *self.sizes, *self.counts], int)
        # Genes that are replaced together: a variable, m0, the steering, a value.
        self.groups = np.array([*np.arange(at) // 3, -1, -2, -3, -3, -3, *(at + np.arange(3 * width) // 3)])
        self.moves = self._moves(len(stock), at)

    def _moves(self, length: int, at: int) -> Array:
        """Directions: each gene alone, all counts together, and a value against its count or against m0."""
        unit = np.eye(length)
        moves = [unit[gene] for gene in self.smooth if gene != at + g.LENGTH or self.space.region.n != (None, None)]
        moves += [unit[gene] for gene in self.smooth if gene <= at + g.M0 or gene == at + g.DRIFT]
        if self.space.has_path:
            longer, m0 = unit[self.counts].sum(0), unit[at + g.M0]
            moves += [longer, longer, longer + unit[at + g.DRIFT] / 2, longer - unit[at + g.DRIFT] / 2]
            moves += [unit[self.sizes].sum(0) - power * longer for power in (0, 2)]
            for size, count in zip(unit[self.sizes], unit[self.counts], strict=True):
                moves += [size - count, m0 + count, m0 - count]
        return np.array(moves).T

    def steps(self, size: int) -> Array:
        scale = 10 ** np.where(
            self.rng.random(size) < 0.7, self.rng.uniform(-1.5, 1, size), self.rng.uniform(-7, 1.5, size)
        )
        return self.moves[:, self.rng.integers(self.moves.shape[1], size=size)] * scale * self.rng.normal(size=size)

    def vary(self, parents: Array, difference: Array | None = None) -> Array:
        rng, size = self.rng, parents.shape[1]
        kind = rng.random(size)
        children = parents + self.steps(size) * (kind < 0.5) + self.steps(size) * (kind < 0.2)
        if difference is None:
            children += self.steps(size) * (kind >= 0.5)
        else:
            children[self.smooth] += (
                difference[self.smooth] * rng.uniform(0.2, 1.1, size) * ((kind > 0.42) & (kind < 0.8))
            )
        gene = self.smooth[rng.integers(len(self.smooth), size=size)]
        fresh = (self.groups[:, None] == self.groups[gene]) & (kind > 0.88)
        children = np.where(fresh, self.stock[:, rng.integers(self.stock.shape[1], size=size)], children)
        # Jump to m0 = 1/2, a value at an end or a count of 1; or to the far end of the gene's range.
        jumps = np.flatnonzero((kind > 0.8) & (kind <= 0.88))
        children[gene[jumps], jumps] = rng.choice([0, 0, 0, 2 * g.NIL, 25], len(jumps))
        return self.confine(children)

    def confine(self, genes: Array) -> Array:
        """Keep each gene near the range in which it matters."""
        at, far = self.space.offset, 0.5 - np.log(self.space.region.edge)
        genes[2:at:3] = np.clip(genes[2:at:3], g.NIL - 1, 240)
        genes[at + g.M0] = np.clip(genes[at + g.M0], -far, far)
        genes[at + g.LENGTH] = np.clip(genes[at + g.LENGTH], -0.3, 1.3)
        genes[at + g.DRIFT] = np.clip(genes[at + g.DRIFT], g.NIL - 1, 240)
        genes[self.sizes] = np.clip(genes[self.sizes], g.NIL - 1, 0.2)
        genes[self.counts] = np.clip(genes[self.counts], OFF / 3, 240)
        return genes

    def project(self, genes: Array, rounds: int = 3) -> Array:
        """Move each case along one direction to just inside the condition that it misses most, or is nearest."""

        def depths(moved: Array) -> Array:
            return hypothesis(self.space, self.space.cases(moved))[2]

        start, columns = depths(genes), np.arange(genes.shape[1])
        which = np.where(start == 0, np.inf, start).argmin(0)
        direction = self.moves[:, self.rng.integers(self.moves.shape[1], size=len(columns))]
        target = 10 ** self.rng.uniform(-10, -3, len(columns))
        before, old = np.zeros(len(columns)), start[which, columns] - target
        now = before + 0.05
        for _ in range(rounds):
            new = depths(genes + direction * now)[which, columns] - target
            step = np.where(new == old, 0, np.clip(new * (before - now) / (new - old), -60, 60))
            before, old, now = now, new, now + np.nan_to_num(step)
        return self.confine(genes + direction * now)


def settlers(space: Space, genes: Array, scores: Array, islands: int, size: int, rng: Generator) -> Array:
    """Columns for each island: the best overall, then the best of different kinds of case, best kinds first."""
    at = space.offset
    kinds = np.digitize(np.abs(genes[at + g.M0]), [0.05, 4]) * space.has_m0
    if space.has_path:
        longest = genes[at:][g.COUNTS].max(0)
        kinds = kinds + 3 * (genes[at + g.STEER] != g.FREE) + 6 * np.digitize(longest, [3, 12, 35])
    elif at:
        kinds = kinds + 3 * np.digitize(genes[2], [-8, -1, 1, 8]) + 15 * (genes[at - 2] > 0)
    order = np.argsort(scores, kind="stable")
    found, first = np.unique(kinds[order], return_index=True)
    found = found[np.argsort(first)]
    rng.shuffle(found[islands // 2 :])
    groups = [order, *(order[kinds[order] == kind] for kind in found)]
    return np.array([np.resize(groups[island % len(groups)], size) for island in range(islands)])


def evolve(
    tally: Tally, breeder: Breeder, aim: Aim, genes: Array, scores: Array, generations: int, project: bool
) -> Array:
    """`genes` has axes (gene, island, member). The weaker half of the islands is dropped half way. Returns the rest."""
    rng = breeder.rng
    for generation in range(generations):
        if generation == generations // 2:
            stronger = np.argsort(scores.min(1), kind="stable")[: (len(scores) + 1) // 2]
            genes, scores = genes[:, stronger], scores[stronger]
        islands, size = scores.shape
        brood = size * (2 if generation >= generations // 2 else 1)
        home = np.repeat(np.arange(islands), brood)
        parent = (size * rng.random(len(home)) ** 3).astype(int)
        one, other = np.sort(rng.integers(size, size=(2, len(home))), axis=0)
        children = breeder.vary(genes[:, home, parent], genes[:, home, one] - genes[:, home, other])
        if project and generation % 2:
            children[:, ::2] = breeder.project(children[:, ::2])
        marks = aim.score(tally.look(children)).reshape(islands, brood)
        # A child goes before an equal parent, so that genes with no effect drift; equals go last, to keep variety.
        genes = np.concatenate([children.reshape(-1, islands, brood), genes], axis=2)
        scores = np.concatenate([marks, scores], axis=1)
        order = np.argsort(scores, axis=1, kind="stable")
        ranked = np.take_along_axis(scores, order, 1)
        repeats = np.diff(ranked, axis=1, prepend=np.nan) == 0
        order = np.take_along_axis(order, np.argsort(repeats, axis=1, kind="stable"), 1)[:, :size]
        genes, scores = np.take_along_axis(genes, order[None], 2), np.take_along_axis(scores, order, 1)
        if tally.suspects > 200:
            break
    return genes[:, scores < OUTSIDE * 1e-13]
