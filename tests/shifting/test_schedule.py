"""The derived schedule and the rules around it, against the formulas of docs/shifting.md."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.components.benches import RPM, Bench

IDLE, REDLINE, RATIOS, MARGIN = 800, 6000, [12, 8, 6.5, 5.4], 1.15
LATEST = 0.99 * REDLINE
BENCH = Bench("derived schedule")
ENGINE = {
    "torqueCurve": [[0, 200], [3000, 200], [6000, 200]],
    "idleRpm": IDLE,
    "redlineRpm": REDLINE,
    "engineBrakingCurve": [[0, 0]],
    "idleTorqueMax": 50,
}
for name, kind in {"box": "automaticGearbox", "open": "gearbox", "cvt": "cvt"}.items():
    keys = {"finalDrive": 4} if kind == "cvt" else {"gears": RATIOS, "reverse": 10}
    BENCH.add(f"{name}Engine", "combustionEngine", **ENGINE).add(name, kind, **keys)
    BENCH.mass(f"{name}Car", f"{name}.output", inertia=1e7).connect(f"{name}Engine.shaft", f"{name}.input")
BENCH.add("lockEngine", "combustionEngine", **ENGINE).add("lock", "torqueConverter", converterDiameter=0.26)
BENCH.connect("lockEngine.shaft", "lock.a").dynamometer("lockLoad", "lock.b")
BENCH.description.parts["lock"].signals["engagedGear"] = "input"


def lowest(pedal):
    return IDLE + 400 * (0.75 + min(pedal / 0.8, 1) ** 2)


def down(gear, pedal):
    """The output's rpm below which that gear is left."""
    full, lugging = LATEST / RATIOS[gear - 2], lowest(pedal) / RATIOS[gear - 1]
    kickdown = full / MARGIN - 0.2 * (LATEST / RATIOS[0]) ** 2 / full
    return lugging + np.clip((pedal - 0.85) / 0.15, 0, 1) * (kickdown - lugging)


def up(gear, pedal):
    light = max((IDLE + 1.8 * 400) / RATIOS[gear - 1], MARGIN * lowest(0) / RATIOS[gear])
    return max(light + pedal**3 * (LATEST / RATIOS[gear - 1] - light), MARGIN * down(gear + 1, pedal))


def rolling(box, gear, rpm, pedal, start=None):
    return BENCH.rig(
        {"InitialGear": gear, f"{box}Car.initialSpeed": rpm * RPM, "Throttle": pedal, **(start or {})}, 0.005
    )


def gears_around(box, gear, rpm, pedal, start=None, after=None):
    return [rolling(box, gear, rpm * side, pedal, start).run(after)[f"{box}.gear"] for side in (0.998, 1.002)]


@pytest.mark.parametrize("box", ["box", "open"])
@pytest.mark.parametrize("pedal", [0, 0.5, 0.9, 1])
def test_the_lines_are_the_manuals(box, pedal):
    for gear in (1, 3):
        from_neutral = (
            rolling(box, 0, side * up(gear, pedal), pedal).run(0.1, {"Selector": 1})
            for side in (0.998, 1.002)
        )
        assert [rig.run(None, {"Selector": 0})[f"{box}.gear"] for rig in from_neutral] == [gear, gear + 1]
        held = (
            rolling(box, gear + 1, side * down(gear + 1, pedal), pedal).run(
                15, {"Selector": 3, "GearRequest": gear + 1}
            )
            for side in (0.998, 1.002)
        )
        assert [rig.run(None, {"Selector": 0})[f"{box}.gear"] for rig in held] == [gear, gear + 1]


def test_inspect_draws_those_lines():
    schedule, _ = halfshaft.inspect(BENCH.description).schedules
    assert [line.gear for line in schedule.lines] == [1, 2, 3] and schedule.unit == "rpm"
    for line in schedule.lines:
        assert line.up == approx([up(line.gear, pedal) for pedal in schedule.pedals])
        assert line.down == approx([down(line.gear + 1, pedal) for pedal in schedule.pedals])


