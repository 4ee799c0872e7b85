"""The panels and the caption of one shift's close-up."""

from dataclasses import replace

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.events import Friction
from halfshaft.validation.analysis.rows import row_at
from halfshaft.validation.analysis.shifts import Shift, handing_over, speed_in_gear
from halfshaft.validation.analysis.tie_ups import TieUp
from halfshaft.validation.report.plots.elements import acceleration, against_capacity, element_in
from halfshaft.validation.report.plots.overview import (
    at_the_power_unit,
    drive_torques,
    merged,
    shift_phases,
    unit_speeds,
)
from halfshaft.validation.report.plots.style import PALE_RED, Line, Panel, Phase, usual_sign
from halfshaft.validation.running.runs.results import Results

_REACH = 1.6  # a closed element's capacity is far above its torque, and of no interest


def caption(shift: Shift, manifest: Manifest) -> str:
    pull, said = shift.pull, []
    if not manifest.gearboxes[shift.gearbox].overlaps:
        said.append(f"drive open for {shift.interruption * 1000:.0f} ms")
    if shift.speed_error is not None:
        said.append(f"speed error on engaging {shift.speed_error / RPM:+z.0f} rpm")
    if pull and shift.dip is not None and shift.surge is not None and not shift.interruption:
        said.append(f"pull from {pull.before:.2f} to {pull.after:.2f} m/s²")
        said.append(f"dip to {shift.dip * 100:z.0f} %" if shift.dip < 0.995 else "no dip")
        said.append(f"surge to {shift.surge * 100:.0f} %" if shift.surge > 1.005 else "no surge")
    elif pull:
        said.append(f"acceleration {pull.lowest:z.2f} to {pull.highest:z.2f} m/s²")
    if pull:
        said.append(f"jerk {pull.jerk:.0f} m/s³")
    if shift.tie_up:
        said += [f"flare {(shift.flare or 0) / RPM:.0f} rpm", f"tie-up {shift.tie_up.torque:.0f} N·m"]
    text = ", ".join([*said, f"slip energy {energy_text(shift.slip_energy)}"])
    return text[0].upper() + text[1:]


def shift_panels(shift: Shift, results: Results, manifest: Manifest) -> tuple[list[Panel], list[Phase]]:
    box, torques = manifest.gearboxes[shift.gearbox], drive_torques(results, manifest)
    pair = [
        Friction.of(*each, results)
        for each in handing_over(manifest, shift.gearbox, shift.from_gear, shift.to_gear).items()
    ]
    panels = [Panel("Shaft speed (rpm)", _speeds(shift, results, manifest), 1.9, least_span=10)]
    if pair:
        own = pair[0].name in manifest.components
        # A box tells of its own two elements only while it shifts.
        during = (results.time > shift.time) & (results.time < shift.finished - 1e-9)
        shifting = own | (during & (results.get(box.phase, during) != 0))
        pair = [
            replace(
                each,
                torque=np.where(shifting, each.torque, np.nan),
                capacity=np.where(shifting, each.capacity, np.nan),
            )
            for each in pair
        ]
        label = "Element torque (N·m)" if own else "At the input (N·m)"
        panels.append(Panel(label, _handing_over(*pair, named=own), 1.9, least_span=1, reach=_REACH))
        panels.append(Panel("Torque (N·m)", merged(torques), 1.15, least_span=10))
    else:
        clutches = sorted(
            manifest.clutches, key=lambda name: (name != shift.gearbox, name not in manifest.launchers)
        )
        torques += [
            line
            for name in clutches[:1]
            for line in against_capacity(element_in(results, manifest, name), manifest)
        ]
        panels.append(Panel("Torque (N·m)", torques, 1.7, least_span=1))
    return [
        *panels,
        _from_zero(acceleration(results)) if box.overlaps else acceleration(results),
    ], shift_phases([shift])


def tie_up_panels(event: TieUp, results: Results, manifest: Manifest) -> tuple[list[Panel], list[Phase]]:
    pair = [element_in(results, manifest, name) for name in (event.offgoing, event.oncoming)]
    return [
        Panel("Shaft speed (rpm)", unit_speeds(results, manifest), 1.6, least_span=10),
        Panel("Element torque (N·m)", _handing_over(*pair, named=True), 1.9, least_span=1, reach=_REACH),
        acceleration(results),
    ], [Phase("both closed", PALE_RED, [(event.time, event.until)])]


def _from_zero(panel: Panel) -> Panel:
    """A dip is judged as a share of the pull, so the axis shows all of that."""
    if not panel.lines:
        return panel
    low, high = min(0, panel.lines[0].values.min()), max(0, panel.lines[0].values.max())
    return replace(panel, extent=(low - 0.07 * (high - low), high + 0.1 * (high - low)), height=1.15)


def _speeds(shift: Shift, results: Results, manifest: Manifest) -> list[Line]:
    box, found = manifest.gearboxes[shift.gearbox], unit_speeds(results, manifest)
    if box.shaft_speed and not manifest.converters and box.overlaps:
        found.append(at_the_power_unit("input shaft", results[box.shaft_speed], results, box))
    found, last = merged(found), row_at(results.time, shift.time)
    for gear, row in ((shift.from_gear, last), (shift.to_gear, last + 1)):
        speed = (
            speed_in_gear(results, box, results[box.ratio][row]) if box.ratio else results[box.asked_speed]
        )
        found.append(replace(at_the_power_unit(f"asked by gear {gear}", speed, results, box), is_guide=True))
    return found


def _handing_over(offgoing: Friction, oncoming: Friction, *, named: bool) -> list[Line]:
    """An element's own sign says only how it is mounted, so each is drawn positive for the load that it has alone."""
    found = []
    for part, element, alone in (("offgoing", offgoing, 0), ("oncoming", oncoming, -1)):
        side = (np.sign(element.torque[alone]) or usual_sign(element.torque)) if named else 1
        found.append(Line(f"{element.name}, {part}" if named else part, side * element.torque))
        found.append(Line("its capacity", element.capacity, is_limit=True))
    return found
