"""The co-simulation and ABS examples."""

import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.ssp.simulation import simulate_ssp
from lxml import etree

from tests.fmu.programs import run_in_importer
from tests.hosts.two_fmus import shake_and_creep
from tests.support import Rig, example

HUNDRED = 100 / 3.6


def time_to_100(times, speeds):
    past = np.argmax(np.array(speeds) >= HUNDRED)
    assert past > 0
    return np.interp(HUNDRED, speeds[past - 1 : past + 1], times[past - 1 : past + 1])


@pytest.fixture(scope="module")
def single_fmu_time(car):
    record = Rig(car.path).record(15, ["Speed"], {"Throttle": 1}, every=0.05)
    return time_to_100(record["time"], record["Speed"])


@pytest.fixture(scope="module")
def fmus(tmp_path_factory):
    return example("two_fmus").build_both(tmp_path_factory.mktemp("cosimulation"))


@pytest.fixture(scope="module")
def system(fmus, tmp_path_factory):
    return example("pack_ssp").pack(fmus, tmp_path_factory.mktemp("system") / "car.ssp")


def test_two_fmus_in_fmpy_accelerate_like_one(fmus, single_fmu_time):
    assert example("run_with_fmpy").time_to_100(fmus) == pytest.approx(single_fmu_time, rel=0.02)


def test_the_two_fmus_terminals_match_and_hold_every_wire(fmus):
    found = {}
    for name, path in fmus.items():
        with zipfile.ZipFile(path) as archive:
            root = etree.fromstring(archive.read("terminalsAndIcons/terminalsAndIcons.xml"))
        found[name] = {
            (
                terminal.get("name"),
                terminal.get("terminalKind"),
                member.get("memberName"),
                member.get("variableName"),
            )
            for terminal in root.iter("Terminal")
            for member in terminal
        }
    joined = {variable for *_, variable in found["drivetrain"] & found["chassis"]}
    assert joined == {variable for _, variable, _ in example("two_fmus").WIRES}


@pytest.mark.parametrize("pedals", [{"Brake": 1}, {"Handbrake": 1}])
@pytest.mark.parametrize(("step", "in_turn"), [(0.002, False), (1 / 60, True), (0.02, False)])
def test_two_fmus_stop_and_stand_still_on_a_slope(fmus, step, in_turn, pedals):
    shake, creep = shake_and_creep(fmus, step, in_turn, 0.2, pedals, seconds=3)
    assert shake < 0.01
    assert creep < 0.001


def test_the_ssp_follows_its_schema(system):
    schema = etree.XMLSchema(
        file=str(Path(fmpy.__file__).parent / "ssp/schema/SystemStructureDescription.xsd")
    )
    with zipfile.ZipFile(system) as archive:
        schema.assertValid(etree.fromstring(archive.read("SystemStructure.ssd")))


def test_the_ssp_binds_parameters_only_and_fmpys_runner_gets_the_pedal(system, tmp_path):
    with zipfile.ZipFile(system) as archive:
        archive.extractall(tmp_path)
    bound = etree.parse(tmp_path / "SystemStructure.ssd").findall(".//{*}Parameter")
    assert bound
    for parameter in bound:
        source = next(parameter.iterancestors("{*}Component")).get("source")
        variables = fmpy.read_model_description(tmp_path / source, validate=False).modelVariables
        assert [v.causality for v in variables if v.name == parameter.get("name")] == ["parameter"]
    result = simulate_ssp(str(system), stop_time=0.1, step_size=0.001)
    assert set(result["drivetrain.Throttle"][2:]) == {1}


@pytest.mark.parametrize("tool", ["libcosimpy", "ecospy"])
def test_the_ssp_accelerates_like_one_fmu(tool, system, single_fmu_time, tmp_path):
    job = {"unit": "chassis", "step": 0.001, "stages": [({}, 50)] * 300, "outputs": {"Speed": "Real"}}
    speeds = [row["Speed"] for row in run_in_importer(tool, system, job, tmp_path)]
    assert time_to_100(0.05 * np.arange(1, 301), speeds) == pytest.approx(single_fmu_time, rel=0.02)


def test_the_chassis_gains_the_momentum_that_the_wheels_lose(fmus):
    """Spinning wheels are dropped on the road, with no drag. Both halves get one impulse, however stiff the tire."""
    wheels, wires = example("two_fmus").WHEELS, example("two_fmus").WIRES
    free = {f"{wheel}.rollingResistance": 0 for wheel in wheels} | {"body.dragCoefficient": 0}
    rigs = {
        "drivetrain": Rig(
            fmus["drivetrain"], {"InitialWheelSpeed_RL": 80.0, "InitialWheelSpeed_RR": 80.0}, step=0.005
        ),
        "chassis": Rig(fmus["chassis"], free, step=0.005),
    }
    drivetrain, chassis = rigs.values()
    impulse = 0.0
    for _ in range(200):
        for source, rig in rigs.items():
            rig.run()
            for name, destination in ((name, to) for origin, name, to in wires if origin == source):
                rigs[destination].set({name: rig[name]})
        impulse -= 0.005 * (drivetrain["TireTorqueApplied_FL"] + drivetrain["TireTorqueApplied_FR"])
    impulse += 2 * drivetrain["RL.inertia"] * (80 - drivetrain["WheelSpeed_RL"])
    assert chassis["body.mass"] * chassis["Speed"] * chassis["RL.radius"] == pytest.approx(impulse, rel=1e-9)
    assert chassis["Speed"] == pytest.approx(drivetrain["WheelSpeed_RL"] * chassis["RL.radius"], rel=1e-4)
    assert chassis["Speed"] > 0.3


@pytest.mark.parametrize("grip", [0.45, 0.25])  # on which the rear brakes lock their wheels too
def test_the_abs_controller_stops_at_peak_friction_without_locking(grip, car):
    stop = example("abs_controller").emergency_stop
    sliding, controlled = stop(car.path, grip, anti_lock=False), stop(car.path, grip, anti_lock=True)
    assert sliding.locked_time > 3
    assert controlled.locked_time == 0
    # Peak friction in place of sliding friction, less what the air does in both stops.
    assert controlled.distance / sliding.distance == pytest.approx(
        Rig(car.path)["tireFL.falloffLong"], abs=0.02
    )
