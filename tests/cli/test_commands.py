import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from verify.api import audit as api
from verify.audit import selfcheck
from verify.audit.model import Report
from verify.cli import main

QUICK = ("--effort", "quick")
CLAIMS = """
[[claim]]
id = "true"
title = "[bold]brackets[/x] \\u009b[31m"
states = "abs(S) <= n"
[[claim]]
id = "false/one"
title = "[bold]brackets[/x] \\u009b[31m"
states = "S <= 3"
"""


@pytest.fixture
def verify(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in an empty folder: (exit code, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    Path("c.toml").write_text(CLAIMS)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["verify", *arguments])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("states", "given", "code", "verdicts"),
    [
        ("-S <= n", "", 0, ("holds", "proved")),
        ("-S <= 3", "-S > 0", 1, ("violated",)),
        ("V/V <= 2", "", 1, ("undefined",)),
        ("R_robbins <= 0", "V > n", 3, ("untested",)),
        ("S <= 0", "V > 0 and V <= 0", 3, ("untested",)),
        ("ln(2) < 0.7", "", 0, ("holds", "proved")),
        ("2 < 1", "", 1, ("violated",)),
        ("(1 if alpha_n > 0.3 else 2) <= 1", "", 1, ("violated",)),
    ],
)
def test_a_claims_exit_code_is_its_verdicts(verify, states, given, code, verdicts):
    done, out, _ = verify("claim", states, "--given", given, "--json", *QUICK)
    assert (done, json.loads(out)["verdict"] in verdicts) == (code, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["claim", "S^2 <= V"], "**"),
        (["claim", "S <= \x1b[31mV"], "cannot be printed"),
        (["claim", "S <= n", "--witness", "c.toml/w.json"], "cannot write"),
        (["audit", "B.77"], "B.7"),
        (["explain", "lemma B77"], "unknown label"),
        (["constants", "prior_scal"], "prior_scale"),
        (["audit", "--seed", "-1"], "seed"),
        (["audit", "--jobs", "0"], "jobs"),
        (["audit", "--effort", "huge"], "quick"),
        (["audit", "--set", "prior_scale"], "NAME=VALUE"),
        (["audit", "--set", "prior_scale=e"], "no density"),
        (["audit", "--set", "prior_scale=7", "--set", "prior_scale=8"], "two values"),
        (["audit", "--set", "prior_scale=6*e", "--out", "./reports/"], "never overwrites"),
        (["audit", "--set", "prior_scale=6*e", "--baseline", "b.json", "--update"], "what-if"),
        (["audit", "--update"], "--baseline"),
        (["audit", "--baseline", "missing.json"], "cannot read"),
        (["audit", "--baseline", "reports/report.json"], "overwrite its baseline"),
        (["audit", "--baseline", "c.toml", "--update"], "foreign"),
        (["audit", "--claims", "missing.toml"], "cannot read"),
        (["replay", "c.toml"], "foreign"),
        (["diff", "c.toml", "c.toml"], "foreign"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(verify, arguments, message):
    code, out, errors = verify(*arguments)
    assert (code, out) == (2, "")
    assert message in errors
    assert "\x1b" not in errors
    assert os.listdir() == ["c.toml"]


def test_only_a_full_default_audit_writes_unasked(verify, monkeypatch):
    places = []

    def audit(selection, options, workers, out, *_):
        places.append(out)
        return api.Audited(Report(seed=0, claims=[]), None)

    monkeypatch.setattr(api, "audit", audit)
    for arguments in ([], ["--jobs", "1"], ["E.2"], ["--seed", "1"], QUICK, ["--claims", "c.toml"]):
        verify("audit", *arguments)
    verify("audit", "--set", "prior_scale=6.6*e")
    assert places == [Path("reports")] * 2 + [None] * 5


def test_an_audit_writes_its_files_and_its_witnesses_replay(verify):
    code, out, errors = verify("audit", "--claims", "c.toml", "--out", "out", *QUICK)
    assert code == 0
    assert "[bold]brackets[/x]" in out
    assert "\x9b" not in out
    assert "auditing" in errors
    assert {"report.json", "report.md", "report.html", "referee.md", "junit.xml"} <= set(os.listdir("out"))
    assert os.listdir("out/witnesses") == ["false--one.json"]
    code, out, _ = verify("replay", "out/witnesses/false--one.json")
    assert (code, out.splitlines()[-1]) == (0, "violated: certified at this witness")

    assert verify("claim", "S <= 9", "--witness", "out/witnesses/mine.json", *QUICK)[0] == 1
    assert verify("audit", "true", "--claims", "c.toml", "--out", "out", "--strict", *QUICK)[0] == 0
    assert os.listdir("out/witnesses") == ["mine.json"]


@pytest.mark.parametrize(("given", "code", "last"), [("", 1, "no counterexample"), ("n > 5", 3, "untested")])
def test_a_replay_trusts_nothing_in_the_file(verify, given, code, last):
    witness = {"m0": "1/2", "path": {"1": "2"}, "params": {}, "left": "99"}
    saved = {"format": 1, "states": "S <= 3", "given": given, "verdict": "violated", "witness": witness}
    Path("w.json").write_text(json.dumps(saved))
    done, out, _ = verify("replay", "w.json")
    assert (done, out.splitlines()[-1].partition(":")[0]) == (code, last)


@pytest.mark.parametrize(("edit", "code"), [("S <= 3", 1), ("S <= n", 0), ('S <= 3"\ngiven = "V > n', 3)])
def test_strict(verify, edit, code):
    Path("c.toml").write_text(CLAIMS.replace("S <= 3", edit))
    assert verify("audit", "--claims", "c.toml", "--strict", *QUICK)[0] == code


def test_a_baseline_fails_on_change_and_only_update_rewrites_it(verify):
    audit = ("audit", "--claims", "c.toml", "--baseline", "b.json", *QUICK)
    assert verify(*audit, "--update")[0] == 0
    recorded = Path("b.json").read_bytes()
    assert verify(*audit, "--seed", "7")[0] == 0
    Path("c.toml").write_text(CLAIMS.replace("S <= 3", "S <= 4"))
    code, out, _ = verify(*audit, "--out", "out")
    assert code == verify("diff", "b.json", "out/report.json")[0] == 1
    assert "false/one: the statement changed from [S <= 3] to [S <= 4]" in out
    assert Path("b.json").read_bytes() == recorded
    assert [verify(*audit, "--update")[0], verify(*audit)[0]] == [0, 0]


def test_a_stored_counterexample_outlasts_a_search_that_misses_it(verify):
    # A needle that no search will find.
    Path("c.toml").write_text('[[claim]]\nid = "needle"\nstates = "abs(n*m0**2 + V*S - 17*0.3**2 - 17**2*0.41**3) > 0"')
    audit = ("audit", "--claims", "c.toml", "--baseline", "b.json", *QUICK)
    verify(*audit, "--update")
    stored = json.loads(Path("b.json").read_text())
    assert stored["claims"][0]["verdict"] != "violated"
    stored["claims"][0] |= {"verdict": "violated", "witness": {"m0": "3/10", "path": {"71/100": "17"}, "params": {}}}
    Path("b.json").write_text(json.dumps(stored))
    assert verify(*audit, "--out", "out")[0] == 0
    assert json.loads(Path("out/report.json").read_text())["claims"][0]["verdict"] == "violated"


@pytest.mark.parametrize("part", ["comb", "support", "Rational"])
def test_a_failed_self_check_gives_no_verdicts(verify, monkeypatch, part):
    broken = {"comb": lambda *_: 1, "support": lambda *_: (0, 1), "Rational": lambda *_: -1}
    monkeypatch.setattr(selfcheck, part, broken[part])
    code, out, errors = verify("audit", "E.2", "--out", "out", *QUICK)
    assert (code, out, os.listdir()) == (3, "", ["c.toml"])
    assert "self-check failed" in errors


def test_explain_takes_a_claims_id(verify):
    code, out, _ = verify("explain", "e.2/BOUND")
    assert (code, out.partition(":")[0]) == (0, "Lemma E.2")


def test_a_users_own_proofs_module_is_neither_run_nor_hidden(tmp_path):
    (tmp_path / "proofs.py").write_text("print('mine')")
    program = "import verify; print(verify.check_claim('V >= 0').verdict); import proofs"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["proved", "mine"]
