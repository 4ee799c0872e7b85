from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from tests.drivetrain.cars import ENGINE_INERTIA, FINAL, GEARS, RADIUS, REVERSE, RPM, bench, car, wheel_speeds

REDLINE = 6500 * RPM
TRACE = [
    "Gear",
    "EngineRpm",
    "EngineTorque",
    "ClutchSlip",
    "ClutchTorque",
    "Speed",
    "gearbox.inputSpeed",
    "clutch.capacity",
]


def shifts(trace):
    """The samples at which the gear has just changed."""
    return np.flatnonzero(np.diff(trace["Gear"])) + 1


def rolling(gear, input_speed, start=None):
    speed = input_speed / (GEARS[gear - 1] * FINAL) * RADIUS
    return car("automatic", {"InitialGear": gear, "InitialSpeed": speed, **(start or {})})


@pytest.fixture(scope="module")
def full_throttle():
    return car("automatic").record(24, TRACE, {"Throttle": 1}, every=0.002)


def test_throttle_alone_drives_an_automatic_up_through_its_gears(full_throttle):
    assert list(dict.fromkeys(full_throttle["Gear"])) == [1, 2, 3, 4]
    assert np.all(np.diff(full_throttle["Gear"]) >= 0)
    assert full_throttle["EngineRpm"].max() < 6700
    assert full_throttle["Speed"][-1] > 30
    assert abs(full_throttle["ClutchSlip"][-1]) < 1e-8


def test_at_full_throttle_it_shifts_up_at_the_nominal_point(full_throttle):
    before = full_throttle["gearbox.inputSpeed"][shifts(full_throttle) - 1]
    assert before == approx([0.9 * REDLINE] * 3, rel=1e-3)


def test_a_shift_interrupts_the_torque_then_ramps_the_clutch(full_throttle):
    start = shifts(full_throttle)[0]
    since = full_throttle["time"][start:] - full_throttle["time"][start]
    assert np.all(full_throttle["ClutchTorque"][start:][since < 0.247] == 0)
    assert np.all(full_throttle["ClutchSlip"][start:][since < 0.247] == 0)
    expected = 400 * np.clip((since - 0.25) / 0.3, 0, 1)
    assert full_throttle["clutch.capacity"][start:][since < 1] == approx(
        expected[since < 1], abs=400 * 0.002 / 0.3
    )


def test_in_an_upshift_the_throttle_lifts_and_the_engine_only_falls(full_throttle):
    for start in shifts(full_throttle):
        open_drive = slice(start + 1, start + 120)
        drag = np.interp(full_throttle["EngineRpm"][open_drive], [850, 6500], [15, 60])
        assert full_throttle["EngineTorque"][open_drive] == approx(-drag, rel=1e-3)
        slipping = full_throttle["ClutchSlip"][start + 1 : start + 250] < -0.03 * REDLINE
        assert slipping.any()
        assert np.all(np.diff(full_throttle["EngineRpm"][start : start + 250])[slipping] < 0)


@pytest.mark.parametrize("throttle", [0, 0.4, 1])
def test_shift_points_move_with_the_throttle(throttle):
    scale = 0.55 + 0.45 * throttle
    for point, factor, gear in [(0.9, 0.999, 3), (0.9, 1.001, 4), (0.45, 1.001, 3), (0.45, 0.999, 2)]:
        assert rolling(3, factor * point * scale * REDLINE).run(inputs={"Throttle": throttle})["Gear"] == gear


@pytest.mark.parametrize(("brake", "gear"), [(0, 3), (0.04, 3), (0.5, 2)])
def test_lifting_off_to_brake_does_not_upshift(brake, gear):
    assert rolling(2, 0.75 * REDLINE).run(inputs={"Brake": brake})["Gear"] == gear


def test_an_automatic_holds_after_each_shift():
    trace = rolling(1, 1.6 * REDLINE, {"InitialEngineRpm": 6000}).record(2, ["Gear"], every=0.001)
    assert trace["Gear"][0] == 2
    assert trace["time"][shifts(trace)] - trace["time"][0] == approx([0.75, 1.5], abs=1e-6)


@pytest.mark.parametrize("throttle", np.linspace(0, 1, 6))
@pytest.mark.parametrize("first", [3.5, 6.0])
def test_an_upshift_lands_well_above_the_next_gears_downshift_point(throttle, first):
    def lowest_speed_with(gear, result):
        low, high = 0.0, 40.0
        for _ in range(16):
            middle = (low + high) / 2
            rig = car("automatic", {"gearbox.gears[1]": first, "InitialGear": gear, "InitialSpeed": middle})
            low, high = (
                (low, middle) if rig.run(inputs={"Throttle": throttle})["Gear"] >= result else (middle, high)
            )
        return high

    up, down = lowest_speed_with(1, 2), lowest_speed_with(2, 2)
    assert up >= 1.149 * down
    assert up / RADIUS * first * FINAL <= 0.9001 * REDLINE


def test_holding_a_speed_takes_one_upshift_and_no_more():
    rig = car("automatic", {"InitialGear": 1, "InitialSpeed": 12})
    trace = rig.record(
        40, ["Gear", "Speed"], every=0.05, control=lambda r: {"Throttle": 0.3 + 0.5 * (12 - r["Speed"])}
    )
    assert np.all(np.diff(trace["Gear"]) >= 0)
    assert trace["Gear"][-1] == 2
    assert trace["Speed"][-1] == approx(12, abs=0.3)


