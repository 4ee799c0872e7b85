"""A shift schedule that follows from the ratios and the power units' torque curve."""

from collections.abc import Sequence
from itertools import pairwise

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, TINY, Value, clamp, maximum, minimum, select
from halfshaft.model.library.control.power_curve import GRID, PowerCurve
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.control.shift.layout import Change
from halfshaft.model.library.control.speed_range import SpeedRange

_EARLIEST = 1.8  # bands above idle; however close the gears, a shift below this would only feel busy
_KICKDOWN = 0.85  # of the pedal; a gear that can cruise below this is kept
_ROOM = 0.2  # of first gear's range, which lasts about as long as a kickdown; a gear must outlast that
_TIP_IN_LAG = 0.1  # of the pedal; a tip-in takes the gear that a launch at so much less would be in
_RESERVE = 1.05  # the pull that a higher gear must have in hand, over what the present one gives
_LANDING = 1.07  # over its downshift point: where a higher gear must land at the pedal that it will need
# Samples: two steps between gears, 1.21 and 1.61, from which the others are interpolated.
_NARROW, _WIDE = 2, 5
_WIDEST = 1.5  # a wider step than so many times theirs is left at the same speed
# The torque phase leaves the wheels the present torque in the higher gear. So that is kept to a share of what
# follows: at the two steps in a low gear, and in a high one, where the air takes most of the pull.
_LEAST_TORQUE, _LEAST_TORQUE_AT_SPEED = (0.86, 0.74), (0.93, 0.93)
_LOW_GEAR, _HIGH_GEAR = 2.1, 1.6  # times the top gear's ratio; the one ends at about 100 km/h or later
_TRUCK_REDLINE = 3200 * RPM  # a slower engine is a truck's, which needs even its top gears to gain speed


class DerivedSchedule:
    """`latest` is the highest speed of the input at which the power units still give their full torque."""

    def __init__(
        self,
        m: Equations,
        ratios: Sequence[Expr],
        units: PowerUnits,
        speeds: SpeedRange,
        latest: Expr,
        margin: Value,
    ) -> None:
        self._ratios, self._units, self._speeds, self._margin = ratios, units, speeds, margin
        curve = PowerCurve(m, units, latest, _WIDE)
        shares = (_LEAST_TORQUE, _LEAST_TORQUE_AT_SPEED) if m.component.shifts_under_load else ((0, 0),)
        crossings = [list(map(curve.crossing, (_NARROW, _WIDE), least)) for least in shares]
        self._full, self._light = [], []
        for i, (low, high) in enumerate(pairwise(ratios), 1):
            width = (low / high - GRID**_NARROW) / (GRID**_WIDE - GRID**_NARROW)
            tall = clamp((_LOW_GEAR - low / ratios[-1]) / (_LOW_GEAR - _HIGH_GEAR)) if i > 1 else 0
            tall = select(speeds.top > _TRUCK_REDLINE * speeds.gearing, tall, 0)
            narrow, wide = (a + tall * (b - a) for a, b in zip(crossings[0], crossings[-1], strict=True))
            crossing = minimum(narrow + (wide - narrow) * minimum(width, _WIDEST), latest)
            # A gear that is no taller than the last is never taken.
            self._full.append(m.let(f"fullUpshift{i}", select(high < low, crossing / low, 1 / TINY)))
            light = maximum(speeds.above_idle(_EARLIEST) / low, margin * speeds.lowest(0) / high)
            self._light.append(m.let(f"lightUpshift{i}", select(high < low, light, 1 / TINY)))
        # A car gains speed in inverse proportion to it, so the room that a kickdown needs shrinks from gear to gear.
        first = minimum(*self._full)
        self._kickdown = [
            m.let(f"kickdown{i}", full / margin - _ROOM * first**2 / full)
            for i, full in enumerate(self._full, 1)
        ]

    def up(self, change: Change, pedal: Value) -> Expr:
        """It rises with the pedal's cube, so that the first half of the travel saves fuel."""
        light, full = change(self._light), change(self._full)
        return minimum(
            maximum(light + pedal**3 * (full - light), self._margin * self.down(change, pedal)), full
        )

    def down(self, change: Change, pedal: Value) -> Expr:
        """Where the engine would lug, and towards the floor where the lower gear has room to pull."""
        kickdown = change(self._kickdown)
        lugging = self._speeds.lowest(pedal) * change([1 / ratio for ratio in self._ratios[1:]])
        urge = clamp((pedal - _KICKDOWN) / (1 - _KICKDOWN))
        return minimum(lugging + urge * (kickdown - lugging), kickdown)

    def tip_in(self, change: Change, pedal: Value) -> Expr:
        """The downshift point for a driver who has just asked for more, and is no longer cruising."""
        return maximum(self.down(change, pedal), self.up(change, pedal - _TIP_IN_LAG) / self._margin)

    def has_reserve(self, change: Change, pedal: Expr, speed: Expr) -> Expr:
        """Whether the higher gear can give the present pull, at a pedal that does not shift it down again."""
        low, high = change(self._ratios[:-1]), change(self._ratios[1:])
        pull, most = (ratio * self._units.full_torque_at(ratio * speed) for ratio in (low, high))
        drag = self._units.drag_torque
        pull = pedal * (pull + low * drag) - low * drag
        needed = _RESERVE * (pull + high * drag) / maximum(most + high * drag, TINY)
        return (needed < 1) & (speed > _LANDING * self.down(change, needed))
