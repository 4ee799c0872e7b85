"""The simulate and presets commands."""

import tempfile
import zipfile

import numpy as np
import pytest
from fmpy.validation import validate_fmu
from matplotlib.image import imread

import halfshaft
from halfshaft.model.description.presets import preset_names
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from tests.support import fmu_of, run_cli
from tests.validation.models import TwoInertias


def test_a_preset_is_built_driven_and_plotted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run_cli("simulate", "hatchback")
    folder = tmp_path / "hatchback-simulation"
    assert ran.code == 0
    assert validate_fmu(str(folder / "hatchback.fmu")) == []
    assert imread(folder / "hatchback-drive.png").std() > 0
    table = np.genfromtxt(folder / "hatchback-drive.csv", delimiter=",", names=True)
    assert table["Gear"].max() >= 3
    assert table["Speed"][-1] == 0
    top = table["Speed"].argmax()
    assert f"{np.interp(100 / 3.6, table['Speed'][: top + 1], table['time'][: top + 1]):.2f} s" in ran.out
    assert f"{table['Distance'][-1] - table['Distance'][top]:.2f} m" in ran.out


@pytest.mark.parametrize("bite", [1200, 0], ids=["automatic clutch", "pedal only"])
def test_the_driver_works_a_manual(bite):
    results = halfshaft.simulate(
        fmu_of("coupe", vehicle=True), overrides={"clutch.clutchBiteRpm": bite}
    ).results
    assert results["Speed"].max() >= 100 / 3.6
    assert results["Speed"][-1] == 0
    assert results["GearRequest"].max() >= 2
    assert results["EngineRpm"].min() > 600
    assert results["ClutchPedal"].any() == (bite == 0)


def test_tire_torques_from_a_file_replace_the_vehicle(tmp_path):
    (tmp_path / "rig.csv").write_text("time,TireTorque_FL\n0,3\n2,3\n")
    results = halfshaft.simulate("kart", input=tmp_path / "rig.csv").results
    inertia = halfshaft.load("kart").parts["FL"].values["inertia"]
    assert "Speed" not in results
    assert results["WheelSpeed_FL"][-1] == pytest.approx(3 * 2 / inertia)


def test_a_model_without_wheels_runs_by_itself(tmp_path):
    pair = TwoInertias()
    simulation = halfshaft.simulate(pair.description(), tmp_path, duration=1.5)
    assert simulation.results.time[-1] == pytest.approx(1.5)
    assert f"slow ends at  {pair.final_speed:.6g} rad/s" in str(simulation)
    assert sorted(simulation.files) == sorted(tmp_path.iterdir())
    assert [path.suffix for path in simulation.files] == [".fmu", ".csv", ".png"]


def test_an_engine_without_wheels_gets_full_throttle_even_under_torque_control():
    rig = halfshaft.Description("motor rig")
    rig.add("motor", "electricMotor", maxTorque=20, maxPower=1e6, inertia=0.5, control="torque")
    rig.add("load", "inertia", inertia=1.5)
    rig.connect("motor.shaft", "load.a")
    simulation = halfshaft.simulate(rig)
    assert simulation.title == "motor rig: full-throttle"
    assert simulation.results["load.speed"][-1] == pytest.approx(20 / 2 * 10)


def test_a_model_that_nothing_moves_gets_a_notice(caplog):
    halfshaft.simulate(fmu_of(TwoInertias().description()), duration=0.1, overrides={"fast.initialSpeed": 0})
    assert "nothing moves" in caplog.text


