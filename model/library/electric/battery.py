from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, select
from halfshaft.model.library.electric import bus, cell

_FILTER = 1e-4  # F, across the terminal


class Battery(Component):
    """An open-circuit voltage behind a resistance and an optional RC pair, with limits in both directions.

    Motors and auxiliary loads on its terminal hold back to keep them. For a `dcMachine`, which has no
    controller, the battery limits the current itself.
    """

    type = "battery"
    role = "store"
    supervises = True
    flanges = (Flange("terminal", "The positive pole; the other is grounded", domain="electric"),)
    parameters = (*cell.KEYS, *cell.LIMITS)
    signals = (bus.LIMITER,)

    def equations(self, m: Equations) -> None:
        cells, voltage = cell.Cells(m), m.voltage("terminal")
        most_out, most_in = cells.limits(for_controllers=not bus.has_machine(m))
        drop = bus.supply(
            m, cells.reach, source=cells.source, resistance=cells.resistance, mostOut=most_out, mostIn=most_in
        )
        upper, lower = (UNBOUNDED, UNBOUNDED) if bus.is_controlled(m) else cells.limits(for_controllers=False)
        # Like a diode, a drop passes no current against itself, which would make energy.
        upper, lower = select(drop < 0, 0, upper), select(drop > 0, 0, lower)
        current = m.branch(
            "cell", -voltage, cells.resistance, source=cells.source - drop, lower=-lower, upper=upper
        )
        cells.carry(current)
        m.capacity("terminal", _FILTER)
        m.start_at("terminal", cells.initial_voltage)

        power = m.let("terminalPower", m.after(voltage) * current)
        drawn = m.state("energyDrawn", 0, "J", "counter")
        m.der(drawn, power)
        m.output("terminalVoltage", m.after(voltage), "V", "At the terminal")
        m.output("current", current, "A", "Positive when discharging")
        m.output("terminalPower", power, "W", "Positive when discharging")
        m.output("energyDrawn", drawn.after, "J", "At the terminal since the start, less what was put back")
        m.output("charge", cells.charge.after, "", "State of charge, 0 to 1")
        m.output("usableEnergy", cells.usable_energy, "J", "Stored between minCharge and maxCharge")
        m.publish("stateOfCharge", cells.charge.before)
        m.publish("fullEnergy", cells.full_energy)
