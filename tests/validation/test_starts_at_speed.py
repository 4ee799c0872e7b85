"""A start at speed has no jolt: with a driver, with `steady`, and with a user's own controller."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.authoring import Component, Number
from halfshaft.validation.cycles.driving import with_driver
from tests.support import fmu_of, run_cli
from tests.support.builds import ROOT

FAULTS = ROOT / "tests" / "validation" / "faults"
CLIMB = {"InitialSpeed": 80 / 3.6, "Grade": math.atan(0.05)}


def built(preset, driven=False):
    car = halfshaft.load(preset)
    return fmu_of(with_driver(car) if driven else car, vehicle=True)


def acceleration(results):
    return np.diff(results["Speed"]) / np.diff(results.time)


@pytest.mark.parametrize("preset", ["electric", "automatic", "coupe", "hybrid"])
def test_a_cycle_that_starts_at_speed_cruises_from_its_first_row(preset):
    results = halfshaft.simulate(built(preset, True), cycle=FAULTS / "rolling_start.csv", step=0.02).results
    assert results["Speed"] == approx(50 / 3.6, abs=0.03)
    assert np.abs(acceleration(results)).max() < 0.15
    assert not results["Brake"].any() and results["EngineRpm"][0] < (4000 if preset == "electric" else 2200)
    assert results["Gear"].min() == results["Gear"].max() > 0


def test_a_car_that_cannot_climb_stands_on_its_brake():
    flat = {"battery.initialCharge": 0.04}
    run = halfshaft.simulate(built("electric", True), cycle=FAULTS / "hill_60.csv", overrides=flat)
    end = run.results.between(200, 400)
    assert (
        end["Speed"] == approx(0, abs=1e-9)
        and end["Brake"].min() > 0.06 * 9.81 / 9
        and not end["Throttle"].any()
    )
    assert 2 < run.results["Distance"].max() - end["Distance"][-1] < 3


def test_it_tries_again_when_a_host_levels_the_road():
    wall = {"time": [0, 1, 9, 10, 25], "driver.speed": [0, 5, 5, 5, 5], "Grade [%]": [90, 90, 90, 0, 0]}
    results = halfshaft.simulate(built("electric", True), input=wall).results
    assert results.between(7, 9)["Brake"].all() and results["Speed"][-1] == approx(5, abs=0.05)


@pytest.mark.parametrize("preset", ["automatic", "coupe", "hybrid"])
def test_steady_holds_a_climb_with_no_shift_and_nothing_used_up(preset):
    results = halfshaft.simulate(built(preset), steady=True, duration=3, overrides=CLIMB).results
    assert np.abs(acceleration(results)).max() < 0.01
    assert results["Speed"][0] == approx(80 / 3.6) and np.ptp(results["Gear"]) == 0
    assert results["Distance"][0] == results["FuelUsed"][0] == results["WheelAngle_FL"][0] == 0
    if preset == "hybrid":
        with halfshaft.start(built(preset)) as plain:
            assert results["StateOfCharge"][0] == plain["StateOfCharge"]


def test_the_pedal_that_it_finds_balances_the_road_and_a_reset_finds_another():
    with halfshaft.start(built("coupe"), steady=True, overrides=CLIMB | {"InitialGear": 4}) as car:
        weight = car["body.mass"] * 9.80665 * math.sin(CLIMB["Grade"])
        assert (car.time, car["Gear"], car["Brake"]) == (0, 4, 0)
        car.step(0.01)
        assert car["body.tractiveForce"] == approx(weight + car["body.dragForce"], abs=2)
        for changes, pedal in (({"Grade": -0.2}, "Brake"), ({"InitialSpeed": -3, "Grade": 0}, "Throttle")):
            car.reset(changes)
            speed = car["Speed"]
            car.step(3)
            assert car[pedal] > 0 and car["Speed"] == approx(speed, abs=0.01)


def test_each_member_of_a_batch_is_steady_or_has_failed():
    speeds = np.array([0, 10, 30, 150.0])
    with halfshaft.start(
        built("electric"), count=4, jobs=1, steady=True, overrides={"InitialSpeed": speeds}
    ) as cars:
        cars.step(3)
        assert cars["Speed"][:3] == approx(speeds[:3], abs=0.01)
        assert list(cars.failures) == [3] and "cannot hold 540 km/h" in cars.failures[3]


def test_inputs_go_on_from_a_steady_start_under_their_own_grade():
    tip_in = {"time": [0, 1, 1, 2], "Grade": [0.05, 0.05, 0, 0]}
    results = halfshaft.simulate(
        built("electric"), input=tip_in, steady=True, overrides={"InitialSpeed": 20}
    ).results
    assert acceleration(results.between(0, 1)) == approx(0, abs=0.002)
    assert acceleration(results.between(1.1, 1.3)).mean() == approx(9.81 * 0.05, rel=0.1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            ["InitialSpeed=50", "Grade=0.4"],
            "cannot hold 180 km/h on a grade of 42.3 %: at full throttle in gear",
        ),
        (["InitialSpeed=10", "Grade=-0.3", "Grip_*=0.1"], "on full brakes it gains"),
        (["InitialSpeed=10", "Throttle=0.3"], "Throttle is what steady finds"),
    ],
)
def test_a_speed_that_cannot_be_held_is_refused_with_the_cause(tmp_path, settings, cause):
    ran = run_cli(
        "simulate", built("coupe"), "--steady", "-o", tmp_path / "out", *(f"--set={s}" for s in settings)
    )
    assert ran.code == 2 and cause in " ".join(ran.err.split()) and not (tmp_path / "out").exists()


def without_its_controller():
    car = halfshaft.load("eight-speed", overrides={"engine.airLag": 0.3})
    del car.parts["tcu"]
    car.connections = [[each for each in joined if not each.startswith("tcu.")] for joined in car.connections]
    return car


class OwnController(Component):
    """It closes sixth gear, and presses harder on a clutch that slips."""

    type = "sixthGear"
    supervises = True
    parameters = (Number("pressure", 0.9, "With no slip", ""),)

    def equations(self, m):
        for name in "ABCDE":
            clutch = m.other(name)
            slip = abs(m.speed("a", of=clutch) - m.speed("b", of=clutch)) if name in "CDE" else 0
            m.drive(name, "command", m["pressure"] + 0.01 * slip if name in "CDE" else 0)


#: The 8HP45's published ratios, and the preset's final drive and tire.
@pytest.mark.parametrize(("closed", "ratio"), [("BCE", 2.106), ("BCD", 1.285), ("ADE", 0.667), ("AB", None)])
def test_the_shafts_start_to_suit_the_elements_that_the_inputs_close(closed, ratio):
    start = {"InitialSpeed": 20, "Throttle": 0.3} | {f"{name}.command": 1 for name in closed}
    with halfshaft.start(fmu_of(without_its_controller(), vehicle=True), overrides=start) as car:
        assert [car[f"{name}.slip"] for name in closed] == approx([0] * len(closed), abs=1e-9)
        if ratio:
            assert car["engine.speed"] == car["turbine.speed"] == approx(20 / 0.325 * 2.8 * ratio, rel=1e-3)
            assert car["engine.torque"] > 0, "the air has had the first pedal for a while"


def test_and_those_that_a_component_closes_but_at_rest_the_engine_idles():
    car = without_its_controller()
    car.add("own", "sixthGear")
    with halfshaft.start(fmu_of(car, vehicle=True), overrides={"InitialSpeed": 20}) as plant:
        assert plant["engine.speed"] == approx(20 / 0.325 * 2.8)
        plant.step(0.2)
        assert sum(plant[f"{name}.lossEnergy"] for name in "CDE") == approx(0, abs=1e-6)
        plant.reset(InitialSpeed=0)
        assert (plant["EngineRpm"], plant["turbine.speed"]) == (approx(700), 0)
