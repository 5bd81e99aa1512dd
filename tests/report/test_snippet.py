import subprocess
import sys
from fractions import Fraction
from pathlib import Path as File

import pytest

from verify.audit.files import read
from verify.audit.model import FAILING, Outcome, Report
from verify.audit.witness import to_witness
from verify.decide import Case, certify, decide
from verify.language.claims import read_settings
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.paper import paper
from verify.report.snippet import snippet
from verify.wealth.path import Path

PAPER = paper()

BASELINE = File(__file__).parents[2] / "reports" / "baseline.json"
FIVE = {1: 3, 0: 2}


def run(source):
    guard = "import sys; sys.modules['verify'] = sys.modules['proofs'] = None\n"
    return subprocess.run([sys.executable, "-c", guard + source], capture_output=True, text=True, check=False)


def finding(states, counts, given="", m0="1/2", values=(), **params):
    claim, settings = own_claim(states, given), read_settings(PAPER, dict(values))
    problem, case = Problem.of(claim, settings), Case(Path.of(m0, counts), {k: Fraction(v) for k, v in params.items()})
    certificate = certify(problem, case)
    witness = to_witness(case, decide(problem, case), certificate)
    assert certificate.verdict
    outcome = Outcome(id="a", result="user", kind="statement", verdict=certificate.verdict, witness=witness)
    return snippet(claim, outcome, settings), witness


@pytest.mark.parametrize(
    ("states", "counts", "rest"),
    [
        ("log(1 + x) >= x - x**2/3 + 1/7", {}, {"x": "1/3"}),
        ("R_uniform <= log(n + 1) - 1/10**25", {1: 1}, {}),
        ("R_robbins <= log(1 + n) + 1.8", {1: 1000}, {"m0": "1/1000"}),
        ("lnW_robbins >= -1.1", {0: 10**20, 1: 10**20}, {}),
        ("R_oj <= 1", {0: 380, 1: 420}, {"given": "V > 0 and sqrt(2*V) <= abs(S) <= beta_l*V/5"}),
        ("R_aggregate <= 1", {1: 100, "1/3": 2}, {"s0": "1/3", "values": {"prior_scale": "2*e"}}),
        ("lnW_star_oj < lnW_star", FIVE, {}),
        ("R_robbins > 0", {"1/2": 1}, {}),
        ("alpha_n < 1/2", {0: 2, 1: 1}, {"m0": "1/3"}),
        ("on_boundary or S < 0", FIVE, {}),
        ("not on_boundary", {1: 4}, {"m0": "1/3"}),
        ("0 < lam_star < 1", FIVE, {}),
        ("f(lam) > -inf", FIVE, {"lam": "3/2", "m0": "1/3"}),
        ("df(lam) == y", FIVE, {"lam": "1/3", "y": "1/2"}),
        ("pi_robbins(lam) <= 1/100", {}, {"lam": "-1/3"}),
        ("integral(W(lam)*pi_oj(lam), lam, lam_star*(1 - rho), lam_star) > 0", {1: 600, 0: 400}, {"rho": "1/7"}),
        ("R_robbins <= 0", {0: 5, 1: 6}, {"given": "ville(lnW_robbins)", "alpha": "2/3"}),
        ("n <= 0", {0: 500, 1: 510}, {"given": "ville(lnW_aggregate)", "alpha": "1/3", "s0": "1/2"}),
        ("R_robbins <= 100 + log(log(log(1 + V)))", {1: 1}, {"given": "V < 1"}),
        ("log(S/V) <= 0", {"1/2": 1}, {}),
        ("1/lam_star <= 0", {0: 1, 1: 1}, {}),
        ("total(sqrt(y)) <= 0", FIVE, {}),
        ("f(3) <= 0", FIVE, {}),
        ("f(inf) <= 0", FIVE, {}),
        ("R_uniform < lam_star_oj**lam_star", {0: 2}, {"m0": "1/3"}),
        ("f(2) - f(2) <= 0", FIVE, {}),
        ("integral(W(lam)*pi_oj(lam), lam, 0, 2) >= 0", FIVE, {}),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_snippet_shows_its_finding(states, counts, rest):
    source, witness = finding(states, counts, **rest)
    assert source.splitlines()[-2].startswith("assert ")
    done = run(source)
    assert done.returncode == 0, source + done.stderr
    if witness.left and "on_boundary" not in states:
        sides = [float(side) for side in done.stdout.splitlines()[-2].split()[-2:]]
        assert sides == pytest.approx([float(witness.left), float(witness.right)], rel=1e-10, abs=1e-20)


def test_a_snippet_computes_and_defines_only_what_it_needs():
    source, _ = finding("S <= 0", FIVE)
    assert "quad" not in source
    assert "best" not in source
    assert "AssertionError" in run(source.replace('"1": 3', '"1": 1')).stderr


def test_each_finding_of_the_paper_is_shown():
    found = [outcome for outcome in read(BASELINE, Report, "baseline").claims if outcome.verdict in FAILING]
    assert found
    for outcome in found:
        if outcome.witness:
            source = snippet(PAPER.claims[outcome.id], outcome, {})
            assert source.splitlines()[-2].startswith("assert "), outcome.id
            done = run(source)
            assert done.returncode == 0, source + done.stderr
