"""MDF files: value tables, masters that are not time, and channels in several groups."""

import numpy as np
import pytest
from pytest import approx

from halfshaft import InputError
from halfshaft.validation.cycles.files import cycle_from
from halfshaft.validation.logs.reading import read_log
from tests.support import shared

asammdf = pytest.importorskip("asammdf")


def fault(name):
    return shared("faults", "files", name)


def column(path, name, unit=""):
    log = read_log(path)
    return log.series(log.find(name), unit)


def saved(folder, *groups, version="4.10"):
    with asammdf.MDF(version=version) as mdf:
        for signal in groups:
            mdf.append(signal)
        return mdf.save(folder / "log.mf4")


@pytest.mark.parametrize("version", ["3.30", "4.10"])
def test_channels_keep_their_units_and_times(tmp_path, version):
    words = {"val_0": 1, "text_0": "first", "val_1": 2, "text_1": "second"}
    path = saved(
        tmp_path,
        asammdf.Signal(np.array([36.0, 72, 0]), np.array([5.0, 6, 7]), name="v", unit="km/h"),
        asammdf.Signal(np.array([1, 2], "u1"), np.array([5.5, 8]), name="gear", conversion=words),
        version=version,
    )
    speed, gear = column(path, "v", "m/s"), column(path, "gear")
    assert (speed.times.tolist(), speed.values.tolist()) == ([0, 1, 2], approx([10, 20, 0]))
    assert (gear.times.tolist(), gear.values.tolist()) == ([0.5, 3], [1, 2])


def test_a_word_stands_for_its_number_on_the_channel_s_scale():
    brake = column(fault("brake_worded.mf4"), "Brake")
    assert len(brake.times) == 100
    assert brake.values == approx(0.8 * (brake.times > 7.95))
    assert not column(fault("released.mf4"), "Brake").values.any()
    gears = cycle_from(fault("gear_neutral.mf4")).gear
    assert gears[np.diff(gears, prepend=-1) != 0].tolist() == [0, 1, 2, 0]


def test_a_word_for_no_value_and_an_invalid_sample_are_left_out_with_a_notice(tmp_path, caplog):
    table = {
        "val_0": 255,
        "text_0": "SNA",
        "val_1": 0,
        "text_1": "No_Error",
        "default_addr": {"a": 0.4, "b": 0},
    }
    pedal = asammdf.Signal(
        np.array([0, 255, 100, 200], "u1"),
        np.arange(4.0),
        name="Throttle",
        unit="%",
        conversion=table,
        invalidation_bits=np.array([False, False, False, True]),
    )
    series = column(saved(tmp_path, pedal), "Throttle")
    assert (series.times.tolist(), series.values.tolist()) == ([0, 2], approx([0, 0.4]))
    assert "is empty, in 2 of 4 rows" in caplog.text


def test_a_group_that_is_not_used_decides_nothing(tmp_path):
    assert cycle_from(fault("angle_group.mf4")).seconds == 30
    path = saved(
        tmp_path,
        asammdf.Signal(np.array([0.0, 36]), np.array([100.0, 110]), name="speed", unit="km/h"),
        asammdf.Signal(np.array([12.0, 12]), np.array([0.0, 900]), name="supply", unit="V"),
    )
    assert cycle_from(path).time.tolist() == [0, 10]


def test_a_channel_by_crank_angle_is_not_played_by_time():
    with pytest.raises(InputError, match="p_cyl is recorded by angle, not by time"):
        column(fault("angle_group.mf4"), "p_cyl", "Pa")


def test_a_name_in_two_groups_is_chosen_by_its_group():
    path = fault("name_in_two_groups.mf4")
    with pytest.raises(InputError, match=r'--column "speed=speed \(group 2\)"'):
        cycle_from(path)
    assert [cycle_from(path, {"speed": f"speed (group {each})"}).seconds for each in (1, 2)] == [30, 60]
