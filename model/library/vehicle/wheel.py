from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE, Variable
from halfshaft.model.language import interface, parts
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, select
from halfshaft.model.language.parameters import Choice, Number
from halfshaft.model.language.wheel_places import PLACE_KEYS
from halfshaft.model.library.friction.element import FACTOR, friction_row
from halfshaft.model.library.thermal import heat


class Wheel(Component):
    """A wheel with its brake. With nothing on the rim, the tire's torque is an input of the FMU."""

    type = "wheel"
    role = "wheel"
    flanges = (
        Flange("hub", "The half-shaft; unconnected, the wheel rolls freely", optional=True),
        Flange("rim", "The tire", optional=True),
    )
    parameters = (
        Number("inertia", 1.5, "Wheel, tire and brake disc", "kg.m2", POSITIVE),
        Number(
            "brakeTorque",
            1500,
            "At full pedal, for this wheel; a car with two axles or more has its own default, which locks the front first",
            "N.m",
            NON_NEGATIVE,
            tunable=True,
        ),
        Number("handbrakeTorque", 0, "At full lever, for this wheel", "N.m", NON_NEGATIVE, tunable=True),
        Choice(
            "handbrake",
            "adds",
            "Whether it adds to the service brake, or the stronger counts",
            ("adds", "shares"),
        ),
        *PLACE_KEYS,
        FACTOR,
        *heat.KEYS,
    )
    signals = (
        Signal("brake", "0 to 1; Brake unless rewired"),
        Signal("frictionShare", "Of the pedal's braking, what regeneration leaves to the brake", start=1),
        Signal(
            "rollingSpeed", "The speed at which the tire does not slip", "rad/s", via="rim", adjacent=True
        ),
    )

    def equations(self, m: Equations) -> None:
        name, speed = m.name, m.speed("hub")
        m.inertia("hub", m["inertia"])
        m.relate(m.speed("rim") - speed)
        asked = m.parameter(
            Variable(f"InitialWheelSpeed_{name}", "rad/s", "At the start; on a vehicle, 0 means rolling")
        )
        m.start_at("hub", select(asked == 0, m.signal("rollingSpeed", 0), asked))

        is_misjoined = not m.neighbours("hub") and any(
            o.component.role != "tire" for o, _ in m.neighbours("rim")
        )
        m.advise(
            not is_misjoined,
            "rim",
            "is the tire's side, and the hub is loose; a half-shaft belongs on the hub",
        )

        service = parts.Wheel(m).pedal_torque * m.signal("frictionShare", 1)
        parking = m["handbrakeTorque"] * interface.pedal(m, interface.HANDBRAKE)
        pressed = service + parking if m.option("handbrake") == "adds" else maximum(service, parking)
        request = m.input(
            Variable(f"BrakeRequest_{name}", "N.m", "Added to the brake capacity; the sum stops at 0"),
            shared=True,
        )
        disc = heat.Heat(m)
        capacity = m.let("brakeCapacity", m[FACTOR.key] * disc.grip * maximum(pressed + request, 0))
        brake = friction_row(m, "brake", speed, capacity)
        disc.warm(speed, brake)

        m.output("speed", m.speed_after("hub"), "rad/s", "Positive forwards")
        m.output("appliedBrakeTorque", brake.torque, "N.m", "What the brake applies to the wheel")
        m.output("brakeCapacity", capacity, "N.m", "The most that the brake can apply")
