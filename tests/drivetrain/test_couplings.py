"""The clutch, differentials and brakes, on a bench with free wheels and no shaft inertia."""

import pytest
from pytest import approx

from tests.drivetrain.cars import ENGINE_INERTIA, RPM, WHEEL_INERTIA, bench, car, of_wheels, wheel_speeds

IN_GEAR = {"InitialGear": 1, "GearRequest": 1}
SLIPPING = {**IN_GEAR, "InitialEngineRpm": 5000, "Throttle": 1}
SETTLED = 0.06  # s, for the carrier torque that an LSD senses


def opened(*differentials):
    return {f"{name}.{bias}": 1 for name in differentials for bias in ("biasDrive", "biasCoast")}


def test_a_strong_clutch_locks_in_one_step_and_conserves_momentum():
    start = {**IN_GEAR, "InitialEngineRpm": 3500, "clutch.maxTorque": 1e6, "gearbox.finalDrive": 4}
    rig = bench("rear", start).run(inputs={"Throttle": 1})
    momentum = 4 * (ENGINE_INERTIA * 3500 * RPM + 0.001 * 180)
    speed = momentum / (2 * WHEEL_INERTIA + 16 * ENGINE_INERTIA)
    assert of_wheels(rig, "WheelSpeed") == approx([0, 0, speed, speed], abs=1e-9)
    assert rig["EngineRpm"] * RPM == approx(4 * speed, abs=1e-8)


def test_a_slipping_clutch_carries_its_capacity_and_an_open_differential_halves_it():
    rig = bench("rear", SLIPPING | opened("rear") | wheel_speeds(0, 0, 0, 50)).run(SETTLED)
    assert rig["ClutchTorque"] == 100
    assert rig["ClutchSlip"] == approx(25 + 100 * SETTLED / (2 * WHEEL_INERTIA) - rig["EngineRpm"] * RPM)
    assert of_wheels(rig.run(), "DriveTorque") == approx([0, 0, 50, 50])
    assert rig["DiffLockTorque_R"] == rig["DiffLockTorque_F"] == rig["CenterLockTorque"] == 0


@pytest.mark.parametrize(
    ("rpm", "pedal", "brake", "wheel_speed", "share"),
    [
        (850, 0, 0, 0, 0),
        (1450, 0, 0, 0, 0.5),
        (3000, 0, 0, 0, 1),
        (1450, 0.25, 0, 0, 0.5 * 0.75),
        (3000, 0, 0.6, 80, 0.4),  # the gearbox input is below idle, which is 89 rad/s
        (3000, 0, 0.6, 95, 1),
    ],
)
def test_capacity_is_the_pedals_remainder_times_the_bite_law(rpm, pedal, brake, wheel_speed, share):
    start = {**IN_GEAR, "InitialEngineRpm": rpm, "clutch.clutchBiteRpm": 1200}
    rig = bench("rear", start | wheel_speeds(0, 0, wheel_speed, wheel_speed))
    rig.run(inputs={"ClutchPedal": pedal, "Brake": brake})
    assert rig["ClutchTorque"] == approx(100 * share, abs=1e-9)
    assert rig["Clutch"] == pedal


def test_with_no_bite_band_the_clutch_is_pedal_only():
    rig = bench("rear", IN_GEAR).run(inputs={"ClutchPedal": 0.3, "Brake": 1})
    assert rig["ClutchTorque"] == approx(70)


@pytest.mark.parametrize("preload", [0, 10])
def test_a_slipping_lsd_gives_the_slower_wheel_its_bias_ratio_plus_the_preload(preload):
    rig = bench("rear", SLIPPING | {"rear.lsdPreload": preload} | wheel_speeds(0, 0, 0, 50)).run(SETTLED)
    assert of_wheels(rig.run(), "DriveTorque") == approx([0, 0, 75 + preload, 25 - preload], rel=1e-9)
    assert rig["DiffLockTorque_R"] == approx(25 + preload, rel=1e-9)


def test_an_lsd_uses_its_coast_ratio_when_power_flows_back():
    rig = bench("rear", {**IN_GEAR, "InitialEngineRpm": 1000} | wheel_speeds(0, 0, 300, 350)).run(SETTLED)
    assert of_wheels(rig.run(), "DriveTorque") == approx([0, 0, -40, -60], rel=1e-9)


def test_an_lsd_uses_its_drive_ratio_when_driving_backwards():
    start = SLIPPING | {"gearbox.reverse": 1, "InitialGear": -1, "GearRequest": -1}
    rig = bench("rear", start | wheel_speeds(0, 0, 0, -50)).run(SETTLED)
    assert of_wheels(rig.run(), "DriveTorque") == approx([0, 0, -75, -25], rel=1e-9)


