"""Each shift's figures, and the faults that they fail a gearbox for."""

import numpy as np
import pytest

import halfshaft
from halfshaft.validation.analysis.checks import general_checks
from halfshaft.validation.analysis.events import Friction
from halfshaft.validation.analysis.observed import observe
from halfshaft.validation.analysis.pull import pull_of
from halfshaft.validation.analysis.tie_ups import fight
from halfshaft.validation.report.plots.closeups import close_up
from halfshaft.validation.running.runs.results import Results
from tests.support import run_cli
from tests.validation.models import FAULTS, every_substep, table
from tests.validation.test_checks import changed
from tests.validation.test_plots import assert_readable, labels

TIME = np.arange(0, 2, 0.001)


def motion(times, accelerations, **inputs):
    middles = np.interp(TIME - 0.0005, times, accelerations)
    return Results({"time": TIME, "Speed": 10 + np.cumsum(middles) * 0.001, **inputs}, {})


def test_dip_surge_and_jerk_of_a_known_acceleration():
    pull = pull_of(motion([0.5, 0.7, 0.8, 0.9, 1, 1.2], [2, 0.5, 0.5, 3, 3, 1.25]), 0.5, 1.2)
    assert (pull.before, pull.after) == pytest.approx((2, 1.25))
    assert (pull.dip, pull.surge, pull.jerk) == pytest.approx((0.5 / 1.25, 3 / 2, 2.5 / 0.1))


def test_a_shift_is_not_blamed_for_what_the_driver_does_or_for_a_weak_pull():
    lifted = pull_of(motion([0.5, 0.7, 1.2], [2, 0, 1], Throttle=np.where(TIME < 0.6, 1, 0.5)), 0.5, 1.2)
    assert (lifted.dip, lifted.surge, lifted.pressing) == (None, None, False)
    assert pull_of(motion([0.5, 0.7, 1.2], [0.4, 0, 0.2]), 0.5, 1.2).dip is None


