"""FMUs whose host keeps the wheels. tests/benchmarks/host_wheels.py has every car at every step."""

import zipfile
from itertools import chain

import casadi
import numpy as np
import pytest
from lxml import etree
from pytest import approx

import halfshaft
from halfshaft.codegen.kernels import Kernels
from halfshaft.model.base.errors import InputError
from halfshaft.model.derivation.derive import derive
from tests.hosts.drives import chatter_and_creep, drive, errors, park, skid, take_tour
from tests.hosts.slip_curve_car import SlipCurveCar
from tests.language import own_parts  # noqa: F401, it defines ownWheel
from tests.support import Rig, example, fmu_of, run_cli

pytestmark = pytest.mark.long

FRAME = 1 / 60
INERTIA = 2


@pytest.fixture(params=["MuJoCo", "slip curves"])
def host(request):
    return example("mujoco_car").MujocoCar if request.param == "MuJoCo" else SlipCurveCar


def bench(wheel="wheel"):
    """A flywheel as heavy as the wheel, with a torque on it."""
    description = halfshaft.Description("bench")
    description.add("drive", "torqueSource")
    description.add("flywheel", "inertia", inertia=INERTIA)
    if wheel == "wheel":
        description.add("W", "wheel", inertia=INERTIA, brakeTorque=100)
        description.connect("drive.shaft", "flywheel.a", "W.hub")
    else:
        description.add("W", wheel, brakeTorque=100)
        description.add("tire", "tire")
        description.add("body", "body")
        description.connect("drive.shaft", "flywheel.a", "W.axle")
        description.connect("W.rim", "tire.hub")
        description.connect("tire.road", "body.road")
    return description


def spin(plant, steps, inertia=INERTIA, road=0, speed=0, late=False):
    """The speed of a wheel that has nothing on it but a steady torque from the road."""
    for step in steps:
        waiting = plant["WheelTorque_W"]
        plant.step(step, WheelSpeed_W=speed)
        speed += step * ((waiting if late else plant["WheelTorque_W"]) + road) / inertia
    return speed


def test_a_car_at_a_games_frame_rate_drives_as_at_a_fine_step(host):
    run = take_tour(host, "automatic", FRAME)
    assert set(run.gear) == {1, 2}
    assert max(errors(run, take_tour(host, "automatic", 0.002))) < 0.005
    assert run.made < 50


def test_the_mujoco_cars_front_tires_do_not_fight_each_other_under_braking():
    host = example("mujoco_car").MujocoCar(halfshaft.load("coupe"), 0.002)
    host.roll_at(12)
    for count in range(800):
        host.step([-700, -700, -270, -270], steer=0.01 * (count < 100))
    assert abs(host.data.qfrc_actuator).max() < 1


@pytest.mark.parametrize("inertia", [1, 0.7, 1.3])
def test_it_stands_on_a_slope(host, inertia):
    chatter, creep = chatter_and_creep(park(host, "automatic", FRAME, inertia=inertia))
    assert chatter < 10
    assert creep < 0.001


@pytest.mark.parametrize("step", [0.005, FRAME])
def test_no_wheel_turns_backwards_in_a_skid(host, step):
    run = skid(host, "automatic", step)
    assert run.wheel_speeds[run.speed > 5].min() < 0.5, "they must lock"
    assert run.wheel_speeds.min() > -0.5
    assert abs(run.speed[-1]) < 0.01


def test_a_car_that_has_skidded_down_a_slope_stays_there(host):
    run = drive(host, "automatic", FRAME, 7, lambda time: ({"Brake": 1}, 0), 12, friction=0.8, grade=-0.15)
    assert chatter_and_creep(run)[1] < 0.001


@pytest.mark.parametrize(("wheel", "inertia"), [("wheel", INERTIA), ("ownWheel", 1)])
def test_the_hosts_wheel_and_the_flywheel_turn_as_one_at_uneven_steps(wheel, inertia):
    steps = np.random.default_rng(0).uniform(0.0002, 0.02, 100)
    with halfshaft.start(fmu_of(bench(wheel), wheels="host")) as plant:
        plant.step(1e-6, {"drive.torque": 70, "Brake": 0.2})
        acceleration = (70 - 20 - 10) / (INERTIA + inertia)
        assert spin(plant, steps, inertia, road=-10) == approx(acceleration * steps.sum(), rel=1e-4)
        assert plant["WheelTorque_W"] == approx(10 + inertia * acceleration, rel=1e-4)
        assert plant["DriveTorque_W"] == approx(70 - INERTIA * acceleration, rel=1e-4)
        assert plant["BrakeCapacity_W"] == approx(20)


@pytest.mark.parametrize(
    ("step", "late", "inertia"), [(FRAME, False, 0.7), (FRAME, False, 1.3), (0.001, True, 1)]
)
def test_the_brake_holds_a_lifted_wheel_of_another_inertia_or_whose_torque_comes_late(step, late, inertia):
    with halfshaft.start(fmu_of(bench(), wheels="host"), overrides={"Brake": 1}) as plant:
        assert spin(plant, [step] * 600, inertia * INERTIA, road=30, late=late) == approx(0, abs=1e-3)
        assert plant["WheelTorque_W"] == approx(-30, abs=0.1)


