"""Reads BeamNG vehicles: a .pc, a folder, a mod's .zip, a single .jbeam or a powertrain fragment."""

from contextlib import ExitStack
from pathlib import Path

from halfshaft.model.description import Description
from halfshaft.model.errors import notices


def read_beamng(path: Path, configuration: str | None = None) -> Description:
    """`configuration` names a .pc of a folder or archive, or a part of a single .jbeam."""
    # NumPy and Lark are loaded only when a vehicle is read.
    from halfshaft.model.readers.beamng.mapping import describe
    from halfshaft.model.readers.beamng.report import Report
    from halfshaft.model.readers.beamng.sources import open_source

    report = Report()
    with ExitStack() as open_files:
        description = describe(open_source(path, configuration, report, open_files), str(path), report)
    description.notes = report.lines()
    for line in description.notes:
        notices.warning("%s", line)
    return description
