from math import log

import numpy as np
import pytest

import verify

RANDOM = np.random.default_rng(7)
JEFFREYS = verify.Prior("1/(pi*sqrt((lam + 1/m0)*(1/(1 - m0) - lam)))", ["-1/m0", "1/(1 - m0)"])
DATA = {
    "coin": RANDOM.integers(0, 2, 3000).astype(float),
    "rare": (RANDOM.random(3000) < 1e-3).astype(float),
    "constant": np.full(300, 0.3),
    "ones": np.ones(300),
    "single": np.array([0.7]),
    "drifting": np.repeat([0.1, 0.9, 0.5], 60),
}


@pytest.mark.parametrize(
    ("name", "strategy"),
    [*((name, "robbins") for name in DATA), *(("coin", other) for other in ("uniform", "oj", "aggregate", JEFFREYS))],
)
def test_each_end_is_outside_the_true_one_by_under_a_millionth(name, strategy):
    xs = DATA[name]
    lower, upper = verify.confidence_sequence(xs, strategy=strategy, intersect=False)
    for n in np.unique(np.geomspace(1, len(xs), 6).round().astype(int)):
        for end, inward in ((lower[n - 1], 1e-6), (upper[n - 1], -1e-6)):
            assert end in (0, 1) or verify.log_wealth(xs[:n], end, strategy=strategy, digits=15) >= log(20)
            assert verify.log_wealth(xs[:n], end + inward, strategy=strategy, digits=15) < log(20)


def test_the_intersection_agrees_with_the_test_at_every_time():
    xs = DATA["coin"]
    lower, upper = verify.confidence_sequence(xs)
    for m0 in np.linspace(0.05, 0.95, 37):
        rejected = np.maximum.accumulate(verify.log_wealth_process(xs, m0)) >= log(20)
        assert np.array_equal(rejected, (m0 < lower) | (upper < m0))


def test_an_empty_intersection_is_nan_from_then_on():
    lower, upper = verify.confidence_sequence([0] * 100 + [1] * 300)
    empty = np.isnan(lower)
    assert np.array_equal(empty, np.isnan(upper))
    assert 100 < empty.argmax() < 200
    assert empty[empty.argmax() :].all()


def test_the_ends_are_in_the_units_of_the_data():
    xs = DATA["coin"][:200]
    scaled = verify.confidence_sequence(1 + 4 * xs, bounds=(1, 5))
    assert np.allclose(scaled, 1 + 4 * np.array(verify.confidence_sequence(xs)), rtol=0, atol=1e-9)


def test_a_prior_that_hardly_bets_near_the_bounds_keeps_them():
    timid = verify.Prior("1/(2*m0*(1 - m0))", ["-m0*(1 - m0)", "m0*(1 - m0)"])
    assert verify.log_wealth(DATA["coin"], 0.2, strategy=timid) > log(20)
    lower, upper = verify.confidence_sequence(DATA["coin"], strategy=timid, intersect=False)
    assert (lower[-1], upper[-1]) == (0, 1)


def test_coverage_when_stopping_at_the_first_miss():
    random, misses = np.random.default_rng(0), 0
    for _ in range(60):
        lower, upper = verify.confidence_sequence(random.random(60) < 0.3, alpha=0.5, strategy="uniform")
        misses += not np.all((lower <= 0.3) & (0.3 <= upper))
    assert 0 < misses <= 30


@pytest.mark.parametrize(
    "options", [{"alpha": 0}, {"alpha": "x"}, {"bounds": (1, 0)}, {"strategy": "none"}, {"bounds": (0, 0.5)}]
)
def test_bad_input_is_refused(options):
    with pytest.raises(verify.InputError):
        verify.confidence_sequence([0.2, 0.9], **options)


def test_no_data_gives_no_ends():
    assert [len(ends) for ends in verify.confidence_sequence([])] == [0, 0]
