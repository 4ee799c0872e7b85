"""What each shaft has to bear in a run: its peaks, its rainflow count, and its revolutions at each torque.

They are taken from every substep, a stretch at a time, and kept in bins. So a run may be of any length.
"""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import rainflow

from halfshaft.model.derivation.loaded_shafts import loaded_shafts
from halfshaft.model.language.graph import Graph
from halfshaft.model.manifest import Manifest
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Column, Results

_DECIMALS = 3  # of N·m; smaller changes are the solver's rounding, and no cycles
_FINE_BINS, _BINS = 400, 40  # up to the peak torque, at most: while counting, and in the end


class Cycles(NamedTuple):
    """A bin of the rainflow count, by its lower edges in N·m."""

    range: float
    mean: float
    cycles: float


class Revolutions(NamedTuple):
    """A bin of torque in one gear, by its lower edge in N·m."""

    gear: int
    torque: float
    forwards: float
    backwards: float


@dataclass(frozen=True)
class Loads:
    """Of one shaft, in N·m."""

    shaft: str
    lowest: float
    highest: float
    #: Of each bin.
    width: float
    rainflow: list[Cycles]
    revolutions: list[Revolutions]


class Rainflow:
    """ASTM E1049's count, of a history that comes in pieces. A cycle is its range, its mean, and 1 or a half."""

    def __init__(self) -> None:
        self._open: list[float] = []

    def add(self, values: Column) -> list[tuple[float, float, float]]:
        """The cycles that nothing later can change."""
        points = _reversals(np.concatenate([self._open, values]))
        found = _counted(points)
        # The half cycles grow, and then shrink. Those that shrink are still open.
        halves = [each for each in found if each[2] < 1]
        largest = max(halves, key=lambda each: (each[0], each[3]), default=None)
        left = [each for each in halves if largest and each[3] >= largest[3]]
        self._open = [points[each[3]] for each in left] + points[-1:]
        return [each[:3] for each in found if each[2] == 1 or each[3] < left[0][3]]

    def rest(self) -> list[tuple[float, float, float]]:
        """The half cycles that are left at the end."""
        return [each[:3] for each in _counted(self._open)]


def _reversals(values: Column) -> list[float]:
    """With both ends. The library would find them too, a hundred times as slowly."""
    values = values[np.diff(values, prepend=np.nan) != 0]
    return list(
        values[np.diff(np.sign(np.diff(values)), prepend=0, append=0) != 0] if values.size > 1 else values
    )


def _counted(points: list[float]) -> list[tuple[float, float, float, int, int]]:
    """The last point is given twice, or the library would find nothing in a history of two."""
    return list(rainflow.extract_cycles(points + points[-1:])) if points[1:] else []


class _Gauge:
    def __init__(self) -> None:
        self.lowest, self.highest, self._width = math.inf, -math.inf, 10.0**-_DECIMALS
        self._rainflow, self._cycles, self._turns = (
            Rainflow(),
            Counter[tuple[int, int]](),
            Counter[tuple[int, ...]](),
        )

    def add(self, torque: Column, turns: Column, gear: Column) -> None:
        self.lowest, self.highest = min(self.lowest, torque.min()), max(self.highest, torque.max())
        while self._peak > _FINE_BINS * self._width:
            self._coarsen(10)
        self._count(self._rainflow.add(torque.round(_DECIMALS)))
        keys = gear.astype(np.int64), self._bins(torque), (turns < 0).astype(np.int64)
        firsts = np.flatnonzero(np.any([np.diff(each, prepend=each[0] - 1) for each in keys], axis=0))
        stays = zip(*(each[firsts].tolist() for each in keys), strict=True)
        for key, amount in zip(stays, np.add.reduceat(abs(turns), firsts).tolist(), strict=True):
            self._turns[key] += amount

    def finish(self, shaft: str) -> Loads:
        self._count(self._rainflow.rest())
        self._coarsen(next(each for each in (1, 2, 5, 10) if self._peak <= _BINS * each * self._width))
        width, turns = self._width, self._turns
        return Loads(
            shaft,
            float(self.lowest),
            float(self.highest),
            width,
            [
                Cycles(size * width, mean * width, count)
                for (size, mean), count in sorted(self._cycles.items())
            ],
            [
                Revolutions(gear, torque * width, turns[gear, torque, 0], turns[gear, torque, 1])
                for gear, torque in sorted({key[:2] for key, amount in turns.items() if amount})
            ],
        )

    @property
    def _peak(self) -> float:
        return max(-self.lowest, self.highest)

    def _bins(self, values: Column) -> Column:
        return np.floor(values / self._width + 1e-6).astype(np.int64)  # a round value lies on an edge

    def _count(self, cycles: list[tuple[float, float, float]]) -> None:
        sizes, means, counts = np.reshape(cycles, (-1, 3)).T
        for size, mean, count in zip(
            *(each.tolist() for each in (self._bins(sizes), self._bins(means), counts)), strict=True
        ):
            self._cycles[size, mean] += count

    def _coarsen(self, factor: int) -> None:
        cycles, turns = self._cycles, self._turns
        self._width, self._cycles, self._turns = self._width * factor, Counter(), Counter()
        for (size, mean), count in cycles.items():
            self._cycles[size // factor, mean // factor] += count
        for (gear, torque, way), amount in turns.items():
            self._turns[gear, torque // factor, way] += amount


class LoadMeter:
    """Give its `recording` to a run whose step is one substep, and then read the `loads`."""

    def __init__(self, graph: Graph, manifest: Manifest) -> None:
        self._shafts = loaded_shafts(graph, manifest)
        self._gear = manifest.gearbox.gear if manifest.gearbox else ""
        self._gauges = {name: _Gauge() for name in self._shafts}
        names = [name for each in self._shafts.values() for name in (each.speed, *each.torques)]
        self.recording = Recording([*names, self._gear], reader=self._read)

    def loads(self) -> list[Loads]:
        return [gauge.finish(name) for name, gauge in self._gauges.items() if gauge.lowest <= gauge.highest]

    def _read(self, stretch: Results) -> None:
        """Its first row is the start, or has been read."""
        lengths = np.diff(stretch.time)
        gear = stretch[self._gear][1:] if self._gear else np.ones(len(lengths))
        for name, shaft in self._shafts.items():
            speed, torque = (
                stretch[shaft.speed],
                np.sum([stretch[each][1:] for each in shaft.torques], axis=0),
            )
            if len(lengths) and np.isfinite(torque).all():  # a check fails a run that is not
                self._gauges[name].add(torque, (speed[:-1] + speed[1:]) * lengths / (2 * math.tau), gear)
