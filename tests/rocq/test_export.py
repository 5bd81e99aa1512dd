"""`verify export`. The tests that build need Rocq, and share one build."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from verify.errors import InputError
from verify.language.document import read_document
from verify.paper import paper
from verify.rocq import build, links
from verify.rocq.formulas import identifier

CLAIMS = """
[variables]
fun = "fun > 0"

[[claim]]
id = "parabola"
title = 'It ends *) a "comment'
states = "ln(1 + x) >= x - x**2"
given = "x >= -0.68"

[[claim]]
id = "roots"
states = "sqrt(fun) + abs(x) <= (1 + fun)/2 + max(x, -x)"

[[claim]]
id = "path"
states = "f(lam) <= -lam*S"
given = "abs(lam) < 1"

[[claim]]
id = "false"
states = "V <= n/2"
"""


def verify(*arguments, env=None):
    return subprocess.run(
        [sys.executable, "-m", "verify", *map(str, arguments)], capture_output=True, text=True, env=env
    )


def coqc(folder, *names):
    runs = (subprocess.run(["coqc", "-R", ".", "Check", name], cwd=folder, capture_output=True) for name in names)
    return all(run.returncode == 0 for run in runs)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rocq")
    (folder / "claims.toml").write_text(CLAIMS)
    return folder / "out", verify("export", "--claims", folder / "claims.toml", "--out", folder / "out")


def test_only_proved_claims_are_exported_and_none_is_called_checked(exported):
    out, done = exported
    assert done.returncode == 0
    assert "Not proved, so left out: false." in done.stdout
    assert "checked by Rocq" not in done.stdout
    statements = (out / "Statements.v").read_text()
    assert re.findall(r"Definition (Claim_\w+)", statements) == ["Claim_parabola", "Claim_roots", "Claim_path"]
    assert "x - x ^ 2 <= Ln (1 + x)." in statements
    assert not any(re.search("Admitted|Axiom|Parameter|admit", file.read_text()) for file in out.iterdir())


def test_a_claim_that_cannot_be_exported_is_named_and_not_counted(tmp_path):
    (claims := tmp_path / "own.toml").write_text(
        '[priors.flat]\ndensity = "1/2"\nsupport = ["-1", "1"]\n[[claim]]\nid = "own"\nstates = "exp(lnW_flat) > 0"\n'
    )
    done = verify("export", "--claims", claims, "--out", tmp_path / "out")
    assert (done.returncode, list(tmp_path.iterdir())) == (3, [claims])
    assert "not exported  own: a prior has no known antiderivative" in done.stdout


def test_an_edited_file_is_not_replaced(tmp_path):
    (tmp_path / "Statements.v").write_text("mine")
    assert verify("export", "B.9/pade", "--out", tmp_path).returncode == 2
    assert (tmp_path / "Statements.v").read_text() == "mine"


def test_a_check_without_rocq_says_what_to_install(tmp_path):
    done = verify("export", "B.9/pade", "--out", tmp_path / "out", "--check", env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert "libcoq-interval" in done.stderr


def test_a_name_hides_nothing():
    names = ["fun", "fun'", "Ln", "best", "h1", "t'", "t_", "x", "_x", "λ"]
    assert len(set(map(identifier, names))) == len(names)
    assert not {"fun", "Ln", "best", "h1"} & set(map(identifier, names))


def test_a_corrupted_certificate_is_not_exported(monkeypatch, exported):
    theory, link_of = read_document(paper(), exported[0].parent / "claims.toml"), links.link_of
    assert not links.Exporter(theory, {}).lemma("parabola").gap
    monkeypatch.setattr(links, "link_of", lambda *key: replace(found := link_of(*key), steps=found.steps[:0]))
    assert links.Exporter(theory, {}).lemma("parabola").gap


def test_only_standard_axioms_pass():
    listing = "Axioms:\nClassical_Prop.classic : forall P : Prop,\n  P \\/ ~ P\nLinks1.link3\n  : False\n"
    assert build.foreign_axioms(listing) == ["Links1.link3"]


def test_rocq_accepts_the_proofs_and_refuses_them_once_spoilt(exported, tmp_path):
    try:
        build.require_rocq()
    except InputError as error:
        pytest.skip(str(error))
    out = shutil.copytree(exported[0], tmp_path / "out")
    subprocess.run("coq_makefile -f _CoqProject -o Check.mk && make -f Check.mk", shell=True, cwd=out, check=True)
    assert build.foreign_axioms((out / "Assumptions.out").read_text()) == []

    def refused(name, old, new, *then):
        before = (out / name).read_text()
        assert old in before
        (out / name).write_text(before.replace(old, new))
        accepted = coqc(out, name, *then)
        (out / name).write_text(before)
        return not accepted

    assert refused("Links1.v", "(17 / 25)", "(18 / 25)")  # a number of the certificate
    assert refused("Steps.v", "(-17) / 25", "(-7) / 10", "Links1.v")  # the claim is false at x = -0.69
