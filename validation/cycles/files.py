"""A cycle from a user's file of speeds, with an optional grade and gear."""

from pathlib import Path

import numpy as np

from halfshaft.model.base.errors import InputError, Place, closest, located, notices
from halfshaft.model.base.tables.headings import Heading
from halfshaft.model.base.tables.units import same_unit
from halfshaft.validation.cycles.cycle import Cycle
from halfshaft.validation.logs.log import Log, Series
from halfshaft.validation.logs.reading import read_log

# A recording of a cycle holds both a TargetSpeed and a Speed.
_SPEED = ("TargetSpeed", "speed", "vehicle speed", "velocity", "v")
_GRADE = ("grade", "slope", "gradient", "road grade")
_GEAR = ("gear", "GearRequest")
_RECORDED = "SolverRounds"  # only a file that simulate wrote has it

_CREEP = 0.3  # m/s below 0 that a sensor may read at rest
_FASTEST_PLAIN = 70  # m/s; with no unit, more than this is likely km/h
_STEEPEST_PLAIN = 0.5  # rad; and more than this a percentage
_LONGEST = 10 * 86_400  # s


def cycle_from(path: Path) -> Cycle:
    log = read_log(path)
    speed, grade, gear = (log.find(*names) for names in (_SPEED, _GRADE, _GEAR))
    if (speed := speed or _only_road_speed(log)) is None:
        found = ", ".join(heading.written for heading in log.headings[:20]) or "nothing else"
        cause = f"has no column named speed; beside the time it has {found}. Name one such as speed (km/h)"
        raise InputError(Place(log.file, log.header_line), cause)
    if not 0 < log.times[-1] <= _LONGEST:
        cause = f"lasts {log.times[-1]:g} s; a cycle needs two or more times in seconds, within 10 days"
        raise InputError(Place(log.file), cause)
    is_recording = log.find(_RECORDED) is not None
    if not is_recording:
        _remark_on_others(log, [speed, grade, gear])
    return Cycle(
        path.stem,
        log.times,
        _on_every_row(log, _speeds(log, speed, is_recording)),
        None if grade is None else _on_every_row(log, _grades(log, grade, is_recording)),
        None if is_recording or gear is None else _gears(log, gear),
        note=f"Speeds from {path.name}",
    )


def _only_road_speed(log: Log) -> Heading | None:
    """A logger names it as it likes, but its unit tells it from a shaft's speed."""
    found = [h for h in log.headings if any(same_unit(h.unit or "", unit) for unit in ("km/h", "mph", "m/s"))]
    if len(found) != 1:
        return None
    notices.warning(located(log.place(found[0]), "is taken as the speed to follow"))
    return found[0]


def _speeds(log: Log, heading: Heading, is_recording: bool) -> Series:
    series = log.series(heading, "m/s")
    log.refuse(heading, series, series.values < -_CREEP, "the driver only drives forwards")
    if heading.unit is None and not is_recording:
        advice = f"name the column {heading.name} (km/h), (mph) or (m/s)"
        log.refuse(heading, series, series.values > _FASTEST_PLAIN, f"that is hardly m/s; {advice}")
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as m/s; {advice}"))
    return Series(series.times, np.maximum(series.values, 0))


def _grades(log: Log, heading: Heading, is_recording: bool) -> Series:
    series = log.series(heading, "rad")
    if heading.unit is None and series.values.any() and not is_recording:
        advice = f"name the column {heading.name} (%), (deg) or (rad)"
        log.refuse(heading, series, abs(series.values) > _STEEPEST_PLAIN, f"that is hardly rad; {advice}")
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as rad; {advice}"))
    log.refuse(heading, series, abs(series.values) > np.pi / 2, "no road is steeper than upright")
    return series


def _gears(log: Log, heading: Heading) -> np.ndarray:
    series = log.series(heading, "")
    wrong = (series.values < 0) | (series.values % 1 != 0)
    log.refuse(
        heading, series, wrong, "a gear is a whole number, and 0 is neutral; the driver never reverses"
    )
    rows = np.searchsorted(series.times, log.times, "right") - 1
    return np.where(rows < 0, -1, series.values[rows])


def _on_every_row(log: Log, series: Series) -> np.ndarray:
    if series.times.size == log.times.size:
        return series.values
    return np.asarray(np.interp(log.times, series.times, series.values))


def _remark_on_others(log: Log, used: list[Heading | None]) -> None:
    others = [heading for heading in log.headings if heading not in used]
    missing = [names[0] for names, found in zip((_GRADE, _GEAR), used[1:], strict=True) if found is None]
    for heading in others:
        if meant := closest(heading.name, missing, 0.75):
            raise InputError(log.place(heading), f"is no column of a cycle; did you mean {meant}?")
    if others:
        names = ", ".join(heading.written for heading in others[:12]) + ", ..." * (len(others) > 12)
        remark = f"a cycle takes speed, grade and gear; left out: {names}"
        notices.warning(located(Place(log.file, log.header_line), remark))
