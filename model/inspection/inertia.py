"""The inertia that a torque on one flange meets, with some constraints locked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from sympy import Add, Expr, S, factor

from halfshaft.model.errors import InputError, Place, suggest
from halfshaft.model.graph import Port
from halfshaft.model.inspection.locks import Locks, Span, along, hub, motions
from halfshaft.model.inspection.mechanics import Mechanics, Vector
from halfshaft.model.inspection.notation import Notation
from halfshaft.model.linear import weighted_sum

#: Other motions that may mix with the flange's. Each one nests the formula a level deeper.
MOST_COUPLED = 3
_MOST_PAIRED = 3  # inertias; with more, their pairs make the longer formula
_ROUNDING = 1e-20  # of the total: a share below this is the square of a rounding error


class Gear:
    """One gear's numbers and locks."""

    def __init__(self, notation: Notation, number: int) -> None:
        self.notation, self.number = notation, number
        self.numbers = Mechanics(notation.points.model, notation.numeric(number))
        self.locks = Locks(notation.points, number, self.numbers)

    def motions(self, rows: Sequence[Vector]) -> list[Vector]:
        return motions(rows, rows, len(self.numbers.coordinates))


@dataclass(frozen=True)
class Part:
    """One inertia's part in the total: its own, times the square of its speed."""

    component: str
    name: str
    own: float
    speed: float  # over the flange's

    @property
    def value(self) -> float:
        return self.own * self.speed**2


def flange_named(mechanics: Mechanics, name: str) -> Port:
    """A component's name stands for its first flange."""
    ports = {str(port): port for port in mechanics.model.graph.shaft_of}
    for component in mechanics.model.components.values():
        if component.flanges:
            ports.setdefault(component.name, Port(component.name, component.flanges[0].name))
    if name in ports:
        return ports[name]
    description = mechanics.model.description
    if {name, name.rpartition(".")[0]} & (description.parts.keys() - mechanics.model.components.keys()):
        raise InputError(Place("--inertia", key=name), "is part of the vehicle; add --vehicle")
    raise InputError(Place("--inertia", key=name), f"is no flange; {suggest(name, ports)}")


def usual_flange(mechanics: Mechanics) -> Port:
    """The first driven wheel's, or else the first free speed's."""
    model = mechanics.model
    wheels = sorted(model.wheels, key=lambda wheel: len(model.graph.shafts[hub(mechanics, wheel)]) == 1)
    return (
        flange_named(mechanics, wheels[0]) if wheels else model.kinematics.namesake(model.kinematics.free[0])
    )


def speeds_in(vectors: Sequence[Vector], basis: Sequence[Vector], size: int) -> NDArray[np.float64]:
    """The speed of each vector (a row) in each motion (a column)."""
    tables = [np.zeros((len(each), size)) for each in (vectors, basis)]
    for table, rows in zip(tables, (vectors, basis), strict=True):
        for row, vector in zip(table, rows, strict=True):
            row[list(vector)] = [float(weight) for weight in vector.values()]
    return tables[0] @ tables[1].T


