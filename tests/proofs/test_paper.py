"""The catalogue is well formed, and stays as printed."""

import pytest
from sympy import E, Rational, evaluate, true

from proofs.notation import S, V, alpha, m0
from proofs.shorthand import LEVEL
from proofs.theorem_e1 import oj_constants
from verify.language.text import text
from verify.language.unfold import unfold
from verify.model.claim import Claim
from verify.paper import paper
from verify.tactics.citations import library

PAPER = paper()


def value(expr, level):
    return float(unfold(expr, {}).doit().subs({m0: Rational(1, 2), alpha: E**-level}))


def test_ids_are_unique():
    assert len(PAPER.claims) == sum(len(result.claims) for result in PAPER.results.values())


def test_every_reference_is_to_a_claim():
    claims = PAPER.claims
    for claim in claims.values():
        assert set(library(PAPER).uses(claim)) <= set(library(PAPER).claims)
        assert {*claim.mends, claim.void_by} - {None} <= set(claims)
        assert bool(claim.mends) == (claim.kind == "repair")


@pytest.mark.parametrize(
    ("id_", "printed"),
    [
        ("B.9/quadratic", "lnW_star_oj >= S**2/(bernstein_linear*abs(S) + bernstein_variance*V)"),
        ("B.6/variance", "V <= drift_threshold*lam_star**2"),
        ("B.4/lower", "V/abs(S) <= abs(lam_star)"),
        ("B.4/drift-left-2", "total(y**2/max(1, 1 - lam_star*y)**2)/m0 >= V*m0**2/m0"),
    ],
)
def test_nothing_is_simplified(id_, printed):
    assert text(PAPER.claims[id_].states) == printed


@pytest.mark.parametrize("hypothesis", [S == 0, true])
def test_a_collapsed_hypothesis_is_refused(hypothesis):
    with pytest.raises(ValueError, match="collapsed"):
        Claim("mine", "", V >= 0, [hypothesis])


def test_a_float_is_refused():
    with pytest.raises(ValueError, match="Rational"):
        Claim("mine", "", V >= 6.6)


@pytest.mark.parametrize("level", [1, 30])
def test_the_explicit_constants_have_their_known_values(level):
    K = next(name for name in PAPER.claims["4.1/ville-mended"].states.free_symbols if name.name == "K_alpha")
    assert value(K, level) == pytest.approx(level + 14.602, abs=1e-3)
    with evaluate(False):
        constants = oj_constants(LEVEL)
    found = [value(constant, level) for constant in constants]
    assert found == pytest.approx([8.344, level / 3 + 6.322, level + 7.516], abs=1e-3)
