"""What `--cornering` adds to the body: sideways and yaw motion, steering, and load that moves across each axle."""

from sympy import Add, Expr, Rational, S

from halfshaft.model.base.variables import FOLLOW, FRACTION, Range
from halfshaft.model.language.component import Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    TINY,
    any_of,
    atan,
    clamp,
    cos,
    maximum,
    minimum,
    select,
    sin,
    sqrt,
)
from halfshaft.model.language.interface import STEER
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.vehicle import road_load
from halfshaft.model.library.vehicle.planar_tire import corners, is_lone, is_steered, lateral_position

# rad; beyond any road vehicle's lock, and short of where Ackermann's angles have no solution.
_MOST_STEER = 1.2
_USUAL_TRACK = Rational("0.57")  # of the wheelbase, as in most cars,
_WIDEST_TRACK = Rational("2.05")  # m; up to that of a truck of the legal width
_LEAST_GYRATION = Rational("0.1")  # of the wheelbase squared, for a centre of mass that lies over an axle
# Anti-roll bars give the front axle about this much more than its weight's share.
_FRONT_ROLL_BIAS = Rational("0.1")
_NEAR = 1 / 16  # rad; this far from a known direction, five terms of the series are within 1e-10
_BALANCED = 1e-6  # of half the track

FLANGES = (
    Flange("side", "The centre of mass, to the left", optional=True, linear=True),
    Flange("yaw", "The body's turning to the left", optional=True),
)
_ESTIMATED = Range(0, open_low=True, may_follow=True)
PARAMETERS = (
    Number("trackWidth", FOLLOW, "Cornering: between an axle's tires; follows 0.57 of wheelbase, up to 2.05 m", "m", _ESTIMATED),
    Number("yawInertia", FOLLOW, "Cornering: follows the mass times its distances to the first and the last axle", "kg.m2", _ESTIMATED),
    Number("frontRollShare", FOLLOW, "Cornering: of the load that moves sideways; follows the front's share of the weight, plus 0.1",
           "", Range(0, 1, may_follow=True), tunable=True),
    Number("ackermann", 1, "Cornering: 1 turns all wheels about one centre, and 0 steers them in parallel", "", FRACTION),
)  # fmt: skip


def corner(m: Equations, loads: list[Expr]) -> None:
    """`loads` are the tires' on a straight road."""
    tires = [other for other, _ in m.neighbours("road") if other.component.role == "tire"]
    if lack := _lack(m, tires):
        m.require(False, "road", lack)
        return
    _check_layout(m, tires)
    for key, estimate in (
        ("trackWidth", "0.57 of the wheelbase, up to 2.05 m"),
        ("yawInertia", "the mass times its distances to the first and the last axle"),
    ):
        m.advise(S(m.given(key)), key, f"is not given, so it is estimated as {estimate}")
    for tire in filter(is_lone, tires):
        m.advise(S.Zero, "road", f"has only {tire.name} on its axle, so that is taken to be in the middle")
    track = m.following("trackWidth", minimum(_USUAL_TRACK * m["wheelbase"], _WIDEST_TRACK))
    for tire in tires:
        m.drive(tire.name, "ahead", m["cgToFrontAxle"] - tire["position"] * m["wheelbase"])
        m.drive(tire.name, "left", lateral_position(tire) * track / 2)
    _steer(m, tires, track)
    side_force = _move(m)
    _shift_load(m, tires, loads, side_force * m["cgHeight"] / (track / 2))
    _trace_path(m)


def _lack(m: Equations, tires: list[Equations]) -> str | None:
    if trailers := road_load.trailers(m):
        return f"pulls {trailers[0].name}, which can only go straight; remove it, or leave out --cornering"
    if straight := [tire.component for tire in tires if not corners(tire)]:
        return f"has {straight[0].name}, a {straight[0].type}, which has no side force; --cornering needs the type tire"
    return None if tires else "has no tires, which --cornering needs"


