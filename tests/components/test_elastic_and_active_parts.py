"""Staged springs, hysteresis, damped flanks, and the differential's rarer types, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import Bench, absorbed

STAGES = [[0.1, 300], [0.25, 900]]
SPRINGS = {
    "staged": ("springDamper", {"stiffness": 100, "stages": STAGES, "hysteresis": 3}),
    "flank": ("backlash", {"gap": 0.2, "initialTwist": 0.04, "stiffness": 500, "damping": 7}),
}
DIFFERENTIALS = {
    "torsen": {"diffType": "lsd", "lsdPreload": 0, "biasDrive": 3, "biasCoast": 2},
    "lossy": {"dynamicFriction": 0.4, "torqueLossCoef": 0.05},
    "active": {"diffType": "active", "lockTorque": 800, "maxVectoringTorque": 300, "responseTime": 0.05},
    "switched": {"diffType": ["open", "active"], "lockTorque": 800, "maxVectoringTorque": 300},
}
BENCH = Bench("elastic and active")
for name, (kind, values) in SPRINGS.items():
    BENCH.add(name, kind, **values).add(f"{name}Wall", "ground").connect(f"{name}.b", f"{name}Wall.shaft")
    BENCH.dynamometer(f"{name}Drive", f"{name}.a")
for name, values in DIFFERENTIALS.items():
    BENCH.add(name, "differential", **values).add(f"{name}In", "torqueSource")
    BENCH.connect(f"{name}In.shaft", f"{name}.input")
    BENCH.dynamometer(f"{name}1", f"{name}.output1").dynamometer(f"{name}2", f"{name}.output2")
for name, kind, values in [
    ("swinging", "springDamper", {"stages": STAGES}),
    ("eulerShaft", "springDamper", {"integration": "backwardEuler"}),
    ("eulerLash", "backlash", {"gap": 0, "integration": "backwardEuler"}),
]:
    BENCH.add(name, kind, stiffness=100, **values).mass(f"{name}Mass", f"{name}.a")
    BENCH.add(f"{name}Wall", "ground").connect(f"{name}.b", f"{name}Wall.shaft")


def staged_torque(twist):
    return np.interp(twist, [-1.25, -0.25, -0.1, 0.1, 0.25, 1.25], [-955, -55, -10, 10, 55, 955])


def test_a_staged_spring_with_hysteresis_goes_round_its_loop_and_loses_its_area():
    rig = BENCH.rig()
    for speed, seconds in [(1, 0.4), (-1, 0.8), (1, 0.4)]:
        rig.run(0.002, {"stagedDrive.speed": speed})
        run = rig.record(seconds - 0.002, ["staged.twist", "staged.torque"])
        middle = run["staged.twist"] - speed * rig.step / 2
        assert run["staged.torque"] == approx(staged_torque(middle) + 3 * speed, abs=0.2)
    assert rig["staged.lossEnergy"] == approx(3 * 1.6, rel=0.002)


def test_a_mass_swings_on_a_staged_spring_as_far_as_its_energy_reaches_and_never_gains_any():
    stored = 100 * 0.4**2 / 2 + 200 * 0.3**2 / 2 + 600 * 0.15**2 / 2
    rig = BENCH.rig({"swingingMass.initialSpeed": math.sqrt(2 * stored)})
    run = rig.record(1, ["swinging.twist", "swinging.storedEnergy", "swingingMass.storedEnergy"])
    assert [run["swinging.twist"].min(), run["swinging.twist"].max()] == approx([-0.4, 0.4], rel=1e-3)
    energy = run["swinging.storedEnergy"] + run["swingingMass.storedEnergy"]
    assert energy[-1] > 0.99 * stored and np.diff(energy).max() < 1e-9  # meeting a stage costs a little


def test_a_stage_must_be_stiffer_than_the_one_before():
    with pytest.raises(halfshaft.InputError, match="stages must be stiffer in row 2"):
        halfshaft.inspect(BENCH.description, overrides={"staged.stages": [[0.1, 300], [0.2, 200]]})


def test_a_flank_is_met_after_what_is_left_of_the_gap_and_then_is_a_spring_and_damper():
    rig = BENCH.rig().run(0.059, {"flankDrive.speed": 1})
    assert rig["flank.torque"] == 0
    assert rig.run(0.141)["flank.torque"] == approx(500 * (0.04 + 0.2 - 0.001 - 0.1) + 7)


@pytest.mark.parametrize("name", ["eulerShaft", "eulerLash"])
def test_backward_euler_takes_its_known_share_of_a_vibrations_energy_in_each_substep(name):
    rig = BENCH.rig({f"{name}Mass.initialSpeed": 2}, step=0.01).run(0.2)
    energy = rig[f"{name}.storedEnergy"] + rig[f"{name}Mass.storedEnergy"]
    assert energy == approx(2 / (1 + 100 * 0.01**2) ** 20)


def turned(name, torque, speeds, seconds=0.1, **inputs):
    given = {f"{name}In.torque": torque, f"{name}1.speed": speeds[0], f"{name}2.speed": speeds[1]}
    return BENCH.rig().run(seconds, given | {f"{name}.{key}": value for key, value in inputs.items()})


def outputs(rig, name):
    return [absorbed(rig, f"{name}1"), absorbed(rig, f"{name}2")]


@pytest.mark.parametrize(("torque", "shares"), [(600, [450, 150]), (-600, [-200, -400])])
def test_a_bias_ratio_is_that_of_the_outputs_torques_under_power_and_when_coasting(torque, shares):
    assert outputs(turned("torsen", torque, (10, 20)), "torsen") == approx(shares)


def test_losses_grow_with_the_inputs_speed_and_torque():
    assert sum(outputs(turned("lossy", 200, (10, 20)), "lossy")) == approx(200 - 0.4 * 15 - 0.05 * 200)


def test_a_commanded_lock_closes_with_its_lag_and_only_ever_loses_energy():
    rig = turned("active", 400, (10, 20), 0.05, lock=0.5)
    assert rig["active.crossTorque"] == approx(400 * (1 - math.exp(-1)), rel=0.02)
    assert outputs(rig.run(1), "active") == approx([200 + 400, 200 - 400])
    assert [rig["active.capacity"], rig["active.powerLoss"], rig["active.power"]] == approx([400, 4000, 0])


@pytest.mark.parametrize(("asked", "given"), [(-120, -120), (1000, 300)])
def test_vectoring_moves_torque_either_way_and_books_the_actuators_work(asked, given):
    rig = turned("active", 400, (10, 20), 1, vectoring=asked)
    assert outputs(rig, "active") == approx([200 + given, 200 - given])
    shown = [rig[f"active.{name}"] for name in ("crossTorque", "vectoringTorque", "inputTorque", "power")]
    assert shown == approx([given, given, 400, -10 * given])
    assert rig["active.powerLoss"] == 0


@pytest.mark.parametrize(("mode", "cross"), [(0, 0), (1, 80 + 50)])
def test_an_active_type_acts_only_while_it_is_chosen(mode, cross):
    rig = turned("switched", 400, (10, 20), mode=mode, lock=0.1, vectoring=50)
    assert outputs(rig, "switched") == approx([200 + cross, 200 - cross])
