"""The report: one HTML page that holds its own figures, and the same findings as CSV."""

import base64
from collections.abc import Sequence
from importlib import metadata, resources
from pathlib import Path

import jinja2

from halfshaft.model.base.constants import RPM
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.render.equations import equations_html
from halfshaft.model.inspection.render.layout import layout_svg
from halfshaft.model.inspection.render.report import inertia_html
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.findings import Section, Validation
from halfshaft.validation.running.results import write_table

TABLES = ("checks.csv", "shifts.csv", "sticks.csv", "energy.csv")


def write_report(validation: Validation, folder: Path, model: Model, substep: float) -> None:
    """`folder` already holds the pictures."""

    def embedded(data: bytes, kind: str) -> str:
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["energy"] = energy_text
    environment.filters["embedded"] = lambda file: embedded((folder / file).read_bytes(), "png")
    template = resources.files("halfshaft.validation.report").joinpath("templates/report.html.j2")
    page = environment.from_string(template.read_text(encoding="utf-8")).render(
        validation=validation,
        diagram=embedded(layout_svg(model).encode(), "svg+xml"),
        equations=equations_html(model),
        inertias=inertia_html(model),
        substep=substep,
        version=metadata.version("halfshaft"),
        RPM=RPM,
    )
    (folder / validation.report.name).write_text(page, encoding="utf-8")
    _write_tables(validation.sections, folder)


def _write_tables(sections: Sequence[Section], folder: Path) -> None:
    checks, shifts, sticks, energy = (folder / name for name in TABLES)
    write_table(
        checks,
        ("scenario", "check", "result", "measured"),
        ((s.name, c.claim, "pass" if c.passed else "fail", c.measured) for s in sections for c in s.checks),
    )
    write_table(
        shifts,
        ("scenario", "gearbox", "time", "fromGear", "toGear", "interruption", "speedError", "slipEnergy"),
        (
            (s.name, e.gearbox, e.time, e.from_gear, e.to_gear, e.interruption, e.speed_error, e.slip_energy)
            for s in sections
            for e in s.shifts
        ),
    )
    write_table(
        sticks,
        ("scenario", "component", "kind", "event", "time", "slipEnergy"),
        (
            (s.name, e.element, e.kind, "stick" if e.sticks else "release", e.time, e.slip_energy)
            for s in sections
            for e in s.transitions
        ),
    )
    write_table(
        energy,
        ("scenario", "kind", "component", "energy"),
        ((s.name, *entry) for s in sections for entry in s.energy),
    )
