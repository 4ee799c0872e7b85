"""One way to drive a model, and the pace at which to record it."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from halfshaft.model.description.description import Description
from halfshaft.validation.analysis import metrics
from halfshaft.validation.cycles import outcome
from halfshaft.validation.cycles.cold import started_cold
from halfshaft.validation.cycles.cycle import GLANCE
from halfshaft.validation.cycles.route import Route, Trip
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import USUAL_STEP, Progress, substep_of, whole_substeps

_MOST_DEFAULT_ROWS = 100_000
_ROWS_TO_MEASURE = 20_000


@dataclass(frozen=True)
class Course:
    """It can be pickled, for a sweep's workers."""

    name: str
    note: str
    label: str  # for "is set by ... itself"
    seconds: float  # infinite if a driver ends it, or it ends at a place
    drive: Drive | None = None  # else `name` is a scenario's
    cycle: Trip | None = None
    cold: bool = False

    @property
    def has_driver(self) -> bool:
        """Whether a scenario's driver works the controls, at a pace of its own."""
        return self.drive is None and not math.isfinite(self.seconds)

    @property
    def measures_shifts(self) -> bool:
        """Under the user's own inputs, which `validate`'s scenarios do not cover."""
        return self.drive is not None and self.cycle is None

    @property
    def fingerprint(self) -> str:
        if self.drive is None:
            return self.name + ", cold" * self.cold
        digest = hashlib.sha256(repr((self.drive.parameters, self.cycle is None, self.cold)).encode())
        if isinstance(route := self.cycle, Route):
            digest.update(repr((route.length, route.stops, route.starts_at_rest)).encode())
        for each in self.drive.channels:
            digest.update(f"{each.name},{each.held}".encode() + each.times.tobytes() + each.values.tobytes())
        return digest.hexdigest()

    def usual_pace(self, substep: float, duration: float) -> float:
        """Seconds between rows, unless the user says otherwise."""
        if self.cycle:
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
        return names + (outcome.needed(fmu, plots=not briefly) if self.cycle else [])

    def starting(self, fmu: Instance, settings: Mapping[str, float]) -> dict[str, float]:
        """The user's settings, and the engine's temperature for a cold start."""
        return started_cold(fmu, settings) if self.cold else dict(settings)

    def steadied(
        self, fmu: Instance, settings: Mapping[str, float], description: Description | None
    ) -> dict[str, float]:
        """Makes the FMU's next runs start steady, under the first row's inputs but its pedals. Gives their settings."""
        from halfshaft.validation.manoeuvres.steady import start_steady  # it imports SymPy and CasADi

        first = {**self.drive.parameters, **self.drive.first_inputs()} if self.drive else {}
        held = {name: value for name, value in first.items() if name not in ("Throttle", "Brake")}
        steady = start_steady(fmu, {**held, **self.starting(fmu, settings)}, description)
        fmu.on_start = steady.put
        return steady.settings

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
        driven = self.drive or SCENARIOS[self.name]
        return driven.run_recording(
            fmu, recordings, self.starting(fmu, settings), duration=duration, step=step, progress=progress
        )