def test_a_ready_fmu_takes_parameters_and_leaves_nothing_behind(tmp_path, monkeypatch):
    fmu = fmu_of(TwoInertias().description())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    results = halfshaft.simulate(fmu, duration=1, overrides={"slow.inertia": 0.3}).results
    assert results["slow.speed"][-1] == pytest.approx(TwoInertias(slow=0.3).final_speed)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scenario", "kikdown"], "did you mean kickdown?"),
        (["--scenario", "regeneration"], "needs an electric motor"),
        (["--scenario", "drive", "--input", "x.csv"], "give one of them"),
        (["--input", "absent.csv"], "absent.csv: cannot be read"),
        (["--duration", "0"], "--duration is 0"),
        (["--step", "nan"], "--step is nan"),
        (["--step", "1e-9"], "use a longer step"),
        (["--step", "1e-300"], "at least 1e-09 s"),
        (["--scenario", "free", "--step", "1e9"], "substeps"),
        (["--set", "Throttle=0.5"], "is set by the scenario drive itself"),
        (["--set", "InitialGear=1.5"], "whole number"),
        (["--set", "body.mas=1"], "did you mean body.mass?"),
        (["--set", "body.mass=-1"], "body.mass"),
        (["--set", "body.mass=heavy"], "takes one number"),
        (["--config", "x"], "is already built"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(tmp_path, options, message):
    ran = run_cli("simulate", fmu_of("hatchback", vehicle=True), "-o", tmp_path / "out", *options)
    assert (ran.code, message in ran.err) == (2, True), ran.err
    assert not (tmp_path / "out").exists()


def test_a_file_that_cannot_be_run_is_refused_with_the_cause(tmp_path):
    (tmp_path / "text.fmu").write_text("not an archive")
    with (
        zipfile.ZipFile(fmu_of("kart", vehicle=True)) as whole,
        zipfile.ZipFile(tmp_path / "bare.fmu", "w") as bare,
    ):
        bare.writestr("modelDescription.xml", whole.read("modelDescription.xml"))
    for name, message in {
        "absent": "cannot be read",
        "text": "is not an FMU",
        "bare": "has no binary",
    }.items():
        with pytest.raises(halfshaft.InputError, match=message):
            halfshaft.simulate(tmp_path / f"{name}.fmu")


def test_each_open_fmu_reports_its_own_refusal(car):
    for fmu in [car("hatchback"), car("kart")]:
        fmu.restart()
        with pytest.raises(halfshaft.HalfshaftError, match=f"{fmu.name} failed at 0 s: .*Throttle"):
            fmu["Throttle"] = np.nan


def test_a_scenario_needs_the_vehicle():
    with pytest.raises(halfshaft.InputError, match="built with --vehicle"):
        halfshaft.simulate(fmu_of("kart"))


def test_presets_lists_every_drivetrain_and_scenario():
    listed = {
        line.split()[0]: line.split()[1:] for line in run_cli("presets").out.splitlines() if line[:1] == " "
    }
    assert set(listed) == {*preset_names(), *SCENARIOS}
    assert all(listed.values())


def test_a_description_takes_the_fmu_s_own_names_too(tmp_path):
    settings = ["front.diffType=['open','spool']", "front.mode=1", "InitialSpeed=10", "Grip_F*=0.5"]
    ran = run_cli(
        "simulate", "hatchback", "-o", tmp_path, "--duration", 0.1, *(f"--set={s}" for s in settings)
    )
    assert ran.code == 0, ran.err
    first = np.genfromtxt(tmp_path / "hatchback-drive.csv", delimiter=",", names=True)[0]
    assert [first[name] for name in ("frontmode", "Speed", "Grip_FR", "Grip_RR")] == [1, 10, 0.5, 1]


@pytest.mark.parametrize("step", [0.1, 0.025])
def test_the_step_thins_the_rows_and_changes_no_result(step):
    usual, thinned = (halfshaft.simulate(fmu_of("coupe", vehicle=True), step=s) for s in (None, step))
    assert thinned.metrics == pytest.approx(usual.metrics, rel=1e-6)
    assert np.diff(thinned.results.time)[:-1] == pytest.approx(step)
    assert thinned.results.time[-1] == pytest.approx(usual.results.time[-1])


def test_its_own_csv_file_replays_a_manual_s_run(tmp_path):
    fmu = fmu_of("coupe", vehicle=True)
    driven = halfshaft.simulate(fmu, duration=4).results
    driven.write_csv(tmp_path / "driven.csv")
    replayed = halfshaft.simulate(fmu, input=tmp_path / "driven.csv", step=0.01).results
    assert driven["Gear"][-1] > 1
    assert replayed["Speed"] == pytest.approx(driven["Speed"], abs=1e-6)


def test_a_manual_starts_in_the_first_row_s_gear_and_shifts_by_way_of_neutral(tmp_path):
    (tmp_path / "lap.csv").write_text("time,GearRequest\n0,1\n0.5,0\n1,2\n1.5,0\n2,3\n2.5,3\n")
    fmu = fmu_of("coupe", vehicle=True)
    usual, told = (
        halfshaft.simulate(fmu, input=tmp_path / "lap.csv", overrides=given)
        for given in ({}, {"InitialGear": 0})
    )
    assert (usual.results["Gear"][0], told.results["Gear"][0]) == (1, 0)
    assert usual.metrics["shiftCount"] == 2


def test_it_spares_its_input_and_writes_all_files_or_none(tmp_path):
    fmu, out, lap = fmu_of("hatchback", vehicle=True), tmp_path / "out", "time,Throttle\n0,1\n0.1,1\n"
    table = out / f"{fmu.stem}-lap.csv"
    table.with_suffix(".png").mkdir(parents=True)
    table.write_text(lap)
    (tmp_path / "lap.csv").symlink_to(table)
    assert (
        "is one of this command's inputs"
        in run_cli("simulate", fmu, "--input", tmp_path / "lap.csv", "-o", out).err
    )
    table.replace(tmp_path / "lap.csv")
    assert "it is a folder" in run_cli("simulate", fmu, "--input", tmp_path / "lap.csv", "-o", out).err
    assert list(out.iterdir()) == [table.with_suffix(".png")]
