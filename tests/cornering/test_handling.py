"""The cornering body against the single-track model, plain geometry and an independent vehicle model."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import halfshaft
from halfshaft.validation.analysis.handling import wind_up
from halfshaft.validation.running.instances.instance import opened
from tests.cornering.cars import (
    AHEAD,
    BEHIND,
    FRONT_STIFFNESS,
    FRONT_WEIGHT,
    GRAVITY,
    MASS,
    RADIUS,
    REAR_STIFFNESS,
    REAR_WEIGHT,
    SLIP_STIFFNESS,
    TRACK,
    WHEELBASE,
    WHEELS,
    YAW_INERTIA,
    car,
    description,
    on_tires,
    plain_fmu,
)

UNDERSTEER = (1 / FRONT_STIFFNESS - 1 / REAR_STIFFNESS) / GRAVITY  # rad per m/s²


def single_track(speed):
    """A and B, for the sideways speed and the yaw rate."""
    front, rear = FRONT_STIFFNESS * FRONT_WEIGHT, REAR_STIFFNESS * REAR_WEIGHT
    moment = AHEAD * front - BEHIND * rear
    damping = np.array([[front + rear, moment], [moment, AHEAD**2 * front + BEHIND**2 * rear]]) / speed
    inertias = np.array([MASS, YAW_INERTIA])
    return -damping / inertias[:, None] - [[0, speed], [0, 0]], front * np.array([1, AHEAD]) / inertias


@pytest.mark.parametrize("step", [0.001, 1 / 60])
@pytest.mark.parametrize("speed", [10, 20, 40])
def test_a_steady_turn_is_the_single_track_models(speed, step):
    rig = car(speed, step=step).run(4, {"Steer": 0.01})
    speed, lateral = rig["Speed"], rig["LateralAcceleration"]
    assert rig["YawRate"] / 0.01 == approx(speed / (WHEELBASE + UNDERSTEER * speed**2), rel=2e-3)
    assert lateral == approx(speed * rig["YawRate"], rel=2e-3)
    assert (0.01 - WHEELBASE * rig["YawRate"] / speed) / lateral == approx(UNDERSTEER, rel=5e-3)
    rear_slip = -lateral / GRAVITY / REAR_STIFFNESS
    assert rig["SideSlip"] == approx(BEHIND * rig["YawRate"] / speed + rear_slip, rel=5e-3)
    assert rig["tireRL.slipAngle"] == approx(rear_slip, rel=5e-3)


@pytest.fixture(scope="module")
def plant():
    with halfshaft.start(plain_fmu(), cornering=True) as started:
        yield started


@pytest.mark.parametrize("speed", [8, 30])
def test_the_linear_model_has_the_single_track_models_poles_and_response(plant, speed):
    plant.reset(InitialSpeed=speed)
    plant.step(0.1)
    linear = plant.linearize(["Steer"], ["YawRate", "Heading"])
    dynamics, steering = single_track(speed)
    assert linear.switches == []
    for pole in np.linalg.eigvals(dynamics):
        assert np.abs(np.linalg.eigvals(linear.A) - pole).min() < 0.01 * abs(pole)
    turning = 2j * math.pi
    yaw_rate = np.linalg.solve(turning * np.eye(2) - dynamics, steering)[1]
    assert linear.response([1])[0, :, 0] == approx([yaw_rate, yaw_rate / turning], rel=0.01)


def test_a_wheel_in_the_air_leaves_the_linear_model_finite(plant):
    plant.reset({"InitialSpeed": 20, "body.cgHeight": 0.9, "body.frontRollShare": 0, "Steer": 0.055})
    plant.step(3)
    assert plant["tireRL.load"] == 0
    linear, before = plant.linearize(["Steer"], ["YawRate"], step=0.1), plant.save()
    rates = []
    for steer in (0.055, 0.0551):
        plant.restore(before)
        plant.step(0.1, Steer=steer)
        rates.append(plant["YawRate"])
    assert (linear.C @ linear.B + linear.D).item() == approx((rates[1] - rates[0]) / 1e-4, rel=0.02)


def test_the_step_function_is_the_fmus_step_and_has_the_steerings_slope():
    import casadi

    shown = ["YawRate", "X", "Y"]
    step = halfshaft.step_function(
        description(), 0.01, cornering=True, inputs=["Steer"], outputs=shown, overrides={"InitialSpeed": 20}
    )
    steer = casadi.MX.sym("steer")
    _, outputs = step.mapaccum(50)(step.x0, steer)
    after = casadi.Function("after", [steer], [outputs[:, -1], casadi.jacobian(outputs[0, -1], steer)])
    values, slope = after(0.02)
    rig = car(20).run(0.5, {"Steer": 0.02})
    assert values.full().ravel() == approx([rig[name] for name in shown], rel=1e-8)
    assert float(slope) == approx(rig["YawRate"] / 0.02, rel=5e-3)


@pytest.mark.parametrize(("speed", "steer"), [(1, 0.5), (-1, -0.3)])
def test_at_walking_pace_the_wheels_and_the_path_follow_the_geometry(speed, steer):
    from scipy.optimize import brentq

    def mean_angle(radius):
        return np.mean([math.atan(WHEELBASE / (radius + side * TRACK / 2)) for side in (-1, 1)]) - abs(steer)

    radius = math.copysign(brentq(mean_angle, 1, 100), steer)  # of the rear axle's middle
    rig = car(speed).run(8, {"Steer": steer})
    arms = [math.hypot(ahead, radius - side * TRACK / 2) for ahead in (WHEELBASE, 0) for side in (1, -1)]
    rolling = [rig["Speed"] * arm / abs(radius) / RADIUS for arm in arms]
    assert [rig[f"WheelSpeed_{wheel}"] for wheel in WHEELS] == approx(rolling, rel=2e-3)
    heading = rig["Heading"]
    assert heading == approx(rig["Distance"] / radius, rel=0.01)
    centre = complex(-BEHIND, radius)
    assert complex(rig["X"], rig["Y"]) == approx(centre * (1 - np.exp(1j * heading)), rel=0.01)


def test_wheels_that_are_steered_in_parallel_scrub():
    """Each is off Ackermann's angle by half of what that has between them."""
    rig = car(1, {"body.ackermann": 0}).run(1, {"Steer": 0.2})
    apart = math.sin(0.2) ** 2 * TRACK / WHEELBASE
    assert rig["tireFL.slipAngle"] - rig["tireFR.slipAngle"] == approx(apart, rel=0.02)


