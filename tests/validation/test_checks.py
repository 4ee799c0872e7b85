"""Every check can fail: a fault planted in a sound run is caught."""

from functools import cache

import numpy as np
import pytest

from halfshaft.validation.analysis.checks import general_checks
from halfshaft.validation.analysis.differential_laws import TYPES, obeys_its_law
from halfshaft.validation.analysis.observed import observe
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.runs.results import Results
from tests.support import fmu_of
from tests.validation.models import every_substep

SELECTABLE = {"front.diffType": list(TYPES), "gearbox.shiftUpAt": 0.94, "gearbox.shiftDownAt": 0.4}


def scaled(factor):
    return lambda values: values * factor


def shifted(offset):
    return lambda values: values + offset


def flickering(values):
    return values + np.arange(len(values)) % 2


def changed(results, variable, fault):
    return Results(dict(results) | {variable: fault(results[variable])}, results.units)


@pytest.fixture(scope="module")
def selectable():
    with opened(fmu_of("hatchback", vehicle=True, overrides=SELECTABLE)) as fmu:
        yield fmu


@pytest.fixture(scope="module")
def failures(car, selectable):
    def fmu_for(scenario):
        other = {"regeneration": "electric", "converter-lockup": "automatic"}.get(scenario)
        return car(other) if other else selectable

    sound = cache(lambda scenario: every_substep(fmu_for(scenario), scenario, substep=0.004))

    def failures(scenario, variable="time", fault=lambda values: values):
        seen = observe(fmu_for(scenario), changed(sound(scenario), variable, fault))
        checks = [*SCENARIOS[scenario].findings(seen).checks, *general_checks(seen)]
        return [check.claim for check in checks if not check.passed]

    return failures


@pytest.mark.parametrize(
    ("scenario", "variable", "fault", "claim"),
    [
        ("drive", "SolverResidual", shifted(1e-3), "Every substep is solved"),
        ("drive", "EngineRpm", shifted(np.nan), "every value is finite"),
        ("drive", "clutch.capacity", scaled(0.99), "exceeds its capacity"),
        ("drive", "clutch.slip", flickering, "chatters"),
        ("drive", "engine.power", scaled(1.01), "Work in equals"),
        ("drive", "gearbox.lossEnergy", scaled(-1), "makes energy"),
        ("drive", "Speed", shifted(0.01), "to rest"),
        ("launch", "Speed", scaled(0.01), "drives off"),
        ("launch", "Distance", shifted(1e-5), "stands still"),
        ("launch", "clutch.slip", shifted(-0.01), "locks up"),
        ("upshifts", "gearbox.gear", np.sign, "shifts up"),
        ("upshifts", "gearbox.gear", lambda gear: gear + np.arange(len(gear)) // 500 % 2, "hunt"),
        ("upshifts", "engine.speed", scaled(1.15), "redline"),
        ("upshifts", "gearbox.inputSpeed", scaled(0.97), "before its shift point"),
        ("cruise", "Speed", lambda speed: speed * np.linspace(1, 0.9, len(speed)), "holds the speed"),
        ("kickdown", "gearbox.gear", np.maximum.accumulate, "selects a lower gear"),
        ("braking", "WheelSpeed_FL", shifted(1e-12), "exactly zero"),
        ("hill-hold", "Distance", shifted(-1e-5), "hold it on the grade"),
        ("locker", "front.slip", shifted(50), "ends its slip"),
        ("converter-lockup", "converter.slip", shifted(-1), "locks up"),
        ("regeneration", "motor.power", np.abs, "take back"),
        ("reverse", "Speed", np.abs, "backwards"),
    ],
)
def test_a_planted_fault_fails_its_check(failures, scenario, variable, fault, claim):
    assert failures(scenario) == []
    assert any(claim in failed for failed in failures(scenario, variable, fault))


@pytest.mark.parametrize("kind", TYPES)
def test_each_differential_type_is_held_to_its_own_law(selectable, kind):
    fmu = selectable
    results = every_substep(fmu, "split-grip", {"front.mode": TYPES.index(kind)})
    sound = obeys_its_law("front", fmu, results)
    assert (sound.passed, f"({kind})" in sound.claim) == (True, True), sound
    if kind in ("locked", "spool"):
        faulty = changed(results, "front.slip", shifted(5))
    else:
        faulty = changed(results, "front.crossTorque", lambda torque: 1.05 * torque - 0.1)
    assert not obeys_its_law("front", fmu, faulty).passed


@pytest.mark.parametrize("kind", TYPES)
def test_a_law_that_was_never_loaded_does_not_pass(selectable, kind):
    fmu = selectable
    even_grip = every_substep(fmu, "launch", {"front.mode": TYPES.index(kind)}, duration=1)
    found = SCENARIOS["split-grip"].findings(observe(fmu, even_grip))
    assert not found.checks
    assert f"front ({kind}) is not checked" in found.remarks[0]


def test_a_car_that_rolls_down_the_hill_gets_a_remark(selectable):
    def remarks(parameters):
        results = every_substep(selectable, "hill-hold", parameters, substep=0.004)
        return SCENARIOS["hill-hold"].findings(observe(selectable, results)).remarks

    assert not remarks({})
    assert "m downhill" in remarks({"body.mass": 6000})[0]


def test_hunting_is_put_down_to_wheelspin_only_when_the_wheels_spin(selectable):
    def remarks(parameters):
        results = every_substep(selectable, "upshifts", parameters, substep=0.004, duration=20)
        results = changed(results, "gearbox.gear", lambda gear: gear + np.arange(len(gear)) // 500 % 2)
        found = SCENARIOS["upshifts"].findings(observe(selectable, results))
        assert any("hunt" in check.claim and not check.passed for check in found.checks)
        return found.remarks

    assert not remarks({"engine.torqueScale": 0.5})
    assert "Wheelspin" in remarks({"engine.torqueScale": 1.5, "Grip_FL": 0.6, "Grip_FR": 0.6})[0]
