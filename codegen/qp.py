"""The arithmetic of the bounded QP: the factors of the free rows, and the rounds that use them.

With mobilities m = h / inertia, the matrix is A = J·diag(m)·Jᵀ + diag(compliance). It is never formed. Its
LDLᵀ is held as each row's effect on a few shafts, so a tree costs the same for each row however large it is.
A row at a bound gets a zero for its pivot's inverse, which removes it without changing the pattern.
docs/solver.md derives all this.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import casadi
from casadi import SX

from halfshaft.codegen.ordering import order
from halfshaft.codegen.staging import UNBOUNDED, pairwise, pairwise_sum

# Added to the diagonal, relative to it, so that dependent rows share their load. It acts on a round's
# correction rather than on the torque, so the speed that it lets through is gone in the next round.
_REGULARISATION = 1e-10
# Keeps the pivot of a row that moves nothing, as in neutral, from being 0.
_LEAST_PIVOT = 1e-200
# While some free rows are dependent, each starts a little below its last torque. That lets a torque that is
# only locked in, or is only summed rounding, fade, while the correction that a round must find stays small.
_FADING = 63 / 64
# A row is dependent if the regularisation makes up more than this share of its pivot.
_DEPENDENT = 1e-3
# N·m. Adding this and taking it away again rounds off what is under 1e-20, which keeps subnormal numbers out.
_ROUNDING_TORQUE = 1e-4
# A row that pushes no more shafts does so in two parts: more operations, but none waits for the row's torque.
_FEW_SHAFTS = 2

Terms = Mapping[int, SX]  # weights by shaft


@dataclass(frozen=True)
class Row:
    terms: Terms
    compliance: SX
    error: SX  # slip + bias, at the start of the substep
    lower: SX
    upper: SX
    side: SX  # −1 at the lower bound, 1 at the upper, 0 if free

    @property
    def has_lower(self) -> bool:
        return not (self.lower.is_constant() and float(self.lower) <= -UNBOUNDED)

    @property
    def has_upper(self) -> bool:
        return not (self.upper.is_constant() and float(self.upper) >= UNBOUNDED)


@dataclass(frozen=True)
class Problem:
    """Its unknowns are the speeds gained in the substep, whose rounding is far below that of the speeds."""

    gains: Sequence[SX]  # what the applied torques alone would add to the free speeds
    mobilities: Sequence[SX]
    sums: Mapping[int, Terms]  # the shafts that are not free, each over earlier ones
    rows: Sequence[Row]


@dataclass(frozen=True)
class Round:
    torques: list[SX]
    gains: list[SX]


@dataclass(frozen=True)
class _Pivot:
    inverse: SX
    inertness: SX  # the regularisation's share of the pivot
    pushes: Terms  # the speed that each live shaft gains by the row's torque
    yields: Terms  # the torque that the row gives up for one on each live shaft


class Factors:
    """`keep` is given each number that the factoring works out, and says how the rounds read it."""

    def __init__(self, problem: Problem, keep: Callable[[SX], SX]) -> None:
        self._problem, self._keep = problem, keep
        self._visits = order(len(problem.gains), problem.sums, [row.terms for row in problem.rows])
        self._pivots: dict[int, _Pivot] = {}
        # What a torque on one live shaft adds to another's speed, with the free rows so far in force.
        self._mobility = {(shaft, shaft): mobility for shaft, mobility in enumerate(problem.mobilities)}
        # The same with no row in force: the scale of a shaft's entries, and so of their rounding.
        self._scale = dict(enumerate(problem.mobilities))
        for visit in self._visits:
            (self._take_row if visit.move.is_row else self._bring_in)(visit.move.index, visit.live)
        inertness = [self._pivots[index].inertness for index in range(len(problem.rows))]
        fading = casadi.if_else(pairwise_sum(inertness) > _DEPENDENT, _FADING, 1)
        # The share of its last torque that each row keeps.
        self._memories = [keep(fading * share) for share in inertness]

    def first_round(self, last: Sequence[SX]) -> Round:
        """With the held rows at their bounds, and the free ones starting from about their `last` torques."""
        problem = self._problem
        starts = [
            _held_torque(row) + memory * _rounded(torque)
            for row, memory, torque in zip(problem.rows, self._memories, last, strict=True)
        ]
        torques, felt = self._sweep(problem.gains, [row.error for row in problem.rows], starts)
        return Round(torques, _pushed(problem, problem.gains, felt))

    def next_round(self, trial: Sequence[SX]) -> Round:
        """Moves the free rows' torques from `trial` to where their errors vanish. Repeating it refines them."""
        problem = self._problem
        on_shafts: dict[int, SX] = defaultdict(lambda: SX(0))
        for row, torque in zip(problem.rows, trial, strict=True):
            _spread(on_shafts, row.terms, torque)
        gains = _pushed(problem, problem.gains, reflect(problem.sums, on_shafts))
        changes, felt = self._sweep(
            [SX(0)] * len(gains), row_errors(problem, gains, trial), [SX(0)] * len(trial)
        )
        torques = [torque + change for torque, change in zip(trial, changes, strict=True)]
        return Round(torques, _pushed(problem, gains, felt))

    def _response(self, terms: Terms, live: Sequence[int]) -> tuple[dict[int, SX], SX, SX]:
        """To a torque along `terms`: the live shafts' gains, its own, and the scale of that."""
        gains = {
            shaft: pairwise_sum(w * self._mobility.get(_pair(shaft, other), 0) for other, w in terms.items())
            for shaft in (*terms, *live)
        }
        scale = pairwise_sum(weight * weight * self._scale[shaft] for shaft, weight in terms.items())
        return (
            {shaft: gains[shaft] for shaft in live if not gains[shaft].is_zero()},
            _dot(terms, gains),
            scale,
        )

    def _bring_in(self, shaft: int, live: Sequence[int]) -> None:
        gains, own, self._scale[shaft] = self._response(self._problem.sums[shaft], live)
        self._mobility |= {_pair(shaft, other): gain for other, gain in (gains | {shaft: own}).items()}

    def _take_row(self, index: int, live: Sequence[int]) -> None:
        row, keep = self._problem.rows[index], self._keep
        pushes, own, scale = self._response(row.terms, live)
        margin = _REGULARISATION * (scale + row.compliance) + _LEAST_PIVOT
        is_free = 1 - row.side * row.side if row.has_lower or row.has_upper else 1
        # Rounding can take a dependent row's own gain below 0, where it never truly is.
        inverse = is_free / (casadi.fmax(own, 0) + (row.compliance + margin))
        yields = {shaft: push * inverse for shaft, push in pushes.items()}
        for first, second in combinations_with_replacement(pushes, 2):
            pair = _pair(first, second)
            self._mobility[pair] = self._mobility.get(pair, 0) - yields[first] * pushes[second]
        self._pivots[index] = _Pivot(
            keep(inverse),
            margin * inverse,
            {shaft: keep(value) for shaft, value in pushes.items()},
            {shaft: keep(value) for shaft, value in yields.items()},
        )

    def _sweep(
        self, gains: Sequence[SX], errors: Sequence[SX], starts: Sequence[SX]
    ) -> tuple[list[SX], Mapping[int, SX]]:
        """The rows' torques, and their sums on the shafts.

        Forwards, each row takes the torque that it would need if it were the last. Backwards, it gives way
        to the later ones.
        """
        rows, sums = self._problem.rows, self._problem.sums
        gained, torques = dict(enumerate(gains)), list(starts)
        for move in (visit.move for visit in self._visits):
            if not move.is_row:
                gained[move.index] = _dot(sums[move.index], gained)
                continue
            pivot, error = self._pivots[move.index], errors[move.index] + _dot(rows[move.index].terms, gained)
            torques[move.index] = starts[move.index] - pivot.inverse * error
            if len(pivot.pushes) <= _FEW_SHAFTS:
                _spread(gained, pivot.pushes, starts[move.index])
                _spread(gained, pivot.yields, -error)
            else:
                _spread(gained, pivot.pushes, torques[move.index])

        felt: dict[int, SX] = defaultdict(lambda: SX(0))
        for move in (visit.move for visit in reversed(self._visits)):
            if move.is_row:
                torques[move.index] = torques[move.index] - _dot(self._pivots[move.index].yields, felt)
                _spread(felt, rows[move.index].terms, torques[move.index])
            else:
                _spread(felt, sums[move.index], felt[move.index])
        return torques, felt


