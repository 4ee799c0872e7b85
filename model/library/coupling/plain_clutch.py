from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.library.laws import friction


class PlainClutch(Component):
    """A friction clutch with no control of its own. It is closed by the FMU input `<name>.command`, or a wire."""

    type = "plainClutch"
    flanges = (Flange("a", "One side"), Flange("b", "The other side"))
    parameters = friction.COMMANDED
    signals = (friction.COMMAND,)

    def equations(self, m: Equations) -> None:
        friction.report_friction(m, friction.commanded_row(m, m.speed("b") - m.speed("a")))
