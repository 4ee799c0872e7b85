"""Gearboxes of every kind, and their shift points."""

from itertools import pairwise
from typing import Any

import numpy as np

from halfshaft.model.readers.beamng.devices import Device
from halfshaft.model.readers.beamng.draft import Draft, Drive, Ends, losses
from halfshaft.model.readers.beamng.syntax import printable

#: Our key, with the game's key and default.
_SHIFT_POINTS = {
    "shiftUpRpm": ("highShiftUpRPM", 5000.0),
    "shiftDownRpm": ("highShiftDownRPM", 3500.0),
    "lightShiftUpRpm": ("lowShiftUpRPM", 2500.0),
    "lightShiftDownRpm": ("lowShiftDownRPM", 2000.0),
}
#: Of the top speed. A gearbox that waited for more would sit on the limiter.
_LATEST_UPSHIFT = 0.97


def manual_gearbox(draft: Draft, box: Device) -> Ends:
    timing = {"shiftTime": draft.controller.number("transmissionShiftDelay", 0.2)}
    return _add(draft, box, "gearbox", mode="manual", **timing, inputInertia=0, outputInertia=0)


def automatic_gearbox(draft: Draft, box: Device) -> Ends:
    # The game passes a share of the torque throughout a shift. Ours opens for the rest of that time.
    time, share = box.number("gearChangeTime", 0.5), min(max(box.number("shiftEfficiency", 0.5), 0), 1)
    return _add(
        draft,
        box,
        "gearbox",
        mode="automatic",
        shiftTime=time * (1 - share),
        clutchEngageTime=time * share,
        engageTorque=2 * draft.drive.clutch_torque,
        parkTorque=box.number("parkLockTorque", 1000),
        inputInertia=0,
        outputInertia=0,
    )


def _add(draft: Draft, box: Device, kind: str, **values: Any) -> Ends:
    ratios = box.numbers("gearRatios")
    backwards = [-ratio for ratio in ratios if ratio < 0]
    # The first entry that is not negative is neutral, whatever its value.
    positions = [position for position, ratio in enumerate(ratios) if ratio >= 0][1:]
    if not positions:
        raise box.error(
            "gearRatios", "has no forward gear; list reverse, 0 and the gears, as in [-3, 0, 3, 2]"
        )
    if len(backwards) > 1:
        draft.report.not_modelled.append(f"all reverse gears of {printable(box.name)} but the first")
    gears = [ratios[position] for position in positions]
    schedule = _schedule(draft, gears, positions) if len(gears) > 1 else {}
    reverse = backwards[-1] if backwards else 0
    draft.add(box.name, kind, box, gears=gears, reverse=reverse, **values, **schedule, **losses(box))
    draft.point(box.name, "gears", box, "gearRatios")
    for key, (theirs, _) in _SHIFT_POINTS.items():
        if theirs in draft.controller:
            draft.point(box.name, key, draft.controller, theirs)
    return Ends(f"{box.name}.input", [f"{box.name}.output"])


def _schedule(draft: Draft, gears: list[float], positions: list[int]) -> dict[str, Any]:
    controller, drive = draft.controller, draft.drive
    points = {}
    for key, (theirs, default) in _SHIFT_POINTS.items():
        listed = controller.numbers(theirs, [default])
        points[key] = [listed[min(position, len(listed) - 1)] for position in positions]
    if drive.curve:
        latest = round(_LATEST_UPSHIFT * drive.top_rpm)
        if controller.get("calculateOptimalLoadShiftPoints") is True and min(gears) > 0:
            points |= _optimal_points(drive, gears, latest, controller.number("shiftDownRPMOffsetCoef", 1.3))
            draft.report.estimated.append("full-throttle shift points, from the torque curve")
        for key in ("shiftUpRpm", "lightShiftUpRpm"):
            if max(points[key][:-1]) >= drive.top_rpm:
                draft.report.estimated.append(f"upshifts that lay past the limiter are moved to {latest} rpm")
            points[key] = [latest if rpm >= drive.top_rpm else rpm for rpm in points[key]]
    # Authors fill the entries that the game never reads with anything: up from top gear, down from first.
    trimmed = {key: rpms[:-1] if "Up" in key else [rpms[1], *rpms[1:]] for key, rpms in points.items()}
    schedule = {key: rpms[:1] if len(set(rpms)) == 1 else rpms for key, rpms in trimmed.items()}
    return {"shiftHold": controller.number("transmissionGearChangeDelay", 0.5), **schedule}


def _optimal_points(drive: Drive, gears: list[float], latest: int, offset: float) -> dict[str, list[float]]:
    """Up where the next gear pulls harder; down where the lower gear would land `offset` short of that."""
    assert drive.curve is not None
    torque, up, down = drive.curve.samples[: latest + 1], [], [0.0]
    rpm = np.arange(len(torque))
    for low, high in pairwise(gears):
        still_better = rpm[low * torque > high * np.interp(rpm * high / low, rpm, torque)]
        up.append(float(still_better.max()) if high < low and still_better.size else float(latest))
        down.append(float(round(up[-1] * high / low / max(offset, 1))))
    return {"shiftUpRpm": [*up, up[-1]], "shiftDownRpm": down}
