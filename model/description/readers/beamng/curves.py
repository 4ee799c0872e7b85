"""Torque over rpm: sampled at every whole rpm as in the game, then thinned to a table of straight pieces."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.limits import MAX_TABLE_POINTS
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.settings import Settings
from halfshaft.model.description.readers.beamng.syntax import is_number
from halfshaft.model.description.readers.beamng.tables import rows

#: The most that the table may stray from the spline, as a share of the peak.
TOLERANCE = 0.002
#: Outside the working range, ten times as much will do.
_WEIGHT_OUT_OF_RANGE = 0.1
_MOST_RPM = 200_000
_MOST_TORQUE = 1e12
_FORM = 'a table such as [["rpm", "torque"], [0, 0], [6000, 200]]'

Samples = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    #: N·m, by whole rpm from 0.
    samples: Samples
    #: The rpm of the author's own points, which the table keeps.
    knots: list[int]

    @property
    def last_rpm(self) -> int:
        return len(self.samples) - 1

    def up_to(self, last_rpm: int, beyond: float) -> Samples:
        return np.interp(np.arange(last_rpm + 1), np.arange(len(self.samples)), self.samples, right=beyond)

    def table(self, working_range: tuple[float, float] = (0, math.inf)) -> list[list[float]]:
        kept = {0, self.last_rpm, *(rpm for rpm in self.knots if rpm < self.last_rpm)}
        rpms = np.arange(len(self.samples))
        weight = np.where((working_range[0] <= rpms) & (rpms <= working_range[1]), 1, _WEIGHT_OUT_OF_RANGE)
        allowed = TOLERANCE * np.abs(self.samples).max()
        pieces = list(pairwise(sorted(kept)))
        while pieces:
            low, high = pieces.pop()
            piece = self.samples[low : high + 1]
            error = weight[low : high + 1] * np.abs(piece - np.linspace(piece[0], piece[-1], len(piece)))
            if error.max() > allowed:
                split = _round_rpm(low + int(error.argmax()), low, high)
                kept.add(split)
                pieces += [(low, split), (split, high)]
        return [[rpm, float(f"{self.samples[rpm]:.6g}")] for rpm in sorted(kept)]


def read_curve(device: Settings, key: str, report: Report) -> Curve:
    points = []
    for row in rows(device.get(key), f"{device.name}.{key}", report):
        rpm, torque = row.get("rpm", math.nan), row.get("torque", math.nan)
        if not (
            is_number(rpm) and is_number(torque) and 0 <= rpm <= _MOST_RPM and abs(torque) < _MOST_TORQUE
        ):
            cause = f"has a row that is not [rpm from 0 to {_MOST_RPM}, a finite torque]; it must be {_FORM}"
            raise row.origin.error(cause, device.place(key).key)
        points.append((int(rpm), torque))
    if not 2 <= len(points) <= MAX_TABLE_POINTS or points[-1][0] <= points[0][0]:
        problem = f"must have 2 to {MAX_TABLE_POINTS} rows of rising rpm" if key in device else "is missing"
        raise device.error(key, f"{problem}; give {_FORM}")
    if any(high < low for (low, _), (high, _) in pairwise(points)):
        report.skip(
            device.values.origin_of(key), "steps back in rpm, so its later rows win", device.place(key).key
        )
    return Curve(_spline(points), [rpm for rpm, _ in points])


def _spline(points: list[tuple[int, float]]) -> Samples:
    """Uniform Catmull-Rom with doubled end points; two points give a line."""
    samples = np.zeros(max(rpm for rpm, _ in points) + 1)
    torques = [torque for _, torque in (points[0], *points, points[-1])]
    for i, ((low, _), (high, _)) in enumerate(pairwise(points)):
        if high > low:
            before, start, end, after = torques[i : i + 4]
            t = np.linspace(0, 1, high - low + 1)
            # How far the slope at each end of the piece departs from its chord.
            bend_in, bend_out = (end - before) / 2 - (end - start), (after - start) / 2 - (end - start)
            bow = t * (1 - t) * ((1 - t) * bend_in - t * bend_out) if len(points) > 2 else 0
            samples[low : high + 1] = start + t * (end - start) + bow
    return samples


def _round_rpm(rpm: int, low: int, high: int) -> int:
    """A round figure near `rpm`, if one lies inside the piece."""
    return next(near for step in (50, 10, 1) if low < (near := step * round(rpm / step)) < high)
