from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from sympy import Not, evaluate

from proofs.notation import R_robbins, lnW_robbins, n
from verify import log_wealth
from verify.decide import Case, certify, decide, lower_alpha
from verify.decide.orders import vertices
from verify.errors import InputError
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.model.claim import Claim
from verify.model.symbols import ville
from verify.wealth.path import Path


def at(counts, alpha, strategy="robbins", m0="1/2"):
    problem = Problem.of(own_claim("n < 0", f"ville(lnW_{strategy})"), {})
    return problem, Case(Path.of(m0, counts), {"alpha": Fraction(alpha), "s0": Fraction(1, 2)})


@pytest.mark.parametrize("strategy", ["uniform", "robbins", "oj", "aggregate"])
def test_every_prefix_of_a_certified_order_stays_on_the_event(strategy):
    certificate = certify(*at({0: 12, "4/5": 3, 1: 11}, "2/3", strategy))
    data = [value for value, count in certificate.order for _ in range(int(count))]
    assert Counter(data) == {"0": 12, "4/5": 3, "1": 11}
    assert max(log_wealth(data[:k], "1/2", strategy=strategy, digits=15) for k in range(len(data) + 1)) <= np.log(1.5)


def test_a_huge_path_is_interleaved():
    problem, case = at({0: 10**30, 1: 10**30 + 10**15}, "1/2")
    assert certify(problem, case).order == "interleaved"
    assert certify(problem, case, [("0", str(10**30)), ("1", str(10**30 + 10**15))]).verdict is None


@pytest.mark.parametrize("counts", [(7, 30), (1, 1), (2, 9, 25), (13, 13, 5)])
def test_the_vertices_span_every_prefix_of_the_interleaved_order(counts):
    values = [Fraction(k, 3) for k in range(len(counts))]
    path = Path.of("1/2", zip(values, counts, strict=True))
    corners = [[dict(vertex.counts).get(x, 0) for x in values] for vertex in vertices(path, "interleaved")]
    columns = np.array([[*corner, 1] for corner in [[0] * len(counts), *corners]]).T
    prefix = [0] * len(counts)
    for _, index in sorted((Fraction(j, c), index) for index, c in enumerate(counts) for j in range(1, c + 1)):
        prefix[index] += 1
        assert linprog(np.zeros(columns.shape[1]), A_eq=columns, b_eq=[*prefix, 1]).success


def test_the_last_wealth_alone_does_not_certify():
    problem, case = at({0: 9, 1: 1}, "1/2", "uniform", m0="1/10")
    assert decide(problem, case).status == "fails"
    assert certify(problem, case, [("1", "1"), ("0", "9")]).verdict is None  # the first step multiplies it by 5


def test_alpha_is_lowered_to_the_largest_simple_value():
    assert lower_alpha(*at({1: 3}, "9/10", "uniform")).params["alpha"] == Fraction(1, 2)  # the wealth is exactly 2
    assert lower_alpha(*at({1: 20}, "1/2", "uniform")).params["alpha"] == Fraction(2, 10**5)  # 21/2**20 = 2.003e-5
    assert lower_alpha(*at({1: 10**9}, "1/2")) is None
    problem, case = at({0: 5, 1: 5}, "1/2")
    assert lower_alpha(problem, case) == case


@pytest.mark.parametrize("order", [[("1", "2")], "sorted", [("1", "4"), ("1", "-1")]])
def test_a_stored_order_must_fit_the_path(order):
    with pytest.raises(InputError):
        certify(*at({1: 3}, "1/100"), order)


def test_a_ville_event_is_only_a_plain_assumption():
    with evaluate(False):
        claims = [
            Claim("stated", "", ville(lnW_robbins)),
            Claim("denied", "", n < 0, [Not(ville(lnW_robbins))]),
            Claim("regret", "", n < 0, [ville(R_robbins)]),
        ]
    for claim in claims:
        with pytest.raises(InputError, match="ville"):
            decide(Problem.of(claim, {}), at({1: 3}, "1/2")[1])
