"""The columns that cycles and routes share: the speed, and the grade or the elevation."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from halfshaft.model.base.errors import InputError, Place, closest, located, notices
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import SLOPE, Values, is_kind, same_unit
from halfshaft.validation.cycles.hills import Hills, slopes_of
from halfshaft.validation.logs.choices import offer, option
from halfshaft.validation.logs.log import Log, Series

# A recording of a cycle holds both a TargetSpeed and a Speed.
SPEED = ("TargetSpeed", "speed", "vehicle speed", "velocity", "v")
_GRADE = ("grade", "slope", "gradient", "road grade", "road slope", "road gradient", "grad", "Steigung")
RECORDED = "SolverRounds"  # only a file that simulate wrote has it
_NO_ROAD_SPEED = re.compile("wind|air|fan|limit|max|min|av(era)?g|mean|vert|err|accura|diff|cruise|lateral")
_LIKE_GRADE = re.compile("(?<!centi)grade|slope|gradient|inclin|steigung")
_ELEVATION = re.compile(
    "elevation|altitude|^(gps|gnss)?(elev|alt|height|höhe|hoehe)(m|meters|metres|ft|feet)?$"
)
_NO_TYPOS = ("year", "rear", "step")

_LEVEL = 1  # m or ft by which an elevation may vary on a level road
_CREEP = 0.3  # m/s below 0 that a sensor may read at rest
_FASTEST_PLAIN = 70  # m/s; with no unit, more than this is likely km/h
_STEEPEST_PLAIN = 0.5  # rad; and more than this a percentage
_STEEPEST_RISE = 0.7  # m in a metre of road: 45°
LONGEST = 10 * 86_400  # s


def road_speed(log: Log) -> Heading:
    """A logger names it as it likes, but its unit tells it from a shaft's speed."""
    turning = [h for h in log.headings if same_unit(h.unit or "", "rpm") and not log.is_chosen(h.name)]
    if found := replace(log, headings=[h for h in log.headings if h not in turning]).find(*SPEED):
        return found
    place = Place(log.file, log.header_line)
    in_units = [h for h in log.headings if h.unit and _is_speed(h.unit)]
    likely = [h for h in in_units if not _NO_ROAD_SPEED.search(folded(h.name))]
    if not likely:
        raise InputError(
            place, f"has no column named speed; add one, or {offer('speed', in_units or log.headings)}"
        )
    found = log.only("speed", likely)
    notices.warning(located(log.place(found), "is taken as the speed to follow"))
    return found


def _is_speed(unit: str) -> bool:
    return any(same_unit(unit, usual) for usual in ("km/h", "mph", "m/s")) or is_kind(unit, "m/s")


def road_grade(log: Log) -> Heading | None:
    """Hills are never left out unasked: a column that may describe them is used, or refused."""
    grade = log.find(*_GRADE)
    if log.is_chosen("grade") or log.find(RECORDED):
        return grade
    if grade is None and (alike := [h for h in log.headings if _LIKE_GRADE.search(folded(h.name))]):
        cause = f"may be the road's grade; {offer('grade', alike)}\n  {option('grade')} for a level road"
        raise InputError(log.place(alike[0]), cause)
    return grade


def road_elevation(log: Log, grade: Heading | None) -> Heading | None:
    """The column to take the hills from, if that is not `grade`."""
    if log.is_chosen("elevation"):
        return log.find("elevation")
    if (
        log.is_chosen("grade")
        or log.find(RECORDED)
        or (grade and np.nan_to_num(log.read(grade).values).any())
    ):
        return None
    for heading in log.headings:
        if _ELEVATION.search(name := folded(heading.name)) and not re.search("accura|err|gain|diff", name):
            values = log.read(heading).values
            if np.nanmax(values, initial=-np.inf) - np.nanmin(values, initial=np.inf) > _LEVEL:
                return heading
    return None


def heights(log: Log, heading: Heading) -> Series:
    if heading.unit is None:
        advice = f"state m or ft, as in {option('elevation', f'{heading.written} [ft]')}"
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as m; {advice}"))
    return log.series(heading, "m", tell_gaps=False)


def hills_from(log: Log, heading: Heading, series: Series, places: Values) -> Hills:
    """`places` has the distance along the road of each of the heights."""
    starts, slopes, width = slopes_of(places, series.values)
    level = f"{option('elevation')} drives it as a level road"
    if (steep := np.flatnonzero(np.abs(slopes) > _STEEPEST_RISE)).size:
        row = min(int(np.searchsorted(places, starts[steep[0]] - 1e-3)), len(places) - 1)
        cause = f"changes by {slopes[steep[0]]:.2g} m in each metre of road after this row; check it and the units. {level}"
        raise InputError(series.place(log.file, heading.label, row), cause)
    averaged = f", averaged over {width:g} m since it is noisy" * bool(width)
    notices.warning(located(log.place(heading), f"gives the road's grade{averaged}; {level}"))
    return Hills(starts, np.arcsin(slopes))


def speeds(log: Log, heading: Heading, is_recording: bool = False) -> Series:
    series = log.series(heading, "m/s", tell_gaps=False)
    log.refuse(heading, series, series.values < -_CREEP, "the driver only drives forwards")
    if heading.unit is None and not is_recording:
        advice = f"state km/h, mph or m/s, as in {option('speed', f'{heading.written} [km/h]')}"
        log.refuse(heading, series, series.values > _FASTEST_PLAIN, f"that is hardly m/s; {advice}")
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as m/s; {advice}"))
    return replace(series, values=np.maximum(series.values, 0))


def grades(log: Log, heading: Heading, is_recording: bool = False) -> Series:
    if heading.unit and same_unit(heading.unit, ""):
        heading = replace(heading, unit=SLOPE)
    series = log.series(heading, "rad", tell_gaps=False)
    if heading.unit is None and series.values.any() and not is_recording:
        advice = f"state %, deg or rad, as in {option('grade', f'{heading.written} [%]')}"
        log.refuse(heading, series, abs(series.values) > _STEEPEST_PLAIN, f"that is hardly rad; {advice}")
        notices.warning(located(log.place(heading), f"has no unit, so it is taken as rad; {advice}"))
    log.refuse(heading, series, abs(series.values) > np.pi / 2, "no road is steeper than upright")
    return series


def remark_on_others(log: Log, kind: str, used: Mapping[str, Heading | None]) -> None:
    """`used` has each quantity that a cycle or a route takes, with its column."""
    taken = [each.index for each in used.values() if each]
    others = [heading for heading in log.headings if heading.index not in taken]
    missing = [
        name for name, found in used.items() if not (found or log.is_chosen(name) or name == "elevation")
    ]
    for heading in others:
        if (meant := closest(heading.name, missing, 0.75)) and folded(heading.name) not in _NO_TYPOS:
            advice = f"Give {option(meant, heading.written)} if so, and {option(meant)} if not"
            raise InputError(log.place(heading), f"is no column of a {kind}; did you mean {meant}? {advice}")
    if others:
        names = ", ".join(heading.written or heading.label for heading in others[:12]) + ", ..." * (
            len(others) > 12
        )
        *first, last = used
        remark = f"a {kind} takes {', '.join(first)} and {last}; left out: {names}"
        notices.warning(located(Place(log.file, log.header_line), remark))
