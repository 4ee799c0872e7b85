"""The headline figures of a run. Each is None where the run does not show it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from halfshaft.validation.running.results import Column, Results

KMH = 1 / 3.6  # m/s
STOPPED = 0.05  # m/s; a slower car counts as stopped


def first(condition: Column, start: int = 0) -> int | None:
    """The first row from `start` on in which the condition holds."""
    rows = np.flatnonzero(condition[start:])
    return start + int(rows[0]) if len(rows) else None


def time_to_speed(results: Results, speed: float = 100 * KMH) -> float | None:
    """From rest and the first touch of the throttle, interpolated between rows."""
    if "Speed" not in results or "Throttle" not in results:
        return None
    speeds = results["Speed"]
    pressed = first(results["Throttle"] > 0, 1)
    if pressed is None or abs(speeds[pressed - 1]) > STOPPED:
        return None
    if (row := first(speeds >= speed, pressed)) is None:
        return None
    around = slice(row - 1, row + 1)
    return float(np.interp(speed, speeds[around], results.time[around]) - results.time[pressed - 1])


def asked_speed(results: Results) -> Column:
    """The speed in the direction of the last gear chosen: below 0 while the car rolls the wrong way."""
    gear = results["Gear"] if "Gear" in results else np.zeros(1)
    if gear.min() >= 0:
        return results["Speed"]
    chosen = np.maximum.accumulate(np.where(gear != 0, np.arange(len(gear)), 0))
    return np.where(gear[chosen] < 0, -results["Speed"], results["Speed"])


def last_stop(results: Results) -> tuple[int, int] | None:
    """The rows in which the last braking to rest begins and ends, unless the car was rolling the wrong way."""
    if "Speed" not in results or "Brake" not in results:
        return None
    moving, braking = np.abs(results["Speed"]) > STOPPED, results["Brake"] > 0
    ends = np.flatnonzero(moving[:-1] & ~moving[1:] & braking[1:]) + 1
    if not len(ends):
        return None
    released = np.flatnonzero(~braking[: ends[-1]])
    begin = int(released[-1]) if len(released) else 0
    return (begin, int(ends[-1])) if asked_speed(results)[begin] > 0 else None


def stopping_distance(results: Results) -> float | None:
    stop = last_stop(results)
    return None if stop is None else abs(float(results["Distance"][stop[1]] - results["Distance"][stop[0]]))


def braking_speed(results: Results) -> float | None:
    """The speed that `stopping_distance` is from, km/h."""
    stop = last_stop(results)
    return None if stop is None else abs(float(results["Speed"][stop[0]])) / KMH


def highest_speed(results: Results) -> float | None:
    return max(0.0, float(asked_speed(results).max())) / KMH if "Speed" in results else None


def stands_still(results: Results) -> bool:
    return not any(speed.any() for speed in results.ending(".speed").values())


def shift_rows(gear: Column) -> Column:
    """The first row of each change from one gear to another. Entering or leaving neutral is none."""
    return np.flatnonzero((gear[1:] != gear[:-1]) & (gear[1:] != 0) & (gear[:-1] != 0)) + 1


def shift_count(results: Results) -> float | None:
    """A change by way of neutral is one shift."""
    gears = results["Gear"][results["Gear"] != 0] if "Gear" in results else np.zeros(0)
    return len(shift_rows(gears)) if len(gears) else None


def slip_energy(results: Results, couplings: Iterable[str]) -> float | None:
    """What these clutches and converters turned into heat, J."""
    losses = [results[f"{name}.lossEnergy"] for name in couplings if f"{name}.lossEnergy" in results]
    return float(sum(loss[-1] - loss[0] for loss in losses)) if losses else None


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    decimals: int
    measure: Callable[[Results, list[str]], float | None]

    def text(self, value: float) -> str:
        return f"{value:.{self.decimals}f} {self.unit}".rstrip()


METRICS = {
    "timeTo100": Metric("0-100 km/h", "s", 2, lambda results, _: time_to_speed(results)),
    "highestSpeed": Metric("highest speed", "km/h", 1, lambda results, _: highest_speed(results)),
    "brakingSpeed": Metric("braking from", "km/h", 1, lambda results, _: braking_speed(results)),
    "stoppingDistance": Metric("stopping distance", "m", 2, lambda results, _: stopping_distance(results)),
    "shiftCount": Metric("shifts", "", 0, lambda results, _: shift_count(results)),
    "slipEnergy": Metric("slip energy", "J", 0, slip_energy),
}


def as_text(values: Mapping[str, float]) -> dict[str, str]:
    """By label, without those that are 0."""
    return {METRICS[name].label: METRICS[name].text(value) for name, value in values.items() if value}


def needed(couplings: Iterable[str]) -> list[str]:
    """The variables that `measure` reads, for a run that records nothing else."""
    return ["Throttle", "Brake", "Speed", "Distance", "Gear", *(f"{name}.lossEnergy" for name in couplings)]


def measure(results: Results, couplings: list[str]) -> dict[str, float]:
    """Every metric that the run shows. `couplings` is `Parts.couplings`."""
    values = {name: metric.measure(results, couplings) for name, metric in METRICS.items()}
    return {name: value for name, value in values.items() if value is not None}
