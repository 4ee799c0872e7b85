"""Graphs and signals that no preset has, built from Python."""

import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.model.language.wheel_places import wheel_place
from tests.support import Rig, fmu_of


def workshop():
    """Unrelated rigs in one description, so that they share a build."""
    d = halfshaft.Description("workshop")

    # A torque reaches a load through two gears and a shaft that has no inertia.
    d.add("push", "torqueSource")
    d.add("first", "gear", gearRatio=2)
    d.add("second", "gear", gearRatio=-3)
    d.add("load", "inertia", inertia=4)
    d.connect("push.shaft", "first.input")
    d.connect("first.output", "second.input")
    d.connect("second.output", "load.a")

    # Two differentials whose outputs meet again, through a gear: a loop that must be inverted.
    d.add("drive", "torqueSource", signals={"torque": 10})
    d.add("split", "differential", diffTorqueSplit=0.25)
    d.add("step", "gear", gearRatio=2)
    d.add("join", "differential", diffTorqueSplit=0.5)
    d.add("light", "inertia", inertia=1)
    d.add("heavy", "inertia", inertia=2)
    d.connect("drive.shaft", "light.a")
    d.connect("light.b", "split.input")
    d.connect("split.output1", "step.input")
    d.connect("step.output", "join.output1")
    d.connect("split.output2", "join.output2")
    d.connect("join.input", "heavy.a")

    # Signals: another part's speed, and the torque in a flange in the last substep.
    for name, source in {"bySpeed": "load.speed", "byTorque": "load.a.torque"}.items():
        d.add(name, "torqueSource", signals={"torque": source})
        d.add(f"{name}Load", "inertia", inertia=1)
        d.connect(f"{name}.shaft", f"{name}Load.a")

    # A free speed with no inertia at all.
    d.add("bare", "torqueSource", signals={"torque": 1})
    d.add("idler", "inertia", inertia=0)
    d.connect("bare.shaft", "idler.a")
    return d


@pytest.fixture(scope="module")
def rig():
    return Rig(fmu_of(workshop())).run(1, {"push.torque": 2})


def test_a_shaft_without_inertia_passes_torque_on(rig):
    assert rig["first.torque"] == approx(4)
    assert rig["load.speed"] == approx(-12 / 4)
    assert rig["push.speed"] == approx(18)


def test_a_loop_of_differentials_keeps_its_two_freedoms(rig):
    # Both ends are free speeds, so nothing reacts on the branches and they carry no torque.
    assert (rig["light.speed"], rig["heavy.speed"]) == approx((10, 0))
    # 0.25·a + 0.75·b = 10 and 0.5·a/2 + 0.5·b = 0
    assert rig["split.slip"] == approx(-80 - 40)


def test_signals_read_speeds_at_the_start_of_the_substep_and_torques_from_the_last(rig):
    assert rig["bySpeedLoad.speed"] == approx(sum(-3 * 0.001 * n for n in range(1000)) * 0.001)
    assert rig["byTorqueLoad.speed"] == approx(-12 * 0.999)


def test_a_free_speed_without_inertia_gets_the_documented_one_and_a_notice(rig, caplog):
    assert rig["idler.speed"] == approx(1 / 1e-4)
    derive(workshop())
    [notice] = caplog.messages
    assert "turns freely but has no inertia, so it gets 0.0001 kg.m2" in notice


def test_a_model_without_wheels_or_engine_has_no_car_variables(rig):
    assert {"Throttle", "EngineRpm"}.isdisjoint(rig.variables)


@pytest.mark.parametrize(
    "corners",
    [
        "FL FR RL RR",
        "LF RF LR RR",
        "wheelFL wheelFR wheelRL wheelRR",
        "leftFront rightFront leftRear rightRear",
        "axleFrontLeft axleFrontRight axleLeft axleRight",
        "wheel_fl wheel_fr wheel_rl wheel_rr",
        "F1L F1R R2L R2R",
        "frontL frontR lhs trailer",
    ],
)
def test_a_wheels_name_tells_its_corner(corners):
    found = [wheel_place(name) for name in corners.split()]
    assert found == [("front", "left"), ("front", "right"), ("rear", "left"), ("rear", "right")]


def test_a_gearbox_with_no_inertia_can_turn_a_dynamometer():
    bench = halfshaft.Description("bench")
    bench.add("engine", "combustionEngine")
    bench.add("clutch", "clutch")
    bench.add("box", "gearbox", gears=[2, 1], outputInertia=0)
    bench.add("dyno", "speedSource")
    for shaft in (("engine.shaft", "clutch.a"), ("clutch.b", "box.input"), ("box.output", "dyno.shaft")):
        bench.connect(*shaft)
    assert {speed.name for speed in derive(bench).system.speeds} == {"engine.shaft", "box.output"}


def test_a_wheels_keys_overrule_its_name():
    car = halfshaft.load("coupe", overrides={"RL.side": "right", "RR.side": "left", "FL.axle": "middle"})
    places = derive(car).places
    assert [places[name] for name in ("RL", "RR", "FL")] == [
        ("rear", "right"),
        ("rear", "left"),
        ("middle", "left"),
    ]


def test_the_lock_torques_keep_their_meaning_with_a_second_path_between_shafts():
    car = halfshaft.load("4x4")
    for name, ends in {
        "across": ("RL.hub", "RR.hub"),
        "along": ("FL.hub", "RL.hub"),
        "past": ("front.input", "rear.input"),
    }.items():
        car.add(name, "plainClutch", maxTorque=100)
        car.connect(f"{name}.a", ends[0])
        car.connect(f"{name}.b", ends[1])
    start = {
        f"InitialWheelSpeed_{wheel}": speed for wheel, speed in {"FL": 9, "FR": 7, "RL": 1, "RR": 4}.items()
    }
    rig = Rig(
        fmu_of(car, overrides={f"{name}.diffType": "viscous" for name in ("front", "rear", "center")}), start
    ).run()
    assert rig["DiffLockTorque_F"] == rig["front.crossTorque"] < 0
    assert rig["DiffLockTorque_R"] == rig["rear.crossTorque"] > 0
    assert rig["CenterLockTorque"] == rig["center.crossTorque"] < 0
