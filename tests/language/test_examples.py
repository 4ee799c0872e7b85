"""The example components against their closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import Bench
from tests.language.probes import load_example, own_types, rig_of
from tests.support import Rig, fmu_of
from tests.support.builds import ROOT


@rig_of
def rig():
    load_example("stribeck_friction")
    load_example("cardan_joint")
    bench = Bench("examples").add("bearing", "stribeckFriction", shape=1.5).mass("shaft", "bearing.shaft")
    bench.add("joint", "cardanJoint", bend=math.radians(17))
    bench.add("first", "inertia", inertia=0.3, initialSpeed=300).add("second", "inertia", inertia=0.5)
    return bench.connect("first.b", "joint.a").connect("joint.b", "second.a").description


def test_each_fits_on_one_screen():
    lengths = [
        len(path.read_text("utf-8").splitlines()) for path in (ROOT / "examples/components").glob("*.py")
    ]
    assert len(lengths) == 3 and max(lengths) <= 40


@pytest.mark.parametrize("speed", [0.3, 1, 2, 5, -3, 80])
def test_stribeck_friction_follows_its_curve(speed):
    expected = 8 + 4 * math.exp(-((abs(speed) / 2) ** 1.5)) + 0.05 * abs(speed)
    assert rig({"shaft.initialSpeed": speed}).run()["bearing.torque"] == approx(
        -math.copysign(expected, speed)
    )


def test_stribeck_friction_holds_up_to_its_breakaway():
    assert rig().run(1, {"shaftDrive.torque": 11.99})["shaft.speed"] == 0
    assert rig().run(1, {"shaftDrive.torque": 12.01})["shaft.speed"] > 0.01


def test_a_cardan_joint_keeps_its_energy():
    joint = rig()
    at_start = 0.3 * joint["first.speed"] ** 2 + 0.5 * joint["second.speed"] ** 2
    run = joint.record(10, ["first.speed", "second.speed"], every=0.007)
    energy = 0.3 * run["first.speed"] ** 2 + 0.5 * run["second.speed"] ** 2
    assert np.ptp(run["first.speed"]) > 10
    assert energy == approx(at_start, rel=1e-8)


def test_a_cardan_joints_angles_keep_hookes_relation():
    bend = math.radians(17)
    run = rig(step=0.0001).record(0.2, ["first.angle", "second.angle"])
    turned = run["first.angle"]
    expected = np.unwrap(np.arctan2(np.sin(turned), math.cos(bend) * np.cos(turned)))
    assert np.abs(expected - turned).max() > 0.02
    assert run["second.angle"] == approx(expected, abs=1e-4)


def test_a_pacejka_tire_follows_the_magic_formula():
    bench = halfshaft.Description("pacejka")
    with own_types():
        load_example("pacejka_tire")
        bench.add("body", "body", mass=400, dragCoefficient=0)
        bench.add("tire", "pacejkaTire")
        bench.add("W", "wheel", inertia=1e6)
        bench.connect("W.rim", "tire.hub")
        bench.connect("tire.road", "body.road")
        fmu = fmu_of(bench, vehicle=True)
    for slip in (-0.9, -0.1, 0.01, 0.05, 0.18, 0.6):
        start = {"InitialSpeed": 20, "InitialWheelSpeed_W": 20 * (1 + slip) / 0.31}
        x = 10 * slip
        expected = 400 * 9.80665 * math.sin(1.9 * math.atan(x - 0.97 * (x - math.atan(x))))
        assert Rig(fmu, start, 1e-5).run()["tire.force"] == approx(expected, rel=1e-3)
