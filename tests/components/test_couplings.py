"""Launch devices and couplings between two dynamometers."""

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import RPM, STEPS, Bench, absorbed, alternates

COUPLINGS = {
    "converter": ("torqueConverter", {"lockupRpm": 0}),
    "measured": (
        "torqueConverter",
        {
            "lockupRpm": 0,
            "pumpTorqueCurve": [[0, 40], [0.8, 30], [1, 0]],
            "torqueRatioCurve": [[0, 2.2], [0.5, 1.5], [0.9, 1]],
            "converterTorque": 600,
        },
    ),
    "centrifugal": ("centrifugalClutch", {}),
    "viscous": ("viscousClutch", {}),
}
BENCH = Bench("couplings")
for name, (kind, values) in COUPLINGS.items():
    BENCH.add(name, kind, **values).dynamometer(f"{name}A", f"{name}.a").dynamometer(f"{name}B", f"{name}.b")
BENCH.add("loose", "torqueConverter").dynamometer("pump", "loose.a").mass("turbine", "loose.b", inertia=0.02)
for name, kind in (("takeOff", "viscous"), ("hangOn", "locked")):
    BENCH.add(name, "splitShaft", splitType=kind, gearRatio=2).add(f"{name}In", "torqueSource")
    BENCH.connect(f"{name}In.shaft", f"{name}.input")
    BENCH.dynamometer(f"{name}A", f"{name}.primary").dynamometer(f"{name}B", f"{name}.secondary")


def torques(name, a, b, start=None):
    """What it takes from side a, and gives to side b."""
    rig = BENCH.rig(start).run(0.01, {f"{name}A.speed": a, f"{name}B.speed": b})
    return [-absorbed(rig, f"{name}A"), absorbed(rig, f"{name}B")]


def pump_torque(speed, ratio):
    return 0.004 * 10 * (1 - ratio) / (1 + 10 * abs(1 - ratio)) * 844 * 0.3**5 * speed * abs(speed)


@pytest.mark.parametrize("speed", [200, -200])
@pytest.mark.parametrize("ratio", [-0.3, 0, 0.4, 0.8, 0.85, 0.95, 1, 1.3])
def test_a_converter_follows_its_law_from_stall_to_overrun(ratio, speed):
    pump, gain = pump_torque(speed, ratio), np.clip(2 - ratio / 0.85, 1, 2)
    assert torques("converter", speed, ratio * speed) == approx([pump, gain * pump], rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    ("a", "b", "pump", "gain"),
    [
        (2000, 0, 160, 2.2),
        (2000, 800, 140, 1.64),
        (2000, 1800, 60, 1),
        (1800, 2000, -60, 1),
        (5000, 0, 600, 2.2),
    ],
)
def test_measured_curves_scale_with_the_square_of_the_speed_up_to_the_cap(a, b, pump, gain):
    assert torques("measured", a * RPM, b * RPM) == approx([pump, gain * pump], rel=1e-6)


def test_a_converter_never_gives_more_power_than_it_takes_whatever_its_data_promise():
    for ratio in np.linspace(0.1, 0.99, 12):
        taken, given = torques("converter", 200, 200 * ratio, {"converter.stallTorqueRatio": 6})
        assert 0 < given * ratio < taken


@pytest.mark.parametrize("step", STEPS)
def test_a_light_turbine_runs_up_to_its_load_without_ringing(step):
    rig = BENCH.rig({"loose.lockupRpm": 0, "pump.speed": 300}, step)
    run = rig.record(0.5, ["turbine.speed"], {"turbineDrive.torque": -pump_torque(300, 0.95)})
    assert not alternates(run["turbine.speed"], noise=1e-6)
    assert run["turbine.speed"][-1] == approx(285)


def test_the_lock_up_clutch_closes_on_a_ramp_above_its_speed_and_opens_well_below_it():
    rig = BENCH.rig({"converter.lockupRpm": 1500, "converterA.speed": 300})

    def carried(rpm, seconds):
        return rig.run(None, {"converterB.speed": rpm * RPM}).run(seconds)["converter.torque"]

    assert carried(1490, 1) == 0
    assert carried(1510, 0.25) == approx(250)
    assert carried(1510, 1) == approx(500)
    assert carried(1280, 1) == approx(500)
    assert carried(1270, 0.001) == 0


def test_a_locked_converter_has_no_slip_and_no_loss():
    rig = BENCH.rig({"pump.speed": 300, "turbineDrive.torque": -200}).run(2)
    assert [rig["loose.slip"], rig["loose.powerLoss"]] == approx([0, 0], abs=1e-6)
    assert rig["loose.torque"] == approx(200)


@pytest.mark.parametrize(("rpm", "torque"), [(1100, 0), (1800, 400 * 5 / 12), (2400, 400), (5000, 400)])
def test_a_centrifugal_clutch_grips_with_the_square_of_the_speed(rpm, torque):
    assert torques("centrifugal", rpm * RPM, 0) == approx([torque] * 2, abs=1e-6)


def test_a_centrifugal_clutch_is_not_closed_by_its_drum():
    assert torques("centrifugal", 1000 * RPM, 5000 * RPM) == approx([0, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("rpm", "slip", "values", "torque"),
    [
        (0, 4, {}, 40),
        (1000, -4, {}, -40),
        (1000, 40, {}, 100),
        (700, 4, {"viscous.cutInRpm": 800, "viscous.rampRpm": 800}, 0),
        (1000, 4, {"viscous.cutInRpm": 800, "viscous.rampRpm": 800}, 10),
        (1000, 40, {"viscous.cutInRpm": 800, "viscous.rampRpm": 800}, 25),
    ],
)
def test_a_viscous_clutch_is_linear_up_to_its_cap_and_fades_in(rpm, slip, values, torque):
    assert torques("viscous", rpm * RPM, rpm * RPM - slip, values) == approx([torque] * 2, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "slip", "values", "coupled"),
    [
        ("takeOff", 3, {}, 30),
        ("takeOff", -30, {}, -100),
        ("hangOn", 3, {}, 500),
        ("hangOn", 3, {"hangOn.clutchRatio": 0.3}, 150),
    ],
)
def test_what_a_split_shaft_gives_its_secondary_it_takes_from_its_primary(name, slip, values, coupled):
    inputs = {f"{name}In.torque": 400, f"{name}A.speed": 50, f"{name}B.speed": 50 - slip}
    rig = BENCH.rig(values).run(0.01, inputs)
    assert [absorbed(rig, f"{name}A"), absorbed(rig, f"{name}B")] == approx([800 - coupled, coupled])
    assert rig[f"{name}In.speed"] == approx(100)
