"""Lines and panels that several close-ups share."""

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis import pull
from halfshaft.validation.analysis.events import Friction
from halfshaft.validation.report.plots.overview import torque_label
from halfshaft.validation.report.plots.style import Line, Panel, usual_sign
from halfshaft.validation.running.runs.results import Results


def element_in(results: Results, manifest: Manifest, name: str) -> Friction:
    return Friction.of(name, manifest.frictions[name], results)


def against_capacity(element: Friction, manifest: Manifest) -> list[Line]:
    """A clutch's torque keeps its sign, which tells drive from overrun. The others' is only a direction."""
    label = f"{element.name} brake" if element.kind == "brake" else torque_label(element.name, manifest)
    torque = element.torque * (1 if element.kind == "clutch" else usual_sign(element.torque))
    return [Line(label, torque), Line(f"{label} capacity", element.capacity, is_limit=True)]


def slip_panel(element: Friction) -> Panel:
    return Panel(
        "Slip (rad/s)", [Line("slip", element.slip * usual_sign(element.slip))], 1.0, least_span=0.01
    )


def acceleration(results: Results) -> Panel:
    found = [Line("accel", pull.acceleration(results))] if "Speed" in results else []
    return Panel("Accel. (m/s²)", found, 1.0, least_span=0.2)
