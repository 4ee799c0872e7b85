"""The axles, wheels, tires and body. Brakes are left out, since they are sized for the car when it is built."""

from typing import Any

from halfshaft.model.base.constants import GRAVITY
from halfshaft.model.description.spec_sheet.draft import Draft, Estimate, given_or, rounded
from halfshaft.model.description.spec_sheet.sheet import Sheet
from halfshaft.model.description.spec_sheet.unit import within

WHEELS = ("FL", "FR", "RL", "RR")
_CAR = 1500  # kg; the sizes below are its, and others go by powers of the mass
_TRUCK = 6000  # kg
_MOST_FRONT_POWER, _MOST_FRONT_MASS = 200e3, 2200  # W and kg; beyond either, few cars drive the front wheels
_REAR_WEIGHT = {"front": 0.4, "rear": 0.5, "all": 0.46}
_FRONT_TORQUE, _CENTRE_BIAS = 0.4, 2.5  # of a centre differential
_WHEEL_MASS = 0.008  # of the vehicle's: what each wheel's inertia adds to it


def driven_wheels(draft: Draft, sheet: Sheet) -> str:
    is_light = sheet.power <= _MOST_FRONT_POWER and sheet.mass <= _MOST_FRONT_MASS
    return str(draft.assume(sheet.drive, "front" if is_light else "rear", "{} drive"))


def rolling_radius(draft: Draft, sheet: Sheet) -> float:
    usual = within(0.315 * (sheet.mass / _CAR) ** 0.2, 0.2, 0.5)
    if sheet.top_gearing and sheet.ratios and sheet.final_drive:
        implied = sheet.ratios[-1] * sheet.final_drive / sheet.top_gearing
        usual = within(implied, 0.6 * usual, 1.5 * usual)
    return float(draft.assume(sheet.tire, rounded(usual, 3), "tires of {:g} m radius"))


def add_chassis(draft: Draft, sheet: Sheet, drive: str, radius: float) -> None:
    """From `gearbox.output` to the road."""
    _add_axles(draft, drive)
    draft.add("FL", "wheel", inertia=Estimate(_WHEEL_MASS * sheet.mass * radius**2))
    for wheel in WHEELS[1:]:
        draft.add_like(wheel, "FL")

    size, resistance = sheet.mass / _CAR, _resistance(draft, sheet)
    wheelbase = min(2.7 * size**0.25, 4.5)
    draft.add(
        "body",
        "body",
        **({"epaTestWeight": sheet.epa_test_weight} if sheet.epa_test_weight else {"mass": sheet.mass}),
        **resistance,
        wheelbase=Estimate(wheelbase),
        cgToFrontAxle=Estimate(_REAR_WEIGHT[drive] * wheelbase),
        cgHeight=Estimate(min(0.53 * size**0.35, 1.2)),
    )
    rolling = {
        "rollingResistance": Estimate(0.006 if sheet.mass > _TRUCK else 0.009 if sheet.battery else 0.011)
    }
    draft.add(
        "tireFL",
        "tire",
        radius=given_or(sheet.tire, radius),
        nominalLoad=Estimate(GRAVITY * sheet.mass / len(WHEELS)),
        **(rolling if "frontalArea" in resistance else {}),
    )
    draft.add_like("tireFR", "tireFL")
    draft.add_like("tireRL", "tireFL", position=1)
    draft.add_like("tireRR", "tireRL")
    for wheel in WHEELS:
        draft.connect(f"{wheel}.rim", f"tire{wheel}.hub")
    draft.connect("body.road", *(f"tire{wheel}.road" for wheel in WHEELS))


def _add_axles(draft: Draft, drive: str) -> None:
    shafts = {drive: "gearbox.output"}
    if drive == "all":
        split, bias = Estimate(_FRONT_TORQUE, "to the front"), Estimate(_CENTRE_BIAS)
        draft.add("center", "differential", diffType="lsd", diffTorqueSplit=split, biasDrive=bias)
        draft.connect("gearbox.output", "center.input")
        shafts = {"front": "center.output1", "rear": "center.output2"}
    for axle, shaft in shafts.items():
        draft.add(axle, "differential", diffType="open")
        draft.connect(shaft, f"{axle}.input")
        draft.connect(f"{axle}.output1", f"{axle[0].upper()}L.hub")
        draft.connect(f"{axle}.output2", f"{axle[0].upper()}R.hub")


def _resistance(draft: Draft, sheet: Sheet) -> dict[str, Any]:
    if sheet.epa_road_load:
        return {"epaRoadLoad": sheet.epa_road_load}
    if sheet.wltp_road_load:
        return {"wltpRoadLoad": sheet.wltp_road_load}
    draft.assumed.append("the road load")
    is_truck = sheet.mass > _TRUCK
    # Petrol cars gain mass with their size, and electric ones with their battery too.
    area = min(2.3 * (sheet.mass / (1.25 * _CAR if sheet.battery else _CAR)) ** 0.5, 10)
    return {
        "dragCoefficient": given_or(
            sheet.drag_coefficient, 0.6 if is_truck else 0.28 if sheet.battery else 0.32
        ),
        "frontalArea": given_or(sheet.frontal_area, area, "from the mass"),
    }
