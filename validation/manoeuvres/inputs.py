"""Inputs over time from a CSV file, as people and spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import InputError, Place, closest, located, notices, suggest
from halfshaft.model.base.files import read_text
from halfshaft.validation.analysis.metrics import first
from halfshaft.validation.analysis.parts import parts_of, ratios, start_in
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.results import Column
from halfshaft.validation.running.runner import Script, Steps, steps_in

MAX_INPUT_BYTES = 256 * 2**20
_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 200
_BATCH = 10_000  # steps whose inputs are worked out at once
_MISSPELT = 0.7  # how like an input's name a column's must be to be taken for it
_TIME_NAMES = ("time", "t")
_SECONDS = ("s", "sec", "seconds")
#: Only a file that simulate wrote has these.
_RECORDED = {"SolverResidual", "SolverRounds"}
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
        """From the first, as a logger's clock need not start at 0."""
        times = self._clock()
        if 0 < times[0] < times[-1]:
            digits = 14 - int(math.log10(times[-1]))  # beyond them, the difference is rounding
            times = np.round(times - times[0], digits)
        return times

    def _clock(self) -> Column:
        self._check_unit(self.clock, "s")
        times = self._numbers(self.clock)
        self._refuse(self.clock, times, times < 0, "times start at 0 or later")
        self._refuse(
            self.clock, times, np.diff(times, prepend=0) < 0, "times must not fall; repeat one for a jump"
        )
        return times

    def script(self, fmu: Instance, step: float, duration: float, given: Collection[str]) -> Script:
        """Each step gets the values at its start: real ones interpolated, whole ones held.

        `given` names the variables that the user has set.
        """
        times, columns = self.times(), self._columns(fmu, given)
        if (start := self._number(self.rows[0][1][self.clock.index], self.clock, self.rows[0][0])) > times[0]:
            remark = f"starts at {start:.15g} s, which is the run's time 0; to wait that long, add a row at 0"
            notices.warning(located(self._place(self.clock, self.rows[0][0]), remark))
        gear = None if "InitialGear" in given else _first_gear(fmu, columns)
        smooth = {name for name in columns if fmu.ports[name].type == "Real"}
        if times[1:].size and {heading.name for heading in self.headings} >= _RECORDED:
            # Each row of a recording holds the inputs of the step that ends there.
            times, columns, smooth = times[:-1], {name: values[1:] for name, values in columns.items()}, set()
        count = int(steps_in(duration, step))

        def play(fmu: Instance) -> Steps:
            if gear is not None:
                start_in(fmu, gear)
            for begin in range(0, count, _BATCH):
                starts = np.arange(begin, min(count, begin + _BATCH)) * step
                values = {
                    name: _sampled(times, column, starts, step, name in smooth).tolist()
                    for name, column in columns.items()
                }
                for index in range(len(starts)):
                    for name, column in values.items():
                        fmu[name] = column[index]
                    yield 0

        return play

    def _columns(self, fmu: Instance, given: Collection[str]) -> dict[str, Column]:
        inputs = fmu.names("input")
        by_spelling = {_folded(name): name for name in [*fmu.ports, *inputs]}
        columns: dict[str, Column] = {}
        unused, unknown = [], []
        for heading in self.headings:
            place = self._place(heading, self.header_line)
            name = heading.name if heading.name in fmu else by_spelling.get(_folded(heading.name))
            if name in columns or _folded(heading.name) == _folded(self.clock.name):
                raise InputError(place, f"is a second column for {name or 'the time'}; keep one")
            if name is None and _TIRE_INPUT.match(_folded(heading.name)) and "Speed" in fmu:
                raise InputError(place, f"is not an input of {fmu.name}; build the FMU without --vehicle")
            if name in inputs:
                columns[name] = self._values(heading, name, fmu)
            else:
                unused.append(heading.name or f"column {heading.index + 1}")
                unknown += [heading] * (name is None)
        for heading in unknown:
            if (meant := _meant(heading.name, inputs)) and meant not in columns and meant not in given:
                advice = f"If it is another channel, remove it or add a column {meant}"
                cause = f"is not an input of {fmu.name}; did you mean {meant}? {advice}"
                raise InputError(self._place(heading, self.header_line), cause)
        place = Place(self.file, self.header_line)
        if not columns:
            raise InputError(place, f"no column is an input of {fmu.name}; {suggest('', inputs)}")
        if unused:
            listed = ", ".join(unused[:8]) + (f" and {len(unused) - 8} more" if len(unused) > 8 else "")
            notices.warning(located(place, f"ignoring columns that are not inputs of {fmu.name}: {listed}"))
        if "Throttle" in columns and "GearRequest" not in (*columns, *given) and _is_manual(fmu):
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
        accepted = {"": ("", "1", "01"), "s": (*_SECONDS, "")}.get(unit, (_folded(unit),))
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


