"""Sticks and releases, found from the results alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from halfshaft.model.manifest import FrictionElement, Manifest
from halfshaft.validation.analysis.rows import STUCK
from halfshaft.validation.running.runs.results import Column, Results

TORQUE_TOLERANCE = 1e-6  # N·m, and relative


@dataclass(frozen=True)
class Friction:
    """What a friction element did in a run."""

    name: str
    kind: str
    slip: Column
    torque: Column
    capacity: Column
    loss: Column | None

    @staticmethod
    def of(name: str, element: FrictionElement, results: Results) -> "Friction":
        slip, torque, capacity = results[element.slip], results[element.torque], results[element.capacity]
        return Friction(name, element.kind, slip, torque, capacity, results.get(element.loss))

    @property
    def stuck(self) -> Column:
        stuck: Column = (np.abs(self.slip) < STUCK) & (self.capacity > 0)
        return stuck

    @property
    def excess(self) -> Column:
        """Of its torque over its capacity, N·m."""
        excess: Column = np.abs(self.torque) - self.capacity * (1 + TORQUE_TOLERANCE)
        return excess


@dataclass(frozen=True)
class Transition:
    """A friction element sticks or lets go. `time` is the end of the first step in the new state."""

    element: str
    kind: str
    sticks: bool
    time: float
    slip_began: float  # for a stick: since when it slipped under torque
    slip_energy: float | None  # for a stick: what it lost since then, J


@dataclass(frozen=True)
class Locking:
    """A differential is switched to a locking type."""

    element: str
    time: float


def frictions(results: Results, manifest: Manifest) -> dict[str, Friction]:
    """A differential's torque is that of its lock, without what an actuator adds."""
    found = {name: Friction.of(name, element, results) for name, element in manifest.frictions.items()}
    for name, differential in manifest.differentials.items():
        if differential.vectoring:
            found[name] = replace(found[name], torque=found[name].torque - results[differential.vectoring])
    return found


def transitions(results: Results, manifest: Manifest) -> list[Transition]:
    search = Transitions(manifest)
    search.take(results)
    return search.found


class Transitions:
    """Finds them a stretch at a time. Each stretch begins with the last row of the one before."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._slipping_since: dict[str, tuple[float, float]] = {}  # the time, and the loss until then
        self.found: list[Transition] = []

    def take(self, stretch: Results) -> None:
        elements = frictions(stretch, self._manifest).values()
        found = [event for element in elements for event in self._of(stretch.time, element)]
        self.found += sorted(found, key=lambda event: event.time)

    def _of(self, times: Column, element: Friction) -> Iterator[Transition]:
        stuck, slipping = element.stuck, np.abs(element.slip) >= STUCK
        loss = np.zeros(len(times)) if element.loss is None else element.loss
        unloaded = np.flatnonzero(stuck | (element.capacity <= 0))

        def since(row: int) -> tuple[float, float]:
            if earlier := np.searchsorted(unloaded, row):
                return float(times[unloaded[earlier - 1]]), float(loss[unloaded[earlier - 1]])
            return self._slipping_since.get(element.name, (float(times[0]), float(loss[0])))

        for row in np.flatnonzero(stuck[1:] != stuck[:-1]) + 1:
            time = float(times[row])
            if not stuck[row]:
                yield Transition(element.name, element.kind, False, time, time, None)
            elif slipping[row - 1]:  # closing on parts that already turn together is no event
                began, lost = since(int(row))
                heat = None if element.loss is None else float(loss[row] - lost)
                yield Transition(element.name, element.kind, True, time, began, heat)
        self._slipping_since[element.name] = since(len(times))
