"""The straight-line body and tires."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.drivetrain.cars import RADIUS, WHEEL_INERTIA, WHEELS, car

MASS, GRAVITY = 1300, 9.80665
ROLLING_MASS = MASS + (4 * WHEEL_INERTIA + 0.05) / RADIUS**2
NO_AIR = {"body.airDensity": 0}


def on_tires(**values):
    return {f"tire{wheel}.{key}": value for wheel in WHEELS for key, value in values.items()}


def test_a_coasting_car_slows_by_drag_and_rolling_resistance():
    rig = car("manual", {"InitialSpeed": 30}).run(10)
    drag, rolling = 0.5 * 1.225 * 2.2 * 0.32, 0.012 * MASS * GRAVITY
    scale, rate = math.sqrt(rolling / drag), math.sqrt(rolling * drag) / ROLLING_MASS
    assert rig["Speed"] == approx(scale * math.tan(math.atan(30 / scale) - rate * 10), rel=1e-4)


@pytest.mark.parametrize("grade", [0.1, -0.6])
def test_a_free_car_rolls_down_a_grade(grade):
    rig = car("manual", NO_AIR | on_tires(rollingResistance=0)).run(2, {"Grade": grade})
    assert rig["Distance"] == approx(-MASS * GRAVITY * math.sin(grade) / ROLLING_MASS * 2**2 / 2, rel=1e-3)


@pytest.mark.parametrize("grip", [1, 0.3])
def test_locked_wheels_slide_at_the_sliding_friction_and_move_load_forwards(grip):
    inputs = {
        f"{name}_{wheel}": value
        for wheel in WHEELS
        for name, value in (("BrakeRequest", 5000), ("Grip", grip))
    }
    rig = car("manual", NO_AIR | on_tires(loadSensitivity=0) | {"InitialSpeed": 30}).run(1, inputs)
    braking = grip * 0.85 * GRAVITY
    assert rig["body.acceleration"] == approx(-braking)
    assert 2 * rig["tireFL.load"] == approx(MASS * (GRAVITY * (2.6 - 1.15) + braking * 0.5) / 2.6)


def test_downforce_adds_load_and_friction_falls_with_load():
    start = {"InitialSpeed": 50, "body.liftCoefficientRear": -1, "body.cgHeight": 0}
    rig = car("manual", start).run()
    load = (MASS * GRAVITY * 1.15 / 2.6 + 0.5 * 1.225 * 2.2 * 50**2) / 2
    assert rig["tireRL.load"] == approx(load)
    assert rig["tireRL.capacity"] == approx(load * (1 - 0.1 * (load / 4000 - 1)))


def test_below_its_grip_a_tire_is_linear_in_slip():
    rig = car("manual", {"InitialSpeed": 25}).run(0.5, {"Brake": 0.3})
    assert rig["tireFL.force"] == approx(22 * rig["tireFL.load"] * rig["tireFL.slipRatio"], rel=1e-3)


def test_moderate_braking_never_locks_a_wheel_until_the_car_is_at_rest():
    trace = car("manual", {"InitialSpeed": 15}).record(
        6, ["Speed", "WheelLocked_FL"], {"Brake": 0.35}, every=0.01
    )
    assert np.all(trace["Speed"][trace["WheelLocked_FL"] == 1] == 0)
    assert trace["Speed"][-1] == 0
