"""The road's grade by place."""

from typing import NamedTuple

import numpy as np

from halfshaft.validation.running.runs.results import Column

_LOGGED_ROWS, _LOGGED_SPACING = (
    30,
    50.0,
)  # with fewer rows, or more m between them, heights are taken as exact
_WIDTHS = (50.0, 100.0, 200.0, 400.0)  # m over which heights may be averaged
#: Of a slope. A built road's bends gently from one stretch to the next, and is never this steep.
_ROUGH, _STEEP = 0.015, 0.4


class Hills(NamedTuple):
    """Each grade holds from its place to the next."""

    place: Column  # m along the road, rising from 0
    grade: Column  # rad

    def grade_at(self, places: Column) -> Column:
        grades: Column = self.grade[np.maximum(np.searchsorted(self.place, places, "right") - 1, 0)]
        return grades


def travelled(times: Column, speeds: Column, at: Column) -> Column:
    """How far a speed that is linear between its rows has led at those times."""
    rows = np.concatenate([[0], np.cumsum(np.diff(times) * (speeds[1:] + speeds[:-1]) / 2)])
    row = np.clip(np.searchsorted(times, at, "right") - 1, 0, None)
    way: Column = rows[row] + (at - times[row]) * (speeds[row] + np.interp(at, times, speeds)) / 2
    return way


def slopes_of(places: Column, heights: Column) -> tuple[Column, Column, float]:
    """Places, the rise per metre from each, and the width in m over which noisy heights were averaged, or 0."""
    places, rows = np.unique(places.round(3), return_inverse=True)  # at rest, a receiver's height drifts
    heights = np.bincount(rows, heights) / np.bincount(rows)
    if len(places) < 2:
        return np.zeros(1), np.zeros(1), 0
    tried = [(places[:-1], np.diff(heights) / np.diff(places), 0.0)]
    if len(places) >= _LOGGED_ROWS and np.median(np.diff(places)) < _LOGGED_SPACING:
        for width in _WIDTHS:
            if _roughness(tried[-1][1]) <= _ROUGH:
                break
            tried.append((*_averaged(places, heights, width), width))
    return min(tried, key=lambda each: _roughness(each[1]))


def _roughness(slopes: Column) -> float:
    bends = float(np.abs(np.diff(slopes, 2)).mean()) if len(slopes) > 2 else 0.0
    return bends + max(float(np.abs(slopes).max()) - _STEEP, 0)


def _averaged(places: Column, heights: Column, width: float) -> tuple[Column, Column]:
    """From the mean height of one stretch to that of the next."""
    edges = np.linspace(places[0], places[-1], max(2, round((places[-1] - places[0]) / width)) + 1)
    means = np.diff(travelled(places, heights, edges)) / np.diff(edges)  # the same integral
    middles = (edges[1:] + edges[:-1]) / 2
    return np.append(places[0], middles[1:-1]), np.diff(means) / np.diff(middles)


def heights_of(distance: Column, grade: Column) -> Column:
    """Of a recorded run, in which each row has the grade of the step that ends there."""
    heights: Column = np.cumsum(np.sin(grade) * np.diff(distance, prepend=distance[0]))
    return heights
