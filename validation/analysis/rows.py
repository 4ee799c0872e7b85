"""Finds rows in a run's columns."""

import numpy as np

from halfshaft.validation.running.runs.results import Column

STUCK = 1e-6  # rad/s; the solver holds a stuck element to 1e-8


def first(condition: Column, start: int = 0) -> int | None:
    """The first row from `start` on in which the condition holds."""
    rows = np.flatnonzero(condition[start:])
    return start + int(rows[0]) if len(rows) else None


def row_at(time: Column, moment: float) -> int:
    """The last row at or before that moment."""
    return max(0, int(np.searchsorted(time, moment + 1e-9)) - 1)


def shift_rows(gear: Column) -> Column:
    """The first row of each change from one gear to another. Entering or leaving neutral is none."""
    return np.flatnonzero((gear[1:] != gear[:-1]) & (gear[1:] != 0) & (gear[:-1] != 0)) + 1


def spans(time: Column, holds: Column) -> list[tuple[float, float]]:
    """From when to when the condition holds. Each row stands for the step that ends at its time."""
    edges = np.flatnonzero(np.diff(holds[1:], prepend=False, append=False))
    return [(float(time[start]), float(time[end])) for start, end in edges.reshape(-1, 2)]


def mean_rate(time: Column, values: Column, seconds: float) -> Column:
    """The slope over that long before each row, or over its own step if that is longer."""
    earlier = np.minimum(time[1:] - seconds, time[:-1]).clip(time[0])
    rates = (values[1:] - np.interp(earlier, time, values)) / (time[1:] - earlier)
    return np.concatenate([rates[:1], rates])
