import pytest
from msgspec.structs import replace

from verify.audit.model import Outcome, Witness
from verify.language.own import own_claim
from verify.paper import paper
from verify.report import phrases
from verify.report.outline import Outline

PAPER = paper()


def with_verdicts(report, verdicts):
    changed = [replace(outcome, verdict=verdicts.get(outcome.id, outcome.verdict)) for outcome in report.claims]
    return Outline(replace(report, claims=changed), paper())


def test_a_defect_that_shows_in_four_results_is_one_finding(whole):
    outline = Outline(whole, paper())
    (finding,) = outline.findings_in([outline.entries["5.1/ville"]])
    assert finding.places == ["4.1", "5.1", "E.1", "E.4"]
    assert finding.mended


def test_each_failure_is_in_one_finding_and_the_gravest_come_first(whole):
    findings = Outline(whole, paper()).findings
    failing = [outcome.id for outcome in whole.claims if outcome.verdict == "violated"]
    assert sorted(entry.claim.id for finding in findings for entry in finding.entries) == sorted(failing)
    assert [finding.heading for finding in findings] == [defect.heading for defect in PAPER.defects]


def test_a_false_step_under_a_true_lemma_is_a_gap_unless_it_is_a_misprint(whole):
    outline = Outline(whole, paper())
    assert phrases.standing(outline.sections["E.2"], outline) == "It stands, but its proof has a gap, which is mended."
    assert phrases.standing(outline.sections["B.6"], outline) == ""
    assert phrases.headline(outline) == "The paper's main results stand: 10 defects, each with a proved repair."


@pytest.mark.parametrize(
    "verdicts", [{"E.2/share-1-mended": "inconclusive"}, {"B.10/regret": "violated"}, {"B.10/regret": "untested"}]
)
def test_the_results_are_not_said_to_stand_past_a_fault_or_a_doubt(whole, verdicts):
    assert "results stand" not in phrases.headline(with_verdicts(whole, verdicts))


def test_a_result_is_mended_only_by_a_repair_that_stands(whole):
    assert Outline(whole, paper()).sections["5.1"].status == "mended"
    assert with_verdicts(whole, {"5.1/ville-mended": "inconclusive"}).sections["5.1"].status == "violated"


@pytest.mark.parametrize("verdict", ["holds", "untested", "inconclusive", "undefined", "violated"])
def test_a_result_takes_its_worst_statements_verdict(whole, verdict):
    assert with_verdicts(whole, {"B.9/quadratic": verdict}).sections["B.9"].verdict == verdict


def test_our_own_sharpening_does_not_count_against_the_paper(whole):
    outline = with_verdicts(whole, {"B.4/variance": "violated"})
    assert outline.sections["B.4"].verdict == "proved"


def test_a_link_in_an_empty_case_has_no_verdict(whole):
    unreachable = {name for name, entry in Outline(whole, paper()).entries.items() if entry.verdict == "unreachable"}
    assert unreachable == {name for name, claim in PAPER.claims.items() if claim.void_by} != set()


@pytest.mark.parametrize(
    ("states", "witness", "expected"),
    [
        ("x <= 1", {"params": {"x": "2"}}, "x = 2"),
        ("x <= m0", {"params": {"x": "2"}}, "m0 = 1/2; x = 2"),
        ("n >= 1", {}, "m0 = 1/2; no observations (n = 0)"),
        ("S <= 0", {"path": {"0": "3", "1": str(10**20)}}, "m0 = 1/2; X = 0 (3 times) and 1 (1e20 times)"),
        ("S <= 0", {"path": {f"{10**50 + 2}/{2 * 10**50}": "1"}}, "m0 = 1/2; X = m0 + 1e-50 (once)"),
        (
            "S <= 0",
            {"path": {"0": "1", "1": "2"}, "order": [("1", "1"), ("0", "1"), ("1", "1")]},
            "m0 = 1/2; X = 1, 0, 1",
        ),
    ],
)
def test_a_witness_names_only_what_the_claim_is_about(states, witness, expected):
    found = Witness(**{"m0": "1/2", "path": {}, "params": {}} | witness)
    outcome = Outcome(id="claim", result="user", kind="statement", verdict="violated", witness=found)
    assert phrases.case(own_claim(states), outcome) == expected
