"""The keys that the brake and the two clutches share, on each of them."""

import math

import pytest
from pytest import approx

from tests.components.benches import Bench, absorbed

KINDS = ["brake", "plainClutch", "clutch"]
pytestmark = pytest.mark.parametrize("kind", KINDS)
VARIANTS = {
    "Wet": {"fillTime": 0.1, "pressureLag": 0.05, "openDrag": 0.02},
    "Dry": {
        "frictionBySlip": [[0, 0.8], [50, 1.2]],
        "heatCapacity": 50,
        "initialTemperature": 320,
        "fade": [[400, 1], [600, 0.5]],
    },
}
BENCH = Bench("plates").add("housing", "ground")
for kind in KINDS:
    for variant, values in VARIANTS.items():
        name = kind + variant
        BENCH.add(name, kind, maxTorque=100, **values)
        BENCH.dynamometer(f"{name}Load", f"{name}.shaft" if kind == "brake" else f"{name}.a")
        if kind != "brake":
            BENCH.connect(f"{name}.b", "housing.shaft")


def pressed(name, command):
    return {"ClutchPedal": 1 - command} if name.startswith("clutch") else {f"{name}.command": command}


def turning(name, speed, **keys):
    start = {f"{name}.{key}": value for key, value in keys.items()} | pressed(name, 0)
    drained = 1 if name.endswith("Wet") else 0.002  # a launch clutch starts closed
    return BENCH.rig(start).run(drained, {f"{name}Load.speed": speed})


def test_wet_plates_drag_then_fill_then_build_pressure(kind):
    name = f"{kind}Wet"
    rig, pressure = turning(name, 100), 0.5 * (1 - 1 / math.e)
    assert absorbed(rig.run(0.099, pressed(name, 0.5)), f"{name}Load") == approx(-2)
    assert absorbed(rig.run(0.051), f"{name}Load") == approx(-100 * pressure - 2 * (1 - pressure), rel=0.01)


@pytest.mark.parametrize(("speed", "kelvin", "torque"), [(-12.5, 320, 90), (200, 500, -120 * 0.75)])
def test_friction_follows_the_slip_and_fades_with_the_temperature(kind, speed, kelvin, torque):
    name = f"{kind}Dry"
    rig = turning(name, speed, initialTemperature=kelvin).run(None, pressed(name, 1))
    assert absorbed(rig, f"{name}Load") == approx(torque)


def test_plates_warm_by_their_slip_and_cool_faster_while_they_turn(kind):
    name = f"{kind}Dry"
    rig = turning(name, 60, cooling=40, coolingPerSpeed=1, ambientTemperature=270).run(
        0.5, pressed(name, 0.1)
    )
    steady = 270 + 0.1 * 120 * 60 / (40 + 60)
    assert rig[f"{name}.temperature"] == approx(steady + (320 - steady) / math.e, abs=0.1)
