import math
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from halfshaft.api.load import Source, file_stem, load
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.description.description import Description
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.parts import Parts, parts_of
from halfshaft.validation.manoeuvres.inputs import InputFile, read_inputs
from halfshaft.validation.manoeuvres.scenarios import Scenario, scenario_named, usual_scenario
from halfshaft.validation.running.folder import check_writable, publish
from halfshaft.validation.running.instance import Instance, opened
from halfshaft.validation.running.results import Results
from halfshaft.validation.running.runner import (
    MAX_SUBSTEPS_PER_RUN,
    USUAL_STEP,
    Steps,
    check_seconds,
    run,
    whole_substeps,
)
from halfshaft.validation.running.settings import (
    check_left_alone,
    left_for_the_fmu,
    may_be_described,
    settings_of,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_DEFAULT_ROWS = 100_000


@dataclass(frozen=True)
class Simulation:
    title: str
    #: An array for "time" and for each of the FMU's inputs and outputs.
    results: Results
    #: Those of timeTo100, highestSpeed, brakingSpeed, stoppingDistance, shiftCount and slipEnergy that apply.
    metrics: dict[str, float]
    _note: str = field(repr=False)
    _parts: Parts = field(repr=False)
    _unthinned: Results = field(repr=False)
    files: list[Path] = field(default_factory=list)

    def figure(self) -> "Figure":
        from halfshaft.validation.report.plots.overview import overview

        return overview(self.title, self._note, self._unthinned, self._parts)

    def __str__(self) -> str:
        time = self.results.time
        figures = metrics.as_text(self.metrics)
        if not self._parts.vehicle:
            ends = self.results.ending(".speed").items()
            figures |= {f"{name} ends at": f"{speed[-1]:.6g} rad/s" for name, speed in ends}
        width = max(map(len, figures), default=0)
        lines = [f"  {label:<{width}}  {text}" for label, text in figures.items()]
        return "\n".join([f"{self.title}, {time[-1]:g} s in {len(time) - 1} steps", *lines])


def simulate(
    source: Source,
    output: str | Path | None = None,
    *,
    scenario: str | None = None,
    input: str | Path | None = None,
    duration: float | None = None,
    step: float | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Simulation:
    """Builds the FMU, unless `source` is one, and runs it through a named scenario or a CSV file of inputs.

    The folder `output` gets the FMU, a CSV file and a plot; without it nothing is written. `duration`
    (s) ends the run early, or holds a file's last row for longer. `step` (s) is the time between rows.
    `overrides` may also name the FMU's own parameters, and inputs that the run leaves alone.
    """
    _check_options(scenario, input, duration, step)
    chosen = None if scenario is None else scenario_named(scenario)
    table = None if input is None else read_inputs(Path(input))
    if output is not None:
        check_writable(Path(output))
    description, overrides = prepared(source, overrides)
    with tempfile.TemporaryDirectory(prefix="halfshaft-") as scratch:
        if description is None:
            path = Path(str(source))
        else:
            path = _built(description, Path(scratch), vehicle=not (table and table.gives_tire_torques))
        with opened(path) as fmu:
            settings, parts = settings_of(overrides, fmu, description), parts_of(fmu)
            if table:
                name, note = Path(table.file).stem, f"Inputs from {Path(table.file).name}"
                results = measured = _play(fmu, table, settings, duration, step)
            else:
                chosen = chosen or usual_scenario(fmu)
                name, note = chosen.name, chosen.summary
                results, measured = _follow(fmu, chosen, settings, duration, step)
            check_left_alone(settings, fmu, "--set", table.file if table else f"the scenario {name}")
        figures = metrics.measure(measured, parts.couplings)
        simulation = Simulation(f"{fmu.name}: {name}", results, figures, note, parts, measured)
        if output is not None:
            files = [path] * (description is not None) + _written(
                simulation, Path(scratch), f"{path.stem}-{name}"
            )
            if input is not None:
                _check_spared(Path(input), [Path(output, file.name) for file in files])
            simulation.files.extend(publish(files, Path(output)))
    return simulation


def is_fmu(source: Source) -> bool:
    return not isinstance(source, Description) and Path(source).suffix.lower() == ".fmu"


def prepared(
    source: Source, overrides: Mapping[str, Any] | None
) -> tuple[Description | None, dict[str, Any]]:
    """The description to build, if there is one, and the overrides that are left to set on the FMU."""
    overrides = overrides or {}
    if is_fmu(source):
        return None, dict(overrides)
    description = load(source, overrides={n: value for n, value in overrides.items() if may_be_described(n)})
    return description, left_for_the_fmu(description, overrides)


def _check_options(scenario: str | None, file: object, duration: float | None, step: float | None) -> None:
    if scenario is not None and file is not None:
        raise InputError(Place(), "--scenario and --input both say how to drive; give one of them")
    check_seconds("--duration", duration)
    check_seconds("--step", step)


def _built(description: Description, folder: Path, vehicle: bool) -> Path:
    # A ready FMU runs without SymPy and CasADi, which are slow to import.
    from halfshaft.validation.running.building import build_for_running

    path = folder / f"{file_stem(description)}.fmu"
    build_for_running(description, path, vehicle)
    return path


def _every_substep(fmu: Instance, duration: float) -> float:
    substep = fmu["MaxSubstep"]
    return substep * max(1, math.ceil(duration / substep / _MOST_DEFAULT_ROWS))


def _follow(
    fmu: Instance, scenario: Scenario, settings: dict[str, float], duration: float | None, step: float | None
) -> tuple[Results, Results]:
    """The rows that were asked for, and those to measure and to draw."""
    duration, substep = duration or scenario.seconds, fmu["MaxSubstep"]
    if math.isfinite(scenario.seconds):  # it has no driver
        step = step or _every_substep(fmu, duration)
    if step is None or step < substep or math.isfinite(scenario.seconds):
        results = measured = run(fmu, scenario.script(fmu), step=step, duration=duration, parameters=settings)
    else:
        results, measured = _driven_as_usual(fmu, scenario, settings, duration, step)
    if metrics.stands_still(measured):
        advice = "give it a source signal or an initial speed, or drive its inputs with --input"
        notices.warning(located(Place(fmu.name), f"nothing moves; {advice}"))
    return results, measured


def _driven_as_usual(
    fmu: Instance, scenario: Scenario, settings: dict[str, float], duration: float, step: float
) -> tuple[Results, Results]:
    """The rows `step` apart, and those at the driver's own pace, which `step` does not change."""
    substep, script = fmu["MaxSubstep"], scenario.script(fmu)
    tick = whole_substeps(USUAL_STEP, substep)
    counts = [round(min(length / substep, MAX_SUBSTEPS_PER_RUN)) for length in (step, tick)]
    common = math.gcd(*counts)

    def paced(fmu: Instance) -> Steps:
        return (tick * max(1, round(hold / tick)) for hold in script(fmu))

    whole = run(fmu, paced, step=common * substep, duration=duration, parameters=settings)
    rows = np.arange(len(whole.time))
    asked, usual = (whole.rows((rows % (count // common) == 0) | (rows == rows[-1])) for count in counts)
    return asked, usual


def _play(
    fmu: Instance, table: InputFile, settings: dict[str, float], duration: float | None, step: float | None
) -> Results:
    duration = duration or float(table.times()[-1])
    if not duration:
        raise InputError(Place(table.file), "ends at time 0; add a later row, or give --duration")
    step = step or _every_substep(fmu, duration)
    script = table.script(fmu, step, duration, settings)
    return run(fmu, script, step=step, duration=duration, parameters=settings)


def _written(simulation: Simulation, folder: Path, stem: str) -> list[Path]:
    from halfshaft.validation.report.plots.style import save

    table, plot = folder / f"{stem}.csv", folder / f"{stem}.png"
    simulation.results.write_csv(table)
    save(simulation.figure(), plot)
    return [table, plot]


def _check_spared(inputs: Path, outputs: list[Path]) -> None:
    for output in outputs:
        if output.exists() and output.samefile(inputs):
            raise InputError(Place(str(output)), "is the input file itself; choose another folder with -o")
