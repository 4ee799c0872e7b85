"""Motors on a battery: what they lose, and how they keep to its limits."""

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import brentq

import halfshaft
from tests.components.benches import RPM, Bench, absorbed

LOSSES = {"copperLoss": 0.1, "inverterLoss": 3, "ironLoss": 0.8, "windageLoss": 2e-6, "constantLoss": 90}
MAP = np.array([[0, 20, 100, 300], [1000, 0.8, 0.85, 0.7], [4000, 0.85, 0.94, 0.88], [9000, 0.8, 0.92, 0.9]])
NO_LIMITS = {
    "maxDischargePower": 1e6, "maxChargePower": 1e6, "maxDischargeCurrent": 1e4, "maxChargeCurrent": 1e4,
    "minVoltage": 0, "maxVoltage": 1e3,
}  # fmt: skip
BENCH = Bench("drive").add(
    "pack", "battery", voltage=300, resistance=0.2, capacity=1e5, initialCharge=0.5, **NO_LIMITS
)
BENCH.add("motor", "electricMotor", control="torque", **LOSSES).dynamometer("motorLoad", "motor.shaft")
BENCH.add("mapped", "tableMotor", control="torque", torqueCurve=[[0, 300], [12_000, 300]], efficiencyMap=MAP)
BENCH.dynamometer("mappedLoad", "mapped.shaft").add("lamps", "auxiliaryLoad", demand=500)
BENCH.connect("pack.terminal", "motor.terminal", "mapped.terminal", "lamps.terminal")

BENCH.add("strong", "battery", voltage=300, resistance=0.1, capacity=1e5, maxDischargeCurrent=30)
BENCH.add("weak", "battery", voltage=300, resistance=0.3, capacity=1e5)
BENCH.add("free", "electricMotor", control="torque", inertia=0.2, **LOSSES).mass(
    "wheel", "free.shaft", inertia=0.1
)
BENCH.connect("strong.terminal", "weak.terminal", "free.terminal")


def loss(torque, speed):
    return 0.1 * torque**2 + 3 * abs(torque) + 0.8 * abs(speed) + 2e-6 * abs(speed) ** 3 + 90


def mapped_loss(torque, speed):
    efficiency = RegularGridInterpolator((MAP[1:, 0], MAP[0, 1:]), MAP[1:, 1:])(
        (abs(speed) / RPM, abs(torque))
    )
    return abs(torque * speed) * (1 / float(efficiency) - 1)


def steady(name, torque, speed, start=None):
    inputs = {f"{name}.torqueRequest": torque, f"{name}Load.speed": speed, "motor.running": name == "motor"}
    return BENCH.rig(start).run(0.1, inputs)


@pytest.mark.parametrize(("name", "law"), [("motor", loss), ("mapped", mapped_loss)])
@pytest.mark.parametrize(("torque", "speed"), [(150, 300), (-60, 700), (-220, -150), (40, -500)])
def test_the_battery_gives_the_shafts_power_the_losses_and_the_auxiliary_load(name, law, torque, speed):
    rig = steady(name, torque, speed)
    power = torque * speed + law(torque, speed) + 500
    assert (rig["pack.terminalPower"], rig[f"{name}.powerLoss"]) == approx((power, law(torque, speed)))
    assert (absorbed(rig, f"{name}Load"), rig[f"{name}.power"]) == approx((torque, torque * speed))
    assert rig["pack.current"] == approx((300 - np.sqrt(300**2 - 4 * 0.2 * power)) / (2 * 0.2))


def test_a_mapped_motor_that_holds_a_torque_at_rest_or_spins_with_none_still_loses():
    assert steady("mapped", 100, 0)["mapped.electricPower"] == approx(mapped_loss(100, 1000 * RPM))
    assert steady("mapped", 0, 400)["mapped.electricPower"] == approx(mapped_loss(20, 400))
    assert steady("mapped", 0, 0)["mapped.electricPower"] == approx(0, abs=1e-9)


@pytest.mark.parametrize(("name", "law"), [("motor", loss), ("mapped", mapped_loss)])
@pytest.mark.parametrize(
    ("limit", "value", "power"),
    [
        ("maxDischargePower", 40e3, 40e3),
        ("maxDischargeCurrent", 100, 100 * 280),
        ("minVoltage", 270, 150 * 270),
        ("resistance", 0.5, 150 * 300),  # the most that any load can get
        ("maxChargePower", 20e3, -20e3),
        ("maxChargeCurrent", 50, -50 * 310),
        ("maxVoltage", 320, -100 * 320),
    ],
)
def test_a_motor_gives_the_torque_that_takes_just_the_batterys_limit(name, law, limit, value, power):
    rig = steady(name, np.sign(power) * 250, 400, {f"pack.{limit}": value})
    expected = brentq(
        lambda torque: torque * 400 + law(torque, 400) + 500 - power, *np.sign(power) * np.array([20, 250])
    )
    assert rig["pack.terminalPower"] == approx(power)
    assert absorbed(rig, f"{name}Load") == approx(expected)


