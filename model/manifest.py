"""What a model is made of, as plain data that travels in its FMU.

It holds structure alone. A number is named by its FMU variable, so the manifest stays true when a parameter
is set. A field whose variable the FMU lacks is "", or empty.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, Literal

from halfshaft.model.options import BuildOptions

#: Within an FMU.
MANIFEST_PATH = "resources/manifest.json"
DESCRIPTION_PATH = "documentation/description.toml"

FrictionKind = Literal["clutch", "differential", "brake"]


@dataclass(frozen=True)
class Entry:
    type: str
    role: str
    #: What the component stated with `m.fact`. A number here holds at the description's values.
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class FrictionElement:
    """Anything that sticks and slips. A gearbox that slips into gear by itself is one too."""

    kind: FrictionKind
    slip: str
    torque: str
    capacity: str
    loss: str = ""
    temperature: str = ""
    grip: str = ""  # its friction over that when cold


@dataclass(frozen=True)
class PowerUnit:
    kind: Literal["engine", "motor"]  # an engine idles
    speed: str = ""
    torque: str = ""
    power: str = ""  # at its shaft
    #: Inputs of its own, which the driver must set because no pedal reaches them.
    throttle: str = ""
    torque_request: str = ""
    idle_rpm: str = ""
    redline_rpm: str = ""
    #: The largest of these, times `torque_scale`, is its rated torque.
    torques: tuple[str, ...] = ()
    torque_scale: str = ""
    reverses: bool = False  # by turning backwards
    turns_with_wheels: bool = False  # with no gearbox or planetary set between


@dataclass(frozen=True)
class Launcher:
    """What slips when the car moves off. A dry one is meant to stick once the car is under way."""

    kind: Literal["dry", "fluid"]
    bite_rpm: str = ""  # where that is 0, the pedal alone works it
    needs_pedal: bool = False  # it has no bite of its own, and reads the pedal


@dataclass(frozen=True)
class Converter:
    pump_speed: str = ""
    turbine_speed: str = ""
    turbine_torque: str = ""
    #: It locks up unless one of these is 0.
    lockup: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schedule:
    """An automatic's full-throttle shift points: by gear in rpm, or else as shares of the redline."""

    up_rpm: tuple[str, ...] = ()
    down_rpm: tuple[str, ...] = ()
    up_at: str = ""
    down_at: str = ""
    margin: str = ""


@dataclass(frozen=True)
class Gearbox:
    gear: str
    engagement: str
    asked_speed: str  # of the input, by the gear
    shaft_speed: str = ""  # the input's own
    ratio: str = ""
    gearing: str = ""  # the input's speed over the power unit's
    ratios: tuple[str, ...] = ()  # of the forward gears, if it is stepped
    reverse: str = ""  # where that is 0, it has no reverse gear
    reverses: bool = True
    drives_wheels: bool = True  # as a power take-off's does not
    schedule: Schedule | None = None
    holding: str = ""  # true while it keeps a gear against its schedule
    loss_torque: str = ""  # of its teeth, bearings and pump, on the input
    waits: tuple[str, ...] = ()  # their sum is the least time from one shift to the next
    #: Whether it shifts under load, from one friction element to another.
    overlaps: bool = False
    phase: str = ""
    phases: tuple[str, ...] = ()  # the word for each value of `phase`
    #: The components that are closed in each gear.
    table: dict[int, tuple[str, ...]] = field(default_factory=dict)
    #: During a shift, as seen from the input shaft.
    offgoing: FrictionElement | None = None
    oncoming: FrictionElement | None = None


@dataclass(frozen=True)
class Differential:
    types: tuple[str, ...]
    mode: str  # the input that chooses among them
    wheels: tuple[tuple[str, ...], tuple[str, ...]]  # beyond output1, and beyond output2
    vectoring: str = ""  # the part of the cross torque that an actuator gives
    senses_itself: bool = True  # an LSD's load is its own input torque


@dataclass(frozen=True)
class Spring:
    """A joint that twists, or has play."""

    twist: str
    torque: str = ""
    gap: str = ""


@dataclass(frozen=True)
class Wheel:
    axle: str
    side: str
    speed: str
    grip: str = ""
    torque: str = ""  # in its half-shaft
    slip_ratio: str = ""  # of its tire
    used_grip: str = ""  # of a tire that corners: 1 on its friction ellipse


