"""No file that someone else wrote is replaced, and no stored claim is lost."""

import json

import pandas as pd
import pyarrow as pa
import pytest
import sympy
from typer.testing import CliRunner

import verify
from verify.audit.files import witness_name
from verify.cli.commands import app

QUICK = ["--effort", "quick", "--jobs", "1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def claims(file, *ids):
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f'[[claim]]\nid = "{id_}"\nstates = "e < 3"\n' for id_ in ids))
    return str(file)


def stored(file):
    return [claim["id"] for claim in json.loads(file.read_text())["claims"]]


@pytest.mark.parametrize(
    "name", ["report.md", "referee.md", "report.json", "junit.xml", "figures/regret.svg", "witnesses/4.1--ville.json"]
)
def test_a_users_file_stops_the_audit_before_it_starts(folder, name, monkeypatch):
    monkeypatch.setattr("verify.audit.run.audit", None)
    (folder / "reports" / name).parent.mkdir(parents=True)
    (folder / "reports" / name).write_text("# My notes\n")
    with pytest.raises(verify.InputError, match=f"{name} is in the way"):
        run("audit")
    assert (folder / "reports" / name).read_text() == "# My notes\n"


def test_our_own_report_is_replaced_until_someone_edits_it(folder):
    audit = ["audit", "--claims", claims(folder / "a.toml", "a"), "--out", "out", *QUICK]
    assert run(*audit).exit_code == run(*audit).exit_code == 0
    page = folder / "out/referee.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert run(*audit).exit_code == 0
    page.write_text(page.read_text().replace("We checked", "I checked"))
    with pytest.raises(verify.InputError, match=r"referee\.md is in the way"):
        run(*audit)


@pytest.mark.parametrize("content", ["notes", '{"format": 1, "mine": true}', '{"cut": "sho'])
@pytest.mark.parametrize(
    "command",
    [
        ["claim", "e < 2", "--witness", "mine.svg"],
        ["audit", "B.9/restricted", "--baseline", "mine.svg", "--update"],
        ["data", "-", "--m0", "0.5", "--plot", "mine.svg"],
    ],
)
def test_no_option_replaces_a_users_file(folder, command, content):
    (folder / "mine.svg").write_text(content)
    with pytest.raises(verify.InputError, match=r"mine\.svg is in the way"):
        run(*command)
    assert (folder / "mine.svg").read_text() == content


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_a_plot_is_drawn_again(folder, name):
    (folder / "x.txt").write_text("1\n0.5\n")
    assert [run("data", "x.txt", "--m0", "0.5", "--plot", name).exit_code for _ in range(2)] == [0, 0]


def test_a_witness_replaces_a_witness_and_no_baseline(folder):
    assert [run("claim", "e < 2", "--witness", "w.json").exit_code for _ in range(2)] == [1, 1]
    run("audit", "--claims", claims(folder / "a.toml", "a"), "--baseline", "b.json", "--update", *QUICK)
    with pytest.raises(verify.InputError, match="in the way"):
        run("claim", "e < 2", "--witness", "b.json")


def test_two_claims_files_share_a_baseline(folder, monkeypatch):
    first, second = claims(folder / "one/c.toml", "a", "b"), claims(folder / "two/c.toml", "c")
    for file in (first, second):
        monkeypatch.chdir(file.removesuffix("c.toml"))
        run("audit", "--claims", "c.toml", "--baseline", "../b.json", "--update", *QUICK)
    monkeypatch.chdir(folder)
    assert stored(folder / "b.json") == ["a", "b", "c"]
    assert run("audit", "--claims", second, "--baseline", "b.json", *QUICK).exit_code == 0
    done = run("audit", "--claims", claims(folder / "one/c.toml", "a"), "--baseline", "b.json", *QUICK)
    assert (done.exit_code, "b: the claim has gone" in done.stdout, "c: the" in done.stdout) == (1, True, False)
    run("audit", "--claims", first, "--baseline", "b.json", "--update", *QUICK)
    assert stored(folder / "b.json") == ["a", "c"]


@pytest.mark.parametrize("title", [r"\beta", r"\theta", r"\frac", r"\nu", r"\rho", r"\alpha"])
def test_a_backslash_in_double_quotes_is_refused_with_advice(folder, title):
    (folder / "a.toml").write_text(f'[[claim]]\nid = "a"\nstates = "e < 3"\ntitle = "{title}"\n')
    with pytest.raises(verify.InputError, match="single quotes"):
        verify.run_audit(claims="a.toml")


def test_no_witness_has_a_name_that_windows_reserves():
    assert [witness_name(id_) for id_ in ("CON", "aux.1", "cone")] == [
        "witnesses/-CON.json",
        "witnesses/-aux.1.json",
        "witnesses/cone.json",
    ]


def test_piped_lines_have_no_trailing_spaces():
    lines = run("claim", "S <= 1", "--effort", "quick").stdout.splitlines()
    assert len(lines) > 3
    assert lines == [line.rstrip() for line in lines]


def test_a_caller_may_have_turned_sympys_evaluation_off():
    with sympy.evaluate(False):
        assert verify.check_claim("R_robbins <= 1", effort="quick").verdict == "violated"


def test_labelled_bounds_and_arrow_arrays():
    bounds, plain = pd.Series({"low": 1, "high": 5}), verify.log_wealth_process([5, 4], 3, bounds=(1, 5))
    assert list(verify.log_wealth_process(pa.array([5, 4]), 3, bounds=bounds)) == list(plain)
    assert list(verify.Bettor(3, bounds=bounds).update(pa.chunked_array([[5], [4]]))) == list(plain)
    with pytest.raises(verify.InputError, match="observation 2 is 7, outside"):
        verify.log_wealth_process(pa.array([5, 7]), 3, bounds=bounds)