def test_a_spool_resists_the_turn_by_its_tires_slip():
    rig = car(15).run(3, {"Steer": 0.03, "rear.mode": 1})
    speed, yaw_rate = rig["Speed"], rig["YawRate"]
    damping = SLIP_STIFFNESS * REAR_WEIGHT * TRACK**2 / (4 * speed)  # N·m per rad/s
    assert (rig["tireRR.force"] - rig["tireRL.force"]) * TRACK / 2 == approx(-damping * yaw_rate, rel=5e-3)
    assert rig["rear.crossTorque"] == approx(damping * yaw_rate * RADIUS / TRACK, rel=5e-3)
    dynamics, steering = single_track(speed)
    dynamics[1, 1] -= damping / YAW_INERTIA
    assert yaw_rate == approx(np.linalg.solve(dynamics, -0.03 * steering)[1], rel=5e-3)


def test_a_locked_centre_winds_up_by_the_axles_different_paths():
    """The tires are stiff sideways, so that the paths are those of the geometry."""
    rig = car(1.5, on_tires(corneringStiffness=500)).run(1, {"Steer": 0.2, "center.mode": 1}).run()
    further = 1 / math.cos(0.2)  # the front axle's path over the rear's
    force = SLIP_STIFFNESS * (further - 1) / (further / FRONT_WEIGHT + 1 / REAR_WEIGHT)
    assert rig["CenterLockTorque"] == approx(-force * RADIUS, rel=0.015)
    assert rig["DriveTorque_RL"] + rig["DriveTorque_RR"] == approx(force * RADIUS, rel=0.015)
    torques = rig.record(0.01, [f"DriveTorque_{wheel}" for wheel in WHEELS])
    with opened(plain_fmu()) as fmu:
        assert wind_up(torques, fmu) == approx(force * RADIUS, rel=0.015)


