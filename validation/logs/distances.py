"""A log that goes by distance: finds that column, and reads it as metres from the start."""

import re
from collections.abc import Sequence

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import Values, is_kind
from halfshaft.validation.logs.choices import DISTANCE, option
from halfshaft.validation.logs.log import Lines, Series, in_unit

ONLY_CYCLES = "only --cycle follows a route by distance"
_NAMES = re.compile(
    "(cum|total|route|track|lap)?(ulative)?(dist|odo|strecke|weg|chainage|station|kilomet|mile)"
)
_SHORT_NAMES = ("s", "x", "d", "pos", "position", "place", "from", "start")  # only with a unit of length
_UNITS_AS_NAMES = {"m": "m", "km": "km", "mi": "mi", "miles": "mi", "kilometres": "km", "kilometers": "km"}


def distances_among(headings: Sequence[Heading]) -> list[Heading]:
    def is_one(heading: Heading) -> bool:
        name = folded(heading.name)
        if heading.unit:
            return bool(_NAMES.match(name) or name in _SHORT_NAMES) and is_kind(heading.unit, "m")
        return bool(_NAMES.match(name)) or name in _UNITS_AS_NAMES

    return list(filter(is_one, headings))


def unit_of(heading: Heading) -> str | None:
    return heading.unit or _UNITS_AS_NAMES.get(folded(heading.name))


def route_places(marks: Values, lines: Lines, heading: Heading, file: str, header_line: int | None) -> Values:
    """Metres from the first row."""
    written, place = Series(marks, marks, lines), Place(file, header_line, key=heading.label)
    if (missing := ~np.isfinite(marks)).any():
        raise InputError(
            written.place(file, heading.label, int(missing.argmax())), "is empty; every row needs a distance"
        )
    if (falls := np.flatnonzero(marks[1:] < marks[:-1]) + 1).size:
        cause = f"is {marks[falls[0]]:.15g}; distances count from the start, so they must not fall"
        raise InputError(written.place(file, heading.label, int(falls[0])), cause)
    if (unit := unit_of(heading)) is None:
        advice = f"state m, km or mi, as in {option(DISTANCE, f'{heading.written} [km]')}"
        notices.warning(located(place, f"has no unit, so it is taken as m; {advice}"))
    if marks[0]:
        notices.warning(
            located(place, f"starts at {marks[0]:.15g} {unit or 'm'}, which is the route's start")
        )
    return np.asarray(in_unit(marks - marks[0], unit or "m", "m", place).round(6))
