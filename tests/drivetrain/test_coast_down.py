"""A road load beside the drivetrain's own drag."""

import logging

import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from tests.support import Rig, fmu_of

# 2 N·m without load, and 4 % of the torque
LOSS_MAP = [[0, -1000, 0, 1000], [0, 42, 2, 42], [9000, 42, 2, 42]]


def test_a_car_coasts_down_by_its_road_load_and_keeps_the_losses_that_grow_with_the_load(caplog):
    values = {
        "body.roadLoadA": 150,
        "rear.efficiency": 1,
        "rear.friction": 20,
        "rear.dynamicFriction": 0.1,
        "rear.lossMap": LOSS_MAP,
    }
    with caplog.at_level(logging.WARNING):
        rig = Rig(fmu_of("coupe", vehicle=True, overrides=values), {"InitialSpeed": 20})
    assert "rear.dynamicFriction adds no drag" in caplog.text and "riction has no effect" not in caplog.text
    rig.run(1)
    lost = sum(rig[name] for name in rig.variables if name.endswith(".powerLoss") and "engine" not in name)
    assert lost == approx(150 * rig["Speed"], rel=0.01)
    rig.run(2, {"GearRequest": 3, "Throttle": 0.5})
    passed = rig["rear.share1"] + rig["rear.share2"]
    assert -rig["rear.lossTorque"] == approx(0.04 / 0.96 * passed / rig["rear.gearRatio"], rel=0.1)


def counted(description):
    return {each.name for each in derive(description, vehicle=True).system.parameters}


@pytest.mark.parametrize(
    ("preset", "key", "more", "counts"),
    [
        ("coupe", "rear.dynamicFriction", {"body.coastDown": False}, True),
        ("coupe", "gearbox.dynamicFriction", {}, True),
        ("electric", "gearbox.dynamicFriction", {}, False),
    ],
)
def test_a_road_load_holds_only_the_drag_of_what_turns_in_neutral(preset, key, more, counts):
    car = halfshaft.load(preset, overrides={"body.roadLoadA": 150, key: 0.1, **more})
    assert (key in counted(car)) == counts


def test_in_a_box_of_planetary_sets_that_is_the_drag_beyond_its_output():
    car = halfshaft.load("eight-speed", overrides={"body.roadLoadA": 150, "P4.dynamicFriction": 0.01})
    for name, shaft in {"fan": "engine.shaft", "seal": "turbine.b", "bearing": "propShaft.b"}.items():
        car.add(name, "drag", friction=1)
        car.connect(f"{name}.shaft", shaft)
    ahead = {"fan.friction", "seal.friction", "P4.dynamicFriction"}
    assert counted(car) & {*ahead, "bearing.friction"} == ahead
