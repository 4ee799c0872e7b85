"""An engine's air, boost and spark, the torque that a shift may ask of any unit, and stalling and starting."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.validation.analysis.dragged import notices_after
from halfshaft.validation.running.instances.instance import opened
from tests.components.benches import RPM, Bench, absorbed
from tests.support import fmu_of

FLAT = {"torqueCurve": [[0, 180]], "engineBrakingCurve": [[0, 20]]}
SHIFTING = {"signals": {"torqueChange": "input"}}
BURNING = {"indicatedEfficiency": 0.4, "heatingValue": 40e6}
HELD = {
    "plain": FLAT | SHIFTING | BURNING,
    "air": FLAT | SHIFTING | BURNING | {"airLag": 0.2, "idleFuelRate": 2e-4},
    "turbo": FLAT | {"boostLag": 0.8, "unboostedTorque": 100},
    "halfTurbo": FLAT | {"boostLag": 0.8},
    "spark": FLAT | SHIFTING | BURNING | {"sparkAuthority": 0.6, "sparkLag": 0.02},
}
BENCH = Bench("engines")
for name, values in HELD.items():
    BENCH.add(name, "combustionEngine", **values).dynamometer(f"{name}Load", f"{name}.shaft")
BENCH.add("motor", "electricMotor", maxTorque=180, **SHIFTING).dynamometer("motorLoad", "motor.shaft")
STARTING = FLAT | {"stallRpm": 300, "starterTorque": 100}
BENCH.add("stalling", "combustionEngine", **STARTING).mass("flywheel", "stalling.shaft", inertia=0.25)
BENCH.add(
    "thrifty", "combustionEngine", stopDelay=1.5, signals={"wheelSpeed": "input"}, **STARTING, **BURNING
)
BENCH.mass("thriftyFlywheel", "thrifty.shaft", inertia=0.05)


def held(name, rpm=3000, start=None, inputs=None):
    return BENCH.rig(start).run(0.01, {f"{name}Load.speed": rpm * RPM, **(inputs or {})})


def test_the_torque_follows_the_throttle_with_the_air_lag():
    run = held("air").record(0.6, ["air.torque"], {"Throttle": 1})
    assert run["air.torque"] == approx(180 - 200 * np.exp(-(run["time"] - 0.011) / 0.2), abs=0.3)


@pytest.mark.parametrize(("name", "natural"), [("turbo", 100), ("halfTurbo", 90)])
def test_the_unboosted_torque_comes_at_once_and_the_rest_with_the_boost_lag(name, natural):
    rig = held(name)
    run = rig.record(2, [f"{name}.torque"], {"Throttle": 1}, every=0.01)
    expected = 180 - (180 - natural) * np.exp(-(run["time"] - 0.011) / 0.8)
    assert run[f"{name}.torque"] == approx(expected, abs=0.1)
    assert rig.run(None, {"Throttle": 0})[f"{name}.torque"] == -20


@pytest.mark.parametrize(("name", "least"), [("plain", -20), ("motor", -180)])
def test_a_shift_changes_the_torque_at_once_within_what_the_unit_can_give(name, least):
    rig = held(name, inputs={"Throttle": 0.5})
    left_alone = rig[f"{name}.torque"]
    for change, expected in ((-30, left_alone - 30), (40, left_alone + 40), (-900, least), (900, 180)):
        rig.run(None, {f"{name}.torqueChange": change})
        assert absorbed(rig, f"{name}Load") == approx(expected)
    assert rig.run(None, {f"{name}.torqueLimit": 120})[f"{name}.torque"] == approx(120)


def test_a_cut_passes_the_air_lag_and_a_blip_does_not():
    rig = held("air").run(5, {"Throttle": 0.5})
    assert rig.run(None, {"air.torqueChange": -70})["air.torque"] == approx(10)
    assert rig.run(0.1).run(None, {"air.torqueChange": 0})["air.torque"] == approx(80)
    assert rig.run(0.201, {"air.torqueChange": 900})["air.torque"] == approx(180 - 100 / math.e, abs=0.2)


def test_a_blip_through_the_air_gives_no_more_than_it_asks_and_ends_at_once():
    rig = held("air").run(5, {"Throttle": 0.5})
    assert rig.run(4, {"air.torqueChange": 30})["air.torque"] == approx(80 + 30)
    assert rig.run(None, {"air.torqueChange": 0})["air.torque"] == approx(80)


def test_the_fuel_is_cut_once_the_air_has_died_away():
    rig = held("air").run(1, {"Throttle": 0.5})
    assert rig.run(1, {"Throttle": 0})["air.fuelRate"] > 0
    assert rig.run(0.5)["air.fuelRate"] == 0


def test_a_late_spark_has_its_lag_and_its_authority_and_saves_no_fuel():
    rig = held("spark", inputs={"Throttle": 1, "plainLoad.speed": 3000 * RPM})
    full_rate = rig["spark.fuelRate"]
    assert rig.run(0.02, {"spark.torqueChange": -100})["spark.torque"] == approx(80 + 100 / math.e, abs=1)
    rig.run(1, {"spark.torqueChange": -900, "plain.torqueChange": -120})
    assert rig["spark.torque"] == approx(0.4 * 200 - 20)
    assert (rig["spark.fuelRate"], rig["plain.fuelRate"]) == approx((full_rate, 0.4 * full_rate))


def test_the_work_that_a_late_spark_wastes_goes_to_the_exhaust():
    rig = held("spark", inputs={"Throttle": 1}).run(0.5, {"spark.torqueChange": -100})
    before = rig["spark.combustionLoss"]
    fuel_power, work = 200 / 0.4 * 3000 * RPM, (200 - 100) * 3000 * RPM
    assert rig.run(1)["spark.combustionLoss"] - before == approx(fuel_power - work)


def stalled():
    rig = BENCH.rig().run(3, {"flywheelDrive.torque": -70})  # the governor has 80 N·m, and the drag takes 20
    return rig.run(1, {"flywheelDrive.torque": 0, "Throttle": 1})


def test_an_overloaded_engine_stalls_and_stays_stalled():
    rig = stalled()
    assert (rig["stalling.speed"], rig["stalling.firing"]) == (0, False)
    assert BENCH.rig().run(3, {"flywheelDrive.torque": -50})["stalling.firing"]


def test_a_stalled_engine_that_is_pushed_fires_at_its_stall_speed():
    run = stalled().record(1, ["stalling.speed", "stalling.firing"], {"flywheelDrive.torque": 40})
    assert run["stalling.speed"][run["stalling.firing"] == 0].max() == approx(300 * RPM, rel=2e-3)


def test_the_starter_cranks_along_its_line_until_the_engine_fires():
    rig = stalled()
    start = rig.time
    run = rig.record(1, ["stalling.firing"], {"stalling.starter": True, "Throttle": 0})
    # 0.5·dω/dt = 100·(1 − ω/ω₀) − 20, up to ω₀/2.
    expected = 0.5 * 600 * RPM / 100 * math.log(0.8 / 0.3)
    assert run["time"][run["stalling.firing"].argmax()] - start == approx(expected, abs=0.003)
    assert rig.run(2)["stalling.speed"] == approx(850 * (1 - 0.1 / 4) * RPM, rel=1e-3)
    assert rig["stalling.crankingTorque"] == 0


def test_switching_on_cranks_by_itself():
    rig = BENCH.rig().run(4, {"stalling.running": False})
    assert rig["stalling.speed"] == 0
    assert rig.run(1, {"stalling.running": True})["stalling.firing"]


def test_an_engine_that_is_switched_off_holds_three_times_its_drag():
    rig = BENCH.rig().run(4, {"stalling.running": False})
    assert rig.run(1, {"flywheelDrive.torque": 59})["stalling.speed"] == 0
    assert rig.run(1, {"flywheelDrive.torque": 61})["stalling.speed"] == approx((61 - 20) / 0.5, rel=0.01)


def test_stop_start_waits_for_its_delay_burns_nothing_and_restarts_off_the_brake():
    rig = BENCH.rig().run(3, {"Brake": 0.5, "thrifty.wheelSpeed": 3})
    assert rig.run(1.49, {"thrifty.wheelSpeed": 0})["thrifty.firing"]
    used = rig.run(0.02)["thrifty.fuelUsed"]
    assert (rig.run(5)["thrifty.speed"], rig["thrifty.fuelUsed"]) == (0, used)
    assert rig.run(1, {"Brake": 0})["thrifty.speed"] > 800 * RPM


def test_an_engine_that_cannot_stall_gets_a_notice_when_dragged_far_below_idle():
    with opened(fmu_of(BENCH.description)) as fmu:
        fmu.restart()
        fmu.start()
        for name in HELD:
            fmu[f"{name}Load.speed"] = (400 if name == "air" else 450) * RPM
        fmu.step(2)
        (notice,) = notices_after(fmu)
    assert notice.startswith("air was dragged below half of its idle speed for 2 s")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"starterTorque": 90}, "starterTorque needs stallRpm"),
        ({"stallRpm": 900}, "stallRpm must be below idleRpm"),
        ({"stallRpm": 300, "stopDelay": 1}, "stopDelay needs starterTorque"),
        ({"unboostedTorque": 90}, "unboostedTorque needs boostLag"),
        ({"idleFuelRate": 1e-4}, "idleFuelRate needs indicatedEfficiency"),
        ({"heatingValue": 4e7}, "heatingValue needs indicatedEfficiency or fuelMap"),
        ({"indicatedEfficiency": 0.4, "fuelMap": [[0, 0], [1000, 1e-4]]}, "not both"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(values, message, tmp_path):
    bench = Bench("refused").add("engine", "combustionEngine", **values).mass("load", "engine.shaft")
    with pytest.raises(halfshaft.InputError, match=message):
        halfshaft.build(bench.description, tmp_path / "refused.fmu")
