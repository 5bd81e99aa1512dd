"""`verify.log_wealth` with a user's prior, at 30 digits, beside `mpmath.quad` with the window of `log_wealth.py`.

The peer's Jeffreys integral is taken in the angle that removes the singularities, where its window reaches them.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from log_wealth import WORK, Row, Task, least_time, timed
from mpmath import mp

from verify import Prior, log_wealth

WHOLE = ("-1/m0", "1/(1 - m0)")
# Each with its density at m0 = 1/2, and a change of variable: lam from u, d lam/du, and u from lam.
PLAIN = (lambda u: u, lambda _: 1, mp.mpf)
PRIORS: dict[str, tuple[Prior, Callable[[Any], Any], tuple[Any, Any, Any]]] = {
    "Beta(1/2, 1/2)": (
        Prior("1/(pi*sqrt((lam + 1/m0)*(1/(1 - m0) - lam)))", WHOLE),
        lambda _: 1 / mp.pi,
        (lambda u: 2 * mp.sin(u), lambda _: 1, lambda bet: mp.asin(bet / 2)),
    ),
    "Beta(3, 2)": (
        Prior("12*m0**4*(1 - m0)**2*(1 - (1 - m0)*lam)**2*(1 + m0*lam)/m0", WHOLE),
        lambda bet: 3 * (1 - bet / 2) ** 2 * (1 + bet / 2) / 8,
        PLAIN,
    ),
}


def with_quad(density: Callable[[Any], Any], change: tuple[Any, Any, Any], method: str, task: Task) -> Any:
    bet, rate, place = change
    with mp.workprec(task.bits + task.spare):
        steps = [(mp.mpf(y.numerator) / y.denominator, count) for y, count in task.steps]

        def wealth(bet: Any) -> Any:
            return mp.fprod(1 - bet * y if count == 1 else (1 - bet * y) ** count for y, count in steps)

        def integrand(u: Any) -> Any:
            with mp.workprec(task.bits + task.spare):
                return wealth(bet(u)) / top * density(bet(u)) * rate(u)

        top, cuts = wealth(mp.mpf(task.peak)), [place(mp.mpf(cut)) for cut in task.cuts if cut]
        with mp.workprec(task.bits):
            parts = [mp.quad(integrand, cut, method=method) for cut in pairwise(cuts)]
        return mp.log(top * mp.fsum(parts))


def rows() -> Iterator[Row]:
    rng = random.Random(0)
    for name, (prior, density, change) in PRIORS.items():
        ways = [partial(with_quad, density, change, method) for method in ("tanh-sinh", "gauss-legendre")]
        for work in ("10 distinct values", "100 distinct values", "2 values, n = 10^4"):
            draw, repeats = WORK[work]
            ours, theirs = [], []
            for counts in (draw(rng) for _ in range(repeats + 1)):
                seconds, answer = timed(partial(log_wealth, strategy=prior), counts, "1/2")
                ours.append(seconds)
                theirs.append(min(least_time(way, Task.of(counts, answer), answer) for way in ways))
            times = sum(ours[1:]) / repeats, sum(theirs[1:]) / repeats
            yield f"log_wealth, {name}, {work}", "mpmath.quad", *times, 2, f"mean over new paths ({repeats})"
