"""What a scenario is: how to drive, what that needs, and what must then hold."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple

from halfshaft.model.base.errors import InputError, Place
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.handling import MOTIONS
from halfshaft.validation.analysis.observed import Event, Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import (
    MAX_SUBSTEPS_PER_RUN,
    USUAL_STEP,
    Progress,
    Script,
    Steps,
    run_recording,
    substep_of,
    whole_substeps,
)


@dataclass(frozen=True)
class Need:
    what: str
    met: Callable[[Instance], bool]


class Headline(NamedTuple):
    label: str
    text: str


#: Text is a remark, and an event gets a close-up.
Finding = Check | str | Headline | Event
Pictures = tuple[Literal["overview", "energy", "understeer"], ...]
Judge = Callable[[Observed], Iterable[Finding]]


@dataclass(frozen=True)
class Findings:
    checks: list[Check]
    remarks: list[str]
    figures: dict[str, str]
    events: list[Event]


@dataclass(frozen=True)
class Scenario:
    name: str
    summary: str
    steps: Script
    needs: tuple[Need, ...]
    judge: Judge
    seconds: float = math.inf  # when to stop one that never ends by itself
    #: What else it takes for a validation to learn anything from it.
    worth: Need | None = None
    #: The pictures that a report shows beside its close-ups.
    shows: Pictures = ("overview",)

    registry: ClassVar[dict[str, "Scenario"]] = {}

    def __post_init__(self) -> None:
        Scenario.registry[self.name] = self

    @property
    def corners(self) -> bool:
        return CORNERS in self.needs

    def lacks(self, fmu: Instance) -> str | None:
        """What the FMU would need for this scenario to apply."""
        return next((need.what for need in self.needs if not need.met(fmu)), None)

    def script(self, fmu: Instance) -> Script:
        if lacking := self.lacks(fmu):
            usable = ", ".join(name for name, other in Scenario.registry.items() if not other.lacks(fmu))
            cause = f"the scenario {self.name} needs {lacking}; give --input, or choose from: {usable}"
            raise InputError(Place(fmu.name), cause)
        return self.steps

    def run_recording(
        self,
        fmu: Instance,
        recordings: Sequence[Recording],
        settings: Mapping[str, float],
        *,
        duration: float,
        step: float | None = None,
        progress: Progress | None = None,
    ) -> list[Results]:
        """The driver acts in whole ticks of about 10 ms, so that the rows' pace changes nothing in the run."""
        substep, steps = substep_of(fmu, settings), self.script(fmu)
        tick = step or substep
        if step is None and not math.isfinite(self.seconds):
            tick = whole_substeps(USUAL_STEP, substep)
            paces = [min(each.every or tick, MAX_SUBSTEPS_PER_RUN * substep) for each in recordings]
            paces = [whole_substeps(pace, substep) for pace in paces]
            step = substep * math.gcd(*(round(pace / substep) for pace in (tick, *paces)))
            recordings = [replace(each, every=pace) for each, pace in zip(recordings, paces, strict=True)]

        def script(fmu: Instance) -> Steps:
            return (tick * max(1, round(seconds / tick)) for seconds in steps(fmu))

        return run_recording(
            fmu,
            recordings,
            script,
            step=step or tick,
            duration=duration,
            parameters=settings,
            progress=progress,
        )

    def findings(self, seen: Observed) -> Findings:
        found = list(self.judge(seen))
        return Findings(
            [each for each in found if isinstance(each, Check)],
            [each for each in found if isinstance(each, str)],
            dict(each for each in found if isinstance(each, Headline)),
            [each for each in found if isinstance(each, Event)],
        )


_BODY = Need("a vehicle: wheels, and an FMU built with --vehicle", lambda fmu: fmu.manifest.vehicle)
THROTTLE = Need(
    "a power unit on the throttle",
    lambda fmu: "Throttle" in fmu.names("input") and bool(fmu.manifest.power_units),
)
CAR = (_BODY, THROTTLE)
CORNERS = Need(
    "a body that corners, which --cornering gives",
    lambda fmu: (
        bool(fmu.manifest.wheelbase)
        and "Steer" in fmu.names("input")
        and all(name in fmu for name in MOTIONS)
    ),
)


def scenario(
    judge: Judge,
    *needs: Need,
    worth: Need | None = None,
    shows: Pictures = ("overview",),
) -> Callable[[Callable[[Driver], Steps]], Scenario]:
    """Makes a scenario of a driver's steps. Their docstring is its summary."""

    def named(steps: Callable[[Driver], Steps]) -> Scenario:
        name, summary = steps.__name__.replace("_", "-"), steps.__doc__ or ""
        return Scenario(name, summary, lambda fmu: steps(Driver(fmu)), needs, judge, worth=worth, shows=shows)

    return named
