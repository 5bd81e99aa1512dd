"""`holds` means that the hypothesis was explored: each alternative, each equation, and the edges of the range."""

import json
from math import log
from pathlib import Path

import pytest

from verify.audit.judge import judge
from verify.audit.witness import reproduces
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.search.rays import levels_off

KNOWN = json.loads((Path(__file__).parents[1] / "inequalities.json").read_text())

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def searched(states, given=""):
    problem = Problem.of(own_claim(states, given), {})
    outcome = judge(problem, 0, "quick")
    if outcome.verdict == "violated":
        assert reproduces(problem, outcome.witness) == "violated"
    return outcome


@pytest.mark.parametrize(
    ("states", "given"),
    [
        ("abs(S) <= n/2", "m0 == 0.5 or m0 == 0.45"),
        ("x <= 1", "x <= 0 or x == 37"),
        ("x <= 1", "not (x > 0 and x != 12.5)"),
        ("x <= 1", "x*(x - 37) == 0"),
        ("x <= 1", "x*(x - 37)**2 <= 0"),
        ("n <= 40", "abs(n - 40) == 3"),
        ("n <= 10", "(n - 3)*(n - 37) == 0"),
        ("a <= 3", "a + b == 7 and a - b == 1"),
        ("a + b <= 1.2", "a**2 + b**2 == 1"),
        ("a + b <= 1.414", "a**2 + b**2 == 1"),
        ("x*exp(1000) <= exp(1001)", "x > 0"),
        ("x*exp(-1000) <= exp(-999)", "x > 0"),
        ("R_uniform <= 250", ""),
        ("ln(ln(n + 2)) <= 6", ""),
        ("ln(1/m0) <= 500", ""),
        ("ln(x) <= 2/e*sqrt(x) - 1e-600", "x > 0"),
        ("n >= 1", "0 <= n <= 5"),
        ("n >= 1", "n > 3 or n == 0"),
        ("V >= n*max(y**2)", ""),
        ("S <= n/2", "m0 < 1e-400"),
        ("x < 1e401", "x > 1e400"),
        ("S <= 1e149", "n > 1e150"),
    ],
)
def test_false_claims_get_a_certified_witness(states, given):
    assert searched(states, given).verdict == "violated"


def test_a_bound_that_fails_only_at_the_edge_never_holds():
    """It fails on 5e61 zeros at m0 = 1e-65, where ln W = -0.50007. Whether a search gets there depends on rounding."""
    assert searched("lnW_robbins >= -3*min(V, 1) - 1/2").verdict in ("violated", "inconclusive")


@pytest.mark.parametrize(
    ("states", "given", "reason"),
    [
        ("R_uniform <= 1", "lnW_uniform == 0", "no exact form"),
        ("a + b <= 2.4", "a**2 + b**2 == 3", "no exact form"),
        ("x <= 1", "exp(x) == 1 + 2*x", "no exact form"),
        ("(x**2 - 2)**2 > 0", "", "no exact form"),
        ("1/(x**3 - 5)**2 > 0", "", "no exact form"),
        ("lnW_robbins >= -3", "", "still falls as n grows"),
        ("1/ln(ln(n + 2)) > 0.01", "", "still falls as n grows"),
        ("ln(ln(x)) <= 1000000", "x > 3", "still falls as x grows"),
        ("exp(exp(exp(x))) >= 1", "x > 100", "Most cases stay undecided"),
        ("x <= 1", "x <= 0 or ln(ln(x)) > 1e9", "No case met this alternative"),
        ("S <= 0", "total(y**4) == 0", "Only paths on which every observation equals m0"),
    ],
)
def test_thin_evidence_is_inconclusive_and_says_why(states, given, reason):
    outcome = searched(states, given)
    assert (outcome.verdict, reason in outcome.method) == ("inconclusive", True), outcome.method


@pytest.mark.parametrize(
    ("states", "given"),
    [
        ("ln(1 + 1/n) > 0", ""),
        ("1/ln(ln(n + 2)) > 0", ""),
        ("R_robbins <= ln(1 + n) + 1.82", ""),
        ("n >= 1", "n <= 5"),
        ("V <= n*max(y**2)", "n >= 1"),
        ("n*min(y) <= S", ""),
        ("a + b <= 1.5", "a**2 + b**2 == 1"),
        ("x <= 2", "x**2 == 2"),
        ("abs(x) >= 1", "(x < -1 or x > 1) and (x < 2 or x > 3)"),
        ("x*exp(1000) <= exp(1001)", "0 < x < 2"),
        ("integral(2**(x*(1 if ln(1 + 1/10**20) > 0 else -1)), x, 0, 1) > 0", ""),
        ("integral(2**(a*x), x, 0, 1) > 0", ""),
        ("total(integral(W(t), t, 0, abs(y))) >= 0", ""),
        ("S <= n", "m0 < 1e-400"),
        ("S <= n", "m0 > 1 - 1e-17"),
        *((claim["states"], claim["given"]) for claim in KNOWN if claim["true"]),
    ],
)
def test_true_claims_hold(states, given):
    outcome = searched(states, given)
    assert outcome.verdict == "holds", outcome.method


def test_each_alternative_has_its_own_count():
    assert "alternatives got" in searched("S <= n", "m0 == 0.5 or m0 == 0.45").method


@pytest.mark.parametrize(
    ("slack", "floor"),
    [
        (lambda u: 1 / u, True),
        (lambda u: u**-2, True),
        (lambda u: 2**-u + 0.1, True),
        (lambda u: 1 / u - 1e-4, False),
        (lambda u: 100 - u, False),
        (lambda u: 9 - log(u), False),
        (lambda u: 9 - log(log(u)), False),
    ],
)
def test_a_floor_is_told_from_a_slow_fall(slack, floor):
    """u is ln ln n, which each point of a ray raises by ln 2."""
    assert levels_off([slack(5 + k * log(2)) for k in range(6)], clearly=False) == floor
