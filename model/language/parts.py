"""Typed views of other components, one for each role. Each shows only what its contract in `roles` names.

Flanges, keys and signals can be read at any time. The rest is there once the part has stated its equations,
so for a component that `supervises`. Values are those at the start of the substep, unless they say otherwise.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar, Literal, Self, TypeVar

from sympy import Add, Expr, S, Symbol

from halfshaft.model.base.definitions import Substitution, reached_from
from halfshaft.model.language import interface, primitives, roles
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, clamp
from halfshaft.model.language.primitives import Memory, Row

Default = TypeVar("Default")


class Part:
    role: ClassVar[str] = ""

    def __init__(self, m: Equations) -> None:
        self.m, self.name = m, m.name
        self.shafts = m.component.shafts

    @classmethod
    def all(cls, m: Equations) -> list[Self]:
        """The model's others. Those that drive a wheel come first."""
        return [cls(other) for other in m.parts(cls.role)]

    @classmethod
    def for_the_wheels(cls, m: Equations) -> list[Self]:
        """All but those of a power take-off."""
        return [part for part in cls.all(m) if not part.m.is_power_take_off()]

    @classmethod
    def on(cls, m: Equations, flange: str) -> list[Self]:
        """Those on that flange's shaft."""
        return [cls(other) for other, _ in m.neighbours(flange) if other.component.plays(cls.role)]

    @classmethod
    def beyond(cls, m: Equations, flange: str) -> list[Self]:
        """Nearest first."""
        others = (m.other(port.component) for port in m.graph.beyond(m.port(flange)))
        return [cls(other) for other in others if other.component.plays(cls.role)]

    def has(self, kind: roles.Kind, name: str) -> bool:
        component, statement = self.m.component, self.m.statement
        roles.check_allowed(component.role, kind, name)
        members: Collection[str]
        match kind:
            case "flange":
                members = [each.name for each in component.flanges]
            case "key":
                members = [key for key, value in component.values.items() if value is not None]
            case "signal":
                members = [each.name for each in component.signals]
            case "output":
                members, name = [each.name for each in statement.outputs], f"{self.name}.{name}"
            case "state":
                members, name = [each.name for each in statement.states], f"{self.name}.{name}"
            case "offer":
                members = statement.published
            case "fact":
                members = statement.facts
        return name in members

    def key(self, name: str, default: Default) -> Expr | Default:
        return self.m[name] if self.has("key", name) else default

    def offer(self, name: str, default: Default) -> Expr | Default:
        return self.m.statement.published[name].value if self.has("offer", name) else default

    def output(self, name: str) -> Expr:
        """Once the substep is solved."""
        return next(v for each, v in self.m.statement.outputs.items() if each.name == f"{self.name}.{name}")

    def at_start(self, value: Expr) -> Expr:
        """One of the part's own solved values, as the last substep left it."""
        statement, ports = self.m.statement, (self.m.port(each.name) for each in self.m.component.flanges)
        known: dict[Symbol, Expr] = {
            primitives.speed_after(port): primitives.speed_of(port) for port in ports
        }
        known |= {state.after: state.before for state in statement.states}
        known |= {row.torque: row.last_torque for row in statement.rows}
        known |= {torque.applied: torque.value for torque in statement.torques}
        named = statement.definitions
        solved = {
            s: named[s]
            for s in reached_from([value], named) & named.keys()
            if reached_from([s], named) & known.keys()
        }
        return Substitution(solved, known)(value)

    def speed_of(self, flange: str) -> Expr:
        """For a row or `m.after`, take `m.speed(flange, of=part.m)` instead."""
        return primitives.speed_of(self.m.port(flange))


