"""Whether this product wrote a file, so that it may replace it. A page that someone has edited is theirs."""

import re
from hashlib import sha256
from pathlib import Path

MAKER = "cover-robbins-verify"
_COMMENTS = {".v": b"(* %b *)", ".tex": b"%% %b", "": b"# %b"}  # by suffix; the other pages take XML's
_STAMP = re.compile(rb"(?:<!--|\(\*|%%|#) Written by %b, format \d+, (\w+)(?: -->| \*\))?\n*\Z" % MAKER.encode())
_HEAD = rb'\A\{\n "format": \d+,\n "paper": "[^\n]*",\n '
# Pages from before the stamp, by how they start and end.
_UNSTAMPED = {
    "report.md": rb"\A# (What-if a|A)udit of arXiv:[\d.v]+\n.*\n### This run\n\nSeed \d+, effort [^\n]*\n*\Z",
    "report.html": rb"<title>(What-if a|A)udit of arXiv:[\d.v]+</title>.*<h3>This run</h3>\n<p>Seed \d+, effort ",
    "referee.md": rb"\A# Comments on arXiv:[\d.v]+\n\n(\*\*What if [^\n]*\n\n)?We checked [^\n]* by computer, ",
    "junit.xml": rb'\A<\?xml version="1.0" encoding="utf-8"\?>\n<testsuites name="arXiv:[\d.v]+[",]',
}
_RECORDS = {"report": _HEAD + rb'"seed": ', "witness": _HEAD + rb'"id": ', "certificate": _HEAD + rb'"proves": '}


def stamped(page: bytes, suffix: str = ".xml") -> bytes:
    """With a last line that shows whether it has been edited since."""
    stamp = b"Written by %b, format 1, %b" % (MAKER.encode(), _digest(page))
    return page + _COMMENTS.get(suffix, b"<!-- %b -->") % stamp + b"\n"


def _digest(page: bytes) -> bytes:
    return sha256(page).hexdigest()[:16].encode()


def is_ours(file: Path, kind: str) -> bool:
    """`kind` is "page", "plot", "report", "witness" or "certificate". An empty file holds nothing to lose."""
    if not file.is_file():
        return False
    content = file.read_bytes()
    if not content or kind == "plot":
        return not content or MAKER.encode() in content
    content = content.replace(b"\r\n", b"\n")  # Git may have changed the line endings
    if kind in _RECORDS:
        return bool(re.search(_RECORDS[kind], content))
    if stamp := _STAMP.search(content):
        return stamp[1] == _digest(content[: stamp.start()])
    if file.suffix == ".svg":
        page = file.parent.parent / "report.md"
        text = page.read_bytes() if page.is_file() else b""
        shown = f"(figures/{file.name})".encode() in text and not _STAMP.search(text)
        return shown and b"<dc:date>" not in content and b'<g id="figure_1">' in content and is_ours(page, kind)
    return (
        file.name in _UNSTAMPED
        and MAKER.encode() + b", format" not in content
        and bool(re.search(_UNSTAMPED[file.name], content, re.DOTALL))
    )
