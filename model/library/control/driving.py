"""The driver's target, and how it works the lever and the clutch pedal where the vehicle leaves them to it."""

from sympy import Add, Expr, S

from halfshaft.model.base.variables import PROPER_FRACTION
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import any_of, clamp, maximum, minimum, pick, select
from halfshaft.model.language.interface import CLUTCH_PEDAL
from halfshaft.model.language.parameters import Number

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


def with_role(m: Equations, role: str) -> list[Equations]:
    """Without the power take-offs."""
    return [other for other in m.parts(role) if not other.is_power_take_off()]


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
    box = next(iter(with_role(m, "gearbox")), None)
    asked = box.statement.published.get("startSpeed") if box else None
    return asked.value / _told(box, "gearing", 1) if box and asked else None


def work(m: Equations, demand: Expr, in_gear: Expr) -> tuple[Expr, Expr, Expr]:
    """The throttle, the clutch pedal and the gear request. `demand` is the throttle that the speed calls for."""
    box, geared = next(iter(with_role(m, "gearbox")), None), geared_speed(m)
    given, throttle, own = m.signal("gear"), demand, S.One
    if (
        box
        and geared is not None
        and box.component.values.get("mode") == "manual"
        and (ratios := _ratios(box))
    ):
        own = _choose_gear(m, box, ratios, demand, given)
        if not getattr(box.component, "overlaps", False):
            throttle = _match_speeds(m, box, demand, in_gear, geared * _told(box, "gearing", 1))
    return throttle, _clutch_pedal(m, demand, geared), select(given < 0, own, given)


def _ratios(box: Equations) -> list[Expr]:
    """Of the forward gears: as they are listed, or as a box of gear sets has derived them."""
    if "finalDrive" in box.component.values and "gears" in box.component.values:
        return [ratio * box["finalDrive"] for ratio in box.numbers("gears")]
    outputs = {variable.name: value for variable, value in box.statement.outputs.items()}
    return [outputs[name] for name in box.statement.facts.get("ratios", ())]


def _choose_gear(m: Equations, box: Equations, ratios: list[Expr], demand: Expr, given: Expr) -> Expr:
    """The highest gear that keeps the engine pulling with some throttle to spare."""
    idle, redline, output = (
        _told(box, "idleSpeed", 0),
        _told(box, "redlineSpeed", _USUAL_REDLINE),
        m.speed("output", of=box),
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


def _match_speeds(m: Equations, box: Equations, demand: Expr, in_gear: Expr, geared: Expr) -> Expr:
    """While a shift lasts, only enough throttle to bring the power unit to the new gear's speed."""
    unit = next(iter(with_role(m, "powerUnit")), None)
    if unit is None:
        return demand
    shortfall = geared - m.speed(shaft_of(unit), of=unit) * _told(box, "gearing", 1)
    moves_off = geared < _told(box, "idleSpeed", 0)
    matching = clamp(shortfall / (_MATCHING * _told(box, "redlineSpeed", _USUAL_REDLINE)))
    return select(in_gear | moves_off, demand, select(demand > 0, matching, 0))


def _clutch_pedal(m: Equations, demand: Expr, turning: Expr | None) -> Expr:
    """Lets the clutch in as the engine's speed rises, and presses it before the engine would stall.

    `turning` is what the gear asks of the engine. A clutch that bites by itself is left to do so.
    """
    engine = next(
        (unit for unit in with_role(m, "powerUnit") if "idleSpeed" in unit.statement.published), None
    )
    if engine is None or "redlineSpeed" not in engine.statement.published:
        return S.Zero
    biting = [
        each["clutchBiteRpm"] > 0
        for each in with_role(m, "clutch")
        if "clutchBiteRpm" in each.component.values
    ]
    wired = any(CLUTCH_PEDAL.name in each.rewired.values() for each in m.components())
    if not (biting or wired):
        return S.Zero
    idle, redline = (engine.statement.published[name].value for name in ("idleSpeed", "redlineSpeed"))
    letting_in = clamp((m.speed(shaft_of(engine), of=engine) - idle) / (_LAUNCH_BAND * (redline - idle)))
    is_slow = S.One if turning is None else turning < idle * (1 + _MARGIN)
    pedal = select(demand > 0, select(is_slow, 1 - letting_in, 0), is_slow)
    return select(any_of(*biting), 0, pedal)


def _told(box: Equations, signal: str, default: float) -> Expr:
    """What the gearbox knows of its power unit. Not every kind reads these signals."""
    reads = any(each.name == signal for each in box.component.signals)
    return box.signal(signal, default) if reads else S(default)


def shaft_of(unit: Equations) -> str:
    return unit.component.flanges[0].name
