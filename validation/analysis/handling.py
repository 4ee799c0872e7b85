"""What a run that corners shows: its path, and how much steering a turn takes."""

from collections import defaultdict

import numpy as np

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.rows import STUCK, first, mean_rate, spans
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Column, Results

#: What a model has if it corners.
MOTIONS = ("Steer", "YawRate", "LateralAcceleration", "SideSlip", "X", "Y", "Heading")
#: Of g: past the scrub of a tight turn, and short of where tires leave their linear range.
LINEAR_RANGE = (0.1, 0.4)
_BRIEF = 0.1  # s; a slip that passes through 0, or a gear change, takes less
# m/s² and s. More moves enough load between the axles to change the gradient.
_STEADY, _STEADY_TIME = 0.03, 1.0
_SAME_CIRCLE = 0.1  # of the curvature
_HELD = 1.0  # s for which the steering must stay put to count as held
_HOLDING = 0.99  # of its capacity, under which a lock cannot be slipping
_LEAST_SPREAD = 2  # between the lateral accelerations that a gradient is taken over


def turns(results: Results) -> bool:
    return all(name in results for name in MOTIONS) and bool(results["Heading"].any())


def turns_hard(results: Results, row: int) -> bool:
    lateral = results.get("LateralAcceleration")
    return lateral is not None and bool(abs(lateral[row]) > LINEAR_RANGE[1] * GRAVITY)


def path(results: Results) -> Column:
    """X + iY, in the car's axes at the moment when it is first steered, or else is let go from a circle."""
    row = _let_go(results) or max((first(results["Steer"] != 0) or 0) - 1, 0)
    places = (results["X"] + 1j * results["Y"])[row:]
    turned: Column = (places - places[0]) * np.exp(-1j * results["Heading"][row])
    return turned


def circle_left(results: Results) -> Column | None:
    """Where the car would have gone on the circle that it was let go from, in the axes of `path`."""
    if not (row := _let_go(results)):
        return None
    centre = _centre(results, row)
    travelled = np.cumsum(np.abs(np.diff(path(results), prepend=0)))
    places: Column = centre * (1 - np.exp(1j * np.sign(centre.imag) * travelled / abs(centre)))
    return places


def _let_go(results: Results) -> int:
    """The row from which the steering is held, if it kept the car on one circle until then; or 0."""
    row = int(np.flatnonzero(np.diff(results["Steer"], prepend=0)).max(initial=0))
    heading = results["Heading"][row]
    if results.time[-1] - results.time[row] < _HELD or abs(heading) < 1 or not results["YawRate"][row]:
        return 0
    places, centre = (results["X"] + 1j * results["Y"])[: row + 1], _centre(results, row)
    radii = np.abs(places - places[-1] - centre * np.exp(1j * heading))
    return row if np.ptp(radii) < 2 * _SAME_CIRCLE * abs(centre) else 0


def _centre(results: Results, row: int) -> complex:
    """Of the turn, in the car's axes."""
    velocity = results["Speed"][row] * (1 + 1j * np.tan(results["SideSlip"][row]))
    return complex(1j * velocity / results["YawRate"][row])


def sticks(results: Results, manifest: Manifest, name: str) -> Column:
    """In each row, whether a differential does. An elastic lock that only twists has not let go."""
    differential, element = manifest.differentials[name], manifest.frictions[name]
    mode = results[differential.mode].astype(int) if differential.mode else 0
    is_elastic = np.array(differential.types)[mode] == "locked"
    capacity = results[element.capacity]
    holds = is_elastic & (np.abs(results[element.torque]) < _HOLDING * capacity)
    rows: Column = holds | ((np.abs(results[element.slip]) < STUCK) & (capacity > 0))
    return rows


def wind_up(results: Results, fmu: Instance) -> float:
    """The mean torque that some axles spend on pushing against the others, N·m. The tires' positions tell the axles."""
    by_axle: dict[float, float] = defaultdict(float)
    for wheel in (each for each in fmu.manifest.wheels.values() if each.torque):
        tire = wheel.used_grip.rpartition(".")[0]
        by_axle[fmu.get(f"{tire}.position")] += float(results[wheel.torque].mean())
    return min(sum(max(sign * torque, 0) for torque in by_axle.values()) for sign in (1, -1))


def spells(results: Results, holds: Column) -> list[tuple[float, float]]:
    """From when to when a differential sticks, or slips, for long enough to count."""
    return [(start, end) for start, end in spans(results.time, holds) if end - start > _BRIEF]


def steady_rows(results: Results) -> Column:
    """Whether each is one of a steady turn in the linear range."""
    speed, yaw_rate = results["Speed"], results["YawRate"]
    lateral = np.abs(speed * yaw_rate) / GRAVITY
    rows: Column = (
        (lateral > LINEAR_RANGE[0]) & (np.maximum.accumulate(lateral) < LINEAR_RANGE[1]) & (speed > 0)
    )
    rows &= np.abs(mean_rate(results.time, speed, _STEADY_TIME)) < _STEADY
    rows &= np.abs(np.gradient(speed, results.time)) < _STEADY
    return rows


def understeer_gradient(results: Results) -> float | None:
    """Degrees per g, if the car goes round one circle at several steady speeds.

    Steer over the curvature is the wheelbase, plus the gradient times the speed squared.
    """
    speed, yaw_rate = results["Speed"], results["YawRate"]
    rows = steady_rows(results)
    if not rows.any():
        return None
    squared, curvature = speed[rows] ** 2, yaw_rate[rows] / speed[rows]
    is_circle = np.std(curvature) < _SAME_CIRCLE * abs(curvature.mean())
    if not is_circle or squared.max() < _LEAST_SPREAD * squared.min():
        return None
    return float(np.degrees(np.polyfit(squared, results["Steer"][rows] / curvature, 1)[0]) * GRAVITY)


def figures(results: Results) -> dict[str, float | None]:
    """In the units of `METRICS`."""
    if not turns(results):
        return {}
    return {
        "lastYawRate": float(results["YawRate"][-1]),
        "lateralAcceleration": float(np.abs(results["LateralAcceleration"]).max()),
        "sideSlipDeg": float(np.degrees(np.abs(results["SideSlip"]).max())),
        "understeerGradientDeg": understeer_gradient(results),
    }
