"""Ways in which a gearbox with default keys can go wrong, each on a car that shows it."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.driving.cars import RPM
from tests.shifting.cars import car, drive, gears_of
from tests.shifting.quality import shifts
from tests.support import Rig, fmu_of

CARS = Path(__file__).with_name("faults")
WET = {f"Grip_{wheel}": 0.5 for wheel in ("FL", "FR", "RL", "RR")}


def own(name):
    return fmu_of(CARS / f"{name}.toml", vehicle=True)


def test_a_ten_speed_shifts_early_at_a_light_pedal_reaches_its_top_gear_and_kicks_down():
    run = drive(
        own("ten_speed"), 200, {"Throttle": 0.25, "Grade": -0.03}, record=["tcu.shaftSpeed"], step=0.004
    )
    rpm = run["tcu.shaftSpeed"][np.flatnonzero(np.diff(run["Gear"]))] / RPM
    assert gears_of(run) == list(range(1, 11))
    assert rpm.min() > 1400 and rpm.max() < 1900
    run = drive(own("ten_speed"), 3, {"Throttle": {0: 0.3, 1: 1}}, {"InitialGear": 6, "InitialSpeed": 27})
    assert run["Gear"][-1] <= 4


def test_locked_wheels_select_no_low_gear():
    start = {"InitialSpeed": 36, "InitialGear": 8}
    run = drive(car("eight-speed"), 8, {"Brake": {0: 0, 1: 1, 2: 0}, **WET}, start, ["tireRL.slipRatio"])
    assert run["tireRL.slipRatio"].min() == approx(-1)
    assert gears_of(run) == [8]
    assert np.abs(run["tireRL.slipRatio"][run["time"] > 2.6]).max() < 0.05


@pytest.mark.parametrize(("rolls_on", "gear"), [(True, 5), (False, 1)])
def test_without_the_vehicle_a_lock_up_is_told_from_a_stop_once_the_brake_is_off(rolls_on, gear):
    wheels = ("FL", "FR", "RL", "RR")
    rig = Rig(fmu_of("hatchback"), {f"InitialWheelSpeed_{wheel}": 100 for wheel in wheels})
    locked = rig.record(3, ["Gear", "WheelSpeed_FL"], {"Brake": 1}, every=0.01)
    assert locked["WheelSpeed_FL"][-1] == 0 and set(locked["Gear"]) == {5}

    def road(rig):
        return {
            f"TireTorque_{w}": rolls_on * np.clip(30 * (80 - rig[f"WheelSpeed_{w}"]), -300, 300)
            for w in wheels
        }

    run = rig.record(1.5, ["Gear"], {"Brake": 0}, control=road)
    assert run["Gear"].min() == run["Gear"][-1] == gear


def test_a_downshift_on_request_waits_while_it_would_over_rev():
    inputs = {"Selector": 3, "GearRequest": {0: 6, 1: 1}, "Brake": {0: 0, 5: 0.3}}
    run = drive(car("eight-speed"), 13, inputs, {"InitialSpeed": 33, "InitialGear": 6}, ["EngineRpm"])
    assert set(run["Gear"][run["time"] < 5]) == {6} and run["Gear"][-1] == 1
    assert run["EngineRpm"].max() < 6400


@pytest.mark.parametrize("name", ["automatic", "eight-speed", "lepelletier"])
@pytest.mark.parametrize("way", [1, -1])
def test_a_garage_shift_tapers_to_its_steady_torque(name, way):
    inputs = {"Brake": 0.3, "Selector": {0: 1, 1: 0}, "GearRequest": way}
    run = drive(car(name), 4, inputs, record=["DriveTorque_RL"])
    torque = way * run["DriveTorque_RL"][run["time"] > 1]
    assert 100 < torque[-1] < torque.max() < 1.3 * torque[-1]
    assert np.diff(torque[torque.argmax() :]).min() > -0.05 * torque[-1]


def test_a_kickdown_that_is_cancelled_turns_round():
    inputs = {"Throttle": {0: 0.3, 1: 1, 1.2: 0.3}, "Selector": {0: 3, 1: 0}, "GearRequest": 7}
    run = drive(car("eight-speed"), 4, inputs, {"InitialGear": 7, "InitialSpeed": 44}, ["EngineRpm"])
    assert gears_of(run) == [7, 5, 7, 8]
    assert run["EngineRpm"].max() < 0.8 * run["EngineRpm"][0] * 1.2854 / 0.8387


@pytest.mark.parametrize("closed", [0, 1])
def test_a_p2_shifts_with_k0_open_or_closed(closed):
    inputs = {"Throttle": 0.4, "K0.command": closed, "engine.running": closed}
    events = shifts(drive(own("p2"), 12, inputs, record=["gearbox.phase"]), "gearbox")
    assert len(events) > 2
    assert [each for each in events if each.dip < 0.65 or each.surge > 1.15 or each.lasts > 0.62] == []


def test_light_braking_takes_the_gears_in_turn_and_gently():
    run = drive(
        own("dual_clutch"), 40, {"Brake": 0.06}, {"InitialSpeed": 27.8, "InitialGear": 7}, ["EngineRpm"]
    )
    assert gears_of(run) == [7, 6, 5, 4, 3, 2, 1]
    assert run["EngineRpm"][run["Gear"] < 7].max() < 1700
    assert run["body.acceleration"].min() > -1.3


def test_the_presets_give_no_shift_key():
    words = (
        "shiftUp",
        "shiftDown",
        "shiftLight",
        "shiftProg",
        "shiftMargin",
        "shiftHold",
        "kickdown",
        "lockupRpm",
        "lockupM",
    )
    parts = [
        part for name in halfshaft.presets()["drivetrains"] for part in halfshaft.load(name).parts.values()
    ]
    assert [key for part in parts for key in part.values if key.startswith(words)] == []


def test_no_downshift_is_under_way_as_the_car_stops():
    for speed in (6, 8, 10, 12, 14, 16):
        run = drive(car("eight-speed"), 6, {"Brake": 0.3}, {"InitialSpeed": speed}, ["tcu.phase"], step=0.004)
        assert run["tcu.phase"][np.argmax(run["Speed"] < 0.02)] == 0
        assert run["Gear"][-1] == 1
