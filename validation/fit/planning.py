"""Checks a job against its logs and its model, and turns it into cases and unknowns. Nothing runs here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.model.base.tables.units import converted, is_kind
from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.description.description import Description
from halfshaft.validation.fit.cases import Case, Trace
from halfshaft.validation.fit.columns import Excerpt, compare_by_names, drive_by_names, tell_choices
from halfshaft.validation.fit.drives import drive_for
from halfshaft.validation.fit.job import SPEED, Comparison, Job
from halfshaft.validation.fit.unknowns import Term, Unknown, Unknowns, is_bounds, not_settable
from halfshaft.validation.logs.choices import offer
from halfshaft.validation.manoeuvres.inputs import playable
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.settings import matching, number_for
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.runner import whole_substeps

_ROLLING = 1.0  # m/s: a log that starts faster than this does not start from rest
_ROUNDING = 1e-8  # a column that varies by less than this share of its size is constant
_WITHIN_MEANS = 0.02  # s between the recorded rows that make up a mean: a cycle's substep
_SLOW_ROWS = 0.15  # s: samples of a flow that lie further apart miss parts of a shift or a tip-in
_BETWEEN_ROWS = 4  # recorded rows for each measured one, where the two do not fall together


@dataclass(frozen=True)
class Model:
    """An FMU, with the values that the job sets on it."""

    fmu: Instance
    settings: Mapping[str, float]


def planned(
    job: Job, excerpts: Sequence[Excerpt], models: Mapping[bool, Model], description: Description | None
) -> tuple[list[Case], list[Unknown]]:
    """`models` are by whether a driver follows a speed in them."""
    unknowns = Unknowns()
    for model in models.values():
        model.fmu.restart(model.settings)
    for name, bounds in job.content.free.items():
        unknowns.free(name, bounds, job.place(f"free.{name}"), [m.fmu for m in models.values()], description)
    shared = list(unknowns.by_name.values())
    excerpts = [_narrowed(job, excerpt, models[excerpt.is_followed].fmu) for excerpt in excerpts]
    cases = [_case(job, excerpt, models, shared, unknowns) for excerpt in excerpts]
    fitted = [case for case in cases if not case.is_check]
    if unknowns.by_name and not fitted:
        raise InputError(
            Place(job.file), "every log is marked for checking; give one to fit, or free nothing"
        )
    cases = [
        _weighted(job, case, excerpt, fitted or cases) for case, excerpt in zip(cases, excerpts, strict=True)
    ]
    if unknowns.by_name and not any(
        t.weight or t.total_weight for c in cases if not c.is_check for t in c.traces
    ):
        raise InputError(job.place("compare"), "has only weights of 0; give one that is above 0")
    return cases, list(unknowns.by_name.values())


def _narrowed(job: Job, excerpt: Excerpt, fmu: Instance) -> Excerpt:
    named = [*job.content.compare, *(each.column for each in job.content.compare.values())]
    named += [each.column for each in (excerpt.drive or {}).values()]
    excerpt.log.check_choices([SPEED, "grade", *playable(fmu), *fmu.names("output"), *named])
    driving = drive_by_names(excerpt.log, fmu) if excerpt.drive is None else excerpt.drive
    return excerpt.narrowed([*driving.values(), *_compared(job, excerpt, fmu).values()])


def _case(
    job: Job, excerpt: Excerpt, models: Mapping[bool, Model], shared: Sequence[Unknown], unknowns: Unknowns
) -> Case:
    model, entry = models[excerpt.is_followed], excerpt.entry
    fmu = model.fmu
    settings: dict[str, Term] = dict(model.settings)
    settings |= {name: each.name for each in shared for name in each.variables if name in fmu}
    settings |= _own_settings(job, excerpt, fmu, unknowns)
    driving = drive_by_names(excerpt.log, fmu) if excerpt.drive is None else excerpt.drive
    drive = drive_for(job, excerpt, driving, fmu)
    for name in {channel.name for channel in drive.channels} & settings.keys():
        cause = f"drives {name}, which is also set or freed; keep one of the two"
        raise InputError(job.place(excerpt.key), cause)

    place = job.place(f"{excerpt.key}.delay")
    _refuse_fitting_a_check(excerpt, entry.delay, place)
    delay = unknowns.seconds(f"{excerpt.name}: delay", entry.delay, place)
    traces = [
        _trace(job, excerpt, *each, fmu, delay, unknowns) for each in _compared(job, excerpt, fmu).items()
    ]
    if excerpt.drive is None or not job.content.compare:
        tell_choices(excerpt.log, driving, _compared(job, excerpt, fmu))
    if fmu.manifest.vehicle and "InitialSpeed" not in {*settings, *drive.parameters}:
        drive = _rolling_start(drive, traces, excerpt)
    substep = settings.get("MaxSubstep", fmu["MaxSubstep"])
    if isinstance(substep, str):
        raise InputError(
            job.place("free.MaxSubstep"), "is no property of the car; set it rather than free it"
        )
    every = min(_row_step(trace, substep) for trace in traces)
    number = list(models).index(excerpt.is_followed)
    return Case(excerpt.name, entry.check, entry.start, number, drive, every, settings, traces)


def _own_settings(job: Job, excerpt: Excerpt, fmu: Instance, unknowns: Unknowns) -> dict[str, Term]:
    settings: dict[str, Term] = {}
    for name, value in excerpt.entry.set.items():
        place = job.place(f"{excerpt.key}.set.{name}")
        if not (variables := matching(name, fmu.names("parameter") + fmu.names("input"))):
            raise not_settable(name, place, fmu)
        _refuse_fitting_a_check(excerpt, value, place)
        if is_bounds(value):
            unknowns.variable(f"{excerpt.name}: {name}", value, place, fmu, variables, shared=False)
            settings |= dict.fromkeys(variables, f"{excerpt.name}: {name}")
            continue
        for variable in variables:
            settings[variable] = number = number_for(place, value, fmu, variable)
            if number not in fmu.variables[variable].range:
                raise InputError(place, f"is {number:g}; it must be {fmu.variables[variable].range}")
    return settings


def _refuse_fitting_a_check(excerpt: Excerpt, value: object, place: Place) -> None:
    if excerpt.entry.check and is_bounds(value):
        raise InputError(place, "has bounds, but a log for checking is never fitted; give one number")


def _compared(job: Job, excerpt: Excerpt, fmu: Instance) -> dict[str, Comparison]:
    known = job.content.compare or compare_by_names(excerpt.log, fmu)
    for name in excerpt.entry.compare or ():
        if name not in known:
            raise InputError(
                job.place(f"{excerpt.key}.compare"),
                f"names {name}, which is not compared; {suggest(name, known)}",
            )
    chosen = {
        name: known[name] for name in (known if excerpt.entry.compare is None else excerpt.entry.compare)
    }
    if not chosen:
        cause = f"has no column named after an output of {fmu.name}; say what to compare, as in --compare EngineRpm=COLUMN"
        cause += f". For the road's speed, {offer('Speed', excerpt.log.headings)}"
        raise InputError(Place(excerpt.log.file, excerpt.log.header_line), cause)
    return chosen


def _trace(
    job: Job,
    excerpt: Excerpt,
    name: str,
    comparison: Comparison,
    fmu: Instance,
    delay: Term,
    unknowns: Unknowns,
) -> Trace:
    key, output = f"compare.{name}", comparison.output or name
    if output not in (outputs := fmu.names("output")):
        cause = f"is no output of {fmu.name}; {suggest(output, outputs)}"
        raise InputError(job.place(key + ".output" * bool(comparison.output)), cause)
    own, per_own = _measured_as(excerpt.heading(comparison, job.place(key)).unit, output, fmu, job.place(key))
    heading = excerpt.heading(comparison, job.place(key), own)
    series = excerpt.shifted(excerpt.log.series(heading), comparison.scale)
    used = (series.times >= 0) & (series.times <= excerpt.seconds + 1e-9)
    if len(np.unique(series.times[used])) < 2:
        raise InputError(
            job.place(key), f"has fewer than two values in {excerpt.name}; give a longer part of the log"
        )
    unit = own if heading.unit is None else heading.unit
    zero, small = converted(np.array([0.0, 1e-3]), unit, own)
    factor = 1e-3 / (small - zero)
    delays = (delay, unknowns.seconds(f"{name}: delay", comparison.delay, job.place(f"{key}.delay")))
    lag = unknowns.seconds(f"{name}: lag", comparison.lag, job.place(f"{key}.lag"), NON_NEGATIVE)
    times, measured = series.times[used], series.values[used]
    return Trace(
        name,
        output,
        unit,
        times,
        measured,
        factor * per_own,
        -zero * factor,
        delays,
        lag,
        comparison.weight,
        comparison.total,
        bool(comparison.total and np.median(np.diff(times)) > _SLOW_ROWS),
    )


def _measured_as(stated: str | None, output: str, fmu: Instance, place: Place) -> tuple[str, float]:
    """The output's unit and 1; or for fuel that is logged by volume, a unit of volume and one over the density."""
    own = fmu.variables[output].unit
    by_volume = {"kg/s": "m3/s", "kg": "m3"}.get(own)
    if not (stated and by_volume and "fuel" in output.lower() and is_kind(stated, by_volume)):
        return own, 1.0
    engine = output.rpartition(".")[0]
    densities = {fmu[name] for name in matching(f"{engine or '*'}.fuelDensity", fmu.names("parameter"))}
    if len(densities) != 1:
        raise InputError(
            place, f"is logged in {stated}, and {fmu.name} has no one fuelDensity; give it by mass"
        )
    density = densities.pop()
    notices.warning(located(place, f"is logged in {stated}; weighed by fuelDensity, {density:g} kg/m³"))
    return by_volume, 1 / density


