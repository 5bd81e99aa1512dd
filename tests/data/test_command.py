import json
import math
from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from typer.testing import CliRunner

import verify
from verify.cli.commands import app
from verify.data.statements import problems
from verify.decide import Case, decide
from verify.paper import paper
from verify.wealth.path import Path

PAPER = paper()


def run(xs, *options):
    content = xs if isinstance(xs, str) else "\n".join(map(str, xs))
    return CliRunner().invoke(app, ["data", "-", *map(str, options)], input=content, catch_exceptions=False).stdout


def figures(xs, *options):
    return json.loads(run(xs, "--json", *options), parse_constant=pytest.fail)


def test_figures_agree_with_mpmath_in_negative_bounds():
    xs = ["-3", "1.5", "-0.25", "2", "2", "1"]
    found = figures(xs, "--m0", "-1", "--bounds", "-3", "2", "--s0", "0.1")
    assert (found["format"], found["n"], found["S"], found["V"]) == (1, 6, 1.85, 1.3125)
    for strategy, value in found["log_wealth"].items():
        options = {"strategy": strategy, "bounds": (-3, 2), "s0": "0.1"}
        assert value == pytest.approx(float(verify.log_wealth(xs, -1, **options)), abs=1e-9)
        assert found["regret"][strategy] == pytest.approx(float(verify.regret(xs, -1, **options)), abs=1e-9)


@pytest.mark.parametrize(
    ("counts", "m0", "branch"),
    [
        ({"0": 5, "1": 6}, "0.5", 1),
        ({"0": 5, "1": 5}, "0.5", 1),
        ({"1": 1}, "0.5", 2),
        ({"1": 1, "0.25": 1}, "0.5", 1),
        ({"0.3": 1, "0.1": 3}, "0.1", 2),
        ({"1": 420, "0": 380}, "0.5", 3),  # both conditions are equalities
        ({"0.6": 420, "0.4": 380}, "0.5", 4),
        ({"0.1": 7}, "0.1", 3),  # V = 0, where the printed bound is undefined
        ({"0.3": 2}, "0.1", 4),  # S^2 = 2V
        ({"1": 3000}, "1/3", 4),
        ({"1": 2, "0": 1000, "0.5": 1}, "1e-12", 4),
        ({"0": 542}, "1e-12", 4),
        ({"1": 2, "0.5" + "0" * 60 + "1": 9, "0.4" + "9" * 60: 1}, "0.5", 2),  # |S| is a hair below sqrt(2V)
        ({"0": 1, "1": 1000}, "0.999", 1),
    ],
)
def test_slacks_are_those_that_mpmath_decides(counts, m0, branch):
    found = figures(Counter(counts).elements(), "--m0", m0)
    assert found["branch"] == branch
    assert (
        {"3.1/regret", f"4.1/branch-{branch}", "5.1/regret", "E.4/regret"} <= set(found["slack"]) <= set(PAPER.claims)
    )
    for problem in problems(paper()):
        decision = decide(problem, Case(Path.of(m0, counts), {"s0": Fraction(1, 2)}))
        name = problem.claim.id
        assert (name in found["slack"]) == (decision.hypothesis == "met"), name
        if decision.status == "undefined":
            assert found["slack"][name] is None, name
        elif decision.status in ("holds", "fails"):
            assert found["slack"][name] == pytest.approx(float(decision.slack), rel=1e-7, abs=1e-7), name
            assert (found["slack"][name] < 0) == (decision.status == "fails"), name


def test_wealth_past_float64_is_valid_json_and_a_readable_p_value():
    found = figures([1] * 2000, "--m0", 0.5, "--strategy", "uniform")
    assert found["log_wealth"]["uniform"] == pytest.approx(2000 * math.log(2) - math.log(2001))
    assert found["slack"]["3.1/regret"] == pytest.approx(1)
    assert "p = 1.74e-599" in run([1] * 2000, "--m0", 0.5, "--strategy", "uniform")


