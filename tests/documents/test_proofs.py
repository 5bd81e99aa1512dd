"""Proofs that users write: steps, and each kind of reason."""

from pathlib import Path

import pytest

import verify
from verify import InputError
from verify.language.claims import read_claim
from verify.language.document import read_document
from verify.paper import paper
from verify.tactics.attempt import attempt, closure
from verify.tactics.citations import library


def audited(folder, *claims):
    (folder / "d.toml").write_text("".join(f"[[claim]]\n{claim}\n" for claim in claims))
    return {
        outcome.id: outcome for outcome in verify.run_audit(claims=folder / "d.toml", effort="quick", jobs=1).claims
    }


def test_the_sharper_lemma_is_proved_step_by_step():
    report = verify.run_audit(claims=Path(__file__).parents[2] / "examples/sharper_b9.toml", effort="quick", jobs=1)
    assert {outcome.verdict for outcome in report.claims} == {"proved"}


def test_a_false_step_under_a_true_claim_has_a_witness_and_proves_nothing(tmp_path):
    found = audited(tmp_path, 'id = "a"\nstates = "x**2 + 1 > x"\nsteps = ["x**2 >= x"]')
    assert (found["a"].verdict, found["a/step-1"].verdict) == ("holds", "violated")
    assert found["a/step-1"].witness.params
    assert found["a"].open_link == "a/step-1: it is violated"


def test_claims_that_use_each_other_are_not_proved(tmp_path):
    claim = 'id = "{}"\nstates = "x**2*z**4 + x**4*z**2 + 1 >= 3*x**2*z**2"\nuses = ["{}"]'
    assert {outcome.verdict for outcome in audited(tmp_path, claim.format(*"ab"), claim.format(*"ba")).values()} == {
        "holds"
    }


@pytest.mark.parametrize(
    ("lemma", "claim", "rule"),
    [
        ('"y**4 <= y**2"', 'states = "total(y**4) <= V"\nuses = ["sum of lemma"]', "sum"),
        ('"x**2 >= 0"', 'states = "exp(x) >= 1 + x"\nuses = ["mean value in x from 0"]', "mean value"),
        ('"x**2 >= 0"', 'states = "abs(x) >= x"\nuses = ["cases on x > 0"]', "cases"),
        (
            '"W(lam)*pi_oj(lam) <= exp(lnW_star_oj)*pi_oj(lam)"\ngiven = "-1 < lam < 1 and lam != 0"',
            'states = "lnW_oj <= lnW_star_oj"\nuses = ["integral of lemma over lam from -1 to 1", "oj-prior/mass"]',
            "integral",
        ),
    ],
)
def test_each_kind_of_reason(tmp_path, lemma, claim, rule):
    found = audited(tmp_path, f'id = "lemma"\nstates = {lemma}', f'id = "a"\n{claim}')["a"]
    assert found.verdict == "proved", found.open_link
    assert rule in found.rules


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('uses = ["B.9/quadratc"]', "did you mean B.9/quadratic"),
        ('uses = ["cases on x"]', "is a number"),
        ('uses = ["B.9/quadratic at V = 1"]', "no real variable"),
        ('steps = ["x >= 0", "xx >= 0"]', "step 2: unknown name"),
        ("steps = [" + '"x == x",' * 101 + "]", "at most 100 steps"),
    ],
    ids=range(5),
)
def test_a_faulty_proof_is_named(tmp_path, rest, message):
    with pytest.raises(InputError, match=message):
        audited(tmp_path, f'id = "a"\nstates = "x >= x"\n{rest}')


def test_an_open_link_shows_its_goal_its_case_and_the_term_of_unknown_sign(tmp_path):
    claim = 'id = "a"\nstates = "1/(x**4*z**2 + x**2*z**4 - 3*x**2*z**2 + 2) > 0"\nuses = ["cases on x > 0"]'
    assert "is left where x > 0: the sign of z**4*x**2" in audited(tmp_path, claim)["a"].open_link


def test_nothing_is_proved_of_a_prior_whose_mass_is_infinite_at_some_mean(tmp_path):
    (file := tmp_path / "prior.toml").write_text(
        '[priors.bad]\ndensity = "(1 if m0 > 1/100000 else 1/abs(lam))/2"\nsupport = ["-1", "1"]\n'
        '[priors.kt]\ndensity = "1/(pi*sqrt((lam + 1/m0)*(1/(1 - m0) - lam)))"\nsupport = ["-1/m0", "1/(1 - m0)"]\n'
    )
    theory = read_document(paper(), file)
    gaps = [
        attempt(read_claim(theory, f"exp(-lnW_{name}) > 0"), {}, library(theory), True).gap for name in ("bad", "kt")
    ]
    assert gaps[0]
    assert not gaps[1]


def test_the_late_steps_of_a_long_proof_are_not_crowded_out_by_the_early_ones(tmp_path):
    steps = [f"ln(1 + x/{k + 1}) <= ln(1 + x/{k})" for k in range(1, 51)]
    found = audited(tmp_path, f'id = "a"\nstates = "ln(1 + x/51) <= ln(1 + x)"\ngiven = "x >= 0"\nsteps = {steps}')
    assert [outcome.verdict for outcome in found.values()] == ["proved"] * 51


@pytest.mark.parametrize("id_", ["gain", "B.1/root-9"])
def test_a_users_id_does_not_change_what_the_paper_cites(tmp_path, id_):
    (tmp_path / "d.toml").write_text(f'[[claim]]\nid = "{id_}"\nstates = "V >= 0"')
    mine, alone = library(read_document(paper(), tmp_path / "d.toml")), library(paper())
    assert all(mine.uses(claim) == alone.uses(claim) for claim in paper().claims.values())


def test_the_better_theorem_is_proved_as_a_users_document_from_the_papers_lemmas():
    theory = read_document(paper(), Path(__file__).parents[2] / "examples/better_theorem.toml")
    known = library(theory)
    known.results = [id_ for id_ in known.results if not id_.startswith("sharper")]
    grounds = closure(known, {})
    assert {claim.id: grounds.proof(claim.id).gap for claim in theory.own if grounds.proof(claim.id).gap} == {}
