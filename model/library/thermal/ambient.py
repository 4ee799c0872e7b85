from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.base.variables import POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import Number


class Ambient(Component):
    """Surroundings that keep their temperature, whatever heat they take. That heat is negative `power`."""

    type = "ambient"
    role = "heatPath"
    flanges = (Flange("port", "What is held at this temperature", domain="thermal"),)
    parameters = (
        Number("temperature", ROOM_TEMPERATURE, "Of the surroundings", "K", POSITIVE, tunable=True),
    )

    def equations(self, m: Equations) -> None:
        m.start_at("port", m["temperature"])
        taken = m.branch("held", m.temperature("port"), source=-m["temperature"], supplies=True)
        m.output("heatFlow", taken, "W", "Into the surroundings")
