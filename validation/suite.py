"""Chooses the scenarios and studies that apply to a model, runs each, and judges it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.derivation import Model
from halfshaft.model.errors import HalfshaftError, InputError
from halfshaft.validation import metrics, studies
from halfshaft.validation.checks import ENERGY_TOLERANCE, ROUNDING, general_checks
from halfshaft.validation.expectations import EXPECTATIONS
from halfshaft.validation.findings import Check, Picture, Section
from halfshaft.validation.instance import Instance
from halfshaft.validation.observed import observe
from halfshaft.validation.parts import modes, parts_of
from halfshaft.validation.plots import summaries
from halfshaft.validation.plots.closeups import close_up
from halfshaft.validation.plots.overview import overview
from halfshaft.validation.plots.style import save
from halfshaft.validation.results import write_table
from halfshaft.validation.runner import USUAL_STEP, run
from halfshaft.validation.scenarios import FREE_SECONDS, SCENARIOS, Scenario, usual_scenario

_SUBSTEP_RANGE = (0.00025, 0.001)  # s; finer records too much, and the tolerances are set for 1 ms
_CONVERGED = 0.01  # of the largest speed: the mean difference between 1 ms and the finest substep
#: A close-up says all that an overview of these would.
_CLOSE_UP_ONLY = ("launch", "hill-hold")


@dataclass(frozen=True)
class Task:
    name: str
    summary: str
    fill: Callable[[Section], None]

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

    def __init__(self, model: Model, fmu: Instance, folder: Path) -> None:
        self._model, self._fmu, self._folder = model, fmu, folder
        self._parts = parts_of(fmu)
        self.substep = float(np.clip(fmu["MaxSubstep"], *_SUBSTEP_RANGE))
        lacking = {name: scenario.lacks(fmu) for name, scenario in SCENARIOS.items()}
        self._main = usual_scenario(fmu)
        self._duration = FREE_SECONDS if self._main.name == "free" else math.inf
        self.skipped = {name: need for name, need in lacking.items() if need}

    def tasks(self) -> Iterator[Task]:
        for name, scenario in SCENARIOS.items():
            if name not in self.skipped and (name not in ("free", "full-throttle") or scenario is self._main):
                for suffix, selected in self._variants(name):
                    yield Task(name + suffix, scenario.summary, partial(self._scenario, scenario, selected))
        if "kickdown" not in self.skipped:
            summary = "At five throttle positions, the road is tilted to sweep the speed up and down"
            yield Task("shift-map", summary, self._shift_map)
        if "drive" not in self.skipped and self._parts.tires:
            summary = "The tires' force at full throttle in each gear, with grip to spare, over a slow sweep"
            yield Task("tractive-force", summary, self._tractive_force)
        yield Task("substeps", "The same run at substeps from 1/60 s to 0.25 ms", self._substeps)

    def _variants(self, scenario: str) -> list[tuple[str, dict[str, float]]]:
        """Split grip is run once for each mode of the selectable differentials."""
        counts = {name: len(modes(self._fmu, name)) for name in self._parts.differentials}
        if scenario != "split-grip" or not any(counts.values()):
            return [("", {})]
        return [
            (
                f"-mode-{mode}",
                {f"{name}.mode": min(mode, count - 1) for name, count in counts.items() if count},
            )
            for mode in range(max(counts.values()))
        ]

    def _scenario(self, scenario: Scenario, selected: Mapping[str, float], section: Section) -> None:
        fmu, parts, expectation = self._fmu, self._parts, EXPECTATIONS[scenario.name]
        parameters = {"MaxSubstep": self.substep, **selected}
        results = run(
            fmu, scenario.script(fmu), step=self.substep, duration=self._duration, parameters=parameters
        )
        seen = observe(fmu, self._model.components, results)
        account, section.shifts, section.transitions = seen.account, seen.shifts, seen.transitions
        section.checks += [*expectation.checks(seen), *general_checks(seen)]
        section.energy = [*account.entries(), ("residual", "", float(account.residual[-1]))]

        title = f"{fmu.name}: {section.name}"
        close_ups = [close_up(event, results, parts, fmu.name) for event in expectation.events(seen)]
        if not (close_ups and scenario.name in _CLOSE_UP_ONLY):
            self._add(section, "", "The whole run", overview(title, results, parts))
        kept = np.arange(len(results.time)) % round(USUAL_STEP / self.substep) == 0
        for number, shown in enumerate(close_ups, 1):
            self._add(section, f"-close-up-{number}", shown.title, shown.figure)
            kept |= (results.time >= shown.results.time[0]) & (results.time <= shown.results.time[-1])
        if scenario is self._main or scenario.name == "regeneration":
            figure = summaries.energy_bars(
                f"{fmu.name}: energy account of {section.name}", account, parts.wheels
            )
            self._add(section, "-energy", "Work in, and energy stored and lost", figure)
        if scenario is self._main:
            for key, value in metrics.measure(results, parts.couplings).items():
                section.figures[metrics.METRICS[key].label] = metrics.METRICS[key].text(value)
        section.data = f"{section.name}.csv"
        results.rows(kept).write_csv(self._folder / section.data)

    def _shift_map(self, section: Section) -> None:
        points = studies.shift_map(self._fmu, self._parts)
        wrong = [point for point in points if point.rising != (point.to_gear > point.from_gear)]
        measured = f"shifts: {len(points)}, against the sweep: {len(wrong)}"
        if wrong:
            measured += (
                f", the first at {wrong[0].throttle * 100:.0f} % and {wrong[0].speed / metrics.KMH:.0f} km/h"
            )
        claim = "The gearbox does not hunt: it shifts only up while the speed rises, and down while it falls"
        section.checks.append(Check(claim, not wrong, measured))
        self._add(section, "", "Shift points", summaries.shift_map(f"{self._fmu.name}: shift map", points))
        rows = [(p.throttle, p.from_gear, p.to_gear, p.speed, p.input_speed) for p in points]
        self._table(section, ("Throttle", "fromGear", "toGear", "Speed", "inputSpeed"), rows)

    def _tractive_force(self, section: Section) -> None:
        curves = list(studies.tractive_force(self._fmu, self._parts))
        peaks = [float(curve.force.max(initial=0)) for curve in curves]
        measured = "peaks of " + ", ".join(f"{peak / 1000:.3g}" for peak in peaks) + " kN"
        section.checks.append(Check("It pulls in every gear", min(peaks) > 0, measured))
        figure = summaries.tractive_force(f"{self._fmu.name}: tractive force at full throttle", curves)
        self._add(section, "", "Tractive force over speed", figure)
        rows = [
            (curve.gear, *point) for curve in curves for point in zip(curve.speed, curve.force, strict=True)
        ]
        self._table(section, ("Gear", "Speed", "force"), rows)

    def _substeps(self, section: Section) -> None:
        driven = self._main.name == "drive"
        script = studies.timed_drive(self._fmu, self._parts) if driven else self._main.script(self._fmu)
        runs = list(studies.substep_sweep(self._fmu, script, self._duration))
        shares = [run.residual_share for run in runs]
        section.checks.append(
            Check(
                "The energy residual falls with the substep, or is at rounding level",
                all(fine < max(coarse, ROUNDING) for coarse, fine in pairwise(shares))
                and shares[-1] < ENERGY_TOLERANCE,
                ", ".join(f"{share:.1e}" for share in shares),
            )
        )
        finest = runs[-1].results
        speeds = ["Speed"] if "Speed" in finest else [f"{name}.speed" for name in finest.ending(".speed")]
        if not speeds:
            return
        speed = max(speeds, key=lambda name: float(np.ptp(finest[name])))
        errors = [studies.difference(run.results, finest, speed) for run in runs]
        measured = ", ".join(
            f"{error * 100:.2g} % at {run.substep * 1000:.3g} ms"
            for run, error in zip(runs[:-1], errors, strict=False)
        )
        claim = f"{speed} at 1 ms is on average within {_CONVERGED * 100:g} % of that at the finest substep"
        section.checks.append(Check(claim, errors[-2] < _CONVERGED, measured))
        figure = summaries.substep_sweep(f"{self._fmu.name}: the same run at each substep", runs, speed)
        self._add(section, "", "The same run at each substep", figure)
        rows = [
            (
                run.substep,
                run.residual_share,
                error,
                metrics.time_to_speed(run.results),
                metrics.stopping_distance(run.results),
            )
            for run, error in zip(runs, errors, strict=True)
        ]
        self._table(
            section, ("MaxSubstep", "energyResidual", "speedError", "timeTo100", "stoppingDistance"), rows
        )

    def _add(self, section: Section, suffix: str, caption: str, figure: Figure) -> None:
        section.pictures.append(Picture(f"{section.name}{suffix}.png", caption))
        save(figure, self._folder / section.pictures[-1].file)

    def _table(self, section: Section, header: Sequence[str], rows: Sequence[Sequence[float | None]]) -> None:
        section.data = f"{section.name}.csv"
        write_table(self._folder / section.data, header, rows)
