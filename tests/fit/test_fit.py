"""Fits to logs whose truth is known in closed form."""

import csv
import math

import html5lib
import numpy as np
import pytest
from scipy.signal import lfilter

import halfshaft
from tests.fit import car
from tests.fit.rig import RIG, TIMES, log, speed
from tests.support import fmu_of, run_cli

pytestmark = pytest.mark.long

FREE = {"wheel.inertia": (0.5, 3), "fan.dynamicFriction": (0.5, 3)}
JOB = """\
description = "rig.toml"
trials = 80

[drive]
"motor.torque" = "Torque"

[compare."wheel.speed"]
column = "n"
total = 1

[free]
wheel.inertia = [0.5, 3]
"fan.dynamicFriction" = [0.5, 3]

[[logs]]
file = "run.csv"

[[logs]]
file = "other.csv"
name = "<b>worn</b>"
check = true
"""


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    (path := tmp_path_factory.mktemp("rig") / "rig.toml").write_text(RIG)
    return fmu_of(path)


@pytest.fixture
def job(tmp_path):
    (tmp_path / "rig.toml").write_text(RIG)
    for name, drag in (("run", 1.4), ("other", 2.8)):
        rows = (f"{1000 * t:g},7.375621,{speed(t, drag=drag) * 30 / math.pi}\n" for t in TIMES)
        (tmp_path / f"{name}.csv").write_text("time_ms,Torque [lb-ft],n [rpm]\n" + "".join(rows))
    (tmp_path / "job.toml").write_text(JOB)
    return tmp_path / "job.toml"


def fit(rig, logs, free=FREE, trials=80, **options):
    return halfshaft.fit(rig, logs, free=free, trials=trials, **({"jobs": 1} | options))


def test_a_job_gives_the_user_s_description_with_the_fitted_values_and_a_report(job, tmp_path):
    result = run_cli("fit", job, "-j", 1, "-o", out := tmp_path / "out")
    assert result.code == 0, result.err
    fitted = halfshaft.load(out / "fitted.toml").parts
    assert fitted["wheel"].values["inertia"] == pytest.approx(1.6, rel=5e-3)
    assert fitted["fan"].values["dynamicFriction"] == pytest.approx(1.4, rel=1e-3)  # not the worn one's
    assert fitted["spare"].values["inertia"] == 1  # which was only like the wheel
    text = (out / "fitted.toml").read_text()
    assert all(remark in text for remark in ("# The bench in hall 2", "# weighed, not swung", "# a guess"))

    with (out / "scores.csv").open() as file:
        run, worn = csv.DictReader(file)
    error = (speed(TIMES) - speed(TIMES, drag=2.8)) * 30 / math.pi
    assert (run["use"], worn["use"], worn["unit"]) == ("fitted", "check only", "rpm")
    assert float(worn["rms"]) == pytest.approx(np.sqrt(np.mean(error**2)), rel=1e-3)
    assert float(worn["totalError"]) == pytest.approx(
        speed(TIMES).sum() / speed(TIMES, drag=2.8).sum() - 1, rel=0.01
    )
    page = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(
        (out / "index.html").read_text("utf-8")
    )
    assert "<b>worn</b>" in [heading.text for heading in page.iter("h2")]
    assert len(list(page.iter("img"))) == 2


def test_with_nothing_freed_it_only_compares(rig, caplog):
    result = fit(rig, log() | {"Throtle": 1}, free=None)
    assert "driving motor.torque; comparing wheel.speed; ignoring Throtle" in caplog.text
    error = speed(TIMES, inertia=2, drag=1) - speed(TIMES)
    assert (result.parameters, result.trials) == ({}, 0)
    assert result.scores["log 1"]["wheel.speed"].rms == pytest.approx(np.sqrt(np.mean(error**2)), rel=5e-3)


def closed_form_widths(deviation):
    """Of linear least squares, for independent errors."""
    by_inertia = (speed(TIMES, inertia=2.6001) - speed(TIMES)) / 1e-4
    by_drag = (speed(TIMES, drag=1.4001) - speed(TIMES)) / 1e-4
    matrix = np.column_stack([by_inertia, by_drag])
    return 1.96 * deviation * np.sqrt(np.diag(np.linalg.inv(matrix.T @ matrix)))


