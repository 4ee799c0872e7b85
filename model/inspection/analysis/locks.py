"""Which constraints are taken as locked, and the motions that they leave."""

from collections.abc import Collection, Iterable, Sequence

from sympy import Add, Expr, S

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.inspection.analysis.formulas import factored
from halfshaft.model.inspection.analysis.mechanics import Mechanics, Vector, WrittenRow
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.language.graph import Port


class Span:
    """The span of some vectors of exact numbers, kept in echelon form."""

    def __init__(self, vectors: Iterable[Vector] = ()) -> None:
        self._rows: dict[int, Vector] = {}
        for vector in vectors:
            self.add(vector)

    def __contains__(self, vector: Vector) -> bool:
        return not self._remainder(vector)

    def add(self, vector: Vector) -> None:
        if rest := self._remainder(vector):
            pivot = max(rest)
            self._rows[pivot] = {key: entry / rest[pivot] for key, entry in rest.items()}

    def extended(self, vector: Vector) -> "Span":
        wider = Span()
        wider._rows = dict(self._rows)
        wider.add(vector)
        return wider

    def _remainder(self, vector: Vector) -> Vector:
        for pivot, row in self._rows.items():
            if pivot in vector:
                vector = weighted_sum([(S.One, vector), (-vector[pivot], row)])
        return vector


class Locks:
    """The locks of one gear. Besides the constraints there is `wheels`: they all roll at one road speed."""

    def __init__(self, points: Points, gear: int, numbers: Mechanics) -> None:
        self._points, self._gear, self._numbers = points, gear, numbers
        names = [constraint.name for constraint in numbers.constraints]
        self._aliases = dict(zip(names, names, strict=True))
        for constraint in sorted(numbers.constraints, key=lambda each: (each.is_minor, each.yields)):
            self._aliases.setdefault(constraint.component, constraint.name)
        self.wheels = "wheels"
        while self.wheels in self._aliases:
            self.wheels += "_"
        if points.model.wheels:
            self._aliases[self.wheels] = self.wheels

    def named(self, names: Iterable[str]) -> list[str]:
        """A component's name stands for its main constraint."""
        for name in (names := list(names)):
            if name not in self._aliases:
                raise InputError(
                    Place("--lock", key=name), f"is no constraint; {suggest(name, self._aliases)}"
                )
        return list(dict.fromkeys(self._aliases[name] for name in names))

    def driving(self, moving: Vector, *, on_tires: bool = False, without: Collection[str] = ()) -> list[str]:
        """Straight ahead with nothing slipping: all that is closed in this gear, unless it stops `moving`.

        Without `on_tires` the body is left standing, and the wheels turn together.
        """
        components = self._points.model.components
        closed = [c for c in self._numbers.constraints if c.name not in without and self._is_closed(c)]
        roles = {c.name: components[c.component].role for c in closed}
        tires = [c.name for c in closed if roles[c.name] == "tire"]
        names = tires if on_tires and tires else [self.wheels] * bool(self._points.model.wheels[1:])
        # Where tires of two sizes wind the driveline up, it is a differential or a damper that gives way.
        inner = sorted(closed, key=lambda c: (roles[c.name] == "differential", c.yields))
        span, locked = Span(), list[str]()
        for name in [*names, *(c.name for c in inner if c.name not in tires)]:
            wider, rows = span, self.rows([name], self._numbers)
            for row in rows:
                wider = wider.extended(row)
            if moving not in wider and any(row not in span for row in rows):
                span, locked = wider, [*locked, name]
        return locked

    def holding(self) -> list[str]:
        """What ties a shaft to the housing or to an imposed speed: applied brakes and speed sources."""
        grounded = (c for c in self._numbers.constraints if len(c.row.terms) == 1 and not c.yields)
        return [c.name for c in grounded if c.row.supplies or self._is_closed(c)]

    def rows(self, names: Iterable[str], mechanics: Mechanics) -> list[Vector]:
        jacobians = {constraint.name: [constraint.jacobian] for constraint in mechanics.constraints}
        return [row for name in names for row in jacobians.get(name) or self._rolling(mechanics)]

    def _rolling(self, mechanics: Mechanics) -> list[Vector]:
        first, *others = (road_speed(self._points, mechanics, wheel) for wheel in self._points.model.wheels)
        return [weighted_sum([(S.One, other), (-S.One, first)]) for other in others]

    def _is_closed(self, constraint: WrittenRow) -> bool:
        row, kind = constraint.row, self._points.model.components[constraint.component].type
        if constraint.is_minor or row.supplies:
            return False
        if kind == "torqueConverter":
            return not constraint.yields
        # What depends on a speed reads NaN: a launch clutch is open at rest, but closes once under way.
        point = self._points(self._gear, any_speed=len(row.terms) > 1)
        return point.number(row.lower) != 0 or point.number(row.upper) != 0


def hub(mechanics: Mechanics, wheel: str) -> int:
    return mechanics.model.graph.shaft_of[Port(wheel, mechanics.model.components[wheel].flanges[0].name)]


def road_speed(points: Points, mechanics: Mechanics, wheel: str) -> Vector:
    """At which the wheel rolls. Wheels without tires count as being of one size."""
    radius = mechanics.form(points.road.radii.get(wheel, S.One))
    return weighted_sum([(radius, mechanics.speed(hub(mechanics, wheel)))])


def motions(rows: Sequence[Vector], numbers: Sequence[Vector], size: int) -> list[Vector]:
    """A basis of the motions that keep every row at 0. `numbers` are the rows' values, which choose the pivots.

    Short rows go first and fix their last speed, which keeps the formulas short and the wheels free.
    """
    basis: list[tuple[Vector, Vector]] = [({i: S.One}, {i: S.One}) for i in range(size)]
    for row, values in sorted(zip(rows, numbers, strict=True), key=lambda pair: len(pair[1])):
        slips = [(along(row, motion), along(values, value)) for motion, value in basis]
        pivot = max((i for i, (_, slip) in enumerate(slips) if slip != 0), default=None)
        if pivot is None:
            continue
        (used, used_value), (slip, slip_value) = basis.pop(pivot), slips.pop(pivot)
        for i, ((motion, value), (own, own_value)) in enumerate(zip(basis, slips, strict=True)):
            if own != 0 or own_value != 0:
                motion = weighted_sum([(S.One, motion), (-own / slip, used)])
                basis[i] = (
                    {key: entry for key in motion if (entry := factored(motion[key])) != 0},
                    weighted_sum([(S.One, value), (-own_value / slip_value, used_value)]),
                )
    return [motion for motion, _ in basis]


def along(weights: Vector, motion: Vector) -> Expr:
    """The speed that a weighted sum of the free speeds has in a motion."""
    return Add(*(weight * motion[i] for i, weight in weights.items() if i in motion))