def test_wealth_equal_to_the_threshold_has_reached_it():
    assert figures([1] * 9, "--m0", 0.5, "--alpha", "1/16")["first_crossing"]["uniform"] == 7  # 2^7 / 8


def test_only_the_chosen_strategy_decides():
    found = figures([1] * 8, "--m0", 0.5)
    assert found["first_crossing"]["uniform"] == 8
    assert (found["strategy"], found["rejected"]) == ("robbins", False)
    assert run([1] * 8, "--m0", 0.5).splitlines()[1].startswith("Not rejected")
    assert run([1] * 8, "--m0", 0.5, "--strategy", "uniform").splitlines()[1].startswith("Rejected at n = 8")


def test_the_interval_leads_and_needs_no_mean():
    found = figures([0, 1] * 50, "--bounds", 0, 2)
    lower, upper = verify.confidence_sequence([0, 1] * 50, bounds=(0, 2))
    assert (found["interval"], "m0" in found) == ([lower[-1], upper[-1]], False)
    assert run([0, 1] * 50).startswith("The mean is in [0.3")
    assert run([0] * 100 + [1] * 300).startswith("The interval is empty from n = ")
    assert "slack" not in run([0, 1], "--m0", 0.5)
    assert "3.1/regret" in run([0, 1], "--m0", 0.5, "--slacks")


def test_order_matters_and_the_shuffle_is_seeded():
    # Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian, from scikit-learn.
    labels = load_breast_cancer().target
    ordered, first, again, other = (
        figures(labels, "--m0", "357/569", *options)
        for options in ((), ("--shuffle", 0), ("--shuffle", 0), ("--shuffle", 1))
    )
    assert ordered["rejected"] and ordered["first_crossing"]["robbins"] <= 14
    assert not first["rejected"] and first == again and first["p_value"] != other["p_value"]
    assert first["log_wealth"] == pytest.approx(ordered["log_wealth"], abs=1e-9)
    assert "shuffled with seed 0" in run(labels, "--m0", "357/569", "--shuffle", 0)


def test_a_column_name_stays_text(tmp_path):
    name = "a[/b] $x^$ <i> :smile:\x1b[31m"
    content = "\n".join([name, *map(str, np.random.default_rng(0).random(60))])
    plots = tmp_path / "first.svg", tmp_path / "again.SVG"
    for plot in plots:
        output = run(content, "--m0", 0.4, "--header", "--plot", plot)
        assert repr(name) in output and "\x1b" not in output
    assert plots[0].read_bytes() == plots[1].read_bytes()
    words = "".join(ElementTree.parse(plots[0]).getroot().itertext())
    assert all(part in words for part in (repr(name), "3.1/regret", "4.1/branch-", "5.1/regret", "ln(1/alpha)"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--m0", "1"], "strictly between"),
        (["--m0", "nan"], "m0 must be"),
        (["--m0", "0.5", "--bounds", "1", "0"], "lower bound"),
        (["--m0", "0.5", "--alpha", "5"], "alpha"),
        (["--m0", "0.5", "--strategy", "best"], "unknown strategy"),
        (["--m0", "0.5", "--plot", "plot.txt"], "must end in"),
        (["--m0", "0.5", "--plot", f"{__file__}/plot.png"], "cannot write"),
        (["--m0", "0.5"], "cannot read"),
    ],
)
def test_bad_options_are_found_before_the_file_is_read(options, message, tmp_path):
    with pytest.raises(verify.InputError, match=message):
        CliRunner().invoke(app, ["data", str(tmp_path / "missing.csv"), *options], catch_exceptions=False)


@pytest.mark.parametrize(("xs", "suffix", "magic"), [([1], "png", b"\x89PNG"), ([0.5] * 30, "pdf", b"%PDF")])
def test_the_barest_paths_can_be_drawn(xs, suffix, magic, tmp_path):
    run(xs, "--m0", 0.5, "--plot", tmp_path / f"plot.{suffix}")
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(magic)
