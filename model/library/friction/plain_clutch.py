from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.library.friction import element


class PlainClutch(Component):
    """A friction clutch with no control of its own. It is closed by the FMU input `<name>.command`, or a wire."""

    type = "plainClutch"
    role = "commandedFriction"
    flanges = (Flange("a", "One side"), Flange("b", "The other side"))
    parameters = element.COMMANDED
    signals = (element.COMMAND,)

    def equations(self, m: Equations) -> None:
        element.report_friction(m, element.commanded_row(m, m.speed("b") - m.speed("a")))
