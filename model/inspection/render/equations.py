"""The equations of motion as blocks of a document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sympy import Expr, Float, ImmutableMatrix, Symbol

from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.mechanics import Lump, Mechanics, Vector
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.inspection.render.bounds import bounds_text
from halfshaft.model.inspection.render.circuits import circuit_blocks
from halfshaft.model.inspection.render.document import WIDTH, Block, Cell, Heading, Table, as_html, text_width

MOST_SHOWN = 14  # free speeds; beyond that, only the terms of the mass matrix are listed
_MOST_COMPONENTS = 150  # for a page that is written with every build
_NAMES_WIDTH = 40  # letters for a list of names that stands beside a formula


def equations_html(model: Model) -> str:
    """The symbolic equations and their legend, as a fragment with <h3> headings. It proves nothing, and is quick."""
    if len(model.components) > _MOST_COMPONENTS:
        return as_html(
            [Heading("Equations"), "They are too many for this page; halfshaft inspect shows them."]
        )
    notation = Notation(Points(model))
    blocks = Equations(notation, Mechanics(model, notation.general), numeric=False).blocks()
    return as_html([*blocks, *legend(notation, blocks)])


def legend(notation: Notation, blocks: Sequence[Block]) -> list[Block]:
    """Of the symbols that the blocks use."""
    cells = [cell for block in blocks if isinstance(block, Table) for row in block.rows for cell in row]
    terms = {term for cell in cells for term in (cell if isinstance(cell, tuple) else [cell])}
    used = {symbol for term in terms if isinstance(term, Expr) for symbol in term.free_symbols}
    rows: list[list[Cell]] = [
        [symbol, each.name, "" if each.value is None else each.value, each.unit, each.text]
        for symbol, each in notation.meanings(used).items()
    ]
    table = Table(["Symbol", "Name", "Value", "Unit", "Meaning"], rows)
    remark = "A ratio left at 1 and a split left at 1/2 are written as numbers."
    return [Heading("Symbols"), table, remark] if rows else []


class Equations:
    def __init__(self, notation: Notation, mechanics: Mechanics, numeric: bool) -> None:
        self._notation, self._mechanics, self._numeric = notation, mechanics, numeric
        #: The symbols of the free speeds.
        self.speeds = [notation.new_symbol("w", name) for name in mechanics.coordinates]
        self._lumps = [self._abbreviated(lump) for lump in mechanics.lumps]

    def blocks(self, elastic: Sequence[Block] = ()) -> list[Block]:
        shafts = [*self._speeds(), *self._masses(), *self._constraints(), *elastic] if self.speeds else []
        return [*shafts, *circuit_blocks(self._notation.points)]

    def _abbreviated(self, lump: Lump) -> Expr:
        """A sum of inertias that would recur all over the matrix gets a symbol."""
        if len(lump.shares) > 1 and len(lump.speed) > 1 and not self._numeric:
            return self._notation.new_symbol("L", lump.shaft.rpartition(".")[0])
        return lump.inertia

    def _sum(self, vector: Vector) -> Cell:
        if self._numeric:
            vector = {i: w if abs(w) == 1 else Float(f"{float(w):.4g}") for i, w in vector.items()}
        return tuple(weight * self.speeds[i] for i, weight in vector.items())

    def _speeds(self) -> list[Block]:
        mechanics, graph = self._mechanics, self._mechanics.model.graph
        flanges: dict[Cell, list[str]] = defaultdict(list)
        for shaft, ports in enumerate(graph.shafts):
            if not graph.is_mechanical(ports[0]):
                continue
            shown = [p for p in ports if p.flange != "rim" and graph.components[p.component].role != "tire"]
            flanges[self._sum(mechanics.speed(shaft))] += map(str, shown)
        several = len(self.speeds) > 1
        return [
            Heading("Speeds"),
            f"The free speed{'s are those' if several else ' is that'} of {', '.join(mechanics.coordinates)}. "
            f"Every shaft follows from {'them' if several else 'it'}.",
            Table(["Flanges", "Speed"], list(beside(flanges))),
        ]

    def _masses(self) -> list[Block]:
        mechanics = self._mechanics
        blocks: list[Block] = [
            Heading("Mass matrix"),
            "M dw/dt = applied torques + J^T (constraint torques). Inertias are in kg.m2"
            + (", and the body's in kg." if mechanics.model.vehicle else "."),
        ]
        if len(self.speeds) > MOST_SHOWN:
            rows = [[lump.shaft, self._inertia(lump)] for lump in mechanics.lumps]
            remark = (
                "M is too large to print. Its quadratic form is the sum of these times their speeds squared."
            )
            return [*blocks, remark, Table(["Turning with", "Inertia"], rows)]
        matrix = mechanics.assemble(self._lumps)
        grid = self._grid("M", mechanics.coordinates, matrix)
        blocks.append(grid if self._numeric or text_width(grid) <= WIDTH else self._entries(matrix))
        named = [
            [symbol, lump.shaft, self._inertia(lump)]
            for lump, symbol in zip(mechanics.lumps, self._lumps, strict=True)
            if isinstance(symbol, Symbol) and symbol != lump.inertia
        ]
        return [*blocks, Table(["Where", "All that turns with", "Inertia"], named)] if named else blocks

    def _inertia(self, lump: Lump) -> Cell:
        return float(lump.inertia) if self._numeric else tuple(s.reflected for s in lump.shares)

    def _grid(self, corner: str, names: list[str], matrix: ImmutableMatrix) -> Table:
        entries = [[float(entry) if self._numeric else entry for entry in row] for row in matrix.tolist()]
        rows = [[name, *row] for name, row in zip(names, entries, strict=True)]
        return Table([corner, *self._mechanics.coordinates], rows)

    def _entries(self, matrix: ImmutableMatrix) -> Table:
        names = self._mechanics.coordinates
        places: dict[Cell, list[str]] = defaultdict(list)
        for i, row in enumerate(matrix.tolist()):
            for j in range(i, len(names)):
                if row[j] != 0:
                    places[row[j]].append(f"M[{names[i]},{names[j]}]")
        return Table(["Upper triangle, without zeros", "Value"], list(beside(places)))

    def _constraints(self) -> list[Block]:
        constraints, points = self._mechanics.constraints, self._notation.points
        if not constraints:
            return [Heading("Constraints"), "There are none."]
        slips = Table(
            ["Constraint", "Relative speed, J w"], [[c.name, self._sum(c.jacobian)] for c in constraints]
        )
        if self._numeric and len(self.speeds) <= MOST_SHOWN:
            slips = self._grid("J", [c.name for c in constraints], self._mechanics.jacobian)
        bounds: dict[Cell, list[str]] = defaultdict(list)
        for each in constraints:
            bounds[bounds_text(points, each, self._numeric)].append(each.name)
        yielding = ", ".join(each.name for each in constraints if each.yields)
        unit = "N.m (a tire's in N)" if self._mechanics.model.vehicle else "N.m"
        return [
            Heading("Constraints"),
            "Each holds its relative speed at 0 with a torque within its bounds, and slips at a bound."
            + f" These yield, as a spring or a damper does: {yielding}." * bool(yielding),
            slips,
            Table(["Constraint", f"Bounds in {unit}, in its component's names"], list(beside(bounds))),
        ]


def beside(names_by_value: dict[Cell, list[str]]) -> Iterator[list[Cell]]:
    """Rows of names with the value that they share, which is written once."""
    for value, names in names_by_value.items():
        lines: list[str] = []
        for name in names:
            if lines and len(lines[-1]) + len(name) < _NAMES_WIDTH:
                lines[-1] += f", {name}"
            else:
                lines.append(name)
        if lines:
            yield [",\n".join(lines), value]
