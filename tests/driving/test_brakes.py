"""Which wheels lock first, and the assists that keep them from it."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.sizing import with_sizes
from tests.components.benches import Bench, absorbed, alternates
from tests.driving.test_moving_off import CARS, WHEELS
from tests.support import Rig, fmu_of

GRAVITY, RADIUS, MASS = 9.80665, 0.31, 1300
UNBALANCED = ("kart", "offroader")  # one has no front brakes, and the other ties its axles together


def first_to_lock(fmu, grip, start=None):
    car = Rig(fmu, {"InitialSpeed": 25} | (start or {}), 0.002)
    wheels = [name.removeprefix("WheelLocked_") for name in car.variables if name.startswith("WheelLocked_")]
    car.set({f"Grip_{wheel}": grip for wheel in wheels})
    while car["Speed"] > 2:
        car.run(0.02, {"Brake": min(grip * car.time / 2, 1)})
        if locked := [wheel for wheel in wheels if car[f"WheelLocked_{wheel}"]]:
            return {wheel[0] for wheel in locked}
    return set()


@pytest.mark.parametrize("grip", [1, 0.7, 0.4])
@pytest.mark.parametrize(
    "name", [name for name in halfshaft.presets()["drivetrains"] if name not in UNBALANCED]
)
def test_a_preset_locks_its_front_wheels_first(name, grip):
    assert first_to_lock(fmu_of(name, vehicle=True), grip) == {"F"}


@pytest.mark.parametrize(
    "body",
    [{}, {"mass": 700, "cgToFrontAxle": 1.6, "cgHeight": 0.35}, {"mass": 12e3, "wheelbase": 4, "cgToFrontAxle": 2.4, "cgHeight": 1.3}],
)  # fmt: skip
def test_default_brakes_are_sized_for_the_car_and_lock_the_front_first(body):
    car = CARS["manual"].copy()
    car.add("body", "body", **body)
    sized = with_sizes(car).parts
    start = {f"{wheel}.brakeTorque": sized[wheel].values["brakeTorque"] for wheel in WHEELS}
    start |= {f"body.{key}": value for key, value in body.items()}
    start |= {f"tire{wheel}.nominalLoad": 2.5 * body.get("mass", MASS) for wheel in WHEELS}
    for grip in (1, 0.4):
        assert first_to_lock(fmu_of(CARS["manual"], vehicle=True), grip, start) == {"F"}


@pytest.mark.parametrize("vehicle", [False, True])
def test_they_go_by_each_axles_load_in_the_hardest_stop_unless_they_are_given(vehicle):
    car = CARS["manual"].copy()
    car.set("RR.brakeTorque", 900)
    found = {each.name: each.start for each in derive(car, vehicle=vehicle).system.parameters}
    rear = (1.15 - 0.5) / 2.6
    shares = np.array([1 - rear, 0.85 * rear])
    assert [found["FL.brakeTorque"], found["RL.brakeTorque"]] == approx(
        1.25 * MASS * GRAVITY * RADIUS / 2 * shares, abs=0.1
    )
    assert found["RR.brakeTorque"] == 900


@pytest.mark.parametrize(("mass", "nominal"), [(2400, 4000), (40e3, 40e3 * GRAVITY / 4 / 1.5)])
def test_default_tires_are_never_loaded_more_than_half_above_their_nominal_load(mass, nominal):
    car = CARS["manual"].copy()
    car.add("body", "body", mass=mass)
    found = {each.name: each.start for each in derive(car, vehicle=True).system.parameters}
    assert found["tireFL.nominalLoad"] == approx(nominal, abs=0.1)


BENCH = (
    Bench("assists")
    .add("wheel", "wheel", brakeTorque=1000)
    .add("motor", "electricMotor", maxTorque=200, regenTorque=0, crawlTorque=0)
)
BENCH.add("abs", "antiLockBrakes", slipTarget=0.1, slipRelease=0.5, floor=0.2, minSpeed=3.1)
BENCH.add("traction", "tractionControl", slipTarget=0.2, slipRelease=0.6).dynamometer(
    "drum", "wheel.hub", "motor.shaft"
)


def on_the_drum(speed, rolling, **inputs):
    return absorbed(
        BENCH.rig().run(1, {"drum.speed": speed, "RollingSpeed_wheel": rolling, **inputs}), "drum"
    )


@pytest.mark.parametrize(
    ("speed", "rolling", "share"),
    [
        (95, 100, 1),
        (70, 100, 0.6),
        (-70, -100, -0.6),
        (20, 100, 0.2),
        (2, 10.1, 0.2),
        (2, 9.9, 1),
        (70, 0, 1),
    ],
)
def test_abs_eases_a_brake_in_line_with_its_slip(speed, rolling, share):
    assert on_the_drum(speed, rolling, Brake=0.5) == approx(-500 * share)


@pytest.mark.parametrize(
    ("speed", "rolling", "share"), [(110, 100, 1), (130, 100, 0.75), (170, 100, 0), (130, 0, 1)]
)
def test_traction_control_closes_the_throttle_in_line_with_the_slip(speed, rolling, share):
    assert on_the_drum(speed, rolling, Throttle=0.5) == approx(100 * share, abs=1e-6)


def test_traction_control_can_be_switched_off():
    assert on_the_drum(170, 100, Throttle=0.5, **{"traction.enabled": False}) == approx(100)


def assisted(grip, start, step):
    car = halfshaft.load("traffic")
    car.add("abs", "antiLockBrakes")
    car.add("traction", "tractionControl")
    plain = {"loadSensitivity": 0, "rollingResistance": 0, "peakFriction": grip, "falloffLong": 0.6}
    keys = {f"tire{wheel}.{key}": value for wheel in WHEELS for key, value in plain.items()}
    return Rig(fmu_of(car, vehicle=True), keys | {"body.dragCoefficient": 0} | start, step)


@pytest.mark.parametrize("step", [0.001, 1 / 60])
@pytest.mark.parametrize("grip", [0.15, 0.5])
def test_abs_stops_within_a_tenth_of_what_the_peak_grip_allows(grip, step):
    car = assisted(grip, {"InitialSpeed": 20}, step)
    run = car.record(
        20 / (0.85 * grip * GRAVITY), ["Speed", "tireFL.slipRatio", "abs.share_FL"], {"Brake": 1}
    )
    shortest, fast = 20**2 / (2 * grip * GRAVITY), (run["Speed"] > 2.5) & (run["time"] > 0.5)
    assert shortest < car["Distance"] < 1.1 * shortest
    assert run["tireFL.slipRatio"][fast].min() > -0.3
    assert not alternates(run["abs.share_FL"][fast], 0.01)
    locked = assisted(grip, {"InitialSpeed": 20, "abs.floor": 1}, step).run(30, {"Brake": 1})
    assert locked["Distance"] > 1.25 * shortest


@pytest.mark.parametrize("step", [0.001, 1 / 60])
def test_traction_control_pulls_within_a_tenth_of_what_the_peak_grip_allows(step):
    car = assisted(0.2, {}, step)
    run = car.run(1, {"Throttle": 1}).record(4, ["body.acceleration", "traction.share"])
    wheelbase, ahead, height = (car[f"body.{key}"] for key in ("wheelbase", "cgToFrontAxle", "cgHeight"))
    most = 0.2 * GRAVITY * (wheelbase - ahead) / (wheelbase + 0.2 * height)  # on the front wheels
    assert 0.9 * most < run["body.acceleration"].mean() < most
    assert not alternates(run["traction.share"], 0.01)
