"""Which constraints are taken as locked, and the motions that they leave."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sympy import Add, Expr, S

from halfshaft.model.base.definitions import reached_from
from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.inspection.analysis.formulas import factored
from halfshaft.model.inspection.analysis.mechanics import Mechanics, Vector, WrittenRow
from halfshaft.model.inspection.analysis.notation import Form
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.language.graph import Port


class Span:
    """The span of some vectors. Each one that it takes in fixes one speed in terms of the others."""

    def __init__(self, vectors: Iterable[Vector] = (), tidy: Form = lambda entry: entry) -> None:
        self.fixed: dict[int, Vector] = {}
        self._tidy = tidy
        for vector in vectors:
            self.add(vector)

    def __contains__(self, vector: Vector) -> bool:
        return not self.remainder(vector)

    def add(self, vector: Vector, pivot: int | None = None) -> int | None:
        """Returns the speed that it fixes, by default its last; None if the others span it."""
        if not (rest := self.remainder(vector)):
            return None
        pivot = max(rest) if pivot is None else pivot
        self.fixed[pivot] = {
            key: self._tidy(-entry / rest[pivot]) for key, entry in rest.items() if key != pivot
        }
        return pivot

    def copy(self) -> "Span":
        other = Span(tidy=self._tidy)
        other.fixed = dict(self.fixed)
        return other

    def remainder(self, vector: Vector) -> Vector:
        """In the speeds that are not fixed. What is worked out on the way is kept, so a chain costs little."""
        waiting = [key for key in vector if key in self.fixed]
        while waiting:
            inner = [key for key in self.fixed[waiting[-1]] if key in self.fixed]
            if stale := [key for key in inner if not self.fixed.keys().isdisjoint(self.fixed[key])]:
                waiting += stale
            elif inner:
                self.fixed[waiting[-1]] = self._substituted(self.fixed[waiting[-1]])
            else:
                waiting.pop()
        return self._substituted(vector)

    def _substituted(self, vector: Vector) -> Vector:
        total = weighted_sum((weight, self.fixed.get(key, {key: S.One})) for key, weight in vector.items())
        return {key: tidied for key, entry in total.items() if (tidied := self._tidy(entry)) != 0}


class Driving(NamedTuple):
    locked: list[str]
    #: The clutches and brakes that are closed too, but would stop the motion.
    tied_up: list[str]


def tie_up_remark(names: Sequence[str]) -> str:
    return f"Closed too, but taken as open, since with the others it would tie the drivetrain up: {', '.join(names)}"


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

    def driving(self, moving: Vector, *, on_tires: bool = False, without: Collection[str] = ()) -> Driving:
        """Straight ahead with nothing slipping: all that is closed in this gear, unless it stops `moving`.

        Without `on_tires` the body is left standing, and the wheels turn together.
        """
        components = self._points.model.components
        closed = [c for c in self._numbers.constraints if c.name not in without and self.is_closed(c)]
        roles = {c.name: components[c.component].role for c in closed}
        tires = [c.name for c in closed if roles[c.name] == "tire"]
        names = tires if on_tires and tires else [self.wheels] * bool(self._points.model.wheels[1:])
        # Where tires of two sizes wind the driveline up, it is a differential or a damper that gives way.
        inner = sorted(closed, key=lambda c: (roles[c.name] == "differential", c.yields))
        span, locked, tied_up = Span(), list[str](), list[str]()
        for name in [*names, *(c.name for c in inner if c.name not in tires)]:
            wider = span.copy()
            for row in self.rows([name], self._numbers):
                wider.add(row)
            if len(wider.fixed) == len(span.fixed):
                continue
            if moving not in wider:
                span = wider
                locked.append(name)
            elif self._is_shift_element(name) and moving not in Span(self.rows([name], self._numbers)):
                tied_up.append(name)
        self._refuse_a_held_tie_up(locked, tied_up)
        return Driving(locked, tied_up)

    def _is_shift_element(self, name: str) -> bool:
        """A clutch or a brake that a command works, unlike a wheel's brake or a differential's lock."""
        row = self._numbers.named.get(name)
        return row is not None and "command" in self._points.model.statements[row.component].signals

    def _refuse_a_held_tie_up(self, locked: Sequence[str], tied_up: Sequence[str]) -> None:
        points, named = self._points, self._numbers.named
        closed = [named[name] for name in filter(self._is_shift_element, [*locked, *tied_up])]
        bounds = [each.row.upper for each in closed]
        if tied_up and closed[1:] and reached_from(bounds, points.definitions) & points.settings.keys():
            listed = ", ".join(each.component for each in closed)
            cause = (
                f"With {listed} closed at once, the drivetrain is tied up and cannot turn; open one of them"
            )
            raise InputError(Place("--input"), cause)

    def holding(self) -> list[str]:
        """What ties a shaft to the housing or to an imposed speed: applied brakes and speed sources."""
        grounded = (c for c in self._numbers.constraints if self._is_to_the_housing(c) and not c.yields)
        return [c.name for c in grounded if c.row.supplies or self.is_closed(c)]

    def _is_to_the_housing(self, constraint: WrittenRow) -> bool:
        return sum(not self._points.model.graph.is_housing(port) for port in constraint.row.terms) == 1

    def rows(self, names: Iterable[str], mechanics: Mechanics) -> list[Vector]:
        named = mechanics.named
        return [
            row for n in names for row in ([named[n].jacobian] if n in named else self._rolling(mechanics))
        ]

    def _rolling(self, mechanics: Mechanics) -> list[Vector]:
        first, *others = (road_speed(self._points, mechanics, wheel) for wheel in self._points.model.wheels)
        return [weighted_sum([(S.One, other), (-S.One, first)]) for other in others]

    def is_closed(self, constraint: WrittenRow) -> bool:
        """What depends on a speed reads NaN: a launch clutch is open at rest, but closes once under way."""
        row, point = (
            constraint.row,
            self._points(self._gear, any_speed=not self._is_to_the_housing(constraint)),
        )
        if constraint.is_minor or row.supplies or self.is_fluid(constraint):
            return False
        if rows := self._rows_naming(
            constraint.component, "freewheel"
        ):  # its bounds are the same in every gear
            return self._gear in rows
        points = (
            [point, point.next]
            if self._points.model.components[constraint.component].plays("clutch")
            else [point]
        )
        return any(each.number(bound) != 0 for each in points for bound in (row.lower, row.upper))

    def _rows_naming(self, name: str, role: str) -> list[int]:
        """The gears for which a clutch table names that component, if it has that role."""
        model = self._points.model
        tables = (model.statements[box.name].facts.get("table", {}) for box in self._points.boxes)
        rows = (int(gear) for table in tables for gear, closed in table.items() if name in closed)
        return list(rows) if model.components[name].plays(role) else []

    def is_fluid(self, constraint: WrittenRow) -> bool:
        """A converter's, which always slips."""
        return constraint.yields and self._points.model.components[constraint.component].plays("converter")

    def lockups(self) -> list[str]:
        """The converters' clutches, whether or not they may close in this gear."""
        fluids = {c.component for c in self._numbers.constraints if self.is_fluid(c)}
        return [c.name for c in self._numbers.constraints if c.component in fluids and not c.yields]


