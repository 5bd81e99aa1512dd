from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from proofs.notation import n
from verify import log_wealth
from verify.audit.plays import Player, _first_crossings, check_play, in_game, in_simulation, on_trees
from verify.language.claims import read_settings
from verify.model.claim import Claim, Play
from verify.paper import paper

PAPER = paper()
STRATEGIES = PAPER.strategies

PRINTED = Player(STRATEGIES["uniform"], {}, mass=Fraction(16))  # equation (3)'s factor, at m0 = 1/2


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("method", ["tree", "simulation", "game"])
@pytest.mark.parametrize("values", [{}, {"prior_scale": "2*e"}], ids=["printed", "2e"])
def test_each_strategy_passes(method, strategy, values):
    outcome = check_play(
        Claim("a", "", n >= 0, on=Play(method, STRATEGIES[strategy])), read_settings(PAPER, values), 0, "quick"
    )
    assert (outcome.verdict, outcome.evidence) == ("holds", [method])
    assert outcome.cases >= 9


def test_each_check_can_fail():
    assert on_trees(PRINTED, "quick")["verdict"] == "violated"
    assert on_trees(Player(STRATEGIES["uniform"], {}, Fraction(3, 2)), "quick")["verdict"] == "violated"
    assert in_simulation(PRINTED, "quick", 0)["verdict"] == "inconclusive"
    assert in_game(Player(STRATEGIES["oj"], {}, 1 + Fraction(1, 10**20)), "quick")["verdict"] == "inconclusive"


def test_the_lattice_sum_is_the_sum_over_every_order():
    mean, reached = Fraction(1, 3), {(z, o) for z in range(9) for o in range(9) if o - z >= 2 or z - o >= 4}
    orders = [
        bits
        for bits in product((0, 1), repeat=8)
        if any((k - sum(bits[:k]), sum(bits[:k])) in reached for k in range(9))
    ]
    assert _first_crossings(mean, 8, reached)[0] == sum(mean ** sum(b) * (1 - mean) ** (8 - sum(b)) for b in orders)


@pytest.mark.parametrize("name", STRATEGIES)
def test_the_screen_is_the_strategys_wealth(name):
    values, counts = (Fraction(0), Fraction(2, 5), Fraction(1)), np.array([[0, 3, 0], [0, 0, 7], [0, 9, 2]])
    expected = [float(log_wealth(dict(zip(values, c.tolist(), strict=True)), "3/10", strategy=name)) for c in counts.T]
    assert Player(STRATEGIES[name], {}).screen(Fraction(3, 10), values, counts).mid == pytest.approx(expected, abs=1e-6)


def test_the_scale_and_the_seed_reach_the_trial():
    printed, changed = (
        Player(STRATEGIES["robbins"], {}),
        Player(STRATEGIES["robbins"], read_settings(PAPER, {"prior_scale": "2*e"})),
    )
    assert on_trees(printed, "quick") != on_trees(changed, "quick")
    assert (
        in_simulation(printed, "quick", 1) == in_simulation(printed, "quick", 1) != in_simulation(printed, "quick", 2)
    )
