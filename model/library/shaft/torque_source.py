from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations


class TorqueSource(Component):
    """A boundary that applies a torque: the FMU input `<name>.torque`, unless that signal is wired."""

    type = "torqueSource"
    role = "source"
    flanges = (Flange("shaft", "Where the torque acts"),)
    signals = (Signal("torque", "Positive forwards", "N.m"),)

    def equations(self, m: Equations) -> None:
        m.torque("shaft", m.signal("torque"), supplies=True)
        m.output("speed", m.speed_after("shaft"), "rad/s", "Of the shaft")