def hub(mechanics: Mechanics, wheel: str) -> int:
    return mechanics.model.graph.shaft_of[Port(wheel, mechanics.model.components[wheel].flanges[0].name)]


def road_speed(points: Points, mechanics: Mechanics, wheel: str) -> Vector:
    """At which the wheel rolls. Wheels without tires count as being of one size."""
    radius = mechanics.form(points.road.radii.get(wheel, S.One))
    return weighted_sum([(radius, mechanics.speed(hub(mechanics, wheel)))])


def motions(
    rows: Sequence[Vector], numbers: Sequence[Vector], size: int, tidy: Form = factored
) -> list[Vector]:
    """A basis of the motions that keep every row at 0. `numbers` are the rows' values, which choose the pivots.

    Short rows go first and fix their last speed, which keeps the formulas short and the wheels free.
    """
    values = Span()
    formulas = values if rows is numbers else Span(tidy=tidy)
    for row, value in sorted(zip(rows, numbers, strict=True), key=lambda pair: len(pair[1])):
        if (pivot := values.add(value)) is not None and formulas is not values:
            formulas.add(row, pivot)
    basis: dict[int, dict[int, Expr]] = {i: {i: S.One} for i in range(size) if i not in formulas.fixed}
    for fixed in reversed(list(formulas.fixed)):
        for free, weight in formulas.remainder({fixed: S.One}).items():
            basis[free][fixed] = weight
    return list(basis.values())


def along(weights: Vector, motion: Vector) -> Expr:
    """The speed that a weighted sum of the free speeds has in a motion."""
    return Add(*(weight * motion[i] for i, weight in weights.items() if i in motion))
