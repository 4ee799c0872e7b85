"""The shift points of the vehicleController section, as a gearbox's schedule."""

from itertools import pairwise
from typing import Any

import numpy as np

from halfshaft.model.description.readers.beamng.curves import Curve
from halfshaft.model.description.readers.beamng.draft import Draft

#: The game's key for each of ours.
SHIFT_POINTS = {
    "shiftUpRpm": "highShiftUpRPM",
    "shiftDownRpm": "highShiftDownRPM",
    "lightShiftUpRpm": "lowShiftUpRPM",
    "lightShiftDownRpm": "lowShiftDownRPM",
}
_DEFAULTS = {
    "shiftUpRpm": 5000.0,
    "shiftDownRpm": 3500.0,
    "lightShiftUpRpm": 2500.0,
    "lightShiftDownRpm": 2000.0,
}
#: Of the top speed. A gearbox that waited for more would sit on the limiter, or in a motor's fade.
_LATEST_UPSHIFT = {"engine": 0.97, "motor": 0.94}


def schedule(draft: Draft, gears: list[float], positions: list[int]) -> dict[str, Any]:
    """`positions` are those of the forward gears in gearRatios, with which the game's lists line up."""
    controller, drive = draft.controller, draft.drive
    latest = round(_LATEST_UPSHIFT["engine" if drive.idle_rpm else "motor"] * drive.top_rpm)
    points: dict[str, list[float]] = {}
    if drive.curve and controller.get("calculateOptimalLoadShiftPoints") is True and min(gears) > 0:
        points = _optimal_points(drive.curve, gears, latest, controller.number("shiftDownRPMOffsetCoef", 1.3))
        draft.report.estimated.append("full-throttle shift points, from the torque curve")
    for key, theirs in SHIFT_POINTS.items():
        if key not in points:
            draft.note_default(controller, theirs, _DEFAULTS[key])
            stated = controller.numbers(theirs, [_DEFAULTS[key]])
            points[key] = [stated[min(position, len(stated) - 1)] for position in positions]
    # Authors fill the entries that the game never reads with anything: up from top gear, down from first.
    points = {key: rpms[:-1] if "Up" in key else [rpms[1], *rpms[1:]] for key, rpms in points.items()}
    for key in ("shiftUpRpm", "lightShiftUpRpm"):
        if drive.curve and max(points[key]) >= drive.top_rpm:
            draft.report.estimated.append(f"upshifts that lay past the limiter are moved to {latest} rpm")
            points[key] = [latest if rpm >= drive.top_rpm else rpm for rpm in points[key]]
    shortened = {key: rpms[:1] if len(set(rpms)) == 1 else rpms for key, rpms in points.items()}
    return {"shiftHold": controller.number("transmissionGearChangeDelay", 0.5), **shortened}


def _optimal_points(curve: Curve, gears: list[float], latest: int, offset: float) -> dict[str, list[float]]:
    """Up where the next gear pulls harder; down where the lower gear would land `offset` short of that."""
    torque, up, down = curve.samples[: latest + 1], [], [0.0]
    rpm = np.arange(len(torque))
    for low, high in pairwise(gears):
        still_better = rpm[low * torque > high * np.interp(rpm * high / low, rpm, torque)]
        up.append(float(still_better.max()) if high < low and still_better.size else float(latest))
        down.append(float(round(up[-1] * min(high / low, 1) / max(offset, 1))))
    return {"shiftUpRpm": [*up, up[-1]], "shiftDownRpm": down}
