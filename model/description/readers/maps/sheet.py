"""The numbers in a map's CSV file, and what its headings say of them."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.files import decode, read_text
from halfshaft.model.language.parameters import shown

SPEED = re.compile(r"rpm|speed|rad[/_ ]?s|r/min|1/min", re.IGNORECASE)
TORQUE = re.compile(
    r"torque|trq|(?<![a-z])n[\s.·*_-]?m(?![a-z])|lbf?[\s.·*_-]?ft|ft[\s.·*_-]?lb", re.IGNORECASE
)
#: The likelier first.
_VALUES = [
    re.compile(each, re.IGNORECASE) for each in (r"g[/_p]s|g[/_]h|flow|rate", "bsfc|kwh", "fuel", "eff|eta")
]
_COMMENT = re.compile(r'[\s"]*#(?![A-Z][A-Z/0]+[!?]|N/A)')  # but not a spreadsheet's error
_EMPTY = ("", "nan", "na", "n/a", "#n/a", "-", "–")
_SHAPES = "a map is a grid, with torques along its first row and speeds down its first column, or columns of speed, torque and value"

_Row = tuple[int, list[str]]  # with its line


@dataclass(frozen=True)
class Samples:
    points: NDArray[np.float64]  # rows of x, y and the value
    lines: NDArray[np.int64]
    headings: tuple[str, str, str]  # of those three, as written
    is_grid: bool


def samples_in(path: Path) -> Samples:
    rows = _with_decimal_points(_rows(path))
    if len(rows) < 2:
        raise InputError(Place(str(path)), f"has no table of three columns or more; {_SHAPES}")
    corner, *across = rows[0][1]
    is_headless = len(across) == 2 and bool(_number(corner)) and len({row[0] for _, row in rows}) < len(rows)
    if any(_number(cell) is not None for cell in across) and not is_headless:
        return _grid(path, rows)
    return _columns(path, rows)


def _text(path: Path) -> str:
    """Excel saves N·m in Windows-1252, and the numbers read the same in any such encoding."""
    try:
        return read_text(path)
    except InputError as error:
        if error.place.line is None:
            raise
        return decode(path.read_bytes().decode("cp1252", errors="replace").encode(), str(path))


def _rows(path: Path) -> list[_Row]:
    """The table, without any title above it, comments, or empty rows and columns."""
    lines = _text(path).split("\n")
    kept = [(number, line) for number, line in enumerate(lines, 1) if not _COMMENT.match(line)]
    last = next((line for _, line in reversed(kept) if re.search(r"\d", line)), "")
    separator = next((each for each in "\t;," if each in last), " ")
    rows: list[_Row] = []
    for number, line in kept:
        try:
            cells = [
                cell.strip().replace("−", "-")
                for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            ]
        except csv.Error as error:
            raise InputError(Place(str(path), number), f"is not a row of a CSV file: {error}") from None
        if sum(map(bool, cells)) > 1 or (rows and any(cells)):
            rows.append((number, cells))
    width = max((len(cells) for _, cells in rows), default=0)
    rows = [(number, cells + [""] * (width - len(cells))) for number, cells in rows]
    used = [column for column in range(width) if any(cells[column] for _, cells in rows)]
    return [(number, [cells[column] for column in used]) for number, cells in rows] if len(used) > 2 else []


def _with_decimal_points(rows: list[_Row]) -> list[_Row]:
    """Whether 1,500 is one and a half shows in the file's other numbers."""

    def is_grouped(cell: str, marks: str, point: str) -> bool:
        return bool(re.fullmatch(rf"-?[1-9]\d{{0,2}}([{marks}\s']\d{{3}})+([{point}]\d*)?", cell))

    numbers = [cell for _, cells in rows for cell in cells if re.fullmatch(r"[-+\d\s.,'eE%]+", cell)]
    has_commas = any("," in cell and not is_grouped(cell, ",", ".") for cell in numbers)
    point, marks = (",", ".") if has_commas or not any("." in cell for cell in numbers) else (".", ",")

    def plain(cell: str) -> str:
        if is_grouped(cell, marks, point):
            cell = re.sub(rf"[{marks}\s']", "", cell)
        return cell.replace(point, ".") if re.fullmatch(r"[-+\d,eE%\s]+", cell) else cell

    return [(number, list(map(plain, cells))) for number, cells in rows]


