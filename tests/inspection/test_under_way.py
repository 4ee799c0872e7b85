"""The stiffness and damping matrices, the damped modes, the Bode plot, and circuits."""

import json
from xml.etree import ElementTree

import pytest
import sympy
from pytest import approx

import halfshaft
from halfshaft import InputError
from tests.control.models import ELASTIC, STIFFNESS, rig
from tests.inspection.models import described, symbols
from tests.support import fmu_of, run_cli


def test_the_matrices_are_each_springs_coefficient_times_its_rows_square():
    shown = halfshaft.inspect(rig(), overrides={"shaft.stages": [[0.1, 5000]], "shaft.hysteresis": 2})
    stiffness, damping = symbols(shown, "k_shaft d_shaft")
    twist = sympy.Matrix([{"J1": 1, "J2": -1}.get(name, 0) for name in shown.coordinates])
    assert shown.stiffness_matrix == stiffness * twist * twist.T
    assert shown.damping_matrix == damping * twist * twist.T
    assert shown.values[stiffness] == STIFFNESS and "K[J2,J1]" in str(shown)
    assert max(map(max, json.loads(halfshaft.inspect(rig(), 1).json())["stiffnessMatrix"])) == STIFFNESS


@pytest.fixture(scope="module")
def fast():
    return halfshaft.inspect(ELASTIC, speed=25, pedal=0.2)


def test_the_damped_shuffle_is_the_one_that_the_fmu_shows(fast):
    with halfshaft.start(fmu_of(ELASTIC, vehicle=True), overrides={"InitialSpeed": 24.5}) as plant:
        plant.step(2, Throttle=0.2)
        plant["Throttle"], trace = 0.22, []
        for _ in range(300):
            plant.step(0.001)
            trace.append(plant["body.acceleration"])
    turns = [i for i in range(5, 299) if (trace[i] - trace[i - 1]) * (trace[i + 1] - trace[i]) < 0]
    first, second, third = (trace[i] for i in turns[:3])
    decrement = float(sympy.log((first - second) / (third - second)))
    shuffle = fast.damped_modes[0]
    assert shuffle.frequency == approx(1000 / (turns[2] - turns[0]), rel=0.02)
    assert shuffle.damping_ratio == approx(decrement / (decrement**2 + 3.14159**2) ** 0.5, rel=0.03)
    assert shuffle.damping_ratio > 4 * fast.modes[0].damping_ratio


def test_the_bode_plot_starts_at_the_rigid_cars_gain_and_peaks_at_the_shuffle(fast):
    [curve] = json.loads(fast.json())["responses"]
    gain = dict(zip(curve["frequency"], curve["gain"], strict=True))
    # At constant power the motor's force falls with its speed, which the tires' slip raises.
    droop = 0.2 * 190_000 / 25**2 * 25 / (22 * 1830 * 9.81 * 1.5 / 2.88)
    assert gain[0.1] == approx(9.45 / 0.34 / fast.by_gear[0].equivalent_mass / (1 + droop), rel=0.005)
    assert max(gain, key=gain.get) == approx(fast.damped_modes[0].frequency, rel=0.03)
    assert "Phase" in "".join(ElementTree.fromstring(fast.bode()).itertext())
    assert fast.damping_matrix.has(fast.symbols["d_tireRL"]) and "Damped modes at 25 m/s" in str(fast)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--speed", "0"], "--speed is 0; it must be"),
        (["--pedal", "0.5"], "needs --speed"),
        (["--speed", "5", "--pedal", "40"], "at most 1"),
        (["--speed", "5", "--inertia", "RL"], "no bearing on an inertia"),
    ],
)
def test_a_point_that_makes_no_sense_is_refused(options, cause):
    done = run_cli("inspect", ELASTIC, *options)
    assert done.code == 2 and cause in done.err


def test_a_rig_has_no_speed_to_drive_at():
    with pytest.raises(InputError):
        halfshaft.inspect(rig(), speed=5)


def test_a_circuit_is_shown_beside_the_shafts_and_is_none_of_them():
    parts = {
        "battery": ("battery", {"voltage": 48, "resistance": 0.3, "capacity": 1e5}),
        "machine": (
            "dcMachine",
            {"resistance": 0.05, "inductance": 1e-4, "torqueConstant": 0.5, "inertia": 0.22},
        ),
    }
    shown = halfshaft.inspect(described("dc", parts, "battery.terminal machine.terminal"))
    assert (shown.coordinates, shown.constraints, shown.modes) == (["machine"], [], [])
    assert shown.inertia("machine").value == approx(0.22) and shown.passed
    assert "battery.terminal is wired to machine.terminal" in str(shown) and "dasharray" in shown.svg()
    assert "terminal" not in "".join(json.loads(shown.json())["speeds"])


def test_a_model_with_no_shaft_at_all_can_be_inspected():
    parts = {
        "block": ("heatCapacity", {"capacity": 500}),
        "fin": ("thermalConductor", {"conductance": 3}),
        "air": ("ambient", {}),
    }
    shown = halfshaft.inspect(described("cooling", parts, "block.port fin.a, fin.b air.port"))
    assert "temperature" in str(shown) and "Mass matrix" not in shown.html() and shown.passed
    assert json.loads(shown.json())["byGear"] == []
