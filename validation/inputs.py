"""Inputs over time from a CSV file, as people and spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from halfshaft.model.errors import InputError, Place, closest, located, notices, suggest
from halfshaft.model.files import read_text
from halfshaft.validation.instance import Instance
from halfshaft.validation.metrics import first
from halfshaft.validation.parts import parts_of, ratios
from halfshaft.validation.results import Column
from halfshaft.validation.runner import Script, Steps

MAX_INPUT_BYTES = 256 * 2**20
_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 200
_BATCH = 10_000  # steps whose inputs are worked out at once
_TIME_NAMES = ("time", "t")
_PEDALS = ("Throttle", "Brake", "Handbrake", "ClutchPedal")
_TIRE_INPUT = re.compile("tire(torque(?!applied)|damping)")
_WITH_UNIT = re.compile(r"(?P<name>.*?)\s*[\[(](?P<unit>[^\[\]()]*)[\])]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
#: Reads either as a decimal or as a number with a thousands separator.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
#: Thousands separators that nothing else can be taken for: spaces, or any before a decimal mark.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}((\s\d{3})+(\.\d+)?|(,\d{3})+\.\d+)")
#: A spreadsheet's error values, such as #N/A and #DIV/0!, are no comments.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/?[AVD]$)")
_TRUTH = {"true": 1.0, "false": 0.0}

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True)
class Heading:
    index: int
    name: str
    unit: str | None


@dataclass(frozen=True)
class InputFile:
    """A table of text with a time column. Its other columns get their meaning from an FMU."""

    file: str
    header_line: int
    clock: Heading
    headings: list[Heading]
    rows: list[Row]
    decimal_mark: str

    @property
    def gives_tire_torques(self) -> bool:
        return any(_TIRE_INPUT.match(_folded(h.name)) for h in self.headings)

    def times(self) -> Column:
        self._check_unit(self.clock, "s")
        times = self._numbers(self.clock)
        self._refuse(self.clock, times, times < 0, "times start at 0 or later")
        self._refuse(
            self.clock, times, np.diff(times, prepend=0) < 0, "times must not fall; repeat one for a jump"
        )
        return times

    def script(self, fmu: Instance, step: float, duration: float) -> Script:
        """Each step gets the values at its start: real ones interpolated, whole ones held."""
        times, columns = self.times(), self._columns(fmu)
        count = math.ceil(duration / step - 1e-6)

        def play(fmu: Instance) -> Steps:
            for begin in range(0, count, _BATCH):
                starts = np.arange(begin, min(count, begin + _BATCH)) * step
                values = {
                    name: _sampled(times, column, starts, step, fmu.ports[name].type == "Real").tolist()
                    for name, column in columns.items()
                }
                for index in range(len(starts)):
                    for name, column in values.items():
                        fmu[name] = column[index]
                    yield 0

        return play

    def _columns(self, fmu: Instance) -> dict[str, Column]:
        inputs = fmu.names("input")
        by_spelling = {_folded(name): name for name in [*fmu.ports, *inputs]}
        columns: dict[str, Column] = {}
        unused = []
        for heading in self.headings:
            place = self._place(heading, self.header_line)
            name = heading.name if heading.name in fmu else by_spelling.get(_folded(heading.name))
            if name in columns or _folded(heading.name) == _folded(self.clock.name):
                raise InputError(place, f"is a second column for {name or 'the time'}; keep one")
            if name is None and _TIRE_INPUT.match(_folded(heading.name)) and "Speed" in fmu:
                raise InputError(place, f"is not an input of {fmu.name}; build the FMU without --vehicle")
            if name in inputs:
                columns[name] = self._values(heading, name, fmu)
            elif name is None and closest(heading.name, inputs):
                raise InputError(place, f"is not an input of {fmu.name}; {suggest(heading.name, inputs)}")
            else:
                unused.append(heading.name or f"column {heading.index + 1}")
        place = Place(self.file, self.header_line)
        if not columns:
            raise InputError(place, f"no column is an input of {fmu.name}; {suggest('', inputs)}")
        if unused:
            listed = ", ".join(unused[:8]) + (f" and {len(unused) - 8} more" if len(unused) > 8 else "")
            notices.warning(located(place, f"ignoring columns that are not inputs of {fmu.name}: {listed}"))
        if "Throttle" in columns and "GearRequest" not in columns and _is_manual(fmu):
            notices.warning(
                located(place, f"{fmu.name} is a manual and stays in neutral; add a column GearRequest")
            )
        return columns

    def _values(self, heading: Heading, name: str, fmu: Instance) -> Column:
        self._check_unit(heading, fmu.ports[name].unit)
        values = self._numbers(heading)
        port = fmu.ports[name]
        if name in _PEDALS and (row := first((values < 0) | (values > 1))) is not None:
            notices.warning(str(self._about(heading, row, values, "pedals are clamped to between 0 and 1")))
        self._refuse(
            heading,
            values,
            (values < port.range.low) | (values > port.range.high),
            f"it must be {port.range}",
        )
        if port.type != "Real":
            wrong = (values != np.round(values)) | (np.abs(values) >= 2**31)
            self._refuse(heading, values, wrong, "it must be a small whole number")
        return values

    def _refuse(self, heading: Heading, values: Column, wrong: Column, rule: str) -> None:
        if (row := first(wrong)) is not None:
            raise self._about(heading, row, values, rule)

    def _about(self, heading: Heading, row: int, values: Column, rule: str) -> InputError:
        return InputError(self._place(heading, self.rows[row][0]), f"is {values[row]:g}; {rule}")

    def _check_unit(self, heading: Heading, unit: str) -> None:
        accepted = {"": ("", "1", "01"), "s": ("s", "sec", "seconds", "")}.get(unit, (_folded(unit),))
        if heading.unit is not None and _folded(heading.unit) not in accepted:
            cause = f"is in {heading.unit}; give it {f'in {unit}' if unit else 'as a plain number'}"
            raise InputError(self._place(heading, self.header_line), cause)

    def _numbers(self, heading: Heading) -> Column:
        return np.array([self._number(cells[heading.index], heading, line) for line, cells in self.rows])

    def _number(self, cell: str, heading: Heading, line: int) -> float:
        text = cell.replace("−", "-")
        if text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        if not self.decimal_mark and _AMBIGUOUS.fullmatch(text):
            cause = f"is {cell}, which could have decimals or thousands; add a decimal or drop the separator"
            raise InputError(self._place(heading, line), cause)
        if self.decimal_mark == ",":
            text = text.translate(str.maketrans(",.", ".,"))
        if _GROUPED.fullmatch(text):
            text = re.sub(r"[\s,]", "", text)
        if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text)):
            example = f"-1200{self.decimal_mark or '.'}5"
            cause = f"is {repr(cell[:40]) if cell else 'empty'}; it must be a finite number such as {example}"
            raise InputError(self._place(heading, line), cause)
        return value

    def _place(self, heading: Heading, line: int) -> Place:
        return Place(self.file, line, key=heading.name)


def _is_manual(fmu: Instance) -> bool:
    parts = parts_of(fmu)
    return not parts.automatic and any(ratios(fmu, gearbox) for gearbox in parts.gearboxes)


def read_inputs(path: Path) -> InputFile:
    file = str(path)
    text = read_text(path, MAX_INPUT_BYTES)
    delimiter, header_line, headings = _header(text, file)
    clock = next(heading for heading in headings if _folded(heading.name) in _TIME_NAMES)
    rows = [
        (line, cells + [""] * (len(headings) - len(cells)))
        for line, cells in _rows(text, delimiter, file)
        if line > header_line and any(cells) and not _COMMENT.match(cells[0])
    ]
    if rows and not any(re.match(r"[+-]?\.?\d", cell) for cell in rows[0][1]):  # of units
        units = [cell.strip("[]()") for cell in rows.pop(0)[1]]
        headings = [replace(heading, unit=units[heading.index] or heading.unit) for heading in headings]
        clock = headings[clock.index]
    if not rows:
        raise InputError(Place(file, header_line), "there are no rows below the header; give at least one")
    for line, cells in rows:
        if any(cells[len(headings) :]):
            cause = f"has {len(cells)} values under {len(headings)} column names"
            advice = "; with decimal commas, separate the columns by semicolons" if delimiter == "," else ""
            raise InputError(Place(file, line), cause + advice)
    others = [h for h in headings if h != clock and (h.name or any(cells[h.index] for _, cells in rows))]
    return InputFile(file, header_line, clock, others, rows, _decimal_mark(rows, delimiter))


def _header(text: str, file: str) -> tuple[str, int, list[Heading]]:
    """The first row that has a time column and another, with its delimiter and line."""
    for line, written in enumerate(text.split("\n", _MAX_TITLE_LINES)[:_MAX_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            for _, cells in _rows(written.lstrip("# "), delimiter, file):
                headings = [_heading(index, cell) for index, cell in enumerate(cells)]
                if sum(map(bool, cells)) > 1 and any(_folded(h.name) in _TIME_NAMES for h in headings):
                    return delimiter, line, headings
    raise InputError(Place(file), "has no header naming a time column and an input, such as: time,Throttle")


def _heading(index: int, cell: str) -> Heading:
    match = _WITH_UNIT.fullmatch(cell)
    return Heading(index, match["name"], match["unit"]) if match else Heading(index, cell, None)


def _rows(text: str, delimiter: str, file: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(Place(file, reader.line_num), f"is not CSV text: {error}") from None


def _decimal_mark(rows: Sequence[Row], delimiter: str) -> str:
    """The mark that the numbers use; empty if none of them shows it."""
    for _, cells in rows:
        for cell in cells:
            marked = "." in cell or "," in cell
            if both := re.fullmatch(r"[+-]?\d+(,[\d,]+(\.)|\.[\d.]+(,))\d+", cell):
                return both[2] or both[3]
            if marked and _NUMBER.fullmatch(cell.replace(",", ".")) and not _AMBIGUOUS.fullmatch(cell):
                return "." if "." in cell else ","
    return "." if delimiter == "," else ""


def _folded(name: str) -> str:
    """A name without its letter case, spaces and punctuation. A per cent sign is kept: it is a unit."""
    return re.sub(r"[^\w%]|_", "", name.casefold())


def _sampled(times: Column, values: Column, at: Column, step: float, interpolate: bool) -> Column:
    # The margin puts a jump that falls on a step's start, give or take rounding, into that step.
    before = np.clip(np.searchsorted(times, at + 1e-6 * step, side="right") - 1, 0, len(times) - 1)
    after = np.minimum(before + 1, len(times) - 1)
    span = times[after] - times[before]
    share = np.clip((at - times[before]) / np.where(span > 0, span, np.inf), 0, 1) if interpolate else 0
    sampled: Column = values[before] + share * (values[after] - values[before])
    return sampled
