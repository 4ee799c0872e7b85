"""A manual's input shaft, between its clutch and its synchronisers."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import STEPS, Bench
from tests.support import fmu_of

GEARS, INERTIA, TORQUE, ROAD = [3, 2, 1.5], 0.04, 20, 100
BENCH = Bench("input_shaft")
BENCH.add("clutch", "clutch", clutchBiteRpm=0).dynamometer("engine", "clutch.a")
BENCH.add(
    "box", "gearbox", gears=GEARS, mode="manual", syncTorque=TORQUE, inputInertia=INERTIA, shiftTime=0.1
)
BENCH.connect("clutch.b", "box.input").mass("car", "box.output", inertia=1e6)
BENCH.add("idleClutch", "clutch", clutchBiteRpm=0).mass("flywheel", "idleClutch.a")
BENCH.add("pushed", "gearbox", gears=GEARS, mode="manual", shiftForce=500, inputInertia=INERTIA)
BENCH.connect("idleClutch.b", "pushed.input").mass("pushedCar", "pushed.output", inertia=1e6)
DOWNSHIFT = """time,Throttle,ClutchPedal,GearRequest
0,0,0,3
1,0,0,3
1.05,0,1,3
1.1,{throttle},1,3
2.6,{throttle},1,3
2.6,{throttle},1,2
3.6,{throttle},1,2
"""


def rolling(gear, step=0.001, road=ROAD, **keys):
    start = {"InitialGear": gear, "car.initialSpeed": road} | {
        f"box.{key}": value for key, value in keys.items()
    }
    speed = road * GEARS[gear - 1] if gear else 80
    return BENCH.rig(start | {"engine.speed": speed}, step).run(0.1, {"GearRequest": gear})


@pytest.mark.parametrize("step", STEPS[:3])
@pytest.mark.parametrize("engine", [0, 200, 700])
@pytest.mark.parametrize("gear", [1, 3])
def test_time_and_heat_follow_their_closed_forms_whatever_the_engine_does(step, engine, gear):
    rig = rolling(2, step).run(0.5, {"ClutchPedal": 1, "engine.speed": engine})
    run, slip = rig.record(1, ["box.meshed"], {"GearRequest": gear}), ROAD * abs(GEARS[gear - 1] - 2)
    assert rig["box.syncTime"] == approx(INERTIA * slip / TORQUE, rel=1e-4)
    assert (run["box.meshed"].argmax() + 0.5) * step == approx(INERTIA * slip / TORQUE, abs=0.51 * step)
    assert [rig["box.syncEnergy"], rig["box.lossEnergy"]] == approx([INERTIA * slip**2 / 2] * 2, rel=1e-4)


def test_the_clutch_waits_for_a_synchroniser_that_needs_longer_than_the_shift_time():
    run = rolling(2).record(0.6, ["clutch.capacity", "box.engagement", "box.coneTorque"], {"GearRequest": 1})
    assert run["box.coneTorque"][:199] == approx(-TORQUE)
    assert not run["clutch.capacity"][:199].any()
    assert run["box.engagement"][349] == approx(0.5, abs=0.01)  # half of clutchEngageTime after 0.2 s


def test_a_shift_time_of_0_puts_the_gear_in_at_once():
    assert rolling(2, shiftTime=0).run(None, {"GearRequest": 1})["box.shaftSpeed"] == approx(300, rel=1e-4)


@pytest.mark.parametrize("blip", [290, 300])
def test_double_declutching_spares_the_synchroniser(blip):
    rig = rolling(2).run(0.2, {"ClutchPedal": 1, "GearRequest": 0})
    assert rig.run(0.3, {"ClutchPedal": 0, "engine.speed": blip})["box.shaftSpeed"] == approx(blip)
    rig.run(0.1, {"ClutchPedal": 1, "engine.speed": 80}).run(0.3, {"GearRequest": 1})
    assert rig["box.meshed"]
    assert rig["box.syncEnergy"] == approx(INERTIA * (300 - blip) ** 2 / 2, abs=1e-3)


def test_taking_first_gear_at_a_standstill_does_not_move_the_car():
    rig = rolling(0, road=0)
    assert rig["box.shaftSpeed"] == approx(80)
    run = rig.record(0.5, ["box.outputTorque"], {"ClutchPedal": 1, "GearRequest": 1})
    assert np.abs(run["box.outputTorque"]).max() < 1e-6
    assert rig["box.meshed"]
    assert rig["box.syncTime"] == approx(INERTIA * 80 / TORQUE)


@pytest.mark.parametrize(
    ("keys", "lever"),
    [
        ({}, 0.1 * 0.035 / math.sin(math.radians(7))),
        ({"cones": 2, "coneRadius": 0.04, "coneAngleDeg": 9, "coneFriction": 0.08}, 2 * 0.08 * 0.04 / math.sin(math.radians(9))),
    ],
)  # fmt: skip
@pytest.mark.parametrize("force", [300, 900])
def test_a_harder_push_on_the_sleeve_shortens_the_shift_and_leaves_its_heat(keys, lever, force):
    start = {"InitialGear": 2, "pushedCar.initialSpeed": ROAD, "pushed.shiftForce": force}
    rig = BENCH.rig(start | {f"pushed.{key}": value for key, value in keys.items()})
    rig.run(0.1, {"GearRequest": 2, "ClutchPedal": 1}).run(1, {"GearRequest": 1})
    assert rig["pushed.syncTime"] == approx(INERTIA * ROAD / (force * lever), rel=1e-4)
    assert rig["pushed.syncEnergy"] == approx(INERTIA * ROAD**2 / 2, rel=1e-4)


@pytest.mark.parametrize(
    ("preset", "values", "message"),
    [
        (
            "coupe",
            {"shiftForce": 500, "syncTorque": 30},
            "shiftForce and syncTorque both set the synchroniser's torque",
        ),
        ("coupe", {"cones": 2}, "cones needs a shiftForce"),
        ("electric", {"inputShaft": "free"}, "inputShaft needs a clutch that is not rigid"),
    ],
)
def test_keys_that_could_not_act_are_refused(preset, values, message):
    with pytest.raises(halfshaft.InputError, match=f"gearbox.{message}"):
        halfshaft.inspect(preset, overrides={f"gearbox.{key}": value for key, value in values.items()})


@pytest.mark.parametrize("throttle", [0, 1])
def test_the_coupes_downshift_with_the_pedal_down_costs_only_its_input_shafts_energy(throttle, tmp_path):
    inputs = tmp_path / "synchro.csv"
    inputs.write_text(DOWNSHIFT.format(throttle=throttle))
    start, coupe = {"InitialSpeed": 20, "gearbox.syncTorque": 30}, fmu_of("coupe", vehicle=True)
    run = halfshaft.simulate(coupe, input=inputs, overrides=start, record=["gearbox.*"]).results
    before, after = np.searchsorted(run["time"], 2.599), run["gearbox.syncTime"].argmax()
    slip = 2.19 * run["gearbox.outputSpeed"][before] - run["gearbox.shaftSpeed"][before]
    gained = run["gearbox.shaftSpeed"][after] - run["gearbox.shaftSpeed"][before]
    assert run["gearbox.syncTime"][-1] == approx(0.02 * gained / 30, rel=0.01)
    # The car slows meanwhile and its tires give, so the gear comes a little way to meet the shaft.
    assert gained == approx(slip, rel=0.04)
    lost = run["gearbox.lossEnergy"][-1] - run["gearbox.lossEnergy"][before]
    assert 0.02 * gained**2 / 2 < run["gearbox.syncEnergy"][-1] <= lost < 0.02 * slip**2 / 2
