"""The layout as a diagram, in SVG or in text: trees that grow from the power units to the wheels."""

from collections import deque
from dataclasses import dataclass, field
from html import escape

from halfshaft.model.component import Component
from halfshaft.model.derivation import Model
from halfshaft.model.graph import Graph, Port

_ROW, _BOX_HEIGHT, _GAP, _MARGIN = 50, 38, 36, 10  # px
_LETTER = 7.2  # px: a generous width for one, since text cannot be measured here
_LONGEST_LABEL = 28
_FILLS = {"powerUnit": "#fde3c4", "wheel": "#e2e5e9", "tire": "#e2e5e9", "body": "#e2e5e9"}
_FILL, _INK, _LOOP = "#dcecf8", "#33404d", "#b4530a"
# The picture itself tells these flanges apart.
_PLAIN_FLANGES = {"a", "b", "input", "output", "output1", "output2", "shaft", "hub", "rim", "road"}


@dataclass
class _Node:
    component: Component
    column: int
    #: The parent's port and this one's.
    link: tuple[Port, Port] | None = None
    children: list["_Node"] = field(default_factory=list)
    row: float = 0.0


class _Forest:
    def __init__(self, graph: Graph) -> None:
        self.nodes: dict[str, _Node] = {}
        self.roots: list[_Node] = []
        #: The connections that no tree holds.
        self.loops: list[tuple[Port, Port]] = []
        self._graph, self._walked = graph, set[int]()
        order = {"powerUnit": 0, "wheel": 2, "tire": 3, "body": 4}
        for component in sorted(graph.components.values(), key=lambda c: order.get(c.role, 1)):
            if component.name not in self.nodes:
                self._grow(component)

    def _grow(self, component: Component) -> None:
        self.nodes[component.name] = root = _Node(component, 0)
        self.roots.append(root)
        queue = deque([root])
        while queue:
            node = queue.popleft()
            for flange in node.component.flanges:
                port = Port(node.component.name, flange.name)
                shaft = self._graph.shaft_of[port]
                if shaft in self._walked or (flange.linear and node.component.role == "tire"):
                    continue
                self._walked.add(shaft)
                for other in self._graph.neighbours(port):
                    if other.component in self.nodes:
                        self.loops.append((port, other))
                        continue
                    child = _Node(self._graph.components[other.component], node.column + 1, (port, other))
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


def layout_text(model: Model) -> str:
    forest = _Forest(model.graph)

    def lines(node: _Node) -> list[str]:
        head = node.component.name
        while len(node.children) == 1:
            node = node.children[0]
            head += f" - {node.component.name}"
        drawn = []
        for child in node.children:
            is_last = child is node.children[-1]
            first, *rest = lines(child)
            drawn.append(f"{' ' * len(head)}  {'`' if is_last else '+'}- {first}")
            drawn += [f"{' ' * len(head)}  {' ' if is_last else '|'}  {line}" for line in rest]
        return [f"{head} -{drawn[0][len(head) + 2 :]}", *drawn[1:]] if drawn else [head]

    joins: dict[Port, list[str]] = {}
    for port, other in forest.loops:
        joins.setdefault(port, []).append(str(other))
    trees = [line for root in forest.roots for line in lines(root)]
    return "\n".join([*trees, *(f"{port} also joins {', '.join(others)}" for port, others in joins.items())])


