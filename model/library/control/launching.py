"""How a launch clutch lets itself in: by a law derived from its engine, or by the one that `clutchBiteRpm` states."""

from sympy import Expr, S

from halfshaft.model.base.variables import FOLLOW, Range
from halfshaft.model.language import interface
from halfshaft.model.language.component import Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, all_of, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Converter, Wheel
from halfshaft.model.library import power_unit
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.road_speed import BRAKING
from halfshaft.model.library.control.sensing import Sensed, memo, sensed_speed
from halfshaft.model.library.friction.element import is_stuck

_RUN_DOWN = 1  # rad/s: an engine that is switched off is left to run down to this, so as not to jolt the car

# Shares of the engine's full torque. At full pedal they add up to 1, where the engine's speed then settles.
_CREEP, _BY_PEDAL, _BY_SPEED = 0.25, 0.25, 0.5
_LAUNCH_RISE = 0.22  # of the range from idle to the top speed: that speed, which is 2100 rpm in a petrol car
_SAGGED, _SOUND = 0.9, 0.96  # of idle; between these it lets go of an engine that the governor cannot hold
_CREEP_RISE = 1  # s for the creep torque to build up while the car does not yield
_CREEP_RATE = 0.3  # of idle per second: how fast creeping speeds the input up, about 0.6 m/s² in a car
_RATE_BY_PEDAL = 5  # so a tenth of the pedal asks for half as much again
_TOUCHED = 0.02  # of the pedal
_ROLLING = 0.3  # of idle; a clutch that does not creep from rest still pulls a car that rolls this fast
_CLOSING = 0.15  # of idle: this far above it the clutch is fully closed,
_WIDEST_CLOSING = 200 * RPM  # but no further than this, so that it holds wherever a schedule runs the engine
_RECLOSING = 0.25  # s for the whole band
EARLY_OPENING = 0.5  # of idle: it opens this much higher at full brake, to be open before the wheels lock

BITE = Number("clutchBiteRpm", FOLLOW, "Closes it in step with the speed, fully at this far above idle; 0 for pedal only; else derived",
              "rpm", Range(0, may_follow=True), tunable=True)  # fmt: skip


def signals(via: str) -> tuple[Signal, ...]:
    return (
        Signal("switchedOn", "0 closes the clutch, so that the engine holds a parked car", via=via, type="Boolean", start=1),
        Signal("motorLaunches", "1 keeps it closed, since a hybrid's supervisor moves the car off", anywhere=True),
    )  # fmt: skip


def bite(
    m: Equations,
    units: PowerUnits,
    engine: Expr,
    driven: Expr,
    capacity: Expr,
    *,
    in_gear: Expr,
    creeps: bool,
) -> Expr:
    """The share of its `capacity` that a clutch uses by itself, between the speeds `engine` and `driven`.

    Needs `BITE`, `signals`, and the signals `throttle`, `idleSpeed`, `fullTorque` and `gearing`.
    """
    slip, following = m.after(engine - driven), sensed_speed(m, "drivenMean", driven)
    engine, driven = sensed_speed(m, "engineMean", engine).before, following.before
    idle, band = m.signal("idleSpeed", 0), m["clutchBiteRpm"] * RPM * m.signal("gearing", 1)
    stopping = select(driven < idle, 1 - interface.pedal(m, interface.BRAKE), 1)
    stated = clamp((maximum(engine, driven) - idle) / maximum(band, TINY)) * stopping

    size = maximum(capacity, TINY)
    launching = (
        _launch_torque(
            m, units, engine, following, m.signal("fullTorque", size / 2), creeps=in_gear * int(creeps)
        )
        / size
    )
    derived = select(_is_attached(units), clamp(launching + _closing(m, slip, driven, in_gear)), 1)

    holds = ~m.signal("switchedOn", 1) & (engine < maximum(driven, 0) + _RUN_DOWN)
    works = (m["clutchBiteRpm"] != 0) & (idle > 0) & ~holds & ~m.signal("motorLaunches", 0)
    return m.let("bite", select(works, select(m["clutchBiteRpm"] > 0, stated, derived), 1))


def _is_attached(units: PowerUnits) -> Expr:
    """Whether no open clutch parts the engine from this one. A motor alone needs no slip to move off."""
    couplings = (each.part for drive in units.drives[:1] for each in drive.couplings)
    return all_of(*(part.capacity > 0 for part in couplings if not isinstance(part, Converter)))


def _launch_torque(
    m: Equations, units: PowerUnits, engine: Expr, following: Sensed, full: Expr, *, creeps: Expr
) -> Expr:
    """It rises with the engine's speed, which therefore settles where the clutch takes all that the engine gives."""
    driven = following.before
    idle = m.let("launchIdle", maximum(m.signal("idleSpeed", 0), TINY))
    pedal, brake = power_unit.throttle(m), interface.pedal(m, interface.BRAKE)
    wanted = maximum(creeps, clamp(pedal / _TOUCHED), clamp(driven / (_ROLLING * idle) - 1))
    wanted *= clamp(1 - brake / BRAKING)

    # The creep torque finds its own size, so a light car does not leap and a heavy one still moves.
    creep = m.state("creep", select(driven > _SAGGED * idle, 1, 0), kind="continuous")
    lead = 1 + _RATE_BY_PEDAL * pedal - m.rate(*following) / (_CREEP_RATE * idle)
    creep.update = clamp(creep.before + m.step / _CREEP_RISE * clamp(lead, -2, 1 + _RATE_BY_PEDAL), 0, wanted)

    # A steeper law would overcorrect the engine's speed within one substep.
    rise = maximum(_LAUNCH_RISE * (units.speed_range.top - idle), m.step * full / units.inertia)
    is_sound = clamp((engine / idle - _SAGGED) / (_SOUND - _SAGGED))
    share = (
        is_sound * (_CREEP * creep.before + _BY_PEDAL * pedal) + _BY_SPEED * maximum(engine - idle, 0) / rise
    )
    return m.let("launchTorque", select(_is_opposed(m, driven / idle), 0, full * share * (1 - brake)))


def _is_opposed(m: Equations, speed_ratio: Expr) -> Expr:
    """Whether the car rolls on in its gear, though the other direction is asked for."""
    backwards = m.input(interface.GEAR_REQUEST, shared=True) < 0
    wheels = Wheel.beyond(m, m.component.shafts[-1])
    is_rewired = any("gearRequest" in each.rewired for each in m.components())
    return (
        S.Zero
        if is_rewired or not wheels
        else (speed_ratio > _ROLLING) & ((wheels[0].speed < 0) != backwards)
    )


def _closing(m: Equations, slip: Expr, driven: Expr, in_gear: Expr) -> Expr:
    """The share by which it closes above idle. A launch ends only when the speeds meet, or the car would lurch."""
    idle = m.signal("idleSpeed", 0)
    launches = m.state("launches", kind="mode")
    launches.update = in_gear & (launches.before | (driven < idle)) & (slip > 0) & ~is_stuck(slip)
    opens_at = idle * (1 + EARLY_OPENING * interface.pedal(m, interface.BRAKE))
    band = minimum(_CLOSING * idle, _WIDEST_CLOSING * m.signal("gearing", 1))
    wanted = m.let(
        "closingWanted", select(launches.before, 0, clamp((driven - opens_at) / maximum(band, TINY)))
    )
    # So steep a law would chatter against light wheels, so within the band it opens at once but closes slowly.
    last = memo(m, "closingShare", wanted)
    last.update = m.let("closing", select(wanted < 1, minimum(wanted, last.before + m.step / _RECLOSING), 1))
    return last.update