def test_inspect_gives_a_stated_schedule_in_road_speeds():
    car = halfshaft.load("hatchback", overrides={"gearbox.shiftUpRpm": [5000]})
    found, keys = halfshaft.inspect(car), car.parts["gearbox"].values
    wheel = 5000 * RPM / found.by_gear[0].ratio
    assert found.schedules[0].lines[0].up[-1] == approx(3.6 * wheel * car.parts["tireFL"].values["radius"])
    assert len(found.schedules[0].lines) == len(keys["gears"]) - 1
    assert "Upshifts: pedal" in found.html() and "Shift schedule of gearbox" in str(found)


def test_a_key_that_is_set_in_the_fmu_states_the_schedule():
    assert gears_around("box", 2, 0.7 * 0.55 * REDLINE / RATIOS[1], 0, {"box.shiftUpAt": 0.7}) == [2, 3]


@pytest.mark.parametrize(
    ("box", "top", "gear", "share"),
    [
        ("open", 5.4, 3, 1),
        ("box", 3.7, 2, 0.86 * 1.21),
        ("box", 5.4, 2, 0.93 * 1.21),
        ("box", 5.4, 3, 0.93 * 1.21),
    ],
)
def test_at_full_throttle_it_shifts_where_the_pulls_cross_or_the_torque_phase_would_leave_a_hole(
    box, top, gear, share
):
    """The torque falls in a line from 3000 rpm to 40 N·m at the redline."""
    rpm = np.linspace(3100, 5900, 2801)

    def power(at):
        return at * np.interp(at, [3000, 6000], [200, 40])

    crossing = rpm[np.argmax(power(rpm) < share * power(rpm / 1.21))]
    start = {f"{box}Engine.torqueCurve[3,2]": 40, f"{box}.gears[4]": top}
    found = [
        rolling(box, gear, crossing * side / RATIOS[gear - 1], 1, start).run()[f"{box}.gear"]
        for side in (0.97, 1.03)
    ]
    assert found == [gear, gear + 1]


def test_an_upshift_at_full_throttle_starts_early_enough_to_end_at_the_redline():
    rig = rolling("box", 1, 300, 1, {"boxCar.inertia": 100})
    run = rig.record(1.8, ["boxEngine.speed", "box.gear"])
    assert run["box.gear"][-1] == 2
    assert run["boxEngine.speed"].max() == approx(LATEST * RPM, rel=0.01)


def test_a_cruise_takes_the_next_gear_if_that_can_hold_it():
    """At pedal 0.6 fourth will need 1.05 · 0.6 · 6.5 / 5.4, and must land 7 % above its downshift point there."""
    rpm = 1.07 * down(4, 1.05 * 0.6 * 6.5 / 5.4)
    assert rpm < up(3, 0.6)
    assert gears_around("box", 3, rpm, 0.6, after=1.45) == [3, 3]
    assert gears_around("box", 3, rpm, 0.6, after=1.55) == [3, 4]


@pytest.mark.parametrize(("gain", "gear"), [(0.7, 1), (0.8, 2)])
def test_a_gear_that_cannot_give_the_pull_is_taken_only_while_the_car_gains_speed(gain, gear):
    rig = rolling("box", 1, 1.02 * up(1, 0.65), 0.65).run(
        2, {"Selector": 3, "GearRequest": 1, "boxCarDrive.torque": gain * 1e7}
    )
    assert rig.run(0.1, {"Selector": 0})["box.gear"] == gear


@pytest.mark.parametrize(
    ("before", "pedal", "goes"), [(0.55, 0.75, True), (0.62, 0.75, False), (0.3, 0.64, False)]
)
def test_a_tip_in_shifts_down_before_the_kickdown(before, pedal, goes):
    rpm = up(3, pedal - 0.1) / MARGIN
    found = [
        rolling("box", 4, rpm * side, before).run(15).run(0.1, {"Throttle": pedal})["box.gear"]
        for side in (0.99, 1.01)
    ]
    assert found == [4 - goes, 4]


def test_after_a_kickdown_it_does_not_go_back_to_cruising_at_once():
    rig = rolling("box", 4, 0.99 * up(3, 0.56) / MARGIN, 0.3).run(15).run(2, {"Throttle": 0.66})
    run = rig.record(10, ["box.gear"], {"Throttle": 0.6})
    assert run["time"][np.argmax(run["box.gear"] == 4)] == approx(15 + 10, abs=0.1)


