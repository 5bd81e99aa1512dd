"""`verify.log_wealth` (modified Robbins, 30 digits) beside `mpmath.quad` and Arb's `acb.integral`.

Both peers are handed the best bet and a window around it, untimed. They integrate (W - 1) pi over that window, scaled
by the peak and split at it and at 0, and add the prior's mass in closed form. Each peer is tried in two ways, and
counts with the faster that agrees with us. Every path is new; one path a row goes untimed first, to build rules.
"""

import math
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from statistics import geometric_mean, median
from time import process_time
from typing import Any

import mpmath
from flint import acb, arb
from run import Row

from verify import log_wealth
from verify.calculus.precision import arb_precision, ball
from verify.model.game import ALL_BETS
from verify.wealth.path import Path
from verify.wealth.precise import Precise

DIGITS = 30
Counts = dict[float, int]


def _distinct(size: int) -> Callable[[random.Random], Counts]:
    return lambda rng: {rng.betavariate(2.2, 2): 1 for _ in range(size)}


def _coin(rng: random.Random) -> Counts:
    ones = rng.randint(5000, 6500)
    return {1: ones, 0: 10**4 - ones}


def _three(rng: random.Random) -> Counts:
    drift = rng.randint(0, 4 * 10**6)  # up to 10 standard deviations
    return {0: 10**12 // 8 - drift, 0.25: 10**12 // 2, 1: 3 * 10**12 // 8 + drift}


WORK = {
    "10 distinct values": (_distinct(10), 20),
    "100 distinct values": (_distinct(100), 3),
    "1,000 distinct values": (_distinct(1000), 1),
    "2 values, n = 10^4": (_coin, 40),
    "3 values, n = 10^12": (_three, 20),
}


@dataclass
class Task:
    """What a peer is given. With m0 = 1/2 the bets run over [-2, 2]."""

    steps: list[tuple[Fraction, int]]
    peak: float
    cuts: list[float]
    bits: int  # of the result: the same allowance of 10^-digits * max(1, |ln W|) as ours
    spare: int

    @classmethod
    def of(cls, counts: Counts, answer: Any) -> Task:
        path = Path.of("1/2", counts)
        precise = Precise(path, 15)
        peak, top = float(precise.best_bet(ALL_BETS)), precise.best_log_wealth(ALL_BETS)
        edges = []
        for end in (-2.0, 2.0):
            stride = math.copysign(1 / math.sqrt(path.V), end)
            while abs(peak + stride) < 2 and precise.f(Fraction(peak + stride)) > top - 80:
                stride *= 1.1
            edges.append(peak + stride if abs(peak + stride) < 2 else end)
        cuts = sorted({*edges, peak} | ({0.0} if edges[0] < 0 < edges[1] else set()))
        bits = math.ceil(math.log2(10**DIGITS / max(1, abs(float(answer))))) + 2
        return cls([(x - path.m0, count) for x, count in path.counts], peak, cuts, bits, path.n.bit_length() + 20)


def with_quad(task: Task, method: str) -> Any:
    mp = mpmath.mp
    with mp.workprec(task.bits + task.spare):
        steps = [(mp.mpf(y.numerator) / y.denominator, count) for y, count in task.steps]
        scale = mp.mpf(33) / 5 * mp.e
        constant = mp.log(mp.log(scale)) / 2

        def wealth(bet: Any) -> Any:
            return mp.fprod(1 - bet * y if count == 1 else (1 - bet * y) ** count for y, count in steps)

        def integrand(bet: Any) -> Any:
            with mp.workprec(task.bits + task.spare):
                level = mp.log(2 * scale / abs(bet))
                return (wealth(bet) - 1) / top * constant / (abs(bet) * level * mp.log(level) ** 2)

        def mass(bet: float) -> Any:
            return mp.sign(bet) * constant / mp.log(mp.log(2 * scale / abs(bet)))

        top = wealth(mp.mpf(task.peak))
        with mp.workprec(task.bits):
            parts = [mp.quad(integrand, cut, method="tanh-sinh" if 0 in cut else method) for cut in pairwise(task.cuts)]
        return mp.log(top * mp.fsum(parts) + mass(task.cuts[-1]) - mass(task.cuts[0]))


def with_arb(task: Task, expand: bool) -> Any:
    """`expand` bounds the wealth on a wide ball from its midpoint, since the plain product overestimates it."""
    with arb_precision(task.bits + task.spare):
        steps = [(acb(ball(y)), count) for y, count in task.steps]
        level = (arb(66) / 5).log() + 1  # ln(2 * 6.6e)
        constant = (level - arb(2).log()).log() / 2

        def wealth(bet: Any) -> Any:
            value = acb(1)
            for y, count in steps:
                value *= 1 - bet * y if count == 1 else (1 - bet * y) ** count
            return value

        def gain(bet: Any, analytic: bool) -> Any:
            if not expand or not (analytic or bet.rad() > 1e-25):
                return (wealth(bet) - 1) / top
            middle = bet.mid()
            ratios = [(y / (1 - middle * y) * (bet - middle), count, y / (1 - middle * y)) for y, count in steps]
            slope = sum(count * r for _, count, r in ratios) * (bet - middle)
            bend = sum(count * w.abs_upper() ** 2 for w, count, _ in ratios)
            size = (wealth(middle).abs_upper() * (bend / 2 - slope.real).upper().exp()).upper()
            linear = (slope.abs_upper() + bend + middle.abs_upper() * spread).expm1()  # |W - 1| near 0
            size = (size + 1).min(linear) / top
            return acb(arb(0, size), arb(0, size)) if size.is_finite() else acb("nan")

        def weight(u: Any) -> Any:
            return constant / ((level - u) * (level - u).log(analytic=True) ** 2)

        def part(a: float, b: float) -> Any:
            sign, (near, far) = (1 if a + b > 0 else -1), sorted((abs(a), abs(b)))
            start = arb(near).log() if near else ((tolerance * top).min(1) / spread).min(arb(far) / 2).log().mid()
            return acb.integral(
                lambda u, analytic: gain(sign * u.exp(), analytic) * weight(u),
                start,
                arb(far).log(),
                rel_tol=arb(2) ** -task.bits,
                abs_tol=tolerance,
            ).real

        def mass(bet: float) -> Any:
            return math.copysign(1, bet) * constant / (level - arb(abs(bet)).log()).log()

        top, tolerance = wealth(acb(task.peak)).real, arb(2) ** -(task.bits + 8)
        spread = sum(count * y.abs_upper() for y, count in steps)
        total = top * sum(part(a, b) for a, b in pairwise(task.cuts)) + mass(task.cuts[-1]) - mass(task.cuts[0])
        mantissa, exponent = total.log().mid().man_exp()
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


PEERS: dict[str, list[Callable[[Task], Any]]] = {
    "mpmath.quad": [lambda task: with_quad(task, "tanh-sinh"), lambda task: with_quad(task, "gauss-legendre")],
    "acb.integral": [lambda task: with_arb(task, True), lambda task: with_arb(task, False)],
}


def timed(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    start = process_time()
    value = work(*args)
    return process_time() - start, value


def least_time(way: Callable[[Task], Any], task: Task, answer: Any) -> float:
    """The time of the first run that agrees with us, asking for more bits where a peer's error estimate is off."""
    for more in range(0, 33, 8):
        seconds, value = timed(way, replace(task, bits=task.bits + more))
        if abs(value - answer) < 10.0**-DIGITS * max(1, abs(answer)):
            return seconds
    return math.inf


def _race(counts: Counts) -> dict[str, float]:
    seconds, answer = timed(log_wealth, counts, "1/2")
    task, times = Task.of(counts, answer), {"ours": seconds}
    for peer, ways in PEERS.items():
        # At n = 10^12 the plain product in Arb runs into its limit of evaluations.
        hopeless = peer == "acb.integral" and sum(counts.values()) > 10**9
        times[peer] = min(least_time(way, task, answer) for way in (ways[:1] if hopeless else ways))
        assert times[peer] < math.inf, f"{peer} disagrees with log_wealth on {counts}"
    return times


def _cold(module: str, call: str) -> float:
    """CPU seconds of the first call in a new process, after the imports: the median of five."""
    program = f"from time import process_time as t; {module}; start = t(); {call}; print(t() - start)"
    return median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5))


