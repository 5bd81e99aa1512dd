"""The expected values are derived by hand, from the links that bind."""

from math import log, sqrt

import pytest

from verify.audit.constants import constant_row
from verify.language.claims import read_settings
from verify.paper import paper

PAPER = paper()


@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("uniform_offset", 0),
        ("bet_curvature", 32.5 - 12.5 * sqrt(5)),
        ("bernstein_linear", 4 / 3),
        ("oj_inner_offset", 4.25 + log(2)),
        ("oj_edge_offset", 1 / (4 * (1 - log(2)))),
        ("oj_drift_factor", sqrt(34 / 15) / 0.6),
        ("oj_far_factor", 6),
    ],
)
def test_the_supported_value_is_the_sharp_one_rounded_safely(name, best):
    row = constant_row(PAPER, name, {}, 0, search=False)
    found = float(read_settings(PAPER, {name: row.supported}).get(name, best))
    assert best - 1e-12 <= found <= best + 1e-3
    assert row.binds


def test_the_prior_scale_has_its_threshold():
    row = constant_row(PAPER, "prior_scale", {}, 0, search=True)
    assert (row.supported, row.refuted) == ("6.597110154461*e", "6.59711015446*e")


def test_a_value_that_breaks_the_proof_supports_nothing():
    assert (
        constant_row(PAPER, "bet_curvature", read_settings(PAPER, {"bet_curvature": "4"}), 0, search=False).supported
        is None
    )
