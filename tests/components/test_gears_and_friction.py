"""Gears, losses, plain friction elements and signal sources, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import RPM, STEPS, Bench, absorbed, alternates

BENCH = Bench("elements")
BENCH.add("set", "planetary", ratio=2.6).mass("sun", "set.sun", inertia=0.2)
BENCH.mass("carrier", "set.carrier", inertia=3).mass("ring", "set.ring", inertia=1.5)
BENCH.add("gear", "gear", gearRatio=-4).mass("pinion", "gear.input", inertia=0.1)
BENCH.mass("crown", "gear.output", inertia=2)
BENCH.add("lossy", "gear", gearRatio=2, friction=3, dynamicFriction=0.05, torqueLossCoef=0.04)
BENCH.add("in", "torqueSource").connect("in.shaft", "lossy.input").dynamometer("out", "lossy.output")
BENCH.add("fan", "drag", friction=0, frictionCurve=[[0, 0], [1000, 0], [3000, 0]]).mass("rotor", "fan.shaft")
BENCH.add("clutch", "plainClutch", maxTorque=100, peakFactor=1.2).mass("A", "clutch.a").mass("B", "clutch.b")
BENCH.add("brake", "brake", maxTorque=100, peakFactor=1.2).mass("disc", "brake.shaft")
BENCH.add("sine", "sine", amplitude=3, frequency=2, phase=0.5, offset=1, startTime=0.2)
BENCH.add("ramp", "ramp", height=-4, duration=0.3, offset=1, startTime=0.1)
BENCH.add("ofTime", "lookup", table=[[0.1, 5], [0.2, 7], [0.5, 1]])
BENCH.add("ofSpeed", "lookup", table=[[0, 0], [10, 100]], signals={"x": "disc.a.speed"})


def test_a_planetary_set_accelerates_as_lagranges_equations_say():
    rig = BENCH.rig().run(1, {"sunDrive.torque": 5, "carrierDrive.torque": -7, "ringDrive.torque": 11})
    of_sun_and_ring = np.array([[1, 0], [1 / 3.6, 2.6 / 3.6], [0, 1]])
    masses = of_sun_and_ring.T @ np.diag([0.2, 3, 1.5]) @ of_sun_and_ring
    expected = of_sun_and_ring @ np.linalg.solve(masses, of_sun_and_ring.T @ [5, -7, 11])
    assert [rig[f"set.{flange}Speed"] for flange in ("sun", "carrier", "ring")] == approx(expected)
    sun = 5 - 0.2 * expected[0]
    assert [rig[f"set.{flange}Torque"] for flange in ("sun", "carrier", "ring")] == approx(
        [sun, -3.6 * sun, 2.6 * sun]
    )


def test_an_ideal_gear_reflects_inertia_at_the_square_of_its_ratio():
    rig = BENCH.rig().run(1, {"pinionDrive.torque": 9})
    assert rig["crown.speed"] == approx(-4 * 9 / (2 + 0.1 * 16))
    assert rig["pinion.speed"] == approx(-4 * rig["crown.speed"])


@pytest.mark.parametrize("speed", [50, -50])
@pytest.mark.parametrize("torque", [200, -200])
def test_losses_oppose_rotation_whichever_way_the_power_flows(torque, speed):
    rig = BENCH.rig().run(0.1, {"in.torque": torque, "out.speed": speed})
    loss = 3 + 0.05 * 100 + 0.04 * 200
    assert absorbed(rig, "out") == approx(2 * (torque - math.copysign(loss, speed)))
    assert rig["lossy.powerLoss"] == approx(loss * 100)


@pytest.mark.parametrize(
    ("values", "speed"),
    [
        ({"fan.friction": 30}, 70),
        ({"fan.friction": 130}, 0),
        ({"fan.dynamicFriction": 2}, 100 * math.exp(-2)),
        ({"fan.quadraticFriction": 0.03}, 100 / (1 + 3)),
        ({"fan.frictionCurve[2,2]": 1000 * RPM}, 100 * math.exp(-1)),
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_each_term_of_a_drag_gives_its_own_coast_down(values, speed, direction):
    rig = BENCH.rig({"rotor.initialSpeed": direction * 100, **values}, step=0.0001).run(1)
    assert rig["rotor.speed"] == approx(direction * speed, rel=5e-4)


@pytest.mark.parametrize("step", STEPS)
def test_a_drag_far_too_strong_for_the_step_still_settles(step):
    run = BENCH.rig({"fan.dynamicFriction": 5000}, step).record(
        60 * step, ["rotor.speed"], {"rotorDrive.torque": 500}
    )
    assert not alternates(run["rotor.speed"], noise=1e-9)
    assert run["rotor.speed"][-1] == approx(0.1)


def test_a_brake_holds_up_to_its_peak_and_then_drops_to_its_slipping_torque():
    rig = BENCH.rig().run(1, {"brake.command": 0.5, "discDrive.torque": 59.9})
    assert rig["disc.speed"] == 0
    assert rig.run(0.1, {"discDrive.torque": 60.1})["brake.torque"] == approx(-50)
    # Once loose it stays loose under a torque that it held before.
    speed = rig["disc.speed"]
    assert rig.run(1, {"discDrive.torque": 55})["disc.speed"] == approx(speed + 5)


@pytest.mark.parametrize(("command", "torque"), [(0.4, 40), (7, 100), (-1, 0)])
def test_a_slipping_clutch_carries_its_clamped_command(command, torque):
    rig = BENCH.rig({"A.initialSpeed": 50}).run(0.1, {"clutch.command": command})
    assert [rig["clutch.torque"], rig["B.speed"]] == approx([torque, 0.1 * torque])


def test_a_clutch_that_closes_loses_the_energy_of_the_speed_difference_and_then_holds_its_peak():
    rig = BENCH.rig({"A.initialSpeed": 50}).run(1, {"clutch.command": 1})
    assert [rig["B.speed"], rig["clutch.lossEnergy"]] == approx([25, 0.5 * 50**2 / 2])
    assert rig.run(0.1, {"ADrive.torque": 238})["clutch.slip"] == approx(0, abs=1e-9)
    assert rig.run(0.1, {"ADrive.torque": 242})["clutch.torque"] == approx(100)


def test_signal_sources_are_read_in_the_middle_of_each_substep():
    run = BENCH.rig(step=0.01).record(0.6, ["sine.value", "ramp.value", "ofTime.value"])
    time = run["time"] - 0.005
    assert run["sine.value"] == approx(
        1 + np.where(time < 0.2, 0, 3 * np.sin(4 * math.pi * (time - 0.2) + 0.5))
    )
    assert run["ramp.value"] == approx(np.interp(time, [0.1, 0.4], [1, -3]))
    assert run["ofTime.value"] == approx(np.interp(time, [0.1, 0.2, 0.5], [5, 7, 1]))


def test_a_lookup_maps_the_signal_that_it_is_wired_to():
    assert BENCH.rig({"disc.initialSpeed": 4}).run()["ofSpeed.value"] == approx(40)


@pytest.mark.parametrize("torque", [100, -100])
def test_a_loss_never_helps_the_drive_against_a_held_output(torque):
    rig = BENCH.rig({"lossy.friction": 0}).run(0.1).run(1, {"in.torque": torque})
    assert 1 - 0.04 - 1e-9 <= absorbed(rig, "out") / (2 * torque) <= 1
