"""Shares a sweep's variants out in batches."""

import math
import time
from collections.abc import Generator, Sequence
from functools import partial

from halfshaft.validation.running.processes import cores
from halfshaft.validation.sweep.batch import Job, Outcome, running
from halfshaft.validation.sweep.pool import pool
from halfshaft.validation.sweep.variants import Variant

_BATCH_SECONDS = 1.0  # long beside loading the FMU, and little to lose in an interruption
_START_SECONDS = 1.5  # less work than this is done before more processes would have started


def outcomes(
    job: Job, variants: Sequence[Variant], jobs: int | None, scheduler: str | None
) -> Generator[dict[Variant, Outcome], None, None]:
    """As they finish. The first variants run here, and their time sets the size of a batch."""
    workers, done, seconds = jobs or cores(), 0, 0.0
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
        with pool(partial(running, job), min(workers, len(rest)), scheduler) as helpers:
            at_once = max(workers, helpers.workers)
            rounds = math.ceil(
                len(rest) * seconds / (at_once * _BATCH_SECONDS)
            )  # so that all finish together
            size = math.ceil(len(rest) / (at_once * rounds))
            batches = [rest[start : start + size] for start in range(0, len(rest), size)]
            for index, finished in helpers.completed(batches):
                yield dict(zip(batches[index], finished, strict=True))
