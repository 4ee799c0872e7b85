"""What every gear and gearbox has: its ratio, its losses and its inertias."""

import pytest
from pytest import approx

from tests.components.benches import Bench
from tests.components.trains import AUTOMATIC, FINAL, LOSSES, RATIOS, REVERSE, STEPPED, add_train

OTHERS = Bench("trains")
add_train(OTHERS, "rangeBox", "rangeBox", gearRatios=[6, 0], **LOSSES)
add_train(OTHERS, "disconnect", "disconnect", gearRatio=6, **LOSSES)
add_train(OTHERS, "splitShaft", "splitShaft", "primary", gearRatio=6, **LOSSES)
OTHERS.mass("secondary", "splitShaft.secondary", inertia=1e-6)
add_train(OTHERS, "differential", "differential", "output1", gearRatio=6, diffType="spool", **LOSSES)
OTHERS.mass("right", "differential.output2", inertia=1e-6)
add_train(OTHERS, "cvt", "cvt", maxGearRatio=3, finalDrive=2, **LOSSES)
add_train(OTHERS, "fixed", "cvt", maxGearRatio=3, finalDrive=2, selectable=False)
BOXES = [*STEPPED[:3], "cvt"]


def started(name, speed=0, start=None, **keys):
    """`keys` are the part's own."""
    start = {f"{name}.{key}": value for key, value in keys.items()} | (start or {})
    return (AUTOMATIC if name in STEPPED else OTHERS).rig({f"{name}Out.initialSpeed": speed} | start)


def acceleration(rig, name, torque):
    before = rig.run(0.05, {f"{name}In.torque": torque})[f"{name}Out.speed"]
    return (rig.run(0.01)[f"{name}Out.speed"] - before) / 0.01


@pytest.mark.parametrize("name", [*BOXES, "rangeBox", "disconnect", "splitShaft", "differential"])
@pytest.mark.parametrize("torque", [200, -150])
def test_the_losses_oppose_the_inputs_rotation_whichever_way_the_power_flows(name, torque):
    rig = started(name, 10, friction=4, dynamicFriction=0.05, torqueLossCoef=0.03)
    lost = 4 + 0.05 * 6 * 10 + 0.03 * abs(torque)
    assert 1e7 * acceleration(rig, name, torque) == approx(6 * (torque - lost), rel=1e-4)


@pytest.mark.parametrize("name", [*BOXES, "rangeBox", "disconnect"])
def test_the_input_inertia_counts_with_the_square_of_the_ratio_and_the_output_inertia_plainly(name):
    output = {"outputInertia": 3} if name in BOXES else {}
    rig = started(name, start={f"{name}Out.inertia": 5}, inputInertia=0.2, **output)
    assert acceleration(rig, name, 20) == approx(6 * 20 / (5 + sum(output.values()) + 0.2 * 6**2))


@pytest.mark.parametrize("name", STEPPED)
@pytest.mark.parametrize(("gear", "ratio"), [(-1, -FINAL * REVERSE), *enumerate(RATIOS, 1)])
def test_each_gear_multiplies_the_torque_by_its_ratio(name, gear, ratio):
    rig = started(name, start={"InitialGear": gear, "GearRequest": gear, "Selector": 3})
    assert 1e7 * acceleration(rig, name, 100) == approx(100 * ratio, rel=1e-4)


@pytest.mark.parametrize("name", [*STEPPED, "cvt"])
def test_the_pawl_holds_up_to_its_torque(name):
    rig = started(name, start={"Selector": 2}, parkTorque=3000).run(0.01)
    assert rig.run(0.01, {f"{name}OutDrive.torque": 2990})[f"{name}Out.speed"] == approx(0, abs=1e-15)
    assert 1e7 * acceleration(rig.set({f"{name}OutDrive.torque": 3100}), name, 0) == approx(100, rel=1e-4)


def test_a_belt_slips_at_its_greatest_torque():
    assert 1e7 * acceleration(started("cvt", maxTorque=300), "cvt", 400) == approx(6 * 300, rel=1e-4)


def test_a_cvt_closes_its_drive_on_a_ramp():
    rig = started("cvt", maxTorque=300, clutchEngageTime=0.8).run(0.1, {"Selector": 1, "cvtIn.torque": 400})
    assert rig.run(0.2, {"Selector": 0})["cvt.torque"] == approx(300 * 0.2 / 0.8, rel=0.01)


def test_a_cvt_that_is_not_selectable_stays_in_drive():
    rig = started("fixed", start={"Selector": 1, "GearRequest": -1})
    assert 1e7 * acceleration(rig, "fixed", 100) == approx(600, rel=1e-4)


def test_a_range_box_synchronises_on_a_ramp():
    rig = started("rangeBox", engageTorque=50, engageTime=0.4, inputInertia=1)
    rig.run(0.1, {"rangeBox.mode": 1, "rangeBoxIn.torque": 500})
    rig.run(0.3, {"rangeBox.mode": 0, "rangeBoxIn.torque": 0})
    assert rig["rangeBoxIn.speed"] == approx(50 - 50 / 0.4 * 0.3**2 / 2, rel=1e-5)


def test_a_gearbox_with_no_clutch_ahead_slips_into_gear_on_a_ramp():
    keys = {"shiftTime": 0.1, "engageTorque": 50, "clutchEngageTime": 0.4, "inputInertia": 1}
    rig = started("gearbox", 30, {"InitialGear": 1, "Selector": 3}, **keys).run(0.4, {"GearRequest": 2})
    assert rig["gearboxIn.speed"] == approx(6 * 30 - 50 / 0.4 * 0.3**2 / 2, rel=1e-5)


@pytest.mark.parametrize("name", STEPPED[2:])
def test_an_automatic_fills_and_then_closes_a_gear_from_neutral_on_a_ramp(name):
    rig = started(name, fillTime=0.1, engageTorque=50, clutchEngageTime=0.4)
    rig.run(0.1, {"Selector": 1, f"{name}In.torque": 100})
    assert rig.run(0.1, {"Selector": 0})[f"{name}.oncomingTorque"] == 0
    assert rig.run(0.3)[f"{name}.oncomingTorque"] == approx(50 * 0.3 / 0.4, rel=0.01)
