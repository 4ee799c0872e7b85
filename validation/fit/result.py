"""What a fit found."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from halfshaft.model.base.errors import suggest
from halfshaft.model.description.description import Description
from halfshaft.validation.fit.score import Score
from halfshaft.validation.fit.uncertainty import Estimate, Tangle

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Fit:
    name: str
    parameters: dict[str, Estimate]
    tangles: list[Tangle]
    #: By log, and then by comparison.
    scores: dict[str, dict[str, Score]] = field(repr=False)
    #: The logs that were scored but not fitted.
    checks: list[str]
    #: With the fitted values; None if the source was an FMU.
    description: Description | None = field(repr=False)
    trials: int
    #: What went wrong on the way, such as trials that failed.
    troubles: list[str]
    #: Processor time spent in runs of the FMU, over all workers.
    run_seconds: float
    files: list[Path] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """What to know before trusting the values."""
        tangled = {name for tangle in self.tangles for name in tangle.names}
        remarks = [str(tangle) for tangle in self.tangles]
        for name, each in self.parameters.items():
            if each.on_bound:
                remarks.append(f"{name} sits on its {each.on_bound} bound.")
            elif name not in tangled and each.uncertainty > each.bounds[1] - each.bounds[0]:
                remarks.append(f"The logs do not determine {name}.")
        return remarks + self.troubles

    def figure(self, log: str | None = None) -> "Figure":
        """Measured against simulated, with the residuals; by default of the first log."""
        from halfshaft.validation.fit.plots import overlay

        log = next(iter(self.scores)) if log is None else log
        if log not in self.scores:
            raise KeyError(f"{log} is no log of this fit; {suggest(log, self.scores)}")
        return overlay(f"{self.name}: {log}", self.use_of(log), self.scores[log])

    def use_of(self, log: str) -> str:
        return "compared" if not self.parameters else "check only" if log in self.checks else "fitted"

    def parameter_table(self) -> list[list[str]]:
        """As text, under its header."""
        rows = [["Parameter", "Start", "Fitted", "± (95 %)", "Unit", "Bounds"]]
        for name, each in self.parameters.items():
            width = f"{float(f'{each.uncertainty:.2g}'):g}" if each.uncertainty < math.inf else "unknown"
            bounds = f"{each.bounds[0]:g} to {each.bounds[1]:g}"
            rows.append([name, f"{each.start:.5g}", f"{each.value:.5g}", width, each.unit, bounds])
        return rows

    def score_table(self) -> list[list[str]]:
        rows = [["Log", "Use", "Compared", "RMS at start", "RMS error", "Mean error", "Unit", "Total"]]
        for log, scores in self.scores.items():
            for name, each in scores.items():
                errors = [f"{float(f'{error:.3g}'):g}" for error in (each.rms_before, each.rms, each.bias)]
                total = "" if each.total_error is None else f"{100 * each.total_error:+.1f} %"
                rows.append([log, self.use_of(log), name, *errors, each.unit, total])
        return rows if self.parameters else [row[:3] + row[4:] for row in rows]

    def __str__(self) -> str:
        tables = [self.parameter_table()] * bool(self.parameters) + [self.score_table()]
        return "\n\n".join("\n".join(lines) for lines in (*map(_aligned, tables), self.remarks) if lines)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterable[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