def rows() -> Iterator[Row]:
    rng, pairs = random.Random(0), []

    def means(draw: Callable[[random.Random], Counts], repeats: int) -> list[float]:
        races = [_race(draw(rng)) for _ in range(repeats + 1)][1:]
        return [sum(race[name] for race in races) / repeats for name in ("ours", *PEERS)]

    for work, (draw, repeats) in WORK.items():
        ours, *theirs = means(draw, repeats)
        pairs.append((ours, theirs[0]))
        for peer, seconds in zip(PEERS, theirs, strict=True):
            yield f"log_wealth, {work}", peer, ours, seconds, 2, f"mean over new paths ({repeats})"
    ours, quad = map(geometric_mean, zip(*pairs, strict=True))
    yield "log_wealth, geometric mean of the five", "mpmath.quad", ours, quad, 10, ""

    # The first paths of a kind pay for rules and weights that later ones reuse.
    ours, _, arb_seconds = means(_coin, 40)
    yield "log_wealth, 2 values, n = 10^4, later on", "acb.integral", ours, arb_seconds, None, "the next 40 new paths"

    counts: Counts = {1: 5100, 0: 4900}
    task = Task.of(counts, log_wealth(counts, "1/2"))
    load = f"import sys; sys.path[0] = {sys.path[0]!r}; from log_wealth import *"
    ours = _cold(load, f"log_wealth({counts}, '1/2')")
    for peer, call in (("mpmath.quad", f"with_quad({task}, 'tanh-sinh')"), ("acb.integral", f"with_arb({task}, True)")):
        target = 1 if peer == "mpmath.quad" else None
        yield "log_wealth, first call, n = 10^4", peer, ours, _cold(load, call), target, "new process, after imports"
