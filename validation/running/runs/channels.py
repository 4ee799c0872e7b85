"""Inputs over time, and their layout for the run loop."""

from collections.abc import Sequence
from ctypes import addressof
from dataclasses import dataclass

import numpy as np

from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.loading import native
from halfshaft.validation.running.runs.results import Column


@dataclass(frozen=True)
class Channel:
    """One input. A step gets the value at its start; outside the times, that of the nearest one."""

    name: str
    times: Column  # s, not falling; a repeated one is a jump
    values: Column
    held: bool = False  # rather than interpolated. Whole numbers always are
    goes_on: bool = False  # the model carries it on within a step, so a step that is split must renew it
    by_place: bool = False  # `times` then holds the odometer's readings


@dataclass
class Odometer:
    """The output by which some channels are played. It serves one run, which keeps the last two fields up to date."""

    name: str
    every: float  # s between readings
    #: From each of these readings on, the other channels may be played up to that time. There they wait.
    places: Column | None = None
    latest: Column | None = None
    delay: float = 0.0  # s that they have waited so far
    waits: bool = False


class Player:
    """Puts channels into a run. It owns the memory that the loop reads, so keep it while the run lasts."""

    def __init__(
        self, fmu: Instance, channels: Sequence[Channel], run: native.Run, odometer: Odometer | None = None
    ) -> None:
        self._table = (native.Channel * len(channels))()
        self._arrays: list[Column] = []
        run.channels, run.n_channels = addressof(self._table), len(channels)
        entries = iter(self._table)
        for number, kind in enumerate(native.TYPES):
            group = [channel for channel in channels if fmu.variables[channel.name].type == kind]
            references = np.array([fmu.variables[channel.name].reference for channel in group], np.uint32)
            row = np.zeros(len(group), fmu.library.c_types[kind])
            run.inputs[number] = native.Group(self._kept(references), len(group), row.nbytes, self._kept(row))
            for index, (channel, entry) in enumerate(zip(group, entries, strict=False)):
                times, values = (
                    np.ascontiguousarray(each, float) for each in (channel.times, channel.values)
                )
                if not 0 < len(times) == len(values):
                    raise ValueError(f"{channel.name} has {len(times)} times and {len(values)} values")
                entry.times, entry.values, entry.last = self._kept(times), self._kept(values), len(times) - 1
                entry.type, entry.is_held = number, channel.held or kind != "Real"
                entry.goes_on, entry.by_place = channel.goes_on, channel.by_place
                entry.cell = row.ctypes.data + index * row.itemsize
        fmu.note_played(channel.name for channel in channels)
        if odometer:
            run.odometer.reference = fmu.variables[odometer.name].reference
            run.odometer.every = max(1, round(odometer.every / run.step))
        if odometer and odometer.places is not None and odometer.latest is not None:
            latest = run.odometer.latest
            latest.times, latest.values = self._kept(odometer.places), self._kept(odometer.latest)
            latest.last, latest.is_held, latest.by_place = len(odometer.places) - 1, True, True

    def _kept(self, array: Column) -> int:
        self._arrays.append(array)
        return int(array.ctypes.data)
