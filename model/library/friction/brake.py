from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.library.friction import element


class Brake(Component):
    """A friction brake on any shaft. It is applied by the FMU input `<name>.command`, or a wire."""

    type = "brake"
    role = "commandedFriction"
    flanges = (Flange("shaft", "What it brakes"),)
    parameters = element.COMMANDED
    signals = (element.COMMAND,)

    def equations(self, m: Equations) -> None:
        row = element.commanded_row(m, m.speed("shaft"))
        element.report_friction(m, row, "The shaft's speed", "What it applies to the shaft")
