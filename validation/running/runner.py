"""Steps an FMU under a script and records it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.limits import MAX_SUBSTEPS_PER_STEP
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.results import Results

#: Sets inputs, then yields how long to hold them, s; 0 means one step. What it sets before its first
#: yield, parameters included, is the initial condition.
Steps = Iterator[float]
Script = Callable[[Instance], Steps]

USUAL_STEP = 0.01  # s
MAX_RECORDED_VALUES = 250_000_000  # 2 GB
MAX_SUBSTEPS_PER_RUN = 1_000_000_000  # 11 days at 1 ms


def check_seconds(option: str, seconds: float | None) -> None:
    if seconds is not None and not 1e-9 <= seconds < math.inf:
        raise InputError(Place(key=option), f"is {seconds:g}; it must be a finite time of at least 1e-09 s")


def whole_substeps(length: float, substep: float) -> float:
    """The step nearest to `length` that the FMU divides into substeps of just that size."""
    return substep * max(1, round(length / substep))


def steps_in(duration: float, step: float) -> float:
    """How many cover it. A last one that only rounding asks for is left out."""
    return math.ceil(duration / step - 1e-6) if math.isfinite(duration) else math.inf


def run(
    fmu: Instance,
    script: Script,
    *,
    step: float | None = None,
    duration: float = math.inf,
    parameters: Mapping[str, float] | None = None,
    record: Iterable[str] | None = None,
) -> Results:
    """Runs from the start until the script ends or `duration` has passed. An instance can be run again.

    `step` is the communication step and the time between rows; the default is about 10 ms. `record`
    names the variables to keep, by default every input and output; those that the FMU lacks are left out.
    """
    fmu.restart(parameters)
    step = step or whole_substeps(USUAL_STEP, fmu["MaxSubstep"])
    wanted = fmu.names("input") + fmu.names("output") if record is None else dict.fromkeys(record)
    names = [name for name in wanted if name in fmu]
    recorder = fmu.recorder(names)
    most = MAX_RECORDED_VALUES // (len(names) + 1)
    last = steps_in(duration, step)
    too_long = InputError(
        Place(fmu.name), f"the run takes over {most} steps; shorten it or use a longer step"
    )
    if MAX_SUBSTEPS_PER_RUN * fmu["MaxSubstep"] < duration < math.inf:
        cause = f"a run of {duration:g} s takes over {MAX_SUBSTEPS_PER_RUN} substeps; times must be seconds from the start"
        raise InputError(Place(fmu.name), cause)
    if most < last < math.inf:
        raise too_long
    if step > MAX_SUBSTEPS_PER_STEP * fmu["MaxSubstep"]:
        cause = (
            f"a step of {step:g} s takes over {MAX_SUBSTEPS_PER_STEP} substeps; shorten the step or the run"
        )
        raise InputError(Place(fmu.name), cause)

    steps = script(fmu)
    hold = next(steps, None)
    fmu.start()
    recorder.sample()
    taken = 0
    while hold is not None and taken < last:
        until = int(min(last, taken + max(1, round(hold / step))))
        if until > most:
            raise too_long
        while taken < until:
            fmu.step(step)
            taken += 1
            fmu.time = taken * step
            recorder.sample()
        hold = next(steps, None)
    units = {"time": "s"} | {name: fmu.ports[name].unit for name in names}
    return Results({"time": np.arange(taken + 1) * step} | recorder.columns(), units)
