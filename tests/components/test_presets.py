"""Every preset drives, and the ones with special hardware use it."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import RPM
from tests.support import Rig, fmu_of

KMH = 1 / 3.6


def vehicle(name, start=None, step=0.001):
    return Rig(fmu_of(name, vehicle=True), start, step)


@pytest.mark.parametrize("step", [1 / 60, 0.001])
@pytest.mark.parametrize("name", halfshaft.presets()["drivetrains"])
def test_a_preset_launches_reaches_speed_and_stops(name, step):
    rig, gear = vehicle(name, {"InitialGear": 1}, step), 1
    rig.run(1, {"Brake": 1, "GearRequest": gear})
    assert abs(rig["Distance"]) < 1e-6
    by_hand = "gearbox.gear" in rig.variables and "Selector" not in rig.variables
    while rig["Speed"] < 90 * KMH and rig.time < 60:
        if by_hand and rig["gearbox.inputSpeed"] > 0.9 * rig["engine.redlineRpm"] * RPM:
            gear += 1
        rig.run(0.1, {"Brake": 0, "Throttle": 1, "GearRequest": gear})
    assert rig["Speed"] >= 90 * KMH
    assert rig.run(15, {"Throttle": 0, "Brake": 1})["Speed"] == 0
    assert rig["SolverResidual"] < 1e-6


def test_the_automatic_creeps_stalls_where_its_converter_says_and_locks_up():
    assert 2 * KMH < vehicle("automatic").run(20)["Speed"] < 10 * KMH
    held = vehicle("automatic", {"RL.brakeTorque": 9000, "RR.brakeTorque": 9000}).run(
        4, {"Brake": 1, "Throttle": 1}
    )
    assert held["EngineTorque"] == approx(3.376 * 0.26**5 * 10 / 11 * held["engine.speed"] ** 2, rel=1e-4)
    assert held["EngineRpm"] == approx(2400, abs=100)
    assert vehicle("automatic").run(20, {"Throttle": 0.4})["ClutchSlip"] == approx(0, abs=1e-8)


def test_the_offroader_climbs_on_one_side_only_with_its_lockers():
    def climbed(lockers):
        ice = {"Grade": 0.2, "Grip_FL": 0.02, "Grip_RL": 0.02}
        driver = {
            "range.mode": 1,
            "front.mode": lockers,
            "rear.mode": lockers,
            "GearRequest": 1,
            "Throttle": 0.6,
        }
        return vehicle("offroader", {"InitialGear": 1}).run(5, ice | driver)["Distance"]

    assert climbed(0) < 0
    assert climbed(1) > 10


def test_the_offroader_is_rear_driven_with_its_front_shaft_open():
    rig = vehicle("offroader", {"InitialGear": 1})
    rig.run(1.5, {"GearRequest": 1, "Throttle": 0.4, "frontShaft.connected": False}).run()
    assert abs(rig["DriveTorque_FL"]) < 5 < 500 < rig["DriveTorque_RL"]


@pytest.mark.parametrize("step", [1 / 60, 0.001])
def test_the_hybrid_splits_its_engines_power_within_the_batterys_and_the_generators_limits(step):
    rig = vehicle("hybrid", {"control.batteryPower": 15_000}, step).run(2, {"Throttle": 1})
    names = ["motor.power", "generator.power", "generator.speed", "engine.speed", "planetary.ringSpeed"]
    run = rig.record(20, names, every=0.1)
    assert (run["motor.power"] + run["generator.power"]).max() == approx(15_000, rel=0.02)
    assert run["generator.power"].max() < 0
    assert run["generator.speed"].max() == approx(10_000 * RPM, rel=0.02)
    assert 3.6 * run["engine.speed"] == approx(run["generator.speed"] + 2.6 * run["planetary.ringSpeed"])
    assert rig["EngineRpm"] == approx(5200, rel=0.01)
    rig.run(3, {"Throttle": 0})
    assert rig["motor.power"] + rig["generator.power"] < -10_000


def test_the_hybrid_stands_still_while_it_idles_and_pulls_from_the_first_substep():
    ideal = {f"{name}.efficiency": 1 for name in ("planetary", "reduction")}  # as its controller takes them
    assert abs(vehicle("hybrid", {"InitialEngineRpm": 1000} | ideal).run(3)["Distance"]) < 0.001
    rig = vehicle("hybrid", {"InitialEngineRpm": 1000}).run(3).run()
    reaction = 2.6 * 3.3 * abs(rig["generator.torque"])
    assert abs(2 * rig["DriveTorque_FL"]) < 0.02 * reaction  # what the planetary's teeth lose of it
    assert rig.record(0.5, ["body.acceleration"], {"Throttle": 1})["body.acceleration"].min() > 2


def test_the_truck_shares_its_torque_among_eight_wheels_by_its_splits():
    rig = vehicle("truck").run(3, {"Throttle": 0.3, "Selector": 3, "GearRequest": 3}).run()
    torques = np.array(
        [rig[f"DriveTorque_{wheel}"] for wheel in ("FL1", "FR1", "FL2", "FR2", "RL3", "RR3", "RL4", "RR4")]
    )
    assert torques == approx(torques.sum() * np.repeat([0.1, 0.15], 4))
    assert torques.sum() == approx(
        0.95 * 4.6 * rig["gearbox.outputTorque"], rel=1e-4
    )  # a loss lags by a substep
    assert torques.min() > 100
