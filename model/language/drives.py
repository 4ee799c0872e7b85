"""Which power units reach a flange, and through what; and how it reaches the wheels."""

from dataclasses import dataclass

from sympy import Expr

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.gearing import gearing, straight_gearing
from halfshaft.model.language.parts import Converter, Friction, PowerUnit


@dataclass(frozen=True)
class Coupling:
    """A friction element or a converter on the way."""

    part: Friction  # a `Converter` if it is one
    #: The flange's speed over that of the part's near side, with nothing slipping.
    gearing: Expr
    near: str  # its flange towards the one asked about
    far: str  # and towards the power unit


@dataclass(frozen=True)
class Drive:
    unit: PowerUnit
    #: The flange's speed over the unit's, with nothing slipping. A ratio that changes while running counts as 1.
    gearing: Expr
    #: Nearest to the flange first.
    couplings: tuple[Coupling, ...]
    #: Each shaft from the flange's own to the unit's, by its number in the graph, with the flange's speed over its.
    shafts: dict[int, Expr]


def drives_of(m: Equations, flange: str) -> list[Drive]:
    """Engines first, and then the nearest. The component must supervise.

    What is reached by way of the component's other shafts, such as a motor on a gearbox's output, is left out.
    """
    graph, start = m.graph, m.port(flange)
    statements = {name: m.other(name).statement for name in graph.components}
    own = graph.shaft_of[start]
    far_sides = {graph.shaft_of[port] for port in graph.exits(start)} - {own}
    drives = []
    for end, route in graph.routes(start):
        shafts = [own, *(graph.shaft_of[leaving] for _, leaving in route)]
        if not graph.components[end.component].plays("powerUnit") or far_sides.intersection(shafts):
            continue
        gearings = [gearing(graph, statements, route[:length]) for length in range(len(shafts))]
        couplings = tuple(
            Coupling((Converter if other.component.plays("converter") else Friction)(other), ratio, near.flange, far.flange)
            for (near, far), ratio in zip(route, gearings, strict=False)
            if (other := m.other(near.component)).component.plays("friction")
        )  # fmt: skip
        unit = PowerUnit(m.other(end.component))
        drives.append(Drive(unit, gearings[-1], couplings, dict(zip(shafts, gearings, strict=True))))
    return sorted(drives, key=lambda drive: drive.unit.kind != "engine")


def elastic_gearing(m: Equations, flange: str) -> Expr | None:
    """The flange's speed over a driven wheel's, if a spring or a backlash lies between them. The component must supervise."""
    graph = m.graph
    routes = [
        way for end, way in graph.routes(m.port(flange)) if graph.components[end.component].plays("wheel")
    ]
    crossed = [graph.components[into.component] for route in routes for into, _ in route]
    # A second gearbox may not have stated its ratio yet.
    if not any(each.plays("spring") for each in crossed) or any(each.plays("gearbox") for each in crossed):
        return None
    return straight_gearing(graph, {name: m.other(name).statement for name in graph.components}, routes[0])
