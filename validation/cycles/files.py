"""A cycle from a user's file of speeds, with an optional grade or elevation, and gear."""

from pathlib import Path

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.tables.headings import Heading
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.cycles import columns
from halfshaft.validation.cycles.cycle import Cycle
from halfshaft.validation.cycles.hills import travelled
from halfshaft.validation.cycles.route import Trip
from halfshaft.validation.cycles.route_files import route_from
from halfshaft.validation.logs.choices import Choices, option
from halfshaft.validation.logs.log import Log, Series
from halfshaft.validation.logs.reading import read_log

_GEAR = ("gear", "GearRequest")
_PARKED = 180  # s: a longer gap is no wait at a light, and no tunnel
_AT_REST = 1.5  # m/s: a logger may stop or start while the car still rolls


def cycle_from(path: Path, chosen: Choices | None = None) -> Trip:
    """A route, if the file goes by distance."""
    log = read_log(path, chosen, or_route=True)
    if log.by_distance:
        return route_from(log, path.stem, f"Route from {path.name}")
    log.check_choices(["speed", "grade", "gear", "elevation"])
    is_recording = log.find(columns.RECORDED) is not None
    speed, grade = columns.road_speed(log), columns.road_grade(log)
    elevation, gear = columns.road_elevation(log, grade), None if is_recording else log.find(*_GEAR)
    if not is_recording:
        columns.remark_on_others(
            log, "cycle", {"speed": speed, "grade": grade, "elevation": elevation, "gear": gear}
        )
    speeds = columns.speeds(log, speed, is_recording)
    grades = None if grade is None or elevation else columns.grades(log, grade, is_recording)
    gears = None if gear is None else _gears(log, gear, speeds)
    times = _rows(speeds, [each for each in (grades, gears) if each is not None])
    driven = _without_parking(log, speed, speeds, times)
    if not 0 < driven[-1] <= columns.LONGEST:
        cause = f"lasts {driven[-1]:g} s; a cycle needs two or more times in seconds, within 10 days"
        raise InputError(Place(log.file), cause)
    hills = None
    if elevation:
        heights = columns.heights(log, elevation)
        places = travelled(driven, _at(times, speeds), np.interp(heights.times, times, driven))
        hills = columns.hills_from(log, elevation, heights, places)
    return Cycle(
        path.stem,
        driven,
        _at(times, speeds),
        None if grades is None else _at(times, grades),
        None
        if gears is None
        else np.append(gears.values, -1)[np.searchsorted(gears.times, times, "right") - 1],
        hills=hills,
        note=f"Speeds from {path.name}",
    )


def _gears(log: Log, heading: Heading, speeds: Series) -> Series:
    series = log.series(heading, "", tell_gaps=False)
    advice = f"{option('gear')} leaves the gears to the driver"
    wrong = (series.values < 0) | (series.values % 1 != 0)
    rule = "a gear is a whole number, and 0 is neutral; the driver never reverses"
    log.refuse(heading, series, wrong, f"{rule}. {advice}")
    if not series.values.any() and speeds.values.max() > speeds.values[0] + _AT_REST:
        raise InputError(log.place(heading), f"is 0 throughout, and no car gains speed in neutral; {advice}")
    return series


def _rows(speeds: Series, others: list[Series]) -> Values:
    """The speed's times, and those of the other columns between its first and its last."""
    times = speeds.times
    for other in others:
        within = other.times[(other.times > times[0]) & (other.times < times[-1])]
        times = np.sort(np.append(times, within[~np.isin(within, times)]))
    return times


def _at(times: Values, series: Series) -> Values:
    """Where a time is repeated for a jump, the first of its rows has the value before the jump."""
    if np.array_equal(series.times, times):
        return series.values
    values = np.interp(times, series.times, series.values)
    before = (np.diff(times, append=np.inf) == 0) & np.isin(times, series.times)
    values[before] = series.values[np.searchsorted(series.times, times[before])]
    return np.asarray(values)


def _without_parking(log: Log, heading: Heading, speeds: Series, times: Values) -> Values:
    """The cycle's own times. A logger is silent while the car is parked, and that is no time spent idling."""
    gaps = speeds.gaps()
    before, after = speeds.values[gaps], speeds.values[gaps + 1]
    starts, ends = speeds.times[gaps], speeds.times[gaps + 1]
    is_parked = (ends - starts > _PARKED) & (np.maximum(before, after) < _AT_REST)
    if (is_lost := (ends - starts > _PARKED) & ~is_parked & (before != after)).any():
        cause = f"has a gap of {(ends - starts)[is_lost][0]:g} s after this row, with the car moving"
        place = speeds.place(log.file, heading.label, int(gaps[is_lost][0]))
        raise InputError(place, f"{cause}; split the file there, or add rows that say how it was driven")
    log.tell_gaps(heading, speeds, gaps[~is_parked], "the speed is taken as linear across that time")
    log.tell_gaps(heading, speeds, gaps[is_parked], "the car is taken as parked, and that time is left out")
    driven = times - times[0]
    for start, end in zip(starts[is_parked], ends[is_parked], strict=True):
        driven -= np.clip((times - start) / (end - start), 0, 1) * (end - start - 1)  # a second is kept
    return np.asarray(driven.round(9))
