"""Looks for the least cost.

Least squares is quick where the cost is smooth. But a shift point changes nothing until it moves a shift, and then
the cost jumps. So slopes are secants, wide at first, and global searches run between two descents.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import differential_evolution, least_squares
from scipy.stats import qmc

from halfshaft.validation.fit.objective import Objective
from halfshaft.validation.logs.units import Values

#: Half-widths of the secants, as shares of each range.
_COARSE, _FINE = (0.1, 0.03), (0.03, 0.01, 0.003)
_NUDGE = 1e-8  # too little to move a switch, and enough to change anything smooth
_SCAN = (0.04, 0.1, 0.25, 0.6)  # how far a scan looks each way
_FEW = 8  # evolution moves all of this many unknowns; of more, only those that switch
_MOST_SLOPES = 8  # in one descent
_FAILED = 1e30  # the cost that evolution sees for a failed trial


class _EnoughError(Exception):
    """Ends SciPy's least squares early."""


def usual_trials(unknowns: int) -> int:
    return 200 + 100 * unknowns


def search(objective: Objective, trials: int, seed: int) -> list[int]:
    """Leaves the result in `objective.best`, after about this many trials. Gives the unknowns that switch."""
    start = objective.best
    objective.costs_at([start])
    _descend(objective, _COARSE, 0.25 * trials)
    switching = _switching(objective)
    _scan(objective, switching, 0.55 * trials)
    _evolve(
        objective, range(len(start)) if len(start) <= _FEW or not switching else switching, 0.7 * trials, seed
    )
    _descend(objective, _FINE, trials)
    switching = _switching(objective)
    for index in switching:  # one that the logs never bring into play keeps its start
        cost, restored = objective.cost, _moved(objective.best, index, start[index])
        if objective.costs_at([restored])[0] == cost:
            objective.best = restored
    return switching


def slopes(at: Values, probed: Sequence[Values | None], steps: Sequence[tuple[float, float]]) -> Values:
    """Central secants, from the residuals a step down and a step up in each unknown. A failed probe is left out."""
    matrix = np.zeros((len(at), len(steps)), order="F")
    for index, (down, up) in enumerate(steps):
        below, above = probed[2 * index : 2 * index + 2]
        if span := down * (below is not None) + up * (above is not None):
            matrix[:, index] = ((at if above is None else above) - (at if below is None else below)) / span
    return matrix


def _descend(objective: Objective, widths: Sequence[float], until: float) -> None:
    for done, width in enumerate(widths):
        allowed = (until - objective.trials) / (len(widths) - done)
        count = min(_MOST_SLOPES, round(allowed / (2 * len(objective.best) + 3)))
        if count > 0 and objective.cost < math.inf:
            objective.once(f"descent {width} {count}", partial(_least_squares, objective, width, count))


def _least_squares(objective: Objective, width: float, count: int) -> None:
    last = np.zeros(0)

    def residuals(point: Values) -> Values:
        nonlocal last
        if (found := objective.residuals_at([point])[0]) is not None:
            last = found
        elif not last.size:
            raise _EnoughError
        return np.full_like(last, np.inf) if found is None else found  # SciPy then takes a shorter step

    def jacobian(point: Values) -> Values:
        nonlocal count
        if (count := count - 1) < 0:
            raise _EnoughError
        steps = [(min(width, share), min(width, 1 - share)) for share in point]
        probes = [
            _moved(point, i, point[i] + step) for i, (down, up) in enumerate(steps) for step in (-down, up)
        ]
        return slopes(last, objective.residuals_at(probes), steps)

    with suppress(_EnoughError), np.errstate(all="ignore"):
        options = {"ftol": 1e-7, "xtol": width / 300, "gtol": 1e-14, "max_nfev": 5 * count}
        least_squares(residuals, objective.best.clip(1e-4, 1 - 1e-4), jacobian, bounds=(0, 1), **options)


def _switching(objective: Objective) -> list[int]:
    """The unknowns in which the cost is flat here."""
    best, cost = objective.best, objective.cost
    costs = objective.costs_at(
        [_moved(best, i, x + math.copysign(_NUDGE, 0.5 - x)) for i, x in enumerate(best)]
    )
    objective.best, objective.cost = best, cost
    return [index for index, nudged in enumerate(costs) if nudged == cost]


def _scan(objective: Objective, indices: Sequence[int], until: float) -> None:
    """One at a time, near and far."""
    for index in indices:
        if objective.trials < until:
            best = objective.best
            shares = np.unique(
                np.clip([best[index] + side * reach for reach in _SCAN for side in (-1, 1)], 0, 1)
            )
            objective.costs_at([_moved(best, index, share) for share in shares])


def _evolve(objective: Objective, chosen: Sequence[int], until: float, seed: int) -> None:
    """Differential evolution. Few unknowns are spread over their whole ranges; many start near the best."""
    size, base, random = min(max(10, 4 * len(chosen)), 24), objective.best, np.random.default_rng(seed)
    generations = int((until - objective.trials) // size) - 1
    if generations < 1:
        return
    population = qmc.LatinHypercube(len(chosen), seed=random).random(size)
    if len(chosen) > _FEW and objective.cost < math.inf:
        population = (base[list(chosen)] + 0.15 * (population - 0.5)).clip(0, 1)
    population[0] = base[list(chosen)]

    def costs(_: Callable[..., Any], members: Sequence[Values]) -> list[float]:
        points = [_moved(base, list(chosen), member) for member in members]
        return [min(cost, _FAILED) for cost in objective.costs_at(points)]

    options = {"maxiter": generations, "seed": random, "tol": 1e-6, "polish": False, "updating": "deferred"}
    differential_evolution(float, [(0, 1)] * len(chosen), init=population, workers=costs, **options)


def _moved(point: Values, index: int | list[int], share: float | Values) -> Values:
    moved = point.copy()
    moved[index] = share
    return moved
