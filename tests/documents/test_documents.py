"""A user's names and priors, through every call that takes a document."""

import json
from pathlib import Path

import pytest

import verify
from verify import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
NOTE = """
title = "My <b>note</b>"
[variables]
eta = "0 < eta <= 1/2"
[constants]
c = 0.5
[definitions]
gap = "psi(eta) - c*eta**2"
"psi(u)" = "-ln(1 - u) - u"
[priors.tent]
density = "1 - abs(lam)"
support = [-1, 1]
[[claim]]
id = "upper"
states = "psi(eta) <= 2*c*eta**2"
[[claim]]
id = "wrong"
states = "gap <= 0"
[[claim]]
id = "tent"
states = "lnW_tent <= 3"
given = "ville(lnW_tent) and binary"
"""
TRUE = ("holds", "proved")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("note")
    (folder / "note.toml").write_text(NOTE)
    verify.run_audit(claims=folder / "note.toml", out=folder, effort="quick", jobs=2)
    return folder


def test_workers_get_the_document_and_the_report_speaks_of_it(folder):
    report = json.loads((folder / "report.json").read_text())
    assert [claim["verdict"] in TRUE for claim in report["claims"]] == [True, False, False]
    assert report["format"] == 2
    page = (folder / "report.md").read_text("utf-8")
    assert r"\psi(u) = -\ln(1 - u) - u" in page
    assert "My &lt;b&gt;note" in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "tables"), [("wrong", {"variables", "constants", "definitions"}), ("tent", {"priors"})]
)
def test_a_witness_holds_what_it_needs_of_its_document(folder, name, tables):
    file = folder / "witnesses" / f"{name}.json"
    assert json.loads(file.read_text())["document"].keys() == tables
    assert verify.replay(file).verdict == "violated"


def test_a_constant_can_be_set_and_a_changed_one_is_a_regression(folder, tmp_path):
    options = {"claims": folder / "note.toml", "effort": "quick"}
    assert verify.check_claim("gap <= 0", settings={"c": "0.78"}, **options).verdict in TRUE  # 4 ln 2 - 2 = 0.7726
    assert verify.check_claim("gap <= 0", settings={"c": "0.77"}, **options).verdict == "violated"
    (tmp_path / "note.toml").write_text(NOTE.replace("- u", "- u/2"))
    changed = verify.run_audit("upper", claims=tmp_path / "note.toml", effort="quick")
    assert "psi" in " ".join(verify.diff(folder / "report.json", changed).regressions)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[definitions]\nu = "w + 1"\nw = "u"', "line 2: .*circular: u -> w -> u"),
        ('[variables]\nu = ""\n[constants]\nu = "2"', "line 4: .*already declared"),
        ('[definitions]\n\nV = "S**2"', "line 3: .*already taken"),
        ('[definitions]\nu = "eta + 1"', "line 2: .*unknown name 'eta'. To"),
        ('[constants]\nu = "n"', "line 2: .*finite number"),
        ('[priors.mine]\ndensity = "1"\nsupport = [-1, 1]', "mass is 2"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    (tmp_path / "d.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        verify.check_claim("n >= 1", claims=tmp_path / "d.toml")


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_each_claim_of_an_example_stands(example):
    assert {outcome.verdict for outcome in verify.run_audit(claims=example, effort="quick", jobs=1).claims} <= {*TRUE}


def test_cover_and_ordentlichs_bound_fails_below_root_pi():
    options = {"claims": EXAMPLES / "krichevsky_trofimov.toml", "effort": "quick"}
    assert verify.check_claim("R_kt <= ln(1.77*sqrt(n + 1))", **options).verdict == "violated"


@pytest.mark.parametrize(
    ("states", "given", "true"),
    [
        ("kl(0, q) == -ln(1 - q)", "0 < q < 1", True),
        ("kl(p, q) >= 2.01*(p - q)**2", "0 <= p <= 1 and 0 < q < 1", False),
        ("gamma(1/2)**2 == pi", "", True),
        ("gamma(x) >= 0.89", "x > 0", False),  # its least value is 0.8856
        ("binomial(10, 3) == 120", "", True),
        ("cosh(x)**2 - sinh(x)**2 == 1", "abs(x) < 5", True),
        ("tanh(x) < 0.999", "", False),
        ("X*(1 - X) == 0", "binary", True),
        ("V == n/4", "binary", False),
        ("ln(1 + \u03bb) \u2265 \u03bb \u2212 \u03bb\u00b2", "\u03bb \u2265 \u22121/2", True),
        ("integral(exp(-x**2), x, -inf, inf) == sqrt(pi)", "", True),
        ("integral(e**(-x), x, 0, inf) == 1", "", True),
        ("integral(sqrt(e)**2*x, x, 0, 1) == e/2", "", True),
        ("integral(ln(x), x, 0, 1) == -1", "", True),
        ("integral(1/sqrt(x*(1 - x)), x, 0, 1) <= 3.14", "", False),
    ],
)
def test_the_language(states, given, true):
    assert verify.check_claim(states, given, effort="quick").verdict in (TRUE if true else ("violated",))


@pytest.mark.parametrize(
    "integral", ["integral(1/x, x, 1, inf)", "integral(1/x**2, x, -1, 1)", "integral(x, x, -inf, inf)"]
)
@pytest.mark.parametrize("sign", ["<", ">="])
def test_an_integral_that_diverges_has_no_value(integral, sign):
    assert verify.check_claim(f"{integral} {sign} 5", effort="quick").verdict == "inconclusive"
