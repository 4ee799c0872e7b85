from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, clamp, greater, less, magnitude, maximum, minimum, select
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.laws import power_unit
from halfshaft.model.library.laws.direction import chosen_direction

_REGEN_FADE = 50  # rad/s at the ring, below which regeneration fades out
_RING_PER_WHEEL = 4  # about; it sets only how slow the car must be to change direction


class PowerSplitControl(Component):
    """A plain controller for a hybrid with its engine on a planet carrier, generator on the sun and motor on the ring.

    The throttle asks for a ring torque. The engine runs faster and harder with it, the generator holds the
    engine at that speed, and the motor adds what is missing, as far as the battery's power allows. Wire its
    three requests to the power units, as the preset `hybrid` does. The battery never empties.
    """

    type = "powerSplitControl"
    parameters = (
        Number("ratio", REQUIRED, "The planetary set's", "", POSITIVE),
        Number("motorRatio", 1, "Motor speed over ring speed", "", POSITIVE),
        Number("maxTorque", 400, "On the ring, at full throttle", "N.m", NON_NEGATIVE, tunable=True),
        Number("maxPower", 100_000, "On the ring, at full throttle", "W", NON_NEGATIVE, tunable=True),
        Number("regenTorque", 40, "Braking on the ring, throttle closed", "N.m", NON_NEGATIVE, tunable=True),
        Number("batteryPower", 30_000, "The most that the motor draws beyond what the generator makes", "W", NON_NEGATIVE, tunable=True),
        Number("lowTargetRpm", 1000, "The engine's speed at closed throttle", "rpm", POSITIVE, tunable=True),
        Number("highTargetRpm", 5000, "And at full throttle", "rpm", POSITIVE, tunable=True),
        Number("generatorRpm", 10_000, "The target gives way, to keep the generator below this", "rpm", POSITIVE, tunable=True),
        Number("speedGain", 2, "Torque on the engine per speed off its target", "N.m.s/rad", NON_NEGATIVE, tunable=True),
    )  # fmt: skip
    signals = (
        Signal("throttle", "0 to 1; Throttle unless rewired"),
        Signal("engineSpeed", "Of the carrier", "rad/s"),
        Signal("ringSpeed", "Of the ring", "rad/s"),
        Signal("engineTorque", "The engine's net torque", "N.m"),
        Signal("sunTorque", "What the generator gives", "N.m"),
    )

    def equations(self, m: Equations) -> None:
        ratio, engine, ring = m["ratio"], m.signal("engineSpeed"), m.signal("ringSpeed")
        request = m.input(interface.GEAR_REQUEST, shared=True)
        direction = chosen_direction(m, request, ring / _RING_PER_WHEEL, manual=False)
        throttle = m.let("throttle", power_unit.throttle(m))
        ring_size = m.let("ringSize", maximum(magnitude(ring), 1))

        # The engine's torque pushes the ring forwards, so it idles in reverse.
        load = m.let("load", select(greater(direction, 0), throttle, 0))
        wanted = (m["lowTargetRpm"] + load * (m["highTargetRpm"] - m["lowTargetRpm"])) * RPM
        lowest, highest = ((ratio * ring + side * m["generatorRpm"] * RPM) / (1 + ratio) for side in (-1, 1))
        error = m.let("speedError", clamp(wanted, lowest, highest) - engine)
        holding = m.let("holding", (m["speedGain"] * error - m.signal("engineTorque")) / (1 + ratio))
        # An engine that pulls runs up by itself. Helping it would take the battery's power from the wheels.
        generator = select(greater(m.signal("engineTorque"), 0), minimum(holding, 0), holding)

        drive = direction * throttle * minimum(m["maxTorque"], m["maxPower"] / ring_size)
        demand = m.let("demand", drive - (1 - throttle) * m["regenTorque"] * clamp(ring / _REGEN_FADE, -1, 1))
        missing = m.let("missing", demand + ratio * m.signal("sunTorque"))
        generated = m.let("generated", -m.signal("sunTorque") * ((1 + ratio) * engine - ratio * ring))
        most = maximum(m["batteryPower"] + generated, 0) / ring_size
        motor = m.let("motor", select(less(missing * ring, 0), missing, clamp(missing, -most, most)))

        m.output("engineThrottle", load, "", "For the engine's signal throttle")
        m.output("generatorRequest", generator, "N.m", "For the generator's signal torqueRequest")
        m.output("motorRequest", motor / m["motorRatio"], "N.m", "For the motor's signal torqueRequest")
        m.output("demand", demand, "N.m", "The ring torque that the driver asks for")
        m.report("Gear", direction)
