import pickle
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest

from verify.errors import InputError
from verify.wealth.path import Path, exact


@pytest.mark.parametrize(
    ("given", "value"),
    [
        ("0.1", F(1, 10)),
        (" 1/3 ", F(1, 3)),
        ("25e-2", F(1, 4)),
        (0.1, F(3602879701896397, 2**55)),
        (Decimal("0.1"), F(1, 10)),
        (np.float32(0.1), F(13421773, 2**27)),
        (np.uint8(200), F(200)),
        (np.True_, F(1)),
        (np.array(0.5), F(1, 2)),
        (mpmath.mpf(-0.375), F(-3, 8)),
        (mpmath.mpf(0), F(0)),
    ],
)
def test_numbers_are_read_exactly(given, value):
    assert exact(given) == value
    assert type(exact(given).numerator) is int


@pytest.mark.parametrize(
    "given",
    [float("nan"), np.inf, mpmath.inf, mpmath.nan, Decimal("NaN"), "nan", "", "1/0", "1+1", b"1", None, 1j, [1]],
    ids=repr,
)
def test_what_is_no_finite_number_is_refused(given):
    with pytest.raises(InputError, match="m0 must be a finite number"):
        exact(given, "m0")


@pytest.mark.parametrize(
    "given",
    ["1e999999999", "1E-999_999_999", Decimal("1e999999999"), "1" * 10**6, mpmath.ldexp(1, -(10**12))],
    ids=range(5),
)
def test_numbers_too_long_to_write_out_are_refused(given):
    with pytest.raises(InputError, match="at most 4000 digits") as caught:
        exact(given)
    assert len(str(caught.value)) < 200


def test_equal_values_merge_and_sums_are_exact():
    path = Path.of("1/3", {1: 2, "0.5": 1, 0.5: "2", F(1, 3): 4.0, "1/7": 0, 0: 10**60})
    assert path.counts == ((0, 10**60), (F(1, 3), 4), (F(1, 2), 3), (1, 2))
    assert (path.n, path.S, path.V) == (10**60 + 9, F(11, 6) - F(10**60, 3), F(35, 36) + F(10**60, 9))


def test_bounds_rescale_the_values_and_m0():
    assert Path.of(0, {-1: 1, 2: 3, 3: 1}, (-1, 3)) == Path.of("1/4", {0: 1, "3/4": 3, 1: 1})


def test_a_path_is_a_key_and_crosses_processes():
    path = Path.of("1/2", {1: 2, 0: 1})
    assert F(1, 2) == path.S
    assert {path: "found"}[pickle.loads(pickle.dumps(path))] == "found"
