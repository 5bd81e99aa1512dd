"""Published inequalities, with no hints."""

import json
from pathlib import Path

import pytest

from verify.language.claims import read_claim
from verify.paper import paper
from verify.tactics.attempt import attempt
from verify.tactics.citations import library

KNOWN = json.loads((Path(__file__).parents[1] / "inequalities.json").read_text())


@pytest.mark.parametrize("claim", KNOWN, ids=lambda claim: claim["id"])
def test_the_true_are_proved_and_no_trap_is(claim):
    link = attempt(read_claim(paper(), claim["states"], claim["given"]), {}, library(paper()), automatic=True)
    assert (link.gap is None) == claim["true"], link.gap
