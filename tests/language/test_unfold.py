import pytest

from verify import InputError, check_claim


@pytest.mark.parametrize(
    "claim",
    [
        "integral(x**(-2*n), x, -1, 1) < 0",
        "integral(2**(x + (1 if x > 0 else 0)), x, -1, 1) > 0",
        "integral(integral(W(lam), lam, 0, x), x, 0, 1) > 0",
        "integral(lnW_aggregate, s0, 0, 1) > 0",
        "df(y) <= 0",
    ],
)
def test_what_has_no_safe_closed_form_is_refused(claim):
    with pytest.raises(InputError):
        check_claim(claim, effort="quick")


@pytest.mark.parametrize(
    "claim", ["integral((1 - x)**n, x, 0, 1) == 1/(n + 1)", "integral(2**(3*x), x, 0, 1) == 7/(3*log(2))"]
)
def test_the_closed_forms_are_right(claim):
    assert check_claim(claim, effort="quick").verdict == "holds"
