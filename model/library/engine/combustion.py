"""What all combustion engines share, wherever their torque comes from."""

from collections.abc import Callable

from sympy import Expr, S

from halfshaft.model.base.variables import FOLLOW, POSITIVE, Range
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, UNBOUNDED, between, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import crawling
from halfshaft.model.library.engine import air_path, fuel, pulses, size, starting, warm_up

_LIMITER_BAND = 0.02  # of redline: the cut is complete this far above it
_GOVERNOR_BAND = 0.1  # of idle: the governor gives its all this far below it
_GOVERNOR_RESERVE = 4  # times the drag at idle,
_GOVERNOR_SHARE = 0.4  # but at least this much of the full torque there, so that a truck can idle along
_COMPRESSION = 2  # times the drag at idle: what a parked engine holds beyond that drag
_DRAGGED = 0.5  # of idle: a real engine would stall below this

PARAMETERS = (
    Number("idleRpm", 850, "The governor adds torque below this", "rpm", POSITIVE, tunable=True),
    Number("redlineRpm", 6500, "The limiter fades the torque out from here to 2 % above", "rpm", POSITIVE, tunable=True),
    Number("inertia", 0.25, "Crankshaft and flywheel", "kg.m2", POSITIVE),
    Number("idleTorqueMax", FOLLOW, "The governor adds this 10 % below idle; follows 4 × idle drag, or 40 % of full torque",
           "N.m", Range(0, may_follow=True), tunable=True),
    crawling.KEY,
    power_unit.CONTROL,
    *size.KEYS,
    *air_path.KEYS,
    *starting.KEYS,
    *fuel.KEYS,
    *warm_up.KEYS,
    *pulses.KEYS,
)  # fmt: skip
SIGNALS = (
    *power_unit.SIGNALS,
    power_unit.START_SPEED,
    power_unit.CHANGE,
    power_unit.SUPERVISED,
    Signal("biteSpeed", "Where a centrifugal clutch starts to pull; idle without one", "rad/s", via="shaft", geared="speed"),
    *starting.SIGNALS,
    *pulses.SIGNALS,
)  # fmt: skip


