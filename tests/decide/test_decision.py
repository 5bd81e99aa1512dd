from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.decide import Case, certify, decide
from verify.errors import InputError
from verify.language.claims import read_settings
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.paper import paper
from verify.wealth.path import Path

PAPER = paper()

FIVE = {1: 3, 0: 2}
THREE_VALUES = {0: 4, "7/10": 3, 1: 5}  # its best bet is irrational
MANY_VALUES = {Fraction(k, 10): 35 - k for k in range(11)}  # counts in proportion to 1 - y/3
HUGE = {0: 4 * 10**29, 1: 6 * 10**29}


def at(states, counts=(), m0="1/2", given="", **params):
    case = Case(Path.of(m0, counts), {name: Fraction(value) for name, value in params.items()})
    return Problem.of(own_claim(states, given), {}), case


TIES = [
    ("lnW_star_oj", "lnW_star", FIVE, "1/2"),
    ("lnW_star_oj", "lnW_star", THREE_VALUES, "1/2"),
    ("lnW_star_oj", "lnW_star", {1: 3, 0: 1}, "1/2"),
    ("lnW_star_oj", "lnW_star", {Fraction(k, 307): 1 + k % 3 for k in range(300)}, "1/2"),
    ("R_uniform", "log(n + 1)", {1: 1}, "1/2"),
    ("R_uniform", "log(n + 1)", {1: 10**30}, "1/2"),
    ("R_uniform", "log(n + 1)", {0: 10**100}, "1/7"),
    ("R_robbins", "lnW_star - lnW_robbins", HUGE, "1/2"),
    ("R_oj", "lnW_star - lnW_oj", {1: 500, "1/3": 7}, "1/9"),
    ("R_oj", "R_oj_restricted", THREE_VALUES, "1/2"),
    ("lnW_aggregate", "log(s0*exp(lnW_uniform) + (1 - s0)*exp(lnW_oj))", THREE_VALUES, "1/2"),
    ("lnW_aggregate", "log(s0*exp(lnW_uniform) + (1 - s0)*exp(lnW_oj))", {1: 10**9}, "1/2"),
    ("R_aggregate", "lnW_star - lnW_aggregate", FIVE, "1/2"),
    ("lnW_uniform", "log(2/3)", {0: 1, 1: 1}, "1/2"),
    ("lnW_oj", "0", {1: 1}, "1/5"),
    ("lnW_robbins", "0", {"1/3": 1}, "1/2"),
    ("lnW_star", "3*log(6/5) + 2*log(4/5)", FIVE, "1/2"),
    ("lnW_star", "total(log(1 - lam_star*y))", THREE_VALUES, "1/2"),
    ("lam_star", "-2/5", FIVE, "1/2"),
    ("lam_star", "1/3", MANY_VALUES, "1/2"),
    ("lam_star", "0", {0: 2, "3/4": 4}, "1/2"),
    ("lam_star", "-1/m0", {1: 2, "2/5": 1}, "1/3"),
    ("df(lam_star)", "0", THREE_VALUES, "1/2"),
    ("S", "-lam_star*total(y**2/(1 - lam_star*y))", THREE_VALUES, "1/2"),
    ("W(lam_star)", "exp(lnW_star)", HUGE, "1/2"),
    ("2*2**n", "2**(n + 1)", HUGE, "1/2"),
    ("sqrt(V)**2", "V", FIVE, "1/2"),
    ("sqrt(2*V)", "sqrt(2)*sqrt(V)", THREE_VALUES, "1/2"),
    ("log(12)", "2*log(2) + log(3)", {}, "1/2"),
    ("log(log(4))", "log(2) + log(log(2))", {}, "1/2"),
    ("log(log(6.6*e*sqrt(V))**2/V)", "2*log(1 + log(6.6) + log(V)/2) - log(V)", FIVE, "1/2"),
    ("1/(1 + sqrt(2))", "sqrt(2) - 1", {}, "1/2"),
    ("1/log(3) + 1/(1 + log(3))", "(1 + log(9))/(log(3) + log(3)**2)", {}, "1/2"),
    ("abs(log(6) - log(2) - log(3))", "0", {}, "1/2"),
    ("max(R_robbins, lnW_star - lnW_robbins)", "R_robbins", FIVE, "1/2"),
    ("integral(W(lam)*pi_oj(lam), lam, -1, 0) + integral(W(lam)*pi_oj(lam), lam, 0, 1)", "exp(lnW_oj)", FIVE, "1/2"),
    ("integral(W(lam), lam, 0, 1/sqrt(2))", "1/sqrt(2) - 1/8", {1: 1}, "1/2"),
    ("integral(W(lam)*pi_robbins(lam), lam, 0, 2)", "1/2", {"1/2": 3}, "1/2"),
    ("integral(W(lam)*pi_uniform(lam), lam, 0, 1/sqrt(2) if n > 1 else 1)", "sqrt(2)/8", {"1/2": 3}, "1/2"),
    *[(f"{side}_{name}", "0", {"1/3": 7}, "1/3") for side in ("lnW", "R") for name in ("robbins", "oj", "aggregate")],
]


