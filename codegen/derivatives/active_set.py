"""The bounded QP in CasADi: the solve on one active set, and the search for that set.

The search is a feasible active-set method, as the last stage of solver.h is. It starts from the slips alone,
so it needs no memory.
"""

from collections.abc import Callable

import casadi
from casadi import MX, SX, Function, Sparsity

from halfshaft.codegen.derivatives.translation import UNBOUNDED

# Added to the diagonal, relative to it, so that dependent rows share their load.
_REGULARISATION = 1e-8
#: Each pass leaves that share of the error, over the share of a pivot that is the row's own.
PASSES = 3
# rad/s. A row that pulls away from its bound by less stays there.
_LEAST_PULL = 1e-11
# rad/s. A rigid row that slips faster is first tried at its bound.
_SLIPPING = 1e-6
# The search ends after 4 to this power of rounds.
_LEVELS = 5


def corrector(matrix: SX, side: SX) -> Callable[[SX], SX]:
    """From the rows' errors to the change of the free rows' torques that removes theirs."""
    diagonal = casadi.densify(casadi.diag(matrix))
    free = casadi.logic_and(side == 0, diagonal > 0)
    kept = casadi.diag(free) @ matrix @ casadi.diag(free)
    pivots, triangle, order = casadi.ldl(kept + casadi.diag(_REGULARISATION * diagonal + (1 - free)), True)
    return lambda errors: casadi.ldl_solve(-free * errors, pivots, triangle, order)


def held_torques(side: SX, lower: SX, upper: SX) -> SX:
    """The bound that each row rests on, and 0 for one that is free."""
    return casadi.if_else(side > 0, upper, 0) + casadi.if_else(side < 0, lower, 0)


def first_guess(slip: SX, compliance: SX, lower: SX, upper: SX) -> SX:
    against = -casadi.sign(slip)
    slips = (casadi.fabs(slip) > _SLIPPING) * (compliance == 0)
    bounded = casadi.fabs(held_torques(against, lower, upper)) < UNBOUNDED / 2
    return casadi.if_else(lower < upper, slips * bounded * against, 1)


def search(pattern: Sparsity) -> Function:
    """(matrix, errors with no torque, lower, upper, guess) → each row's side: −1 lower, 0 free, 1 upper."""
    rounds = _round(pattern)
    progress, *problem = rounds.mx_in()
    idle = Function("idle", [progress, *problem], [progress])
    repeated = rounds
    for level in range(_LEVELS):  # CasADi has no loop that can end early, but it skips a branch
        unless_done, result = Function.if_else(f"unless_done{level}", idle, repeated), progress
        for _ in range(4):
            result = unless_done(result[0], result, *problem)
        repeated = Function(f"rounds{level}", [progress, *problem], [result])

    count, (lower, upper) = pattern.size1(), problem[-2:]
    guess = MX.sym("guess", count)
    torques = (
        (guess > 0) * upper + (guess < 0) * lower + (guess == 0) * casadi.fmin(casadi.fmax(0, lower), upper)
    )
    result = rounds(casadi.vertcat(0, guess, torques), *problem)
    result = Function.if_else("unless_done", idle, repeated)(result[0], result, *problem)
    return Function("search", [*problem, guess], [result[1 : 1 + count]])


def _round(pattern: Sparsity) -> Function:
    """Moves the free rows as far as the first bound, or else frees the row that pulls hardest."""
    count = pattern.size1()
    matrix, done = SX.sym("matrix", pattern), SX.sym("done")
    unloaded, lower, upper, side, torques = (
        SX.sym(name, count) for name in ("errors", "lower", "upper", "side", "torques")
    )
    correction, change = corrector(matrix, side), SX.zeros(count)
    for _ in range(PASSES):
        change += correction(matrix @ (torques + change) + unloaded)
    room = casadi.if_else(change < 0, lower, upper) - torques
    reach = casadi.if_else(casadi.fabs(room) < casadi.fabs(change), room / change, 1)
    stride = casadi.mmin(reach)
    blocked = (reach == stride) * (stride < 1)
    moved = casadi.fmin(casadi.fmax(torques + stride * change, lower), upper)

    errors = matrix @ moved + unloaded
    noise = _LEAST_PULL + 4 * casadi.mmax((side == 0) * casadi.fabs(errors))
    pull = (lower < upper) * side * errors
    freed = (stride == 1) * (pull == casadi.mmax(pull)) * (pull > noise)
    placed = casadi.if_else(blocked, casadi.sign(change), (1 - freed) * side)
    # A row whose bounds meet faces the way that it slips, which is how it would act if they parted.
    placed = casadi.if_else(lower < upper, placed, casadi.if_else(errors > 0, -1, 1))
    after = casadi.vertcat(casadi.sum1(blocked + freed) == 0, placed, moved)
    return Function("round", [casadi.vertcat(done, side, torques), matrix, unloaded, lower, upper], [after])
