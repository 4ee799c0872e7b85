"""Cars as typed from their spec sheets, with springs, lags and a trailer, in what their kind is apt to get wrong."""

import numpy as np
import pytest

import halfshaft
from tests.driving.test_everyday_faults import own
from tests.driving.test_moving_off import CARS
from tests.shifting.cars import drive, gears_of, nine_speed
from tests.shifting.quality import shifts
from tests.support import fmu_of

pytestmark = pytest.mark.long

FLOORED = {"Throttle": {0: 0.2, 1: 1}}


@pytest.fixture(scope="module")
def sprung():
    """The nine-speed with its dogs, and half-shafts that twist."""
    car = nine_speed()
    car.connections[:] = [ends for ends in car.connections if not ends[0].startswith("rear.output")]
    for side, wheel in enumerate(("RL", "RR"), 1):
        car.add(f"joint{wheel}", "inertia", inertia=0.02)
        car.add(f"shaft{wheel}", "springDamper", stiffness=9000, damping=25)
        car.connect(f"rear.output{side}", f"joint{wheel}.a", f"shaft{wheel}.a")
        car.connect(f"shaft{wheel}.b", f"{wheel}.hub")
    return fmu_of(car, vehicle=True)


def test_a_light_output_ahead_of_elastic_half_shafts_does_not_ring_in_a_kickdown():
    inputs = FLOORED | {"Selector": 3, "GearRequest": {0: 2, 1: 1}}
    run = drive(own("elastic"), 2, inputs, {"InitialSpeed": 6.5}, ["gearbox.phase", "gearbox.inputSpeed"])
    (shift,) = shifts(run, "gearbox")
    assert shift.name == "2-1" and shift.hole < 0.2
    asked = run["gearbox.inputSpeed"][run["Gear"] == 1]
    assert (
        np.abs(np.diff(asked, 2)) > 0.03 * asked[0]
    ).sum() < 4  # one step of torque, as the old clutch slips


@pytest.mark.parametrize("scenario", ["hill-hold", "reverse"])
def test_a_dual_clutch_ahead_of_them_moves_off_and_stops_without_chatter(scenario):
    run = halfshaft.simulate(own("elastic"), scenario=scenario, step=0.001, record=["gearbox.capacity"])
    steps = np.diff(run.results["gearbox.capacity"])
    turns = (steps[1:] * steps[:-1] < 0) & (np.minimum(np.abs(steps[1:]), np.abs(steps[:-1])) > 10)
    assert turns.sum() < 2


def test_dogs_ahead_of_them_go_in_as_the_car_stops(sprung):
    assert not halfshaft.simulate(sprung, scenario="braking", step=0.001).alarms


def test_their_spring_back_from_drive_does_not_add_to_reverse(sprung):
    run = drive(sprung, 4, {"Brake": 0.5, "GearRequest": {0: 1, 1.5: -1}}, record=["DriveTorque_RL"])
    torque = -run["DriveTorque_RL"]
    assert torque[-1] > 100 and torque.max() < 1.1 * torque[-1]


def test_the_search_for_a_steady_pedal_is_not_taken_for_a_tip_in():
    hill = {"InitialSpeed": 22.2, "Grade": 0.05}
    run = halfshaft.simulate(own("elastic"), steady=True, overrides=hill, duration=3).results
    assert np.abs(run["body.acceleration"]).max() < 0.01


def test_a_lock_up_clutch_that_opens_in_a_kickdown_leaves_no_hole():
    pedal = {"time": [0, 1, 1.1, 2.5], "Throttle": [0.2, 0.2, 1, 1]}
    run = halfshaft.simulate(own("towing"), input=pedal, overrides={"InitialSpeed": 19.5}, step=0.001)
    assert gears_of(run.results) == [9, 3] and not run.alarms
    acceleration = run.results["body.acceleration"]
    assert acceleration[1000:].min() > acceleration[1000] - 0.2


def test_a_kickdown_that_is_called_off_goes_back_further_than_an_upshift_skips():
    run = drive(own("towing"), 3, {"Throttle": {0: 0.2, 1: 1, 1.2: 0.2}}, {"InitialSpeed": 19.5})
    assert gears_of(run) == [9, 3, 9]


def test_a_car_that_slows_at_a_heavy_pedal_does_not_shift_up():
    run = drive(
        own("towing"),
        6,
        {"Throttle": 0.67, "Grade": 0.02},
        {"InitialSpeed": 20, "InitialGear": 7},
        step=0.004,
    )
    assert run["body.acceleration"][-1] < -0.03
    assert gears_of(run) == [7]


def test_the_elements_do_not_fight_in_the_last_downshifts_of_a_stop():
    names = ["gearbox.offgoingTorque", "gearbox.oncomingTorque"]
    run = drive(own("towing"), 10, {"Brake": 0.5}, {"InitialSpeed": 14}, names)
    offgoing, oncoming = (run[name] for name in names)
    assert gears_of(run)[-2:] == [2, 1]
    assert np.minimum(np.abs(offgoing), np.abs(oncoming))[offgoing * oncoming < 0].max(initial=0) < 20


@pytest.mark.parametrize(("asked", "taken"), [(1, 3), (5, 5)])
def test_a_run_that_starts_at_speed_takes_the_gear_asked_for_unless_that_over_revs(asked, taken):
    run = drive(own("towing"), 0.5, {"Selector": 3, "GearRequest": asked}, {"InitialSpeed": 27.8})
    assert gears_of(run) == [taken]


def test_a_cvt_does_not_brake_the_car_to_speed_its_engine_up():
    light = {"InitialSpeed": 20, "body.mass": 700, "engine.torqueScale": 0.4}
    run = drive(fmu_of(CARS["scooter"], vehicle=True), 6, FLOORED, light)
    acceleration = run["body.acceleration"][run["time"] > 0.99]
    assert acceleration.min() > acceleration[0] - 0.2 and acceleration[-1] > 0.3


def test_a_run_that_starts_at_speed_has_its_converter_locked():
    run = drive(own("towing"), 0.5, {"Throttle": 0.4}, {"InitialSpeed": 22}, ["converter.slip"])
    assert np.abs(run["converter.slip"]).max() < 1e-6
