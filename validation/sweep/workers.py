"""Where the variants run: in this process, on this machine's cores, or on a Dask cluster."""

import math
import signal
import tempfile
import time
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, as_completed

from halfshaft.model.base.errors import HalfshaftError, InputError, Place
from halfshaft.validation.sweep.batch import Job, Outcome, run_batch, running
from halfshaft.validation.sweep.variants import Variant

Finished = Generator[dict[Variant, Outcome], None, None]

_BATCH_SECONDS = 1.0  # long beside loading the FMU, and little to lose in an interruption
_START_SECONDS = 1.5  # less work than this is done before more processes would have started
_IDLE_SECONDS = 10  # after which a worker ends, should its parent have been killed
_CONNECT_SECONDS = 10


def outcomes(job: Job, variants: Sequence[Variant], jobs: int | None, scheduler: str | None) -> Finished:
    """As they finish. The first variants run here, and their time sets the size of a batch."""
    from loky import cpu_count  # heeds a container's share of the cores

    workers, done, seconds = jobs or cpu_count(), 0, 0.0
    with running(job) as run:
        for done, variant in enumerate(variants, 1):
            started = time.thread_time()
            outcome = run(variant)
            seconds = max(time.thread_time() - started, 1e-3)
            yield {variant: outcome}
            pays = workers > 1 and (jobs or seconds * (len(variants) - done) > _START_SECONDS)
            if not outcome.failure and (scheduler or pays):
                break
    if rest := variants[done:]:
        rounds = math.ceil(len(rest) * seconds / (workers * _BATCH_SECONDS))  # so that all finish together
        size = math.ceil(len(rest) / (workers * rounds))
        batches = [rest[start : start + size] for start in range(0, len(rest), size)]
        yield from _on_dask(job, batches, scheduler) if scheduler else _on_cores(job, batches, workers)


def _on_cores(job: Job, batches: list[Sequence[Variant]], workers: int) -> Finished:
    from loky import ProcessPoolExecutor

    # Ctrl-C reaches every process. Only this one answers it: it ends the workers, and removes their files.
    with tempfile.TemporaryDirectory(prefix="halfshaft-", ignore_cleanup_errors=True) as scratch:
        pool = ProcessPoolExecutor(
            min(workers, len(batches)),
            timeout=_IDLE_SECONDS,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env={"TMPDIR": scratch},
        )
        try:
            for future in as_completed([pool.submit(run_batch, job, batch) for batch in batches]):
                yield future.result()
        except BrokenExecutor:
            cause = "run the sweep again, with fewer --jobs if memory is short"
            raise HalfshaftError(f"a worker process was killed; {cause}") from None
        finally:
            pool.shutdown(kill_workers=True)


def check_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise InputError(
            Place(key="--scheduler"), 'needs Dask; run: pip install "dask[distributed]"'
        ) from None


def _on_dask(job: Job, batches: list[Sequence[Variant]], scheduler: str) -> Finished:
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f"is {scheduler}, where no Dask scheduler answers ({error}); give one such as tcp://HOST:8786"
        raise InputError(Place(key="--scheduler"), cause) from None
    with client:
        shared = client.submit(_itself, job, pure=False)  # so that the FMU is sent once
        futures = [client.submit(run_batch, shared, batch, pure=False) for batch in batches]
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                finished = future.result()
            except Exception as error:  # whatever a worker raised
                cause = "its workers need this version of Halfshaft, on this machine's platform"
                raise HalfshaftError(f"the cluster at {scheduler} failed with {error!r}; {cause}") from None
            yield finished


def _itself(job: Job) -> Job:
    return job
