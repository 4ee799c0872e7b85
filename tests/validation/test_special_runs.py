"""Tip-in, hill starts, a cycle, and models that the substep cannot follow."""

import math

import numpy as np
import pytest

import halfshaft
from halfshaft.validation.analysis.observed import observe
from halfshaft.validation.analysis.shuffle import tip_in
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.report.plots.closeups import close_up
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.runs.results import Results
from tests.support import fmu_of
from tests.support.builds import ROOT
from tests.validation.models import FAULTS, every_substep, table
from tests.validation.test_checks import changed, scaled
from tests.validation.test_plots import assert_readable

pytestmark = pytest.mark.long


def step_response(frequency, damping):
    """Of a mass on a spring, after 30 ms in the lash. The throttle steps at 0.5 s."""
    time = np.arange(0, 2, 0.001)
    since, natural = (time - 0.5305).clip(0), 2 * math.pi * frequency
    pole = natural * (-damping + np.emath.sqrt(damping**2 - 1))
    other = natural**2 / pole
    rates = 1 - ((other * np.exp(pole * since) - pole * np.exp(other * since)) / (other - pole)).real
    twist = np.interp(time, [0.5, 0.53], [-0.01, 0.01])
    return Results({"time": time, "Speed": np.cumsum(1.5 * rates - 0.5) * 0.001, "twist": twist}, {})


@pytest.mark.parametrize(("frequency", "damping"), [(2, 0.3), (4, 0.05), (6, 0.15)])
def test_a_tip_in_s_figures_are_those_of_a_mass_on_a_spring(frequency, damping):
    found = tip_in(step_response(frequency, damping), 0.5, {"twist": 0.02})
    root = math.sqrt(1 - damping**2)
    assert found.crossing == pytest.approx((0.5, 0.53))
    assert found.overshoot == pytest.approx(math.exp(-math.pi * damping / root), rel=0.01)
    assert (found.ringing.frequency, found.ringing.damping_ratio) == pytest.approx(
        (frequency * root, damping), rel=1e-3
    )


def test_an_answer_that_does_not_swing_has_no_shuffle():
    assert tip_in(step_response(4, 1.2), 0.5, {}).ringing is None


def test_the_shuffle_is_held_against_the_linear_model():
    with opened(fmu_of(ROOT / "examples" / "elastic_electric.toml", vehicle=True)) as fmu:
        results = every_substep(fmu, "tip-in")
        found = SCENARIOS["tip-in"].findings(observe(fmu, results))
        assert [check.passed for check in found.checks] == [True, True]
        assert {
            "lash crossing",
            "overshoot",
            "shuffle",
            "linear model's damping ratio",
        } <= found.figures.keys()
        assert_readable(close_up(found.events[0], results, fmu.manifest, "car").figure)
        fmu.restart()
        stiffer = {
            name: 2 * fmu[name] for spring in fmu.manifest.springs if (name := f"{spring}.stiffness") in fmu
        }
        wrong = SCENARIOS["tip-in"].findings(observe(fmu, every_substep(fmu, "tip-in", stiffer)))
        assert not wrong.checks[0].passed


def test_hill_starts_heat_the_clutch_until_it_fades():
    heat = {"clutch.heatCapacity": 500, "clutch.cooling": 0, "clutch.fade": [[350, 1], [600, 0.6]]}
    with opened(fmu_of("hatchback", vehicle=True, overrides=heat)) as fmu:
        results = every_substep(fmu, "hill-starts", substep=0.004)
        seen = observe(fmu, results)
        found, locks = SCENARIOS["hill-starts"].findings(seen), seen.sticks("clutch")
        locks = [lock for lock in locks if lock.slip_energy > 3000]
        assert np.ptp(results["clutch.temperature"]) == pytest.approx(
            results["clutch.lossEnergy"][-1] / 500, rel=1e-3
        )
        assert locks[-1].slip_energy > 1.05 * locks[0].slip_energy
        assert [check.passed for check in found.checks] == [True]
        assert found.figures["starts that climb"] == "10 of 10"
        cooler = observe(fmu, changed(results, "clutch.temperature", scaled(0.98)))
        assert not SCENARIOS["hill-starts"].findings(cooler).checks[0].passed
        cooled = every_substep(fmu, "hill-starts", {"clutch.cooling": 10}, substep=0.004)
        assert SCENARIOS["hill-starts"].findings(observe(fmu, cooled)).checks[0].passed


