"""Judges and draws one run: a scenario, or the user's own inputs or cycle."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from halfshaft.model.derivation.tie_ups import holding_test
from halfshaft.validation.analysis import dragged, metrics
from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.alarms.alarms import alarms, recording
from halfshaft.validation.analysis.checks import alarm_checks, followed_springs, general_checks
from halfshaft.validation.analysis.findings import Check, Section
from halfshaft.validation.analysis.loads import LoadMeter
from halfshaft.validation.analysis.observed import Event, Observed, observe, worth_recording
from halfshaft.validation.analysis.observer import Observer
from halfshaft.validation.analysis.shift_checks import is_faulty, is_tied_up
from halfshaft.validation.analysis.thinning import Thinning
from halfshaft.validation.cycles.charge import judged
from halfshaft.validation.cycles.outcome import needed
from halfshaft.validation.cycles.route import Trip
from halfshaft.validation.manoeuvres.scenario import Scenario
from halfshaft.validation.report.bench import Bench
from halfshaft.validation.report.own_run import OwnRun
from halfshaft.validation.report.plots import cycle as cycle_plots
from halfshaft.validation.report.plots import summaries, turning
from halfshaft.validation.report.plots.closeups import close_up, reach
from halfshaft.validation.report.plots.loads import spectra
from halfshaft.validation.report.plots.overview import overview_drawing
from halfshaft.validation.report.plots.style import save
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Column
from halfshaft.validation.running.runs.runner import USUAL_STEP, run_recording

_MOST_CLOSE_UPS = 12  # of the user's own run
_MOST_FAULTS = 2  # drawn for a scenario, beside its usual events


def scenario_section(bench: Bench, scenario: Scenario, section: Section, *, is_main: bool) -> None:
    fmu, meter = bench.fmu, LoadMeter(bench.model.graph, bench.fmu.manifest)
    seen, raised = _observed(bench, scenario, meter)
    _fill_in(section, seen, raised, is_users=False)
    found = scenario.findings(seen)
    section.checks[:0] = found.checks
    section.remarks += found.remarks
    section.figures = found.figures | (_headlines(seen) if is_main else {})
    events = found.events + [fault for fault in _faults(seen)[:_MOST_FAULTS] if fault not in found.events]
    if not (found.events or scenario.corners) or "overview" in scenario.shows:
        _add_overview(bench, section, seen)
    if scenario.corners:
        _add_turning(bench, section, seen)
    if "understeer" in scenario.shows:
        drawing = turning.understeer(f"{fmu.name}: {section.name}", seen.results)
        bench.add_picture(section, "Steering against lateral acceleration", drawing, "-understeer")
    _add_rest(bench, section, seen, events, with_energy=is_main or "energy" in scenario.shows)
    _add_loads(bench, section, meter, drawn=is_main)


def _observed(bench: Bench, scenario: Scenario, meter: LoadMeter) -> tuple[Observed, list[Alarm]]:
    """Every substep is checked, also where they are too many to keep."""
    fmu, holds = bench.fmu, holding_test(bench.model)
    own, every = recording(fmu, worth_recording(fmu)), round(bench.kept_step(scenario) / bench.substep)
    observer = Observer(fmu, holds, Thinning(every, math.inf)) if every > 1 else None
    results, _ = run_recording(
        fmu,
        [replace(own, reader=observer.take) if observer else own, meter.recording],
        scenario.script(fmu),
        step=bench.substep,
        duration=bench.seconds(scenario),
        parameters={"MaxSubstep": bench.substep},
    )
    return observer.finish(results) if observer else (observe(fmu, results, holds), alarms(results, fmu))


def input_section(bench: Bench, drive: Drive, section: Section) -> None:
    run = OwnRun(bench.fmu, drive, bench.settings, bench.duration)
    meter = LoadMeter(bench.model.graph, bench.fmu.manifest)
    seen, raised, _ = run.observed(holding_test(bench.model), meter.recording)
    _fill_in(section, seen, raised)
    section.checks += followed_springs(seen.manifest)
    section.figures = _headlines(seen)
    launches = [event for event in seen.sticks("clutch") if event.element in seen.manifest.couplings]
    events = _faults(seen)
    events += launches[:1]
    events += [shift for shift in seen.shifts if shift not in events]
    if len(events) > _MOST_CLOSE_UPS:
        section.remarks.append(
            f"Close-ups show {_MOST_CLOSE_UPS} of the {len(events)} events, any faults first"
        )
    _add_overview(bench, section, seen)
    _add_turning(bench, section, seen)
    shown = sorted(events[:_MOST_CLOSE_UPS], key=lambda event: event.time)
    _add_rest(bench, section, run.in_detail(seen, [*map(reach, shown)]), shown, with_energy=True)
    _add_loads(bench, section, meter)


def cycle_section(bench: Bench, drive: Drive, cycle: Trip, section: Section) -> None:
    fmu = bench.fmu
    run = OwnRun(fmu, drive, bench.settings, bench.duration)
    meter = LoadMeter(bench.model.graph, fmu.manifest)
    seen, raised, [glances, _] = run.observed(
        holding_test(bench.model), Recording(needed(fmu)), meter.recording
    )
    found = judged(cycle, glances, fmu, bench.settings)
    section.checks += [Check(*check) for check in found.checks]
    _fill_in(section, seen, raised)
    section.checks += followed_springs(seen.manifest)
    section.table = found.table()
    section.remarks += [found.withheld] * bool(found.withheld)
    for number, (name, figure) in enumerate(cycle_plots.figures(found).items()):
        save(figure, bench.picture(section, f"The cycle's {name}", f"-{name}" if number else ""))
    faults = _faults(seen)[:_MOST_FAULTS]
    _add_close_ups(bench, section, run.in_detail(seen, [*map(reach, faults)]), faults)
    _add_loads(bench, section, meter)
    section.data = f"{section.name}.csv"
    glances.write_csv(bench.folder / section.data)


def _fill_in(section: Section, seen: Observed, raised: list[Alarm], *, is_users: bool = True) -> None:
    """What every run has. An alarm that one of our scenarios forces is no fault of the model's."""
    section.shifts, section.transitions = seen.shifts, seen.transitions
    section.checks += general_checks(seen)
    section.checks += alarm_checks([each for each in raised if is_users or not each.forced])
    section.remarks += [f"Alarm {each}" for each in raised if each.forced and not is_users]
    section.remarks += dragged.notices_after(seen.fmu)
    section.energy = [*seen.account.entries(), ("residual", "", float(seen.account.residual[-1]))]


