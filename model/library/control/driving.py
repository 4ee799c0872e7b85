"""Builds the driver's habits into a vehicle that leaves the lever or the clutch pedal to it."""

from sympy import Expr, S

from halfshaft.model.language import functions
from halfshaft.model.language.drives import drives_of
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import any_of, select
from halfshaft.model.language.interface import CLUTCH_PEDAL, INITIAL_GEAR
from halfshaft.model.language.parts import Clutch, Gearbox, PowerUnit
from halfshaft.model.library.control.habits import PATIENCE, Habits


def geared_speed(m: Equations) -> Expr | None:
    """What the present gear asks of the power unit, if there is a gearbox."""
    box = next(iter(Gearbox.for_the_wheels(m)), None)
    if box is None or box.asked_speed is None:
        return None
    return box.asked_speed / next((drive.gearing for drive in drives_of(box.m, box.input)), 1)


def work_lever(m: Equations, demand: Expr, in_gear: Expr) -> tuple[Expr, Expr]:
    """The throttle and the gear request. `demand` is the throttle that the speed calls for."""
    box, asked, given = next(iter(Gearbox.for_the_wheels(m)), None), geared_speed(m), m.signal("gear")
    drive = next(iter(drives_of(box.m, box.input)), None) if box and box.mode == "manual" else None
    if not (box and box.ratios and drive) or asked is None or drive.unit.top_speed is None:
        return demand, select(given < 0, 1, given)
    habits = Habits(functions, drive.unit.idle_speed, drive.unit.top_speed, m["upshiftLanding"])
    speeds = [box.output_speed / drive.gearing * ratio for ratio in box.ratios]
    first = m.parameter(INITIAL_GEAR)
    own = select(first > 0, first, habits.cruising_gear(speeds))
    gear = m.state("heldGear", select(given < 0, own, given), kind="mode")
    since = m.state("sinceShift", PATIENCE, "s", "timer")
    chosen = habits.next_gear(gear.before, speeds, demand, since.before, m.signal("highestGear"))
    gear.update = m.let("chosenGear", select(given < 0, chosen, given))
    since.update = select(gear.update == gear.before, since.before + m.step, 0)
    finds_speed = box.shifts_under_load or m.parts("supervisor")
    throttle = demand if finds_speed else habits.throttle(demand, in_gear, asked, drive.unit.speed)
    return throttle, select(given < 0, gear.before, given)


def work_clutch(m: Equations, demand: Expr) -> Expr:
    """The clutch pedal. A clutch that bites by itself is left to do so."""
    engine = next((unit for unit in PowerUnit.for_the_wheels(m) if unit.kind == "engine"), None)
    clutches, asked = Clutch.for_the_wheels(m), geared_speed(m)
    biting = [each.bite_rpm != 0 for each in clutches if each.bite_rpm is not None]
    wired = any(CLUTCH_PEDAL.name in each.rewired.values() for each in m.components())
    has_pedal = biting or wired or any(CLUTCH_PEDAL in each.m.statement.inputs for each in clutches)
    if not (engine and has_pedal) or engine.top_speed is None:
        return S.Zero
    habits = Habits(functions, engine.idle_speed, engine.top_speed)
    return select(
        any_of(*biting), 0, habits.clutch_pedal(demand, asked if asked is not None else 0, engine.speed)
    )
