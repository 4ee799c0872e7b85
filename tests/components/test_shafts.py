"""Springs, play and one-way clutches, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import STEPS, Bench, alternates

FREQUENCY = 12  # Hz
J1, J2 = 0.5, 2.0
REDUCED = J1 * J2 / (J1 + J2)
STIFFNESS = REDUCED * (2 * math.pi * FREQUENCY) ** 2
GAP = 0.1


def between_masses(name, kind, **values):
    bench = Bench(name).add("part", kind, **values).add("brake", "brake", maxTorque=40)
    return bench.mass("J1", "part.a", inertia=J1).mass("J2", "part.b", "brake.shaft", inertia=J2)


# Each has an FMU of its own, since whether a substep is repeated depends on the whole model's energy.
SHAFT = between_masses("shaft", "springDamper", stiffness=STIFFNESS)
SHUNT = between_masses("shunt", "backlash", gap=GAP, stiffness=STIFFNESS)

RIGID = between_masses("rigid", "backlash", gap=GAP)
RIGID.add("freewheel", "freewheel", maxTorque=100).mass("pedals", "freewheel.a", inertia=J1)
RIGID.mass("wheel", "freewheel.b", inertia=J2)
RIGID.add("housing", "ground").add("backstop", "freewheel").connect("housing.shaft", "backstop.a")
RIGID.mass("drum", "backstop.b")
RIGID.add("stiff", "springDamper", stiffness=5e6, integration="backwardEuler")
RIGID.mass("near", "stiff.a").mass("far", "stiff.b")

ENERGIES = ["J1.storedEnergy", "J2.storedEnergy", "part.storedEnergy"]


def energy(run):
    return sum(run[name] for name in ENERGIES)


def rising_zeros(time, values):
    at = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return time[at] - values[at] * (time[at + 1] - time[at]) / (values[at + 1] - values[at])


def test_an_undamped_shaft_keeps_its_frequency_and_its_energy_for_ten_seconds():
    run = SHAFT.rig({"part.initialTwist": 0.05}).record(10, ["part.twist", "J1.speed", "J2.speed"])
    frequency = 1 / np.diff(rising_zeros(run["time"], run["part.twist"])).mean()
    total = J1 * run["J1.speed"] ** 2 + J2 * run["J2.speed"] ** 2 + STIFFNESS * run["part.twist"] ** 2
    drift = np.abs(total / (STIFFNESS * 0.05**2) - 1).max()
    print(f"frequency off by {frequency / FREQUENCY - 1:.2e}, energy by {drift:.1e}")
    assert frequency == approx(FREQUENCY, rel=0.002)
    assert drift < 0.001


def test_a_damped_shaft_decays_as_the_closed_form_does_and_books_what_it_loses():
    ratio, natural = 0.05, 2 * math.pi * FREQUENCY
    rig = SHAFT.rig({"part.damping": 2 * ratio * natural * REDUCED, "J1.initialSpeed": 3})
    run = rig.record(0.5, ["part.twist", "part.lossEnergy", *ENERGIES])
    damped = natural * math.sqrt(1 - ratio**2)
    expected = 3 / damped * np.exp(-ratio * natural * run["time"]) * np.sin(damped * run["time"])
    assert run["part.twist"] == approx(expected, abs=0.005 * 3 / damped)
    assert energy(run) + run["part.lossEnergy"] == approx(J1 * 3**2 / 2, rel=1e-9)


def test_a_shaft_carries_the_torque_that_accelerates_what_lies_beyond_it():
    rig = SHAFT.rig({"part.damping": 30}).run(2, {"J1Drive.torque": 100})
    assert rig["part.torque"] == approx(80)
    assert rig["part.twist"] == approx(80 / STIFFNESS)


@pytest.mark.parametrize("step", STEPS[:3])
@pytest.mark.parametrize("bench", [SHAFT, SHUNT], ids=["springDamper", "backlash"])
def test_a_spring_beside_friction_that_sticks_and_slips_never_gains_energy(bench, step):
    rig = bench.rig({"part.initialTwist": 0.3, "brake.command": 1}, step)
    run = rig.record(3, [*ENERGIES, "J2.speed"])
    assert np.count_nonzero(np.diff(run["J2.speed"] == 0)) > 2
    assert np.diff(energy(run)).max() < 1e-7


@pytest.mark.parametrize("step", STEPS[:3])
def test_backward_euler_settles_a_spring_that_is_too_stiff_for_the_step(step):
    run = RIGID.rig(step=step).record(60 * step, ["stiff.torque"], {"nearDrive.torque": 100})
    assert run["stiff.torque"][-1] == approx(50)
    assert not alternates(run["stiff.torque"][10:], noise=1e-3)


@pytest.mark.parametrize("step", STEPS[:3])
def test_a_trapezoidal_shaft_that_is_too_stiff_for_the_step_soon_stops_ringing(step):
    rig = SHAFT.rig({"part.stiffness": 5e7, "J1.initialSpeed": 3}, step)
    assert rig.run(30 * step)["part.slip"] == approx(0, abs=1e-6)
    assert rig["J2.speed"] == approx(3 * J1 / (J1 + J2))


@pytest.mark.parametrize("side", [1, -1])
def test_rigid_play_is_free_until_it_closes_and_then_conserves_momentum(side):
    run = RIGID.rig({"J1.initialSpeed": side * 2}).record(
        0.1, ["J1.speed", "J2.speed", "part.twist", "part.lossEnergy"]
    )
    contact = GAP / 2 / 2
    before, after = run["time"] < contact + 1e-9, run["time"] > contact + 0.0015
    assert run["J2.speed"][before] == approx(0, abs=1e-9)
    assert run["part.twist"] == approx(side * np.minimum(2 * run["time"], GAP / 2))
    for name in ("J1.speed", "J2.speed"):
        assert run[name][after] == approx(side * 2 * J1 / (J1 + J2))
    assert run["part.lossEnergy"][-1] == approx(REDUCED * 2**2 / 2)


def test_a_reversed_torque_crosses_the_whole_gap_before_it_arrives():
    rig = RIGID.rig({"part.initialTwist": GAP / 2}, step=0.0001).run(0.1, {"J1Drive.torque": 10})
    assert rig["part.torque"] == approx(8)
    run = rig.record(0.15, ["part.torque"], {"J1Drive.torque": -10})
    lands = run["time"][np.abs(run["part.torque"]) > 1e-9][0] - 0.1
    assert lands == approx(math.sqrt(2 * GAP * J1 / 10), abs=0.0002)
    assert run["part.torque"][-1] == approx(-8)


def test_elastic_play_rattles_with_the_period_of_two_flights_and_one_vibration():
    run = SHUNT.rig({"J1.initialSpeed": 2}).record(1, ["part.twist", "part.torque", *ENERGIES])
    assert np.diff(rising_zeros(run["time"], run["part.twist"])) == approx(
        2 * GAP / 2 + 1 / FREQUENCY, rel=0.005
    )
    assert run["part.torque"].max() == approx(2 * math.sqrt(STIFFNESS * REDUCED), rel=0.005)
    assert energy(run)[-1] == approx(J1 * 2**2 / 2, rel=0.02)


def test_damped_flanks_never_pull_and_are_idle_inside_the_gap():
    run = SHUNT.rig({"J1.initialSpeed": 4, "part.damping": 20}).record(1, ["part.twist", "part.torque"])
    inside = np.abs(run["part.twist"]) < GAP / 2
    assert (run["part.torque"] * run["part.twist"]).min() >= 0
    assert run["part.torque"][1:][inside[1:] & inside[:-1]] == approx(0, abs=1e-9)
    assert run["part.torque"].min() < 0 < run["part.torque"].max()


def test_a_freewheel_drives_forwards_and_then_overruns():
    rig = RIGID.rig().run(1, {"pedalsDrive.torque": 10})
    assert [rig["pedals.speed"], rig["wheel.speed"], rig["freewheel.torque"]] == approx([4, 4, 8])
    rig.run(0.5, {"pedalsDrive.torque": -10})
    assert [rig["pedals.speed"], rig["wheel.speed"], rig["freewheel.torque"]] == approx([-6, 4, 0])


def test_a_freewheel_catches_when_the_speeds_meet_and_loses_nothing():
    rig = RIGID.rig({"wheel.initialSpeed": 10}).run(0.5, {"pedalsDrive.torque": 10})
    assert [rig["pedals.speed"], rig["wheel.speed"]] == approx([10, 10])
    assert rig.run(0.5)["wheel.speed"] == approx(12)
    assert rig["freewheel.lossEnergy"] == approx(0, abs=1e-8)


def test_a_freewheel_slips_at_its_greatest_torque():
    rig = RIGID.rig().run(0.1, {"pedalsDrive.torque": 300})
    assert [rig["pedals.speed"], rig["wheel.speed"]] == approx([200 / J1 * 0.1, 100 / J2 * 0.1])


def test_a_grounded_freewheel_is_a_backstop():
    rig = RIGID.rig().run(1, {"drumDrive.torque": -30})
    assert rig["drum.speed"] == 0
    assert rig["housing.torque"] == approx(30)
    assert rig.run(1, {"drumDrive.torque": 30})["drum.speed"] == approx(30)
