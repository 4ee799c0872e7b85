"""Finds friction elements that fight each other: one drives the car while the other brakes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.events import Friction
from halfshaft.validation.analysis.rows import mean_rate
from halfshaft.validation.running.runs.results import Column, Results

#: Whether the wheels cannot roll while all these elements stick.
Holds = Callable[[frozenset[str]], bool]

_LASTING = 0.02  # s over which a fight is averaged
_AT_REST = 1.0  # rad/s of slip; less may be the half-shafts of a standing car winding up, either way
_FOR_GOOD = 2.0  # s; no hand-over takes longer


@dataclass(frozen=True)
class TieUp:
    offgoing: str
    oncoming: str
    time: float  # when the overlap begins
    until: float
    torque: float  # the most by which they fight, N·m
    load: float  # the more that either carries alone, before or after


def fight(time: Column, offgoing: Friction, oncoming: Friction) -> float:
    """The lesser of their torques while they pull in opposite directions, at its worst, N·m.

    An element's way of counting shows in its slip while the other holds the gear: the oncoming one's at
    the start and the offgoing one's at the end lie on opposite sides of their gears' speeds.
    """
    coming, gone = (slip[np.abs(slip) > _AT_REST] for slip in (oncoming.slip[:3], offgoing.slip))
    if not (len(coming) and len(gone)) or len(time) < 2:
        return 0.0
    opposed = oncoming.torque * offgoing.torque * coming[0] * gone[-1] > 0
    lesser = np.where(opposed, np.minimum(np.abs(oncoming.torque), np.abs(offgoing.torque)), 0)
    impulse = np.cumsum(lesser * np.diff(time, prepend=time[0]))
    return float(mean_rate(time, impulse, _LASTING).max())


def uncontrolled_tie_ups(results: Results, manifest: Manifest, holds: Holds) -> Iterator[TieUp]:
    """Among the clutches and brakes that no gearbox works, such as those that a user's own signals close."""
    worked = {name for box in manifest.gearboxes.values() for closed in box.table.values() for name in closed}
    worked |= {*manifest.launchers, *manifest.gearboxes}
    names = [name for name in manifest.clutches if name not in worked]
    if len(names) < 2 or not manifest.wheels:
        return
    closed = np.array([results[manifest.frictions[name].capacity] > 0 for name in names]).T
    rolling = np.any([results[wheel.speed] != 0 for wheel in manifest.wheels.values()], axis=0)
    edges = [0, *(np.flatnonzero((closed[1:] != closed[:-1]).any(axis=1)) + 1), len(closed)]
    sets = [frozenset(np.compress(closed[row], names).tolist()) for row in edges[:-1]]
    for number, (start, end) in enumerate(pairwise(edges)):
        now, earlier = sets[number], sets[number - 1] if number else frozenset()
        if not holds(now) or any(holds(frozenset([name])) for name in now) or not rolling[start:end].any():
            continue
        fighting = [name for name in names if name in now and not holds(now - {name})]
        if len(fighting) < 2:
            continue
        oncoming = next((name for name in reversed(fighting) if name not in earlier), fighting[-1])
        later = sets[number + 1] if number + 1 < len(sets) else now
        others = [name for name in fighting if name != oncoming]
        offgoing = next((name for name in others if name not in later), None)
        span = results.rows(slice(max(0, start - 1), edges[min(number + 2, len(edges) - 1)]))
        off, on = (Friction.of(n, manifest.frictions[n], span) for n in (offgoing or others[-1], oncoming))
        began, until = float(span.time[0]), float(results.time[end - 1])
        if offgoing:
            yield TieUp(off.name, on.name, began, until, fight(span.time, off, on), abs(off.torque[0]))
        elif until - began > _FOR_GOOD or not rolling[end - 1]:  # nothing lets go
            yield TieUp(off.name, on.name, began, until, float(np.abs(on.torque).max()), 0.0)
