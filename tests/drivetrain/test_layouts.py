"""Vehicles that no preset resembles: the usual signals must still wire themselves rightly."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.drivetrain.cars import RPM
from tests.support import Rig, fmu_of

PRIMARY, GEARS, FINAL, RADIUS, MASS, GRAVITY = 1.9, [2.6, 1.9], 2.8, 0.31, 270, 9.80665


def motorcycle():
    """A primary drive lies ahead of the clutch, and a pump's gearbox comes first in the description."""
    d = halfshaft.Description("motorcycle")
    d.add("pumpBox", "gearbox", gears=[1], mode="manual", signals={"gearRequest": 0})
    d.add("engine", "combustionEngine", torqueCurve=[[0, 40]], inertia=0.02, idleRpm=1300, engineBrakingIdle=90, engineBrakingRedline=90)  # fmt: skip
    d.add("primary", "gear", gearRatio=PRIMARY)
    d.add("clutch", "clutch", maxTorque=200, clutchBiteRpm=1000)
    d.add(
        "gearbox",
        "gearbox",
        gears=GEARS,
        finalDrive=FINAL,
        inputInertia=0.002,
        outputInertia=0,
        shiftUpAt=0.9,
    )
    d.add("F", "wheel", inertia=0.5, brakeTorque=5000, signals={"brake": "Handbrake"})
    d.add("R", "wheel", inertia=0.7)
    d.add("body", "body", mass=MASS, wheelbase=1.4, cgToFrontAxle=0.7, cgHeight=0.9, airDensity=0)
    d.connect("engine.shaft", "primary.input", "pumpBox.input")
    d.connect("primary.output", "clutch.a")
    d.connect("clutch.b", "gearbox.input")
    d.connect("gearbox.output", "R.hub")
    d.add("pump", "inertia", inertia=0.01)
    d.connect("pumpBox.output", "pump.a")
    return d


def bike(start=None):
    return Rig(fmu_of(motorcycle(), vehicle=True), start)


def at_engine_rpm(rpm):
    return {"InitialGear": 1, "InitialSpeed": rpm * RPM / (PRIMARY * GEARS[0] * FINAL) * RADIUS}


@pytest.mark.parametrize(("share", "gear"), [(0.899, 1), (0.901, 2)])
def test_behind_a_primary_drive_the_shift_point_is_still_a_share_of_the_engines_redline(share, gear):
    rig = bike(at_engine_rpm(share * 6500))
    assert (rig["EngineRpm"], rig["ClutchSlip"]) == approx((share * 6500, 0), abs=1e-9)
    assert rig.run(inputs={"Throttle": 1})["Gear"] == gear


def test_the_initial_gear_is_that_of_the_gearbox_that_drives_the_wheels():
    rig = bike({"InitialGear": 2})
    assert (rig["Gear"], rig["pumpBox.gear"]) == (2, 0)


def test_behind_a_primary_drive_the_clutch_bites_by_the_engines_rpm():
    assert bike({"InitialEngineRpm": 1300 + 250}).run()["clutch.capacity"] == approx(200 / 4)


def test_the_governor_covers_any_drag_by_default():
    assert bike().run(3, {"Brake": 1})["EngineRpm"] == approx(1300 * (1 - 0.1 / 4))


def test_once_a_wheel_has_lifted_the_other_carries_the_weight_and_no_more():
    rig = bike({"InitialSpeed": 30, "tireF.loadSensitivity": 0}).run(0.5, {"Handbrake": 7})
    assert (rig["tireF.load"], rig["tireR.load"]) == approx((MASS * GRAVITY, 0), abs=1e-9)
    assert rig["body.acceleration"] == approx(-0.85 * GRAVITY)
    assert rig["F.brakeCapacity"] == 5000


def hybrid():
    """One motor is on the crankshaft, one in a wheel, and one behind a disconnect and an elastic shaft."""
    d = halfshaft.Description("three motors")
    for motor in ("hubMotor", "axleMotor", "crankMotor"):
        d.add(motor, "electricMotor", maxTorque=100, inertia=0.05)
    d.add("engine", "combustionEngine")
    d.add("dog", "disconnect", gearRatio=8)
    d.add("pinion", "inertia", inertia=0.1)
    d.add("shaft", "springDamper", stiffness=8000, damping=30)
    d.add("F", "wheel")
    d.add("R", "wheel")
    d.connect("engine.shaft", "crankMotor.shaft")
    d.connect("hubMotor.shaft", "F.hub")
    d.connect("axleMotor.shaft", "dog.input")
    d.connect("dog.output", "pinion.a")
    d.connect("pinion.b", "shaft.a")
    d.connect("shaft.b", "R.hub")
    return d


def test_motors_start_at_the_speed_of_their_wheels_whatever_the_engines():
    rig = Rig(
        fmu_of(hybrid()), {"InitialWheelSpeed_F": 50, "InitialWheelSpeed_R": 60, "InitialEngineRpm": 3000}
    )
    assert [rig[f"{name}.speed"] for name in ("hubMotor", "axleMotor", "crankMotor")] == approx(
        [50, 480, 3000 * RPM]
    )


def test_a_motor_on_the_crankshaft_does_not_regenerate_the_engine_to_a_stall():
    assert Rig(fmu_of(hybrid()), {"InitialEngineRpm": 3000}).run(10)["EngineRpm"] == approx(
        850 * (1 - 0.1 / 4)
    )


@pytest.mark.parametrize(("speed", "direction"), [(14.9, -1), (15.1, 0)])
def test_a_motor_reverses_only_while_rolling_and_never_pulls_the_wrong_way_whatever_its_reduction(
    speed, direction
):
    rig = Rig(fmu_of(hybrid()), {"InitialWheelSpeed_F": speed, "InitialWheelSpeed_R": speed})
    rig.run(inputs={"Throttle": 1, "GearRequest": -1})
    assert np.sign([rig["hubMotor.torque"], rig["axleMotor.torque"]]).tolist() == [direction] * 2
