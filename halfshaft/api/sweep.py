import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halfshaft.api.load import Source
from halfshaft.api.runnable import fmu_for, prepared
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
from halfshaft.validation.sweep.variants import Variant, axis_of, check_count, targets_of, variants_of
from halfshaft.validation.sweep.workers import outcomes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLE, _PLOT, _UNFINISHED = "sweep.csv", "sweep.png", "unfinished.csv"


class Sweep(Table):
    def figure(self) -> "Figure":
        from halfshaft.validation.sweep.plot import sweep_figure

        return sweep_figure(self)


@sparing_inputs()
def sweep(
    source: Source,
    vary: Mapping[str, str | Iterable[float]],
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
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Builds the FMU once, unless `source` is one, and drives it, as `simulate` does, for each combination of values.

    `vary` maps FMU parameters or inputs to numbers, or to a range "LOW:HIGH" or "LOW:HIGH:COUNT". `samples`
    draws that many variants at random, in place of the grid. `final` names outputs whose last values join the
    table. `jobs` is the number of processes, by default one for each core; `scheduler` is a Dask cluster's
    address. The folder `output` gets the table and a plot, and lets an interrupted sweep resume; without it
    nothing is written. `progress` is called with the number of variants done and the number in all.
    `wheels` and `taps` are as in `build`.
    """
    axes = [axis_of(name, values) for name, values in vary.items()]
    check_count(axes, samples)
    check_seconds("--duration", duration)
    check_workers(jobs, scheduler)
    request = Request(scenario, input, cycle, columns, cold)
    description, overrides = prepared(source, overrides, request)
    if output is not None:
        check_writable(Path(output))
        check_not_in_use(Path(output, name) for name in (_TABLE, _PLOT, _UNFINISHED))
    with scratch_folder() as scratch:
        path = fmu_for(source, description, scratch, request.options(wheels, taps))
        with opened(path) as fmu:
            settings, targets = settings_of(overrides, fmu, description), targets_of(axes, fmu)
            course = request.course(fmu, [*settings, *chain(*targets.values())], duration)
            finals, seconds = _finals(fmu, final), duration or course.seconds
            job = Job(path.read_bytes(), course, seconds, settings, targets, finals)
            name, declared = fmu.name, fmu.variables
            whole = {axis: any(declared[n].type != "Real" for n in names) for axis, names in targets.items()}
            variants = variants_of(axes, whole, samples, seed)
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
        return _tabled(f"{name}: {course.name}", list(targets), rows, units, samples is None, resumed)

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
    _remark_on(name, list(targets), {variant: done[variant] for variant in variants})
    if output is not None:
        _write(result, Path(output))
    return result


def _remark_on(model: str, axes: list[str], outcomes: dict[Variant, Outcome]) -> None:
    """One notice for each kind of remark, with the first variant that has it."""
    for kind in dict.fromkeys(kind for outcome in outcomes.values() for kind in outcome.remarks):
        first, *others = (variant for variant, outcome in outcomes.items() if kind in outcome.remarks)
        values = ", ".join(f"{axis}={value:g}" for axis, value in zip(axes, first, strict=True))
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
    varied: list[str],
    outcomes: list[tuple[Variant, Outcome]],
    units: dict[str, str],
    is_grid: bool,
    resumed: int,
) -> Sweep:
    shown = {name for _, outcome in outcomes for name in outcome.figures}
    measured = [name for name in units if name in shown]
    rows: list[dict[str, Any]] = [
        {
            **dict(zip(varied, variant, strict=True)),
            **{name: outcome.figures.get(name) for name in measured},
            FAILURE: outcome.failure,
            ALARMS: outcome.alarms,
        }
        for variant, outcome in outcomes
    ]
    return Sweep(title, varied, measured, rows, {n: units[n] for n in (*varied, *measured)}, is_grid, resumed)


def _write(result: Sweep, folder: Path) -> None:
    from halfshaft.validation.report.plots.style import save

    with scratch_folder() as scratch:
        table, plot = scratch / _TABLE, scratch / _PLOT
        write_csv(result, table)
        save(result.figure(), plot)
        result.files.extend(publish([table, plot], folder))
    with suppress(OSError):
        (folder / _UNFINISHED).unlink()