def test_a_cycle_is_validated_with_its_consumption(tmp_path, undrawn, monkeypatch):
    monkeypatch.setattr(
        "halfshaft.validation.report.plots.cycle._turning_units", lambda _: []
    )  # a map takes a build
    (cycle := tmp_path / "sprint.csv").write_text("time,speed [km/h]\n0,0\n10,40\n20,40\n22,140\n30,140\n")
    validation = halfshaft.validate("electric", tmp_path / "out", cycle=cycle)
    assert {check.claim for _, check in validation.failures} == {"Stays in the band", "Speed error"}
    assert "Wh/km" in validation.report.read_text(encoding="utf-8")
    assert float(table(tmp_path / "out" / "cycle.csv")[-1]["time"]) == pytest.approx(30)


@pytest.mark.parametrize(
    ("file", "claim"),
    [
        ("too_stiff_for_its_substep", "short enough for every spring"),
        ("freewheel_makes_energy", "makes energy"),
        ("lossy_gear_makes_energy", "makes energy"),
    ],
)
def test_a_substep_that_is_too_long_is_named_as_the_cause(tmp_path, undrawn, file, claim):
    validation = halfshaft.validate(FAULTS / f"{file}.toml", tmp_path, duration=2)
    (measured,) = (check.measured for _, check in validation.failures if claim in check.claim)
    assert "set MaxSubstep to 2e-05" in measured


def test_the_substep_that_is_named_mends_it(tmp_path, undrawn):
    mended = halfshaft.validate(
        FAULTS / "freewheel_makes_energy.toml", tmp_path, duration=2, overrides={"MaxSubstep": 2e-5}
    )
    assert mended.passed, str(mended)


def test_a_cars_scenarios_keep_a_substep_below_a_tenth_of_a_millisecond(tmp_path, undrawn, monkeypatch):
    monkeypatch.setattr("halfshaft.validation.report.suite._STUDIES", ())
    monkeypatch.setattr("halfshaft.validation.report.suite.SCENARIOS", {"launch": SCENARIOS["launch"]})
    validation = halfshaft.validate("kart", tmp_path, overrides={"MaxSubstep": 5e-5})
    assert validation.passed, str(validation)
    assert "0.05 ms" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_the_energy_account_follows_a_battery_s_charge_into_heat(tmp_path, undrawn):
    rig = halfshaft.Description("rig")
    rig.add("cell", "battery", voltage=48, resistance=0.3, capacity=3.6e6)
    rig.add("machine", "dcMachine", resistance=0.05, inductance=1e-4, torqueConstant=0.5, inertia=0.22)
    rig.add("load", "inertia", inertia=0.01)
    rig.add("case", "heatCapacity", capacity=50)
    rig.connect("cell.terminal", "machine.terminal")
    rig.connect("machine.shaft", "load.a")
    rig.connect("cell.heat", "case.port")
    validation = halfshaft.validate(rig, tmp_path, duration=5)
    assert validation.passed, str(validation)
    energy = {(kind, name): joules for kind, name, joules in validation.sections[0].energy}
    # Charging an inertia through a resistance loses as much as it stores.
    kinetic = 0.23 * (48 / 0.5) ** 2 / 2
    assert energy["stored", "cell"] == pytest.approx(-2 * kinetic, rel=1e-3)
    assert energy["stored", "case"] == pytest.approx(kinetic * 0.3 / 0.35, rel=5e-3)
    assert energy["lost", "cell"] == pytest.approx(0, abs=1e-3)
    # The whole charge is no yardstick for the residual.
    (check,) = (each for each in validation.sections[0].checks if each.claim.startswith("Work in"))
    assert "of 2.1 kJ put in" in check.measured
