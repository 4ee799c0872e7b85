"""How `simulate` and `sweep` drive a model: by a scenario, by played inputs, or after a cycle."""

import hashlib
import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.description.description import Description
from halfshaft.validation.analysis import metrics
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS, Scenario, scenario_named, usual_scenario
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import (
    MAX_SUBSTEPS_PER_RUN,
    USUAL_STEP,
    Hold,
    Progress,
    Steps,
    run_recording,
    whole_substeps,
)

if TYPE_CHECKING:
    from halfshaft.validation.cycles.cycle import Cycle
    from halfshaft.validation.manoeuvres.inputs import InputTable

#: A file's path, a mapping of names to arrays, or a pandas DataFrame.
Inputs = Any

_MOST_DEFAULT_ROWS = 100_000
_ROWS_TO_MEASURE = 20_000


@dataclass(frozen=True)
class Course:
    """It can be pickled, for a sweep's workers."""

    name: str
    note: str
    label: str  # for "is set by ... itself"
    seconds: float  # infinite if a driver ends it
    drive: Drive | None = None  # else `name` is a scenario's
    cycle: "Cycle | None" = None

    @property
    def has_driver(self) -> bool:
        """Whether a scenario's driver works the controls, at a pace of its own."""
        return not math.isfinite(self.seconds)

    @property
    def measures_shifts(self) -> bool:
        """Under the user's own inputs, which `validate`'s scenarios do not cover."""
        return self.drive is not None and self.cycle is None

    @property
    def fingerprint(self) -> str:
        if self.drive is None:
            return self.name
        digest = hashlib.sha256(repr((self.drive.parameters, self.cycle is None)).encode())
        for each in self.drive.channels:
            digest.update(f"{each.name},{each.held}".encode() + each.times.tobytes() + each.values.tobytes())
        return digest.hexdigest()

    def usual_pace(self, substep: float, duration: float) -> float:
        """Seconds between rows, unless the user says otherwise."""
        if self.cycle:
            from halfshaft.validation.cycles.driving import GLANCE

            return GLANCE
        if self.has_driver:
            return whole_substeps(USUAL_STEP, substep)
        return substep * max(1, math.ceil(duration / substep / _MOST_DEFAULT_ROWS))

    def measuring_pace(self, substep: float, duration: float) -> float:
        """Seconds between rows that are only measured and drawn."""
        if self.cycle:
            return self.usual_pace(substep, duration)
        enough = whole_substeps(min(USUAL_STEP, duration / _ROWS_TO_MEASURE), substep)
        return max(enough, self.usual_pace(substep, duration))

    def needed(self, fmu: Instance, *, briefly: bool = False) -> list[str]:
        """What the metrics are worked out from. `briefly` leaves out what only a cycle's figures need."""
        names = metrics.needed(fmu.manifest, with_shifts=self.measures_shifts)
        if self.cycle:
            from halfshaft.validation.cycles.outcome import needed

            names += needed(fmu, plots=not briefly)
        return names

    def run(
        self,
        fmu: Instance,
        recordings: Sequence[Recording],
        settings: Mapping[str, float],
        duration: float,
        progress: Progress | None = None,
    ) -> list[Results]:
        """Rows change nothing in the run, unless they are closer than a substep, which then shrinks to suit."""
        substep = substep_of(fmu, settings)
        finest = min(each.every or math.inf for each in recordings)
        step = finest if finest < substep * (1 - 1e-6) else None
        if self.drive:
            return self.drive.run_recording(
                fmu, recordings, settings, duration=duration, step=step, progress=progress
            )
        script = SCENARIOS[self.name].script(fmu)
        if self.has_driver and step is None:
            tick = whole_substeps(USUAL_STEP, substep)
            paces = [min(each.every or tick, MAX_SUBSTEPS_PER_RUN * substep) for each in recordings]
            paces = [whole_substeps(pace, substep) for pace in paces]
            step = substep * math.gcd(*(round(pace / substep) for pace in (tick, *paces)))
            recordings = [Recording(each.names, pace) for each, pace in zip(recordings, paces, strict=True)]
            if step < tick:
                unpaced = script
                script = lambda fmu: _in_whole_ticks(unpaced(fmu), tick)  # noqa: E731
        return run_recording(
            fmu,
            recordings,
            script,
            step=step or substep,
            duration=duration,
            parameters=settings,
            progress=progress,
        )


