"""Chooses the scenarios and studies that apply to a model, runs each, and judges it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from halfshaft.model.base.errors import HalfshaftError, InputError
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.findings import Check, Section
from halfshaft.validation.cycles.route import Trip
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS, Scenario, usual_scenario
from halfshaft.validation.report import run_sections, study_sections
from halfshaft.validation.report.bench import Bench
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.runner import run

_LONGEST_SUBSTEP = 0.001  # s; the tolerances are set for this
#: A finer substep than these takes too long: s for what a driver drives, and else a share of the run.
_SHORTEST_DRIVEN, _SHORTEST_SHARE = 1e-5, 1e-6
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


def scenario_substep(fmu: Instance, duration: float | None) -> float:
    """The model's own, as far as that can be."""
    seconds = usual_scenario(fmu).seconds
    shortest = _SHORTEST_SHARE * (duration or seconds) if math.isfinite(seconds) else _SHORTEST_DRIVEN
    return min(max(fmu["MaxSubstep"], shortest), _LONGEST_SUBSTEP)


def own_run(bench: Bench, drive: Drive, cycle: Trip | None) -> Task:
    if cycle:
        return Task(
            "cycle", drive.note or drive.name, partial(run_sections.cycle_section, bench, drive, cycle)
        )
    return Task("input", drive.note, partial(run_sections.input_section, bench, drive))


def whole_suite(bench: Bench) -> tuple[list[Task], dict[str, str]]:
    """The tasks, and what each scenario that is left out would need."""
    fmu, main = bench.fmu, usual_scenario(bench.fmu)
    skipped = {name: need for name, scenario in SCENARIOS.items() if (need := _lacking(scenario, fmu))}
    if main.name == "free":
        trial = run(fmu, main.script(fmu), duration=bench.seconds(main))
        if metrics.stands_still(trial, fmu.manifest):
            skipped["free"] = "something that moves it: a source signal or an initial speed"
    tasks = [
        Task(name, each.summary, partial(run_sections.scenario_section, bench, each, is_main=each is main))
        for name, each in SCENARIOS.items()
        if name not in skipped and (name not in _STAND_INS or each is main)
    ]
    tasks += [
        Task(study.__name__.replace("_", "-"), summary, partial(study, bench))
        for study, summary, needed in _STUDIES
        if needed not in skipped
    ]
    return tasks, skipped


def _lacking(scenario: Scenario, fmu: Instance) -> str | None:
    worth = scenario.worth
    return scenario.lacks(fmu) or (worth.what if worth and not worth.met(fmu) else None)
