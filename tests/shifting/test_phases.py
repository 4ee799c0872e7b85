"""The phases of a shift against their closed forms: an engine of constant torque, and a flywheel for a car."""

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import RPM, Bench

TORQUE, INERTIA, CAR = 200, 0.25 + 0.05, 150 + 0.05
FIRST, SECOND = 12, 8
RATIOS = {"gears": [3, 2, 1.4], "reverse": 3, "finalDrive": 4}
MAPS = {"shiftUpMap": [[0, 100, 200], [1, 300, 500]], "shiftDownMap": [[0, 50, 190], [1, 250, 300]]}
BOXES = {
    "plain": ("automaticGearbox", RATIOS | {"shiftProgression": 0.5}),
    "dual": ("dualClutchGearbox", RATIOS | MAPS),
}
BENCH = Bench("phases")
for name, (kind, values) in BOXES.items():
    BENCH.add(f"{name}Engine", "combustionEngine", torqueCurve=[[0, TORQUE]]).add(name, kind, **values)
    BENCH.mass(f"{name}Car", f"{name}.output", inertia=150).connect(f"{name}Engine.shaft", f"{name}.input")
BENCH.add("clutch", "clutch", clutchBiteRpm=0, maxTorque=100, pressureLag=0.1, heatCapacity=50)
BENCH.description.parts["clutch"].signals["pedal"] = "input"
BENCH.dynamometer("clutchDrive", "clutch.a").dynamometer("clutchLoad", "clutch.b")

FILL, TORQUE_FIRST, INERTIA_PHASE, TORQUE_LAST, ENGAGE = 1, 2, 3, 4, 5
OUTPUTS = "phase outputTorque outputSpeed shaftSpeed lossEnergy oncomingTorque offgoingTorque offgoingSlip"
BOTH = pytest.mark.parametrize("box", BOXES)


def shift(box, gear, following, throttle, speed=30, **keys):
    start = {"InitialGear": gear, f"{box}Car.initialSpeed": speed} | {
        f"{box}.{k}": v for k, v in keys.items()
    }
    rig = BENCH.rig(start).run(0.6, {"Selector": 3, "GearRequest": gear, "Throttle": throttle})
    run = rig.record(1.6, [f"{box}.{name}" for name in OUTPUTS.split()], {"GearRequest": following})
    return {name.removeprefix(f"{box}."): values for name, values in run.items()}


def lasts(run, phase):
    return np.count_nonzero(run["phase"] == phase) / 1000


@BOTH
@pytest.mark.parametrize(("fill", "handover", "inertia"), [(0.04, 0.15, 0.4), (0.1, 0.25, 0.6)])
def test_an_upshift_matches_its_closed_forms(box, fill, handover, inertia):
    run = shift(box, 1, 2, 1, fillTime=fill, shiftTime=handover, inertiaTime=inertia)
    assert [lasts(run, FILL), lasts(run, TORQUE_FIRST)] == approx([fill, handover], abs=0.0015)
    # At the floor the new gear carries all the torque, while the engine still gains speed with the old.
    floor = SECOND * TORQUE / (1 + INERTIA * FIRST * SECOND / CAR)
    assert run["outputTorque"][run["phase"] == TORQUE_FIRST].min() == approx(floor, rel=0.015)

    # The slip falls symmetrically in time under a steady torque, so the heat is half their product.
    rows = np.flatnonzero(run["phase"] == INERTIA_PHASE)
    slip = run["shaftSpeed"][rows[0]] - SECOND * run["outputSpeed"][rows[0]]
    carried = TORQUE / (1 + INERTIA * SECOND**2 / CAR)
    assert lasts(run, INERTIA_PHASE) == approx(inertia, rel=0.02)
    assert run["oncomingTorque"][rows] == approx(carried, rel=0.04)
    heat = run["lossEnergy"][rows[-1]] - run["lossEnergy"][rows[0]]
    assert heat == approx(carried * slip * inertia / 2, rel=0.02)