class PowerUnit(Part):
    """Torques are net, at its own shaft."""

    role = "powerUnit"

    @property
    def shaft(self) -> str:
        return self.shafts[0]

    @property
    def speed(self) -> Expr:
        """The cycle's mean, if it pulses."""
        means = (each.before for each in self.m.statement.states if each.name == f"{self.name}.cycleSpeed")
        return next(means) if self.has("state", "cycleSpeed") else self.speed_of(self.shaft)

    @property
    def kind(self) -> Literal["engine", "motor"]:
        return "engine" if self.has("key", "idleRpm") else "motor"

    @property
    def idle_speed(self) -> Expr:
        """0 for a motor."""
        return self.key("idleRpm", S.Zero) * RPM

    @property
    def top_speed(self) -> Expr | None:
        rpm = self.key("redlineRpm", self.key("maxRpm", None))
        return self.offer("redlineSpeed", None if rpm is None else rpm * RPM)

    @property
    def full_torque(self) -> Expr | None:
        """At full throttle and the present speed, if it tells."""
        return self.offer("fullTorque", None)

    @property
    def torque_curve(self) -> Expr | None:
        """`full_torque` with its names written out, so that another value can take the place of `speed`."""
        full = self.full_torque
        return None if full is None else Substitution(self.m.statement.definitions, {})(full)

    @property
    def drag_torque(self) -> Expr:
        """Positive: what it loses at closed throttle."""
        return self.offer("dragTorque", S.Zero)

    @property
    def torque(self) -> Expr:
        """What it gives now, with a controller's change."""
        return self.m.statement.published["unitTorque"].value

    @property
    def driver_torque(self) -> Expr:
        """What it gives if left alone."""
        return self.offer("driverTorque", self.torque)

    @property
    def least_torque(self) -> Expr:
        """This and `most_torque` bound what a change can reach at once."""
        return self.offer("leastTorque", self.driver_torque)

    @property
    def most_torque(self) -> Expr:
        return self.offer("mostTorque", self.driver_torque)

    @property
    def takes_changes(self) -> bool:
        """Whether `m.drive(unit.name, "torqueChange", value)` adds to its torque."""
        return self.has("signal", "torqueChange")

    @property
    def cut_lag(self) -> Expr:
        """s: the time constant with which it follows a change."""
        return self.key("sparkLag", S.Zero)

    @property
    def rise_lag(self) -> Expr:
        """s: that of a change above `driver_torque`, which needs air."""
        return self.cut_lag + self.key("airLag", S.Zero)

    @property
    def control(self) -> str:
        """ "pedal" or "torque"."""
        return str(self.m.option("control")) if self.has("key", "control") else "pedal"


class Friction(Part):
    role = "friction"

    @property
    def slip(self) -> Expr:
        return self.at_start(self.slip_after)

    @property
    def slip_after(self) -> Expr:
        return self.output("slip")

    @property
    def torque(self) -> Expr:
        """Once the substep is solved."""
        return self.output("torque")

    @property
    def last_torque(self) -> Expr:
        return self.at_start(self.torque)

    @property
    def capacity(self) -> Expr:
        return self.at_start(self.output("capacity"))


class CommandedFriction(Friction):
    """Work it with `m.drive(element.name, "command", value)`."""

    role = "commandedFriction"

    @property
    def row(self) -> Row:
        return self.m.statement.rows[0]

    @property
    def full_capacity(self) -> Expr:
        """At a command of 1, as far as a controller can know it: by the friction law and the fade."""
        return self.m["maxTorque"] * self.offer("knownGrip", S.One)

    @property
    def fill_time(self) -> Expr | None:
        return self.key("fillTime", None)

    @property
    def pressure_lag(self) -> Expr | None:
        return self.key("pressureLag", None)

    @property
    def pressure(self) -> Memory | None:
        """The state that follows the command with `pressure_lag`."""
        return next((each for each in self.m.statement.states if each.name == f"{self.name}.pressure"), None)


class Dog(Friction):
    """Work it with `m.drive(dog.name, "command", value)`: 1 pushes the teeth in, and 0 pulls them out."""

    role = "dog"

    @property
    def row(self) -> Row:
        return self.m.statement.rows[0]

    @property
    def engage_slip(self) -> Expr:
        """rad/s: the most at which the teeth go in."""
        return self.m["engageSlipRpm"] * RPM

    @property
    def release_torque(self) -> Expr | None:
        """The most load under which they come out, if there is a limit."""
        return self.key("releaseTorque", None)

    @property
    def is_meshed(self) -> Expr:
        return self.at_start(self.output("meshed"))

    @property
    def meshed(self) -> Memory | None:
        """The state behind that, by which a controller starts it in."""
        return next((each for each in self.m.statement.states if each.name == f"{self.name}.meshed"), None)


class Freewheel(Part):
    """Its torque is never negative, and nor is its slip."""

    role = "freewheel"

    @property
    def row(self) -> Row:
        return self.m.statement.rows[0]

    def start_free(self) -> None:
        """For a controller that knows the speeds with which its two sides start."""
        self.m.statement.rows[0] = replace(self.row, starts_closed=False)


