"""The cost of trial values, run in batches on the workers and remembered in a journal.

The search is repeatable, so it resumes by asking the journal first.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from halfshaft.model.base.tables.units import Values
from halfshaft.validation.fit.cases import Case, Outcome, Request
from halfshaft.validation.fit.unknowns import Unknown
from halfshaft.validation.sweep.journal import Journal
from halfshaft.validation.sweep.pool import Pool

Trial = Mapping[str, float]


def moved(point: Values, index: int | list[int], share: float | Values) -> Values:
    copy = point.copy()
    copy[index] = share
    return copy


class Objective:
    """A point is each unknown's share of its range. The best point that any trial has met is kept."""

    def __init__(
        self,
        cases: Sequence[Case],
        unknowns: Sequence[Unknown],
        pool: Pool[Request, Outcome],
        journal: Journal[Any],
        progress: Callable[[int], None],
    ) -> None:
        self.cases, self.unknowns = cases, unknowns
        self._pool, self._journal, self._progress = pool, journal, progress
        self.fitted = [index for index, case in enumerate(cases) if not case.is_check]
        self.traces = [trace for index in self.fitted for trace in cases[index].traces]
        self.best = np.array([unknown.share(unknown.start) for unknown in unknowns])
        self.cost = math.inf
        self.trials = self.failed = 0
        self.failure = ""  # the first
        self.seconds = 0.0  # of processor time in runs

    def values(self, point: Values) -> dict[str, float]:
        return {each.name: each.value(share) for each, share in zip(self.unknowns, point, strict=True)}

    def outcomes(
        self, trials: Sequence[Trial], cases: Sequence[int], whole: bool = True
    ) -> list[list[Outcome]]:
        flat = self._pool.map([(index, trial, whole) for trial in trials for index in cases])
        self.seconds += sum(outcome.seconds for outcome in flat)
        self.failure = self.failure or next((outcome.failure for outcome in flat if outcome.failure), "")
        return [flat[start : start + len(cases)] for start in range(0, len(flat), len(cases))]

    def residuals(self, outcomes: Sequence[Outcome]) -> Values | None:
        """Of one trial on the fitted cases; None if it failed."""
        if any(outcome.failure for outcome in outcomes):
            return None
        sensed = [each for outcome in outcomes for each in outcome.sensed]
        return np.concatenate(
            [trace.residuals(each) for trace, each in zip(self.traces, sensed, strict=True)]
        )

    def residuals_at(self, points: Sequence[Values]) -> list[Values | None]:
        finished = self.outcomes([self.values(point) for point in points], self.fitted)
        self._count(points, [sum(outcome.cost for outcome in outcomes) for outcomes in finished])
        return [self.residuals(outcomes) for outcomes in finished]

    def costs_at(self, points: Sequence[Values]) -> list[float]:
        """Infinite for a trial that fails."""
        keys = [json.dumps(point.tolist()) for point in points]
        new = {key: point for key, point in zip(keys, points, strict=True) if key not in self._journal.known}
        finished = self.outcomes([self.values(point) for point in new.values()], self.fitted, whole=False)
        self._journal.add({key: sum(o.cost for o in each) for key, each in zip(new, finished, strict=True)})
        costs = [float(self._journal.known[key]) for key in keys]
        self._count(points, costs)
        return costs

    def once(self, name: str, stage: Callable[[], None]) -> None:
        """Runs a stage whose trials are too large to keep, unless the journal has its end."""
        key = f"{name} from {self.best.tolist()} after {self.trials}"
        if (ended := self._journal.known.get(key)) is None:
            stage()
            self._journal.add({key: [self.trials, self.failed, self.cost, *self.best.tolist()]})
            return
        self.trials, self.failed, self.cost, self.best = (
            int(ended[0]),
            int(ended[1]),
            ended[2],
            np.array(ended[3:]),
        )
        self._progress(self.trials)

    def _count(self, points: Sequence[Values], costs: Sequence[float]) -> None:
        for point, cost in zip(points, costs, strict=True):
            self.failed += math.isinf(cost)
            if cost < self.cost:
                self.best, self.cost = point.copy(), cost
        self.trials += len(points)
        self._progress(self.trials)