@pytest.mark.parametrize("step", [0.02, 0.001])
def test_no_substep_passes_a_limit_however_the_requests_jump(step):
    rig = BENCH.rig({"pack.maxDischargePower": 30e3, "pack.maxChargePower": 10e3}, step)
    random = np.random.default_rng(1)

    def jumps(_):
        torques = {f"{name}.torqueRequest": random.uniform(-300, 300) for name in ("motor", "mapped")}
        return torques | {
            "motorLoad.speed": random.uniform(-20, 20) + 400 * np.sin(rig.time / step / 50),
            "mappedLoad.speed": 200,
        }

    power = rig.record(400 * step, ["pack.terminalPower"], control=jumps)["pack.terminalPower"]
    assert 29.9e3 < power.max() <= 30e3 + 1e-3
    assert -9.9e3 > power.min() >= -10e3 - 1e-3


@pytest.mark.parametrize(("torque", "edge"), [(200, 0.45), (-200, 0.55)])
def test_the_charge_stays_in_its_window(torque, edge):
    rig = steady("motor", torque, 300, {"pack.minCharge": 0.45, "pack.maxCharge": 0.55})
    charge = rig.record(80, ["pack.charge"], every=1)["pack.charge"]
    assert np.abs(charge - 0.5).max() <= 0.05 + 1e-12
    assert (charge[-1], rig["pack.terminalPower"]) == approx((edge, 0), abs=1e-3)


def test_one_motor_may_use_what_another_generates_beyond_the_batterys_limit():
    rig = steady("motor", 250, 400, {"pack.maxDischargePower": 10e3})
    rig.run(0.1, {"mapped.torqueRequest": -100, "mappedLoad.speed": 400})
    assert rig["motor.electricPower"] == approx(10e3 - 500 + 40e3 - mapped_loss(100, 400))


def test_batteries_in_parallel_share_by_their_resistances_and_each_keeps_its_own_limit():
    rig = BENCH.rig({"wheel.initialSpeed": 500}).run(0.01, {"free.torqueRequest": 10})
    assert rig["strong.current"] == approx(3 * rig["weak.current"], rel=1e-6)
    rig.run(0.2, {"free.torqueRequest": 100})
    rest = rig["free.electricPower"] - 30 * rig["weak.terminalVoltage"]
    assert (rig["free.torque"], rig["strong.current"]) == approx((100, 30), rel=1e-3)
    assert rig["weak.current"] == approx((300 - np.sqrt(300**2 - 4 * 0.3 * rest)) / (2 * 0.3), rel=1e-3)


def test_a_motor_that_speeds_up_loses_what_its_law_says_and_the_account_closes():
    rig = BENCH.rig({"strong.maxDischargeCurrent": 1e4}, 0.01).run(1, {"free.torqueRequest": 90})
    by_law = sum(0.01 * loss(90, 90 / 0.3 * time) for time in np.arange(100) * 0.01)
    assert rig["free.lossEnergy"] == approx(by_law, rel=1e-9)
    rig.run(0.5, {"free.torqueRequest": 0, "free.running": False})
    drawn = rig["strong.energyDrawn"] + rig["weak.energyDrawn"]
    assert drawn == approx(0.3 * 300**2 / 2 + by_law, rel=1e-4)


@pytest.mark.parametrize(
    ("values", "is_connected", "message"),
    [
        ({"copperLoss": 1}, False, "copperLoss needs a supply; connect motor.terminal"),
        ({"copperLoss": 1, "efficiencyMap": MAP}, True, "copperLoss is a loss coefficient; give those or"),
        ({"brakeRegenTorque": 50}, False, "brakeRegenTorque needs wheels"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(values, is_connected, message, tmp_path):
    bench = Bench("refused").add("motor", "electricMotor", **values).mass("load", "motor.shaft")
    if is_connected:
        bench.add("pack", "battery", voltage=1, resistance=0, capacity=1).connect(
            "pack.terminal", "motor.terminal"
        )
    with pytest.raises(halfshaft.InputError, match=message):
        halfshaft.build(bench.description, tmp_path / "refused.fmu")
