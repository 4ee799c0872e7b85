"""A substep's bounded QP, and how far some torques are from its answer."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import casadi
from casadi import SX

from halfshaft.codegen.ordering import Visit
from halfshaft.codegen.scalars import fabs, fmax, fmin, plus, times
from halfshaft.codegen.staging import UNBOUNDED, pairwise, pairwise_sum

Terms = Mapping[int, SX]  # weights by shaft


@dataclass(frozen=True)
class BoundedTorque:
    terms: Terms
    compliance: SX
    error: SX  # slip + bias, at the start of the substep
    lower: SX
    upper: SX
    side: SX  # −1 at the lower bound, 1 at the upper, 0 if free

    @property
    def is_grounded(self) -> bool:
        return len(self.terms) == 1 and self.compliance.is_zero() and (self.has_lower or self.has_upper)

    @property
    def is_symmetric(self) -> bool:
        return self.has_upper and bool(casadi.is_equal(self.lower, -self.upper, 1))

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
    rows: Sequence[BoundedTorque]
    visits: Sequence[Visit]
    late: Collection[int]  # the last rows, which are factored apart
    regularisation: SX  # the share of its rigid part that is added to each row's diagonal


def dot(terms: Terms, values: Mapping[int, SX]) -> SX:
    return pairwise_sum(times(weight, values[shaft]) for shaft, weight in terms.items())


def reflect(sums: Mapping[int, Terms], torques: Mapping[int, SX]) -> Mapping[int, SX]:
    """Tᵀ·τ: each shaft's own torque, and what it feels of those on the sums that it is part of."""
    felt = defaultdict(lambda: SX(0), torques)
    for shaft in reversed(list(sums)):
        spread(felt, sums[shaft], felt[shaft])
    return felt


def spread(totals: dict[int, SX], terms: Terms, amount: SX) -> None:
    for shaft, weight in terms.items():
        totals[shaft] = plus(totals[shaft], times(weight, amount))


def row_errors(problem: Problem, gains: Sequence[SX], torques: Sequence[SX]) -> list[SX]:
    """Each row's slip + bias + compliance · torque, after the substep."""
    gained = dict(enumerate(gains))
    for shaft, terms in problem.sums.items():
        gained[shaft] = dot(terms, gained)
    return [
        plus(dot(row.terms, gained), plus(row.error, times(row.compliance, torque)))
        for row, torque in zip(problem.rows, torques, strict=True)
    ]


def residual(
    problem: Problem, gains: Sequence[SX], torques: Sequence[SX], nudges: Sequence[SX], held: Collection[int]
) -> SX:
    """The largest violation, with `nudges` added to the errors of rows that have bounds.

    Rows that are known to be `held` at one cost less.
    """
    violations, errors = [], row_errors(problem, gains, torques)
    for index, row in enumerate(problem.rows):
        error = errors[index] + nudges[index] if row.has_lower or row.has_upper else errors[index]
        if index in held and row.is_symmetric:
            violations.append(fmin(row.side * error, row.upper))  # under 0 if there is none
        else:
            violations.append(_violation(row, torques[index], error))
    if all(index in held for index in range(len(errors))):
        violations.append(SX(0))
    return pairwise(fmax, violations)


def _violation(row: BoundedTorque, torque: SX, error: SX) -> SX:
    """0 exactly when the torque is within its bounds and the error is 0 or pushes it against one."""
    if row.has_upper:
        error = fmax(error, torque - row.upper)
    if row.has_lower:
        error = fmin(error, torque - row.lower)
    return fabs(error)
