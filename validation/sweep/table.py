"""A sweep's rows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halfshaft.validation.analysis.metrics import METRICS
from halfshaft.validation.cycles.outcome import CYCLE_METRICS
from halfshaft.validation.running.runs.results import write_table

FAILURE, ALARMS = "failure", "alarms"
KNOWN_METRICS = CYCLE_METRICS | METRICS
_MOST_PRINTED = 30  # rows
_SAME_SPEED = 1.01


@dataclass(frozen=True)
class Table:
    title: str
    #: The names of what was varied, and of what was measured.
    varied: list[str]
    measured: list[str]
    #: One for each variant, so `pandas.DataFrame(rows)` works. A figure that the run does not show is None.
    #: "failure" holds the reason why a variant could not be run, or else "". "alarms" lists what it raised.
    rows: list[dict[str, Any]] = field(repr=False)
    units: dict[str, str] = field(repr=False)
    is_grid: bool = field(repr=False)
    #: How many rows an earlier run had left.
    resumed: int = 0
    files: list[Path] = field(default_factory=list)
    #: If a few variants corner: by each one's values, its points in m ahead and to the left, from where it is first steered.
    paths: dict[str, list[tuple[float, float]]] = field(default_factory=dict, repr=False)

    @property
    def failed(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if row[FAILURE]]

    def __str__(self) -> str:
        counts = [f"{len(self.rows)} variant{'s' * (len(self.rows) != 1)}"]
        counts += [f"{self.resumed} kept from an earlier run"] * bool(self.resumed)
        counts += [f"{len(self.failed)} failed"] * bool(self.failed)
        alarmed = sum(bool(row[ALARMS]) for row in self.rows)
        counts += [f"{alarmed} with alarms"] * bool(alarmed)
        names = [*self.varied, *self.measured]
        table = [["", *map(label_of, names), ""], ["", *(self.units[name] for name in names), ""]]
        for label, row in self._printed():
            table.append([label, *(_text(name, row[name]) for name in names), row[FAILURE] or row[ALARMS]])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), failure]).rstrip()
            for label, *cells, failure in table
        ]
        return "\n".join([f"{self.title}, {', '.join(counts)}", *filter(None, lines)])

    def _printed(self) -> list[tuple[str, dict[str, Any]]]:
        """Of a long table, the rows that hold each figure's extremes, and the first that failed."""
        if len(self.rows) <= _MOST_PRINTED:
            return [("", row) for row in self.rows]
        chosen = []
        for name in telling(self):
            rows = sorted((row for row in self.rows if row[name] is not None), key=lambda row: row[name])
            if _text(name, rows[0][name]) != _text(name, rows[-1][name]):
                chosen += [(f"least {label_of(name)}", rows[0]), (f"greatest {label_of(name)}", rows[-1])]
        return (chosen or [("first", self.rows[0])]) + [("first failure", row) for row in self.failed[:1]]


def write_csv(sweep: Table, path: Path) -> None:
    header = [*sweep.varied, *sweep.measured, FAILURE, ALARMS]
    write_table(path, header, ([row[name] for name in header] for row in sweep.rows))


def telling(sweep: Table) -> list[str]:
    """The figures worth showing. In a run that brakes, the speed matters only if variants differ in it."""
    idle = [name for name in sweep.measured if not any(row[name] for row in sweep.rows)]
    if speeds := [speed for row in sweep.rows if (speed := row.get("brakingSpeed"))]:
        idle += ["highestSpeed", *["brakingSpeed"] * (max(speeds) < _SAME_SPEED * min(speeds))]
    return [name for name in sweep.measured if name not in idle] or sweep.measured


def label_of(name: str) -> str:
    return metric.label if (metric := KNOWN_METRICS.get(name)) else name


def _text(name: str, value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or "-"
    return f"{value:.{metric.decimals}f}" if (metric := KNOWN_METRICS.get(name)) else f"{value:.6g}"
