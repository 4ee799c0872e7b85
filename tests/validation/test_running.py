"""The run loop, and what `simulate` makes of tables of inputs."""

import csv
import signal

import numpy as np
import pytest

import halfshaft
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import run
from tests.support import Rig, fmu_of, run_cli

RAMP = {"time": [0, 1, 1, 3], "Throttle": [0, 1, 0.25, 0.75]}


@pytest.fixture(scope="module")
def path():
    return fmu_of("hatchback", vehicle=True)


def test_the_results_are_the_bits_of_an_fmpy_loop(path):
    results = halfshaft.simulate(path, input=RAMP).results
    assert results["Throttle"][[1, 501, 1001, 2001]] == pytest.approx([0, 0.5, 0.25, 0.5])
    rig, names = Rig(path), [name for name in results if name != "time"]
    for row in range(1, len(results.time)):
        rig.set({"Throttle": results["Throttle"][row]}).fmu.doStep((row - 1) * 0.001, 0.001)
        if row % 100 == 0:
            assert {name: rig[name] for name in names} == {name: results[name][row] for name in names}


def test_neither_a_file_s_length_nor_the_rows_change_the_physics(path):
    times = np.repeat(np.arange(61) * 0.05, 2)[1:-1]
    pulses = np.repeat(np.arange(60) % 2 == 0, 2)

    def speed_at_3_s(end, **options):
        inputs = {"time": [*times, end], "Brake": [*pulses, 0]}
        results = halfshaft.simulate(path, input=inputs, overrides={"InitialSpeed": 30}, **options).results
        return results["Speed"][np.isclose(results.time, 3)].item()

    others = [speed_at_3_s(500, record=["Speed"]), speed_at_3_s(10, step=0.3), speed_at_3_s(10, step=1 / 60)]
    assert others == [speed_at_3_s(10)] * 3
    assert 5 < others[0] < 20


def test_record_keeps_only_what_is_named_and_spoils_neither_metrics_nor_figure(path):
    whole = halfshaft.simulate(path)
    some = halfshaft.simulate(path, record=["Speed", "gearbox.*", "body.mass"], plot=["tire*.slipRatio"])
    gearbox = [name for name in whole.results if name.startswith("gearbox.")]
    assert list(some.results) == ["time", "Speed", *gearbox, "body.mass"]
    assert all((some.results[name] == whole.results[name]).all() for name in ("time", "Speed", *gearbox))
    assert some.metrics == whole.metrics
    *usual, added = some.figure().axes
    assert len(usual) == len(whole.figure().axes)
    assert len([line for line in added.lines if line.get_label().endswith("slipRatio")]) == 4


@pytest.mark.parametrize("option", ["--record", "--plot"])
def test_a_misspelt_variable_gets_a_suggestion(path, tmp_path, option):
    ran = run_cli("simulate", path, "-o", tmp_path, option, "Sped")
    assert ran.code == 2 and f"{option}: Sped is no variable of hatchback; did you mean Speed?" in ran.err


def test_data_frames_go_in_and_come_out(path):
    pandas = pytest.importorskip("pandas")
    expected = halfshaft.simulate(path, input=RAMP, record="Speed").results
    frame = pandas.DataFrame(RAMP)
    by_duration = frame[["Throttle"]].set_index(pandas.to_timedelta(RAMP["time"], unit="s"))
    for given in (frame, frame.set_index("time"), by_duration, by_duration["Throttle"]):
        table = pandas.DataFrame(halfshaft.simulate(path, input=given, record=["Speed"]).results)
        assert table.to_dict("list") == {name: column.tolist() for name, column in expected.items()}
    with pytest.raises(halfshaft.InputError, match="is a list"):
        halfshaft.simulate(path, input=[1, 2])


def test_a_run_of_unknown_length_outgrows_its_first_tables(path):
    def script(fmu):
        fmu["Throttle"] = 0.3
        yield from [40, 0, 40]

    with opened(path) as fmu:
        grown = run(fmu, script, step=0.001, record=["Speed", "Gear"])
        sized = run(fmu, script, step=0.001, record=["Speed", "Gear"], duration=90)
    assert len(grown.time) == 80_002
    assert all((grown[name] == sized[name]).all() for name in sized)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_a_long_run_reports_progress_and_answers_ctrl_c(path):
    def progress(done, total):
        seen.append(done / total)
        if len(seen) == 1:
            signal.setitimer(signal.ITIMER_REAL, 0.01)

    seen, before = [], signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            halfshaft.simulate(path, input=RAMP, duration=1e5, record=[], progress=progress)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert 0 < seen[-1] < 0.02


