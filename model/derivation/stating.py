"""Has every component state its equations."""

from collections.abc import Mapping

from sympy import Add, S

from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.derivation.custom import state_equations
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.operators import natural_operators

#: kg·m², F or J/K, for a shaft or node that would have none at all.
SMALL_INERTIA = S(1) / 10_000


def state_all(graph: Graph) -> Mapping[str, Equations]:
    parts: dict[str, Equations] = {}
    parts.update({name: Equations(component, graph, parts) for name, component in graph.components.items()})
    with natural_operators():  # a driver reads what the other controllers said
        for m in sorted(parts.values(), key=lambda m: (m.component.supervises, m.component.role == "driver")):
            state_equations(m)
    for m in parts.values():
        if m.component.role == "powerUnit" and not m.component.is_built_in():
            _complete_power_unit(m)
    _complete_nodes(graph, parts)
    return parts


def _complete_power_unit(m: Equations) -> None:
    """Its speed and torque, at its first shaft, wherever it does not report them itself."""
    shafts = [flange.name for flange in m.component.flanges if flange.domain == "mechanical"]
    if not shafts:
        return
    statement, port, speed = m.statement, m.port(shafts[0]), m.speed_after(shafts[0])
    torque = Add(
        *(each.applied for each in statement.torques if each.port == port),
        *(row.terms[port] * row.torque for row in statement.rows if port in row.terms),
    )
    taken = {variable.name.rpartition(".")[2] for variable in (*statement.outputs, *statement.inputs)}
    taken |= {*m.component.values, *statement.signals}
    for name, value, unit in (("speed", speed, "rad/s"), ("torque", torque, "N.m")):
        if name not in taken:
            m.output(name, value, unit, "Of the shaft")
    for channel, value in (("EngineRpm", speed / RPM), ("EngineTorque", torque)):
        statement.telemetry.setdefault(channel, (value, True))


def _complete_nodes(graph: Graph, parts: Mapping[str, Equations]) -> None:
    """A wire or a thermal contact needs no capacity of its own, so it gets a stray one without a notice."""
    holding = {graph.shaft_of[each.port] for m in parts.values() for each in m.statement.inertias}
    wished = {graph.shaft_of[port] for m in parts.values() for port in m.statement.spare_speeds}
    for node, (port, *_) in enumerate(graph.shafts):
        if graph.is_mechanical(port):
            continue
        if node not in holding:
            parts[port.component].capacity(port.flange, SMALL_INERTIA)
        if graph.flanges[port].domain == "thermal" and node not in wished:
            parts[port.component].start_at(port.flange, ROOM_TEMPERATURE, fallback=True)
