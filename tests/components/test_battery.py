"""Batteries with DC machines and test currents on them, against closed forms."""

import numpy as np
import pytest
from pytest import approx
from scipy.linalg import expm

import halfshaft
from tests.components.benches import STEPS, Bench

BENCH = Bench("batteries")
MACHINE = {"resistance": 0.05, "inductance": 1e-4, "torqueConstant": 0.5, "inertia": 0.22}
PACK = {"voltage": 48, "resistance": 0.3, "capacity": 36_000}
BENCH.add("pack", "battery", **PACK).add("machine", "dcMachine", **MACHINE)
BENCH.connect("pack.terminal", "machine.terminal")
BENCH.add("fused", "battery", **PACK, initialCharge=0.5, maxDischargeCurrent=40, maxChargePower=500)
BENCH.add("dynamo", "dcMachine", **MACHINE).connect("fused.terminal", "dynamo.terminal")
BENCH.dynamometer("dynamoLoad", "dynamo.shaft")
CURVE = [[0, 3.0], [0.2, 3.6], [1, 4.2]]
CELL = {
    "resistance": 0.002,
    "capacity": 3600,
    "initialCharge": 0.9,
    "rcResistance": 0.003,
    "rcTimeConstant": 5,
}
BENCH.add("cell", "battery", voltageCurve=CURVE, **CELL).add("tester", "currentLoad")
BENCH.connect("cell.terminal", "tester.terminal")
IDLE = {"dynamoLoad.speed": 96}  # at which the dynamo's voltage is the battery's


def exact_start(time, resistance=0.35, inductance=1e-4):
    """Current and speed of the machine, from its two differential equations."""
    system = np.array([[-resistance / inductance, -0.5 / inductance], [0.5 / 0.22, 0]])
    return [0, 96] - expm(system * time) @ [0, 96]


def test_a_machine_on_a_battery_draws_the_current_of_its_closed_form():
    rig = BENCH.rig().run(0.1)
    assert exact_start(0.1)[0] == approx(99.3, abs=0.05)
    assert [rig["machine.current"], rig["machine.speed"]] == approx(exact_start(0.1), rel=0.005)
    assert rig["machine.torque"] == approx(0.5 * rig["pack.current"], rel=1e-4)
    assert rig["pack.charge"] == approx(1 - 0.22 * rig["machine.speed"] / 0.5 / 36_000, abs=1e-7)


def test_the_inductance_slows_the_currents_rise():
    rig = BENCH.rig({"machine.inductance": 0.01}, 1e-4).run(0.02)
    assert rig["machine.current"] == approx(exact_start(0.02, inductance=0.01)[0], rel=0.005)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    ("inner", "armature"), [(0, 0), (1e-6, 0), (0, 0.05), (0.3, 0.05), (1e3, 0), (0.3, 1e6)]
)
def test_it_is_stable_for_any_resistance_and_its_account_closes(step, inner, armature):
    rig = BENCH.rig({"pack.resistance": inner, "machine.resistance": armature}, step)
    stored = rig["pack.storedEnergy"] + rig["machine.storedEnergy"]
    speeds = rig.record(1, ["machine.speed"], every=1 / 20)["machine.speed"]
    assert 0 < speeds.min() <= speeds.max() < 2 * 96
    spent = stored - rig["pack.storedEnergy"] - rig["machine.storedEnergy"]
    assert spent == approx(rig["pack.lossEnergy"] + rig["machine.lossEnergy"], abs=1e-4)
    assert rig["SolverResidual"] < 1e-6


def test_running_up_loses_as_much_as_the_rotor_gains_shared_by_the_resistances():
    rig = BENCH.rig(step=1e-4).run(4)
    gained = 0.22 * 96**2 / 2
    assert [rig["pack.lossEnergy"], rig["machine.lossEnergy"]] == approx(
        [gained * 6 / 7, gained / 7], rel=2e-3
    )


def test_a_battery_holds_a_machine_with_no_controller_to_its_limits():
    rig = BENCH.rig().run(0.5, {"dynamoLoad.speed": 10})
    assert rig["dynamo.current"] == approx(40)
    assert rig.run(0.5, {"dynamoLoad.speed": 150})["fused.terminalPower"] == approx(-500)


def test_a_cell_follows_its_curve_its_resistance_and_its_rc_pair():
    rig = BENCH.rig()
    assert rig["cell.terminalVoltage"] == approx(4.125)
    run = rig.record(30, ["cell.terminalVoltage", "cell.charge"], {"tester.current": 100}, every=1)
    charge = 0.9 - 100 * run["time"] / 3600
    drop = 100 * (0.002 + 0.003 * (1 - np.exp(-run["time"] / 5)))
    assert run["cell.charge"] == approx(charge)
    assert run["cell.terminalVoltage"] == approx(np.interp(charge, *np.transpose(CURVE)) - drop, abs=2e-4)
    rested = np.interp(charge[-1], *np.transpose(CURVE)) - (drop[-1] - 0.2) / np.e
    assert rig.run(5, {"tester.current": 0})["tester.voltage"] == approx(rested, abs=1e-4)


def test_a_cell_stores_the_area_under_its_curve_and_loses_what_its_resistors_do():
    rig = BENCH.rig({"cell.minCharge": 0.1, "cell.maxCharge": 0.6})
    assert rig["cell.usableEnergy"] == approx(3600 * (0.1 * 3.45 + 0.4 * 3.75))
    assert rig["cell.storedEnergy"] == approx(3600 * (0.2 * 3.3 + 0.7 * (3.6 + 4.125) / 2), rel=1e-6)
    before = rig["cell.storedEnergy"]
    rig.run(5, {"tester.current": 100})
    assert rig["cell.powerLoss"] == approx(100**2 * (0.002 + 0.003 * (1 - 1 / np.e) ** 2), rel=1e-3)
    assert before - rig["cell.storedEnergy"] == approx(
        rig["cell.energyDrawn"] + rig["cell.lossEnergy"], rel=1e-6
    )


def test_the_shared_outputs_stand_for_all_batteries():
    rig = BENCH.rig().run(0.2, {"tester.current": 50, **IDLE})
    names, energies = ("pack", "fused", "cell"), [48 * 36_000, 48 * 36_000, 3600 * (0.2 * 3.3 + 0.8 * 3.9)]
    assert rig["BatteryPower"] == approx(sum(rig[f"{name}.terminalPower"] for name in names))
    assert rig["StateOfCharge"] == approx(
        np.average([rig[f"{name}.charge"] for name in names], weights=energies)
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "voltage or voltageCurve must be given"),
        ({"voltage": 4, "voltageCurve": CURVE}, "and not both"),
        ({"voltage": 4, "rcResistance": 1}, "rcResistance needs rcTimeConstant"),
        ({"voltage": 4, "minCharge": 0.6, "maxCharge": 0.5}, "minCharge must be below maxCharge"),
    ],
)
def test_a_battery_that_is_half_described_is_refused(values, message, tmp_path):
    bench = (
        Bench("refused").add("cell", "battery", resistance=0, capacity=1, **values).add("load", "currentLoad")
    )
    with pytest.raises(halfshaft.InputError, match=message):
        halfshaft.build(bench.connect("cell.terminal", "load.terminal").description, tmp_path / "refused.fmu")
