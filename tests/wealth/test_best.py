from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs.priors import OJ, ROBBINS
from verify.wealth.best import best, slope_sign, stationary
from verify.wealth.path import Path, exact
from verify.wealth.spans import support


@pytest.mark.parametrize(
    ("m0", "counts", "prior", "bet", "on_boundary"),
    [
        ("1/2", {}, ROBBINS, 0, False),
        ("1/2", {"1/2": 5}, ROBBINS, 0, False),
        ("1/2", {0: 4, 1: 4}, ROBBINS, 0, False),
        ("1/4", {1: 3}, ROBBINS, -4, True),
        ("1/4", {0: 3}, ROBBINS, F(4, 3), True),
        ("1/4", {1: 2, 0: 1, "1/4": 1}, ROBBINS, F(-20, 9), False),
        ("1/4", {1: 2, 0: 1, "1/4": 1}, OJ, -1, True),
        ("1/2", {1: 3, 0: 1}, OJ, -1, True),  # f' is exactly 0 at the end
        ("1/2", {1: 3 * 10**80 - 1, 0: 10**80 + 1}, OJ, F(1, 10**80) - 1, False),
        ("1/2", {1: 10**100, 0: 1}, ROBBINS, F(4, 10**100 + 1) - 2, False),
        ("1/2", {0: 2, "3/4": 5, 1: 3}, ROBBINS, -1, False),  # f' = 2 - 1 - 1
    ],
)
def test_exact_best_bets(m0, counts, prior, bet, on_boundary):
    found = best(Path.of(m0, counts), prior)
    assert (found.exact, found.on_boundary, found.sign) == (bet, on_boundary, (bet > 0) - (bet < 0))


def test_an_irrational_best_bet_has_no_exact_value():
    assert best(Path.of("1/2", {0: 1, "3/4": 1, 1: 1}), ROBBINS).exact is None


def test_supports():
    assert support(ROBBINS, F(1, 4)) == (-4, F(4, 3))
    assert support(OJ, F(1, 4)) == (-1, 1)


counts = st.builds(lambda digit, power: digit * 10**power, st.integers(1, 9), st.integers(0, 100))


@given(st.integers(1, 12), st.lists(counts, min_size=4, max_size=4))
def test_the_stationary_point_is_right_relative_to_zero_and_to_ruin(power, times):
    m0 = F(1, 10**power)
    path = Path.of(m0, zip((0, m0 * F(9, 10), 2 * m0, 1), times, strict=True))
    bet = exact(stationary(path, 100))
    error = min(abs(bet), *(abs(end - bet) for end in support(ROBBINS, m0))) / 2**100
    for point, sign in ((bet - error, 1), (bet + error, -1)):
        assert sign * sum(count * (m0 - x) / (1 - point * (x - m0)) for x, count in path.counts) > 0
        assert slope_sign(path, point) == sign
