"""Efficiencies, loss maps and the oil's temperature, on a plain gear and on a planetary set."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft import Description, InputError
from tests.components.benches import RPM, STEPS, Bench, absorbed, alternates
from tests.support import shared

K = 2.5
MAP = [[0, -200, 0, 400], [0, 9, 1, 5], [3000, 15, 4, 14]]
ONE_SIDED = [[0, 0, 400], [0, 1, 5], [3000, 4, 14]]
BENCH = Bench("gear_losses")


def add_driven(name, kind, driving, driven, **values):
    """The input `<name>InDrive.torque` works against the dynamometer `<name>Load`."""
    BENCH.add(name, kind, **values).mass(f"{name}In", f"{name}.{driving}", inertia=0.1)
    BENCH.dynamometer(f"{name}Load", f"{name}.{driven}")


add_driven("gear", "gear", "input", "output", gearRatio=2, efficiency=0.9)
add_driven("mapped", "gear", "input", "output", gearRatio=2, lossMap=MAP)
add_driven("oneSided", "gear", "input", "output", gearRatio=2, lossMap=ONE_SIDED)
OIL = {"lossByTemperature": [[260, 3], [360, 1]], "efficiency": 0.95, "friction": 2}
add_driven("oiled", "gear", "input", "output", gearRatio=2, **OIL)
BENCH.add("oil", "heatCapacity", capacity=1e4, initialTemperature=310).connect("oil.port", "oiled.heat")
add_driven("set", "planetary", "sun", "carrier", ratio=K, efficiency=0.9)
BENCH.dynamometer("ring", "set.ring")
BENCH.add("worm", "gear", gearRatio=2, efficiency=0.6, backEfficiency=0.3)
BENCH.mass("screw", "worm.input").mass("wheel", "worm.output", inertia=4)


def delivered(name, speed, torque, start=None, inputs=None):
    rig = BENCH.rig(start).run(
        0.05, {f"{name}Load.speed": speed, f"{name}InDrive.torque": torque, **(inputs or {})}
    )
    return absorbed(rig, f"{name}Load")


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("torque", "start", "factor"),
    [
        (100, {}, 0.9),
        (-100, {}, 1 / 0.9),
        (-100, {"gear.backEfficiency": 0.7}, 1 / 0.7),
        (100, {"gear.backEfficiency": 0.7}, 0.9),
    ],
)
def test_each_direction_of_power_has_its_efficiency_whichever_way_it_turns(way, torque, start, factor):
    assert delivered("gear", way * 50, way * torque, start) == approx(way * 2 * torque * factor)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    ("drive", "acceleration"),
    [(85, (0.6 * 85 - 50) / (0.6 + 1)), (82, 0), (16, 0), (14, (14 - 0.3 * 50) / (1 + 0.3))],
)
def test_it_sticks_while_neither_side_can_drive_the_other(step, drive, acceleration):
    """Seen at the screw, the load is 50 N·m and each inertia is 1."""
    rig = BENCH.rig(step=step).set({"screwDrive.torque": 50, "wheelDrive.torque": -100}).run(100 * step)
    run = rig.record(40 * step, ["screw.speed", "worm.lossTorque"], {"screwDrive.torque": drive})
    rig.run(300 * step)
    before = rig["screw.speed"]
    assert (rig.run()["screw.speed"] - before) / step == approx(acceleration, rel=1e-6, abs=1e-12)
    assert (before == 0) == (acceleration == 0)
    assert not alternates(run["worm.lossTorque"][5:], 1e-6)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("name", "rpm", "torque", "loss"),
    [("mapped", 3000, 400, 14), ("mapped", 1500, 200, 6), ("mapped", 1500, -100, 7.25), ("mapped", 4000, 500, 14), ("oneSided", 1500, -200, 6)],
)  # fmt: skip
def test_a_map_gives_the_loss_by_the_inputs_speed_and_torque(way, name, rpm, torque, loss):
    assert delivered(name, way * rpm * RPM / 2, way * torque) == approx(way * 2 * (torque - loss))


@pytest.mark.parametrize(("kelvin", "factor"), [(250, 3), (310, 2), (400, 1)])
def test_cold_oil_multiplies_the_losses_and_they_warm_it(kelvin, factor):
    rig = BENCH.rig({"oil.initialTemperature": kelvin, "oiledIn.initialSpeed": 100, "oil.capacity": 1e7})
    rig.run(1, {"oiledLoad.speed": 50, "oiledInDrive.torque": 100})
    loss = factor * (2 + 0.05 * 100)
    assert absorbed(rig, "oiledLoad") == approx(2 * (100 - loss), rel=1e-5)
    assert rig["oiled.oilTemperature"] - kelvin == approx(loss * 100 / 1e7, rel=0.02)


@pytest.mark.parametrize(("torque", "factor"), [(100, 0.9), (-100, 1 / 0.9)])
def test_a_set_with_its_ring_held_loses_only_in_the_rolling_part_of_its_power(torque, factor):
    efficiency = delivered("set", 30, torque) / (torque * (1 + K))
    assert efficiency == approx((1 + K * factor) / (1 + K), rel=1e-9)


def test_a_set_that_turns_as_a_block_loses_nothing():
    """Its teeth stick, so the ring and the carrier may share the torque in more than one way."""
    rig = BENCH.rig().run(0.05, {"setLoad.speed": 30, "ring.speed": 30, "setInDrive.torque": 100}).run()
    assert absorbed(rig, "setLoad") + absorbed(rig, "ring") == approx(100)
    assert rig["set.powerLoss"] == approx(0, abs=1e-6)


def gear_with(**values):
    description = Description("refused")
    description.add("gear", "gear", **values)
    for side in ("input", "output"):
        description.add(side, "inertia", inertia=1)
        description.connect(f"gear.{side}", f"{side}.a")
    return description


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"efficiency": 97}, r"gear.efficiency is 97; it must be above 0 and at most 1"),
        ({"backEfficiency": 0}, r"gear.backEfficiency is 0; it must be above 0"),
        ({"efficiency": [0.9, 0.8]}, r"gear.efficiency is \[0.9, 0.8\]; it must be a number"),
        ({"lossMap": [[0, 0, 100], [0, 1, -2]]}, r"gear.lossMap\[2,3\] is -2; it must be at least 0"),
        ({"lossMap": [[0, 0, 100], [900, 1, 150]]}, r"gear.lossMap\[2,3\] is 150, so at 900 rpm .* must not rise faster"),
        ({"lossByTemperature": [[300, 2]]}, r"gear.lossByTemperature has no loss to scale"),
        ({"lossByTemperature": [[300, 2]], "friction": 1}, r"gear.lossByTemperature needs a temperature; connect heat"),
    ],
)  # fmt: skip
def test_a_loss_that_cannot_work_is_refused_at_its_place(values, message):
    with pytest.raises(InputError, match=message):
        halfshaft.inspect(gear_with(**values))


def test_cold_oil_may_not_take_all_the_torque():
    description = gear_with(efficiency=0.7, lossByTemperature=[[250, 4], [350, 1]])
    description.add("air", "ambient")
    description.connect("air.port", "gear.heat")
    with pytest.raises(InputError, match=r"gear.lossByTemperature would take the efficiency to 0"):
        halfshaft.inspect(description)


def test_vectos_map_loads_unchanged_and_gives_back_its_points(caplog):
    path = shared("measured", "maps", "gear_loss_vecto_direct.vtlm")
    bench = Bench("vecto").add("gear", "gear", lossMap=str(path))
    rig = bench.mass("in", "gear.input").dynamometer("load", "gear.output").rig()
    points = np.loadtxt(path, delimiter=",", skiprows=1)
    lost = [
        torque
        - absorbed(rig.run(0.02, {"load.speed": max(rpm, 0.01) * RPM, "inDrive.torque": torque}), "load")
        for rpm, torque in points[:, :2]
    ]
    print(f"VECTO's map: {np.abs(lost / points[:, 2] - 1).max():.1e} of the loss")
    assert lost == approx(points[:, 2], rel=0.01)
    assert not caplog.records