@pytest.mark.parametrize(("kept", "tolerance"), [(0, 0.05), (0.8, 0.2)], ids=["white", "filtered"])
def test_intervals_are_those_of_least_squares_on_the_noise_s_slow_part(rig, kept, tolerance):
    """Filtered noise has a third of the RMS, and yet disturbs a slow fit as much as before."""
    noises = lfilter([1 - kept], [1, -kept], np.random.default_rng(0).normal(0, 0.1, (10, len(TIMES))))
    fits = [fit(rig, log() | {"wheel.speed": speed(TIMES) + noise}, trials=30) for noise in noises]
    widths = np.mean([[each.uncertainty for each in found.parameters.values()] for found in fits], axis=0)
    assert widths == pytest.approx(closed_form_widths(0.1), rel=tolerance)


def test_the_interval_from_a_total_is_that_of_the_noise_s_mean(rig):
    compare = {"wheel.speed": {"column": "wheel.speed", "weight": 0, "total": 1}}
    noisy, free = log(noise=0.1, inertia=2), {"fan.dynamicFriction": (0.5, 3)}
    found = fit(rig, noisy, free, compare=compare, trials=30).parameters["fan.dynamicFriction"]
    by_drag = np.mean(speed(TIMES, inertia=2, drag=1.4001) - speed(TIMES, inertia=2)) / 1e-4
    deviation = np.std(noisy["wheel.speed"] - speed(TIMES, inertia=2)) / math.sqrt(len(TIMES))
    assert found.uncertainty == pytest.approx(1.96 * deviation / abs(by_drag), rel=0.05)


def test_what_the_logs_cannot_tell_apart_is_named(rig):
    free = {"first.gearRatio": (1, 4), "second.gearRatio": (0.5, 2), "stop.maxTorque": (0, 100)}
    result = fit(rig, log(noise=0.02, inertia=2, drag=1, ratio=3.6), free)
    first, second, brake = result.parameters.values()
    assert first.value * second.value == pytest.approx(3.6, rel=2e-3)
    assert (first.uncertainty, second.uncertainty, brake.value) == (math.inf, math.inf, 30)
    assert "cannot tell first.gearRatio and second.gearRatio apart: they show only their product" in str(
        result
    )
    assert "do not determine stop.maxTorque" in str(result)

    result = fit(rig, log(noise=0.02), FREE | {"spare.inertia": (0.2, 2)})
    assert [(each.names, each.shown) for each in result.tangles] == [
        (("wheel.inertia", "spare.inertia"), "sum")
    ]
    assert result.parameters["fan.dynamicFriction"].uncertainty < 0.01


def test_a_value_on_its_bound_is_named(rig):
    result = fit(rig, log(), FREE | {"wheel.inertia": (0.5, 1.2)})
    assert result.remarks == ["wheel.inertia sits on its upper bound."]


def test_a_sensor_s_delay_and_lag_are_fitted(rig):
    late, rise, lag = np.maximum(TIMES - 0.31, 0), 2.0, 0.4
    sensed = 30 * (1 - (rise * np.exp(-late / rise) - lag * np.exp(-late / lag)) / (rise - lag))
    compare = {"wheel.speed": {"column": "wheel.speed", "delay": [0, 1], "lag": [0, 1.5]}}
    found = fit(rig, log() | {"wheel.speed": sensed}, None, compare=compare).parameters
    assert [each.value for each in found.values()] == pytest.approx([0.31, 0.4], abs=0.005)


def test_a_total_alone_can_be_fitted(rig):
    compare = {"wheel.speed": {"column": "wheel.speed", "weight": 0, "total": 1}}
    result = fit(rig, log(), {"fan.dynamicFriction": (0.5, 3)}, compare=compare)
    drag = result.parameters["fan.dynamicFriction"].value
    assert speed(TIMES, inertia=2, drag=drag).sum() == pytest.approx(speed(TIMES).sum(), rel=2e-3)


def test_part_of_a_log_can_be_used_with_a_value_of_its_own(rig):
    late = {"time": TIMES, "wheel.speed": speed(TIMES - 1, inertia=2, drag=1, torque=7) * (TIMES <= 5)}
    entry = {"file": late, "start": 1, "end": 5, "set": {"motor.torque": [0, 20]}}
    assert fit(rig, entry, None).parameters["log 1: motor.torque"].value == pytest.approx(7, rel=2e-3)


