"""A whole run on one page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.base.constants import RPM
from halfshaft.model.manifest import Gearbox, Manifest
from halfshaft.validation.analysis.drawn import PEDALS
from halfshaft.validation.analysis.metrics import KMH, ZERO_CELSIUS
from halfshaft.validation.analysis.shifts import Shift, shift_variables, shifts
from halfshaft.validation.report.plots.style import (
    PALE_BLUE,
    PALE_GREY,
    PALE_YELLOW,
    Drawing,
    Line,
    Panel,
    Phase,
    energy_unit,
    over_time,
)
from halfshaft.validation.running.runs.results import Column, Results

_MOST_ROWS = 20_000
_MOST_SHADED = 60  # shifts


_PHASE_COLOURS = {"drive open": PALE_GREY, "fill phase": PALE_GREY, "torque phase": PALE_BLUE}
_UNITS = {"N.m": "N·m", "m/s2": "m/s²"}


def overview(
    title: str, note: str, results: Results, manifest: Manifest, extra: Sequence[str] = ()
) -> Figure:
    """The `extra` variables get a panel for each of their units."""
    return overview_drawing(title, note, results, manifest, extra)()


def overview_drawing(
    title: str, note: str, results: Results, manifest: Manifest, extra: Sequence[str] = ()
) -> Drawing:
    found = shifts(results, manifest) if shift_variables(manifest) else []
    phases = shift_phases(found if len(found) <= _MOST_SHADED else [])
    results = thinned(results)
    panels = _car(results, manifest) if manifest.wheels else _shafts(results, manifest)
    by_unit: dict[str, dict[str, str]] = {}
    for name in extra:
        by_unit.setdefault(_UNITS.get(results.units[name], results.units[name]), {})[name] = name
    panels += [
        Panel(unit or "No unit", lines(results, names), least_span=1e-9) for unit, names in by_unit.items()
    ]
    return partial(over_time, title, note, results.time, panels, phases)


def thinned(results: Results) -> Results:
    return results.rows(slice(None, None, 1 + len(results.time) // _MOST_ROWS))


def shift_phases(found: Sequence[Shift]) -> list[Phase]:
    spans: dict[str, list[tuple[float, float]]] = {}
    for name, start, end in (phase for shift in found for phase in shift.phases):
        spans.setdefault(name, []).append((start, end))
    return [Phase(name, _PHASE_COLOURS.get(name, PALE_YELLOW), each) for name, each in spans.items()]


def lines(results: Results, variables: Mapping[str, str], scale: float = 1.0) -> list[Line]:
    """A line for each label whose variable was recorded."""
    return [Line(label, results[name] * scale) for label, name in variables.items() if name in results]


def road_speed(results: Results) -> Panel:
    return Panel("Speed (km/h)", lines(results, {"speed": "Speed"}, 1 / KMH), 1.15, least_span=1)


def unit_speeds(results: Results, manifest: Manifest) -> list[Line]:
    """Of the power units and of the converters' turbines, rpm."""
    found = lines(results, {name: unit.speed for name, unit in manifest.power_units.items()}, 1 / RPM)
    for converter in manifest.converters.values():
        found += lines(results, {"turbine": converter.turbine_speed}, 1 / RPM)
    return found


def at_the_power_unit(label: str, speed: Column, results: Results, box: Gearbox) -> Line:
    """Behind a primary drive a speed is scaled, so that it still meets the engine's when the clutch locks."""
    gearing = float(results[box.gearing][-1]) if box.gearing in results else 1.0
    if gearing in (0, 1):
        return Line(label, speed / RPM)
    return Line(f"{label} \N{MULTIPLICATION SIGN} {1 / gearing:.3g}", speed / gearing / RPM)


def engine_speeds(results: Results, manifest: Manifest) -> Panel:
    boxes = manifest.drive_gearboxes
    asked = [
        at_the_power_unit(
            f"asked by {name if len(boxes) > 1 else 'the gear'}", results[box.asked_speed], results, box
        )
        for name, box in boxes.items()
    ]
    return Panel("Shaft speed (rpm)", unit_speeds(results, manifest) + asked, least_span=10)


def drive_torques(results: Results, manifest: Manifest) -> list[Line]:
    """Of the power units, and what each converter passes on: through its fluid and its lock-up clutch together."""
    found = lines(results, {name: unit.torque for name, unit in manifest.power_units.items()})
    for name, converter in manifest.converters.items():
        if converter.turbine_torque and name in manifest.frictions:
            found.append(
                Line(
                    f"{name} output",
                    results[converter.turbine_torque] + results[manifest.frictions[name].torque],
                )
            )
    return found


