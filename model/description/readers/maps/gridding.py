"""Finds the smoothest grid whose bilinear interpolation passes through a map's points."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from halfshaft.model.base.limits import MAX_GRID_POINTS
from halfshaft.model.base.variables import Range

Array = NDArray[np.float64]

_CLOSE_ENOUGH = 0.005  # of a point's value
_SAME_SETTING = 0.01  # of an axis: a test bench's points this close together were meant to be at one setting
_MOST_SETTINGS = 48
_EVEN_SIZES = (8, 12, 17, 24, 34, 48)
_LEAST_SIZE = 1e-3  # of the largest value: a smaller point weighs no more than this
_SIZE_OF_ZERO = 0.05  # of the largest value: a miss at a point of 0 is a share of this
_STRAIGHT = 10  # times as much as a bend along the speed, one along the torque then costs
_NOISY_SIZE = 12
# The weight of curvature against a point's error: enough to fill gaps, or to smooth out noise as well.
_FILLING, _SMOOTHING = 1e-5, 1e-2


class Gridded(NamedTuple):
    xs: Array
    ys: Array
    values: Array
    misses: Array  # of each point, as a share of its value


def gridded(points: Array, is_grid: bool, accepted: Range) -> Gridded:
    """A grid keeps its axes and its cells, and only has its gaps filled. Scattered points get the smallest that fits."""
    x, y, value = points.T
    if is_grid:
        xs, ys = np.unique(x), np.unique(y)
        is_whole = len(points) == len(xs) * len(ys)
        values = (
            np.empty((len(xs), len(ys))) if is_whole else _fitted(points, xs, ys, _FILLING, accepted).values
        )
        values[np.searchsorted(xs, x), np.searchsorted(ys, y)] = value
        return Gridded(xs, ys, values, np.zeros(len(points)))
    for xs, ys in _axes(x, y, y[value <= accepted.low]):
        if (len(xs) + 1) * (len(ys) + 1) > MAX_GRID_POINTS:
            continue
        if (fit := _fitted(points, xs, ys, _FILLING, accepted)).misses.max() < _CLOSE_ENOUGH and _is_calm(
            fit, points
        ):
            return fit
    xs, ys = (np.linspace(axis.min(), axis.max(), _NOISY_SIZE) for axis in (x, y))
    return _fitted(points, xs, ys, _SMOOTHING, accepted)


def _axes(x: Array, y: Array, kinks: Array) -> Iterator[tuple[Array, Array]]:
    """To try in turn: the bench's own settings, where it had few, and then ever finer even steps.

    Where a fuel map reaches 0 it has a kink, which only a line of the grid can follow.
    """
    settings = [_settings(axis) for axis in (x, y)]
    if settings[0] is not None and settings[1] is not None:
        yield settings[0], settings[1]
    for kept in (settings, [None, None]) if any(each is not None for each in settings) else (settings,):
        for size in _EVEN_SIZES:
            xs, ys = (
                np.linspace(axis.min(), axis.max(), size) if own is None else own
                for axis, own in zip((x, y), kept, strict=True)
            )
            yield xs, ys
            if kinks.size:
                yield xs, np.unique(np.append(ys, kinks).astype(np.float32)).astype(float)


def _settings(axis: Array) -> Array | None:
    ordered, near = np.sort(axis), _SAME_SETTING * np.ptp(axis)
    groups = np.split(ordered, np.flatnonzero(np.diff(ordered) > near) + 1)
    if len(groups) > min(_MOST_SETTINGS, len(axis) / 2) or max(map(np.ptp, groups)) > 2 * near:
        return None
    return np.array([ordered[0], *(np.median(group) for group in groups[1:-1]), ordered[-1]])


def _is_calm(fit: Gridded, points: Array) -> bool:
    """Whether the grid stays near its points around them. One that is forced through noise swings wildly."""
    rows = np.clip(np.searchsorted(fit.xs, points[:, 0]), 1, len(fit.xs) - 1)
    columns = np.clip(np.searchsorted(fit.ys, points[:, 1]), 1, len(fit.ys) - 1)
    corners = [fit.values[rows - i, columns - j] for i in (0, 1) for j in (0, 1)]
    return bool(
        np.abs(corners - points[:, 2]).max() <= np.ptp(points[:, 2]) + 1e-6 * np.abs(points[:, 2]).max()
    )


def _fitted(points: Array, xs: Array, ys: Array, smoothing: float, accepted: Range) -> Gridded:
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    x, y, value = points.T
    scale = np.abs(value).max() or 1.0
    sizes = np.maximum(np.abs(value) / scale, _LEAST_SIZE)
    (i, u), (j, v) = _cells(xs, x), _cells(ys, y)
    weights = np.concatenate([a * b / sizes for a in (1 - u, u) for b in (1 - v, v)])
    nodes = np.concatenate([(i + a) * len(ys) + j + b for a in (0, 1) for b in (0, 1)])
    reading = sparse.csr_array(
        (weights, (np.tile(np.arange(len(x)), 4), nodes)), shape=(len(x), len(xs) * len(ys))
    )
    wanted = value / scale / sizes

    def by_both(along_x: Array, along_y: Array) -> Any:
        return sparse.kron(sparse.csr_array(along_x), sparse.csr_array(along_y))

    # A Willans line is bilinear, so a twist costs next to nothing; it only settles a grid that is otherwise free.
    twist = 1e-3 * by_both(np.diff(np.eye(len(xs)), axis=0), np.diff(np.eye(len(ys)), axis=0))
    # Towards 0, fuel falls along a Willans line; from speed to speed the place of that 0 wanders.
    straight = _STRAIGHT if (value == 0).any() else 1
    bends = sparse.vstack(
        [by_both(_bending(xs), np.eye(len(ys))), straight * by_both(np.eye(len(xs)), _bending(ys)), twist]
    )
    normal = reading.T @ reading + smoothing * (bends.T @ bends) / np.sqrt(len(xs) * len(ys))
    values = np.clip(
        scale * spsolve(sparse.csc_matrix(normal), reading.T @ wanted), accepted.low, accepted.high
    )
    misses = np.abs(reading @ values / scale - wanted)
    misses[value == 0] *= _LEAST_SIZE / _SIZE_OF_ZERO
    return Gridded(xs, ys, values.reshape(len(xs), len(ys)), misses)


def _cells(axis: Array, at: Array) -> tuple[NDArray[np.int64], Array]:
    """The interval that each place is in, and how far along."""
    index = np.clip(np.searchsorted(axis, at) - 1, 0, len(axis) - 2)
    return index, (at - axis[index]) / (axis[index + 1] - axis[index])


def _bending(axis: Array) -> Array:
    """Gives the change of slope at each inner node, for an axis of length 1."""
    slopes = np.diff(np.eye(len(axis)), axis=0) / (np.diff(axis) / np.ptp(axis))[:, None]
    return np.diff(slopes, axis=0)
