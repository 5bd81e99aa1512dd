"""`confidence_sequence` beside confseq's `hedged_cs`, its scaling, and `verify data` beside pandas and our processes.

confseq needs NumPy 1, so it runs in an environment of its own, whose Python is named by CONFSEQ_PYTHON.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pandas
from run import Row

from verify import confidence_sequence

_PEER = """
import sys, time, numpy as np
from confseq.betting import hedged_cs
xs = np.load(sys.argv[1]); start = time.perf_counter()
lower, upper = hedged_cs(xs, alpha=0.05, breaks=1000, running_intersection=True)
print(time.perf_counter() - start, upper[-1] - lower[-1])
"""
_PANDAS = """
import sys, pandas, verify
xs = pandas.read_csv(sys.argv[1])["x"]
for strategy in ("uniform", "robbins", "oj", "aggregate"):
    verify.log_wealth_process(xs, 0.5, strategy=strategy)
"""


def _coins(n: int) -> np.ndarray:
    return np.random.default_rng(n).integers(0, 2, n).astype(float)


def _ours(n: int, intersect: bool = True) -> tuple[float, float]:
    xs, start = _coins(n), perf_counter()
    lower, upper = confidence_sequence(xs, intersect=intersect)
    return perf_counter() - start, upper[-1] - lower[-1]


def _theirs(file: Path) -> list[float]:
    done = subprocess.run([os.environ["CONFSEQ_PYTHON"], "-c", _PEER, file], check=True, capture_output=True)
    return [float(figure) for figure in done.stdout.split()]


def _wall(*command: object) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    return perf_counter() - start


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        _ours(10)
        for n in (100, 1000, 10**5) if "CONFSEQ_PYTHON" in os.environ else ():
            np.save(file := Path(folder, "coins.npy"), _coins(n))
            theirs, their_width, ours, width = np.median([(*_theirs(file), *_ours(n)) for _ in range(3)], axis=0)
            note = f"median of 3; width {width:.3g}; theirs {their_width:.3g}"
            yield f"confidence_sequence, n = {n:,}", "hedged_cs", ours, theirs, 20 if n == 10**5 else None, note
        times = {power: _ours(10**power)[0] for power in (5, 6, 7)}
        for power in (6, 7):
            work, before = f"confidence_sequence, n = 10^{power}", times[power - 1]
            yield work, f"10 times our time at 10^{power - 1}", times[power], 10 * before, 1, ""
        yield "confidence_sequence, n = 10^5, not intersected", "", _ours(10**5, False)[0], 0, None, ""
        random = np.random.default_rng(0)
        np.savetxt(Path(folder, "million.txt"), random.random(10**6), fmt="%.9f", header="x", comments="")
        table = {"id": range(10**6), "name": random.choice(["Ann", "Bob, Jr"], 10**6), "x": random.beta(3, 2, 10**6)}
        pandas.DataFrame(table).to_csv(Path(folder, "table.csv"), index=False)
        for name in ("million.txt", "table.csv"):
            file, command = Path(folder, name), ("-m", "verify", "data", "--m0", "0.5", "--column", "x")
            ours, theirs = (median(_wall(*words, file) for _ in range(3)) for words in (command, ("-c", _PANDAS)))
            yield f"verify data {name} --m0 0.5", "pandas and four processes", ours, theirs, 0.5, "median of 3"
