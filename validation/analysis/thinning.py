"""Keeps few enough rows of a run of any length, and among them those on which a verdict rests."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from halfshaft.validation.running.runs.results import Column, Results, joined
from halfshaft.validation.running.runs.runner import USUAL_STEP

MOST_ROWS = 60_000  # at an even pace: about 100 MB for a car
_MOST_PIECES = 32
_ROW, _PINNED = ":row", ":pinned"  # columns that no variable can be named as


class Thinning:
    """It keeps every row at first. When they get too many it keeps one in 10 ms, then half of those, and so on."""

    def __init__(self, every: int = 1, most: float | None = None) -> None:
        """Or it starts with one row in `every`, and finds `most` of those too many."""
        self._every, self._most, self._count = every, most or MOST_ROWS, 0
        self._pieces: list[Results] = []
        self._extremes: dict[tuple[Hashable, int], float] = {}

    def records(self, columns: Mapping[str, Column]) -> list[int]:
        """The rows in which one of them is higher or lower than in all earlier stretches, or is NaN."""
        rows = []
        for name, column in columns.items():
            for sign, row in ((1, column.argmax()), (-1, column.argmin())):
                if not (value := sign * float(column[row])) <= self._extremes.get((name, sign), -np.inf):
                    self._extremes[name, sign] = np.inf if np.isnan(value) else value
                    rows.append(int(row))
        return rows

    def take(self, stretch: Results, pinned: Iterable[int]) -> None:
        """Its first row is the last of the stretch before. The `pinned` rows stay, and so do its ends."""
        numbers = self._count + np.arange(len(stretch.time))
        is_pinned = numbers <= 1  # they show the step's length
        is_pinned[[*pinned, -1]] = True
        kept = is_pinned | (numbers % self._every == 0)
        kept[0] = not self._pieces
        self._count = int(numbers[-1])
        self._pieces.append(
            Results({**stretch, _ROW: numbers, _PINNED: is_pinned}, stretch.units).rows(np.flatnonzero(kept))
        )
        if self._count > self._most * self._every:
            usual = round(USUAL_STEP / (stretch.time[1] - stretch.time[0]))
            self._every = max(2 * self._every, usual)
            for number, piece in enumerate(self._pieces):
                self._pieces[number] = piece.rows(piece[_PINNED] | (piece[_ROW] % self._every == 0))
        if len(self._pieces) > _MOST_PIECES:
            self._pieces = [joined(self._pieces)]

    def results(self) -> Results:
        """Ends it."""
        return joined(self._pieces).without([_ROW, _PINNED])