@pytest.mark.parametrize(("given", "share"), [(-1, BEHIND / WHEELBASE + 0.1), (0.3, 0.3)])
def test_load_moves_to_the_outer_wheels(given, share):
    rig = car(20, {"body.cgHeight": 0.5, "body.frontRollShare": given}).run(3, {"Steer": 0.03})
    moved = MASS * rig["LateralAcceleration"] * 0.5 / TRACK
    assert rig["tireFR.load"] - rig["tireFL.load"] == approx(2 * share * moved, rel=1e-3)
    assert rig["tireRR.load"] - rig["tireRL.load"] == approx(2 * (1 - share) * moved, rel=1e-3)
    assert rig["body.loadTransferRatio"] == approx(2 * moved / (MASS * GRAVITY), rel=1e-3)


def test_once_an_inner_wheel_lifts_the_other_axle_takes_the_rest():
    rig = car(20, {"body.cgHeight": 0.9, "body.frontRollShare": 0}).run(3, {"Steer": 0.055})
    loads = [rig[f"tire{wheel}.load"] for wheel in WHEELS]
    assert loads[2] == 0 and sum(loads) == approx(MASS * GRAVITY)
    assert np.dot(loads, [-1, 1, -1, 1]) * TRACK / 2 == approx(
        MASS * rig["LateralAcceleration"] * 0.9, rel=1e-3
    )


@pytest.mark.parametrize("speed", [15, 25])
def test_a_step_steer_agrees_with_commonroads_drift_model(speed):
    """Its BMW 320i has Pacejka's tires, whose slopes ours are given. Both steer as fast as that car can."""
    from vehiclemodels.init_std import init_std
    from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
    from vehiclemodels.vehicle_dynamics_std import vehicle_dynamics_std

    peer = parameters_vehicle2()
    tire, wheelbase = peer.tire, peer.a + peer.b
    steer, times = 0.41 * GRAVITY * wheelbase / speed**2, np.arange(1, 2001) / 1000
    rate, first = peer.steering.v_max, init_std([0, 0, 0, speed, 0, 0, 0], peer)

    def motion(time, state):
        return vehicle_dynamics_std(list(state), [rate * (time < steer / rate), 0], peer)

    def steering(rig):
        return {"Steer": min(rate * (rig.time + rig.step / 2), steer)}

    solved = solve_ivp(motion, (0, 2), first, "LSODA", times, rtol=1e-7)
    body = {"mass": peer.m, "yawInertia": peer.I_z, "wheelbase": wheelbase, "cgToFrontAxle": peer.a}
    body |= {"trackWidth": peer.T_f, "cgHeight": peer.h_s}
    same = {f"body.{key}": value for key, value in body.items()}
    same |= {f"{wheel}.inertia": peer.I_y_w / 2 for wheel in WHEELS}
    same |= on_tires(radius=peer.R_w, corneringStiffness=-tire.p_ky1, longitudinalStiffness=tire.p_kx1)
    same |= on_tires(peakFriction=tire.p_dx1, lateralFrictionRatio=tire.p_dy1 / tire.p_dx1)
    ours = car(speed, same).record(2, ["YawRate", "LateralAcceleration"], control=steering)
    assert ours["LateralAcceleration"].max() > 0.4 * GRAVITY
    assert ours["YawRate"] == approx(solved.y[5], abs=0.05 * solved.y[5].max())