def test_an_interrupted_fit_resumes_to_the_same_values(rig, tmp_path, monkeypatch):
    def interrupt(done, _total):
        if done > 130:
            raise KeyboardInterrupt

    monkeypatch.setattr("halfshaft.validation.fit.page.save", lambda _, path: path.write_bytes(b""))
    whole = fit(rig, log(noise=0.1), trials=200)
    with pytest.raises(KeyboardInterrupt):
        fit(rig, log(noise=0.1), trials=200, output=tmp_path, progress=interrupt)
    with (tmp_path / "journal.jsonl").open("a") as journal:
        journal.write('{"job": "torn')
    from halfshaft.validation.fit.cases import Case

    runs, run = [], Case.run
    monkeypatch.setattr(Case, "run", lambda *arguments: runs.append(1) or run(*arguments))
    resumed = fit(rig, log(noise=0.1), trials=200, output=tmp_path)
    assert resumed.parameters == whole.parameters
    assert len(runs) < whole.trials - 100
    other = fit(rig, log(drag=2), trials=200, output=tmp_path)
    assert other.parameters["fan.dynamicFriction"].value == pytest.approx(2, rel=1e-3)


def test_processes_and_a_cluster_give_the_serial_values(rig):
    serial = fit(rig, log(noise=0.1), trials=30).parameters
    assert fit(rig, log(noise=0.1), trials=30, jobs=2).parameters == serial
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        on_dask = fit(rig, log(noise=0.1), trials=30, jobs=None, scheduler=cluster.scheduler_address)
    assert on_dask.parameters == serial


@pytest.fixture(scope="module")
def automatic():
    return fmu_of(car.car(), vehicle=True)


def test_stiffness_lash_inertia_mass_and_a_shift_point_are_recovered(automatic):
    found = car.fit_noisy(automatic, car.clean_log(automatic), seed=0, trials=300).parameters
    assert {name: each.value for name, each in found.items()} == pytest.approx(car.TRUTH, rel=0.02)
    assert all(
        abs(each.value - car.TRUTH[name]) < 2 * each.uncertainty < 0.05 * each.value
        for name, each in found.items()
    )


def test_failed_trials_do_not_end_the_fit(automatic):
    """The FMU refuses a centre of mass behind the rear axle."""
    clean = car.clean_log(automatic)
    overrides = {name: value for name, value in car.TRUTH.items() if name != "body.mass"}
    free = {"body.mass": (1200, 2200), "body.wheelbase": (0.5, 3.2)}
    result = fit(automatic, clean, free, trials=100, overrides=overrides)
    assert result.parameters["body.mass"].value == pytest.approx(car.TRUTH["body.mass"], rel=0.02)
    assert any("trials failed" in remark and "wheelbase" in remark for remark in result.remarks)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('column = "n"', 'column = "m"', ":7: compare.wheel.speed names m, which is no column"),
        ('column = "n"', 'column = "Torque"', ":7: compare.wheel.speed has the column Torque of"),
        (
            '"wheel.speed"',
            '"wheel.sped"',
            ":7: compare.wheel.sped is no output of rig; did you mean wheel.speed?",
        ),
        ("total = 1", "totl = 1", ":9: compare.wheel.speed.totl is not a key here; did you mean total?"),
        ("total = 1", "lag = -1", ":9: compare.wheel.speed.lag is -1; it must be at least 0"),
        ("total = 1", "weight = 0", "compare has only weights of 0"),
        ('"motor.torque"', '"motor.speed"', ":5: drive.motor.speed is no input of rig"),
        ("inertia = [0.5, 3]", "inertia = [3, 0.5]", ":12: free.wheel.inertia has the bounds 3 and 0.5"),
        (
            "inertia = [0.5, 3]",
            "inertia = [-1, 3]",
            ":12: free.wheel.inertia has the bound -1; it must be at least 0",
        ),
        ("inertia = [0.5, 3]", "inertia = 3", ":12: free.wheel.inertia is 3; it must be two finite bounds"),
        (
            "wheel.inertia",
            "wheel.inerta",
            ":12: free.wheel.inerta is no variable of rig; did you mean wheel.inertia?",
        ),
        ("check = true", "start = 9", ":18: logs[2] runs from 9 to 6 s"),
        (
            "check = true",
            "check = true\ndelay = [0, 1]",
            ":22: logs[2].delay has bounds, but a log for checking",
        ),
        ("other.csv", "lost.csv", ":19: logs[2].file is "),
        ('"run.csv"', '"run.csv"\ncheck = true', "every log is marked for checking"),
        ("trials = 80", "trials = = 80", "job.toml:2:10: is not valid TOML"),
    ],
)
def test_a_bad_job_is_refused_with_its_place_before_any_run(job, rig, monkeypatch, old, new, message):
    monkeypatch.setattr("halfshaft.api.fit.run_fit", None)
    job.write_text(JOB.replace(old, new))
    result = run_cli("fit", rig, "--job", job, "-o", job.parent / "out")
    assert (result.code, (job.parent / "out").exists()) == (2, False)
    assert message in result.err
