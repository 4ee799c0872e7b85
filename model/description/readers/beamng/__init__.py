"""Reads BeamNG vehicles: a .pc, a folder, a mod's .zip, a single .jbeam or a powertrain fragment."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from halfshaft.model.base.errors import InputError, notices
from halfshaft.model.description.description import Description


def read_beamng(
    path: Path, configuration: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Description:
    """`configuration` names a .pc of a folder or archive, or a part of a single .jbeam.

    `overrides` are what the caller goes on to set. They are not applied here, but count as given.
    """
    # NumPy and Lark are loaded only when a vehicle is read.
    from halfshaft.model.description.readers.beamng.mapping import describe
    from halfshaft.model.description.readers.beamng.report import Report
    from halfshaft.model.description.readers.beamng.sources import open_source

    report = Report()
    with ExitStack() as open_files:
        try:
            source = open_source(path, configuration, report, open_files)
            description = describe(source, report, overrides or {})
        except InputError as error:
            # What was passed over earlier is often why a value is wrong or missing.
            raise InputError(error.place, report.explained(error.cause)) from None
    description.notes = report.lines()
    for line in description.notes:
        notices.warning("%s", line)
    return description
