from sympy import Add, Expr, S

from halfshaft.model.base.constants import GRAVITY, ROOM_TEMPERATURE
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, minimum, select, sin, sqrt
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Part, Tire
from halfshaft.model.library.vehicle import planar_body, road_load


class Body(Component):
    """A rigid body with drag or a measured road load, lift, grade and load transfer.

    Its load spreads over the tires as if each had the same spring. It is built in only with `--vehicle`, and goes
    straight. With `--cornering` it also moves sideways and yaws, and steers its tires.
    """

    type = "body"
    role = "body"
    flanges = (Flange("road", "The tires", optional=True, linear=True), *planar_body.FLANGES)
    parameters = (
        Number("mass", 1300, "Everything included", "kg", POSITIVE),
        Number("wheelbase", 2.6, "From the first axle to the last", "m", POSITIVE),
        Number("cgToFrontAxle", 1.15, "From the centre of mass", "m", NON_NEGATIVE),
        Number("cgHeight", 0.5, "Above the road", "m", NON_NEGATIVE),
        Number("dragCoefficient", 0.32, "On frontalArea", "", NON_NEGATIVE, tunable=True),
        Number("frontalArea", 2.2, "For drag and lift", "m2", NON_NEGATIVE),
        Number(
            "airDensity",
            1.225,
            "Of still air, at an AmbientTemperature of 20 °C",
            "kg/m3",
            NON_NEGATIVE,
            tunable=True,
        ),
        Number("liftCoefficientFront", 0, "At the front axle; negative is downforce", tunable=True),
        Number("liftCoefficientRear", 0, "At the rear axle", tunable=True),
        Number("dragHeightAboveCg", 0, "Where the drag acts", "m"),
        *road_load.PARAMETERS,
        *planar_body.PARAMETERS,
    )
    for_cornering = (*(f.name for f in planar_body.FLANGES), *(p.key for p in planar_body.PARAMETERS))

    def equations(self, m: Equations) -> None:
        speed, mass = m.speed("road"), road_load.own_mass(m)
        m.require(m["wheelbase"] > m["cgToFrontAxle"], "cgToFrontAxle", "must be less than wheelbase")
        if m.given("testMass") and m.given("epaTestWeight"):
            m.require(False, "epaTestWeight", "states the mass as testMass does; give only one of them")
        m.inertia("road", mass)
        m.start_at("road", m.parameter(interface.INITIAL_SPEED))
        climb = m.let("climb", sin(m.input(interface.GRADE, shared=True)))
        upright = m.let("upright", sqrt(maximum(1 - climb**2, 0)))
        for name, value in {"climb": climb, "upright": upright, "airDensity": _density(m)}.items():
            m.publish(name, value, "road")
        if road_load.is_stated(m):
            a, b, c = road_load.coefficients(m)
            c *= _thickening(m)
            drag = road_load.apply(m, a, b, c)
        else:
            rolling = [tire.key("rollingResistance", 0) for tire in Tire.on(m, "road")]
            a, b, c = (
                mass * GRAVITY * Add(*rolling) / max(len(rolling), 1),
                S.Zero,
                _air(m) * m["dragCoefficient"],
            )
            drag = m.let("drag", c * speed * abs(speed))
            m.torque("road", -drag)
        for trailer in map(Part, road_load.trailers(m)):
            a += trailer.key("rollingResistance", 0) * trailer.m["mass"] * GRAVITY
            c += _density(m) * trailer.key("dragArea", 0) / 2
        for term, value in zip("ABC", (a, b, c), strict=True):
            m.publish(f"roadLoad{term}", value)
        m.torque("road", -mass * GRAVITY * climb, supplies=True)
        loads = _spread_load(m, *_load(m, mass, upright, drag))
        if m.graph.cornering:
            planar_body.corner(m, loads)

        distance = m.state("distance", unit="m", kind="counter")
        m.der(distance, m.mean_speed("road"))
        m.output("Speed", m.speed_after("road"), "m/s", "Positive forwards", shared=True)
        m.output("Distance", distance.after, "m", "From the start, positive forwards", shared=True)
        m.output("speed", m.speed_after("road"), "m/s", "Positive forwards")
        m.output("acceleration", m.rate(speed, m.speed_after("road")), "m/s2", "In the last substep")
        pulled = Add(*(trailer.flange_torque("hitch") for trailer in road_load.trailers(m)))
        m.output(
            "tractiveForce", m.flange_torque("road") + pulled, "N", "Of all tires together, positive forwards"
        )
        m.output("dragForce", drag, "N", "Positive against forward motion")


def _thickening(m: Equations) -> Expr:
    """The air's density over that at 20 °C, to which coast-down tests are corrected too."""
    return ROOM_TEMPERATURE / m.parameter(interface.AMBIENT_TEMPERATURE)


def _density(m: Equations) -> Expr:
    return m["airDensity"] * _thickening(m)


def _air(m: Equations) -> Expr:
    return _density(m) * m["frontalArea"] / 2


def _load(m: Equations, mass: Expr, upright: Expr, drag: Expr) -> tuple[Expr, Expr]:
    """The load on all tires, and its moment about the front axle over the wheelbase."""
    pressing = m.let("pressing", mass * GRAVITY * upright)
    front_lift, rear_lift = (
        _air(m) * m[key] * m.speed("road") ** 2 for key in ("liftCoefficientFront", "liftCoefficientRear")
    )
    traction = m.state("traction", unit="N")
    traction.update = m.flange_torque("road")
    total = pressing - front_lift - rear_lift
    pitch = pressing * m["cgToFrontAxle"] + traction.before * m["cgHeight"] + drag * m["dragHeightAboveCg"]
    for number, trailer in enumerate(road_load.trailers(m), 1):
        pull = m.state(f"pull{number}", unit="N")
        pull.update = trailer.flange_torque("hitch")
        nose = trailer["noseShare"] * trailer["mass"] * GRAVITY * upright
        total += nose
        pitch += nose * (m["wheelbase"] + trailer["hitchOverhang"]) + pull.before * trailer["hitchHeight"]
    return m.let("totalLoad", total), pitch / m["wheelbase"] - rear_lift


def _spread_load(m: Equations, total: Expr, moment: Expr) -> list[Expr]:
    """Each tire's load: linear in position, adding up to `total`, and to `moment` when weighted by position."""
    positions = [other["position"] for other, _ in m.neighbours("road") if other.component.role == "tire"]
    if not positions:
        return []
    centre = m.let("tireCentre", Add(*positions) / len(positions))
    spread = m.let("tireSpread", Add(*((position - centre) ** 2 for position in positions)))
    lever = select(spread > TINY, 1 / maximum(spread, TINY), 0)
    mean = m.let("meanLoad", maximum(total, 0) / len(positions))
    # Once an end axle has lifted, there is no more load to move.
    ahead, behind = (
        maximum(arm, TINY) for arm in (centre - minimum(*positions), maximum(*positions) - centre)
    )
    gradient = m.publish(
        "loadGradient", clamp(lever * (moment - total * centre), -mean / behind, mean / ahead), "road"
    )
    front = m.publish("frontLoad", mean - centre * gradient, "road")
    return [maximum(front + position * gradient, 0) for position in positions]
