"""The equations of motion as blocks of a document."""

from collections import defaultdict

from sympy import Expr, Float, ImmutableMatrix

from halfshaft.model.derivation import Model
from halfshaft.model.inspection.bounds import bounds_text
from halfshaft.model.inspection.document import WIDTH, Block, Cell, Heading, Table, as_html, text_width
from halfshaft.model.inspection.mechanics import Mechanics, Vector
from halfshaft.model.inspection.notation import Notation
from halfshaft.model.inspection.point import Points

_MOST_SHOWN = 14  # free speeds; beyond that, only the terms of the mass matrix are listed


def equations_html(model: Model) -> str:
    """The symbolic equations and their legend, as a fragment with <h3> headings. It proves nothing, and is quick."""
    notation = Notation(Points(model))
    blocks = Equations(notation, Mechanics(model, notation.general), numeric=False).blocks()
    return as_html([*blocks, *legend(notation, blocks)])


def legend(notation: Notation, blocks: list[Block]) -> list[Block]:
    """Of the symbols that the blocks use."""
    cells = [cell for block in blocks if isinstance(block, Table) for row in block.rows for cell in row]
    terms = {term for cell in cells for term in (cell if isinstance(cell, tuple) else [cell])}
    used = {symbol for term in terms if isinstance(term, Expr) for symbol in term.free_symbols}
    order = {name: position for position, name in enumerate(notation.points.model.components)}
    entries = [(symbol, meaning) for symbol, meaning in notation.legend.items() if symbol in used]
    entries.sort(key=lambda entry: (order.get(entry[1].name.rpartition(".")[0], -1), entry[1].name))
    rows = [
        [s, each.name, "" if each.value is None else each.value, each.unit, each.text] for s, each in entries
    ]
    remark = "A ratio left at 1 and a split left at 1/2 are written as numbers."
    return (
        [Heading("Symbols"), Table(["Symbol", "Name", "Value", "Unit", "Meaning"], rows), remark]
        if rows
        else []
    )


class Equations:
    def __init__(self, notation: Notation, mechanics: Mechanics, numeric: bool) -> None:
        self._notation, self._mechanics, self._numeric = notation, mechanics, numeric
        #: The symbols of the free speeds.
        self.speeds = [notation.new_symbol("w", name) for name in mechanics.coordinates]
        self._lumps = [
            notation.new_symbol("L", lump.shaft.rpartition(".")[0])
            if lump.shares[1:] and lump.speed.keys() - {min(lump.speed, default=0)}
            else lump.inertia
            for lump in mechanics.lumps
        ]

    def blocks(self) -> list[Block]:
        return [*self._speeds(), *self._masses(), *self._constraints()]

    def _cell(self, value: Expr) -> Cell:
        return float(value) if self._numeric else value

    def _sum(self, vector: Vector) -> Cell:
        if self._numeric:
            vector = {
                i: weight if abs(weight) == 1 else Float(f"{float(weight):.4g}")
                for i, weight in vector.items()
            }
        return tuple(weight * self.speeds[i] for i, weight in vector.items())

    def _speeds(self) -> list[Block]:
        mechanics, graph = self._mechanics, self._mechanics.model.graph
        flanges: dict[Cell, list[str]] = defaultdict(list)
        for shaft, ports in enumerate(graph.shafts):
            shown = [
                port
                for port in ports
                if port.flange != "rim" and not graph.components[port.component].role == "tire"
            ]
            flanges[self._sum(mechanics.speed(shaft))] += map(str, shown[:1] if len(ports) > 3 else shown)
        rows: list[list[Cell]] = []
        for speed, names in flanges.items():
            rows += [
                [", ".join(names[start : start + 2]), "(the same)" if start else speed]
                for start in range(0, len(names), 2)
            ]
        count = len(self.speeds)
        return [
            Heading("Speeds"),
            f"The free speed{'s w are those' if count > 1 else ' w is that'} of {', '.join(mechanics.coordinates)}. "
            "Every shaft follows from them.",
            Table(["Shaft", "Speed"], rows),
        ]

    def _masses(self) -> list[Block]:
        mechanics = self._mechanics
        rows: list[list[Cell]] = []
        for lump, symbol in zip(mechanics.lumps, self._lumps, strict=True):
            terms = [share.inertia * share.factor**2 for share in lump.shares]
            if self._numeric:
                rows += [
                    [lump.shaft, share.component, float(t)]
                    for share, t in zip(lump.shares, terms, strict=True)
                ]
            else:
                rows.append([lump.shaft, symbol if symbol != lump.inertia else "", tuple(terms)])
        blocks: list[Block] = [
            Heading("Mass matrix"),
            "M dw/dt = applied torques + J' (constraint torques). A shaft of speed t w adds its inertia times "
            "t' t to M. Inertias are in kg.m2, and a body's in kg.",
            Table(["Turning with", "Component" if self._numeric else "Called", "Inertia"], rows),
        ]
        if len(self.speeds) > _MOST_SHOWN:
            return blocks
        matrix = mechanics.mass_matrix if self._numeric else mechanics.assemble(self._lumps)
        grid = self._grid("M", mechanics.coordinates, matrix)
        return [*blocks, grid if self._numeric or text_width(grid) <= WIDTH else self._entries(matrix)]

    def _grid(self, corner: str, names: list[str], matrix: ImmutableMatrix) -> Table:
        rows = [[name, *map(self._cell, row)] for name, row in zip(names, matrix.tolist(), strict=True)]
        return Table([corner, *self._mechanics.coordinates], rows)

    def _entries(self, matrix: ImmutableMatrix) -> Table:
        names = self._mechanics.coordinates
        places: dict[Expr, list[str]] = defaultdict(list)
        for i, row in enumerate(matrix.tolist()):
            for j in range(i, len(names)):
                if row[j] != 0:
                    places[row[j]].append(f"M[{names[i]},{names[j]}]")
        rows: list[list[Cell]] = []
        for value, equal in places.items():
            rows += [[" ".join(equal[start : start + 4]), value] for start in range(0, len(equal), 4)]
        return Table(["Upper triangle, without zeros", "Value"], rows)

    def _constraints(self) -> list[Block]:
        constraints, points = self._mechanics.constraints, self._notation.points
        if not constraints:
            return [Heading("Constraints"), "There are none."]
        slips = Table(
            ["Constraint", "Relative speed, J w"], [[c.name, self._sum(c.jacobian)] for c in constraints]
        )
        if self._numeric and len(self.speeds) <= _MOST_SHOWN:
            slips = self._grid("J", [c.name for c in constraints], self._mechanics.jacobian)
        bounds = [
            [c.name, "rigid" if c.row.compliance == 0 else "yields", bounds_text(points, c, self._numeric)]
            for c in constraints
        ]
        return [
            Heading("Constraints"),
            "Each holds its relative speed at 0 with a torque within its bounds, and slips at a bound. "
            "One that yields is a spring, a damper or a tire.",
            slips,
            Table(["Constraint", "Kind", "Bounds in N.m (a tire's in N), in its component's names"], bounds),
        ]