class Reflection:
    """A torque on the flange starts the motion of least kinetic energy among those that give it unit speed.

    Twice that energy is the inertia seen, and each part's energy is its share.
    """

    def __init__(self, gear: Gear, port: Port, locked: Sequence[str]) -> None:
        self.gear, self.port, self.locked = gear, port, list(locked)
        numbers = gear.numbers
        self._shaft = numbers.model.graph.shaft_of[port]
        self._rows = gear.locks.rows(locked, numbers)
        if numbers.speed(self._shaft) in Span(self._rows):
            cause = f"cannot move in gear {gear.number}"
            cause += f" with {', '.join(locked)} locked; lock less" if locked else "; choose another flange"
            raise InputError(Place("--inertia", key=str(port)), cause)

    @cached_property
    def parts(self) -> list[Part]:
        """Those that move, in the order of the lumps."""
        numbers, basis = self.gear.numbers, self.gear.motions(self._rows)
        vectors = [numbers.speed(self._shaft), *(lump.speed for lump in numbers.lumps)]
        table = speeds_in(vectors, basis, len(numbers.coordinates))
        flange, lumps = table[0], table[1:]
        inertias = np.array([float(lump.inertia) for lump in numbers.lumps])
        response = np.linalg.solve(lumps.T * inertias @ lumps, flange)
        parts = [
            Part(share.component, share.name, float(share.inertia), float(share.factor) * float(speed))
            for lump, speed in zip(numbers.lumps, lumps @ response / (flange @ response), strict=True)
            for share in lump.shares
        ]
        total = sum(part.value for part in parts)
        return [part for part in parts if part.value > _ROUNDING * total]

    @property
    def value(self) -> float:
        return sum(part.value for part in self.parts)

    def terms(self, symbols: Mechanics) -> list[Expr] | None:
        """Of the formula: one for each inertia, then what the motions that stay free take away.

        None if too many of those mix with the flange's own.
        """
        numbers, size = self.gear.numbers, len(symbols.coordinates)
        rows = self.gear.locks.rows(self.locked, symbols)
        flange = symbols.speed(self._shaft)
        basis = zip(motions(rows, self._rows, size), self.gear.motions(self._rows), strict=True)
        driven = next(motion for motion, value in basis if along(numbers.speed(self._shaft), value) != 0)
        driven = weighted_sum([(1 / factor(along(flange, driven)), driven)])
        others = motions([*rows, flange], [*self._rows, numbers.speed(self._shaft)], size)

        def speeds(motion: Vector) -> list[Expr]:
            return [factor(along(lump.speed, motion)) for lump in symbols.lumps]

        coupled = _coupled(speeds(driven), [speeds(motion) for motion in others])
        if len(coupled) > 1 + MOST_COUPLED:
            return None
        inertias, own = [lump.inertia for lump in symbols.lumps], coupled[0]
        mixed = [k for k, speed in enumerate(coupled[-1]) if speed != 0]
        if len(coupled) == 2 and len(mixed) <= _MOST_PAIRED:
            rest = [_in_series([inertias[k] for k in mixed], *([each[k] for k in mixed] for each in coupled))]
            own = [S.Zero if k in mixed else speed for k, speed in enumerate(own)]
        else:
            rest = _relief(inertias, coupled)
        terms = [
            share.inertia * (share.factor * speed) ** 2
            for lump, speed in zip(symbols.lumps, own, strict=True)
            for share in lump.shares
        ]
        return [term for term in (*sorted(terms, key=lambda term: not term.is_Symbol), *rest) if term != 0]


def _in_series(inertias: list[Expr], first: list[Expr], second: list[Expr]) -> Expr:
    """What is seen of the inertias that one other motion moves. Lagrange's identity leaves nothing to subtract."""
    pairs = combinations(zip(inertias, first, second, strict=True), 2)
    above = Add(*(i * j * factor(a * d - b * c) ** 2 for (i, a, b), (j, c, d) in pairs))
    return above / Add(*(inertia * speed**2 for inertia, speed in zip(inertias, second, strict=True)))


def _relief(inertias: list[Expr], coupled: list[list[Expr]]) -> list[Expr]:
    """What each further motion takes from the first one's inertia: the steps of a Schur complement."""
    mass = [
        [Add(*(i * a * b for i, a, b in zip(inertias, left, right, strict=True))) for right in coupled]
        for left in coupled
    ]
    terms = []
    for last in range(len(coupled) - 1, 0, -1):
        terms.append(-(mass[0][last] ** 2) / mass[last][last])
        mass = [
            [mass[i][j] - mass[i][last] * mass[last][j] / mass[last][last] for j in range(last)]
            for i in range(last)
        ]
    return terms


def _coupled(first: list[Expr], others: list[list[Expr]]) -> list[list[Expr]]:
    """The first motion, and those that share a moving inertia with it, directly or through others."""
    found = [first]
    for motion in found:
        joins = [any(a != 0 and b != 0 for a, b in zip(motion, other, strict=True)) for other in others]
        found += [other for other, joined in zip(others, joins, strict=True) if joined]
        others = [other for other, joined in zip(others, joins, strict=True) if not joined]
    return found
