"""What a sweep measures, and which values it tries."""

import csv
import math

import numpy as np
import pytest

import halfshaft
from halfshaft import sweep
from tests.support import fmu_of, run_cli


def column(result, name):
    return [row[name] for row in result.rows]


def test_a_clutch_rig_gives_the_closed_form_slip_energy_and_speed(tmp_path):
    rig = halfshaft.Description("rig")
    rig.add("flywheel", "inertia", inertia=0.5, initialSpeed=100)
    rig.add("clutch", "plainClutch", maxTorque=200, signals={"command": 1})
    rig.add("load", "inertia", inertia=1, initialSpeed=0)
    rig.connect("flywheel.b", "clutch.a")
    rig.connect("clutch.b", "load.a")
    vary = {"load.inertia": [0.5, 2], "flywheel.initialSpeed": "50:150:3"}

    result = sweep(rig, vary, tmp_path, duration=1, final=["load.speed", "clutch.lossEnergy"])

    tried = [(row["load.inertia"], row["flywheel.initialSpeed"]) for row in result.rows]
    assert tried == [(load, speed) for load in (0.5, 2) for speed in (50, 100, 150)]
    assert column(result, "load.speed") == pytest.approx([0.5 * w / (0.5 + j) for j, w in tried])
    assert column(result, "clutch.lossEnergy") == pytest.approx(
        [0.5 * j / (0.5 + j) * w**2 / 2 for j, w in tried]
    )
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "preset", ["hatchback", "coupe"]
)  # an automatic, and a manual that the driver shifts
def test_a_row_holds_what_simulate_measures_at_every_10_ms(preset):
    fmu = fmu_of(preset, vehicle=True)
    for row in sweep(fmu, {"body.mass": [1100, 1700]}).rows:
        expected = halfshaft.simulate(fmu, overrides={"body.mass": row["body.mass"]}).metrics
        assert {"timeTo100", "stoppingDistance", "shiftCount", "slipEnergy"} <= expected.keys()
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-6)


def test_a_star_moves_all_four_tires_and_the_stop_follows_their_grip(car):
    plain = {"tire*.loadSensitivity": [0], "tire*.falloffLong": [1], "body.dragCoefficient": [0]}
    result = sweep(car, {"Grip_*": [0.3, 0.5], "tire*.peakFriction": [1], **plain})
    for row in result.rows:
        sliding = (row["brakingSpeed"] / 3.6) ** 2 / (2 * row["Grip_*"] * 9.80665)
        assert row["stoppingDistance"] == pytest.approx(sliding, rel=0.02)


def test_a_sample_is_seeded_stays_in_its_ranges_and_grows_at_the_end(car):
    vary = {"body.mass": "1000:1500", "gearbox.finalDrive": [3, 4], "InitialGear": "1:2"}

    def drawn(samples, seed):
        rows = sweep(car, vary, samples=samples, seed=seed, duration=0.1).rows
        return [tuple(row[name] for name in vary) for row in rows]

    masses, ratios, gears = zip(*(longer := drawn(60, seed=1)), strict=True)
    assert drawn(20, seed=1) == longer[:20] != drawn(20, seed=2)
    assert 1000 <= min(masses) < 1050 and 1450 < max(masses) <= 1500 and len(set(masses)) == 60
    assert (set(ratios), set(gears)) == ({3, 4}, {1, 2})


def test_a_failed_variant_is_a_row_with_its_reason_and_harms_no_other(car, tmp_path):
    done = run_cli("sweep", car, "--vary", "gearbox.shiftUpAt=0.9,-2,0.1,0.8", "-o", tmp_path)

    with (tmp_path / "sweep.csv").open(newline="") as file:
        first, outside, inconsistent, last = csv.DictReader(file)
    assert done.code == 0 and "4 variants, 2 failed" in done.out
    assert "gearbox.shiftUpAt is set to -2; it must be above 0" in outside["failure"]
    assert "must be below shiftUpAt" in inconsistent["failure"] and inconsistent["timeTo100"] == ""
    alone = sweep(car, {"gearbox.shiftUpAt": [0.8]}).rows[0]
    assert first["failure"] == "" and float(last["timeTo100"]) == pytest.approx(alone["timeTo100"], rel=1e-9)


