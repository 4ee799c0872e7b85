"""The range box and the disconnect, each between two free inertias."""

import pytest
from pytest import approx

from tests.components.benches import STEPS, Bench

BENCH = Bench("dogs")
BENCH.add("range", "rangeBox", gearRatios=[1, 2.5, 0], inputInertia=0)
BENCH.mass("in", "range.input", inertia=0.5).mass("out", "range.output", inertia=10)
BENCH.add("axle", "disconnect", startsOpen=True, gearRatio=2, inputInertia=0)
BENCH.mass("shaft", "axle.input", inertia=0.5).mass("hub", "axle.output", inertia=2)
ROLLING = {"in.initialSpeed": 40, "out.initialSpeed": 40}


@pytest.mark.parametrize(("mode", "ratio"), [(0, 1), (1, 2.5)])
def test_in_mesh_a_range_box_is_a_gear_that_carries_any_torque(mode, ratio):
    rig = BENCH.rig().run(0.01, {"range.mode": mode}).run(0.01, {"inDrive.torque": 1e5})
    assert rig["out.speed"] == approx(1e3 * ratio / (10 + 0.5 * ratio**2))
    assert rig["in.speed"] == approx(ratio * rig["out.speed"])


@pytest.mark.parametrize("step", STEPS)
def test_a_change_of_range_on_the_move_conserves_momentum_and_books_its_loss(step):
    rig = BENCH.rig(ROLLING, step).run(0.5, {"range.mode": 1})
    speed = (10 * 40 + 2.5 * 0.5 * 40) / (10 + 0.5 * 2.5**2)
    assert [rig["out.speed"], rig["in.speed"]] == approx([speed, 2.5 * speed])
    assert rig["range.lossEnergy"] == approx(10.5 * 40**2 / 2 - (10 + 0.5 * 2.5**2) * speed**2 / 2)
    assert rig["range.meshed"]


def test_a_ratio_of_zero_is_neutral():
    rig = BENCH.rig(ROLLING).run(1, {"range.mode": 2, "inDrive.torque": 5})
    assert [rig["in.speed"], rig["out.speed"]] == approx([50, 40])


def test_a_disconnect_synchronises_on_a_ramp_meshes_and_opens_under_load():
    rig = BENCH.rig({"shaft.initialSpeed": 100}).run(1)
    assert [rig["shaft.speed"], rig["hub.speed"]] == approx([100, 0])
    rig.run(0.02, {"axle.connected": True})
    assert rig["shaft.speed"] == approx(100 - 2000 / 0.1 * 0.02**2 / 2 / 0.5)
    assert not rig["axle.meshed"]
    assert rig.run(0.2)["hub.speed"] == approx(25)
    assert rig["axle.meshed"]
    rig.run(1, {"axle.connected": False, "shaftDrive.torque": 10})
    assert [rig["shaft.speed"], rig["hub.speed"]] == approx([70, 25])
