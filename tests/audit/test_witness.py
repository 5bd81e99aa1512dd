import json
from fractions import Fraction

import pytest

from verify.audit.files import encode
from verify.audit.model import Outcome
from verify.audit.witness import replay, reproduces, to_case, to_witness, witness_file
from verify.decide import Case, certify, decide
from verify.errors import InputError
from verify.language.own import own_claim
from verify.language.unfold import Problem
from verify.paper import paper
from verify.wealth.path import Path

PAPER = paper()


def saved(tmp_path, states, path, given="", settings=(), **witness):
    document = {"format": 1, "states": states, "given": given, "settings": dict(settings)}
    file = tmp_path / "witness.json"
    file.write_text(json.dumps(document | {"witness": {"m0": "1/2", "path": path, "params": {}} | witness}))
    return file


def test_a_finding_survives_its_file(tmp_path):
    states, given = "R_robbins <= K + C1*log(log(1 + V))", "ville(lnW_robbins)"
    params = {"K": Fraction(1, 10), "C1": Fraction(1), "alpha": Fraction(2, 3)}
    problem, case = Problem.of(own_claim(states, given), {}), Case(Path.of("1/2", {0: 3, 1: 4}), params)
    witness = to_witness(case, decide(problem, case), certify(problem, case))
    assert to_case(witness) == case
    assert reproduces(problem, witness) == "violated"
    outcome = Outcome(id="a", result="user", kind="statement", verdict="violated", states=states, given=given)
    outcome.witness = witness
    (tmp_path / "a.json").write_bytes(encode(witness_file(outcome, PAPER.source, {})))
    again = replay(PAPER, tmp_path / "a.json")
    assert (again.verdict, again.witness) == ("violated", witness)
    assert {"n": "7", "S": "0.5", "V": "1.75", "on_boundary": "false"}.items() <= again.quantities.items()
    assert again.quantities["lam_star"] == "-0.285714285714"


def test_replay_believes_nothing_that_the_file_reports(tmp_path):
    again = replay(PAPER, saved(tmp_path, "S <= 2", {"1": "2"}, left="9", right="2", enclosure="[-7 +/- 0]"))
    assert (again.status, again.verdict, again.witness.left, again.witness.enclosure) == ("holds", None, "1", None)


def test_replay_uses_the_stored_settings(tmp_path):
    assert replay(PAPER, saved(tmp_path, "prior_scale > 17", {})).verdict is None
    assert replay(PAPER, saved(tmp_path, "prior_scale > 17", {}, settings={"prior_scale": "6*e"})).verdict == "violated"


def test_replay_uses_the_stored_order(tmp_path):
    for order, verdict in (([["1", "9"], ["0", "9"]], None), ("interleaved", "violated")):
        path, params = {"0": "9", "1": "9"}, {"alpha": "1/2"}
        assert (
            replay(PAPER, saved(tmp_path, "n < 0", path, "ville(lnW_oj)", params=params, order=order)).verdict
            == verdict
        )


def test_close_sides_are_shown_apart(tmp_path):
    witness = replay(PAPER, saved(tmp_path, "R_uniform <= log(n + 1) - 1/10**25", {"1": "1"})).witness
    assert Fraction(witness.left) - Fraction(witness.right) == pytest.approx(1e-25, rel=0.01, abs=0)
    witness = replay(PAPER, saved(tmp_path, "lnW_uniform + log(n) + 1 <= n*log(2)", {"1": "1e100"})).witness
    assert Fraction(witness.left) - Fraction(witness.right) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:40], "truncated"),
        (lambda text: '{"name": "other"}', "foreign"),
        (lambda text: text.replace('"format": 1', '"format": 3'), "newer"),
        (lambda text: text.replace('"1": "2"', '"3": "2"'), "outside the bounds"),
        (lambda text: text.replace('"1": "2"', '"1": "1e3999"'), "at most 1e3900"),
        (lambda text: text.replace("S <= 2", "S <= rho"), "no value for rho"),
        (lambda text: text.replace('"params": {}', '"params": {"n": "1"}'), "variable"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, change, cause):
    file = saved(tmp_path, "S <= 2", {"1": "2"})
    file.write_text(change(file.read_text()))
    with pytest.raises(InputError, match=cause):
        replay(PAPER, file)
