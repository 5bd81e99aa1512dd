import json
import pathlib
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import mpmath
import numpy as np
import pandas as pd
import pytest

from verify import Bettor, InputError, best_bet, kl_inf, log_wealth, regret
from verify.paper import notation

STRATEGIES = list(notation().strategies)

REFERENCE = json.loads(pathlib.Path(__file__).with_name("reference_values.json").read_text())
mp = mpmath.MPContext()
mp.dps = 350


def close(value, expected, digits=30, relative=True):
    expected = mp.mpf(expected)
    return abs(expected - value) <= mp.mpf(10) ** -digits * (max(1, abs(expected)) if relative else 1)


@pytest.mark.parametrize("row", REFERENCE, ids=range(len(REFERENCE)))
def test_reference_values(row):
    data, m0 = row["path"], row["m0"]
    for strategy in STRATEGIES:
        for digits in (15, 30, 38):
            assert close(log_wealth(data, m0, strategy=strategy, digits=digits), row[f"lnW_{strategy}"], digits)
    assert abs(mp.mpf(row["lam_star"]) - best_bet(data, m0)) <= abs(mp.mpf(row["lam_star"])) * 1e-30
    assert close(sum(map(int, data.values())) * mp.mpf(kl_inf(data, m0)), row["lnW_star"])
    for restricted, star in ((False, "lnW_star"), (True, "lnW_star_oj")):
        for strategy in ("oj", "aggregate"):
            lost = regret(data, m0, strategy=strategy, restricted=restricted)
            assert close(mp.mpf(row[f"lnW_{strategy}"]) + lost, row[star])


@pytest.mark.parametrize("digits", [15, 30, 200])
@pytest.mark.parametrize("m0", [F(1, 2), F(1, 10**12), 1 - F(1, 10**12)], ids=str)
@pytest.mark.parametrize(
    ("ones", "zeros"), [(1, 0), (7, 2), (6000, 4000), (1, 10**100), (10**88, 10**100), (10**100, 10**100 + 10**50)]
)
def test_the_uniform_mixture_is_a_beta_function(ones, zeros, m0, digits):
    data, n, mean = {1: ones, 0: zeros}, ones + zeros, mp.mpf(m0.numerator) / m0.denominator
    log_beta = mp.loggamma(ones + 1) + mp.loggamma(zeros + 1) - mp.loggamma(n + 2)
    expected = log_beta - ones * mp.log(mean) - zeros * mp.log(1 - mean)
    assert close(log_wealth(data, m0, strategy="uniform", digits=digits), expected, digits)
    best = sum(count * mp.log(mp.mpf(count) / n) for count in (ones, zeros) if count)
    assert close(regret(data, m0, strategy="uniform", digits=digits), best - log_beta, digits, relative=False)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_wealth_starts_at_one_and_stays_there_while_nothing_moves(strategy):
    assert log_wealth([], "1/3", strategy=strategy) == log_wealth({"1/3": 10**50}, "1/3", strategy=strategy) == 0


@pytest.mark.parametrize("s0", ["1/10", "1e-60"])
def test_the_aggregate_mixes_two_wealths(s0):
    data = {1: 300, 0: 10}
    uniform, oj = (mp.exp(log_wealth(data, "0.4", strategy=name)) for name in ("uniform", "oj"))
    expected = mp.log(mp.mpf(s0) * uniform + (1 - mp.mpf(s0)) * oj)
    assert close(log_wealth(data, "0.4", strategy="aggregate", s0=s0), expected)


def test_a_tiny_kl_inf_keeps_its_digits():
    p = mp.mpf(10**100 + 1) / (2 * 10**100 + 1)
    expected = p * mp.log(2 * p) + (1 - p) * mp.log(2 - 2 * p)
    assert close(mp.mpf(kl_inf({1: 10**100 + 1, 0: 10**100}, "1/2")) / expected, 1)


