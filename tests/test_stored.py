"""What commit 97ee2a4 stored still opens. The files in stored/ were written by that commit."""

import lzma
import pickle
import shutil
from pathlib import Path

import pytest

import verify

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("strategy", ["uniform", "robbins", "oj", "aggregate"])
def test_a_pickled_bettor_plays_on(strategy):
    bettor = pickle.loads(lzma.decompress((STORED / "bettors.pickle.xz").read_bytes()))[strategy]
    later = [1, 2, 5] * 400
    fresh = verify.log_wealth_process([5, 4, 5, 5, 3.5, 5, *later], 2.5, strategy=strategy, bounds=(1, 5))
    assert bettor.n == 6
    assert bettor.update(later) == pytest.approx(fresh[6:], abs=1e-8)


def test_a_witness_replays():
    assert verify.replay(STORED / "out/witnesses/too-sharp.json").verdict == "violated"


def test_a_baseline_still_passes_and_its_report_folder_is_written_again(tmp_path):
    shutil.copytree(STORED / "out", tmp_path / "out")
    report = verify.run_audit(claims=STORED / "mine.toml", effort="quick", out=tmp_path / "out", jobs=1)
    for old in ("baseline.json", "out/report.json"):
        found = verify.diff(STORED / old, report)
        assert (found.compared, found.regressions) == (2, [])
    assert (tmp_path / "out/referee.md").read_text().endswith("-->\n")


def test_a_certificate_still_replays():
    """Its polynomials name atoms by the order in which the kernel makes them. It was saved after that commit."""
    assert verify.replay(STORED / "certificate.json").verdict == "proved"
