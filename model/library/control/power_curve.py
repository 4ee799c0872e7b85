"""Where on their full-throttle curve the power units are best kept."""

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, minimum, select
from halfshaft.model.library.control.power_units import PowerUnits

#: The ratio between the speeds at which the power is sampled.
GRID = 1.1
_SAMPLES = 8  # reach down to half of the top speed
_TIE = 0.999  # a taller gear that pulls no harder than this, as at a motor's constant power, gains nothing


class PowerCurve:
    """Sampled from the speed `latest` downwards, for steps between gears of up to `widest` samples."""

    def __init__(self, m: Equations, units: PowerUnits, latest: Expr, widest: int) -> None:
        self._m = m
        self._speeds = [m.let(f"sampleSpeed{k}", latest / GRID**k) for k in range(_SAMPLES + widest)]
        self._powers = [
            m.let(f"samplePower{k}", at * units.full_torque_at(at)) for k, at in enumerate(self._speeds)
        ]

    def crossing(self, apart: int, least_torque: float = 0) -> Expr:
        """The highest speed at which a gear pulls as hard as one that is so many samples taller.

        There the power units also give `least_torque` of what they will give in that gear.
        """
        share = max(_TIE, least_torque * GRID**apart)
        speeds, leads = (
            self._speeds,
            [self._powers[k] - share * self._powers[k + apart] for k in range(_SAMPLES)],
        )
        speed = speeds[_SAMPLES - 1]
        for k in reversed(range(_SAMPLES - 1)):
            along = leads[k] / minimum(leads[k] - leads[k + 1], -TINY)
            speed = select(leads[k + 1] > 0, speeds[k] + (speeds[k + 1] - speeds[k]) * along, speed)
        return self._m.let(f"crossing{apart}at{least_torque:.0%}", select(leads[0] > 0, speeds[0], speed))