def _check_layout(m: Equations, tires: list[Equations]) -> None:
    places = [(tire["position"], lateral_position(tire)) for tire in tires]
    first, last = (extreme(*(position for position, _ in places)) for extreme in (minimum, maximum))
    m.require(first < last, "road", "has all its tires at one position; --cornering needs two axles or more")
    lopsided = abs(Add(*(side for _, side in places))) + abs(Add(*(at * side for at, side in places)))
    m.require(
        lopsided < _BALANCED,
        "road",
        "has an axle whose tires do not pair left with right; give each wheel its side, or each tire its lateralPosition",
    )
    m.require(
        any(map(is_steered, tires)), "road", "has no steered tire; give steered = true to the front ones"
    )


def _steer(m: Equations, tires: list[Equations], track: Expr) -> None:
    """Each steered wheel is square to a centre that lies level with the middle of the unsteered ones."""
    fixed = [tire["position"] for tire in tires if not is_steered(tire)]
    level = m.let("turnLevel", Add(*fixed) / len(fixed) if fixed else S.Half)
    m.require(abs(level) > TINY, "road", "has its unsteered tires at position 0; Steer turns the front ones")
    spread = m.let("steerSpread", m["ackermann"] * track / (2 * level * m["wheelbase"]))
    twice = m.let("twiceSteer", 2 * clamp(m.input(STEER, shared=True), -_MOST_STEER, _MOST_STEER))
    sine = m.let("twiceSteerSine", sin(twice))
    # The tangent for a wheel in the front axle's middle, such that the mean of the two real angles is Steer.
    tangent = m.let("steerTangent", sine / (cos(twice) + sqrt(1 + (spread * sine) ** 2)))
    for tire in filter(is_steered, tires):
        along = m.let(f"{tire.name}:along", 1 - tangent * spread * lateral_position(tire))
        across = m.let(f"{tire.name}:across", tangent * (1 - tire["position"] / level))
        length = m.let(f"{tire.name}:length", sqrt(along**2 + across**2))
        m.drive(tire.name, "steerCosine", along / length)
        m.drive(tire.name, "steerSine", across / length)


def _move(m: Equations) -> Expr:
    """States the two new speeds, and returns the tires' force to the left in the last substep."""
    mass, ahead, length = road_load.own_mass(m), m["cgToFrontAxle"], m["wheelbase"]
    gyration = maximum(ahead * (length - ahead), _LEAST_GYRATION * length**2)
    m.inertia("side", mass)
    m.inertia("yaw", m.following("yawInertia", mass * gyration))
    m.start_at("side", 0)
    m.start_at("yaw", 0)

    # The axes turn under the velocity. That does no work if it acts on the substep's mean velocity, which the
    # last substep's forces foretell.
    pushed = {axis: m.state(f"{axis}Acceleration", unit="m/s2") for axis in ("road", "side")}
    forward, side = (m.speed(axis) + m.step / 2 * each.before for axis, each in pushed.items())
    half_turn = m.let("halfTurn", m.speed("yaw") * m.step / 2)
    turning = m.let("turning", m.speed("yaw") / (1 + half_turn**2))
    for axis, apparent in (("road", side - half_turn * forward), ("side", -forward - half_turn * side)):
        m.torque(axis, mass * turning * apparent)
        pushed[axis].update = m.rate(m.speed(axis), m.speed_after(axis)) - turning * apparent

    forward, side = m.speed_after("road"), m.speed_after("side")
    m.output("YawRate", m.speed_after("yaw"), "rad/s", "Positive to the left", shared=True)
    m.output(
        "LateralAcceleration", pushed["side"].after, "m/s2", "Of the centre of mass, to the left", shared=True
    )
    m.output(
        "SideSlip",
        atan(side / maximum(abs(forward), TINY)),
        "rad",
        "From the car's axis to its centre's path; positive while that moves to the left",
        shared=True,
    )
    m.output("lateralSpeed", side, "m/s", "Of the centre of mass, to the left")
    return mass * pushed["side"].before


