"""What the audit finds in the paper. The expected verdicts come from two separate model-made readings of it."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from msgspec import structs
from sympy import E, Eq, Limit, Rational, evaluate, log, oo

from proofs.notation import alpha, t, x
from verify import run_audit
from verify.audit.conclude import cited, conclude, unreachable
from verify.audit.examine import examine
from verify.audit.files import read_report
from verify.kernel.closure import Attempt
from verify.language.claims import read_settings
from verify.paper import paper

PAPER = paper()

FINDINGS = {
    id_: (verdict, grade)
    for verdict, grade, ids in (
        ("violated", "false claim", "section-5/suboptimal"),
        ("violated", "needs mending", "4.1/ville 5.1/ville 5.1/second-ville E.1/ville E.4/ville"),
        ("violated", "gap in a proof", "E.2/share-1 E.2/divided-1 E.2/divided-2"),
        ("violated", "misprint", "uniform-mixture/unit-wealth appendix-D/regret B.5/best-6 B.6/weight B.7/far-2"),
        ("violated", "degenerate case", "section-5/no-path B.8/form"),
        ("undefined", "degenerate case", "4.1/branch-3 E.1/branch-3 B.3/lower B.3/upper B.3/floor"),
        ("undefined", "degenerate case", "B.7/bet B.7/regret B.9/quadratic"),
    )
    for id_ in ids.split()
}


def outcome(id_, **values):
    settings = read_settings(PAPER, values)
    return conclude(PAPER, [examine(PAPER, PAPER.claims[id_], settings, 1, "quick")], settings)[0]


@pytest.mark.parametrize("id_", FINDINGS)
def test_each_error_is_found_with_a_witness_and_a_repair(id_):
    found = outcome(id_)
    assert (found.verdict, found.grade) == FINDINGS[id_]
    assert found.witness and found.repairs


def test_the_baseline_has_these_findings_and_no_open_claim():
    baseline = read_report(Path(__file__).parents[2] / "reports" / "baseline.json", PAPER.source)
    reachable = {id_ for id_, claim in PAPER.claims.items() if not claim.void_by}
    assert {claim.id for claim in baseline.claims} == reachable
    assert {claim.id for claim in baseline.claims if claim.verdict not in ("proved", "holds")} == set(FINDINGS)
    lemmas = [claim for claim in baseline.claims if claim.result.startswith("B.") and claim.kind == "statement"]
    by_id = {claim.id: claim for claim in baseline.claims}
    lemmas = [by_id[claim.repairs[0]] if claim.repairs else claim for claim in lemmas]
    assert all(claim.verdict == "proved" and claim.cases >= 10_000 and claim.decided >= 10 for claim in lemmas)


def test_equation_3_starts_from_16_and_others_rest_on_it():
    found = outcome("uniform-mixture/unit-wealth")
    assert (found.witness.m0, Fraction(found.witness.left)) == ("1/2", 16)
    assert {"3.1", "remark-2", "5.1"} <= set(found.affects)


def test_a_true_lemma_is_proved_through_the_repair_of_its_false_step():
    verdicts = {claim.id: claim for claim in run_audit("E.2", effort="quick", jobs=1).claims}
    assert verdicts["E.2/bound"].verdict == "proved"
    assert "E.2/divided-1-mended" in verdicts["E.2/bound"].through
    assert verdicts["E.2/divided-1"].affects == ["5.1", "E.3", "E.4"]


def test_a_smaller_prior_scale_breaks_monotonicity_and_opens_what_rests_on_it():
    assert outcome("robbins-prior/radial-positive", prior_scale="6*e").verdict == "violated"
    lemma = outcome("B.1/regret", prior_scale="6*e")
    assert lemma.verdict == "holds"
    assert lemma.open_link.startswith("robbins-prior/scale")
    assert outcome("B.9/quadratic-mended", prior_scale="6*e").verdict == "proved"


def test_a_proof_and_a_counterexample_together_are_inconclusive():
    lemma, citing = (
        examine(PAPER, PAPER.claims[id_], {}, 0, "quick") for id_ in ("B.9/quadratic-mended", "3.1/sandwich")
    )
    concluded = conclude(PAPER, [structs.replace(lemma, verdict="violated"), citing], {})
    assert [outcome.verdict for outcome in concluded] == ["inconclusive", "holds"]


def test_constants_are_not_refuted_through_an_open_link():
    claim = PAPER.claims["4.1/ville"]
    refuted = examine(PAPER, claim, {}, 0, "quick")
    assert conclude(PAPER, [refuted], {})[0].verdict == "violated"
    for id_ in cited(PAPER, claim.id):
        links = {other: Attempt(None, cited=tuple(cited(PAPER, other))) for other in cited(PAPER, claim.id)}
        withdrawn = conclude(PAPER, [refuted], {}, links | {id_: Attempt("open")})[0]
        assert (withdrawn.verdict, withdrawn.witness, withdrawn.states) == ("inconclusive", None, refuted.states)


def test_a_wrong_limit_is_violated():
    claim = PAPER.claims["3.1/vanishes"]
    with evaluate(False):
        wrong = replace(claim, states=Eq(claim.states.lhs, 1))
    assert examine(PAPER, wrong, {}, 0, "quick").verdict == "violated"


@pytest.mark.parametrize(("value", "wrong"), [(oo, "violated"), (-oo, "holds")])
def test_a_limit_whose_sign_sympy_mistakes_gets_no_wrong_verdict(value, wrong):
    with evaluate(False):
        tiny = E * Rational(1, 10**20)
        claim = replace(PAPER.claims["3.1/vanishes"], states=Eq(Limit((log(1 + tiny) - tiny / 2) * x, x, oo), value))
    assert examine(PAPER, claim, {}, 0, "standard").verdict != wrong


@pytest.mark.parametrize(
    "change",
    [
        {"towards": Rational(99, 100)},  # V stays above e - 1
        {"params": {alpha: Rational(999, 1000)}, "runs": [(1, 1)] * 3 + [(0, 1)] * 3 + [(t, 1)]},  # off the event
    ],
)
def test_constants_are_not_refuted_by_a_family_that_does_not_refute_them(change):
    claim = PAPER.claims["4.1/ville"]
    assert examine(PAPER, replace(claim, on=replace(claim.on, **change)), {}, 0, "quick").verdict == "inconclusive"


def test_a_case_is_called_empty_only_if_the_claim_named_empties_it():
    claim = PAPER.claims["B.7/case-1"]
    assert unreachable(PAPER, claim, {})
    assert not unreachable(PAPER, replace(claim, void_by="B.7/setting"), {})
    assert not unreachable(PAPER, replace(claim, given=claim.given[:-1]), {})


def test_the_first_case_of_e2_is_strict():
    assert Fraction(outcome("E.2/share-1").witness.params["lam"]) < -1
