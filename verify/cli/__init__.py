"""The `verify` command. This module turns every way of ending into a message and an exit code."""

import gc
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from io import TextIOWrapper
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
    except InputError as error:
        _end(f"error: {error}", BAD_INPUT)
    except SelfCheckError as error:
        _end(f"the self-check failed, so there are no verdicts: {error}", NO_VERDICT)
    except (ConvergenceError, WorkerError) as error:
        _end(f"no result: {error}", NO_VERDICT)
    except MemoryError:
        _end("no result: out of memory", NO_VERDICT)
    except BrokenPipeError:
        _end("", _CLOSED_PIPE)
    except OSError as error:
        _end(f"error: {error.filename or 'cannot write the output'}: {error.strerror or error}", BAD_INPUT)
    except (Exception, _Stopped) as error:
        if stop := _stop_behind(error):
            _end("interrupted; no file is left half written", _SIGNALLED + stop)
        traceback.print_exc()
        _end("no result: this is a bug in verify", NO_VERDICT)  # Python's own code, 1, would read as "violated"
    finally:
        for number in _STOPS:  # all that is left is to stop the workers
            signal.signal(number, signal.SIG_IGN)
        gc.freeze()  # or Python would go through all of SymPy's objects before it ends


def _run() -> NoReturn:
    for argument in sys.argv[1:]:
        if not "".join(argument.split()).isprintable():
            raise InputError(f"the argument {argument[:60]!r} holds a character that cannot be printed")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # the work makes many objects and few cycles
    bytes(2**24)  # once it has freed so large a block, glibc keeps its heap between NumPy's batches
    # After Ctrl-C, joblib's helper process frees any lock that is left. It need not tell the user so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    from verify.cli.commands import app

    try:
        app(prog_name="verify")
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):  # Typer and Rich both make this exit code 1
            raise end.__context__ from None
        sys.stdout.flush()
        raise
    sys.exit()


def _stop(number: int, _: object) -> None:
    if not _stop_behind(sys.exception()):  # a second Ctrl-C must not cut the cleaning up short
        threading.excepthook = lambda _: None  # joblib's thread can trip over the work that is being dropped
        raise _Stopped(number)


def _stop_behind(error: BaseException | None) -> int | None:
    """The signal that led to an error. A library may have dressed it as another, such as an ImportError."""
    if isinstance(error, _Stopped):
        return int(error.args[0])
    return None if error is None else _stop_behind(error.__cause__ or error.__context__)


def _end(message: str, code: int) -> NoReturn:
    with suppress(OSError):
        shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in message)
        print(f"verify: {shown}\n" * bool(shown), end="", file=sys.stderr, flush=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
