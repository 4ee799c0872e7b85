"""Four examples of the Modelica Standard Library, against the results that Dymola gave for them."""

import numpy as np
import pytest

from tests.support import Rig, fmu_of, shared
from tests.support.builds import ROOT


def _coupled_clutches(columns):
    speeds = {"J1.speed": columns["J1.w"]}
    for number in (1, 2, 3):
        speeds[f"J{number + 1}.speed"] = speeds[f"J{number}.speed"] + columns[f"clutch{number}.w_rel"]
    return speeds


def _simple_gear_shift(columns):
    return {
        "engine.speed": columns["engine.w"],
        "load.speed": columns["load.w"],
        "clutch.slip": columns["clutch.w_rel"],
    }


EXAMPLES = {
    "coupled_clutches": ("CoupledClutches.csv", _coupled_clutches, 0.001),
    "simple_gear_shift": ("SimpleGearShift.csv", _simple_gear_shift, 0.005),
}
WITH_GEARS = {
    "lossy_gear": ("LossyGearDemo1.csv", lambda columns: {"load.speed": columns["Inertia2.w"]}, 0.002),
    "backlash": ("Backlash.csv", lambda columns: {"loose.speed": columns["elastoBacklash.w_rel"]}, 0.004),
}


def example(name, step):
    return Rig(fmu_of(ROOT / "examples" / f"{name}.toml"), step=step)


def largest_error(name, step):
    """In rad/s, over every speed, at times that both grids share."""
    file, speeds_of, interval = (EXAMPLES | WITH_GEARS)[name]
    path = shared("modelica", file)
    header = path.read_text().partition("\n")[0].replace('"', "").split(",")
    columns = dict(zip(header, np.loadtxt(path, delimiter=",", skiprows=1).T, strict=True))
    expected = speeds_of(columns)
    run = example(name, step).record(columns["time"][-1], list(expected), every=interval)
    return max(
        np.abs(run[key] - np.interp(run["time"], columns["time"], speed)).max()
        for key, speed in expected.items()
    )


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_speeds_match_dymola_and_converge_on_it(name):
    coarse, fine = largest_error(name, 0.001), largest_error(name, 0.0001)
    print(f"{name}: {coarse:.2e} rad/s at 1 ms, {fine:.2e} at 0.1 ms")
    assert coarse < 2e-3
    assert fine < coarse / 5


@pytest.mark.parametrize(("name", "limit"), [("lossy_gear", 3e-4), ("backlash", 0.01 * 66)])
def test_a_gear_that_sticks_and_a_smooth_backlash_match_dymola(name, limit):
    error = largest_error(name, 0.0001)
    print(f"{name}: {error:.2e} rad/s at 0.1 ms")
    assert error < limit


@pytest.mark.parametrize(
    ("name", "seconds", "changes"),
    [
        ("coupled_clutches", 1.2, {"clutch1": [0.79166, 0.83111, 0.90685, 1.0003], "clutch2": [0, 0.70962], "clutch3": [0.4, 1.14397]}),
        ("simple_gear_shift", 2.5, {"brake": [2.04082], "clutch": [0.5, 2.11079]}),
    ],
)  # fmt: skip
def test_each_element_sticks_and_slips_when_it_does_in_dymola(name, seconds, changes):
    rig = example(name, 0.001)
    at_start = {element: rig[f"{element}.slip"] for element in changes}
    run = rig.record(seconds, [f"{element}.slip" for element in changes])
    for element, times in changes.items():
        stuck = np.abs([at_start[element], *run[f"{element}.slip"]]) < 1e-9
        assert run["time"][np.diff(stuck)] == pytest.approx(times, abs=0.0015)
