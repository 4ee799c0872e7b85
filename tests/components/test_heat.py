"""Thermal parts, heat ports, and what oil and heat do to a clutch or a brake."""

import math

import numpy as np
import pytest
from pytest import approx

from halfshaft import InputError
from halfshaft.model.derivation.derive import derive
from tests.components.benches import STEPS, Bench, absorbed

FADE = [[400, 1], [600, 0.5]]
bench = Bench("heat")
bench.add("hot", "heatCapacity", capacity=200, initialTemperature=400).add(
    "cold", "heatCapacity", capacity=600
)
bench.add("wall", "thermalConductor", conductance=50).connect("hot.port", "wall.a").connect(
    "wall.b", "cold.port"
)

bench.add("ported", "brake", maxTorque=100, fade=FADE).mass("stopped", "ported.shaft", inertia=2)
bench.add("disc", "heatCapacity", capacity=500).add("fins", "thermalConductor", conductance=0)
bench.add("air", "ambient", temperature=280).connect("ported.heat", "disc.port", "fins.a")
bench.connect("fins.b", "air.port")

bench.add("dry", "plainClutch", maxTorque=100, heatCapacity=500, initialTemperature=300, fade=FADE)
bench.dynamometer("engine", "dry.a").mass("car", "dry.b", inertia=2)
bench.add(
    "aired", "brake", maxTorque=10, heatCapacity=50, cooling=4, coolingPerSpeed=0.1, ambientTemperature=270
)
bench.dynamometer("fanned", "aired.shaft")
bench.add("wet", "brake", maxTorque=100, fillTime=0.1, pressureLag=0.05, openDrag=0.02)
bench.dynamometer("oiled", "wet.shaft")
bench.add("held", "brake", maxTorque=1, fillTime=0.1, pressureLag=0.05, signals={"command": 1})
bench.mass("parked", "held.shaft")
bench.add("lined", "brake", maxTorque=100, frictionBySlip=[[0, 0.8], [50, 1.2]])
bench.dynamometer("rubbed", "lined.shaft")


def test_two_bodies_exchange_heat_as_the_closed_form_says():
    run = bench.rig().record(6, ["hot.temperature", "cold.temperature", "wall.heatFlow"], every=0.1)
    gap = (400 - 293.15) * np.exp(-50 * (1 / 200 + 1 / 600) * run["time"])
    mean = (200 * 400 + 600 * 293.15) / 800
    assert run["hot.temperature"] == approx(mean + 0.75 * gap, abs=0.01)
    assert run["cold.temperature"] == approx(mean - 0.25 * gap, abs=0.01)
    assert run["wall.heatFlow"] == approx(50 * gap, rel=1e-3)


@pytest.mark.parametrize("step", STEPS)
def test_any_conductance_is_stable_and_keeps_the_heat(step):
    rig = bench.rig({"wall.conductance": 1e9}, step).run(10 * step)
    assert rig["hot.temperature"] == approx((200 * 400 + 600 * 293.15) / 800)
    assert rig["hot.storedEnergy"] == approx(-rig["cold.storedEnergy"], rel=1e-9)


def test_a_loss_goes_through_the_heat_port_and_on_to_the_ambient():
    rig = bench.rig({"stopped.initialSpeed": 100}).run(3, {"ported.command": 1})
    assert rig["ported.temperature"] == rig["disc.temperature"] == approx(293.15 + 10_000 / 500)
    assert [rig["ported.lossEnergy"], rig["ported.heatEnergy"], rig["disc.storedEnergy"]] == approx(
        [10_000] * 3
    )
    run = rig.record(2, ["air.power", "disc.temperature", "disc.storedEnergy"], {"fins.conductance": 250})
    assert run["disc.temperature"][-1] == approx(280 + 33.15 / math.e, abs=0.01)
    assert run["air.power"].sum() * 0.001 == approx(run["disc.storedEnergy"][-1] - 10_000)


def test_a_brake_fades_by_the_temperature_at_its_heat_port():
    rig = bench.rig({"stopped.initialSpeed": 100, "disc.initialTemperature": 500})
    assert rig.run(inputs={"ported.command": 1})["ported.torque"] == approx(-75)


def test_an_uncooled_clutch_warms_by_its_slip_energy_and_fades_in_repeated_starts():
    rig, times = bench.rig().run(inputs={"engine.speed": 200}), []
    for start in range(1, 5):
        run = rig.record(10, ["dry.slip"], {"dry.command": 1}, every=0.05)
        times.append(run["time"][np.argmax(np.abs(run["dry.slip"]) < 1e-6)] - run["time"][0] + 0.05)
        assert rig["dry.temperature"] == approx(300 + start * 0.5 * 2 * 200**2 / 500, abs=0.02)
        assert rig["dry.temperature"] - 300 == approx(rig["dry.lossEnergy"] / 500, rel=1e-9)
        rig.run(1, {"dry.command": 0, "carDrive.torque": -400}).set({"carDrive.torque": 0})
    assert times[0] == approx(2 * 200 / 100, abs=0.06)
    assert times == sorted(times) and times[-1] > 1.7 * times[0]


def test_cooling_grows_with_speed_and_tends_to_the_ambient():
    rig = bench.rig()
    assert rig["aired.temperature"] == 270
    rig.run(5, {"fanned.speed": -60, "aired.command": 1})
    assert rig["aired.temperature"] == approx(270 + 600 / 10 * (1 - 1 / math.e), abs=0.02)


def test_a_wet_element_drags_then_fills_then_builds_pressure():
    rig = bench.rig().run(0.01, {"oiled.speed": 100})
    assert absorbed(rig, "oiled") == approx(-2)
    assert rig.run(0.099, {"wet.command": 0.5})["wet.torque"] == approx(-2)
    pressure = 0.5 * (1 - 1 / math.e)
    assert rig.run(0.051)["wet.torque"] == approx(-100 * pressure - 2 * (1 - pressure), rel=0.01)
    assert rig.run(0.05, {"wet.command": 0})["wet.pressure"] == approx(pressure / math.e, rel=0.01)
    assert bench.rig()["held.pressure"] == 1  # what starts closed starts full


@pytest.mark.parametrize(("speed", "torque"), [(25, -100), (-12.5, 90), (200, -120)])
def test_friction_follows_the_slip(speed, torque):
    assert bench.rig().run(0.01, {"rubbed.speed": speed, "lined.command": 1})["lined.torque"] == approx(
        torque
    )


@pytest.mark.parametrize(
    ("parts", "flanges", "message"),
    [
        ({"x": ("inertia", {"inertia": 1})}, ("x.a", "air.port"), "joins x.a, which is mechanical, to air.port, which is thermal"),
        ({"x": ("inertia", {"inertia": 1})}, ("x.heat", "air.port"), "x.heat is connected, but the component books no loss"),
        ({"x": ("ambient", {})}, ("x.port", "air.port"), "imposes a temperature that is already imposed"),
    ],
)  # fmt: skip
def test_a_senseless_connection_is_refused(parts, flanges, message):
    wrong = Bench("wrong").add("air", "ambient")
    for name, (kind, values) in parts.items():
        wrong.add(name, kind, **values)
    with pytest.raises(InputError, match=message):
        derive(wrong.connect(*flanges).description)


def test_fade_without_a_temperature_is_refused():
    wrong = Bench("wrong").add("x", "brake", maxTorque=1, fade=FADE).mass("m", "x.shaft")
    with pytest.raises(InputError, match=r"x\.fade needs a temperature"):
        derive(wrong.description)
