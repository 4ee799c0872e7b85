from halfshaft.model.base.variables import NON_ZERO, Variable
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import Flag, Number
from halfshaft.model.library.friction import synchromesh
from halfshaft.model.library.friction.losses import LOSSES, add_losses


class Disconnect(Component):
    """A shaft that the input `connected` opens and closes, as on a part-time four-wheel drive."""

    type = "disconnect"
    role = "friction"
    flanges = (Flange("input", "The side that bears the losses"), Flange("output", "The other side"))
    parameters = (
        Flag("startsOpen", False, "Whether `connected` starts as false"),
        Number("gearRatio", 1, "Input speed over output speed", "", NON_ZERO),
        *synchromesh.PARAMETERS,
        *LOSSES,
    )
    signals = (Signal("connected", "Closed above 0.5; the input of that name unless rewired"),)

    def equations(self, m: Equations) -> None:
        starts_closed = not m.option("startsOpen")
        asked = m.input(Variable("connected", "", "False opens the shaft", "Boolean", int(starts_closed)))
        is_closed = m.let("closed", m.signal("connected", asked) > 0.5)
        teeth = synchromesh.engage(m, m["gearRatio"], is_closed, starts_closed=starts_closed)
        add_losses(m, m.speed("input"), teeth.torque)
