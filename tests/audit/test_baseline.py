import pytest
from msgspec.structs import replace

from verify.audit import baseline
from verify.audit.definitions import definitions
from verify.audit.model import Outcome, Report, Witness
from verify.errors import InputError
from verify.language.claims import read_settings
from verify.paper import paper

PAPER = paper()

ONES = Witness(m0="1/2", path={"1": "3"}, params={})
TRUE = Outcome(id="A/true", result="A", kind="statement", states="R_oj >= 0", verdict="holds", cases=20_000)
PLAIN = Outcome(id="A/plain", result="A", kind="step", states="V <= n", verdict="proved", cases=5_000)
FALSE = Outcome(id="B/false", result="B", kind="statement", states="S <= 1", verdict="violated", witness=ONES)


def report(*claims, **fields):
    return Report(**{"seed": 0, "definitions": definitions(PAPER, {}), "claims": list(claims), **fields})


OLD = report(TRUE, PLAIN, FALSE)


def regressions(new, old=OLD):
    return baseline.diff(PAPER, old, new).regressions


def test_what_a_seed_or_platform_changes_is_no_regression():
    other = Witness(m0="1/3", path={"1": "2"}, params={})
    claims = replace(TRUE, cases=9_000, least_slack="0.2"), PLAIN, replace(FALSE, witness=other)
    assert regressions(report(*claims, seed=5, versions={"numpy": "9"})) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"verdict": "inconclusive"}, "the verdict changed from holds to inconclusive"),
        ({"states": "R_oj >= -1"}, "the statement changed from [R_oj >= 0] to [R_oj >= -1]"),
        ({"given": "n > 1"}, "the statement's hypothesis changed from [] to [n > 1]"),
        ({"cases": 1_000}, "coverage collapsed from 20,000 cases to 1,000"),
    ],
)
def test_each_change_is_named(change, message):
    assert regressions(report(replace(TRUE, **change), PLAIN, FALSE)) == [f"A/true: {message}"]


def test_a_proof_is_no_regression_but_losing_one_is():
    assert regressions(report(replace(TRUE, verdict="proved", cases=300), PLAIN, FALSE)) == []
    assert regressions(report(TRUE, replace(PLAIN, verdict="holds"), FALSE))


def test_less_effort_is_allowed_fewer_cases_but_not_none():
    assert not regressions(report(replace(TRUE, cases=1_000), PLAIN, FALSE, effort="quick"))
    assert regressions(report(replace(TRUE, cases=20), PLAIN, FALSE, effort="quick"))


def test_a_claim_that_has_gone_is_a_regression_and_a_new_one_is_not():
    found = baseline.diff(PAPER, OLD, report(replace(TRUE, id="A/renamed"), PLAIN, FALSE))
    assert (found.regressions, found.added) == (["A/true: the claim has gone"], ["A/renamed"])


def test_a_partial_audit_answers_for_its_own_labels():
    assert regressions(report(TRUE, labels=["A"])) == ["A/plain: the claim has gone"]
    assert regressions(report(TRUE, labels=["A/true"])) == []
    assert regressions(OLD, old=report(FALSE, labels=["B"])) == []
    with pytest.raises(InputError, match="nothing to compare"):
        regressions(report(TRUE, PLAIN, labels=["A"]), old=report(FALSE, labels=["B"]))


def test_a_constant_behind_a_name_is_part_of_the_statement():
    new = report(TRUE, PLAIN, FALSE, definitions=definitions(PAPER, read_settings(PAPER, {"prior_scale": "7*e"})))
    assert regressions(new) == ["A/true: the statement changed: prior_scale was [6.6*e] and is now [7*e]"]


@pytest.mark.parametrize(("name", "claims"), [("pi_oj", ["A/true"]), ("pi_robbins", []), ("V", ["A/plain"])])
def test_a_definition_changes_only_the_statements_that_rest_on_it(name, claims):
    new = report(TRUE, PLAIN, FALSE, definitions=OLD.definitions | {name: "other"})
    assert [line.partition(":")[0] for line in regressions(new)] == claims


@pytest.mark.parametrize("path", [{"1": "2"}, {"7": "3"}, {"1": "many"}])
def test_a_stored_counterexample_must_reproduce(path):
    old = report(TRUE, PLAIN, replace(FALSE, witness=replace(ONES, path=path)))
    assert regressions(OLD, old) == ["B/false: the stored counterexample no longer reproduces"]


def test_a_counterexample_that_another_seed_missed_still_stands():
    missed = replace(FALSE, verdict="holds", witness=None)
    assert not regressions(report(TRUE, PLAIN, missed, seed=1))
    assert regressions(report(TRUE, PLAIN, missed))
    assert regressions(report(TRUE, PLAIN, replace(missed, verdict="proved"), seed=1))
    assert regressions(replace(OLD, seed=1), old=report(TRUE, PLAIN, missed))


def test_reports_without_statements_compare_by_verdict():
    bare = report(*(replace(claim, states="") for claim in OLD.claims), definitions={})
    assert regressions(OLD, old=bare) == regressions(bare) == []


def test_a_partial_update_keeps_the_rest():
    now = replace(TRUE, verdict="proved")
    updated = baseline.updated(OLD, report(now, labels=["A"]))
    assert (updated.claims, updated.labels) == ([now, FALSE], [])
    with pytest.raises(InputError, match="update the whole baseline"):
        baseline.updated(OLD, report(now, labels=["A"], definitions=OLD.definitions | {"S": "other"}))
