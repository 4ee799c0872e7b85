"""The stiffness and damping matrices, as SymPy objects and as blocks of a document."""

from collections import defaultdict

from sympy import Expr, ImmutableMatrix, Symbol

from halfshaft.model.inspection.analysis.elasticity import dampers, springs
from halfshaft.model.inspection.analysis.inertia import Gear
from halfshaft.model.inspection.analysis.mechanics import Mechanics, WrittenRow, upper_triangle
from halfshaft.model.inspection.render.bounds import law_text
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Table
from halfshaft.model.inspection.render.equations import MOST_SHOWN, beside


class Elastic:
    """`mechanics` gives the form in which they are written, and `gear` which rows are closed."""

    def __init__(self, gear: Gear, mechanics: Mechanics) -> None:
        self._mechanics, self._notation = mechanics, gear.notation
        #: The symbols of the dampings that change with a speed, and their rows.
        self.varying: dict[Symbol, WrittenRow] = {}
        #: By row, its stiffness and its damping, in the parameters.
        self.laws: dict[str, tuple[Expr | float, Expr]] = {
            spring.constraint.name: (spring.stiffness_formula, spring.damping_formula)
            for spring in springs(gear)
        }
        self._written = {name: tuple(map(mechanics.form, law)) for name, law in self.laws.items()}
        for row, damping in dampers(gear):
            if damping is None:
                symbol = self._notation.new_symbol("d", row.component)
                self.varying[symbol], self._written[row.name] = row, (0, symbol)
            else:
                self.laws[row.name], self._written[row.name] = (0, damping), (0, mechanics.form(damping))

    def matrix(self, which: int) -> ImmutableMatrix:
        """0 for the stiffness, 1 for the damping."""
        named = self._mechanics.named
        return self._mechanics.quadratic(
            (law[which], named[name].jacobian) for name, law in self._written.items() if name in named
        )

    def blocks(self) -> list[Block]:
        if not self._written:
            return []
        blocks: list[Block] = [
            Heading("Stiffness and damping matrices"),
            "The springs and dampers add -K q - D w to the torques, where q holds the angles of the free speeds. "
            "Each adds its coefficient times J^T J of its row. Play is taken up, and a staged spring is in its "
            "first stage.",
        ]
        if len(self._mechanics.coordinates) > MOST_SHOWN:
            rows = [[name, *map(_cell, law)] for name, law in self._written.items()]
            blocks.append(Table(["Row", "Stiffness", "Damping"], rows))
        else:
            blocks += [table for letter in "KD" if (table := self._entries(letter)).rows]
        laws: dict[Cell, list[str]] = defaultdict(list)
        for symbol, row in self.varying.items():
            points = self._notation.points
            law = 1 / points.definitions.get(row.row.compliance, row.row.compliance)
            laws[law_text(points, row.component, law)].append(symbol.name)
        table = Table(["Where", "Torque or force over slip, in its component's names"], list(beside(laws)))
        return [*blocks, table] if laws else blocks

    def _entries(self, letter: str) -> Table:
        names, places = self._mechanics.coordinates, defaultdict[Cell, list[str]](list)
        for (i, j), entry in upper_triangle(self.matrix("KD".index(letter))).items():
            places[_cell(entry)].append(f"{letter}[{names[i]},{names[j]}]")
        return Table([f"Upper triangle of {letter}, without zeros", "Value"], list(beside(places)))


def _cell(entry: Expr | float) -> Cell:
    return entry if isinstance(entry, Expr) and entry.free_symbols else float(entry)