@dataclass(frozen=True)
class Store:
    charge: str
    #: The limits of that.
    lowest: str = ""
    highest: str = ""


@dataclass(frozen=True)
class Account:
    """The energy account's variables, by component."""

    power: dict[str, str] = field(default_factory=dict)
    stored: dict[str, str] = field(default_factory=dict)
    lost: dict[str, str] = field(default_factory=dict)
    #: The part of a loss that went on through a heat port.
    heat: dict[str, str] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        return [*self.power.values(), *self.stored.values(), *self.lost.values(), *self.heat.values()]


@dataclass(frozen=True)
class Manifest:
    """Each mapping is by component, in the description's order."""

    components: dict[str, Entry]
    power_units: dict[str, PowerUnit]  # engines first
    launchers: dict[str, Launcher]
    converters: dict[str, Converter]
    gearboxes: dict[str, Gearbox]
    differentials: dict[str, Differential]
    wheels: dict[str, Wheel]
    springs: dict[str, Spring]
    frictions: dict[str, FrictionElement]
    #: The output that is a component's speed of rotation.
    shafts: dict[str, str]
    #: Outputs of the tires, and of the air on the body.
    tire_forces: tuple[str, ...]
    slip_ratios: tuple[str, ...]
    drag_forces: tuple[str, ...]
    account: Account
    #: A motor regenerates on a closed throttle unless all of these are 0.
    regeneration: tuple[str, ...]
    vehicle: bool  # it has a body, and so a Speed
    automatic: bool  # it has a Selector
    stores: dict[str, Store] = field(default_factory=dict)
    #: By parameter that follows its default at -1, the least value of its own. Between the two it follows too.
    following: dict[str, float] = field(default_factory=dict)
    #: Of a body that corners. Beyond ±1 of load transfer it would tip over.
    wheelbase: str = ""
    load_transfer: str = ""
    options: BuildOptions | None = None  # of the build
    format: Literal[1] = 1

    def with_role(self, role: str) -> list[str]:
        return [name for name, entry in self.components.items() if entry.role == role]

    @property
    def cornering(self) -> bool:
        """Whether it has Steer, YawRate and a path."""
        return bool(self.options and self.options.cornering)

    @property
    def moving(self) -> list[str]:
        """The components whose stored energy is that of motion."""
        carried = [name for role in ("body", "trailer", "gearbox") for name in self.with_role(role)]
        return [*self.shafts, *carried]

    @property
    def engines(self) -> list[str]:
        return [name for name, unit in self.power_units.items() if unit.kind == "engine"]

    @property
    def motors(self) -> list[str]:
        return [name for name, unit in self.power_units.items() if unit.kind == "motor"]

    @property
    def power_unit(self) -> PowerUnit | None:
        """The one that the driver listens to."""
        return next(iter(self.power_units.values()), None)

    @property
    def drive_gearboxes(self) -> dict[str, Gearbox]:
        """Those that drive wheels, if any does."""
        return {name: box for name, box in self.gearboxes.items() if box.drives_wheels} or self.gearboxes

    @property
    def gearbox(self) -> Gearbox | None:
        """The driver's."""
        return next(iter(self.drive_gearboxes.values()), None)

    @property
    def clutches(self) -> list[str]:
        return [name for name, element in self.frictions.items() if element.kind == "clutch"]

    @property
    def launch_clutches(self) -> list[str]:
        return [name for name, launcher in self.launchers.items() if launcher.kind == "dry"]

    @property
    def couplings(self) -> list[str]:
        """Whose losses count as slip energy: the launch devices, or every clutch of what is not a car."""
        return list(self.launchers) if self.wheels else self.clutches

    @property
    def axles(self) -> dict[str, Differential]:
        """The differentials nearest to the wheels."""
        driven = {
            name: {*each.wheels[0], *each.wheels[1]}
            for name, each in self.differentials.items()
            if all(each.wheels)
        }
        return {
            name: self.differentials[name]
            for name, wheels in driven.items()
            if not any(other < wheels for other in driven.values())
        }

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Manifest":
        """Raises a `ValueError` for anything but a manifest."""
        return _reader()(text)


@cache
def _reader() -> Callable[[str | bytes], Manifest]:
    from pydantic import TypeAdapter

    return TypeAdapter(Manifest).validate_json
