"""Stepping a model, or a batch of them, from Python."""

import pickle
import tempfile
import time

import numpy as np
import pytest

import halfshaft
from halfshaft.api.start import start
from tests.support import Rig, fmu_of

INERTIA = 0.5


@pytest.fixture(scope="module")
def flywheel():
    rig = halfshaft.Description("flywheel")
    rig.add("drive", "torqueSource")
    rig.add("wheel", "inertia", inertia=INERTIA, initialSpeed=0)
    rig.connect("drive.shaft", "wheel.a")
    return fmu_of(rig)


@pytest.fixture(scope="module")
def coupe():
    return fmu_of("coupe", vehicle=True)


def test_inputs_hold_and_time_does_not_drift(flywheel):
    with start(flywheel, overrides={"wheel.initialSpeed": 3}) as plant:
        plant.step(0.01, {"drive.torque": np.float32(2)})
        for _ in range(99):
            plant.step(0.01)
        assert (plant.time, plant["wheel.speed"]) == (1.0, pytest.approx(3 + 2 / INERTIA))
        plant.step(500.0005)  # in several calls
        assert plant["wheel.speed"] == pytest.approx(3 + 2 / INERTIA * 501.0005)
        plant.reset()
        assert (plant.time, plant["wheel.speed"], plant["drive.torque"]) == (0, 3, 0)
        plant.reset({"wheel.initialSpeed": 7})
        assert plant["wheel.speed"] == 7


def test_a_plant_gives_the_bits_of_an_fmpy_loop(coupe):
    rig = Rig(coupe, {"InitialSpeed": 10, "InitialGear": 2})
    expected = rig.record(2, ["Speed"], {"Throttle": 0.5, "GearRequest": 2}, every=0.01)["Speed"][-1]
    with start("coupe", overrides={"InitialSpeed": 10, "InitialGear": 2}) as plant:
        for _ in range(200):
            plant.step(0.01, Throttle=0.5, GearRequest=2)
        assert plant["Speed"] == expected > 11


def test_a_saved_state_goes_on_to_the_last_bit_in_any_plant(coupe):
    def drive(plant):
        for _ in range(30):
            plant.step(0.01, Throttle=1, GearRequest=1)
        return plant["Speed"], plant.time, plant["rear.lsdPreload"]

    with start(coupe) as plant, start(coupe) as other, start(coupe, count=3) as batch:
        plant["rear.lsdPreload"] = 200
        drive(plant)
        saved = pickle.loads(pickle.dumps(plant.save()))
        expected = drive(plant)
        for each in (plant, other, batch):
            each.restore(saved)
            assert all(np.all(got == value) for got, value in zip(drive(each), expected, strict=True))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda p, _: p["Sped"], "did you mean Speed"),
        (lambda p, _: p.step(0.01, Throtle=1), "did you mean Throttle"),
        (lambda p, _: p.step(0.01, Throttle=np.nan), "Throttle"),
        (lambda p, _: p.step(0.01, Throttle="full"), "number"),
        (lambda p, _: p.step(0.01, GearRequest=1.5), "whole number"),
        (lambda p, _: p.step(0.01, Speed=1), "but an output"),
        (lambda p, _: p.step(0.01, InitialSpeed=1), "give it to reset"),
        (lambda p, _: p.step(0.01, {"rear.lsdPreload": -1}), "rear.lsdPreload"),
        (lambda p, _: p.step(-1), "the step is -1"),
        (lambda p, _: p.reset({"body.mass": -1}), "body.mass"),
        (lambda p, other: p.restore(other), "another FMU"),
        (lambda p, _: p.restore(b"junk"), "save"),
    ],
)
@pytest.mark.parametrize("count", [None, 2])
def test_what_is_refused_leaves_it_running(coupe, flywheel, action, message, count):
    with start(flywheel) as other, start(coupe, count=count, overrides={"InitialSpeed": 10}) as plant:
        plant.step(0.01)
        with pytest.raises(halfshaft.InputError, match=message):
            action(plant, other.save())
        plant.step(0.01)
        assert (plant.time, plant["Speed"]) == (pytest.approx(0.02), pytest.approx(10, rel=0.01))


