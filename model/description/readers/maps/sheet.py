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
from halfshaft.model.base.tables.units import UNIT, Values
from halfshaft.model.language.parameters import shown

_SPEED = re.compile(r"rpm|speed|rad[/_ ]?s|r/min|1/min", re.IGNORECASE)
_TORQUE = re.compile(
    r"torque|trq|(?<![a-z])n[\s.·*_-]?m(?![a-z])|lbf?[\s.·*_-]?ft|ft[\s.·*_-]?lb", re.IGNORECASE
)
#: The likelier first.
_VALUES = [
    re.compile(each, re.IGNORECASE) for each in (r"g[/_p]s|g[/_]h|flow|rate", "bsfc|kwh", "fuel", "eff|eta")
]
_STATED = re.compile(rf"\[([^\]]+)\]|(?<![a-z])({UNIT.pattern})(?![a-z])|\(([^)]+)\)", re.IGNORECASE)
_EMPTY = ("nan", "na", "n/a", "#n/a", "-", "–")
_SHAPES = "a map is a grid, with torques along its first row and speeds down its first column, or columns of speed, torque and value"


@dataclass(frozen=True)
class Samples:
    points: Values  # rows of x, y and the value
    lines: NDArray[np.uint32]
    units: Sequence[str]  # of those three; empty where none is stated
    is_grid: bool


def samples_in(path: Path) -> Samples:
    table = read_table(read_bytes(path), str(path))
    if table is None or len(table.headings) < 3 or not len(table.lines):
        raise InputError(Place(str(path)), f"has no table of three columns or more; {_SHAPES}")
    first = table.cells(table.headings[0])
    is_list = len(table.headings) == 3 and re.match(r"[1-9]", first[0]) and len(set(first)) < len(first)
    return _columns(table) if is_list or any(h.written for h in table.headings) else _grid(table)


def _numbers(table: Table, headings: Sequence[Heading], is_grid: bool) -> Values:
    """The columns side by side. Only a value may be missing, and never its place on an axis."""
    cells = np.array([table.cells(heading) for heading in headings], dtype=object).T
    is_axis = np.zeros(cells.shape, bool)
    is_axis[:, : 1 if is_grid else 2] = True
    if is_grid:
        is_axis[0], cells[0, 0] = True, "0"
    text = "\n".join("" if cell.lower() in _EMPTY else cell.removesuffix("%") for cell in cells.flat)
    try:
        values = numbers(text, table.mark(*headings)).reshape(cells.shape)
        if (missing := is_axis & np.isnan(values)).any():
            raise CellError(int(missing.argmax()), f"is empty; {_SHAPES}")
    except CellError as error:
        row, column = divmod(error.row, len(headings))
        raise InputError(
            Place(table.file, int(table.lines[row]), key=headings[column].label), error.cause
        ) from None
    return values


def _units_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _STATED.findall(text)]


def _grid(table: Table) -> Samples:
    values, corner = _numbers(table, table.headings, True), table.cells(table.headings[0])[0]
    across, down, place = values[0, 1:], values[1:, 0], Place(table.file, int(table.lines[0]))
    for axis, lines in ((across, table.lines[:1].repeat(len(across))), (down, table.lines[1:])):
        if len(again := np.setdiff1d(range(len(axis)), np.unique(axis, return_index=True)[1])):
            cause = f"has {axis[again[0]]:g} twice on one axis of its grid; remove one"
            raise InputError(Place(table.file, int(lines[again[0]])), cause)
    speed, torque = _SPEED.search(corner), _TORQUE.search(corner)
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
    units = [next(filter(axis.search, stated), "") for axis in (_SPEED, _TORQUE)]
    units.append(next((unit for unit in reversed(stated) if unit not in units), ""))
    return Samples(
        np.column_stack([*axes, values[rows + 1, columns + 1]]), table.lines[rows + 1], units, True
    )


def _columns(table: Table) -> Samples:
    place, chosen = Place(table.file, table.layout.header_line), _chosen(table.headings)
    if chosen is None and len(table.headings) > 3:
        names = shown([heading.written for heading in table.headings])
        raise InputError(
            place, f"has the columns {names}; name three of them speed, torque, and fuel or efficiency"
        )
    if chosen is None:
        chosen = table.headings
        remark = "the headings do not say which column is which, so they are the map's first axis, second axis and value"
        notices.warning(located(place, remark))
    points = _numbers(table, chosen, False)
    units = [heading.unit or ["", *_units_in(heading.written)][-1] for heading in chosen]
    filled = ~np.isnan(points[:, 2])
    return Samples(points[filled], table.lines[filled], units, False)


def _chosen(headings: Sequence[Heading]) -> list[Heading] | None:
    """The columns of speed, torque and value. The first that fits is taken."""
    chosen: list[Heading] = []
    for patterns in ([_SPEED], [_TORQUE], [*_VALUES, *([re.compile("")] if len(headings) == 3 else [])]):
        fitting = [
            h
            for each in patterns
            for h in headings
            if h not in chosen and each.search(f"{h.written} {h.unit or ''}")
        ]
        if not fitting:
            return None
        chosen.append(fitting[0])
    return chosen
