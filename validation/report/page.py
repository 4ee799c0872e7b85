"""The report: one HTML page that holds its own figures, and the same findings as CSV."""

import base64
from collections.abc import Sequence
from pathlib import Path

from halfshaft.model.base.constants import RPM
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.render.equations import equations_html
from halfshaft.model.inspection.render.layout import layout_svg
from halfshaft.model.inspection.render.report import inertia_html
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.findings import Section, Validation
from halfshaft.validation.analysis.shifts import Shift
from halfshaft.validation.report.templating import write_page
from halfshaft.validation.running.runs.results import write_table

TABLES = (
    "checks.csv",
    "shifts.csv",
    "sticks.csv",
    "energy.csv",
    "loads.csv",
    "rainflow.csv",
    "revolutions.csv",
)
_ENERGY_IN = "energy in "
_SHIFT_COLUMNS = (
    "scenario",
    "gearbox",
    "time",
    "fromGear",
    "toGear",
    "interruption",
    "speedError",
    "slipEnergy",
)


def write_report(validation: Validation, folder: Path, model: Model, substep: float) -> None:
    """`folder` already holds the pictures."""

    def embedded(data: bytes, kind: str) -> str:
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    write_page(
        folder / validation.report.name,
        "report/templates/report.html.j2",
        energy_text=energy_text,
        embedded=lambda file: embedded((folder / file).read_bytes(), "png"),
        validation=validation,
        diagram=embedded(layout_svg(model).encode(), "svg+xml"),
        equations=equations_html(model),
        inertias=inertia_html(model),
        substep=substep,
        RPM=RPM,
    )
    _write_tables(validation.sections, folder)
    _write_loads(validation.sections, folder)


def _write_tables(sections: Sequence[Section], folder: Path) -> None:
    checks, shifts, sticks, energy = (folder / name for name in TABLES[:4])
    write_table(
        checks,
        ("scenario", "check", "result", "measured"),
        ((s.name, c.claim, "pass" if c.passed else "fail", c.measured) for s in sections for c in s.checks),
    )
    found = [(section.name, shift) for section in sections for shift in section.shifts]
    rows = [{"scenario": name} | _shift_row(shift) for name, shift in found]
    header = list(dict.fromkeys([*_SHIFT_COLUMNS, *(key for row in rows for key in row)]))
    header.sort(key=lambda key: key.startswith(_ENERGY_IN))
    write_table(shifts, header, ([row.get(key) for key in header] for row in rows))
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


def _write_loads(sections: Sequence[Section], folder: Path) -> None:
    peaks, cycles, revolutions = (folder / name for name in TABLES[4:])
    found = [((section.name, each.shaft), each) for section in sections for each in section.loads]
    write_table(
        peaks, ("scenario", "shaft", "lowest", "highest"), ((*at, s.lowest, s.highest) for at, s in found)
    )
    write_table(
        cycles,
        ("scenario", "shaft", "rangeFrom", "rangeTo", "meanFrom", "meanTo", "cycles"),
        (
            (*at, c.range, c.range + s.width, c.mean, c.mean + s.width, c.cycles)
            for at, s in found
            for c in s.rainflow
        ),
    )
    write_table(
        revolutions,
        ("scenario", "shaft", "gear", "torqueFrom", "torqueTo", "forwards", "backwards"),
        (
            (*at, r.gear, r.torque, r.torque + s.width, r.forwards, r.backwards)
            for at, s in found
            for r in s.revolutions
        ),
    )


def _shift_row(shift: Shift) -> dict[str, str | float | None]:
    """In SI units. Each phase and each element has a column of its own."""
    pull = shift.pull
    firsts = (
        shift.gearbox,
        shift.time,
        shift.from_gear,
        shift.to_gear,
        shift.interruption,
        shift.speed_error,
        shift.slip_energy,
    )
    return {
        **dict(zip(_SHIFT_COLUMNS[1:], firsts, strict=True)),
        "duration": shift.finished - shift.time,
        "accelerationBefore": pull.before if pull else None,
        "accelerationLowest": pull.lowest if pull else None,
        "accelerationHighest": pull.highest if pull else None,
        "accelerationAfter": pull.after if pull else None,
        "dip": shift.dip,
        "surge": shift.surge,
        "jerk": pull.jerk if pull else None,
        "flare": shift.flare,
        "tieUp": shift.tie_up.torque if shift.tie_up else None,
        **{f"time in {name}": seconds for name, seconds in shift.phase_times.items()},
        **{f"{_ENERGY_IN}{name}": joules for name, joules in shift.energies.items()},
    }
