"""Finds the header among a text file's first lines, below whatever the logger put above it."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.tables.cells import NUMBER
from halfshaft.model.base.tables.headings import Heading, clock_among, heading_of
from halfshaft.model.base.tables.units import same_unit
from halfshaft.validation.logs.clocks import is_clock_time

MAX_TITLE_LINES = 200
_DELIMITERS = ",;\t|"
#: A spreadsheet's error values, such as #N/A and #DIV/0!, are no comments.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/?[AVD]$)")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header_line: int
    headings: list[Heading]
    clock: Heading
    last_line: int  # of the header and its units


def holds_nothing(cells: Sequence[str]) -> bool:
    """Whether a row is empty or a comment."""
    return not "".join(cells).strip() or bool(_COMMENT.match(cells[0].strip()))


def layout_of(lines: Sequence[str], file: str) -> Layout:
    layout = _header(lines, file)
    for line, written in enumerate(lines[layout.header_line :], layout.header_line + 1):
        cells = _cells(written, layout.delimiter)
        if holds_nothing(cells):
            continue
        if any(re.match(r"[+−-]?[.,]?\d(?!/|-1$|\.\.)", cell) for cell in cells):
            break
        units = [cell.strip("[]()") for cell in cells] + [""] * len(layout.headings)
        units = [unit * (unit != "-") for unit in units]  # which fills a gap as often as it states a unit
        headings = [replace(each, unit=units[each.index] or each.unit) for each in layout.headings]
        return replace(layout, headings=headings, clock=headings[layout.clock.index], last_line=line)
    return layout


def _header(lines: Sequence[str], file: str) -> Layout:
    """The last row above the numbers that has a time column and another.

    A title or a comment may mention the time too. A row as wide as the numbers wins, then one that is no comment.
    """
    found: list[Layout] = []
    width = 0
    for line, written in enumerate(lines, 1):
        rows = {each: _cells(written.lstrip("# "), each) for each in _DELIMITERS}
        if found and not written.lstrip().startswith("#"):
            numeric = [rows[each.delimiter] for each in found if _holds_values(rows[each.delimiter], each)]
            if width := max((sum(map(bool, cells)) for cells in numeric), default=0):
                break
            if any(same_unit(cell.strip("[]()"), "s") for cell in rows[found[-1].delimiter]):
                continue  # a row of units, in which t is tonnes
        # The widest first: split at its comma, "time, s;speed, km/h" has a time column too.
        for delimiter, cells in sorted(rows.items(), key=lambda row: (-len(row[1]), row[0] == ",")):
            headings = [heading_of(index, cell) for index, cell in enumerate(cells)]
            if sum(map(bool, cells)) > 1 and (clock := clock_among(headings)):
                found.append(Layout(delimiter, line, headings, clock, line))
                break
    if not found:
        cause = "has no header naming a time column and at least one other, such as: time,Throttle"
        raise InputError(Place(file), cause)

    def rank(layout: Layout) -> tuple[bool, bool, int]:
        comment = lines[layout.header_line - 1].lstrip().startswith("#")
        return len(layout.headings) >= width, not comment, layout.header_line

    return max(found, key=rank)


def _holds_values(cells: Sequence[str], layout: Layout) -> bool:
    numeric = [
        i for i, cell in enumerate(cells) if NUMBER.fullmatch(cell.replace(",", ".")) or is_clock_time(cell)
    ]
    return layout.clock.index in numeric and len(numeric) > 1


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:
        return []
