from halfshaft.model.base.variables import ANY, FRACTION, NON_NEGATIVE, POSITIVE, PROPER_FRACTION
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, between, clamp, maximum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.vehicle import planar_tire
from halfshaft.model.library.vehicle.contact import contact, wheel_of


class Tire(Component):
    """A tire: linear in slip up to its grip, which falls from the peak to sliding friction.

    At rest it is rigid, so a parked car does not creep. It is built in only with `--vehicle`. With `--cornering`
    it has a side force too, which bends from half the grip on, and the two share one friction ellipse.
    """

    type = "tire"
    role = "tire"
    flanges = (Flange("hub", "The wheel's rim"), Flange("road", "The body", linear=True))
    parameters = (
        Number("radius", 0.31, "Rolling radius", "m", POSITIVE),
        Number("position", 0, "Along the wheelbase: 0 at the front axle, 1 at the rear", "", ANY),
        Number("peakFriction", 1, "At the nominal load", "", NON_NEGATIVE, tunable=True),
        Number("nominalLoad", 4000, "The load at which peakFriction holds", "N", POSITIVE),
        Number("loadSensitivity", 0.1, "Share of the friction lost per nominal load added", "", FRACTION),
        Number("longitudinalStiffness", 22, "Force per slip ratio, over the load", "", POSITIVE),
        Number("peakSlipRatio", 0.12, "Where the grip starts to fall", "", PROPER_FRACTION),
        Number("falloffLong", 0.85, "Sliding friction over peak friction", "", FRACTION),
        Number("rollingResistance", 0.012, "Rolling force over the load", "", NON_NEGATIVE, tunable=True),
        Number("rollingResistanceSpeed", 0, "Added to it per 16.7 m/s", "", NON_NEGATIVE, tunable=True),
        Number("lowSpeedFloor", 0.5, "Slip ratio and rolling resistance fade below this", "m/s", POSITIVE),
        *planar_tire.PARAMETERS,
    )
    signals = (
        Signal("frontLoad", "What a tire at position 0 carries", "N", via="road", adjacent=True),
        Signal("loadGradient", "What a tire at position 1 carries more", "N", via="road", adjacent=True),
        *planar_tire.SIGNALS,
    )
    for_cornering = tuple(each.key for each in planar_tire.PARAMETERS)

    def equations(self, m: Equations) -> None:
        radius, floor = m["radius"], m["lowSpeedFloor"]
        travel, drift = planar_tire.hub_speeds(m) if m.graph.cornering else (m.speed("road"), None)
        slip = radius * m.speed("hub") - travel
        load, grip, moment = contact(m, wheel_of(m).name, slip, travel, drift)
        give = m.let("give", abs(travel) / maximum(m["longitudinalStiffness"] * load, TINY))
        if drift is None:
            row = m.row("contact", slip, -grip, grip, compliance=give, starts_closed=True)
        else:
            row = planar_tire.share_grip(m, planar_tire.Patch(travel, slip, drift, load, grip, give))

        if not moment.is_zero:
            rolling = radius / floor * m.speed("hub")
            slope = select(between(rolling, -1, 1), moment * radius / floor, 0)
            m.torque("hub", -moment * clamp(rolling, -1, 1), slope)

        slip_after = row.slip_after / maximum(abs(m.after(travel)), floor)
        m.output("force", -row.torque, "N", "On the body, positive forwards")
        m.output("capacity", grip, "N", "The most force that it can carry")
        m.output("slipRatio", slip_after, "", "Positive when driving; -1 when locked")
        m.output("load", load, "N", "Normal to the road")
