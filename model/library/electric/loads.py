from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.electric import bus


class AuxiliaryLoad(Component):
    """Lights, pumps and climate control: a power that a battery serves before its motors."""

    type = "auxiliaryLoad"
    role = "load"
    flanges = (Flange("terminal", "Where it draws", domain="electric"),)
    parameters = (Number("demand", REQUIRED, "What it draws while the battery can give it", "W", NON_NEGATIVE, tunable=True),)  # fmt: skip
    signals = (Signal("powerRequest", "Takes the place of demand, when it is wired", "W"), *bus.SIGNALS)

    def equations(self, m: Equations) -> None:
        demand = maximum(m.signal("powerRequest", m["demand"]), 0)
        share, _ = bus.ask(m, demand)
        m.output("electricPower", bus.draw(m, share * demand), "W", "Drawn at the terminal")


class CurrentLoad(Component):
    """A boundary that draws a current, as a cell tester does: one battery alone gives it until it is empty or full.

    The current is the FMU input `<name>.current`, unless that signal is wired.
    """

    type = "currentLoad"
    role = "load"
    flanges = (Flange("terminal", "Where it draws", domain="electric"),)
    signals = (
        Signal("current", "Positive discharges a battery", "A"),
        bus.CURRENT_SHARE,
    )

    def equations(self, m: Equations) -> None:
        asked = m.publish("fixedCurrent", m.signal("current"), "terminal")
        m.inject("terminal", -asked * m.signal("currentShare", 1), supplies=True)
        m.output("voltage", m.after(m.voltage("terminal")), "V", "At the terminal")
