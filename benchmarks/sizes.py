"""Each command and public function at its usual size, and at ten times that size."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
from commands import wall
from run import Row

import verify


def _claim(id_: object, states: str, given: str = "", steps: list[str] | None = None) -> str:
    return f'[[claim]]\nid = "c{id_}"\nstates = "{states}"\ngiven = "{given}"\nsteps = {json.dumps(steps or [])}\n'


def _write(folder: str, scale: int) -> None:
    twenty, two, five = (range(1, usual * scale + 1) for usual in (20, 2, 5))
    priors = "".join(f'[priors.p{k}]\ndensity = "{k + 1}/2*(1 - abs(lam))**{k}"\nsupport = [-1, 1]\n' for k in two)
    constants = "[constants]\n" + "".join(f"c{k} = 2\n" for k in two)
    steps = [f"ln(1 + x/{k}) <= x/{k} + exp(-{k}*x)" for k in five]
    for name, content in {
        "proved.toml": "".join(_claim(k, f"ln(1 + x) <= x + 1/{k}", "x > 0") for k in twenty),
        "unproved.toml": "".join(_claim(k, f"R_robbins <= ln(1 + n) + {k + 29}") for k in twenty),
        "priors.toml": priors + "".join(_claim(k, f"R_p{k} >= 0") for k in two),
        "constants.toml": constants + "".join(_claim(k, f"{k}*x <= c{k}*exp(x)*{k}") for k in two),
        "steps.toml": _claim("", "ln(1 + x) <= x + 1", "x > 0", steps),
    }.items():
        Path(folder, name).write_text(content)
    np.savetxt(Path(folder, "x.txt"), np.random.default_rng(0).beta(2, 5, 10**4 * scale), fmt="%.6f")


COMMANDS = {
    "audit --claims proved.toml --out out": "200 claims",
    "audit --claims unproved.toml --effort quick": "200 claims that only hold",
    "audit --claims priors.toml": "20 priors, each with a claim that only holds",
    "audit --claims steps.toml": "a proof of 50 steps",
    "explain c --claims steps.toml": "a proof of 50 steps",
    "claim R_p1<=ln(n) --claims priors.toml --witness w.json": "20 priors",
    "replay w.json": "20 priors",
    "sharpest C ln(x)<=C*x --given x>0 --claims proved.toml": "200 claims",
    "constants --claims constants.toml": "20 constants",
    "export --claims proved.toml --out rocq": "200 claims",
    "diff out/report.json out/report.json": "200 claims",
    "data x.txt": "10^5 rows",
    "data x.txt --m0 0.3 --json --plot x.png": "10^5 rows",
    "data x.txt --m0 0.3 --claims priors.toml --strategy p1": "10^5 rows and 20 priors",
}
JEFFREYS = verify.Prior("1/(pi*sqrt((lam + 1/m0)*(1/(1 - m0) - lam)))", ["-1/m0", "1/(1 - m0)"])
FUNCTIONS: dict[str, Callable[[np.ndarray], object]] = {
    "confidence_sequence, a user's prior": partial(verify.confidence_sequence, strategy=JEFFREYS),
    "confidence_sequence, sorted data, not intersected": lambda xs: verify.confidence_sequence(
        np.sort(xs), intersect=False
    ),
    "Bettor.update, one at a time": lambda xs: list(map(verify.Bettor(0.3).update, xs.tolist())),
    **{name: partial(getattr(verify, name), m0=0.3) for name in ("log_wealth", "regret", "best_bet", "kl_inf")},
}


def _timed(function: Callable[[np.ndarray], object], n: int) -> float:
    xs, start = np.random.default_rng(n).beta(2, 5, n), perf_counter()
    function(xs)
    return perf_counter() - start


def _row(work: str, size: str, usual: float, large: float) -> Row:
    return work, "10 times the usual size's time", large, 10 * usual, None, size


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
        _write(usual, 1)
        _write(large, 10)
        for line, size in COMMANDS.items():
            yield _row(f"verify {line}", size, wall(usual, *line.split()), wall(large, *line.split()))
    for name, function in FUNCTIONS.items():
        _timed(function, 10)
        yield _row(name, "10^4 distinct values", _timed(function, 10**3), _timed(function, 10**4))
