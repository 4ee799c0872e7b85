"""How shifts feel, in every layout. `tests/benchmarks/shifts.py` has the full matrix."""

import numpy as np
import pytest

from tests.shifting.cars import box_of, car, drive, gears_of
from tests.shifting.quality import kickdown, pulling_away, shifts

pytestmark = pytest.mark.long

LAYOUTS = ["automatic", "eight-speed", "simpson", "lepelletier", "dual"]
HEAVY = {"body.mass": 3300}
CONDITIONS = [(0.25, 0.004, {}), (0.4, 0.001, {}), (0.6, 0.00025, {}), (0.8, 0.001, HEAVY), (1, 0.004, {})]


@pytest.mark.parametrize("name", LAYOUTS)
def test_upshifts_and_lock_ups_keep_the_pull_and_do_not_surge(name):
    events = [
        event for pedal, step, start in CONDITIONS for event in pulling_away(name, pedal, step, start, 22)
    ]
    assert len(events) >= (4 if name == "simpson" else 6)  # it has only three gears
    assert name == "dual" or any(event.name == "lock-up" for event in events)
    assert [event for event in events if event.dip < 0.65 or event.surge > 1.15] == []


@pytest.mark.parametrize(
    ("name", "gear", "speed", "expected"),
    [
        ("automatic", 4, 15, ["4-2"]),
        ("automatic", 6, 28, ["6-3"]),
        ("eight-speed", 4, 13, ["4-2"]),
        ("eight-speed", 8, 33, ["8-4"]),
        ("eight-speed", 8, 23, ["8-4", "4-3"]),
        ("simpson", 3, 15, ["3-1"]),
        ("lepelletier", 4, 18, ["4-2"]),
        ("lepelletier", 6, 29, ["6-4", "4-3"]),
        ("dual", 6, 29, ["6-3"]),
    ],
)
def test_a_kickdown_never_brakes_and_swaps_one_element_at_a_time(name, gear, speed, expected):
    for pedal in (0, 0.3):
        events = kickdown(name, gear, speed, pedal)
        assert [event.name for event in events] == expected
        assert max(event.hole for event in events) < 0.2
        assert max(event.lasts for event in events) < 1


@pytest.mark.parametrize(
    ("name", "gear", "speeds", "expected"),
    [
        ("automatic", 4, (13, 15), "4-2"),
        ("eight-speed", 4, (8, 12), "4-2"),
        ("eight-speed", 8, (26, 31), "8-4"),
        ("simpson", 3, (12, 17), "3-1"),
    ],
)
@pytest.mark.parametrize("pedal", [0.6, 0.8, 0.95])
def test_a_kickdown_from_a_heavy_pedal_is_over_within_a_second(name, gear, speeds, expected, pedal):
    for speed in speeds:
        first = kickdown(name, gear, speed, pedal, step=0.004)[0]
        assert first.name == expected
        assert first.lasts < 1
        assert first.hole < 0.2


def test_a_pedal_that_takes_a_moment_to_reach_the_floor_still_makes_one_kickdown():
    throttle = {0: 0.3} | {2 + i / 100: 0.3 + 0.035 * i for i in range(1, 21)}
    run = drive(car("eight-speed"), 4, {"Throttle": throttle}, {"InitialGear": 8, "InitialSpeed": 33})
    assert gears_of(run) == [8, 4]


@pytest.mark.parametrize(("pedal", "hold", "earliest"), [(0.9, 3, 3.6), (0.9, 2, 2.6), (1, 3, 1)])
def test_after_an_upshift_only_a_floored_pedal_kicks_down_at_once(pedal, hold, earliest):
    start = {
        "InitialGear": 3,
        "InitialSpeed": 17,
        "gearbox.kickdownHold": hold,
        "gearbox.shiftDownAt": 0.54,
        "gearbox.shiftLightFactor": 0.29,
        "gearbox.shiftProgression": 0.8,
    }
    run = drive(car("automatic"), 5, {"Throttle": {0: 0.3, 1: pedal}}, start)
    assert gears_of(run)[:2] == [3, 4]
    assert run["time"][np.argmax(np.diff(run["Gear"]) < 0)] == pytest.approx(earliest, abs=0.05)


@pytest.mark.parametrize("name", LAYOUTS)
def test_shifts_off_the_throttle_brake_no_harder_than_the_gears_do(name):
    box = box_of(name)
    inputs = {"Brake": {0: 0, 5: 0.08}, "Selector": {0: 3, 1: 0}, "GearRequest": 2}
    start = {"InitialGear": 2, "InitialSpeed": 28 if name == "simpson" else 20}
    run = drive(car(name), 30, inputs, start, [f"{box}.phase"], 0.002)
    rolling = run["time"] < run["time"][np.argmax(run["Speed"] < 1.5)]
    events = shifts({key: run[key][rolling] for key in run}, box)
    assert {event.name[0] < event.name[-1] for event in events} == {True, False}
    for event in events:
        assert min(event.before, event.after) - 0.3 < event.lowest
        assert event.highest < max(event.before, event.after, 0) + 0.3


@pytest.mark.parametrize("name", ["automatic", "eight-speed", "lepelletier"])
def test_drive_is_taken_from_neutral_at_speed_without_a_jolt(name):
    start = {"InitialGear": 4, "InitialSpeed": 22}
    run = drive(car(name), 6, {"Selector": {0: 1, 3: 0}}, start, [f"{box_of(name)}.engagement"])
    assert run[f"{box_of(name)}.engagement"][-1] == 1
    assert -0.7 < run["body.acceleration"].min() < run["body.acceleration"].max() < 0.2


@pytest.mark.parametrize("name", ["automatic", "eight-speed"])
def test_under_a_restless_foot_every_shift_ends_and_the_solver_never_misses(name):
    random, box = np.random.default_rng(0), box_of(name)
    times = [0, *np.cumsum(random.uniform(0.15, 3, 60)).round(2)]
    pedals = dict(zip(times, random.choice([-0.3, -0.1, 0, 0.3, 0.6, 1], len(times)), strict=True))
    inputs = {
        "Throttle": {t: max(p, 0) for t, p in pedals.items()},
        "Brake": {t: max(-p, 0) for t, p in pedals.items()},
    }
    run = drive(car(name), times[-1] + 2, inputs, {}, [f"{box}.phase", "SolverResidual", "EngineRpm"], 0.002)
    events = shifts(run, box)
    assert len(events) > 15
    for event in events:
        # After a lift-off the engine falls by little more than its drag, which takes longer over several gears.
        falls_far = event.after < 0 and int(event.name[-1]) - int(event.name[0]) > 2
        assert event.lasts < (2 if falls_far else 1.5)
    assert run["SolverResidual"].max() < 1e-6
    assert 600 < run["EngineRpm"].min() < run["EngineRpm"].max() < 6500
