from halfshaft.model.base.variables import FOLLOW, NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import minimum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.control import launching
from halfshaft.model.library.control.shift import box, calibration, controller, schedule
from halfshaft.model.library.control.shift.layout import RATIOS, Gears, Layout
from halfshaft.model.library.friction import launch
from halfshaft.model.library.friction.element import FACTOR, FOLLOWS, rubbing_row
from halfshaft.model.library.friction.losses import LOSSES_BY_GEAR, InGear, add_losses

_LEAST_SIZE = 500  # N·m, a car's


class DualClutchGearbox(Component):
    """A gearbox with two clutches of its own, which hangs directly on the engine and shifts under load.

    It shifts as `automaticGearbox` does. It moves off as `clutch` does, and also creeps with no pedal.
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
        *schedule.KEYS,
        Number("inputInertia", 0.05, "Clutch housing, at engine speed", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        FACTOR,
        box.PARK_TORQUE,
        *LOSSES_BY_GEAR,
    )  # fmt: skip
    signals = (*controller.SIGNALS, *launching.signals("input"))

    def equations(self, m: Equations) -> None:
        m.inertia("input", m["inputInertia"])
        m.inertia("output", m["outputInertia"])
        hardware = controller.Hardware(extra_torque=m["syncTorque"], launches=True)
        layout = Layout(skips=lambda left, taken: True)
        control = controller.ShiftController(m, Gears.listed(m), layout, hardware)
        engine, output = m.speed("input"), m.speed("output")
        full = m.following("maxTorque", control.units.clutch_torque(_LEAST_SIZE))
        driven, in_gear = control.ratio * output, control.gear != 0
        bite = launching.bite(m, control.units, engine, driven, full, in_gear=in_gear, creeps=True)
        whole = m.let("whole", full * bite)
        # The throttle is meant for the direction asked for, whose gear is taken a substep later at the soonest.
        turns = ((m.signal("gearRequest") < 0) != (control.gear < 0)) & (m.signal("throttle") > 0)
        capacity = m.let("capacity", select(control.lets_go | turns, 0, minimum(control.oncoming, whole)))
        new = rubbing_row(m, "clutch", control.ratio * output - engine, capacity)
        old_capacity = m.let("oldCapacity", minimum(control.offgoing, whole))
        old = rubbing_row(m, "oldClutch", control.left_ratio * output - engine, old_capacity)
        add_losses(m, m.speed("input"), new.torque + old.torque, InGear(control.gear, len(m.option("gears"))))
        control.finish((old_capacity, old.torque), (capacity, new.torque), -m.flange_torque("output"))

        slip = select(control.gear == 0, 0, new.slip_after)
        m.output("slip", slip, "rad/s", "What the gear asks of the input, minus its speed; 0 in neutral")
        m.output("torque", new.torque, "N.m", "Carried by the present gear's clutch")
        m.output("capacity", new.upper, "N.m", "The most that this clutch can carry")
        m.output("oldClutchTorque", old.torque, "N.m", "Carried by the other clutch, during a shift")
        launch.report_launch(m, slip, new.torque + old.torque)
