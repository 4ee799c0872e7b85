"""Plays what belongs to the place: a cycle's hills, and all of a route."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from halfshaft.validation.analysis.metrics import STOPPED
from halfshaft.validation.cycles.cycle import GLANCE, Cycle
from halfshaft.validation.cycles.hills import Hills, travelled
from halfshaft.validation.cycles.route import Route
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.channels import Channel, Odometer
from halfshaft.validation.running.runs.runner import Script, Steps

_SLACK, _DRIFT = 10.0, 0.002  # m, and of the way: how far behind a vehicle may be before the cycle waits
_UNDER_WAY = 2.0  # m/s. It waits only where its target stays above this for a second, so the driver drives on
_PAST = 0.01  # m beyond a point, from which the driver looks to the next
_LONGEST_HOLD = 10.0  # s between looks at how far the run has come
_PATIENCE, _HEADWAY = 60.0, 1.0  # a vehicle that takes so many s for so many m is stranded
AT_A_STOP = 2.0  # m from it
_FOREVER = 1e12  # s


class Playing(NamedTuple):
    channels: list[Channel]
    odometer: Odometer
    script: Script  # it ends the run


def grade_channel(hills: Hills) -> Channel:
    return Channel("Grade", hills.place, hills.grade, held=True, by_place=True)


def hills_of(cycle: Cycle) -> Hills | None:
    """A grade by time lies where the cycle's own speed has led by then. None for a level road."""
    if cycle.hills or cycle.grade is None or not cycle.grade.any():
        return cycle.hills
    times = np.arange(math.ceil(cycle.seconds / GLANCE - 1e-6)) * GLANCE
    places = travelled(cycle.time, cycle.speed, times)
    moves = np.diff(places, append=math.inf) > 0
    return Hills(places[moves] - places[0], np.interp(times[moves] + GLANCE / 2, cycle.time, cycle.grade))


def over_hills(cycle: Cycle) -> Playing:
    """The cycle waits for a vehicle that falls behind, so that it drives the whole road."""
    times = np.arange(0, cycle.seconds, GLANCE)
    times = times[np.minimum(cycle.speed_at(times), cycle.speed_at(times + 1)) > _UNDER_WAY]
    needed = (1 - _DRIFT) * travelled(cycle.time, cycle.speed, times) - _SLACK
    odometer = Odometer("Distance", GLANCE, np.append(-math.inf, needed), np.append(times, _FOREVER))

    def script(fmu: Instance) -> Steps:
        yield from _until(
            fmu,
            lambda: cycle.seconds + odometer.delay - fmu.time,
            lambda: odometer.waits and fmu.time > cycle.seconds,
        )

    return Playing([], odometer, script)


def along(route: Route, driver: str, deceleration: float) -> Playing:
    ahead = route.ahead(deceleration)
    seen_from = np.append(0, ahead.place[:-1] + _PAST)
    seconds = np.where(ahead.place == route.length, _FOREVER, ahead.seconds)  # the run ends on the brake
    signals = {"nextPlace": ahead.place, "nextSpeed": ahead.speed, "stopTime": seconds}
    channels = [
        Channel(f"{driver}.{name}", seen_from, each, held=True, by_place=True)
        for name, each in signals.items()
    ]
    return Playing(channels, Odometer("Distance", GLANCE), partial(_to_the_end, route))


def _to_the_end(route: Route, fmu: Instance) -> Steps:
    last_stop = next((stop for stop in route.stops if stop.place == route.length), None)
    end, fastest = route.length - (AT_A_STOP if last_stop else 0), 1.2 * float(route.limit.max())

    def seconds_left() -> float:
        """At the least."""
        left, speed = end - fmu["Distance"], fmu["Speed"]
        return max(left / max(fastest, speed), GLANCE) if left > speed * GLANCE / 2 else 0

    yield from _until(fmu, seconds_left, lambda: fmu["TargetSpeed"] > 0 or fmu["Speed"] < -STOPPED)
    if last_stop and not seconds_left():
        yield from _until(
            fmu, lambda: GLANCE * (fmu["Speed"] > STOPPED or fmu["TargetSpeed"] > 0), lambda: True
        )
        yield last_stop.seconds


def _until(fmu: Instance, seconds_left: Callable[[], float], should_move: Callable[[], bool]) -> Steps:
    """Ends early for a vehicle that is stranded."""
    yield GLANCE
    farthest, since = fmu["Distance"], fmu.time
    while (left := seconds_left()) > GLANCE / 1000 and fmu.time - since < _PATIENCE:
        yield GLANCE * max(1, round(min(left, _LONGEST_HOLD) / GLANCE))
        if fmu["Distance"] > farthest + _HEADWAY or not should_move():
            farthest, since = max(farthest, fmu["Distance"]), fmu.time
