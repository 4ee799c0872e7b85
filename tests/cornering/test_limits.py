"""Beyond the tires' grip, at rest, and straight ahead."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.cornering.cars import (
    FRONT_STIFFNESS,
    GRAVITY,
    MASS,
    SLIP_STIFFNESS,
    WHEELS,
    car,
    description,
    on_tires,
)
from tests.support import Rig, fmu_of

TALL = {"body.cgHeight": 0.5} | on_tires(loadSensitivity=0.1, lateralFrictionRatio=0.9)
MOTIONS = ("Speed", "body.lateralSpeed", "YawRate", *(f"WheelSpeed_{wheel}" for wheel in WHEELS))
PEAK_SLIP = 1 + math.sqrt(3) / 2  # over the slip at which a linear tire would reach its grip
#: The speed at the start, and then seconds and inputs.
DRIVES = {
    "spin": (25, [(0.5, {"Steer": 0.15}), (2, {"Handbrake": 1}), (1, {"Handbrake": 0, "Steer": -0.5}), (3, {"Brake": 1})]),
    "reversing": (-12, [(2, {"Steer": 0.5}), (4, {"Brake": 0.2})]),
    "wound up": (4, [(1, {"Steer": 0.6, "center.mode": 1, "rear.mode": 1}), (3, {"Brake": 0.05})]),
}  # fmt: skip


@pytest.mark.parametrize("step", [1e-4, 1e-3, 1 / 60])
@pytest.mark.parametrize("drive", DRIVES)
def test_it_stays_within_the_ellipse_makes_no_energy_and_ends_at_exact_rest(drive, step):
    speed, plan = DRIVES[drive]
    rig = car(speed, TALL, step)
    stores, losses = (
        [name for name in rig.variables if name.endswith(end)] for end in ("storedEnergy", "lossEnergy")
    )
    forces = [f"tire{wheel}.{name}" for wheel in WHEELS for name in ("force", "lateralForce", "capacity")]
    names, energy = [*stores, *losses, *forces, "SolverResidual"], sum(rig[name] for name in stores)
    parts = [rig.record(seconds, names, inputs, every=max(step, 0.02)) for seconds, inputs in plan]
    run = {name: np.concatenate([part[name] for part in parts]) for name in names}

    along, across, grip = (np.array([run[name] for name in forces[first::3]]) for first in range(3))
    assert (np.hypot(along, across / 0.9) - grip).max() == approx(0, abs=1e-6)  # reached, and not passed
    stored = sum(run[name] for name in stores)
    assert np.diff(stored, prepend=energy).max() <= 0
    assert stored + sum(run[name] for name in losses) == approx(energy, rel=1e-8)
    assert run["SolverResidual"].max() < 1e-9
    assert [rig[name] for name in MOTIONS] == [0] * len(MOTIONS)


def test_a_car_that_spins_on_ice_keeps_its_course_and_its_speed():
    rig = car(20, step=1 / 60).run(0.3, {"Steer": 0.2}).run(0.1, {f"Grip_{wheel}": 0 for wheel in WHEELS})
    run = rig.record(10, ["X", "Y", "Heading"], every=1)
    travelled = np.diff(run["X"] + 1j * run["Y"])
    assert np.ptp(run["Heading"]) > math.pi
    assert travelled == approx(travelled[0], rel=1e-4)


@pytest.mark.parametrize(("ratio", "falloff"), [(1, -1), (0.8, 0.6)])
def test_a_tire_that_slides_opposes_its_sliding(ratio, falloff):
    """Its wheel is locked, and turned by about 45 degrees. At its peak it is as stiff across as along."""
    laws = on_tires(
        lateralFrictionRatio=ratio, falloffLat=falloff, peakSlipAngleDeg=math.degrees(math.atan(0.12))
    )
    laws |= on_tires(corneringStiffness=SLIP_STIFFNESS * PEAK_SLIP)
    rig = car(30, laws | {"FL.brakeTorque": 5000, "FR.brakeTorque": 5000}).run(
        0.3, {"Brake": 1, "Steer": 0.7}
    )
    along, across, angle = (rig[f"tireFL.{name}"] for name in ("force", "lateralForce", "slipAngle"))
    friction = 0.85 * math.cos(angle) ** 2 + (0.85 if falloff < 0 else falloff) * math.sin(angle) ** 2
    assert math.hypot(along, across / ratio) == approx(friction * rig["tireFL.load"], rel=1e-3)
    if ratio == 1:
        assert math.atan(across / along) == approx(angle, rel=0.01)


@pytest.mark.parametrize(("steer", "brake"), [(0.03, 0), (0.08, 0), (0.13, 0), (0.04, 0.3)])
def test_the_side_force_bends_from_half_the_grip_on_and_braking_softens_it(steer, brake):
    rig = car(25, on_tires(("RL", "RR"), peakFriction=3)).run(1.5, {"Steer": steer, "Brake": brake})
    across = -FRONT_STIFFNESS * math.tan(rig["tireFR.slipAngle"])
    combined = math.hypot(across, SLIP_STIFFNESS * rig["tireFR.slipRatio"])
    assert (combined > 0.6) == (steer > 0.03)
    bent = across / (1 + max(combined**2 - 0.25, 0) / (2 * PEAK_SLIP))
    assert rig["tireFR.lateralForce"] == approx(bent * rig["tireFR.load"], rel=2e-3)


@pytest.mark.parametrize("peak", [8, 20])
def test_the_grip_falls_from_the_peak_slip_angle_on(peak):
    rig = car(30, on_tires(peakSlipAngleDeg=peak)).run(0.5, {"Steer": 0.35})
    as_slip_ratio = 0.12 * math.tan(-rig["tireFR.slipAngle"]) / math.tan(math.radians(peak))
    friction = 1 - 0.15 * max(as_slip_ratio - 0.12, 0) / 0.88
    assert rig["tireFR.lateralForce"] == approx(friction * rig["tireFR.load"], rel=1e-3)


@pytest.mark.parametrize("step", [1e-3, 1 / 60])
def test_parked_on_a_hill_it_does_not_creep_as_the_wheels_are_turned(step):
    rig = car(0, TALL, step).run(0.5, {"Grade": 0.25, "Brake": 1})
    run = rig.record(
        2, ["X", "Y", "Heading"], every=0.05, control=lambda rig: {"Steer": 0.6 * math.sin(3 * rig.time)}
    )
    assert not any(run[name].any() for name in ("X", "Y", "Heading"))
    assert abs(rig["tireFL.lateralForce"]) < MASS * GRAVITY * 0.25 / 4


def test_with_no_steering_it_is_the_straight_car():
    names = ["Speed", "Distance", "WheelSpeed_FL", "WheelSpeed_RR"]
    plan = [{"drive.torque": 6000}, {"drive.torque": 300}, {"Handbrake": 1}, {"Brake": 1}, {"Grade": 0.1}]
    straight = Rig(fmu_of(description(), vehicle=True), {"body.cgHeight": 0.5})
    cornering = car(0, {"body.cgHeight": 0.5})
    for inputs in plan:
        ours, expected = (rig.record(1.5, names, inputs, every=0.05) for rig in (cornering, straight))
        for name in names:
            assert ours[name] == approx(expected[name], rel=1e-6, abs=1e-6)
    assert (cornering["Y"], cornering["Heading"], straight["Speed"]) == (0, 0, 0)
    assert not {"Steer", "body.trackWidth", "tireFL.lateralForce"} & straight.variables.keys()
