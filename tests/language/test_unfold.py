import pytest

from verify import InputError, check_claim


@pytest.mark.parametrize(
    ("claim", "allowed"),
    [
        ("integral(x**(-2*n), x, -1, 1) < 0", ("inconclusive", "untested")),
        ("integral(2**(x + (1 if x > 0 else 0)), x, -1, 1) > 3.6", ("holds", "proved")),  # 2.5/ln 2 = 3.607
        ("integral(2**(x + (1 if x > 0 else 0)), x, -1, 1) > 3.61", ("violated",)),
        ("integral(integral(W(lam), lam, 0, x), x, 0, 1) < 0", ("inconclusive", "untested", "violated")),
        ("integral(lnW_aggregate, s0, 0, 1) > 0", ("inconclusive", "violated")),
    ],
)
def test_an_integral_without_a_closed_form_is_never_given_a_wrong_one(claim, allowed):
    assert check_claim(claim, effort="quick").verdict in allowed


def test_an_observation_cannot_fall_under_a_sum():
    with pytest.raises(InputError):
        check_claim("df(y) <= 0", effort="quick")


@pytest.mark.parametrize(
    "claim", ["integral((1 - x)**n, x, 0, 1) == 1/(n + 1)", "integral(2**(3*x), x, 0, 1) == 7/(3*log(2))"]
)
def test_the_closed_forms_are_right(claim):
    assert check_claim(claim, effort="quick").verdict == "proved"
