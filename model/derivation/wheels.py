"""Which wheels a flange drives, where there may be more than one path between two shafts."""

import heapq
from collections.abc import Mapping

from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.primitives import Statement
from halfshaft.model.language.wheel_places import WheelPlace, wheel_place

#: How many friction elements and fluids lie on a path, and how many components in all.
_Distance = tuple[int, int]


def wheel_places(graph: Graph) -> dict[str, WheelPlace]:
    return {name: wheel_place(name, c.values) for name, c in graph.components.items() if c.role == "wheel"}


def wheels_beyond(graph: Graph, statements: Mapping[str, Statement], port: Port) -> list[str]:
    """Those that are nearer to it than to its component's other flanges, through the fewest parts that slip."""
    own = _distances(graph, statements, port)
    rivals = [_distances(graph, statements, other) for other in graph.exits(port)]
    nearest = [wheel for wheel in own if all(own[wheel] <= rival.get(wheel, own[wheel]) for rival in rivals)]
    fewest = min((own[wheel][0] for wheel in nearest), default=0)
    return [wheel for wheel in graph.components if wheel in nearest and own[wheel][0] == fewest]


def _distances(graph: Graph, statements: Mapping[str, Statement], start: Port) -> dict[str, _Distance]:
    found: dict[str, _Distance] = {start.component: (0, 0)}
    waiting = [((0, 0), start)]
    while waiting:
        (slipping, crossed), leaving = heapq.heappop(waiting)
        for reached in graph.neighbours(leaving):
            if reached.component not in found:
                found[reached.component] = slipping, crossed
                further = slipping + _can_slip(statements[reached.component]), crossed + 1
                for port in graph.exits(reached):
                    heapq.heappush(waiting, (further, port))
    del found[start.component]
    return {name: distance for name, distance in found.items() if graph.components[name].role == "wheel"}


def _can_slip(statement: Statement) -> bool:
    """A spring, and the play between two flanks, have no bound on a torque that they pass."""
    bounded = (not (row.lower.is_infinite or row.upper.is_infinite) for row in statement.rows)
    return not statement.relations and any(bounded)
