"""One shift, stick or release, with its phases shaded."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.base.constants import RPM
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.events import Event, Friction, Locking, Shift, Transition, frictions
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.parts import Parts
from halfshaft.validation.report.plots.overview import (
    drive_torques,
    engine_speeds,
    lines,
    shaft_speeds,
    shift_phases,
    torque_label,
    wheel_speeds,
)
from halfshaft.validation.report.plots.style import (
    PALE_BLUE,
    PALE_YELLOW,
    Line,
    Panel,
    Phase,
    over_time,
    usual_sign,
)
from halfshaft.validation.running.results import Column, Results

_LONGEST_SLIP = 4.0  # s of slipping shown ahead of a stick
_LOCKING_TIME = 0.3  # s shown for an elastic lock to settle
#: The title for a release and for a stick, by kind of element.
_TITLES = {
    "clutch": ("{} lets go", "{} locks up"),
    "differential": ("{} breaks loose", "{} locks"),
    "brake": ("the brake of {} lets go", "wheel {} locks"),
}


@dataclass(frozen=True)
class CloseUp:
    title: str
    results: Results
    figure: Figure


def close_up(event: Event, results: Results, parts: Parts, subject: str) -> CloseUp:
    if isinstance(event, Shift):
        title = f"{event.kind} from gear {event.from_gear} to {event.to_gear}"
        results = _around(results, event.time, event.finished)
        panels, phases = _shift(event, results, parts)
    elif isinstance(event, Locking):
        title = f"the locker of {event.element} engages"
        results = _around(results, event.time, event.time + _LOCKING_TIME)
        panels, phases = _locking(event, results, parts)
    else:
        title = _TITLES[event.kind][event.sticks].format(event.element)
        results = _around(results, max(event.slip_began, event.time - _LONGEST_SLIP), event.time)
        panels, phases = _transition(event, results, parts)
    figure = over_time(f"{subject}: {title}", _figures(event), results.time, panels, phases)
    return CloseUp(title, results, figure)


def _figures(event: Event) -> str:
    if isinstance(event, Shift):
        error = (
            ""
            if event.speed_error is None
            else f"speed error on engaging {event.speed_error / RPM:+.0f} rpm, "
        )
        opened = (
            f"Drive open for {event.interruption * 1000:.0f} ms" if event.interruption else "No interruption"
        )
        return f"{opened}, {error}slip energy {energy_text(event.slip_energy)}"
    text = f"At {event.time:.3f} s"
    if isinstance(event, Locking):
        return text
    if event.sticks:
        text += f", after slipping for {event.time - event.slip_began:.3f} s"
    return text if event.slip_energy is None else f"{text}; slip energy {energy_text(event.slip_energy)}"


def _around(results: Results, start: float, end: float) -> Results:
    margin = max(0.3, 0.3 * (end - start))
    return results.between(start - margin, end + margin)


def _shift(shift: Shift, results: Results, parts: Parts) -> tuple[list[Panel], list[Phase]]:
    clutches = [element for element in frictions(results, parts) if element.kind == "clutch"]
    clutches.sort(key=lambda clutch: (clutch.name != shift.gearbox, clutch.name not in parts.launchers))
    torques = drive_torques(results, parts)
    torques += [line for clutch in clutches[:1] for line in _against_capacity(clutch, parts)]
    if old := lines(results, "{}.oldClutchTorque", [shift.gearbox], "old gear's clutch"):
        carried, capacity = torques[-2:]
        torques[-2:] = (
            *old,
            replace(carried, label="present gear's clutch"),
            replace(capacity, label="its capacity"),
        )
    return [
        replace(engine_speeds(results, parts), height=1.9),
        Panel("Torque (N·m)", torques, 1.7, least_span=1),
        _acceleration(results),
    ], shift_phases([shift])


def _locking(event: Locking, results: Results, parts: Parts) -> tuple[list[Panel], list[Phase]]:
    element = next(each for each in frictions(results, parts) if each.name == event.element)
    return [
        replace(wheel_speeds(results, parts), height=1.9),
        Panel("Cross torque (N·m)", _against_capacity(element, parts), 1.7, least_span=1),
        _slip(element),
        _acceleration(results),
    ], [Phase("locker engaged", PALE_BLUE, [(event.time, float(results.time[-1]))])]


def _slip(element: Friction) -> Panel:
    return Panel(
        "Slip (rad/s)", [Line("slip", element.slip * usual_sign(element.slip))], 1.0, least_span=0.01
    )


def _transition(event: Transition, results: Results, parts: Parts) -> tuple[list[Panel], list[Phase]]:
    element = next(e for e in frictions(results, parts) if (e.name, e.kind) == (event.element, event.kind))
    if event.kind == "clutch" and parts.power_units:
        speeds = engine_speeds(results, parts)
    elif parts.wheels:
        speeds = wheel_speeds(results, parts)
    else:
        speeds = shaft_speeds(results)
    driving = drive_torques(results, parts) if element.name in parts.launchers else []
    panels = [
        replace(speeds, height=1.9),
        Panel("Torque (N·m)", driving + _against_capacity(element, parts), 1.7, least_span=1),
    ]
    if event.kind != "brake":
        panels.append(_slip(element))
    elif "Speed" in results:
        panels.append(Panel("Speed (km/h)", [Line("speed", results["Speed"] / KMH)], 1.0, least_span=0.1))
    slipping = ~element.stuck & (element.capacity > 0)
    return panels, [
        Phase("slipping", PALE_YELLOW, _spans(results.time, slipping)),
        Phase("stuck", PALE_BLUE, _spans(results.time, element.stuck)),
    ]


def _against_capacity(element: Friction, parts: Parts) -> list[Line]:
    """A clutch's torque keeps its sign, which tells drive from overrun. The others' is only a direction."""
    label = f"{element.name} brake" if element.kind == "brake" else torque_label(element.name, parts)
    torque = element.torque * (1 if element.kind == "clutch" else usual_sign(element.torque))
    return [Line(label, torque), Line(f"{label} capacity", element.capacity, is_limit=True)]


def _acceleration(results: Results) -> Panel:
    if "Speed" not in results:
        return Panel("", [])
    acceleration = np.gradient(results["Speed"], results.time)
    return Panel("Accel. (m/s²)", [Line("accel", acceleration)], 1.0, least_span=0.2)


def _spans(time: Column, holds: Column) -> list[tuple[float, float]]:
    """Each row stands for the step that ends at its time."""
    edges = np.flatnonzero(np.diff(holds[1:], prepend=False, append=False))
    return [(float(time[start]), float(time[end])) for start, end in edges.reshape(-1, 2)]
