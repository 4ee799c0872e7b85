"""The driver's one law, for the pedals, the lever and the clutch.

The `driver` component builds it into an FMU, and a scenario works it out in numbers for an FMU that has no
driver. So it keeps no state, and takes `select` and its kin from `f`: the language's functions, or `NUMBERS`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

Value = Any  # an expression or a float

NUMBERS = SimpleNamespace(
    select=lambda condition, chosen, otherwise: chosen if condition else otherwise,
    clamp=lambda value, low=0.0, high=1.0: min(high, max(low, value)),
    pick=lambda index, choices, first: choices[index - first] if 0 <= index - first < len(choices) else 0.0,
    minimum=min,
    maximum=max,
)

#: The defaults of the component's keys.
CORRECTION_TIME, LEARNING_TIME, UPSHIFT_LANDING = 0.8, 0.7, 0.11

# What the driver expects of a pedal, m/s² for its whole travel. The learning makes up for the rest.
BRAKING = 9
_MOVING_OFF, _WALKING = 3, 1  # the throttle's at rest, which counts up to about this speed, m/s
_LEAST_PULL, _MOST_PULL = 0.2, 8
_USUAL_POWER, _FULL_POWER_SPEED = 70, 15  # W/kg from this many m/s on, where the power is not known

_PAUSE = 1.5  # s from one shift to the next
PATIENCE = 3  # s after a shift in which full throttle only makes up what that shift lost
_SPARE = 0.8  # an upshift must leave the throttle below this
_FLOORED = 0.97  # throttle above which a lower gear is wanted
_EAGERNESS = 0.25  # of the range from idle to redline: how much higher an upshift lands at full throttle
_HYSTERESIS = 0.7  # of upshiftLanding: the engine is not let below this
_TOP, _HIGHEST_LANDING = 0.95, 0.85  # of redline: the latest upshift, and where a downshift may land
_RACING = 0.6  # of redline: beyond this it no longer waits for the mark of an upshift
_MATCHING = 0.1  # of redline: the speed error over which the throttle closes in a shift
_LAUNCH_BAND = 0.15  # of the range from idle to redline, over which the clutch is let in
_MARGIN = 0.2  # of idle: the clutch is fully in once the gear asks this much more


def full_pull(f: Any, speed: Value, power: Value | None = None) -> Value:
    """About the acceleration that full throttle gives. `power` is in W/kg."""
    power = _USUAL_POWER * f.clamp(speed / _FULL_POWER_SPEED) if power is None else power
    usual = (power + _MOVING_OFF * _WALKING) / (f.maximum(speed, 0) + _WALKING)
    return f.clamp(usual, _LEAST_PULL, _MOST_PULL)


def pedals(f: Any, intention: Value, pull: Value) -> tuple[Value, Value, Value]:
    """The throttle and the brake for an acceleration, and how much of it they should give."""
    demand, brake = f.clamp(intention / pull), f.clamp(-intention / BRAKING)
    return demand, brake, pull * demand - BRAKING * brake


@dataclass(frozen=True)
class Habits:
    """Speeds are the power unit's, rad/s. `demand` is the throttle that the driver wants.

    `speeds` holds what each forward gear would ask of the unit, and `asked` what the present one does.
    """

    f: Any
    idle: Value
    redline: Value
    landing: Value = UPSHIFT_LANDING

    def cruising_gear(self, speeds: Sequence[Value]) -> Value:
        return 1 + sum(speed > self._above_idle(self.landing) for speed in speeds[1:])

    def next_gear(
        self, held: Value, speeds: Sequence[Value], demand: Value, since_shift: Value, marked: Value = 0
    ) -> Value:
        """The highest that keeps the engine pulling with some throttle to spare, up to a `marked` one."""
        f = self.f
        higher, present, lower = (f.pick(held, speeds, first) for first in range(3))
        lands = higher > self._above_idle(self.landing + _EAGERNESS * demand)
        eases = lands & (demand * present < _SPARE * higher)
        eases &= (marked < 1) | (held < marked) | (present > _RACING * self.redline)
        up = (held < len(speeds)) & (demand > 0) & (eases | (present > _TOP * self.redline))
        labours = (present < self._above_idle(_HYSTERESIS * self.landing)) & (demand > 0)
        kicks = (demand > _FLOORED) & (lower < _HIGHEST_LANDING * self.redline) & (since_shift >= PATIENCE)
        down = (held > 1) & (labours | kicks)
        stepped = f.select(since_shift < _PAUSE, held, f.select(up, held + 1, held - down))
        # Below idle the clutch is open, so the lever may skip gears and need not wait.
        return f.maximum(
            f.select(present < self.idle, f.minimum(self.cruising_gear(speeds), held), stepped), 1
        )

    def throttle(self, demand: Value, in_gear: Value, asked: Value, speed: Value) -> Value:
        """While a shift lasts, only enough to bring the power unit to the new gear's speed."""
        matching = self.f.select(demand > 0, self.f.clamp((asked - speed) / (_MATCHING * self.redline)), 0)
        return self.f.select(in_gear | (asked < self.idle), demand, matching)

    def clutch_pedal(self, demand: Value, asked: Value, speed: Value) -> Value:
        """Lets the clutch in as the engine's speed rises, and presses it before the engine would stall."""
        letting_in = self.f.clamp((speed - self.idle) / (_LAUNCH_BAND * (self.redline - self.idle)))
        is_slow = asked < self.idle * (1 + _MARGIN)
        return self.f.select(is_slow, self.f.select(demand > 0, 1 - letting_in, 1), 0)

    def _above_idle(self, share: Value) -> Value:
        return self.idle + share * (self.redline - self.idle)