def test_a_broken_rule_between_parameters_can_be_mended(coupe):
    with start(coupe) as plant:
        idle = plant["engine.idleRpm"]
        plant["engine.idleRpm"] = 2 * plant["engine.redlineRpm"]
        with pytest.raises(halfshaft.HalfshaftError, match="Rpm"):
            plant.step(0.01)
        plant["engine.idleRpm"] = idle
        plant.step(0.01)


@pytest.mark.parametrize("count", [None, 2])
def test_a_closed_plant_says_so_and_leaves_nothing(flywheel, count, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with start(flywheel, count=count) as plant:
        plant.step(0.01, {"drive.torque": plant["wheel.speed"]})
    for action in (lambda: plant.step(0.01), lambda: plant["wheel.speed"], plant.save, plant.reset):
        with pytest.raises(halfshaft.HalfshaftError, match="closed"):
            action()
    start(flywheel, count=count)  # and never closed
    assert not list(tmp_path.iterdir())


def test_each_member_of_a_batch_is_a_plant_of_its_own_on_any_number_of_threads(coupe):
    pedals, masses = np.linspace(0.1, 1, 64), np.linspace(1000, 2000, 64)
    with start(coupe, count=64, jobs=3, overrides={"body.mass": masses}) as plants:
        for _ in range(10):
            plants.step(0.1, Throttle=pedals, GearRequest=1)
        speeds, gears = plants["Speed"], plants["Gear"]
    assert len(set(speeds)) == 64 and gears.tolist() == [1] * 64
    for member in (0, 21, 42, 63):
        with start(coupe, overrides={"body.mass": masses[member]}) as plant:
            for _ in range(10):
                plant.step(0.1, Throttle=pedals[member], GearRequest=1)
            assert plant["Speed"] == speeds[member]


def test_no_member_misses_or_repeats_a_step_as_helpers_come_and_go(flywheel):
    torques = np.arange(1.0, 41)
    with start(flywheel, count=40, jobs=5) as plants:
        for index in range(300):
            plants.step(0.05 if index % 3 else 0.01, {"drive.torque": torques})
            assert plants["wheel.speed"] == pytest.approx(2 * torques * plants.time)
            time.sleep(0.001 * (index % 10 == 0))  # long enough for them to fall asleep
        assert plants.time == pytest.approx(11)


def test_a_member_fails_and_is_reset_alone(flywheel, caplog):
    with start(flywheel, count=4) as plants:
        plants.step(1, {"drive.torque": [1, np.nan, 1.7e308, 2]})
        assert plants.failed.tolist() == [False, True, True, False]
        assert "drive.torque" in plants.failures[1] and "finite" in plants.failures[2]
        assert len(caplog.messages) == 1
        assert plants["wheel.speed"] == pytest.approx([2, np.nan, np.nan, 4], nan_ok=True)
        saved = plants.save()
        plants.reset(plants.failed, {"wheel.initialSpeed": [10, 20]})
        plants.reset(3)
        plants.step(0.5)
        assert plants["wheel.speed"] == pytest.approx([3, 10, 20, 0])
        assert plants.time.tolist() == [1.5, 0.5, 0.5, 0.5]
        plants.restore(saved, [1, 3])
        assert plants["wheel.speed"] == pytest.approx([3, np.nan, 20, 4], nan_ok=True)
        assert list(plants.failures) == [1]
        with pytest.raises(halfshaft.InputError, match="each of 4 members"):
            plants["drive.torque"] = [1, 2]
        with pytest.raises(halfshaft.InputError, match="indices from 0 to 3"):
            plants.reset(4)
