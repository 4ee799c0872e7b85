"""The driver, from a kart to a truck. tests/benchmarks/cycles.py takes every preset through every cycle."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.base.errors import InputError
from halfshaft.validation.cycles import reading
from halfshaft.validation.cycles.cycle import KMH, MPH, Cycle
from halfshaft.validation.cycles.driving import drive_of, with_driver
from halfshaft.validation.running.runs.runner import run
from tests.cycles.runs import driven, follow

pytestmark = pytest.mark.long

CYCLES = [name for name in reading.CYCLES if name != "ftp75"]  # which repeats udds


def route(*rows, **more):
    time, speed = np.array(rows, float).T
    return Cycle("route", time, speed, **{key: np.array(values, float) for key, values in more.items()})


@pytest.mark.parametrize("preset", ["coupe", "automatic", "electric", "hybrid", "kart"])
def test_a_preset_that_has_the_power_stays_in_the_band(preset):
    with driven(preset) as fmu:
        for cycle in ("udds", "hwfet") if preset == "kart" else CYCLES:
            found = follow(fmu, cycle, plots=False)
            assert not found.shortfall()
            assert found.metrics["rmsSpeedError"] < 1.3 * KMH
            assert not found.results.misses


@pytest.mark.parametrize("preset", ["hatchback", "4x4", "automatic"])
def test_it_and_an_automatic_do_not_hunt_between_two_gears(preset):
    """There, back and there again within 3 s, while the cycle asks for about the same acceleration."""
    with driven(preset) as fmu:
        for cycle in CYCLES:
            results = follow(fmu, cycle, {}, ["Gear", "TargetSpeed"]).results
            asked = np.gradient(results["TargetSpeed"], results.time)
            shifts = np.flatnonzero(np.diff(results["Gear"]))
            for rows in zip(shifts, shifts[1:], shifts[2:], strict=False):
                ways, (first, _, last) = np.sign(np.diff(results["Gear"])[rows,]), results.time[rows,]
                seen = (first <= results.time) & (results.time <= last + 0.6)  # the driver looks so far ahead
                is_steady = last - first < 3 and np.ptp(asked[seen]) < 1
                assert not (is_steady and ways[0] != ways[1] != ways[2]), (cycle, first)


def test_on_epas_cycles_it_shifts_a_manual_up_at_the_set_speeds():
    def upshifts(cycle):
        results = follow(fmu, cycle, {}, ["GearRequest", "TargetSpeed"], plots=False).results
        rows = np.flatnonzero(np.diff(results["GearRequest"]) > 0) + 1
        gear, mph = results["GearRequest"][rows], results["TargetSpeed"][rows] / MPH
        return [np.median(mph[gear == each]) for each in (2, 3, 4)]

    udds = reading.read_cycle("udds")
    with driven("coupe") as fmu:
        first, *others = upshifts(udds)
        assert first >= 15  # and later where the engine would labour in second
        assert others == approx([25, 40], abs=1)
        assert upshifts(replace(udds, is_epas=False))[-1] < 35


def test_the_truck_keeps_up_with_a_cycle_that_is_within_its_power():
    with driven("truck") as fmu:
        found = follow(fmu, route((0, 0), (5, 0), (45, 12), (120, 22), (160, 22), (190, 0), (200, 0)))
    assert not found.shortfall()
    assert found.results["Gear"].max() == 12


def test_the_kart_is_told_that_its_top_speed_is_too_low():
    top = 13500 * 1.02 * np.pi / 30 / 6.2 * 0.138  # on its limiter
    with driven("kart") as fmu:
        found = follow(fmu, "nedc")
    (miss,) = found.tracking.misses
    assert 1100 < miss.start < 1116 < 1126 < miss.end < 1130
    assert (miss.target, miss.at_limit) == (approx(120 * KMH), True)
    assert 0.95 * top < miss.speed < top
    assert "kart does not keep up with nedc" in str(found)


def test_it_works_a_pedal_clutch_without_stalling_and_holds_the_car_on_a_hill():
    hill = route((0, 0), (5, 0), (15, 12), (25, 12), (33, 0), (40, 0), (48, 8), grade=[0.12] * 7)
    with driven("coupe") as fmu:
        found = follow(fmu, hill, {"clutch.clutchBiteRpm": 0}, ["EngineRpm", "ClutchPedal", "TargetSpeed"])
    results = found.results
    assert not found.shortfall()
    assert results["EngineRpm"].min() > 0.9 * 800
    assert results["Distance"].min() > -0.2
    assert results.between(36, 39)["Speed"] == approx(0, abs=1e-6)
    assert set(results.between(36, 39)["ClutchPedal"]) == {1}
    assert set(results.between(20, 25)["ClutchPedal"]) == {0}
    assert results["TargetSpeed"] == approx(hill.speed_at(results.time), abs=1e-9)


@pytest.mark.parametrize("preset", ["coupe", "automatic"])
def test_a_cycles_gears_are_taken_and_a_gear_that_is_not_there_is_refused(preset):
    rows = [(0, 15), (5, 15), (10, 15), (15, 15)]
    with driven(preset) as fmu:
        results = follow(fmu, route(*rows, gear=[2, 4, 3, 3])).results
        assert results["Gear"][[0, 40, 90, 140]].tolist() == [2, 2, 4, 3]
        with pytest.raises(InputError, match=r"asks for gear 7 at 5 s, but .* has 6"):
            follow(fmu, route(*rows, gear=[2, 7, 3, 3]))


@pytest.mark.parametrize("share", [0.08, 0.2])
def test_a_gentle_upshift_lands_where_the_driver_is_told(share):
    with driven("coupe") as fmu:
        results = follow(fmu, route((0, 3), (400, 20)), {"driver.upshiftLanding": share}).results
    row = np.flatnonzero(results["Gear"] == 3)[0]
    landing = results["engine.speed"][row - 1] * 1.54 / 2.19 * 30 / np.pi
    assert landing == approx(800 + (share + 0.25 * results["Throttle"][row - 1]) * 6400, rel=0.01)


def test_a_speed_error_fades_in_the_correction_time():
    start = {"InitialSpeed": 19, "driver.correctionTime": 4, "driver.learningTime": 0.2}
    with driven("electric") as fmu:
        error = 20 - follow(fmu, route((0, 20), (10, 20)), start).results["Speed"]
    assert error[80] / error[40] == approx(np.exp(-1), rel=0.08)


@pytest.mark.parametrize("learning", [0.5, 2])
def test_the_distance_lost_to_an_unknown_resistance_grows_with_the_learning_time(learning):
    """Each error is made up in correctionTime, so the loss is the resistance times both times."""
    start = {"driver.learningTime": learning, "driver.correctionTime": 0.9, "driver.footLag": 0}
    start["driver.initialResistance"] = 0
    with driven("electric") as fmu:
        results = follow(fmu, route((0, 40), (40, 40)), start | {"MaxSubstep": 0.002}).results
    pull = (190_000 / 1830 + 3) / (40 + 1)  # as it judges the throttle: power over mass and speed
    resistance = results["Throttle"][-1] * pull
    assert 1600 - results["Distance"][-1] == approx(resistance * learning * 0.9, rel=0.05)


def test_the_foot_lags_the_intention():
    start = {
        "driver.footLag": 2,
        "driver.learningTime": 1e6,
        "driver.correctionTime": 1e6,
        "MaxSubstep": 0.005,
    }
    with driven("kart") as fmu:
        brake = follow(fmu, route((0, 0), (1, 0), (1.5, 1e-3), (9, 0.56)), start).results["Brake"]
    assert brake[0] > brake[20] > brake[40] > 0
    assert (brake[40] - brake[60]) / (brake[20] - brake[40]) == approx(np.exp(-1), rel=0.02)


def test_how_often_rows_are_recorded_changes_nothing():
    cycle = route((0, 0), (2.55, 0), (12, 14), (20, 0))
    with driven("coupe") as fmu:
        ends = [drive_of(cycle, fmu).run(fmu, every=every)["FuelUsed"][-1] for every in (0.02, 0.1, 7)]
    assert ends == approx([ends[0]] * 3, rel=1e-9)


def test_a_chosen_substep_is_kept():
    assert not with_driver(halfshaft.load("kart")).states_substep
    assert with_driver(halfshaft.load("kart", overrides={"MaxSubstep": 0.001})).states_substep
    assert with_driver(halfshaft.load("traffic")).max_substep == approx(1 / 240)


def test_it_drives_a_belt_gearbox_from_a_motor_that_takes_only_a_torque_request():
    car = halfshaft.load("traffic")
    (unit,) = (name for name, part in car.parts.items() if part.type == "directDrive")
    car.parts[unit].type, car.parts[unit].values = "electricMotor", {"control": "torque"}
    car.connections = [each for each in car.connections if f"{unit}.shaft" not in each]
    car.add("belt", "cvt", finalDrive=4)
    car.connect(f"{unit}.shaft", "belt.input")
    car.connect("belt.output", "front.input")
    with driven(car) as fmu:
        assert not follow(fmu, "udds").shortfall()


def told(fmu, seconds, **values):
    """With the driver's own inputs held. By default it neither corrects nor learns, and has no lag."""
    start = {"driver.correctionTime": 1e9, "driver.learningTime": 1e9, "driver.footLag": 0}
    start |= {name if name in fmu else f"driver.{name}": value for name, value in values.items()}
    return run(fmu, duration=seconds, step=min(seconds, 0.1), parameters=start)


