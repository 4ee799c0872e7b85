"""A battery's cells, as a source behind a resistance, and the currents that their limits allow."""

from itertools import pairwise

from sympy import Add, Expr, S

from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.base.variables import FRACTION, NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    TINY,
    Value,
    clamp,
    exp,
    faded,
    lookup,
    maximum,
    minimum,
    sqrt,
)
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Number, Table

# s. The charge that is left to a limit may go no faster than this, so the power tapers off.
_TAPER = 2

KEYS = (
    Number("voltage", ABSENT, "Open-circuit, at any charge", "V", POSITIVE),
    Table("voltageCurve", ABSENT, "Open-circuit voltage by state of charge, in place of voltage", ("", "V"), (FRACTION, POSITIVE)),
    Number("resistance", REQUIRED, "In series, at 20 °C", "Ohm", NON_NEGATIVE, tunable=True),
    Number("activationTemperature", 3000, "Resistances go with exp(this / AmbientTemperature); 0 keeps them fixed", "K", NON_NEGATIVE, tunable=True),
    Number("capacity", REQUIRED, "From empty to full; 1 A·h is 3600", "A.s", POSITIVE),
    Number("initialCharge", 1, "State of charge at the start", "", FRACTION),
    Number("rcResistance", ABSENT, "Of an RC pair in series: the further resistance to a lasting current", "Ohm", POSITIVE),
    Number("rcTimeConstant", ABSENT, "With which that pair's voltage builds up", "s", POSITIVE),
)  # fmt: skip
LIMITS = (
    Number("minCharge", 0, "Discharging tapers off towards this state of charge", "", FRACTION, tunable=True),
    Number("maxCharge", 1, "And charging towards this one", "", FRACTION, tunable=True),
    Number("maxDischargePower", ABSENT, "At the terminal", "W", NON_NEGATIVE, tunable=True),
    Number("maxChargePower", ABSENT, "At the terminal", "W", NON_NEGATIVE, tunable=True),
    Number("maxDischargeCurrent", ABSENT, "Through the cells", "A", NON_NEGATIVE, tunable=True),
    Number("maxChargeCurrent", ABSENT, "Through the cells", "A", NON_NEGATIVE, tunable=True),
    Number("minVoltage", ABSENT, "Discharging is cut to keep the cells above this", "V", NON_NEGATIVE, tunable=True),
    Number("maxVoltage", ABSENT, "Charging is cut to keep them below this", "V", POSITIVE, tunable=True),
)  # fmt: skip


class Cells:
    """Needs `KEYS` and `LIMITS`. In a substep the voltage is `source` − `resistance` · current; then `carry` that."""

    def __init__(self, m: Equations) -> None:
        self._m = m
        m.require(
            m.given("voltage") != m.given("voltageCurve"),
            "voltage",
            "or voltageCurve must be given, and not both",
        )
        m.require(m["minCharge"] < m["maxCharge"], "minCharge", "must be below maxCharge")
        pair = ("rcResistance", "rcTimeConstant")
        for key, other in (pair, pair[::-1]):
            m.require(m.given(other) or not m.given(key), key, f"needs {other}")
        flat = [(S.Zero, m["voltage"] if m.given("voltage") else S.One)]
        self._curve = m.points("voltageCurve") if m.given("voltageCurve") else flat

        self.charge = m.state("charge", m["initialCharge"])
        self.initial_voltage = lookup(m["initialCharge"], self._curve)
        self.full_energy = self._energy(1)
        self.usable_energy = self._energy(m["maxCharge"]) - self._energy(m["minCharge"])
        self._open_circuit = m.let("openCircuit", lookup(self.charge.before, self._curve))
        colder = 1 / m.parameter(interface.AMBIENT_TEMPERATURE) - 1 / ROOM_TEMPERATURE
        self._chill = m.let("chill", exp(m["activationTemperature"] * colder))
        self._pair, source, resistance = None, self._open_circuit, self._chill * m["resistance"]
        if all(map(m.given, pair)):
            # The pair's voltage is implicit in the current, so it is stable for any time constant.
            self._pair = m.state("rcVoltage", 0, "V", "continuous")
            self._kept = m.let("rcKept", m["rcTimeConstant"] / (m["rcTimeConstant"] + m.step))
            source -= self._kept * self._pair.before
            resistance += (1 - self._kept) * self._chill * m["rcResistance"]
        self.source, self.resistance = m.let("source", source), m.let("seriesResistance", resistance)

    @property
    def reach(self) -> tuple[Expr, Expr]:
        """The currents out and in that would just empty or fill them in this substep."""
        pace = self._m["capacity"] / self._m.step
        return maximum(self.charge.before, 0) * pace, maximum(1 - self.charge.before, 0) * pace

    def carry(self, current: Expr) -> None:
        m = self._m
        m.der(self.charge, -current / m["capacity"])
        energy = m.state("chemicalEnergy", self._energy(m["initialCharge"]), "J", "counter")
        energy.update = energy.before - m.step * self._open_circuit * current
        m.stores(energy.before, energy.update)  # so that the loss is no difference of two large numbers
        if (pair := self._pair) is not None:
            resistance = self._chill * m["rcResistance"]
            pair.update = faded(self._kept * pair.before + (1 - self._kept) * resistance * current)
            capacitance = m["rcTimeConstant"] / resistance
            m.stores(capacitance * pair.before**2 / 2, capacitance * pair.after**2 / 2)

    def limits(self, *, for_controllers: bool) -> tuple[Expr, Expr]:
        """The greatest currents out and in. Controllers also stop at the peak power."""
        m, source, resistance = self._m, self.source, maximum(self.resistance, TINY)
        pace = m["capacity"] / maximum(_TAPER, m.step)
        out, into = (
            [(self.charge.before - m["minCharge"]) * pace],
            [(m["maxCharge"] - self.charge.before) * pace],
        )
        if for_controllers:
            out.append(source / (2 * resistance))
        for currents, way, sign, edge in (
            (out, "Discharge", 1, "minVoltage"),
            (into, "Charge", -1, "maxVoltage"),
        ):
            if m.given(f"max{way}Current"):
                currents.append(m[f"max{way}Current"])
            if m.given(edge):
                currents.append(sign * (source - m[edge]) / resistance)
            if m.given(f"max{way}Power"):
                power = m[f"max{way}Power"]
                voltage = voltage_under(sign * power, source, self.resistance)
                currents.append(
                    power / (voltage if for_controllers else maximum(voltage, m.voltage("terminal")))
                )
        return maximum(minimum(*out), 0), maximum(minimum(*into), 0)

    def _energy(self, charge: Value) -> Expr:
        """What the cells hold at that state of charge: the area under their curve."""
        areas = []
        for (x0, y0), (x1, y1) in pairwise(self._curve):
            along = clamp(charge, x0, x1) - x0
            areas.append((y1 - y0) / (x1 - x0) * along * (along / 2 + maximum(charge - x1, 0)))
        return self._m["capacity"] * Add(self._curve[0][1] * charge, *areas)


def voltage_under(power: Expr, source: Expr, resistance: Expr) -> Expr:
    """Of a source behind a resistance that gives `power`, or at its peak if it cannot."""
    return (source + sqrt(maximum(source**2 - 4 * resistance * power, 0))) / 2
