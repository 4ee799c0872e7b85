"""The speeds between which a transmission keeps its power unit, when it is left to choose."""

from dataclasses import dataclass

from sympy import Expr

from halfshaft.model.language.functions import RPM, Value, clamp, minimum, select

#: Of the pedal. Up to here a transmission aims for the least fuel, and beyond it more and more for power.
HEAVY_PEDAL = 0.8
USUAL_REDLINE = 6500 * RPM  # where no power unit tells its own

_MOTOR_FLOOR = 0.1  # of its top speed, in place of idle; a slower motor wastes more in its windings
_BAND = 400 * RPM  # above idle, for a petrol engine to pull smoothly under a light load,
_BAND_SHARES = (
    0.07,
    0.2,
)  # of the range from idle to redline; but more for a racing engine and less for a truck's
_COASTING = 0.75  # bands above idle, at a closed throttle; the full load takes one band more


@dataclass(frozen=True)
class SpeedRange:
    """All are speeds of the transmission's input, which turns at `gearing` times the unit's. A motor's `idle` is 0."""

    idle: Expr
    top: Expr
    gearing: Expr

    def above_idle(self, bands: Value) -> Expr:
        floor = select(self.idle > 0, self.idle, _MOTOR_FLOOR * self.top)
        band = clamp(_BAND * abs(self.gearing), *(share * (self.top - floor) for share in _BAND_SHARES))
        return floor + band * bands

    def lowest(self, pedal: Value) -> Expr:
        """Below this an engine lugs."""
        return self.above_idle(_COASTING + minimum(pedal / HEAVY_PEDAL, 1) ** 2)
