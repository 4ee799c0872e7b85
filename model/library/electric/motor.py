"""What all electric motors share, wherever their torque comes from."""

from sympy import Expr

from halfshaft.model.language import interface
from halfshaft.model.language.component import Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, between, clamp, maximum, minimum, select
from halfshaft.model.language.parts import PowerUnit
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import blending, crawling
from halfshaft.model.library.control.direction import chosen_direction
from halfshaft.model.library.electric import bus, inverter

_STANDING = 0.01  # of the top speed. Below it the losses take what braking gives, so a full battery is no bar
_FADE_BAND = 0.05  # of the top speed: drive fades out just below it, and regeneration just above rest
_TYPICAL_REDUCTION = 10  # to wheels that the model leaves out

FLANGES = (Flange("shaft", "Rotor"), inverter.TERMINAL)
PARAMETERS = (crawling.KEY, power_unit.CONTROL, blending.KEY, *inverter.KEYS)
SIGNALS = (
    *power_unit.SIGNALS,
    power_unit.START_SPEED,
    power_unit.CHANGE,
    power_unit.SUPERVISED,
    Signal("direction", "1 forwards, 0 none, -1 backwards; set by a gearbox that it drives, else by carGear", via="shaft", start=1),
    Signal("carGear", "Its sign is the direction of a motor that drives no gearbox; with none in the car, from GearRequest", anywhere=True),
    Signal("wheelSpeed", "Of the nearest wheel; without a gearbox it reverses only near rest", "rad/s", via="shaft"),
    blending.SIGNAL,
    *bus.MOTOR_SIGNALS,
)  # fmt: skip


def run_motor(
    m: Equations, full: Expr, regen: Expr, rating: inverter.Rating, full_slope: Expr | float = 0
) -> None:
    """`full` and `regen` are the sizes of the greatest drive and regeneration torques at the present speed.

    `full_slope` is how steeply `full` falls with speed, where that is steep enough to matter.
    """
    top_speed = rating.speed
    speed, band = m.speed("shaft"), _FADE_BAND * top_speed
    request = m.input(interface.GEAR_REQUEST, shared=True)
    by_itself = chosen_direction(m, request, m.signal("wheelSpeed", speed / _TYPICAL_REDUCTION), manual=False)
    direction = clamp(m.signal("direction", m.signal("carGear", by_itself)), -1, 1)
    running = m.signal("running")
    throttle, by_request = 0, power_unit.follows_requests(m)
    if m.option("control") == "pedal":
        throttle = m.let(
            "throttle", select(by_request, 0, minimum(power_unit.throttle(m), power_unit.ceiling(m)))
        )
    drive = direction * minimum(throttle * full, power_unit.limit(m))
    if not by_request.is_zero:
        drive = select(by_request, power_unit.requested(m, speed, full), drive)
    braking = select(by_request, 0, (1 - throttle) * regen)
    drive, braking = m.let("drive", select(running, drive, 0)), m.let("braking", select(running, braking, 0))

    pushing = m.let("pushing", select(drive > 0, 1, -1))
    headroom = m.let("headroom", (top_speed - pushing * speed) / band)
    # On an engine's shaft, regeneration ends at idle. It would drag the engine to a stall.
    idles = [unit.idle_speed for unit in PowerUnit.on(m, "shaft") if unit.kind == "engine"]
    rolling = m.let("rolling", (maximum(speed - maximum(*idles), 0) if idles else speed) / band)
    torque = m.let("torque", drive * clamp(headroom) - braking * clamp(rolling, -1, 1))
    slope = select(between(headroom, 0, 1), pushing * drive / band, 0)
    slope += (
        select(between(rolling, -1, 1), braking / band, 0)
        + pushing * drive / maximum(full, TINY) * full_slope
    )
    if m.option("control") == "pedal":
        crawl = select(running, crawling.crawl_torque(m, full, is_a_cars=crawling.is_under_a_foot(m)), 0)
        most = minimum(full, power_unit.limit(m))
        added, steepness = crawling.motor_crawl(
            crawl, throttle, direction * speed, band, most, direction * torque
        )
        torque, slope = m.let("crawling", torque + direction * added), slope + abs(direction) * steepness
    torque = _give(m, torque, slope, m.let("reach", select(running, full, 0)), rating, rolling)

    m.inertia("shaft", m["inertia"])
    has_engine = any(unit.kind == "engine" for unit in PowerUnit.all(m))
    asked = 0 if has_engine else m.parameter(interface.INITIAL_ENGINE_RPM)
    m.start_at("shaft", select(asked > 0, asked * RPM, m.signal("startSpeed", 0)), fallback=True)

    power_unit.offer(m, fallback=True, redlineSpeed=top_speed, fullTorque=full, turnsBackwards=1)
    power_unit.report_rotor(m, torque, fallback=True)
    m.report("Gear", direction, fallback=True)


def _give(
    m: Equations, torque: Expr, slope: Expr, reach: Expr, rating: inverter.Rating, rolling: Expr
) -> Expr:
    """Applies the driver's torque, with the brake pedal's and a shift's, as far as the battery allows."""
    top_speed = rating.speed
    speed, band, takeover = m.speed("shaft"), _FADE_BAND * top_speed, None
    way, most_braking = select(speed > 0, 1, -1), reach
    if (room := bus.regeneration_room(m)) is not None:
        taken = minimum(reach, room / maximum(abs(speed), TINY))
        most_braking = m.let("mostBraking", select(abs(speed) < _STANDING * top_speed, reach, taken))
        torque = m.let("yielded", way * maximum(way * torque, -maximum(most_braking, 0)))
    if m.given(blending.KEY.key):
        takeover = blending.takeover(m, most_braking + way * torque, minimum(abs(rolling), 1))
        torque = m.let("blended", torque - way * takeover)

    most = m.let(
        "most", maximum(minimum(reach, power_unit.limit(m)) * clamp((top_speed - speed) / band), torque)
    )
    least = m.let("least", minimum(-reach * clamp((top_speed + speed) / band), torque))
    change = power_unit.change(m)
    asked = torque if change is None else m.let("changed", clamp(torque + change, least, most))
    given, scale = inverter.apply_torque(m, asked, slope, rating)
    if takeover is not None:
        blending.relieve_brakes(m, maximum(takeover - abs(asked - given), 0))
    if change is not None and m.is_connected("terminal"):
        # What the battery allows hangs on the shift's change, so the shift is told the last substep's.
        last = m.state("lastScale", 1)
        last.update = scale
        torque, least, most = (last.before * each for each in (torque, least, most))
    power_unit.offer(m, fallback=True, driverTorque=torque, leastTorque=least, mostTorque=most)
    return given
