"""The inertia that a torque on one flange meets, with some constraints locked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sympy import Expr

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.inspection.analysis.formulas import factored
from halfshaft.model.inspection.analysis.locks import Locks, Span, along, hub, motions
from halfshaft.model.inspection.analysis.mechanics import Mechanics, Vector
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.analysis.reduction import Moving, least_inertia
from halfshaft.model.language.graph import Port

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
    """A component's name stands for its first shaft."""
    ports = {str(port): port for port in mechanics.shaft_of}
    for component in mechanics.model.components.values():
        for port in (Port(component.name, flange.name) for flange in component.flanges):
            if port in mechanics.shaft_of:
                ports.setdefault(component.name, port)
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
    if not mechanics.free:
        raise InputError(Place(model.description.name), "It has no shaft, and so no inertia")
    return flange_named(mechanics, wheels[0]) if wheels else mechanics.free[0]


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

    def __init__(self, gear: Gear, port: Port, locked: Sequence[str], tied_up: Sequence[str] = ()) -> None:
        self.gear, self.port, self.locked, self.tied_up = gear, port, list(locked), tied_up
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
        """Of the formula; None if too much is left free for one."""
        numbers, size = self.gear.numbers, len(symbols.coordinates)
        rows = self.gear.locks.rows(self.locked, symbols)
        flange = symbols.speed(self._shaft)
        basis = zip(motions(rows, self._rows, size), self.gear.motions(self._rows), strict=True)
        driven = next(motion for motion, value in basis if along(numbers.speed(self._shaft), value) != 0)
        driven = weighted_sum([(1 / factored(along(flange, driven)), driven)])
        others = motions([*rows, flange], [*self._rows, numbers.speed(self._shaft)], size)

        return least_inertia(
            [
                Moving(
                    [share.reflected for share in lump.shares],
                    [factored(along(lump.speed, motion)) for motion in (driven, *others)],
                )
                for lump in symbols.lumps
            ]
        )
