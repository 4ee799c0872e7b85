"""The temperature of a clutch or a brake, and the grip that it loses when hot."""

from sympy import Expr, S

from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.component import HEAT
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import lookup
from halfshaft.model.language.parameters import ABSENT, Number, Table
from halfshaft.model.language.primitives import Row

KEYS = (
    Number("heatCapacity", ABSENT, "Of the mass that takes the slip's heat; with it, there is a temperature", "J/K", POSITIVE),
    Number("cooling", 0, "Heat lost per kelvin above the ambient", "W/K", NON_NEGATIVE, tunable=True),
    Number("coolingPerSpeed", 0, "Added to the cooling for each rad/s at which it turns", "W.s/(K.rad)", NON_NEGATIVE, tunable=True),
    Number("ambientTemperature", ROOM_TEMPERATURE, "What it cools towards", "K", POSITIVE, tunable=True),
    Number("initialTemperature", ABSENT, "Without it, the ambient", "K", POSITIVE),
    Table("fade", ABSENT, "Factor on the friction, by temperature", ("K", ""), (POSITIVE, NON_NEGATIVE)),
)  # fmt: skip


class Heat:
    """Needs `KEYS`. Multiply the capacity by `grip`, and then pass the rows that slip to `warm`.

    With the `heat` port connected, the temperature is that port's.
    """

    def __init__(self, m: Equations) -> None:
        self._m, self._state, temperature = m, None, None
        if HEAT in m.component.flanges:
            temperature = m.temperature(HEAT.name)
            m.output("temperature", m.after(temperature), "K", "Of the friction faces")
        elif m.given("heatCapacity"):
            start = m["initialTemperature" if m.given("initialTemperature") else "ambientTemperature"]
            self._state = m.state("temperature", start, "K")
            temperature = self._state.before
            m.output("temperature", self._state.after, "K", "Of the friction faces")
        self.grip: Expr = S.One
        if m.given("fade"):
            m.require(
                temperature is not None, "fade", "needs a temperature; give heatCapacity, or connect heat"
            )
        if m.given("fade") and temperature is not None:
            self.grip = m.let("grip", lookup(temperature, m.points("fade")))
            m.output("grip", self.grip, "", "Friction over that when cold")

    def warm(self, speed: Expr, *rows: Row) -> None:
        """`speed` is what fans it."""
        m = self._m
        if self._state is not None:
            gained = sum(-row.torque * (row.slip + row.slip_after) / 2 for row in rows)
            cooling = m["cooling"] + m["coolingPerSpeed"] * abs(speed)
            lost = cooling * (self._state.before - m["ambientTemperature"])
            m.der(self._state, (gained - lost) / m["heatCapacity"])
