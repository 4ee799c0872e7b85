"""Runs a planned fit: the search, then the scores and the uncertainties."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from halfshaft.model.base.errors import HalfshaftError
from halfshaft.validation.fit.cases import Case, Outcome, loaded, running
from halfshaft.validation.fit.objective import Objective
from halfshaft.validation.fit.result import Fit
from halfshaft.validation.fit.score import Score
from halfshaft.validation.fit.search import search
from halfshaft.validation.fit.uncertainty import estimated
from halfshaft.validation.fit.unknowns import Unknown
from halfshaft.validation.sweep.journal import Journal
from halfshaft.validation.sweep.pool import pool

_DIGITS = 6  # of a fitted value. The scores are those of the rounded values


def run_fit(
    name: str,
    models: Sequence[bytes],
    cases: Sequence[Case],
    unknowns: Sequence[Unknown],
    *,
    trials: int,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    output: str | Path | None,
    progress: Callable[[int, int], None] | None,
) -> Fit:
    def report(done: int) -> None:
        if progress:
            progress(min(done, trials), trials)

    jobs = jobs if unknowns or scheduler else 1
    with pool(partial(running, models, cases), jobs, scheduler) as workers:
        journal = Journal(
            output, _digest(models, cases, unknowns), lambda kept: np.array(kept, float).tolist()
        )
        objective = Objective(cases, unknowns, workers, journal, report)
        every_case, values = range(len(cases)), {each.name: each.start for each in unknowns}
        before = after = objective.outcomes([values], every_case)[0]
        if unknowns:
            search(objective, trials, seed)
            if objective.cost == math.inf:
                raise HalfshaftError(f"every trial failed; the first because {objective.failure}")
            exact = objective.values(objective.best)
            rounded = {
                u.name: min(max(float(f"{exact[u.name]:.{_DIGITS}g}"), u.low), u.high) for u in unknowns
            }
            finished = zip((rounded, exact), objective.outcomes([rounded, exact], every_case), strict=True)
            values, after = min(finished, key=lambda each: any(each[1][i].failure for i in objective.fitted))
        for index in objective.fitted if unknowns else every_case:
            if after[index].failure:
                raise HalfshaftError(f"the run of {cases[index].name} failed: {after[index].failure}")
        estimates, tangles = estimated(objective, values) if unknowns else ({}, [])
    report(trials)
    runs = list(zip(cases, before, after, strict=True))
    scores = {case.name: _scores(case, first, last) for case, first, last in runs if not last.failure}
    checks = [case.name for case in cases if case.is_check]
    troubles = _troubles(objective, after)
    with loaded(models) as fmus:
        for case in (case for case in cases if case.name in scores):
            raised = (
                replace(each, time=each.time + case.start) for each in case.alarms(fmus[case.model], values)
            )
            troubles += [f"In {case.name}, an alarm {each}." for each in raised]
    return Fit(name, estimates, tangles, scores, checks, None, objective.trials, troubles, objective.seconds)


def _scores(case: Case, before: Outcome, after: Outcome) -> dict[str, Score]:
    scores = {}
    for index, (trace, sensed) in enumerate(zip(case.traces, after.sensed, strict=True)):
        total = float(trace.spans @ sensed) / trace.total - 1 if trace.total_weight else None
        score = Score(trace.unit, trace.times + case.start, trace.measured, sensed, math.nan, total)
        if not before.failure:
            score = replace(score, rms_before=replace(score, simulated=before.sensed[index]).rms)
        scores[trace.name] = score
    return scores


def _troubles(objective: Objective, outcomes: Sequence[Outcome]) -> list[str]:
    troubles = []
    if objective.failed:
        reason = f" The first: {objective.failure}" * bool(objective.failure)
        troubles.append(
            f"{objective.failed} of {objective.trials} trials failed, and were passed over.{reason}"
        )
    for case, outcome in zip(objective.cases, outcomes, strict=True):
        if outcome.failure:
            troubles.append(f"The run of {case.name} failed, so it has no score: {outcome.failure}")
        if outcome.misses:
            troubles.append(f"In {case.name}, the solver missed its tolerance in {outcome.misses} steps.")
    return troubles


def _digest(models: Sequence[bytes], cases: Sequence[Case], unknowns: Sequence[Unknown]) -> str:
    """Of all that a trial's cost depends on."""
    digest = hashlib.sha256(b"".join(models) + repr((version("halfshaft"), unknowns)).encode())
    for case in (case for case in cases if not case.is_check):
        digest.update(repr((case.model, case.every, case.settings, case.drive)).encode())
        parts: list[Any] = [*case.drive.channels, *case.traces]
        for part in parts:
            for value in (getattr(part, each.name) for each in fields(part)):
                digest.update(value.tobytes() if hasattr(value, "tobytes") else repr(value).encode())
    return digest.hexdigest()[:16]
