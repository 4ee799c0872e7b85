"""What the sources on one node can give together, and the voltage at which they give a power."""

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Add, Expr, S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, minimum, select, sqrt
from halfshaft.model.library.electric.cell import voltage_under

_LEAST_RESISTANCE = 1e-6  # Ω; with less, a voltage's rounding would show in the current


class Source(NamedTuple):
    """A voltage behind a resistance. A battery has greatest currents out and in, and a machine has none."""

    voltage: Expr
    resistance: Expr
    limits: tuple[Expr, Expr] | None

    def current_at(self, voltage: Expr) -> Expr:
        current = (self.voltage - voltage) / self.resistance
        return clamp(current, -self.limits[1], self.limits[0]) if self.limits else current

    def drop_at(self, voltage: Expr) -> Expr:
        """What must be taken off its own voltage to keep it to its limits; exactly 0 within them."""
        return self.resistance * ((self.voltage - voltage) / self.resistance - self.current_at(voltage))

    @property
    def knees(self) -> tuple[Expr, ...]:
        """The voltages between which it is within its limits."""
        if self.limits is None:
            return ()
        return self.voltage - self.resistance * self.limits[0], self.voltage + self.resistance * self.limits[
            1
        ]


class Alone:
    """One battery, of which the current `fixed` is taken first."""

    def __init__(self, battery: Source, fixed: Expr) -> None:
        assert battery.limits
        self._battery, self._fixed = battery, fixed
        (most_out, most_in), (lowest, highest) = battery.limits, battery.knees
        self.most_given, self.most_taken = (most_out - fixed) * lowest, (most_in + fixed) * highest

    def voltage_under(self, power: Expr) -> Expr:
        voltage, resistance, _ = self._battery
        return voltage_under(power, voltage - resistance * self._fixed, resistance)


class Parallel:
    """Any sources. Each battery stops at its own limits and the others go on, so their current is piecewise linear."""

    def __init__(self, m: Equations, sources: Sequence[Source], fixed: Expr) -> None:
        self._m, self._fixed = m, fixed
        self._sources = [
            each._replace(resistance=maximum(each.resistance, _LEAST_RESISTANCE)) for each in sources
        ]
        self._knees = [
            [
                m.let(f"knee{number}{end}", maximum(knee, 0))
                for end, knee in zip("ab", each.knees, strict=False)
            ]
            for number, each in enumerate(self._sources)
        ]
        voltages = [knee for knees in self._knees for knee in knees]
        if not all(
            self._knees
        ):  # no limit keeps the voltage above that of the peak power, half the open circuit's
            together = Add(*(e / r for e, r, _ in self._sources)) / Add(*(1 / r for _, r, _ in self._sources))
            peaks = dict.fromkeys([together, *(each.voltage for each in self._sources)])
            voltages += [m.let(f"peak{number}", maximum(each / 2, 0)) for number, each in enumerate(peaks)]
        self._powers = {
            v: m.let(f"busPower{number}", v * self._spare_at(v)) for number, v in enumerate(voltages)
        }
        self.most_given = m.let("mostGiven", maximum(*self._powers.values(), 0))
        self.most_taken = -minimum(*(self._powers[knees[1]] for knees in self._knees if knees), 0)

    def voltage_under(self, power: Expr) -> Expr:
        """On the straight piece above the highest of those voltages at which the sources give enough."""
        m = self._m
        power = m.let("busPower", minimum(power, self.most_given))
        enough = (select(given >= power, voltage, 0) for voltage, given in self._powers.items())
        start = m.let("busStart", maximum(*enough, minimum(*self._powers)))
        slopes = (
            select((knees[0] <= start) & (start < knees[1]), 1 / each.resistance, 0)
            if knees
            else 1 / each.resistance
            for each, knees in zip(self._sources, self._knees, strict=True)
        )
        slope = m.let("busConductance", Add(*slopes))
        shorted = m.let("busShorted", self._spare_at(start) + slope * start)  # A; the piece's current at 0 V
        root = (shorted + sqrt(maximum(shorted**2 - 4 * slope * power, 0))) / (2 * maximum(slope, TINY))
        at_limits = select(shorted < 0, power / minimum(shorted, -TINY), S.Zero)
        return maximum(select(slope > 0, root, minimum(at_limits, maximum(*self._powers))), start)

    def _spare_at(self, voltage: Expr) -> Expr:
        return Add(*(each.current_at(voltage) for each in self._sources)) - self._fixed