def _meant(name: str, inputs: Sequence[str]) -> str | None:
    """The input that a column's name is a misspelling of, or begins with."""
    begun = [each for each in inputs if _folded(name).startswith(_folded(each))]
    return closest(name, inputs, _MISSPELT) or max(begun, key=len, default=None)


def _first_gear(fmu: Instance, columns: dict[str, Column]) -> int | None:
    """What the first row asks of a manual, or of an automatic that is worked like one."""
    follows = "Selector" in columns and columns["Selector"][0] == FOLLOW_REQUEST
    return (
        int(columns["GearRequest"][0]) if "GearRequest" in columns and (follows or _is_manual(fmu)) else None
    )


def _is_manual(fmu: Instance) -> bool:
    parts = parts_of(fmu)
    return not parts.automatic and any(ratios(fmu, gearbox) for gearbox in parts.gearboxes)


def read_inputs(path: Path) -> InputFile:
    file = str(path)
    text = read_text(path, MAX_INPUT_BYTES)
    delimiter, header_line, headings = _header(text, file)
    clock = _clock_among(headings)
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
    """The last row above the numbers that has a time column and another, with its delimiter and line.

    A title or a comment may mention the time too. A row as wide as the numbers wins, then one that is no comment.
    """
    lines = text.split("\n", _MAX_TITLE_LINES)[:_MAX_TITLE_LINES]
    found: list[tuple[str, int, list[Heading]]] = []
    width = 0
    for line, written in enumerate(lines, 1):
        rows = {each: next(_rows(written.lstrip("# "), each, file), (line, []))[1] for each in _DELIMITERS}
        if found and not written.lstrip().startswith("#"):
            numeric = [cells for d, _, names in found if _holds_values(cells := rows[d], _clock_among(names))]
            if width := max((sum(map(bool, cells)) for cells in numeric), default=0):
                break
            if any(cell.strip("[]()") in _SECONDS for cell in rows[found[-1][0]]):
                continue  # a row of units, in which t is tonnes
        for delimiter, cells in rows.items():
            headings = [_heading(index, cell) for index, cell in enumerate(cells)]
            if sum(map(bool, cells)) > 1 and any(_folded(h.name) in _TIME_NAMES for h in headings):
                found.append((delimiter, line, headings))
                break
    if not found:
        raise InputError(
            Place(file), "has no header naming a time column and an input, such as: time,Throttle"
        )
    return max(found, key=lambda f: (len(f[2]) >= width, not lines[f[1] - 1].lstrip().startswith("#"), f[1]))


def _clock_among(headings: Sequence[Heading]) -> Heading:
    return next(heading for heading in headings if _folded(heading.name) in _TIME_NAMES)


def _holds_values(cells: Sequence[str], clock: Heading) -> bool:
    numbers = [index for index, cell in enumerate(cells) if _NUMBER.fullmatch(cell.replace(",", "."))]
    return clock.index in numbers and len(numbers) > 1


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
