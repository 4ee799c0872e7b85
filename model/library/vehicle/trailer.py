from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.friction.element import friction_row
from halfshaft.model.library.vehicle.road_load import resist


class Trailer(Component):
    """A trailer on wheels of its own, rigidly hitched to the body. It is built in only with `--vehicle`.

    Its nose weight and its pull move load between the towing vehicle's axles.
    """

    type = "trailer"
    role = "trailer"
    flanges = (Flange("hitch", "The body's road flange", linear=True),)
    parameters = (
        Number("mass", REQUIRED, "With its load", "kg", POSITIVE),
        Number("dragArea", 1, "Drag coefficient times area: what it adds to the towing vehicle's", "m2", NON_NEGATIVE, tunable=True),
        Number("rollingResistance", 0.012, "Rolling force over the load on its wheels", "", NON_NEGATIVE, tunable=True),
        Number("brakeForce", 0, "Of its own brakes, at full pedal", "N", NON_NEGATIVE, tunable=True),
        Number("noseShare", 0.05, "Of its weight, carried by the hitch", "", FRACTION),
        Number("hitchHeight", 0.4, "Above the road", "m", NON_NEGATIVE),
        Number("hitchOverhang", 1, "Behind the last axle; negative for a fifth wheel ahead of it", "m"),
    )  # fmt: skip
    signals = (
        Signal("brake", "0 to 1; Brake unless rewired"),
        Signal("climb", "The sine of the road's slope", via="hitch", adjacent=True),
        Signal("upright", "Its cosine", via="hitch", adjacent=True, start=1),
        Signal("airDensity", "The body's", "kg/m3", via="hitch", adjacent=True),
    )

    def equations(self, m: Equations) -> None:
        speed, weight = m.speed("hitch"), m["mass"] * GRAVITY
        m.inertia("hitch", m["mass"])
        m.torque("hitch", -weight * m.signal("climb"), supplies=True)
        rolling = m["rollingResistance"] * (1 - m["noseShare"]) * weight * m.signal("upright")
        drag = m.signal("airDensity") * m["dragArea"] / 2 * speed * abs(speed)
        resist(m, "hitch", m.let("rolling", rolling), drag)
        if m.given("brakeForce"):
            pedal = clamp(m.signal("brake", m.input(interface.BRAKE, shared=True)))
            friction_row(m, "brake", speed, m.let("brakeCapacity", m["brakeForce"] * pedal))
        m.output("hitchForce", m.flange_torque("hitch"), "N", "Positive when the vehicle pulls")