def _headlines(seen: Observed) -> dict[str, str]:
    return metrics.as_text(metrics.measure(seen.results, seen.manifest) | metrics.worst_of(seen.shifts))


def _faults(seen: Observed) -> list[Event]:
    """What the checks on shifts failed for."""
    return [*filter(is_tied_up, seen.overlaps), *filter(is_faulty, seen.shifts_under_load)]


def _add_overview(bench: Bench, section: Section, seen: Observed) -> None:
    drawing = overview_drawing(
        f"{bench.fmu.name}: {section.name}", section.summary, seen.results, seen.manifest
    )
    bench.add_picture(section, "The whole run", drawing)


def _add_turning(bench: Bench, section: Section, seen: Observed) -> None:
    title = f"{bench.fmu.name}: {section.name}"
    for name, drawing in turning.drawings(title, section.summary, seen.results, seen.manifest).items():
        bench.add_picture(section, f"The {name}", drawing, f"-{name}")


def _add_loads(bench: Bench, section: Section, meter: LoadMeter, *, drawn: bool = True) -> None:
    section.loads = meter.loads()
    if drawn and section.loads:
        drawing = partial(spectra, f"{bench.fmu.name}: {section.name}, loads", section.loads)
        bench.add_picture(section, "Rainflow cycles, and revolutions by torque", drawing, "-loads")


def _add_close_ups(bench: Bench, section: Section, seen: Observed, events: Sequence[Event]) -> Column:
    """Gives the rows that they show."""
    time = seen.results.time
    rows = np.zeros(len(time), bool)
    for number, event in enumerate(events, 1):
        shown = close_up(event, seen.results, seen.manifest, bench.fmu.name)
        bench.add_picture(section, shown.title, shown.drawing, f"-close-up-{number}")
        rows |= (time >= shown.results.time[0]) & (time <= shown.results.time[-1])
    return rows


def _add_rest(
    bench: Bench, section: Section, seen: Observed, events: Sequence[Event], *, with_energy: bool
) -> None:
    """The close-ups, the energy account and the data."""
    results, account, time = seen.results, seen.account, seen.results.time
    kept = np.round(time / time[1]) % max(1, round(USUAL_STEP / bench.substep)) == 0
    kept |= _add_close_ups(bench, section, seen, events)
    if with_energy and account.put_in:
        title = f"{bench.fmu.name}: {section.name}"
        history = partial(summaries.energy_history, f"{title}, energy account", account)
        bench.add_picture(section, "Work in, and energy lost and stored", history, "-energy")
        roles = {name: entry.role for name, entry in seen.manifest.components.items()}
        bars = partial(summaries.energy_bars, f"{title}, energy by component", account, roles)
        bench.add_picture(section, "The same by component", bars, "-energy-by-component")
    else:
        results = results.without(seen.manifest.account.variables)
    section.data = f"{section.name}.csv"
    results.rows(kept).write_csv(bench.folder / section.data)
