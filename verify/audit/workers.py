"""Run pure work units through joblib: here, on this machine's cores, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing import parent_process, resource_tracker
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky.backend import resource_tracker as loky_tracker
from threadpoolctl import ThreadpoolController

from verify.errors import InputError, WorkerError

Progress = Callable[[int, int], None]  # called with the units done and their total

# SymPy's cache is shared by a process's threads, and its evaluate(False) is not.
ENGINE = threading.RLock()


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None: every core, if the work repays their start-up
    scheduler: str | None = None  # the address of a Dask scheduler
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, int) or self.jobs < 1):
            raise InputError(f"jobs must be a whole number, 1 or more, not {self.jobs!r}")
        if self.jobs is not None and self.scheduler is not None:
            raise InputError("give jobs or a scheduler, not both: a cluster uses all its workers")

    def run(self, units: Sequence[Callable[[], Any]], small: bool = False) -> list[Any]:
        """The units' results, in the units' order. A `small` run is over before a worker would have started."""
        if not units:
            return []
        jobs: int | None = -1
        if self.jobs is not None:
            jobs = min(self.jobs, len(units), max(cpu_count(), 2))
        elif small and self.scheduler is None:
            jobs = None  # one, unless the caller has chosen a joblib backend
        results: dict[int, Any] = {}
        with ExitStack() as stack:
            stack.enter_context(_local() if self.scheduler is None else _cluster(self.scheduler))
            parallel = Parallel(jobs, batch_size=1, pre_dispatch="4*n_jobs", return_as="generator_unordered")
            with _deaf_children(jobs not in (None, 1) and self.scheduler is None):
                finished = parallel(delayed(_run)(index, unit, os.getpid()) for index, unit in enumerate(units))
                stack.enter_context(_abandoned_on_error(finished))
            for index, result in finished:
                results[index] = result
                if self.progress:
                    self.progress(len(results), len(units))
        return [results[index] for index in range(len(units))]


def _run(index: int, unit: Callable[[], Any], caller: int) -> tuple[int, Any]:
    if (parent := parent_process()) and parent.pid == caller:
        _end_with(caller)
    # One BLAS thread keeps sums in one order, and the cores are already taken.
    with ENGINE, _thread_pools().limit(limits=1):
        return index, unit()


@cache
def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


@contextmanager
def _abandoned_on_error(finished: Any) -> Iterator[None]:
    """joblib stops its workers only on an error that it sees."""
    try:
        yield
    except BaseException as error:
        finished.throw(error)
        raise


@contextmanager
def _deaf_children(needed: bool) -> Iterator[None]:
    """Workers started here never see Ctrl-C, which goes to the whole process group: this process stops them."""
    if not needed or not hasattr(signal, "pthread_sigmask"):
        yield
        return
    for tracker in (resource_tracker, loky_tracker):
        tracker.ensure_running()  # starting one would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _local() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # joblib replaces a worker whose caches have grown by 300 MB. No work is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
            yield
    except BrokenExecutor:
        raise WorkerError("a worker process was killed, perhaps for lack of memory; try fewer jobs") from None


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("a scheduler needs Dask: install cover-robbins-verify[cluster]") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        with client, parallel_config(backend="dask"):
            yield
    except (KilledWorker, OSError) as error:
        raise WorkerError(f"the cluster failed: {error}") from None
