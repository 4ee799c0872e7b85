"""The derivation's T, M and J, written in one form: in symbols, or in a gear's numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from sympy import Add, Expr, ImmutableMatrix, ImmutableSparseMatrix, S

from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.notation import Form
from halfshaft.model.language.primitives import Row

#: Weights on the free speeds, by position; those that are 0 are left out.
Vector = Mapping[int, Expr]
#: Of a matrix, by row and column; those that are 0 may be left out.
Entries = dict[tuple[int, int], Expr]

_MINOR_ROWS = ("backstop", "park", "loss", "dry")


@dataclass(frozen=True)
class Share:
    """One inertia, which turns at `factor` times its lump's speed."""

    component: str
    name: str  # the component's, with more if it has several
    inertia: Expr
    factor: Expr

    @cached_property
    def reflected(self) -> Expr:
        return self.inertia * self.factor**2


@dataclass(frozen=True)
class Lump:
    """All that turns in proportion to one shaft."""

    shaft: str
    speed: Vector
    shares: list[Share]

    @cached_property
    def inertia(self) -> Expr:
        return Add(*(share.reflected for share in self.shares))


@dataclass(frozen=True)
class WrittenRow:
    """A component's row, with its line of J written in one form."""

    name: str
    component: str
    jacobian: Vector
    row: Row

    @property
    def is_minor(self) -> bool:
        return self.name.removeprefix(f"{self.component}.") in _MINOR_ROWS

    @property
    def yields(self) -> bool:
        return bool(self.row.compliance != 0)


class Mechanics:
    """Of the shafts alone, unless `circuits`: the solver takes voltages and temperatures for speeds too."""

    def __init__(self, model: Model, form: Form, *, circuits: bool = False) -> None:
        self.model, self.form = model, form
        self._counts = (lambda port: True) if circuits else model.graph.is_mechanical
        free = {
            i: port
            for i, port in enumerate(map(model.kinematics.namesake, model.kinematics.free))
            if self._counts(port)
        }
        self._positions = {i: position for position, i in enumerate(free)}
        #: The flanges whose speeds are free,
        self.free = list(free.values())
        #: and all that count, with their shafts.
        self.shaft_of = {port: shaft for port, shaft in model.graph.shaft_of.items() if self._counts(port)}
        count = Counter(port.component for port in self.free)
        #: A free speed goes by its component's name, or its flange's if the component has several.
        self.coordinates = [port.component if count[port.component] == 1 else str(port) for port in self.free]

    def speed(self, shaft: int) -> Vector:
        return self._by_free_speeds(self.model.kinematics.transform[shaft])

    @cached_property
    def lumps(self) -> list[Lump]:
        """M is the sum, over these, of inertia · speedᵀ speed."""
        kinematics, lumps = self.model.kinematics, dict[int | str, Lump]()
        for component, statement in self.model.statements.items():
            riders = [(str(each.port), each.value, {each.port: S.One}) for each in statement.inertias]
            riders += [
                (row.name, row.inertia, dict(row.terms)) for row in statement.rows if row.inertia is not None
            ]
            for name, inertia, terms in riders:
                shafts = self._written(kinematics.by_shaft(terms))
                if self.form(inertia) == 0 or not shafts or not all(map(self._counts, terms)):
                    continue
                label = name if riders[1:] else component
                if len(shafts) == 1:
                    ((shaft, weight),) = shafts.items()
                    root, factor = kinematics.root(shaft)
                    if root not in lumps:
                        lumps[root] = Lump(str(kinematics.namesake(root)), self.speed(root), [])
                    lumps[root].shares.append(
                        Share(component, label, self.form(inertia), weight * self.form(factor))
                    )
                else:
                    speed = weighted_sum((weight, self.speed(shaft)) for shaft, weight in shafts.items())
                    lumps[name] = Lump(name, speed, [Share(component, label, self.form(inertia), S.One)])
        return sorted(lumps.values(), key=lambda lump: (len(lump.speed), min(lump.speed, default=0)))

    @cached_property
    def mass_matrix(self) -> ImmutableMatrix:
        return self.assemble([lump.inertia for lump in self.lumps])

    def assemble(self, inertias: list[Expr]) -> ImmutableMatrix:
        """The mass matrix, with these standing for the lumps' inertias."""
        return self.quadratic(zip(inertias, (lump.speed for lump in self.lumps), strict=True))

    def quadratic(self, parts: Iterable[tuple[Expr, Vector]]) -> ImmutableMatrix:
        """Σ coefficient · vectorᵀ vector, as a mass, stiffness or damping matrix is."""
        addends: dict[tuple[int, int], list[Expr]] = defaultdict(list)
        for coefficient, vector in parts:
            for (i, left), (j, right) in product(vector.items(), repeat=2):
                addends[i, j].append(left * right * coefficient)
        return self._sparse(len(self.coordinates), {place: Add(*each) for place, each in addends.items()})

    @cached_property
    def constraints(self) -> list[WrittenRow]:
        """In the description's order, but with backstops, parking pawls and losses last."""
        constraints = [
            WrittenRow(
                row.name, component, self._by_free_speeds(self.model.kinematics.jacobian(row.terms)), row
            )
            for component, statement in self.model.statements.items()
            for row in statement.rows
            if row.inertia is None and all(map(self._counts, row.terms))
        ]
        return sorted(constraints, key=lambda constraint: constraint.is_minor)

    @cached_property
    def named(self) -> dict[str, WrittenRow]:
        return {constraint.name: constraint for constraint in self.constraints}

    @cached_property
    def jacobian(self) -> ImmutableMatrix:
        return self.matrix([constraint.jacobian for constraint in self.constraints])

    def matrix(self, rows: list[Vector]) -> ImmutableMatrix:
        return self._sparse(len(rows), {(i, j): w for i, row in enumerate(rows) for j, w in row.items()})

    def _sparse(self, rows: int, entries: Entries) -> ImmutableMatrix:
        return ImmutableMatrix(ImmutableSparseMatrix(rows, len(self.coordinates), entries))

    def _by_free_speeds(self, vector: Vector) -> Vector:
        return self._written({self._positions[i]: w for i, w in vector.items() if i in self._positions})

    def _written(self, vector: Vector) -> Vector:
        entries = {key: self.form(vector[key]) for key in sorted(vector)}
        return {key: entry for key, entry in entries.items() if entry != 0}


def upper_triangle(matrix: ImmutableMatrix) -> Entries:
    return {(i, j): entry for (i, j), entry in sorted(matrix.todok().items()) if i <= j}
