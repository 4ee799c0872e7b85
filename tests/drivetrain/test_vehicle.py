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
    rig = car("manual", on_tires(longitudinalStiffness=15) | {"InitialSpeed": 25}).run(0.5, {"Brake": 0.3})
    assert rig["tireFL.force"] == approx(15 * rig["tireFL.load"] * rig["tireFL.slipRatio"], rel=1e-3)


def test_moderate_braking_never_locks_a_wheel_until_the_car_is_at_rest():
    trace = car("manual", {"InitialSpeed": 15}).record(
        6, ["Speed", "WheelLocked_FL"], {"Brake": 0.35}, every=0.01
    )
    assert np.all(trace["Speed"][trace["WheelLocked_FL"] == 1] == 0)
    assert trace["Speed"][-1] == 0


# No value here is a default, and all differ, so that a parameter read in another's place shows.
BODY = {
    "mass": 900,
    "wheelbase": 2.9,
    "cgToFrontAxle": 1.7,
    "cgHeight": 0.65,
    "dragCoefficient": 0.45,
    "frontalArea": 1.8,
    "airDensity": 1.1,
    "liftCoefficientFront": 0.3,
    "liftCoefficientRear": -0.2,
    "dragHeightAboveCg": 0.35,
}


@pytest.mark.parametrize("grade", [0, 0.3, -0.5])
def test_the_axle_loads_balance_weight_lift_drag_and_inertia(grade):
    start = {f"body.{key}": value for key, value in BODY.items()} | {"InitialSpeed": 45}
    rig = car("manual", start).run(0.5, {"Grade": grade, "Brake": 0.1})
    air = 0.5 * 1.1 * 1.8 * rig["Speed"] ** 2
    pressing, drag = 900 * GRAVITY * math.cos(grade), 0.45 * air
    along = 900 * (rig["body.acceleration"] + GRAVITY * math.sin(grade))
    # Moments about the front tires' contact with the road.
    rear = (pressing * 1.7 + along * 0.65 + drag * (0.65 + 0.35)) / 2.9 + 0.2 * air
    assert rig["body.dragForce"] == approx(drag, rel=1e-3)
    assert rig["body.tractiveForce"] == approx(along + drag, rel=1e-3)
    assert 2 * rig["tireRL.load"] == approx(rear, rel=1e-3)
    assert 2 * rig["tireFL.load"] == approx(pressing - (0.3 - 0.2) * air - rear, rel=1e-3)


def test_a_tire_carries_load_by_its_position():
    moved = {"tireRL.position": 0.8, "tireRR.position": 0.8, "body.cgHeight": 0}
    assert 2 * car("manual", moved).run()["tireRL.load"] == approx(MASS * GRAVITY * 1.15 / (0.8 * 2.6))


def test_rolling_resistance_grows_with_speed_at_any_radius():
    tires = on_tires(rollingResistance=0.02, rollingResistanceSpeed=0.015, radius=0.4)
    rig = car("manual", NO_AIR | tires | {"InitialSpeed": 30}).run(1)
    force = (0.02 + 0.015 * rig["Speed"] / 16.7) * MASS * GRAVITY
    assert rig["body.acceleration"] == approx(-force / (MASS + (4 * WHEEL_INERTIA + 0.05) / 0.4**2), rel=1e-3)
    slip = force / (22 * MASS * GRAVITY)  # at which the road turns the wheel against that resistance
    assert rig["WheelSpeed_FL"] == approx((1 - slip) * rig["Speed"] / 0.4, rel=1e-3)


def test_rolling_resistance_fades_below_the_low_speed_floor():
    rig = car("manual", NO_AIR | on_tires(lowSpeedFloor=2) | {"InitialSpeed": 1}).run(5)
    assert rig["Speed"] == approx(math.exp(-5 * 0.012 * MASS * GRAVITY / 2 / ROLLING_MASS), rel=1e-3)


@pytest.mark.parametrize(("speed", "slip"), [(20, -0.1), (20, -0.65), (0.4, -0.2)])
def test_grip_falls_with_load_and_from_the_peak_slip_on(speed, slip):
    tires = on_tires(
        peakFriction=1.3,
        nominalLoad=2500,
        loadSensitivity=0.25,
        peakSlipRatio=0.15,
        falloffLong=0.6,
        lowSpeedFloor=1,
    )
    turning = (speed + slip * max(speed, 1)) / RADIUS
    rig = car("manual", tires | {"InitialSpeed": speed, "InitialWheelSpeed_FL": turning}).run()
    load, sliding = rig["tireFL.load"], max(0, (-slip - 0.15) / 0.85)
    assert rig["tireFL.capacity"] == approx(1.3 * (1 - 0.25 * (load / 2500 - 1)) * (1 - 0.4 * sliding) * load)
