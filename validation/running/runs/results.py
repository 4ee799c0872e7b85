"""What a run recorded."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.errors import suggest
from halfshaft.model.base.files import replacing

Column = NDArray[Any]

_VALUES_AT_ONCE = 2**16
_EXACT_POWERS = 10.0 ** np.arange(23)


class Swing(NamedTuple):
    time: float
    low: float
    high: float


class Results(dict[str, Column]):
    """An array for "time" and for each recorded variable. It is a dict, so `pandas.DataFrame(results)` works.

    The first row is the initial state. Each later row describes the step that ends at its time, and
    holds the inputs which that step used.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        units: Mapping[str, str],
        misses: int = 0,
        first_miss: float | None = None,
        chatter: Mapping[str, Swing] | None = None,
    ) -> None:
        super().__init__(columns)
        self.units = units
        #: In how many steps of the whole run the solver ran out of rounds, and when the first began, s.
        self.misses = misses
        self.first_miss = first_miss
        #: When each watched variable was first seen to swing from substep to substep.
        self.chatter = chatter or {}

    def __missing__(self, name: str) -> Column:
        raise KeyError(f"{name} was not recorded; {suggest(name, self)}")

    def __repr__(self) -> str:
        return f"<Results: {len(self)} columns, {len(self.time)} rows, {self.time[-1]:g} s>"

    @property
    def time(self) -> Column:
        return self["time"]

    def rows(self, which: slice | Column) -> "Results":
        return self._with({name: column[which] for name, column in self.items()})

    def without(self, names: Iterable[str]) -> "Results":
        dropped = set(names)
        return self._with({name: column for name, column in self.items() if name not in dropped})

    def between(self, start: float, end: float) -> "Results":
        return self.rows(slice(*np.searchsorted(self.time, [start, end])))

    def write_csv(self, path: Path) -> None:
        """To ten significant digits."""
        header = io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(map(_inert, self))
        rows = max(1, _VALUES_AT_ONCE // len(self))
        with replacing(path) as scratch, scratch.open("wb") as file:
            file.write(header.getvalue().encode())
            for start in range(0, len(self.time), rows):
                file.write(_lines(np.column_stack([each[start : start + rows] for each in self.values()])))

    def _with(self, columns: Mapping[str, Column]) -> "Results":
        return Results(columns, self.units, self.misses, self.first_miss, self.chatter)


def joined(pieces: list[Results]) -> Results:
    """One after the other. It empties them as it goes, so that no row is held twice."""
    columns = {name: np.concatenate([piece.pop(name) for piece in pieces]) for name in list(pieces[0])}
    return Results(columns, pieces[0].units)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> None:
    """Writes a CSV file of text and numbers."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for row in (header, *rows):
            writer.writerow(_inert(cell) if isinstance(cell, str) else _number(cell) for cell in row)


def _lines(table: Column) -> bytes:
    """orjson prints numbers many times as fast as Python. It prints every digit, so they are rounded first."""
    import orjson

    with np.errstate(all="ignore"):
        decimals = np.where(table == 0, 0, 9 - np.floor(np.log10(np.abs(table))))
        is_usual = (decimals >= 0) & (decimals < len(_EXACT_POWERS))
        scale = _EXACT_POWERS[np.where(is_usual, decimals, 0).astype(np.intp)]
        rounded = np.rint(table * scale) / scale + 0.0  # adding zero turns -0 into 0
    rounded[~is_usual] = [float(f"{value:.10g}") for value in table[~is_usual].tolist()]
    text = orjson.dumps(np.ascontiguousarray(rounded), option=orjson.OPT_SERIALIZE_NUMPY)
    text = text[2:-1].replace(b"]", b",]").replace(b".0,", b",").replace(b",],[", b"\n")
    return text[:-2].replace(b"null", b"nan") + b"\n"


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"


def _inert(text: str) -> str:
    """Text that a spreadsheet does not take for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
