"""Gearboxes between an engine of constant torque and a flywheel as heavy as a car."""

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import RPM, STEPS, Bench

TORQUE, CAR = 200, 150
RATIOS = {"gears": [3, 2, 1.4, 1], "reverse": 3, "finalDrive": 4}
BOXES = {
    "dual": ("dualClutchGearbox", RATIOS),
    "sequential": ("gearbox", {**RATIOS, "mode": "manual", "sequential": True, "shiftTime": 0.05}),
    "automatic": ("gearbox", RATIOS),
    "cvt": ("cvt", {"finalDrive": 4, "lowTargetRpm": 1500, "highTargetRpm": 5500}),
}
LAUNCHES = {"sequential": "clutch", "automatic": "torqueConverter", "cvt": "centrifugalClutch"}
BY_HAND, NEUTRAL, PARK = ({"Selector": position} for position in (3, 1, 2))

BENCH = Bench("transmissions")
for name, (kind, values) in BOXES.items():
    BENCH.add(f"{name}Engine", "combustionEngine", torqueCurve=[[0, TORQUE]]).add(name, kind, **values)
    BENCH.mass(f"{name}Car", f"{name}.output", inertia=CAR)
    if name in LAUNCHES:
        BENCH.add(f"{name}Launch", LAUNCHES[name]).connect(f"{name}Engine.shaft", f"{name}Launch.a")
    BENCH.connect(f"{name}Launch.b" if name in LAUNCHES else f"{name}Engine.shaft", f"{name}.input")


def rolling(name, gear, speed, inputs, step=0.001, start=None):
    start = {"InitialGear": gear, f"{name}Car.initialSpeed": speed, **(start or {})}
    return BENCH.rig(start, step).run(0.5, {"GearRequest": gear, **inputs})


DUAL = ["dual.outputTorque", "dual.torque", "dual.oldClutchTorque", "dual.slip", "dualEngine.speed"]


@pytest.mark.parametrize("step", STEPS[:3])
def test_a_dual_clutch_upshift_hands_the_torque_over_with_no_gap_and_no_fight(step):
    run = rolling("dual", 1, 30, {"Throttle": 1, **BY_HAND}, step).record(1, DUAL, {"GearRequest": 2})
    first, second = (TORQUE * ratio * CAR / (CAR + 0.05 + 0.3 * ratio**2) for ratio in (12, 8))
    assert run["dual.outputTorque"].min() > first * 8 / 12
    assert run["dual.outputTorque"][-1] == approx(second)
    assert ((run["dual.torque"] > 1) & (run["dual.oldClutchTorque"] > 1)).sum() * step > 0.04
    assert min(run["dual.torque"].min(), run["dual.oldClutchTorque"].min()) >= 0
    assert run["dual.slip"][-1] == approx(0, abs=1e-8)


@pytest.mark.parametrize("step", STEPS[:3])
def test_a_dual_clutch_downshift_under_power_keeps_pulling_while_the_engine_runs_up(step):
    run = rolling("dual", 3, 40, {"Throttle": 1, **BY_HAND}, step).record(1, DUAL, {"GearRequest": 2})
    assert run["dual.outputTorque"].min() > 0.3 * TORQUE * 5.6
    assert np.diff(run["dualEngine.speed"]).min() > 0
    assert run["dual.slip"][-1] == approx(0, abs=1e-8)


@pytest.mark.parametrize(("gear", "following"), [(3, 2), (2, 3)])
def test_a_dual_clutch_shift_off_the_throttle_is_no_harder_than_the_engines_braking(gear, following):
    run = rolling("dual", gear, 40, BY_HAND).record(1.5, DUAL, {"GearRequest": following})
    assert np.abs(run["dual.torque"]).max() < 1.3 * np.interp(8 * 40 / RPM, [850, 6500], [15, 60])
    assert run["dual.slip"][-1] == approx(0, abs=1e-8)


def test_a_dual_clutch_box_idles_on_the_brake_and_then_goes_up_through_its_gears():
    rig = BENCH.rig().run(1, {"Brake": 1})
    assert rig["dualCar.speed"] == 0
    run = rig.record(15, ["dual.gear", "dual.outputTorque"], {"Brake": 0, "Throttle": 1}, every=0.01)
    assert list(dict.fromkeys(run["dual.gear"])) == [1, 2, 3, 4]
    assert run["dual.outputTorque"][50:].min() > 0


def test_a_sequential_box_takes_every_gear_in_turn_and_cuts_the_throttle_meanwhile():
    rig = rolling("sequential", 1, 40, {"Throttle": 1})
    names = ["sequential.gear", "sequential.outputTorque", "sequentialEngine.torque"]
    run = rig.record(1.5, names, {"GearRequest": 4})
    assert [np.count_nonzero(run["sequential.gear"] == gear) for gear in (2, 3)] == [50, 50]
    assert run["sequentialEngine.torque"][:150].max() < 0
    assert run["sequential.outputTorque"][:150] == approx(0, abs=1e-6)
    assert rig["sequentialEngine.speed"] == approx(4 * rig["sequentialCar.speed"])


