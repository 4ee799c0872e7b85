"""The pressed flank of a backlash as a plain oscillator, and the cap of a viscous coupling."""

import math

import pytest
from pytest import approx

from tests.components.benches import Bench, absorbed

GAP, DEPTH, STIFFNESS, DAMPING = 0.1, 0.03, 100, 4
BENCH = Bench("play").add("housing", "ground")
for name in ("trapezoidal", "backwardEuler"):
    keys = {"gap": GAP, "stiffness": STIFFNESS, "damping": DAMPING, "initialTwist": GAP / 2 + DEPTH}
    BENCH.add(name, "backlash", integration=name, **keys).mass(f"{name}Mass", f"{name}.a")
    BENCH.connect(f"{name}.b", "housing.shaft")
BENCH.add("viscousClutch", "viscousClutch", viscousTorque=70).connect("viscousClutch.a", "housing.shaft")
BENCH.add("splitShaft", "splitShaft", viscousTorque=70).connect("splitShaft.primary", "housing.shaft")
BENCH.mass("pinion", "splitShaft.input").dynamometer("splitShaftLoad", "splitShaft.secondary")
BENCH.dynamometer("viscousClutchLoad", "viscousClutch.b")


def test_a_flank_that_starts_pressed_springs_back_as_a_damped_oscillator():
    decay, time = DAMPING / 2, 0.1
    angle = math.sqrt(STIFFNESS - decay**2) * time
    left = DEPTH * math.exp(-decay * time) * (math.cos(angle) + decay * time / angle * math.sin(angle))
    assert BENCH.rig().run(time)["trapezoidal.twist"] - GAP / 2 == approx(left, rel=1e-4)


def test_backward_euler_takes_the_flanks_torque_at_the_substeps_end():
    step = 0.02
    speed = -step * STIFFNESS * DEPTH / (1 + step * DAMPING + step**2 * STIFFNESS)
    assert BENCH.rig(step=step).run()["backwardEulerMass.speed"] == approx(speed)


@pytest.mark.parametrize("kind", ["viscousClutch", "splitShaft"])
def test_a_viscous_torque_stops_growing_at_its_cap(kind):
    torques = [
        absorbed(BENCH.rig().run(0.01, {f"{kind}Load.speed": slip}), f"{kind}Load") for slip in (6, -30)
    ]
    assert torques == approx([-60, 70])
