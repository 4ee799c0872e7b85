import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halfshaft.api.load import Source
from halfshaft.api.runnable import fmu_for, is_fmu, prepared
from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.model.base.files import sparing_inputs
from halfshaft.validation.course.request import Request
from halfshaft.validation.manoeuvres.inputs import Inputs
from halfshaft.validation.running.files.folder import check_not_in_use, check_writable, publish
from halfshaft.validation.running.files.scratch import scratch_folder, tidy_on_termination
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.instances.settings import remark_on_first_gear, settings_of
from halfshaft.validation.running.runs.runner import check_seconds
from halfshaft.validation.sweep.batch import Job, Outcome, check_free_inputs
from halfshaft.validation.sweep.journal import Journal
from halfshaft.validation.sweep.pool import check_workers
from halfshaft.validation.sweep.table import ALARMS, FAILURE, KNOWN_METRICS, Table, write_csv
from halfshaft.validation.sweep.variants import Axis, Variant, axis_of, check_count, targets_of, variants_of
from halfshaft.validation.sweep.workers import outcomes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLE, _PLOT, _PATHS, _UNFINISHED = "sweep.csv", "sweep.png", "paths.png", "unfinished.csv"
_MOST_PATHS = 24  # as many as there are colours and dashes to tell apart


class Sweep(Table):
    def figure(self) -> "Figure":
        from halfshaft.validation.sweep.plot import sweep_figure

        return sweep_figure(self)

    def figures(self) -> "dict[str, Figure]":
        """By name: "sweep", which is `figure()`, and "paths" if there are any."""
        from halfshaft.validation.sweep.plot import paths_figure

        return {"sweep": self.figure()} | ({"paths": paths_figure(self)} if self.paths else {})


