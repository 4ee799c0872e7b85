"""How a vehicle got along a route: how far, which stops it made, and whether it kept to the limits."""

from dataclasses import dataclass

import numpy as np

from halfshaft.validation.analysis.metrics import STOPPED
from halfshaft.validation.cycles.by_place import AT_A_STOP
from halfshaft.validation.cycles.cycle import GLANCE, KMH
from halfshaft.validation.cycles.route import Route, Stop
from halfshaft.validation.running.runs.results import Results

_MOST_SPEEDING = 3 * KMH  # about what a speedometer overstates
_ROUNDING = 2 * GLANCE  # s of a stop that may fall between rows


@dataclass(frozen=True)
class Progress:
    route: Route
    reached: float  # m
    is_finished: bool
    made: int  # stops
    missed: tuple[Stop, ...]
    speeding: float  # m/s above the limit, at the worst
    speeding_place: float  # m

    @property
    def checks(self) -> list[tuple[str, bool, str]]:
        """Each with its name, whether it passed, and what was found."""
        covered = f"It covers {self.reached / 1e3:.3f} of {self.route.length / 1e3:.3f} km"
        stops = f"It makes {self.made} of {len(self.route.stops)} stops"
        stops += "".join(f", and not that at {stop.place:g} m" for stop in self.missed[:1])
        limits = "It is never above the limit"
        if self.speeding > 0:
            limits = (
                f"It is up to {self.speeding / KMH:.1f} km/h above the limit, at {self.speeding_place:.0f} m"
            )
        return [
            ("Covers the route", self.is_finished, covered),
            ("Makes its stops", not self.missed, stops),
            ("Keeps to the limits", self.speeding <= _MOST_SPEEDING, limits),
        ]


def progress(route: Route, results: Results) -> Progress:
    distance, speed = results["Distance"], results["Speed"]
    standing = np.flatnonzero(np.abs(speed) < STOPPED)
    order = standing[np.argsort(distance[standing])]
    places, stood = distance[order], np.append(0, np.diff(results.time, prepend=0)[order].cumsum())
    reached, missed, made = float(distance.max()), [], 0
    for stop in route.stops:
        first, beyond = np.searchsorted(places, [stop.place - AT_A_STOP, stop.place + AT_A_STOP])
        if first < beyond and stood[beyond] - stood[first] >= stop.seconds - _ROUNDING:
            made += 1
        elif stop.place < reached - AT_A_STOP:
            missed.append(stop)
    excess = speed - route.limit_at(distance)
    is_finished = bool(reached > route.length - AT_A_STOP - speed[-1] * GLANCE)
    return Progress(
        route,
        reached,
        is_finished,
        made,
        tuple(missed),
        float(excess.max()),
        float(distance[excess.argmax()]),
    )
