from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    TINY,
    UNBOUNDED,
    clamp,
    maximum,
    minimum,
    select,
)
from halfshaft.model.language.parameters import Flag, Number
from halfshaft.model.language.parts import Clutch
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.shift import box, interruption, schedule
from halfshaft.model.library.control.shift.garage import GarageShift
from halfshaft.model.library.control.shift.layout import RATIOS, Gears, Layout
from halfshaft.model.library.control.shift.selection import SIGNALS, Selection
from halfshaft.model.library.friction.element import is_stuck
from halfshaft.model.library.friction.losses import LOSSES_BY_GEAR, InGear, add_losses
from halfshaft.model.library.gears import input_shaft


class Gearbox(Component):
    """A stepped gearbox with its final drive: manual, sequential or automatic.

    A shift opens the drive for `shiftTime` and closes it over `clutchEngageTime`. A `clutch` directly on
    the input does that for it, while a manual's synchroniser brings the input shaft to the new gear's
    speed. Behind anything else the gearbox slips by itself.
    """

    type = "gearbox"
    role = "gearbox"
    supervises = True
    flanges = (Flange("input", "Towards the power unit"), Flange("output", "After the final drive"))
    parameters = (
        *RATIOS,
        Number("shiftTime", 0.25, "How long the drive is open in a shift", "s", NON_NEGATIVE, tunable=True),
        Number("clutchEngageTime", 0.3, "How long it then takes to close", "s", NON_NEGATIVE, tunable=True),
        Flag("sequential", False, "It passes through every gear in turn, and cuts the throttle in a shift even when manual"),
        *schedule.KEYS,
        Number("inputInertia", 0.05, "Input shaft and clutch disc", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        *input_shaft.KEYS,
        Number("engageTorque", 400, "Otherwise: the input torque reached at clutchEngageTime", "N.m", POSITIVE, tunable=True),
        box.PARK_TORQUE,
        *LOSSES_BY_GEAR,
    )  # fmt: skip
    signals = (
        *SIGNALS,
        Signal("clutchCapacity", "Of the clutch ahead", "N.m", via="input", adjacent=True),
    )

    def equations(self, m: Equations) -> None:
        gears, clutch = Gears.listed(m), _clutch_ahead(m)
        units, layout = (
            PowerUnits(m, "input"),
            Layout(m["shiftTime"], m["clutchEngageTime"], m.option("sequential"), creeps=clutch is None),
        )
        selection = Selection(m, gears, layout, units)
        speed = m.speed(clutch.shafts[0], of=clutch.m) if clutch else m.speed("input")
        shaft = input_shaft.InputShaft(m, selection, speed) if input_shaft.is_free(m, clutch) else None
        is_in = shaft.holds if shaft else selection.gear != 0
        is_open = m.let("open", (selection.elapsed < m["shiftTime"]) | ~is_in)
        open_for = maximum(m["shiftTime"], shaft.delay) if shaft else m["shiftTime"]
        progress = m.let("progress", (selection.elapsed - open_for) / maximum(m["clutchEngageTime"], TINY))
        engagement = m.let("engagement", select(is_open, 0, clamp(progress)))

        gentle = interruption.catching_up(m, selection, speed, gears.forward[0], units)
        if clutch:
            m.publish("engagement", engagement, "input")
            is_automatic = 0 if clutch.is_rigid or clutch.bite_rpm is None else clutch.bite_rpm != 0
            gentle = m.publish("gentleTorque", select(is_automatic, gentle, UNBOUNDED), "input")
            capacity = m.signal("clutchCapacity", 0)
            if shaft:
                load = shaft.load
                m.publish("inNeutral", selection.gear == 0, "input")
            else:
                load = -m.relate(m.speed("input") - selection.ratio * m.speed("output"))
                cones = input_shaft.sync_torque(m)
                sync = select(is_open, cones, minimum(cones, gentle / 2))
                interruption.carry_input_inertia(m, selection, is_open, speed, sync)
        else:
            capacity, load = _slip_into_gear(
                m, selection, units, is_open, minimum(m["engageTorque"] * progress, gentle)
            )
        interruption.limit_throttle(m, selection, speed, is_open, engagement < 1, capacity, units)

        m.inertia("output", m["outputInertia"])
        add_losses(m, m.speed("input"), load, InGear(selection.gear, len(gears.forward)))
        if m.option("mode") == "automatic":
            box.hold_in_park(m, selection.parked)
        selection.finish(-m.flange_torque("output"))
        box.report_engagement(m, selection.gear, engagement, -m.flange_torque("output"))


def _clutch_ahead(m: Equations) -> Clutch | None:
    """One that has the input to itself, and opens for the shifts."""
    for clutch in Clutch.on(m, "input"):
        if clutch.opens_for_shifts and m.neighbours("input") == [(clutch.m, clutch.shafts[-1])]:
            return clutch
    return None


def _slip_into_gear(
    m: Equations, selection: Selection, units: PowerUnits, is_open: Expr, ramp: Expr
) -> tuple[Expr, Expr]:
    """The capacity keeps growing until the gear takes hold, and is unbounded from then on. Gives it, and the load."""
    m.inertia("input", m["inputInertia"])
    in_gear = m.state("inGear", 1)
    holds = in_gear.before & ~selection.starts
    target, from_neutral = selection.ratio * m.speed("output"), m.state("fromNeutral", kind="mode")
    from_neutral.update = select(selection.starts, selection.held * selection.gear < 1, from_neutral.before)
    is_garage_shift = from_neutral.before & ~(is_open | holds) & (target < m.signal("idleSpeed", 0))
    garage = GarageShift(m, is_garage_shift, m.speed("input") - target, units.own_inertia)
    capacity = m.let("capacity", select(is_open, 0, select(holds, UNBOUNDED, minimum(ramp, garage.capacity))))
    row = m.row("gear", m.speed("input") - target, -capacity, capacity)
    garage.finish(capacity)
    in_gear.update = ~is_open & is_stuck(row.slip_after)
    box.start_in_gear(m, selection.held_ratio)
    slip = select(is_open, 0, -row.slip_after)
    m.output("slip", slip, "rad/s", "What the gear asks of the input, minus its speed; 0 while open")
    m.output("torque", -row.torque, "N.m", "Carried by the gear, on the input side")
    m.output("capacity", capacity, "N.m", "The most that it can carry; 1e30 once in gear")
    m.report("ClutchSlip", slip, fallback=True)
    m.report("ClutchTorque", -row.torque, fallback=True)
    return capacity, -row.torque