def test_a_solver_miss_gets_a_notice(caplog):
    rig = halfshaft.Description("at odds")
    rig.add("fast", "speedSource")
    rig.add("slow", "speedSource", signals={"speed": 0})
    rig.add("shaft", "inertia", inertia=1)
    rig.connect("fast.shaft", "shaft.a")
    rig.add("other", "inertia", inertia=1)
    rig.add("bolt", "plainClutch", maxTorque=1e26, signals={"command": 1})
    rig.connect("shaft.b", "bolt.a")
    rig.connect("bolt.b", "other.a")
    rig.connect("slow.shaft", "other.b")
    path = fmu_of(rig)
    halfshaft.simulate(path, input={"time": [0, 0.01, 0.01, 0.013], "fast.speed": [0, 0, 5, 5]})
    halfshaft.sweep(path, {"fast.speed": [0, 5, 6]}, duration=0.01)
    with halfshaft.start(path) as plant:
        plant.step(0.001, {"fast.speed": 5})
        plant.step(0.001)
    simulated, swept, stepped = (text for text in caplog.messages if "ran out of rounds" in text)
    assert "in 3 steps, first at 0.01 s" in simulated
    assert "with fast.speed=5 (and likewise in 1 more" in swept
    assert "to 0.001 s" in stepped


def test_csv_files_hold_ten_digits_as_printf_rounds_them(tmp_path):
    random = np.random.default_rng(0)
    values = np.append(random.normal(size=3000) * 10.0 ** random.integers(-30, 30, 3000), [-0.0, 10, np.nan])
    whole = np.arange(len(values), dtype=np.int32)
    Results({"time": values, "=gear": whole}, {}).write_csv(tmp_path / "run.csv")
    header, *rows = csv.reader((tmp_path / "run.csv").read_text().splitlines())
    assert header == ["time", "'=gear"]
    assert [int(row[1]) for row in rows] == whole.tolist()
    assert [float(row[0]) for row in rows[:-3]] == [float(f"{value:.10g}") for value in values[:-3]]
    assert [row[0] for row in rows[-3:]] == ["0", "10", "nan"]


def test_a_first_gear_that_nothing_takes_gets_a_notice(path, caplog):
    for source in (path, fmu_of("hybrid", vehicle=True)):
        halfshaft.simulate(source, duration=0.01, overrides={"InitialGear": 2})
    assert caplog.messages == ["--set: InitialGear has no effect, since the model has no gearbox with gears"]


def test_a_sweep_plays_inputs_as_simulate_does_and_tells_them_apart_when_it_resumes(path, tmp_path):
    def swept(pedal):
        inputs = {"time": [0, 8], "Throttle": pedal}
        expected = halfshaft.simulate(path, input=inputs, overrides={"body.mass": 1500}, record=[]).metrics
        result = halfshaft.sweep(path, {"body.mass": [1500]}, tmp_path, input=inputs)
        assert {name: result.rows[0][name] for name in expected} == expected and "shiftTime" in expected
        return result.resumed

    assert [swept(1), swept(0.8)] == [0, 0]
    with pytest.raises(halfshaft.InputError, match="--vary: Throttle is set by input itself"):
        halfshaft.sweep(path, {"Throttle": [0, 1]}, input=RAMP)


def test_a_cycle_s_metrics_depend_neither_on_the_rows_nor_on_the_command():
    options = {"cycle": "udds", "duration": 60, "overrides": {"driver.footLag": 0.1}}
    usual = halfshaft.simulate("hatchback", **options)
    assert halfshaft.simulate("hatchback", step=1, record=["Speed"], **options).metrics == usual.metrics
    [row] = halfshaft.sweep("hatchback", {"Grip_*": [1]}, **options).rows
    assert row["fuelMass"] == usual.metrics["fuelMass"] == usual.results["FuelUsed"][-1] > 0
