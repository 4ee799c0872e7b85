"""What a log plays into the model: its inputs, or a speed for the driver."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.validation.cycles.columns import heights, hills_from
from halfshaft.validation.cycles.cycle import Cycle
from halfshaft.validation.cycles.driving import drive_of
from halfshaft.validation.cycles.hills import travelled
from halfshaft.validation.fit.columns import Excerpt
from halfshaft.validation.fit.job import SPEED, Driving, Job
from halfshaft.validation.logs.log import Series
from halfshaft.validation.manoeuvres.inputs import first_gear, input_series, playable
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Channel, Drive


def drive_for(job: Job, excerpt: Excerpt, driving: Mapping[str, Driving], fmu: Instance) -> Drive:
    places = {name: job.place(f"{excerpt.drive_key}.{name}") for name in driving}
    columns = {
        name: _input(excerpt, name, each, places[name], fmu)
        for name, each in driving.items()
        if name != SPEED
    }
    channels = [
        Channel(name, each.times, each.values, driving[name].between != "linear")
        for name, each in columns.items()
    ]
    if not excerpt.is_followed:
        return Drive(excerpt.name, "", channels, excerpt.seconds, parameters=first_gear(fmu, columns))
    drive = drive_of(_cycle(excerpt, driving[SPEED], places[SPEED]), fmu, waits=False)
    return replace(
        drive, channels=[*(each for each in drive.channels if each.name not in columns), *channels]
    )


def _input(excerpt: Excerpt, name: str, column: Driving, place: Place, fmu: Instance) -> Series:
    """From the last row at or before the run's start."""
    if name not in (inputs := playable(fmu)):
        driven = ", in which a driver follows the speed" * excerpt.is_followed
        raise InputError(place, f"is no input of {fmu.name}{driven}; {suggest(name, [SPEED, *inputs])}")
    heading = excerpt.heading(column, place, fmu.variables[name].unit)
    scaled = replace(excerpt.log, read=lambda each: excerpt.shifted(excerpt.log.read(each), column.scale))
    series = input_series(scaled, heading, name, fmu)
    if column.between == "next" and len(series.times) > 1:
        series = Series(series.times[:-1], series.values[1:])
    first = max(0, int(np.searchsorted(series.times, 0, "right")) - 1)
    return Series(series.times[first:], series.values[first:])


def _cycle(excerpt: Excerpt, column: Driving, place: Place) -> Cycle:
    heading = excerpt.heading(column, place, "m/s")
    if heading.unit is None:
        notices.warning(located(excerpt.log.place(heading), "has no unit, so it is taken as m/s"))
    speed = excerpt.shifted(excerpt.log.series(heading, "m/s"), column.scale)
    times = np.unique([0, *speed.times[(speed.times > 0) & (speed.times < excerpt.seconds)], excerpt.seconds])
    speeds, hills = np.interp(times, speed.times, speed.values).clip(min=0), None
    if excerpt.elevation:
        logged = excerpt.shifted(heights(excerpt.log, excerpt.elevation), 1)
        marks = np.union1d([0, excerpt.seconds], logged.times.clip(0, excerpt.seconds))
        within = Series(marks, np.interp(marks, logged.times, logged.values))
        hills = hills_from(excerpt.log, excerpt.elevation, within, travelled(times, speeds, marks))
    return Cycle(excerpt.name, times, speeds, hills=hills)
