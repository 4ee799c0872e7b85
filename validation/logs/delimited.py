"""CSV files. They are parsed a block at a time, so that memory stays in proportion to the file."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.files import encoding_of
from halfshaft.model.base.tables.cells import CellError, decimal_mark, numbers
from halfshaft.model.base.tables.headings import Heading
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.logs.clocks import Clock, is_clock_time
from halfshaft.validation.logs.layout import MAX_TITLE_LINES, Layout, holds_nothing, layout_of
from halfshaft.validation.logs.log import Log, Series, run_times

_BLOCK = 2**18  # characters
_MAX_LINE = 2**22
_SUMMARY = re.compile(r"(total|sum|average|mean|min(imum)?|max(imum)?|end)\b", re.IGNORECASE)
Records = list[tuple[int, list[str]]]  # each one's line and cells


def read_delimited(data: bytes, file: str) -> "Columns":
    encoding = _encoding(data, file)

    def text() -> TextIO:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")

    layout = layout_of(list(islice(_lines(text(), file), MAX_TITLE_LINES)), file)
    columns = Columns(file, layout, _mark(_Body(text(), layout, file)))
    for block in (body := _Body(text(), layout, file)):
        if (table := _plain(block, layout, columns.mark)) is not None:
            columns.add_table(body.line + 1, table)
        else:
            columns.add_records(body.records(block))
    return columns


class _Body:
    """The lines below the header, in blocks."""

    def __init__(self, text: TextIO, layout: Layout, file: str) -> None:
        self._lines = islice(_lines(text, file), layout.last_line, None)
        self._file = file
        self.delimiter = layout.delimiter
        self.line = layout.last_line  # the last before the present block
        self._taken = 0  # lines in it

    def __iter__(self) -> Iterator[list[str]]:
        for first in self._lines:
            block, size = [first], len(first)
            while size < _BLOCK and (more := list(islice(self._lines, 16))):
                block += more
                size += sum(map(len, more))
            self._taken = len(block)
            yield block
            self.line += self._taken

    def records(self, block: list[str]) -> Records:
        """A quoted cell may go on past the block's end."""
        reader = csv.reader(chain(block, self._lines), delimiter=self.delimiter, skipinitialspace=True)
        records, line = [], self.line
        try:
            while reader.line_num < len(block):
                line = self.line + reader.line_num + 1
                if not holds_nothing(cells := next(reader)):
                    records.append((line, cells))
        except csv.Error as error:
            raise InputError(Place(self._file, line), f"is not CSV text: {error}") from None
        self._taken = reader.line_num
        return records


