from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.library.laws import friction


class Brake(Component):
    """A friction brake on any shaft. It is applied by the FMU input `<name>.command`, or a wire."""

    type = "brake"
    flanges = (Flange("shaft", "What it brakes"),)
    parameters = friction.COMMANDED
    signals = (friction.COMMAND,)

    def equations(self, m: Equations) -> None:
        row = friction.commanded_row(m, m.speed("shaft"))
        friction.report_friction(m, row, "The shaft's speed", "What it applies to the shaft")
