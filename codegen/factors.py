"""The factors of the bounded QP's free rows, and the rounds that use them.

With mobilities m = h / inertia, the matrix is A = J·diag(m)·Jᵀ + diag(compliance). It is never formed. Its
LDLᵀ is held as each row's effect on a few shafts, so a tree costs the same for each row however large it is.
A row at a bound gets a zero for its pivot's inverse, which removes it without changing the pattern.
docs/solver.md derives all this.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

from casadi import SX

from halfshaft.codegen.qp import BoundedTorque, Problem, Terms, dot, reflect, row_errors, spread
from halfshaft.codegen.scalars import fmax, fmin, if_else, times
from halfshaft.codegen.staging import pairwise_sum
from halfshaft.codegen.summing import Sums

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
# So does any row for a shaft that is read within this many moves.
_SOON = 1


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
    """`keep` is given each number that the factoring works out, and says how the rounds read it.

    `keep_late` does the same for the late rows.
    """

    def __init__(self, problem: Problem, keep: Callable[[SX], SX], keep_late: Callable[[SX], SX]) -> None:
        self._problem, self._keep = problem, keep
        self._visits = problem.visits
        self._pivots: dict[int, _Pivot] = {}
        # What a torque on one live shaft adds to another's speed, with the free rows so far in force.
        self._mobility = {(shaft, shaft): mobility for shaft, mobility in enumerate(problem.mobilities)}
        # The same with no row in force: the scale of a shaft's entries, and so of their rounding.
        self._scale = dict(enumerate(problem.mobilities))
        early = len(self._visits) - len(problem.late)
        for visit in self._visits[:early]:
            (self._take_row if visit.move.is_row else self._bring_in)(visit.move.index, visit.live)
        shares = {index: self._pivots[index].inertness for index in sorted(self._pivots)}
        inertness = pairwise_sum(shares.values())
        # `_memories` is the share of its last torque that each row keeps.
        if not problem.late:
            fading = _fading(inertness)
            self._memories = [keep(fading * share) for share in shares.values()]
            return
        read = {shaft for visit in self._visits[early:] for shaft in visit.move.reads}
        self._mobility = {
            pair: keep(value) for pair, value in self._mobility.items() if read.issuperset(pair)
        }
        self._scale = {shaft: keep(self._scale[shaft]) for shaft in sorted(read)}
        shares = {index: keep(share) for index, share in shares.items()}
        inertness, self._keep = keep(inertness), keep_late
        for visit in self._visits[early:]:
            self._take_row(visit.move.index, visit.live)
            inertness += self._pivots[visit.move.index].inertness
            shares[visit.move.index] = keep_late(self._pivots[visit.move.index].inertness)
        fading = keep_late(_fading(inertness))
        self._memories = [fading * shares[index] for index in sorted(shares)]

    def first_round(self, last: Sequence[SX], held: Collection[int] = ()) -> Round:
        """With the held rows at their bounds, and the free ones starting from about their `last` torques.

        Rows that are known to be `held` cost almost nothing.
        """
        problem = self._problem
        starts = [
            _held_torque(row) + (0 if index in held else self._memories[index] * _rounded(last[index]))
            for index, row in enumerate(problem.rows)
        ]
        torques, felt = self._sweep(problem.gains, [row.error for row in problem.rows], starts, held)
        return Round(torques, _pushed(problem, problem.gains, felt))

    def next_round(self, trial: Sequence[SX]) -> Round:
        """Moves the free rows' torques from `trial` to where their errors vanish. Repeating it refines them."""
        problem = self._problem
        on_shafts: dict[int, SX] = defaultdict(lambda: SX(0))
        for row, torque in zip(problem.rows, trial, strict=True):
            spread(on_shafts, row.terms, torque)
        gains = _pushed(problem, problem.gains, reflect(problem.sums, on_shafts))
        changes, felt = self._sweep(
            [SX(0)] * len(gains), row_errors(problem, gains, trial), [SX(0)] * len(trial)
        )
        torques = [torque + change for torque, change in zip(trial, changes, strict=True)]
        return Round(torques, _pushed(problem, gains, felt))

    def _response(self, terms: Terms, live: Sequence[int]) -> tuple[dict[int, SX], SX, SX]:
        """To a torque along `terms`: the live shafts' gains, its own, and the scale of that."""
        gains = {
            shaft: pairwise_sum(
                times(w, self._mobility.get(_pair(shaft, other), 0)) for other, w in terms.items()
            )
            for shaft in (*terms, *live)
        }
        scale = pairwise_sum(weight * weight * self._scale[shaft] for shaft, weight in terms.items())
        return (
            {shaft: gains[shaft] for shaft in live if not gains[shaft].is_zero()},
            dot(terms, gains),
            scale,
        )

    def _bring_in(self, shaft: int, live: Sequence[int]) -> None:
        gains, own, self._scale[shaft] = self._response(self._problem.sums[shaft], live)
        self._mobility |= {_pair(shaft, other): gain for other, gain in (gains | {shaft: own}).items()}

    def _take_row(self, index: int, live: Sequence[int]) -> None:
        row, keep = self._problem.rows[index], self._keep
        pushes, own, scale = self._response(row.terms, live)
        margin = self._problem.regularisation * scale + _LEAST_PIVOT
        is_free = 1 - row.side * row.side if row.has_lower or row.has_upper else 1
        # Rounding can take a dependent row's own gain below 0, where it never truly is.
        inverse = is_free / (fmax(own, 0) + (row.compliance + margin))
        yields = {shaft: times(push, inverse) for shaft, push in pushes.items()}
        for first, second in combinations_with_replacement(pushes, 2):
            pair = _pair(first, second)
            self._mobility[pair] = self._mobility.get(pair, 0) - times(yields[first], pushes[second])
        self._pivots[index] = _Pivot(
            keep(inverse),
            margin * inverse,
            {shaft: keep(value) for shaft, value in pushes.items()},
            {shaft: keep(value) for shaft, value in yields.items()},
        )

    def _sweep(
        self, gains: Sequence[SX], errors: Sequence[SX], starts: Sequence[SX], held: Collection[int] = ()
    ) -> tuple[list[SX], Mapping[int, SX]]:
        """The rows' torques, and their sums on the shafts.

        Forwards, each row takes the torque that it would need if it were the last. Backwards, it gives way
        to the later ones.
        """
        rows, sums = self._problem.rows, self._problem.sums
        gained = Sums(dict(enumerate(gains)))
        alone: dict[int, list[SX]] = {}  # the terms of each row's torque, if it were the last
        for position, visit in enumerate(self._visits):
            index, spent = visit.move.index, set(visit.move.reads) - set(visit.live)
            if not visit.move.is_row:
                gained.add(index, gained.weighted(sums[index], spent))
                continue
            pivot = self._pivots[index]
            if index in held:
                gained.spread(pivot.pushes, starts[index])
                continue
            error = gained.total([errors[index], *gained.weighted(rows[index].terms, spent)])
            alone[index] = [starts[index], -(pivot.inverse * error)]
            urgent = {shaft for later in self._visits[position + 1 :][:_SOON] for shaft in later.move.reads}
            for shaft, push in pivot.pushes.items():
                if len(pivot.pushes) <= _FEW_SHAFTS or shaft in urgent:
                    gained.add(shaft, [times(push, starts[index]), -times(pivot.yields[shaft], error)])
                else:
                    alone[index] = [gained.total(alone[index])]
                    gained.add(shaft, [times(push, alone[index][0])])

        felt, torques = Sums({}), list(starts)
        for move in (visit.move for visit in reversed(self._visits)):
            if move.is_row:
                if move.index not in held:
                    given_up = felt.weighted(self._pivots[move.index].yields)
                    torques[move.index] = felt.total([*alone[move.index], *(-each for each in given_up)])
                felt.spread(rows[move.index].terms, torques[move.index])
            else:
                felt.spread(sums[move.index], felt[move.index])
        return torques, {shaft: felt[shaft] for shaft in range(len(gains))}


def _fading(inertness: SX) -> SX:
    return if_else(inertness > _DEPENDENT, _FADING, 1)


def _pair(first: int, second: int) -> tuple[int, int]:
    return min(first, second), max(first, second)


def _pushed(problem: Problem, gains: Sequence[SX], felt: Mapping[int, SX]) -> list[SX]:
    return [gain + problem.mobilities[shaft] * felt[shaft] for shaft, gain in enumerate(gains)]


def _rounded(torque: SX) -> SX:
    return (torque + _ROUNDING_TORQUE) + -_ROUNDING_TORQUE  # CasADi would cancel a subtraction


def _held_torque(row: BoundedTorque) -> SX:
    """The bound that a row rests on, and 0 if it is free."""
    if row.is_symmetric:
        return row.side * row.upper
    at_upper = fmax(row.side, 0) * row.upper if row.has_upper else SX(0)
    return at_upper - fmin(row.side, 0) * row.lower if row.has_lower else at_upper
