"""What a scenario is: how to drive, what that needs, and what must then hold."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from halfshaft.model.base.errors import InputError, Place
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.observed import Event, Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.runner import Script, Steps


@dataclass(frozen=True)
class Need:
    what: str
    met: Callable[[Instance], bool]


class Headline(NamedTuple):
    label: str
    text: str


#: Text is a remark, and an event gets a close-up.
Finding = Check | str | Headline | Event
Pictures = tuple[Literal["overview", "energy"], ...]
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

    def lacks(self, fmu: Instance) -> str | None:
        """What the FMU would need for this scenario to apply."""
        return next((need.what for need in self.needs if not need.met(fmu)), None)

    def script(self, fmu: Instance) -> Script:
        if lacking := self.lacks(fmu):
            usable = ", ".join(name for name, other in Scenario.registry.items() if not other.lacks(fmu))
            cause = f"the scenario {self.name} needs {lacking}; give --input, or choose from: {usable}"
            raise InputError(Place(fmu.name), cause)
        return self.steps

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
