import copy
import math
import pickle

import numpy as np
import pytest

from verify import Bettor, InputError, log_wealth_process
from verify.paper import notation

STRATEGIES = list(notation().strategies)

XS = np.concatenate([np.ones(400), np.random.default_rng(0).random(1500), np.zeros(500)])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_single_steps_and_batches_give_the_process(strategy):
    expected = log_wealth_process(XS, 0.5, strategy=strategy)
    for pieces in (XS, np.split(XS, [1, 3, 3, 40, 41, 1000])):
        bettor = Bettor(0.5, strategy=strategy)
        logs = np.concatenate([bettor.update(piece) for piece in pieces])
        np.testing.assert_allclose(logs, expected, rtol=0, atol=1e-9)
        assert (bettor.n, bettor.log_wealth) == (len(XS), logs[-1])
        assert bettor.p_value == pytest.approx(math.exp(-expected.max()), rel=1e-8, abs=0)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_playing_the_next_bet_earns_the_wealth(strategy):
    bettor, wealth = Bettor(-1, strategy=strategy, s0="1/5", bounds=(-4, 6)), 1.0
    for x in 10 * XS[::8] - 4:
        wealth *= 1 - bettor.next_bet * (x + 1)
        bettor.update(x)
        assert bettor.wealth == pytest.approx(wealth, rel=1e-9)


def test_the_start():
    bettor = Bettor("1/4", strategy="uniform")
    assert (bettor.n, bettor.wealth, bettor.p_value) == (0, 1, 1)
    assert bettor.next_bet == pytest.approx((-4 + 4 / 3) / 2)


def test_wealth_past_float64():
    bettor = Bettor(0.5, strategy="uniform")
    bettor.update([1] * 2000)
    assert bettor.log_wealth == pytest.approx(2000 * math.log(2) - math.log(2001))
    assert bettor.wealth == math.inf and 0 < bettor.p_value < 1e-300
    assert bettor.next_bet == pytest.approx(-2 * 2000 / 2002)


@pytest.mark.parametrize("batch", [[1, 1, 2], [1, math.nan], "x", None, np.ones((2, 2))])
def test_a_refused_batch_changes_nothing(batch):
    bettor = Bettor(0.5, strategy="aggregate")
    bettor.update(XS[:500])
    twin = copy.deepcopy(bettor)
    with pytest.raises(InputError):
        bettor.update(batch)
    assert (bettor.n, bettor.p_value, bettor.next_bet) == (twin.n, twin.p_value, twin.next_bet)
    assert np.array_equal(bettor.update(XS), twin.update(XS))


def test_a_reused_buffer_and_a_pickle_keep_the_past():
    bettor, buffer = Bettor(0.5), np.empty(100)
    for piece in XS.reshape(-1, 100):
        buffer[:] = piece
        bettor.update(buffer)
        bettor = pickle.loads(pickle.dumps(bettor))
    assert bettor.log_wealth == pytest.approx(log_wealth_process(XS, 0.5)[-1], abs=1e-9)