def test_the_step_function_and_a_batch_give_the_fmus_torque():
    function = halfshaft.step_function(
        bench(), 0.004, wheels="host", inputs=["WheelSpeed_W"], outputs=["WheelTorque_W"]
    )
    state = function.x0
    with halfshaft.start(bench(), wheels="host", count=2) as batch:
        for speed in (0.1, 0.3, 0.2):
            state, torque = function(state, speed)
            batch.step(0.004, WheelSpeed_W=speed)
            assert batch["WheelTorque_W"] == approx([float(torque)] * 2, rel=1e-9)
            assert abs(float(torque)) > 1


def test_the_coupling_is_worked_out_once_in_a_step_and_not_in_each_substep():
    def operations(wheels):
        kernels = Kernels(derive(bench(), wheels=wheels).system).step_kernels
        written = {k.name: casadi.vertcat(*chain(*k.writes.values())) for k in kernels}
        return [casadi.n_nodes(casadi.SX(written[name])) for name in ("open", "assemble", "advance")]

    (once, *hosted), (none, *plain) = operations("host"), operations("fmu")
    assert none == 0
    assert sum(hosted) - sum(plain) < once / 3


@pytest.mark.parametrize("step", [0.001, 0.004])
def test_a_restored_state_gives_the_same_torques(step):
    rig = Rig(fmu_of(bench(), wheels="host"), {"MaxSubstep": 0.001, "Brake": 0.1}, step).run()
    rig.run(inputs={"WheelSpeed_W": 1})
    saved, time = rig.fmu.getFMUstate(), rig.time

    def torques():
        return [rig["WheelTorque_W"], *(rig.run(inputs={"WheelSpeed_W": n})["WheelTorque_W"] for n in (2, 3))]

    expected = torques()
    rig.fmu.setFMUstate(saved)
    rig.time = time
    assert torques() == expected
    rig.fmu.freeFMUstate(saved)


def test_played_speeds_make_a_dynamometer():
    played = {"time": [0, 1], "WheelSpeed_W": [0, 5]}
    run = halfshaft.simulate(bench(), input=played, wheels="host")
    assert run.results["WheelTorque_W"][-1] == approx(-INERTIA * 5, rel=1e-3)
    table = halfshaft.sweep(
        bench(), {"drive.torque": [0, 30]}, input=played, wheels="host", final=["WheelTorque_W"], jobs=1
    )
    assert [row["WheelTorque_W"] for row in table.rows] == approx([-10, 20], rel=1e-3)


def test_each_terminal_has_the_speed_and_the_torques():
    with zipfile.ZipFile(fmu_of(bench(), wheels="host", fmi=3, interface="both")) as archive:
        terminals = etree.fromstring(archive.read("terminalsAndIcons/terminalsAndIcons.xml"))
    members = {each.get("memberName") for each in terminals.iter("TerminalMemberVariable")}
    assert members == {
        "WheelSpeed",
        "WheelTorque",
        "DriveTorque",
        "BrakeCapacity",
        "BrakeRequest",
        "WheelLocked",
    }


@pytest.mark.parametrize("wheel", ["wheel", "ownWheel"])
def test_the_drive_torque_is_the_mean_over_the_step(wheel):
    """The brake stops both inertias early in the step, and then nothing acts."""
    rig = Rig(fmu_of(bench(wheel)))
    rig.run(0.01, {"TireTorque_W": 20})
    momentum = INERTIA * rig["WheelSpeed_W"]
    assert rig["TireTorqueApplied_W"] == approx(20)
    rig.run(0.02, {"TireTorque_W": 0, "Brake": 1})
    assert rig["WheelLocked_W"]
    assert rig["DriveTorque_W"] == approx(momentum / 0.02)


@pytest.mark.parametrize("speed", [np.nan, np.inf])
def test_a_speed_that_is_not_finite_is_refused(speed):
    with halfshaft.start(fmu_of(bench(), wheels="host")) as plant:
        with pytest.raises(InputError, match=r"WheelSpeed_W.*finite"):
            plant.step(0.01, WheelSpeed_W=speed)
        assert plant.time == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "coupe", "--wheels", "hosts"], "did you mean host?"),
        (["build", "coupe", "--wheels", "host", "--vehicle"], "leave out --vehicle"),
        (["build", "coupe", "--wheels", "host", "--modelica"], "leave out --wheels"),
        (["build", "traffic", "--wheels", "host", "--interface", "both"], "must be at most 0.001 s"),
        (["simulate", "coupe", "--wheels", "host", "--cycle", "udds"], "a cycle needs the body"),
    ],
)
def test_what_does_not_go_with_it_is_refused(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_cli(*arguments)
    assert result.code
    assert message in result.err
    assert not list(tmp_path.iterdir())


def test_the_mujoco_example_corners_on_the_differentials_law(tmp_path):
    module = example("mujoco_car")
    runs = module.compare()
    locking, free = ({name: values[-50:].mean() for name, values in run.items()} for run in runs.values())
    assert free["innerTorque"] == approx(free["outerTorque"], rel=0.02)
    assert locking["innerTorque"] > locking["outerTorque"] + 2 * 80, (
        "at least the preload goes to the slower wheel"
    )
    assert free["yawRate"] == approx(free["speed"] * np.tan(0.13) / 2.6, rel=0.1)
    assert locking["outerSpeed"] - locking["innerSpeed"] < free["outerSpeed"] - free["innerSpeed"]
    module.plot(runs, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").stat().st_size > 10_000
