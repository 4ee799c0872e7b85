"""The formula of a reflected inertia, in the shortest of a few forms.

Each inertia is given with its speeds: first in a motion that turns the flange at unit speed, then in each
motion that leaves the flange still. Those others mix in so as to make the kinetic energy least.
"""

from itertools import combinations
from typing import NamedTuple

from sympy import Add, Expr, Tuple

from halfshaft.model.inspection.analysis.formulas import factored

_MOST_NESTED = 3  # motions that the general form takes; each one nests it a level deeper
_MOST_PAIRED = 3  # inertias; with more, their pairs make the longer formula


class Moving(NamedTuple):
    inertias: list[Expr]
    speeds: list[Expr]

    @property
    def inertia(self) -> Expr:
        return Add(*self.inertias)


def least_inertia(parts: list[Moving]) -> list[Expr] | None:
    """The terms of the formula, or None if it would be too long to be of use."""
    motions = _coupled(parts)
    parts = [Moving(part.inertias, [part.speeds[motion] for motion in motions]) for part in parts]
    mixed = _merged([part for part in parts if any(speed != 0 for speed in part.speeds[1:])])
    plain = [part for part in parts if all(speed == 0 for speed in part.speeds[1:])]
    if len(motions) == 2 and len(mixed) <= _MOST_PAIRED:
        rest = [_paired(mixed)]
    elif (series := _in_series(mixed)) is not None:
        rest = [series]
    elif len(motions) <= 1 + _MOST_NESTED:
        plain, rest = parts, _relief(parts, len(motions))
    else:
        return None
    terms = [inertia * part.speeds[0] ** 2 for part in plain for inertia in part.inertias]
    return [term for term in (*sorted(terms, key=lambda term: not term.is_Symbol), *rest) if term != 0]


def _coupled(parts: list[Moving]) -> list[int]:
    """The first motion, and those that share a moving inertia with it, directly or through others."""
    found = [0]
    for motion in found:
        for part in (part for part in parts if part.speeds[motion] != 0):
            found += [other for other, speed in enumerate(part.speeds) if speed != 0 and other not in found]
    return found


def _merged(parts: list[Moving]) -> list[Moving]:
    """Those that turn in proportion become one, at the plainest of their speeds."""
    merged: dict[tuple[Expr, ...], Moving] = {}
    for part in sorted(parts, key=lambda part: len(Tuple(*part.speeds).free_symbols)):
        pivot = next(motion for motion, speed in enumerate(part.speeds) if speed != 0)
        shape = tuple(factored(speed / part.speeds[pivot]) for speed in part.speeds)
        first = merged.setdefault(shape, Moving([], part.speeds))
        ratio = factored(part.speeds[pivot] / first.speeds[pivot])
        first.inertias.extend(inertia * ratio**2 for inertia in part.inertias)
    return list(merged.values())


def _paired(parts: list[Moving]) -> Expr:
    """With one other motion, Lagrange's identity leaves nothing to subtract."""
    pairs = combinations(((part.inertia, *part.speeds) for part in parts), 2)
    above = Add(*(i * j * factored(a * d - b * c) ** 2 for (i, a, b), (j, c, d) in pairs))
    return above / Add(*(inertia * part.speeds[1] ** 2 for part in parts for inertia in part.inertias))


def _in_series(parts: list[Moving]) -> Expr | None:
    """If one inertia turns with all the others, as behind open differentials, their reciprocals add."""
    shared = [part for part in parts if sum(speed != 0 for speed in part.speeds) > 1]
    if len(shared) != 1 or len(parts) != len(shared[0].speeds):
        return None
    (common,) = shared
    give = 1 / common.inertia
    for part in (part for part in parts if part is not common):
        ((motion, speed),) = ((motion, speed) for motion, speed in enumerate(part.speeds) if speed != 0)
        give += (common.speeds[motion] / speed) ** 2 / part.inertia
    return common.speeds[0] ** 2 / give


def _relief(parts: list[Moving], count: int) -> list[Expr]:
    """What each further motion takes from the first one's inertia: the steps of a Schur complement."""
    mass = [
        [Add(*(part.inertia * part.speeds[i] * part.speeds[j] for part in parts)) for j in range(count)]
        for i in range(count)
    ]
    terms = []
    for last in range(count - 1, 0, -1):
        terms.append(-(mass[0][last] ** 2) / mass[last][last])
        mass = [
            [mass[i][j] - mass[i][last] * mass[last][j] / mass[last][last] for j in range(last)]
            for i in range(last)
        ]
    return terms
