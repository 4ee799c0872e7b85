"""Runs variants on one instance of the FMU. This is all that a worker does, and it keeps nothing."""

import math
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from halfshaft.model.errors import HalfshaftError
from halfshaft.validation import metrics
from halfshaft.validation.instance import Instance, opened
from halfshaft.validation.parts import parts_of
from halfshaft.validation.results import Results
from halfshaft.validation.runner import MAX_SUBSTEPS_PER_RUN, USUAL_STEP, Script, whole_substeps
from halfshaft.validation.scenarios import SCENARIOS
from halfshaft.validation.sweep.variants import Variant

# FMPy changes the process's folder to load a library, and a Dask worker runs batches in threads.
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Job:
    """What all variants share. It holds the FMU itself, so a worker needs no shared disk."""

    fmu: bytes = field(repr=False)
    scenario: str
    duration: float
    targets: dict[str, list[str]]  # by axis, the variables that it sets
    finals: list[str]  # outputs whose last values are wanted


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, float]
    failure: str = ""


def run_batch(job: Job, variants: Sequence[Variant]) -> dict[Variant, Outcome]:
    with running(job) as run:
        return {variant: run(variant) for variant in variants}


@contextmanager
def running(job: Job) -> Iterator[Callable[[Variant], Outcome]]:
    with ExitStack() as cleanup:
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="halfshaft-")), "sweep.fmu")
        path.write_bytes(job.fmu)
        with _LOADING:
            fmu = cleanup.enter_context(opened(path))
        script, couplings = SCENARIOS[job.scenario].script(fmu), parts_of(fmu).couplings
        recorded = [name for name in metrics.needed(couplings) if name in fmu]

        def run(variant: Variant) -> Outcome:
            settings = {
                name: value
                for names, value in zip(job.targets.values(), variant, strict=True)
                for name in names
            }
            try:
                results = _drive(fmu, script, settings, job.duration, recorded)
                figures = metrics.measure(results, couplings) | {name: fmu[name] for name in job.finals}
            except HalfshaftError as error:
                return Outcome({}, str(error).removeprefix(f"{fmu.name} failed ").removeprefix("at 0 s: "))
            if changed := [name for name, value in settings.items() if fmu[name] != value]:
                return Outcome({}, f"the scenario {job.scenario} sets {changed[0]} itself")
            return Outcome(figures)

        yield run


def _drive(
    fmu: Instance, script: Script, settings: dict[str, float], duration: float, recorded: list[str]
) -> Results:
    """The very substeps of `runner.run`, but with one FMI step and one row for each of the driver's holds.

    A hold is up to a hundred substeps, so nearly all the time is spent inside the FMU.
    """
    fmu.restart()
    for name, value in settings.items():
        fmu[name] = value
    if MAX_SUBSTEPS_PER_RUN * fmu["MaxSubstep"] < duration < math.inf:
        raise HalfshaftError(
            f"a run of {duration:g} s takes over {MAX_SUBSTEPS_PER_RUN} substeps; shorten it"
        )
    tick = whole_substeps(USUAL_STEP, fmu["MaxSubstep"])
    last = math.ceil(duration / tick - 1e-6) if math.isfinite(duration) else math.inf
    steps, recorder, ticks = script(fmu), fmu.recorder(recorded), [0]
    hold = next(steps, None)
    fmu.start()
    recorder.sample()
    while hold is not None and ticks[-1] < last:
        count = int(min(last - ticks[-1], max(1, round(hold / tick))))
        fmu.step(count * tick)
        ticks.append(ticks[-1] + count)
        fmu.time = ticks[-1] * tick
        recorder.sample()
        hold = next(steps, None)
    return Results({"time": np.array(ticks) * tick} | recorder.columns(), {})
