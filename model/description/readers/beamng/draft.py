"""The description while it is being made, and what every device's translation needs to know."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.beamng.curves import Curve
from halfshaft.model.description.readers.beamng.devices import Device
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.settings import Settings
from halfshaft.model.description.readers.beamng.syntax import printable

LOSSES = ("friction", "dynamicFriction", "torqueLossCoef")
#: kg·m². The game's transmissions have no inertia, but a shaft that can turn by itself needs some.
TOKEN_INERTIA = 0.001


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
    devices: dict[str, Device]
    wheels: list[str]
    #: What the user sets afterwards, by "component.parameter". The report does not ask for it again.
    overrides: Mapping[str, Any]
    drive: Drive = field(default_factory=Drive)

    def add(self, name: str, kind: str, source: Settings | None = None, /, **values: Any) -> str:
        """Adds a component. A later error in one of its values points at the same key of `source`."""
        if source is not None:
            self.description.places[name] = replace(source.place(), key=name)
            self.point(name, source, **{key: key for key in values})
        self.description.add(name, kind, **{key: _tidy(value) for key, value in values.items()})
        return name

    def point(self, name: str, source: Settings, /, **source_keys: str) -> None:
        """Says which key of `source` each of a component's values came from."""
        for key, theirs in source_keys.items():
            if theirs in source:
                self.description.places[f"{name}.{key}"] = replace(source.place(theirs), key=f"{name}.{key}")

    def number(self, source: Settings, key: str, default: float) -> float:
        """A number whose default, if it is needed, belongs in the report."""
        self.note_default(source, key, default)
        return source.number(key, default)

    def note_default(self, source: Settings, key: str, default: float) -> None:
        if key not in source and f"{source.name}.{key}" not in self.overrides:
            owner = "" if source is self.controller else f"{printable(source.name)}."
            self.report.defaulted.append(f"{owner}{key} {default:g}")

    def parent_type(self, device: Device) -> str | None:
        parent = self.devices.get(str(device.get("inputName")))
        return parent.type if parent and device in parent.children.values() else None

    def unused_name(self, name: str) -> str:
        while name in self.devices or name in self.wheels or name in self.description.parts:
            name += "_"
        return name


def through(device: Device) -> Ends:
    return Ends(f"{device.name}.input", [f"{device.name}.output"])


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
