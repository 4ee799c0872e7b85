"""How the residuals change with each unknown, where shifts and other switches make them jump."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from halfshaft.model.base.tables.units import Values
from halfshaft.validation.fit.objective import Objective, moved

_NUDGE = 1e-7  # of the range: too little to move a switch, and enough to change anything smooth
_BLUR_SHARE, _LONGEST_BLUR = 0.05, 2.0  # of a log's length, and s


def secants(objective: Objective, point: Values, at: Values, widths: Values) -> Values:
    """Central, as far as the bounds allow. `at` are the residuals at `point`. A probe that fails is left out."""
    downs, ups = np.minimum(widths, point), np.minimum(widths, 1 - point)
    steps = [(index, step) for index in range(len(point)) for step in (-downs[index], ups[index])]
    probed = objective.residuals_at([moved(point, index, point[index] + step) for index, step in steps])
    matrix = np.zeros((len(at), len(point)), order="F")
    for index, (below, above) in enumerate(zip(probed[::2], probed[1::2], strict=True)):
        if span := downs[index] * (below is not None) + ups[index] * (above is not None):
            matrix[:, index] = ((at if above is None else above) - (at if below is None else below)) / span
    return matrix


def nudged(point: Values) -> list[Values]:
    return [
        moved(point, index, share + math.copysign(_NUDGE, 0.5 - share)) for index, share in enumerate(point)
    ]


def tangents(objective: Objective, point: Values, at: Values, widths: Values) -> tuple[Values, list[int]]:
    """Exact slopes, plus the effect of moving the switches. Also the unknowns that do nothing but move them.

    A secant of the mass holds a pulse where a shift has moved, and so does one of the shift point. The two pulses
    differ in shape, which hides that one unknown can undo the other. Here both get the shift point's own.
    """
    wide, exact = secants(objective, point, at, widths), np.zeros((len(at), len(point)), order="F")
    probes = nudged(point)
    for index, found in enumerate(objective.residuals_at(probes)):
        exact[:, index] = wide[:, index] if found is None else (found - at) / (probes[index] - point)[index]
    # A nudge that happens to throw a switch gives a slope far steeper than any secant.
    thrown = np.linalg.norm(exact, axis=0) > 30 * np.linalg.norm(wide, axis=0)
    exact[:, thrown] = wide[:, thrown]
    switching = np.flatnonzero(~exact.any(axis=0)).tolist()
    if switching:
        pulses = blurred(objective, wide - exact)
        exact += wide[:, switching] @ np.linalg.lstsq(pulses[:, switching], pulses, rcond=None)[0]
        exact[:, switching] = wide[:, switching]
    return exact, switching


def blurred(objective: Objective, residuals: Values) -> Values:
    """Averaged over a moment, in which an event that comes a little early or late errs in proportion."""
    parts: Sequence[Values] = np.split(
        residuals, np.cumsum([len(t.times) + 1 for t in objective.traces])[:-1]
    )
    smooth = []
    for trace, part in zip(objective.traces, parts, strict=True):
        rows = round(len(trace.times) * min(_BLUR_SHARE, _LONGEST_BLUR / np.ptp(trace.times)))
        smooth += [uniform_filter1d(part[:-1], max(1, rows), axis=0, mode="constant"), part[-1:]]
    return np.concatenate(smooth)
