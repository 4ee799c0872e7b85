"""A route from a user's file that goes by distance."""

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.cycles import columns
from halfshaft.validation.cycles.hills import Hills
from halfshaft.validation.cycles.route import Route, Stop
from halfshaft.validation.logs.choices import DISTANCE, option
from halfshaft.validation.logs.distances import unit_of
from halfshaft.validation.logs.log import Log, Series, in_unit

_LIMIT = ("speed limit", "limit", "max speed", "vmax", "posted speed", "Tempolimit", "Geschwindigkeit")
_STOP = (
    "stop",
    "stop time",
    "stop duration",
    "stops",
    "dwell",
    "dwell time",
    "wait",
    "wait time",
    "halt",
    "Haltezeit",
)
_LIKE_A_LIMIT = ("limit", "max", "posted")
_STANDING = 0.3  # m/s; a lower speed is a stop
_ONE_STOP = 1.0  # m; rows that are closer, as a logger's are while the car comes to rest, make one stop
_SHORTEST_PLAIN = 20  # s at its highest speed; with no unit, a shorter route is likely in km or miles


def route_from(log: Log, name: str, note: str) -> Route:
    log.check_choices(["speed", "grade", "elevation", "stop", DISTANCE])
    speed = log.find("speed") if log.is_chosen("speed") else log.find(*columns.SPEED) or log.find(*_LIMIT)
    speed = speed or columns.road_speed(log)
    grade, stop = columns.road_grade(log), log.find(*_STOP)
    elevation = columns.road_elevation(log, grade)
    columns.remark_on_others(
        log, "route", {"speed": speed, "grade": grade, "elevation": elevation, "stop": stop}
    )
    speeds, length = columns.speeds(log, speed), float(log.times[-1])
    moving = speeds.values >= _STANDING
    if not moving.any():
        raise InputError(
            log.place(speed), "is never above 1 km/h; give the speed for each stretch of the route"
        )
    stops = _stops(log, stop, speeds.times[~moving])
    # From a stop's row, the next speed holds. Of rows at one place, the last does.
    rows = np.flatnonzero(moving)
    limit = speeds.values[rows[np.minimum(np.searchsorted(rows, np.arange(len(moving))), len(rows) - 1)]]
    place = np.append(0, speeds.times[1:])
    kept = np.diff(place, append=length) > 0
    _check_length(log, place[kept], limit[kept], sum(each.seconds for each in stops))
    changes = np.diff(limit[kept], prepend=0) != 0
    hills = None
    if elevation:
        heights = columns.heights(log, elevation)
        hills = columns.hills_from(log, elevation, heights, heights.times)
    elif grade:
        hills = _hills(columns.grades(log, grade))
    is_limit = any(word in folded(speed.written) for word in _LIKE_A_LIMIT)
    at_rest = is_limit or any(each.place == 0 for each in stops)
    return Route(name, length, place[kept][changes], limit[kept][changes], stops, hills, at_rest, note)


def _stops(log: Log, heading: Heading | None, standing: Values) -> tuple[Stop, ...]:
    """Where the speed is 0, or a time to stand is given."""
    seconds = dict.fromkeys(standing.tolist(), 0.0)
    if heading:
        series = log.read(heading)
        log.refuse(heading, series, series.values < 0, "a stop cannot last less than no time")
        waits = in_unit(np.nan_to_num(series.values), heading.unit or "s", "s", log.place(heading))
        for place, wait in zip(series.times[waits > 0].tolist(), waits[waits > 0].tolist(), strict=True):
            seconds[place] = seconds.get(place, 0) + wait
    stops: list[Stop] = []
    for place, wait in sorted(seconds.items()):
        if stops and place - stops[-1].place < _ONE_STOP:  # the route's start and its end stay where they are
            earlier = stops.pop()
            place, wait = place if earlier.place else 0.0, wait + earlier.seconds
        stops.append(Stop(place, wait))
    return tuple(stops)


def _hills(grades: Series) -> Hills | None:
    return Hills(grades.times, grades.values) if grades.values.any() else None


def _check_length(log: Log, place: Values, limit: Values, standing: float) -> None:
    length = float(log.times[-1])
    if not length:
        raise InputError(Place(log.file), "has no length; a route needs two or more distances")
    if unit_of(log.clock) is None and length < _SHORTEST_PLAIN * limit.max():
        advice = f"state its unit, as in {option(DISTANCE, f'{log.clock.written} [km]')} or [m]"
        raise InputError(log.place(log.clock), f"ends at {length:g}, which is hardly m; {advice}")
    if (seconds := standing + (np.diff(place, append=length) / limit).sum()) > columns.LONGEST:
        raise InputError(Place(log.file), f"takes {seconds:.3g} s or more; a route must end within 10 days")
