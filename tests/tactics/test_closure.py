"""Proofs over citations, and the paper's own links."""

import random
from dataclasses import replace
from functools import cache

import pytest
from sympy import Limit, evaluate

from proofs.notation import x
from verify.kernel.closure import Closure
from verify.model.claim import Claim, Play
from verify.model.reasons import Cases
from verify.model.rules import RULES
from verify.paper import paper
from verify.tactics.attempt import attempt
from verify.tactics.citations import Library, library

PAPER = paper()

with evaluate(False):
    FALSE, TRUE = x > 0, x**2 >= 0


def claim(name, states, by, **rest):
    return Claim(f"user/{name}", "", states, by=by, **rest)


def proof(name, *claims):
    known = Library(claims)
    return Closure(known.rules, lambda id_: attempt(known.claims[id_], {}, known)).proof(f"user/{name}")


@cache
def link(id_):
    return attempt(library(PAPER).claims[id_], {}, library(paper()))


@pytest.mark.parametrize("length", [1, 2, 5])
def test_a_circular_citation_is_never_proved(length):
    ring = [claim(k, FALSE, [str((k + 1) % length)]) for k in range(length)]
    known = Library([*ring, claim("outside", FALSE, ["0"])])
    assert not any(attempt(member, {}, known).gap for member in ring)
    closure = Closure(known.rules, lambda id_: attempt(known.claims[id_], {}, known))
    for id_ in [*(member.id for member in ring), "user/outside"]:
        assert closure.proof(id_).gap[1] == "its proof is circular"


def test_a_circle_through_a_case_a_chain_or_a_repair_is_seen():
    assert proof("a", claim("a", FALSE, [Cases(x > 0, [], ["a"])])).gap == ("user/a", "its proof is circular")
    assert proof("a-1", claim("a-1", FALSE, ["a"])).gap == ("user/a-1", "its proof is circular")
    mended = claim("b", FALSE, ["a"], mends=["user/a"])
    assert proof("b", claim("a", TRUE, ()), mended).gap == ("user/b", "its proof is circular")


def test_the_deepest_open_link_is_named():
    claims = claim("top", FALSE, ["middle"]), claim("middle", FALSE, ["bottom"]), claim("bottom", FALSE, ())
    assert proof("top", *claims).gap == ("user/bottom", "x > 0 is left: the sign of x is not known")


@pytest.mark.parametrize(
    "rest", [{"by": None}, {"by": None, "void_by": "user/top"}, {"exists": (x,)}, {"on": Play("tree", "oj")}]
)
def test_a_claim_without_a_checked_proof_supports_nothing(rest):
    cited = replace(claim("cited", TRUE, ()), **rest)
    assert proof("top", claim("top", TRUE, ["cited"]), cited).gap[0] == "user/cited"


def test_a_proof_runs_through_the_repair_and_cannot_use_what_was_printed():
    printed, mended = claim("step", FALSE, ()), claim("mended", TRUE, (), mends=["user/step"])
    found = proof("top", claim("top", TRUE, ["step"]), printed, mended)
    assert (found.gap, found.cited) == (None, {"user/mended"})
    assert proof("top", claim("top", FALSE, ["step"]), printed, mended).gap[0] == "user/top"


def test_citing_what_does_not_exist_is_an_error():
    with pytest.raises(KeyError, match="user/missing"):
        proof("top", claim("top", TRUE, ["missing"]))


def test_every_link_of_the_paper_is_closed_or_repaired_and_every_rule_is_used():
    offered = [id_ for id_, c in PAPER.claims.items() if c.by is not None and not (c.exists or c.states.has(Limit))]
    closure = Closure(library(PAPER).rules, link)
    assert {id_ for id_ in offered if link(id_).gap} <= set(library(PAPER).repairs)
    assert [id_ for id_ in offered if closure.proof(id_).gap and id_ not in library(PAPER).repairs] == []
    assert set().union(*(closure.proof(id_).rules for id_ in offered)) == set(RULES) - {"interval"}


def test_dropping_a_needed_citation_opens_the_link():
    """Nothing but a citation tells the checker how a mixture's wealth compares with anything."""
    regrets = [
        c
        for c in PAPER.claims.values()
        if c.kind == "statement" and c.by and not c.exists and str(c.states.args[0]).startswith("R_")
    ]
    for whole in random.Random(0).sample([c for c in regrets if not link(c.id).gap], 8):
        assert attempt(replace(whole, by=()), {}, library(PAPER)).gap
    shape = PAPER.claims["robbins-prior/radial-positive"]
    assert (link(shape.id).gap, len(shape.by)) == (None, 1)
    assert "the sign of" in attempt(replace(shape, by=()), {}, library(PAPER)).gap
