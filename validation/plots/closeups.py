"""One shift, stick or release, with its phases shaded."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from halfshaft.validation.events import Friction, Shift, Transition, frictions
from halfshaft.validation.metrics import KMH
from halfshaft.validation.parts import Parts
from halfshaft.validation.plots.overview import engine_speeds, lines, wheel_speeds
from halfshaft.validation.plots.style import PALE_BLUE, PALE_GREY, PALE_YELLOW, Line, Panel, Phase, over_time
from halfshaft.validation.results import Column, Results

_LONGEST_SLIP = 4.0  # s of slipping shown ahead of a stick


@dataclass(frozen=True)
class CloseUp:
    title: str
    results: Results
    figure: Figure


def close_up(event: Shift | Transition, results: Results, parts: Parts, subject: str) -> CloseUp:
    if isinstance(event, Shift):
        title = f"{event.kind} from gear {event.from_gear} to {event.to_gear}"
        results = _around(results, event.time, event.finished)
        panels, phases = _shift(event, results, parts)
    else:
        name = f"{event.element} brake" if event.kind == "brake" else event.element
        title = f"{name} {'sticks' if event.sticks else 'releases'}"
        results = _around(results, max(event.slip_began, event.time - _LONGEST_SLIP), event.time)
        panels, phases = _transition(event, results, parts)
    return CloseUp(title, results, over_time(f"{subject}: {title}", results.time, panels, phases))


def _around(results: Results, start: float, end: float) -> Results:
    margin = max(0.3, 0.3 * (end - start))
    return results.between(start - margin, end + margin)


def _shift(shift: Shift, results: Results, parts: Parts) -> tuple[list[Panel], list[Phase]]:
    clutches = [element for element in frictions(results, parts) if element.kind == "clutch"]
    clutches.sort(key=lambda clutch: clutch.name != shift.gearbox)
    torques = lines(results, "{}.torque", parts.power_units)
    torques += [line for clutch in clutches[:1] for line in _against_capacity(clutch)]
    phases = [
        Phase("drive open", PALE_GREY, [(shift.time, shift.reengaged)] if shift.interruption else []),
        Phase("re-engaging", PALE_YELLOW, [(shift.reengaged, shift.finished)]),
    ]
    speeds = engine_speeds(results, parts)
    return [
        Panel(speeds.label, speeds.lines, 1.9),
        Panel("Torque (N·m)", torques, 1.7, least_span=1),
        _acceleration(results),
    ], phases


def _transition(event: Transition, results: Results, parts: Parts) -> tuple[list[Panel], list[Phase]]:
    element = next(e for e in frictions(results, parts) if (e.name, e.kind) == (event.element, event.kind))
    if event.kind == "clutch" and parts.power_units:
        speeds = engine_speeds(results, parts)
    elif parts.wheels:
        speeds = wheel_speeds(results, parts)
    else:
        speeds = Panel("Speed (rad/s)", lines(results, "{}.speed", list(results.ending(".speed"))))
    panels = [
        Panel(speeds.label, speeds.lines, 1.9, least_span=speeds.least_span),
        Panel("Torque (N·m)", _against_capacity(element), 1.7, least_span=1),
    ]
    if event.kind != "brake":
        panels.append(Panel("Slip (rad/s)", [Line("slip", element.slip)], 1.0, least_span=0.01))
    elif "Speed" in results:
        panels.append(Panel("Speed (km/h)", [Line("speed", results["Speed"] / KMH)], 1.0, least_span=0.1))
    slipping = ~element.stuck & (element.capacity > 0)
    return panels, [
        Phase("slipping", PALE_YELLOW, _spans(results.time, slipping)),
        Phase("stuck", PALE_BLUE, _spans(results.time, element.stuck)),
    ]


def _against_capacity(element: Friction) -> list[Line]:
    label = f"{element.name} brake" if element.kind == "brake" else element.name
    return [Line(label, element.torque), Line(f"{label} capacity", element.capacity, is_limit=True)]


def _acceleration(results: Results) -> Panel:
    if "Speed" not in results:
        return Panel("", [])
    acceleration = np.gradient(results["Speed"], results.time)
    return Panel("Accel. (m/s²)", [Line("accel", acceleration)], 1.0, least_span=0.2)


def _spans(time: Column, holds: Column) -> list[tuple[float, float]]:
    """Each row stands for the step that ends at its time."""
    edges = np.flatnonzero(np.diff(holds[1:], prepend=False, append=False))
    return [(float(time[start]), float(time[end])) for start, end in edges.reshape(-1, 2)]
