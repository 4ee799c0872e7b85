from itertools import pairwise

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, lookup, lookup_slope, maximum, minimum
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number, Table
from halfshaft.model.library.electric import inverter, motor

_UNITS, _RANGES = ("rpm", "N.m"), (NON_NEGATIVE, NON_NEGATIVE)


class TableMotor(Component):
    """An electric motor whose torque comes from a table, the same in both directions.

    It regenerates on a closed throttle, and reverses by turning backwards.
    """

    type = "tableMotor"
    role = "powerUnit"
    flanges = motor.FLANGES
    parameters = (
        Table("torqueCurve", REQUIRED, "Net torque at full throttle", _UNITS, _RANGES),
        Number("torqueScale", 1, "Factor on torqueCurve", "", NON_NEGATIVE, tunable=True),
        Number("maxRpm", ABSENT, "The torque fades out over the last 5 % below this; without it, the table's end", "rpm", POSITIVE, tunable=True),
        Number("inertia", 0.05, "Of the rotor", "kg.m2", POSITIVE),
        Number("regenTorque", 60, "Braking on a closed throttle, but no more than the drive torque", "N.m", NON_NEGATIVE, tunable=True),
        Table("regenCurve", ABSENT, "Braking by speed, in place of regenTorque", _UNITS, _RANGES),
        *motor.PARAMETERS,
    )  # fmt: skip
    signals = motor.SIGNALS

    def equations(self, m: Equations) -> None:
        rpm, curve = m.let("rpm", abs(m.speed("shaft")) / RPM), m.points("torqueCurve")
        top = m["maxRpm"] if m.given("maxRpm") else curve[-1][0]
        m.require(top > 0, "torqueCurve", "must reach beyond 0 rpm, unless maxRpm is given")
        full = m.let("full", m["torqueScale"] * lookup(rpm, curve))
        regen = (
            lookup(rpm, m.points("regenCurve")) if m.given("regenCurve") else minimum(m["regenTorque"], full)
        )
        fall = maximum(-m["torqueScale"] * lookup_slope(rpm, curve) / RPM, 0)
        # The power may peak between two rows, or beyond the last.
        powers = [(x0 + x1) * (y0 + y1) / 4 for (x0, y0), (x1, y1) in pairwise(curve)]
        powers += [at * torque for at, torque in (*curve, (top, curve[-1][1]))]
        peaks = (maximum(0, *(torque for _, torque in curve)), maximum(*powers) * RPM)
        rating = inverter.Rating(m["torqueScale"] * peaks[0], m["torqueScale"] * peaks[1], top * RPM)
        motor.run_motor(m, full, regen, rating, fall)
