import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source
from halfshaft.api.simulate import prepared
from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.validation.analysis.metrics import METRICS
from halfshaft.validation.manoeuvres.scenarios import scenario_named, usual_scenario
from halfshaft.validation.running.folder import publish
from halfshaft.validation.running.instance import Instance, opened
from halfshaft.validation.running.runner import check_seconds
from halfshaft.validation.running.settings import settings_of
from halfshaft.validation.sweep.batch import Job, Outcome, check_free_inputs
from halfshaft.validation.sweep.journal import Journal
from halfshaft.validation.sweep.pool import check_workers
from halfshaft.validation.sweep.table import FAILURE, Sweep, write_csv
from halfshaft.validation.sweep.variants import Variant, axis_of, check_count, targets_of, variants_of
from halfshaft.validation.sweep.workers import outcomes

_UNFINISHED = "unfinished.csv"


def sweep(
    source: Source,
    vary: Mapping[str, str | Iterable[float]],
    output: str | Path | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    scenario: str | None = None,
    duration: float | None = None,
    final: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Builds the FMU once, unless `source` is one, and runs a scenario for each combination of the values.

    `vary` maps FMU parameters or inputs to numbers, or to a range "LOW:HIGH" or "LOW:HIGH:COUNT". `samples`
    draws that many variants at random, in place of the grid. `final` names outputs whose last values join the
    table. `jobs` is the number of processes, by default one for each core; `scheduler` is a Dask cluster's
    address. The folder `output` gets the table and a plot, and lets an interrupted sweep resume; without it
    nothing is written. `progress` is called with the number of variants done and the number in all.
    """
    axes = [axis_of(name, values) for name, values in vary.items()]
    check_count(axes, samples)
    check_seconds("--duration", duration)
    check_workers(jobs, scheduler)
    chosen = None if scenario is None else scenario_named(scenario)
    description, overrides = prepared(source, overrides)
    with tempfile.TemporaryDirectory(prefix="halfshaft-") as scratch:
        path = Path(str(source)) if description is None else Path(scratch, "sweep.fmu")
        if description is not None:
            from halfshaft.validation.running.building import build_for_running  # a ready FMU needs no CasADi

            build_for_running(description, path)
        with opened(path) as fmu:
            settings, targets = settings_of(overrides, fmu, description), targets_of(axes, fmu)
            chosen = chosen or usual_scenario(fmu)
            chosen.script(fmu)  # refuses a scenario that does not apply
            finals, seconds = _finals(fmu, final), duration or chosen.seconds
            job = Job(path.read_bytes(), chosen.name, seconds, settings, targets, finals)
            title, ports = f"{fmu.name}: {chosen.name}", fmu.ports
            whole = {
                axis: any(ports[name].type != "Real" for name in names) for axis, names in targets.items()
            }
            variants = variants_of(axes, whole, samples, seed)
            check_free_inputs(job, fmu, variants[0])
    units = {axis: ports[names[0]].unit for axis, names in targets.items()}
    units |= {name: metric.unit for name, metric in METRICS.items()} | {n: ports[n].unit for n in job.finals}

    journal = None if output is None else Journal(Path(output, "journal.jsonl"), job)
    done = journal.read() if journal else {}
    resumed = sum(variant in done for variant in variants)
    waiting = [variant for variant in dict.fromkeys(variants) if variant not in done]

    def tabled() -> Sweep:
        rows = [(variant, done[variant]) for variant in variants if variant in done]
        return _tabled(title, list(targets), rows, units, samples is None, resumed)

    try:
        with closing(outcomes(job, waiting, jobs, scheduler)) as batches:
            left = len(waiting)
            for finished in batches:
                done |= finished
                left -= len(finished)
                if journal:
                    journal.add(finished)
                if progress:
                    progress(len(variants) - left, len(variants))
    except BaseException:
        if output is not None and (result := tabled()).rows:
            write_csv(result, Path(output, _UNFINISHED))
        raise
    result = tabled()
    if output is not None:
        _write(result, Path(output))
    return result


def _finals(fmu: Instance, asked: Sequence[str]) -> list[str]:
    """A model with no vehicle has few metrics, so unless told otherwise it gives its shafts' last speeds."""
    outputs = fmu.names("output")
    for name in (asked := [asked] if isinstance(asked, str) else asked):
        if name not in outputs:
            raise InputError(
                Place("--final", key=name), f"is no output of this FMU; {suggest(name, outputs)}"
            )
    return list(dict.fromkeys(asked)) or [n for n in outputs if n.endswith(".speed") and "Speed" not in fmu]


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
        }
        for variant, outcome in outcomes
    ]
    return Sweep(title, varied, measured, rows, {n: units[n] for n in (*varied, *measured)}, is_grid, resumed)


def _write(result: Sweep, folder: Path) -> None:
    from halfshaft.validation.report.plots.style import save

    with tempfile.TemporaryDirectory(prefix="halfshaft-") as scratch:
        table, plot = Path(scratch, "sweep.csv"), Path(scratch, "sweep.png")
        write_csv(result, table)
        save(result.figure(), plot)
        result.files.extend(publish([table, plot], folder))
    with suppress(OSError):
        (folder / _UNFINISHED).unlink()
