"""What validation measures, held against closed forms."""

import numpy as np
import pytest

from halfshaft.model.description.presets import preset_names
from halfshaft.validation.analysis import events, metrics
from halfshaft.validation.analysis.energy import energy_account
from halfshaft.validation.analysis.shifts import shifts
from halfshaft.validation.manoeuvres import studies
from halfshaft.validation.manoeuvres.traction import ICE
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import run
from tests.support import fmu_of
from tests.validation.models import TwoInertias, every_substep

RPM = np.pi / 30
WHEELS = ("FL", "FR", "RL", "RR")


@pytest.mark.parametrize("substep", [1 / 60, 0.001, 0.0001])
def test_lock_up_time_and_slip_energy_match_the_closed_form(substep):
    pair = TwoInertias()
    with opened(fmu_of(pair.description())) as fmu:
        results = every_substep(fmu, "free", substep=substep, duration=1)
        (lock,) = events.transitions(results, fmu.manifest)
    assert (lock.element, lock.sticks, lock.slip_began) == ("clutch", True, 0)
    assert 0 <= lock.time - pair.lock_time < substep
    assert lock.slip_energy == pytest.approx(pair.slip_energy, rel=1e-9)
    entries = {(kind, name): amount for kind, name, amount in energy_account(results, fmu.manifest).entries()}
    assert entries["stored", "slow"] == pytest.approx(pair.slow * pair.final_speed**2 / 2)


@pytest.mark.parametrize("preset", preset_names())
def test_the_energy_account_closes_to_rounding(car, preset):
    fmu = car(preset)
    for substep in (1 / 60, 0.001):
        results = every_substep(
            fmu, "drive", substep=substep, record=["Speed", *fmu.manifest.account.variables]
        )
        account = energy_account(results, fmu.manifest)
        assert account.put_in > fmu["body.mass"] * results["Speed"].max() ** 2 / 2 > 0
        assert account.residual_share < 1e-9


@pytest.mark.parametrize(("preset", "driven"), [("hatchback", "F"), ("coupe", "R")])
def test_with_the_engine_coupled_the_driven_wheels_lock_last(car, preset, driven):
    fmu = car(preset)
    equal = {"body.cgHeight": 0, "body.wheelbase": 2.6, "body.cgToFrontAxle": 1.3, "InitialSpeed": 20}
    equal |= {"body.liftCoefficientFront": 0, "body.liftCoefficientRear": 0, "InitialGear": 2}
    for wheel in WHEELS:
        equal |= {f"{wheel}.brakeTorque": 2000, f"{wheel}.inertia": 1.2, f"tire{wheel}.radius": 0.3}
        equal |= {f"tire{wheel}.peakFriction": 1, f"tire{wheel}.loadSensitivity": 0}

    def delay(clutch_pedal):
        """From the last free wheel's lock to the first driven wheel's."""
        held = {"Brake": 1, "GearRequest": 2, "ClutchPedal": clutch_pedal}
        held |= {"Selector": 3} if "Selector" in fmu else {}
        results = run(fmu, lambda _: iter([1.5]), step=0.001, parameters=equal | held)
        locks = {e.element: e.time for e in events.transitions(results, fmu.manifest) if e.kind == "brake"}
        assert set(locks) == set(WHEELS)
        return min(t for w, t in locks.items() if driven in w[0]) - max(
            t for w, t in locks.items() if w[0] != driven
        )

    # With the clutch open only the gearbox's own shafts are left, so most of the delay is the engine's.
    assert delay(clutch_pedal=0) > 3 * delay(clutch_pedal=1) >= 0


@pytest.fixture(scope="module")
def stated():
    """The hatchback, with shift points that have a closed form."""
    keys = {"shiftUpAt": 0.94, "shiftDownAt": 0.42, "shiftLightFactor": 0.5, "shiftProgression": 0.5}
    overrides = {f"gearbox.{key}": value for key, value in keys.items()}
    with opened(fmu_of("hatchback", vehicle=True, overrides=overrides)) as fmu:
        yield fmu


