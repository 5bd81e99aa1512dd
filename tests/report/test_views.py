import dataclasses
import re
import shutil
import subprocess
from xml.etree import ElementTree

import mpmath
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from verify.audit.model import Report
from verify.paper import paper
from verify.report.terminal import explain
from verify.report.views import views

PAPER = paper()

PAGES = {"report.html", "report.md", "referee.md", "erratum.tex", "junit.xml"}


def test_the_same_report_gives_the_same_bytes(whole, whole_views):
    with mpmath.workdps(5):
        assert views(whole, PAPER) == whole_views


def test_the_markdown_shows_each_figure_that_is_written(whole_views):
    shown = re.findall(r"!\[.*\]\((.*)\)", whole_views["report.md"].decode())
    assert len(shown) == len(PAPER.figures)
    assert {*shown, *PAGES} == whole_views.keys()


def test_the_markdown_stays_within_what_github_typesets(whole_views):
    page = whole_views["report.md"].decode()
    formulas = re.findall(r"(?s)```math\n.*?```|\$`.*?`\$", page)
    groups = [formula.count("{") + 1 for formula in formulas]
    assert max(groups) < 100
    assert sum(groups) < 2000
    assert "operatorname" not in page
    assert len(page) < 200_000


def test_links_in_the_markdown_resolve(whole_views):
    page = whole_views["report.md"].decode()
    assert set(re.findall(r"\]\(#(.*?)\)", page)) <= set(re.findall(r'<a id="(.*?)">', page))
    assert "](#finding-1)" in page


def test_a_what_if_run_is_marked_everywhere_and_typeset_with_its_value(whole):
    files = views(replace(whole, settings={"prior_scale": "6*e"}), PAPER)
    assert files.keys() == PAGES
    assert all(b"_scale = 6" in page for page in files.values())
    assert rb"\ln\ln(6e)" in files["report.md"]
    assert rb"\ln\ln(6.6e)" not in files["report.md"]


def test_one_claim_of_a_result_gives_the_result_no_verdict(whole):
    outcome = next(outcome for outcome in whole.claims if outcome.id == "4.1/branch-1")
    files = views(Report(seed=0, labels=[outcome.id], claims=[outcome]), PAPER)
    assert files.keys() == PAGES
    assert b"| Result |" not in files["report.md"]
    assert b"The paper's 1 claim: 1 proved." in files["report.md"]


def test_a_statement_comes_with_our_conventions(whole, printed):
    claim = PAPER.claims["3.1/regret"]
    report = Report(seed=0, labels=[claim.id], claims=[outcome for outcome in whole.claims if outcome.id == claim.id])
    files, explained = views(report, PAPER), printed(explain(claim.id, report, PAPER))
    (convention,) = PAPER.reading(claim)
    for page in (files["report.html"].decode(), files["report.md"].decode(), files["junit.xml"].decode(), explained):
        assert " ".join(convention.split()[:4]) in " ".join(page.split())


def test_junit_has_a_case_for_each_claim(whole, whole_views):
    suites = ElementTree.fromstring(whole_views["junit.xml"])
    cases = {case.get("name"): case[0].tag for case in suites.iter("testcase")}
    expected = {name: "skipped" for name, claim in PAPER.claims.items() if claim.void_by}
    expected |= {outcome.id: "system-out" if outcome.verdict == "proved" else "failure" for outcome in whole.claims}
    assert cases == expected
    assert int(suites.get("failures")) == list(cases.values()).count("failure")


def test_a_claim_without_a_verdict_does_not_pass_in_junit(hostile):
    suites = ElementTree.fromstring(views(*hostile)["junit.xml"])
    assert [suites.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert suites.find(".//error").get("type") == "untested"
    assert suites.find(".//failure").get("message").startswith("violated: <script>alert(1)</script> </td>]]> &amp;")


def test_a_bound_that_only_holds_says_what_could_have_been_missed(hostile):
    assert "| up to 0.25 | 18,234 |" in views(*hostile)["report.md"].decode()


@pytest.mark.parametrize("name", ["report.md", "referee.md"])
def test_a_users_title_stays_text_in_markdown(hostile, name):
    report, claims = hostile
    render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
    plain = dataclasses.replace(claims, own=[dataclasses.replace(claim, title="A title.") for claim in claims.own])
    page, tame = (render(views(report, given)[name].decode()) for given in (claims, plain))
    assert re.findall("<[^>]*>", page) == re.findall("<[^>]*>", tame)
    assert "&lt;script&gt;alert(1)&lt;/script&gt; &lt;/td&gt;]]&gt; &amp;amp; [bold red]" in page
    assert "| **b** `c` $x_1$ [l](javascript:x) ![i](i.png) {{ 7*7 }} \\ beta_l" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_erratum_compiles_and_a_users_title_stays_text(whole_views, hostile, tmp_path):
    report, theory = hostile
    for pages in (whole_views, views(report, theory)):
        (tmp_path / "erratum.tex").write_bytes(pages["erratum.tex"])
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "erratum"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-600:]
    assert rb"\textbackslash{} beta\_l" in pages["erratum.tex"]
    for id_ in ("4.1", "5.1", "E.1", "E.4"):
        assert f"{id_}/ville-mended".encode() in whole_views["erratum.tex"]
