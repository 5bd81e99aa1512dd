"""The float screen beside scipy.integrate.quad, per case: the best bet and the modified Robbins regret."""

import math
import time
from collections.abc import Iterator

import numpy as np
from run import Row
from scipy.integrate import quad
from scipy.optimize import brentq

from proofs.constants import prior_scale
from proofs.priors import ROBBINS
from verify.language.unfold import settled
from verify.model.game import ALL_BETS
from verify.search import genes
from verify.search.sampling import sample
from verify.wealth.batch import Batch, Paths

SCALE = float(prior_scale.definition)
REGION = genes.Region(10**6, 1e-3)  # where a plain sum of logs keeps the peer accurate
OURS, THEIRS = 20_000, 300


def peer(paths: Paths) -> float:
    """Integrates (W - 1) times the prior in ln t, scaled by the peak and split around it."""
    runs = [(float(y), float(count)) for y, count in zip(paths.y, paths.counts, strict=True) if count]
    ends = -1 / float(paths.m0), 1 / float(paths.rest)

    def f(bet: float) -> float:
        return sum(count * math.log1p(-bet * y) for y, count in runs)

    def slope(bet: float) -> float:
        return -sum(count * y / (1 - bet * y) for y, count in runs)

    def integrand(u: float, end: float) -> float:
        level = math.log(SCALE) - u
        return (math.exp(f(end * math.exp(u)) - top) - math.exp(-top)) / (level * math.log(level) ** 2)

    low, high = (end * (1 - 1e-15) for end in ends)
    best = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high, xtol=1e-14)
    top = f(best)
    width = 1 / (abs(slope(best)) + math.sqrt(sum(count * (y / (1 - best * y)) ** 2 for y, count in runs)) + 1e-9)
    total = math.exp(-top)
    for end in ends:
        splits = [math.log(t) for k in (-30, -6, 0, 6, 30) if 1e-17 < (t := (best + k * width) / end) < 1 - 1e-12]
        area = quad(integrand, -40, 0, args=(end,), points=splits or None, epsabs=1e-13, epsrel=1e-8, limit=200)[0]
        total += area * math.log(math.log(SCALE)) / 2
    return -math.log(total)


def rows() -> Iterator[Row]:
    times = []
    for seed in range(2):
        paths = genes.decode(sample(np.random.default_rng(seed), OURS, 3, REGION), REGION)
        start = time.process_time()
        regret = Batch(paths).regret(settled(ROBBINS, {}), ALL_BETS)
        times.append((time.process_time() - start) / OURS)
    cases = [paths[row] for row in range(THEIRS)]
    start = time.process_time()
    theirs = [peer(case) for case in cases]
    each = (time.process_time() - start) / THEIRS
    apart = np.quantile(np.abs(regret.mid[:THEIRS] - theirs), 0.99)
    note = f"99% agree to {apart:.0e}; {times[0] * 1e6:.0f} us a case in the first, cold batch"
    yield "Float screen, per case", "scipy.integrate.quad", times[1], each, 100, note
