"""Runs one function on many items: in this process, on this machine's cores, or on a Dask cluster."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Generic, TypeVar

from halfshaft.model.base.errors import HalfshaftError, InputError, Place
from halfshaft.validation.running.files.scratch import tidy_on_termination
from halfshaft.validation.running.processes import cores, processes

Item = TypeVar("Item")
Result = TypeVar("Result")
#: Opens what the function needs, such as an FMU, and gives the function. It must be picklable.
Task = Callable[[], AbstractContextManager[Callable[[Item], Result]]]
Finished = Iterator[tuple[int, list[Any]]]

_CONNECT_SECONDS = 10
_BATCHES_PER_WORKER = 4  # so that uneven items even out

_tasks: list[Task[Any, Any]] = []  # in a worker process, its one task
_held_open = ExitStack()


@dataclass(frozen=True)
class Pool(Generic[Item, Result]):
    workers: int
    #: From batches to each one's index and results, as they finish.
    completed: Callable[[Sequence[Sequence[Item]]], Iterator[tuple[int, list[Result]]]]

    def map(self, items: Sequence[Item]) -> list[Result]:
        """In the items' order."""
        size = max(1, math.ceil(len(items) / (self.workers * _BATCHES_PER_WORKER)))
        finished = dict(self.completed([items[i : i + size] for i in range(0, len(items), size)]))
        return [result for index in sorted(finished) for result in finished[index]]


def check_workers(jobs: int | None, scheduler: str | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(Place(key="--jobs"), f"is {jobs}; it must be 1 or more")
    if scheduler is None:
        return
    if jobs is not None:
        raise InputError(Place(), "--jobs and --scheduler both say where to run; give one of them")
    try:
        import distributed  # noqa: F401
    except ImportError:
        cause = 'needs Dask; run: pip install "dask[distributed]"'
        raise InputError(Place(key="--scheduler"), cause) from None


@contextmanager
def pool(
    task: Task[Item, Result], jobs: int | None = None, scheduler: str | None = None
) -> Iterator[Pool[Item, Result]]:
    """A process opens the task once, and a Dask worker once for each batch. One job runs in this process."""
    workers = jobs or cores()
    with tidy_on_termination():
        if scheduler:
            with _on_dask(task, scheduler) as cluster:
                yield cluster
        elif workers > 1:
            with _on_cores(task, workers) as local:
                yield local
        else:
            with task() as function:
                yield Pool(1, lambda batches: enumerate(list(map(function, batch)) for batch in batches))


@contextmanager
def _on_cores(task: Task[Item, Result], workers: int) -> Iterator[Pool[Item, Result]]:
    def run(batches: Sequence[Sequence[Item]]) -> Finished:
        try:
            futures = {executor.submit(_run_in_worker, batch): index for index, batch in enumerate(batches)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BrokenExecutor:
            cause = "run the command again, with fewer --jobs if memory is short"
            raise HalfshaftError(f"a worker process was killed; {cause}") from None

    with processes(workers, partial(_keep, task)) as executor:
        yield Pool(workers, run)


def _keep(task: Task[Any, Any]) -> None:
    _tasks.append(task)


@cache
def _worker_function() -> Callable[[Any], Any]:
    """Opened by the first batch. At the worker's start, a failure would lose its cause."""
    return _held_open.enter_context(_tasks[0]())


def _run_in_worker(batch: Sequence[Any]) -> list[Any]:
    return list(map(_worker_function(), batch))


@contextmanager
def _on_dask(task: Task[Item, Result], scheduler: str) -> Iterator[Pool[Item, Result]]:
    import distributed

    def run(batches: Sequence[Sequence[Item]]) -> Finished:
        futures = {client.submit(_run_once, shared, batch, pure=False): i for i, batch in enumerate(batches)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                finished = future.result()
            except Exception as error:  # whatever a worker raised
                cause = "its workers need this version of Halfshaft, on this machine's platform"
                raise HalfshaftError(f"the cluster at {scheduler} failed with {error!r}; {cause}") from None
            yield futures[future], finished

    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f"is {scheduler}, where no Dask scheduler answers ({error}); give one such as tcp://HOST:8786"
        raise InputError(Place(key="--scheduler"), cause) from None
    with client:
        shared = client.submit(_itself, task, pure=False)  # so that it is sent once
        yield Pool(max(1, sum(client.nthreads().values())), run)


def _itself(task: Task[Item, Result]) -> Task[Item, Result]:
    return task


def _run_once(task: Task[Item, Result], batch: Sequence[Item]) -> list[Result]:
    with task() as function:
        return list(map(function, batch))
