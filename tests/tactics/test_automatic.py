"""Published inequalities, with no hints."""

import json
from pathlib import Path

import pytest

from verify.language.claims import read_claim
from verify.paper import paper
from verify.tactics.algebra import Exhausted, Work
from verify.tactics.attempt import attempt
from verify.tactics.citations import library
from verify.tactics.context import Context
from verify.tactics.polynomials import by_bounds

KNOWN = json.loads((Path(__file__).parents[1] / "inequalities.json").read_text())


@pytest.mark.parametrize("claim", KNOWN, ids=lambda claim: claim["id"])
def test_the_true_are_proved_and_no_trap_is(claim):
    link = attempt(read_claim(paper(), claim["states"], claim["given"]), {}, library(paper()), automatic=True)
    assert (link.gap is None) == claim["true"], link.gap


def test_hypotheses_with_other_exponentials_do_not_crowd_out_the_goal():
    states, *others = (f"ln(1 + x/{k}) <= x/{k} + exp(-{k}*x)" for k in range(30, 24, -1))
    assert attempt(read_claim(paper(), states, "x > 0", *others), {}, library(paper()), automatic=True).gap is None


def test_a_change_of_basis_pays_for_its_degree():
    context = Context().inside(*((">", a, b) for name in "xab" for a, b in ((name, 0), (1, name))))
    x, a, b = (context.value(name).top for name in "xab")
    poly, context.work = 3**30 - (x + a + b) ** 30, Work(50)
    with pytest.raises(Exhausted):
        by_bounds(context, poly, False)
