from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from halfshaft.api.load import Source
from halfshaft.api.runnable import fmu_for, prepared
from halfshaft.model.base.errors import Place, located, notices
from halfshaft.model.base.files import sparing_inputs
from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis import dragged, metrics
from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.alarms.alarms import alarms, recording
from halfshaft.validation.analysis.drawn import drawn
from halfshaft.validation.analysis.misses import missed
from halfshaft.validation.course.course import Course
from halfshaft.validation.course.request import requests_for
from halfshaft.validation.cycles.charge import judged
from halfshaft.validation.cycles.comparison import with_combined
from halfshaft.validation.cycles.outcome import Outcome
from halfshaft.validation.cycles.table import aligned, cells
from halfshaft.validation.manoeuvres.inputs import Inputs
from halfshaft.validation.running.files.folder import check_writable, publish
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.instances.settings import check_left_alone, recordable, settings_of
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import Progress, check_seconds, check_step, substep_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Simulation:
    title: str
    #: An array for "time" and for each recorded variable: by default, the FMU's inputs and outputs.
    results: Results
    _course: Course = field(repr=False)
    _manifest: Manifest = field(repr=False)
    _measured: Results = field(repr=False)  # what the metrics and the figure need
    _plotted: list[str] = field(repr=False)
    _outcome: Outcome | None = field(repr=False)  # of a cycle
    #: What a real vehicle would not have done or survived, in the order of time.
    alarms: list[Alarm] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Those that the run shows, such as timeTo100 and shiftCount; after a cycle, fuelMass and the like too."""
        found = metrics.measure(self._measured, self._manifest, with_shifts=self._course.measures_shifts)
        return found | (self._outcome.metrics if self._outcome else {})

    def figure(self) -> "Figure":
        """The whole run; for a cycle, the speed in its band."""
        if self._outcome:
            from halfshaft.validation.report.plots import cycle

            return cycle.trace(self._outcome)
        return self._overview()

    def figures(self) -> "dict[str, Figure]":
        """All of them by name, `figure()` first. A cycle has several, and so has a run that corners."""
        if not self._outcome:
            from halfshaft.validation.report.plots import turning

            drawings = turning.drawings(self.title, self._course.note, self._measured, self._manifest)
            return {"overview": self._overview()} | {name: drawing() for name, drawing in drawings.items()}
        from halfshaft.validation.report.plots import cycle

        return cycle.figures(self._outcome) | ({"overview": self._overview()} if self._plotted else {})

    def _overview(self) -> "Figure":
        from halfshaft.validation.report.plots.overview import overview

        return overview(self.title, self._course.note, self._measured, self._manifest, self._plotted)

    def __str__(self) -> str:
        time = self.results.time
        heading = f"{self.title}, {time[-1]:g} s in {len(time) - 1} steps"
        if self._outcome:
            return f"{heading}\n{self._outcome}"
        figures = metrics.as_text(self.metrics)
        if not self._manifest.vehicle:
            shafts = self._manifest.shafts.items()
            figures |= {f"{name} ends at": f"{self._measured[speed][-1]:.6g} rad/s" for name, speed in shafts}
        width = max(map(len, figures), default=0)
        return "\n".join([heading, *(f"  {label:<{width}}  {text}" for label, text in figures.items())])


class Simulations(dict[str, Simulation]):
    """A `Simulation` for each of several cycles, by its name."""

    @property
    def metrics(self) -> dict[str, dict[str, float]]:
        """By cycle. With ftp75 and hwfet, "combined" has them weighted 55 to 45, as EPA does."""
        return with_combined({name: each.metrics for name, each in self.items()})

    @property
    def files(self) -> list[Path]:
        """What was written for all of them."""
        return [file for each in self.values() for file in each.files]

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.values()), "\n".join(aligned(cells("cycle", self.metrics)))])


@overload
def simulate(
    source: Source, output: str | Path | None = ..., *, cycle: str | Path | None = ...,
    scenario: str | None = ..., input: Inputs = ..., cold: bool = ..., steady: bool = ...,
    columns: Mapping[str, str | None] | None = ..., duration: float | None = ..., step: float | None = ...,
    record: Iterable[str] | None = ..., plot: Iterable[str] = ..., cornering: bool = ..., wheels: str = ..., taps: Iterable[str] = ...,
    overrides: Mapping[str, Any] | None = ..., progress: Progress | None = ...,
) -> Simulation: ...  # fmt: skip
@overload
def simulate(
    source: Source, output: str | Path | None = ..., *, cycle: list[Any] | tuple[Any, ...],
    scenario: str | None = ..., input: Inputs = ..., cold: bool = ..., steady: bool = ...,
    columns: Mapping[str, str | None] | None = ..., duration: float | None = ..., step: float | None = ...,
    record: Iterable[str] | None = ..., plot: Iterable[str] = ..., cornering: bool = ..., wheels: str = ..., taps: Iterable[str] = ...,
    overrides: Mapping[str, Any] | None = ..., progress: Progress | None = ...,
) -> Simulations: ...  # fmt: skip
@sparing_inputs()
def simulate(
    source: Source,
    output: str | Path | None = None,
    *,
    scenario: str | None = None,
    input: Inputs = None,
    cycle: str | Path | Sequence[str | Path] | None = None,
    cold: bool = False,
    steady: bool = False,
    columns: Mapping[str, str | None] | None = None,
    duration: float | None = None,
    step: float | None = None,
    record: Iterable[str] | None = None,
    plot: Iterable[str] = (),
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    overrides: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Simulation | Simulations:
    """Builds the FMU, unless `source` is one, and runs it through a scenario, inputs over time, or a cycle.

    `input` is a file's path, a mapping of names to arrays, or a DataFrame. `columns` says which of its columns,
    or a cycle's, is which, as in {"speed": "Speed (OBD)"}; None leaves one out. The folder `output` gets the
    FMU, a CSV file and a plot; without it nothing is written. `duration` (s) ends the run early, or holds the
    last inputs for longer. `step` (s) is the time between rows. `record` names the variables to keep, and
    `plot` those to add to the figure; a * stands for any text. `overrides` may also name the FMU's own
    parameters, and inputs that the run leaves alone. In a long run, `progress` is called with the seconds done
    and in all. `steady` starts it as if it had long held `InitialSpeed`; with no other way to drive, it then
    holds that pedal. `cold` starts the engine at `AmbientTemperature`. A list of cycles is driven with one FMU,
    and gives `Simulations`. `cornering`, `wheels` and `taps` are as in `build`.
    """
    check_seconds("--duration", duration)
    check_seconds("--step", step)
    scenario = "free" if steady and all(each is None for each in (scenario, input, cycle)) else scenario
    requests = requests_for(scenario, input, cycle, columns, cold)
    request = max(requests, key=lambda each: each.cold)  # an FMU that can start cold serves them all
    if output is not None:
        check_writable(Path(output))
    description, overrides = prepared(source, overrides, request)
    with scratch_folder() as scratch:
        path = fmu_for(
            source, description, scratch, request.options(wheels, taps, cornering), whole=output is not None
        )
        with opened(path) as fmu:
            settings = settings_of(overrides, fmu, description)
            asked = Recording(None if record is None else recordable(record, fmu, "--record"), step)
            plotted, done = recordable(plot, fmu, "--plot"), Simulations()
            given = [*settings, *["GearRequest"] * steady]
            for course in [each.course(fmu, given, duration) for each in requests]:
                fmu.on_start = None
                start = course.steadied(fmu, settings, description) if steady else settings
                done[course.name] = _run(
                    fmu, course, start, duration or course.seconds, asked, plotted, progress
                )
                check_left_alone(settings, fmu, "--set", course.label)
        if output is not None:
            files = {name: _written(each, scratch, f"{path.stem}-{name}") for name, each in done.items()}
            next(iter(files.values()))[:0] = [path] * (description is not None)
            published = iter(publish([file for each in files.values() for file in each], Path(output)))
            for name, each in files.items():
                done[name].files.extend(next(published) for _ in each)
    return done if isinstance(cycle, list | tuple) else next(iter(done.values()))


def _run(
    fmu: Instance,
    course: Course,
    settings: dict[str, float],
    duration: float,
    asked: Recording,
    plotted: list[str],
    progress: Progress | None,
) -> Simulation:
    recordings = _recordings(fmu, course, substep_of(fmu, settings), duration, asked, plotted)
    recorded = course.run(fmu, recordings, settings, duration, progress)
    results, measured = recorded[0], recorded[-1]
    raised, found = alarms(measured, fmu), None
    remarks = [*missed(results), *dragged.notices_after(fmu), *(f"alarm {each}" for each in raised)]
    if course.cycle:
        found = judged(course.cycle, measured, fmu, settings)
        remarks += filter(None, [*found.shortfall()[:1], found.withheld])
    if not course.drive and metrics.stands_still(measured, fmu.manifest):
        remarks += [
            "nothing moves; give it a source signal or an initial speed, or drive its inputs with --input"
        ]
    for remark in remarks:
        notices.warning(located(Place(fmu.name), remark))
    return Simulation(
        f"{fmu.name}: {course.name}", results, course, fmu.manifest, measured, plotted, found, raised
    )


def _recordings(
    fmu: Instance, course: Course, substep: float, duration: float, asked: Recording, plotted: list[str]
) -> list[Recording]:
    """The user's, and then one for the metrics and the figure, unless the user's serves for them."""
    if not course.has_driver:
        check_step(fmu, asked.every or substep)
    usual = course.usual_pace(substep, duration)
    first = Recording(asked.names, asked.every or usual)
    names = [*course.needed(fmu), *drawn(fmu.manifest), *plotted]
    if not course.drive:
        names += (
            fmu.manifest.account.variables if not fmu.manifest.vehicle else []
        )  # to see if anything moves
    holds_all = asked.names is None and all(fmu.variables[name].causality != "parameter" for name in plotted)
    if holds_all and (asked.every is None or (asked.every < substep and not course.cycle)):
        return [recording(fmu, None, first.every)]
    return [first, recording(fmu, names, course.measuring_pace(substep, duration))]


def _written(simulation: Simulation, folder: Path, stem: str) -> list[Path]:
    from halfshaft.validation.report.plots.style import save

    files = [folder / f"{stem}.csv"]
    simulation.results.write_csv(files[0])
    for name, figure in simulation.figures().items():
        files.append(folder / (f"{stem}.png" if len(files) == 1 else f"{stem}-{name}.png"))
        save(figure, files[-1])
    return files
