"""Looks for the least cost.

Least squares is quick where the cost is smooth. But a shift point changes nothing until it moves a shift, and then
the cost jumps. So the first descents take wide secants of blurred residuals, and global searches run before the last.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy.optimize import differential_evolution, least_squares
from scipy.stats import qmc

from halfshaft.model.base.tables.units import Values
from halfshaft.validation.fit.objective import Objective, moved
from halfshaft.validation.fit.slopes import blurred, nudged, secants, tangents

#: How a descent takes its slopes, and its secants' half-width as a share of each range.
Descent = tuple[Literal["blurred", "secants", "tangents"], float]
_FIRST: Sequence[Descent] = (("blurred", 0.1), ("blurred", 0.02), ("secants", 0.05))
_LAST: Sequence[Descent] = (("secants", 0.02), ("tangents", 0.01), ("tangents", 0.002))
_FAR, _NEAR = (0.04, 0.1, 0.25, 0.6), (0.0005, 0.0015, 0.005, 0.015)  # how far a scan looks each way
_FEW = 8  # evolution moves all of this many unknowns; of more, only those that switch
_MOST_SLOPES = 6  # in one descent
_FAILED = 1e30  # the cost that evolution sees for a failed trial


class _EnoughError(Exception):
    """Ends SciPy's least squares early."""


def usual_trials(unknowns: int) -> int:
    return 200 + 100 * unknowns


def search(objective: Objective, trials: int, seed: int) -> None:
    """Leaves the result in `objective.best`, after about this many trials."""
    start = objective.best
    objective.costs_at([start])
    _descend(objective, _FIRST, 0.35 * trials)
    switching = _switching(objective)
    _scan(objective, switching, _FAR, 0.6 * trials)
    everything = len(start) <= _FEW or not switching
    _evolve(objective, list(range(len(start))) if everything else switching, 0.65 * trials, seed)
    _descend(objective, _LAST[:-1], 0.9 * trials)
    _scan(objective, switching, _NEAR, 0.95 * trials)
    _descend(objective, _LAST[-1:], trials)
    for index in _switching(objective):  # one that the logs never bring into play keeps its start
        cost, restored = objective.cost, moved(objective.best, index, start[index])
        if objective.costs_at([restored])[0] == cost:
            objective.best = restored


def _descend(objective: Objective, descents: Sequence[Descent], until: float) -> None:
    for done, descent in enumerate(descents):
        allowed = (until - objective.trials) / (len(descents) - done)
        probes = len(objective.best) * (3 if descent[0] == "tangents" else 2)
        count = min(_MOST_SLOPES, round(allowed / (probes + 3)))
        if count > 0 and objective.cost < math.inf:
            objective.once(f"{descent} {count}", partial(_least_squares, objective, descent, count))


def _least_squares(objective: Objective, descent: Descent, count: int) -> None:
    kind, width = descent
    last, widths = np.zeros(0), np.full(len(objective.best), width)

    def seen(residuals: Values) -> Values:
        return blurred(objective, residuals) if kind == "blurred" else residuals

    def residuals(point: Values) -> Values:
        nonlocal last
        if (found := objective.residuals_at([point])[0]) is not None:
            last = found
        elif not last.size:
            raise _EnoughError
        return np.full_like(last, np.inf) if found is None else seen(found)  # SciPy then takes a shorter step

    def jacobian(point: Values) -> Values:
        nonlocal count
        if (count := count - 1) < 0:
            raise _EnoughError
        if kind == "tangents":
            return tangents(objective, point, last, widths)[0]
        return seen(secants(objective, point, last, widths))

    with suppress(_EnoughError), np.errstate(all="ignore"):
        options = {"ftol": 1e-6, "xtol": width / 300, "gtol": 1e-14, "max_nfev": 5 * count}
        least_squares(residuals, objective.best.clip(1e-4, 1 - 1e-4), jacobian, bounds=(0, 1), **options)


def _switching(objective: Objective) -> list[int]:
    """The unknowns in which the cost is flat here."""
    best, cost = objective.best, objective.cost
    costs = objective.costs_at(nudged(best))
    objective.best, objective.cost = best, cost
    return [index for index, each in enumerate(costs) if each == cost]


def _scan(objective: Objective, indices: Sequence[int], reaches: Sequence[float], until: float) -> None:
    """One at a time."""
    for index in indices:
        if objective.trials < until:
            best = objective.best
            shares = np.clip([best[index] + side * reach for reach in reaches for side in (-1, 1)], 0, 1)
            objective.costs_at([moved(best, index, share) for share in np.unique(shares)])


def _evolve(objective: Objective, chosen: list[int], until: float, seed: int) -> None:
    """Differential evolution. Few unknowns are spread over their whole ranges; many start near the best."""
    size, base, random = min(max(10, 4 * len(chosen)), 24), objective.best, np.random.default_rng(seed)
    generations = int((until - objective.trials) // size) - 1
    if generations < 1:
        return
    population = qmc.LatinHypercube(len(chosen), seed=random).random(size)
    if len(chosen) > _FEW and objective.cost < math.inf:
        population = (base[chosen] + 0.1 * (population - 0.5)).clip(0, 1)
    population[0] = base[chosen]

    def costs(_: Callable[..., Any], members: Sequence[Values]) -> list[float]:
        points = [moved(base, chosen, member) for member in members]
        return [min(cost, _FAILED) for cost in objective.costs_at(points)]

    options = {"maxiter": generations, "seed": random, "tol": 1e-6, "polish": False, "updating": "deferred"}
    differential_evolution(float, [(0, 1)] * len(chosen), init=population, workers=costs, **options)
