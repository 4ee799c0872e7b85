"""The two parts that engage by teeth: one that brings the speeds together first, and one that cannot."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import RPM, Bench

BENCH = Bench("teeth")
BENCH.add("cone", "synchronizer", heatCapacity=50, fade=[[400, 1], [500, 0.5]])
BENCH.mass("wheel", "cone.a", inertia=0.04).mass("hub", "cone.b", inertia=0.6)
BENCH.add("dog", "dogClutch").mass("a", "dog.a").mass("b", "dog.b", inertia=3)
BENCH.add("pawl", "dogClutch", releaseTorque=20).mass("held", "pawl.a")
BENCH.add("case", "ground").connect("pawl.b", "case.shaft")
USUAL = 0.1 * 0.035 / math.sin(math.radians(7))  # N·m per N


@pytest.mark.parametrize(
    ("keys", "lever"),
    [
        ({}, USUAL),
        ({"cones": 3}, 3 * USUAL),
        ({"coneRadius": 0.05, "coneAngleDeg": 10, "coneFriction": 0.12}, 0.12 * 0.05 / math.sin(math.radians(10))),
        ({"frictionFactor": 0.7}, 0.7 * USUAL),
    ],
)  # fmt: skip
@pytest.mark.parametrize("slip", [150, -150])
def test_the_time_and_the_heat_of_synchronising_follow_their_closed_forms(keys, lever, slip):
    start = {"wheel.initialSpeed": 200, "hub.initialSpeed": 200 + slip}
    rig = BENCH.rig(start | {f"cone.{key}": value for key, value in keys.items()})
    cold, inertia = rig["cone.temperature"], 0.04 * 0.6 / 0.64
    run = rig.record(1, ["cone.meshed"], {"cone.force": 400})
    assert run["time"][run["cone.meshed"].argmax()] == approx(inertia * 150 / (400 * lever), abs=0.001)
    assert rig["cone.lossEnergy"] == approx(inertia * 150**2 / 2)
    assert rig["cone.temperature"] - cold == approx(inertia * 150**2 / 2 / 50)


def test_hot_cones_fade():
    rig = BENCH.rig({"hub.initialSpeed": 100, "cone.ambientTemperature": 600}).run(0.01, {"cone.force": 400})
    assert rig["cone.torque"] == approx(-0.5 * 400 * USUAL)


def test_the_teeth_then_carry_any_torque_until_the_force_is_gone():
    rig = BENCH.rig({"hub.initialSpeed": 10}).run(0.2, {"cone.force": 400})
    assert rig.run(0.1, {"wheelDrive.torque": 640, "cone.force": 1})["cone.torque"] == approx(600)
    assert (rig.run(0.001, {"cone.force": -50})["cone.torque"], rig["cone.meshed"]) == (0, False)


@pytest.mark.parametrize("limit", [50, 120])
@pytest.mark.parametrize("way", [1, -1])
def test_a_dog_waits_until_the_slip_is_small_and_takes_up_the_rest_in_one_blow(limit, way):
    rig = BENCH.rig({"b.initialSpeed": way * 30, "dog.engageSlipRpm": limit})
    run = rig.record(
        1, ["dog.slip", "dog.torque", "dog.meshed"], {"dog.command": 1, "aDrive.torque": way * 40}
    )
    first = run["dog.meshed"].argmax()
    assert abs(run["dog.slip"][first - 1]) == approx(limit * RPM - 0.02, abs=0.02)
    assert not run["dog.torque"][:first].any()
    assert np.abs(run["dog.slip"][first:]).max() < 1e-9
    assert rig["dog.torque"] == approx(way * 30)
    assert rig["dog.lossEnergy"] == approx(0.75 * run["dog.slip"][first - 1] ** 2 / 2, rel=0.01)
    assert (rig.run(0.001, {"dog.command": 0})["dog.torque"], rig["dog.meshed"]) == (0, False)


def test_a_dog_with_a_release_torque_stays_in_until_it_is_unloaded():
    rig = BENCH.rig().run(0.01, {"pawl.command": 1, "heldDrive.torque": 500})
    assert rig.run(0.1, {"pawl.command": 0, "heldDrive.torque": -21})["held.speed"] == 0
    assert rig.run(0.101, {"heldDrive.torque": 19})["held.speed"] == approx(1.9)