@pytest.mark.parametrize(("left", "right", "counts", "m0"), TIES, ids=lambda part: str(part)[:30])
def test_an_exact_tie_meets_the_weak_relation_and_breaks_the_strict_one(left, right, counts, m0):
    weak = decide(*at(f"{left} <= {right}", counts, m0, s0="1/3"))
    assert (weak.status, weak.tie, weak.slack) == ("holds", True, 0)
    certificate = certify(*at(f"{left} < {right}", counts, m0, s0="1/3"))
    assert (certificate.verdict, certificate.exact) == ("violated", True)
    nudged = decide(*at(f"{left} <= {right} - log(2)/10**60", counts, m0, s0="1/3"))
    assert not nudged.tie
    assert nudged.status == "fails" or "2**" in left or "W(lam_star)" in left  # those sides are beyond any precision


@pytest.mark.parametrize(
    ("states", "counts", "slack"),
    [
        ("R_uniform <= log(n + 1) - 1/10**25", {1: 1}, "-1e-25"),
        ("R_uniform <= log(n + 1) - 1/10**200/10**200", {1: 9}, "-1e-400"),
        ("lnW_robbins <= lnW_robbins + sqrt(4 + 1/10**60) - 2", FIVE, "2.5e-61"),
        ("lnW_uniform + log(n) + 1 <= n*log(2)", {1: 10**100}, "-1"),
        ("exp(lnW_uniform) <= 2**n/n", {1: 10**30}, None),
        ("log(exp(n) + 1) <= n + 1", HUGE, "1"),
    ],
)
def test_cancellation(states, counts, slack):
    problem, case = at(states, counts)
    decision = decide(problem, case)
    if slack:
        assert abs(decision.slack / mpmath.mpf(slack) - 1) < 1e-12
    assert decision.status == ("fails" if slack and slack[0] == "-" else "holds")
    assert certify(problem, case).verdict == ("violated" if decision.failing else None)


def test_precision_rises_only_as_needed():
    digits = [decide(*at(f"log(1 + 1/10**{k}) <= 1/10**{k}")).digits for k in (1, 30, 100)]
    assert digits == [35, 70, 280]


@pytest.mark.parametrize("states", ["log(1 + exp(-n)) > 0", "exp(exp(exp(n))) > 1", "n**n**n > 1"])
def test_what_cannot_be_told_is_no_evidence(states):
    assert decide(*at(states, HUGE)).status == "unknown"
    assert certify(*at(f"not ({states})", HUGE)).verdict is None


def test_huge_powers_are_never_written_out():
    assert decide(*at("log((sqrt(3)*n)**n) <= n*log(sqrt(3)*n)", HUGE)).tie
    assert decide(*at("(n**n)**n + 1 > (n**n)**n", HUGE)).slack == 1


def test_both_conditions_of_b7_are_met_as_equalities():
    hypothesis = "sqrt(2*V) <= abs(S) <= beta_l*V/5"
    assert decide(*at("V > 0", {1: 420, 0: 380}, given=hypothesis)).hypothesis == "met"
    for strict in (hypothesis.replace("<= abs", "< abs"), hypothesis.replace("<= beta", "< beta")):
        assert decide(*at("V > 0", {1: 420, 0: 380}, given=strict)).hypothesis == "not met"


@pytest.mark.parametrize(
    ("states", "status"),
    [
        ("log(S) <= 5", "holds"),
        ("log(S) <= log(S)", "holds"),
        ("log(S) < log(S)", "fails"),
        ("exp(log(S)) == 0", "holds"),
        ("f(2) > -inf", "fails"),
        ("f(1) > -inf", "holds"),
        ("f(3) <= 0", "undefined"),
        ("S/S <= 1", "undefined"),
        ("0*(1/S) <= 1", "undefined"),
        ("log(S) - log(S) <= 1", "undefined"),
        ("S*log(S) <= 1", "undefined"),
        ("sqrt(S - 1) <= 1", "undefined"),
        ("(S - 2)**n == 4", "holds"),
        ("(S - 2)**log(3) <= 4", "undefined"),
        ("log(log(log(1 + V))) <= 1", "undefined"),
        ("1/(log(4*V) - log(2)) > 0", "undefined"),
        ("min(1, 1/S) <= 1", "undefined"),
        ("integral(W(lam)*pi_oj(lam), lam, 0, 2) >= 0", "undefined"),
        ("integral(W(lam)*pi_oj(lam), lam, 1, 0) < 0", "holds"),
        ("(1/S if S > 0 else 1) == 1", "holds"),
        ("S == 0 or 1/S > 0", "holds"),
        ("S != 0 and 1/S > 0", "fails"),
        ("S == 0 and 1/S > 0", "undefined"),
        ("not on_boundary and 0 <= S < V <= n", "holds"),
        ("on_boundary_oj or S > 0", "fails"),
    ],
)
def test_infinities_undefined_sides_and_logic(states, status):
    problem, case = at(states, {0: 1, 1: 1})
    assert decide(problem, case).status == status
    assert certify(problem, case).verdict == {"holds": None, "fails": "violated", "undefined": "undefined"}[status]


