from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.base.variables import POSITIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number


class HeatCapacity(Component):
    """A body of one temperature. Its stored energy counts from the start."""

    type = "heatCapacity"
    role = "heatPath"
    flanges = (Flange("port", "The body", domain="thermal"),)
    parameters = (
        Number("capacity", REQUIRED, "Mass times specific heat", "J/K", POSITIVE),
        Number("initialTemperature", ROOM_TEMPERATURE, "At the start", "K", POSITIVE),
    )

    def equations(self, m: Equations) -> None:
        m.capacity("port", m["capacity"])
        m.start_at("port", m["initialTemperature"])
        m.output("temperature", m.after(m.temperature("port")), "K", "Of the body")
        m.output("heatFlow", m.flow("port"), "W", "Into the body")
