from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source, file_stem, load
from halfshaft.api.runnable import is_fmu, prepared
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import sparing_inputs
from halfshaft.model.options import build_options
from halfshaft.validation.analysis.findings import Section, Validation
from halfshaft.validation.course.request import Request
from halfshaft.validation.cycles.driving import without_driver
from halfshaft.validation.manoeuvres.inputs import Inputs
from halfshaft.validation.report.bench import Bench
from halfshaft.validation.report.page import TABLES, write_report
from halfshaft.validation.report.painter import painting
from halfshaft.validation.report.suite import own_run, scenario_substep, whole_suite
from halfshaft.validation.running.files.folder import ReportFolder
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.instances.settings import check_left_alone, settings_of
from halfshaft.validation.running.loading.building import build_for_running
from halfshaft.validation.running.runs.runner import check_seconds, substep_of

_PAGE = "index.html"


@sparing_inputs()
def validate(
    source: Source,
    output: str | Path | None = None,
    *,
    input: Inputs = None,
    cycle: str | Path | None = None,
    cold: bool = False,
    columns: Mapping[str, str | None] | None = None,
    duration: float | None = None,
    cornering: bool = False,
    taps: Iterable[str] = (),
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Validation:
    """Builds the FMU, runs every scenario that applies, and writes `index.html` with its figures and data.

    With `input` or `cycle`, and `cold` and `columns`, as `simulate` takes them, that one run is checked instead. `output`
    is the folder, by default NAME-validation. `duration` (s) is how long that run, or a model without a driver,
    lasts. `progress` is called before each task with its name, the number done and the number in all. Only an
    earlier report's files are replaced. A failed check raises nothing: see `passed`.
    `cornering` and `taps` are as in `build`.
    """
    check_seconds("--duration", duration)
    if is_fmu(source):
        raise InputError(Place(str(source)), "is already built; validate takes its description")
    is_own = input is not None or cycle is not None
    if cold and not is_own:
        raise InputError(Place(key="--cold"), "is for your own run; give --input or --cycle")
    request = Request(None, input, cycle, columns, cold) if is_own or columns else None
    description, left = prepared(source, overrides, request) if request else (None, {})
    description = description or without_driver(load(source, overrides=overrides))
    options = (
        request.options("fmu", taps, cornering) if request else build_options(True, "fmu", taps, cornering)
    )
    stem = file_stem(description)
    folder = Path(f"{stem}-validation" if output is None else output)
    destination = ReportFolder(folder)
    destination.check_free([_PAGE, f"{stem}.fmu", *TABLES])
    with scratch_folder() as scratch, painting() as painter:
        model = build_for_running(description, scratch / f"{stem}.fmu", options)
        with opened(scratch / f"{stem}.fmu") as fmu:
            settings = settings_of(left, fmu, description)
            course = request.course(fmu, settings, duration) if request else None
            settings = course.starting(fmu, settings) if course else settings
            substep = substep_of(fmu, settings) if course else scenario_substep(fmu, duration)
            bench = Bench(model, fmu, substep, scratch, painter, duration, settings)
            tasks, skipped = (
                ([own_run(bench, course.drive, course.cycle)], {})
                if course and course.drive
                else whole_suite(bench)
            )
            destination.check_free(file for task in tasks for file in task.usual_files)
            sections: list[Section] = []
            for task in tasks:
                if progress:
                    progress(task.name, len(sections), len(tasks))
                sections.append(task.run())
            if course:
                check_left_alone(settings, fmu, "--set", course.label)
        painter.finish()
        validation = Validation(description.name, sections, skipped, folder / _PAGE)
        write_report(validation, scratch, model, substep)
        # The page comes last, so that it never points to files that are not there.
        destination.replace_with(sorted(scratch.iterdir(), key=lambda file: file.name == _PAGE))
    return validation
