"""The user's say in which column is which."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.tables.headings import Heading, folded, heading_of

#: For each quantity, such as time, speed or an input: a column's name, with a unit if need be. None is no column.
Choices = Mapping[str, str | None]
TIME, DISTANCE = "time", "distance"
_MOST_LISTED = 40


def checked(choices: Choices | None) -> dict[str, str | None]:
    if choices is not None and not isinstance(choices, Mapping):
        raise InputError(Place(key="columns"), 'must be a mapping, such as {"speed": "Speed (OBD)"}')
    found: dict[str, str | None] = {}
    for name, column in (choices or {}).items():
        place, is_time = Place("--column", key=str(name)), folded(str(name)) == TIME
        if not isinstance(name, str) or not isinstance(column, str | None) or (is_time and not column):
            raise InputError(place, "must be given a column's name")
        if folded(name) in map(folded, found):
            raise InputError(place, "is given twice; keep one")
        found[TIME if is_time else name] = column or None
    return found


def named(headings: Sequence[Heading], name: str) -> list[Heading]:
    """The columns that come closest to having this name: as written, without their unit, or without any bracket."""
    return _called(headings, name) or [
        h for h in headings if folded(re.split(r"[(\[*]", h.name)[0]) == folded(name)
    ]


def _called(headings: Sequence[Heading], name: str) -> list[Heading]:
    return (
        [h for h in headings if h.written == name]
        or [h for h in headings if folded(h.written) == folded(name)]
        or [h for h in headings if folded(h.name) == folded(name)]
    )


def meant_by(headings: Sequence[Heading], text: str) -> list[Heading]:
    """A unit in brackets after the name takes the place of the file's."""
    stated = heading_of(0, text)
    if stated.unit is None or stated.ends_in_unit:
        return named(headings, text)
    return _called(headings, text) or [replace(h, unit=stated.unit) for h in named(headings, stated.name)]


def chosen(headings: Sequence[Heading], quantity: str, text: str, place: Place) -> Heading:
    found = meant_by(headings, text)
    if len(found) != 1:
        cause = f"has {len(found) or 'no'} column{'s' * bool(found)} named {text}"
        raise InputError(place, f"{cause}; {offer(quantity, found or headings)}")
    return found[0]


def offer(quantity: str, headings: Sequence[Heading]) -> str:
    """The end of a message: options that can be pasted into a shell."""
    options = [option(quantity, heading.written or heading.label) for heading in headings[:_MOST_LISTED]]
    more = [f"and {len(headings) - _MOST_LISTED} more"] * (len(headings) > _MOST_LISTED)
    return "\n  ".join(["choose with one of:", *options, *more])


def option(quantity: str, column: str = "") -> str:
    quote = "'" if re.search(r'["$`!]|\\(\\|$)', column) else '"'
    return f"--column {quote}{quantity}={column}{quote}"
