"""From what the user asked for to a course."""

import math
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.description.description import Description
from halfshaft.model.options import BuildOptions, build_options
from halfshaft.validation.course.course import Course
from halfshaft.validation.cycles.cold import remark_if_always_warm, with_warm_up
from halfshaft.validation.cycles.driving import drive_of, drivers_in, with_driver, without_driver
from halfshaft.validation.cycles.reading import is_built_in, read_cycle
from halfshaft.validation.logs.choices import Choices
from halfshaft.validation.manoeuvres.inputs import Inputs, input_table
from halfshaft.validation.manoeuvres.scenarios import scenario_named, usual_scenario
from halfshaft.validation.running.instances.instance import Instance


class Request:
    """What the user asked for, read and checked before anything is built."""

    def __init__(
        self,
        scenario: str | None,
        inputs: Inputs,
        cycle: str | Path | None,
        columns: Choices | None = None,
        cold: bool = False,
    ) -> None:
        options = {"--scenario": scenario, "--input": inputs, "--cycle": cycle}
        if len(given := [option for option, value in options.items() if value is not None]) > 1:
            raise InputError(Place(), f"{given[0]} and {given[1]} both say how to drive; give one of them")
        if columns and inputs is None and cycle is None:
            raise InputError(Place(key="--column"), "chooses among a file's columns; give --input or --cycle")
        self._scenario = None if scenario is None else scenario_named(scenario)
        self._table = None if inputs is None else input_table(inputs, columns)
        self.cycle = None if cycle is None else read_cycle(cycle, columns)
        if self.cycle and cold:
            self.cycle = replace(self.cycle, cold=True)
        self.cold = self.cycle.cold if self.cycle else cold

    def options(self, wheels: str = "fmu", taps: Iterable[str] = (), cornering: bool = False) -> BuildOptions:
        """With a vehicle, unless the run stands in for the tires. A scenario that corners needs no `cornering`."""
        if wheels == "host" and self.cycle:
            raise InputError(
                Place(key="--wheels"), "is host, but a cycle needs the body and the tires; give --input"
            )
        vehicle = False if self._table and self._table.gives_tire_torques else None
        return build_options(
            vehicle, wheels, taps, cornering or bool(self._scenario and self._scenario.corners)
        )

    def completed(self, description: Description) -> Description:
        """With a driver for a cycle, and without one that would keep the pedals from this run."""
        description = with_warm_up(description) if self.cold else description
        if self.cycle:
            return with_driver(description)
        if self._scenario:
            return description if math.isfinite(self._scenario.seconds) else without_driver(description)
        columns = [heading.name for heading in self._table.log.headings] if self._table else []
        for name in drivers_in(description):
            if "speed" in description.parts[name].signals or f"{name}.speed" in columns:
                return description
        return without_driver(description)

    def course(self, fmu: Instance, given: Collection[str], duration: float | None) -> Course:
        """`given` names the variables that the user sets."""
        if self.cold:
            remark_if_always_warm(fmu)
        return replace(self._course(fmu, given, duration), cold=self.cold)

    def _course(self, fmu: Instance, given: Collection[str], duration: float | None) -> Course:
        if self.cycle:
            drive = drive_of(self.cycle, fmu)
            name = Path(drive.name).stem
            return Course(name, drive.note, f"the cycle {name}", drive.duration, drive, self.cycle)
        if self._table:
            drive = self._table.drive(fmu, given)
            if not (duration or drive.duration):
                raise InputError(
                    Place(self._table.file), "ends at time 0; add a later row, or give --duration"
                )
            return Course(drive.name, drive.note, self._table.file, drive.duration, drive)
        chosen = self._scenario or usual_scenario(fmu)
        chosen.script(fmu)  # refuses a scenario that does not apply
        return Course(chosen.name, chosen.summary, f"the scenario {chosen.name}", chosen.seconds)


def requests_for(
    scenario: str | None,
    inputs: Inputs,
    cycle: str | Path | Sequence[str | Path] | None,
    columns: Choices | None,
    cold: bool,
) -> list[Request]:
    """One, or one for each of several cycles. `columns` then applies to the files among them."""
    if cycle is None or isinstance(cycle, str | os.PathLike):
        return [Request(scenario, inputs, cycle, columns, cold)]
    if not cycle:
        raise InputError(Place(key="--cycle"), "is an empty list; name at least one cycle")
    has_files = not all(map(is_built_in, cycle))
    requests = [
        Request(scenario, inputs, each, None if has_files and is_built_in(each) else columns, cold)
        for each in cycle
    ]
    names = [Path(each.cycle.name).stem for each in requests if each.cycle]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(
            Place(key="--cycle"), f"has two cycles named {twice}; leave one out, or rename its file"
        )
    return requests
