from halfshaft.model.base.variables import Range, Variable
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import pick
from halfshaft.model.language.parameters import REQUIRED, Numbers
from halfshaft.model.library.friction import synchromesh
from halfshaft.model.library.friction.losses import LOSSES, add_losses


class RangeBox(Component):
    """High and low range, or any list of ratios, chosen while running by the input `mode`.

    A change is synchronised by friction, so it conserves momentum and books what it loses.
    """

    type = "rangeBox"
    role = "friction"
    flanges = (Flange("input", "Towards the gearbox"), Flange("output", "Towards the wheels"))
    parameters = (
        Numbers(
            "gearRatios", REQUIRED, "Input speed over output speed; 0 is neutral. It starts in the first"
        ),
        *synchromesh.PARAMETERS,
        *LOSSES,
    )

    def equations(self, m: Equations) -> None:
        ratios = m.numbers("gearRatios")
        m.require(ratios[0] != 0, "gearRatios", "must not start with 0; list neutral later")
        meaning = "Index into gearRatios, from 0"
        mode = m.input(Variable("mode", "", meaning, "Integer", range=Range(0, len(ratios) - 1)))
        held = m.state("mode", mode)
        held.update = mode
        ratio = m.let("ratio", pick(mode, ratios))
        teeth = synchromesh.engage(m, ratio, ratio != 0, mode != held.before)
        add_losses(m, m.speed("input"), teeth.torque)
        m.output("ratio", ratio, "", "The ratio in use")
