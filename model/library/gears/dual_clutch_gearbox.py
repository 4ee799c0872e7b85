from sympy import Expr

from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.primitives import Row
from halfshaft.model.library.control import launching
from halfshaft.model.library.control.shift import box, calibration, controller, preselection, schedule
from halfshaft.model.library.control.shift.layout import RATIOS, Gears, Layout
from halfshaft.model.library.friction import launch
from halfshaft.model.library.friction.element import FACTOR, FOLLOWS, rubbing_row
from halfshaft.model.library.friction.losses import LOSSES_BY_GEAR, InGear, add_losses
from halfshaft.model.library.thermal import heat

_LEAST_SIZE = 500  # N·m, a car's
_SHAFTS = ("odd", "even")


class DualClutchGearbox(Component):
    """A gearbox with two clutches of its own, which hangs directly on the engine and shifts under load.

    One clutch drives the odd gears, and the other the even ones and reverse. The idle shaft preselects the next gear,
    and two gears on one shaft follow each other by way of a gear on the other. It shifts as `automaticGearbox` does.
    It moves off as `clutch` does, and also creeps with no pedal.
    """

    type = "dualClutchGearbox"
    role = "gearbox"
    supervises = shifts_under_load = True
    flanges = (Flange("input", "The engine"), Flange("output", "After the final drive"))
    parameters = (
        *RATIOS,
        Number("maxTorque", FOLLOW, "Capacity of each clutch; follows 1.5 × the peak torque ahead, or 500", "N.m", FOLLOWS, tunable=True),
        launching.BITE,
        Number("shiftTime", 0.1, "The torque phase, in which one clutch hands the load to the other", "s", NON_NEGATIVE, tunable=True),
        *calibration.PHASE_KEYS,
        Number("syncTorque", 120, "The most that a clutch adds to the engine's torque to change its speed", "N.m", NON_NEGATIVE, tunable=True),
        preselection.KEY,
        *schedule.KEYS,
        Number("inputInertia", 0.05, "Clutch housing, at engine speed", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        FACTOR,
        *heat.KEYS,
        box.PARK_TORQUE,
        *LOSSES_BY_GEAR,
    )  # fmt: skip
    signals = (
        *controller.SIGNALS,
        *launching.signals("input"),
        *(Signal(f"{shaft}Capacity", f"What the {shaft} gears' clutch is set to; its own control unless rewired", "N.m") for shaft in _SHAFTS),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        m.inertia("input", m["inputInertia"])
        m.inertia("output", m["outputInertia"])
        count = len(m.option("gears"))
        shafts, clutches = preselection.Preselection(m, count), [heat.Heat(m, shaft) for shaft in _SHAFTS]
        hardware = controller.Hardware(
            shafts.wait, extra_torque=m["syncTorque"], launches=True, longest_fill=m["preselectTime"]
        )
        control = controller.ShiftController(
            m, Gears.listed(m), Layout(skips=preselection.on_other_shafts), hardware
        )
        engine, output = m.speed("input"), m.speed("output")
        is_odd = m.let("isOdd", preselection.is_odd(control.gear))

        full = m.following("maxTorque", control.units.clutch_torque(_LEAST_SIZE))
        grip, old_grip = _swapped(is_odd, *(clutch.grip for clutch in clutches))
        driven, in_gear = control.ratio * output, control.gear != 0
        rolling = control.ratio * control.road.untwisted
        bite = launching.bite(m, control.units, engine, rolling, full * grip, in_gear=in_gear, creeps=True)
        whole = m.let("whole", full * bite)
        # The throttle is meant for the direction asked for, whose gear is taken a substep later at the soonest.
        turns = ((m.signal("gearRequest") < 0) != (control.gear < 0)) & (m.signal("throttle") > 0)
        # A car that is still too fast to turn keeps its clutch closed, or the engine would fall to idle.
        turns &= (control.next_gear != control.gear) | (driven < m.signal("idleSpeed"))
        capacity = m.let(
            "capacity", select(control.lets_go | turns, 0, minimum(control.oncoming, whole * grip))
        )
        old_capacity = m.let("oldCapacity", minimum(control.offgoing, whole * old_grip))

        # The rows are the present gear's clutch and the other one. A clutch whose shaft has no gear carries nothing.
        asked = zip(_SHAFTS, _swapped(is_odd, capacity, old_capacity), strict=True)
        own, other = _swapped(
            is_odd, *(maximum(m.signal(f"{shaft}Capacity", each), 0) for shaft, each in asked)
        )
        other_gear = m.let("otherGear", shafts.other)
        other_ratio = m.let("otherRatio", control.ratio_of(other_gear))
        new = rubbing_row(m, "clutch", driven - engine, select(in_gear, own, 0))
        old = rubbing_row(m, "oldClutch", other_ratio * output - engine, select(other_gear == 0, 0, other))
        add_losses(m, m.speed("input"), new.torque + old.torque, InGear(control.gear, count))
        control.finish((old_capacity, old.torque), (capacity, new.torque), -m.flange_torque("output"))
        shafts.finish(control.gear, control.next_gear, control.shifting)
        for clutch, power in zip(
            clutches, _swapped(is_odd, *map(heat.rubbed_power, (new, old))), strict=True
        ):
            clutch.warm_by(engine, power)

        _report_clutches(m, is_odd, new, old, clutches)
        slip = select(control.gear == 0, 0, new.slip_after)
        m.output("slip", slip, "rad/s", "What the gear asks of the input, minus its speed; 0 in neutral")
        meaning = "On the other shaft: the next one, or in a shift the last; 0 while that is being changed"
        m.output("preselectedGear", shafts.other_after, "", meaning, "Integer")
        launch.report_launch(m, slip, new.torque + old.torque)


def _swapped(is_odd: Expr, first: Expr, second: Expr) -> tuple[Expr, Expr]:
    """From the odd and the even clutch's to the present gear's and the other's, or back."""
    return select(is_odd, first, second), select(is_odd, second, first)


def _report_clutches(m: Equations, is_odd: Expr, new: Row, old: Row, clutches: list[heat.Heat]) -> None:
    m.output("torque", new.torque, "N.m", "Carried by the present gear's clutch")
    m.output("capacity", new.upper, "N.m", "The most that this clutch can carry")
    m.output("oldClutchTorque", old.torque, "N.m", "Carried by the other clutch, during a shift")
    for shaft, torque in zip(_SHAFTS, _swapped(is_odd, new.torque, old.torque), strict=True):
        m.output(f"{shaft}Torque", torque, "N.m", f"Carried by the {shaft} gears' clutch")
    if temperatures := [each.temperature for each in clutches if each.temperature is not None]:
        m.output("temperature", maximum(*temperatures), "K", "Of the hotter clutch")
