"""A run that is read a stretch at a time gets the verdicts of one that holds every substep."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.alarms.alarms import alarms, recording
from halfshaft.validation.analysis.checks import general_checks
from halfshaft.validation.analysis.observed import observe, worth_recording
from halfshaft.validation.analysis.observer import Observer
from halfshaft.validation.manoeuvres.inputs import input_table
from halfshaft.validation.report.own_run import OwnRun
from tests.benchmarks.long_validation import town


@pytest.fixture(autouse=True)
def few_rows(monkeypatch):
    monkeypatch.setattr("halfshaft.validation.analysis.thinning.MOST_ROWS", 500)


def never_holds(_):
    return False


def own_run(fmu, seconds, **more):
    return OwnRun(fmu, input_table(town(seconds) | more).drive(fmu), {"MaxSubstep": 0.004}, None)


def whole(run):
    return run.drive.run_recording(run.fmu, [recording(run.fmu, worth_recording(run.fmu))], run.settings)[0]


def verdicts(seen):
    """The residual of the energy is rounding, and so differs."""
    return [
        (c.claim, c.passed, (c.passed and "Work in" in c.claim) or c.measured) for c in general_checks(seen)
    ]


@pytest.mark.parametrize("preset", ["hatchback", "eight-speed"])
def test_all_that_is_found_is_what_every_substep_shows(car, preset):
    time = town(200)["time"]
    run = own_run(fmu := car(preset), 200, Grade=np.where(time > 130, -0.9, 0))  # over-revs in the end
    dense = observe(fmu, results := whole(run))
    raised = alarms(results, fmu)
    seen, its_alarms, _ = run.observed(never_holds)
    assert len(seen.results.time) < len(results.time) / 20 and len(dense.shifts) > 10 and raised
    assert (repr(seen.shifts), seen.transitions, its_alarms) == (
        repr(dense.shifts),
        dense.transitions,
        raised,
    )
    assert verdicts(seen) == verdicts(dense)
    assert metrics.measure(seen.results, fmu.manifest) == metrics.measure(results, fmu.manifest)
    assert {e[:2]: e[2] for e in seen.account.entries()} == approx(
        {e[:2]: e[2] for e in dense.account.entries()}
    )

    detail = run.in_detail(seen, [(32, 34), (33, 35), (199, 201)]).results
    assert np.diff(detail.time).min() > 0
    for span in ((32, 35), (199, 201)):
        assert np.array_equal(*(list(each.between(*span).values()) for each in (detail, results)))


@pytest.mark.parametrize(
    ("variable", "added", "claim"),
    [
        ("SolverResidual", 1e-3, "Every substep is solved"),
        ("Distance", np.nan, "Every substep is solved"),
        ("FL.storedEnergy", 1e4, "Work in equals"),
        ("body.lossEnergy", -2e3, "No passive part"),
    ],
)
def test_a_fault_in_one_substep_is_found_wherever_it_falls(car, variable, added, claim):
    fmu = car("hatchback")
    sound = whole(own_run(fmu, 20))
    for row in (3000, 3001, 3217):  # a stretch's last, the next, and one that thinning would drop
        results, observer = sound.rows(np.arange(len(sound.time))), Observer(fmu, never_holds)
        results[variable][row] += added
        for first in range(0, len(results.time) - 1, 1000):
            observer.take(results.rows(slice(first, first + 1001)))
        seen, _ = observer.finish(results)
        assert any(c.claim.startswith(claim) and not c.passed for c in general_checks(seen))
        assert verdicts(seen) == verdicts(observe(fmu, results))


def test_four_times_the_run_takes_little_more_memory(car):
    run, peaks = own_run(car("hatchback"), 520), []
    for seconds in (130, 520):
        tracemalloc.start()
        replace(run, duration=seconds).observed(never_holds)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
