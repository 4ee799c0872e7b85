"""The scenarios that corner, their report, and the comparison of differentials."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft import InputError
from halfshaft.model.options import build_options
from halfshaft.validation.analysis import handling
from halfshaft.validation.analysis.alarms.shifting import slides
from halfshaft.validation.analysis.checks import general_checks
from halfshaft.validation.analysis.observed import observe
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.loading.building import build_runnable
from halfshaft.validation.running.runs.results import Results
from tests.cornering.cars import GRAVITY, description, on_tires
from tests.support import fmu_of, run_cli
from tests.validation.models import every_substep

TYPES = ["open", "lsd", "viscous", "locked", "active"]
AXLE = {"viscousCoef": 60, "lockTorque": 5000, "maxVectoringTorque": 600, "vectoringPerSteer": 8000}
SETTINGS = {f"rear.{key}": value for key, value in AXLE.items()}
WHEELBASE, TRACK, RADIUS = 2.6, 1.56, 0.335  # the coupe's
UNDERSTEER = 1 / 14 - 1 / 19  # rad per g


@pytest.fixture(scope="module")
def coupe(tmp_path_factory):
    """Built as the sweep builds it, so that the two share one build."""
    path = tmp_path_factory.mktemp("cornering") / "coupe.fmu"
    car = halfshaft.load("coupe", overrides=SETTINGS | {"rear.diffType": TYPES})
    build_runnable(car, path, build_options(True, cornering=True))
    return path


def judged(path, name, settings=None):
    with opened(path) as fmu:
        seen = observe(fmu, every_substep(fmu, name, settings or {}))
        found = SCENARIOS[name].findings(seen)
        return (
            found,
            seen.results,
            [each.claim for each in (*found.checks, *general_checks(seen)) if not each.passed],
        )


def number(text):
    return float(text.split()[0].replace(",", ""))


def test_the_skidpad_gives_the_tires_understeer_gradient_and_their_limit(coupe):
    found, results, failed = judged(
        coupe, "skidpad", {"rear.friction": 0, "body.cgHeight": 0} | on_tires(rollingResistance=0)
    )
    assert failed == []
    assert number(found.figures["understeer gradient"]) == approx(math.degrees(UNDERSTEER), rel=0.02)
    friction = 1.15 * (1 - 0.1 * (1420 * GRAVITY / 4 / 4000 - 1))  # at the tires' mean load
    # The rear tires must also push against the drag and all four tires' scrub.
    row = results["LateralAcceleration"].argmax()
    lean = math.atan2(results["tireRR.force"][row], results["tireRR.lateralForce"][row])
    assert number(found.figures["highest lateral"]) == approx(friction * GRAVITY * math.cos(lean), rel=0.03)
    assert "At its limit the rear slides out" in found.remarks  # its driven tires have the less to spare
    assert results["Heading"][-1] > 2 * math.pi
    assert np.abs(np.diff(results["Steer"][1:5000])).sum() < 0.1  # the hands are calm as it moves off


@pytest.mark.parametrize(("name", "lateral"), [("power-on", 0.4), ("lift-off", 0.6)])
def test_either_pedal_turns_a_rear_drive_car_in(coupe, name, lateral):
    found, results, failed = judged(coupe, name, {"rear.mode": 1})
    assert failed == []
    assert number(found.figures["from"]) == approx(lateral, rel=0.05)
    assert found.figures["after 2 s"].endswith("inside")
    assert np.ptp(results["Steer"][-1900:]) == 0
    assert results["EngineRpm"][-2000] > 3000  # in a gear that pulls
    assert np.ptp(results["Gear"][-6000:]) == 0
    drawn, circle = handling.path(results), handling.circle_left(results)
    assert np.abs(np.diff(drawn)).sum() == approx(
        np.abs(np.diff((results["X"] + 1j * results["Y"])[-2001:])).sum(), rel=0.02
    )
    assert np.abs(circle - 39j).max() == approx(39, rel=0.03)
    assert any(remark.startswith("rear (lsd) slips") for remark in found.remarks)


def test_a_car_that_cannot_hold_the_circle_fails(coupe):
    found, _, failed = judged(coupe, "skidpad", {"tireFL.peakFriction": 0.1, "tireFR.peakFriction": 0.1})
    assert failed == ["Up to 0.4 g the driver holds the circle of 39 m"]
    assert "At its limit it runs wide" in found.remarks


def test_a_tight_turn_loads_a_locked_axle_to_its_inner_tires_grip(coupe):
    found, results, failed = judged(coupe, "tight-turn", {"rear.mode": 3})
    assert failed == []
    assert results["tireRL.usedGrip"][-1] == approx(1)
    assert "rear (locked) sticks throughout" in found.remarks
    weak, *_ = judged(coupe, "tight-turn", {"rear.mode": 3, "rear.lockTorque": 100})
    assert any(
        remark.startswith("rear (locked) slips from") and "lockTorque" in remark for remark in weak.remarks
    )
    across = (results["tireRL.force"][-1] - results["tireRR.force"][-1]) * RADIUS / 2
    assert number(found.figures["across rear"]) == approx(across, rel=0.02)


def test_one_sweep_compares_the_differentials_and_draws_their_paths(tmp_path):
    vary = {"rear.diffType": ",".join(TYPES)}
    found = halfshaft.sweep(
        "coupe",
        vary,
        tmp_path,
        scenario="step-steer",
        overrides=SETTINGS,
        final=["rear.vectoringTorque"],
        jobs=1,
    )
    rates = {row["rear.diffType"]: row["lastYawRate"] for row in found.rows}
    assert sorted(rates, key=rates.get) == ["locked", "lsd", "viscous", "open", "active"]
    speed = 60 / 3.6
    steer = math.atan(WHEELBASE * 0.5 * GRAVITY / speed**2)
    assert rates["open"] == approx(steer * speed / (WHEELBASE + UNDERSTEER * speed**2 / GRAVITY), rel=0.02)
    assert found.rows[-1]["rear.vectoringTorque"] == approx(-8000 * steer)
    for kind, points in found.paths.items():
        ahead, left = points[-1]
        assert (ahead**2 + left**2) / (2 * left) == approx(speed / rates[kind], rel=0.1)  # a circle's radius
    assert [file.name for file in found.files] == ["sweep.csv", "sweep.png", "paths.png"]
    assert [text.get_text() for text in found.figures()["paths"].axes[0].get_legend().texts] == TYPES
    again = halfshaft.sweep(
        "coupe",
        vary,
        tmp_path,
        scenario="step-steer",
        overrides=SETTINGS,
        final=["rear.vectoringTorque"],
        jobs=1,
    )
    assert (again.resumed, again.paths) == (5, found.paths)


@pytest.mark.parametrize(
    ("types", "message"), [("open", "give two types or more"), ("open,lockd", "did you mean locked")]
)
def test_bad_types_are_refused(types, message):
    with pytest.raises(InputError, match=message):
        halfshaft.sweep("coupe", {"rear.diffType": types})


def test_a_tall_car_raises_an_alarm_and_a_spin_does_not(coupe):
    def kinds(inputs, **overrides):
        run = halfshaft.simulate(
            coupe,
            input={"time": [0, 4], **inputs},
            overrides={"InitialSpeed": 22, "InitialGear": 3, **overrides},
        )
        return [alarm.kind for alarm in run.alarms], run

    turn = {"Steer": [0.1, 0.1], "GearRequest": [3, 3]}
    assert kinds(turn, **{"body.cgHeight": 1.2})[0][0] == "rollover"
    raised, run = kinds(turn, **{"Grip_RL": 0.5, "Grip_RR": 0.5})
    assert run.metrics["sideSlipDeg"] > 60 and raised == []
    assert list(run.figures()) == ["overview", "cornering", "path"]


@pytest.mark.parametrize(("sideways_at", "raised"), [(1.2, ["slide"]), (0.8, [])])
def test_a_slide_is_an_alarm_unless_the_car_was_sideways_before_it(coupe, sideways_at, raised):
    time = np.arange(0, 3, 0.01)
    with opened(coupe) as fmu:
        columns, wheel = dict.fromkeys(fmu.variables, np.zeros(len(time))), fmu.manifest.wheels["RL"]
        columns |= {"time": time, "Speed": 20 + 0 * time, "SideSlip": -0.8 * (time > sideways_at)}
        columns |= {wheel.slip_ratio: -0.6 * (time > 1), wheel.torque: -500.0 * (time > 1)}
        assert [alarm.kind for alarm in slides(Results(columns, {}), fmu)] == raised


def test_a_fit_steers_by_its_log():
    """The log is the single-track model's steady turn."""
    car = halfshaft.load("coupe", overrides=SETTINGS | {"rear.diffType": TYPES})
    steady = 0.02 * 20 / (WHEELBASE + UNDERSTEER * 20**2 / GRAVITY)
    log = {"time": [0, 1.5, 2], "Steer": [0.02] * 3, "YawRate": [0, steady, steady]}
    found = halfshaft.fit(car, log, overrides={"InitialSpeed": 20}, cornering=True, jobs=1)
    [scores] = found.scores.values()
    assert scores["YawRate"].simulated == approx(log["YawRate"], rel=0.03)


def test_a_straight_fmu_says_how_to_corner():
    result = run_cli("simulate", fmu_of(description(), vehicle=True), "--scenario", "skidpad")
    assert result.code and "build it again with --cornering" in result.err