def _rolling_start(drive: Drive, traces: Sequence[Trace], excerpt: Excerpt) -> Drive:
    speeds = [
        (trace.measured[0] - trace.offset) / trace.factor for trace in traces if trace.output == "Speed"
    ]
    if not speeds or abs(speeds[0]) < _ROLLING:
        return drive
    remark = f"starts at {speeds[0]:.4g} m/s, so the run does; set or free InitialSpeed to change that"
    notices.warning(located(Place(excerpt.log.file), remark))
    return replace(drive, parameters={**drive.parameters, "InitialSpeed": float(speeds[0])})


def _row_step(trace: Trace, substep: float) -> float:
    if trace.holds_means:
        return whole_substeps(_WITHIN_MEANS, substep)
    gaps = np.diff(trace.times)
    step = whole_substeps(float(np.quantile(gaps[gaps > 0], 0.05, method="lower")), substep)
    aligned = np.allclose(trace.times / step, np.round(trace.times / step), rtol=0, atol=0.01)
    return step if aligned else whole_substeps(step / _BETWEEN_ROWS, substep)


def _weighted(job: Job, case: Case, excerpt: Excerpt, fitted: Sequence[Case]) -> Case:
    """Each comparison counts by its RMS error over its spread in the fitted logs, whatever its unit and rate."""
    traces = []
    for trace in case.traces:
        alike = [each for other in fitted for each in other.traces if each.name == trace.name] or [trace]
        measured = np.concatenate([(each.measured - each.offset) / each.factor for each in alike])
        size = float(np.abs(measured).max())
        varies = measured.std() > _ROUNDING * max(size, 1e-3)
        spread = abs(trace.factor) * (float(measured.std()) if varies else size if size > _ROUNDING else 1)
        if trace.total_weight and trace.total == 0:
            raise InputError(
                job.place(f"compare.{trace.name}.total"), f"cannot count: the total of {case.name} is 0"
            )
        weight = excerpt.entry.weight * trace.weight / spread / math.sqrt(len(measured))
        total = excerpt.entry.weight * trace.total_weight / math.sqrt(len(alike))
        traces.append(replace(trace, weight=weight, total_weight=total))
    return replace(case, traces=traces)
