from dataclasses import replace
from fractions import Fraction
from math import isqrt

import pytest
from sympy import Rational, evaluate, floor, log, sqrt

from proofs.notation import m0, rho, t
from verify.audit.families import case_at, check_family
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.model.claim import Family

HALF = Rational(1, 2)
with evaluate(False):
    DRIFT = Family(HALF, [(1, t + sqrt(2 * t)), (0, t)], [10, 10**12, 10**100], params={rho: 1 / t})


def check(states, given=""):
    return check_family(Problem.of(replace(own_claim(states, given), on=DRIFT), {}))


@pytest.mark.parametrize("point", [10, 50, 10**100, 2 * 10**100 - 1, 2 * 10**100])
def test_counts_are_rounded_down_exactly(point):
    case = case_at(DRIFT, point)
    assert case.path.counts == ((0, point), (1, point + isqrt(2 * point)))
    assert case.params == {"rho": Fraction(1, point)}


def test_counts_may_hold_floors_logarithms_and_m0():
    family = Family(1 / t, [(m0, log(t**3) / log(t)), (1, t - floor(sqrt(t)))], [])
    assert case_at(family, 10**99).path.counts == ((Fraction(1, 10**99), 3), (1, 10**99 - isqrt(10**99)))


def test_a_true_claim_holds_with_its_tightest_point():
    outcome = check("R_uniform <= log(n + 1) + 1")
    assert (outcome.verdict, outcome.cases, outcome.decided, outcome.witness.path["0"]) == ("holds", 3, 3, "10")


def test_a_failure_far_out_is_certified():
    outcome = check("R_uniform <= 100")
    assert (outcome.verdict, outcome.witness.path["0"]) == ("violated", str(10**100))
    assert outcome.witness.enclosure.startswith("[-15.")


@pytest.mark.parametrize(
    ("states", "given", "verdict"),
    [
        ("n > 0", "S < 0", "untested"),
        ("log(rho - 1) < 0", "", "undefined"),
        ("log(1 + exp(-n)) > 0", "n > 100", "inconclusive"),
    ],
)
def test_the_other_verdicts(states, given, verdict):
    assert check(states, given).verdict == verdict