def substep_of(fmu: Instance, settings: Mapping[str, float]) -> float:
    """The FMU may still hold another run's."""
    fmu.restart({name: value for name, value in settings.items() if name == "MaxSubstep"})
    return fmu["MaxSubstep"]


def _in_whole_ticks(steps: Steps, tick: float) -> Steps:
    for hold in steps:
        yield hold if isinstance(hold, Hold) else tick * max(1, round(hold / tick))


class Request:
    """What the user asked for, read and checked before anything is built."""

    def __init__(self, scenario: str | None, inputs: Inputs, cycle: str | Path | None) -> None:
        options = {"--scenario": scenario, "--input": inputs, "--cycle": cycle}
        if len(given := [option for option, value in options.items() if value is not None]) > 1:
            raise InputError(Place(), f"{given[0]} and {given[1]} both say how to drive; give one of them")
        self._scenario: Scenario | None = None if scenario is None else scenario_named(scenario)
        self._table = None if inputs is None else _table(inputs)
        self.cycle: Cycle | None = None
        if cycle is not None:
            from halfshaft.validation.cycles.reading import read_cycle

            self.cycle = read_cycle(cycle)
        #: The user's own, which no output may replace.
        self.files = [Path(each) for each in (inputs, cycle) if isinstance(each, str | os.PathLike)]

    @property
    def needs_vehicle(self) -> bool:
        return not (self._table and self._table.gives_tire_torques)

    def completed(self, description: Description) -> Description:
        """With a driver for a cycle, and without one that would keep the pedals from this run."""
        from halfshaft.validation.cycles.driving import drivers_in, with_driver, without_driver

        if self.cycle:
            return with_driver(description)
        if self._scenario:
            return description if math.isfinite(self._scenario.seconds) else without_driver(description)
        columns = [heading.name for heading in self._table.log.headings] if self._table else []
        for name in drivers_in(description):
            if "speed" in description.parts[name].signals or f"{name}.speed" in columns:
                return description
        return without_driver(description)

    def course(self, fmu: Instance, given: Collection[str], duration: float | None) -> Course:
        """`given` names the variables that the user sets."""
        if self.cycle:
            from halfshaft.validation.cycles.driving import drive_of

            drive = drive_of(self.cycle, fmu)
            name = Path(drive.name).stem
            return Course(name, drive.note, f"the cycle {name}", drive.duration, drive, self.cycle)
        if self._table:
            drive = self._table.drive(fmu, given)
            if not (duration or drive.duration):
                raise InputError(
                    Place(self._table.file), "ends at time 0; add a later row, or give --duration"
                )
            return Course(drive.name, drive.note, self._table.file, drive.duration, drive)
        chosen = self._scenario or usual_scenario(fmu)
        chosen.script(fmu)  # refuses a scenario that does not apply
        return Course(chosen.name, chosen.summary, f"the scenario {chosen.name}", chosen.seconds)


def _table(inputs: Inputs) -> "InputTable":
    from halfshaft.validation.manoeuvres.inputs import inputs_from, read_inputs

    if isinstance(inputs, str | os.PathLike):
        return read_inputs(Path(inputs))
    if isinstance(inputs, Mapping):
        return inputs_from(inputs)
    if not hasattr(inputs, "reset_index"):
        cause = (
            f"is a {type(inputs).__name__}; give a file's path, a mapping of names to arrays, or a DataFrame"
        )
        raise InputError(Place(key="input"), cause)
    return inputs_from(_columns(inputs.to_frame() if inputs.ndim == 1 else inputs))


def _columns(frame: Any) -> dict[Any, Any]:
    """A DataFrame's index is a column too, if it has a name or holds the only times."""
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(Place("input", key=str(twice)), "names two columns; keep one")
    columns = {name: frame[name].to_numpy() for name in frame.columns}
    index = frame.index
    has_clock = any(str(name).lower().startswith("time") or name in ("t", "T") for name in columns)
    if not has_clock and (index.name or index.dtype.kind in "fmM"):
        return {index.name or "time": index.to_numpy()} | columns
    return columns
