"""Verdicts from the search: false claims are refuted, and tight true ones raise no alarm."""

import json
from dataclasses import replace
from math import log
from pathlib import Path

import numpy as np
import pytest
from numpy.random import default_rng
from sympy import Rational, evaluate

from verify.audit import evidence as judging
from verify.audit.judge import judge
from verify.audit.witness import reproduces
from verify.decide import Certificate
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.paper import paper
from verify.search import genes
from verify.search.hunt import Budget, _alike, _recounted, hunt
from verify.search.space import Space
from verify.search.tally import Tally
from verify.tactics.citations import library
from verify.wealth.batch import Batch
from verify.wealth.batch_rough import Rough

PAPER = paper()

HERE = Path(__file__).parent
PLANTED = json.loads((HERE / "planted_claims.json").read_text())
HARD = json.loads((HERE / "hard_claims.json").read_text())
STATEMENTS = [
    claim.id
    for claim in PAPER.claims.values()
    if (claim.kind == "statement" or claim.title.endswith("V > 0"))
    and claim.result[0] in "345BE"
    and claim.on is None
    and not claim.exists
    if getattr(claim.states, "rel_op", "") in ("<=", ">=") and claim.id not in library(PAPER).repairs
]
# Four ones and two quarters, at m0 = 1/2. No small change lowers 4.1/branch-1's slack, but one value near 0.19 does.
TRAP = np.array([0, 0, genes.FREE, 1, 0, 1, 0, log(4), -1, log(1 / 2 + 1e-9), log(2)])

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def problem(states, given=""):
    return Problem.of(own_claim(states, *filter(None, [given])), {})


@pytest.mark.parametrize("planted", PLANTED, ids=lambda planted: planted["claim"])
def test_planted_claims(planted):
    effort = "standard" if planted["expect"] == "violated" else "quick"
    assert judge(problem(planted["claim"], planted["given"]), 0, effort).verdict == planted["expect"]


@pytest.mark.parametrize(("states", "given"), HARD)
def test_false_claims_in_far_corners_get_a_certified_witness(states, given):
    outcome = judge(problem(states, given), 1, "standard")
    assert outcome.verdict == reproduces(problem(states, given), outcome.witness) == "violated"


def test_a_minimum_among_many_local_ones_is_reached():
    claim = PAPER.claims["4.1/branch-1"]
    with evaluate(False):
        tighter = claim.states.lhs + Rational("11.835") <= claim.states.rhs
    assert judge(Problem.of(replace(claim, states=tighter, result="user"), {}), 0, "standard").verdict == "violated"


def test_a_recount_keeps_an_end_in_place_and_an_inner_values_share_of_V():
    space = Space(Problem.of(PAPER.claims["4.1/branch-1"], {}), Budget.region)
    with np.errstate(all="ignore"):
        drawn = _alike(space, _recounted(space, default_rng(0), TRAP), TRAP)
    drawn[genes.STEER], drawn[genes.COUNTS][0] = genes.FREE, 0
    paths = genes.decode(drawn, space.region)
    (tiny, end, inner), (_, ones, others) = paths.y, paths.counts
    assert (set(ones), set(others)) == ({2, 3, 4, 5, 6}, {0, 1, 2, 3, 4})
    assert set(end) == {1 / 2}
    assert (others * inner**2)[others > 0] == pytest.approx(2 / 16)
    assert np.abs(tiny).max() < 0.025


def test_a_recount_leaves_a_local_minimum():
    budget = Budget(cases=1, pool=100, rounds=0, islands=12, generations=44, decisions=0, ties=0)
    space = Space(Problem.of(PAPER.claims["4.1/branch-1"], {}), budget.region)

    def least(seed, recounts):
        tally = Tally(space, default_rng(seed), kept=1)
        tally.look(TRAP[:, None])
        list(hunt(tally, seed, replace(budget, recounts=recounts)))
        return tally.shortlist("tightest")[0].slack

    assert least(0, recounts=0) == pytest.approx(11.84084, abs=1e-5)
    # From so small a pool, about three searches in four go all the way.
    assert any(least(seed, recounts=2) == pytest.approx(11.825, abs=2e-3) for seed in range(6))


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_statement_fails_when_tightened_past_its_least_slack(name):
    claim = PAPER.claims[name]
    outcome = judge(Problem.of(claim, {}), 0, "quick")
    assert outcome.verdict == "holds"
    # On a Ville event the slack is that of ln W_n <= ln(1/alpha), and the tightest such case may have no order.
    past = Rational(1, 5 if Problem.of(claim, {}).villes else 1000)
    with evaluate(False):
        tighter = claim.states.lts + Rational(outcome.least_slack) + past <= claim.states.gts
    assert judge(Problem.of(replace(claim, states=tighter), {}), 0, "standard").verdict == "violated"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["B.5/best-6", "B.6/weight", "B.7/far-2", "E.2/share-1", "E.2/divided-1"])
