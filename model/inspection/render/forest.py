"""The components as trees that grow from the power units to the wheels, with a row and a column for each."""

from collections import deque
from dataclasses import dataclass, field
from itertools import filterfalse

from halfshaft.model.language.component import Component
from halfshaft.model.language.graph import Graph, Port

# The picture itself tells these flanges apart.
_PLAIN_FLANGES = {"a", "b", "input", "output", "output1", "output2", "shaft", "hub", "rim", "road"}


@dataclass
class Node:
    component: Component
    column: int
    #: The parent's port and this one's.
    link: tuple[Port, Port] | None = None
    children: list["Node"] = field(default_factory=list)
    row: float = 0.0


class Forest:
    def __init__(self, graph: Graph) -> None:
        self.nodes: dict[str, Node] = {}
        self.roots: list[Node] = []
        #: The connections that no tree holds.
        self.loops: list[tuple[Port, Port]] = []
        #: The ports of each electric or thermal node, and then each mount with the housings that it carries.
        self.wires = [ports for ports in graph.shafts if ports[1:] and not graph.is_mechanical(ports[0])]
        for shaft in sorted(graph.housings):
            ports = sorted(graph.shafts[shaft], key=graph.is_housing)
            self.wires.append((ports[0], *filter(graph.is_housing, ports[1:])))
        self._graph, self._walked = graph, set[int]()
        for component in sorted(graph.components.values(), key=_precedence):
            if component.name not in self.nodes:
                self._grow(component)

    def _grow(self, component: Component) -> None:
        self.nodes[component.name] = root = Node(component, 0)
        self.roots.append(root)
        queue = deque([root])
        while queue:
            node = queue.popleft()
            for flange in node.component.flanges:
                port = Port(node.component.name, flange.name)
                shaft = self._graph.shaft_of[port]
                if (
                    shaft in self._walked
                    or (flange.linear and node.component.role == "tire")
                    or not self._graph.is_mechanical(port)
                    or self._graph.is_housing(port)
                ):
                    continue
                self._walked.add(shaft)
                for other in filterfalse(self._graph.is_housing, self._graph.neighbours(port)):
                    if other.component in self.nodes:
                        self.loops.append((port, other))
                        continue
                    child = Node(self._graph.components[other.component], node.column + 1, (port, other))
                    self.nodes[other.component] = child
                    node.children.append(child)
                    queue.append(child)

    def place(self) -> None:
        """A row for each leaf, a parent amid its children, and wheels, tires and body in the last columns."""
        rows = 0
        waiting = self.roots[::-1]
        while waiting:
            node = waiting.pop()
            waiting.extend(node.children[::-1])
            if not node.children and node.component.role != "body":
                node.row, rows = rows, rows + 1
        for node in reversed(self.nodes.values()):
            if node.children:
                node.row = (node.children[0].row + node.children[-1].row) / 2
        last = max((n.column for n in self.nodes.values() if n.component.role == "wheel"), default=0)
        for node in self.nodes.values():
            if node.component.role == "wheel":
                node.column = last
            elif node.link:
                node.column = self.nodes[node.link[0].component].column + 1
            elif node.component.role == "body" and rows:
                node.column = 1 + max(other.column for other in self.nodes.values())
                node.row = (rows - 1) / 2


def is_named(port: Port) -> bool:
    return port.flange not in _PLAIN_FLANGES


def _precedence(component: Component) -> int:
    """As a root: what drives comes first, and what has no shaft last."""
    return (
        {"powerUnit": 0, "source": 1, "wheel": 3, "tire": 4, "body": 5}.get(component.role, 2)
        if component.shafts
        else 6
    )
