"""Reads a curve, such as an engine's full load, from two columns of a CSV file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.files import read_bytes
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.table import read_table
from halfshaft.model.base.tables.units import UnitError, Values, converted, is_kind
from halfshaft.model.description.readers.maps.sheet import SPEED, TORQUE, numbers_in, unit_of
from halfshaft.model.language.parameters import Table, shown

_BRAKING = "drag|motoring|fric|braking|schlepp|regen|recup|generat|min(imum)?torque"
#: How a sheet heads these curves. Those that brake are given with either sign.
_NAMES = {
    "torqueCurve": "full|max|wot|peak|drive|voll",
    **dict.fromkeys(("engineBrakingCurve", "regenCurve", "frictionCurve"), _BRAKING),
}
_POWER = re.compile(r"power|leistung|(?<![a-z])([bw]?hp|ps)(?![a-z])", re.IGNORECASE)
_PRESSURE_UNITS = {unit.lower(): unit for unit in ("Pa", "hPa", "kPa", "MPa", "bar", "psi")}
_PRESSURE_UNIT = re.compile(rf"(?<![a-z])({'|'.join(_PRESSURE_UNITS)})[ag]?(?![a-z])", re.IGNORECASE)
_ABSOLUTE = re.compile(r"(?<![a-z])((bar|psi|[kM]pa)(a|\(a\))|abs(olute?)?)(?![a-z])", re.IGNORECASE)
_AIR = 101_325  # Pa
# Degrees before dead centre run backwards, and stay an unknown unit.
_CRANK_DEGREES = re.compile(r"^(?!.*btdc).*((°|deg|grad)[ _.]?(ca|kw|crank|atdc)|\bcad\b)", re.IGNORECASE)


def read_curve(path: Path, parameter: Table) -> list[list[float]]:
    file, key = str(path), parameter.key
    table = read_table(read_bytes(path), file)
    if table is None or len(table.headings) < 2 or not len(table.lines):
        raise InputError(Place(file), f"has no table of two columns or more; {key} is {parameter.accepts()}")
    place = Place(file, table.layout.header_line)
    x, y = _chosen(table.headings, parameter, place)
    if others := [heading.written for heading in table.headings if heading not in (x, y)]:
        notices.warning(located(place, f"{key} is taken from {y.written}; left out: {', '.join(others)}"))
    points = numbers_in(table, [x, y], axes=1)
    filled = ~np.isnan(points[:, 1])
    xs = _converted(points[filled, 0], _in_degrees(x), parameter.units[0], place)
    if _is_power(y, parameter) and (xs > 0).all():
        ys = _converted(points[filled, 1], y, "W", place) / converted(xs, "rpm", "rad/s")
    else:
        ys = _converted(points[filled, 1], _with_pressure_unit(y, parameter), parameter.units[1], place)
    if parameter.units[1] == "Pa" and _ABSOLUTE.search(f"{y.written} {y.unit}"):
        ys = ys - _AIR
    if _NAMES.get(key) == _BRAKING and (ys <= 0).all():
        ys = abs(ys)
    order = np.argsort(xs, kind="stable")
    rows = [[float(f"{number:.7g}") for number in row] for row in zip(xs[order], ys[order], strict=True)]
    for index, (row, line) in enumerate(zip(rows, table.lines[filled][order], strict=True)):
        for number, heading, accepted in zip(row, (x, y), parameter.ranges, strict=True):
            if number not in accepted:
                raise InputError(
                    Place(file, int(line), key=heading.label),
                    f"is {number:g}; in {key} it must be {accepted}",
                )
        if index and row[0] == rows[index - 1][0]:
            raise InputError(
                Place(file, int(line), key=x.label), f"is {row[0]:g} a second time; keep one row"
            )
    return rows


def _chosen(headings: Sequence[Heading], parameter: Table, place: Place) -> tuple[Heading, Heading]:
    """The first column is x, unless another is the speed. Of several for y, the name must tell."""
    key, unit = parameter.key, parameter.units[1]
    speeds = [h for h in headings if parameter.units[0] == "rpm" and SPEED.search(f"{h.written} {h.unit}")]
    # A rolling road's sheet has the car's speed too.
    speeds.sort(key=lambda h: (not is_kind(unit_of(h), "rpm"), not re.search("eng|mot", folded(h.name))))
    x = speeds[0] if speeds else headings[0]
    others = [h for h in headings if h != x]
    if key == "torqueCurve":
        others = [h for h in others if not re.search(_BRAKING, folded(h.name))]
    fitting = [h for h in others if is_kind(unit_of(h) or unit, unit) and not _is_power(h, parameter)]
    fitting = fitting or [h for h in others if _is_power(h, parameter)] or others
    named = [
        h for h in fitting if re.search(_NAMES.get(key, folded(key.removesuffix("Curve"))), folded(h.name))
    ]
    if key == "torqueCurve":
        named = named or [h for h in fitting if TORQUE.search(f"{h.written} {h.unit}")]
    elif len(headings) > 2 or any(re.search(_NAMES["torqueCurve"], folded(h.name)) for h in fitting):
        fitting = []  # what is left over is no drag just because it is a torque
    if len(found := named or fitting) != 1:
        names = shown([heading.written for heading in headings])
        raise InputError(place, f"has the columns {names}; keep two, so that it is clear which is {key}")
    if _is_power(found[0], parameter) and not unit_of(found[0]):
        raise InputError(place, f"has {found[0].written} with no unit; state one, such as [kW] or [hp]")
    return x, found[0]


def _in_degrees(heading: Heading) -> Heading:
    """Indicating systems write °CA, CAD or deg aTDC, or °KW in German."""
    return replace(heading, unit="deg") if _CRANK_DEGREES.search(heading.written) else heading


def _with_pressure_unit(heading: Heading, parameter: Table) -> Heading:
    """A trace is often headed p_bar, or by its unit alone."""
    stated = _PRESSURE_UNIT.search(heading.written)
    return (
        replace(heading, unit=_PRESSURE_UNITS[stated[1].lower()])
        if stated and parameter.units[1] == "Pa"
        else heading
    )


def _is_power(heading: Heading, parameter: Table) -> bool:
    unit = unit_of(heading)
    is_named = not unit and _POWER.search(heading.name) and not TORQUE.search(heading.name)
    return parameter.units == ("rpm", "N.m") and bool(is_named or is_kind(unit, "W"))


def _converted(values: Values, heading: Heading, unit: str, place: Place) -> Values:
    try:
        return converted(values, unit_of(heading) or unit, unit)
    except UnitError as error:
        raise InputError(Place(place.file, place.line, key=heading.label), str(error)) from None
