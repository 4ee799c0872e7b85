"""Settings at which an explicit integrator rings or blows up, from 60 Hz to 10 kHz."""

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import STEPS, Bench, alternates

TYPES = ["lsd", "viscous", "locked"]
EXTREME = {
    "diffType": [*TYPES, "spool", "open"],
    "lsdLockCoef": 0.5,
    "viscousCoef": 100_000,
    "lockSpring": 5_000_000,
    "lockTorque": 20_000,
}
BENCH = Bench("stiff")
# A torque drives this one, and a brake can hold its left output.
BENCH.add("free", "differential", **EXTREME).add("hold", "brake", maxTorque=1e5).add("in", "torqueSource")
BENCH.connect("in.shaft", "free.input").mass("left", "free.output1", "hold.shaft", inertia=1.5)
BENCH.mass("right", "free.output2", inertia=1.5)
# This one's speeds are all imposed, so its input torque answers its own cross torque at once.
BENCH.add("forced", "differential", diffType="lsd", lsdLockCoef=0.5, lsdPreload=0)
BENCH.dynamometer("pinion", "forced.input").dynamometer("fast", "forced.output1")
BENCH.mass("slow", "forced.output2", inertia=1.5)


def settled(rig, name, inputs):
    """The value that an output reaches with no oscillation from step to step, and no miss of the solver."""
    run = rig.record(max(60 * rig.step, 0.03), [name, "SolverResidual"], inputs)
    assert not alternates(run[name], noise=1e-4)
    assert run["SolverResidual"].max() < 1e-8
    return run[name][-1]


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("kind", TYPES)
def test_an_uneven_load_settles_to_the_torque_that_keeps_the_outputs_together(kind, step):
    rig = BENCH.rig({"free.mode": TYPES.index(kind), "left.initialSpeed": 30, "right.initialSpeed": 30}, step)
    cross = settled(rig, "free.crossTorque", {"in.torque": 1000, "leftDrive.torque": -800})
    assert cross == approx(400, rel=1e-6)
    assert rig["free.slip"] == approx(-400 / 100_000 if kind == "viscous" else 0, abs=1e-7)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("kind", TYPES)
def test_with_one_output_held_the_other_is_held_through_it(kind, step):
    rig = BENCH.rig({"free.mode": TYPES.index(kind), "hold.command": 1}, step)
    assert settled(rig, "free.crossTorque", {"in.torque": 1000, "rightDrive.torque": -100}) == approx(
        400, rel=1e-6
    )
    assert rig["left.speed"] == 0
    assert rig["hold.torque"] == approx(-900, rel=1e-6)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("kind", ["viscous", "locked"])
def test_a_speed_difference_dies_out_without_ringing(kind, step):
    rig = BENCH.rig({"free.mode": TYPES.index(kind), "left.initialSpeed": 5}, step)
    assert settled(rig, "free.slip", {}) == approx(0, abs=1e-7)
    assert rig["left.speed"] == approx(2.5)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("coefficient", [0.2, 0.5])
def test_an_lsd_that_senses_its_own_cross_torque_does_not_alternate(coefficient, step):
    """The slower output's load L is T/2 + X, with X = c·T."""
    start = {"forced.lsdLockCoef": coefficient, "pinion.speed": 15, "fast.speed": 20, "slow.initialSpeed": 10}
    rig = BENCH.rig(start, step).run(100 * step)
    cross = settled(rig, "forced.crossTorque", {"slowDrive.torque": -900})
    assert cross == approx(-900 * coefficient / (0.5 + coefficient), rel=1e-6)


@pytest.mark.parametrize(("load", "cross"), [(499, 249.5), (501, 250), (900, 250)])
def test_an_lsd_sticks_up_to_its_limit_and_no_further(load, cross):
    rig = BENCH.rig({"free.lsdLockCoef": 0.2}).run(0.1, {"in.torque": 1000})
    rig.run(0.1, {"leftDrive.torque": -load})
    assert rig["free.crossTorque"] == approx(cross, rel=1e-6)
    assert rig["free.slip"] == approx((2 * cross - load) / 1.5 * 0.1, abs=1e-8)


def test_only_the_type_that_mode_names_acts():
    rig = BENCH.rig({"free.viscousCoef": 2, "free.lockTorque": 70, "left.initialSpeed": 100})
    crosses = []
    for mode in (4, 0, 1, 2, 4):
        crosses.append(rig.run(0.01, {"free.mode": mode})["free.crossTorque"])
    assert crosses == approx([0, -50, -20, -70, 0], abs=1e-9)
    assert rig.run(None, {"free.mode": 3})["free.slip"] == approx(0, abs=1e-9)


def test_the_judge_of_oscillation_tells_ringing_from_an_overshoot():
    assert alternates(np.array([900, 0, 900, 0]), noise=1e-4)
    assert not alternates(np.array([0, 500, 420, 400, 400]), noise=1e-4)
