"""A table in a text file. pandas splits it a block at a time, and a column stays text until it is asked for."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.files import text_of
from halfshaft.model.base.tables.cells import CellError, decimal_mark, numbers
from halfshaft.model.base.tables.headings import Heading
from halfshaft.model.base.tables.layout import MAX_TITLE_LINES, Key, Layout, layout_of
from halfshaft.model.base.tables.units import Values

_BLOCK = 2**13  # characters for each column: enough to hide the cost of a call to pandas
_HEADER_LINES = 20  # with the first rows of values
_LONGEST_CELL = 100  # lines
_OPEN_QUOTE = 'has a quotation mark (") that is not closed in its row; close it or remove it'
_SUMMARY = re.compile(r"(total|sum|average|mean|min(imum)?|max(imum)?|end)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    file: str
    layout: Layout
    lines: NDArray[np.uint32]  # of each row
    columns: list[list[str]]  # in blocks, with a cell on each line

    @property
    def headings(self) -> list[Heading]:
        """Of the columns that have a name or a value."""
        return [h for h in self.layout.headings if h.name or any(map(str.strip, self.columns[h.index]))]

    def cells(self, heading: Heading) -> list[str]:
        return [cell.strip() for block in self.columns[heading.index] for cell in block.split("\n")]

    def first(self, heading: Heading) -> str:
        return self.columns[heading.index][0].partition("\n")[0].strip()

    def joined(self, one: Heading, other: Heading, between: str = " ") -> "Table":
        """With each cell of `one` put before that of `other`, as a date before its time."""
        columns = list(self.columns)
        columns[other.index] = [
            "\n".join(map(between.join, zip(first.split("\n"), second.split("\n"), strict=True)))
            for first, second in zip(columns[one.index], columns[other.index], strict=True)
        ]
        return replace(self, columns=columns)

    def where(self, rows: NDArray[np.bool_], *headings: Heading) -> "Table":
        """These rows of these columns."""
        columns: list[list[str]] = [[] for _ in self.columns]
        for heading in headings:
            wanted = iter(rows)
            parts = (list(compress(block.split("\n"), wanted)) for block in self.columns[heading.index])
            columns[heading.index] = ["\n".join(part) for part in parts if part]
        return replace(self, lines=self.lines[rows], columns=columns)

    def mark(self, *headings: Heading) -> str:
        """The decimal mark of these columns, so that one that is not used decides nothing."""
        blocks = [block for heading in headings for block in self.columns[heading.index]]
        is_plain = self.layout.delimiter == "," and not any("," in block for block in blocks)
        return "." if is_plain else decimal_mark(blocks)

    def numbers(self, heading: Heading) -> Values:
        mark = self.mark(heading) or self.mark(self.layout.headings[self.layout.key], heading)
        if not self.mark(heading) and not any(mark in block for block in self.columns[heading.index]):
            mark = ""  # the clock may vouch for a decimal mark, but not for thousands
        return self.parsed(heading, lambda block: numbers(block, mark))

    def parsed(self, heading: Heading, parse: Callable[[str], Values]) -> Values:
        values, row = np.empty(len(self.lines)), 0
        try:
            for part in map(parse, self.columns[heading.index]):
                values[row : row + len(part)] = part
                row += len(part)
        except CellError as error:
            place = Place(self.file, int(self.lines[row + error.row]), key=heading.label)
            raise InputError(place, error.cause) from None
        return values


def read_table(data: bytes, file: str, key: Key = lambda headings: None) -> Table | None:
    """None if the text has no row of two cells."""
    text = text_of(data, file)
    head = list(islice(text, MAX_TITLE_LINES + _HEADER_LINES))
    if (layout := layout_of(head, key)) is None:
        return None
    columns: list[list[str]] = [[] for _ in layout.headings]
    lines, line = [np.empty(0, np.uint32)], layout.first_line
    for block in _blocks(head[line - 1 :], text, _BLOCK * len(columns)):
        cells, starts = _split(block, Place(file, line), layout)
        while len(cells) and _SUMMARY.match(cells[-1, layout.key]):
            notices.warning(located(Place(file, int(starts[-1])), "ignoring this closing row"))
            cells, starts = cells[:-1], starts[:-1]
        for column, part in zip(columns, cells.T if len(cells) else (), strict=False):
            column.append("\n".join(part))
        lines.append(starts.astype(np.uint32))
        line += len(block)
    return Table(file, layout, np.concatenate(lines), columns)


def _blocks(first: list[str], text: TextIO, size: int) -> Iterator[list[str]]:
    """Of whole lines, and not ending within a quoted cell."""
    for block in chain([first + text.readlines(size)], iter(lambda: text.readlines(size), [])):
        quotes = "".join(block).count('"')
        for line in islice(text, _LONGEST_CELL * (quotes % 2)):
            block.append(line)
            if line.count('"') % 2:
                break
        yield block


def _split(block: Sequence[str], start: Place, layout: Layout) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The cells of the rows that hold something, and the line on which each row starts."""
    import pandas as pd

    delimiter, width, first = layout.delimiter, len(layout.headings), start.line or 1
    ending = f"{delimiter} \n"
    kept = ["" if (bare := line.rstrip(ending)) in layout.repeated else bare for line in block]
    comments = [row for row, line in enumerate(block) if "#" in line and layout.is_comment(line)]
    if hidden := [
        row for row in comments if layout.is_row(block[row]) and delimiter in block[row].lstrip("# ")
    ]:
        remark = f"leaving out this row, which starts with #, and {len(hidden) - 1} more like it"
        notices.warning(
            located(Place(start.file, first + hidden[0]), remark.removesuffix(", and 0 more like it"))
        )
    for row in comments:
        kept[row] = ""
    # A first row of the header's width makes pandas pad shorter rows, and refuse longer ones.
    text = "\n".join([delimiter.join("x" * width), *kept, ""]).replace("\0", "\ufffd")
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        ).to_numpy()[1:]
    except pd.errors.ParserError as error:
        row, cause = _trouble(str(error), layout)
        raise InputError(Place(start.file, first + row), cause) from None
    starts = first + np.arange(len(cells))
    if len(cells) < len(block):
        starts[1:] += np.cumsum(["".join(row).count("\n") for row in cells[:-1]], dtype=int)
        for line, row in zip(starts, cells, strict=True):
            if any(_holds_rows(cell, layout) for cell in row if "\n" in cell):
                raise InputError(Place(start.file, int(line)), _OPEN_QUOTE)
        cells = np.array([[cell.replace("\n", " ") for cell in row] for row in cells], dtype=object)
    filled = (cells != "").any(axis=1)
    return cells[filled], starts[filled]


def _holds_rows(cell: str, layout: Layout) -> bool:
    """Two stray quotation marks make one cell of all that lies between them."""
    delimiter = layout.delimiter
    if cell.count(delimiter) >= len(layout.headings) - 1 and re.search(rf"\d{re.escape(delimiter)}", cell):
        return True
    return any(delimiter in line and layout.is_row(line) for line in cell.split("\n")[1:])


def _trouble(message: str, layout: Layout) -> tuple[int, str]:
    """The row that pandas objects to, from 0, and the cause in our words."""
    if found := re.search(r"line (\d+), saw (\d+)", message):
        advice = "; with decimal commas, separate the columns by semicolons" * (layout.delimiter == ",")
        return int(found[1]) - 2, f"has {found[2]} values under {len(layout.headings)} column names{advice}"
    if found := re.search(r"string starting at row (\d+)", message):
        return int(found[1]) - 1, _OPEN_QUOTE
    return 0, f"is not CSV text: {message}"