def _dot(terms: Terms, values: Mapping[int, SX]) -> SX:
    return pairwise_sum(weight * values[shaft] for shaft, weight in terms.items())


def reflect(sums: Mapping[int, Terms], torques: Mapping[int, SX]) -> Mapping[int, SX]:
    """Tᵀ·τ: each shaft's own torque, and what it feels of those on the sums that it is part of."""
    felt = defaultdict(lambda: SX(0), torques)
    for shaft in reversed(list(sums)):
        _spread(felt, sums[shaft], felt[shaft])
    return felt


def _pair(first: int, second: int) -> tuple[int, int]:
    return min(first, second), max(first, second)


def _spread(totals: dict[int, SX], terms: Terms, amount: SX) -> None:
    for shaft, weight in terms.items():
        totals[shaft] = totals[shaft] + weight * amount


def _pushed(problem: Problem, gains: Sequence[SX], felt: Mapping[int, SX]) -> list[SX]:
    return [gain + problem.mobilities[shaft] * felt[shaft] for shaft, gain in enumerate(gains)]


def _rounded(torque: SX) -> SX:
    return (torque + _ROUNDING_TORQUE) + -_ROUNDING_TORQUE  # CasADi would cancel a subtraction


def _held_torque(row: Row) -> SX:
    """The bound that a row rests on, and 0 if it is free."""
    if row.has_upper and casadi.is_equal(row.lower, -row.upper, 1):
        return row.side * row.upper
    at_upper = casadi.fmax(row.side, 0) * row.upper if row.has_upper else SX(0)
    return at_upper - casadi.fmin(row.side, 0) * row.lower if row.has_lower else at_upper


def row_errors(problem: Problem, gains: Sequence[SX], torques: Sequence[SX]) -> list[SX]:
    """Each row's slip + bias + compliance · torque, after the substep."""
    gained = dict(enumerate(gains))
    for shaft, terms in problem.sums.items():
        gained[shaft] = _dot(terms, gained)
    return [
        _dot(row.terms, gained) + (row.error + row.compliance * torque)
        for row, torque in zip(problem.rows, torques, strict=True)
    ]


def residual(problem: Problem, torques: Sequence[SX], errors: Sequence[SX]) -> SX:
    return pairwise(casadi.fmax, map(_violation, problem.rows, torques, errors))


def _violation(row: Row, torque: SX, error: SX) -> SX:
    """0 exactly when the torque is within its bounds and the error is 0 or pushes it against one."""
    if row.has_upper:
        error = casadi.fmax(error, torque - row.upper)
    if row.has_lower:
        error = casadi.fmin(error, torque - row.lower)
    return casadi.fabs(error)
