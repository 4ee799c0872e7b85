"""Signals that are read, forced and offset while running."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.base.errors import InputError
from tests.support import Rig, example, fmu_of, run_cli

pytestmark = pytest.mark.long


def bench():
    """A flywheel of 2 kg·m² at 50 rad/s, whose brake of 10 N·m a ramp holds at 0.3."""
    description = halfshaft.Description("bench")
    description.add("flywheel", "inertia", inertia=2, initialSpeed=50)
    description.add("pedal", "ramp", height=0, offset=0.3)
    description.add("B", "brake", maxTorque=10, signals={"command": "pedal.value"})
    description.connect("flywheel.a", "B.shaft")
    return description


@pytest.mark.parametrize(
    ("given", "command"),
    [({}, 0.3), ({"offset": 0.2, "value": 0.9}, 0.5), ({"forced": True, "value": 0.9, "offset": 0.2}, 0.9)],
)
def test_the_reader_gets_what_is_forced_or_else_what_is_asked_and_the_offset(given, command):
    overrides = {f"B.command.{key}": value for key, value in given.items()}
    with halfshaft.start(bench(), taps=["B.command"], overrides=overrides) as plant:
        plant.step(1)
        assert plant["B.command.asked"] == 0.3
        assert plant["flywheel.speed"] == approx(50 - 10 * command / 2)
        assert plant.linearize(["B.command.offset"], ["flywheel.speed"]).B.sum() == approx(
            -5 * ("forced" not in given)
        )


def test_taps_are_part_of_the_build_caches_key():
    with halfshaft.start(bench(), taps="B.*"), halfshaft.start(bench()) as plain, pytest.raises(InputError):
        plain["B.command.asked"]


def test_sweeps_step_functions_and_the_command_line_take_taps(tmp_path):
    table = halfshaft.sweep(bench(), {"B.command.offset": [0, 0.1]}, duration=1, taps=["B.command"], jobs=1)
    assert [row["flywheel.speed"] for row in table.rows] == approx([48.5, 48])

    function = halfshaft.step_function(
        bench(), 0.002, taps=["B.command"], inputs=["B.command.offset"], outputs=["B.torque"]
    )
    assert float(function(function.x0, 0.4)[1]) == approx(-7)

    source, played = halfshaft.convert(bench(), tmp_path / "bench.toml"), tmp_path / "fault.csv"
    played.write_text("time,B.command.forced\n0,0\n1,1\n2,1\n")
    arguments = [
        "--input",
        played,
        "--tap",
        "B.command",
        "--set",
        "B.command.value=1",
        "-o",
        tmp_path / "out",
    ]
    assert "43.5 rad/s" in run_cli("simulate", source, *arguments).out


def test_taps_that_are_not_used_change_no_bit():
    def pedals(rig):
        return {"Throttle": 0.8 * (rig.time < 9), "Brake": 0.5 * (rig.time >= 9)}

    plain, tapped = (Rig(fmu_of("automatic", vehicle=True, **options)) for options in ({}, {"taps": ["*"]}))
    names = [name for name, variable in plain.variables.items() if variable.causality == "output"]
    expected, found = (rig.record(14, names, every=0.25, control=pedals) for rig in (plain, tapped))
    assert expected["Gear"].max() > 1
    assert [name for name in names if not np.array_equal(expected[name], found[name])] == []


def tapped_automatic():
    return Rig(fmu_of("automatic", vehicle=True, taps=["*"]), {"InitialSpeed": 5})


def test_a_controller_shifts_by_the_speed_that_it_senses():
    sound, dead = tapped_automatic(), tapped_automatic()
    for rig, is_dead in ((sound, False), (dead, True)):
        rig.run(8, {"Throttle": 0.4, "gearbox.output.speed.forced": is_dead})
    assert dead["Gear"] == 1 < sound["Gear"]
    assert dead["gearbox.output.speed.asked"] > 10


@pytest.mark.parametrize(("given", "carried"), [(30, 30), (-5, 0)])
def test_a_clutch_inside_a_gearbox_slips_at_the_capacity_that_is_forced(given, carried):
    rig = tapped_automatic()
    rig.run(
        0.5, {"Throttle": 0.3, "gearbox.clutch.capacity.forced": True, "gearbox.clutch.capacity.value": given}
    )
    assert rig["gearbox.torque"] == approx(carried)
    assert rig["gearbox.slip"] < -10


def test_a_tap_that_names_no_signal_is_refused(tmp_path):
    source = halfshaft.convert(bench(), tmp_path / "bench.toml")
    result = run_cli("build", source, "--tap", "B.comand", "-o", tmp_path / "x.fmu")
    assert result.code
    assert "--tap: B.comand is no signal of this model; did you mean B.command?" in result.err
    assert not (tmp_path / "x.fmu").exists()
    with pytest.raises(InputError, match="is already built"):
        halfshaft.start(tmp_path / "x.fmu", taps=["B.command"])


def test_the_example_controller_leaves_out_the_gear_that_a_stuck_clutch_forbids(tmp_path):
    module = example("own_shift_controller")
    runs = module.compare()
    sound, stuck = ([*dict.fromkeys(run["gear"])] for run in runs.values())
    assert (sound[:4], stuck[:4]) == ([1, 2, 3, 4], [1, 2, 3, 5])
    for run in runs.values():
        ratio = {4: 5 / 3, 5: 9 / 7}[run["gear"][-1]]
        assert run["inputSpeed"][-1] == approx(ratio * 2.8 * run["speed"][-1] / 0.325, rel=0.02)
    module.plot(runs, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").stat().st_size > 10_000
