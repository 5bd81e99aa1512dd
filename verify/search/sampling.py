"""Random and adversarial families of paths, as genes."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import log

import numpy as np
from numpy.random import Generator

from verify.search import genes as g
from verify.wealth.batch_rough import Array

OFF = -5.0  # ln of a count that rounds to 0


def mix(rng: Generator, *options: tuple[float, Array], shape: Array) -> Array:
    """Each entry comes from one of the (weight, values) options."""
    edges = np.cumsum([weight for weight, _ in options])
    return np.choose(np.searchsorted(edges, rng.random(shape) * edges[-1]), [values for _, values in options])


def signs(rng: Generator, shape: Array) -> Array:
    return rng.integers(0, 2, shape) * 2.0 - 1


def fractions(rng: Generator, shape: Array) -> Array:
    """Simple ones, strictly between 0 and 1."""
    under = rng.choice([2, 2, 3, 4, 4, 5, 8, 10], shape)
    return rng.integers(1, under) / under


class _Draft:
    """Genes that a family fills in. It starts as a path of no observations."""

    def __init__(self, rng: Generator, size: int, width: int, region: g.Region) -> None:
        self.rng, self.size, self.width, self.shape = rng, size, width, (width, size)
        self.top, self.region = log(max(region.lengths[1], 2)), region
        self.genes = np.zeros((g.HEAD + 3 * width, size))
        self.sides, self.sizes, self.counts = (self.genes[part] for part in (g.SIDES, g.SIZES, g.COUNTS))
        far, simple = -log(region.edge), fractions(rng, size)
        self.genes[g.M0] = signs(rng, size) * self.mix(
            (4, 0.0),
            (4, rng.logistic(size=size)),
            (2, np.log(simple / (1 - simple))),
            (3, rng.uniform(0, far, size)),
            (1.5, far),
            (1.5, 10 ** rng.uniform(-10, 0, size)),
        )
        self.genes[g.LENGTH] = rng.uniform(-0.3, 1.6, size)
        self.genes[g.SIGN] = signs(rng, size)
        self.sides[:], self.counts[:] = signs(rng, self.shape), OFF
        self.m0 = g.decode(self.genes[: g.HEAD], region).m0

    def mix(self, *options: tuple[float, Array]) -> Array:
        return mix(self.rng, *options, shape=self.size)

    def lengths(self) -> Array:
        """ln n: short, middling or anything."""
        return self.rng.random(self.size) * self.mix((1, min(4, self.top)), (1, min(14, self.top)), (2, self.top))

    def shares(self, shape: Array) -> Array:
        """ln of the share of the way from m0 to an end: all of it, some, nearly all, or a little."""
        u = self.rng.random(shape)
        return mix(self.rng, (4, 0.0), (3, np.log(u)), (0.5, -(1e-12**u)), (2, -12 * u), (1, -70 * u), shape=shape)

    def place(self, values: Array) -> None:
        self.sides[:] = np.where(values > self.m0, 1, -1)
        self.sizes[:] = np.log(np.where(values > self.m0, (values - self.m0) / (1 - self.m0), 1 - values / self.m0))

    def keep(self, most: Array) -> None:
        self.counts[np.arange(self.width)[:, None] >= most] = OFF

    def steer(self) -> None:
        """Put S at 0, at a few sqrt(V), near the iterated-logarithm boundary, or at a share of V."""
        rng, size = self.rng, self.size
        steer = self.genes[g.STEER] = rng.choice([g.ROOT] * 4 + [g.BRANCH] * 3 + [g.LINEAR] * 2 + [g.PLAIN], size)
        iterated = np.log(2 * np.log(np.maximum(self.counts.max(0), 1.5))) / 2 + rng.normal(0, 0.15, size)
        # A hypothesis tends to have its edge where S^2/V or V/S is a small whole number.
        edge = np.log(rng.geometric(0.35, size)) + signs(rng, size) * 10 ** rng.uniform(-9, -3, size)
        roots = self.mix(
            (3, rng.normal(0, 0.8, size)), (2, edge / 2), (1, iterated), (1, rng.normal(0, 4, size)), (0.5, 2 * g.NIL)
        )
        shares = self.mix((3, rng.normal(-1.5, 1, size)), (1, -edge), (1, rng.normal(-2, 5, size)))
        self.genes[g.DRIFT] = np.where(steer == g.ROOT, roots, np.where(steer == g.PLAIN, shares + 3, shares))


def _simple(d: _Draft) -> None:
    """Small counts of simple fractions, where exact ties are found."""
    d.genes[g.M0] = np.log(1 / d.mix((1, 0.5), (1, fractions(d.rng, d.size))) - 1)
    d.m0 = g.decode(d.genes[: g.HEAD], d.region).m0
    d.place(mix(d.rng, (2, 0.0), (2, 1.0), (3, fractions(d.rng, d.shape)), (0.5, d.m0), shape=d.shape))
    d.counts[:] = np.log(d.rng.geometric(d.mix((1, 0.7), (1, 0.2)), d.shape))
    d.keep(d.rng.integers(1, d.width + 1, d.size))


def _constant(d: _Draft) -> None:
    d.sizes[0], d.counts[0] = d.mix((12, d.shares(d.size)), (1, 2 * g.NIL)), d.lengths()


def _bernoulli(d: _Draft) -> None:
    """Under the null, or away from it."""
    n = np.exp(d.lengths()) + 1
    mean = d.mix((1, d.m0), (1, d.rng.random(d.size)), (1, 1 / (1 + (1 / d.m0 - 1) * d.rng.lognormal(size=d.size))))
    ones = d.rng.binomial(np.minimum(n, 1e15).astype(np.int64), mean) * np.maximum(n / 1e15, 1)
    d.sides[:2], d.counts[:2] = [[1], [-1]], np.log([ones, np.maximum(np.floor(n) - ones, 0)])


def _beta(d: _Draft) -> None:
    """Draws whose mean is m0, is another, or drifts from one to the other. Each is repeated or not."""
    share = np.linspace(0, 1, d.width)[:, None] ** d.mix((1, np.inf), (1, 0.0), (1, 1.0)) * (d.rng.random(d.size) < 0.8)
    mean, spread = d.m0 + share * (d.rng.random(d.size) - d.m0), d.rng.lognormal(1, 1.5, d.size)
    d.place(d.rng.beta(mean * spread + 1e-9, (1 - mean) * spread + 1e-9))
    d.counts[:] = d.mix((1, 0.0), (1, d.lengths()))


def _discrete(d: _Draft) -> None:
    """Any values, with counts alike or of any sizes."""
    d.sizes[:] = d.shares(d.shape)
    d.counts[:] = d.lengths() * d.mix((1, 1.0), (1, d.rng.random(d.shape))) + d.rng.normal(0, 0.7, d.shape)
    d.counts[0] = np.maximum(d.counts[0], 0)
    d.keep(d.rng.integers(2, d.width + 1, d.size))


def _balanced(d: _Draft) -> None:
    _discrete(d)
    d.counts[1] = np.maximum(d.counts[1], 0)
    d.steer()


def _spikes(d: _Draft) -> None:
    """A few large steps, or many, against a great many tiny ones."""
    d.sizes[0] = -d.rng.random(d.size) * d.mix((2, 12.0), (1, min(d.top, 40)))
    d.counts[1] = d.mix((1, np.log(d.rng.geometric(0.3, d.size))), (1, d.lengths() * 0.8))
    d.counts[0] = d.counts[1] - d.sizes[0] + d.rng.normal(0, 1.5, d.size)
    d.sides[0] = -d.sides[1]
    d.steer()
    d.genes[g.STEER] *= d.rng.random(d.size) < 0.8


_FAMILIES: dict[Callable[[_Draft], None], float] = {
    _simple: 0.12,
    _constant: 0.08,
    _bernoulli: 0.1,
    _beta: 0.08,
    _discrete: 0.17,
    _balanced: 0.27,
    _spikes: 0.18,
}


@np.errstate(all="ignore")
def sample(rng: Generator, size: int, width: int, region: g.Region) -> Array:
    """Genes of paths with at most `width` distinct values, the families shuffled together. Width 0 gives m0 alone."""
    if not width:
        return _Draft(rng, size, 0, region).genes
    parts = []
    for family, share in _FAMILIES.items():
        draft = _Draft(rng, int(size * share) + 1, width, region)
        family(draft)
        parts.append(np.nan_to_num(draft.genes, nan=2 * g.NIL, neginf=2 * g.NIL))
    genes = np.concatenate(parts, axis=1)
    genes[g.COUNTS] = np.maximum(genes[g.COUNTS], OFF)
    return genes[:, rng.permutation(genes.shape[1])[:size]]


def lattice() -> Array:
    """Paths of ones and zeros on which S/V, S/(beta_l V) or S^2/V is exactly a simple number.

    A hypothesis has its edges there, and a strict claim may fail nowhere else.
    """
    paths = [(g.HALF, k * j * (2 * j + s), k * j * (2 * j - s)) for k in range(1, 17) for j in (1, 10) for s in (1, -1)]
    ratios = {Fraction(top, under) for top in (1, 2, 3) for under in (*range(1, 11), 20, 50, 100)}
    for m0, ratio, sign in product((g.HALF, Fraction(1, 3), Fraction(1, 10)), sorted(ratios), (1, -1)):
        for r in (sign * ratio, sign * ratio * m0):
            ones, zeros = m0 * (1 + r * m0), (1 - m0) * (1 - r * (1 - m0))
            if min(ones, zeros) > 0:
                odds = ones / zeros
                paths += [(m0, odds.numerator * times, odds.denominator * times) for times in (1, 20, 10**4)]
    means, *counts = np.array(sorted(set(paths)), dtype=float).T
    genes = np.zeros((g.HEAD + 6, len(means)))
    genes[g.M0], genes[g.SIDES], genes[g.COUNTS] = np.log(means / (1 - means)), [[1], [-1]], np.log(counts)
    return genes
