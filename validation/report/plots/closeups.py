"""One shift, stick or release, with its phases shaded."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from matplotlib.figure import Figure

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis.checks import energy_text
from halfshaft.validation.analysis.events import Locking, Transition
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.observed import Event
from halfshaft.validation.analysis.rows import spans
from halfshaft.validation.analysis.shifts import Shift
from halfshaft.validation.analysis.shuffle import TipIn
from halfshaft.validation.analysis.tie_ups import TieUp
from halfshaft.validation.report.plots import shifts
from halfshaft.validation.report.plots.elements import acceleration, against_capacity, element_in, slip_panel
from halfshaft.validation.report.plots.overview import (
    drive_torques,
    engine_speeds,
    lines,
    merged,
    shaft_speeds,
    unit_speeds,
    wheel_speeds,
)
from halfshaft.validation.report.plots.style import (
    PALE_BLUE,
    PALE_YELLOW,
    Drawing,
    Line,
    Panel,
    Phase,
    over_time,
)
from halfshaft.validation.running.runs.results import Results

_LONGEST_SLIP = 4.0  # s of slipping shown ahead of a stick
_BEFORE_TIP_IN = 0.2  # s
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
    drawing: Drawing

    @cached_property
    def figure(self) -> Figure:
        return self.drawing()


def reach(event: Event) -> tuple[float, float]:
    """From when to when its close-up shows the run."""
    if isinstance(event, TipIn):
        return event.time - _BEFORE_TIP_IN, math.inf
    if isinstance(event, Transition):
        start, end = max(event.slip_began, event.time - _LONGEST_SLIP), event.time
    elif isinstance(event, Locking):
        start, end = event.time, event.time + _LOCKING_TIME
    else:
        start, end = event.time, event.finished if isinstance(event, Shift) else event.until
    margin = max(0.3, 0.3 * (end - start))
    return start - margin, end + margin


def close_up(event: Event, results: Results, manifest: Manifest, subject: str) -> CloseUp:
    results = results.between(*reach(event))
    if isinstance(event, Shift):
        title, note = (
            f"{event.kind} from gear {event.from_gear} to {event.to_gear}",
            shifts.caption(event, manifest),
        )
        panels, phases = shifts.shift_panels(event, results, manifest)
    elif isinstance(event, TieUp):
        title = f"{event.oncoming} closes while {event.offgoing} still holds"
        note = f"From {event.time:.3f} to {event.until:.3f} s; they fight by up to {event.torque:.0f} N·m"
        panels, phases = shifts.tie_up_panels(event, results, manifest)
    elif isinstance(event, TipIn):
        title, note = "tip-in", _tip_in_figures(event)
        panels, phases = _tip_in(event, results, manifest)
    elif isinstance(event, Locking):
        title, note = f"the locker of {event.element} engages", f"At {event.time:.3f} s"
        panels, phases = _locking(event, results, manifest)
    else:
        title, note = _TITLES[event.kind][event.sticks].format(event.element), _figures(event)
        panels, phases = _transition(event, results, manifest)
    return CloseUp(
        title, results, partial(over_time, f"{subject}: {title}", note, results.time, panels, phases)
    )


def _figures(event: Transition) -> str:
    text = f"At {event.time:.3f} s"
    if event.sticks:
        text += f", after slipping for {event.time - event.slip_began:.3f} s"
    return text if event.slip_energy is None else f"{text}; slip energy {energy_text(event.slip_energy)}"


def _locking(event: Locking, results: Results, manifest: Manifest) -> tuple[list[Panel], list[Phase]]:
    element = element_in(results, manifest, event.element)
    return [
        replace(wheel_speeds(results, manifest), height=1.9),
        Panel("Cross torque (N·m)", against_capacity(element, manifest), 1.7, least_span=1),
        slip_panel(element),
        acceleration(results),
    ], [Phase("locker engaged", PALE_BLUE, [(event.time, float(results.time[-1]))])]


def _transition(event: Transition, results: Results, manifest: Manifest) -> tuple[list[Panel], list[Phase]]:
    element = element_in(results, manifest, event.element)
    if event.kind == "clutch" and manifest.power_units:
        speeds = engine_speeds(results, manifest)
    elif manifest.wheels:
        speeds = wheel_speeds(results, manifest)
    else:
        speeds = shaft_speeds(results, manifest)
    driving = drive_torques(results, manifest) if element.name in manifest.launchers else []
    panels = [
        replace(speeds, height=1.9),
        Panel("Torque (N·m)", driving + against_capacity(element, manifest), 1.7, least_span=1),
    ]
    if event.kind != "brake":
        panels.append(slip_panel(element))
    elif "Speed" in results:
        panels.append(Panel("Speed (km/h)", [Line("speed", results["Speed"] / KMH)], 1.0, least_span=0.1))
    slipping = ~element.stuck & (element.capacity > 0)
    return panels, [
        Phase("slipping", PALE_YELLOW, spans(results.time, slipping)),
        Phase("stuck", PALE_BLUE, spans(results.time, element.stuck)),
    ]


def _tip_in_figures(event: TipIn) -> str:
    text = f"Overshoot {event.overshoot * 100:.0f} %"
    if event.crossing:
        text += f", lash crossed in {(event.crossing[1] - event.crossing[0]) * 1000:.0f} ms"
    if event.ringing:
        text += f", shuffle at {event.ringing.frequency:.2f} Hz with a damping ratio of {event.ringing.damping_ratio:.3f}"
    return text


def _tip_in(event: TipIn, results: Results, manifest: Manifest) -> tuple[list[Panel], list[Phase]]:
    felt = [replace(line, label="acceleration") for line in acceleration(results).lines]
    if event.ringing:
        earlier = np.full(len(results.time) - len(event.ringing.fitted), np.nan)
        for label, values in (
            ("settles towards", event.ringing.settled),
            ("fitted swing", event.ringing.fitted),
        ):
            felt.append(Line(label, np.concatenate([earlier, values]), is_guide=True))
    springs = manifest.springs
    torques = lines(results, {name: each.torque for name, each in springs.items() if not each.gap})
    plays = lines(results, {name: each.twist for name, each in springs.items() if each.gap}, 180 / math.pi)
    return [
        Panel("Acceleration (m/s²)", felt, 1.9, least_span=0.2),
        Panel("Torque (N·m)", drive_torques(results, manifest) + merged(torques), 1.6, least_span=1),
        Panel("Lash (deg)", plays, 0.9),
        Panel("Shaft speed (rpm)", unit_speeds(results, manifest), 1.3, least_span=10),
    ], [Phase("crossing the lash", PALE_YELLOW, [event.crossing] if event.crossing else [])]
