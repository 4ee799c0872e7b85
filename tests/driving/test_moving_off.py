"""The first tenth of the pedal, and the launch clutch of a car that has no keys for it."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import RPM, alternates
from tests.support import Rig, fmu_of

KMH, WHEELS = 1 / 3.6, ("FL", "FR", "RL", "RR")
IDLE, TOP, FULL, DRAG, FIRST, RADIUS = 850 * RPM, 6500 * RPM, 150, 15, 14, 0.31
FIRST_GEAR = {"InitialGear": 1, "GearRequest": 1}


def typed_in(box, launch=None, **keys):
    """Nothing but a flat torque curve and the ratios. All else is a default."""
    car = halfshaft.Description("typed")
    car.add("engine", "combustionEngine", torqueCurve=[[0, FULL]], stallRpm=400)
    car.add("gearbox", box, **keys)
    car.add("rear", "differential", gearRatio=4)
    car.connect("engine.shaft", "launch.a" if launch else "gearbox.input")
    if launch:
        car.add("launch", launch)
        car.connect("launch.b", "gearbox.input")
    car.connect("gearbox.output", "rear.input")
    for wheel in WHEELS:
        car.add(wheel, "wheel")
    car.connect("rear.output1", "RL.hub")
    car.connect("rear.output2", "RR.hub")
    return car


CARS = {
    "manual": typed_in("gearbox", "clutch", gears=[3.5, 2], mode="manual"),
    "dual": typed_in("dualClutchGearbox", gears=[3.5, 2], mode="manual"),
    "scooter": typed_in("cvt", "centrifugalClutch"),
}
TRUCK_TIRES = {f"tire{wheel}.nominalLoad": 1e5 for wheel in WHEELS}
SIZES = {
    "light": {"body.mass": 700, "engine.torqueScale": 2},
    "usual": {},
    "heavy": {"body.mass": 40e3, "engine.torqueScale": 12, "engine.inertia": 3, "rear.gearRatio": 8}
    | {"engine.idleRpm": 600, "engine.redlineRpm": 2100}
    | TRUCK_TIRES,
}


def rig(name, start=None, step=0.002):
    return Rig(fmu_of(CARS.get(name, name), vehicle=True), FIRST_GEAR | (start or {}), step)


def rolling_at(speed):
    return {"InitialSpeed": speed / FIRST * RADIUS}


@pytest.mark.parametrize(
    ("name", "size"),
    [(name, "usual") for name in (*halfshaft.presets()["drivetrains"], "scooter")]
    + [(name, size) for name in ("manual", "dual") for size in SIZES],
)
def test_a_car_moves_off_at_3_percent_and_goes_faster_for_more(name, size):
    speeds = [rig(name, SIZES[size], 0.01).run(15, {"Throttle": p})["Speed"] for p in (0.03, 0.06, 0.1)]
    assert speeds[0] > 2 * KMH
    assert (np.divide(speeds[1:], speeds[:-1]) > 1.02).all()


def test_the_coupe_moves_off_at_8_percent_and_then_idles_along():
    creep = {"time": [0, 15], "Throttle": 0.08, "GearRequest": 1}
    assert halfshaft.simulate("coupe", input=creep, step=1).results["Speed"][-1] > 7.3 * KMH
    rolling = rig("coupe", {"InitialSpeed": 4}).run(20)
    assert rolling["Speed"] == approx(7.3 * KMH, rel=0.02)
    assert rolling["ClutchSlip"] == approx(0, abs=1e-6)


@pytest.mark.parametrize("size", SIZES)
def test_a_dual_clutch_creeps_gently_up_to_idle_and_a_manual_waits_for_the_pedal(size):
    creeping = rig("dual", SIZES[size])
    run = creeping.record(10, ["body.acceleration"], every=0.02)
    assert 0.05 < run["body.acceleration"].max() < 0.7
    assert creeping["ClutchSlip"] == approx(0, abs=1e-6)
    assert creeping["EngineRpm"] == approx(creeping["engine.idleRpm"], rel=0.05)
    assert rig("dual", SIZES[size]).run(3, {"Brake": 0.1})["ClutchTorque"] == 0
    assert rig("manual", SIZES[size]).run(3)["Distance"] == 0


@pytest.mark.parametrize("name", ["manual", "dual"])
@pytest.mark.parametrize("size", SIZES)
def test_the_clutch_is_sized_for_its_engine_and_holds_full_load_just_above_idle(name, size):
    start = SIZES[size]
    speed = (start.get("engine.idleRpm", 850) + 300) * RPM * 4 / start.get("rear.gearRatio", 4)
    run = rig(name, start | rolling_at(speed)).record(0.3, ["ClutchSlip", "ClutchTorque"], {"Throttle": 1})
    assert abs(run["ClutchSlip"][5:]).max() < 1e-6
    capacity = rig(name, start | rolling_at(speed)).run()[
        "gearbox.capacity" if name == "dual" else "launch.capacity"
    ]
    assert capacity == approx(
        max(1.5 * FULL * start.get("engine.torqueScale", 1), 500 if name == "dual" else 400)
    )


def test_at_full_pedal_the_engine_settles_22_percent_of_the_way_to_its_redline():
    held = rig("manual", {"RL.handbrakeTorque": 1e4, "RR.handbrakeTorque": 1e4})
    held.run(4, {"Throttle": 1, "Handbrake": 1})
    assert (held["engine.speed"], held["ClutchTorque"]) == approx(
        (IDLE + 0.22 * (TOP - IDLE), FULL), rel=1e-3
    )


@pytest.mark.parametrize("name", ["manual", "dual"])
def test_a_launch_ends_without_a_surge(name):
    run = rig(name).record(3, ["ClutchTorque", "ClutchSlip"], {"Throttle": 0.8})
    assert run["ClutchTorque"].max() < 0.85 * FULL
    assert run["ClutchSlip"][-1] == approx(0, abs=1e-6)


@pytest.mark.parametrize("name", ["manual", "dual"])
@pytest.mark.parametrize(("brake", "step"), [(0.03, 0.001), (0.15, 1 / 60), (1, 0.001), (1, 1 / 60)])
def test_braking_to_a_stop_neither_stalls_nor_chatters(name, brake, step):
    car = rig(name, rolling_at(2 * IDLE) | {"Grade": 0.03}, step)
    run = car.record(5, ["engine.speed", "ClutchTorque"], {"Brake": brake})
    assert run["engine.speed"].min() > 0.8 * IDLE
    assert not alternates(run["ClutchTorque"], 2)


def test_an_automated_gearbox_does_not_idle_on_against_the_direction_asked_for():
    car = rig("hatchback", {"InitialSpeed": 2}).run(3)
    assert car["Speed"] > 1.6
    assert car.run(10, {"GearRequest": -1})["Gear"] == -1


def test_the_clutch_slips_on_a_hill_that_the_governor_cannot_climb():
    car = rig("manual", rolling_at(IDLE) | {"Grade": 0.25}).run(1.5)
    assert car["Speed"] < 0.5 * IDLE / FIRST * RADIUS
    assert car["engine.speed"] > 0.9 * IDLE


@pytest.mark.parametrize(
    ("crawl", "pedal", "idles", "start"),
    [
        (-1, 0.03, 1, 15),
        (40, 0.5, 1, 40),
        (40, 0.015, 1, 40),
        (40, 0.1, 1.25, 40),
        (40, 0.1, 1.6, 40),
        (0, 0.1, 1, 0),
    ],
)
def test_near_idle_an_engines_pedal_starts_from_its_crawl_torque(crawl, pedal, idles, start):
    keys = {"engine.crawlTorque": crawl, "engine.engineBrakingRedline": DRAG, "InitialEngineRpm": idles * 850}
    lifted = min(pedal / 0.03, 1) * max(3 - 2 * idles, 0) * (start + DRAG) * (start > 0)
    expected = pedal * FULL + (1 - pedal) * (lifted - DRAG)
    assert rig("manual", keys).run(None, {"Throttle": pedal})["EngineTorque"] == approx(expected)


@pytest.mark.parametrize(("crawl", "at_rest"), [(-1, 36 + 9), (60, 60 + 9), (0, 18)])
def test_a_motors_crawl_torque_falls_to_nothing_at_a_speed_that_the_pedal_sets(crawl, at_rest):
    assert rig("electric", {"motor.crawlTorque": crawl}).run(None, {"Throttle": 0.05})[
        "EngineTorque"
    ] == approx(at_rest)
    if crawl:
        free = {f"tire{wheel}.rollingResistance": 0 for wheel in WHEELS} | {"body.dragCoefficient": 0}
        car = rig("electric", free | {"motor.crawlTorque": crawl}, 0.01).run(40, {"Throttle": 0.05})
        assert car["EngineRpm"] == approx(0.05 * 15_000 * (0.35 + 5 * 0.05), rel=1e-3)


@pytest.mark.parametrize("name", ["hybrid", "p2"])
def test_a_supervisor_has_the_same_crawl(name):
    demands = (
        rig(name, {"control.crawlTorque": c}).run(None, {"Throttle": 0.03})["control.demand"]
        for c in (40, 60)
    )
    assert np.diff(list(demands)) == approx(20)


def test_the_governor_of_a_big_engine_has_40_percent_of_its_full_torque():
    assert rig("manual", SIZES["heavy"]).run(3)["EngineRpm"] == approx(
        600 * (1 - 0.1 * DRAG / (0.4 * 12 * FULL))
    )
