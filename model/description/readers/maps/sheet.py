"""The numbers in a map's CSV file, and what its headings say of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.files import read_bytes
from halfshaft.model.base.tables.cells import CellError, numbers
from halfshaft.model.base.tables.headings import Heading
from halfshaft.model.base.tables.table import Table, read_table
from halfshaft.model.base.tables.units import UNIT, Values, is_kind, same_unit
from halfshaft.model.language.parameters import Grid, shown

SPEED = re.compile(r"rpm|speed|drehzahl|^n\b(?![.·*-]m| m\b)|rad[/_ ]?s|r/min|1/min", re.IGNORECASE)
TORQUE = re.compile(
    r"torque|trq|(?<![a-z])n[\s.·*_-]?m(?![a-z])|lbf?[\s.·*_-]?ft|ft[\s.·*_-]?lb", re.IGNORECASE
)
#: How the column of values may be headed, the likelier first.
_FUEL = (r"g[/_p]s|g[/_]h|flow|rate", "bsfc|kwh", "fuel")
POWER = r"p_?el|elec|p_?dc|batt|input.?power|loss"
_EFFICIENCY = ("(?<!co)eff(?!ective)|(?<![a-z])eta|wirkung", POWER)
#: What else a test bench records, and how it marks the whole among the parts.
_OTHER_FLOW = re.compile(
    "(?<![a-z])(air|luft|coolant|water|oil|exhaust|egr|urea|co2|nox|soot)", re.IGNORECASE
)
_WHOLE = re.compile("total|sum|system|overall|combined|gesamt|fuel|consum|verbrauch", re.IGNORECASE)
_VALUE_UNITS = ("kg/s", "m3/s", "kg/J", "W", "N.m", "%")
#: What maps have for their second axis in place of a torque.
_NO_TORQUE = re.compile(
    r"[bi]mep|\bbar\b|kpa|load|throttle|pedal|\btps|(^|\\)\s*(power|kw|hp|%)", re.IGNORECASE
)
LOST = "loss|verlust|drag|schlepp"
_LOSS = (LOST, _EFFICIENCY[0])
_OUTPUT = re.compile(r"(?<![a-z])out(put)?(?![a-z])|ausgang|abtrieb", re.IGNORECASE)
_REVERSE = re.compile(r"r|rev(erse)?", re.IGNORECASE)
_ONE_TEMPERATURE = 15  # degrees: a rig holds its oil within this, and a second series lies further off
_GEAR = re.compile(r"gear([\s_]?(no|number))?\.?|gang", re.IGNORECASE)
_STATED = re.compile(rf"\[([^\]]+)\]|(?<![a-z])({UNIT.pattern})(?![a-z])|\(([^)]+)\)", re.IGNORECASE)
_EMPTY = ("nan", "na", "n/a", "#n/a")
_SHAPES = "a map is a grid, with torques along its first row and speeds down its first column, or columns of speed, torque and value"


@dataclass(frozen=True)
class Samples:
    points: Values  # rows of x, y and the value
    lines: NDArray[np.uint32]
    units: Sequence[str]  # of those three; empty where none is stated
    name: str  # of the value
    is_grid: bool
    gears: Values | None = None  # of each point, in a gearbox's map


def samples_in(path: Path, parameter: Grid) -> Samples:
    table = read_table(read_bytes(path), str(path))
    if table is None or len(table.headings) < 3 or not len(table.lines):
        raise InputError(Place(str(path)), f"has no table of three columns or more; {_SHAPES}")
    first = table.cells(table.headings[0])
    is_list = len(table.headings) == 3 and re.match(r"[1-9]", first[0]) and len(set(first)) < len(first)
    if is_list or any(heading.written for heading in table.headings):
        return _columns(table, parameter)
    if SPEED.search(first[0]):
        _refuse_other_axis(first[0], parameter, Place(table.file, int(table.lines[0])))
    return _grid(table)


def _refuse_other_axis(written: str, parameter: Grid, place: Place) -> None:
    if parameter.units[1] == "N.m" and _NO_TORQUE.search(written) and not TORQUE.search(written):
        raise InputError(
            place, f"has {shown(written)}, but {parameter.key} goes by torque; give that axis in N.m"
        )


def numbers_in(table: Table, headings: Sequence[Heading], axes: int, is_grid: bool = False) -> Values:
    """The columns side by side, the first of them `axes`. Only a value may be missing, and never its place."""
    cells = np.array([table.cells(heading) for heading in headings], dtype=object).T
    is_axis = np.zeros(cells.shape, bool)
    is_axis[:, :axes] = True
    if is_grid:
        is_axis[0], cells[0, 0] = True, "0"
    text = "\n".join("" if cell.lower() in _EMPTY else cell.removesuffix("%") for cell in cells.flat)
    try:
        values = numbers(text, table.mark(*headings)).reshape(cells.shape)
        if (missing := is_axis & np.isnan(values)).any():
            raise CellError(int(missing.argmax()), "is empty; it must be a number")
    except CellError as error:
        row, column = divmod(error.row, len(headings))
        raise InputError(
            Place(table.file, int(table.lines[row]), key=headings[column].label), error.cause
        ) from None
    tell_holes(table.file, table.lines[np.nonzero(np.isnan(values))[0]], "has no value")
    return values


def tell_holes(file: str, lines: NDArray[np.uint32], what: str) -> None:
    if lines.size:
        more = f", and at {lines.size - 1} more points" * (lines.size > 1)
        notices.warning(
            located(Place(file, int(lines[0])), f"{what} here{more}; the points around fill the hole")
        )


def unit_of(heading: Heading) -> str:
    return heading.unit or ["", *_units_in(heading.written)][-1]


def _units_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _STATED.findall(text)]


def _grid(table: Table) -> Samples:
    values, corner = numbers_in(table, table.headings, 1, True), table.cells(table.headings[0])[0]
    across, down, place = values[0, 1:], values[1:, 0], Place(table.file, int(table.lines[0]))
    for axis, lines in ((across, table.lines[:1].repeat(len(across))), (down, table.lines[1:])):
        if len(again := np.setdiff1d(range(len(axis)), np.unique(axis, return_index=True)[1])):
            cause = f"has {axis[again[0]]:g} twice on one axis of its grid; remove one"
            raise InputError(Place(table.file, int(lines[again[0]])), cause)
    speed, torque = SPEED.search(corner), TORQUE.search(corner)
    if speed and torque:
        is_turned = torque.start() < speed.start()
    else:
        is_turned = across.max() > 2 * down.max(initial=0)
        taken = (
            "second axis runs down, and the first" if is_turned else "first axis runs down, and the second"
        )
        notices.warning(
            located(place, f"the corner names no axes, as `rpm \\ Nm` would, so the map's {taken} across")
        )
    rows, columns = np.nonzero(~np.isnan(values[1:, 1:]))
    axes = [across[columns], down[rows]] if is_turned else [down[rows], across[columns]]
    stated = _units_in(corner)
    units = [next(filter(axis.search, stated), "") for axis in (SPEED, TORQUE)]
    units.append(next((unit for unit in reversed(stated) if unit not in units), ""))
    return Samples(
        np.column_stack([*axes, values[rows + 1, columns + 1]]), table.lines[rows + 1], units, corner, True
    )


def _columns(table: Table, parameter: Grid) -> Samples:
    place = Place(table.file, table.layout.header_line)
    is_loss = parameter.units[2] == "N.m"
    values = _LOSS if is_loss else _FUEL if parameter.units[2] == "kg/s" else _EFFICIENCY
    headings = _at_the_input(table, place) if is_loss else table.headings
    chosen = _chosen(headings, values, place)
    if chosen is None and len(table.headings) > 3:
        names = shown([heading.written for heading in table.headings])
        cause = f"has the columns {names}; name three of them speed, torque, and {'loss' if is_loss else 'fuel or efficiency'}"
        raise InputError(place, cause)
    if chosen is None:
        chosen = table.headings
        for heading in chosen[:2]:
            if not is_kind(unit_of(heading), "N.m"):
                _refuse_other_axis(heading.written, parameter, place)
        remark = "the headings do not say which column is which, so they are the map's first axis, second axis and value"
        notices.warning(located(place, remark))
    points = numbers_in(table, chosen, 2)
    filled = ~np.isnan(points[:, 2])
    gear = [heading for heading in table.headings if is_loss and _GEAR.fullmatch(heading.name)]
    gears = _gears(table, gear[0])[filled] if gear else None
    units = list(map(unit_of, chosen))
    return Samples(points[filled], table.lines[filled], units, chosen[2].name, False, gears)


def _at_the_input(table: Table, place: Place) -> list[Heading]:
    """The columns that a loss map may use. It goes by the input's speed and torque, at one oil temperature."""
    for heading in table.headings:
        if is_kind(unit_of(heading), "K") and re.search("temp|oil|öl", heading.name, re.IGNORECASE):
            degrees = numbers_in(table, [heading], 1)
            if np.ptp(degrees) > _ONE_TEMPERATURE:
                cause = (
                    f"has {heading.name} from {degrees.min():g} to {degrees.max():g}; keep one temperature's rows,"
                    " and give the factors for the others as lossByTemperature"
                )
                raise InputError(place, cause)
    outputs = [heading for heading in table.headings if _OUTPUT.search(heading.name)]
    kept = [heading for heading in table.headings if heading not in outputs]
    if outputs and _chosen(kept, _LOSS, place) is None:
        names = shown([heading.written for heading in outputs])
        cause = f"has {names}, but a loss map needs the input's speed, torque and loss; refer them to the input by the ratio"
        raise InputError(place, cause)
    return kept


