"""How well a vehicle followed a cycle, and where it did not."""

from dataclasses import dataclass

import numpy as np

from halfshaft.validation.cycles.cycle import KMH, Cycle
from halfshaft.validation.running.runs.results import Column, Results

MOST_RMS_ERROR = 1.3 * KMH
_RESPITE = 5.0  # s back in the band, after which the next miss counts as another
_BRIEF = 2.0  # s; EPA allows a shorter excursion, and a speed too low at full power
_MOVING = 0.5  # m/s
_STALLED = 5.0  # s below that; even a laden truck is quicker off the mark
_FLOORED = 0.98  # of a pedal's travel


@dataclass(frozen=True)
class Miss:
    """A stretch outside the band."""

    start: float  # s
    end: float
    worst_time: float  # when it was farthest from the target
    target: float  # m/s, then
    speed: float
    at_limit: bool  # the pedal that would help was on the floor for most of the stretch
    is_allowed: bool  # by the cycle's rule

    def __str__(self) -> str:
        is_slow = self.speed < self.target
        pedal = (", at full throttle" if is_slow else ", on full brakes") if self.at_limit else ""
        gap = f"{abs(self.speed - self.target) / KMH:.1f} km/h too {'slow' if is_slow else 'fast'}"
        then = f"{self.speed / KMH:.1f} for {self.target / KMH:.1f} km/h at {self.worst_time:.1f} s"
        return f"{self.start:.1f} to {self.end:.1f} s: up to {gap} ({then}){pedal}"


@dataclass(frozen=True)
class Tracking:
    rms_error: float  # m/s
    seconds_outside: float
    distance_asked: float  # m
    misses: tuple[Miss, ...]

    def worst(self, count: int) -> list[Miss]:
        """In the order of time."""
        by_size = sorted(self.misses, key=lambda miss: -abs(miss.speed - miss.target))
        return sorted(by_size[:count], key=lambda miss: miss.start)


def _is_floored(results: Results, pedal: str, rows: Column) -> bool:
    """For most of these rows, since a shift lifts the foot."""
    return pedal in results and bool(np.median(results[pedal][rows]) > _FLOORED)


def _gives_its_all(results: Results, rows: Column) -> bool:
    """A vehicle that has stalled is at full throttle too."""
    stands = results["Speed"][rows] <= _MOVING
    stood = np.diff(results.time[rows]) @ stands[1:]
    return _is_floored(results, "Throttle", rows) and bool(not stands[-1] and stood < _STALLED)


def tracking(cycle: Cycle, results: Results) -> Tracking:
    time, speed = results.time, results["Speed"]
    target = cycle.speed_at(time)
    error, lengths = speed - target, np.diff(time, prepend=time[0])
    far = np.flatnonzero(np.abs(error) > cycle.tolerance)  # the band is at least this wide
    low, high = cycle.band(time[far])
    outside = far[(speed[far] < low) | (speed[far] > high)]
    misses = []
    for rows in (
        np.split(outside, np.flatnonzero(np.diff(time[outside]) > _RESPITE) + 1) if outside.size else ()
    ):
        worst = rows[np.abs(error[rows]).argmax()]
        at_limit = _is_floored(results, "Throttle" if error[worst] < 0 else "Brake", rows)
        excursions = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        is_allowed = cycle.is_epas and all(
            lengths[each].sum() < _BRIEF - 1e-6 or (error[each[0]] < 0 and _gives_its_all(results, each))
            for each in excursions
        )
        span = time[rows[0]], time[rows[-1]]
        misses.append(Miss(*span, time[worst], target[worst], speed[worst], at_limit, is_allowed))
    return Tracking(
        float(np.sqrt(error**2 @ lengths / time[-1])),
        float(lengths[outside].sum()),
        float((target[1:] + target[:-1]) @ lengths[1:] / 2),
        tuple(misses),
    )
