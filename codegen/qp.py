"""The arithmetic of the bounded QP: a sparse LDLᵀ of the free rows, and one Newton round.

With mobilities m = h / inertia, the matrix is A = J·diag(m)·Jᵀ + diag(compliance). A row at a bound gets a
zero for its pivot's inverse, which removes it from the factors without changing their pattern.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import casadi
from casadi import SX

from halfshaft.codegen.staging import UNBOUNDED, pairwise, pairwise_sum

# Added to the diagonal, relative to it, so that dependent rows share their load. It acts on a round's
# correction rather than on the torque, so the speed that it lets through is gone in the next round.
_REGULARISATION = 1e-10
# Keeps the pivot of a row that moves nothing, as in neutral, from being 0.
_LEAST_PIVOT = 1e-200


@dataclass(frozen=True)
class Row:
    terms: Mapping[int, SX]  # by shaft
    jacobian: Mapping[int, SX]  # by free speed
    compliance: SX
    bias: SX
    lower: SX
    upper: SX


@dataclass(frozen=True)
class Problem:
    speeds: Sequence[SX]  # where the applied torques alone would take the free speeds
    mobilities: Sequence[SX]
    shafts: Sequence[Mapping[int, SX]]
    rows: Sequence[Row]


def shaft_speeds(shafts: Sequence[Mapping[int, SX]], free: Sequence[SX]) -> list[SX]:
    """T·v, one shaft at a time."""
    speeds = list(free)
    for terms in shafts[len(free) :]:
        speeds.append(pairwise_sum(weight * speeds[shaft] for shaft, weight in terms.items()))
    return speeds


def reflect(shafts: Sequence[Mapping[int, SX]], torques: Sequence[SX], count: int) -> list[SX]:
    """Tᵀ·τ: the torques on all shafts, as felt by the `count` free speeds."""
    felt = list(torques)
    for shaft in reversed(range(count, len(shafts))):
        for other, weight in shafts[shaft].items():
            felt[other] = felt[other] + weight * felt[shaft]
    return felt[:count]


class Factorization:
    """The pattern of L, in an order that keeps it sparse."""

    def __init__(self, jacobians: Sequence[Mapping[int, object]]) -> None:
        coupled: dict[int, set[int]] = {row: set() for row in range(len(jacobians))}
        for first, second in combinations(coupled, 2):
            if jacobians[first].keys() & jacobians[second].keys():
                coupled[first].add(second)
                coupled[second].add(first)
        #: By pivot, in the order of elimination, the later rows that it touches.
        self.below: dict[int, list[int]] = {}
        while coupled:
            pivot = min(coupled, key=lambda row: (len(coupled[row]), len(jacobians[row]), row))
            neighbours = coupled.pop(pivot)
            self.below[pivot] = sorted(neighbours)
            for row in neighbours:
                coupled[row] |= neighbours
                coupled[row] -= {row, pivot}
        self.size = len(self.below) + sum(map(len, self.below.values()))

    def factor(self, problem: Problem, is_free: Sequence[SX]) -> list[SX]:
        """Each pivot's inverse, followed by its column of L."""
        rows = problem.rows
        weighted = [{i: entry * problem.mobilities[i] for i, entry in row.jacobian.items()} for row in rows]

        def entry(first: int, second: int) -> SX:
            short, long = sorted((first, second), key=lambda row: len(rows[row].jacobian))
            return pairwise_sum(
                w * rows[long].jacobian[i] for i, w in weighted[short].items() if i in weighted[long]
            )

        taken: dict[frozenset[int], SX] = {}
        factors = []
        for pivot, below in self.below.items():
            diagonal = entry(pivot, pivot) + rows[pivot].compliance
            margin = _REGULARISATION * diagonal + _LEAST_PIVOT
            remainder = diagonal - taken.pop(frozenset({pivot}), 0)
            # Rounding can take a dependent row's remainder below 0, where it never truly is.
            inverse = is_free[pivot] / (casadi.fmax(remainder, 0) + margin)
            column = [entry(row, pivot) - taken.pop(frozenset({row, pivot}), 0) for row in below]
            scaled = [value * inverse for value in column]
            for i, first in enumerate(below):
                for j, second in enumerate(below[: i + 1]):
                    key = frozenset({first, second})
                    taken[key] = taken.get(key, 0) + scaled[i] * column[j]
            factors += [inverse, *scaled]
        return factors

    def solve(self, factors: Sequence[SX], right: Sequence[SX]) -> list[SX]:
        """A⁻¹·right over the free rows, and 0 for the others."""
        stream = iter(factors)
        columns = {
            pivot: (next(stream), [(row, next(stream)) for row in below])
            for pivot, below in self.below.items()
        }
        result = list(right)
        for pivot, (_, column) in columns.items():
            for row, value in column:
                result[row] = result[row] - value * result[pivot]
        position = {row: index for index, row in enumerate(columns)}
        for pivot, (inverse, column) in reversed(columns.items()):
            result[pivot] = inverse * result[pivot]
            for row, value in sorted(column, key=lambda item: -position[item[0]]):  # the latest result last
                result[pivot] = result[pivot] - value * result[row]
        return result


@dataclass(frozen=True)
class Round:
    torques: list[SX]
    speeds: list[SX]
    errors: list[SX]  # each row's slip + bias + compliance · torque
    residual: SX


def newton_round(
    problem: Problem, factorization: Factorization, factors: Sequence[SX], start: Sequence[SX]
) -> Round:
    """Moves the free rows' torques from `start` to where their errors vanish. Repeating it refines them."""
    speeds = _speeds_under(problem, problem.speeds, start)
    excess = factorization.solve(factors, _errors(problem, speeds, start))
    torques = [torque - surplus for torque, surplus in zip(start, excess, strict=True)]
    speeds = _speeds_under(problem, speeds, excess, sign=-1)
    errors = _errors(problem, speeds, torques)
    violations = map(_violation, problem.rows, torques, errors)
    return Round(torques, speeds, errors, pairwise(casadi.fmax, violations))


def _speeds_under(problem: Problem, speeds: Sequence[SX], torques: Sequence[SX], sign: int = 1) -> list[SX]:
    on_shafts = [SX(0)] * len(problem.shafts)
    for row, torque in zip(problem.rows, torques, strict=True):
        for shaft, weight in row.terms.items():
            on_shafts[shaft] = on_shafts[shaft] + weight * torque
    felt = reflect(problem.shafts, on_shafts, len(speeds))
    return [
        v + sign * (mobility * torque)
        for v, mobility, torque in zip(speeds, problem.mobilities, felt, strict=True)
    ]


def _errors(problem: Problem, speeds: Sequence[SX], torques: Sequence[SX]) -> list[SX]:
    of_shaft = shaft_speeds(problem.shafts, speeds)
    return [
        pairwise_sum(weight * of_shaft[shaft] for shaft, weight in row.terms.items())
        + (row.bias + row.compliance * f)
        for row, f in zip(problem.rows, torques, strict=True)
    ]


def _violation(row: Row, torque: SX, error: SX) -> SX:
    """0 exactly when the torque is within its bounds and the error is 0 or pushes it against one."""
    if not (row.upper.is_constant() and float(row.upper) >= UNBOUNDED):
        error = casadi.fmax(error, torque - row.upper)
    if not (row.lower.is_constant() and float(row.lower) <= -UNBOUNDED):
        error = casadi.fmin(error, torque - row.lower)
    return casadi.fabs(error)