def layout_svg(model: Model) -> str:
    """One self-contained <svg> element."""
    forest = _Forest(model.graph)
    forest.place()
    nodes = forest.nodes
    links = [node.link for node in nodes.values() if node.link]
    widths = [0.0] * (1 + max(node.column for node in nodes.values()))
    for node in nodes.values():
        longest = max(len(_short(node.component.name)), 0.8 * len(_short(_kind(node.component))))
        widths[node.column] = max(widths[node.column], round(_LETTER * longest) + 18)
    named = {port for link in (*links, *forest.loops) for port in link if port.flange not in _PLAIN_FLANGES}
    gap = _GAP + round(1.6 * _LETTER * max((len(port.flange) for port in named), default=0) / 2)
    lefts = [_MARGIN + sum(widths[:column]) + gap * column for column in range(len(widths))]

    def edge(port: Port, side: int) -> tuple[float, float]:
        """Flanges on one side of a box are spread along it. `side` is 0 for the left, 1 for the right."""
        node = nodes[port.component]
        leaving = list(dict.fromkeys(child.link[0] for child in node.children if child.link))
        offset = (
            16 * ((leaving.index(port) + 0.5) / len(leaving) - 0.5) * 2 if side and port in leaving else 0
        )
        return lefts[node.column] + side * widths[node.column], _middle(node) + offset

    lines, labels = [], []
    for start, end in links:
        (x0, y0), (x1, y1) = edge(start, 1), edge(end, 0)
        lines.append(_line(f"M{x0:g} {y0:g}H{x0 + gap / 2:g}V{y1:g}H{x1:g}", start, end, _INK))
        labels += [_label(x0 + 3, y0, start, "start")] * (start in named)
        labels += [_label(x1 - 3, y1, end, "end")] * (end in named)
    for start, end in forest.loops:
        if nodes[start.component].component.role == "body":
            (x0, y0), (x1, y1) = edge(end, 1), edge(start, 0)
            lines.append(_line(f"M{x0:g} {y0:g}H{x1 - gap / 2:g}V{y1:g}H{x1:g}", start, end, _INK))
            continue
        # From below one box to below the other, through the gaps between rows and between columns.
        (x0, y0), (x1, y1) = ((edge(p, 1)[0] - 12, _middle(nodes[p.component])) for p in (start, end))
        below, aside = _ROW / 2, x0 + 12 + gap / 4
        path = f"M{x0:g} {y0:g}v{below:g}H{aside:g}V{y1 + below:g}H{x1:g}V{y1:g}"
        lines.append(_line(path, start, end, _LOOP))

    boxes = [_box(node, lefts[node.column], widths[node.column]) for node in nodes.values()]
    width = lefts[-1] + widths[-1] + _MARGIN + gap / 4
    height = max(map(_middle, nodes.values())) + _ROW / 2 + _MARGIN / 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            f'viewBox="0 0 {width:g} {height:g}" role="img" font-family="system-ui, sans-serif" '
            f'text-anchor="middle" fill="{_INK}" style="max-width:100%;height:auto;background:#fff">',
            f"<title>Layout of {_safe(model.description.name)}</title>",
            *lines,
            *boxes,
            *dict.fromkeys(labels),
            "</svg>",
        ]
    )


def _middle(node: _Node) -> float:
    return _MARGIN + _BOX_HEIGHT / 2 + _ROW * node.row


def _kind(component: Component) -> str:
    if component.role == "differential" and "diffType" in component.values:
        return f"{'/'.join(component.values['diffType'])} differential"
    return component.type


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _safe(text: object) -> str:
    return escape("".join(letter if letter.isprintable() else " " for letter in str(text)))


def _line(path: str, start: Port, end: Port, colour: str) -> str:
    title = f"<title>{_safe(start)} to {_safe(end)}</title>"
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2">{title}</path>'


def _label(x: float, y: float, port: Port, anchor: str) -> str:
    return f'<text x="{x:g}" y="{y - 3:g}" font-size="9" text-anchor="{anchor}">{_safe(port.flange)}</text>'


def _box(node: _Node, left: float, width: float) -> str:
    component, x, y = node.component, left + width / 2, _middle(node)
    return (
        f"<g><title>{_safe(component.name)}</title>"
        f'<rect x="{left:g}" y="{y - _BOX_HEIGHT / 2:g}" width="{width:g}" height="{_BOX_HEIGHT}" rx="5" '
        f'fill="{_FILLS.get(component.role, _FILL)}" stroke="{_INK}"/>'
        f'<text x="{x:g}" y="{y - 2:g}" font-size="12" font-weight="600">{_safe(_short(component.name))}</text>'
        f'<text x="{x:g}" y="{y + 12:g}" font-size="10">{_safe(_short(_kind(component)))}</text></g>'
    )
