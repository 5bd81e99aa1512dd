import re

from msgspec.structs import replace

from verify.audit.model import ConstantRow, Report
from verify.paper import paper
from verify.report import terminal

PAPER = paper()


def test_the_whole_paper_fits_one_screen_with_its_findings_first(whole, printed):
    lines = printed(terminal.summary(whole, PAPER)).splitlines()
    assert len(lines) <= terminal.SCREEN
    assert max(map(len, lines)) <= 80
    assert lines[0].startswith("The paper's main results stand")
    assert all(
        defect.heading in line and defect.repair in line for defect, line in zip(PAPER.defects, lines[1:], strict=False)
    )
    for label in (label for label, result in PAPER.results.items() if not result.ours):
        assert any(re.search(rf"(^| ){re.escape(label)} +(proved|mended|in part|steps)", line) for line in lines), label


def test_a_what_if_run_leads_with_what_changed_and_still_fits(whole, printed):
    changed = {outcome.id: ("proved", "holds") for outcome in whole.claims[1:]}
    changed[whole.claims[0].id] = ("proved", "violated")
    lines = printed(
        terminal.summary(replace(whole, settings={"prior_scale": "6*e"}, changed=changed), PAPER)
    ).splitlines()
    assert lines[0].startswith("WHAT IF prior_scale = 6*e")
    assert lines[1] == f"  proved -> violated: {whole.claims[0].id}"
    assert len(lines) <= terminal.SCREEN


def test_labels_give_a_row_a_claim(whole, printed):
    outcomes = [outcome for outcome in whole.claims if outcome.result == "B.9"]
    shown = printed(terminal.summary(Report(seed=0, labels=["B.9"], claims=outcomes), PAPER))
    for outcome in outcomes:
        assert re.search(rf"^{outcome.id} .* {outcome.verdict} +18,234", shown, re.MULTILINE)


def test_a_users_title_is_neither_markup_nor_an_escape_code(hostile, printed):
    report, claims = hostile
    for view in (terminal.summary(report, claims), terminal.explain("user", report, claims)):
        shown = " ".join(printed(view).split())
        assert "[bold red]x[/] [/oops]" in shown
        assert ":smile: \\x1b[2J" in shown
        assert shown.isprintable()


def test_one_claim_shows_its_witness_and_both_sides(hostile, printed):
    report, claims = hostile
    shown = printed(terminal.one_claim(report.claims[0], claims.claims["false"], claims))
    assert shown.startswith("violated")
    assert "m0 = 1/2; X = 1 (once)" in shown
    assert "the left side is 0.5 and the right side is 0" in shown


def test_explain_gives_the_chain_and_the_neighbours(whole, printed):
    shown = printed(terminal.explain("B.7", whole, PAPER))
    for claim in PAPER.results["B.7"].claims:
        assert re.search(rf"^{'unreachable' if claim.void_by else '(proved|violated)'}  {claim.id} ", shown, re.M)
    assert "ln(ln(6.6*e))" in shown
    assert "prior_scale" not in shown
    assert re.search(r"^Uses .*Lemma B\.2", shown, re.M)
    assert re.search(r"^Used by .*Theorem 4\.1", shown, re.M)


def test_constants_tell_a_search_that_found_nothing_from_no_search(printed):
    row = ConstantRow(name="c", meaning="", printed="8", used_in=["B.5"], supported="4", binds="B.5/mass")
    assert re.search(r"^c +8 +4 +not searched *\n +B.5/mass", printed(terminal.constants([row])), re.M)
    assert "not as far as 0" in printed(terminal.constants([replace(row, searched_to="0")]))
    assert "B.5/regret" in printed(terminal.constants([replace(row, refuted="2", refutes="B.5/regret")]))
