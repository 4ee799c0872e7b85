"""`plant.linearize` and the state by name, against closed forms and the FMU itself."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.io import loadmat
from scipy.linalg import expm

import halfshaft
from halfshaft import InputError
from tests.control import comparisons
from tests.control.models import DAMPING, ELASTIC, J1, J2, J3, STIFFNESS, rig
from tests.inspection.models import described
from tests.support import fmu_of


@pytest.fixture(scope="module")
def opened_rig():
    with halfshaft.start(fmu_of(rig())) as plant:
        yield plant


@pytest.fixture
def bench(opened_rig):
    opened_rig.reset({"clutch.command": 1})
    return opened_rig


def two_masses(second):
    """In the states J1.speed, J2.speed and shaft.twist."""
    torque = np.array([DAMPING, -DAMPING, STIFFNESS])
    return np.array([-torque / J1, torque / second, [1, -1, 0]])


def test_a_stuck_clutch_joins_its_inertias_and_its_far_speed_is_left_out(bench):
    bench.step(0.2, {"drive.torque": 20})
    linear = bench.linearize(["drive.torque", "clutch.command"], ["J3.speed", "shaft.torque"])
    assert linear.states == ["J2.speed", "J1.speed", "shaft.twist"]
    assert [linear.units[name] for name in linear.states] == ["rad/s", "rad/s", "rad"]
    order = [1, 0, 2]
    assert linear.A[np.ix_(order, order)] == approx(two_masses(J2 + J3), rel=1e-6, abs=1e-6)
    assert linear.B[order] == approx(np.array([[1 / J1, 0], [0, 0], [0, 0]]), abs=1e-6)
    assert linear.C[:, order] == approx(np.array([[0, 1, 0], [DAMPING, -DAMPING, STIFFNESS]]), abs=1e-5)
    assert np.abs(linear.D).max() < 1e-6
    assert linear.drift == approx(linear.A @ linear.x0 + linear.B @ linear.u0, rel=1e-3)
    reduced = J1 * (J2 + J3) / (J1 + J2 + J3)
    assert linear.shuffle.natural_frequency == approx(math.sqrt(STIFFNESS / reduced) / math.tau, rel=1e-6)
    assert linear.shuffle.damping_ratio == approx(DAMPING / 2 / math.sqrt(STIFFNESS * reduced), rel=1e-6)
    assert linear.switches == []


def test_a_slipping_clutch_parts_them_and_its_command_becomes_a_torque(bench):
    bench.reset({"clutch.command": 0.5, "J3.initialSpeed": -100})
    bench.step(0.1)
    linear = bench.linearize("clutch.command", "J3.speed")
    assert sorted(linear.poles.imag) == approx(sorted([0, *np.linalg.eigvals(two_masses(J2)).imag]), abs=1e-4)
    pushed = dict(zip(linear.states, linear.B[:, 0], strict=True))
    assert pushed == approx(
        {"J1.speed": 0, "J2.speed": -50 / J2, "J3.speed": 50 / J3, "shaft.twist": 0}, abs=1e-5
    )


@pytest.mark.parametrize("step", [0.0004, 0.01])
def test_a_sampled_model_is_the_fmus_own_step_and_near_the_continuous_one(bench, step):
    bench.step(0.2, {"drive.torque": 20})
    error, sampled = comparisons.step_error(bench, "drive.torque", ["J3.speed", "shaft.twist"], 30, step, 0.1)
    assert error < 1e-6
    assert np.allclose(sampled.A, expm(bench.linearize().A * step), rtol=0.01, atol=1e-4)
    assert sampled.shuffle.frequency == approx(bench.linearize().shuffle.frequency, rel=1e-3)


def test_a_point_on_a_switch_is_named_and_the_plant_is_left_as_it_was(bench, caplog):
    carried = 50 / J3  # rad/s²: the clutch is at its limit
    bench["shaft.twist"] = carried * (J2 + J3) / STIFFNESS
    bench["drive.torque"] = carried * (J1 + J2 + J3)
    before = bench.save()
    assert bench.linearize("drive.torque").switches == ["clutch"]
    assert "lies on a switch in clutch" in caplog.text
    assert bench.save() == before


def test_a_state_is_set_by_name_and_takes_what_is_stuck_to_it_along(bench):
    bench.set_state({"J1.speed": 7, "J2.speed": 7, "shaft.twist": 0.01})
    assert [bench["J3.speed"], bench.state["shaft.twist"]] == [7, 0.01]
    bench.step(0.1)
    expected = expm(0.1 * two_masses(J2 + J3)) @ [7, 7, 0.01]
    assert [bench["J1.speed"], bench["J3.speed"], bench["shaft.twist"]] == approx(expected, abs=1e-3)
    bench["J3.speed"] = 30  # the one that would follow: now the clutch slips
    assert bench["J2.speed"] == approx(expected[1], abs=1e-3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda plant: plant.linearize(["drive.torqe"]), "did you mean drive.torque"),
        (lambda plant: plant.linearize([], ["SolverRounds"]), "has no derivative"),
        (lambda plant: plant.linearize(step=0), "step is 0; it must be at least"),
        (lambda plant: plant.set_state({"J1.speed": 1, "shaft.twst": 1}), "did you mean shaft.twist"),
        (lambda plant: plant.set_state({"J1.speed": math.nan}), "must be a finite number"),
        (lambda plant: plant.__setitem__("shaft.torque", 1), "an output"),
        (lambda plant: plant.linearize().save("model.csv"), "must end in .mat"),
    ],
)
def test_what_is_refused_says_why_and_changes_nothing(bench, call, cause):
    before = bench.save()
    with pytest.raises(InputError, match=cause):
        call(bench)
    assert bench.save() == before


def test_it_goes_to_matlab_and_to_python_control(bench, tmp_path):
    linear = bench.linearize("drive.torque", "J*.speed", step=0.002)
    saved = loadmat(linear.save(tmp_path / "rig.mat"), squeeze_me=True)
    assert np.array_equal(saved["A"], linear.A) and saved["Ts"] == 0.002
    assert list(saved["OutputName"]) == ["J1.speed", "J2.speed", "J3.speed"]
    system = pytest.importorskip("control").ss(linear.to_control())
    assert (system.dt, system.input_labels) == (0.002, ["drive_torque"])
    assert system(np.exp(2j * math.pi * 5 * 0.002)) == approx(linear.response(5)[0])


def elastic_car(speed, wheels, motor, pedal):
    """By Lagrange, in the speeds of the motor, the left joint, RL, RR, FL, FR and the body, and two twists."""
    ratio, radius, mass, unit = 9.45, 0.34, 1830, np.eye(7)
    left, right = unit[1], 2 / ratio * unit[0] - unit[1]
    inertia = np.diag([0.06, 0, 1.7, 1.7, 1.7, 1.7, mass]) + 0.04 * (
        np.outer(left, left) + np.outer(right, right)
    )
    twists = np.array([left - unit[2], right - unit[3]])
    damping = 10 * twists.T @ twists
    for i, wheel, share in zip(range(2, 6), wheels, np.array([1.5, 1.5, 1.38, 1.38]) / 2.88, strict=True):
        stiffness = 22 * mass * 9.80665 * share / 2 / speed
        damping += stiffness * np.outer(
            radius * unit[i] - unit[6], radius * (unit[i] - wheel / speed * unit[6])
        )
    damping[6, 6] += 1.225 * 0.24 * 2.25 * speed
    damping[0, 0] += pedal * 190_000 / motor**2 if motor > 190_000 / 360 else 0
    forces = np.linalg.solve(inertia, -np.hstack([damping, 8000 * twists.T]))
    return np.vstack([forces, np.hstack([twists, np.zeros((2, 2))])])


@pytest.mark.parametrize("speed", [4, 12, 25])
def test_a_car_with_elastic_shafts_has_the_poles_of_a_model_derived_by_hand(plant_of, speed):
    plant = plant_of(ELASTIC, {"InitialSpeed": speed, "body.cgHeight": 0})
    plant.step(1.5, Throttle=0.2)
    wheels = [plant[f"{name}.speed"] for name in ("RL", "RR", "FL", "FR")]
    expected = np.linalg.eigvals(elastic_car(plant["Speed"], wheels, plant["motor.speed"], 0.2))
    poles = plant.linearize().poles
    print(f"off by {np.abs(poles / np.sort_complex(expected) - 1).max():.1e}")
    assert poles == approx(np.sort_complex(expected), rel=1e-4)


@pytest.mark.parametrize("state", comparisons.STATES)
@pytest.mark.parametrize("preset", ["automatic", "hybrid", "coupe"])
def test_it_predicts_the_fmus_answer_to_a_small_step(plant_of, preset, state):
    comparisons.bring(plant := plant_of(preset), state)
    for name in ("Throttle", "Grade"):
        assert comparisons.step_error(plant, name)[0] < 0.01
    linear = plant.linearize("Throttle", "Speed")
    assert ("body.speed" in linear.states) == (state != "held")
    assert set(linear.states) <= plant.state.keys()


def test_a_step_of_several_substeps_holds_the_speed_that_a_tires_damping_refers_to():
    start = {"InitialGear": 2, "GearRequest": 2, "InitialWheelSpeed_*": 30, "TireDamping_*": 50}
    with halfshaft.start(fmu_of("coupe"), overrides=start) as plant:
        plant.step(0.3, Throttle=0.3)
        outputs = ["WheelSpeed_RL", "DriveTorque_RL", "TireTorqueApplied_RL"]
        assert comparisons.step_error(plant, "Throttle", outputs, 4, 0.005)[0] < 0.01


def test_a_model_with_no_row_at_all_is_an_integrator():
    parts = {"J": ("inertia", {"inertia": 2}), "drive": ("torqueSource", {})}
    with halfshaft.start(fmu_of(described("mass", parts, "J.a drive.shaft"))) as plant:
        linear = plant.linearize("drive.torque", "J.angle")
    assert linear.states == ["J.speed", "J.angle"]
    assert linear.response(1)[0, 0, 0] == approx(-1 / 2 / math.tau**2)


def test_a_pedal_at_either_end_still_has_its_effect(plant_of):
    plant, gains = plant_of(ELASTIC, {"InitialSpeed": 10}), []
    for pedal in (0, 1):
        plant.step(0.5, Throttle=pedal)
        linear = plant.linearize("Throttle", "EngineTorque")
        gains.append(linear.D[0, 0])
        assert linear.switches == ["motor"]
    assert gains == approx([360 + 40] * 2)


def test_a_car_at_rest_rolls_when_its_body_is_given_a_speed(plant_of):
    plant = plant_of(ELASTIC)
    plant["body.speed"] = 10
    assert [plant["FL.speed"], plant["RR.speed"]] == approx([10 / 0.34] * 2)
