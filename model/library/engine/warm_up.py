"""An engine's coolant and oil, and the friction, fuel and idle speed that a cold start adds."""

from sympy import Expr, S

from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, POSITIVE, Range
from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp, exp, maximum, minimum, select
from halfshaft.model.language.parameters import ABSENT, Number
from halfshaft.model.library.engine import fuel, size

_WARM_OIL = 353.15  # K; from here up, the drag is the stated one
_WARM_COOLANT = 333.15  # K; from here up, there is no fast idle and no extra fuel
_COLDEST_START = 200  # K; a lower number is a temperature in °C or °F
_COLDEST = 2  # coldness; idle speed and fuel rise no further below −20 °C
_BASE_CAPACITY, _CAPACITY_PER_LITRE = 30e3, 18e3  # J/K, of the metal and fluids that warm up in a drive
_DRAG_PER_LITRE = 9  # N·m at idle: a friction mean effective pressure of 1.15 bar
_OIL_SHARE = 0.4  # of the heat capacity: the oil, the crankshaft and the sump
_OIL_LAG = 200  # s in which the oil follows the coolant
_THERMOSTAT_BAND = 8  # K from shut to wide open
_RADIATOR_LAG = 20  # s in which a wide open radiator would cool the engine

KEYS = (
    Number("heatCapacity", ABSENT, "Of metal and fluids; -1 follows the size. It or displacement gives a warm-up", "J/K", Range(1, may_follow=True)),
    Number("coolantShare", 0.35, "Of combustion's lost heat; the rest leaves with the exhaust", "", FRACTION, tunable=True),
    Number("thermostatTemperature", 361.15, "It starts to open here, and a warm engine starts here", "K", Range(_WARM_OIL), tunable=True),
    Number("coolingTime", 9000, "Time constant with which it cools while the thermostat is shut", "s", POSITIVE, tunable=True),
    Number("coldFriction", 0.8, "Share of extra drag with the oil at 20 °C", "", NON_NEGATIVE, tunable=True),
    Number("coldFuel", 0.15, "Share of extra fuel with the coolant at 20 °C", "", NON_NEGATIVE, tunable=True),
    Number("fastIdle", 0.3, "Share of extra idle speed with the coolant at 20 °C", "", FRACTION, tunable=True),
)  # fmt: skip


class WarmUp:
    """Needs `KEYS`. Multiply by its factors, which are 1 when warm, and then pass the losses to `heat`."""

    def __init__(self, m: Equations) -> None:
        self._m = m
        self.friction: Expr = S.One
        self.fuel: Expr = S.One
        self.idle: Expr = S.One
        #: Stop-start waits for this.
        self.is_warm: Expr = S.One
        self._is_modelled = fuel.burns(m) and (m.given("displacement") or m.given("heatCapacity"))
        for key in (each.key for each in KEYS if m.given(each.key)):
            m.require(fuel.burns(m), key, "needs indicatedEfficiency or fuelMap, since fuel warms the engine")
            m.require(self._is_modelled, key, "needs displacement or heatCapacity")
        if not self._is_modelled:
            return
        asked = m.parameter(interface.INITIAL_ENGINE_TEMPERATURE)
        m.require(
            (asked == 0) | (asked >= _COLDEST_START),
            "type",
            f"cannot start below {_COLDEST_START} K; InitialEngineTemperature is in kelvin, or 0 for warm",
        )
        start = m.let("startTemperature", select(asked > 0, asked, m["thermostatTemperature"]))
        self._coolant, self._oil = (m.state(name, start, "K", "continuous") for name in ("coolant", "oil"))
        # Oil thickens ever faster as it cools.
        self.friction = m.let("thickOil", 1 + m["coldFriction"] * _coldness(self._oil.before, _WARM_OIL) ** 2)
        cold = m.let("coldness", clamp(_coldness(self._coolant.before, _WARM_COOLANT), 0, _COLDEST))
        self.fuel, self.idle = 1 + m["coldFuel"] * cold, 1 + m["fastIdle"] * cold
        self.is_warm = cold < S.Half

    def heat(self, combustion_loss: Expr, drag_loss: Expr, idle_drag: Expr) -> None:
        """Losses in W. The temperatures move over minutes, so a plain step follows them at any substep."""
        if not self._is_modelled:
            return
        m = self._m
        litres = m["displacement"] / size.LITRE if m.given("displacement") else idle_drag / _DRAG_PER_LITRE
        capacity = _BASE_CAPACITY + _CAPACITY_PER_LITRE * litres
        if m.given("heatCapacity"):
            capacity = size.scale(m) * m.following("heatCapacity", capacity / size.scale(m))
        ambient = m.parameter(interface.AMBIENT_TEMPERATURE)
        coolant, oil = self._soaked(ambient)
        opening = clamp((coolant - m["thermostatTemperature"]) / _THERMOSTAT_BAND)
        # Flows are over the whole capacity, in K/s. Half of the drag rubs in the bores, and half in the oil.
        to_oil = m.let("toOil", _OIL_SHARE * (coolant - oil) / _OIL_LAG)
        rubbing = m.let("rubbing", drag_loss / (2 * capacity))
        radiated = opening * (coolant - ambient) / _RADIATOR_LAG
        burnt = m["coolantShare"] * maximum(combustion_loss, 0) / capacity
        for name, state, now, rate in (
            ("coolant", self._coolant, coolant, (burnt + rubbing - to_oil - radiated) / (1 - _OIL_SHARE)),
            ("oil", self._oil, oil, (rubbing + to_oil) / _OIL_SHARE),
        ):
            state.update = now + m.step * (rate - (now - ambient) / m["coolingTime"])
            m.output(f"{name}Temperature", state.after, "K", f"Of the {name}")

    def _soaked(self, ambient: Expr) -> tuple[Expr, Expr]:
        """The coolant and the oil after any `SoakTime` that is due: the laws of `heat`, solved for no heat input."""
        m, coolant, oil = self._m, self._coolant.before, self._oil.before
        seconds, last = m.parameter(interface.SOAK_TIME), m.state("lastSoak", 0, "s", "mode")
        last.update = seconds
        is_due = m.let("soaks", abs(seconds - last.before) > 0) & (seconds > 0)
        kept = m.let("soakKept", exp(-seconds / m["coolingTime"]))
        apart = m.let("soakApart", exp(-seconds / ((1 - _OIL_SHARE) * _OIL_LAG)))
        shut = m.let(
            "shut", minimum(coolant, m["thermostatTemperature"])
        )  # the radiator takes the rest at once
        mean = m.let("soakedMean", ambient + kept * (shut + _OIL_SHARE * (oil - shut) - ambient))
        lead = m.let("soakedLead", kept * apart * (shut - oil))
        return (
            m.let("coolantNow", select(is_due, mean + _OIL_SHARE * lead, coolant)),
            m.let("oilNow", select(is_due, mean - (1 - _OIL_SHARE) * lead, oil)),
        )


def _coldness(temperature: Expr, warm: float) -> Expr:
    """1 at room temperature, and 0 from `warm` up."""
    return maximum(warm - temperature, 0) / (warm - ROOM_TEMPERATURE)
