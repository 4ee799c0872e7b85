import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source, file_stem, load
from halfshaft.validation.analysis.findings import Section, Validation
from halfshaft.validation.report.page import TABLES, write_report
from halfshaft.validation.report.suite import Suite
from halfshaft.validation.running.building import build_for_running
from halfshaft.validation.running.folder import ReportFolder
from halfshaft.validation.running.instance import opened
from halfshaft.validation.running.runner import check_seconds

_PAGE = "index.html"


def validate(
    source: Source,
    output: str | Path | None = None,
    *,
    duration: float | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Validation:
    """Builds the FMU, runs every scenario that applies, and writes `index.html` with its figures and data.

    `output` is the folder, by default NAME-validation. `duration` (s) is how long a model without a driver
    runs. `progress` is called before each task with its name, the number done and the number in all.
    Only an earlier report's files are replaced. A failed check raises nothing: see `passed`.
    """
    check_seconds("--duration", duration)
    description = load(source, overrides=overrides)
    stem = file_stem(description)
    folder = Path(f"{stem}-validation" if output is None else output)
    destination = ReportFolder(folder)
    destination.check_free([_PAGE, f"{stem}.fmu", *TABLES])
    with tempfile.TemporaryDirectory(prefix="halfshaft-") as name:
        scratch = Path(name)
        model = build_for_running(description, scratch / f"{stem}.fmu")
        with opened(scratch / f"{stem}.fmu") as fmu:
            suite = Suite(model, fmu, scratch, duration)
            tasks = list(suite.tasks())
            destination.check_free(file for task in tasks for file in task.usual_files)
            sections: list[Section] = []
            for task in tasks:
                if progress:
                    progress(task.name, len(sections), len(tasks))
                sections.append(task.run())
        validation = Validation(description.name, sections, suite.skipped, folder / _PAGE)
        write_report(validation, scratch, model, suite.substep)
        # The page comes last, so that it never points to files that are not there.
        destination.replace_with(sorted(scratch.iterdir(), key=lambda file: file.name == _PAGE))
    return validation