class Columns:
    """The numbers so far. A column's first bad cell is an error only once that column is asked for."""

    def __init__(self, file: str, layout: Layout, mark: str) -> None:
        self._file, self._layout, self.mark = file, layout, mark
        self._blocks: list[list[NDArray[Any]]] = [[] for _ in layout.headings]
        self._lines: list[NDArray[np.uint32]] = []
        self._errors: dict[int, InputError] = {}
        self._clock: Clock | None = None

    def add_table(self, first_line: int, table: Values) -> None:
        if self._clock is not None:
            raise InputError(
                Place(self._file, first_line), "has a number where the rows above have a clock time"
            )
        self._lines.append(np.arange(first_line, first_line + len(table), dtype=np.uint32))
        for blocks, values in zip(self._blocks, table.T, strict=True):
            blocks.append(_compact(values))

    def add_records(self, records: Records) -> None:
        while records and _SUMMARY.match((records[-1][1][self._layout.clock.index :] or [""])[0]):
            notices.warning(located(Place(self._file, records.pop()[0]), "ignoring this closing row"))
        clock, rows = self._layout.clock, [self._padded(line, cells) for line, cells in records]
        if rows and not self._lines and is_clock_time(first := rows[0][clock.index].strip()):
            self._clock = Clock(first, clock.unit)
        for heading, cells in zip(self._layout.headings, zip(*rows, strict=True), strict=False):
            if heading.index in self._errors:
                continue
            try:
                values = (
                    self._clock.seconds(cells)
                    if self._clock and heading == clock
                    else numbers(cells, self.mark)
                )
                self._blocks[heading.index].append(_compact(values))
            except CellError as error:
                place = Place(self._file, records[error.row][0], key=heading.label)
                self._errors[heading.index] = InputError(place, error.cause)
        if rows:
            self._lines.append(np.array([line for line, _ in records], dtype=np.uint32))

    def log(self) -> Log:
        file, clock, header_line = self._file, self._layout.clock, self._layout.header_line
        if not self._lines:
            raise InputError(
                Place(file, header_line), "there are no rows below the header; give at least one"
            )
        lines, self._lines = np.concatenate(self._lines), []
        stamps = self._values(clock)
        if self._clock is not None:
            notices.warning(located(Place(file, int(lines[0]), key=clock.name), self._clock.remark))
            clock = Heading(clock.index, clock.name, "s", clock.written)
        times = run_times(stamps, lines, clock, file, header_line)
        self._blocks[clock.index] = []
        others = [h for h in self._layout.headings if h.index != clock.index and (h.name or self._is_used(h))]
        return Log(file, header_line, clock, others, times, lambda h: Series(times, self._values(h), lines))

    def _values(self, heading: Heading) -> Values:
        if heading.index in self._errors:
            raise self._errors[heading.index]
        blocks = self._blocks[heading.index]
        if len(blocks) > 1 or blocks[0].dtype != np.float64:
            blocks[:] = [np.concatenate(blocks, dtype=np.float64)]
        return blocks[0]

    def _is_used(self, heading: Heading) -> bool:
        return heading.index in self._errors or not all(
            np.isnan(b).all() for b in self._blocks[heading.index]
        )

    def _padded(self, line: int, cells: list[str]) -> list[str]:
        width = len(self._layout.headings)
        if len(cells) == width:
            return cells
        if "".join(cells[width:]).strip():
            cause = f"has {len(cells)} values under {width} column names"
            advice = "; with decimal commas, separate the columns by semicolons" * (
                self._layout.delimiter == ","
            )
            raise InputError(Place(self._file, line), cause + advice)
        return (cells + [""] * width)[:width]


def _encoding(data: bytes, file: str) -> str:
    encoding = encoding_of(data)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for start in range(0, len(data), _BLOCK):
            decoder.decode(data[start : start + _BLOCK], final=start + _BLOCK >= len(data))
    except UnicodeError:
        if not encoding.startswith("utf-8"):
            raise InputError(
                Place(file), f"is damaged {encoding.upper()} text; save it again as UTF-8"
            ) from None
        notices.warning(located(Place(file), "is not UTF-8; reading it as Windows-1252"))
        return "cp1252"
    return encoding


def _lines(text: TextIO, file: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
        if len(line) == _MAX_LINE:
            raise InputError(
                Place(file, number), f"is not CSV text: the line has over {_MAX_LINE} characters"
            )
        yield line


def _mark(body: _Body) -> str:
    signs = '."' if body.delimiter == "," else ".,"
    for block in body:
        text = "".join(block)
        marked = any(sign in text for sign in signs)
        if marked and (mark := decimal_mark(c.strip() for _, cells in body.records(block) for c in cells)):
            return mark
        if body.delimiter == "," and "." in text and '"' not in text:
            break
    return "." if body.delimiter == "," else ""


def _plain(block: Sequence[str], layout: Layout, mark: str) -> Values | None:
    """A block that is all finite numbers, which NumPy's parser takes several times as fast."""
    text = "".join(block)
    if not text.strip() or (mark != "." and ("." in text or layout.delimiter == ",")):
        return None
    with suppress(ValueError):
        points = io.StringIO(text.replace(",", ".") if mark == "," else text)
        table = np.loadtxt(points, delimiter=layout.delimiter, comments=None, ndmin=2)
        if table.shape == (len(block), len(layout.headings)) and np.isfinite(table).all():
            return table
    return None


def _compact(values: Values) -> NDArray[Any]:
    """Gears, flags and empty cells take a byte or two in the file, and must not take eight here."""
    with np.errstate(over="ignore"):
        small = values.astype(np.float16)
    return small if np.array_equal(small, values, equal_nan=True) else values.copy()
