"""What `transmissionControl` derives from gear sets and a table, and the tables that it refuses."""

import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.model.library.control.shift.gear_sets import gear_sets_of
from tests.shifting.cars import EIGHT_SPEED, car, simpson
from tests.support import Rig, fmu_of
from tests.support.builds import ROOT


def test_the_eight_speeds_formulas_give_the_table_and_the_fmu_agrees_in_size_and_sign():
    model = derive(halfshaft.load("eight-speed"))
    sets, table = gear_sets_of(model.graph, model.statements, "tcu")
    for number, (ratio, torques, slips) in EIGHT_SPEED.items():
        gear = sets.gear(table[number])
        factors = {
            k: float(model.nominal(f)) for k, f in {**gear.torque_factors, **gear.slip_factors}.items()
        }
        assert float(model.nominal(gear.ratio)) == approx(ratio, abs=5e-5)
        assert {name: abs(factors[name]) for name in gear.torque_factors} == approx(torques, abs=5e-5)
        assert {name: abs(factors[name]) for name in gear.slip_factors} == approx(slips, abs=5e-4)

        # So heavy a car keeps its speed, and the shafts inside take no torque.
        start = {"InitialGear": number, "InitialSpeed": 30 / ratio, "body.mass": 1e9}
        start |= {f"tire{wheel}.rollingResistance": 0 for wheel in ("FL", "FR", "RL", "RR")}
        start |= {f"P{each}.efficiency": 1 for each in "1234"}  # the factors are those of ideal sets
        rig = Rig(car("eight-speed"), start).run(3, {"Selector": 3, "GearRequest": number, "Throttle": 0.5})
        load = rig["converter.torque"] + rig["converter.turbineTorque"]
        assert load > 50
        assert rig["tcu.shaftSpeed"] / rig["tcu.outputSpeed"] == approx(ratio, abs=5e-5)
        assert [rig[f"{name}.torque"] / load for name in torques] == approx(
            [factors[k] for k in torques], abs=1e-3
        )
        assert [rig[f"{name}.slip"] / rig["tcu.shaftSpeed"] for name in slips] == approx(
            [factors[k] for k in slips]
        )


@pytest.mark.parametrize(
    ("name", "ratios"),
    [
        ("simpson", [2 + 1 / 2.2, 1 + 1 / 2.2, 1, -2.2]),
        ("lepelletier", [4.171, 2.340, 1.521, 1.143, 0.867, 0.691, -3.403]),  # as ZF publishes them
    ],
)
def test_other_layouts_have_their_known_ratios(name, ratios):
    rig = Rig(car(name))
    found = [*(rig[f"tcu.ratios[{number}]"] for number in range(1, len(ratios))), rig["tcu.reverseRatio"]]
    assert found == approx(ratios, abs=5e-4)


def test_the_controller_follows_ratios_that_are_set_in_the_fmu():
    rig = Rig(car("simpson"), {"front.ratio": 3, "back.ratio": 3}).run(16, {"Throttle": 1})
    assert [rig["Gear"], rig["tcu.ratio"], rig["tcu.shaftSpeed"] / rig["tcu.outputSpeed"]] == approx(
        [2, 4 / 3, 4 / 3]
    )


@pytest.mark.parametrize("name", ["eight-speed", "lepelletier"])
@pytest.mark.parametrize(("gear", "speed"), [(0, 0), (0, 40), (3, 15), (6, 30), (-1, -4)])
def test_it_starts_at_any_speed_and_gear_with_nothing_slipping(name, gear, speed):
    rig = Rig(car(name), {"InitialGear": gear, "InitialSpeed": speed})
    taken = rig["Gear"]
    assert taken == (gear or taken) != 0
    run = rig.record(0.02, ["body.acceleration"], {"Selector": 3, "GearRequest": taken})
    assert rig["tcu.shaftSpeed"] == approx(rig["tcu.inputSpeed"], abs=1e-6)
    assert abs(run["body.acceleration"]).max() < 0.8


def test_on_a_bench_the_output_starts_at_rest_unless_its_speed_is_stated():
    bench = ROOT / "examples" / "two_speed.toml"
    speeds = ("motor.speed", "ring.speed", "flywheel.speed")
    rig = Rig(fmu_of(bench))
    assert [rig[name] for name in speeds] == [0, 0, 0]
    rig = Rig(fmu_of(halfshaft.load(bench, overrides={"flywheel.initialSpeed": 50})))
    assert [rig[name] for name in speeds] == approx([3 * 50, 0, 50])


def test_on_a_bench_a_motor_shifts_up_and_reverses_through_first_gear():
    fmu = fmu_of(ROOT / "examples" / "two_speed.toml")
    rig = Rig(fmu).run(7, {"Throttle": 1})
    assert [rig["Gear"], rig["motor.speed"]] == approx([2, rig["flywheel.speed"]])
    rig = Rig(fmu).run(1, {"GearRequest": -1}).run(0.5, {"Throttle": 1})
    assert rig["flywheel.speed"] == approx(-0.5 * 3 * 300 / (10 + 0.05 * 3**2))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"gears": [["forward", "low", "band"]]}, r"tcu.gears\[1\] ties the box up.* leave out low or band"),
        (
            {"gears": [["forward", "low"], ["forward"]]},
            r"tcu.gears\[2\] leaves the box loose.* add low or direct",
        ),
        ({"reverse": ["band", "low"]}, "tcu.reverse ties the box up: with band and low closed, its output"),
        ({"reverse": ["forward", "low"]}, "tcu.reverse turns the output forwards"),
        ({"gears": [["direct", "low"]]}, r"tcu.gears\[1\] turns the output backwards"),
        ({"gears": [["forward", "band"], ["forward", "low"]]}, r"tcu.gears\[2\] is no taller than gear 1"),
        ({"gears": [["forward", "low"], ["low", "forward"]]}, r"tcu.gears\[2\] has the ratio of gear 1"),
        (
            {"gears": [["forward", "lov"]]},
            "'lov', which is no plainClutch, brake, dogClutch or freewheel; did you mean low",
        ),
        (
            {"gears": [["forward", "front"]]},
            "'front', which is no plainClutch, brake, dogClutch or freewheel",
        ),
        ({"gears": [["low", "low"]]}, r"tcu.gears\[1\] has 'low' twice"),
        ({"gears": [3.5, 2]}, r"tcu.gears\[1\] is 3.5; it must be a list of names"),
        ({"shiftUpMap": [[0, 500]]}, "tcu.shiftUpMap has 1 speeds in a row; 3 gears need 2"),
    ],
)
def test_a_bad_table_is_refused_with_its_place_and_its_cure(table, message):
    with pytest.raises(halfshaft.InputError, match=message):
        derive(simpson(**table))
