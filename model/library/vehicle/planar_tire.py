"""What `--cornering` adds to a tire: a steered direction, a second row across it, and one grip for both rows."""

from typing import NamedTuple

from sympy import Expr, S

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.base.variables import ANY, FOLLOW, POSITIVE, Range
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, atan, maximum, minimum, select, sqrt
from halfshaft.model.language.parameters import ABSENT, Flag, Number
from halfshaft.model.language.primitives import Row
from halfshaft.model.language.wheel_places import WheelPlace, wheel_place
from halfshaft.model.library.vehicle.contact import wheel_of

# Per rad. A car's axles give by about 5 and 3.5 degrees per g, with what their suspension and steering yield.
_FRONT_STIFFNESS, _REAR_STIFFNESS = 11, 16
_WHEEL_MASS = 0.03  # of the mass that a tire carries: about what its wheel's inertia weighs at the tread
# m/s, under the solver's tolerance. With this much give, a parked car's side forces do not fight each other.
_STANDING = 2e-10
_LEAST_SHARE = 1e-10  # of the grip squared, for each row, so that neither's bounds ever meet
# Of the side force in one substep, so that a car which goes straight keeps its whole grip.
_FASTEST_GROWTH = 10
# In slips at which a linear tire would reach its grip. The side force bends from the first on, as a road tire's does.
# The second, and the curvature, are those with which it meets the grip with no slope.
_LINEAR_SLIP = 0.5
_PEAK_SLIP = 1 + (1 - _LINEAR_SLIP**2) ** 0.5
_CURVATURE = 1 / (2 * _PEAK_SLIP)
_SAME_AXLE = 0.05  # of the wheelbase; no two axles are this close

PARAMETERS = (
    Number("corneringStiffness", FOLLOW, "Cornering: side force per rad of slip angle, over the load; follows 11 at the front, and else 16",
           "", Range(0, open_low=True, may_follow=True), tunable=True),
    Number("lateralFrictionRatio", 1, "Cornering: the friction across the wheel over that along it", "", POSITIVE, tunable=True),
    Number("peakSlipAngleDeg", 8, "Cornering: where the grip starts to fall", "deg", Range(0, 90, open_low=True, open_high=True)),
    Number("falloffLat", FOLLOW, "Cornering: sliding over peak friction, sideways; follows falloffLong", "", Range(0, 1, may_follow=True)),
    Number("lateralPosition", ABSENT, "Cornering: in half tracks to the left; else 1 or -1 by its wheel's side, or 0 if it is alone", "", ANY),
    Flag("steered", ABSENT, "Cornering: without it, true at position 0 and on a front wheel"),
)  # fmt: skip
SIGNALS = (
    Signal("ahead", "Cornering: how far it is ahead of the centre of mass", "m"),
    Signal("left", "Cornering: how far to the left", "m"),
    Signal("steerCosine", "Cornering: the cosine of its steering angle", start=1),
    Signal("steerSine", "Cornering: the sine of that"),
    Signal("loadShift", "Cornering: the load that it gains from the other side", "N"),
)


class Patch(NamedTuple):
    travel: Expr  # m/s, of the hub along the wheel
    slip: Expr  # m/s, of the tread along the wheel
    drift: Expr  # m/s, to the wheel's left
    load: Expr  # N
    grip: Expr  # N, along the wheel
    give: Expr  # m/s of slip per N


def corners(tire: Equations) -> bool:
    """Whether the body can place and steer it."""
    return set(SIGNALS) <= set(tire.component.signals)


def is_steered(tire: Equations) -> bool:
    return bool(tire.option("steered")) if tire.given("steered") else _is_front(tire)


def lateral_position(tire: Equations) -> Expr:
    """In half tracks, to the left."""
    if tire.given("lateralPosition"):
        return tire["lateralPosition"]
    if is_lone(tire):
        return S.Zero
    return S.One if _place(tire).side == "left" else -S.One


def is_lone(tire: Equations) -> bool:
    """Whether it is its axle's only one, and no key says where it is."""
    if tire.given("lateralPosition") or wheel_of(tire).given("side"):
        return False
    others = (other.component for other, _ in tire.neighbours("road") if other.component.role == "tire")
    position = tire.component.values["position"]
    return all(abs(other.values["position"] - position) > _SAME_AXLE for other in others)


def _place(tire: Equations) -> WheelPlace:
    wheel = wheel_of(tire)
    return wheel_place(wheel.name, wheel.component.values)


def _is_front(tire: Equations) -> bool:
    return tire.is_zero("position") or _place(tire).axle == "front"


