"""Gearboxes of every kind."""

from typing import Any

from halfshaft.model.description.readers.beamng.couplings import bite_rpm, capacity
from halfshaft.model.description.readers.beamng.devices import POWER_UNITS, Device
from halfshaft.model.description.readers.beamng.draft import TOKEN_INERTIA, Draft, Ends, losses, through
from halfshaft.model.description.readers.beamng.shift_points import SHIFT_POINTS, schedule
from halfshaft.model.description.readers.beamng.syntax import printable

#: The game's belt never slips. This many times a clutch's capacity outlasts any converter and boost.
_BELT_RESERVE = 10
#: How an automatic's gearChangeTime is shared out.
_SHIFT_PHASES = {"fillTime": 0.1, "shiftTime": 0.25, "inertiaTime": 0.65}
_QUICKEST_SHIFT = 0.05  # s; the game takes 0 too


def manual_gearbox(draft: Draft, box: Device) -> Ends:
    values: dict[str, Any] = {"shiftTime": draft.controller.number("transmissionShiftDelay", 0.2)}
    if box.type == "sequentialGearbox":
        values["sequential"] = True
    return _stepped(draft, box, "gearbox", "manual", values)


def automatic_gearbox(draft: Draft, box: Device) -> Ends:
    time = max(draft.number(box, "gearChangeTime", 0.5), _QUICKEST_SHIFT)
    values = {key: share * time for key, share in _SHIFT_PHASES.items()}
    values["engageTorque"] = 2 * draft.drive.clutch_torque
    if "shiftEfficiency" in box:
        draft.report.not_modelled.append("shiftEfficiency (the automatic shifts from clutch to clutch)")
    return _stepped(draft, box, "automaticGearbox", "automatic", values)


def dual_clutch_gearbox(draft: Draft, box: Device) -> Ends:
    values = {
        "maxTorque": capacity(draft, box),
        "clutchBiteRpm": bite_rpm(draft),
        "shiftTime": draft.controller.number("dctClutchTime", 0.05),
    }
    draft.point(box.name, box, maxTorque="lockTorque")
    return _stepped(draft, box, "dualClutchGearbox", "automatic", values)


def cvt(draft: Draft, box: Device) -> Ends:
    idle, top = draft.drive.idle_rpm, draft.drive.top_rpm or 6500
    draft.add(
        box.name,
        "cvt",
        box,
        minGearRatio=draft.number(box, "minGearRatio", 0.5),
        maxGearRatio=draft.number(box, "maxGearRatio", 2.5),
        lowTargetRpm=draft.number(draft.controller, "cvtLowRPM", round(idle + 0.1 * (top - idle))),
        highTargetRpm=draft.number(draft.controller, "cvtHighRPM", round(idle + 0.85 * (top - idle))),
        maxTorque=_BELT_RESERVE * draft.drive.clutch_torque,
        parkTorque=box.number("parkLockTorque", 1000),
        **_inertias(draft, box, POWER_UNITS),
        **losses(box),
    )
    draft.point(box.name, box, parkTorque="parkLockTorque")
    draft.point(box.name, draft.controller, lowTargetRpm="cvtLowRPM", highTargetRpm="cvtHighRPM")
    return through(box)


def range_box(draft: Draft, box: Device) -> Ends:
    ratios = {"gearRatios": box.numbers("gearRatios")} if _has_ratios(draft, box, "gearRatios") else {}
    draft.add(box.name, "rangeBox", box, **ratios, inputInertia=TOKEN_INERTIA, **losses(box))
    return through(box)


def _stepped(draft: Draft, box: Device, kind: str, mode: str, values: dict[str, Any]) -> Ends:
    # The game drives any gearbox either way, so the files hold shift points for a manual too.
    is_automatic = draft.overrides.get(f"{box.name}.mode", mode) == "automatic"
    ratios: dict[str, Any] = {}
    if _has_ratios(draft, box, "gears"):
        gears, positions, reverse = _split_by_sign(draft, box)
        ratios = {"gears": gears, "reverse": reverse}
        if is_automatic and len(gears) > 1:
            values |= schedule(draft, gears, positions)
    if is_automatic:
        values["parkTorque"] = box.number("parkLockTorque", 1000)
    carriers = (*POWER_UNITS, "frictionClutch") if kind == "gearbox" else POWER_UNITS
    draft.add(
        box.name, kind, box, **ratios, mode=mode, **values, **_inertias(draft, box, carriers), **losses(box)
    )
    draft.point(box.name, box, gears="gearRatios", parkTorque="parkLockTorque")
    draft.point(box.name, draft.controller, **SHIFT_POINTS)
    return through(box)


def _has_ratios(draft: Draft, box: Device, our_key: str) -> bool:
    """They may sit in a part that is missing."""
    if "gearRatios" not in box and f"{box.name}.{our_key}" not in draft.overrides:
        setting = f"--set '{printable(box.name)}.{our_key}=[3, 2, 1]'"
        cause = f"is missing; add the part that gives it, or list the forward ratios, as in {setting}"
        raise box.error("gearRatios", cause)
    return "gearRatios" in box


def _split_by_sign(draft: Draft, box: Device) -> tuple[list[float], list[int], float]:
    """The forward ratios, their positions in gearRatios, and the size of the first reverse."""
    ratios = box.numbers("gearRatios")
    backwards = [-ratio for ratio in ratios if ratio < 0]
    # The first entry that is not negative is neutral, whatever its value.
    positions = [position for position, ratio in enumerate(ratios) if ratio >= 0][1:]
    if not positions:
        cause = "has no forward gear; list reverse, 0 and the gears, as in [-3, 0, 3, 2]"
        raise box.error("gearRatios", cause)
    if len(backwards) > 1:
        draft.report.not_modelled.append(f"all reverse gears of {printable(box.name)} but the first")
    return [ratios[position] for position in positions], positions, backwards[-1] if backwards else 0


def _inertias(draft: Draft, box: Device, carriers: tuple[str, ...]) -> dict[str, float]:
    """Behind one of the `carriers`, the input is no shaft of its own, and needs no inertia. Wheels carry the output."""
    return {
        "inputInertia": 0 if draft.parent_type(box) in carriers else TOKEN_INERTIA,
        "outputInertia": 0 if box.wheels() else TOKEN_INERTIA,
    }
