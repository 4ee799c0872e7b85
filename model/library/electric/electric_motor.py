from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, maximum, minimum
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.electric import inverter, motor


class ElectricMotor(Component):
    """Peak torque up to the base speed and peak power above it.

    It regenerates on a closed throttle, and reverses by turning backwards.
    """

    type = "electricMotor"
    role = "powerUnit"
    flanges = motor.FLANGES
    parameters = (
        Number("maxTorque", 300, "Up to the base speed", "N.m", NON_NEGATIVE, tunable=True),
        Number("maxPower", 150_000, "Above the base speed", "W", NON_NEGATIVE, tunable=True),
        Number("maxRpm", 12_000, "The torque fades out over the last 5 % below this", "rpm", POSITIVE, tunable=True),
        Number("inertia", 0.05, "Of the rotor", "kg.m2", POSITIVE),
        Number("regenTorque", 60, "Braking on a closed throttle; it fades below 5 % of maxRpm", "N.m", NON_NEGATIVE, tunable=True),
        *motor.PARAMETERS,
    )  # fmt: skip
    signals = motor.SIGNALS

    def equations(self, m: Equations) -> None:
        full = minimum(m["maxTorque"], m["maxPower"] / maximum(abs(m.speed("shaft")), 1))
        torque, top = m["maxTorque"], m["maxRpm"] * RPM
        rating = inverter.Rating(torque, minimum(m["maxPower"], torque * top), top)
        motor.run_motor(m, m.let("full", full), m["regenTorque"], rating)