def run_engine(
    m: Equations,
    crank: pulses.Crank,
    full: Expr,
    warm_drag: Expr,
    idle_full: Expr,
    idle_drag: Expr,
    fuelled: Callable[[Expr], Expr],
) -> None:
    """Adds the governor, the limiter, the controller's inputs, and whatever the optional keys ask for.

    `full` is the net torque at full throttle, and `warm_drag` the positive torque lost at closed throttle.
    `idle_full` and `idle_drag` are those at idle speed. All are the warm engine's.
    `fuelled(throttle)` is the torque gained over a closed throttle.
    """
    speed, idle, redline = crank.speed, m["idleRpm"] * RPM, m["redlineRpm"] * RPM
    m.require(m["idleRpm"] < m["redlineRpm"], "idleRpm", "must be below redlineRpm")
    warmth = warm_up.WarmUp(m)
    drag = warmth.friction * warm_drag
    firing = starting.is_firing(m, idle_drag, may_stop=warmth.is_warm)
    demand = _by_pedal(m, speed, fuelled, full, warm_drag, idle_full) if m.option("control") == "pedal" else 0
    if not (by_request := power_unit.follows_requests(m)).is_zero:
        most = maximum(fuelled(power_unit.ceiling(m)), 0)
        demand = select(by_request, clamp(power_unit.torque_request(m) + drag, 0, most), demand)
    allowed = m.let(
        "allowed", crank.within_reach(maximum(m.signal("torqueLimit") + drag, 0), full + warm_drag)
    )
    demand = m.let("demand", select(firing, minimum(demand, allowed), 0))
    greatest = m.let("greatest", select(firing, minimum(full + warm_drag, allowed), 0))
    combustion = air_path.combustion(m, demand, greatest, full, warm_drag)

    limiter_band, governor_band = _LIMITER_BAND * redline, _GOVERNOR_BAND * idle
    over = m.let("overRedline", (speed - redline) / limiter_band)
    under = m.let("underIdle", (warmth.idle * idle - speed) / governor_band)
    usual_reserve = maximum(_GOVERNOR_RESERVE * idle_drag, _GOVERNOR_SHARE * idle_full)
    reserve = size.scale(m) * m.following("idleTorqueMax", usual_reserve / size.scale(m))
    m.advise(reserve >= idle_drag, "idleTorqueMax", "is below the drag at idle, so the engine will stall")
    authority = select(firing, reserve + (warmth.friction - 1) * idle_drag, 0)

    def governed(torque: Expr) -> Expr:
        return torque * (1 - clamp(over)) + authority * clamp(under)

    burn = m.let("burn", governed(combustion.given))
    slope = select(between(over, 0, 1), maximum(combustion.given, 0) / limiter_band, 0)
    slope += select(between(under, 0, 1), authority / governor_band, 0)

    m.inertia("shaft", size.scale_of(m, "inertia") * m["inertia"])
    applied = m.torque("shaft", burn, m.let("burnSlope", slope), supplies=True)
    m.torque("shaft", -drag)
    ripple = crank.pulsate(burn, drag)
    compression = select(m.signal("running") | (speed > 0), 0, _COMPRESSION * idle_drag)
    m.row("backstop", m.speed("shaft"), -compression, UNBOUNDED)  # an engine never turns backwards
    asked = m.parameter(interface.INITIAL_ENGINE_RPM)
    usual = maximum(m.signal("startSpeed", 0), select(m.signal("stop", 0), 0, idle))
    m.start_at("shaft", select(asked > 0, asked * RPM, usual))

    power_unit.offer(
        m,
        fallback=False,
        idleSpeed=idle,
        redlineSpeed=redline,
        fullTorque=full,
        dragTorque=drag,
        turnsBackwards=0,
        switchedOn=m.signal("running"),
        driverTorque=governed(combustion.left_alone) - drag,
        leastTorque=governed(combustion.least) - drag,
        mostTorque=governed(combustion.most) - drag,
    )
    power_unit.report_rotor(m, select(speed > 0, burn - drag, maximum(burn - drag, 0)), fallback=False)
    m.output("revLimiter", clamp(over), "", "Share of the throttle that the limiter cuts")
    wasted = combustion.wasted * (1 - clamp(over))
    lost = fuel.burn_fuel(
        m,
        firing=firing,
        given=applied,
        ripple=ripple,
        wasted=wasted,
        full=full,
        drag=warm_drag,
        idle_drag=idle_drag,
        richness=warmth.fuel,
    )
    warmth.heat(lost, drag * maximum(speed, 0), idle_drag)
    if not m.given("stallRpm"):
        _time_dragging(m, firing & (speed < _DRAGGED * idle), demand)


def _by_pedal(
    m: Equations, speed: Expr, fuelled: Callable[[Expr], Expr], full: Expr, drag: Expr, idle_full: Expr
) -> Expr:
    throttle = m.let("throttle", minimum(power_unit.throttle(m), power_unit.ceiling(m)))
    linear, idle = m.let("linearDemand", fuelled(throttle)), m["idleRpm"] * RPM
    crawl = crawling.crawl_torque(m, idle_full, is_a_cars=crawling.is_under_a_foot(m))
    speed_ratio = speed / maximum(m.signal("biteSpeed", idle), idle)
    start = crawling.engine_crawl(crawl, throttle, speed_ratio, drag)
    return linear + start * clamp(1 - linear / maximum(full + drag, TINY))


def _time_dragging(m: Equations, is_far_below_idle: Expr, demand: Expr) -> None:
    """Running up on the governor alone, or for a hybrid's supervisor, is how such an engine starts, and does not count."""
    pulls = (demand > 0) & ~(power_unit.follows_requests(m) if m.parts("supervisor") else S.Zero)
    dragged = m.state("draggedTime", 0, "s", "counter")
    m.der(dragged, is_far_below_idle & (pulls | (m.speed_after("shaft") <= m.speed("shaft"))))
    m.output(
        "draggedTime", dragged.after, "s", "Time for which it has run below half of idle, and not stalled"
    )
