"""The built-in cycles, the band, and cycles from files."""

import numpy as np
import pytest
from pytest import approx

from halfshaft.model.base.errors import InputError
from halfshaft.validation.cycles.cycle import KMH, MPH, Cycle
from halfshaft.validation.cycles.reading import read_cycle
from halfshaft.validation.cycles.tracking import tracking
from halfshaft.validation.running.runs.results import Results


@pytest.mark.parametrize(
    ("name", "seconds", "km", "total", "unit"),
    [
        ("udds", 1369, 11.990, 26821.4, MPH),
        ("us06", 600, 12.888, 28828.7, MPH),
        ("hwfet", 765, 16.507, 36924.1, MPH),
        ("WLTC", 1800, 23.266, 83758.6, KMH),
        ("nedc", 1179, 11.013, 39647.5, KMH),
    ],
)
def test_a_cycle_matches_its_checksum(name, seconds, km, total, unit):
    cycle = read_cycle(name)
    assert (cycle.seconds, cycle.tolerance) == (seconds, 2 * unit)
    assert cycle.speed.sum() / unit == approx(total, abs=0.05)
    assert cycle.speed.sum() / 1000 == approx(km, abs=5e-4)
    assert not cycle.phases or cycle.phases[-1].end == seconds


def test_the_phases_of_the_wltc_match_their_published_checksums():
    cycle = read_cycle("wltc")
    sums = [cycle.speed[int(phase.start) : int(phase.end)].sum() / KMH for phase in cycle.phases]
    assert sums == approx([11140.3, 17121.2, 25782.2, 29714.9], abs=0.05)


def test_the_band_reaches_beyond_the_extremes_within_a_second():
    dice = np.random.default_rng(1)
    rows = np.cumsum(dice.choice([0.1, 0.5, 4], 40))
    cycle = Cycle("rough", rows - rows[0], dice.uniform(0, 30, 40), tolerance=0.7)
    times = np.arange(0, cycle.seconds, 0.1)
    window = cycle.speed_at(times[:, None] + np.linspace(-1, 1, 21))
    low, high = cycle.band(times)
    assert low == approx(window.min(axis=1) - 0.7)
    assert high == approx(window.max(axis=1) + 0.7)


def test_each_stretch_outside_the_band_is_told_with_its_worst_moment():
    time = np.arange(1001) / 10
    speed = 20 - 3.0 * ((time > 10) & (time <= 14)) - (time == 12) + 1.0 * ((time > 60) & (time <= 61))
    results = Results({"time": time, "Speed": speed, "Throttle": 1.0 * (time < 50), "Brake": 0 * time}, {})
    kept = tracking(Cycle("steady", np.array([0, 100.0]), np.array([20, 20.0])), results)
    assert [str(miss) for miss in kept.misses] == [
        "10.1 to 14.0 s: up to 14.4 km/h too slow (57.6 for 72.0 km/h at 12.0 s), at full throttle",
        "60.1 to 61.0 s: up to 3.6 km/h too fast (75.6 for 72.0 km/h at 60.1 s)",
    ]
    assert (kept.seconds_outside, kept.distance_asked) == approx((5, 2000))
    assert kept.rms_error == approx(np.sqrt((3.9 * 9 + 0.1 * 16 + 1) / 100))


def from_text(tmp_path, text):
    (path := tmp_path / "route.csv").write_text(text)
    return read_cycle(path)


def test_a_file_gives_speed_grade_and_gear_in_their_units(tmp_path, caplog):
    cycle = from_text(tmp_path, "Time;Speed [mph];Slope (%);Gear;Note\n5;0;0;;1\n6;10;;2;1\n7;20;100;;1\n")
    assert cycle.time.tolist() == [0, 1, 2]
    assert cycle.speed == approx([0, 4.4704, 8.9408])
    assert cycle.grade == approx([0, np.pi / 8, np.pi / 4])
    assert cycle.gear.tolist() == [-1, 2, 2]
    assert "left out: Note" in caplog.text


def test_the_only_column_in_a_unit_of_road_speed_is_the_speed(tmp_path):
    assert from_text(tmp_path, "t,Engine[rpm],Dyno[kph]\n0,800,0\n1,900,36\n").speed == approx([0, 10])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,Throttle\n0,0\n1,1\n", "route.csv:1: has no column named speed"),
        ("time,speed\n0,0\n1,120\n", r"route.csv:3: speed is 120; that is hardly m/s"),
        ("time,speed (m/s)\n0,0\n1,-2\n", "route.csv:3: .* only drives forwards"),
        ("time,speed (m/s),grade\n0,0,0\n1,2,6\n", "route.csv:3: grade is 6; that is hardly rad"),
        ("time,speed (m/s),grde\n0,0,0\n1,2,0\n", "did you mean grade"),
        ("time,speed (m/s),gear\n0,0,1.5\n1,2,1\n", "route.csv:2: gear is 1.5; a gear is a whole number"),
        ("time,speed (m/s)\n0,0\n", "needs two or more times"),
    ],
)
def test_a_doubtful_file_is_refused_at_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean wltc"):
        read_cycle("wltp")
