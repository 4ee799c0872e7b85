"""A cycle's results, against closed forms and FASTSim."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.validation.cycles.cycle import Cycle, Phase
from halfshaft.validation.cycles.driving import with_driver
from halfshaft.validation.cycles.dynamometer import efficiency_map
from halfshaft.validation.cycles.reading import read_cycle
from halfshaft.validation.report.plots.cycle import figures
from tests.cycles import peers
from tests.cycles.runs import driven, follow
from tests.support import fmu_of

pytestmark = pytest.mark.long

GRAVITY = 9.80665


@pytest.mark.parametrize(
    ("car", "joules"), [(peers.fusion, (26_292e3, 26_488e3)), (peers.bolt, (3843e3, 6631e3))]
)
def test_consumption_agrees_with_fastsim(car, joules):
    """FASTSim 3.1.0's energies from the tank or the cells; tests/benchmarks/cycles_fastsim.py repeats them."""
    with driven(car()) as fmu:
        assert [follow(fmu, cycle).ledger.supplied for cycle in ("udds", "hwfet")] == approx(joules, rel=0.08)


def test_fuel_is_stated_in_each_published_unit_and_the_phases_add_up():
    with driven("automatic") as fmu:
        found = follow(fmu, "wltc", {"engine.fuelDensity": 800, "engine.carbonDioxide": 3}, ["FuelUsed"])
    kilograms, km, metrics = found.results["FuelUsed"][-1], found.results["Distance"][-1] / 1e3, found.metrics
    assert metrics["fuelMass"] == approx(kilograms)
    assert metrics["litresPer100km"] == approx(kilograms / 0.8 / km * 100)
    assert metrics["milesPerGallon"] == approx(235.2146 / metrics["litresPer100km"], rel=1e-6)
    assert metrics["gramsCo2PerKm"] == approx(3000 * kilograms / km)
    phases = [found.phases[name] for name in ("low", "medium", "high", "extra high")]
    assert sum(phase["fuelMass"] for phase in phases) == approx(kilograms)
    assert [phase["distance"] for phase in phases] == approx([3095, 4756, 7162, 8254], rel=2e-3)


def test_the_range_is_how_far_the_usable_charge_goes():
    small, steady = {"battery.capacity": 20_000, "battery.initialCharge": 1}, np.full(2, 25.0)
    with driven(peers.bolt()) as fmu:
        found = follow(
            fmu, Cycle("steady", np.array([0, 600.0]), steady), small, ["BatteryPower"], battery=True
        )
        emptied = follow(fmu, Cycle("steady", np.array([0, 1500.0]), steady), small).results
    assert found.metrics["wattHoursPerKm"] == approx(found.results["BatteryPower"][-1] / 90, rel=2e-3)
    empty = np.flatnonzero(emptied["battery.charge"] < 1e-3)[0]
    assert found.metrics["range"] == approx(emptied["Distance"][empty], rel=5e-3)


def test_the_range_is_the_same_from_full_and_from_nearly_empty():
    with driven("electric") as fmu:
        full, low = (follow(fmu, "us06", {"battery.initialCharge": each}, battery=True) for each in (1, 0.15))
        assert fmu["battery.initialCharge"] == 0.15 and fmu["Distance"] == low.metrics["distance"]
    assert full.metrics["batteryEnergy"] != approx(low.metrics["batteryEnergy"], rel=1e-3)
    assert full.metrics["range"] == approx(low.metrics["range"], rel=1e-3)


@pytest.mark.parametrize("preset", ["hybrid", "p2"])
def test_a_hybrids_corrected_fuel_is_what_it_burns_lap_after_lap_from_any_charge(preset):
    lap = read_cycle("us06")
    twice = Cycle(
        "twice", np.arange(1201.0), np.append(lap.speed, lap.speed[1:]), phases=(Phase("second", 600, 1200),)
    )
    with driven(preset) as fmu:
        low, high = (
            follow(fmu, lap, {"battery.initialCharge": each}, battery=True).metrics for each in (0.35, 0.85)
        )
        settled = follow(fmu, twice).phases["second"]["fuelMass"]
    assert low["fuelMass"] > 1.1 * high["fuelMass"]
    assert low["correctedFuelMass"] == approx(high["correctedFuelMass"], rel=1e-3)
    assert low["correctedFuelMass"] == approx(settled, rel=0.01)
    assert "range" not in high