@sparing_inputs()
def sweep(
    source: Source,
    vary: Mapping[str, str | Iterable[float | str]],
    output: str | Path | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    scenario: str | None = None,
    input: Inputs = None,
    cycle: str | Path | None = None,
    cold: bool = False,
    columns: Mapping[str, str | None] | None = None,
    duration: float | None = None,
    final: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Builds the FMU once, unless `source` is one, and drives it, as `simulate` does, for each combination of values.

    `vary` maps FMU parameters or inputs to numbers, or to a range "LOW:HIGH" or "LOW:HIGH:COUNT"; and a
    differential's `diffType` to several types. `samples` draws that many variants at random, in place of the grid.
    `final` names outputs whose last values join the
    table. `jobs` is the number of processes, by default one for each core; `scheduler` is a Dask cluster's
    address. The folder `output` gets the table and a plot, and lets an interrupted sweep resume; without it
    nothing is written. `progress` is called with the number of variants done and the number in all.
    `cornering`, `wheels` and `taps` are as in `build`.
    """
    axes = [axis_of(name, values) for name, values in vary.items()]
    check_count(axes, samples)
    check_seconds("--duration", duration)
    check_workers(jobs, scheduler)
    request = Request(scenario, input, cycle, columns, cold)
    description, overrides = prepared(source, _with_types(source, axes, overrides), request)
    if output is not None:
        check_writable(Path(output))
        check_not_in_use(Path(output, name) for name in (_TABLE, _PLOT, _PATHS, _UNFINISHED))
    with scratch_folder() as scratch:
        path = fmu_for(source, description, scratch, request.options(wheels, taps, cornering))
        with opened(path) as fmu:
            settings, targets = settings_of(overrides, fmu, description), targets_of(axes, fmu)
            course = request.course(fmu, [*settings, *chain(*targets.values())], duration)
            finals, seconds = _finals(fmu, final), duration or course.seconds
            name, declared = fmu.name, fmu.variables
            whole = {axis: any(declared[n].type != "Real" for n in names) for axis, names in targets.items()}
            variants = variants_of(axes, whole, samples, seed)
            job = Job(
                path.read_bytes(), course, seconds, settings, targets, finals, len(variants) <= _MOST_PATHS
            )
            if "InitialGear" in targets:
                remark_on_first_gear(
                    max(v[list(targets).index("InitialGear")] for v in variants), fmu, "--vary"
                )
            check_free_inputs(job, fmu, variants[0])
    units = {axis: declared[names[0]].unit for axis, names in targets.items()}
    units |= {key: metric.unit for key, metric in KNOWN_METRICS.items()}
    units |= {each: declared[each].unit for each in job.finals}

    journal = Journal(output, job.digest, Outcome.parsed)
    done = {variant: kept for variant in variants if (kept := journal.known.get(json.dumps(variant)))}
    resumed = sum(variant in done for variant in variants)
    waiting = [variant for variant in dict.fromkeys(variants) if variant not in done]

    def tabled() -> Sweep:
        rows = [(variant, done[variant]) for variant in variants if variant in done]
        return _tabled(f"{name}: {course.name}", axes, rows, units, samples is None, resumed)

    try:
        with tidy_on_termination(), closing(outcomes(job, waiting, jobs, scheduler)) as batches:
            left = len(waiting)
            for finished in batches:
                done |= finished
                left -= len(finished)
                journal.add({json.dumps(variant): outcome for variant, outcome in finished.items()})
                if progress:
                    progress(len(variants) - left, len(variants))
    except BaseException:
        if output is not None and (result := tabled()).rows:
            with suppress(InputError):  # the first failure is the one to tell
                write_csv(result, Path(output, _UNFINISHED))
        raise
    result = tabled()
    _remark_on(name, axes, {variant: done[variant] for variant in variants})
    if output is not None:
        _write(result, Path(output))
    return result


def _with_types(source: Source, axes: list[Axis], overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    """A differential whose type is varied is built with all of those types."""
    types = {axis.name: list(axis.types) for axis in axes if axis.types}
    for name in types:
        if is_fmu(source):
            raise InputError(
                Place("--vary", key=name), "changes the equations; give the description, or vary its mode"
            )
        if name in (overrides or {}):
            raise InputError(Place("--vary", key=name), "is also given with --set; keep one")
    return {**(overrides or {}), **types}


def _texts(axes: list[Axis], variant: Variant) -> dict[str, str]:
    shown = {axis.name: axis.shown(value) for axis, value in zip(axes, variant, strict=True)}
    return {name: each if isinstance(each, str) else f"{each:g}" for name, each in shown.items()}


def _remark_on(model: str, axes: list[Axis], outcomes: dict[Variant, Outcome]) -> None:
    """One notice for each kind of remark, with the first variant that has it."""
    for kind in dict.fromkeys(kind for outcome in outcomes.values() for kind in outcome.remarks):
        first, *others = (variant for variant, outcome in outcomes.items() if kind in outcome.remarks)
        values = ", ".join(f"{axis}={text}" for axis, text in _texts(axes, first).items())
        more = f" (and likewise in {len(others)} more of the variants)" * bool(others)
        notices.warning(located(Place(model), f"with {values}{more}: {outcomes[first].remarks[kind]}"))


def _finals(fmu: Instance, asked: Sequence[str]) -> list[str]:
    """A model with no vehicle has few metrics, so unless told otherwise it gives its shafts' last speeds."""
    outputs = fmu.names("output")
    for name in (asked := [asked] if isinstance(asked, str) else asked):
        if name not in outputs:
            raise InputError(
                Place("--final", key=name), f"is no output of this FMU; {suggest(name, outputs)}"
            )
    return list(dict.fromkeys(asked)) or ([] if fmu.manifest.vehicle else list(fmu.manifest.shafts.values()))


def _tabled(
    title: str,
    axes: list[Axis],
    outcomes: list[tuple[Variant, Outcome]],
    units: dict[str, str],
    is_grid: bool,
    resumed: int,
) -> Sweep:
    shown = {name for _, outcome in outcomes for name in outcome.figures}
    measured = [name for name in units if name in shown]
    rows: list[dict[str, Any]] = [
        {
            **{axis.name: axis.shown(value) for axis, value in zip(axes, variant, strict=True)},
            **{name: outcome.figures.get(name) for name in measured},
            FAILURE: outcome.failure,
            ALARMS: outcome.alarms,
        }
        for variant, outcome in outcomes
    ]
    varied = [axis.name for axis in axes]
    paths = {", ".join(_texts(axes, variant).values()): each.path for variant, each in outcomes if each.path}
    return Sweep(
        title,
        varied,
        measured,
        rows,
        {n: units[n] for n in (*varied, *measured)},
        is_grid,
        resumed,
        paths=paths,
    )


def _write(result: Sweep, folder: Path) -> None:
    from halfshaft.validation.report.plots.style import save

    with scratch_folder() as scratch:
        files = [scratch / _TABLE]
        write_csv(result, files[0])
        for name, figure in result.figures().items():
            files.append(scratch / f"{name}.png")
            save(figure, files[-1])
        result.files.extend(publish(files, folder))
    with suppress(OSError):
        (folder / _UNFINISHED).unlink()
