import math

import numpy as np
import pytest
from pytest import approx

from tests.drivetrain.cars import ENGINE_INERTIA, RPM, WHEEL_INERTIA, bench, of_wheels, wheel_speeds

CURVE = np.array([[1000, 120], [2000, 160], [3500, 180], [4500, 178], [5500, 165], [6500, 140]]).T


def engine_torque(name, rpm, throttle):
    return bench(name, {"InitialEngineRpm": rpm}).run(inputs={"Throttle": throttle})["EngineTorque"]


@pytest.mark.parametrize("rpm", [900, 1000, 2750, 4500, 6400])
@pytest.mark.parametrize("throttle", [0, 0.3, 1])
def test_torque_blends_between_the_full_load_curve_and_the_braking_line(rpm, throttle):
    drag = np.interp(rpm, [850, 6500], [15, 60])
    expected = throttle * np.interp(rpm, *CURVE) - (1 - throttle) * drag
    assert engine_torque("rear", rpm, throttle) == approx(expected, rel=1e-12)


@pytest.mark.parametrize(("rpm", "drag"), [(1000, 20), (2250, 25), (4500, 60), (6400, 90)])
def test_a_measured_braking_curve_replaces_the_line_and_is_flat_beyond_its_ends(rpm, drag):
    assert engine_torque("curve", rpm, 0) == approx(-drag)
    assert engine_torque("curve", rpm, 0.5) == approx((np.interp(rpm, *CURVE) - drag) / 2)


def test_pedals_are_clamped():
    assert engine_torque("rear", 3500, 7) == approx(180)
    assert engine_torque("rear", 6500, -3) == approx(-60)


@pytest.mark.parametrize("step", [1 / 60, 0.001])
def test_in_neutral_the_limiter_and_the_governor_settle_where_their_torques_balance(step):
    rig = bench("rear", step=step).run(3, {"Throttle": 1})
    assert rig["EngineRpm"] == approx(6500 * (1 + 0.02 * 140 / (140 + 60)), rel=1e-9)
    assert of_wheels(rig, "WheelSpeed") == [0, 0, 0, 0]
    assert rig.run(12, {"Throttle": 0})["EngineRpm"] == approx(850 * (1 - 0.1 * 15 / 60), rel=1e-9)


def test_the_engine_never_stalls():
    rig = bench("rear", {"InitialGear": 1, "clutch.maxTorque": 1000})
    dragged = rig.record(0.5, ["EngineRpm"], {"GearRequest": 1, "Brake": 1}, every=0.01)["EngineRpm"]
    assert dragged.min() == 0
    assert rig.run(3, {"ClutchPedal": 1})["EngineRpm"] == approx(850 * (1 - 0.1 * 15 / 60), rel=1e-6)


def test_the_engine_never_turns_backwards():
    rig = bench("rear", {"InitialGear": 1, "clutch.maxTorque": 1000})
    rig.run(1, {"GearRequest": 1, "TireTorque_RL": -600, "TireTorque_RR": -600})
    assert rig["WheelSpeed_RL"] < -1
    assert rig["EngineRpm"] == 0


def test_engine_inertia_reaches_the_wheels_at_the_square_of_the_ratio():
    ratio, start = 14, {"InitialGear": 1, "clutch.maxTorque": 1e6, **wheel_speeds(0, 0, 25, 25)}
    rig = bench("rear", {"gearbox.finalDrive": ratio, **start}).run(inputs={"GearRequest": 1, "Throttle": 1})
    reflected = 2 * WHEEL_INERTIA + ENGINE_INERTIA * ratio**2
    acceleration = ratio * np.interp(25 * ratio / RPM, *CURVE) / reflected
    assert (rig["WheelSpeed_RL"] - 25) / 0.001 == approx(acceleration, rel=1e-8)
    assert rig["DriveTorque_RL"] == approx(WHEEL_INERTIA * acceleration, rel=1e-8)


def motor_at(speed):
    return bench("motor", wheel_speeds(0, 0, speed / 9, speed / 9))


@pytest.mark.parametrize(
    ("speed", "throttle", "torque"),
    [
        (0, 1, 180),
        (300, 0.5, 0.5 * 180 - 0.5 * 60),
        (600, 1, 60_000 / 600),
        (0.975 * 12_000 * RPM, 1, 0.5 * 60_000 / (0.975 * 12_000 * RPM)),
        (12_100 * RPM, 1, 0),
        (500, 0, -60),
        (-500, 0, 60),
        (0.025 * 12_000 * RPM, 0, -30),
    ],
)
def test_a_motor_gives_peak_torque_then_peak_power_and_regenerates(speed, throttle, torque):
    assert motor_at(speed).run(inputs={"Throttle": throttle})["EngineTorque"] == approx(torque)


def test_a_motor_couples_rigidly_whatever_the_pedal():
    rig = motor_at(0).run(0.05, {"Throttle": 1, "ClutchPedal": 1, "Brake": 0.1})
    assert rig["EngineRpm"] * RPM == approx(9 * rig["WheelSpeed_RL"], abs=1e-8)
    assert abs(rig["ClutchSlip"]) < 1e-8
    acceleration = (9 * 180 - 2 * 100) / (2 * WHEEL_INERTIA + 0.05 * 81)
    assert rig["WheelSpeed_RL"] == approx(0.05 * acceleration)
    assert rig["ClutchTorque"] == approx(180 - 0.05 * 9 * acceleration)


@pytest.mark.parametrize(("reverse", "ratio"), [(0, 9), (12, 12)])
def test_a_motor_reverses_by_turning_backwards(reverse, ratio):
    rig = bench("motor", {"gearbox.reverse": reverse}).run(0.05, {"Throttle": 1, "GearRequest": -1})
    assert rig["Gear"] == -1
    assert rig["WheelSpeed_RL"] == approx(-0.05 * ratio * 180 / (2 * WHEEL_INERTIA + 0.05 * ratio**2))
    assert rig["EngineRpm"] * RPM == approx(ratio * rig["WheelSpeed_RL"])


@pytest.mark.parametrize("direction", [1, -1])
def test_a_direct_drive_falls_linearly_with_speed_whatever_the_gear_ratio(direction):
    rig = bench("direct", step=1e-4).run(0.3, {"Throttle": 0.5, "GearRequest": min(direction, 0)})
    rate = 0.5 * 2200 / 160 / (2 * WHEEL_INERTIA)
    assert rig["WheelSpeed_RL"] == approx(direction * 160 * (1 - math.exp(-rate * 0.3)), rel=2e-4)
    assert (rig["EngineRpm"], rig["EngineTorque"], rig["ClutchTorque"], rig["Gear"]) == (0, 0, 0, direction)


def test_a_strong_direct_drive_does_not_overshoot_at_60_hz():
    rig = bench("direct", {"engine.maxWheelTorque": 1e5}, step=1 / 60)
    speeds = rig.record(0.5, ["WheelSpeed_RL"], {"Throttle": 1})["WheelSpeed_RL"]
    assert np.all(np.diff(speeds) >= 0)
    assert speeds[-1] == approx(160)
