"""FMI 3.0 gives what 2.0 does, with lists and tables as arrays."""

from ctypes import c_void_p

import fmpy
import numpy as np
import pytest
from fmpy import fmi3
from fmpy.validation import validate_fmu

import halfshaft
from tests.fmu.conformance import problems, standard_functions
from tests.fmu.importer import ERROR, MODEL_EXCHANGE, RefusedError, Unit
from tests.fmu.programs import run_in_importer
from tests.fmu.test_importers import STAGES, STEP


def drive(unit):
    """Every output's bits after each stage."""
    return [unit.set(inputs).step(STEP, steps).bits() for inputs, steps in STAGES]


@pytest.fixture(scope="module")
def expected(car):
    return drive(Unit(car.library).start())


@pytest.mark.parametrize("version", [2, 3])
def test_the_package_with_both_interfaces_breaks_no_rule(version, offering_both, tmp_path):
    assert validate_fmu(str(offering_both[version].path)) == []
    assert problems(offering_both[version].path, tmp_path) == []


def test_the_standard_has_these_many_functions():
    assert len(standard_functions("3.0", [])) == 75
    assert len(standard_functions("2.0", ["ModelExchange"])) == 35


@pytest.mark.parametrize("version", [2, 3])
def test_co_simulation_gives_the_usual_fmus_bits(version, offering_both, expected):
    assert drive(Unit(offering_both[version].library).start()) == expected


def test_ecospy_gives_them_too(offering_both, expected, tmp_path):
    library = offering_both[3].library
    kinds = {"Float64": "Real", "Int32": "Integer", "Boolean": "Boolean"}
    outputs = {name: kinds[library.variables[name].type] for name in library.names("output")}
    job = {"unit": "car", "step": STEP, "stages": STAGES, "outputs": outputs}
    rows = run_in_importer("ecospy", offering_both[3].path, job, tmp_path)
    assert [{name: float(value).hex() for name, value in row.items()} for row in rows] == expected


def test_an_array_set_through_fmpy_does_what_its_elements_do(offering_both, car):
    curve = np.array(halfshaft.load("hatchback").parts["engine"].values["torqueCurve"], float)
    assert offering_both[3].library.variables["engine.torqueCurve"].shape == curve.shape
    curve[:, 1] *= 0.5
    elements = {f"engine.torqueCurve[{i + 1},{j + 1}]": value for (i, j), value in np.ndenumerate(curve)}
    ends = [
        fmpy.simulate_fmu(
            str(fmu.folder), False, stop_time=2, output_interval=0.5, start_values=values | {"Throttle": 1}
        )["Speed"][-1]
        for fmu, values in (
            (offering_both[3], {"engine.torqueCurve": curve.ravel()}),
            (car, elements),
            (car, {}),
        )
    ]
    assert 0 < ends[0] == ends[1] < 0.8 * ends[2]


def test_a_refused_element_is_named(offering_both):
    unit = Unit(offering_both[3].library)
    gears = unit["gearbox.gears"]
    with pytest.raises(RefusedError, match=r"gearbox.gears\[2\] is set to -1"):
        unit.set({"gearbox.gears": [gears[0], -1, *gears[2:]]})


def test_the_independent_variable_is_the_time_reached(offering_both):
    unit = Unit(offering_both[3].library)
    unit.time = 5.0
    assert unit.start().step(0.25)["time"] == 5.25
    with pytest.raises(RefusedError, match="time is the independent variable"):
        unit.set({"time": 1.0})


def test_evaluating_discrete_states_is_ignored(offering_both):
    unit = Unit(offering_both[3].library, kind=MODEL_EXCHANGE).start()
    first = unit.bits()
    assert unit.must("fmi3EvaluateDiscreteStates").bits() == first
    assert (unit.update(), unit.log) == (0.001, [])


def test_a_hash_in_a_message_is_doubled_and_a_per_cent_sign_is_not(offering_both):
    assert "is ##r1## 5%," in Unit(offering_both[3].library, guid="#r1# 5%").log[-1][2]


def test_what_is_not_declared_cannot_be_instantiated(offering_both):
    library, said = offering_both[3].library, []
    head = (b"unit", library.description.guid.encode(), None, 0, 0)
    logger = fmi3.fmi3LogMessageCallback(lambda *arguments: said.append(arguments[-1]))
    update = fmi3.fmi3IntermediateUpdateCallback()
    assert not library.dll.fmi3InstantiateCoSimulation(*head, True, 0, None, 0, None, logger, update)
    callbacks = (
        fmi3.fmi3ClockUpdateCallback(),
        fmi3.fmi3LockPreemptionCallback(),
        fmi3.fmi3UnlockPreemptionCallback(),
    )
    assert not library.dll.fmi3InstantiateScheduledExecution(*head, None, logger, *callbacks)
    assert (b"eventModeUsed" in said[0], b"neither co-simulation" in said[1]) == (True, True)
    assert library.dll.fmi3EnterStepMode(c_void_p()) == ERROR


@pytest.mark.parametrize("version", [2, 3])
def test_simulate_and_start_take_it(version, offering_both, car):
    changed = {"gearbox.gears[1]": 3.0}
    usual, other = (
        halfshaft.simulate(f.path, duration=2, overrides=changed) for f in (car, offering_both[version])
    )
    assert all(
        np.array_equal(usual.results[name], other.results[name]) for name in car.library.names("output")
    )
    with halfshaft.start(offering_both[version].path, overrides=changed) as plant:
        plant.step(1.0, Throttle=1, GearRequest=1)
        assert (plant["gearbox.gears[1]"], plant["Speed"] > 1) == (3, True)
