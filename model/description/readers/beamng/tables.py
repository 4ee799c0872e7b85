"""Tables: a header, rows, and option rows that hold for all later rows."""

import math
from collections.abc import Iterator
from typing import Any

from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.syntax import Array, Object, shown


def rows(table: Any, name: str, report: Report) -> Iterator[Object]:
    """Each row by column name, with the options in force. A column beats an option."""
    if not isinstance(table, Array) or not table:
        return
    header: list[Any] = table[0] if isinstance(table[0], Array) else [None]
    options = Object(table.origin)
    # Options may follow the names of the columns, and hold from the first row on.
    while header and isinstance(header[-1], Object):
        header, options = header[:-1], header[-1].overlaid(options)
    if not all(isinstance(column, str) for column in header):
        report.skip(table.origin, "has no header; its first row must name the columns", name)
        return
    for row in table[1:]:
        if isinstance(row, Object):
            options = options.overlaid(row)
        elif not isinstance(row, Array):
            report.skip(table.origin, f"holds {shown(row)}, which is neither a row nor options", name)
        elif len(row) > len(header) + 1:
            cause = f"has a row of {len(row)} values; it takes {len(header)} and one object of options"
            report.skip(row.origin, cause, name)
        elif (record := _record(header, row, options)).get("disable") is not True:
            yield record


def _record(header: list[Any], row: Array, options: Object) -> Object:
    own = row[-1] if len(row) > len(header) and isinstance(row[-1], Object) else Object(row.origin)
    record = options.overlaid(own)
    record.origin = row.origin
    for key in [key for key, value in record.items() if value == ""]:
        del record[key]  # how authors clear an option
    # BeamNG's page on differentials once spells the list of types this way. The column would erase it.
    if isinstance(own.get("type"), list) and "diffType" not in record:
        record.put("diffType", own["type"], row.origin)
    for column, value in zip(header, row, strict=False):
        if value is not None:
            record.put(column, value, row.origin)
    record.update({key: math.inf for key, value in record.items() if value == "FLT_MAX"})
    return record