def hub_speeds(m: Equations) -> tuple[Expr, Expr | None]:
    """Over the road: along the wheel, and to its left."""
    bodies = [other for other, _ in m.neighbours("road") if other.component.plays("body")]
    if not (bodies and {"side", "yaw"} <= set(bodies[0].component.shafts)):
        m.require(False, "road", "is not on a body that corners, which --cornering needs; use the type body")
        return m.speed("road"), None
    forward, side, yaw_rate = m.speed("road"), m.speed("side", of=bodies[0]), m.speed("yaw", of=bodies[0])
    cosine, sine = (m.signal("steerCosine"), m.signal("steerSine")) if is_steered(m) else (1, 0)
    ahead, left = m.signal("ahead"), m.signal("left")
    return (
        cosine * forward + sine * side + m.let("travelArm", sine * ahead - cosine * left) * yaw_rate,
        cosine * side - sine * forward + m.let("driftArm", cosine * ahead + sine * left) * yaw_rate,
    )


def share_grip(m: Equations, patch: Patch) -> Row:
    """States a row along the wheel, which it returns, and one across it. Their bounds meet on the friction ellipse."""
    travel, slip, drift, load, grip, give = patch
    m.publish("rollingSpeed", travel / m["radius"], "hub")
    # The slips, in m/s, at which each force would equal the load.
    creep = m.let("creep", abs(travel) / m["longitudinalStiffness"])
    whole = m.let("gripSquared", grip**2 + TINY**2)  # the root of 0 would have no slope
    side_creep = m.let("sideCreep", _side_creep(m, patch, whole))
    side_give = m.let("sideGive", side_creep / maximum(load, TINY))
    along, across = m.state("lastForce", unit="N"), m.state("lastSideForce", unit="N")

    # The forces that the slips call for: the last ones, and what would stop the tread's sliding in this substep.
    # Repeated, this settles on the force that opposes the sliding, as Coulomb's law has it.
    firmness = m.let("firmness", 1 / (maximum(creep, side_creep) + m.step * GRAVITY / _WHEEL_MASS))
    pull = along.before - firmness * (load * slip + creep * along.before)
    push = across.before - firmness * (load * drift + side_creep * across.before)
    side_part = _side_part(m, pull, push / m["lateralFrictionRatio"], whole)
    most = m.let("most", sqrt(whole - side_part))
    side_most = m.let("sideMost", m["lateralFrictionRatio"] * sqrt(side_part))

    row = m.row("contact", slip, -most, most, compliance=give, starts_closed=True)
    side_row = m.row("side", drift, -side_most, side_most, compliance=side_give)
    along.update, across.update = row.torque, side_row.torque
    angle = atan(side_row.slip_after / maximum(abs(m.after(travel)), m["lowSpeedFloor"]))
    m.output("lateralForce", side_row.torque, "N", "On the body, to the wheel's left")
    m.output("slipAngle", angle, "rad", "Positive while it drifts to its left")
    used = sqrt(row.torque**2 + (side_row.torque / m["lateralFrictionRatio"]) ** 2) / maximum(grip, TINY)
    m.output("usedGrip", used, "", "Both forces together; 1 on the friction ellipse")
    return row


def _side_creep(m: Equations, patch: Patch, whole: Expr) -> Expr:
    """By the secant of the side force's curve, at the combined slip. So driving and braking soften the tire too."""
    stiffness, rolling = _stiffness(m), m.let("rolling", abs(patch.travel) + _STANDING)
    across = m.let("sideWeight", stiffness / m["lateralFrictionRatio"]) * patch.drift
    asked = m.let("asked", patch.load**2 * ((m["longitudinalStiffness"] * patch.slip) ** 2 + across**2))
    available = m.let("available", rolling**2 * whole)
    bent = minimum(1 + _CURVATURE * (asked / available - _LINEAR_SLIP**2), _PEAK_SLIP)
    return rolling / stiffness * m.let("softening", select(asked > _LINEAR_SLIP**2 * available, bent, 1))


def _stiffness(m: Equations) -> Expr:
    """One notice names all the tires that have none."""
    tires = (
        each for each in m.components() if each.plays("tire") and each.parameters == m.component.parameters
    )
    lacking = [each.name for each in tires if "corneringStiffness" not in each.given]
    if lacking[:1] == [m.name]:
        estimate = f"{_FRONT_STIFFNESS} per rad at the front and {_REAR_STIFFNESS} behind"
        remark = f"is not given, so it is estimated as {estimate}, for {', '.join(lacking)}"
        m.advise(S.Zero, "corneringStiffness", remark)
    return m.following("corneringStiffness", _FRONT_STIFFNESS if _is_front(m) else _REAR_STIFFNESS)


def _side_part(m: Equations, pull: Expr, push: Expr, whole: Expr) -> Expr:
    """Of the grip squared, what the row across the wheel may use. The other has the rest.

    A force that is called for beyond the ellipse keeps its direction. Within it, the spare grip is shared out.
    """
    pushing = m.let("pushSquared", push**2)
    called = m.let("calledSquared", pull**2 + pushing)
    spare = minimum((whole - called) / 2, _FASTEST_GROWTH**2 * pushing)
    part = select(called < whole, pushing + spare, minimum(pushing / called, 1 - _LEAST_SHARE) * whole)
    return m.let("sidePart", maximum(part, _LEAST_SHARE * whole))
