"""`halfshaft.step_function`, against the FMU; and the two examples that rest on it and on linear models."""

import copy
import pickle
import runpy

import casadi
import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft import InputError
from tests.control import comparisons
from tests.control.models import ELASTIC, J1, J2, J3, rig
from tests.inspection.models import described
from tests.support import fmu_of
from tests.support.builds import ROOT

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def automatic():
    return halfshaft.step_function("automatic", inputs=["Throttle", "Brake"])


def test_it_follows_the_fmu_through_a_launch_a_shift_and_a_stop(plant_of, automatic):
    drive = [(6, {"Throttle": 0.7, "Brake": 0}), (4, {"Throttle": 0, "Brake": 0.8})]
    worst, gears, speed = comparisons.following_error(plant_of("automatic"), automatic, drive)
    assert worst < 1e-6 and {1, 2} <= gears and speed == 0


@pytest.mark.parametrize("twin_of", [lambda f: pickle.loads(pickle.dumps(f)), copy.copy, copy.deepcopy])
def test_a_pickled_or_copied_one_keeps_its_names(automatic, twin_of):
    twin = twin_of(automatic)
    for name in ("states", "inputs", "parameters", "outputs", "units", "x0", "u0", "p0", "step"):
        assert np.array_equal(getattr(twin, name), getattr(automatic, name))
    assert twin(twin.x0, [1, 0])[0].elements() == automatic(automatic.x0, [1, 0])[0].elements()


@pytest.mark.parametrize("seconds", [0.5, 4])
def test_its_jacobians_match_central_differences_through_the_fmu(plant_of, automatic, seconds):
    plant = plant_of("automatic")
    plant.step(seconds, Throttle=0.4, Brake=0.01)
    assert comparisons.jacobian_error(plant, automatic) < 1e-5


def test_the_gradient_of_a_run_by_inputs_and_parameters_is_that_of_its_momentum():
    step = halfshaft.step_function(
        rig(),
        inputs="drive.torque",
        parameters=["J3.inertia"],
        outputs=["J3.speed"],
        overrides={"clutch.command": 1, "shaft.damping": 30},
    )
    assert isinstance(step, casadi.Function) and step.p0 == [J3] and step.units["shaft.twist"] == "rad"
    torques, inertia = casadi.MX.sym("torques", 1, 50), casadi.MX.sym("inertia")
    speed = step.mapaccum(50)(step.x0, torques, inertia)[1][-1]
    slopes = casadi.Function(
        "slopes", [torques, inertia], [casadi.gradient(speed, casadi.vertcat(torques.T, inertia))]
    )
    found, total = slopes([10] * 10 + [0] * 40, J3).full().ravel(), J1 + J2 + J3
    assert found[:10] == approx(0.01 / total, rel=1e-4)
    assert found[-1] == approx(-1 / total**2, rel=1e-4)


def test_a_model_that_reads_the_clock_has_the_time_for_a_state():
    parts = {
        "ramp": ("lookup", {"table": [[0, 0], [1, 6]]}),
        "drive": ("torqueSource", {"signals": {"torque": "ramp.value"}}),
        "J": ("inertia", {"inertia": 2}),
    }
    step = halfshaft.step_function(described("ramp", parts, "drive.shaft J.a"), 0.25)
    assert step.states == ["J.speed", "time"]
    assert step.mapaccum(4)(step.x0, [])[0].full()[:, -1] == approx([6 / 2 / 2, 1])


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (
            "hatchback",
            {"parameters": ["gearbox.shiftUpAt"]},
            "shiftUpAt only decides when something switches",
        ),
        (rig(), {"parameters": ["J1.initialSpeed"]}, "its derivative would always be 0"),
        (rig(), {"outputs": ["J1.sped"]}, "did you mean J1.speed"),
        (rig(), {"overrides": {"Grade": 0.1}}, "is no parameter or input"),
        (rig(), {"step": 100}, "100000 substeps"),
        ("car.fmu", {}, "made from the description"),
    ],
)
def test_what_has_no_derivative_or_no_meaning_is_refused(source, options, cause):
    with pytest.raises(InputError, match=cause):
        halfshaft.step_function(source, **options)


@pytest.fixture
def example(monkeypatch, tmp_path):
    """Runs one on the FMU that is already built."""
    start = halfshaft.start
    monkeypatch.setattr(
        halfshaft, "start", lambda car, **options: start(fmu_of(car, vehicle=True), **options)
    )
    return lambda name: runpy.run_path(str(ROOT / "examples" / name))["main"](tmp_path / "plot.png")


def test_the_anti_jerk_controller_cuts_the_overshoot_by_three_quarters(example):
    without, controlled = example("anti_jerk.py")
    assert without > 0.5 and controlled < without / 4


def test_the_optimised_tip_in_does_in_the_fmu_what_the_optimiser_predicted(example):
    plain, shaped, difference = example("optimal_tip_in.py")
    assert difference < 1e-6
    assert shaped.max() < 1.1 * plain[-1] < plain.max() / 1.5
    assert np.argmax(shaped > 0.9 * plain[-1]) <= 8


def test_the_manuals_examples_run(monkeypatch, tmp_path):
    pytest.importorskip("control")
    text = (ROOT / "docs" / "control.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in text.split("```python\n")[1:]:
        code = block.partition("```")[0].replace('"examples/elastic_electric.toml"', repr(str(ELASTIC)))
        exec(code, names)
    assert repr(names["linear"]) in text
    assert names["slopes"].full().min() > 0