def test_kickdown_flares_the_engine_so_that_the_clutch_never_brakes_the_car():
    trace = rolling(2, 0.38 * REDLINE, {"gearbox.shiftTime": 0.45}).record(1.2, TRACE, {"Throttle": 1})
    assert trace["Gear"][0] == 1
    reengages = 449
    assert trace["EngineRpm"][reengages] - trace["EngineRpm"][0] > 1000
    assert trace["EngineRpm"][reengages] * RPM == approx(
        trace["gearbox.inputSpeed"][reengages], abs=0.03 * REDLINE
    )
    assert trace["ClutchTorque"].min() > -5


def test_a_closed_pedal_gives_no_blip_in_a_downshift():
    trace = rolling(3, 0.2 * REDLINE).record(0.2, TRACE)
    assert trace["Gear"][0] == 2
    assert np.all(np.diff(trace["EngineRpm"]) < 0)


def test_an_automatic_idles_on_the_brake_and_does_not_creep_off_it():
    rig = car("automatic").run(3, {"Brake": 1})
    assert (rig["Speed"], rig["Gear"], rig["ClutchTorque"]) == (0, 1, 0)
    assert rig["EngineRpm"] == approx(850, abs=30)
    assert rig.run(3, {"Brake": 0})["Speed"] == 0


def test_reverse_goes_through_the_reverse_ratio_with_the_engine_turning_forwards():
    rig = car("automatic").run(4, {"Throttle": 0.5, "GearRequest": -1})
    assert rig["Gear"] == -1
    assert rig["Speed"] < -2
    assert rig["EngineRpm"] * RPM == approx(-REVERSE * FINAL * rig["WheelSpeed_FL"])


def test_without_a_reverse_ratio_a_reverse_request_gives_neutral():
    rig = car("automatic", {"gearbox.reverse": 0}).run(3, {"Throttle": 0.5, "GearRequest": -1})
    assert (rig["Gear"], rig["Speed"]) == (0, 0)
    assert rig.run(2, {"GearRequest": 0})["Speed"] > 1


@pytest.mark.parametrize(("carrier", "gear"), [(4.9, -1), (5.1, 1)])
def test_an_automatic_reverses_only_near_rest(carrier, gear):
    assert (
        car("automatic", {"InitialSpeed": carrier * RADIUS}).run(inputs={"GearRequest": -1})["Gear"] == gear
    )


@pytest.mark.parametrize(("speed", "gear"), [(0, 1), (7.4, 1), (7.5, 2), (60, 5)])
def test_an_automatic_starts_in_the_gear_that_its_schedule_picks(speed, gear):
    """At a closed throttle first gear ends at 0.9 · 0.55 · 6500 rpm, which is 7.46 m/s."""
    rig = car("automatic", {"InitialSpeed": speed, "gearbox.shiftUpAt": 0.9})
    assert rig["Gear"] == gear
    assert rig["EngineRpm"] == approx(max(850, speed / RADIUS * GEARS[gear - 1] * FINAL / RPM))


def test_a_manual_follows_the_request_exactly():
    rig = car("manual")
    assert rig["Gear"] == 0
    for request, gear in [(3, 3), (0, 0), (-4, -1), (1, 1), (9, 5)]:
        assert rig.run(inputs={"GearRequest": request})["Gear"] == gear


def test_a_manual_revs_in_neutral_stays_put_on_the_pedal_and_then_drives():
    rig = car("manual").run(2, {"Throttle": 1})
    assert rig["EngineRpm"] > 6000
    assert rig.run(2, {"GearRequest": 1, "ClutchPedal": 1})["Distance"] == 0
    in_first = rig.run(3, {"ClutchPedal": 0, "Throttle": 0.5})["EngineRpm"]
    assert rig["Speed"] > 4
    assert rig.run(0.8, {"GearRequest": 2})["EngineRpm"] < in_first


def test_while_the_drive_is_open_the_input_inertia_turns_with_the_engine():
    rig = bench("curve", {"InitialEngineRpm": 3500}).run(inputs={"Throttle": 1})
    assert (rig["EngineRpm"] - 3500) * RPM == approx(0.001 * 180 / (ENGINE_INERTIA + 0.05))


def test_in_a_downshift_the_wheels_spin_the_input_inertia_up_and_the_loss_is_booked():
    start = {"InitialGear": 3, "gearbox.shiftTime": 0, **wheel_speeds(40, 40, 0, 0)}
    rig = bench("curve", start).run(0.3, {"GearRequest": 2, "ClutchPedal": 1})
    old, new, wheels = GEARS[2] * FINAL, GEARS[1] * FINAL, 2 * 1.5 + 0.05
    speed = 40 * (wheels + 0.05 * old * new) / (wheels + 0.05 * new**2)
    assert rig["WheelSpeed_FL"] == approx(speed, rel=1e-9)
    lost = (wheels + 0.05 * old**2) * 40**2 / 2 - (wheels + 0.05 * new**2) * speed**2 / 2
    assert rig["gearbox.lossEnergy"] == approx(lost, rel=1e-6)


def test_no_change_of_gear_makes_energy():
    rig = bench("curve", {"InitialGear": 5, "engine.idleTorqueMax": 0, **wheel_speeds(60, 80, 0, 0)})
    parts = [f"{name}.storedEnergy" for name in ("engine", "gearbox", "FL", "FR")]
    requests = iter(np.repeat(np.random.default_rng(1).integers(-1, 6, 12), 300))
    trace = rig.record(3.6, parts, control=lambda _: {"GearRequest": int(next(requests))})
    energy = sum(trace[name] for name in parts)
    assert all(later <= earlier + 1e-9 for earlier, later in pairwise(energy))