def test_a_trip_too_short_to_balance_the_charge_has_no_corrected_fuel():
    with driven("hybrid") as fmu:
        found = follow(fmu, Cycle("crawl", np.array([0, 10, 20.0]), np.array([0, 3, 0.0])), battery=True)
    assert "correctedFuelMass" not in found.metrics and "No corrected fuel, since" in str(found)


def test_a_plug_in_hybrids_range_is_how_far_it_goes_before_its_engine_takes_over():
    plug_in = {"battery.capacity": 100_000, "control.targetCharge": 0.4, "control.chargeGain": 1e6}
    steady = Cycle("steady", np.array([0, 1500.0]), np.full(2, 22.0))
    with driven("hybrid") as fmu:
        found = follow(fmu, replace(steady, time=np.array([0, 600.0])), plug_in, battery=True)
        emptied = follow(fmu, steady, plug_in | {"battery.initialCharge": 0.85}).results
    starts = np.flatnonzero(emptied["engine.fuelUsed"] > 0.005)[0]
    assert found.metrics["range"] == approx(emptied["Distance"][starts], rel=0.03)


@pytest.mark.parametrize("preset", ["automatic", "hybrid", "electric"])
def test_the_default_substep_gives_the_consumption_of_1_ms(preset):
    with driven(preset) as fmu:
        usual, fine = (follow(fmu, "us06", start).as_driven["whole"] for start in ({}, {"MaxSubstep": 0.001}))
    key = next(key for key in ("correctedFuelMass", "fuelMass", "batteryEnergy") if key in usual)
    assert usual[key] == approx(fine[key], rel=0.01)


@pytest.mark.parametrize("preset", ["coupe", "hybrid", "electric"])
def test_the_account_closes_on_a_climb_and_a_lost_entry_would_show(preset):
    climb = Cycle("climb", np.array([0, 20, 100.0]), np.array([0, 15, 15.0]), np.full(3, 0.05))
    with driven(preset) as fmu:
        found, mass = follow(fmu, climb), fmu["body.mass"]
    entries = {entry.label: entry.energy for entry in found.ledger.entries}
    assert entries["height gained"] == approx(
        mass * GRAVITY * np.sin(0.05) * found.metrics["distance"], rel=1e-3
    )
    assert [passed for _, passed, _ in found.checks] == [True] * 3
    found.results["body.lossEnergy"][:] = 0
    assert not replace(found).checks[-1][1]


def test_the_map_behind_the_operating_points_is_the_units_own():
    with driven(peers.bolt()) as fmu:
        measured = efficiency_map(follow(fmu, Cycle("rest", np.arange(2.0), np.zeros(2))), "motor")
    power = measured.torque * measured.rpm * peers.RPM
    assert power.max() == approx(149_140, rel=1e-3)
    assert measured.efficiency[(power > 62e3) & (power < 85e3)] == approx(
        0.9876, abs=5e-3
    )  # between the grid's points


def test_simulate_and_sweep_follow_a_cycle():
    fmu = fmu_of(with_driver(halfshaft.load("automatic")), vehicle=True)
    run = halfshaft.simulate(fmu, cycle="hwfet")
    assert run.metrics["fuelMass"] == run.results["FuelUsed"][-1]
    assert "L/100 km" in str(run)
    table = halfshaft.sweep(fmu, {"rear.gearRatio": [3, 3.6, 4.2]}, cycle="wltc", jobs=1)
    fuel = [row["fuelMass"] for row in table.rows]
    assert fuel[0] < fuel[1] < fuel[2]


def test_the_figures_show_the_band_the_map_and_the_energy():
    with driven("coupe") as fmu:
        drawn = figures(follow(fmu, Cycle("spurt", np.array([0, 10, 20.0]), np.array([0, 20, 0.0]))))
    labels = {
        name: [text.get_text() for text in (*axes.get_legend().get_texts(), *axes.get_yticklabels())]
        for name, figure in drawn.items()
        for axes in figure.axes[:1]
    }
    assert "the test's band" in labels["trace"]
    assert any(label.startswith("efficiency, to 3") for label in labels["map"])
    assert {"fuel", "brakes", "air drag"} <= set(labels["energy"])
