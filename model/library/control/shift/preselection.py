"""A dual-clutch box has the odd gears on one shaft, and the even ones and reverse on the other.

While one shaft drives, the other's synchronisers select the gear that is likely to come next.
"""

from sympy import Expr

from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import floor, maximum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.control.sensing import memo, smoothed

KEY = Number("preselectTime", 0.15, "For the idle shaft to change gear; a shift may wait for it", "s", NON_NEGATIVE, tunable=True)  # fmt: skip

_TREND_LAG = 0.5  # s; keeps shuffle and the last shift out of the trend of the output's speed
_STEADY = 0.005  # of that speed per s; a car that gains or loses less keeps the gear that it has preselected


def on_other_shafts(low: int, high: int) -> bool:
    """Of two forward gears. Only those can follow each other from clutch to clutch."""
    return (high - low) % 2 == 1


def is_odd(gear: Expr) -> Expr:
    return (gear > 0) & (gear != 2 * floor(gear / 2))


class Preselection:
    """Needs `KEY`, and a call of `finish`."""

    def __init__(self, m: Equations, count: int) -> None:
        self._m, self._count = m, count
        self._other = m.state("otherGear", kind="mode")
        self._time_left, self._wait = memo(m, "selectingFor"), memo(m, "shiftWait")
        #: What the present shift waits for its gear's synchroniser, s.
        self.wait = self._wait.before
        #: The gear on the other shaft, before the substep and after it: 0 while its synchronisers are at work.
        self.other = select(self._time_left.before > 0, 0, self._other.before)
        self.other_after = select(self._time_left.after > 0, 0, self._other.after)

    def finish(self, held: Expr, taken: Expr, shifting: Expr) -> None:
        """`held` is the gear with which the substep starts, and `taken` the one with which it ends."""
        m, other, time_left, starts = self._m, self._other, self._time_left, held != taken
        likely = other.initial = m.let("likelyGear", self._likely(held))
        left = select((taken != 0) & (is_odd(held) != is_odd(taken)), held, 0)
        other.update = select(starts, left, select(shifting, other.before, likely))
        running = select(other.after == other.before, maximum(time_left.before - m.step, 0), m[KEY.key])
        time_left.update = select(starts, 0, running)
        wait = select(taken == other.before, time_left.before, m[KEY.key])
        self._wait.update = select(starts, select(held > 0, wait, 0), select(shifting, self.wait, 0))

    def _likely(self, gear: Expr) -> Expr:
        """The next higher while the car gains speed, and the next lower while it slows. In reverse it is first."""
        m, speed = self._m, self._m.speed("output")
        gain = (speed - smoothed(m, "trendSpeed", speed, _TREND_LAG, speed).before) / _TREND_LAG
        slows = m.state("slows", kind="mode")
        slows.update = select(abs(gain) > _STEADY * abs(speed), gain < 0, slows.before)
        goes_down = (gear >= self._count) | (slows.before & (gear > 1))
        return select(gear > 0, select(goes_down, gear - 1, gear + 1), -gear)
