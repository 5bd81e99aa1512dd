import errno
import json
import os
import signal
from pathlib import Path

import pytest

from verify.audit import files
from verify.audit.authorship import stamped
from verify.errors import InputError
from verify.paper import paper

MINIMAL = json.dumps(
    {
        "format": 1,
        "paper": "arXiv:2604.20172v2",
        "seed": 0,
        "claims": [
            {
                "id": "B.7/regret",
                "result": "B.7",
                "kind": "statement",
                "verdict": "holds",
                "cases": 18234,
                "decided": 12,
                "least_slack": "6.08",
                "witness": {"m0": "1/2", "path": {"0": "380", "1": "420"}, "params": {}},
            }
        ],
    }
)


OLD, NEW = stamped(b"old"), stamped(b"new")


def pages(*names):
    return dict.fromkeys(names, ("page", NEW))


def contents(folder):
    return {str(file.relative_to(folder)): file.is_file() and file.read_bytes() for file in folder.rglob("*")}


@pytest.fixture
def earlier(tmp_path):
    files.write({tmp_path / name: ("page", OLD) for name in ("a", "sub/b", "sub/stale", "mine")})
    return contents(tmp_path)


def test_a_report_with_the_minimum_fields_opens(tmp_path):
    (tmp_path / "r.json").write_text(MINIMAL, encoding="utf-8-sig")
    assert files.read_report(tmp_path / "r.json", paper().source).claims[0].witness.path == {"0": "380", "1": "420"}


def test_a_file_cut_anywhere_is_called_truncated(tmp_path):
    whole = files.encode(json.loads(MINIMAL) | {"note": "ü\n", "flags": [True, None, -1.5e-7]}).rstrip()
    for length in range(len(whole)):
        (tmp_path / "r.json").write_bytes(whole[:length])
        with pytest.raises(files.TruncatedError, match="truncated"):
            files.read_report(tmp_path / "r.json", paper().source)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"name": "left-pad"}', "foreign"),
        (b"[1, 2]", "foreign"),
        (b"# notes", "foreign"),
        (b"\x89PNG", "foreign"),
        (b'{"format": 1, "claims": 3}', "foreign"),
        (MINIMAL.replace("2604.20172", "1234.56789").encode(), "foreign"),
        (MINIMAL.replace("holds", "truncated").encode(), "foreign"),
        (b'{"format": 3, "claims": "anything"}', "newer format"),
    ],
)
def test_other_files_say_what_they_are(tmp_path, content, message):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        files.read_report(tmp_path / "r.json", paper().source)


def test_writing_replaces_and_removes_only_what_it_is_told(tmp_path, earlier):
    files.write(pages(tmp_path / "a", tmp_path / "sub/b"), [tmp_path / "sub/stale", tmp_path / "sub/b"])
    assert contents(tmp_path) == {"a": NEW, "sub": False, "sub/b": NEW, "mine": OLD}


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_fault_at_the_last_file_changes_nothing(tmp_path, earlier, monkeypatch, fault):
    synced = []

    def fsync(_):
        if synced:
            raise fault
        synced.append(True)

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((InputError, KeyboardInterrupt)):
        files.write(pages(tmp_path / "a", tmp_path / "sub/b"), [tmp_path / "sub/stale"])
    assert contents(tmp_path) == earlier


def test_ctrl_c_between_renames_waits_for_the_rest(tmp_path, earlier, monkeypatch):
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (rename(*paths), signal.raise_signal(signal.SIGINT)))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        files.write(pages(tmp_path / "a", tmp_path / "sub/b"))
    signal.signal(signal.SIGINT, before)
    assert contents(tmp_path) == earlier | {"a": NEW, "sub/b": NEW}


@pytest.mark.parametrize("name", ["a/under-a-file", "sub", "x" * 300])
def test_an_impossible_place_is_found_without_writing(tmp_path, earlier, name):
    with pytest.raises(InputError, match="cannot write"):
        files.check_places({tmp_path / "new/folder/file": "page", tmp_path / name: "page"})
    assert contents(tmp_path) == earlier
