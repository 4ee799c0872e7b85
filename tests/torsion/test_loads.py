"""Peaks, rainflow counts and revolutions."""

import csv
from collections import Counter

import numpy as np
import pytest
import rainflow

import halfshaft
from halfshaft import Description
from halfshaft.validation.analysis.loads import Rainflow
from tests.validation.conftest import undrawn  # noqa: F401


def counted(pieces):
    count = Rainflow()
    return [cycle for piece in pieces for cycle in count.add(np.array(piece, float))] + count.rest()


def by_range(cycles):
    totals = Counter()
    for size, _, count in cycles:
        totals[size] += count
    return totals


@pytest.mark.parametrize("pieces", [1, 2, 4, 9])
def test_the_count_is_that_of_the_worked_example_in_astm_e1049(pieces):
    history = np.array_split([-2, 1, -3, 5, -1, 3, -4, 4, -2], pieces)
    assert by_range(counted(history)) == {3: 0.5, 4: 1.5, 6: 0.5, 8: 1, 9: 0.5}


@pytest.mark.parametrize("seed", range(5))
def test_a_history_in_pieces_counts_as_it_does_whole(seed):
    history = np.random.default_rng(seed).integers(-6, 7, 600).cumsum() // 4
    whole = [cycle[:3] for cycle in rainflow.extract_cycles(history.tolist()) if cycle[0]]
    assert by_range(counted(np.array_split(history, 37))) == by_range(whole)


def test_a_steady_swing_leaves_nothing_to_pile_up():
    count = Rainflow()
    assert sum(cycle[2] for _ in range(50) for cycle in count.add(np.tile([-1.0, 1.0], 10))) == 499
    assert count.rest() == [(2, 0, 0.5)]


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.usefixtures("undrawn")
def test_validate_counts_every_substep_of_a_shaft(tmp_path):
    """A ripple of 400 Hz falls between the rows, which are 10 ms apart."""
    rig = Description("rig")
    rig.add("dyno", "speedSource", {"speed": 80 * np.pi})
    rig.add("shaft", "springDamper", stiffness=1e5, damping=10, initialTwist=1e-3)
    rig.add("rotor", "inertia", inertia=1e-3, initialSpeed=80 * np.pi)
    rig.add("load", "torqueSource", {"torque": -100})
    rig.add("slots", "ripple", orders=[10], amplitudes=[31])
    rig.connect("dyno.shaft", "shaft.a")
    rig.connect("shaft.b", "rotor.a", "load.shaft", "slots.shaft")
    found = halfshaft.validate(rig, tmp_path, duration=2)
    [loads] = found.sections[0].loads
    pace = 800j * np.pi
    swing = 31 * abs((1e5 + 10 * pace) / (1e5 + 10 * pace + 1e-3 * pace**2))
    assert loads.lowest == pytest.approx(100 - swing, rel=0.02)
    assert loads.highest == pytest.approx(100 + swing, rel=0.02)
    cycles = [
        row
        for row in rows(tmp_path / "rainflow.csv")
        if float(row["rangeFrom"]) < 2 * swing < float(row["rangeTo"])
    ]
    assert sum(float(row["cycles"]) for row in cycles) == pytest.approx(800, abs=2)
    turns = rows(tmp_path / "revolutions.csv")
    assert sum(float(row["forwards"]) for row in turns) == pytest.approx(80, rel=1e-8)
    # A sine spends a third of its time beyond half of its amplitude, on either side.
    above = np.interp(
        100 + swing / 2,
        [float(row["torqueTo"]) for row in turns],
        np.cumsum([float(row["forwards"]) for row in turns]),
    )
    assert 80 - above == pytest.approx(80 / 3, rel=0.03)
    assert float(rows(tmp_path / "loads.csv")[0]["highest"]) == pytest.approx(loads.highest)


@pytest.mark.usefixtures("undrawn")
def test_a_cars_revolutions_are_by_gear_and_add_up_to_each_shafts_angle(tmp_path):
    pedals = {"time": [0, 8], "Throttle": [1, 1]}
    [section] = halfshaft.validate("hatchback", tmp_path, input=pedals).sections
    seen = halfshaft.simulate("hatchback", input=pedals).results
    loads = {each.shaft: each for each in section.loads}
    assert list(loads) == ["gearbox input", "FL half-shaft", "FR half-shaft"]
    for shaft, speed in (("gearbox input", "gearbox.shaftSpeed"), ("FL half-shaft", "WheelSpeed_FL")):
        turns = np.diff(seen.time) * (seen[speed][1:] + seen[speed][:-1]) / (4 * np.pi)
        assert sum(each.forwards - each.backwards for each in loads[shaft].revolutions) == pytest.approx(
            turns.sum()
        )
        second = sum(each.forwards for each in loads[shaft].revolutions if each.gear == 2)
        assert second == pytest.approx(turns[seen["Gear"][1:] == 2].sum()) and second > 10
    assert loads["FL half-shaft"].highest == pytest.approx(seen["DriveTorque_FL"].max())
