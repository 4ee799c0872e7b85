"""The temperature of a clutch or a brake, and the grip that it loses when hot."""

from sympy import Add, Expr, S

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

    With the `heat` port connected, the temperature is that port's. A component with several elements gives each a
    `name`. Those keep temperatures of their own, and cool towards the port's.
    """

    def __init__(self, m: Equations, name: str = "") -> None:
        self._m, self._state, has_port = m, None, HEAT in m.component.flanges
        #: At the end of the substep; None without `heatCapacity` or the port.
        self.temperature: Expr | None = None
        warmth, grip = (f"{name}Temperature", f"{name}Grip") if name else ("temperature", "grip")
        before = self._ambient = m.temperature(HEAT.name) if has_port else None
        if m.given("heatCapacity") and (name or not has_port):
            start = m["initialTemperature" if m.given("initialTemperature") else "ambientTemperature"]
            self._state = m.state(warmth, start, "K")
            before, self.temperature = self._state.before, self._state.after
        elif before is not None:
            self.temperature = m.after(before)
        if self.temperature is not None:
            m.output(warmth, self.temperature, "K", "Of the friction faces")
        self.grip: Expr = S.One
        if m.given("fade"):
            m.require(before is not None, "fade", "needs a temperature; give heatCapacity, or connect heat")
        if m.given("fade") and before is not None:
            self.grip = m.let(grip, lookup(before, m.points("fade")))
            m.output(grip, self.grip, "", "Friction over that when cold")

    def warm(self, speed: Expr, *rows: Row) -> None:
        """`speed` is what fans it."""
        self.warm_by(speed, Add(*map(rubbed_power, rows)))

    def warm_by(self, speed: Expr, power: Expr) -> None:
        m = self._m
        if self._state is not None:
            cooling = m["cooling"] + m["coolingPerSpeed"] * abs(speed)
            ambient = m["ambientTemperature"] if self._ambient is None else self._ambient
            m.der(self._state, (power - cooling * (self._state.before - ambient)) / m["heatCapacity"])


def rubbed_power(row: Row) -> Expr:
    """W, as the mean over the substep."""
    return -row.torque * (row.slip + row.slip_after) / 2