@pytest.mark.parametrize(
    "data",
    [
        (1, "1/4", F(1), 0.0),
        iter([1, 0.25, 1, 0]),
        np.array([1, 0.25, 1, 0], dtype=np.float32),
        [np.int8(1), np.float16(0.25), np.True_, np.float64(0)],
        pd.Series([1, 0.25, 1, 0], index=[0.5, 0.6, 0.7, 0.8]),
        {np.float64(1): np.int64(2), "0.25": 1, 0: 1.0, 0.5: 0},
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_container_gives_the_same_wealth(data):
    assert close(log_wealth(data, np.float32(0.25)), REFERENCE[2]["lnW_robbins"])


@pytest.mark.parametrize("function", [log_wealth, regret, kl_inf])
def test_other_bounds_are_rescaled(function):
    assert function([-10, 30, 30, 5], 0, bounds=(-10, 30)) == function([0, 1, 1, "3/8"], "1/4")


@pytest.mark.parametrize(("low", "high"), [(F(-10), F(30)), (F(1, 3), F(3, 7)), (F(0), F(10**400))])
def test_the_best_bet_is_in_the_datas_units(low, high):
    m0, width = low + (high - low) / 4, high - low

    def bet(data, **options):
        with mpmath.workdps(3):
            found = best_bet(data, m0, bounds=(low, high), digits=60, **options)
        return mp.mpf(found) * width.numerator / width.denominator

    # Remark 4: the bets end at -1/(m0 - low) and 1/(high - m0).
    assert close(bet([high]), -4, 60)
    assert close(bet([low]), mp.mpf(4) / 3, 60)
    assert close(bet([high], restricted=True), -1, 60)
    assert close(bet({low: 2, high: 3}), mp.mpf(-28) / 15, 60)
    assert bet([m0]) == 0


def test_the_next_bet_tends_to_the_best_bet():
    data, bettor = [5, 4, 1, 5] * 2000, Bettor(3, bounds=(1, 5))
    bettor.update(data)
    assert bettor.next_bet == pytest.approx(float(best_bet(data, 3, bounds=(1, 5))), rel=0.01)


def test_the_callers_precision_is_neither_read_nor_changed():
    values = []
    for dps in (3, 15, 300):
        with mpmath.workdps(dps), np.errstate(all="raise"):
            data = {1: 10**20, "0.3": 5, 0: 10**20}
            values.append([f(data, "0.5", digits=41) for f in (log_wealth, regret, best_bet, kl_inf)])
            values[-1].append(log_wealth(data, "0.5", strategy="aggregate", digits=41))
            assert mpmath.mp.dps == dps
    assert values[0] == values[1] == values[2] == pickle.loads(pickle.dumps(values[0]))
    assert {type(value) for value in values[0]} == {mpmath.mpf}


def test_threads_at_different_precisions():
    def wealth(digits):
        return log_wealth({1: 420, 0: 380}, "1/2", strategy="aggregate", digits=digits)

    interval, precisions = sys.getswitchinterval(), [16, 90, 17, 75, 18, 60, 19, 45]
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            values = list(pool.map(wealth, precisions))
    finally:
        sys.setswitchinterval(interval)
    expected = wealth(120)
    assert all(close(value, expected, digits) for value, digits in zip(values, precisions, strict=True))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": [0.5, float("nan")]}, "finite number.*nan"),
        ({"data": pd.Series([1, None], dtype="Int64")}, "finite number"),
        ({"data": np.ma.masked_equal([0, 1], 1)}, "finite number"),
        ({"data": [1.5]}, "1.5 is outside the bounds"),
        ({"data": ["-1e-30"]}, "outside the bounds"),
        ({"data": ["1e999999999"]}, "at most 4000 digits"),
        ({"data": {1: -1}}, "count of 1 must be a whole number"),
        ({"data": {1: 2.5}}, "count of 1 must be a whole number"),
        ({"data": {1: 10**5000}}, r"at most 10\^120 observations"),
        ({"data": "0101"}, "flat sequence"),
        ({"data": 0.5}, "flat sequence"),
        ({"data": {0, 1}}, "flat sequence"),
        ({"data": [[0, 1]]}, "flat sequence"),
        ({"data": np.zeros((2, 2))}, "flat sequence"),
        ({"data": pd.DataFrame({0: [1], 1: [1]})}, "flat sequence"),
        ({"m0": 0}, "m0 must be strictly between 0 and 1"),
        ({"m0": 1}, "m0 must be strictly between 0 and 1"),
        ({"m0": "half"}, "m0 must be a finite number"),
        ({"m0": "1e-301"}, r"m0 must be at least 10\^-300"),
        ({"bounds": (1, 0)}, "must be below"),
        ({"bounds": (0, np.inf)}, "upper bound must be a finite number"),
        ({"bounds": "01"}, "must be a pair"),
        ({"bounds": {0, 1}}, "must be a pair"),
        ({"digits": 14}, "from 15 to 200"),
        ({"digits": 201}, "from 15 to 200"),
        ({"digits": 30.5}, "from 15 to 200"),
        ({"strategy": "kelly"}, "unknown strategy 'kelly'"),
        ({"s0": 1}, "s0 must be strictly between"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        log_wealth(**{"data": [0, 1], "m0": 0.5} | change)


def test_kl_inf_needs_data():
    with pytest.raises(InputError, match="at least one observation"):
        kl_inf([], 0.5)
