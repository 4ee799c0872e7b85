"""Chooses the scenarios and studies that apply to a model, runs each, and judges it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from halfshaft.model.base.errors import HalfshaftError, InputError
from halfshaft.model.derivation.derive import Model
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.findings import Check, Section
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS, Scenario, usual_scenario
from halfshaft.validation.report import run_sections, study_sections
from halfshaft.validation.report.bench import Bench
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.runner import run

_LONGEST_SUBSTEP = 0.001  # s; the tolerances are set for this
#: A finer substep than these records too much: s for what a driver drives, and else a share of the run.
_SHORTEST_DRIVEN, _SHORTEST_SHARE = 1e-4, 1e-6
#: These are run only for a model that cannot be driven.
_STAND_INS = ("full-throttle", "free")
#: Each study, what it does, and the scenario that must apply, if any.
_STUDIES = (
    (study_sections.differential_types, "Split grip with each type of axle differential, at its defaults where not described", "split-grip"),
    (study_sections.shift_map, "At five throttle positions, the road is tilted to sweep the speed up and down", "kickdown"),
    (study_sections.tractive_force, "The tires' force at full throttle in each gear, over a slow sweep of the speed", "drive"),
    (study_sections.substeps, "The same run at four substeps, from coarse to fine", "free"),
    (study_sections.derivation, "Proofs about the derived equations, as halfshaft inspect gives them", ""),
)  # fmt: skip


@dataclass(frozen=True)
class Task:
    name: str
    summary: str
    fill: Callable[[Section], None]

    @property
    def usual_files(self) -> list[str]:
        """Which close-ups there are is known only after the run."""
        return [f"{self.name}.csv", f"{self.name}.png"]

    def run(self) -> Section:
        """A run that the FMU refuses is a failed check, and the other tasks go on."""
        section = Section(self.name, self.summary)
        try:
            self.fill(section)
        except InputError:
            raise
        except HalfshaftError as error:
            section.checks.append(Check("The FMU runs to the end", False, str(error)))
        return section


def _not_worth(scenario: Scenario, fmu: Instance) -> str | None:
    return scenario.worth.what if scenario.worth and not scenario.worth.met(fmu) else None


class Suite:
    """Its tasks write their pictures and data into `folder`."""

    def __init__(self, model: Model, fmu: Instance, folder: Path, duration: float | None = None) -> None:
        self._main = usual_scenario(fmu)
        shortest = (
            _SHORTEST_SHARE * (duration or self._main.seconds)
            if math.isfinite(self._main.seconds)
            else _SHORTEST_DRIVEN
        )
        self.substep = min(max(fmu["MaxSubstep"], shortest), _LONGEST_SUBSTEP)
        self._bench = Bench(model, fmu, self.substep, folder, duration)
        lacking = {
            name: scenario.lacks(fmu) or _not_worth(scenario, fmu) for name, scenario in SCENARIOS.items()
        }
        self.skipped = {name: need for name, need in lacking.items() if need}
        if self._main.name == "free":
            trial = run(fmu, self._main.script(fmu), duration=self._bench.seconds(self._main))
            if metrics.stands_still(trial, fmu.manifest):
                self.skipped["free"] = "something that moves it: a source signal or an initial speed"

    def tasks(self) -> Iterator[Task]:
        for name, scenario in SCENARIOS.items():
            if name not in self.skipped and (name not in _STAND_INS or scenario is self._main):
                yield Task(
                    name,
                    scenario.summary,
                    partial(
                        run_sections.scenario_section, self._bench, scenario, is_main=scenario is self._main
                    ),
                )
        for study, summary, needed in _STUDIES:
            if needed not in self.skipped:
                yield Task(study.__name__.replace("_", "-"), summary, partial(study, self._bench))