class Clutch(Friction):
    role = "clutch"

    @property
    def bite_rpm(self) -> Expr | None:
        """Unless this is 0, it lets itself in."""
        return self.key("clutchBiteRpm", None)

    @property
    def is_rigid(self) -> bool:
        return self.has("key", "rigid") and bool(self.m.option("rigid"))

    @property
    def opens_for_shifts(self) -> bool:
        """Whether it follows the `engagement` of a gearbox directly behind it."""
        return self.has("signal", "engagement") and "engagement" not in self.m.component.rewired


class Converter(Clutch):
    """The slip is the turbine's speed less the pump's. The torque and capacity are the lock-up clutch's."""

    role = "converter"

    @property
    def torque_ratio(self) -> Expr:
        return self.offer("torqueGain", S.One)

    @property
    def turbine_torque(self) -> Expr:
        """From the fluid, once the substep is solved."""
        return self.output("turbineTorque")


class Gearbox(Part):
    role = "gearbox"

    @property
    def input(self) -> str:
        return self.shafts[0]

    @property
    def output_speed(self) -> Expr:
        return self.speed_of(self.shafts[-1])

    @property
    def ratios(self) -> list[Expr]:
        """Overall, of the forward gears; none if it is not stepped."""
        if self.has("fact", "ratios"):
            outputs = {variable.name: value for variable, value in self.m.statement.outputs.items()}
            return [outputs[name] for name in self.m.statement.facts["ratios"]]
        listed = self.m.numbers("gears") if self.has("key", "gears") else []
        return [ratio * self.key("finalDrive", S.One) for ratio in listed]

    @property
    def mode(self) -> str:
        """ "manual" if the driver chooses its gear, and else "automatic"."""
        if self.has("key", "mode") and self.m.option("mode") in ("manual", "automatic"):
            return str(self.m.option("mode"))
        inputs = self.m.statement.inputs
        return (
            "manual" if interface.GEAR_REQUEST in inputs and interface.SELECTOR not in inputs else "automatic"
        )

    @property
    def shifts_under_load(self) -> bool:
        return self.m.component.shifts_under_load

    @property
    def asked_speed(self) -> Expr | None:
        """What the present gear asks of the input."""
        return self.offer("startSpeed", None)


class Tire(Part):
    role = "tire"

    @property
    def radius(self) -> Expr | None:
        return self.key("radius", None)

    @property
    def rolling_speed(self) -> Expr | None:
        """That of its wheel with no slip."""
        return self.offer("rollingSpeed", self.speed_of("road") / self.radius if self.radius else None)


class Wheel(Part):
    role = "wheel"

    @property
    def hub(self) -> str:
        return self.shafts[0]

    @property
    def speed(self) -> Expr:
        return self.speed_of(self.hub)

    @property
    def rolls_freely(self) -> bool:
        return not self.m.neighbours(self.hub)

    @property
    def tire(self) -> Tire | None:
        """None in a model that ends at the wheels."""
        return next(iter(Tire.on(self.m, "rim")), None) if self.has("flange", "rim") else None

    @property
    def rolling_speed(self) -> Expr | None:
        return self.tire.rolling_speed if self.tire else None

    @property
    def yields_to_regeneration(self) -> bool:
        return self.has("key", "brakeTorque") and self.has("signal", "frictionShare")

    @property
    def pedal_torque(self) -> Expr:
        """What its brake would give for the pedal with no help."""
        pedal = self.m.input(interface.BRAKE, shared=True)
        return self.m["brakeTorque"] * clamp(
            self.m.signal("brake", pedal) if self.has("signal", "brake") else pedal
        )


class Body(Part):
    """A model that ends at the wheels has none."""

    role = "body"

    @property
    def speed(self) -> Expr:
        return self.speed_of("road")

    @property
    def mass(self) -> Expr:
        """With its trailers."""
        return inertia_on(self.m, self.m.graph.shaft_of[self.m.port("road")])

    def road_load(self, speed: Expr) -> Expr:
        """N, forwards on a level road, with its tires and trailers."""
        a, b, c = (self.offer(f"roadLoad{term}", S.Zero) for term in "ABC")
        return a + b * speed + c * speed**2


def inertia_on(m: Equations, shaft: int) -> Expr:
    """Of all components together."""
    stated = (each for port in m.graph.shafts[shaft] for each in m.other(port.component).statement.inertias)
    return Add(*(each.value for each in stated if m.graph.shaft_of[each.port] == shaft))
