"""Gives a log's columns their meaning as the inputs of an FMU."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import InputError, Place, closest, located, notices, suggest
from halfshaft.model.base.tables.headings import Heading, folded
from halfshaft.model.base.tables.units import Values, same_unit
from halfshaft.validation.logs.choices import TIME, Choices, offer, option
from halfshaft.validation.logs.log import Log, Series
from halfshaft.validation.logs.reading import log_from, read_log
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Channel, Drive

#: A file's path, a mapping of names to arrays, or a pandas DataFrame.
Inputs = Any

_MISSPELT = 0.7  # how like an input's name a column's must be to be taken for it
#: Only a file that simulate wrote has these.
RECORDED = {"SolverResidual", "SolverRounds"}
_PEDALS = ("Throttle", "Brake", "Handbrake", "ClutchPedal")
_PEDAL_OVERSHOOT = 2  # a pedal that passes this is on another scale
_TIRE_INPUT = re.compile("tire(torque(?!applied)|damping)")


@dataclass(frozen=True)
class InputTable:
    log: Log

    @property
    def file(self) -> str:
        return self.log.file

    @property
    def gives_tire_torques(self) -> bool:
        return any(_TIRE_INPUT.match(folded(heading.name)) for heading in self.log.headings)

    def times(self) -> Values:
        return self.log.times

    def drive(self, fmu: Instance, given: Collection[str] = ()) -> Drive:
        """`given` names the variables that the user has set."""
        log = self.log.with_whole_names(fmu.__contains__)
        headings, unused = _matched(log, fmu, given)
        log = log.narrowed(headings.values())
        columns = {name: input_series(log, heading, name, fmu) for name, heading in headings.items()}
        place = Place(log.file, log.header_line)
        if unused:
            listed = ", ".join(unused[:8]) + (f" and {len(unused) - 8} more" if len(unused) > 8 else "")
            listed += "; to steer, add --cornering" * any(folded(name) == folded("Steer") for name in unused)
            notices.warning(located(place, f"ignoring columns that are not inputs of {fmu.name}: {listed}"))
        if "Throttle" in columns and "GearRequest" not in (*columns, *given) and _is_manual(fmu):
            remark = f"{fmu.name} is a manual and stays in neutral; add a column GearRequest"
            notices.warning(located(place, remark))
        recorded = {heading.name for heading in log.headings} >= RECORDED
        # Each row of a recording holds the inputs of the step that ends there.
        channels = [
            Channel(name, each.times[:-1], each.values[1:], held=True)
            if recorded and len(each.times) > 1
            else Channel(name, each.times, each.values)
            for name, each in columns.items()
        ]
        start = {} if "InitialGear" in given else first_gear(fmu, columns)
        path = Path(log.file)
        return Drive(path.stem, f"Inputs from {path.name}", channels, float(log.times[-1]), parameters=start)


def input_table(inputs: Inputs, columns: Choices | None = None) -> InputTable:
    if isinstance(inputs, str | os.PathLike):
        return InputTable(read_log(Path(inputs), columns))
    if isinstance(inputs, Mapping):
        return InputTable(log_from(inputs, "input", columns))
    if not hasattr(inputs, "reset_index"):
        cause = (
            f"is a {type(inputs).__name__}; give a file's path, a mapping of names to arrays, or a DataFrame"
        )
        raise InputError(Place(key="input"), cause)
    return input_table(_columns(inputs.to_frame() if inputs.ndim == 1 else inputs), columns)


def _columns(frame: Any) -> dict[Any, Any]:
    """A DataFrame's index is a column too, if it has a name or holds the only times."""
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(Place("input", key=str(twice)), "names two columns; keep one")
    columns = {name: frame[name].to_numpy() for name in frame.columns}
    index = frame.index
    has_clock = any(str(name).lower().startswith("time") or name in ("t", "T") for name in columns)
    if not has_clock and (index.name or index.dtype.kind in "fmM"):
        return {index.name or "time": index.to_numpy()} | columns
    return columns


def playable(fmu: Instance) -> list[str]:
    """The inputs, and the parameters that may change during a run."""
    tunable = [name for name in fmu.names("parameter") if not fmu.variables[name].is_fixed]
    return [*fmu.names("input"), *tunable]


