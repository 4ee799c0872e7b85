"""What an engine burns at steady speeds, by a Willans line and by a map."""

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

from tests.components.benches import RPM, Bench
from tests.support import shared

ENGINE = {"torqueCurve": [[0, 200]], "idleRpm": 800, "control": "torque"}
DRAG = {"redlineRpm": 6800, "engineBrakingIdle": 10, "engineBrakingRedline": 70}
MAP = np.array(
    [[0, 0, 80, 160], [1000, 2e-4, 6e-4, 12e-4], [3000, 5e-4, 18e-4, 34e-4], [5000, 10e-4, 31e-4, 60e-4]]
)
FUEL = {"heatingValue": 42e6, "fuelDensity": 830, "carbonDioxide": 3.1}
BENCH = Bench("fuel")
for name, values in {
    "bare": {"indicatedEfficiency": 0.4},
    "full": {
        "indicatedEfficiency": 0.45,
        "idleFuelRate": 1.5e-4,
        "fullLoadPenalty": 0.1,
        "cutoffRpm": 1400,
        **FUEL,
    },
    "mapped": {"fuelMap": MAP},
}.items():
    BENCH.add(name, "combustionEngine", **ENGINE, **DRAG, **values).dynamometer(
        f"{name}Load", f"{name}.shaft"
    )
BENCH.add("free", "mapEngine", torqueMap=[[0, -15, 150]], indicatedEfficiency=0.4, idleFuelRate=2e-4)
BENCH.mass("flywheel", "free.shaft")


def drag(rpm):
    return 10 + 0.01 * (rpm - 800)


def held(name, rpm, torque, bench=BENCH):
    return bench.rig().run(0.01, {f"{name}Load.speed": rpm * RPM, f"{name}.torqueRequest": torque})


def rate(name, rpm, torque):
    return held(name, rpm, torque)[f"{name}.fuelRate"]


@pytest.mark.parametrize(("rpm", "torque"), [(800, 0), (1500, 40), (3000, -10), (3000, 120), (6000, 200)])
def test_a_willans_line_gives_its_closed_form(rpm, torque):
    work, load = (torque + drag(rpm)) * rpm * RPM, (torque + drag(rpm)) / (200 + drag(rpm))
    assert rate("bare", rpm, torque) == approx(work / 0.4 / 43e6, rel=1e-9)
    beyond_idle = work * (1 + 0.1 * load**2) - 10 * 800 * RPM
    assert rate("full", rpm, torque) == approx(1.5e-4 + beyond_idle / 0.45 / 42e6, rel=1e-9)


@pytest.mark.parametrize(("name", "cutoff", "idling"), [("full", 1400, 1.5e-4), ("mapped", 1200, 0.8 * 2e-4)])
def test_the_overrun_burns_nothing_above_the_cutoff_and_idle_fuel_below(name, cutoff, idling):
    assert rate(name, cutoff + 1, -100) == 0
    assert rate(name, cutoff - 1, -100) == approx(idling)


def test_an_engine_idles_at_its_idle_rate_and_burns_nothing_when_off():
    rig = BENCH.rig().run(20)
    assert (rig["free.fuelRate"], rig["free.fuelUsed"]) == approx((2e-4, 20 * 2e-4), rel=1e-6)
    assert rig.run(None, {"free.running": False})["free.fuelRate"] == 0


@pytest.mark.parametrize(("rpm", "torque"), [(1000, 80), (2200, 30), (4100, 133), (5000, 160)])
def test_a_map_is_bilinear(rpm, torque):
    expected = RegularGridInterpolator((MAP[1:, 0], MAP[0, 1:]), MAP[1:, 1:])((rpm, torque))
    assert rate("mapped", rpm, torque) == approx(float(expected))


def test_beyond_a_map_the_fuel_follows_the_work_of_combustion():
    assert rate("mapped", 3000, -16) == approx(5e-4 / 2)
    assert rate("mapped", 3000, 200) == approx(34e-4 * 232 / 192)
    assert rate("mapped", 6000, 80) == approx(31e-4 * 6 / 5)


def test_the_totals_add_up_over_time_and_over_engines():
    rig = held("full", 3000, 120)
    before = rig["full.fuelUsed"]
    rig.run(10, {"Throttle": 0.1})
    assert rig["full.fuelUsed"] - before == approx(10 * rig["full.fuelRate"])
    assert rig["full.fuelVolume"] == approx(rig["full.fuelUsed"] / 830)
    assert rig["full.carbonDioxideMass"] == approx(rig["full.fuelUsed"] * 3.1)
    for total, each in (("FuelRate", "fuelRate"), ("FuelUsed", "fuelUsed")):
        assert rig[total] == approx(sum(rig[f"{name}.{each}"] for name in ("bare", "full", "mapped", "free")))


def test_the_fuels_energy_goes_to_the_exhaust_the_drag_and_the_flywheel():
    rig = BENCH.rig(step=0.02)
    stored = rig["free.storedEnergy"] + rig["flywheel.storedEnergy"]
    rig.run(8, {"Throttle": 1}).run(60, {"Throttle": 0})  # through the limiter, and back to the governor
    gained = rig["free.storedEnergy"] + rig["flywheel.storedEnergy"] - stored
    assert rig["free.fuelUsed"] * 43e6 == approx(rig["free.combustionLoss"] + rig["free.lossEnergy"] + gained)


def test_the_mazdas_map_gives_back_its_own_points_and_its_best_one():
    path = shared("measured", "maps", "engine_mazda_2.0_skyactiv_2014.csv")
    bench = Bench("mazda").add("engine", "combustionEngine", **ENGINE, fuelMap=str(path))
    rig = bench.dynamometer("engineLoad", "engine.shaft").rig()

    def grams(rpm, torque):
        return (
            1e3 * rig.run(0.002, {"engineLoad.speed": rpm * RPM, "engine.torqueRequest": torque})["FuelRate"]
        )

    rpm, torque, measured = np.loadtxt(path, delimiter=",", skiprows=1).T
    burnt = np.array(list(map(grams, rpm, torque)))
    assert burnt == approx(measured, rel=0.001)
    assert (burnt / (rpm * RPM * torque)).min() * 3.6e6 == approx(232.4, abs=0.1)
    between = [grams(n, t) / (n * RPM * t) for n in range(1000, 5600, 150) for t in range(20, 200, 7)]
    assert min(between) * 3.6e6 > 232