def test_a_value_that_the_scenario_overwrites_is_not_passed_off_as_tried(car, tmp_path):
    done = run_cli("sweep", car, "--vary", "Grade=0.1", "--scenario", "hill-hold", "-o", tmp_path)
    assert done.code == 2 and "Grade is set by the scenario hill-hold itself" in done.err


def test_a_long_table_prints_its_extremes_and_plots_every_row(car):
    result = sweep(car, {"body.mass": "1000:2000:41"}, duration=2)
    fastest = next(line for line in str(result).splitlines() if line.startswith("greatest highest speed"))
    assert float(fastest.split()[3]) == max(result.rows, key=lambda row: row["highestSpeed"])["body.mass"]
    top = result.figure().axes[0]
    assert "(km/h)" in top.get_ylabel()
    assert list(top.lines[0].get_ydata()) == column(result, "highestSpeed")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--vary body.mass", "is incomplete"),
        ("--vary body.mas=1,2", "did you mean body.mass?"),
        ("--vary Speed=1,2", "is no parameter or input of this FMU"),
        ("--vary Throttle=0.5,1", "Throttle is set by the scenario drive itself"),
        ("--vary front.diffType=open,lsd", "give the description, or vary its mode"),
        ("--vary body.mass=1,nan", "must be a finite number"),
        ("--vary body.mass=1000:2000:0.5", "must be a whole number from 2"),
        ("--vary body.mass=1:2:3:4", "LOW:HIGH:COUNT"),
        ("--vary InitialGear=1.5", "takes whole numbers"),
        ("--vary body.mass=1 --vary body.mass=2", "is given twice"),
        ("--vary FL.inertia=1 --vary F*.inertia=2", "varies FL.inertia a second time"),
        ("--vary body.mass=1:2:2000 --vary FL.inertia=1:2:2000", "the grid has 4000000 variants"),
        ("--vary body.mass=1 --samples 0", "--samples is 0"),
        ("--vary body.mass=1 --jobs 0", "--jobs is 0"),
        ("--vary body.mass=1 --duration -1", "--duration is -1"),
        ("--vary body.mass=1 --final Sped", "did you mean Speed?"),
        ("--vary body.mass=1 --scenario locker", "needs a differential with a locker"),
        ("--vary body.mass=1 --set FL.inertai=2", "did you mean FL.inertia?"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_nothing_is_written(car, tmp_path, arguments, message):
    done = run_cli("sweep", car, *arguments.split(), "-o", tmp_path / "out")
    assert done.code == 2 and message in done.err
    assert not (tmp_path / "out").exists()


def test_python_takes_any_numbers_but_no_infinite_one(car):
    assert column(sweep(car, {"body.mass": range(1000, 1200, 100)}, duration=0.1), "body.mass") == [
        1000,
        1100,
    ]
    with pytest.raises(halfshaft.InputError, match="finite"):
        sweep(car, {"body.mass": [math.inf]})


def test_simulate_reruns_a_row_from_the_same_names(car):
    values = {"InitialSpeed": 10, "InitialGear": np.int64(2), "Grade": 0.05, "tire*.peakFriction": 0.4}
    (row,) = sweep(car, {"Grade": [0.05]}, overrides=values | {"Grade": 0}, samples=1, seed=np.int64(1)).rows
    again = halfshaft.simulate(car, overrides=values)
    assert (again.results["Speed"][0], again.results["Gear"][0]) == (10, 2)
    assert {name: row[name] for name in again.metrics} == pytest.approx(again.metrics, rel=1e-4)


def test_rolling_backwards_is_no_speed_and_no_stop(car):
    (row,) = sweep(car, {"Grade": [0.6]}).rows
    assert row["highestSpeed"] < 1 and "stoppingDistance" not in row


def test_the_plot_suits_values_over_decades_and_a_sweep_that_failed(car):
    def plot(masses):
        return sweep(car, {"body.mass": masses}, duration=0.5).figure()

    assert plot([100, 1000, 10_000]).axes[0].get_xscale() == "log"
    assert plot("100:10000").axes[0].get_xscale() == "linear"
    failed = plot([-1, -2])
    assert not failed.axes and "2 of 2 variants failed" in failed.texts[-1].get_text()
