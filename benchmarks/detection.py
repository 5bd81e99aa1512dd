"""Detection power beside Hypothesis with `target`: python benchmarks/detection.py [--seeds N] [--jobs N]"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path as File

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from hypothesis import strategies as st
from joblib import Parallel, delayed
from sympy import Rational, evaluate

from verify.audit.judge import judge
from verify.decide import Case, decide
from verify.language.own import own_claim
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem
from verify.paper import paper
from verify.search.screen import Screen, number
from verify.wealth.batch import Batch, Paths
from verify.wealth.path import Path

PAPER = paper()

DATA = File(__file__).parent.parent / "tests" / "search"
EXAMPLES, SECONDS = 2_000, 20
Text = tuple[str, str]  # a claim and its hypothesis

# Each is true with its sharp constant c, and false with c times the factor.
SHARP = [
    ("lnW_star_oj >= S**2/({}*abs(S) + 2*V)", "V > 0", "4/3", "0.99"),
    ("lnW_star_oj >= S**2/(4/3*abs(S) + {}*V)", "V > 0", "2", "0.99"),
    ("lnW_star <= {}*lnW_star_oj/beta_l", "V > 0", "1", "0.99"),
    ("R_uniform <= {}*log(n + 1)", "n >= 1", "1", "0.99"),
    ("V <= {}*abs(S)", "on_boundary", "1", "0.99"),
    ("abs(lam_star) <= abs(S)/V + {}*beta_n*(S/V)**2", "V > 0 and sqrt(2*V) <= abs(S) <= beta_l*V/5", "20/19", "0.99"),
]
BOUNDS = [f"{theorem}/branch-{k}" for theorem in ("4.1", "E.1") for k in (1, 2, 4)] + ["B.1/regret", "B.2/regret"]
COMPARED = ("Planted", "Sharp constants, 1% tighter", "Bounds 0.01 past their least slack")  # with Hypothesis
EXTRAS = ["", "beta_l < 0.3 and n >= 100"]  # the second rules out the easy witnesses


def problem(claim: Text) -> Problem:
    return Problem.of(own_claim(*filter(None, claim)), {})


def past_least_slack(name: str, extra: str) -> Text:
    """Moved 0.01 past a slack that a search on another seed has reached, so it is known to be false."""
    claim = PAPER.claims[name]
    hypothesis = " and ".join(filter(None, (hypothesis_text(claim.hypothesis), extra)))
    slack = judge(problem((text(claim.states), hypothesis)), 10**6, "standard").least_slack
    with evaluate(False):
        tighter = claim.states.lts + Rational(f"{float(slack) + 0.01:.4f}") <= claim.states.gts
    return text(tighter), hypothesis


def ours(claim: Text, run: int) -> tuple[str, float]:
    start = time.process_time()
    return judge(problem(claim), run, "standard").verdict, time.process_time() - start


class Stop(BaseException):
    """Ends a Hypothesis run without its shrinking."""


def baseline(claim: Text, counted: bool) -> bool:
    """Hypothesis draws the cases. It is lent our screen to score them, and mpmath to settle near-ties."""
    task, found, start = problem(claim), [], time.process_time()
    unit, inner = st.floats(0, 1), st.floats(1e-12, 1 - 1e-12)
    runs = st.lists(st.tuples(unit, st.integers(1, 10**30) if counted else st.just(1)), min_size=1, max_size=None)
    others = st.fixed_dictionaries({v.name: inner if v.name in ("s0", "alpha") else unit for v in task.variables})

    @seed(0)
    @settings(
        max_examples=EXAMPLES,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    @given(inner, runs, others)
    def test(m0: float, counts: list[tuple[float, int]], params: dict[str, float]) -> None:
        case = Case(Path.of(m0, counts), {name: Fraction(value) for name, value in params.items()})
        screen = Screen(Batch(Paths.of([case.path])), {k: number(v) for k, v in case.params.items()})
        if not any(np.any(screen.truth(condition).false) for condition in task.given):
            truth = screen.truth(task.states)
            if not np.all(truth.true) and decide(task, case).status == "fails":
                found.append(case)
            target(float(np.nan_to_num(-truth.slack.mid, nan=-1e300).item()))
        if found or time.process_time() - start > SECONDS:
            raise Stop

    with suppress(Stop), np.errstate(all="ignore"):
        test()
    return bool(found)


def groups(parallel: Parallel) -> Iterator[tuple[str, list[Text], bool]]:
    planted = json.loads((DATA / "planted_claims.json").read_text())
    yield "Planted", [(p["claim"], p["given"]) for p in planted if p["expect"] == "violated"], True
    yield "Sharp constants, 1% tighter", [(s.format(f"({c})*{by}"), h) for s, h, c, by in SHARP], True
    moved = parallel(delayed(past_least_slack)(name, extra) for name in BOUNDS for extra in EXTRAS)
    yield "Bounds 0.01 past their least slack", moved, True
    yield "Far corners", [(s, h) for s, h in json.loads((DATA / "hard_claims.json").read_text())], True
    true = [(p["claim"], p["given"]) for p in planted if p["expect"] == "holds"]
    yield "True and tight (any count is a false alarm)", true + [(s.format(c), h) for s, h, c, _ in SHARP[1::3]], False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--no-baseline", action="store_true", help="leave out Hypothesis, which runs on one seed")
    options = parser.parse_args()
    parallel, missed = Parallel(options.jobs), []
    print("| Claims | Runs refuted | On every seed | Slowest | Hypothesis, lists | Hypothesis, counts |")
    print("|---|---|---|---|---|---|")
    for title, texts, false in groups(parallel):
        runs = [(claim, run) for claim in texts for run in range(options.seeds)]
        results = parallel(delayed(ours)(*run) for run in runs)
        verdicts = [(*run, verdict) for run, (verdict, _) in zip(runs, results, strict=True)]
        missed += [row for row in verdicts if row[2] != ("violated" if false else "holds")]
        refuted = Counter(claim for claim, _, verdict in verdicts if verdict == "violated")
        peers = ["", ""]
        if title in COMPARED and not options.no_baseline:
            peers = [f"{sum(parallel(delayed(baseline)(c, kind) for c in texts))} of {len(texts)}" for kind in (0, 1)]
        print(
            f"| {title} | {refuted.total()} of {len(runs)} "
            f"| {sum(count == options.seeds for count in refuted.values())} of {len(texts)} "
            f"| {max(seconds for _, seconds in results):.1f} s | {' | '.join(peers)} |",
            flush=True,
        )
    for (states, hypothesis), run, verdict in missed:
        print(f"\nSeed {run} gave {verdict}: {states}, given {hypothesis or 'nothing'}")


if __name__ == "__main__":
    main()
