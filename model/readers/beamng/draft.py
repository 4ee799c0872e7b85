"""The description while it is being made, and what every device's translation needs to know."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from halfshaft.model.description import Description
from halfshaft.model.readers.beamng.curves import Curve
from halfshaft.model.readers.beamng.report import Report
from halfshaft.model.readers.beamng.settings import Settings

RPM = math.pi / 30  # rad/s
LOSSES = ("friction", "dynamicFriction", "torqueLossCoef")


class Ends(NamedTuple):
    """The flanges, each as "component.flange", that stand for a device's input and its outputs in order."""

    input: str | None
    outputs: list[str]


@dataclass(frozen=True)
class Drive:
    """What the devices of a tree take from its power unit. The defaults serve a fragment that has none."""

    curve: Curve | None = None
    idle_rpm: float = 0
    top_rpm: float = 0
    #: What the game gives a clutch that states no capacity.
    clutch_torque: float = 1000


@dataclass
class Draft:
    description: Description
    report: Report
    #: The vehicleController section.
    controller: Settings
    #: The names of devices and wheels, which added components must not take.
    reserved: set[str]
    drive: Drive = field(default_factory=Drive)

    def add(self, name: str, kind: str, source: Settings | None = None, /, **values: Any) -> str:
        """Adds a component. A later error in one of its values points at the same key of `source`."""
        if source is not None:
            self.description.places[name] = replace(source.place(), key=name)
            for key in values.keys() & source.values.keys():
                self.point(name, key, source, key)
        self.description.add(name, kind, **{key: _tidy(value) for key, value in values.items()})
        return name

    def point(self, name: str, key: str, source: Settings, source_key: str) -> None:
        """Says where a value that we name differently came from."""
        self.description.places[f"{name}.{key}"] = replace(source.place(source_key), key=f"{name}.{key}")

    def unused_name(self, name: str) -> str:
        while name in self.reserved or name in self.description.parts:
            name += "_"
        return name


def given(source: Settings, *keys: str) -> dict[str, float]:
    """Those of the numbers that the files state. Our defaults for them are the game's."""
    return {key: source.number(key) for key in keys if key in source}


def losses(device: Settings, keys: tuple[str, ...] = LOSSES) -> dict[str, float]:
    """Zeros are left out, since each lossy part costs the solver a row."""
    return {key: value for key, value in given(device, *keys).items() if value}


def _tidy(value: Any) -> Any:
    """Numbers as a person would write them: 3 for 3.0, and no trail of rounding error."""
    if isinstance(value, list):
        return [_tidy(entry) for entry in value]
    if isinstance(value, float) and abs(value) < 1e15:
        return int(value) if value.is_integer() else float(f"{value:.12g}")
    return value
