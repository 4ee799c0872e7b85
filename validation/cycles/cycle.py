"""A speed to follow over time: one of the regulations' cycles, or a user's file."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from halfshaft.validation.cycles.hills import Hills
from halfshaft.validation.running.runs.results import Column

KMH, MPH = 1 / 3.6, 0.44704  # m/s
GLANCE = 0.1  # s between the driver's looks at the trace, and between rows unless others are asked for
BAND_SECONDS = 1.0  # the band takes in the target's extremes this long before and after


class Phase(NamedTuple):
    name: str
    start: float  # s
    end: float


class Soak(NamedTuple):
    """A time parked with the engine off, which the cycle's own clock leaves out."""

    start: float  # s
    seconds: float


@dataclass(frozen=True)
class Cycle:
    """Speed and grade are linear between the rows; a gear holds until the next row."""

    name: str
    time: Column = field(repr=False)  # s, rising from 0
    speed: Column = field(repr=False)  # m/s
    grade: Column | None = field(default=None, repr=False)  # rad
    gear: Column | None = field(default=None, repr=False)  # -1 leaves it to the driver
    phases: tuple[Phase, ...] = ()
    tolerance: float = 2 * KMH  # m/s: how far the band reaches beyond the target's extremes
    note: str = ""
    hills: Hills | None = field(default=None, repr=False)  # in place of `grade`
    cold: bool = False  # the engine starts at the air's temperature
    soak: Soak | None = None
    #: The result per distance is the sum of these weights, each times the result of its phases together.
    weights: tuple[tuple[float, tuple[str, ...]], ...] = ()
    is_epas: bool = False  # and so judged by EPA's rule

    @property
    def seconds(self) -> float:
        return float(self.time[-1])

    def speed_at(self, times: Column) -> Column:
        speeds: Column = np.interp(times, self.time, self.speed)
        return speeds

    def band(self, times: Column) -> tuple[Column, Column]:
        """The lowest and highest speeds that a test allows at these times."""
        ends = self.speed_at(times - BAND_SECONDS), self.speed_at(times + BAND_SECONDS)
        low, high = np.minimum(*ends), np.maximum(*ends)
        # Between the window's ends, an extreme can only lie on a row.
        first, beyond = (np.searchsorted(self.time, times + side * BAND_SECONDS) for side in (-1, 1))
        bounds, padded, has_rows = (
            np.column_stack([first, beyond]).ravel(),
            np.append(self.speed, 0),
            first < beyond,
        )
        low = np.where(has_rows, np.minimum(low, np.minimum.reduceat(padded, bounds)[::2]), low)
        high = np.where(has_rows, np.maximum(high, np.maximum.reduceat(padded, bounds)[::2]), high)
        return low - self.tolerance, high + self.tolerance