@pytest.mark.parametrize("preset", ["electric", "coupe"])
def test_it_moves_off_on_the_preview_and_the_grade_and_counts_no_slip_as_pull(preset):
    with driven(preset) as fmu:
        throttle = told(fmu, 2e-4, accelerationAhead=1, Grade=0.05, MaxSubstep=1e-4)["Throttle"][1]
    assert throttle == approx((1 + 9.81 * 0.05) / 3, rel=0.002)


@pytest.mark.parametrize("grade", [0, 0.1, -0.1])
def test_at_a_stop_it_brakes_by_more_than_the_slope_takes(grade):
    with driven("electric") as fmu:
        assert told(fmu, 1, Grade=grade)["Brake"][-1] == approx((2 + 9.81 * abs(grade)) / 9, rel=0.002)


def test_a_grade_is_not_learnt_as_resistance_too():
    hill = route((0, 20), (10, 20), (10.1, 20), (20, 20), grade=[0, 0, 0.1, 0.1])
    with driven("electric") as fmu:
        assert follow(fmu, hill).results.between(10, 20)["Speed"] == approx(20, abs=0.12)


def test_a_stop_leaves_nothing_learnt_for_the_next_start():
    twice = route((0, 0), (10, 0), (15, 8), (20, 0), (30, 0), (35, 8))
    with driven("electric") as fmu:
        throttle = follow(fmu, twice).results["Throttle"]
    assert throttle[290:330] == approx(throttle[90:130], abs=0.002)


