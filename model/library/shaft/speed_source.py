from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations


class SpeedSource(Component):
    """A boundary that imposes a speed: the FMU input `<name>.speed`, unless that signal is wired."""

    type = "speedSource"
    role = "source"
    flanges = (Flange("shaft", "The shaft that it turns"),)
    signals = (Signal("speed", "Reached at the end of each substep", "rad/s"),)

    def equations(self, m: Equations) -> None:
        row = m.row("drive", m.speed("shaft"), bias=-m.signal("speed"), supplies=True)
        m.output("torque", row.torque, "N.m", "What it applies to the shaft")
