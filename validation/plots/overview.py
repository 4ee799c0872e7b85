"""A whole run on one page."""

import numpy as np
from matplotlib.figure import Figure

from halfshaft.validation.driver import RPM
from halfshaft.validation.metrics import KMH
from halfshaft.validation.parts import Parts
from halfshaft.validation.plots.style import Line, Panel, over_time
from halfshaft.validation.results import Results

_MOST_ROWS = 20_000
_PEDALS = {"Throttle": "throttle", "Brake": "brake", "Handbrake": "handbrake", "ClutchPedal": "clutch pedal"}


def overview(title: str, results: Results, parts: Parts) -> Figure:
    results = results.rows(slice(None, None, 1 + len(results.time) // _MOST_ROWS))
    return over_time(title, results.time, _car(results, parts) if parts.wheels else _shafts(results))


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
    inputs = lines(results, "{}.inputSpeed", parts.gearboxes, "{} input", 1 / RPM)
    return Panel("Shaft speed (rpm)", units + inputs, least_span=10)


def wheel_speeds(results: Results, parts: Parts) -> Panel:
    return Panel("Wheel speed (rad/s)", merged(lines(results, "WheelSpeed_{}", parts.wheels)), least_span=0.1)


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
    return [Line(", ".join(line.label for line in group), group[0].values) for group in groups]


def _car(results: Results, parts: Parts) -> list[Panel]:
    def used(candidates: list[Line]) -> list[Line]:
        return [line for line in candidates if np.abs(line.values).max() > 1e-3]

    pedals = [
        Line(label, results[name].clip(0, 1) * 100) for name, label in _PEDALS.items() if name in results
    ]
    torques = lines(results, "{}.torque", parts.power_units + parts.couplings)
    gears = [line for line in lines(results, "{}", ["Gear"]) if np.ptp(line.values)]
    crossing = merged(used(lines(results, "{}.crossTorque", parts.differentials)))
    return [
        road_speed(results),
        engine_speeds(results, parts),
        Panel("Gear", gears, 0.75, whole=True),
        Panel("Torque (N·m)", torques, least_span=1),
        wheel_speeds(results, parts),
        Panel("Across diff. (N·m)", crossing, 1.15, least_span=1),
        Panel("Pedal (%)", used(pedals), 0.75, extent=(-8, 108)),
    ]


def _shafts(results: Results) -> list[Panel]:
    def every(signal: str, unit: str) -> list[Line]:
        names = [name for name in results.ending(f".{signal}") if results.units[f"{name}.{signal}"] == unit]
        return lines(results, f"{{}}.{signal}", names)

    return [
        Panel("Speed (rad/s)", every("speed", "rad/s"), 2.2, least_span=1e-3),
        Panel("Torque (N·m)", every("torque", "N.m"), 1.8, least_span=1e-3),
        Panel("Energy lost (J)", [line for line in every("lossEnergy", "J") if line.values.any()]),
    ]
