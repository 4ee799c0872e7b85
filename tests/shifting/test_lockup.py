"""The converter's lock-up clutch, closed by controlled slip."""

import numpy as np
import pytest
from pytest import approx

from halfshaft.model.derivation.derive import derive
from tests.components.benches import RPM, Bench
from tests.shifting.cars import car, drive, gears_of

KEYS = {"converterDiameter": 0.26, "lockupControl": "slip", "lockupRpm": 1500}
BENCH = Bench("lock-ups")
for name, keys in {"plain": {}, "mapped": {"lockupMap": [[0, 1000, 1200], [1, 3000, 2000]]}}.items():
    BENCH.add(
        f"{name}Engine", "combustionEngine", torqueCurve=[[0, 200]], engineBrakingCurve=[[0, 0]], inertia=0.05
    )
    BENCH.add(name, "torqueConverter", **KEYS, **keys).connect(f"{name}Engine.shaft", f"{name}.a")
    BENCH.dynamometer(f"{name}Load", f"{name}.b")
BENCH.description.parts["mapped"].signals["engagedGear"] = "input"


def settled(name, throttle, rpm, start=None):
    start = {"InitialEngineRpm": rpm, f"{name}Load.speed": rpm * RPM, "Throttle": throttle, **(start or {})}
    return BENCH.rig(start).run(3)


def is_locked(rig, name):
    return abs(rig[f"{name}.slip"]) < 1e-6


@pytest.mark.parametrize("time", [0.5, 1])
def test_the_slip_is_eased_into_zero_over_the_lock_up_time(time):
    rig = settled("plain", 1, 3000, {"plain.lockupRpm": 0, "plain.lockupTime": time})
    slip = rig["plain.slip"]
    run = rig.record(1.2, ["plain.slip"], {"plain.lockupRpm": 1500})
    expected = slip * np.maximum(1 - (run["time"] - 3) / time, 0) ** 2
    assert run["plain.slip"] == approx(expected, abs=0.12 * abs(slip))
    assert is_locked(rig, "plain")


def test_it_stays_open_while_the_fluid_multiplies_the_torque_and_opens_again_when_it_would():
    # At the coupling point the pump takes 3.376·D⁵·ω²·k(1 − s)/(1 + k(1 − s)), with ω the turbine's speed over s.
    rpm = 0.85 * np.sqrt(100 / (3.376 * 0.26**5 * 1.5 / 2.5)) / RPM
    below, above = (settled("plain", 0.5, rpm * side) for side in (0.98, 1.02))
    assert below["plain.capacity"] == 0 and below["plain.torqueRatio"] > 1
    assert is_locked(above.run(1, {"Throttle": 0.7}), "plain")
    run = above.record(1, ["plain.torque", "plain.turbineTorque"], {"Throttle": 1})
    assert above["plain.capacity"] == 0
    assert (run["plain.torque"] + run["plain.turbineTorque"]).min() > 0.85 * 200


@pytest.mark.parametrize(("gear", "throttle", "rpm"), [(1, 0.5, 2000), (2, 0.5, 1600), (5, 1, 2000)])
def test_a_map_says_where_it_locks_by_pedal_and_gear(gear, throttle, rpm):
    rigs = (settled("mapped", throttle, rpm * side, {"mapped.engagedGear": gear}) for side in (0.99, 1.01))
    assert [is_locked(rig, "mapped") for rig in rigs] == [False, True]


def test_it_stays_locked_through_shifts_and_opens_before_the_car_stops():
    inputs = {"Throttle": {0: 0.5, 20: 0}, "Brake": {0: 0, 20: 0.3}}
    run = drive(car("eight-speed"), 28, inputs, {}, ["converter.slip", "EngineRpm"])
    pulling = (run["time"] > 6.5) & (run["time"] < 20)
    assert gears_of({"Gear": run["Gear"][pulling]}) == [3, 4, 5]
    assert np.abs(run["converter.slip"][pulling]).max() < 1e-6
    assert run["Speed"][-1] == 0 and run["EngineRpm"].min() > 650


def test_a_least_gear_without_a_gearbox_gets_a_notice(caplog):
    bench = Bench("no gearbox").add("converter", "torqueConverter", lockupMinGear=3)
    derive(bench.mass("pump", "converter.a").mass("turbine", "converter.b").description)
    assert "converter.lockupMinGear has no effect, since no gearbox" in caplog.text
