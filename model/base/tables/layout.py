"""Finds a table's separator and header among a file's first lines, below whatever a logger put above them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from halfshaft.model.base.tables.headings import Heading, heading_of
from halfshaft.model.base.tables.units import UNIT

MAX_TITLE_LINES = 200
_DELIMITERS = "\t;|, "  # the likelier first, where two split a row alike
#: A spreadsheet's error values, such as #N/A and #DIV/0!, are no comments.
COMMENT = re.compile(r'[\s"]*#(?![A-Z/0]+[!?]|N/?[AVD]\b)')
#: A number, or a time with or without its date.
VALUE = re.compile(r"[+−-]?[.,]?\d+([.,'’]\d+)*\.?([eE][+-]?\d+)?|[\w ./-]{0,24}\d:\d\d[\w :.,+-]{0,30}")

#: Finds the column that every row fills, such as the time, in a row that may be the header.
Key = Callable[[Sequence[Heading]], Heading | None]
_Rows = dict[int, list[str]]  # by line


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header_line: int
    headings: list[Heading]  # with no names, if the table starts with its numbers
    key: int
    first_line: int  # of the values


def layout_of(lines: Sequence[str], key: Key) -> Layout | None:
    """None if no row has two cells."""
    split = {delimiter: dict(_rows(lines, delimiter)) for delimiter in _DELIMITERS}
    delimiter = max(split, key=lambda each: _fit(split[each], each))
    rows = split[delimiter]
    comments = {line for line in rows if COMMENT.match(lines[line - 1])}
    values = [line for line in rows if line not in comments and _holds_values(rows[line])]
    headed = {line: [heading_of(index, cell) for index, cell in enumerate(rows[line])] for line in rows}

    def candidate(line: int) -> tuple[tuple[int, ...], Layout]:
        """A title or a comment may name the time too, so the rows that could be the header are ranked."""
        cells, below = rows[line], [each for each in values if each > line][:2]
        headings, named = headed[line], key(headed[line])
        column = named.index if named else next(index for index, cell in enumerate(cells) if cell)
        keyed = [bool(VALUE.fullmatch("".join(rows[each][column : column + 1]))) for each in below]
        first, width = (below[0], _width(rows[below[0]])) if below else (len(lines) + 1, 0)
        rank = (bool(named), any(keyed[:1]), all(keyed), _width(cells) >= width, -first)
        if line in values and not named:
            headings, first = [heading_of(index, "") for index in range(len(cells))], line
        layout = Layout(delimiter, line, headings, column, first)
        return (*rank, line not in comments, not _holds_units(cells), line), layout

    # A row of numbers heads a table only where it is wider than the row above, and a repeated header never does.
    possible = [
        line
        for line, above in zip(rows, [[], *rows.values()], strict=False)
        if (line not in values or _width(above) < _width(rows[line]) or key(headed[line]))
        and not any(rows[each] == rows[line] for each in rows if each < line)
    ]
    if not possible:
        return None
    layout = max(map(candidate, possible), key=lambda each: each[0])[1]
    for line in range(layout.header_line + 1, layout.first_line):
        if line in rows and line not in comments:
            return _with_units(layout, rows[line])
    return layout


def _rows(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those with two cells or more."""
    for line, text in enumerate(lines, 1):
        if len(text) < csv.field_size_limit():
            cells = next(csv.reader([text.lstrip("# ")], delimiter=delimiter, skipinitialspace=True), [])
            if _width(cells := [cell.strip() for cell in cells]) > 1 or (cells[1:] and _holds_values(cells)):
                yield line, cells


def _fit(rows: _Rows, delimiter: str) -> tuple[int, int]:
    """How much of the text a separator turns into values. Spaces part words too, so they get whole rows alone."""
    counted = [cells for cells in rows.values() if delimiter != " " or all(map(VALUE.fullmatch, cells))]
    return sum(len(cell) for cells in counted for cell in cells if VALUE.fullmatch(cell)), bool(counted)


def _width(cells: Sequence[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell), default=0)


def _holds_values(cells: Sequence[str]) -> bool:
    return any(map(VALUE.fullmatch, cells))


def _holds_units(cells: Sequence[str]) -> bool:
    return any(UNIT.fullmatch(cell.strip("[]()")) for cell in cells)


def _with_units(layout: Layout, cells: Sequence[str]) -> Layout:
    units = [cell.strip("[]()") for cell in cells] + [""] * len(layout.headings)
    units = [unit * (unit != "-") for unit in units]  # which fills a gap as often as it states a unit
    return replace(layout, headings=[replace(h, unit=units[h.index] or h.unit) for h in layout.headings])
