"""Gearboxes that leave the choice of gear to the driver, and the clutches ahead of them or inside."""

import pytest
from pytest import approx

from tests.components.benches import RPM, Bench
from tests.components.trains import GEARS, STEPPED, add_stepped

BENCH = Bench("manuals")
add_stepped(BENCH, "dualClutchGearbox", "dualClutchGearbox", mode="manual", signals={"idleSpeed": 800 * RPM})
for kind in STEPPED[2:]:
    add_stepped(BENCH, kind, kind, mode="manual")
BENCH.add("clutch", "clutch").dynamometer("engine", "clutch.a")
BENCH.add(
    "box",
    "gearbox",
    gears=GEARS,
    mode="manual",
    syncTorque=25,
    inputInertia=0.5,
    shiftTime=2,
    inputShaft="carried",
)
BENCH.connect("clutch.b", "box.input").mass("car", "box.output", inertia=1e7)


@pytest.mark.parametrize("kind", STEPPED[1:])
def test_a_manual_box_keeps_first_gear_at_any_speed_and_has_neutral_at_0(kind):
    rig = BENCH.rig({"InitialGear": 1, f"{kind}Out.initialSpeed": 200}, 0.01)
    assert rig.run(1, {"GearRequest": 1})[f"{kind}.gear"] == 1
    assert rig.run(0.1, {"GearRequest": 0})[f"{kind}.gear"] == 0


@pytest.mark.parametrize(("rpm", "share"), [(1200, 0.25), (3000, 1)])
def test_a_dual_clutch_bites_from_idle_up_to_its_greatest_torque(rpm, share):
    keys = {"maxTorque": 300, "clutchBiteRpm": 1600, "inputInertia": 1e5}
    rig = BENCH.rig({f"dualClutchGearbox.{key}": value for key, value in keys.items()} | {"InitialGear": 1})
    rig.run(None, {"GearRequest": 1, "dualClutchGearboxIn.torque": 1e5 * rpm * RPM / 0.001})
    rig.run(None, {"dualClutchGearboxIn.torque": 0})
    assert rig["dualClutchGearbox.torque"] == approx(300 * share, rel=1e-4)


def test_a_carried_input_shaft_is_brought_to_the_engines_speed():
    rig = BENCH.rig({"InitialGear": 1}).run(0.1, {"GearRequest": 1, "ClutchPedal": 1, "engine.speed": 100})
    assert rig.run(0.5, {"GearRequest": 0})["engine.torque"] == approx(25)
    assert rig.run(1.49)["engine.torque"] == approx(25)
    assert rig.run(0.02)["engine.torque"] == approx(0, abs=1e-6)  # 0.5 kg·m² · 100 rad/s / 25 N·m = 2 s
