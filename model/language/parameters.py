"""How a component declares its parameters. Checks, FMU metadata and the reference all come from here."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, Final

from halfshaft.model.base.errors import suggest
from halfshaft.model.base.limits import MAX_GRID_POINTS, MAX_TABLE_POINTS
from halfshaft.model.base.variables import ANY, Range, ValueType, Variable

#: The default of a parameter that must be given.
REQUIRED: Final = "required"
#: The default of a parameter whose absence leaves a behaviour out.
ABSENT: Final = None


class BadValueError(Exception):
    """A value that its declaration refuses. `index` is "" or such as "[2]"."""

    def __init__(self, cause: str, index: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.index = index


def shown(value: Any) -> str:
    """A value as a message quotes it."""
    if value is None:
        return "null"
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def checked_number(value: Any, accepted: Range, index: str = "", whole: bool = False) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise BadValueError(f"is {shown(value)}; it must be a number", index)
    try:
        number = float(value)
    except OverflowError:
        raise BadValueError("is too large; it must be a finite number", index) from None
    if number not in accepted:
        raise BadValueError(f"is {number:g}; it must be {accepted}", index)
    if whole and not number.is_integer():
        raise BadValueError(f"is {number:g}; it must be a whole number", index)
    return number


def _checked_list(value: Any, example: str, index: str = "", most: int = MAX_TABLE_POINTS) -> list[Any]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple) or not value:
        raise BadValueError(f"is {shown(value)}; it must be {example}", index)
    if len(value) > most:
        raise BadValueError(f"has {len(value)} entries; the limit is {most}", index)
    return list(value)


@dataclass(frozen=True)
class Parameter(ABC):
    key: str
    default: Any
    meaning: str

    @abstractmethod
    def check(self, value: Any) -> Any:
        """The value in its standard form, or a `BadValueError`."""

    @abstractmethod
    def accepts(self) -> str:
        """What may be given, for messages and the reference."""

    def variables(self, name: str, value: Any) -> Iterator[Variable]:
        """The FMU parameters that hold the value. One that changes the structure has none."""
        return iter(())


@dataclass(frozen=True)
class Number(Parameter):
    unit: str = ""
    range: Range = ANY
    _: KW_ONLY
    tunable: bool = False
    whole: bool = False

    def check(self, value: Any) -> Any:
        return checked_number(value, self.range, whole=self.whole)

    def accepts(self) -> str:
        return f"a whole number, {self.range}" if self.whole else str(self.range)

    def variables(self, name: str, value: Any) -> Iterator[Variable]:
        kind: ValueType = "Integer" if self.whole else "Real"
        yield Variable(name, self.unit, self.meaning, kind, value, self.range, self.tunable)


@dataclass(frozen=True)
class Numbers(Number):
    """A list. Its length is structure; its entries are FMU parameters."""

    def check(self, value: Any) -> Any:
        entries = _checked_list(value, "a list of one or more numbers")
        return [checked_number(entry, self.range, f"[{i}]", self.whole) for i, entry in enumerate(entries, 1)]

    def accepts(self) -> str:
        return f"a list, each {self.range}"

    def variables(self, name: str, value: Any) -> Iterator[Variable]:
        for i, entry in enumerate(value, 1):
            yield from super().variables(f"{name}[{i}]", entry)


@dataclass(frozen=True)
class NumberOrList(Number):
    """One number, or a list of them such as one for each gear."""

    def check(self, value: Any) -> Any:
        return Numbers(**vars(self)).check(value) if isinstance(value, list | tuple) else super().check(value)

    def accepts(self) -> str:
        return f"a number or a list, {self.range}"

    def variables(self, name: str, value: Any) -> Iterator[Variable]:
        return (Numbers if isinstance(value, list) else Number)(**vars(self)).variables(name, value)


@dataclass(frozen=True)
class Table(Parameter):
    """Rows of [x, y], with x rising. A `wide` table has any number of y in each row."""

    units: tuple[str, str] = ("", "")
    ranges: tuple[Range, Range] = (ANY, ANY)
    _: KW_ONLY
    wide: bool = False
    most_rows: int = MAX_TABLE_POINTS

    def check(self, value: Any) -> Any:
        rows: list[list[float]] = []
        for i, row in enumerate(_checked_list(value, self.accepts(), most=self.most_rows), 1):
            entries = _checked_list(row, f"a row such as {self._row}", f"[{i}]")
            width = max(2, len(rows[0]) if rows else len(entries)) if self.wide else 2
            if len(entries) != width:
                raise BadValueError(f"is {shown(row)}; each row must hold {width} numbers", f"[{i}]")
            rows.append(
                [
                    checked_number(entry, self.ranges[j > 1], f"[{i},{j}]")
                    for j, entry in enumerate(entries, 1)
                ]
            )
            if i > 1 and rows[-1][0] <= rows[-2][0]:
                cause = f"is {rows[-1][0]:g}; it must be above the {rows[-2][0]:g} of the row before"
                raise BadValueError(cause, f"[{i},1]")
        return rows

    @property
    def _row(self) -> str:
        return f"[{self.units[0] or 'x'}, {self.units[1] or 'y'}{', ...' if self.wide else ''}]"

    def accepts(self) -> str:
        return f"a list of one or more rows {self._row}, rising in the first column"

    def variables(self, name: str, value: Any) -> Iterator[Variable]:
        for i, row in enumerate(value, 1):
            for j, entry in enumerate(row, 1):
                unit, accepted = self.units[j > 1], self.ranges[j > 1]
                yield Variable(f"{name}[{i},{j}]", unit, self.meaning, start=entry, range=accepted)


@dataclass(frozen=True)
class Grid(Parameter):
    """A value by x and y. The first row is [0, y1, y2, ...], and each later one is [x, value at y1, ...].

    With `several`, a list of such maps may stand in its place.
    """

    units: tuple[str, str, str] = ("", "", "")  # of x, y and the value
    ranges: tuple[Range, Range, Range] = (ANY, ANY, ANY)
    _: KW_ONLY
    several: bool = False

    def is_list(self, value: Any) -> bool:
        """Whether the value is several maps, and not the rows of one."""
        for _ in range(3):
            if not isinstance(value, list | tuple) or not value:
                return False
            value = value[0]
        return self.several

    def check(self, value: Any) -> Any:
        if not self.is_list(value):
            return self.check_one(value)
        maps = []
        for number, each in enumerate(_checked_list(value, "a list of maps"), 1):
            try:
                maps.append(self.check_one(each))
            except BadValueError as error:
                raise BadValueError(error.cause, f"[{number}{error.index.replace('[', ',') or ']'}") from None
        return maps

    def check_one(self, value: Any) -> Any:
        rows: list[list[float]] = []
        for i, row in enumerate(_checked_list(value, self.accepts()), 1):
            entries = _checked_list(row, "a row of numbers", f"[{i}]")
            width = len(rows[0]) if rows else max(2, len(entries))
            if len(entries) != width:
                raise BadValueError(f"is {shown(row)}; each row must hold {width} numbers", f"[{i}]")
            rows.append(
                [checked_number(e, self._of(i, j)[1], f"[{i},{j}]") for j, e in enumerate(entries, 1)]
            )
        if len(rows) < 2:
            raise BadValueError(f"has only its first row; it must be {self.accepts()}")
        if rows[0][0] != 0:
            raise BadValueError(f"is {rows[0][0]:g}; the corner must be 0, in {self.accepts()}", "[1,1]")
        if (size := len(rows) * len(rows[0])) > MAX_GRID_POINTS:
            raise BadValueError(f"has {size} entries; the limit is {MAX_GRID_POINTS}")
        for axis, index in ((rows[0][1:], "[1,{}]"), ([row[0] for row in rows[1:]], "[{},1]")):
            for number, (before, entry) in enumerate(pairwise(axis), 3):
                if entry <= before:
                    cause = f"is {entry:g}; it must be above the {before:g} before it"
                    raise BadValueError(cause, index.format(number))
        return rows

    def _of(self, row: int, column: int) -> tuple[str, Range]:
        if (row, column) == (1, 1):
            return "", ANY
        which = 0 if column == 1 else 1 if row == 1 else 2
        return self.units[which], self.ranges[which]

    def accepts(self) -> str:
        x, y, value = (unit or name for unit, name in zip(self.units, ("x", "y", "value"), strict=True))
        return f"a first row [0, {y}, ...] and then rows [{x}, {value}, ...], with both axes rising"

    def variables(self, name: str, value: Any) -> Iterator[Variable]:
        maps = {f"{n},": each for n, each in enumerate(value, 1)} if self.is_list(value) else {"": value}
        for which, rows in maps.items():
            for i, row in enumerate(rows, 1):
                for j, entry in enumerate(row, 1):
                    unit, accepted = self._of(i, j)
                    yield Variable(f"{name}[{which}{i},{j}]", unit, self.meaning, start=entry, range=accepted)


@dataclass(frozen=True)
class Choice(Parameter):
    """One of a few words, or with `several` a list of them."""

    choices: tuple[str, ...] = ()
    _: KW_ONLY
    several: bool = False

    def check(self, value: Any) -> Any:
        if not self.several:
            return self._word(value, "")
        if isinstance(value, str):
            return [self._word(value, "")]
        return [self._word(word, f"[{i}]") for i, word in enumerate(_checked_list(value, self.accepts()), 1)]

    def _word(self, value: Any, index: str) -> str:
        if not isinstance(value, str) or value not in self.choices:
            raise BadValueError(f"is {shown(value)}; {suggest(str(value), self.choices)}", index)
        return value

    def accepts(self) -> str:
        return f"one of {', '.join(self.choices)}{', or a list of them' if self.several else ''}"


@dataclass(frozen=True)
class Flag(Parameter):
    def check(self, value: Any) -> Any:
        if not isinstance(value, bool):
            raise BadValueError(f"is {shown(value)}; it must be true or false")
        return value

    def accepts(self) -> str:
        return "true or false"
