"""Everyday situations that trip simulated drivetrains up, over every preset that can meet them."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.shifting.cars import car, drive, gears_of
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.long

MANUAL = ["coupe", "offroader"]
STEPPED = ["automatic", "eight-speed", "hatchback", "4x4", "truck", "dual"]
UNGEARED = ["electric", "hybrid", "traffic"]
#: Those whose engine is tied to the wheels by a friction clutch.
CLUTCHED = [*MANUAL, "hatchback", "4x4", "truck", "kart", "dual"]
STEP = 0.004


def slope(percent):
    return math.atan(percent / 100)


@pytest.mark.parametrize("name", STEPPED + UNGEARED + MANUAL)
@pytest.mark.parametrize("direction", [1, -1])
def test_it_gains_no_speed_against_the_selected_direction_and_then_turns(name, direction):
    start = {"InitialGear": -direction, "InitialSpeed": -2.3 * direction}
    run = drive(car(name), 6, {"Throttle": 0.5, "GearRequest": direction}, start, step=STEP)
    assert (direction * run["Speed"]).min() >= -2.3 - 1e-3
    assert direction * run["Speed"][-1] > 2


@pytest.mark.parametrize("name", STEPPED + UNGEARED)
def test_reverse_at_speed_is_not_taken_and_the_throttle_does_nothing(name):
    run = drive(car(name), 3, {"Throttle": 1, "GearRequest": -1}, {"InitialSpeed": 15}, step=STEP)
    assert run["Gear"].min() >= 0
    assert run["Speed"].max() < 15.05


@pytest.mark.parametrize("name", STEPPED + UNGEARED + MANUAL + ["kart"])
@pytest.mark.parametrize("direction", [1, -1])
def test_after_rolling_away_in_neutral_it_climbs(name, direction):
    if direction < 0 and name == "kart":
        return  # it has no reverse
    inputs = {"Grade": direction * slope(10), "Throttle": {0: 0, 3: 1}, "GearRequest": {0: 0, 3: direction}}
    if name not in (*MANUAL, "hybrid", "traffic"):
        inputs["Selector"] = {0: 1, 3: 0}
    run = drive(car(name), 10, inputs, step=STEP)
    assert (direction * run["Speed"]).min() < -2
    assert direction * run["Speed"][-1] > 2


@pytest.mark.parametrize("name", CLUTCHED)
def test_rolling_off_in_first_the_clutch_closes_and_the_engine_holds_the_car(name):
    inputs = {"Grade": -slope(5 if name == "truck" else 10), "GearRequest": 1}
    inputs |= {} if name in MANUAL else {"Selector": 3}
    ideal = {"gearbox.efficiency": 1, "rear.efficiency": 1} if name == "coupe" else {}
    run = drive(car(name), 150, inputs, {"InitialGear": 1} | ideal, ["ClutchSlip"], STEP)
    assert abs(run["ClutchSlip"][-1]) < 1e-6
    assert abs(run["body.acceleration"][-1]) < 0.01
    assert name != "coupe" or run["Speed"][-1] == approx(5.2, abs=0.15)


@pytest.mark.parametrize("name", CLUTCHED)
@pytest.mark.parametrize("percent", [3, -3])
def test_switched_off_and_in_gear_it_holds_the_car(name, percent):
    rig = Rig(car(name), {"InitialGear": 1}, STEP)
    rig.run(5, {"Grade": slope(percent), "GearRequest": 1, "engine.running": False, "Brake": 1})
    parked = rig["Distance"]
    assert rig.run(10, {"Brake": 0})["Distance"] == approx(parked, abs=1e-3)
    assert abs(rig["Distance"]) < 0.01


@pytest.mark.parametrize("name", STEPPED)
@pytest.mark.parametrize("percent", [25, 35])
def test_it_does_not_hunt_on_a_steep_hill(name, percent):
    run = drive(car(name), 60, {"Throttle": 1, "Grade": slope(percent)}, record=["Distance"], step=STEP)
    assert np.count_nonzero(np.diff(run["Gear"]) < 0) <= 2
    if (name, percent) == ("truck", 25):  # on 35 % a shift would bring it to a stop
        at_peak_power = 375e3 / (Rig(car(name))["body.mass"] * 9.81 * math.sin(slope(percent)))
        assert 0.7 < run["Distance"][-1] / (60 * at_peak_power) < 1


def test_a_gear_that_failed_on_the_hill_is_taken_once_the_road_eases():
    inputs = {"Throttle": 1, "Grade": {0: slope(23), 30: slope(5)}}
    run = drive(car("truck"), 40, inputs, record=["gearbox.holding"], step=STEP)
    assert np.all(run["gearbox.holding"][(run["time"] > 25) & (run["time"] < 30)] == 1)
    assert run["Gear"][-1] >= 6


@pytest.mark.parametrize("name", STEPPED)
@pytest.mark.parametrize("throttle", [0.5, 1])
def test_on_ice_it_shifts_by_the_cars_speed_and_does_not_hunt(name, throttle):
    grips = {variable: 0.1 for variable in Rig(car(name)).variables if variable.startswith("Grip_")}
    run = drive(car(name), 15, {"Throttle": throttle, **grips}, step=STEP)
    assert np.diff(run["Gear"]).min() >= 0
    # With grip, the same pedal reaches each gear at about the same speed.
    dry = drive(car(name), 15, {"Throttle": throttle}, step=STEP)
    assert run["Gear"][-1] <= dry["Gear"][np.argmax(dry["Speed"] > 1.2 * run["Speed"][-1])]


def test_without_the_vehicle_an_undriven_wheel_shows_the_wheelspin_if_the_importer_turns_it():
    def gear_after(rolling_torque):
        inputs = {
            "Throttle": 1,
            "TireTorque_RL": rolling_torque,
            "TireTorque_FL": -200,
            "TireTorque_FR": -200,
        }
        return Rig(fmu_of("hatchback")).run(6, inputs)["Gear"]

    assert (gear_after(3), gear_after(0)) == (1, 5)


@pytest.mark.parametrize("name", STEPPED + UNGEARED + ["kart"])
def test_coasting_down_it_never_brakes_hard(name):
    run = drive(car(name), 100, {"Throttle": 0}, {"InitialSpeed": 25}, step=STEP)
    assert name not in STEPPED or np.count_nonzero(np.diff(run["Gear"]) < 0) >= 2
    assert run["body.acceleration"].min() > -2


@pytest.mark.parametrize("name", STEPPED)
def test_easing_the_brake_in_a_stop_does_not_shift_it_up_again(name):
    brake = {0: 0} | {time: 0.02 if time % 2 else 0.15 for time in range(6, 30)}
    run = drive(car(name), 30, {"Brake": brake}, {"InitialSpeed": 22}, step=STEP)
    gears = gears_of({"Gear": run["Gear"][run["time"] > 6]})
    assert gears == sorted(gears, reverse=True)
    assert len(gears) > (1 if name == "dual" else 2)  # it takes second as soon as the brake is on


@pytest.mark.parametrize(("throttle", "wait"), [(0.1, 3), (0.25, 0)])
def test_after_braking_a_light_throttle_must_last_before_it_shifts_up_again(throttle, wait):
    inputs = {"Brake": {0: 0, 4: 0.06, 6: 0, 8: 0}, "Throttle": {0: 0.2, 4: 0, 8: throttle}}
    run = drive(
        car("hatchback"),
        13,
        inputs,
        {"InitialSpeed": 20, "gearbox.shiftLightFactor": 0.38, "gearbox.shiftProgression": 0.8},
        step=STEP,
    )
    time, change = run["time"][1:], np.diff(run["Gear"])
    assert (change[time > 4] < 0).any()
    assert time[(change > 0) & (time > 4)][0] == approx(8 + wait, abs=0.02)
