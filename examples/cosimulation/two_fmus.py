"""Splits a car into a drivetrain FMU and a chassis FMU, and says how they are wired."""

from pathlib import Path

import halfshaft

WHEELS = ("FL", "FR", "RL", "RR")
STEP = 0.001  # s

# Source, variable, destination. Both FMUs use the same name for each.
WIRES = [
    (source, f"{quantity}_{wheel}", destination)
    for wheel in WHEELS
    for source, quantity, destination in (
        ("drivetrain", "WheelSpeed", "chassis"),
        ("drivetrain", "TireTorqueApplied", "chassis"),
        ("chassis", "TireTorque", "drivetrain"),
        ("chassis", "TireDamping", "drivetrain"),
    )
]


def chassis_of(car: halfshaft.Description) -> halfshaft.Description:
    """The car's body and tires alone. Your own vehicle model takes the place of this."""
    chassis = halfshaft.Description("chassis")
    chassis.add("body", "body", **car.parts["body"].values)
    for wheel in WHEELS:
        chassis.add(wheel, "coupledTire", **car.parts[f"tire{wheel}"].values)
        chassis.connect(f"{wheel}.road", "body.road")
    return chassis


def build_both(folder: Path) -> dict[str, Path]:
    car = halfshaft.load("hatchback")
    return {
        "drivetrain": halfshaft.build(car, folder / "drivetrain.fmu"),
        "chassis": halfshaft.build(chassis_of(car), folder / "chassis.fmu", vehicle=True),
    }
