"""The `verify` command. This module turns every way of ending into a message and an exit code."""

import os
import signal
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from verify.errors import ConvergenceError, InputError, SelfCheckError, WorkerError

FAILED, BAD_INPUT, NO_VERDICT = 1, 2, 3
_SIGNALLED, _CLOSED_PIPE = 128, 141  # as a shell reports them
_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Stopped(BaseException):
    """A signal to stop. Typer would swallow a KeyboardInterrupt without a word."""


def main() -> NoReturn:
    for number in _STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        _run()
    except _Stopped as stop:
        _end("interrupted; no file is left half written", _SIGNALLED + stop.args[0])
    except InputError as error:
        _end(f"error: {error}", BAD_INPUT)
    except SelfCheckError as error:
        _end(f"the self-check failed, so there are no verdicts: {error}", NO_VERDICT)
    except (ConvergenceError, WorkerError) as error:
        _end(f"no result: {error}", NO_VERDICT)
    except MemoryError:
        _end("no result: out of memory", NO_VERDICT)
    except BrokenPipeError:
        _end("the output was closed before it was all written", _CLOSED_PIPE)
    except OSError as error:
        _end(f"error: {error.filename or 'cannot write the output'}: {error.strerror or error}", BAD_INPUT)
    except Exception:  # Python's own exit code, 1, would read as "violated"
        traceback.print_exc()
        _end("no result: this is a bug in verify", NO_VERDICT)


def _run() -> NoReturn:
    for argument in sys.argv[1:]:
        if not "".join(argument.split()).isprintable():
            raise InputError(f"the argument {argument[:60]!r} holds a character that cannot be printed")
    from verify.cli.commands import app

    try:
        app(prog_name="verify")
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):  # Typer and Rich both make this exit code 1
            raise end.__context__ from None
        sys.stdout.flush()
        raise
    sys.exit()


def _stop(number: int, _: object) -> NoReturn:
    for each in _STOPS:  # a second Ctrl-C must not cut the cleaning up short
        signal.signal(each, signal.SIG_IGN)
    raise _Stopped(number)


def _end(message: str, code: int) -> NoReturn:
    with suppress(OSError):
        shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in message)
        print(f"verify: {shown}", file=sys.stderr, flush=True)
    # Python flushes both streams at exit, and would complain if that is what failed.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.exit(code)
