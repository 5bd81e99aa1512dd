"""Worker processes on this machine: how they start, and that they end."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing import active_children, get_context
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any
from warnings import catch_warnings, filterwarnings

import psutil
from joblib import ParallelBackendBase, parallel_config

from verify.errors import WorkerError

CAN_FORK = sys.platform == "linux"  # elsewhere a fork is unsafe, or does not exist


class _Forked(ParallelBackendBase):  # type: ignore[misc]
    """Workers that are copies of this process, and so need not import SymPy and the paper again.

    joblib's own forking backend would wait for ever on a killed worker.
    """

    supports_retrieve_callback = True

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def configure(self, n_jobs: int, **_: Any) -> int:
        self.pool = ProcessPoolExecutor(n_jobs, get_context("fork"), _settle, (os.getpid(),))
        self.others = set(active_children())  # the caller's own
        self.folder = TemporaryDirectory(prefix="verify-")
        return n_jobs

    def submit(self, func: Callable[[], Any], callback: Callable[[Future[Any]], None]) -> Future[Any]:
        future = self.pool.submit(_into_file, func, self.folder.name)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return pickle.loads(Path(future.result()).read_bytes())

    def abort_everything(self, ensure_ready: bool = True) -> None:
        for child in set(active_children()) - self.others:
            child.kill()

    def terminate(self) -> None:
        self.abort_everything()  # the work is over, and a worker that died may have left the others waiting on its lock
        self.pool.shutdown()
        self.folder.cleanup()


def _into_file(func: Callable[[], Any], folder: str) -> str:
    """A worker that died halfway through a long message would leave the pool reading for ever. A name is short."""
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(func(), file)
    return file.name


def _settle(parent: int) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)  # the command's handlers are not for its workers
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {number})
    gc.freeze()  # or each collection would walk, and so copy, all that was inherited
    end_with(parent)


@cache
def end_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""

    def watch() -> None:
        while os.getppid() == parent and psutil.pid_exists(parent):  # on Windows, the first never changes
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local(fork: bool) -> Iterator[None]:
    try:
        with catch_warnings(), parallel_config(**({"backend": _Forked()} if fork else {})):
            # joblib replaces a worker whose caches have grown by 300 MB. No work is lost.
            filterwarnings("ignore", "A worker stopped while some jobs were given")
            yield
    except BrokenExecutor:
        raise WorkerError("a worker process was killed, perhaps for lack of memory; try fewer jobs") from None


@contextmanager
def deaf_children(fork: bool) -> Iterator[None]:
    """Workers started here never see Ctrl-C, which goes to the whole process group: this process stops them."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if not fork:
        get_context("spawn").Lock()  # starts a helper process, which would otherwise unblock the signal later
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP} if fork else {signal.SIGINT}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
