from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaln
from sklearn.datasets import load_breast_cancer

from verify import InputError, log_wealth, log_wealth_process
from verify.data import mixture
from verify.paper import notation

STRATEGIES = list(notation().strategies)

RANDOM = np.random.default_rng(0)
TINY = Fraction(1, 10**12)
PATHS = {
    "coin": (RANDOM.random(20_000) < 0.5, 0.5),
    "drift": (RANDOM.random(20_000) < 0.6, "1/3"),
    "sorted": (np.sort(RANDOM.integers(0, 41, 20_000)) / 40, 0.5),
    "continuous": (np.sort(RANDOM.beta(0.3, 0.3, 300)), 0.45),
    "ones, then zeros": (np.repeat([1, 0], 2000), 0.5),
    "far and back twice": (np.repeat([0.9, 0.1, 0.9, 0.1], [20_000, 40_000, 40_000, 20_000]), 0.5),
    "quiet, then wild": (np.repeat([0.5, 0.500001, 1, 0], [500, 5000, 20, 20]), 0.5),
    "all m0": (np.full(1000, 0.25), 0.25),
    "a hair from m0": (np.repeat([np.nextafter(0.1, 0), 0.1 + 1e-9], 3000), "0.1"),
    "one zero after ones": (np.repeat([1, 0, 1], [100_000, 1, 40]), 0.5),
    "m0 near 0": (np.repeat([0, 1, 0, 1e-12, 1], [5000, 1, 3000, 50, 300]), TINY),
    "m0 near 1": (np.repeat([1, 1 - 2e-12, 0, 1 - 1e-13], [3000, 3000, 40, 3000]), 1 - TINY),
    "m0 very near 0": (np.repeat([1, 0, 1e-40], [30, 3000, 30]), 1e-40),
}


def assert_accurate(logs, xs, m0, times, **options):
    for n in times:
        values, counts = np.unique(xs[:n], return_counts=True)
        exact = float(log_wealth(dict(zip(values.tolist(), counts.tolist(), strict=True)), m0, digits=15, **options))
        assert abs(logs[n - 1] - exact) <= 1e-8 + 1e-12 * abs(exact), n


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("name", PATHS)
def test_prefixes_agree_with_mpmath(name, strategy):
    xs, m0 = PATHS[name]
    logs = log_wealth_process(xs, m0, strategy=strategy)
    assert logs.shape == xs.shape and logs.dtype == np.float64
    changes = np.flatnonzero(np.diff(xs))[:4] + 1
    times = {1, 2, 33, *np.linspace(3, len(xs), 6).astype(int), *changes, *(changes + 1), *(changes + 17)}
    assert_accurate(logs, xs, m0, [n for n in times if n <= len(xs)], strategy=strategy)


@pytest.mark.parametrize("runs", [(2000, 2000), (30_000, 1), (16, 16) * 200, (5000, 10_000, 10_000, 5000)])
@pytest.mark.parametrize("m0", [0.5, 0.03, 1e-12])
def test_every_prefix_agrees_with_the_beta_function(runs, m0):
    xs = np.repeat(np.resize([1, 0], len(runs)), runs)
    ones, zeros = np.cumsum(xs), np.cumsum(1 - xs)
    exact = betaln(ones + 1, zeros + 1) - ones * np.log(m0) - zeros * np.log1p(-m0)
    np.testing.assert_allclose(log_wealth_process(xs, m0, strategy="uniform"), exact, rtol=1e-12, atol=1e-8)


