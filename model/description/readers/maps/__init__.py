"""Reads a map from a CSV file, as a grid or as scattered points, into the rows of a `Grid`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.limits import MAX_GRID_POINTS
from halfshaft.model.description.readers.maps.gridding import gridded
from halfshaft.model.description.readers.maps.sheet import Samples, samples_in
from halfshaft.model.description.readers.maps.units import in_units_of
from halfshaft.model.language.parameters import Grid

_FAITHFUL = 0.01  # a point that the grid misses by more gets a notice

Rows = list[list[float]]


def read_map(path: Path, parameter: Grid, density: float | None = None) -> Rows | list[Rows]:
    """`density` (kg/m³) is that of a fuel that is given by volume. A column of gears gives a map for each."""
    samples = samples_in(path, parameter)
    if (
        samples.gears is None
        or len(gears := sorted(set(samples.gears), key=lambda gear: (gear < 0, gear))) < 2
    ):
        return _rows(samples, parameter, density, path)
    listed = f"has the gears {', '.join(f'{gear:g}' for gear in gears)}"
    if not parameter.several:
        raise InputError(
            Place(str(path)), f"{listed}, but this component has one ratio; keep one gear's rows"
        )
    if gears not in (forward := list(range(1, len(gears) + 1)), [*forward[:-1], -1]):
        raise InputError(Place(str(path)), f"{listed}; give every forward gear from 1 up, and -1 for reverse")
    parts = (
        replace(samples, points=samples.points[own], lines=samples.lines[own])
        for own in (samples.gears == gear for gear in gears)
    )
    return [_rows(part, parameter, density, path) for part in parts]


def _rows(samples: Samples, parameter: Grid, density: float | None, path: Path) -> Rows:
    place = Place(str(path))
    samples = in_units_of(samples, parameter, density, place)
    _check(samples, parameter, path)
    xs, ys, values, misses = gridded(samples.points, samples.is_grid, parameter.ranges[2])
    if (len(xs) + 1) * (len(ys) + 1) > MAX_GRID_POINTS:
        cause = (
            f"is a grid of {len(xs)} by {len(ys)}; thin it out to {MAX_GRID_POINTS} cells, its axes included"
        )
        raise InputError(place, cause)
    if misses.max() > _FAITHFUL:
        remark = (
            f"no grid passes through all the points, so they are smoothed: {(misses > _FAITHFUL).sum()} of"
            f" {len(misses)} move by over {_FAITHFUL:.0%}, and this one by {misses.max():.1%}"
        )
        notices.warning(located(Place(str(path), int(samples.lines[misses.argmax()])), remark))
    rows = [[0, *ys], *([x, *row] for x, row in zip(xs, values, strict=True))]
    return [[float(f"{number:.7g}") for number in row] for row in rows]


def _check(samples: Samples, parameter: Grid, path: Path) -> None:
    for point, line in zip(samples.points, samples.lines, strict=True):
        for number, unit, accepted in zip(point, parameter.units, parameter.ranges, strict=True):
            if number not in accepted:
                cause = f"has {f'{number:g} {unit}'.strip()}; in {parameter.key} that must be {accepted}"
                raise InputError(Place(str(path), int(line)), cause)
    places = samples.points[:, :2]
    if len(places) < 4 or np.linalg.matrix_rank(places - places[0]) < 2:
        raise InputError(
            Place(str(path)), "has too few points; a map needs four or more that are not on one line"
        )
