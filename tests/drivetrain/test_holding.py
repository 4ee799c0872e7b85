"""Stuck means stuck, at every substep rate and however many elements stick at once."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.drivetrain.cars import FINAL, GEARS, WHEELS, bench, car, of_wheels, skidpad_file
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.parametrize("step", [1 / 60, 0.004, 0.001, 0.0001])

SPEEDS = [f"WheelSpeed_{wheel}" for wheel in WHEELS]


def reversals(values, noise):
    """How often a signal turns round on two steps in a row."""
    changes = np.diff(values)
    turns = (changes[1:] * changes[:-1] < 0) & (np.minimum(abs(changes[1:]), abs(changes[:-1])) > noise)
    return np.count_nonzero(turns[1:] & turns[:-1])


@pytest.mark.parametrize("name", ["manual", "locked"])
def test_a_launch_and_stop_in_first_gear_with_a_spool_neither_chatters_nor_slips(name, step):
    rig = car(name, {"InitialGear": 1}, step).run(2, {"GearRequest": 1, "Throttle": 0.6})
    every = max(step, 0.001)
    driving = rig.record(0.3, ["ClutchSlip", "ClutchTorque", *SPEEDS], every=every)
    assert abs(driving["ClutchSlip"]).max() < 1e-8
    assert abs(driving["WheelSpeed_RL"] - driving["WheelSpeed_RR"]).max() < 1e-8
    assert reversals(driving["ClutchTorque"], noise=1e-3) == 0

    stopping = rig.record(2, ["Speed", "WheelLocked_RL", *SPEEDS], {"Throttle": 0, "Brake": 1}, every=every)
    assert np.count_nonzero(np.diff(stopping["WheelLocked_RL"])) == 1
    assert stopping["Speed"].min() == 0
    assert all(np.all(stopping[speed][-10:] == 0) for speed in SPEEDS)


def test_clutch_three_locks_and_four_brakes_stick_together_and_let_go_at_the_closed_form_torque(step):
    ratio, brakes = GEARS[0] * FINAL, 4 * 0.3 * 1000
    start = {"clutch.clutchBiteRpm": 0, "clutch.maxTorque": 2000, "engine.idleTorqueMax": 0}
    rig = Rig(fmu_of(skidpad_file("locked")), start, step).run(1, {"Brake": 1})
    breakaway = (brakes / ratio + 15) / (120 + 15)  # at rest the engine gives 120 N·m, or drags with 15

    held = rig.record(
        20 * step, ["ClutchSlip", "EngineRpm", *SPEEDS], {"Brake": 0.3, "Throttle": breakaway * (1 - 1e-6)}
    )
    assert all(np.all(held[name] == 0) for name in ["ClutchSlip", "EngineRpm", *SPEEDS])
    assert sum(of_wheels(rig, "DriveTorque")) == approx(brakes, rel=1e-5)
    assert of_wheels(rig, "WheelLocked") == [True] * 4

    rig.run(20 * step, {"Throttle": breakaway * (1 + 1e-4)})
    inertia = 4 * 1.5 + 0.05 + (0.25 + 0.05) * ratio**2
    surplus = 1e-4 * breakaway * (120 + 15) * ratio
    assert of_wheels(rig, "WheelSpeed") == approx([20 * step * surplus / inertia] * 4, rel=1e-4)
    assert abs(rig["ClutchSlip"]) < 1e-8


def test_three_stuck_lsds_pass_a_load_on_to_the_one_braked_wheel(step):
    start = {f"{name}.lsdPreload": 500 for name in ("front", "rear", "center")}
    rig = bench("awd", start | {"InitialGear": 1, "InitialEngineRpm": 5000}, step)
    rig.run(0.2, {"GearRequest": 1, "Throttle": 1, "BrakeRequest_FL": 101})
    assert of_wheels(rig, "WheelSpeed") == [0, 0, 0, 0]
    assert of_wheels(rig, "DriveTorque") == approx([100, 0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("name", ["manual", "locked"])
def test_a_braked_car_stays_put_on_a_20_percent_grade_for_a_minute(name, step):
    rig = car(name, {"InitialGear": 1}, step).run(60, {"GearRequest": 1, "Brake": 1, "Grade": math.atan(0.2)})
    assert abs(rig["Distance"]) < 1e-6
    assert of_wheels(rig, "WheelSpeed") == [0, 0, 0, 0]
    holding = sum(rig[f"tire{wheel}.force"] for wheel in WHEELS)
    assert holding == approx(1300 * 9.80665 * math.sin(math.atan(0.2)), rel=1e-6)