def _number(cell: str) -> float | None:
    try:
        value = float(cell)
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None


def _numbers(path: Path, line: int, cells: list[str], may_be_empty: bool) -> list[float]:
    values = []
    for cell in cells:
        value = _number(cell.removesuffix("%"))
        if value is None and not (may_be_empty and cell.lower() in _EMPTY):
            found = shown(cell) if cell else "an empty cell"
            raise InputError(Place(str(path), line), f"has {found} where a number belongs; {_SHAPES}")
        values.append(math.nan if value is None else value)
    return values


def _grid(path: Path, rows: list[_Row]) -> Samples:
    (first, (corner, *top)), *body = rows
    across = _numbers(path, first, top, False)
    down = [_numbers(path, line, cells[:1], False)[0] for line, cells in body]
    for axis, lines in ((across, [first] * len(across)), (down, [line for line, _ in body])):
        seen = set()
        for line, value in zip(lines, axis, strict=True):
            if value in seen:
                raise InputError(
                    Place(str(path), line), f"has {value:g} twice on one axis of its grid; remove one"
                )
            seen.add(value)
    found = [
        (x, y, value, line)
        for x, (line, cells) in zip(down, body, strict=True)
        for y, value in zip(across, _numbers(path, line, cells[1:], True), strict=True)
        if not math.isnan(value)
    ]
    table = np.array(found).reshape(-1, 4)
    speed, torque = SPEED.search(corner), TORQUE.search(corner)
    if speed and torque:
        is_turned = torque.start() < speed.start()
    else:
        is_turned = max(across) > 2 * max(down)
        taken = (
            "second axis runs down, and the first" if is_turned else "first axis runs down, and the second"
        )
        remark = f"the corner names no axes, as `rpm \\ Nm` would, so the map's {taken} across"
        notices.warning(located(Place(str(path), first), remark))
    return Samples(
        table[:, [1, 0, 2] if is_turned else [0, 1, 2]], table[:, 3].astype(int), (corner,) * 3, True
    )


def _columns(path: Path, rows: list[_Row]) -> Samples:
    first, names = rows[0][0], [""] * len(rows[0][1])
    for _ in ("names", "units"):
        if rows and all(_number(cell) is None for cell in rows[0][1]):
            names = [f"{name} {cell}".strip() for name, cell in zip(names, rows.pop(0)[1], strict=True)]
    chosen = _chosen(names)
    if chosen is None and len(names) > 3:
        cause = f"has the columns {shown(names)}; name three of them speed, torque, and fuel or efficiency"
        raise InputError(Place(str(path), first), cause)
    if chosen is None:
        chosen = [0, 1, 2]
        remark = "the headings do not say which column is which, so they are the map's first axis, second axis and value"
        notices.warning(located(Place(str(path), first), remark))
    x, y, value = chosen
    found = [
        (
            *_numbers(path, line, [cells[x], cells[y]], False),
            *_numbers(path, line, [cells[value]], True),
            line,
        )
        for line, cells in rows
    ]
    table = np.array([row for row in found if not math.isnan(row[2])]).reshape(-1, 4)
    return Samples(table[:, :3], table[:, 3].astype(int), (names[x], names[y], names[value]), False)


def _chosen(names: list[str]) -> list[int] | None:
    """The columns of speed, torque and value. The first that fits is taken."""
    chosen: list[int] = []
    for patterns in ([SPEED], [TORQUE], [*_VALUES, *([re.compile("")] if len(names) == 3 else [])]):
        fitting = [
            i for each in patterns for i, name in enumerate(names) if i not in chosen and each.search(name)
        ]
        if not fitting:
            return None
        chosen.append(fitting[0])
    return chosen
