"""Finds the columns that drive a model and that are compared with it, in the part of a log that is used."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import UnitError, converted
from halfshaft.validation.cycles.columns import road_elevation, road_grade
from halfshaft.validation.fit.job import SPEED, Column, Comparison, Driving, Job, LogEntry
from halfshaft.validation.logs.choices import meant_by
from halfshaft.validation.logs.log import Log, Series
from halfshaft.validation.logs.reading import log_from, read_log
from halfshaft.validation.manoeuvres.inputs import RECORDED, playable
from halfshaft.validation.running.instances.instance import Instance

_SPEEDS = ("TargetSpeed", "speed", "vehicle speed", "velocity")
_PEDALS = ("Throttle", "Brake")


@dataclass(frozen=True)
class Excerpt:
    """An entry of the job's logs, with its file read."""

    key: str  # such as "logs[2]"
    name: str
    entry: LogEntry
    log: Log
    seconds: float
    #: None leaves it to the columns' names.
    drive: Mapping[str, Driving] | None
    drive_key: str
    elevation: Heading | None = None  # from which a driver's road gets its hills

    @property
    def is_followed(self) -> bool:
        return SPEED in (self.drive or ())

    def heading(self, column: Column, place: Place, wanted: str | None = None) -> Heading:
        """With the unit that the job gives it, which must be of the kind `wanted`."""
        found = meant_by(self.log.headings, column.column)
        if not found:
            hint = suggest(column.column, [each.written for each in self.log.headings])
            raise InputError(place, f"names {column.column}, which is no column of {self.log.file}; {hint}")
        if found[1:] and {each.index for each in found} != {found[0].index}:
            listed = ", ".join(f'"{each.written}"' for each in found)
            raise InputError(
                place, f"names {column.column}, which fits {listed} in {self.log.file}; give one of them"
            )
        heading = found[0]
        if column.scale == 0:
            raise InputError(place, "has a scale of 0; give another, such as -1")
        heading = heading if column.unit is None else replace(heading, unit=column.unit)
        try:
            if wanted is not None and heading.unit is not None:
                converted(np.zeros(1), heading.unit, wanted)
        except UnitError as error:
            raise InputError(
                place, f"has the column {heading.name} of {self.log.file}, which {error}"
            ) from None
        return heading

    def narrowed(self, columns: Iterable[Column]) -> "Excerpt":
        """Where the job says no start or end, a log lasts as long as the channels that are used."""
        if self.entry.start or self.entry.end is not None:
            return self
        log = self.log.narrowed(h for each in columns for h in meant_by(self.log.headings, each.column))
        return replace(self, log=log, seconds=float(log.times[-1]))

    def shifted(self, series: Series, scale: float) -> Series:
        return replace(series, times=(series.times - self.entry.start).round(9), values=series.values * scale)


def excerpts_of(job: Job) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    read: dict[Path, Log] = {}
    for number, entry in enumerate(job.content.logs, 1):
        key = f"logs[{number}]"
        if isinstance(entry.file, str | Path):
            path = Path(entry.file)
            if not path.exists() and job.place(key).file:
                raise InputError(
                    job.place(f"{key}.file"), f"is {path}, which does not exist; give its folder with --logs"
                )
            log = read[path] = read.get(path) or read_log(path, job.content.columns)
        else:
            log = log_from(_columns(entry.file, job.place(key)), f"log {number}", job.content.columns)
        last = float(log.times[-1])
        end = last if entry.end is None else entry.end
        if not 0 <= entry.start < end <= last + 1e-9:
            cause = f"runs from {entry.start:g} to {end:g} s; give a start before the end, within the log's 0 to {last:g} s"
            raise InputError(job.place(key), cause)
        name = entry.name or Path(log.file).stem
        if any(name == other.name for other in excerpts):
            name = f"{name} ({number})"
        drive, drive_key = (
            (job.content.drive, "drive") if entry.drive is None else (entry.drive, f"{key}.drive")
        )
        excerpts.append(Excerpt(key, name, entry, log, end - entry.start, drive, drive_key))
    return [_with_speed_if_alone(excerpt) for excerpt in excerpts]


def _columns(table: Any, place: Place) -> Mapping[Any, Any]:
    if not hasattr(table, "keys"):
        raise InputError(place, "must be a file's path, a mapping of columns or a DataFrame")
    return {name: table[name] for name in table}


def _with_speed_if_alone(excerpt: Excerpt) -> Excerpt:
    """A log with a speed and no pedal is one for the driver."""
    if excerpt.drive is not None or excerpt.log.find(*_PEDALS) or not (speed := excerpt.log.find(*_SPEEDS)):
        return excerpt
    notices.warning(located(excerpt.log.place(speed), "is followed by a driver, as the log has no pedal"))
    elevation = road_elevation(excerpt.log, grade := road_grade(excerpt.log))
    others = {"Grade": Driving(column=grade.written)} if grade and not elevation else {}
    return replace(excerpt, drive={SPEED: Driving(column=speed.written), **others}, elevation=elevation)


def drive_by_names(log: Log, fmu: Instance) -> dict[str, Driving]:
    # Each row of a file that simulate wrote holds the inputs of the step that ends there.
    is_recording = all(map(log.find, RECORDED))
    between: Any = "next" if is_recording else "linear"
    named = _named(log, fmu.names("input") if is_recording else playable(fmu), fmu)
    return {name: Driving(column=column, between=between) for name, column in named.items()}


def compare_by_names(log: Log, fmu: Instance) -> dict[str, Comparison]:
    named = _named(log, fmu.names("output"), fmu)
    return {name: Comparison(column=column) for name, column in named.items() if name not in RECORDED}


def tell_choices(log: Log, driving: Mapping[str, Column], compared: Mapping[str, Column]) -> None:
    """Where the columns' names decided, so that a misspelt pedal does not go unseen."""
    used = [
        h.index
        for each in (*driving.values(), *compared.values())
        for h in meant_by(log.headings, each.column)
    ]
    groups = {"driving": [*driving], "comparing": [*compared]}
    if ignored := [heading.label for heading in log.headings if heading.index not in used]:
        groups["ignoring"] = ignored
    parts = [
        f"{verb} {', '.join(names[:8]) or 'nothing'}" + f" and {len(names) - 8} more" * (len(names) > 8)
        for verb, names in groups.items()
    ]
    notices.warning(located(Place(log.file, log.header_line), "; ".join(parts)))


def _named(log: Log, variables: Iterable[str], fmu: Instance) -> dict[str, str]:
    """The column of each variable that has one."""
    wanted = dict.fromkeys(variables)
    names = {folded(name): name for name in wanted}
    found: dict[str, list[Heading]] = {}
    for heading in log.with_whole_names(fmu.__contains__).headings:
        own = heading.name if heading.name in fmu and not log.is_chosen(heading.name) else None
        if (name := own or names.get(folded(heading.name), "")) in wanted:
            found.setdefault(name, []).append(heading)
    return {
        name: log.only(name, [each for each in headings if not each.ends_in_unit] or headings).written
        for name, headings in found.items()
    }
