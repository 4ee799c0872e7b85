from sympy import Add, Expr, S

from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, select
from halfshaft.model.library.control.shift import (
    box,
    calibration,
    clutch_table,
    controller,
    elements,
    frictionless,
    schedule,
)
from halfshaft.model.library.control.shift.layout import Gears, Layout
from halfshaft.model.library.friction.launch import report_launch
from halfshaft.model.library.friction.losses import LOSSES_BY_GEAR, InGear, add_losses


class TransmissionControl(Component):
    """Makes an automatic of any planetary sets, clutches, brakes, dogs and freewheels, given which hold in each gear.

    It derives the ratios and each element's share of the torque, and works the elements' commands itself.
    Two gears that differ by one element follow each other directly; others go by way of a gear between.
    Its losses, such as the oil pump's, act on the input and add to the sets' own.
    """

    type = "transmissionControl"
    role = "gearbox"
    supervises = shifts_under_load = True
    flanges = (Flange("input", "The shaft that drives the gear sets"), Flange("output", "The shaft that they drive"))  # fmt: skip
    parameters = (
        *clutch_table.KEYS,
        *calibration.AUTOMATIC_KEYS,
        *schedule.KEYS,
        box.PARK_TORQUE,
        *LOSSES_BY_GEAR,
    )
    signals = controller.SIGNALS

    def equations(self, m: Equations) -> None:
        table = clutch_table.ClutchTable(m)
        if not table.gears:
            return
        reverse = -table.ratios[-1] if table.reverses else S.Zero
        by_motor = not table.reverses and -1 in table.gears
        gears = Gears([table.ratios[number] for number in table.forward], reverse, not by_motor)
        layout = Layout(skips=table.swaps_one, brakes_with_engine=False, creeps=True)
        fill_times = [elements.time_to_ready(m, each) for each in table.frictions.values()]
        hardware = controller.Hardware(maximum(*fill_times or [0]), inertias=table.inertias)
        control = (
            frictionless.FrictionlessController(m, gears, layout, hardware, table)
            if table.dogs or table.freewheels
            else controller.ShiftController(m, gears, layout, hardware)
        )
        shed, taken = elements.work(m, control, table)
        taken = m.let("inputTorque", select(control.shifting, taken, control.load_in_gear))
        delivered = control.left_ratio * shed + control.ratio * taken
        control.finish((control.offgoing, shed), (control.oncoming, taken), delivered)
        add_losses(m, m.speed("input"), _load(m, table), InGear(control.gear, len(gears.forward)))

        table.start_in(control.gear)
        for number, ratio in enumerate(gears.forward, 1):
            m.output(f"ratios[{number}]", ratio, "", "Input speed over output speed, by forward gear")
        m.output("reverseRatio", -gears.reverse, "", "Negative; 0 for none")
        m.fact("ratios", [f"{m.name}.ratios[{number}]" for number in table.forward])
        m.fact("reverses", table.reverses)
        m.fact("table", {str(number): list(gear.torque_factors) for number, gear in table.gears.items()})
        slip = control.ratio * m.speed_after("output") - m.speed_after("input")
        report_launch(m, select(control.gear == 0, 0, slip), shed + taken, fallback=True)


def _load(m: Equations, table: clutch_table.ClutchTable) -> Expr:
    """The torque that the gear sets and their elements take from the input shaft."""
    graph = m.graph
    inside = {*table.speeds, graph.shaft_of[m.port("output")]}
    return Add(
        *(
            other.flange_torque(flange)
            for other, flange in m.neighbours("input")
            if any(graph.shaft_of[port] in inside for port in graph.exits(other.port(flange)))
        )
    )