@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(1, 400)), min_size=1, max_size=5),
    st.floats(1e-12, 1 - 1e-12),
    st.sampled_from(STRATEGIES),
)
def test_any_runs_agree_with_mpmath(runs, m0, strategy):
    xs = np.repeat(*zip(*runs, strict=True))
    logs = log_wealth_process(xs, m0, strategy=strategy, s0=0.2)
    assert_accurate(logs, xs, m0, {len(xs), len(xs) // 2 + 1}, strategy=strategy, s0=0.2)


def test_order_does_not_change_the_last_wealth_of_continuous_data():
    xs = np.random.default_rng(1).beta(0.5, 0.5, 100_000)
    ends = [log_wealth_process(path, 0.5)[-1] for path in (xs, np.sort(xs), np.sort(xs)[::-1])]
    assert np.ptp(ends) < 1e-9


def test_grids_are_laid_far_less_often_than_data_arrives(monkeypatch):
    laid, grid = [], mixture.Grid
    monkeypatch.setattr(mixture, "Grid", lambda *parts, **rest: laid.append(len(parts[2])) or grid(*parts, **rest))
    log_wealth_process(np.sort(np.random.default_rng(2).random(300_000)), 0.5)
    assert len(laid) < 150 and max(laid) < 700


@pytest.mark.parametrize(
    "xs",
    [
        (1, 0.25, 0, 1),
        ["1", "1/4", Fraction(0), True],
        iter([1, 0.25, 0, 1]),
        np.array([1, 0.25, 0, 1], np.float32),
        pd.Series([1, 0.25, 0, 1], index=[9, 3, 5, 0]),
        pd.Series([1, 0.25, 0, 1], dtype="Float64"),
    ],
)
def test_kinds_of_sequence(xs):
    assert_accurate(log_wealth_process(xs, 0.3), np.array([1, 0.25, 0, 1]), 0.3, range(1, 5))


@pytest.mark.parametrize(("low", "width"), [(-10, 40), (10**20, 4), (0, 4 * 10**400)])
def test_bounds_rescale(low, width):
    quarters = [4, 1, 0, 4, 3]
    logs = log_wealth_process([low + k * width // 4 for k in quarters], low + width // 4, bounds=(low, low + width))
    assert_accurate(logs, np.array(quarters) / 4, 0.25, range(1, 6))


def test_no_data_gives_no_wealth():
    assert log_wealth_process([], 0.5).shape == (0,)


@pytest.mark.parametrize(
    ("xs", "options", "message"),
    [
        ([0.5, np.nan], {}, "observation 2 .* not nan"),
        ([0.5, None], {}, "observation 2"),
        (pd.Series([1, None], dtype="Int64"), {}, "observation 2"),
        (np.ma.array([0.5, 0.5], mask=[0, 1]), {}, "observation 2 is masked"),
        ([0, 1, np.nextafter(1, 2)], {}, r"observation 3 is 1.0000000000000002, outside the bounds \[0, 1\]"),
        ([0.9], {"bounds": (0, "0.9")}, "outside"),  # the float is a little more than nine tenths
        ([1j], {}, "observation 1"),
        ([[0, 1], [1, 0]], {}, "observation 1"),
        (pd.DataFrame({0: [1], 1: [1]}), {}, "one-dimensional"),
        ({1: 3}, {}, "time order"),
        ("0101", {}, "time order"),
        ([1], {"bounds": (0.5, 1)}, "strictly between"),
        ([1], {"bounds": (0, 10**200)}, "away from each bound"),
        ([1], {"strategy": "best"}, "unknown strategy"),
        ([1], {"s0": 1}, "s0"),
    ],
)
def test_bad_input_is_named(xs, options, message):
    with pytest.raises(InputError, match=message):
        log_wealth_process(xs, 0.5, **options)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_false_rejections_stay_below_the_level(strategy):
    paths = np.random.default_rng(3).random((200, 300)) < 0.3
    peaks = np.array([log_wealth_process(xs, "0.3", strategy=strategy).max() for xs in paths])
    for alpha in (0.05, 0.5):
        assert np.mean(peaks >= -np.log(alpha)) <= alpha
    assert np.any(peaks >= np.log(2))
    assert log_wealth_process(paths.ravel()[:3000], "0.4", strategy=strategy).max() > np.log(20)


def test_breast_cancer_labels_reject_their_own_mean_only_in_file_order():
    # Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian, from scikit-learn.
    labels = load_breast_cancer().target
    m0 = Fraction(int(labels.sum()), len(labels))
    for strategy in STRATEGIES:
        logs = log_wealth_process(labels, m0, strategy=strategy)
        assert logs[:14].max() > np.log(20)
        assert_accurate(logs, labels, m0, [14, 569], strategy=strategy)
    assert log_wealth_process(np.random.default_rng(0).permutation(labels), m0).max() < np.log(20)


@pytest.mark.parametrize("function", [log_wealth, log_wealth_process])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_float_just_beyond_a_decimal_bound_is_explained(function, kind):
    with pytest.raises(InputError, match=r"binary float|0\.2000000029"):
        function(np.array([0.15, 0.2], kind), "0.16", bounds=("0.1", "0.2"))
