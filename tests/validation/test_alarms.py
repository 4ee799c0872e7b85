"""Each alarm has a planted case. One coupe carries a bad controller, whose keys choose what it does wrong."""

import re

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.authoring import Component, Flange, Number, floor, select
from halfshaft.model.language.interface import SELECTOR
from halfshaft.validation.analysis.alarms.alarms import recording
from halfshaft.validation.cycles.driving import drive_of, with_driver
from halfshaft.validation.cycles.reading import read_cycle
from halfshaft.validation.running.runs.recording import Recording
from tests.cycles.runs import driven
from tests.support import fmu_of
from tests.support.builds import ROOT

FAULTS = ROOT / "tests" / "validation" / "faults"


class Gremlin(Component):
    """From `at` on it takes the gear `other`, or takes it every other `period`, and it kicks the shaft."""

    type = "gremlin"
    supervises = True
    flanges = (Flange("shaft", "The final drive's input"),)
    parameters = tuple(
        Number(key, default, key, "")
        for key, default in {"usual": 4, "other": 4, "at": 1, "period": 1e6, "kick": 0, "shake": 0}.items()
    )

    def equations(self, m):
        since = m.time - m["at"]
        is_odd = floor(since / m["period"]) - 2 * floor(since / m["period"] / 2)
        gear = select((since > 0) & (is_odd == 0), m["other"], m["usual"])
        m.drive("gearbox", "gearRequest", select(m.input(SELECTOR, shared=True) == 1, 0, gear))
        kick = select((since > 0.2) & (since < 0.3), m["kick"], 0)
        m.torque("shaft", kick + select(since > 0, m["shake"] * (2 * is_odd - 1), 0), supplies=True)


class Leak(Component):
    type = "leakyStore"
    role = "store"
    parameters = (Number("rate", 0, "Of the charge", "1/s"), Number("maxCharge", 0.9, "Its limit", ""))

    def equations(self, m):
        m.stores(0, 0)
        m.output("charge", 0.5 + m["rate"] * m.time, "", "0 to 1")
        for name, unit in (("terminalPower", "W"), ("energyDrawn", "J"), ("usableEnergy", "J")):
            m.output(name, m["maxCharge"], unit, "Not used")


def haunted():
    car = halfshaft.load("coupe")
    car.add("gremlin", "gremlin")
    car.add("store", "leakyStore")
    car.connect("gremlin.shaft", "gearbox.output")
    return car


def cruising(**keys):
    settings = {"InitialSpeed": 33, "InitialGear": 4}
    return settings | {key if "_" in key or "." in key else f"gremlin.{key}": v for key, v in keys.items()}


def raised(source, inputs, overrides, **options):
    path = fmu_of(source, vehicle=True)
    run = halfshaft.simulate(
        path, input={"time": [0, 6], "Throttle": 0} | inputs, overrides=overrides, **options
    )
    return {(alarm.kind, alarm.part, alarm.forced): alarm.time for alarm in run.alarms}


def test_a_car_that_behaves_raises_none():
    assert not raised(haunted(), {"Throttle": 0.3}, cruising(other=5))


@pytest.mark.parametrize(("grip", "kind", "part"), [(3, "overspeed", "engine"), (0.2, "slide", "gearbox")])
def test_first_gear_at_speed_is_the_controllers_fault_or_the_drivers(grip, kind, part):
    fast = {"InitialSpeed": 40, "Grip_*": grip}  # the car slows a good deal while the clutch eases in
    by_itself = raised(haunted(), {}, cruising(other=1) | fast)
    lever = {"time": [0, 1, 6], "GearRequest": [4, 1, 1]}
    by_hand = raised(halfshaft.load("coupe"), lever, fast)
    assert 1 < by_itself[kind, part, False] == approx(by_hand[kind, part, True], abs=0.02)
    assert not any(forced for *_, forced in by_itself) and all(forced for *_, forced in by_hand)


def test_ice_that_cannot_turn_the_engine_in_a_fit_gear_is_not_the_controllers_fault():
    assert raised(haunted(), {}, cruising(**{"Grip_*": 0.02})).keys() == {("slide", "gearbox", True)}


def test_wheels_that_the_brakes_lock_are_no_alarm():
    assert not raised(haunted(), {"Brake": 1}, cruising(**{"Grip_*": 0.3}))


def test_a_motor_that_a_hill_runs_away_with_is_forced():
    found = raised(halfshaft.load("electric"), {"time": [0, 40], "Grade": -0.8}, {"InitialSpeed": 40})
    assert found.keys() == {("overspeed", "motor", True)}


