"""What the occupants feel of a shift."""

from dataclasses import dataclass

import numpy as np

from halfshaft.validation.analysis.rows import mean_rate
from halfshaft.validation.running.runs.results import Column, Results

CONTROLS = ("Throttle", "Brake", "Handbrake", "ClutchPedal", "Grade")
BEFORE, SETTLING, AFTER = 0.05, 0.05, 0.1  # s: the windows around a shift in which its pull is taken
PULLING = 0.3  # m/s²; a share of less than this says nothing
_SMOOTHING, _JERK_WINDOW = 0.01, 0.05  # s
_STEADY = {"Grade": 0.003}  # rad
_STEADY_PEDAL = 0.02


@dataclass(frozen=True)
class Pull:
    """The acceleration in the direction of travel, m/s²."""

    before: float
    lowest: float
    highest: float
    after: float
    jerk: float  # the largest, m/s³
    #: Whether the pedals and the grade stayed as they were, so that all of this is the shift's doing.
    steady: bool
    #: Whether nothing but more throttle came meanwhile.
    pressing: bool

    @property
    def pulls(self) -> bool:
        return self.steady and min(self.before, self.after) > PULLING

    @property
    def dip(self) -> float | None:
        """The lowest, over the lower of the values before and after."""
        return self.lowest / min(self.before, self.after) if self.pulls else None

    @property
    def surge(self) -> float | None:
        """The highest, over the higher of them."""
        return self.highest / max(self.before, self.after) if self.pulls else None


def acceleration(results: Results) -> Column:
    return mean_rate(results.time, results["Speed"], _SMOOTHING)


def pull_of(around: Results, start: float, end: float) -> Pull | None:
    """`around` reaches from before the shift to after it, and stops short of the next."""
    if "Speed" not in around:
        return None
    time, speed = around.time, around["Speed"]
    forwards = 1 if speed[0] >= 0 else -1

    def mean(begin: float, finish: float) -> float:
        begin = max(begin, time[0])
        gained = np.diff(np.interp([begin, finish], time, speed))[0]
        return float(forwards * gained / (finish - begin))

    rates = forwards * acceleration(around)
    last = min(end + SETTLING + AFTER, time[-1])
    during = (time > start) & (time <= last)
    before = mean(start - BEFORE, start) if start > time[0] else float(rates[0])
    earlier = np.interp(time - _JERK_WINDOW, time, rates)
    changes = {name: around[name][time <= last] for name in CONTROLS if name in around}
    still = {name: np.ptp(values) <= _STEADY.get(name, _STEADY_PEDAL) for name, values in changes.items()}
    throttle = changes.get("Throttle", np.zeros(1))
    lifted = (np.maximum.accumulate(throttle) - throttle).max() > _STEADY_PEDAL
    return Pull(
        before=before,
        lowest=float(rates[during].min()),
        highest=float(rates[during].max()),
        after=mean(max(last - AFTER, min(end, last - _SMOOTHING)), last),
        jerk=float(np.abs(rates - earlier)[during].max() / _JERK_WINDOW),
        steady=all(still.values()),
        pressing=bool(throttle[-1] > 0 and not lifted and all((still | {"Throttle": True}).values())),
    )
