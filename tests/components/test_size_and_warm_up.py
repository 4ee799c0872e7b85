"""Engines that follow their displacement, their warm-up, and what the ambient temperature acts on."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import RPM, Bench, absorbed

ROOM, WARM = 293.15, 361.15
COLD = {"InitialEngineTemperature": ROOM}
BURNS = {"indicatedEfficiency": 0.4, "control": "torque", "idleRpm": 800}
STATED = {"displacement": 0.003, "referenceDisplacement": 0.002, "inertia": 0.2, "control": "torque"}
FUEL_MAP = [[0, 0, 200], [1000, 2e-4, 12e-4], [5000, 10e-4, 60e-4]]

BENCH = Bench("sizes")
BENCH.add("sized", "combustionEngine", displacement=0.0036, cylinders=6, **BURNS)
BENCH.add("stated", "combustionEngine", torqueCurve=[[0, 200]], engineBrakingCurve=[[0, 20]], idleFuelRate=2e-4,
          indicatedEfficiency=0.4, heatCapacity=4e4, idleRpm=800, **STATED)  # fmt: skip
BENCH.add("mapped", "mapEngine", torqueMap=[[0, -20, 200]], fuelMap=FUEL_MAP, **STATED)
for name in ("sized", "stated", "mapped"):
    BENCH.dynamometer(f"{name}Load", f"{name}.shaft")
BENCH.add("free", "combustionEngine", displacement=0.0036, engineBrakingCurve=[[0, 20]], idleTorqueMax=200,
          stopDelay=1, **BURNS).mass("flywheel", "free.shaft")  # fmt: skip
BENCH.add(
    "pack", "battery", voltage=300, resistance=0.1, rcResistance=0.05, rcTimeConstant=0.01, capacity=1e6
)
BENCH.add("heater", "auxiliaryLoad", demand=0, signals={"powerRequest": "input"})
BENCH.add("motor", "electricMotor", maxTorque=200, maxPower=1e5, maxRpm=10000)
BENCH.add("table", "tableMotor", torqueCurve=[[0, 200], [10000, 0]])
BENCH.dynamometer("motorLoad", "motor.shaft", "table.shaft")
BENCH.connect("pack.terminal", "heater.terminal", "motor.terminal", "table.terminal")


def held(name, rpm, torque, start=None, duration=0.01):
    inputs = {f"{name}Load.speed": rpm * RPM, f"{name}.torqueRequest": torque}
    return BENCH.rig(start, step=min(duration, 0.05) / 2).run(duration, inputs)


@pytest.mark.parametrize(
    ("litres", "cylinders", "bar", "rpm"), [(3.6, 6, 1, 2000), (1, 3, 1.4, 5000), (6, 12, 1, 3000)]
)
def test_the_drag_is_a_mean_effective_pressure_that_rises_with_the_pistons_speed(litres, cylinders, bar, rpm):
    size = {
        "sized.displacement": litres / 1000,
        "sized.cylinders": cylinders,
        "sized.frictionPressure": bar * 1e5,
    }
    piston = 2 * (4 / math.pi * litres / 1000 / cylinders) ** (1 / 3) * rpm / 60
    pressure = bar * 1e5 * (1 + piston / 18.5 + (piston / 12.6) ** 2)
    assert held("sized", rpm, -1e3, size)["sized.torque"] == approx(-pressure * litres / 1000 / (4 * math.pi))


def test_twice_the_usual_size_has_twice_the_torque_and_inertia():
    assert held("sized", 3500, 1e3)["sized.torque"] == approx(2 * 180)
    rig = BENCH.rig()
    assert rig["free.storedEnergy"] == approx(2 * 0.25 * (800 * RPM) ** 2 / 2)


def test_a_larger_engine_burns_more_for_the_same_work():
    small, large = (held("sized", 2000, 50, {"sized.displacement": each}) for each in (0.002, 0.004))
    assert small["sized.torque"] == approx(large["sized.torque"])
    assert large["sized.fuelRate"] > 1.25 * small["sized.fuelRate"]
    assert held("sized", 800, 0)["sized.fuelRate"] == approx(3.6 * 7e-5)


@pytest.mark.parametrize("name", ["stated", "mapped"])
def test_what_is_stated_scales_from_the_reference_displacement(name):
    for rpm, torque in ((900, 0), (3000, 100), (3000, 1e3), (3000, -1e3)):
        own = held(name, rpm, torque, {f"{name}.referenceDisplacement": 0.003})
        larger = held(name, rpm, 1.5 * torque)
        for output in ("torque", "fuelRate", "storedEnergy"):
            assert larger[f"{name}.{output}"] == approx(1.5 * own[f"{name}.{output}"], abs=1e-12)


@pytest.mark.parametrize(
    ("kelvin", "oil", "coolant"), [(0, 0, 0), (ROOM, 1, 1), (323.15, 0.25, 0.25), (263.15, 2.25, 1.75)]
)
def test_a_cold_engine_has_more_drag_and_takes_more_fuel(kelvin, oil, coolant):
    start = {"InitialEngineTemperature": kelvin, "stated.coldFriction": 0.6, "stated.coldFuel": 0.2}
    drag = 30 * (1 + 0.6 * oil)
    assert absorbed(held("stated", 3000, -1e3, start), "statedLoad") == approx(-drag, rel=1e-3)
    warm_rate = 3e-4 + ((100 + drag) * 3000 - 30 * 800) * RPM / 0.4 / 43e6
    assert held("stated", 3000, 100, start)["stated.fuelRate"] == approx(
        warm_rate * (1 + 0.2 * coolant), rel=1e-3
    )


def test_a_cold_engine_idles_fast_and_stop_start_waits_for_it():
    start = {**COLD, "free.fastIdle": 0.4, "free.coolantShare": 0}
    rig = BENCH.rig(start, step=0.01).run(5, {"Brake": 1, "free.torqueRequest": -1e3})
    droop = 80 * 36 / (200 + 16)  # rpm, at which the governor gives the cold drag
    assert rig["free.speed"] / RPM == approx(1.4 * 800 - droop, abs=3)
    assert not BENCH.rig(step=0.01).run(5, {"Brake": 1})["free.firing"]


@pytest.mark.parametrize(("name", "capacity"), [("stated", 1.5 * 4e4), ("sized", 30e3 + 18e3 * 3.6)])
def test_the_heat_in_coolant_and_oil_is_the_drags_and_a_share_of_combustions(name, capacity):
    rig = held(name, 2000, 60, {**COLD, f"{name}.coolingTime": 1e12, f"{name}.coolantShare": 0.25}, 100)
    coolant, oil = (rig[f"{name}.{each}Temperature"] - ROOM for each in ("coolant", "oil"))
    heat = 0.25 * rig[f"{name}.combustionLoss"] + rig[f"{name}.lossEnergy"]
    assert capacity * (0.6 * coolant + 0.4 * oil) == approx(heat, rel=2e-3)
    assert 0 < oil < 0.7 * coolant


@pytest.mark.parametrize(("rpm", "torque"), [(800, 0), (6000, 1e3)])
def test_the_thermostat_holds_the_coolant_from_idle_to_full_load(rpm, torque):
    rig = held("sized", rpm, torque, {"sized.thermostatTemperature": 355, "AmbientTemperature": 313}, 600)
    assert 355 < rig["sized.coolantTemperature"] < 363


def test_an_engine_that_is_off_cools_towards_the_ambient():
    rig = BENCH.rig({"AmbientTemperature": 263.15, "stated.coolingTime": 3000}, step=0.1)
    rig.run(600, {"stated.running": False})
    assert rig["stated.coolantTemperature"] == approx(263.15 + (WARM - 263.15) * np.exp(-0.2), abs=0.01)


@pytest.mark.parametrize(("kelvin", "seconds"), [(ROOM, 100), (0, 600)])
def test_a_soak_cools_at_once_as_that_time_with_the_engine_off_does(kelvin, seconds):
    found = []
    for waited in (seconds, 0.1):
        rig = held("sized", 3000, 150, {"InitialEngineTemperature": kelvin, "sized.coolingTime": 4000}, 60)
        rig.run(waited, {"sized.running": False, "sizedLoad.speed": 0, "SoakTime": seconds - waited})
        found.append([rig["sized.coolantTemperature"], rig["sized.oilTemperature"]])
    assert found[1] == approx(found[0], abs=0.05 if kelvin else 1)  # a hot one's radiator is taken as instant


def test_a_cold_batterys_resistances_rise_and_a_load_follows_its_signal():
    rig = BENCH.rig({"AmbientTemperature": 263.15, "pack.activationTemperature": 2500})
    rig.run(0.5, {"heater.powerRequest": 6000})
    assert rig["heater.electricPower"] == approx(6000)
    resistance = (300 - rig["pack.terminalVoltage"]) / rig["pack.current"]
    assert resistance == approx(0.15 * math.exp(2500 * (1 / 263.15 - 1 / ROOM)), rel=1e-4)


@pytest.mark.parametrize(("name", "peak"), [("motor", 1e5), ("table", 100 * 5000 * RPM)])
def test_a_motor_with_no_loss_keys_has_typical_losses(name, peak):
    rig = BENCH.rig().run(1, {"motorLoad.speed": 4000 * RPM, "Throttle": 0.6})
    load = rig[f"{name}.torque"] / 200
    lost = peak * (0.05 * load**2 + 0.025 * load + 0.0125 * 0.4 + 0.008 * 0.4**3 + 0.0005)
    assert rig[f"{name}.electricPower"] - rig[f"{name}.power"] == approx(lost, rel=1e-4)
    assert 0.88 < rig[f"{name}.power"] / rig[f"{name}.electricPower"] < 0.97


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"displacement": 2.0}, "displacement is 2"),
        ({"referenceDisplacement": 0.002}, "needs displacement"),
        ({"displacement": 0.002, "frictionPressure": 1e5, "engineBrakingIdle": 9}, "give only one"),
        ({"indicatedEfficiency": 0.4, "coldFuel": 0.1}, "needs displacement or heatCapacity"),
        ({"heatCapacity": 5e4}, "needs indicatedEfficiency or fuelMap"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(values, message, tmp_path):
    with pytest.raises(halfshaft.InputError, match=message):
        bench = Bench("bad").add("engine", "combustionEngine", **values).mass("load", "engine.shaft")
        halfshaft.build(bench.description, tmp_path / "bad.fmu")