def test_a_shift_is_found_with_its_interruption_speed_error_and_slip_energy(stated):
    fmu = stated
    results = every_substep(fmu, "drive", duration=5)
    (shift,) = shifts(results, fmu.manifest)
    assert (shift.from_gear, shift.to_gear, shift.kind) == (1, 2, "upshift")
    assert shift.interruption == pytest.approx(fmu["gearbox.shiftTime"], abs=0.001)

    # While the drive is open, the engine and the input shaft coast down on a drag that is linear in speed.
    idle, redline = fmu["engine.idleRpm"] * RPM, fmu["engine.redlineRpm"] * RPM
    slope = (fmu["engine.engineBrakingRedline"] - fmu["engine.engineBrakingIdle"]) / (redline - idle)
    no_drag = idle - fmu["engine.engineBrakingIdle"] / slope
    decay = np.exp(-slope * shift.interruption / (fmu["engine.inertia"] + fmu["gearbox.inputInertia"]))
    engine = no_drag + (fmu["gearbox.shiftUpAt"] * redline - no_drag) * decay
    asked = np.interp(shift.reengaged, results.time, results["gearbox.inputSpeed"])
    assert shift.speed_error == pytest.approx(engine - asked, rel=0.01)

    during = results.between(shift.time, shift.finished)
    rubbed = -np.sum(during["clutch.slip"] * during["clutch.torque"]) * 0.001
    synchronised = fmu["gearbox.inputInertia"] * (engine**2 - asked**2) / 2
    assert shift.slip_energy == pytest.approx(rubbed + synchronised, rel=0.01)


def test_the_shift_map_has_the_scheduled_points(stated):
    fmu = stated
    points = studies.shift_map(fmu, fmu.manifest.gearbox)
    assert len(points) == 2 * 4 * len(studies.THROTTLES)
    for point in points:
        light = fmu["gearbox.shiftLightFactor"]
        demand = point.throttle * (1 + fmu["gearbox.shiftProgression"] * (point.throttle - 1))
        share = fmu["gearbox.shiftUpAt" if point.rising else "gearbox.shiftDownAt"]
        rpm = share * fmu["engine.redlineRpm"] * (light + (1 - light) * demand)
        ratio = fmu[f"gearbox.gears[{point.from_gear}]"] * fmu["gearbox.finalDrive"]
        assert point.input_speed == pytest.approx(rpm * RPM, rel=0.003)
        assert point.speed == pytest.approx(rpm * RPM / ratio * fmu["tireFL.radius"], rel=0.01)  # tire slip


def test_tractive_force_is_peak_torque_through_each_ratio(car):
    fmu = car("hatchback")
    fmu.restart()
    rolling = 0.012 * fmu["body.mass"] * 9.80665
    curves = list(studies.tractive_force(fmu))
    assert [curve.gear for curve in curves] == [1, 2, 3, 4, 5]
    for curve in curves:
        ratio = fmu[f"gearbox.gears[{curve.gear}]"] * fmu["gearbox.finalDrive"]
        # The sweep gains 2 % of the redline a second, and the rotating parts take their share of that.
        gain = 0.02 * fmu["engine.redlineRpm"] * RPM
        torque = (156 - gain * (fmu["engine.inertia"] + fmu["gearbox.inputInertia"])) * ratio * 0.96
        torque -= gain / ratio * sum(fmu[f"{wheel}.inertia"] for wheel in WHEELS)
        assert curve.force.max() == pytest.approx(torque / fmu["tireFL.radius"] - rolling, rel=0.002)


def test_on_split_grip_an_open_differential_pulls_with_twice_the_icy_tire_s_grip(car):
    fmu = car("hatchback")
    plain = {"body.cgHeight": 0, "body.dragCoefficient": 0, "body.wheelbase": 2, "body.cgToFrontAxle": 1}
    for wheel in WHEELS:
        plain |= {f"tire{wheel}.{key}": 0 for key in ("loadSensitivity", "rollingResistance")}
        plain |= {f"tire{wheel}.falloffLong": 1, f"tire{wheel}.peakFriction": 1, f"{wheel}.inertia": 1e-3}
    results = every_substep(fmu, "split-grip", plain, record=["Speed", "Gear"]).between(2, np.inf)
    assert set(results["Gear"]) == {1}
    assert np.polyfit(results.time, results["Speed"], 1)[0] == pytest.approx(2 * ICE * 9.80665 / 4, rel=1e-3)


def test_metrics_of_a_motion_with_constant_accelerations(car):
    manifest = car("hatchback").manifest
    time = np.arange(0, 15, 0.01)
    speed = np.interp(time, [0, 1, 9, 12], [0, 0, 30, 0])
    columns = {
        "time": time,
        "Speed": speed,
        "Distance": np.concatenate([[0], np.cumsum((speed[1:] + speed[:-1]) / 2 * 0.01)]),
        "Throttle": 1.0 * ((time > 1.005) & (time < 9.005)),
        "Brake": 1.0 * (time > 9.005),
        "Gear": np.select([time < 0.5, time < 4, time < 11], [0, 1, 2], 1),
    }
    assert metrics.measure(Results(columns, {}), manifest) == pytest.approx(
        {
            "timeTo100": 8 * (100 / 3.6) / 30,
            "highestSpeed": 108,
            "brakingSpeed": 108,
            "stoppingDistance": 45,
            "shiftCount": 2,
        }
    )
    assert set(metrics.measure(Results(columns, {}).between(2, 10), manifest)) == {
        "highestSpeed",
        "shiftCount",
    }
