from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source
from halfshaft.api.runnable import fmu_for, prepared
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import read_text, sparing_inputs
from halfshaft.model.description.description import Description
from halfshaft.model.description.presets import preset_names, preset_text
from halfshaft.model.options import build_options
from halfshaft.validation.cycles.driving import with_driver
from halfshaft.validation.fit.columns import excerpts_of
from halfshaft.validation.fit.fitting import run_fit
from halfshaft.validation.fit.job import Job, is_job, job_of
from halfshaft.validation.fit.planning import Model, planned
from halfshaft.validation.fit.result import Fit
from halfshaft.validation.fit.search import usual_trials
from halfshaft.validation.fit.unknowns import Unknown
from halfshaft.validation.running.files.folder import ReportFolder
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.instances.settings import left_for_the_fmu, may_be_described, settings_of
from halfshaft.validation.sweep.pool import check_workers


@sparing_inputs()
def fit(
    source: Source,
    logs: Any = (),
    output: str | Path | None = None,
    *,
    free: Mapping[str, Sequence[float]] | None = None,
    drive: Mapping[str, Any] | None = None,
    compare: Mapping[str, Any] | None = None,
    columns: Mapping[str, str | None] | None = None,
    checks: Any = (),
    job: str | Path | None = None,
    log_folder: str | Path | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    cornering: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Fit:
    """Fits the parameters in `free`, within their bounds, to measured logs. With none it only compares.

    `source` is a model, or a job file that names one; `job` is a job file for another model, and `log_folder`
    is where its logs are. The other arguments add to the job. A log is a CSV or MDF file, a mapping of columns,
    a DataFrame, or a mapping with the keys of a job's [[logs]]. Those in `checks` are scored but never fitted.
    `drive` maps inputs, or "speed" for a driver to follow, to columns, and `compare` maps outputs to columns;
    without them, columns are taken by their names, which `columns` may give them as for `simulate`. `jobs` is
    the number of processes, and `scheduler` a Dask cluster's address. The folder `output` gets fitted.toml and
    a report, and lets an interrupted fit resume. `progress` is called with the number of trials done and the
    number in all. `cornering` is as in `build`.
    """
    check_workers(jobs, scheduler)
    given: dict[str, Any] = {"trials": trials, "seed": seed, "cornering": bool(cornering) or None}
    given["logs"] = _entries(logs, {}) + _entries(checks, {"check": True})
    tables = {"free": free, "drive": drive, "compare": compare, "columns": columns, "set": overrides}
    given |= {key: dict(table) for key, table in tables.items() if table}
    source, plan = _job(source, job, given, None if log_folder is None else Path(log_folder))
    excerpts = excerpts_of(plan)
    description, left = _described(source, plan)
    options = build_options(True, cornering=plan.content.cornering)
    folder = None if output is None else _folder(Path(output))
    with scratch_folder() as scratch:
        with ExitStack() as stack:
            models: dict[bool, Model] = {}
            packed = []
            for followed in dict.fromkeys(excerpt.is_followed for excerpt in excerpts):
                built = with_driver(description) if followed and description else description
                path = fmu_for(source, built, scratch / f"model{len(models)}", options)
                fmu = stack.enter_context(opened(path))
                models[followed] = Model(fmu, settings_of(left, fmu, built))
                packed.append(path.read_bytes())
            cases, unknowns = planned(plan, excerpts, models, description)
        result = run_fit(
            fmu.name,
            packed,
            cases,
            unknowns,
            trials=plan.content.trials or usual_trials(len(unknowns)),
            seed=plan.content.seed,
            jobs=jobs,
            scheduler=scheduler,
            output=output,
            progress=progress,
        )
        result = _with_description(result, description, unknowns)
        if folder and output is not None:
            files = _written(result, plan, scratch, Path(output))
            folder.replace_with(files)
            result.files.extend(Path(output, file.name) for file in files)
    return result


def _entries(logs: Any, extra: Mapping[str, Any]) -> list[dict[str, Any]]:
    listed = logs if isinstance(logs, list | tuple) else [logs]
    return [
        {**(log if isinstance(log, dict) and "file" in log else {"file": log}), **extra} for log in listed
    ]


def _job(
    source: Source, path: str | Path | None, given: Mapping[str, Any], log_folder: Path | None
) -> tuple[Source, Job]:
    if isinstance(source, Description) or not is_job(Path(source)):
        return source, job_of(None if path is None else Path(path), given, log_folder)
    if path is not None:
        raise InputError(Place(str(source)), "is a job, and so is --job; give a description as the source")
    job = job_of(Path(source), given, log_folder)
    if (named := job.content.description) is None:
        raise InputError(job.place("description"), "is missing; name the model's file, or a preset")
    if named in preset_names():
        return named, job
    if not (model := Path(source).parent / named.replace("\\", "/")).exists():
        raise InputError(
            job.place("description"), f"is {model}, which does not exist; give a file or a preset"
        )
    return model, job


def _described(source: Source, job: Job) -> tuple[Description | None, dict[str, Any]]:
    """Errors about the job's own values point into the job."""
    try:
        description, left = prepared(source, job.content.set)
    except InputError as error:
        if error.place.file == "--set" and (place := job.place(f"set.{error.place.key}")).line:
            raise InputError(place, error.cause) from None
        raise
    for name, place in description.places.items() if description else ():
        if description and place.file == "--set" and "." in name and job.place(f"set.{name}").line:
            description.places[name] = job.place(f"set.{name}")
    return description, left


def _folder(output: Path) -> ReportFolder:
    from halfshaft.validation.fit.page import FILES

    folder = ReportFolder(output)
    folder.check_free(FILES)
    return folder


def _with_description(result: Fit, description: Description | None, unknowns: Sequence[Unknown]) -> Fit:
    """Values such as InitialSpeed, which only an FMU has, stay out of it."""
    if description is None:
        return result
    from halfshaft.api.load import load

    for unknown in unknowns:
        paths = [unknown.name] if unknown.name in description.handed_down else unknown.variables
        for path in filter(may_be_described, paths):
            values = {path: result.parameters[unknown.name].value}
            with suppress(InputError):  # a part that the run added, such as the driver
                changed = load(description, overrides=values)
                description = description if left_for_the_fmu(changed, values) else changed
    return replace(result, description=description)


def _written(result: Fit, job: Job, scratch: Path, output: Path) -> list[Path]:
    from halfshaft.validation.fit.page import FITTED, write_report
    from halfshaft.validation.fit.rewriting import rewritten

    files = write_report(result, job.content.seed, scratch)
    if result.description is None:
        return files
    file, text = result.description.file, None
    if file in preset_names():
        text = preset_text(file)
    elif file.lower().endswith(".toml") and Path(file).is_file():
        text = read_text(Path(file))
    values = job.content.set | {name: estimate.value for name, estimate in result.parameters.items()}
    (scratch / FITTED).write_text(
        rewritten(text, result.description.copy(), values, output / FITTED), encoding="utf-8"
    )
    return [scratch / FITTED, *files]
