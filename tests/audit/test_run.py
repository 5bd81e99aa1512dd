import pytest
from distributed import LocalCluster

import verify
from verify.audit.files import encode

LABELS = ["E.2", "uniform-mixture"]


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    file = tmp_path_factory.mktemp("claims") / "own.toml"
    file.write_text('[[claim]]\nid = "a"\nstates = "R_oj <= 3"\n[[claim]]\nid = "b"\nstates = "V/V <= 2"')
    return file


@pytest.fixture(scope="module")
def alone(claims):
    return verify.run_audit(LABELS, claims=claims, effort="quick", seed=3, jobs=1)


def test_workers_give_the_same_report(alone, claims):
    assert [outcome.verdict for outcome in alone.claims[-2:]] == ["violated", "undefined"]
    assert encode(verify.run_audit(LABELS, claims=claims, effort="quick", seed=3, jobs=2)) == encode(alone)


def test_a_cluster_gives_the_same_report(alone, claims):
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with LocalCluster(n_workers=1, threads_per_worker=2, worker_dashboard_address="127.0.0.1:0", **local) as cluster:
        report = verify.run_audit(LABELS, claims=claims, effort="quick", seed=3, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > len(report.claims)
    assert encode(report) == encode(alone)


def test_a_claims_result_does_not_depend_on_its_company(alone):
    assert verify.run_audit("E.2", effort="quick", seed=3).claims == [c for c in alone.claims if c.result == "E.2"]


@pytest.mark.parametrize("value", ["6*e", "6.6*e"])
def test_what_if_changes_are_those_between_two_audits(value):
    labels = ["robbins-prior", "B.1"]
    printed = {outcome.id: outcome.verdict for outcome in verify.run_audit(labels, effort="quick", jobs=1).claims}
    report = verify.run_audit(labels, effort="quick", jobs=1, settings={"prior_scale": value})
    pairs = {outcome.id: (printed[outcome.id], outcome.verdict) for outcome in report.claims}
    assert report.settings == {"prior_scale": value}
    assert report.changed == {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    assert (("proved", "violated") in report.changed.values()) == (value == "6*e")
