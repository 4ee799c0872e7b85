"""Runs variants on one instance of the FMU. This is all that a worker does, and it keeps nothing."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from halfshaft.model.base.errors import HalfshaftError
from halfshaft.validation.analysis import dragged, handling, metrics
from halfshaft.validation.analysis.alarms.alarms import alarms, recording
from halfshaft.validation.analysis.misses import missed
from halfshaft.validation.course.course import Course
from halfshaft.validation.cycles.charge import judged
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.instances.settings import check_left_alone
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Column
from halfshaft.validation.running.runs.runner import substep_of
from halfshaft.validation.sweep.variants import Variant

_PATH_POINTS = 300  # smooth even for a few laps


@dataclass(frozen=True)
class Job:
    """What all variants share. It holds the FMU itself, so a worker needs no shared disk."""

    fmu: bytes = field(repr=False)
    course: Course
    duration: float
    settings: dict[str, float]  # the same in every variant
    targets: dict[str, list[str]]  # by axis, the variables that it sets
    finals: list[str]  # outputs whose last values are wanted
    keeps_paths: bool = False

    @property
    def digest(self) -> str:
        rest = [
            version("halfshaft"),
            self.course.fingerprint,
            self.duration,
            self.settings,
            self.targets,
            self.finals,
            self.keeps_paths,
        ]
        return hashlib.sha256(self.fmu + json.dumps(rest).encode()).hexdigest()[:16]

    def settings_for(self, variant: Variant) -> dict[str, float]:
        varied = zip(self.targets.values(), variant, strict=True)
        return self.settings | {name: value for names, value in varied for name in names}


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, float]
    failure: str = ""
    remarks: dict[str, str] = field(default_factory=dict)  # by kind
    alarms: str = ""
    path: list[tuple[float, float]] = field(default_factory=list)  # m ahead and to the left, if it corners

    @staticmethod
    def parsed(kept: Any) -> "Outcome":
        figures = {name: float(value) for name, value in kept["figures"].items()}
        path = [(float(ahead), float(left)) for ahead, left in kept["path"]]
        return Outcome(figures, str(kept["failure"]), dict(kept["remarks"]), str(kept["alarms"]), path)


def check_free_inputs(job: Job, fmu: Instance, variant: Variant) -> None:
    """Tries one variant, to refuse an input that the course drives before all of them are run."""
    settings = job.settings_for(variant)
    if inputs := [name for name in settings if fmu.variables[name].causality == "input"]:
        with suppress(HalfshaftError):  # its row will say so
            job.course.run(fmu, [Recording([], every=1e9)], settings, job.duration)
        for name in inputs:
            check_left_alone([name], fmu, "--set" if name in job.settings else "--vary", job.course.label)


@contextmanager
def running(job: Job) -> Iterator[Callable[[Variant], Outcome]]:
    with scratch_folder() as scratch:
        (scratch / "sweep.fmu").write_bytes(job.fmu)
        with opened(scratch / "sweep.fmu") as fmu:
            yield partial(_outcome, job, fmu, job.course.needed(fmu, briefly=True))


def _outcome(job: Job, fmu: Instance, recorded: list[str], variant: Variant) -> Outcome:
    course, settings = job.course, job.settings_for(variant)
    try:
        pace = course.measuring_pace(substep_of(fmu, settings), job.duration)
        [results] = course.run(fmu, [recording(fmu, recorded, pace)], settings, job.duration)
    except HalfshaftError as error:
        return Outcome({}, str(error).removeprefix(f"{fmu.name} failed ").removeprefix("at 0 s: "))
    if changed := [name for name in settings if name in fmu.scripted]:
        return Outcome({}, f"{course.label} sets {changed[0]} itself")
    remarks = {"missed": missed(results), "dragged": dragged.notices_after(fmu)}
    raised = alarms(results, fmu)
    remarks |= {f"{each.kind} {each.part}": [f"alarm {each}"] for each in reversed(raised)}
    if course.cycle:
        found = judged(course.cycle, results, fmu, settings)
        figures, remarks["short"] = found.metrics, found.shortfall()
        remarks["withheld"] = [found.withheld] * bool(found.withheld)
    else:
        figures = metrics.measure(results, fmu.manifest, with_shifts=course.measures_shifts)
    finals = {name: fmu[name] for name in job.finals}
    firsts = {kind: texts[0] for kind, texts in remarks.items() if texts}
    listed = ", ".join(f"{each.part} {each.kind} at {each.time:.2f} s" for each in raised)
    path = _outline(handling.path(results)) if job.keeps_paths and handling.turns(results) else []
    return Outcome(figures | finals, remarks=firsts, alarms=listed, path=path)


def _outline(places: Column) -> list[tuple[float, float]]:
    rows = np.linspace(0, len(places) - 1, _PATH_POINTS).round().astype(int)
    return [(round(place.real, 3), round(place.imag, 3)) for place in places[rows].tolist()]