@pytest.mark.parametrize(("load", "sticks"), [(49.9, True), (50.1, False)])
def test_an_lsd_sticks_below_its_limit(load, sticks):
    rig = bench("rear", SLIPPING).run(SETTLED).run(0.1, {"TireTorque_RL": -load})
    assert (abs(rig["WheelSpeed_RL"] - rig["WheelSpeed_RR"]) < 1e-9) == sticks
    assert rig["DiffLockTorque_R"] == approx(min(load / 2, 25))


def test_a_spool_brings_its_wheels_to_one_speed_in_one_step():
    free = {f"Grip_{wheel}": 0 for wheel in ("RL", "RR")} | {
        f"tire{w}.rollingResistance": 0 for w in ("RL", "RR")
    }
    rig = car("manual", wheel_speeds(0, 0, 10, 30) | free).run()
    assert of_wheels(rig, "WheelSpeed")[2:] == approx([20, 20], abs=1e-9)
    assert rig["DiffLockTorque_R"] == approx(WHEEL_INERTIA * 10 / 0.001)


def test_an_open_centre_splits_by_its_front_fraction():
    rig = bench("awd", SLIPPING | opened("front", "rear", "center") | {"center.diffTorqueSplit": 0.3}).run(
        SETTLED
    )
    assert of_wheels(rig.run(), "DriveTorque") == approx([15, 15, 35, 35])
    carrier = 0.3 * rig["WheelSpeed_FL"] + 0.7 * rig["WheelSpeed_RL"]
    assert rig["ClutchSlip"] == approx(carrier - rig["EngineRpm"] * RPM)


def test_with_three_lsds_each_axle_senses_its_nominal_share():
    rig = bench("awd", SLIPPING | wheel_speeds(0, 20, 80, 60)).run(SETTLED)
    centre, front, rear = 0.25 * 100, 0.25 * 40, 0.25 * 60
    assert [rig["CenterLockTorque"], rig["DiffLockTorque_F"], rig["DiffLockTorque_R"]] == approx(
        [centre, front, -rear]
    )
    halves = [(40 + centre) / 2, (60 - centre) / 2]
    expected = [halves[0] + front, halves[0] - front, halves[1] - rear, halves[1] + rear]
    assert of_wheels(rig.run(), "DriveTorque") == approx(expected)


def test_brakes_within_their_capacity_hold_their_wheels_at_exactly_zero():
    rig = bench("rear", SLIPPING | wheel_speeds(3, -2, 1, 4)).run(0.05, {"Brake": 1})
    assert of_wheels(rig, "WheelSpeed") == [0, 0, 0, 0]
    assert of_wheels(rig, "WheelLocked") == [True] * 4
    assert rig["ClutchTorque"] == 100
    assert rig["DriveTorque_RL"] + rig["DriveTorque_RR"] == approx(100)


def test_a_wheel_at_rest_without_its_brake_is_not_locked():
    assert of_wheels(bench("rear").run(inputs={"Handbrake": 1}), "WheelLocked") == [False, False, True, True]


def test_pedal_handbrake_and_request_add_up_and_stop_at_zero():
    inputs = {"Brake": 0.2, "Handbrake": 0.4, "BrakeRequest_FL": -500, "BrakeRequest_RR": 50}
    rig = bench("rear", wheel_speeds(100, 100, 100, -100) | opened("rear")).run(0.1, inputs)
    slowing = [0, -200, -200 - 300, 200 + 300 + 50]
    expected = [
        start + 0.1 * torque / WHEEL_INERTIA
        for start, torque in zip([100, 100, 100, -100], slowing, strict=True)
    ]
    assert of_wheels(rig, "WheelSpeed") == approx(expected)
    assert rig["WheelAngle_FR"] == approx(0.1 * (100 + expected[1]) / 2)


@pytest.mark.parametrize("damping", [0, 300, 1e6])
def test_tire_damping_is_implicit_about_the_speed_at_the_start_of_the_step(damping):
    rig = bench("rear", wheel_speeds(20, 0, 0, 0)).run(
        0.01, {"TireTorque_FL": 600, "TireDamping_FL": damping}
    )
    gain = 0.0
    for _ in range(10):
        gain = (WHEEL_INERTIA * gain + 0.001 * 600) / (WHEEL_INERTIA + 0.001 * damping)
    assert rig["WheelSpeed_FL"] - 20 == approx(gain, rel=1e-9)
    assert rig["TireTorqueApplied_FL"] == approx(WHEEL_INERTIA * gain / 0.01, rel=1e-6)