def input_series(log: Log, heading: Heading, name: str, fmu: Instance) -> Series:
    """A column as the input `name` takes it."""
    variable = fmu.variables[name]
    series = log.series(heading, variable.unit)
    values = series.values
    if name in _PEDALS:
        if same_unit(heading.unit or "", ""):
            advice = f"it looks like a percentage; give it from 0 to 1, or with {option(name, f'{heading.written} [%]')}"
            log.refuse(heading, series, (values > _PEDAL_OVERSHOOT) & (values == values.max()), advice)
        outside = (values < 0) | (values > 1)
        if remark := log.objection(heading, series, outside, "pedals are clamped to between 0 and 1"):
            notices.warning(str(remark))
    outside = (values < variable.range.low) | (values > variable.range.high)
    log.refuse(heading, series, outside, f"it must be {variable.range}")
    if variable.type != "Real":
        wrong = (values != np.round(values)) | (np.abs(values) >= 2**31)
        log.refuse(heading, series, wrong, "it must be a small whole number")
    return series


def first_gear(fmu: Instance, columns: Mapping[str, Series]) -> dict[str, float]:
    """The start value for what the first row asks of a manual, or of an automatic that is worked like one."""
    follows = "Selector" in columns and columns["Selector"].values[0] == FOLLOW_REQUEST
    if "GearRequest" not in columns:
        return {}
    # An automatic takes a forward gear by itself, and one that does not over-rev.
    if not (_is_manual(fmu) or (follows and columns["GearRequest"].values[0] < 0)):
        return {}
    # InitialGear is shared, so it must suit a gearbox with fewer gears too.
    tops = [len(box.ratios) for box in fmu.manifest.drive_gearboxes.values() if box.ratios]
    return {"InitialGear": min([int(columns["GearRequest"].values[0]), *tops])}


def _matched(log: Log, fmu: Instance, given: Collection[str]) -> tuple[dict[str, Heading], list[str]]:
    """The column of each input that has one, and the names of the other columns."""
    inputs = fmu.names("input")
    log.check_choices(playable(fmu))
    by_spelling = {folded(name): name for name in [*fmu.variables, *inputs]}
    is_recording = {heading.name for heading in log.headings} >= RECORDED
    played = set(
        inputs if is_recording else playable(fmu)
    )  # a recording may show parameters that it never set
    found: dict[str, list[Heading]] = {}
    unknown = []
    for heading in log.headings:
        name = heading.name if heading.name in fmu else by_spelling.get(folded(heading.name))
        if folded(heading.name) == folded(log.clock.name) and not (
            heading.ends_in_unit or log.is_chosen(TIME)
        ):
            cause = f"is a second column for the time; {offer(TIME, [log.clock, heading])}"
            raise InputError(log.place(heading), cause)
        if name is None and _TIRE_INPUT.match(folded(heading.name)) and fmu.manifest.vehicle:
            raise InputError(
                log.place(heading), f"is not an input of {fmu.name}; build the FMU without --vehicle"
            )
        if name is None:
            unknown.append(heading)
        elif name in played or log.is_chosen(name):
            found.setdefault(name, []).append(heading)
    matched = {
        name: log.only(name, [each for each in headings if not each.ends_in_unit] or headings)
        for name, headings in found.items()
    }
    for heading in unknown:
        meant = _meant(heading.name, inputs)
        if meant and meant not in (*matched, *given) and not log.is_chosen(meant):
            advice = (
                f"Give {option(meant, heading.written)} if so, and {option(meant)} if it is another channel"
            )
            raise InputError(
                log.place(heading), f"is not an input of {fmu.name}; did you mean {meant}? {advice}"
            )
    if not matched:
        cause = f"no column is an input of {fmu.name}; {suggest('', inputs)}"
        if any("speed" in folded(heading.name) for heading in log.headings):
            cause += ". To follow a speed, give the file as --cycle"
        if inputs:
            example = "Throttle" if "Throttle" in inputs else inputs[0]
            cause += f". For an input such as {example}, {offer(example, log.headings)}"
        raise InputError(Place(log.file, log.header_line), cause)
    return matched, [heading.label for heading in log.headings if heading not in matched.values()]


def _meant(name: str, inputs: Sequence[str]) -> str | None:
    """The input that a column's name is a misspelling of, or begins with."""
    begun = [each for each in inputs if folded(name).startswith(folded(each))]
    return closest(name, inputs, _MISSPELT) or max(begun, key=len, default=None)


def _is_manual(fmu: Instance) -> bool:
    return not fmu.manifest.automatic and any(box.ratios for box in fmu.manifest.drive_gearboxes.values())
