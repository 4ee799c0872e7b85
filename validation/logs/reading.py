"""From a file, or from arrays, to a Log."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.tables.headings import Heading, clock_among, heading_of
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.logs.delimited import Columns, read_delimited
from halfshaft.validation.logs.log import MAX_LOG_BYTES, Log, Series, run_times
from halfshaft.validation.logs.mdf import MDF_MARKS, read_mdf

_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or an archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "compressed",
}


def read_log(path: Path) -> Log:
    """A CSV or MDF file."""
    columns = _columns(path)  # which has let go of the file's bytes
    return read_mdf(path) if columns is None else columns.log()


def _columns(path: Path) -> Columns | None:
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            if file.peek(8).startswith(MDF_MARKS):
                return None
            size = path.stat().st_size  # 0 for a pipe
            data = b"" if size > MAX_LOG_BYTES else file.read(size or MAX_LOG_BYTES + 1)
    except OSError as error:
        raise InputError(place, f"cannot be read: {error.strerror}") from None
    if max(size, len(data)) > MAX_LOG_BYTES:
        raise InputError(place, f"is too large; the limit is {MAX_LOG_BYTES // 2**20} MiB")
    if kind := next((kind for mark, kind in _NOT_TEXT.items() if data.startswith(mark)), None):
        raise InputError(place, f"is {kind}, not text; save the table as CSV")
    return read_delimited(data, str(path))


def log_from(columns: Mapping[Any, Any], label: str) -> Log:
    """Arrays by name, one of them the time. NaN is an empty cell, and a single number holds throughout."""
    headings = [heading_of(index, str(name)) for index, name in enumerate(columns)]
    given = list(columns.values())
    if (clock := clock_among(headings)) is None:
        raise InputError(Place(label), "has no column named time; add one, in seconds")
    place = Place(label, key=clock.name)
    stamps = _floats(_seconds(given[clock.index]), place)
    if stamps.ndim != 1 or not stamps.size:
        raise InputError(place, "must be a list of at least one time")
    times = run_times(stamps, None, clock, label, None)

    def read(heading: Heading) -> Series:
        place = Place(label, key=heading.label)
        values = _floats(given[heading.index], place)
        if values.ndim and values.shape != times.shape:
            raise InputError(place, f"has {values.size} values for {times.size} times; give one for each")
        return Series(times, values if values.ndim else np.full(times.shape, values))

    return Log(label, None, clock, [heading for heading in headings if heading != clock], times, read)


def _seconds(times: Any) -> Any:
    """Dates and durations count from the first."""
    try:
        array = np.asarray(times)
        if array.dtype.kind in "mM":
            return (array - array[0]) / np.timedelta64(1, "s")
        return [(each - array[0]).total_seconds() for each in array] if array.dtype == object else times
    except (AttributeError, IndexError, TypeError, ValueError):
        return times


def _floats(given: Any, place: Place) -> Values:
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(place, f"must hold numbers: {error}") from None
    if np.isinf(values).any():
        raise InputError(place, "must hold finite numbers")
    return values
