"""Each term of the driver's law, on an engine that idles at 100 rad/s and has its redline at 700."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.library.control.habits import NUMBERS, Habits, full_pull, pedals
from tests.support import fmu_of

HABITS = Habits(
    NUMBERS, 100, 700, landing=0.1
)  # a gentle upshift lands at 160 rad/s, and it labours under 142
WIDE, CLOSE = (3, 2, 1.4, 1), (1.3, 1.2, 1.1, 1)


@pytest.mark.parametrize(
    ("ratios", "held", "speed", "demand", "since", "expected"),
    [
        pytest.param(WIDE, 2, 260, 0.1, 9, 3, id="a light pedal shifts up early"),
        pytest.param(WIDE, 2, 240, 0.1, 9, 2, id="but not to below the landing speed"),
        pytest.param(WIDE, 2, 300, 0.5, 9, 2, id="more pedal shifts later"),
        pytest.param(WIDE, 2, 340, 0.5, 9, 3, id="a quarter of the range later for a full pedal"),
        pytest.param(WIDE, 2, 600, 0.6, 9, 2, id="the next gear must have throttle to spare"),
        pytest.param(WIDE, 2, 660, 1, 9, 2, id="full throttle holds a gear"),
        pytest.param(WIDE, 2, 670, 1, 9, 3, id="until just under the redline"),
        pytest.param(WIDE, 4, 690, 1, 9, 4, id="there is no gear above the top"),
        pytest.param(WIDE, 2, 400, 0, 9, 2, id="off the throttle it keeps the engine's braking"),
        pytest.param(WIDE, 2, 260, 0.1, 1.4, 2, id="one shift does not follow straight on another"),
        pytest.param(WIDE, 2, 260, 0.1, 1.6, 3, id="but after a pause"),
        pytest.param(WIDE, 3, 135, 0.3, 9, 2, id="a labouring engine gets a lower gear"),
        pytest.param(WIDE, 3, 150, 0.3, 9, 3, id="but not where an upshift has just landed"),
        pytest.param(WIDE, 3, 135, 0, 9, 3, id="nor while coasting"),
        pytest.param(WIDE, 3, 400, 1, 9, 2, id="full throttle kicks down"),
        pytest.param(WIDE, 3, 400, 0.95, 9, 3, id="less does not"),
        pytest.param(WIDE, 3, 430, 1, 9, 3, id="nor where the lower gear would soon run out"),
        pytest.param(WIDE, 3, 400, 1, 2.9, 3, id="nor to make up for the last shift"),
        pytest.param(WIDE, 3, 400, 1, 3.1, 2, id="unless that is some time ago"),
        pytest.param(WIDE, 1, 300, 1, 9, 1, id="there is no gear below first"),
        pytest.param(WIDE, 4, 90, 0, 0, 2, id="below idle it skips to a gear that would pull"),
        pytest.param(CLOSE, 4, 90, 0, 0, 1, id="or to first"),
        pytest.param(WIDE, 0, 0, 0, 0, 1, id="from neutral it takes a gear"),
    ],
)
def test_the_choice_of_gear(ratios, held, speed, demand, since, expected):
    speeds = [speed * ratio / ratios[held - 1] for ratio in ratios]
    assert HABITS.next_gear(held, speeds, demand, since) == expected


@pytest.mark.parametrize(
    ("demand", "in_gear", "asked", "speed", "expected"),
    [
        pytest.param(0.6, True, 300, 400, 0.6, id="in gear it gives what is wanted"),
        pytest.param(0.6, False, 300, 400, 0, id="it lifts for an upshift"),
        pytest.param(0.6, False, 400, 386, 0.2, id="and blips for a downshift"),
        pytest.param(0, False, 400, 300, 0, id="unless it is slowing down"),
        pytest.param(0.6, False, 20, 100, 0.6, id="moving off needs no matching"),
    ],
)
def test_the_throttle_in_a_shift(demand, in_gear, asked, speed, expected):
    assert HABITS.throttle(demand, in_gear, asked, speed) == approx(expected)


@pytest.mark.parametrize(
    ("demand", "asked", "speed", "expected"),
    [
        pytest.param(0.5, 0, 145, 0.5, id="it comes in as the engine's speed rises"),
        pytest.param(0.5, 125, 125, 0, id="and is fully in once the gear is clear of idle"),
        pytest.param(0, 115, 145, 1, id="it goes down before the engine would stall"),
    ],
)
def test_the_clutch_pedal(demand, asked, speed, expected):
    assert HABITS.clutch_pedal(demand, asked, speed) == approx(expected)


@pytest.mark.parametrize(
    ("speed", "power", "expected"),
    [(29, 57, 2), (0, 0, 3), (-1, 0, 3), (9, 500, 8), (29, 0, 0.2), (35.5, None, 2), (7.5, None, 38 / 8.5)],
)
def test_full_throttle_is_judged_by_power_over_speed_within_what_cars_do(speed, power, expected):
    assert full_pull(NUMBERS, speed, power) == approx(expected)


def test_one_pedal_is_pressed_at_a_time_and_expected_to_give_no_more_than_it_can():
    found = [pedals(NUMBERS, intention, 2) for intention in (1, 3, -4.5, -20)]
    assert found == [(0.5, 0, 1), (1, 0, 2), (0, 0.5, -4.5), (0, 1, -9)]


def test_a_scenario_drives_a_ready_fmu_by_these_habits():
    """The coupe's redline is 7,200 rpm. A shift may be 10 ms late, in which first gear gains 30 rpm."""
    path = fmu_of(halfshaft.load("coupe"), vehicle=True)
    results = halfshaft.simulate(path, scenario="upshifts", duration=15).results
    shifts = np.flatnonzero(np.diff(results["Gear"]) > 0)
    asked = results["gearbox.inputSpeed"][shifts] * 30 / np.pi
    assert len(shifts) == 3 and asked == approx(0.95 * 7200 + 15, abs=20)
    assert not results["Throttle"][shifts + 1].any()


def test_a_scenario_holds_a_speed_on_a_grade_that_it_was_not_told_of():
    path = fmu_of(halfshaft.load("coupe"), vehicle=True)
    speed = halfshaft.simulate(path, scenario="cruise", overrides={"Grade": 0.08}).results["Speed"]
    assert speed[-500:] == approx(speed[-3001], abs=0.01)
