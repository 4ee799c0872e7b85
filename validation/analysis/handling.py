"""What a run that corners shows: its path, and how much steering a turn takes."""

import numpy as np

from halfshaft.model.base.constants import GRAVITY
from halfshaft.validation.analysis.rows import first, mean_rate, spans
from halfshaft.validation.running.runs.results import Column, Results

#: What a model has if it corners.
MOTIONS = ("Steer", "YawRate", "LateralAcceleration", "SideSlip", "X", "Y", "Heading")
#: Of g: past the scrub of a tight turn, and short of where tires leave their linear range.
LINEAR_RANGE = (0.1, 0.4)
_BRIEF = 0.1  # s; a slip that passes through 0, or a gear change, takes less
_STEADY, _STEADY_TIME = (
    0.03,
    1.0,
)  # m/s² and s. More moves enough load between the axles to change the gradient
_SAME_CIRCLE = 0.1  # of the curvature
_LEAST_SPREAD = 2  # between the lateral accelerations that a gradient is taken over


def turns(results: Results) -> bool:
    return all(name in results for name in MOTIONS) and bool(results["Heading"].any())


def turns_hard(results: Results, row: int) -> bool:
    lateral = results.get("LateralAcceleration")
    return lateral is not None and bool(abs(lateral[row]) > LINEAR_RANGE[1] * GRAVITY)


def path(results: Results) -> Column:
    """X + iY, in the car's axes at the moment when it is first steered."""
    row = max((first(results["Steer"] != 0) or 0) - 1, 0)
    places = (results["X"] + 1j * results["Y"])[row:]
    turned: Column = (places - places[0]) * np.exp(-1j * results["Heading"][row])
    return turned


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
