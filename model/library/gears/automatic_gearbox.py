from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.control.shift import box, calibration, controller, schedule
from halfshaft.model.library.control.shift.layout import RATIOS, Gears, Layout
from halfshaft.model.library.friction.element import FACTOR, rubbing_row
from halfshaft.model.library.friction.launch import report_launch
from halfshaft.model.library.friction.losses import LOSSES_BY_GEAR, InGear, add_losses


class AutomaticGearbox(Component):
    """An automatic of which only the ratios are known. It shifts from clutch to clutch, under load.

    Any gear can follow any other. Behind an engine it needs a converter or a clutch to move off.
    """

    type = "automaticGearbox"
    role = "gearbox"
    supervises = shifts_under_load = True
    flanges = (Flange("input", "Towards the power unit"), Flange("output", "After the final drive"))
    parameters = (
        *RATIOS,
        *calibration.AUTOMATIC_KEYS,
        *schedule.KEYS,
        Number("inputInertia", 0.05, "Input shaft and turbine", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        FACTOR,
        box.PARK_TORQUE,
        *LOSSES_BY_GEAR,
    )
    signals = controller.SIGNALS

    def equations(self, m: Equations) -> None:
        m.inertia("input", m["inputInertia"])
        m.inertia("output", m["outputInertia"])
        layout = Layout(skips=lambda left, taken: True, brakes_with_engine=False, creeps=True)
        control = controller.ShiftController(m, Gears.listed(m), layout, controller.Hardware())
        speed, output = m.speed("input"), m.speed("output")
        capacity = m.let("capacity", select(control.lets_go, 0, control.oncoming))
        new = rubbing_row(m, "clutch", control.ratio * output - speed, capacity)
        old = rubbing_row(m, "oldClutch", control.left_ratio * output - speed, control.offgoing)
        add_losses(m, m.speed("input"), new.torque + old.torque, InGear(control.gear, len(m.option("gears"))))
        control.finish((control.offgoing, old.torque), (capacity, new.torque), -m.flange_torque("output"))

        slip = select(control.gear == 0, 0, new.slip_after)
        m.output("slip", slip, "rad/s", "What the gear asks of the input, minus its speed; 0 in neutral")
        m.output("torque", new.torque, "N.m", "Carried by the present gear's clutch, on the input side")
        m.output("capacity", new.upper, "N.m", "The most that it can carry; 1e30 once in gear")
        report_launch(m, slip, new.torque + old.torque, fallback=True)
