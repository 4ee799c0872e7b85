from math import factorial

from sympy import Add, Expr, Rational, S, sqrt

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, greater, magnitude, maximum, minimum, select
from halfshaft.model.language.parameters import Number


class Body(Component):
    """A rigid body on a straight road, with drag, lift, grade and load transfer.

    Its load spreads over the tires as if each had the same spring. It is built in only with `--vehicle`.
    """

    type = "body"
    role = "body"
    flanges = (Flange("road", "The tires", optional=True, linear=True),)
    parameters = (
        Number("mass", 1300, "Everything included", "kg", POSITIVE),
        Number("wheelbase", 2.6, "From the first axle to the last", "m", POSITIVE),
        Number("cgToFrontAxle", 1.15, "From the centre of mass", "m", NON_NEGATIVE),
        Number("cgHeight", 0.5, "Above the road", "m", NON_NEGATIVE),
        Number("dragCoefficient", 0.32, "On frontalArea", "", NON_NEGATIVE, tunable=True),
        Number("frontalArea", 2.2, "For drag and lift", "m2", NON_NEGATIVE),
        Number("airDensity", 1.225, "Of still air", "kg/m3", NON_NEGATIVE, tunable=True),
        Number("liftCoefficientFront", 0, "At the front axle; negative is downforce", tunable=True),
        Number("liftCoefficientRear", 0, "At the rear axle", tunable=True),
        Number("dragHeightAboveCg", 0, "Where the drag acts", "m"),
    )

    def equations(self, m: Equations) -> None:
        speed, weight = m.speed("road"), m["mass"] * GRAVITY
        m.require(greater(m["wheelbase"], m["cgToFrontAxle"]), "cgToFrontAxle", "must be less than wheelbase")
        m.inertia("road", m["mass"])
        m.start_at("road", m.parameter(interface.INITIAL_SPEED))
        climb = m.let("climb", _sine(m.input(interface.GRADE, shared=True)))
        air = m["airDensity"] * m["frontalArea"] / 2
        drag = m.let("drag", air * m["dragCoefficient"] * speed * magnitude(speed))
        m.torque("road", -drag)
        m.torque("road", -weight * climb, supplies=True)

        traction, distance = m.state("traction"), m.state("distance")
        traction.update = m.flange_torque("road")
        distance.update = distance.before + m.step * m.mean_speed("road")
        pressing = m.let("pressing", weight * sqrt(maximum(1 - climb**2, 0)))
        front_lift, rear_lift = (
            air * m[key] * speed**2 for key in ("liftCoefficientFront", "liftCoefficientRear")
        )
        pitch = (
            pressing * m["cgToFrontAxle"] + traction.before * m["cgHeight"] + drag * m["dragHeightAboveCg"]
        )
        _spread_load(
            m, m.let("totalLoad", pressing - front_lift - rear_lift), pitch / m["wheelbase"] - rear_lift
        )

        m.output("Speed", m.speed_after("road"), "m/s", "Positive forwards", shared=True)
        m.output("Distance", distance.after, "m", "From the start, positive forwards", shared=True)
        m.output("speed", m.speed_after("road"), "m/s", "Positive forwards")
        m.output("acceleration", (m.speed_after("road") - speed) / m.step, "m/s2", "In the last substep")
        m.output("dragForce", drag, "N", "Positive against forward motion")


def _spread_load(m: Equations, total: Expr, moment: Expr) -> None:
    """Loads linear in position that add up to `total`, and to `moment` when weighted by position."""
    positions = [other["position"] for other, _ in m.neighbours("road") if other.component.role == "tire"]
    if not positions:
        return
    centre = m.let("tireCentre", Add(*positions) / len(positions))
    spread = m.let("tireSpread", Add(*((position - centre) ** 2 for position in positions)))
    lever = select(greater(spread, TINY), 1 / maximum(spread, TINY), 0)
    mean = m.let("meanLoad", maximum(total, 0) / len(positions))
    # Once an end axle has lifted, there is no more load to move.
    ahead, behind = (
        maximum(arm, TINY) for arm in (centre - minimum(*positions), maximum(*positions) - centre)
    )
    gradient = m.publish(
        "loadGradient", clamp(lever * (moment - total * centre), -mean / behind, mean / ahead), "road"
    )
    m.publish("frontLoad", mean - centre * gradient, "road")


def _sine(angle: Expr) -> Expr:
    """Taylor's series, exact to rounding within ±90°. A library's sine gives other bits on each platform."""
    series = S.Zero
    for power in range(21, 0, -2):
        series = Rational(1, factorial(power)) - angle**2 * series
    return angle * series
