"""The headline figures of a run. Each is None where the run does not show it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis import handling
from halfshaft.validation.analysis.rows import first, shift_rows
from halfshaft.validation.analysis.shifts import Shift, shift_variables, shifts
from halfshaft.validation.running.runs.results import Column, Results

KMH = 1 / 3.6  # m/s
ZERO_CELSIUS = 273.15  # K
STOPPED = 0.05  # m/s; a slower car counts as stopped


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


def stands_still(results: Results, manifest: Manifest) -> bool:
    """Whether nothing turns, travels, or gains or loses energy."""
    speeds = [results[name] for name in ("Speed", *manifest.shafts.values()) if name in results]
    stores = [results[name] for name in manifest.account.stored.values() if name in results]
    return not any(speed.any() for speed in speeds) and not any(np.ptp(store) for store in stores)


def shift_count(results: Results) -> float | None:
    """A change by way of neutral is one shift."""
    gears = results["Gear"][results["Gear"] != 0] if "Gear" in results else np.zeros(0)
    return len(shift_rows(gears)) if len(gears) else None


def slip_energy(results: Results, manifest: Manifest) -> float | None:
    """What the launch clutches and converters turned into heat, J."""
    losses = [results[name] for name in _losses(manifest) if name in results]
    return float(sum(loss[-1] - loss[0] for loss in losses)) if losses else None


def _losses(manifest: Manifest) -> list[str]:
    return [loss for name in manifest.couplings if (loss := manifest.frictions[name].loss)]


def shift_figures(shift: Shift) -> dict[str, float | None]:
    """In the units of `METRICS`."""
    pull, dip, surge = shift.pull, shift.dip, shift.surge
    return {
        "shiftTime": shift.finished - shift.time if shift.complete else None,
        "shiftDip": None if dip is None else 100 * dip,
        "shiftSurge": None if surge is None else 100 * surge,
        "shiftJerk": pull.jerk if pull and (pull.steady or pull.pressing) else None,
        "shiftFlare": None if shift.flare is None else shift.flare / RPM,
        "shiftTieUp": shift.tie_up.torque if shift.tie_up else None,
        "shiftEnergy": shift.slip_energy,
    }


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    decimals: int

    def text(self, value: float) -> str:
        return f"{value:z.{self.decimals}f} {self.unit}".rstrip()


METRICS = {
    "timeTo100": Metric("0-100 km/h", "s", 2),
    "highestSpeed": Metric("highest speed", "km/h", 1),
    "brakingSpeed": Metric("braking from", "km/h", 1),
    "stoppingDistance": Metric("stopping distance", "m", 2),
    "shiftCount": Metric("shifts", "", 0),
    "slipEnergy": Metric("slip energy", "J", 0),
    # Of a run that corners.
    "lastYawRate": Metric("last yaw rate", "rad/s", 3),
    "lateralAcceleration": Metric("highest lateral", "m/s²", 2),
    "sideSlipDeg": Metric("largest side slip", "deg", 1),
    "understeerGradientDeg": Metric("understeer gradient", "deg/g", 2),
    # Each of these is that of the shift in which it is worst.
    "shiftTime": Metric("longest shift", "s", 2),
    "shiftDip": Metric("deepest dip, to", "%", 0),
    "shiftSurge": Metric("highest surge, to", "%", 0),
    "shiftJerk": Metric("hardest shift's jerk", "m/s³", 1),
    "shiftFlare": Metric("largest flare", "rpm", 0),
    "shiftTieUp": Metric("largest tie-up", "N·m", 0),
    "shiftEnergy": Metric("hottest shift", "J", 0),
}


def as_text(values: Mapping[str, float]) -> dict[str, str]:
    """By label, without those that are 0."""
    return {METRICS[name].label: METRICS[name].text(value) for name, value in values.items() if value}


def needed(manifest: Manifest, *, with_shifts: bool = False) -> list[str]:
    """The variables that `measure` reads, for a run that records nothing else. The FMU may lack some."""
    names = ["Throttle", "Brake", "Speed", "Distance", "Gear", *_losses(manifest)]
    names += handling.MOTIONS if manifest.cornering else ()
    return list(dict.fromkeys(names + (shift_variables(manifest) if with_shifts else [])))


def measure(results: Results, manifest: Manifest, *, with_shifts: bool = False) -> dict[str, float]:
    """Every metric that the run shows. Those of its shifts need rows no more than about 10 ms apart."""
    values = {
        "timeTo100": time_to_speed(results),
        "highestSpeed": highest_speed(results),
        "brakingSpeed": braking_speed(results),
        "stoppingDistance": stopping_distance(results),
        "shiftCount": shift_count(results),
        "slipEnergy": slip_energy(results, manifest),
        **handling.figures(results),
    }
    found = {name: value for name, value in values.items() if value is not None}
    found |= worst_of(shifts(results, manifest) if with_shifts and shift_variables(manifest) else [])
    return {name: found[name] for name in METRICS if name in found}


def worst_of(measured: Iterable[Shift]) -> dict[str, float]:
    """Each of the shifts' figures."""
    found: dict[str, float] = {}
    for shift in measured:
        for name, value in shift_figures(shift).items():
            if value is not None:
                found[name] = (min if name == "shiftDip" else max)(value, found.get(name, value))
    return {name: found[name] for name in METRICS if name in found}
