"""The gearbox and what moves the car off. None of their controllers gets a key."""

from typing import Any

from halfshaft.model.description.spec_sheet.calibration import Calibration
from halfshaft.model.description.spec_sheet.draft import Draft, Estimate, given_or
from halfshaft.model.description.spec_sheet.gearing import Gearing
from halfshaft.model.description.spec_sheet.sheet import Sheet
from halfshaft.model.description.spec_sheet.unit import Unit

_STALL_LAW = 3.376 * 10 / 11  # kg/m³: a stalled `torqueConverter` takes this times D⁵·ω²
#: Shares of the torque, each with the final drive: a stepped gearbox's, a CVT's, and that of a motor's two stages.
_GEAR_LOSS, _BELT_LOSS, _REDUCTION_LOSS = 0.06, 0.07, 0.03
_TRANSFER_LOSS = 0.01  # of the bevel gears to a second axle
_WITH_AXLE = "with the final drive"
_REVERSE = 0.85  # of first gear
_BELT_RESERVE = 3  # times the peak torque, since the converter doubles it
_INPUT_INERTIA = 1.2e-4  # kg·m² for each N·m


def add_transmission(
    draft: Draft, sheet: Sheet, unit: Unit, gearing: Gearing, drive: str, constants: Calibration
) -> None:
    """From the unit's shaft to `gearbox.output`, which is behind the final drive."""
    kind, shaft = gearing.kind, unit.shaft
    if unit.stall and kind in ("automatic", "cvt", "single"):
        speed, torque = unit.stall
        diameter = (torque / (_STALL_LAW * speed**2)) ** 0.2
        draft.add("converter", "torqueConverter", converterDiameter=Estimate(diameter, "from the torque"))
        shaft = _through(draft, shaft, "converter")
    elif kind in ("manual", "single"):
        draft.add("clutch", "clutch", **({} if unit.stall else {"rigid": True}))
        shaft = _through(draft, shaft, "clutch")
    draft.connect(shaft, "gearbox.input")

    keys = _ratios(sheet, unit, gearing) | {"inputInertia": Estimate(_INPUT_INERTIA * unit.torque)}
    keys |= _losses(unit, kind, drive, constants)
    if kind == "cvt":
        draft.add("gearbox", "cvt", **keys, maxTorque=Estimate(_BELT_RESERVE * unit.torque))
    elif kind == "manual":
        draft.add("gearbox", "gearbox", mode="manual", **keys)
    elif not unit.stall and kind == "single":
        draft.add("gearbox", "gearbox", **keys, shiftTime=0, clutchEngageTime=0)
    else:
        draft.add(
            "gearbox",
            "dualClutchGearbox" if kind == "dual-clutch" and unit.stall else "automaticGearbox",
            **keys,
        )


def _through(draft: Draft, shaft: str, coupling: str) -> str:
    draft.connect(shaft, f"{coupling}.a")
    return f"{coupling}.b"


def _ratios(sheet: Sheet, unit: Unit, gearing: Gearing) -> dict[str, Any]:
    def marked(value: Any) -> Any:
        return value if sheet.ratios else Estimate(value, digits=4)

    ratios = gearing.ratios
    final = {"finalDrive": given_or(sheet.final_drive, gearing.final_drive, digits=4)}
    if gearing.kind == "cvt":
        return {"maxGearRatio": marked(ratios[0]), "minGearRatio": marked(ratios[1]), **final}
    # A motor reverses by turning backwards.
    reverse = {"reverse": Estimate(_REVERSE * ratios[0])} if unit.stall else {}
    return {"gears": marked(ratios), **reverse, **final}


def _losses(unit: Unit, kind: str, drive: str, constants: Calibration) -> dict[str, Estimate]:
    """What the gears and a belt drag with no load is part of the road load."""
    if not unit.stall:
        return {"efficiency": Estimate(1 - (_REDUCTION_LOSS if kind == "single" else _GEAR_LOSS), _WITH_AXLE)}
    lost = (_BELT_LOSS if kind == "cvt" else _GEAR_LOSS) + _TRANSFER_LOSS * (drive == "all")
    drag = {"friction": Estimate(constants.clutch_drag * unit.torque, "for the wet clutches")}
    return {"efficiency": Estimate(1 - lost, _WITH_AXLE), **(drag if kind == "dual-clutch" else {})}
