"""The constants that are fitted to certified petrol cars, by `tests/benchmarks/certified_cars.py`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    #: At no load, of an engine with 75 kW for each litre.
    indicated_efficiency: float = 0.481
    #: The efficiency falls with this power of the kW for each litre, as knock forces a lower compression.
    knock_exponent: float = 0.225
    #: Pa, the drag's mean effective pressure at rest.
    friction_pressure: float = 70e3
    #: W of combustion's work at idle, for each m² of the pistons: the drag, the accessories and heat to the walls.
    idle_power: float = 160e3
    #: The drag of a dual clutch's wet plates and pump, as a share of the engine's peak torque.
    clutch_drag: float = 0.008
    #: Share of extra fuel at 20 °C, for the mixture and to heat the catalyst.
    cold_fuel: float = 0.4


CERTIFIED = Calibration()
