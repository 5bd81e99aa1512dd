"""`log_wealth_process` beside a NumPy log-sum over a fixed grid of 1,000 bets, and its scaling to n = 10^7."""

import tracemalloc
from collections.abc import Callable, Iterator
from time import process_time

import numpy as np
from numpy.typing import NDArray
from run import Row

from verify import Bettor, log_wealth_process

Floats = NDArray[np.float64]
M0 = 0.5
BETS = 1000
BLOCK = 64  # observations at a time, which keeps the peer's table in the processor's cache
DATA: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "Bernoulli, null": lambda random, n: (random.random(n) < 0.5).astype(float),
    "Bernoulli(0.6)": lambda random, n: (random.random(n) < 0.6).astype(float),
    "uniform, null": lambda random, n: random.random(n),
    "Beta(3, 2)": lambda random, n: random.beta(3, 2, n),
    "uniform, sorted": lambda random, n: np.sort(random.random(n)),
}


def grid_process(xs: Floats) -> Floats:
    """The mixture over equally spaced bets. Other weights would cost the same."""
    bets = -1 / M0 + (np.arange(BETS) + 0.5) / BETS / (M0 * (1 - M0))
    logs, carried = np.empty(len(xs)), np.zeros(BETS)
    for start in range(0, len(xs), BLOCK):
        table = np.outer(M0 - xs[start : start + BLOCK], bets)
        np.log1p(table, out=table)
        table[0] += carried
        np.cumsum(table, axis=0, out=table)
        carried, peak = table[-1].copy(), table.max(axis=1)
        table -= peak[:, None]
        np.exp(np.maximum(table, -200, out=table), out=table)  # underflow would slow exp down
        logs[start : start + BLOCK] = peak + np.log(table.mean(axis=1))
    return logs


def _ours(xs: Floats, strategy: str = "robbins") -> Floats:
    return log_wealth_process(xs, M0, strategy=strategy)


def _seconds(process: Callable[[Floats], object], data: str, n: int, seeds: range) -> float:
    """The median over fresh paths."""
    times = []
    for seed in seeds:
        xs = DATA[data](np.random.default_rng(seed), n)
        start = process_time()
        process(xs)
        times.append(process_time() - start)
    return float(np.median(times))


def _one_by_one(xs: Floats) -> None:
    bettor = Bettor(M0)
    for x in xs.tolist():
        bettor.update(x)


def rows() -> Iterator[Row]:
    cold = _seconds(_ours, "Bernoulli, null", 10**5, range(9, 10))
    single = _seconds(_one_by_one, "uniform, null", 10**4, range(1)) / 10**4
    notes = {"Bernoulli, null": f"; first call {cold:.2f} s", "uniform, null": f"; Bettor {single * 1e6:.0f} us a step"}
    for data in DATA:
        ours, peer = (_seconds(process, data, 10**5, range(3)) for process in (_ours, grid_process))
        both = _seconds(lambda xs: _ours(xs, "aggregate"), data, 10**5, range(3))
        note = f"robbins; the aggregate, of two mixtures, {both:.2f} s{notes.get(data, '')}"
        yield f"log_wealth_process, n = 10^5, {data}", "NumPy, 1,000 bets", ours, peer, 10, note

    for data in ("uniform, null", "uniform, sorted"):
        times = {power: _seconds(_ours, data, 10**power, range(3 if power < 7 else 1)) for power in (5, 6, 7)}
        tracemalloc.start()
        _ours(DATA[data](np.random.default_rng(0), 10**7))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        for power in (6, 7):
            note = f"{times[power] / times[power - 1]:.1f} times the time"
            note += f"; peak allocation {peak / 1e6:.0f} MB, data included" * (power == 7)
            work = f"log_wealth_process, n = 10^{power}, {data}"
            yield work, f"15 times our time at 10^{power - 1}", times[power], 15 * times[power - 1], 1, note
