"""The kind of gearbox and its ratios: first gear to move off, top gear to cruise, and narrowing steps between."""

import math
from dataclasses import dataclass

import numpy as np

from halfshaft.model.base.constants import GRAVITY, RPM
from halfshaft.model.description.spec_sheet.draft import Draft, rounded
from halfshaft.model.description.spec_sheet.sheet import MPH, Sheet, refusal, remark
from halfshaft.model.description.spec_sheet.unit import Unit, within

_USUAL_GEARS = {"automatic": 8, "dual-clutch": 7, "manual": 6, "cvt": 2, "single": 1}  # a CVT has two ends
_TRUCK, _TRUCK_GEARS = 12_000, 12  # kg
_FIRST_GEAR_SPEED = 15.5  # m/s at the redline, for 100 W/kg
_LEAST_PULL = 0.45  # of the weight, at peak torque in first gear
_SPREAD_POWER, _CVT_SPREAD = 0.95, 6.5  # first over top is the number of gears to this power; a belt's
_STEPS = 1.15, 1.8  # the narrowest and the widest mean step between gears
_LAST_STEP = 0.45  # of the first, in logarithms
_CRUISE, _CRUISING_SHARES = 27.8, (0.24, 0.72)  # m/s, and of the speed of peak power there, in top gear
_TOP_SPEED = 45  # m/s, to which a single ratio is geared at 80 W/kg
_TOP_RATIO = {"manual": 0.8, "cvt": 0.4, "single": 1}  # without the final drive
_OVERDRIVE = 0.67  # that of the other kinds
_AGREEING = 0.05


@dataclass(frozen=True)
class Gearing:
    kind: str
    ratios: list[float]  # of a CVT, its two ends
    final_drive: float


def gearing_of(draft: Draft, sheet: Sheet, unit: Unit, radius: float) -> Gearing:
    kind, count = _kind(draft, sheet)
    if sheet.top_speed and (kind != "single" or sheet.top_gearing or (sheet.ratios and sheet.final_drive)):
        remark("top_speed", "is not used; it only estimates a single ratio that is not given")
    own_top = sheet.ratios[-1] if sheet.ratios else _TOP_RATIO.get(kind, _OVERDRIVE)
    first = _first_gear(sheet, unit, radius)
    if sheet.ratios and sheet.final_drive:
        top = own_top * sheet.final_drive
        _compare(sheet, top / radius)
    elif sheet.top_gearing:
        top = sheet.top_gearing * radius
    elif sheet.final_drive or (sheet.ratios and count == 1):
        top = own_top * (sheet.final_drive or 1)
    else:
        top = _top_gear(sheet, unit, radius, first / _spread(sheet, kind, count), count)
    final = sheet.final_drive or rounded(top / own_top, 4)
    if sheet.ratios:
        if count > 1:
            draft.assume(sheet.final_drive, final, "a final drive of {:g}")
        return Gearing(kind, sheet.ratios, final)
    draft.assumed.append("the ratios")
    if kind == "cvt":
        return Gearing(kind, rounded([top * _CVT_SPREAD / final, top / final], 4), final)
    # Makers share a gearbox between cars, so its spread lies between the usual one and what this car would like.
    usual = top * _spread(sheet, kind, count)
    first = max(math.sqrt(first * usual) if unit.stall else usual, _climbing(sheet, unit, radius))
    spread = within(first / top, *(step ** (count - 1) for step in _STEPS))
    steps = np.linspace(1, 1 if count >= _TRUCK_GEARS else _LAST_STEP, count - 1)
    below_top = np.cumsum([0, *steps[::-1] / steps.sum()])[::-1]
    return Gearing(kind, rounded((top / final * spread**below_top).tolist(), 4), final)


def _kind(draft: Draft, sheet: Sheet) -> tuple[str, int]:
    is_single = sheet.gears == 1 or (sheet.battery and not sheet.gears and sheet.transmission != "manual")
    kind = draft.assume(sheet.transmission, "single" if is_single else "automatic", "the transmission {}")
    if sheet.battery and is_single:
        return "single", 1  # spec sheets call this a one-speed automatic
    if sheet.battery and kind in ("manual", "cvt"):
        raise refusal("transmission", f"is {kind}; an electric car takes single, automatic or dual-clutch")
    if kind == "single" and (sheet.gears or 1) > 1:
        raise refusal("gears", f"is {sheet.gears}, but the transmission is single; give one ratio, or none")
    if kind == "cvt":
        if sheet.ratios and len(sheet.ratios) != 2:
            raise refusal("gears", "must be a CVT's two ends, as in [2.6, 0.4], or be left out")
        return kind, 2  # a count is that of the steps which it can imitate
    if kind != "single" and sheet.gears == 1:
        if sheet.ratios:
            return "single", 1
        remark(
            "gears", "is 1, which is how spec sheets list a CVT, so it gets one; for one ratio, choose single"
        )
        return "cvt", 2
    usual = _TRUCK_GEARS if sheet.mass > _TRUCK and kind != "single" else _USUAL_GEARS[kind]
    return kind, 1 if kind == "single" else draft.assume(sheet.gears, usual, "{} gears")


def _first_gear(sheet: Sheet, unit: Unit, radius: float) -> float:
    """A car with more power runs faster in first gear."""
    speed = _FIRST_GEAR_SPEED * (sheet.power / sheet.mass / 100) ** 0.25
    return float(max(radius * unit.top_speed / speed, _climbing(sheet, unit, radius)))


def _climbing(sheet: Sheet, unit: Unit, radius: float) -> float:
    return _LEAST_PULL * GRAVITY * sheet.mass * radius / unit.torque


def _spread(sheet: Sheet, kind: str, count: int) -> float:
    if sheet.ratios:
        return sheet.ratios[0] / sheet.ratios[-1]
    return _CVT_SPREAD if kind == "cvt" else float(count**_SPREAD_POWER)


def _top_gear(sheet: Sheet, unit: Unit, radius: float, by_spread: float, count: int) -> float:
    if count > 1 and unit.stall:
        return within(by_spread, *(share * unit.rated_speed / _CRUISE * radius for share in _CRUISING_SHARES))
    # Against the air, the top speed goes with the cube root of the power.
    top_speed = sheet.top_speed or _TOP_SPEED * (sheet.power / sheet.mass / 80) ** (1 / 3)
    top_speed = top_speed if count == 1 else 1.3 * top_speed
    # A motor's torque fades out over the last 5 % of its speed.
    return float((unit.top_speed if unit.stall else 0.97 * unit.top_speed) / top_speed * radius)


def _compare(sheet: Sheet, gearing: float) -> None:
    if sheet.top_gearing and abs(gearing / sheet.top_gearing - 1) > _AGREEING:
        found = gearing * MPH / RPM
        raise refusal(
            "rpm_per_mph",
            f"is {sheet.rpm_per_mph:g}, but the ratios and the tire give {found:.1f}; leave it out",
        )
