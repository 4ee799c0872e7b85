"""The hybrid's controller: its law on a bench, and its charge and its engine in the preset."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import RPM, Bench
from tests.support import Rig, fmu_of

KEYS = {
    "ratio": 3, "motorRatio": 2, "maxTorque": 500, "maxPower": 80e3, "regenTorque": 30, "batteryPower": 20e3,
    "lowTargetRpm": 1200, "highTargetRpm": 4200, "generatorRpm": 9000, "speedGain": 1.5,
}  # fmt: skip
BENCH = Bench("control").add("control", "powerSplitControl", **KEYS).mass("flywheel")


def asked(throttle, ring, engine=0.0, engine_torque=0.0, sun=0.0):
    signals = {"ringSpeed": ring, "engineSpeed": engine, "engineTorque": engine_torque, "sunTorque": sun}
    return BENCH.rig().run(
        None, {"Throttle": throttle} | {f"control.{k}": value for k, value in signals.items()}
    )


@pytest.mark.parametrize(
    ("throttle", "ring", "demand"),
    [(1, 100, 500), (1, 400, 200), (0, 100, -30), (0, 25, -15), (0.5, 100, 235)],
)
def test_the_pedal_asks_for_a_ring_torque(throttle, ring, demand):
    assert asked(throttle, ring)["control.demand"] == approx(demand)


@pytest.mark.parametrize(
    ("throttle", "ring", "target"),
    [(0, 100, 1200 * RPM), (0.5, 100, 2700 * RPM), (1, 0, 9000 * RPM / 4), (0, 600, (1800 - 9000 * RPM) / 4)],
)
def test_the_generator_steers_the_engine_to_its_target_within_its_own_speed(throttle, ring, target):
    rig = asked(throttle, ring, engine=300, engine_torque=80)
    assert rig["control.generatorRequest"] == approx((1.5 * (target - 300) - 80) / 4)


def test_the_motor_adds_what_is_missing_as_far_as_the_battery_and_the_generator_allow():
    assert asked(0.5, 100, engine=200, sun=-20)["control.motorRequest"] == approx((235 - 60) / 2)
    assert asked(1, 100, engine=200, sun=-20)["control.motorRequest"] == approx((20e3 + 20 * 500) / 100 / 2)


def hybrid(start=None, step=0.01):
    """Its wheels are too heavy to change their speed, so the ring stays at 3.3 times theirs."""
    speed = (start or {}).pop("speed", 0)
    heavy = {
        key: value
        for w in ("FL", "FR")
        for key, value in ((f"{w}.inertia", 1e9), (f"InitialWheelSpeed_{w}", speed / 3.3))
    }
    return Rig(
        fmu_of("hybrid"), heavy | {"battery.capacity": 1e10, "control.regenTorque": 0} | (start or {}), step
    )


def pedal_for(power, ring=150):
    return {"Throttle": power / ring / 520}


def test_the_engine_starts_at_its_start_power_and_stops_at_half_after_its_least_run_time():
    rig = hybrid({"speed": 150, "control.startPower": 12e3, "control.leastRunTime": 6})
    assert (rig.run(3, pedal_for(11.9e3))["engine.speed"], rig["FuelUsed"]) == (0, 0)
    assert rig.run(2, pedal_for(12.1e3))["engine.firing"]
    assert rig.run(3.9, pedal_for(0))["control.engineOn"]
    assert not rig.run(0.2)["control.engineOn"]
    assert rig.run(2, pedal_for(13e3)).run(9, pedal_for(6.1e3))["engine.firing"]
    assert (rig.run(3, pedal_for(5.9e3))["engine.speed"], rig["FuelRate"]) == (0, 0)


@pytest.mark.parametrize(("charge", "extra"), [(0.5, 0), (0.4, 8e3), (0.55, -4e3)])
def test_the_engine_gives_the_wheels_power_and_the_batterys_at_its_load(charge, extra):
    keys = {"targetCharge": 0.5, "chargeGain": 80e3, "engineLoad": 0.7}
    ideal = {f"{name}.efficiency": 1 for name in ("planetary", "reduction", "front")}  # as the law takes them
    rig = hybrid(
        ideal | {"speed": 150, "battery.initialCharge": charge} | {f"control.{k}": v for k, v in keys.items()}
    )
    rig.run(10, pedal_for(20e3))
    full = np.interp(rig["EngineRpm"], [1000, 2200, 3800], [95, 125, 142])
    assert (rig["engine.power"] - rig["engine.powerLoss"], rig["EngineTorque"]) == approx(
        (20e3 + extra, 0.7 * full), rel=1e-3
    )
    assert 2 * rig.run()["DriveTorque_FL"] / 3.3 == approx(20e3 / 150, rel=1e-3)


def test_the_engine_turns_where_the_generator_would_be_too_fast_without_it():
    rig = hybrid({"speed": 450}).run(10)
    assert abs(rig["generator.speed"]) < 10_000 * RPM
    assert (rig["control.engineOn"], rig["engine.speed"]) == (True, approx(1000 * RPM, rel=0.02))


def test_a_low_battery_is_charged_at_rest_and_the_car_stands():
    rig = Rig(fmu_of("hybrid", vehicle=True), {"battery.initialCharge": 0.4}, 0.01).run(120, {"Brake": 0.1})
    assert 0.54 < rig["StateOfCharge"] < 0.56  # where the 100 kW for each unit of charge are down to 5 kW
    assert (rig["EngineRpm"], rig["Distance"]) == (0, approx(0, abs=1e-6))


@pytest.mark.parametrize("step", [0.02, 0.001])
def test_hard_driving_never_takes_the_battery_past_a_limit(step):
    rig = Rig(fmu_of("hybrid", vehicle=True), {"battery.capacity": 3000}, step)

    def stamping(rig):
        return {"Throttle": rig.time < 20 and rig.time % 8 < 7, "Brake": 0.1 * (rig.time > 20)}

    run = rig.record(40, ["BatteryPower", "StateOfCharge"], every=0.02, control=stamping)
    assert (run["BatteryPower"].min(), run["BatteryPower"].max()) == approx((-27e3, 27e3), rel=1e-3)
    assert np.abs(run["BatteryPower"]).max() <= 27e3 + 1e-3
    assert 0.3 <= run["StateOfCharge"].min() < 0.33
    assert 0.75 < run["StateOfCharge"].max() <= 0.85


def test_the_hybrid_ends_a_second_wltc_with_the_charge_that_it_began_it_with():
    first = halfshaft.simulate("hybrid", cycle="wltc", record=["StateOfCharge"]).results["StateOfCharge"]
    again = {"battery.initialCharge": first[-1]}
    second = halfshaft.simulate("hybrid", cycle="wltc", overrides=again, record=["StateOfCharge"]).results
    assert second["StateOfCharge"][-1] == approx(first[-1], abs=0.002)


def test_holding_a_charge_needs_a_battery_and_an_engine(tmp_path):
    bench = Bench("refused").add("control", "powerSplitControl", ratio=3, targetCharge=0.5).mass("flywheel")
    with pytest.raises(halfshaft.InputError, match="targetCharge needs an engine with signals"):
        halfshaft.build(bench.description, tmp_path / "refused.fmu")
