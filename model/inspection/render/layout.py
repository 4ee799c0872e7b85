"""The layout as a diagram, in SVG or in text."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise

from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.render.forest import Forest, Node, is_named
from halfshaft.model.language.component import Component
from halfshaft.model.language.graph import Port

_BOX_HEIGHT, _GAP, _LANE, _MARGIN = 38, 16, 9, 10  # px
_LETTER = 7.2  # px: a generous width for one, since text cannot be measured here
_LONGEST_LABEL = 28
_FILLS = {"powerUnit": "#fde3c4", "wheel": "#e2e5e9", "tire": "#e2e5e9", "body": "#e2e5e9"}
_FILL, _INK = "#dcecf8", "#33404d"
_LOOP_COLOURS = ("#b4530a", "#0072b2", "#00795a", "#a8478a")
_VERBS = {"electric": "is wired to", "thermal": "shares its heat with", "mechanical": "carries"}


def layout_text(model: Model) -> str:
    forest = Forest(model.graph)

    def title(node: Node) -> str:
        flanges = [port.flange for port in node.link or () if is_named(port)]
        return f"({' to '.join(flanges)}) " * bool(flanges) + node.component.name

    def lines(node: Node) -> list[str]:
        head = title(node)
        while len(node.children) == 1:
            node = node.children[0]
            head += f" - {title(node)}"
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
    joined = {port.component for ports in (joins, *forest.wires) for port in ports}
    roots = [root for root in forest.roots if root.children or root.component.name not in joined]
    trees = [line for root in roots for line in lines(root)]
    trees += [f"{port} joins {', '.join(others)}" for port, others in joins.items()]
    for first, *others in forest.wires:
        verb = _VERBS[model.graph.flanges[first].domain]
        trees.append(f"{first} {verb} {', '.join(map(str, others))}")
    return "\n".join(trees)


def layout_svg(model: Model) -> str:
    """One self-contained <svg> element."""
    drawing = _Drawing(Forest(model.graph))
    width, height = drawing.width, drawing.height
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            f'viewBox="0 0 {width:g} {height:g}" role="img" font-family="system-ui, sans-serif" '
            f'text-anchor="middle" fill="{_INK}" style="max-width:100%;height:auto;background:#fff">',
            f"<title>Layout of {_safe(model.description.name)}</title>",
            *dict.fromkeys([*drawing.shafts(), *drawing.loops(), *drawing.boxes()]),
            "</svg>",
        ]
    )


class _Drawing:
    """Right of each column of boxes come its flanges' names, a lane for each shaft, and the next column's names."""

    def __init__(self, forest: Forest) -> None:
        forest.place()
        self._nodes = nodes = forest.nodes
        self._roads = [loop for loop in forest.loops if nodes[loop[0].component].component.role == "body"]
        self._loops = [loop for loop in forest.loops if loop not in self._roads]
        #: Each with the number that gives its colour and its lane. The wires of one node share theirs.
        self._wires = {
            (first, other): number
            for number, (first, *others) in enumerate(forest.wires, len(self._loops))
            for other in others
        }
        self._loops += self._wires
        self._row = _BOX_HEIGHT + 12 + (12 + 4 * len(_LOOP_COLOURS) if self._loops else 0)
        columns = [
            [n for n in nodes.values() if n.column == c]
            for c in range(2 + max(n.column for n in nodes.values()))
        ]
        self._lefts, self._widths, self._lanes = [float(_MARGIN)], list[float](), list[float]()
        for column, following in pairwise(columns):
            letters = (
                max(len(_short(n.component.name)), 0.8 * len(_short(_kind(n.component)))) for n in column
            )
            self._widths.append(round(_LETTER * max(letters, default=0)) + 18)
            names = _label_room(port for node in column for port in _leaving(node))
            self._lanes.append(self._lefts[-1] + self._widths[-1] + names + _GAP)
            lanes = max((len(self._lane_order(node)) for node in column), default=1)
            names = _label_room(node.link[1] for node in following if node.link)
            self._lefts.append(self._lanes[-1] + _LANE * max(lanes - 1, 0) + _GAP + names)
        self.width = self._lefts[-1]
        self.height = max(map(self._middle, nodes.values())) + self._row - _BOX_HEIGHT / 2

    def boxes(self) -> Iterator[str]:
        for node in self._nodes.values():
            yield _box(
                node.component, self._lefts[node.column], self._widths[node.column], self._middle(node)
            )

    def shafts(self) -> Iterator[str]:
        for node in self._nodes.values():
            if node.link:
                start, end = node.link
                parent = self._nodes[start.component]
                leaving, lanes = _leaving(parent), self._lane_order(parent)
                x0, x1, y1 = self._right(parent), self._lefts[node.column], self._middle(node)
                y0 = self._middle(parent) + _BOX_HEIGHT * ((leaving.index(start) + 0.5) / len(leaving) - 0.5)
                lane = self._lanes[parent.column] + _LANE * (lanes.index(start) if lanes else 0)
                yield _line(f"M{x0:g} {y0:g}H{lane:g}V{y1:g}H{x1:g}", start, end, _INK)
                yield from [_label(x0 + 3, y0 - 3, start, "start")] * is_named(start)
                yield from [_label(x1 - 3, y1 - 3, end, "end")] * is_named(end)
        for start, end in self._roads:
            body, tire = self._nodes[start.component], self._nodes[end.component]
            x0, x1 = self._right(tire), self._lefts[body.column]
            yield _line(
                f"M{x0:g} {self._middle(tire):g}H{x1 - _GAP:g}V{self._middle(body):g}H{x1:g}",
                start,
                end,
                _INK,
            )

    def loops(self) -> Iterator[str]:
        """From below one box to below the other, through the gaps between rows and between columns."""
        for number, loop in enumerate(self._loops):
            slot = self._wires.get(loop, number) % len(_LOOP_COLOURS)
            nodes = [self._nodes[port.component] for port in loop]
            (x0, y0), (x1, y1) = (
                (self._foot(port), self._middle(node) + _BOX_HEIGHT / 2)
                for port, node in zip(loop, nodes, strict=True)
            )
            drop, aside = 14 + 4 * slot, self._lanes[min(node.column for node in nodes)] - _GAP + 3 + 3 * slot
            detour = f"H{aside:g}V{y1 + drop:g}" * (y0 != y1)
            path = f"M{x0:g} {y0:g}v{drop:g}{detour}H{x1:g}V{y1:g}"
            yield _line(path, *loop, _LOOP_COLOURS[slot], dashed=loop in self._wires)
            for port, x, y in zip(loop, (x0, x1), (y0, y1), strict=True):
                yield _label(x - 3, y + 10, port, "end")

    def _foot(self, port: Port) -> float:
        """The flanges that loops leave by are spread along the bottom of their box."""
        node = self._nodes[port.component]
        ports = list(dict.fromkeys(p for loop in self._loops for p in loop if p.component == port.component))
        return (
            self._lefts[node.column]
            + round(self._widths[node.column] * (ports.index(port) + 1) / len(ports))
            - 8
        )

    def _lane_order(self, node: Node) -> list[Port]:
        """The flange with the farthest to go turns first. None if each goes its own way, as a differential's do."""
        ports = _leaving(node)
        if len(ports) == len(node.children) == 2:
            return []
        reach = {
            port: min(abs(c.row - node.row) for c in node.children if c.link and c.link[0] == port)
            for port in ports
        }
        return sorted(ports, key=lambda port: -reach[port])

    def _right(self, node: Node) -> float:
        return self._lefts[node.column] + self._widths[node.column]

    def _middle(self, node: Node) -> float:
        return _MARGIN + _BOX_HEIGHT / 2 + self._row * node.row


