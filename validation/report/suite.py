"""Chooses the scenarios and studies that apply to a model, runs each, and judges it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from halfshaft.model.base.errors import HalfshaftError, InputError
from halfshaft.model.derivation.derive import Model
from halfshaft.model.derivation.tie_ups import holding_test
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.checks import general_checks
from halfshaft.validation.analysis.findings import Check, Section
from halfshaft.validation.analysis.observed import observe, worth_recording
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS, Scenario, usual_scenario
from halfshaft.validation.report import study_sections
from halfshaft.validation.report.bench import Bench
from halfshaft.validation.report.plots import summaries
from halfshaft.validation.report.plots.closeups import close_up
from halfshaft.validation.report.plots.overview import overview
from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.runner import USUAL_STEP, run

_SUBSTEP_RANGE = (0.00025, 0.001)  # s; finer records too much, and the tolerances are set for 1 ms
#: A close-up says all that an overview of these would.
_CLOSE_UP_ONLY = ("launch", "hill-hold")
#: These are run only for a model that cannot be driven.
_STAND_INS = ("full-throttle", "free")
#: Each study, what it does, and the scenario that must apply, if any.
_STUDIES = (
    (study_sections.differential_types, "Split grip with each type of axle differential, at its defaults where not described", "split-grip"),
    (study_sections.shift_map, "At five throttle positions, the road is tilted to sweep the speed up and down", "kickdown"),
    (study_sections.tractive_force, "The tires' force at full throttle in each gear, over a slow sweep of the speed", "drive"),
    (study_sections.substeps, "The same run at substeps from 1/60 s to 0.25 ms", "free"),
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


class Suite:
    """Its tasks write their pictures and data into `folder`."""

    def __init__(self, model: Model, fmu: Instance, folder: Path, duration: float | None = None) -> None:
        self.substep = float(np.clip(fmu["MaxSubstep"], *_SUBSTEP_RANGE))
        self._bench = Bench(model, fmu, self.substep, folder, duration)
        self._main = usual_scenario(fmu)
        lacking = {name: scenario.lacks(fmu) for name, scenario in SCENARIOS.items()}
        self.skipped = {name: need for name, need in lacking.items() if need}
        if self._main.name == "free":
            trial = run(fmu, self._main.script(fmu), duration=self._bench.seconds(self._main))
            if metrics.stands_still(trial, fmu.manifest):
                self.skipped["free"] = "something that moves it: a source signal or an initial speed"

    def tasks(self) -> Iterator[Task]:
        for name, scenario in SCENARIOS.items():
            if name not in self.skipped and (name not in _STAND_INS or scenario is self._main):
                yield Task(name, scenario.summary, partial(self._scenario, scenario))
        for study, summary, needed in _STUDIES:
            if needed not in self.skipped:
                yield Task(study.__name__.replace("_", "-"), summary, partial(study, self._bench))

    def _scenario(self, scenario: Scenario, section: Section) -> None:
        bench, expectation = self._bench, scenario.expectation
        fmu, manifest, parameters = bench.fmu, bench.fmu.manifest, {"MaxSubstep": self.substep}
        script, seconds = scenario.script(fmu), bench.seconds(scenario)
        results = run(
            fmu,
            script,
            step=self.substep,
            duration=seconds,
            parameters=parameters,
            record=worth_recording(fmu),
        )
        seen = observe(fmu, results, holding_test(bench.model))
        account, section.shifts, section.transitions = seen.account, seen.shifts, seen.transitions
        section.checks += [*expectation.checks(seen), *general_checks(seen)]
        section.remarks += filter(None, expectation.remarks(seen))
        section.energy = [*account.entries(), ("residual", "", float(account.residual[-1]))]
        if scenario is self._main:
            section.figures = metrics.as_text(metrics.measure(results, manifest, with_shifts=True))

        title = f"{fmu.name}: {section.name}"
        close_ups = [close_up(event, results, manifest, fmu.name) for event in expectation.events(seen)]
        if not (close_ups and scenario.name in _CLOSE_UP_ONLY):
            bench.add_picture(section, "The whole run", overview(title, scenario.summary, results, manifest))
        kept = np.arange(len(results.time)) % round(USUAL_STEP / self.substep) == 0
        for number, shown in enumerate(close_ups, 1):
            bench.add_picture(section, shown.title, shown.figure, f"-close-up-{number}")
            kept |= (results.time >= shown.results.time[0]) & (results.time <= shown.results.time[-1])
        if account.put_in and (scenario is self._main or scenario.name == "regeneration"):
            history = summaries.energy_history(f"{title}, energy account", account)
            bench.add_picture(section, "Work in, and energy lost and stored", history, "-energy")
            roles = {name: component.role for name, component in bench.model.components.items()}
            bars = summaries.energy_bars(f"{title}, energy by component", account, roles)
            bench.add_picture(section, "The same by component", bars, "-energy-by-component")
        else:
            results = results.without(manifest.account.variables)
        section.data = f"{section.name}.csv"
        results.rows(kept).write_csv(bench.folder / section.data)
