import pytest

from verify.errors import InputError
from verify.reading import read_bytes


def test_a_file_is_read_whole_or_refused(tmp_path):
    (file := tmp_path / "five").write_bytes(b"12345")
    assert read_bytes(file, 5, "table") == b"12345"
    with pytest.raises(InputError, match="too large: a table holds at most 4 bytes"):
        read_bytes(file, 4, "table")


@pytest.mark.parametrize("name", ["missing", ".", "a\0b", "-"])
def test_what_cannot_be_read_is_bad_input(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="cannot read"):
        read_bytes(name, 5, "table")
