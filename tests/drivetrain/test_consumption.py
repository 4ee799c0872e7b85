"""Whole cars at a steady speed on a grade: their fuel and battery power from the road's forces."""

import numpy as np
import pytest
from pytest import approx

from halfshaft.model.base.constants import GRAVITY
from tests.components.benches import RPM
from tests.support import Rig, fmu_of

GRADE = 0.02


def cruising(name, start, inputs):
    """Holds a pedal until the speed has settled."""
    return Rig(fmu_of(name, vehicle=True), start, 0.01).run(900, {"Grade": GRADE, **inputs})


def wheel_torque(rig):
    """What the driven wheels need against the air, the slope and rolling."""
    speed, weight = rig["Speed"], rig["body.mass"] * GRAVITY
    air = rig["body.airDensity"] * rig["body.dragCoefficient"] * rig["body.frontalArea"] * speed**2 / 2
    rolling = rig["tireFL.rollingResistance"] * weight * np.cos(GRADE)
    return (air + weight * np.sin(GRADE) + rolling) * rig["tireFL.radius"]


@pytest.mark.parametrize(("gear", "pedal"), [(4, 0.45), (5, 0.7)])
def test_the_hatchback_burns_what_its_willans_line_gives_for_the_roads_forces(gear, pedal):
    inputs = {"Selector": 3, "GearRequest": gear, "Throttle": pedal}
    rig = cruising("hatchback", {"InitialSpeed": 25, "InitialGear": gear}, inputs)
    ratio = rig[f"gearbox.gears[{gear}]"] * 4.06
    speed, torque = ratio * rig["WheelSpeed_FL"], wheel_torque(rig) / ratio / 0.96
    drag = np.interp(speed / RPM, [780, 6400], [12, 52])
    work = (torque + drag) * speed * (1 + 0.06 * pedal**2) - 12 * 780 * RPM
    assert rig["FuelRate"] == approx(0.00013 + work / (0.44 * 43e6), rel=1e-4)


@pytest.mark.parametrize("pedal", [0.27, 0.4])
def test_the_electric_car_draws_the_roads_power_its_motors_losses_and_its_auxiliaries(pedal):
    rig = cruising("electric", {"InitialSpeed": 25}, {"Throttle": pedal})
    speed, torque = 2.7 * 3.5 * rig["WheelSpeed_RL"], wheel_torque(rig) / (2.7 * 3.5 * 0.97)
    losses = 0.075 * torque**2 + 7 * torque + 1.1 * speed + 4e-7 * speed**3 + 100
    assert rig["BatteryPower"] == approx(torque * speed + losses + 300, rel=1e-4)
