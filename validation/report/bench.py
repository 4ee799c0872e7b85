"""What every part of a validation works with."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from halfshaft.model.derivation.derive import Model
from halfshaft.validation.analysis.findings import Picture, Section
from halfshaft.validation.manoeuvres.scenarios import Scenario
from halfshaft.validation.report.painter import Painter
from halfshaft.validation.report.plots.style import Drawing
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import write_table

_DENSEST_DRIVEN = 1e-4  # s between rows; a minute of a car then takes about 1 GB


@dataclass(frozen=True)
class Bench:
    model: Model
    fmu: Instance
    substep: float  # s
    folder: Path  # takes the pictures and the data
    painter: Painter
    duration: float | None  # s, for a model that has no driver, or for the user's own run
    settings: Mapping[str, float] = field(default_factory=dict)  # for the user's own run

    def seconds(self, scenario: Scenario) -> float:
        return self.duration if self.duration and math.isfinite(scenario.seconds) else scenario.seconds

    def kept_step(self, scenario: Scenario) -> float:
        """The shortest at which all of its rows fit in memory."""
        return self.substep if math.isfinite(scenario.seconds) else max(self.substep, _DENSEST_DRIVEN)

    def picture(self, section: Section, caption: str, suffix: str = "") -> Path:
        """Lists one, and gives the file that it is to be saved as."""
        section.pictures.append(Picture(f"{section.name}{suffix}.png", caption))
        return self.folder / section.pictures[-1].file

    def add_picture(self, section: Section, caption: str, drawing: Drawing, suffix: str = "") -> None:
        self.painter.paint(drawing, self.picture(section, caption, suffix))

    def add_table(
        self, section: Section, header: Sequence[str], rows: Iterable[Sequence[str | float | None]]
    ) -> None:
        section.data = f"{section.name}.csv"
        write_table(self.folder / section.data, header, rows)
