"""Reading a user's file, up to a limit."""

import os
import sys

from verify.errors import InputError


def read_bytes(file: str | os.PathLike[str], limit: int, what: str, stdin: bool = False) -> bytes:
    """All of a file, called `what` in messages. With `stdin`, the name - stands for standard input."""
    try:
        with sys.stdin.buffer if stdin and file == "-" else open(file, "rb") as stream:
            content = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    if len(content) > limit:
        raise InputError(f"{file} is too large: a {what} holds at most {limit:,} bytes")
    return content
