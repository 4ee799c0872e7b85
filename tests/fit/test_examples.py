"""The fitted examples still describe what was measured."""

import pytest

import halfshaft
from tests.benchmarks import cruze
from tests.support import shared
from tests.support.builds import ROOT

pytestmark = pytest.mark.long


def test_the_cruze_predicts_a_cycle_that_it_was_not_fitted_to():
    fuel = {"column": "Fuel_Flow_Bench_Modal", "delay": 0.84, "lag": 1.1, "total": 1}
    scores = halfshaft.fit(
        cruze.EXAMPLE / "cruze.toml",
        checks=shared("measured", "cruze", "us06-twice.csv"),
        drive={"speed": "Dyno_Speed"},
        compare={"EngineRpm": "Engine_Speed", "FuelRate": fuel},
    ).scores["us06-twice"]
    assert abs(scores["FuelRate"].total_error) < 0.03
    assert scores["FuelRate"].rms < 0.45
    assert scores["EngineRpm"].rms < 200


def test_the_cruze_warms_up_as_measured():
    cold = {"file": shared("measured", "cruze", "udds-cold.csv"), "set": {"InitialEngineTemperature": 297.15}}
    fuel = {"column": "Fuel_Flow_Bench_Modal", "delay": 0.84, "lag": 1.1, "total": 1}
    scores = halfshaft.fit(
        cruze.EXAMPLE / "cruze.toml",
        checks=[cold | {"name": "whole", "end": 1370}, cold | {"name": "first", "end": 505}],
        drive={"speed": "Dyno_Speed"},
        compare={"engine.coolantTemperature": "Engine_Coolant_Temp", "FuelRate": fuel},
    ).scores
    assert abs(scores["whole"]["FuelRate"].total_error) < 0.03
    assert abs(scores["first"]["FuelRate"].total_error) < 0.05
    assert scores["whole"]["engine.coolantTemperature"].rms < 5


def test_the_cruze_launches_and_shifts_as_measured():
    seconds, peaks, _ = cruze.simulated_launch()
    assert seconds == pytest.approx(10.5, rel=0.04)
    assert peaks == pytest.approx([4427, 4362, 4331], abs=150)


def test_the_leaf_cell_fits_within_5_mv():
    job, logs = ROOT / "examples" / "leaf_cell" / "job.toml", shared("measured", "leaf-cell")
    overrides = {"MaxSubstep": 0.5}
    fit = halfshaft.fit(job, log_folder=logs, trials=150, jobs=1, overrides=overrides)
    assert fit.scores["hppc_25C"]["cell.terminalVoltage"].rms < 0.005
