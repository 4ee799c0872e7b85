"""A road to drive along: speed limits, hills and stops, by distance."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from halfshaft.validation.cycles.cycle import Cycle
from halfshaft.validation.cycles.hills import Hills
from halfshaft.validation.running.runs.results import Column


class Stop(NamedTuple):
    place: float  # m
    seconds: float


class Ahead(NamedTuple):
    """The points at which the speed must be down to a limit, or to 0 for a stop."""

    place: Column  # m
    speed: Column  # m/s
    seconds: Column  # to stand there


@dataclass(frozen=True)
class Route:
    name: str
    length: float  # m
    place: Column = field(repr=False)  # m, rising from 0
    limit: Column = field(repr=False)  # m/s above 0, from each place to the next
    stops: tuple[Stop, ...] = ()
    hills: Hills | None = field(default=None, repr=False)
    starts_at_rest: bool = True  # or at its first limit
    note: str = ""
    cold: bool = False

    def limit_at(self, places: Column) -> Column:
        limits: Column = self.limit[np.maximum(np.searchsorted(self.place, places, "right") - 1, 0)]
        return limits

    def ahead(self, deceleration: float) -> Ahead:
        """Those that call for the brakes before any later one does, and last the route's end."""
        drops = np.flatnonzero(np.diff(self.limit) < 0) + 1
        points = [(place, 0.0, seconds) for place, seconds in self.stops]
        points += [(self.place[row], self.limit[row], 0.0) for row in drops]
        place, speed, seconds = np.array(sorted([*points, (self.length, self.limit[-1], 0.0)])).T
        reach = speed**2 + 2 * deceleration * place  # the same all along one braking curve
        binds = (reach <= np.minimum.accumulate(reach[::-1])[::-1]) & (np.diff(place, prepend=-1) > 0)
        return Ahead(place[binds], speed[binds], seconds[binds])


Trip = Cycle | Route
