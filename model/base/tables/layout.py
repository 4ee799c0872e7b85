"""Finds a table's separator and header among a file's first lines, below whatever a logger put above them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from halfshaft.model.base.tables.headings import Heading, heading_of, told_apart
from halfshaft.model.base.tables.units import UNIT

MAX_TITLE_LINES = 200
_DELIMITERS = "\t;|, "  # the likelier first, where two split a row alike
#: A spreadsheet's error values, such as #N/A and #DIV/0!, are no comments.
COMMENT = re.compile(r'[\s"]*#(?![A-Z/0]+[!?]|N/?[AVD]\b)')
#: A number, or a time with or without its date.
VALUE = re.compile(
    r"[+−-]?[.,]?\d+([.,'’]\d+)*\.?([eE][+-]?\d+)?|[\w ./-]{0,24}\d:\d\d(:\d\d)?([.,:]\d+)?([ A-Za-z+-][\w :+-]{0,30})?"
)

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
    #: The header's lines, which a logger writes again when it restarts.
    repeated: frozenset[str] = frozenset()
    has_remarks: bool = False  # in its first column

    def is_row(self, line: str) -> bool:
        """Whether a line has a value where each row has one."""
        cells = line.split(None if self.delimiter == " " else self.delimiter)[self.key :]
        return bool(cells and VALUE.fullmatch(cells[0].strip('#" \n')))

    def is_comment(self, line: str) -> bool:
        """A row may start with a remark such as "#1 floor it". A # before a number takes its row out."""
        if not COMMENT.match(line):
            return False
        is_remark = self.has_remarks or not VALUE.fullmatch(line.split(self.delimiter)[0].strip('#" '))
        return not (self.key and is_remark and self.is_row(line))


def layout_of(lines: Sequence[str], key: Key) -> Layout | None:
    """None if no row has two cells."""
    split = {delimiter: dict(_rows(lines, delimiter)) for delimiter in _DELIMITERS}
    delimiter = max(split, key=lambda each: _fit(split[each], each))
    rows = split[delimiter]
    comments = {line for line in rows if COMMENT.match(lines[line - 1])}
    values = [line for line in rows if line not in comments and _holds_values(rows[line])]
    values = [line for line in values if not _is_in_header(rows[line], rows.get(line - 1, []))]
    headed = {line: [heading_of(index, cell) for index, cell in enumerate(rows[line])] for line in rows}

    def candidate(line: int) -> tuple[tuple[int, ...], Layout]:
        """A title or a comment may name the time too, so the rows that could be the header are ranked."""
        cells, below = rows[line], [each for each in values if each > line][:2]
        headings, named = headed[line], key(headed[line])
        column = named.index if named else next(index for index, cell in enumerate(cells) if cell)
        keyed = [bool(VALUE.fullmatch("".join(rows[each][column : column + 1]))) for each in below]
        first, width = (below[0], _width(rows[below[0]])) if below else (len(lines) + 1, 0)
        rank = (bool(named), any(keyed[:1]), _width(cells) >= width, all(keyed), -first)
        if line in values and not named:
            headings, first = [heading_of(index, "") for index in range(len(cells))], line
        layout = Layout(delimiter, line, headings, column, first)
        return (*rank, line not in comments, -_units_in(cells) - cells.count("-"), line), layout

    # A row of numbers heads a table only where it is wider than the row above, and a repeated header never does.
    possible = [
        line
        for line, above in zip(rows, [[], *rows.values()], strict=False)
        if _width(rows[line]) > 1
        and re.search(r"\w", "".join(rows[line]))
        and (line not in values or _width(above) < _width(rows[line]) or key(headed[line]))
        and not any(rows[each] == rows[line] for each in rows if each < line)
    ]
    if not possible:
        return None
    layout = max(map(candidate, possible), key=lambda each: each[0])[1]
    first = rows.get(layout.first_line)
    if first and delimiter == " " and len(first) != len(layout.headings):
        return None  # spaces within names would put them over the wrong columns
    layout = replace(layout, has_remarks=bool(first and not VALUE.fullmatch(first[0])))
    if layout.first_line == layout.header_line:
        return layout
    between = range(layout.header_line + 1, layout.first_line)
    early = [
        line for line in between if layout.is_row(lines[line - 1]) and not layout.is_comment(lines[line - 1])
    ]
    start = min([*early, layout.first_line])
    below = [
        rows[line]
        for line in range(layout.header_line + 1, start)
        if rows.get(line, []) not in ([], rows[layout.header_line])
        and (line not in comments or _are_units(rows[line], rows[layout.header_line]))
    ]
    above = rows.get(layout.header_line - 1, [])
    if not below and _is_units_row(above, rows[layout.header_line]):
        below = [above]
    headings = _described(layout.headings, lines[: layout.header_line - 1], below)
    repeated = frozenset(line.rstrip(f"{delimiter} \n") for line in lines[layout.header_line - 1 : start - 1])
    return replace(layout, headings=headings, first_line=start, repeated=repeated)