def test_false_steps_are_found_at_quick_effort(name, seed):
    assert judge(Problem.of(PAPER.claims[name], {}), seed, "quick").verdict == "violated"


@pytest.mark.parametrize(
    ("states", "given", "verdict"),
    [
        ("abs(lam_star_oj) <= 1", "", "holds"),
        ("S**2 <= n*V", "", "holds"),
        ("f(lam) == lnW_star", "lam == lam_star", "holds"),
        ("on_boundary or abs(S) < n", "", "holds"),
        ("x <= 1", "x == sqrt(2) + V", "inconclusive"),
        ("e < 3", "", "holds"),
        ("e < 2", "", "violated"),
        ("V/V >= 1", "", "undefined"),
        ("V/V >= 2", "", "violated"),
    ],
)
def test_ties_identities_and_undefined_sides(states, given, verdict):
    assert judge(problem(states, given), 0, "quick").verdict == verdict


def test_overflow_is_rescaled_or_else_counted_as_undecided():
    once, twice = (judge(problem(f"{side} >= 1/2"), 0, "quick") for side in ("exp(lnW_star)", "exp(exp(lnW_star))"))
    assert (once.verdict, once.undecided) == ("holds", 0)
    assert twice.undecided > 100


def test_a_result_does_not_depend_on_what_ran_before():
    first = judge(Problem.of(PAPER.claims["B.2/regret"], {}), 77, "quick")
    judge(Problem.of(PAPER.claims["B.1/regret"], {}), 77, "quick")
    assert judge(Problem.of(PAPER.claims["B.2/regret"], {}), 77, "quick") == first


def test_a_screen_that_mpmath_contradicts_is_inconclusive(monkeypatch):
    true = Batch.V.fget
    monkeypatch.setattr(Batch, "V", property(lambda batch: true(batch) * Rough(1.01)))
    assert judge(problem("V <= 2*n"), 0, "quick").verdict == "inconclusive"


def test_a_failure_that_arb_does_not_certify_is_inconclusive(monkeypatch):
    monkeypatch.setattr(judging, "certify", lambda *_: Certificate(None, why="Arb cannot tell"))
    assert judge(problem("V <= 1"), 0, "quick").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("states", "given"),
    [
        ("R_uniform == log(n + 1)", "S == n*(1 - m0)"),
        ("V == n/4", "S == n/2 and m0 == 1/2"),
        ("on_boundary", "S**2 == n*V and V > 0"),
        ("V >= 10", "V == 10 and n <= 40"),
        ("lnW_uniform <= 0", "S == 0 and V == 1e6"),
    ],
)
def test_true_claims_on_an_equation_hold(states, given):
    assert judge(problem(states, given), 0, "standard").verdict == "holds"


@pytest.mark.parametrize(
    ("states", "given"),
    [
        ("R_aggregate <= R_oj + 40", ""),
        ("R_aggregate <= R_oj + 30", "s0 > 1 - 1e-20"),
        ("lnW_star <= 30*n", ""),
        ("beta_l >= 1e-13", ""),
        ("lnW_star <= 100", "n == 2"),
        ("R_uniform <= 150", ""),
        ("R_uniform <= 1", "V >= 1e61"),
        ("(V - 17)**2 + (S - 3)**2 > 0", ""),
        ("abs(m0 - 0.4) + abs(S - 12) + abs(V - 36) > 0.01", ""),
        ("lnW_star <= 0.1", "V == 1e5 and S == 1000 and m0 == 1/2"),
        ("lnW_uniform >= -3", "S == 0 and V == 1e6"),
        ("abs(m0 - 0.3) > 0.01", "S == 0 and V == 1e6"),
        ("not 0.2 < lnW_star < 0.3", "V == 1e6"),
        ("lnW_star <= 1.6", "S**2 == 2*V and m0 == 1/2"),
        ("n <= 1e20", "S == 1/7 and V == 1000/3"),
    ],
)
def test_claims_that_fail_only_beyond_the_screen_or_at_exact_points(states, given):
    outcome = judge(problem(states, given), 0, "standard")
    assert outcome.verdict == reproduces(problem(states, given), outcome.witness) == "violated"


def test_a_failure_at_irrational_solutions_alone_is_not_excused_by_a_rational_one():
    assert judge(problem("x <= 0", "x == sqrt(2)*n*V/(1 + n*V)"), 0, "quick").verdict == "inconclusive"
