"""A whole run on one page."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.events import Shift, shifts
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.parts import Parts
from halfshaft.validation.report.plots.style import (
    PALE_GREY,
    PALE_YELLOW,
    Line,
    Panel,
    Phase,
    energy_unit,
    over_time,
)
from halfshaft.validation.running.results import Results

_MOST_ROWS = 20_000
_MOST_SHADED = 60  # shifts
_PEDALS = {"Throttle": "throttle", "Brake": "brake", "Handbrake": "handbrake", "ClutchPedal": "clutch pedal"}


def overview(title: str, note: str, results: Results, parts: Parts) -> Figure:
    found = shifts(results, parts)
    phases = shift_phases(found if len(found) <= _MOST_SHADED else [])
    results = results.rows(slice(None, None, 1 + len(results.time) // _MOST_ROWS))
    panels = _car(results, parts) if parts.wheels else _shafts(results)
    return over_time(title, note, results.time, panels, phases)


def shift_phases(found: Sequence[Shift]) -> list[Phase]:
    opened = [(shift.time, shift.reengaged) for shift in found if shift.interruption]
    closing = [(shift.reengaged, shift.finished) for shift in found]
    return [Phase("drive open", PALE_GREY, opened), Phase("engaging", PALE_YELLOW, closing)]


def lines(
    results: Results, pattern: str, names: list[str], label: str = "{}", scale: float = 1.0
) -> list[Line]:
    """A line for each name whose variable was recorded."""
    found = [name for name in names if pattern.format(name) in results]
    return [Line(label.format(name), results[pattern.format(name)] * scale) for name in found]


def road_speed(results: Results) -> Panel:
    return Panel("Speed (km/h)", lines(results, "{}", ["Speed"], scale=1 / KMH), 1.15, least_span=1)


def engine_speeds(results: Results, parts: Parts) -> Panel:
    units = lines(results, "{}.speed", parts.power_units, scale=1 / RPM)
    inputs = [
        _at_the_power_unit(line, _gearing(results, name))
        for name in parts.gearboxes
        for line in lines(results, "{}.inputSpeed", [name], "{} input", 1 / RPM)
    ]
    return Panel("Shaft speed (rpm)", units + _turbines(results, parts) + inputs, least_span=10)


def _gearing(results: Results, gearbox: str) -> float:
    return float(results[f"{gearbox}.gearing"][-1]) if f"{gearbox}.gearing" in results else 1.0


def _at_the_power_unit(line: Line, gearing: float) -> Line:
    """Behind a primary drive a speed is scaled, so that it still meets the engine's when the clutch locks."""
    return (
        line
        if gearing in (0, 1)
        else Line(f"{line.label} \N{MULTIPLICATION SIGN} {1 / gearing:.3g}", line.values / gearing)
    )


def _turbines(results: Results, parts: Parts) -> list[Line]:
    """A converter reports its slip and speed ratio. Together they show which power unit its pump is on."""
    found = []
    gearings = dict.fromkeys([1.0, *(_gearing(results, name) for name in parts.gearboxes)])
    for name in parts.converters:
        for unit, gearing in product(parts.power_units, gearings):
            pump = gearing * results[f"{unit}.speed"]
            turbine = pump + results[f"{name}.slip"]
            if np.allclose(turbine, pump * results[f"{name}.speedRatio"], atol=0.1):
                found.append(_at_the_power_unit(Line("turbine", turbine / RPM), gearing))
    return found


def drive_torques(results: Results, parts: Parts) -> list[Line]:
    """Of the power units, and of the converters' turbines."""
    units = lines(results, "{}.torque", parts.power_units)
    return units + lines(results, "{}.turbineTorque", parts.converters, "turbine")


def torque_label(name: str, parts: Parts) -> str:
    return "lock-up clutch" if name in parts.converters else name


def wheel_speeds(results: Results, parts: Parts) -> Panel:
    return Panel("Wheel speed (rad/s)", merged(lines(results, "WheelSpeed_{}", parts.wheels)), least_span=0.1)


def shaft_speeds(results: Results) -> Panel:
    names = [name for name in results.ending(".speed") if results.units[f"{name}.speed"] == "rad/s"]
    return Panel("Speed (rad/s)", merged(lines(results, "{}.speed", names)), least_span=1e-3)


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


def _car(results: Results, parts: Parts) -> list[Panel]:
    def used(candidates: list[Line]) -> list[Line]:
        return [line for line in candidates if np.abs(line.values).max() > 1e-3]

    pedals = [
        Line(label, results[name].clip(0, 1) * 100) for name, label in _PEDALS.items() if name in results
    ]
    carried = [Line(torque_label(name, parts), results[f"{name}.torque"]) for name in parts.couplings]
    ungeared = [name for name in parts.gearboxes if np.ptp(results[f"{name}.gear"]) == 0]
    ratios = [line for line in lines(results, "{}.ratio", ungeared) if np.ptp(line.values)]
    grade = [Line("grade", np.tan(line.values) * 100) for line in used(lines(results, "{}", ["Grade"]))]
    gears = [line for line in lines(results, "{}", ["Gear"]) if np.ptp(line.values)]
    crossing = merged(used(lines(results, "{}.crossTorque", parts.differentials)))
    return [
        road_speed(results),
        engine_speeds(results, parts),
        Panel("Gear", gears, 0.75, whole=True),
        Panel("Ratio", ratios, 0.9),
        Panel("Torque (N·m)", drive_torques(results, parts) + used(carried), least_span=1),
        wheel_speeds(results, parts),
        Panel("Cross torque (N·m)", crossing, 1.3, least_span=1),
        Panel("Pedal (%)", used(pedals), 0.75, extent=(-8, 108)),
        Panel("Grade (%)", grade, 0.7, least_span=2),
    ]


def _shafts(results: Results) -> list[Panel]:
    def every(signal: str, unit: str) -> list[Line]:
        names = [name for name in results.ending(f".{signal}") if results.units[f"{name}.{signal}"] == unit]
        return lines(results, f"{{}}.{signal}", names)

    losses = [line for line in every("lossEnergy", "J") if line.values.any()]
    scale, unit = energy_unit(max((float(line.values.max()) for line in losses), default=0))
    return [
        replace(shaft_speeds(results), height=2.2),
        Panel("Torque (N·m)", every("torque", "N.m"), 1.8, least_span=1e-3),
        Panel(f"Energy lost ({unit})", [Line(line.label, line.values * scale) for line in losses]),
    ]
