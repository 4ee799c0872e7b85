"""`orders` against OpenTorsion, closed forms and the FMU."""

import csv
from functools import cache

import numpy as np
import pytest

import halfshaft
from halfshaft import Description
from tests.support import run_cli
from tests.torsion.models import (
    absorber,
    cylinder_terms,
    published,
    published_bend,
    six_cylinder,
)

SHAFTS = [f"shaft{number}.torque" for number in range(8)]


@cache
def crankshaft():
    return halfshaft.orders(six_cylinder(), np.arange(1000, 2551, 25), [*SHAFTS, "node0.angle"])


def test_the_six_cylinder_has_its_published_modes_and_critical_speed():
    found = crankshaft()
    assert found.frequencies[0] == pytest.approx(published("natural_frequencies.csv")["hz"], rel=1e-4)
    worst = max(found.critical_speeds, key=lambda each: each.amplitudes["shaft7.torque"])
    assert (worst.order, worst.rpm) == (6, pytest.approx(216.584 * 10, abs=0.5))


def test_it_has_the_published_orders_and_sums():
    """They take the pistons' acceleration from a series, and that is all that sets them apart."""
    found, peer, sums = crankshaft(), published("peer_orders.csv"), published("peer_sum.csv")
    series = abs(cylinder_terms(found.rpm, published_bend))
    assert series.ravel() == pytest.approx(peer["cylinder_Nm"], rel=0.005, abs=0.1)
    share = series / abs(cylinder_terms(found.rpm))
    columns = {
        "shaft0.torque": "pulley_shaft_Nm",
        "shaft7.torque": "flywheel_shaft_Nm",
        "node0.angle": "pulley_deg",
    }
    for name, column in columns.items():
        sizes = peer[column].reshape(63, 24) * (np.pi / 180 if "deg" in column else 1)
        notable = sizes > 0.05 * sizes.max(axis=1, keepdims=True)
        assert (share * found.amplitudes(name))[notable] == pytest.approx(sizes[notable], rel=0.005)
    assert found.summed("shaft7.torque") == pytest.approx(sums["sum_flywheel_Nm"], rel=0.02)
    assert found.overall("shaft7.torque") == pytest.approx(sums["half_peak_to_peak_flywheel_Nm"], rel=0.02)


def test_a_run_up_in_the_fmu_has_the_resonance_of_two_masses():
    """The six-cylinder's is in tests/benchmarks/torsion.py."""
    rig = Description("two masses")
    rig.add("rotor", "inertia", inertia=0.1)
    rig.add("slots", "ripple", orders=[4], amplitudes=[10], ratedRpm=1200)
    rig.add("shaft", "springDamper", stiffness=8000, lossFactor=0.1)
    rig.add("load", "inertia", inertia=0.4)
    rig.connect("rotor.a", "slots.shaft", "shaft.a")
    rig.connect("shaft.b", "load.a")
    run = halfshaft.orders(rig, [600, 900], "shaft.torque", run_up=True).run_up
    natural, spring = np.sqrt(8000 / 0.08), 1 + 0.1j
    expected = 8 * abs(spring / (spring - (4 * run.rpm * np.pi / 30 / natural) ** 2))
    assert run.amplitude("shaft.torque", 4) == pytest.approx(expected, rel=0.03)
    row, column = np.unravel_index(run.waterfalls["shaft.torque"].argmax(), (len(run.rpm), len(run.hertz)))
    assert (run.rpm[row] / 15, run.hertz[column]) == pytest.approx([natural / (2 * np.pi)] * 2, rel=0.01)


@pytest.mark.parametrize("rpm", [900, 4000])
def test_the_pendulums_notch_is_at_the_root_of_its_radii(rpm):
    rig, tried = absorber(), np.round(np.arange(1.9, 2.1, 0.01), 2).tolist()
    rig.parts["shaker"].values = {"orders": tried, "amplitudes": [20] * len(tried)}
    found = halfshaft.orders(rig, rpm, ["flywheel.speed", "pendulum.torque"])
    assert found.orders[found.amplitudes("flywheel.speed").argmin()] == pytest.approx(2, rel=0.01)
    assert found.amplitude("pendulum.torque", 2) == pytest.approx(20, rel=0.15)
    assert found.frequencies[0] == pytest.approx([rpm / 60 * 2 * np.sqrt(1 + 0.01 / 0.2)], rel=1e-3)


