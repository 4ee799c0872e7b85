"""Measures shifts and lock-ups from the body's acceleration alone, apart from the product's own analysis."""

from typing import NamedTuple

import numpy as np

from tests.shifting.cars import box_of, car, drive

PULLING = 0.3  # m/s²


class Event(NamedTuple):
    name: str
    lasts: float
    before: float
    lowest: float
    highest: float
    after: float

    @property
    def dip(self):
        return self.lowest / min(self.before, self.after)

    @property
    def surge(self):
        return self.highest / max(self.before, self.after)

    @property
    def hole(self):
        """How far below the lesser of 0 and its value before, m/s²."""
        return min(0, self.before) - self.lowest


def _events(run, starts, is_over, name):
    time, acceleration = run["time"], run["body.acceleration"]
    for row in starts:
        end = row + np.argmax(is_over[row:])
        early, late = np.searchsorted(time, [time[row] - 0.02, time[end] + 0.25])
        if end > row and late < len(time):
            during = acceleration[early:late]
            yield Event(name(row), time[end] - time[row], during[0], during.min(), during.max(), during[-1])


def shifts(run, box):
    gear = run["Gear"].astype(int)
    starts = np.flatnonzero(np.diff(gear)) + 1
    return list(_events(run, starts, run[f"{box}.phase"] == 0, lambda row: f"{gear[row - 1]}-{gear[row]}"))


def lock_ups(run):
    starts = np.flatnonzero(np.diff((run["converter.capacity"] > 0) * 1) > 0) + 1
    return list(_events(run, starts, np.abs(run["converter.slip"]) < 1e-6, lambda row: "lock-up"))


def pulling_away(name, pedal, step=0.001, start=None, duration=40):
    """The upshifts and lock-ups that are judged, at a steady pedal from rest."""
    box, locks = box_of(name), name != "dual"
    record = [f"{box}.phase", *(["converter.capacity", "converter.slip"] if locks else [])]
    run = drive(car(name), duration, {"Throttle": pedal}, start, record, step)
    assert np.diff(run["Gear"]).min() >= 0
    found = shifts(run, box) + (lock_ups(run) if locks else [])
    return [event for event in found if min(event.before, event.after) > PULLING]


def kickdown(name, gear, speed, pedal, to=None, step=0.001, start=None):
    """The shifts that follow flooring it after 3 s at `pedal`. `to` asks for a gear by hand."""
    box = box_of(name)
    inputs = {
        "Throttle": {0: pedal, 3: 1},
        "Selector": {0: 3, 3: 3 if to else 0},
        "GearRequest": {0: gear, 3: to or 0},
    }
    start = {"InitialGear": gear, "InitialSpeed": speed, **(start or {})}
    return shifts(drive(car(name), 5.5, inputs, start, [f"{box}.phase"], step), box)