def _rows(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those with two cells or more."""
    for line, text in enumerate(lines, 1):
        if len(text) < csv.field_size_limit():
            text = re.sub(r"^[# ]*([Uu]nits: )?", "", text.rstrip("\n"))
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
            if delimiter == " ":  # a unit in brackets stays with its name
                cells = re.sub(r"\0(?=[\[(])(?<=\w\0)", " ", "\0".join(filter(None, cells))).split("\0")
            if any(cells := [cell.strip() for cell in cells]) and cells[1:]:
                yield line, cells


def _fit(rows: _Rows, delimiter: str) -> tuple[int, int]:
    """How much of the text a separator turns into values. Spaces part words too, so they get whole rows alone."""
    counted = [cells for cells in rows.values() if delimiter != " " or all(map(VALUE.fullmatch, cells))]
    return sum(len(cell) for cells in counted for cell in cells if VALUE.fullmatch(cell)), bool(counted)


def _width(cells: Sequence[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell), default=0)


def _holds_values(cells: Sequence[str]) -> bool:
    return any(map(VALUE.fullmatch, cells))


def _units_in(cells: Sequence[str]) -> int:
    return sum(bool(UNIT.fullmatch(cell.strip("[]()"))) for cell in cells if cell.lower() != "gps")


def _are_units(comment: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a comment has a cell for each name, and no fewer known units than words."""
    words = [cell for cell in comment if re.search(r"[^\W\d]{4}", cell) and not _units_in([cell])]
    return len(comment) >= _width(names) and _units_in(comment) >= max(1, len(words))


def _is_units_row(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Of a row above the names, where a title is likelier. So its first cell must be a known unit."""
    return bool(_units_in(cells[:1])) and len(cells) == len(names) and _are_units(cells, names)


def _is_in_header(cells: Sequence[str], above: Sequence[str]) -> bool:
    """Rows that only seem to hold values: units with a 1 among them, and the channels' numbers below the units."""
    if _units_in(cells[:1]):
        return not _holds_values([cell for cell in cells if cell != "1"])
    return bool(_units_in(above[:1])) and list(cells) == ["", *map(str, range(1, len(cells)))]


def _described(
    headings: Sequence[Heading], titles: Sequence[str], below: Sequence[list[str]]
) -> list[Heading]:
    """With the units of the rows below the names, or of a list above them, as VBOX has. Another row names sources."""
    listed = [heading_of(0, title.strip()) for title in titles]
    units = {each.name: each.unit for each in listed if each.ends_in_unit}
    stated, sources, *_ = [
        [*row, *[""] * len(headings)] for row in (*sorted(below, key=_units_in, reverse=True), [], [])
    ]
    described = []
    for heading, cell in zip(headings, stated, strict=False):
        unit = cell[1:-1] if cell[:1] + cell[-1:] in ("[]", "()") else cell
        unit = unit * (unit != "-")  # which fills a gap as often as it states a unit
        described.append(
            replace(heading, unit=unit or (units.get(heading.name) if heading.unit is None else heading.unit))
        )
    return told_apart(described, sources[: len(headings)])
