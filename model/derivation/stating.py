"""Has every component state its equations."""

from collections.abc import Mapping

from sympy import S

from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.derivation.contracts import check_declarations, fulfil, report_totals
from halfshaft.model.derivation.custom import state_equations
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.graph import Graph
from halfshaft.model.language.operators import natural_operators
from halfshaft.model.library.electric import bus

#: kg·m², F or J/K, for a shaft or node that would have none at all.
SMALL_INERTIA = S(1) / 10_000


def state_all(graph: Graph) -> Mapping[str, Equations]:
    parts: dict[str, Equations] = {}
    parts.update({name: Equations(component, graph, parts) for name, component in graph.components.items()})
    for m in parts.values():
        check_declarations(m)
    with natural_operators():
        for m in sorted(parts.values(), key=_turn):
            state_equations(m)
            fulfil(m)
        for node in graph.shafts:
            if graph.flanges[node[0]].domain == "electric":
                bus.complete([(parts[port.component], port.flange) for port in sorted(node)])
    report_totals(parts.values())
    _complete_nodes(graph, parts)
    return parts


def _turn(m: Equations) -> tuple[int, ...]:
    """Each reads those before it: launch devices from the engine on, gearboxes, supervisors, and last a driver."""
    component = m.component
    launches = component.supervises and component.plays("friction")
    return (
        component.supervises,
        component.supervises and not launches,
        component.plays("driver"),
        component.plays("supervisor"),
        len(list(m.graph.beyond(m.port(component.shafts[0])))) if launches else 0,
    )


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