def _gears(table: Table, heading: Heading) -> Values:
    cells = ["-1" if _REVERSE.fullmatch(cell) else cell for cell in table.cells(heading)]
    for cell, line in zip(cells, table.lines, strict=True):
        if not re.fullmatch(r"-?\d+([.,]0*)?", cell):
            cause = f"is {shown(cell)}; it must be a gear's number, or R or -1 for reverse"
            raise InputError(Place(table.file, int(line), key=heading.label), cause)
    return np.array([float(cell.replace(",", ".")) for cell in cells])


def _chosen(headings: Sequence[Heading], values: Sequence[str], place: Place) -> list[Heading] | None:
    """The columns of speed, torque and value."""
    chosen: list[Heading] = []

    def fitting(pattern: str) -> list[Heading]:
        left = [heading for heading in headings if heading not in chosen]
        return [h for h in left if re.search(pattern, f"{h.written} {h.unit or ''}", re.IGNORECASE)]

    for axis, pattern, unit in (("speed", SPEED, "rpm"), ("torque", TORQUE, "N.m")):
        if not (found := [h for h in fitting(pattern.pattern) if not re.search(LOST, h.name.lower())]):
            return None
        if found[1:]:
            found = [h for h in found if is_kind(unit_of(h) or unit, unit)] or found
        if found[1:]:
            names = shown([heading.written for heading in found])
            raise InputError(place, f"has {names}, which could each be the map's {axis}; keep one")
        chosen.append(found[0])
    if len(headings) == 3:
        return [*chosen, *fitting("")]
    for words in values:
        if found := [heading for heading in fitting(words) if _may_be_the_value(heading)]:
            found = [heading for heading in found if _WHOLE.search(heading.name)] or found
            # In other units, they are the same quantity.
            if (alike := [h.written for h in found if unit_of(h) == unit_of(found[0])])[1:]:
                raise InputError(place, f"has {shown(alike)}, which could each be the map's value; keep one")
            return [*chosen, found[0]]
    return None


def _may_be_the_value(heading: Heading) -> bool:
    if _OTHER_FLOW.search(heading.name):
        return False
    return same_unit(unit := unit_of(heading), "") or any(is_kind(unit, each) for each in _VALUE_UNITS)