@BOTH
@pytest.mark.parametrize(
    ("gear", "following", "throttle", "order"),
    [
        (1, 2, 1, [TORQUE_FIRST, INERTIA_PHASE]),
        (2, 1, 0, [TORQUE_FIRST, INERTIA_PHASE]),
        (2, 1, 1, [INERTIA_PHASE, TORQUE_LAST]),
        (1, 2, 0, [INERTIA_PHASE, TORQUE_LAST]),
    ],
)
def test_the_load_is_handed_over_first_only_where_it_points_towards_the_new_speed(
    box, gear, following, throttle, order
):
    run = shift(box, gear, following, throttle)
    assert list(dict.fromkeys(run["phase"])) == [FILL, *order, 0]
    assert (run["oncomingTorque"] * run["offgoingTorque"]).min() >= 0
    speeds = np.outer(run["outputSpeed"], [SECOND, FIRST]).T
    assert np.all((run["shaftSpeed"] > speeds[0] - 1) & (run["shaftSpeed"] < speeds[1] + 1))


@BOTH
def test_too_much_overlap_ties_the_box_up_and_too_little_lets_the_engine_flare(box):
    late, early = (shift(box, 1, 2, 1, overlap=overlap) for overlap in (0.08, -0.08))
    assert late["offgoingTorque"].min() < -20
    assert early["offgoingSlip"].min() < -100 * RPM


def test_a_dual_clutch_adds_no_more_than_its_sync_torque_to_change_the_engines_speed():
    run = shift("dual", 1, 2, 0, speed=45, syncTorque=5, inertiaTime=0.2)
    assert run["oncomingTorque"].max() == approx(5)


@pytest.mark.parametrize(("torque", "time"), [(300, 0.5), (100, 1)])
def test_from_neutral_at_rest_a_gear_closes_on_its_ramp(torque, time):
    rig = BENCH.rig({"plain.engageTorque": torque, "plain.clutchEngageTime": time}).run(0.1, {"Selector": 1})
    rig.run(0.141, {"Selector": 0})
    assert [rig["plain.phase"], rig["plain.torque"]] == approx([ENGAGE, torque * 0.1 / time])


def next_gear(box, gear, throttle, speed):
    rig = BENCH.rig({"InitialGear": gear, f"{box}Car.initialSpeed": speed, f"{box}Car.inertia": 1e9})
    rig.run(0.1, {"Throttle": throttle, "Selector": 3, "GearRequest": gear})
    return rig.run(None, {"Selector": 0})[f"{box}.gear"]


@pytest.mark.parametrize(
    ("gear", "throttle", "rpm", "below", "above"),
    [
        (1, 0.5, 200, 1, 2),
        (2, 0.25, 275, 2, 3),
        (2, 0.5, 150, 1, 2),
        (3, 1, 300, 2, 3),
        (3, 0, 200 / 1.15, 2, 3),
    ],
)
def test_maps_give_the_shift_points_and_keep_the_margin(gear, throttle, rpm, below, above):
    assert [next_gear("dual", gear, throttle, rpm * RPM * side) for side in (0.999, 1.001)] == [below, above]


def test_progression_keeps_the_points_low_at_a_light_pedal():
    share = 0.5 * 0.4 + 0.5 * 0.4**2
    point = (0.55 + 0.45 * share) * 0.9 * 6500 * RPM / SECOND
    assert [next_gear("plain", 2, 0.4, point * side) for side in (0.999, 1.001)] == [2, 3]


def test_the_launch_clutch_reports_a_rewired_pedal_and_builds_pressure_and_heat():
    rig = BENCH.rig().run(2, {"clutch.pedal": 1}).run(0.1, {"clutch.pedal": 0.25, "clutchDrive.speed": 100})
    assert rig["clutch.torque"] == approx(75 * (1 - np.exp(-1)), rel=0.005)
    assert rig["clutch.temperature"] - 293.15 == approx(75 * 100 * 0.1 * np.exp(-1) / 50, rel=0.02)
    assert rig["Clutch"] == 0.25
