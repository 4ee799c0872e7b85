"""The two shafts of a dual-clutch box: the way round, preselection, and each clutch's heat and tap."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.shifting.cars import drive, gears_of
from tests.support import Rig, fmu_of

TESTS = Path(__file__).parents[1]
FILL, INERTIA = 1, 3
HEAT_CAPACITY, AMBIENT = 2200, 293.15
UNCOOLED = {"gearbox.cooling": 0, "gearbox.coolingPerSpeed": 0}


def preset():
    return fmu_of("dual-clutch", vehicle=True)


def by_hand(gears, throttle, speed, start=None, duration=4):
    inputs = {"Selector": 3, "GearRequest": gears, "Throttle": throttle}
    start = {"InitialGear": gears[0], "InitialSpeed": speed, **(start or {})}
    return drive(preset(), duration, inputs, start, ["gearbox.*"], 0.002)


def test_two_gears_on_one_shaft_follow_each_other_by_way_of_the_other_shaft():
    run = halfshaft.simulate(
        TESTS / "driving" / "faults" / "dual_clutch.toml",
        input=TESTS / "shifting" / "faults" / "six_to_four.csv",
        overrides={"InitialSpeed": 25, "InitialGear": 6},
        record=["Gear", "gearbox.phase", "body.acceleration"],
    ).results
    assert gears_of(run) == [6, 5, 4]
    assert run["gearbox.phase"][-1] == 0
    assert run["body.acceleration"][run["time"] > 1].min() > 0


@pytest.mark.parametrize(("left", "wanted", "way"), [(7, 4, [7, 4]), (7, 3, [7, 4, 3]), (3, 5, [3, 4, 5])])
def test_each_shift_goes_from_one_clutch_to_the_other(left, wanted, way):
    run = by_hand({0: left, 1: wanted}, 0.6, 20)
    assert gears_of(run) == way
    in_gear = (run["gearbox.phase"] == 0) & (run["time"] > 0.5)
    for shaft, parity in (("odd", 1), ("even", 0)):
        torque, drives = run[f"gearbox.{shaft}Torque"][in_gear], run["Gear"][in_gear] % 2 == parity
        assert torque[drives].min() > 50
        assert not torque[~drives].any()


@pytest.mark.parametrize("selection", [0.15, 0.3])
@pytest.mark.parametrize(("throttle", "likely", "other"), [(0.6, 5, 3), (0, 3, 5)])
def test_only_a_shift_to_a_gear_that_is_not_preselected_waits(throttle, likely, other, selection):
    for taken, fill in ((likely, 0.04), (other, selection)):
        run = by_hand({0: 4, 1.5: taken}, throttle, 20, {"gearbox.preselectTime": selection}, 2.5)
        assert run["gearbox.preselectedGear"][np.searchsorted(run["time"], 1.4)] == likely
        assert np.count_nonzero(run["gearbox.phase"] == FILL) * 0.002 == approx(fill, abs=0.003)
        assert set(run["gearbox.preselectedGear"][run["gearbox.phase"] == INERTIA]) == {4}


def test_each_clutch_is_warmed_by_its_own_slip():
    start = UNCOOLED | {"gearbox.efficiency": 1}
    run = by_hand({0: 1, 3: 2}, 0.5, 0, start, 5)
    odd, even = (HEAT_CAPACITY * (run[f"gearbox.{shaft}Temperature"] - AMBIENT) for shaft in ("odd", "even"))
    shift = np.searchsorted(run["time"], 3)
    assert odd + even == approx(run["gearbox.lossEnergy"], rel=1e-6, abs=1e-3)
    assert even[shift - 1] == 0 < 3000 < odd[shift]
    assert odd[-1] - odd[shift] < 0.01 * even[-1]  # an upshift's heat goes to the oncoming clutch
    assert run["gearbox.temperature"] == approx(AMBIENT + np.maximum(odd, even) / HEAT_CAPACITY)


def test_hot_clutches_fade_and_cool():
    start = {
        "gearbox.ambientTemperature": 595,
        "gearbox.maxTorque": 400,
        "InitialGear": 4,
        "InitialSpeed": 20,
    }
    rig = Rig(preset(), start).run(
        0.01, {"Selector": 3, "GearRequest": 4, "gearbox.ambientTemperature": AMBIENT}
    )
    assert rig["gearbox.capacity"] == approx(400 * 0.8, rel=1e-3)
    cooling = 4 + 0.03 * rig["engine.speed"]
    assert 595 - rig["gearbox.oddTemperature"] == approx(
        0.01 * cooling * (595 - AMBIENT) / HEAT_CAPACITY, rel=0.01
    )


def test_with_its_heat_port_connected_the_clutches_cool_towards_the_oil():
    bench = halfshaft.Description("wet")
    bench.add(
        "gearbox",
        "dualClutchGearbox",
        gears=[2, 1],
        mode="manual",
        heatCapacity=100,
        cooling=50,
        initialTemperature=300,
    )
    bench.add("oil", "ambient", temperature=360)
    bench.connect("gearbox.heat", "oil.port")
    for flange in ("input", "output"):
        bench.add(flange, "inertia", inertia=1)
        bench.connect(f"{flange}.a", f"gearbox.{flange}")
    rig = Rig(fmu_of(bench)).run(2)
    assert rig["gearbox.evenTemperature"] == approx(360 - 60 / np.e, rel=1e-4)


def test_a_tap_acts_on_one_clutch_in_whichever_gear_and_the_idle_one_drags_on_its_preselected_gear():
    fmu = fmu_of("dual-clutch", vehicle=True, taps=["gearbox.*Capacity", "gearbox.*.capacity"])

    def tapped(name, value, gear):
        rig = Rig(fmu, {"InitialGear": gear, "InitialSpeed": 18})
        rig.run(0.5, {"Selector": 3, "GearRequest": gear, "Throttle": 0.6})
        rig.run(0.1, {f"gearbox.{name}.forced": True, f"gearbox.{name}.value": value})
        return rig["gearbox.oddTorque"], rig["gearbox.evenTorque"]

    assert tapped("oddCapacity", 30, 3) == approx((30, 0))
    assert tapped("clutch.capacity", 30, 4) == approx((0, 30))
    for name in (
        "oddCapacity",
        "oldClutch.capacity",
    ):  # fifth is preselected, and turns slower than the engine
        odd, even = tapped(name, 30, 4)
        assert odd == approx(30)
        assert even > 30
