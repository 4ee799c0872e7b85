"""A real vehicle. The expected figures are those that the game's own loader gives."""

from functools import cache

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.benchmarks.legocar import faults
from tests.support import Rig, fmu_of, run_cli, shared

pytestmark = pytest.mark.long

WHEELS = ("FL", "FR", "RL", "RR")


def path_of(name):
    return shared("beamng", "vehicles", "agenty_legocar", f"{name}.pc")


@cache
def legocar(name):
    return halfshaft.load(path_of(name))


def values(name, component, *keys):
    return [legocar(name).parts[component].values.get(key) for key in keys]


def route(name, wheel):
    """The devices from the power unit to a wheel, without its two shafts. A second port is marked."""
    feeds = {driven.rpartition(".")[0]: feed for feed, driven, *_ in legocar(name).connections}
    names = [wheel]
    while feed := feeds.get(names[0].removesuffix(":2")):
        names.insert(0, feed.rpartition(".")[0] + (":2" if feed.endswith("2") else ""))
    return " ".join(names[:-3])


def lsd(name, component):
    return values(name, component, "diffType", "lsdPreload", "lsdLockCoef", "lsdRevLockCoef", "gearRatio")


def torque(name, unit, *rpms):
    return list(np.interp(rpms, *np.transpose(values(name, unit, "torqueCurve")[0])))


def is_boosted(name):
    return legocar(name).notes[0].startswith("WARNING: boost is not modelled")


def test_front_wheel_drive_manual():
    name = "base_m_facelift"
    assert route(name, "FL") == "mainEngine clutch gearbox transfercase driveshaft_F differential_F"
    assert route(name, "RL") == route(name, "RR") == ""
    assert values(name, "gearbox", "gears", "reverse", "mode") == [
        [3.65, 2.37, 1.67, 1.28, 1.02],
        2.95,
        "manual",
    ]
    assert values(name, "differential_F", "diffType", "gearRatio") == ["open", 5.5]
    assert torque(name, "mainEngine", 0, 1500, 6000, 8000, 10000) == [0, 75, 100, 80, 60]
    assert values(name, "mainEngine", "idleRpm", "redlineRpm", "inertia", "engineBrakingIdle") == [
        1000,
        8000,
        0.05,
        15,
    ]
    assert not is_boosted(name)


def test_all_wheel_drive_sequential():
    name = "rally"
    assert route(name, "FL") == "mainEngine clutch gearbox transfercase driveshaft_F differential_F"
    assert route(name, "RL") == "mainEngine clutch gearbox transfercase:2 driveshaft_R differential_R"
    assert values(name, "gearbox", "gears", "reverse", "sequential") == [
        [3.25, 2.38, 1.87, 1.5, 1.23, 1],
        3.05,
        True,
    ]
    assert lsd(name, "transfercase") == ["lsd", 50, 0.25, 0.05, None]
    assert lsd(name, "differential_F") == lsd(name, "differential_R") == ["lsd", 150, 0.2, 0.05, 5]
    assert values(name, "transfercase", "diffTorqueSplit") == [0.5]
    assert torque(name, "mainEngine", 5000) == [170] and values(name, "mainEngine", "inertia") == [0.1]
    assert is_boosted(name)


def test_four_by_four_with_a_range_box():
    name = "offroad"
    assert route(name, "FL") == "mainEngine clutch gearbox rangebox transfercase driveshaft_F differential_F"
    assert (
        route(name, "RL") == "mainEngine clutch gearbox rangebox transfercase:2 driveshaft_R differential_R"
    )
    assert values(name, "rangebox", "gearRatios") == [[1, 2]]
    assert values(name, "transfercase", "diffType", "lockTorque") == ["locked", 10000]
    assert legocar(name).parts["driveshaft_F"].type == "disconnect"
    for axle in ("differential_F", "differential_R"):
        assert values(name, axle, "diffType", "lockTorque", "gearRatio") == [["open", "locked"], 20000, 6.5]
    assert torque(name, "mainEngine", 6000) == [150] and is_boosted(name)


def test_dual_clutch():
    name = "drag_fwd"
    assert route(name, "FL") == "mainEngine gearbox transfercase driveshaft_F differential_F"
    assert values(name, "gearbox", "gears", "reverse") == [[3.21, 2.25, 1.46, 1, 0.74, 0.84], 2.9]
    assert lsd(name, "differential_F") == ["lsd", 40, 0.065, 0.005, 3.73]
    assert torque(name, "mainEngine", 6000) == [300] and values(name, "mainEngine", "inertia") == [0.16]
    assert is_boosted(name)