def test_after_an_upshift_a_kickdown_waits_three_seconds_unless_the_pedal_is_floored():
    for pedal, time in ((0.93, 3), (1, 0)):
        rig = rolling("open", 3, 1.05 * up(3, 0.3), 0.3).run(0.6)
        run = rig.record(4, ["open.gear"], {"Throttle": pedal})
        assert run["time"][np.argmax(run["open.gear"] < 4)] == approx(max(time, 0.6), abs=0.05)


def test_lifting_off_skips_gears_but_no_wider_than_the_engine_can_follow():
    assert [rolling("box", 1, 450, pedal).run(0.1)["box.gear"] for pedal in (0, 0.35, 0.45)] == [3, 3, 2]


@pytest.mark.parametrize(("side", "gear"), [(0.99, 1), (1.01, 4)])
def test_a_gear_that_is_asked_for_waits_while_it_would_over_rev(side, gear):
    rig = rolling("box", 4, side * REDLINE / RATIOS[0], 0)
    assert rig.run(0.1, {"Selector": 3, "GearRequest": 1})["box.gear"] == gear


@pytest.mark.parametrize(("side", "gear"), [(1.02, 1), (1.03, 2)])
def test_held_in_gear_it_shifts_up_once_the_road_over_revs_the_engine(side, gear):
    rig = rolling("box", 1, side * REDLINE / RATIOS[0], 0)
    assert rig.run(0.1, {"Selector": 3, "GearRequest": 1})["box.gear"] == gear


@pytest.mark.parametrize(
    ("pedal", "rpm"),
    [
        (0, 1.1 * lowest(0)),
        (0.3, 1.1 * lowest(0) + 0.027 * (LATEST / 1.1**0.5 - 1210)),
        (1, LATEST / 1.1**0.5),
    ],
)
def test_a_cvt_aims_between_lugging_and_the_peak_power(pedal, rpm):
    assert rolling("cvt", 1, rpm / 5, pedal).run(4)["cvt.ratio"] == approx(5, rel=1e-3)


def test_a_cvts_target_follows_the_pedal_with_a_lag():
    heeded, light = 0.6 * (1 - 1 / np.e), 1.1 * lowest(0)
    rpm = light + heeded**3 * (LATEST / 1.1**0.5 - light)
    assert rolling("cvt", 1, 300, 0.6).run(0.4)["cvt.ratio"] == approx(rpm / 300, rel=5e-3)


@pytest.mark.parametrize(
    ("gear", "pedal", "rpm"), [(2, 0.2, lowest(0.2)), (3, 0.7, lowest(0.7)), (1, 0.2, 1.5 * lowest(0.2))]
)
def test_a_converter_locks_where_the_engine_no_longer_lugs(gear, pedal, rpm):
    def is_locked(side):
        rig = BENCH.rig(
            {"lock.engagedGear": gear, "lockLoad.speed": side * rpm * RPM, "Throttle": pedal}, 0.005
        )
        return abs(rig.run(6)["lock.slip"]) < 1e-6

    assert [is_locked(0.99), is_locked(1.01)] == [False, True]


@pytest.mark.parametrize(("pedal", "locked"), [(0.88, True), (0.92, False)])
def test_a_heavy_pedal_unlocks_a_converter_that_would_multiply_the_torque(pedal, locked):
    rig = BENCH.rig({"lock.engagedGear": 3, "lockLoad.speed": 1600 * RPM, "Throttle": 0.3}, 0.005).run(3)
    assert (abs(rig.run(2, {"Throttle": pedal})["lock.slip"]) < 1e-6) == locked


@pytest.mark.parametrize(("scale", "capacity"), [(1, 500), (3, 1.5 * 600)])
def test_a_lock_up_clutch_is_sized_for_its_engine(scale, capacity):
    rig = BENCH.rig(
        {"lock.engagedGear": 3, "lockLoad.speed": 2500 * RPM, "lockEngine.torqueScale": scale}, 0.005
    )
    assert rig.run(3)["lock.capacity"] == approx(capacity)
