"""Worker processes on this machine, which end with the block that uses them and leave no files."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from halfshaft.validation.running.files.scratch import scratch_folder

_IDLE_SECONDS = 10  # after which a worker ends, should its parent have been killed
# Each worker has a core to itself. The linear algebra's idle threads would spin on the others'.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def cores() -> int:
    """It heeds a container's share of them. A worker of the user's own pool may start no process."""
    from loky import cpu_count

    return 1 if multiprocessing.current_process().daemon else int(cpu_count())


@contextmanager
def processes(count: int, prepare: Callable[[], None]) -> Iterator[Executor]:
    """Each calls `prepare` when it starts."""
    from loky import ProcessPoolExecutor

    with scratch_folder() as scratch, _no_imports_from_the_current_folder():
        executor = ProcessPoolExecutor(
            count,
            timeout=_IDLE_SECONDS,
            initializer=_start,
            initargs=(prepare,),
            env={"TMPDIR": str(scratch), **_ONE_THREAD},
        )
        try:
            yield executor
        finally:
            executor.shutdown(kill_workers=True)


def _start(prepare: Callable[[], None]) -> None:
    # Ctrl-C reaches every process. Only the parent answers it: it ends the workers, and removes their files.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    prepare()


@contextmanager
def _no_imports_from_the_current_folder() -> Iterator[None]:
    """loky starts its workers and its helpers with -m and -c, which put that folder first on their path."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop("PYTHONSAFEPATH", None)
        else:
            os.environ["PYTHONSAFEPATH"] = before