@pytest.mark.parametrize("mounted", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
@pytest.mark.parametrize("reversed_by", [0, 40])
def test_a_fight_is_the_torque_that_the_offgoing_element_takes_back(mounted, reversed_by):
    carried = np.interp(TIME, [0.5, 0.8, 1, 1.01], [100, -reversed_by, -reversed_by, 0])
    off = (np.interp(TIME, [1.01, 2], [0, 90]), carried)
    on = (np.interp(TIME, [1.01, 2], [-90, 0]), 100 - carried)
    pair = (
        Friction("", "clutch", s * slip, s * torque, abs(torque), None)
        for s, (slip, torque) in zip(mounted, (off, on), strict=True)
    )
    assert fight(TIME, *pair) == pytest.approx(reversed_by)


def failed(fmu, results):
    return {
        check.claim.partition(":")[0] for check in general_checks(observe(fmu, results)) if not check.passed
    }


@pytest.mark.parametrize(("preset", "box"), [("automatic", "gearbox"), ("eight-speed", "tcu")])
def test_a_planted_hole_flare_or_tie_up_fails_by_name(car, preset, box):
    fmu = car(preset)

    def failures(overlap):
        return failed(fmu, every_substep(fmu, "drive", {f"{box}.overlap": overlap}, duration=7))

    assert failures(0) == set()
    assert failures(0.15) >= {"No hole", "No tie-up"}
    assert failures(-0.15) & {"No flare", "No tie-up"} == {"No flare"}


def test_a_planted_surge_and_a_kickdown_that_brakes_fail_by_name(car):
    fmu = car("automatic")
    sound = every_substep(fmu, "kickdown")
    up, *_ = found = observe(fmu, sound).shifts
    down = next(shift for shift in reversed(found) if shift.kind == "downshift")

    def pushed(shift, acceleration):
        gained = acceleration * (sound.time - shift.time - 0.2).clip(0, 0.05)
        return failed(fmu, changed(sound, "Speed", lambda speed: speed + gained))

    assert (pushed(up, 0), pushed(up, 1), pushed(down, -4)) == (set(), {"No surge"}, {"No hole"})


@pytest.mark.parametrize(
    ("preset", "box", "elements"),
    [
        ("automatic", "gearbox", ("offgoing", "oncoming")),
        ("eight-speed", "tcu", ("C, offgoing", "E, oncoming")),
    ],
)
def test_a_shift_s_phases_energy_and_close_up(car, preset, box, elements):
    fmu = car(preset)
    results = every_substep(fmu, "drive", {f"{box}.fillTime": 0.07, f"{box}.shiftTime": 0.22}, duration=6)
    shift = observe(fmu, results).shifts[0]
    assert [name for name, *_ in shift.phases] == ["fill phase", "torque phase", "inertia phase"]
    assert list(shift.phase_times.values())[:2] == pytest.approx([0.07, 0.22], abs=0.0021)
    during = results.between(shift.time, shift.finished)
    rubbed = -np.sum(during[f"{box}.oncomingSlip"] * during[f"{box}.oncomingTorque"]) * 0.001
    assert shift.energies[elements[1].partition(",")[0]] == pytest.approx(rubbed, rel=0.01)

    drawn = close_up(shift, results, fmu.manifest, preset).figure
    assert {*elements, "its capacity", "torque phase", "asked by gear 1", "converter output"} <= labels(drawn)
    assert_readable(drawn)


def test_elements_that_no_controller_works_fail_for_their_tie_up(tmp_path, undrawn):
    (inputs := tmp_path / "pedal.csv").write_text("time,Throttle\n0,0.5\n5,0.5\n")
    ran = run_cli("validate", FAULTS / "eight_speed_tie_up.toml", "--input", inputs, "-o", tmp_path / "out")
    assert ran.code == 1
    (failure,) = (row for row in table(tmp_path / "out" / "checks.csv") if row["result"] == "fail")
    assert failure["check"].startswith("No tie-up")
    assert "C against E at 3.00 s" in failure["measured"]

    # C is open before E closes: no tie-up.
    mended = {"cC.table": [[2.9, 1], [3, 0]]}
    assert halfshaft.validate(
        FAULTS / "eight_speed_tie_up.toml", tmp_path / "out", input=inputs, overrides=mended
    ).passed


def test_the_user_s_own_run_gets_a_row_and_a_close_up_for_each_shift(tmp_path, undrawn):
    pedal = {"time": [0, 4, 4, 6], "Throttle": [0.2, 0.2, 1, 1]}
    validation = halfshaft.validate(
        "automatic", tmp_path, input=pedal, overrides={"InitialSpeed": 15, "InitialGear": 3}
    )
    (section,) = validation.sections
    rows = table(tmp_path / "shifts.csv")
    assert validation.passed, str(validation)
    assert {shift.kind for shift in section.shifts} == {"upshift", "downshift"}
    assert (
        len(rows)
        == len(section.shifts)
        == sum("shift from" in picture.caption for picture in section.pictures)
    )
    assert {"dip", "surge", "jerk", "flare", "tieUp", "time in inertia phase", "energy in oncoming"} <= rows[
        0
    ].keys()
    with pytest.raises(halfshaft.InputError, match="is one of this command's inputs"):
        halfshaft.validate("automatic", tmp_path, input=tmp_path / "input.csv")


def test_elements_that_share_a_standing_cars_load_do_not_fight_as_its_shafts_wind_up():
    share, winding = np.interp(TIME, [0.5, 1], [0, 1]), np.interp(TIME, [0.5, 1, 2], [0, 4, 0])
    off = Friction("", "clutch", -winding, 200 * (1 - share), 200 * (1 - share), None)
    on = Friction("", "clutch", -winding * (TIME < 0.7), 200 * share, 200 * share, None)
    assert fight(TIME, off, on) == 0