def test_electric():
    name = "electric"
    assert route(name, "FL") == "mainMotor transfercase driveshaft_F differential_F"
    assert route(name, "RL") == "mainMotor transfercase:2 driveshaft_R differential_R"
    assert values(name, "mainMotor", "torqueCurve", "inertia") == [[[0, 300], [10000, 300]], 0.05]
    assert lsd(name, "transfercase") == ["lsd", 26, 0.125, 0.025, None]
    assert lsd(name, "differential_F") == lsd(name, "differential_R") == ["open", None, None, None, 7.5]
    rig = Rig(fmu_of(legocar(name), vehicle=True)).run(0.1, {"Throttle": 1, "Brake": 1}).run()
    assert [rig[f"DriveTorque_{wheel}"] for wheel in ("FL", "FR")] == approx([rig["DriveTorque_FL"]] * 2)
    assert sum(rig[f"DriveTorque_{wheel}"] for wheel in WHEELS) == approx(4 * 562.5)


@pytest.mark.parametrize(
    ("name", "radius", "inertia", "brakes"),
    [
        ("base_m_facelift", 0.325, 1.532, (1500, 750, 1000)),
        ("rally", 0.325, 1.532, (4000, 2000, 3000)),
        ("offroad", 0.462, 4.378, (2000, 1000, 1500)),
        ("drag_fwd", 0.325, 1.532, (4000, 2000, 4500)),
        ("electric", 0.325, 1.532, (1500, 750, 1000)),
    ],
)
def test_wheels(name, radius, inertia, brakes):
    assert tuple(key for key, part in legocar(name).parts.items() if part.type == "wheel") == WHEELS
    for wheel in WHEELS:
        expected = [inertia, brakes[0], 0] if wheel[0] == "F" else [inertia, *brakes[1:]]
        assert values(name, wheel, "inertia", "brakeTorque", "handbrakeTorque") == approx(expected, abs=5e-4)
        assert values(name, f"tire{wheel}", "radius") == [radius]


@pytest.mark.parametrize(
    ("name", "inputs", "overall"),
    [
        ("base_m_facelift", {}, 20.075),
        ("rally", {}, 16.25),
        ("offroad", {}, 23.725),
        ("offroad", {"rangebox.mode": 1}, 47.45),
    ],
)
def test_the_overall_first_gear_in_the_fmu(name, inputs, overall):
    rig = Rig(fmu_of(legocar(name), vehicle=True), {"InitialGear": 1, "InitialSpeed": 5})
    rig.run(1, {"GearRequest": 1, "Throttle": 0.2, **inputs})
    driven = WHEELS[:2] if name == "base_m_facelift" else WHEELS
    assert rig["mainEngine.speed"] == approx(overall * np.mean([rig[f"WheelSpeed_{w}"] for w in driven]))


@pytest.mark.parametrize(
    "name", ["base_m_facelift", "rally", "offroad", "drag_fwd", "electric", "beater", "base_a_facelift"]
)
def test_each_kind_launches_and_stops(name):
    results = halfshaft.simulate(fmu_of(legocar(name), vehicle=True), scenario="drive").results
    assert not faults(results) and results["Speed"].max() > 20


def test_a_converted_vehicle_builds_an_fmu_with_the_same_results(tmp_path):
    converted = halfshaft.convert(legocar("rally"), tmp_path / "rally.toml")
    assert converted.read_text(encoding="utf-8").startswith("# WARNING: boost is not modelled")
    fmus = (
        fmu_of(legocar("rally"), vehicle=True),
        halfshaft.build(converted, tmp_path / "rally.fmu", vehicle=True),
    )
    first, second = (halfshaft.simulate(fmu, scenario="drive").results for fmu in fmus)
    assert all(np.array_equal(column, second[name]) for name, column in first.items())


def test_the_soapbox_is_told_that_it_has_no_power_unit(tmp_path):
    done = run_cli("build", path_of("soapbox"), "-o", tmp_path / "soapbox.fmu")
    assert done.code == 2 and "soapbox.pc: has no power unit" in done.err
    assert not list(tmp_path.iterdir())
