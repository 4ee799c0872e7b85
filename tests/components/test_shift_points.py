"""Where each kind of automatic leaves its gear, for each way to state that."""

import pytest
from pytest import approx

from tests.components.benches import RPM
from tests.components.trains import AUTOMATIC, RATIOS, STEPPED, stepped_bench

pytestmark = pytest.mark.parametrize("kind", STEPPED)
REDLINE = 6500  # that of a box with no power unit
BY_GEAR = stepped_bench(
    "byGear",
    shiftUpRpm=[5000, 5600],
    shiftDownRpm=[900, 2400, 2900],
    lightShiftUpRpm=[2600, 3000],
    lightShiftDownRpm=[700, 1100, 1400],
)
MAPPED = stepped_bench(
    "mapped", shiftUpMap=[[0.2, 300, 600], [0.8, 900, 1500]], shiftDownMap=[[0, 150, 400], [1, 450, 1000]]
)


def shift_points(bench, kind, pedal, **keys):
    """A check that gear `left` is left for `taken` just beyond that output speed, and not just short of it."""

    def gear_at(left, rpm):
        start = {f"{kind}.{key}": value for key, value in keys.items()}
        start |= {"InitialGear": left, f"{kind}Out.initialSpeed": rpm * RPM, "Throttle": pedal}
        return bench.rig(start, 0.01).run(0.1)[f"{kind}.gear"]

    def check(left, taken, rpm):
        margin = 0.002 * (taken - left)
        assert [gear_at(left, rpm * (1 - margin)), gear_at(left, rpm * (1 + margin))] == [left, taken]

    return check


@pytest.mark.parametrize(("pedal", "progression", "share"), [(0, 0, 0), (1, 0, 1), (0.5, 0.8, 0.3)])
def test_the_points_are_shares_of_the_redline_that_move_with_the_pedal(kind, pedal, progression, share):
    keys = {"shiftUpAt": 0.8, "shiftDownAt": 0.35, "shiftLightFactor": 0.6, "shiftProgression": progression}
    check, reach = shift_points(AUTOMATIC, kind, pedal, **keys), REDLINE * (0.6 + 0.4 * share)
    check(2, 3, 0.8 * reach / RATIOS[1])
    check(2, 1, 0.35 * reach / RATIOS[1])


def test_the_margin_delays_a_light_upshift_and_lowers_a_downshift_at_full_throttle(kind):
    keys = {"shiftUpAt": 0.8, "shiftDownAt": 0.4, "shiftLightFactor": 0.6}
    shift_points(AUTOMATIC, kind, 0, shiftMargin=1.6, **keys)(1, 2, 1.6 * 0.6 * 0.4 * REDLINE / RATIOS[1])
    shift_points(AUTOMATIC, kind, 1, shiftMargin=1.6, **keys)(2, 1, 0.8 * REDLINE / RATIOS[0] / 1.6)


@pytest.mark.parametrize(
    ("pedal", "up", "down"), [(1, [5000, 5600], [2400, 2900]), (0, [2600, 3000], [1100, 1400])]
)
def test_each_gear_has_its_own_points(kind, pedal, up, down):
    check = shift_points(BY_GEAR, kind, pedal)
    for low in (1, 2):
        check(low, low + 1, up[low - 1] / RATIOS[low - 1])
        check(low + 1, low, down[low - 1] / RATIOS[low])


@pytest.mark.parametrize(
    ("pedal", "up", "down"), [(0.1, [300, 600], [180, 460]), (0.6, [700, 1200], [330, 760])]
)
def test_a_map_gives_output_speeds_by_pedal(kind, pedal, up, down):
    check = shift_points(MAPPED, kind, pedal)
    for low in (1, 2):
        check(low, low + 1, up[low - 1])
        check(low + 1, low, down[low - 1])


def test_a_second_upshift_waits_for_the_hold(kind):
    start = {"InitialGear": 1, f"{kind}Out.initialSpeed": 1000 * RPM, f"{kind}.shiftHold": 0.8}
    rig = AUTOMATIC.rig(start, 0.01).run(None, {"Throttle": 1})
    run = rig.record(4, [f"{kind}.gear", f"{kind}.engagement"], {"Throttle": 0})
    in_second = run[f"{kind}.gear"] == 2
    # A box that opens the drive counts from when it starts to close it, and the others from the shift's end.
    has_shifted = run[f"{kind}.engagement"] > (0 if kind == "gearbox" else 0.99)
    assert 0.01 * (in_second & has_shifted).sum() == approx(0.8, abs=0.015)


def test_after_an_upshift_a_part_throttle_downshift_waits_for_the_kickdown_hold(kind):
    start = {"InitialGear": 1, f"{kind}Out.initialSpeed": 600 * RPM, f"{kind}.kickdownHold": 2}
    rig = AUTOMATIC.rig(start, 0.01).run()
    run = rig.record(5, [f"{kind}.gear", f"{kind}.engagement"], {"Throttle": 0.7})
    # A box that opens the drive counts from the shift's start, and the others from its end.
    counts = (run[f"{kind}.gear"] == 2) & ((kind == "gearbox") | (run[f"{kind}.engagement"] == 1))
    assert 0.01 * counts.sum() == approx(2, abs=0.015)