def test_hunting_needs_steady_pedals():
    planted = cruising(other=5, period=1.5)
    assert raised(haunted(), {"Throttle": 0.3}, planted) == {
        ("hunting", "gearbox", False): approx(1, abs=0.02)
    }
    assert not raised(haunted(), {"Throttle": [0, 0.6]}, planted)


@pytest.mark.parametrize("rows", [{}, {"step": 2.0, "record": ["Speed"]}], ids=["every substep", "four rows"])
def test_chatter_is_seen_however_few_the_rows(rows):
    found = raised(haunted(), {}, cruising(shake=400, period=0.001), **rows)
    assert found == {("chatter", "RL", False): approx(1.07, abs=0.07)}


def test_chatter_is_seen_within_a_scenarios_long_steps_and_a_slower_shake_is_none():
    path = fmu_of(haunted(), vehicle=True)
    for period, kinds in ((0.001, ["chatter"]), (0.004, [])):
        run = halfshaft.simulate(
            path, scenario="free", step=0.5, overrides=cruising(shake=400, period=period)
        )
        driven_run = halfshaft.simulate(
            path, scenario="full-throttle", overrides=cruising(shake=400, period=period)
        )
        assert [each.kind for each in run.alarms] == [each.kind for each in driven_run.alarms] == kinds


def test_an_input_that_chatters_is_named():
    noisy = {"time": np.arange(2000) / 1000, "Throttle": np.arange(2000) % 2}
    assert raised(haunted(), noisy, cruising()).keys() == {("chatter", "Throttle", True)}


def test_looking_for_chatter_changes_nothing_in_a_cycle():
    with driven("coupe") as fmu:
        drive = drive_of(read_cycle("udds"), fmu)
        plain, watched = (
            drive.run_recording(fmu, [each], duration=200)[0]["Speed"]
            for each in (Recording(["Speed"]), recording(fmu))
        )
    assert watched == approx(plain, abs=1e-8)


@pytest.mark.parametrize(("kick", "throttle", "forced"), [(0, 0, None), (900, 0, False), (900, 0.06, True)])
def test_a_garage_bang(kick, throttle, forced):
    lever = {"time": [0, 1, 4], "Selector": [1, 0, 0], "Brake": 1, "Throttle": throttle}
    found = raised(haunted(), lever, {"gremlin.usual": 1, "gremlin.other": 1, "gremlin.kick": kick})
    assert found == ({} if forced is None else {("garage bang", "gearbox", forced): approx(1.25, abs=0.06)})


@pytest.mark.parametrize(("rate", "kind", "time"), [(-0.25, "empty", 2), (0.1, "overfull", 4)])
def test_a_store_past_its_limits(rate, kind, time):
    found = raised(haunted(), {}, cruising(**{"store.rate": rate}))
    assert found == {(kind, "store", False): approx(time, abs=0.02)}


def test_a_cycle_says_when_the_battery_ran_out_and_gives_no_range(caplog):
    path = fmu_of(with_driver(halfshaft.load("electric")), vehicle=True)
    full, low = (
        halfshaft.simulate(path, cycle=FAULTS / "flat_100.csv", overrides={"battery.initialCharge": charge})
        for charge in (0.9, 0.05)
    )
    [alarm] = low.alarms
    slows = low.results.time[(low.results.time > 30) & (low.results["Speed"] < 99 / 3.6)][0]
    assert (alarm.kind, alarm.part, alarm.forced, alarm.time) == (
        "empty",
        "battery",
        True,
        approx(slows, abs=4),
    )
    assert f"alarm at {alarm.time:.2f} s, battery runs out" in caplog.text
    assert low.metrics["range"] == approx(full.metrics["range"]) and not full.alarms


def test_a_sweep_a_fit_and_a_validation_tell_them_too(tmp_path, caplog):
    path, coasting = fmu_of(haunted(), vehicle=True), {"time": [0, 3], "Throttle": 0}
    planted = cruising(**{"store.rate": -0.25})
    swept = halfshaft.sweep(path, {"store.rate": [0, -0.25]}, input=coasting, overrides=cruising(), jobs=1)
    assert [row["alarms"] for row in swept.rows] == ["", "store empty at 2.00 s"]
    assert "with store.rate=-0.25: alarm at 2.00 s, store runs out" in caplog.text

    fitted = halfshaft.fit(path, coasting | {"Speed": [33, 31]}, overrides=planted)
    assert re.search(r"an alarm at 2.0[0-2] s, store runs out", str(fitted))

    validation = halfshaft.validate(haunted(), tmp_path, input=coasting, overrides=planted)
    assert [check.measured for _, check in validation.failures] == ["at 2.00 s, store runs out"]
