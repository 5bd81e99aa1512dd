"""Reading our JSON files, and writing a set of files so that a failure leaves the earlier set whole."""

import os
import re
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from errno import EISDIR
from pathlib import Path
from secrets import token_hex
from stat import S_ISDIR
from tempfile import TemporaryFile

import msgspec

from verify.audit.authorship import is_ours
from verify.audit.model import FORMAT, Report
from verify.errors import InputError
from verify.language.spelling import quoted
from verify.reading import read_bytes

FILE_BYTES = 100_000_000


class TruncatedError(InputError):
    """A file ends too soon."""


class _Header(msgspec.Struct):
    format: int


def witness_name(claim: str) -> str:
    """Where a finding's witness goes, within the report's folder."""
    name = claim.replace("/", "--")
    reserved = re.match(
        r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", name, re.IGNORECASE
    )  # by Windows; no id starts with -
    return f"witnesses/{'-' * bool(reserved)}{name}.json"


def encode(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def read[Record](file: str | Path, kind: type[Record], what: str) -> Record:
    """A file of ours, called `what` in messages. A truncated, a foreign and a newer file each say so."""
    content = read_bytes(file, FILE_BYTES, what)
    try:
        document = content.decode("utf-8-sig")
        version = msgspec.json.decode(document, type=_Header).format
        if version > FORMAT:
            raise InputError(f"{file} has a newer format ({version}) than this version reads ({FORMAT}): upgrade")
        if version < 1:
            raise msgspec.ValidationError(f"there is no format {version}")
        return msgspec.json.decode(document, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        unclosed = content.lstrip().startswith(b"{") and not content.rstrip().endswith(b"}")
        if unclosed or str(error) == "Input data was truncated":
            raise TruncatedError(f"{file} is truncated: it ends before the {what} does") from None
        raise InputError(f"{file} is a foreign file, not a {what} of this suite: {error}") from None


def read_report(file: str | Path, paper: str) -> Report:
    """A report or a baseline, of any version of the paper."""
    report = read(file, Report, "report")
    report.paper = report.paper or paper
    if re.sub(r"v\d+$", "", report.paper) != re.sub(r"v\d+$", "", paper):
        raise InputError(f"{file} is a foreign file: it is about {quoted(report.paper)}, not {paper}")
    # A prior was once recorded with a second form of its density.
    report.definitions = {name: meaning.partition(", with shares ")[0] for name, meaning in report.definitions.items()}
    return report


def check_places(kinds: Mapping[Path, str]) -> None:
    """Before the work starts: that each file can be written, and replaces only one of ours of the same kind."""
    for file, kind in kinds.items():
        with _writing(file), suppress(FileNotFoundError):
            if S_ISDIR(file.stat().st_mode):  # Path.is_dir would hide any error
                raise OSError(EISDIR, os.strerror(EISDIR))
            if not is_ours(file, kind):
                raise InputError(
                    f"{file} is in the way: it is a foreign file, or a {kind} that was edited. "
                    "Move it, or write somewhere else"
                )
    for folder, file in {file.absolute().parent: file for file in kinds}.items():
        with _writing(file):
            TemporaryFile(dir=next(filter(os.path.lexists, (folder, *folder.parents)), folder)).close()


def write(files: Mapping[Path, tuple[str, bytes]], stale: Iterable[Path] = ()) -> None:
    """Stage every file, given with its kind, beside its place; then rename them all and remove the `stale` ones."""
    check_places({file: kind for file, (kind, _) in files.items()})
    with ExitStack() as cleanup:
        moves = []
        for file, (_, content) in files.items():
            with _writing(file):
                place = file.resolve()
                place.parent.mkdir(parents=True, exist_ok=True)
                # On Windows, a file from a temporary folder would keep that folder's private permissions.
                staged = place.with_name(f".verify-{token_hex(8)}")
                cleanup.callback(staged.unlink, missing_ok=True)
                moves.append((staged, place))
                with open(staged, "xb") as stream:
                    stream.write(content)
                    stream.flush()
                    os.fsync(stream.fileno())  # a full disk may show only now
        with _uninterrupted():
            for staged, place in moves:
                with _writing(place):
                    staged.replace(place)
            for file in set(stale) - set(files):
                with _writing(file):
                    file.unlink(missing_ok=True)


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a request to stop until the block ends. Only the main thread receives them."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda got, _: held.append(got)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
