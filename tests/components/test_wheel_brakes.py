"""A wheel's brake: its keys, its heat, and its blending with a motor's regeneration."""

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import Bench, absorbed

BRAKES = Bench("brakes")
DISC = {"heatCapacity": 2000, "ambientTemperature": 280, "fade": [[500, 1], [700, 0.5]]}
for name, values in {"adds": {}, "shares": {"handbrake": "shares"}, "disc": DISC}.items():
    BRAKES.add(name, "wheel", brakeTorque=1000, handbrakeTorque=600, **values)
    BRAKES.dynamometer(f"{name}Load", f"{name}.hub")
BRAKES.add("free", "wheel", inertia=2.5, heatCapacity=2000, cooling=200, initialTemperature=600)

# Two motors on a driven wheel, through a ratio of 8, and a wheel that only rolls.
CAR = Bench("blended").add("driven", "wheel", brakeTorque=1000).add("rolling", "wheel", brakeTorque=2000)
CAR.dynamometer("drivenLoad", "driven.hub", "gear.output").dynamometer("rollingLoad", "rolling.hub")
CAR.add("gear", "gear", gearRatio=8).add(
    "pack", "battery", voltage=300, resistance=0.1, capacity=1e6, initialCharge=0.5, maxChargePower=1e6
)
CAR.add("first", "electricMotor", maxTorque=100, regenTorque=20, brakeRegenTorque=50, copperLoss=0)
CAR.add(
    "second",
    "electricMotor",
    copperLoss=0,
    maxTorque=30,
    regenTorque=0,
    brakeRegenTorque=50,
    signals={"engagedGear": "input"},
)
CAR.connect("gear.input", "first.shaft", "second.shaft").connect(
    "pack.terminal", "first.terminal", "second.terminal"
)


@pytest.mark.parametrize(("name", "expected"), [("adds", 400 + 300), ("shares", 400)])
def test_the_handbrake_adds_to_the_pedal_or_shares_its_brake(name, expected):
    rig = BRAKES.rig().run(0.01, {f"{name}Load.speed": 10, "Brake": 0.4, "Handbrake": 0.5})
    assert absorbed(rig, f"{name}Load") == approx(-expected)
    assert absorbed(rig.run(None, {"Brake": 0.1}), f"{name}Load") == approx(-400 if name == "adds" else -300)


def test_a_wheel_speeds_up_by_its_inertia():
    assert BRAKES.rig().run(1, {"TireTorque_free": 50})["WheelSpeed_free"] == approx(20)


def test_an_uncooled_disc_warms_by_its_slip_energy_and_then_fades():
    rig = BRAKES.rig({"InitialWheelSpeed_disc": 40}).run(10, {"discLoad.speed": 40, "Brake": 1})
    assert rig["disc.temperature"] == approx(280 + 1000 * 40 * 10 / 2000)
    # From 500 K, a second later, the grip decays at 1000 · 40 / 2000 · 0.5 / 200 in a second.
    assert absorbed(rig.run(6), "discLoad") == approx(-1000 * np.exp(-0.05 * 5), rel=1e-3)


def test_a_disc_cools_faster_while_it_turns():
    start = {"disc.cooling": 20, "disc.coolingPerSpeed": 1.5, "InitialWheelSpeed_disc": -40}
    rig = BRAKES.rig(start).run(5, {"discLoad.speed": -40, "Brake": 1})
    warmth = rig["disc.temperature"] - 280
    assert rig.run(25, {"Brake": 0})["disc.temperature"] - 280 == approx(warmth / np.e, rel=1e-3)


def test_a_disc_that_starts_hot_cools_towards_the_room():
    assert BRAKES.rig().run(10)["free.temperature"] == approx(293.15 + (600 - 293.15) / np.e, rel=1e-4)


def braking(pedal, speed=50, start=None, inputs=None):
    """The torque on both wheels together, and each motor's part of it."""
    held = {"drivenLoad.speed": speed, "rollingLoad.speed": speed, "Brake": pedal, **(inputs or {})}
    rig = CAR.rig(start).run(0.01, held)
    total = absorbed(rig, "drivenLoad") + absorbed(rig, "rollingLoad")
    return [-np.sign(speed) * each for each in (total, 8 * rig["first.torque"], 8 * rig["second.torque"])]


@pytest.mark.parametrize(
    ("pedal", "speed", "first", "second"),
    [
        (0, 50, 160, 0),
        (0.1, 50, 160 + 300, 0),
        (0.1, -50, 160 + 300, 0),
        (0.2, 50, 160 + 400, 200),
        (0.5, 50, 160 + 400, 240),  # the second is at its peak torque
        (0.75, 50, 160 + 200, 120),
        (1, 50, 160, 0),
    ],
)
def test_motors_take_over_in_turn_and_the_pedal_brakes_as_hard_as_without_them(pedal, speed, first, second):
    assert braking(pedal, speed) == approx([160 + 3000 * pedal, first, second], abs=1e-6)


def test_the_brakes_take_over_near_rest():
    fade = 8 * 2 / (0.05 * 12_000 * np.pi / 30)
    assert braking(0.5, 2) == approx([1500 + 160 * fade, 560 * fade, 240 * fade])


def test_the_brakes_make_up_what_the_battery_or_an_open_drive_refuses():
    total, first, second = braking(0.5, start={"pack.maxChargePower": 20e3})
    assert (total, 50 * (first + second)) == approx((160 + 1500, 20e3))
    assert braking(0.5, start={"pack.initialCharge": 1}) == approx([1500, 0, 0], abs=1e-6)
    assert braking(0.5, inputs={"second.engagedGear": 0}) == approx([160 + 1500, 560, 0], abs=1e-6)