def geared(ratio=-2.5, load=0):
    """A propeller behind a gear and a coupling of two stages, with its motor's speed imposed."""
    rig = Description("geared")
    rig.add("motor", "speedSource")
    rig.add("slots", "ripple", orders=[6], amplitudes=[1])
    rig.add("gear", "gear", gearRatio=ratio)
    rig.add("play", "backlash", gap=0.01)
    rig.add("coupling", "springDamper", stiffness=4000, damping=2, stages=[[0.05, 9000]])
    rig.add("propeller", "inertia", inertia=0.5)
    rig.add("blades", "ripple", orders=[3], amplitudes=[30])
    rig.add("water", "drag", quadraticFriction=load)
    rig.connect("motor.shaft", "slots.shaft", "gear.input")
    rig.connect("gear.output", "play.a")
    rig.connect("play.b", "coupling.a")
    rig.connect("coupling.b", "propeller.a", "blades.shaft", "water.shaft")
    return rig


def test_orders_go_through_a_gear_and_the_load_chooses_the_stage_and_holds_the_play():
    rpm = np.linspace(300, 3000, 28)
    found = halfshaft.orders(geared(load=0.05), rpm, ["coupling.torque", "propeller.*e", "motor.torque"])
    speed = rpm * np.pi / 30 / 2.5
    pace, mean = 3j * speed, 0.05 * speed**2
    coupling = np.where(mean > 200, 9000, 4000) + 2 * pace
    angle = abs(30 / (coupling + 0.5 * pace**2 + 2 * 0.05 * speed * pace))
    assert list(found.orders) == [1.2, 6]
    assert found.amplitude("propeller.angle", 1.2) == pytest.approx(angle, rel=1e-4)
    assert found.amplitude("coupling.torque", 1.2) == pytest.approx(angle * abs(coupling), rel=1e-4)
    assert found.amplitude("motor.torque", 1.2) == pytest.approx(angle * abs(coupling) / 2.5, rel=1e-4)
    assert found.amplitude("motor.torque", 6) == pytest.approx(1)
    assert list(found.rattles["play"]) == list(angle * abs(coupling) > mean)
    assert 0 < found.rattles["play"].sum() < 28
    with pytest.raises(halfshaft.InputError, match=r"is 2, at which nothing pulses; the orders are 1\.2, 6"):
        found.amplitude("motor.torque", 2)


def test_a_remark_names_each_stretch_of_speeds_by_itself():
    rig = geared(load=0.08)
    rig.parts["coupling"].values = {"stiffness": 9000, "damping": 0.2}  # its resonance is at 1,068 rpm
    rpm = np.arange(100, 1500, 10)
    found = halfshaft.orders(rig, rpm)
    starts, ends = (rpm[np.diff(found.rattles["play"] * 1, **{end: 0}) == sign] for end, sign in (("prepend", 1), ("append", -1)))  # fmt: skip
    assert f"between 100 and {ends[0]} rpm, and between {starts[1]} and {ends[1]} rpm, so" in str(found)


def test_the_command_writes_a_page_and_a_table(tmp_path):
    rig = geared(load=0.05)
    rig.name = "<b>boat"
    source = halfshaft.convert(rig, tmp_path / "boat.toml")
    done = run_cli(
        "orders", source, "--rpm", "300:3000:100", "--outputs", "coupling.torque", "-o", tmp_path / "out"
    )
    assert done.code == 0 and "where order 1.2 meets" in done.out and "play rattles between 300" in done.out
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;boat" in page and page.count("data:image/png") == 2
    rows = list(csv.DictReader((tmp_path / "out" / "orders.csv").read_text(encoding="utf-8").splitlines()))
    expected = halfshaft.orders(rig, range(300, 3001, 100)).amplitude("coupling.torque", 1.2)
    assert [float(row["coupling.torque order 1.2"]) for row in rows] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rpm", "6000:800"], "--rpm is '6000:800'; the speeds must be above 0, and rise"),
        (["--rpm", "800-6000"], "write the lowest speed, the highest"),
        (["--rpm", "800:nan"], "write the lowest speed, the highest"),
        (["--rpm", "800:6000:1e-9"], "over 5000 speeds"),
        (["--rpm", "0"], "--rpm is 0"),
        ([], "--rpm is needed, since slots has no idle and redline"),
        (["--rpm", "900", "--run-up"], "a run-up needs a range"),
        (["--rpm", "900", "--throttle", "50"], "--throttle is 50"),
        (["--rpm", "900", "--gear", "3"], "--gear is 3"),
        (["--rpm", "900", "--outputs", "coupling.torq"], "coupling.torq is no output; did you mean"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(tmp_path, arguments, message):
    done = run_cli(
        "orders", halfshaft.convert(geared(), tmp_path / "boat.toml"), *arguments, "-o", tmp_path / "out"
    )
    assert done.code == 2 and message in done.err and not (tmp_path / "out").exists()


def test_a_smooth_engine_has_no_orders():
    with pytest.raises(halfshaft.InputError, match="has nothing that pulses; set pulses = true"):
        halfshaft.orders("kart", [3000])
