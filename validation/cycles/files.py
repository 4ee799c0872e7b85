"""A cycle from a user's file of speeds, with an optional grade and gear."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from halfshaft.model.base.errors import InputError, Place, closest, located, notices
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import SLOPE, Values, is_kind, same_unit
from halfshaft.validation.cycles.cycle import Cycle
from halfshaft.validation.logs.choices import Choices, offer, option
from halfshaft.validation.logs.log import Log, Series
from halfshaft.validation.logs.reading import read_log

# A recording of a cycle holds both a TargetSpeed and a Speed.
_SPEED = ("TargetSpeed", "speed", "vehicle speed", "velocity", "v")
_GRADE = ("grade", "slope", "gradient", "road grade", "road slope", "road gradient", "grad", "Steigung")
_GEAR = ("gear", "GearRequest")
_RECORDED = "SolverRounds"  # only a file that simulate wrote has it
_NO_ROAD_SPEED = re.compile("wind|air|fan|limit|max|min|av(era)?g|mean|vert|err|accura|diff|cruise|lateral")
_LIKE_GRADE = re.compile("(?<!centi)grade|slope|gradient|inclin|steigung")
_ELEVATION = re.compile(
    "elevation|altitude|^(gps|gnss)?(elev|alt|height|höhe|hoehe)(m|meters|metres|ft|feet)?$"
)

_PARKED = 180  # s: a longer gap is no wait at a light, and no tunnel
_AT_REST = 1.5  # m/s: a logger may stop or start while the car still rolls
_LEVEL = 1  # m or ft by which an elevation may vary on a level road
_CREEP = 0.3  # m/s below 0 that a sensor may read at rest
_FASTEST_PLAIN = 70  # m/s; with no unit, more than this is likely km/h
_STEEPEST_PLAIN = 0.5  # rad; and more than this a percentage
_LONGEST = 10 * 86_400  # s


def cycle_from(path: Path, columns: Choices | None = None) -> Cycle:
    log = read_log(path, columns)
    log.check_choices(["speed", "grade", "gear", "elevation"])
    is_recording = log.find(_RECORDED) is not None
    speed, grade, gear = _road_speed(log), road_grade(log), None if is_recording else log.find(*_GEAR)
    if not is_recording:
        _remark_on_others(log, [speed, grade, gear])
    speeds = _speeds(log, speed, is_recording)
    grades = None if grade is None else _grades(log, grade, is_recording)
    gears = None if gear is None else _gears(log, gear, speeds)
    times = _rows(speeds, [each for each in (grades, gears) if each is not None])
    driven = _without_parking(log, speed, speeds, times)
    if not 0 < driven[-1] <= _LONGEST:
        cause = f"lasts {driven[-1]:g} s; a cycle needs two or more times in seconds, within 10 days"
        raise InputError(Place(log.file), cause)
    return Cycle(
        path.stem,
        driven,
        _at(times, speeds),
        None if grades is None else _at(times, grades),
        None
        if gears is None
        else np.append(gears.values, -1)[np.searchsorted(gears.times, times, "right") - 1],
        note=f"Speeds from {path.name}",
    )


def _road_speed(log: Log) -> Heading:
    """A logger names it as it likes, but its unit tells it from a shaft's speed."""
    turning = [h for h in log.headings if same_unit(h.unit or "", "rpm") and not log.is_chosen(h.name)]
    if found := replace(log, headings=[h for h in log.headings if h not in turning]).find(*_SPEED):
        return found
    place = Place(log.file, log.header_line)
    speeds = [h for h in log.headings if h.unit and _is_speed(h.unit)]
    likely = [h for h in speeds if not _NO_ROAD_SPEED.search(folded(h.name))]
    if not likely:
        raise InputError(
            place, f"has no column named speed; add one, or {offer('speed', speeds or log.headings)}"
        )
    found = log.only("speed", likely)
    notices.warning(located(log.place(found), "is taken as the speed to follow"))
    return found


def _is_speed(unit: str) -> bool:
    return any(same_unit(unit, usual) for usual in ("km/h", "mph", "m/s")) or is_kind(unit, "m/s")


def road_grade(log: Log) -> Heading | None:
    """Hills are never left out unasked: a column that may describe them is used, or refused."""
    grade = log.find(*_GRADE)
    if log.is_chosen("grade") or log.find(_RECORDED):
        return grade
    if grade is None and (alike := [h for h in log.headings if _LIKE_GRADE.search(folded(h.name))]):
        cause = f"may be the road's grade; {offer('grade', alike)}\n  {option('grade')} for a level road"
        raise InputError(log.place(alike[0]), cause)
    is_declined = log.is_chosen("elevation") and not log.find("elevation")
    if is_declined or (grade and np.nan_to_num(log.read(grade).values).any()):
        return grade
    for heading in log.headings:
        if _ELEVATION.search(folded(heading.name)):
            heights = log.read(heading).values
            if np.nanmax(heights, initial=-np.inf) - np.nanmin(heights, initial=np.inf) > _LEVEL:
                advice = f"add a column grade, or give {option('elevation')} to drive it as a level road"
                raise InputError(log.place(heading), f"varies, and an elevation cannot be followed; {advice}")
    return grade


def _speeds(log: Log, heading: Heading, is_recording: bool) -> Series:
    series = log.series(heading, "m/s", tell_gaps=False)
    log.refuse(heading, series, series.values < -_CREEP, "the driver only drives forwards")
    if heading.unit is None and not is_recording:
        advice = f"state km/h, mph or m/s, as in {option('speed', f'{heading.written} [km/h]')}"
        log.refuse(heading, series, series.values > _FASTEST_PLAIN, f"that is hardly m/s; {advice}")
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as m/s; {advice}"))
    return replace(series, values=np.maximum(series.values, 0))


def _grades(log: Log, heading: Heading, is_recording: bool) -> Series:
    if heading.unit and same_unit(heading.unit, ""):
        heading = replace(heading, unit=SLOPE)
    series = log.series(heading, "rad", tell_gaps=False)
    if heading.unit is None and series.values.any() and not is_recording:
        advice = f"state %, deg or rad, as in {option('grade', f'{heading.written} [%]')}"
        log.refuse(heading, series, abs(series.values) > _STEEPEST_PLAIN, f"that is hardly rad; {advice}")
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as rad; {advice}"))
    log.refuse(heading, series, abs(series.values) > np.pi / 2, "no road is steeper than upright")
    return series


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


def _remark_on_others(log: Log, used: list[Heading | None]) -> None:
    others = [
        heading for heading in log.headings if heading.index not in [each.index for each in used if each]
    ]
    missing = [
        name
        for name, found in zip(("grade", "gear"), used[1:], strict=True)
        if not (found or log.is_chosen(name))
    ]
    for heading in others:
        if (meant := closest(heading.name, missing, 0.75)) and folded(heading.name) not in ("year", "rear"):
            advice = f"Give {option(meant, heading.written)} if so, and {option(meant)} if not"
            raise InputError(log.place(heading), f"is no column of a cycle; did you mean {meant}? {advice}")
    if others:
        names = ", ".join(heading.written for heading in others[:12]) + ", ..." * (len(others) > 12)
        remark = f"a cycle takes speed, grade and gear; left out: {names}"
        notices.warning(located(Place(log.file, log.header_line), remark))