def _leaving(node: Node) -> list[Port]:
    return list(dict.fromkeys(child.link[0] for child in node.children if child.link))


def _kind(component: Component) -> str:
    if component.role == "differential" and "diffType" in component.values:
        return f"{'/'.join(component.values['diffType'])} differential"
    return component.type


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _safe(text: object) -> str:
    return escape("".join(letter if letter.isprintable() else " " for letter in str(text)))


def _line(path: str, start: Port, end: Port, colour: str, *, dashed: bool = False) -> str:
    """Wires and heat paths are dashed."""
    dashes = ' stroke-dasharray="5 3"' * dashed
    title = f"<title>{_safe(start)} to {_safe(end)}</title>"
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2"{dashes}>{title}</path>'


def _label(x: float, y: float, port: Port, anchor: str, colour: str = _INK) -> str:
    place = f'x="{x:g}" y="{y:g}" text-anchor="{anchor}"'
    return f'<text {place} font-size="9" fill="{colour}">{_safe(_short(port.flange))}</text>'


def _label_room(ports: Iterable[Port]) -> float:
    return max(
        (round(0.8 * _LETTER * len(_short(port.flange))) for port in ports if is_named(port)), default=0
    )


def _box(component: Component, left: float, width: float, y: float) -> str:
    x = left + width / 2
    return (
        f"<g><title>{_safe(component.name)}</title>"
        f'<rect x="{left:g}" y="{y - _BOX_HEIGHT / 2:g}" width="{width:g}" height="{_BOX_HEIGHT}" rx="5" '
        f'fill="{_FILLS.get(component.role, _FILL)}" stroke="{_INK}"/>'
        f'<text x="{x:g}" y="{y - 2:g}" font-size="12" font-weight="600">{_safe(_short(component.name))}</text>'
        f'<text x="{x:g}" y="{y + 12:g}" font-size="10">{_safe(_short(_kind(component)))}</text></g>'
    )
