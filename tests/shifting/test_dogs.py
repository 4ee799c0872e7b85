"""A nine-speed with two dogs in its clutch table, and a four-speed with a freewheel."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from tests.shifting.cars import car, drive, four_speed, gears_of, nine_speed
from tests.shifting.quality import pulling_away, shifts
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.long

FAULTS = Path(__file__).parent / "faults"
RPM = np.pi / 30
#: As ZF publishes them.
RATIOS = dict(enumerate([4.70, 2.84, 1.91, 1.38, 1.00, 0.81, 0.70, 0.58, 0.48], 1))
NEIGHBOURS = [pair for low, high in pairwise(RATIOS) for pair in ((low, high), (high, low))]
WITH_A_DOG = [(4, 5), (5, 4), (7, 8), (8, 7), (3, 5), (6, 2), (9, 5)]
DOGS = [f"{dog}.{name}" for dog in "AF" for name in ("slip", "torque", "meshed", "lossEnergy")]
WATCHED = ["tcu.phase", "tcu.shaftSpeed", "tcu.inputSpeed", "EngineRpm", *DOGS]


def by_hand(left, taken, inputs=None, start=None, rpm=3000, step=0.002, duration=4.5):
    """The lower gear asks for `rpm` at the start, and the shift is asked for at 1.5 s."""
    speed = rpm * RPM / (RATIOS[min(left, taken)] * 3.73) * 0.325
    inputs = {"Selector": 3, "GearRequest": {0: left, 1.5: taken}, **(inputs or {})}
    start = {"InitialGear": left, "InitialSpeed": speed, **(start or {})}
    return drive(car("nine-speed"), duration, inputs, start, WATCHED, step)


def blows(run):
    """The slip in rpm just before each dog goes in, and its torque just before it comes out."""
    slips, torques = [], []
    for dog in "AF":
        change = np.diff(run[f"{dog}.meshed"].astype(int))
        slips += list(np.abs(run[f"{dog}.slip"][:-1][change > 0]) / RPM)
        torques += list(np.abs(run[f"{dog}.torque"][:-1][change < 0]))
    return slips, torques


def is_in_gear(run):
    return run["tcu.phase"][-1] == 0 and run["tcu.shaftSpeed"][-1] == approx(run["tcu.inputSpeed"][-1])


@pytest.mark.parametrize("throttle", [0, 0.3, 1])
def test_the_nine_speed_makes_every_shift_and_its_dogs_are_matched_and_unloaded(throttle):
    for left, taken in {*NEIGHBOURS, *WITH_A_DOG}:
        run = by_hand(left, taken, {"Throttle": throttle}, rpm=2200 if min(left, taken) < 3 else 3000)
        assert gears_of(run)[:2] == [left, taken]
        assert is_in_gear(run)
        slips, torques = blows(run)
        if (left, taken) in WITH_A_DOG:
            assert len(slips + torques) == 1
            (event,) = shifts(run, "tcu")
            assert event.lasts < 1.6
            assert event.lowest > min(event.before, event.after, 0) - 0.1
            assert event.highest < max(event.before, event.after, 0) * 1.15 + 0.3
        assert max(slips, default=0) < 25  # half of what the teeth allow
        assert max(torques, default=0) < (15 if throttle else 3)  # N·m, of hundreds or of tens


@pytest.mark.parametrize(("name", "least"), [("nine-speed", 0.55), ("four-speed", 0.65)])
def test_upshifts_keep_the_pull(name, least):
    events = [event for pedal in (0.4, 0.7, 1) for event in pulling_away(name, pedal, 0.002, duration=24)]
    assert ("4-5" if name == "nine-speed" else "1-2") in {event.name for event in events}
    assert [event for event in events if event.dip < least or event.surge > 1.15] == []


def test_a_dog_absorbs_next_to_nothing_where_a_brake_took_a_kilojoule():
    run = halfshaft.simulate(
        FAULTS / "nine_speed.toml",
        input=FAULTS / "five_to_four.csv",
        overrides={"InitialSpeed": 20, "InitialGear": 5},
        record=["Gear", *WATCHED],
    )
    assert gears_of(run.results) == [5, 4]
    assert is_in_gear(run.results)
    assert 0 < run.results["F.lossEnergy"][-1] < 0.1
    assert run.alarms == []


@pytest.mark.parametrize("factor", [0.7, 1.3])
def test_a_dog_is_unloaded_and_matched_whatever_the_friction(factor):
    for left, taken in ((4, 5), (5, 4)):
        run = by_hand(left, taken, {"Throttle": 1}, {"B.frictionFactor": factor})
        assert gears_of(run) == [left, taken]
        assert is_in_gear(run)
        assert max(np.concatenate(blows(run))) < 25


@pytest.mark.parametrize("throttle", [0, 1])
@pytest.mark.parametrize(("left", "taken"), [(4, 5), (5, 4)])
def test_a_shift_with_a_dog_can_be_turned_round(left, taken, throttle):
    run = by_hand(left, taken, {"Throttle": throttle, "GearRequest": {0: left, 1.5: taken, 1.85: left}})
    assert gears_of(run) == [left, taken, left]
    assert is_in_gear(run)
    assert run["F.lossEnergy"][-1] < 0.1


def test_a_dog_that_the_engine_cannot_match_leaves_the_car_in_a_gear_that_drives():
    inputs = {"engine.torqueLimit": 0, "GearRequest": {0: 5, 1.5: 4, 3.4: 5}}
    run = by_hand(5, 4, inputs | {"engine.running": 0}, duration=7)
    assert not run["F.meshed"].any()
    assert run["Gear"][-1] == 5
    assert is_in_gear(run)


def test_from_neutral_a_rolling_car_comes_in_by_a_gear_whose_dogs_are_in():
    inputs = {"Selector": {0: 3, 0.5: 1, 3: 3}, "GearRequest": {0: 9, 1: 4}}
    run = drive(car("nine-speed"), 8, inputs, {"InitialGear": 9, "InitialSpeed": 20}, WATCHED, 0.002)
    assert gears_of(run) == [9, 0, 8, 6, 4]
    assert is_in_gear(run)


@pytest.mark.parametrize("way", [1, -1])
def test_at_rest_the_clutches_stop_the_shafts_for_dogs_that_are_out(way):
    inputs = {
        "Selector": {0: 3, 0.2: 1, 4: 0},
        "GearRequest": {0: 9, 1: min(way, 0)},
        "Brake": {0: 0.5, 6: 0},
    }
    run = drive(car("nine-speed"), 8, inputs, {"InitialGear": 9, "InitialSpeed": 14}, WATCHED, 0.002)
    assert gears_of(run) == [9, 0, way]
    assert not (run["A.meshed"] & run["F.meshed"])[run["time"] < 4].any()
    assert is_in_gear(run)
    assert way * run["Speed"][-1] > 0.5
    assert run["EngineRpm"].min() > 600


def test_it_changes_between_drive_and_reverse_at_rest():
    inputs = {"GearRequest": {0: 0, 1: -1, 3: 0}, "Brake": {0: 0.5, 5: 0}}
    run = drive(car("nine-speed"), 7, inputs, {}, WATCHED, 0.002)
    assert gears_of(run) == [1, -1, 1]
    assert [run["A.meshed"][np.searchsorted(run["time"], time)] for time in (0.9, 2.9, 4.9)] == [1, 0, 1]
    assert run["Speed"][-1] > 0.5


def four(left, taken, throttle, speed=9):
    inputs = {"Selector": 3, "GearRequest": {0: left, 1: taken}, "Throttle": throttle}
    record = ["tcu.phase", "tcu.shaftSpeed", "tcu.inputSpeed", "tcu.outputTorque", "sprag.*", "band.torque"]
    return drive(car("four-speed"), 4, inputs, {"InitialGear": left, "InitialSpeed": speed}, record, 0.002)


def test_a_freewheel_lets_go_by_itself_and_catches_a_kickdown():
    up = four(1, 2, 1)
    assert up["sprag.torque"][up["tcu.phase"] == 1].min() > 300
    assert up["sprag.slip"][up["sprag.torque"] > 0] == approx(0, abs=1e-6)
    assert (up["sprag.torque"][-1], is_in_gear(up)) == (0, True)

    down = four(2, 1, 1, speed=5)
    (event,) = shifts(down, "tcu")
    assert event.lasts < 1
    assert event.surge < 1.15
    assert is_in_gear(down)


def test_a_gear_with_a_freewheel_coasts_with_no_engine_braking():
    run = four(2, 1, 0)
    assert shifts(run, "tcu")[0].lasts < 0.3
    assert [run["tcu.outputTorque"][-1], run["band.torque"][-1]] == [0, 0]
    assert run["tcu.shaftSpeed"][-1] == approx(700 * RPM, rel=0.05)
    assert run["body.acceleration"][-1] > -0.15 > -0.25 > run["body.acceleration"][400]
    assert is_in_gear(four(1, 2, 0))


def test_a_run_starts_in_any_gear_with_the_freewheel_turning_as_it_must():
    run = four(3, 3, 0.2, speed=20)
    assert run["sprag.slip"][:2] == approx(run["tcu.shaftSpeed"][:2])
    assert np.abs(run["body.acceleration"][:20]).max() < 0.5


def test_inspect_names_the_gears_with_no_engine_braking():
    description = four_speed()
    description.parts = {
        "sprag": description.parts.pop("sprag"),
        **description.parts,
    }  # ahead of the clutches
    found = halfshaft.inspect(description)
    assert "no engine braking in gear 1: sprag overruns" in str(found)
    assert [row.gear for row in found.by_gear if not row.engine_braking] == [1]
    assert [row.ratio for row in found.by_gear] == approx(
        [3.73 * r for r in (2.85, 1.555, 1, 0.7, -7 / 3, 0)]
    )


def test_a_coast_brake_beside_the_freewheel_gives_the_engine_braking_back():
    model = derive(four_speed(gears=[["forward", "sprag", "low"], ["forward", "band"]]))
    assert model.statements["tcu"].facts["table"]["1"] == ["forward", "low"]


def _reversed_sprag():
    description = four_speed()
    swapped = {"sprag.a": "sprag.b", "sprag.b": "sprag.a"}
    description.connections[:] = [[swapped.get(end, end) for end in ends] for ends in description.connections]
    return description


def _sprag_on_the_sun():
    """It would hold the sun in second gear, which first gear turns backwards."""
    description = four_speed(gears=[["forward", "low"], ["forward", "second"]])
    description.add("second", "freewheel")
    description.connect("second.a", "housing.shaft")
    description.connect("second.b", "band.shaft")
    return description


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (_reversed_sprag, r"tcu.gears\[1\] gives no drive, since the freewheel sprag overruns.*swap its a and b"),
        (_sprag_on_the_sun, r"tcu.gears\[1\] ties the box up: it turns the freewheel second the way that it locks"),
        (lambda: nine_speed(gears=[list("ADF"), list("ABE")]), r"tcu.gears\[2\] differs from gear 1 by more .* the dog F"),
        (lambda: nine_speed(gears=[list("ADFE")]), r"tcu.gears\[1\] ties the box up.*leave out"),
    ],
)  # fmt: skip
def test_a_table_that_cannot_work_is_refused_with_its_place_and_its_cure(made, message):
    with pytest.raises(halfshaft.InputError, match=message):
        derive(made())


def two_speed(low, high):
    """A motor on a bench. `low` holds the ring in first gear, and `high` locks the set in second."""
    bench = halfshaft.Description("two-speed")
    bench.add("motor", "electricMotor")
    bench.add("gears", "planetary", ratio=2)
    bench.add("low", low)
    bench.add("high", high, **{"maxTorque": 900} if high == "plainClutch" else {})
    bench.add("housing", "ground")
    bench.add("ring", "inertia", inertia=0.01)
    bench.add("flywheel", "inertia", inertia=10, initialSpeed=100)
    bench.add("tcu", "transmissionControl", gears=[["low"], ["high"]])
    bench.connect("motor.shaft", "gears.sun", "high.a", "tcu.input")
    bench.connect("gears.ring", "low.b", "ring.a")
    bench.connect("low.a", "housing.shaft")
    bench.connect("gears.carrier", "high.b", "flywheel.a", "tcu.output")
    return bench


@pytest.mark.parametrize("throttle", [0, 0.3])
def test_a_motor_shifts_from_dog_to_dog_and_in_from_neutral(throttle):
    rig = Rig(fmu_of(two_speed("dogClutch", "dogClutch")), {"InitialGear": 1})
    for gear in (1, 2, 1, 0, 2):
        rig.run(1.2, {"Selector": 3, "GearRequest": gear, "Throttle": throttle})
        assert [rig["Gear"], rig["tcu.phase"]] == [gear, 0]
        assert [rig["low.meshed"], rig["high.meshed"]] == [gear == 1, gear == 2]
    assert rig["low.lossEnergy"] + rig["high.lossEnergy"] == approx(0, abs=0.1)


def test_a_motor_does_not_reverse_through_a_freewheel():
    assert derive(two_speed("freewheel", "plainClutch")).statements["tcu"].facts["table"].keys() == {"1", "2"}


@pytest.mark.parametrize(
    ("low", "high", "remark"),
    [
        ("freewheel", "plainClutch", "has only freewheels"),
        ("dogClutch", "dogClutch", "may not go in from neutral"),
    ],
)
def test_a_box_that_suits_only_a_motor_gets_a_notice_behind_an_engine(low, high, remark, caplog):
    bench = two_speed(low, high)
    derive(bench)
    assert remark not in caplog.text
    del bench.parts["motor"]
    bench.add("motor", "combustionEngine")
    derive(bench)
    assert "tcu.gears[1]" in caplog.text
    assert remark in caplog.text
