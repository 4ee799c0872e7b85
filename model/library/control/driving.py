"""The driver's target, and how it works the lever and the clutch pedal where the vehicle leaves them to it."""

from sympy import Add, Expr, S

from halfshaft.model.base.variables import PROPER_FRACTION
from halfshaft.model.language.drives import drives_of
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import any_of, clamp, maximum, minimum, pick, select
from halfshaft.model.language.interface import CLUTCH_PEDAL
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Clutch, Gearbox, PowerUnit

_PAUSE = 1.5  # s from one shift to the next
_PATIENCE = 3  # s after a shift in which full throttle only makes up what that shift lost
_SPARE = 0.8  # an upshift must leave the throttle below this
_FLOORED = 0.97  # throttle above which a lower gear is wanted
_EAGERNESS = 0.25  # of the range from idle to redline: how much higher an upshift lands at full throttle
_HYSTERESIS = 0.7  # of upshiftLanding: the engine is not let below this
_TOP, _HIGHEST_LANDING = 0.95, 0.85  # of redline: the latest upshift, and where a downshift may land
_MATCHING = 0.1  # of redline: the speed error over which the throttle closes in a shift
_LAUNCH_BAND = 0.15  # of the range from idle to redline, over which the clutch is let in
_MARGIN = 0.2  # of idle: the clutch is fully in once the gear asks this much more
_USUAL_REDLINE = 680  # rad/s, where the power unit does not tell

PARAMETERS = (
    Number("upshiftLanding", 0.11, "A manual's gentlest upshift lands this share of the way from idle to redline", "", PROPER_FRACTION, tunable=True),
)  # fmt: skip


def target(m: Equations) -> Expr:
    """The speed to be at now. It moves on within a communication step, so that steps may be long."""
    gone = m.state("sinceStepStart", unit="s", kind="timer")
    elapsed = m.let("elapsed", select(m.substep_index == 0, 0, gone.before))
    gone.update = elapsed + m.step
    speed, slope = m.signal("speed"), m.signal("acceleration")
    m.output("TargetSpeed", speed + slope * gone.after, "m/s", "What the driver follows", shared=True)
    return m.let("target", speed + slope * elapsed)


def geared_speed(m: Equations) -> Expr | None:
    """What the present gear asks of the engine, if there is a gearbox."""
    box = next(iter(Gearbox.for_the_wheels(m)), None)
    return box.asked_speed / _told(box, "gearing", 1) if box and box.asked_speed is not None else None


def work(m: Equations, demand: Expr, in_gear: Expr) -> tuple[Expr, Expr, Expr]:
    """The throttle, the clutch pedal and the gear request. `demand` is the throttle that the speed calls for."""
    box, geared = next(iter(Gearbox.for_the_wheels(m)), None), geared_speed(m)
    given, throttle, own = m.signal("gear"), demand, S.One
    if box and geared is not None and box.mode == "manual" and (ratios := box.ratios):
        own = _choose_gear(m, box, ratios, demand, given)
        if not box.shifts_under_load:
            throttle = _match_speeds(m, box, demand, in_gear, geared * _told(box, "gearing", 1))
    return throttle, _clutch_pedal(m, demand, geared), select(given < 0, own, given)


def _choose_gear(m: Equations, box: Gearbox, ratios: list[Expr], demand: Expr, given: Expr) -> Expr:
    """The highest gear that keeps the engine pulling with some throttle to spare."""
    idle, redline, output = (
        _told(box, "idleSpeed", 0),
        _told(box, "redlineSpeed", _USUAL_REDLINE),
        box.output_speed,
    )
    span = m.let("span", redline - idle)
    landing, lowest = (idle + share * m["upshiftLanding"] * span for share in (1, _HYSTERESIS))
    cruising = m.let("cruisingGear", 1 + Add(*(output * ratio > landing for ratio in ratios[1:])))
    gear = m.state("heldGear", select(given < 0, cruising, given), kind="mode")
    held = gear.before
    present = m.let("present", output * pick(held, ratios, 1))
    higher, lower = (
        m.let(name, output * pick(held, ratios, first)) for name, first in (("higher", 0), ("lower", 2))
    )
    eases = (higher > landing + _EAGERNESS * span * demand) & (demand * present < _SPARE * higher)
    up = (held < len(ratios)) & (demand > 0) & (eases | (present > _TOP * redline))
    since = m.state("sinceShift", _PATIENCE, "s", "timer")
    kicks = (demand > _FLOORED) & (lower < _HIGHEST_LANDING * redline) & (since.before >= _PATIENCE)
    down = (held > 1) & (((present < lowest) & (demand > 0)) | kicks)
    stepped = select(since.before < _PAUSE, held, select(up, held + 1, held - down))
    # Below idle the clutch is open, so the lever may skip gears and need not wait.
    own = select(present < idle, minimum(cruising, maximum(held, 1)), stepped)
    gear.update = m.let("chosenGear", select(given < 0, maximum(own, 1), given))
    since.update = select(gear.update == held, since.before + m.step, 0)
    return held


def _match_speeds(m: Equations, box: Gearbox, demand: Expr, in_gear: Expr, geared: Expr) -> Expr:
    """While a shift lasts, only enough throttle to bring the power unit to the new gear's speed."""
    unit = next(iter(PowerUnit.for_the_wheels(m)), None)
    if unit is None:
        return demand
    shortfall = geared - unit.speed * _told(box, "gearing", 1)
    moves_off = geared < _told(box, "idleSpeed", 0)
    matching = clamp(shortfall / (_MATCHING * _told(box, "redlineSpeed", _USUAL_REDLINE)))
    return select(in_gear | moves_off, demand, select(demand > 0, matching, 0))


def _clutch_pedal(m: Equations, demand: Expr, turning: Expr | None) -> Expr:
    """Lets the clutch in as the engine's speed rises, and presses it before the engine would stall.

    `turning` is what the gear asks of the engine. A clutch that bites by itself is left to do so.
    """
    engine = next((unit for unit in PowerUnit.for_the_wheels(m) if unit.kind == "engine"), None)
    if engine is None or engine.top_speed is None:
        return S.Zero
    clutches = Clutch.for_the_wheels(m)
    biting = [each.bite_rpm > 0 for each in clutches if each.bite_rpm is not None]
    wired = any(CLUTCH_PEDAL.name in each.rewired.values() for each in m.components())
    if not (biting or wired or any(CLUTCH_PEDAL in each.m.statement.inputs for each in clutches)):
        return S.Zero
    idle = engine.idle_speed
    letting_in = clamp((engine.speed - idle) / (_LAUNCH_BAND * (engine.top_speed - idle)))
    is_slow = S.One if turning is None else turning < idle * (1 + _MARGIN)
    pedal = select(demand > 0, select(is_slow, 1 - letting_in, 0), is_slow)
    return select(any_of(*biting), 0, pedal)


def _told(box: Gearbox, signal: str, default: float) -> Expr:
    """What the gearbox's power unit offers, as a speed of the gearbox's input."""
    for drive in drives_of(box.m, box.input):
        if (offer := drive.unit.offer(signal, None)) is not None:
            return offer * drive.gearing
    return S(default)
