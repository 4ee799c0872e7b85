"""The FTP-75, cold starts, several cycles at once, and EPA's rule."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.validation.cycles.cold import with_warm_up
from halfshaft.validation.cycles.cycle import MPH, Cycle
from halfshaft.validation.cycles.driving import with_driver
from halfshaft.validation.cycles.reading import read_cycle
from halfshaft.validation.cycles.tracking import tracking
from halfshaft.validation.running.runs.results import Results
from tests.cycles.runs import driven, follow
from tests.support import fmu_of, run_cli

COOLANT, OIL = "engine.coolantTemperature", "engine.oilTemperature"


@pytest.fixture(scope="module")
def car():
    return fmu_of(with_driver(with_warm_up(halfshaft.load("automatic"))), vehicle=True)


@pytest.fixture(scope="module")
def runs():
    return halfshaft.simulate(
        "automatic", cycle=["hwfet", "ftp75", "udds"], record=["FuelUsed", "Distance", COOLANT, OIL]
    )


def test_the_ftp75_is_a_udds_and_its_first_505_seconds():
    ftp, udds = read_cycle("ftp75"), read_cycle("udds").speed
    assert ftp.speed.tolist() == [*udds, *udds[1:506]]
    assert ftp.speed.sum() / 1609.344 == approx(11.04, abs=0.005)  # miles


def test_the_ftp75_weights_its_bags_as_epa_does(runs):
    results, metrics = runs["ftp75"].results, runs["ftp75"].metrics
    fuel, way = (
        np.diff(np.interp([0, 505, 1369, 1874], results.time, results[n])) for n in ("FuelUsed", "Distance")
    )
    per_metre = 0.43 * fuel[:2].sum() / way[:2].sum() + 0.57 * fuel[1:].sum() / way[1:].sum()
    assert metrics["litresPer100km"] == approx(per_metre / 745 * 1e8)
    assert metrics["milesPerGallon"] == approx(235.2146 / metrics["litresPer100km"], rel=1e-6)
    assert [metrics[f"bag{number}FuelMass"] for number in (1, 2, 3)] == approx(fuel)
    assert metrics["fuelMass"] == approx(fuel.sum())
    assert 1.08 < fuel[0] / fuel[2] < 1.25  # certified cars have a median of 1.145


def test_only_the_ftp75_starts_cold_and_its_engine_cools_in_the_soak(runs):
    assert [run.results[COOLANT][0] for run in runs.values()] == approx([361.15, 293.15, 361.15])
    results = runs["ftp75"].results
    before, after = np.interp([1369, 1369.1], results.time, 0.6 * results[COOLANT] + 0.4 * results[OIL])
    assert after - 293.15 == approx((before - 293.15) * np.exp(-600 / 9000), abs=0.5)


def test_a_warm_up_changes_nothing_in_a_warm_run(runs):
    with driven("automatic") as fmu:
        assert runs["udds"].metrics["fuelMass"] == approx(
            follow(fmu, "udds", plots=False).metrics["fuelMass"]
        )


def test_city_and_highway_are_combined_by_distance(runs):
    city, highway, combined = (
        runs.metrics[name]["milesPerGallon"] for name in ("ftp75", "hwfet", "combined")
    )
    assert combined == approx(1 / (0.55 / city + 0.45 / highway))
    assert [line.split()[0] for line in str(runs).splitlines()[-5:]] == ["cycle", *runs, "combined"]


def test_cold_starts_any_run_at_the_ambient_temperature(car, runs):
    bag = halfshaft.simulate(car, cycle="udds", cold=True, duration=505).metrics["fuelMass"]
    assert bag == approx(runs["ftp75"].metrics["bag1FuelMass"])
    for way in ({"scenario": "free"}, {"input": {"time": [0, 1], "Handbrake": 1}}, {"cycle": "nedc"}):
        run = halfshaft.simulate(car, cold=True, duration=1, overrides={"AmbientTemperature": 266}, **way)
        assert run.results[COOLANT][0] == 266
    rows = halfshaft.sweep(
        car, {"AmbientTemperature": [260, 300]}, cycle="ftp75", duration=0.1, final=[COOLANT]
    ).rows
    assert [row[COOLANT] for row in rows] == approx([260, 300], abs=0.1)


def test_a_ready_fmu_with_no_warm_up_says_that_it_starts_warm(caplog):
    halfshaft.simulate(
        fmu_of(with_driver(halfshaft.load("automatic")), vehicle=True), cycle="ftp75", duration=1
    )
    assert "starts warm, since its engine has no warm-up" in caplog.text


def test_the_command_takes_several_cycles(car, tmp_path, monkeypatch):
    monkeypatch.setattr("halfshaft.api.simulate.Simulation.figures", lambda _: {})
    done = run_cli(
        "simulate", car, "--cycle", "udds,us06", "--cycle", "nedc", "--cold", "--duration", 1, "-o", tmp_path
    )
    assert done.code == 0
    assert sorted(file.stem.rpartition("-")[2] for file in tmp_path.glob("*.csv")) == ["nedc", "udds", "us06"]
    assert "two cycles named udds" in run_cli("simulate", car, "--cycle", "udds,UDDS").err
    assert (
        "only simulate takes several"
        in run_cli("sweep", car, "--vary", "Grade=0", "--cycle", "udds,us06").err
    )


@pytest.mark.parametrize(
    ("error", "seconds", "throttle", "allowed"),
    [
        (-2, 1.9, 0.5, True),
        (2, 1.9, 0, True),
        (-2, 2, 0.5, False),
        (-2, 30, 1, True),
        (2, 2, 1, False),
        (-20, 30, 1, False),
    ],
)
def test_epa_allows_a_miss_of_under_2_seconds_or_at_full_power(error, seconds, throttle, allowed):
    time = np.arange(1001) / 10
    missing = sum((time > start + 0.05) & (time < start + seconds + 0.05) for start in (10, 11 + seconds))
    results = Results({"time": time, "Speed": 20.0 + error * missing, "Throttle": throttle + 0 * time}, {})
    cycle = Cycle("steady", np.array([0, 100.0]), np.full(2, 20.0), tolerance=2 * MPH)
    assert [miss.is_allowed for miss in tracking(replace(cycle, is_epas=True), results).misses] == [allowed]
    assert [miss.is_allowed for miss in tracking(cycle, results).misses] == [False]


@pytest.mark.parametrize(("standing", "allowed"), [(2, True), (60, False)])
def test_epa_does_not_allow_a_stall_from_which_the_car_recovers(standing, allowed):
    time = np.arange(1001) / 10
    results = Results({"time": time, "Speed": np.clip(time - standing, 0, 20), "Throttle": 1 + 0 * time}, {})
    cycle = Cycle("steady", np.array([0, 100.0]), np.full(2, 20.0), tolerance=2 * MPH, is_epas=True)
    assert [miss.is_allowed for miss in tracking(cycle, results).misses] == [allowed]


def test_a_car_that_lacks_the_power_passes_epas_cycles_alone():
    with driven("kart") as fmu:
        us06, nedc = follow(fmu, "us06"), follow(fmu, "nedc")
    assert all(passed for _, passed, _ in us06.checks) and "EPA's rule allows that" in str(us06)
    assert not nedc.checks[0][1]
