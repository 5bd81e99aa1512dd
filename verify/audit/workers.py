"""Run pure work units through joblib: here, on this machine's cores, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from multiprocessing import parent_process
from typing import Any

from joblib import Parallel, cpu_count, delayed, effective_n_jobs, parallel_config
from sympy import evaluate
from threadpoolctl import ThreadpoolController

from verify.audit.processes import CAN_FORK, deaf_children, end_with, local
from verify.errors import InputError, WorkerError

Progress = Callable[[int, int], None]  # called with the units done and their total

_LOCK = threading.RLock()


@contextmanager
def engine() -> Iterator[None]:
    """SymPy for ourselves: threads share its cache, and the caller may have turned its evaluation off."""
    with _LOCK, evaluate(True):
        yield


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None: every core, if the work repays their start-up
    scheduler: str | None = None  # the address of a Dask scheduler
    progress: Progress | None = None
    fork: bool = False  # only for our own command: a program that calls us may have threads, which a fork breaks

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, int) or self.jobs < 1):
            raise InputError(f"jobs must be a whole number, 1 or more, not {self.jobs!r}")
        if self.jobs is not None and self.scheduler is not None:
            raise InputError("give jobs or a scheduler, not both: a cluster uses all its workers")

    def run(
        self,
        units: Sequence[Callable[[], Any]],
        small: bool = False,
        *,
        short: bool = False,
        meanwhile: Callable[[], None] | None = None,
    ) -> list[Any]:
        """The units' results, in the units' order. This process does `meanwhile` as the workers begin.

        A `small` run is over before a worker that is not forked would have started. If the units are all
        `short`, neighbours go to one worker together, since they share much of their work.
        """
        fork = self.fork and CAN_FORK and self.scheduler is None
        most = max(1, len(units) + bool(meanwhile))
        jobs: int | None = -1
        if self.jobs is not None:
            jobs = min(self.jobs, most, max(cpu_count(), 2))
        elif fork:
            jobs = min(most, cpu_count())
        elif small and self.scheduler is None:
            jobs = None  # one, unless the caller has chosen a joblib backend
        children = jobs not in (None, 1) and self.scheduler is None
        results: dict[int, Any] = {}
        with ExitStack() as stack:
            stack.enter_context(local(fork and children) if self.scheduler is None else _cluster(self.scheduler))
            batch = max(1, min(20, len(units) // (8 * effective_n_jobs(jobs)))) if short else 1
            parallel = Parallel(
                jobs, batch_size=batch, pre_dispatch=f"{4 * batch}*n_jobs", return_as="generator_unordered"
            )
            stack.enter_context(parallel)
            with deaf_children(fork) if children else nullcontext():
                finished = parallel(delayed(_run)(index, unit, os.getpid()) for index, unit in enumerate(units))
                stack.enter_context(_abandoned_on_error(finished))
            if meanwhile:
                _run(0, meanwhile, os.getpid())
            for index, result in finished:
                results[index] = result
                if self.progress:
                    self.progress(len(results), len(units))
        return [results[index] for index in range(len(units))]


def _run(index: int, unit: Callable[[], Any], caller: int) -> tuple[int, Any]:
    if (parent := parent_process()) and parent.pid == caller:
        end_with(caller)
    # One BLAS thread keeps sums in one order, and the cores are already taken.
    with engine(), _thread_pools().limit(limits=1):
        return index, unit()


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
