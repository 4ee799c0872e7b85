"""A P2's supervisor, on the preset and on cars that have no keys for it; and a generator that is served first."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from tests.components.benches import RPM, Bench
from tests.driving.test_moving_off import TRUCK_TIRES, typed_in
from tests.shifting.cars import drive, gears_of
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.long

GEARS = [3.9, 2.3, 1.53, 1.15, 0.86, 0.69]
NEVER = 1e8  # W


def typed_p2(box, launch=None):
    car = typed_in(box, launch, gears=GEARS)
    car.connections[0] = ["K0.b", "motor.shaft", car.connections[0][1]]
    car.add("K0", "plainClutch", maxTorque=400, fillTime=0.05)
    car.add("motor", "electricMotor", maxTorque=250, maxPower=60e3, maxRpm=7000, regenTorque=20)
    car.add("battery", "battery", voltage=350, resistance=0.1, capacity=20e3, initialCharge=0.6)
    car.add("control", "parallelHybridControl")
    car.connect("engine.shaft", "K0.a")
    car.connect("motor.terminal", "battery.terminal")
    return car


CARS = {
    "p2": "p2",
    "automated": typed_p2("gearbox", "clutch"),
    "converter": typed_p2("automaticGearbox", "torqueConverter"),
}
TRUCK = {
    "body.mass": 20e3, "rear.gearRatio": 6, "engine.torqueScale": 10, "engine.inertia": 2.5, "engine.idleRpm": 600,
    "engine.redlineRpm": 2400, "K0.maxTorque": 2500, "motor.maxTorque": 1500, "motor.maxPower": 200e3,
    "motor.inertia": 0.6, "battery.voltage": 700, **TRUCK_TIRES,
}  # fmt: skip


def rig(name="p2", start=None, step=0.001):
    return Rig(fmu_of(CARS[name], vehicle=True), start, step)


def test_it_drives_on_the_motor_alone_at_low_power():
    car = rig().run(12, {"Throttle": 0.15})
    assert car["Speed"] > 5
    assert car["Gear"] > 1
    assert (car["engine.speed"], car["K0.torque"], car["FuelUsed"]) == approx((0, 0, 0), abs=1e-9)
    assert car["motor.torque"] == approx(car["control.demand"])


@pytest.mark.parametrize(
    ("name", "size"), [("p2", {}), ("automated", {}), ("automated", TRUCK), ("converter", {})]
)
@pytest.mark.parametrize(("gear", "factor", "step"), [(1, 1.2, 0.001), (2, 0.8, 0.001), (2, 1, 1 / 60)])
def test_a_start_through_k0_disturbs_the_acceleration_little(name, size, gear, factor, step):
    def run(start_power):
        keys = {
            "control.startPower": NEVER,
            "K0.frictionFactor": factor,
            "InitialGear": gear,
            "control.chargeGain": 0,
        }
        car = rig(name, size | keys, step).set({"Throttle": 0.15, "Selector": 3, "GearRequest": gear})
        while car["motor.speed"] < 1.25 * car["engine.idleRpm"] * RPM and car.time < 30:
            car.run(0.1)
        names = ["body.acceleration", "K0.torque", "K0.slip", "engine.speed"]
        return car.record(1.8, names, {"control.startPower": start_power})

    started, electric = run(0), run(NEVER)
    assert electric["engine.speed"].max() < 1e-9
    assert started["K0.torque"].min() < -30  # it has no starter
    assert started["K0.slip"][-1] == approx(0, abs=1e-6)
    assert abs(started["body.acceleration"] - electric["body.acceleration"]).max() < 0.3


@pytest.mark.parametrize("name", CARS)
def test_it_sustains_the_charge_from_lap_to_lap(name):
    run = halfshaft.simulate(
        fmu_of(CARS[name], vehicle=True), input=_commute(), record=["StateOfCharge", "Distance"]
    )
    charge = run.results["StateOfCharge"]
    assert run.results["Distance"][-1] > 3000  # on the battery alone, that takes a fifth of its charge
    assert abs(charge - 0.6).max() < 0.08
    assert charge[len(charge) // 2 :].mean() == approx(0.6, abs=0.03)


def _commute():
    lap = np.array([(0, 0.3, 0), (15, 0.3, 0), (16, 0.17, 0), (40, 0.17, 0), (41, 0, 0.2), (59.9, 0, 0.2)])
    time, throttle, brake = np.vstack([lap + np.array([60 * number, 0, 0]) for number in range(6)]).T
    return {"time": time, "Throttle": throttle, "Brake": brake}


def cruising(start=None):
    """So heavy that it keeps its speed, with a battery that keeps its charge."""
    keys = {
        "body.mass": 1e7,
        "battery.capacity": 1e10,
        "InitialSpeed": 25,
        "InitialGear": 6,
        "control.chargeGain": 1e5,
    }
    keys |= {f"tire{wheel}.rollingResistance": 0 for wheel in ("FL", "FR", "RL", "RR")}
    return rig("p2", keys | (start or {}), 0.005).set({"Selector": 3, "GearRequest": 6})


@pytest.mark.parametrize(
    ("keys", "charging"),
    [({}, 0), ({"control.targetCharge": 0.68}, 8000), ({"control.targetCharge": 0.5}, -10_000)],
)
def test_the_engine_gives_the_wheels_power_and_the_charging_power(keys, charging):
    car = cruising(keys).run(3, {"Throttle": 0.35})
    assert car["motor.power"] == approx(-charging, abs=20)
    assert car["engine.torque"] + car["motor.torque"] == approx(car["control.demand"], abs=0.1)


@pytest.mark.parametrize("least", [2, 5])
def test_the_engine_stops_after_its_least_run_time_and_starts_at_its_start_power(least):
    car = cruising({"control.leastRunTime": least})
    assert car.run(least - 0.1, {"Throttle": 0.08})["control.engineJoined"]
    assert car.run(4)["engine.speed"] == approx(0, abs=1e-9)
    power = car.run(0.1, {"Throttle": 0.15})["control.demand"] * car["motor.speed"]
    assert not car.run(0.1, {"control.startPower": 1.02 * power})["control.engineOn"]
    assert car.run(0.1, {"control.startPower": 0.98 * power})["control.engineOn"]


@pytest.mark.parametrize("name", CARS)
def test_with_an_empty_battery_the_engine_moves_the_car_off_and_a_hard_stop_does_not_stall_it(name):
    car = rig(name, {"battery.initialCharge": 0.25, "battery.minCharge": 0.25})
    going = car.record(6, ["engine.speed", "Speed"], {"Throttle": 0.3}, every=0.01)
    assert going["Speed"][-1] > 5
    assert car["StateOfCharge"] > 0.25
    stopping = car.record(3, ["engine.speed"], {"Throttle": 0, "Brake": 1}, every=0.01)
    assert min(going["engine.speed"].min(), stopping["engine.speed"].min()) > 600 * RPM
    assert car["Speed"] == 0


def test_full_pedal_takes_all_that_both_give():
    car = cruising().run(2, {"Throttle": 1})
    speed = car["motor.speed"]
    assert car["engine.torque"] == approx(np.interp(speed / RPM, [2000, 3200], [175, 192]), rel=1e-3)
    assert car["motor.torque"] == approx(50e3 / speed, rel=0.06)


def test_the_motor_does_not_drag_the_engine_past_its_redline():
    car = rig(start={"InitialGear": 1}).run(6, {"Throttle": 1, "Selector": 3, "GearRequest": 1})
    assert car["Gear"] == 1
    assert 6400 < car["EngineRpm"] < 1.02 * 6400


def test_a_car_that_is_no_p2_is_told_what_it_needs():
    car = halfshaft.load("hatchback")
    car.add("control", "parallelHybridControl")
    with pytest.raises(halfshaft.InputError, match="needs an engine, a plainClutch, a motor"):
        derive(car)


@pytest.mark.parametrize("charge", [0.6, 0.85])
def test_with_both_pedals_down_the_generator_still_holds_its_engine(charge):
    car = Rig(fmu_of("hybrid", vehicle=True), {"battery.initialCharge": charge}).run(10, {"Throttle": 1})
    run = car.record(20, ["generator.speed", "BatteryPower"], {"Throttle": 0.5, "Brake": 0.2}, every=0.05)
    assert abs(run["generator.speed"]).max() < 10_200 * RPM
    assert run["BatteryPower"].min() == approx(-27_000, rel=1e-3)


def test_a_series_hybrids_motor_regenerates_only_what_its_generator_leaves():
    bench = Bench("series").add("engine", "combustionEngine").add("wheel", "wheel")
    bench.add("generator", "electricMotor", control="torque", copperLoss=0)
    bench.add("motor", "electricMotor", regenTorque=100, copperLoss=0)
    bench.add(
        "pack", "battery", voltage=300, resistance=0, capacity=1e6, initialCharge=0.5, maxChargePower=30e3
    )
    bench.dynamometer("crank", "engine.shaft", "generator.shaft").dynamometer(
        "road", "motor.shaft", "wheel.hub"
    )
    car = bench.connect("pack.terminal", "generator.terminal", "motor.terminal").rig()
    car.run(0.05, {"crank.speed": 200, "road.speed": 200, "generator.torqueRequest": -120})
    assert (car["generator.torque"], car["motor.torque"]) == approx((-120, -30))


def test_a_truck_that_shifts_up_to_save_its_engine_does_not_go_straight_back():
    inputs = {"Throttle": 1, "Grade": 0.02, "Selector": 3, "GearRequest": 1}
    fmu = fmu_of(CARS["automated"], vehicle=True)
    assert gears_of(drive(fmu, 25, inputs, TRUCK | {"InitialSpeed": 3}, step=0.004)) == [1, 2]


def test_a_start_through_k0_is_no_sign_that_the_engine_would_stall():
    car = typed_p2("dualClutchGearbox")
    del car.parts["engine"].values["stallRpm"]
    started = Rig(fmu_of(car, vehicle=True)).run(2, {"Throttle": 1})
    assert started["control.engineJoined"] and started["engine.draggedTime"] == 0
