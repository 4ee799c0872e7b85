"""Each type's torques, with both outputs turned by dynamometers."""

import pytest
from pytest import approx

from tests.components.benches import Bench, absorbed

# The six worked examples of BeamNG's differential page, and each type with nothing but its defaults.
SETTINGS = {
    "open": {"diffType": "open", "diffTorqueSplit": 0.6, "gearRatio": 3, "friction": 15},
    "plates": {"diffType": "lsd", "lsdPreload": 150, "lsdLockCoef": 0.25, "lsdRevLockCoef": 0.125, "gearRatio": 4.1, "friction": 15},
    "helical": {"diffType": "lsd", "lsdPreload": 10, "lsdLockCoef": 0.4, "lsdRevLockCoef": 0.4, "gearRatio": 3, "friction": 15},
    "viscous": {"diffType": "viscous", "viscousCoef": 25, "viscousTorque": 500, "gearRatio": 3, "friction": 15},
    "welded": {"diffType": "locked", "lockTorque": 10_000, "gearRatio": 3, "friction": 15},
    "locker": {"diffType": ["open", "locked"], "lockTorque": 10_000, "gearRatio": 3, "friction": 15},
    "plainOpen": {},
    "plainLsd": {"diffType": "lsd"},
    "plainViscous": {"diffType": "viscous"},
    "plainLocked": {"diffType": "locked"},
}  # fmt: skip
BENCH = Bench("differentials")
for name, values in SETTINGS.items():
    BENCH.add(name, "differential", **values).add(f"{name}In", "torqueSource")
    BENCH.connect(f"{name}In.shaft", f"{name}.input")
    BENCH.dynamometer(f"{name}1", f"{name}.output1").dynamometer(f"{name}2", f"{name}.output2")


def turned(name, torque, speeds, seconds=0.1, start=None):
    inputs = {f"{name}In.torque": torque, f"{name}1.speed": speeds[0], f"{name}2.speed": speeds[1]}
    return BENCH.rig(start).run(seconds, inputs)


def outputs(rig, name):
    return [absorbed(rig, f"{name}1"), absorbed(rig, f"{name}2")]


def halves(carrier, cross):
    """With output1 the slower."""
    return approx([carrier / 2 + cross, carrier / 2 - cross], rel=1e-6)


def test_an_open_differential_splits_unevenly_with_friction_on_its_input_and_between_its_outputs():
    rig, carrier = turned("open", 215, (10, 20)), 3 * (215 - 15)
    assert outputs(rig, "open") == approx([0.6 * carrier + 15, 0.4 * carrier - 15], rel=1e-6)
    assert rig["openIn.speed"] == approx(3 * (0.6 * 10 + 0.4 * 20), rel=1e-9)
    assert rig["open.inputTorque"] == approx(carrier, rel=1e-6)
    assert rig["open.powerLoss"] == approx(15 * 42 + 15 * 10, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "torque", "carrier", "cross"),
    [
        ("plates", 215, 820, 15 + 150 + 0.25 * 820),
        ("plates", -185, -820, 15 + 150 + 0.125 * 820),
        ("helical", 215, 600, 15 + 10 + 0.4 * 600),
        ("helical", -185, -600, 15 + 10 + 0.4 * 600),
        ("viscous", 215, 600, 15 + 25 * 10),
        ("locker", 215, 600, 15),
        ("plainOpen", 1000, 1000, 0),
        ("plainLsd", 1000, 1000, 50 + 0.2 * 1000),
        ("plainLsd", -1000, -1000, 50 + 0.2 * 1000),
        ("plainViscous", 1000, 1000, 5 * 10),
    ],
)
def test_the_cross_torque_goes_from_the_faster_output_to_the_slower(name, torque, carrier, cross):
    assert outputs(turned(name, torque, (10, 20)), name) == halves(carrier, cross)
    assert outputs(turned(name, torque, (20, 10)), name) == halves(carrier, -cross)


def test_driving_backwards_friction_still_opposes_and_the_torques_sign_picks_the_coefficient():
    rig = turned("plates", -215, (-20, -10))
    assert outputs(rig, "plates") == halves(-820, 15 + 150 + 0.125 * 820)


@pytest.mark.parametrize(
    ("name", "difference", "cross"),
    [("viscous", 19, 15 + 475), ("viscous", 60, 15 + 500), ("plainViscous", 3, 15), ("plainViscous", 60, 50)],
)
def test_a_viscous_torque_stops_growing_at_its_cap(name, difference, cross):
    rig = turned(name, 215, (10, 10 + difference))
    assert outputs(rig, name) == halves(600 if name == "viscous" else 215, cross)


@pytest.mark.parametrize(
    ("name", "carrier", "friction", "lock"),
    [("welded", 600, 15, 10_000), ("locker", 600, 15, 10_000), ("plainLocked", 215, 0, 500)],
)
def test_a_lock_is_a_spring_and_damper_that_follow_the_torque_at_which_it_slips(
    name, carrier, friction, lock
):
    rig = turned(name, 215, (10, 12), 0.2, {"locker.mode": 1})
    assert outputs(rig, name) == halves(carrier, friction + lock * 0.4 + lock / 1000 * 2)
    assert outputs(rig.run(2), name) == halves(carrier, friction + lock)
    # Slipping has wound it no further, so it unwinds from the cap at once.
    rig.run(0.1, {f"{name}2.speed": 8})
    assert outputs(rig, name) == halves(carrier, lock * 0.8 - lock / 1000 * 2 - friction)


@pytest.mark.parametrize(
    ("name", "start", "torque", "speeds", "cross"),
    [
        ("plainLsd", {"lsdLockCoef": 0.3}, -1000, (10, 20), 50 + 300),
        ("plainLsd", {"lsdLockCoef": 0.3, "lsdRevLockCoef": 0}, -1000, (10, 20), 50),
        ("plainViscous", {"viscousCoef": 8}, 1000, (10, 90), 80),
        ("plainLocked", {"lockTorque": 800}, 1000, (10, 12), 800 * 0.2 + 0.8 * 2),
        ("plainLocked", {"lockSpring": 2000}, 1000, (10, 12), 2000 * 0.2 + 2 * 2),
        ("plainLocked", {"lockDamp": 30}, 1000, (10, 12), 500 * 0.2 + 30 * 2),
    ],
)
def test_a_default_follows_a_parameter_that_is_set_in_the_fmu(name, start, torque, speeds, cross):
    rig = turned(name, torque, speeds, start={f"{name}.{key}": value for key, value in start.items()})
    assert outputs(rig, name) == halves(torque, cross)


def test_a_locker_keeps_no_wind_up_from_before_it_was_opened_or_while_it_was_open():
    rig = turned("locker", 215, (10, 12), 0.3, {"locker.mode": 1})
    assert outputs(rig.run(None, {"locker.mode": 0}), "locker") == halves(600, 15)
    rig.run(1).run(0.01, {"locker.mode": 1})
    assert outputs(rig, "locker") == halves(600, 15 + 10_000 * 0.02 + 10 * 2)