def test_a_compound_claim_reports_its_deciding_relation():
    assert decide(*at("0 <= S <= 5/8", FIVE)).slack == 1 / 8
    assert decide(*at("S > 2 or S < -2", FIVE)).slack == -1.5


@pytest.mark.parametrize("hypothesis", ["V > 0 and S/V < 1", "S/V < 1"])
def test_an_undefined_hypothesis_is_not_met(hypothesis):
    assert decide(*at("n < 0", {"1/2": 1}, given=hypothesis)).hypothesis == "not met"


def test_equality_is_taken_on_its_digits_only_in_favour_of_a_claim():
    sides = "sqrt(3 + 2*sqrt(2))", "1 + sqrt(2)"  # equal, by an identity that the normal form lacks
    agreed = decide(*at(" == ".join(sides)))
    assert (agreed.status, agreed.tie) == ("holds", False)
    assert decide(*at(" != ".join(sides))).status == "unknown"
    assert decide(*at("n < 0", given=" == ".join(sides) + " + n")).hypothesis == "undecided"
    assert decide(*at("lnW_uniform == lnW_star - log(2*n)", {1: 10**100})).status == "fails"


def test_y_is_an_observation_and_variables_keep_to_their_domains():
    assert decide(*at("y < 0", FIVE, y="1/2")).status == "fails"
    assert decide(*at("y < 0", FIVE, y="1/4")).hypothesis == "not met"
    assert decide(*at("total(y**2) == V + y - 1/2", FIVE, y="1/2")).tie
    assert decide(*at("s0 < 0", FIVE, s0=1)).hypothesis == "not met"
    with pytest.raises(InputError, match="no value for rho"):
        decide(*at("rho < 0"))


def test_an_integral_with_irrational_ends_matches_plain_quadrature():
    problem, case = at("integral(W(lam)*pi_uniform(lam), lam, lam_star, sqrt(2)) <= 0", THREE_VALUES)
    wealth = lambda bet: (1 + bet / 2) ** 4 * (1 - bet / 5) ** 3 * (1 - bet / 2) ** 5  # noqa: E731
    best = mpmath.findroot(lambda bet: mpmath.diff(wealth, bet), -0.4)
    assert mpmath.almosteq(decide(problem, case).left, mpmath.quad(wealth, [best, mpmath.sqrt(2)]) / 4, 1e-13)
    assert certify(problem, case).verdict == "violated"


def test_the_cache_keeps_scales_apart():
    claim, case = own_claim("lnW_robbins <= 0"), Case(Path.of("1/2", {1: 9}))
    printed, changed = (Problem.of(claim, read_settings(PAPER, values)) for values in ({}, {"prior_scale": "2*e"}))
    assert decide(printed, case).left + 0.1 < decide(changed, case).left


def test_threads_and_the_callers_precision_change_nothing():
    work = [at(f"R_oj <= 1 + 1/10**{k}", {1: 20 + k, "1/3": k}) for k in range(1, 9)]
    with mpmath.workdps(5), ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda pair: (decide(*pair).slack, certify(*pair).verdict), work))
    for (problem, case), (slack, verdict) in zip(work, together, strict=True):
        assert verdict == "violated"
        assert mpmath.almosteq(slack, float(certify(problem, case).enclosure[1:].split()[0]), 1e-12)


fractions = st.fractions(0, 1, max_denominator=12)


@given(st.dictionaries(fractions, st.integers(1, 10**6), min_size=1, max_size=3), fractions.filter(lambda m: 0 < m < 1))
def test_arb_encloses_what_mpmath_decides(counts, m0):
    problem, case = at("R_robbins + R_aggregate + abs(lam_star) - f(lam_star_oj/sqrt(2))/n < -9", counts, m0, s0="1/4")
    decision, certificate = decide(problem, case), certify(problem, case)
    assert certificate.verdict == "violated"
    assert mpmath.almosteq(decision.slack, float(certificate.enclosure.strip("[").split()[0]), 1e-12)