def _shift_load(m: Equations, tires: list[Equations], loads: list[Expr], moment: Expr) -> None:
    """Moves load to the outer tires. `moment` is the roll moment over half the track.

    The axles' shares are linear in position. What an axle cannot take once its inner wheel lifts goes to the others.
    """
    positions, sides = [tire["position"] for tire in tires], [lateral_position(tire) for tire in tires]
    weight_share = 1 - m["cgToFrontAxle"] / m["wheelbase"]
    rear = 1 - m.following("frontRollShare", minimum(weight_share + _FRONT_ROLL_BIAS, 1))
    centre = Add(*positions) / len(tires)
    slope = m.let(
        "rollGradient", (rear - centre) / maximum(Add(*((at - centre) ** 2 for at in positions)), TINY)
    )
    shares = [maximum(S.One / len(tires) + slope * (at - centre), 0) for at in positions]
    leverage = maximum(Add(*(share * side**2 for share, side in zip(shares, sides, strict=True))), TINY)
    moment = m.let("rollMoment", moment)
    asked, taken = [], []
    for tire, share, side, load in zip(tires, shares, sides, loads, strict=True):
        gains = m.let(f"{tire.name}:rollShare", -share * side / leverage)  # a left turn loads the right
        asked.append(m.let(f"{tire.name}:askedShift", gains * moment))
        taken.append(m.let(f"{tire.name}:takenShift", clamp(asked[-1], -load, load)))
    tipping = Add(*(abs(side) * load for side, load in zip(sides, loads, strict=True)))
    carried = -Add(*(side * each for side, each in zip(sides, taken, strict=True)))
    lifts = m.let("lifts", any_of(*(abs(each) > load for each, load in zip(asked, loads, strict=True))))
    rest = clamp((moment - carried) / maximum(tipping - abs(carried), TINY), -1, 1)
    passed_on = m.let("passedOn", select(lifts, rest, 0))
    for tire, side, own, load in zip(tires, sides, taken, loads, strict=True):
        outwards = select(side < 0, 1, select(side > 0, -1, 0))
        m.drive(tire.name, "loadShift", select(lifts, own + outwards * passed_on * (load - abs(own)), own))
    meaning = "The roll moment over that which lifts all inner wheels; beyond ±1 a real vehicle tips over"
    is_wide = Add(*map(abs, sides)) > 0  # with all its wheels in line, it leans as a bicycle does
    m.output("loadTransferRatio", select(is_wide, moment / maximum(tipping, TINY), 0), "", meaning)


def _trace_path(m: Equations) -> None:
    heading = m.state("heading", unit="rad", kind="counter")
    heading.update = heading.before + m.step * m.mean_speed("yaw")
    cosine, sine = _direction(m, m.let("midwayHeading", (heading.before + heading.after) / 2))
    forward, side = m.mean_speed("road"), m.mean_speed("side")
    for name, speed, meaning in (
        ("X", forward * cosine - side * sine, "ahead of"),
        ("Y", forward * sine + side * cosine, "to the left of"),
    ):
        place = m.state(name.lower(), unit="m", kind="counter")
        place.update = place.before + m.step * speed
        m.output(name, place.after, "m", f"The centre of mass, {meaning} where it started", shared=True)
    m.output("Heading", heading.after, "rad", "Turned to the left since the start", shared=True)


def _direction(m: Equations, angle: Expr) -> tuple[Expr, Expr]:
    """Its cosine and sine. Working them out afresh in every substep would add a tenth to the step."""
    known = [
        m.state(f"known{name}", start, kind="counter")
        for name, start in (("Heading", 0), ("Cosine", 1), ("Sine", 0))
    ]
    is_near = m.let("isNear", abs(angle - known[0].before) < _NEAR)
    for state, fresh in zip(known, (angle, cos(angle), sin(angle)), strict=True):
        state.update = select(is_near, state.before, fresh)
    turn, cosine, sine = m.let("turnSince", angle - known[0].after), known[1].after, known[2].after
    along = m.let("turnCosine", 1 - turn**2 / 2 + turn**4 / 24)
    across = m.let("turnSine", turn * (1 - turn**2 / 6 + turn**4 / 120))
    return m.let("headingCosine", cosine * along - sine * across), m.let(
        "headingSine", sine * along + cosine * across
    )
