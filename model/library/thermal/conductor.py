from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, maximum
from halfshaft.model.language.parameters import REQUIRED, Number


class ThermalConductor(Component):
    """Passes heat in proportion to the difference in temperature: a wall, a mounting or a cooler."""

    type = "thermalConductor"
    role = "heatPath"
    flanges = (Flange("a", "One side", domain="thermal"), Flange("b", "The other side", domain="thermal"))
    parameters = (Number("conductance", REQUIRED, "Heat flow per kelvin", "W/K", NON_NEGATIVE, tunable=True),)

    def equations(self, m: Equations) -> None:
        drop = m.temperature("a") - m.temperature("b")
        flow = m.branch("conduction", drop, 1 / maximum(m["conductance"], TINY))
        m.output("heatFlow", flow, "W", "From a to b")
