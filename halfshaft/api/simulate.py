import math
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halfshaft.api.load import Source, file_stem, load
from halfshaft.model.description import Description
from halfshaft.model.errors import HalfshaftError, InputError, Place, located, notices, suggest
from halfshaft.model.files import replacing
from halfshaft.validation import metrics
from halfshaft.validation.inputs import InputFile, read_inputs
from halfshaft.validation.instance import Instance, opened
from halfshaft.validation.parts import Parts, parts_of
from halfshaft.validation.results import Results
from halfshaft.validation.runner import check_seconds, run
from halfshaft.validation.scenarios import Scenario, scenario_named, usual_scenario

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
    files: list[Path] = field(default_factory=list)

    def figure(self) -> "Figure":
        from halfshaft.validation.plots.overview import overview

        return overview(self.title, self._note, self.results, self._parts)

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
    """
    _check_options(scenario, input, duration, step)
    chosen = None if scenario is None else scenario_named(scenario)
    table = None if input is None else read_inputs(Path(input))
    with tempfile.TemporaryDirectory(prefix="halfshaft-") as scratch:
        ready = is_fmu(source)
        if ready:
            path = Path(str(source))
        else:
            description = load(source, overrides=overrides)
            path = _built(description, Path(scratch), vehicle=not (table and table.gives_tire_torques))
        with opened(path) as fmu:
            parameters = _parameters(fmu, overrides or {}) if ready else {}
            parts = parts_of(fmu)
            if table:
                name, note = Path(table.file).stem, f"Inputs from {Path(table.file).name}"
                results = _play(fmu, table, parameters, duration, step)
            else:
                chosen = chosen or usual_scenario(fmu)
                name, note = chosen.name, chosen.summary
                results = _follow(fmu, chosen, parameters, duration, step)
        simulation = Simulation(
            f"{fmu.name}: {name}", results, metrics.measure(results, parts.couplings), note, parts
        )
        if output is not None:
            _write(simulation, Path(output), f"{path.stem}-{name}", None if ready else path)
    return simulation


def is_fmu(source: Source) -> bool:
    return not isinstance(source, Description) and Path(source).suffix.lower() == ".fmu"


def _check_options(scenario: str | None, file: object, duration: float | None, step: float | None) -> None:
    if scenario is not None and file is not None:
        raise InputError(Place(), "--scenario and --input both say how to drive; give one of them")
    check_seconds("--duration", duration)
    check_seconds("--step", step)


def _built(description: Description, folder: Path, vehicle: bool) -> Path:
    # A ready FMU runs without SymPy and CasADi, which are slow to import.
    from halfshaft.validation.building import build_for_running

    path = folder / f"{file_stem(description)}.fmu"
    build_for_running(description, path, vehicle)
    return path


def _parameters(fmu: Instance, overrides: Mapping[str, Any]) -> dict[str, float]:
    names = fmu.names("parameter")
    for name, value in overrides.items():
        place = Place("--set", key=name)
        if name not in names:
            raise InputError(place, f"is not a parameter of this FMU; {suggest(name, names)}")
        if not isinstance(value, int | float) or (fmu.ports[name].type != "Real" and value % 1):
            kind = "number" if fmu.ports[name].type == "Real" else "whole number"
            raise InputError(place, f"is {value!r}; a ready FMU takes one {kind} here")
    try:
        for name, value in overrides.items():
            fmu[name] = value
        fmu.start()
    except HalfshaftError as error:
        raise InputError(Place("--set"), str(error)) from None
    return dict(overrides)


def _every_substep(fmu: Instance, duration: float) -> float:
    substep = fmu["MaxSubstep"]
    return substep * max(1, math.ceil(duration / substep / _MOST_DEFAULT_ROWS))


def _follow(
    fmu: Instance,
    scenario: Scenario,
    parameters: dict[str, float],
    duration: float | None,
    step: float | None,
) -> Results:
    duration = duration or scenario.seconds
    if math.isfinite(scenario.seconds):
        step = step or _every_substep(fmu, duration)
    results = run(fmu, scenario.script(fmu), step=step, duration=duration, parameters=parameters)
    if metrics.stands_still(results):
        advice = "give it a source signal or an initial speed, or drive its inputs with --input"
        notices.warning(located(Place(fmu.name), f"nothing moves; {advice}"))
    return results


def _play(
    fmu: Instance, table: InputFile, parameters: dict[str, float], duration: float | None, step: float | None
) -> Results:
    duration = duration or float(table.times()[-1])
    if not duration:
        raise InputError(Place(table.file), "ends at time 0; add a later row, or give --duration")
    step = step or _every_substep(fmu, duration)
    return run(fmu, table.script(fmu, step, duration), step=step, duration=duration, parameters=parameters)


def _write(simulation: Simulation, folder: Path, stem: str, fmu: Path | None) -> None:
    from halfshaft.validation.plots.style import save

    if fmu:
        simulation.files.append(folder / fmu.name)
        with replacing(folder / fmu.name) as scratch:
            shutil.copyfile(fmu, scratch)
    table, plot = folder / f"{stem}.csv", folder / f"{stem}.png"
    simulation.results.write_csv(table)
    save(simulation.figure(), plot)
    simulation.files.extend([table, plot])
