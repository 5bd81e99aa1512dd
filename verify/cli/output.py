"""Results go to stdout and progress to stderr, plain when piped."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress


def show(*parts: RenderableType) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, str))
    print(re.sub(r" +$", "", captured.get(), flags=re.MULTILINE), end="", flush=True)  # Rich pads a table's lines


def note(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; in a log, a line for each quarter of the work."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if done == 1 or 4 * done // total > 4 * (done - 1) // total:
                note(f"{doing}: {done}/{total}")

        yield log
        return
    columns, console = (doing, BarColumn(), MofNCompleteColumn()), Console(stderr=True)
    # A bar that refreshes itself has a thread, and workers are forked while it shows.
    with Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
