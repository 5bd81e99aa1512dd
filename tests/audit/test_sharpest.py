import json
from fractions import Fraction
from math import e, log

import pytest

import verify
from verify.audit.threshold import simplest


@pytest.mark.parametrize(
    ("states", "given", "best", "sharper", "within"),
    [
        ("x*(1 - x) <= C", "", 1 / 4, "smaller", 1e-6),
        ("ln(x) <= C*x", "x > 0", 1 / e, "smaller", 1e-6),
        ("ln(1 + x) >= x - x**2", "x >= -C", 0.6838026, "larger", 1e-6),
        ("exp(x) >= x**C", "x >= 1", e, "larger", 1e-5),
        ("exp(x) >= 1 + x + C*x**2", "x > 0", 1 / 2, "larger", 1e-3),
        ("R_robbins <= ln(n + 1) + C", "", log(2 * log(6.6 * e) * log(log(6.6 * e))), "smaller", 1e-3),
    ],
)
def test_the_best_constant_is_bracketed(states, given, best, sharper, within):
    found = verify.sharpest("C", states, given, effort="quick")
    low, high = sorted(map(float, (found.refuted, found.holds)))
    assert found.sharper == sharper == ("smaller" if low == float(found.refuted) else "larger")
    assert best - within <= low <= high <= best + within
    assert low - 1e-7 <= best <= high + 1e-7


def test_the_witness_refutes_and_the_proved_value_is_proved(tmp_path):
    found = verify.sharpest("C", "x*(1 - x) <= C", effort="quick")
    assert found.guess == "1/4"
    witness = {"m0": "1/2", "path": {}, "params": found.witness.params}
    (file := tmp_path / "w.json").write_text(
        json.dumps({"format": 1, "states": f"x*(1 - x) <= {found.refuted}", "witness": witness})
    )
    assert verify.replay(file).verdict == "violated"
    assert verify.check_claim(f"x*(1 - x) <= {found.proved}").verdict == "proved"


@pytest.mark.parametrize(
    ("states", "says"), [("x**2 <= C", "No value works"), ("x**2 + C**2 >= 0", "Every value works")]
)
def test_a_claim_with_no_best_value_says_so(states, says):
    found = verify.sharpest("C", states, effort="quick")
    assert found.note.startswith(says)
    assert found.holds is found.proved is None


def test_a_constant_that_is_not_in_the_claim_is_refused():
    with pytest.raises(verify.InputError, match="does not depend on C"):
        verify.sharpest("C", "V <= n")


def test_simplest():
    assert simplest(Fraction(133, 100), Fraction(134, 100)) == Fraction(4, 3)
    assert simplest(Fraction(-26, 100), Fraction(-24, 100)) == Fraction(-1, 4)