def torque_label(name: str, manifest: Manifest) -> str:
    return "lock-up clutch" if name in manifest.converters else name


def wheel_speeds(results: Results, manifest: Manifest) -> Panel:
    speeds = {name: wheel.speed for name, wheel in manifest.wheels.items()}
    return Panel("Wheel speed (rad/s)", merged(lines(results, speeds)), least_span=0.1)


def shaft_speeds(results: Results, manifest: Manifest) -> Panel:
    return Panel("Speed (rad/s)", merged(lines(results, manifest.shafts)), least_span=1e-3)


def heat_panels(results: Results, manifest: Manifest) -> list[Panel]:
    """Of the clutches and brakes that warm, or fade, noticeably."""
    found = lines(results, {name: each.temperature for name, each in manifest.frictions.items()})
    warmed = [Line(line.label, line.values - ZERO_CELSIUS) for line in found if np.ptp(line.values) > 1]
    grips = lines(results, {name: each.grip for name, each in manifest.frictions.items()}, 100)
    faded = [line for line in grips if np.ptp(line.values) > 0.5]
    return [Panel("Temperature (°C)", merged(warmed), 1.2), Panel("Grip (%)", merged(faded), 0.8)]


def merged(candidates: list[Line]) -> list[Line]:
    """Lines that would hide each other become one, under all their names."""
    groups: list[list[Line]] = []
    for line in candidates:
        tolerance = 1e-3 * float(np.ptp(line.values)) + 1e-9
        same = [group for group in groups if np.abs(group[0].values - line.values).max() <= tolerance]
        if same:
            same[0].append(line)
        else:
            groups.append([line])
    return [Line(_listed([line.label for line in group]), group[0].values) for group in groups]


def _listed(labels: list[str]) -> str:
    return ", ".join(labels) if len(labels) <= 4 else f"{', '.join(labels[:2])} and {len(labels) - 2} more"


def _car(results: Results, manifest: Manifest) -> list[Panel]:
    def used(candidates: list[Line]) -> list[Line]:
        return [line for line in candidates if np.abs(line.values).max() > 1e-3]

    def varying(candidates: list[Line]) -> list[Line]:
        return [line for line in candidates if np.ptp(line.values)]

    pedals = [
        Line(label, results[name].clip(0, 1) * 100) for name, label in PEDALS.items() if name in results
    ]
    carried = {torque_label(name, manifest): manifest.frictions[name].torque for name in manifest.couplings}
    stepless = {name: box.ratio for name, box in manifest.drive_gearboxes.items() if not box.ratios}
    grade = [Line("grade", np.tan(line.values) * 100) for line in used(lines(results, {"grade": "Grade"}))]
    crossing = {name: manifest.frictions[name].torque for name in manifest.differentials}
    return [
        road_speed(results),
        engine_speeds(results, manifest),
        Panel("Gear", varying(lines(results, {"gear": "Gear"})), 0.75, whole=True),
        Panel("Ratio", varying(lines(results, stepless)), 0.9),
        Panel("Torque (N·m)", drive_torques(results, manifest) + used(lines(results, carried)), least_span=1),
        wheel_speeds(results, manifest),
        Panel("Cross torque (N·m)", merged(used(lines(results, crossing))), 1.3, least_span=1),
        *heat_panels(results, manifest),
        Panel("Pedal (%)", used(pedals), 0.75, extent=(-8, 108)),
        Panel("Grade (%)", grade, 0.7, least_span=2),
    ]


def _shafts(results: Results, manifest: Manifest) -> list[Panel]:
    def every(unit: str) -> list[Line]:
        return merged(lines(results, {name: name for name in results if results.units[name] == unit}))

    torques = {name: f"{name}.torque" for name in manifest.components}
    torques = {name: variable for name, variable in torques.items() if results.units.get(variable) == "N.m"}
    losses = [line for line in lines(results, manifest.account.lost) if line.values.any()]
    scale, unit = energy_unit(max((float(line.values.max()) for line in losses), default=0))
    return [
        replace(shaft_speeds(results, manifest), height=2.2),
        Panel("Torque (N·m)", lines(results, torques), 1.8, least_span=1e-3),
        Panel("Voltage (V)", every("V"), least_span=1e-3),
        Panel("Current (A)", every("A"), least_span=1e-3),
        Panel("Temperature (K)", every("K"), least_span=1e-3),
        Panel(f"Energy lost ({unit})", [Line(line.label, line.values * scale) for line in losses]),
    ]