@pytest.mark.parametrize(("throttle", "rpm"), [(1, 5500), (0.5, 3500)])
def test_a_cvt_holds_the_engine_at_its_target_while_the_car_gathers_speed(throttle, rpm):
    rig = rolling("cvt", 1, 70, {"Throttle": throttle}).run(2)
    run = rig.record(2, ["cvtEngine.speed", "cvt.ratio", "cvtCar.speed", "cvtEngine.torque"], every=0.01)
    assert run["cvtEngine.speed"] == approx(rpm * RPM, rel=1e-3)
    assert np.diff(run["cvt.ratio"]).max() < 0
    gained = (CAR + 0.05) * (run["cvtCar.speed"][-1] ** 2 - run["cvtCar.speed"][0] ** 2) / 2
    assert gained == approx(run["cvtEngine.torque"].mean() * rpm * RPM * 1.99, rel=1e-3)


def test_a_cvt_keeps_to_its_range_and_its_sweep_time():
    rig = rolling("cvt", 1, 90, {})
    assert rig["cvt.ratio"] == approx(4 * 0.5)
    assert rig.run(0.3, {"Throttle": 1})["cvt.ratio"] == approx(4 * (0.5 + 2 * 0.3 / 1.5))
    assert BENCH.rig().run(1, {"Throttle": 1})["cvt.ratio"] == approx(4 * 2.5)


AUTOMATICS = pytest.mark.parametrize("name", ["dual", "automatic", "cvt"])


@AUTOMATICS
def test_a_negative_request_drives_backwards(name):
    rig = BENCH.rig().run(3, {"GearRequest": -1, "Throttle": 0.5})
    assert rig[f"{name}.gear"] == -1
    assert rig[f"{name}Car.speed"] < -5


@AUTOMATICS
def test_in_neutral_the_engine_revs_and_the_car_rolls_on(name):
    rig = rolling(name, 2, 30, NEUTRAL)
    speed = rig[f"{name}Car.speed"]
    rig.run(2, {"Throttle": 1})
    assert [rig[f"{name}.gear"], rig[f"{name}Car.speed"]] == approx([0, speed])
    assert rig[f"{name}Engine.speed"] > 6400 * RPM
    assert rig.run(2, {"Selector": 0})[f"{name}Car.speed"] > speed + 5


@AUTOMATICS
def test_park_holds_up_to_its_torque_but_does_not_catch_a_rolling_car(name):
    rig = BENCH.rig().run(1, {**PARK, "Throttle": 1, f"{name}CarDrive.torque": 19_900})
    assert rig[f"{name}Car.speed"] == 0
    assert rig.run(0.1, {f"{name}CarDrive.torque": 20_150})[f"{name}Car.speed"] == approx(0.1, rel=1e-3)
    assert rolling(name, 2, 30, PARK)[f"{name}Car.speed"] == approx(30)


@pytest.mark.parametrize("name", ["dual", "automatic"])
def test_by_hand_an_automatic_stays_in_the_gear_asked_for(name):
    rig = rolling(name, 1, 30, {"Throttle": 1, **BY_HAND}).run(5)
    assert rig[f"{name}.gear"] == 1
    assert rig[f"{name}Engine.speed"] > 6500 * RPM
    assert rig.run(3, {"GearRequest": 4})[f"{name}.gear"] == 4


def test_after_a_quick_stop_an_automatic_moves_off_in_first():
    stated = {"InitialGear": 4, "automatic.shiftUpAt": 0.9}  # which takes one gear at a time
    assert BENCH.rig(stated).run(None, {"Brake": 1})["automatic.gear"] == 3
    assert BENCH.rig(stated).run(None, {"Throttle": 0.3})["automatic.gear"] == 1
    assert BENCH.rig({"InitialGear": 4}).run(None, {"Brake": 1})["automatic.gear"] == 1


def test_a_converter_unlocks_for_a_shift_and_in_gears_below_its_least():
    rig = rolling(
        "automatic", 2, 40, {"Throttle": 0.5, **BY_HAND}, start={"automaticLaunch.lockupMinGear": 2}
    )
    assert rig.run(0.5)["automaticLaunch.slip"] == approx(0, abs=1e-8)
    assert rig.run(0.1, {"GearRequest": 3})["automaticLaunch.capacity"] == 0
    assert rig.run(1.5)["automaticLaunch.slip"] == approx(0, abs=1e-8)
    assert rig.run(2, {"GearRequest": 1})["automaticLaunch.capacity"] == 0