def test_out_of_gear_it_learns_from_the_brake_and_not_from_the_throttle():
    rolling = {"InitialSpeed": 20, "speed": 20, "Selector": 1, "learningTime": 0.3}
    with driven("automatic") as fmu:
        throttle = told(fmu, 3, accelerationAhead=0.05, **rolling)["Throttle"]
        speed = told(fmu, 4, accelerationAhead=-2, **rolling)["Speed"]
    assert throttle[-1] == approx(throttle[10], rel=0.1) and throttle[-1] < 0.9
    assert speed[30] - speed[40] == approx(2, rel=0.01)


def test_the_foot_aims_no_further_than_the_floor():
    def script(fmu):
        fmu["driver.speed"], fmu["driver.footLag"] = 60, 2
        yield 1
        fmu["driver.speed"] = 0
        yield 3

    with driven("electric") as fmu:
        assert run(fmu, script, parameters={"InitialSpeed": 20})["Throttle"][-1] == 0


def test_in_a_cycle_it_lifts_for_an_upshift():
    with driven("coupe") as fmu:
        results = follow(fmu, route((0, 4), (12, 18)), record=["GearRequest"]).results
    shifts = np.flatnonzero(np.diff(results["GearRequest"]) > 0)
    assert len(shifts) > 1
    assert results["Throttle"][shifts].all() and not results["Throttle"][shifts + 2].any()


def test_from_too_low_a_gear_it_shifts_up_one_at_a_time_with_a_pause_between():
    with driven("coupe") as fmu:
        results = follow(fmu, route((0, 20), (8, 20)), {"InitialGear": 2}, ["GearRequest"]).results
    shifts = results.time[np.flatnonzero(np.diff(results["GearRequest"]))]
    assert results["Gear"][0] == 2 and len(shifts) > 1 and np.diff(shifts).min() > 1.4
