"""The keys that a `mapEngine` shares with a `combustionEngine`, on a map whose drag is 20 N·m throughout."""

import math

import pytest
from pytest import approx

from tests.components.benches import RPM, Bench, absorbed

MAP = {"torqueMap": [[0, -20, 180]], "idleRpm": 800}
WILLANS = {"indicatedEfficiency": 0.4, "idleFuelRate": 2e-4, "fullLoadPenalty": 0.1, "cutoffRpm": 1400}
HELD = {
    "air": {"airLag": 0.2, "fuelMap": [[0, 0, 160], [1000, 2e-4, 12e-4], [5000, 10e-4, 60e-4]]},
    "turbo": {"boostLag": 0.8, "unboostedTorque": 100},
    "spark": {"sparkAuthority": 0.6, "sparkLag": 0.02, "signals": {"torqueChange": "input"}, **WILLANS},
}
BENCH = Bench("mapEngines")
for name, values in HELD.items():
    BENCH.add(name, "mapEngine", **MAP, **values).dynamometer(f"{name}Load", f"{name}.shaft")
BENCH.add("thrifty", "mapEngine", **MAP, stallRpm=300, starterTorque=100, stopDelay=1.5, inertia=0.2)
BENCH.mass("flywheel", "thrifty.shaft", inertia=0.3)


def held(name, rpm, pedal=0, **keys):
    start = {f"{name}.{key}": value for key, value in keys.items()} | {"Throttle": pedal}
    return BENCH.rig(start).run(0.01, {f"{name}Load.speed": rpm * RPM})


@pytest.mark.parametrize(
    ("keys", "rpm", "pedal", "torque"),
    [
        ({}, 760, 0, 4 * 20 / 2 - 20),
        ({"idleTorqueMax": 120}, 760, 0, 120 / 2 - 20),
        ({"redlineRpm": 5000}, 5025, 1, 200 * 3 / 4 - 20),
    ],
)
def test_the_governor_and_the_limiter_act_over_their_bands(keys, rpm, pedal, torque):
    assert absorbed(held("spark", rpm, pedal, **keys), "sparkLoad") == approx(torque)


@pytest.mark.parametrize(("name", "lag", "at_once"), [("air", 0.2, -20), ("turbo", 0.8, 100)])
def test_the_torque_follows_the_throttle_with_its_lag(name, lag, at_once):
    rig = held(name, 3000).run(lag + 0.001, {"Throttle": 1})
    assert absorbed(rig, f"{name}Load") == approx(180 - (180 - at_once) / math.e, abs=0.3)


def test_a_late_spark_has_its_lag_and_its_authority():
    rig = held("spark", 3000, 1)
    assert rig.run(0.02, {"spark.torqueChange": -100})["spark.torque"] == approx(80 + 100 / math.e, abs=1)
    assert rig.run(0.5, {"spark.torqueChange": -900})["spark.torque"] == approx(0.4 * 200 - 20)


def test_a_willans_line_gives_the_fuel_its_volume_and_its_carbon_dioxide():
    rig = held("spark", 3000, 0.7, heatingValue=42e6, fuelDensity=830, carbonDioxide=3.1)
    beyond_idle = (140 * 3000 * (1 + 0.1 * 0.7**2) - 20 * 800) * RPM
    assert rig["spark.fuelRate"] == approx(2e-4 + beyond_idle / 0.4 / 42e6)
    assert rig["spark.fuelVolume"] == approx(rig["spark.fuelUsed"] / 830)
    assert rig["spark.carbonDioxideMass"] == approx(rig["spark.fuelUsed"] * 3.1)


def test_the_overrun_burns_idle_fuel_only_below_the_cutoff():
    assert [held("spark", rpm)["spark.fuelRate"] for rpm in (1399, 1401)] == approx([2e-4, 0])


def test_a_fuel_map_is_bilinear():
    slow, fast = 2e-4 + 10e-4 / 2, 10e-4 + 50e-4 / 2  # at 80 N·m
    assert held("air", 2000, 0.5, airLag=0)["air.fuelRate"] == approx(0.75 * slow + 0.25 * fast)


def test_stop_start_waits_for_its_delay_and_the_starter_cranks_up_to_the_stall_speed():
    rig = BENCH.rig()
    assert rig.run(1.49, {"Brake": 1})["thrifty.firing"]
    assert not rig.run(0.02)["thrifty.firing"]
    run = rig.run(2.5).record(0.4, ["thrifty.firing"], {"Brake": 0})
    # 0.5·dω/dt = 100·(1 − ω/ω₀) − 20, up to ω₀/2.
    cranking = 0.5 * 600 * RPM / 100 * math.log(0.8 / 0.3)
    assert run["thrifty.firing"].argmax() * 0.001 == approx(cranking, abs=0.003)
