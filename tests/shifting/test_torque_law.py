"""Each term of the shift controller against its closed form, worked backwards from a known error or limit."""

import numpy as np
import pytest
from pytest import approx

from tests.components.benches import RPM, Bench
from tests.components.trains import AUTOMATIC

TORQUE, DRAG, INERTIA, CAR = 200, 20, 0.3, 1e7
FIRST, SECOND, STEP = 12, 8, 0.5
FILL, TORQUE_FIRST, INERTIA_PHASE, ENGAGE = 1, 2, 3, 5
ENGINES = {
    "plain": {},
    "uncut": {"sparkAuthority": 0},
    "lagging": {"sparkLag": 0.03},
    "told": {},
    "fluid": {},
}
BENCH = Bench("torque law")
for name, keys in ENGINES.items():
    BENCH.add(
        f"{name}Engine", "combustionEngine", torqueCurve=[[0, TORQUE]], engineBrakingCurve=[[0, DRAG]], **keys
    )
    BENCH.add(name, "automaticGearbox", gears=[3, 2], finalDrive=4, shiftUpAt=0.9)
    BENCH.mass(f"{name}Car", f"{name}.output", inertia=CAR)
    BENCH.connect(f"{name}.input", "converter.b" if name == "fluid" else f"{name}Engine.shaft")
BENCH.add("converter", "torqueConverter", converterDiameter=0.195, lockupRpm=0).connect(
    "fluidEngine.shaft", "converter.a"
)
BENCH.add("error", "torqueSource").connect("error.shaft", "plain.input")
BENCH.add("fluidError", "torqueSource").connect("fluidError.shaft", "fluid.input")
BENCH.description.parts["told"].signals["unitTorque"] = "input"
OUTPUTS = "phase gear shaftSpeed oncomingSlip oncomingTorque offgoingTorque offgoingSlip oncomingCapacity offgoingCapacity"


def shift(
    box, gear, following, throttle, *, speed=30, lasting=1.6, start=None, before=None, control=None, **keys
):
    """`before` is another throttle, and for how long before the shift `throttle` has taken its place."""
    start = {"InitialGear": gear, f"{box}Car.initialSpeed": speed, **(start or {})}
    rig = BENCH.rig(start | {f"{box}.{key}": value for key, value in keys.items()})
    earlier, since = before or (throttle, 0.001)
    rig.run(6, {"Selector": 3, "GearRequest": gear, "Throttle": earlier}).run(since, {"Throttle": throttle})
    names = {name: f"{box}.{name}" for name in OUTPUTS.split()} | {"engine": f"{box}Engine.torque"}
    run = rig.record(lasting, list(names.values()), {"GearRequest": following}, control=control)
    return {short: run[name] for short, name in names.items()}


def in_inertia_phase(run, name):
    return run[name][run["phase"] == INERTIA_PHASE]


def slip_rate(run):
    return -np.diff(np.abs(in_inertia_phase(run, "oncomingSlip"))) / 0.001


def peak_rate(span, time):
    return span / (0.75 * time)


def test_the_slip_falls_at_a_rate_that_is_a_trapezium_in_time():
    rate, peak = slip_rate(shift("plain", 1, 2, 1)), peak_rate(120, 0.4)
    assert rate[[50, 200, 350]] == approx([peak / 2, peak, peak / 2], rel=0.05)
    assert rate[-2] == approx(0.03 * peak, rel=0.3)


def test_a_small_step_is_over_early():
    run = shift("plain", 1, 2, 1, start={"plain.gears[2]": 2.95})
    assert len(in_inertia_phase(run, "phase")) / 1000 == approx(6 / 30 + 0.1, rel=0.05)


@pytest.mark.parametrize(("error", "friction"), [(30, 1), (-30, 1), (0, 0.8), (0, 1.2)])
def test_the_observer_cancels_an_error_in_torque_or_friction(error, friction):
    run = shift("plain", 1, 2, 1, start={"error.torque": error}, frictionFactor=friction)
    assert in_inertia_phase(run, "oncomingTorque")[90:-5] == approx(TORQUE + error, rel=0.01)
    assert len(in_inertia_phase(run, "phase")) / 1000 == approx(0.4, rel=0.04)


def test_weak_friction_holds_in_the_fill_and_flares_only_a_little_in_the_torque_phase():
    run = shift("plain", 1, 2, 1, frictionFactor=0.8)
    assert np.abs(run["offgoingSlip"][run["phase"] == FILL]).max() < 1e-6
    # Left alone it would reach 0.2 · 200 N·m · 0.107 s / 2 / 0.3 kg·m², which is 68 rpm.
    assert 0 < -run["offgoingSlip"][run["phase"] == TORQUE_FIRST].min() < 17 * RPM
    assert run["oncomingTorque"][run["phase"] == TORQUE_FIRST][29] == approx(0.8 * 0.2 * TORQUE, rel=0.01)


@pytest.mark.parametrize(
    ("time", "extra"), [(0.6, 0.4 * STEP * TORQUE), (0.2, INERTIA * peak_rate(120, 0.2) / 3)]
)
def test_with_no_cut_the_element_adds_what_comfort_allows_or_a_third_of_the_rate(time, extra):
    torque = in_inertia_phase(shift("uncut", 1, 2, 1, inertiaTime=time), "oncomingTorque")
    assert torque[round(500 * time)] == approx(TORQUE + extra, rel=0.005)


def test_off_the_throttle_the_element_helps_a_little_until_the_time_limit():
    torque = in_inertia_phase(shift("plain", 1, 2, 0, speed=45), "oncomingTorque")
    inertial = INERTIA * peak_rate(180, 0.4)
    assert torque[[400, 790]] == approx(0.4 * DRAG, rel=0.01)
    assert torque[1100] == approx(-DRAG + (1.1 / 0.4 - 2) / 3 * inertial, rel=0.02)


@pytest.mark.parametrize(
    ("before", "time", "kept"),
    [
        ((0.5, 0.001), 0.8, 0.75 * 90),
        ((0.5, 0.7), 1.6, 0.75 * (TORQUE - 110 / np.e)),
        ((1, 0.001), 0.4, TORQUE - 0.55 * INERTIA * peak_rate(120, 0.4)),
        ((0.1, 0.001), 0.4, 0.25 * TORQUE),
    ],
)
def test_in_a_kickdown_the_wheels_keep_their_share(before, time, kept):
    """The engine is told that it has nothing more to give, so the element alone speeds it up."""
    rate = peak_rate(120, time)
    torque = in_inertia_phase(
        shift("plain", 2, 1, 1, before=before, inertiaTime=time, lasting=2.5), "offgoingTorque"
    )
    assert torque[round(400 * time)] == approx(max(kept, TORQUE - INERTIA * rate), rel=0.01)


@pytest.mark.parametrize(
    ("gear", "told", "side", "share"), [(1, -200, "oncoming", 0.9), (2, 600, "offgoing", 1.3)]
)
def test_a_power_unit_that_overdoes_it_cannot_take_the_load_away_or_add_much(gear, told, side, share):
    """The first substep of the phase, before the observer sees that the unit's word is wrong."""

    def tell(rig):
        return {"told.unitTorque": told if rig["told.phase"] == INERTIA_PHASE else TORQUE}

    run = shift("told", gear, 3 - gear, 1, start={"told.unitTorque": TORQUE}, control=tell)
    assert in_inertia_phase(run, f"{side}Capacity")[1] == approx(share * TORQUE, rel=0.01)


def test_a_lagging_engine_is_back_at_its_torque_when_the_element_sticks():
    cut = TORQUE - in_inertia_phase(shift("lagging", 1, 2, 1), "engine")
    # A lag that follows the rate's last side would still be cutting jerk · lag · inertia, which is 36 N·m.
    assert cut[-1] < 0.25 * 36 < cut[200]


def test_behind_a_converter_the_element_carries_the_multiplied_torque_and_the_engine_is_cut_further():
    run = shift("fluid", 1, 2, 1, speed=20)
    multiplied, torque = (
        run["offgoingTorque"][run["phase"] == FILL][-1],
        in_inertia_phase(run, "oncomingTorque"),
    )
    assert multiplied > 1.35 * TORQUE
    assert torque.min() > 0.9 * multiplied
    # Of 40 N·m more at the turbine, 0.7 is asked of the engine, and 0.7 again of each cut that has yet to arrive.
    pushed = shift("fluid", 1, 2, 1, speed=20, start={"fluidError.torque": 40})
    further = in_inertia_phase(run, "engine")[60] - in_inertia_phase(pushed, "engine")[60]
    assert 0.7 * 40 < further < 0.7 * 40 / (1 - 0.7)


def test_the_feed_forward_follows_the_cars_acceleration_with_its_lag():
    def push(rig):
        return {"plainCarDrive.torque": 10 * CAR * (rig.time > 6.341)}

    torque = shift("plain", 1, 2, 1, control=push)["oncomingTorque"]
    assert TORQUE - torque[420] == approx(INERTIA * SECOND * 10 * (1 - np.exp(-1)), rel=0.05)


def test_a_car_that_slows_ever_harder_cannot_keep_the_last_of_the_slip_open():
    def brake(rig):
        return {"plainCarDrive.torque": -CAR * 20 * max(rig.time - 6.3, 0)}

    assert len(in_inertia_phase(shift("plain", 1, 2, 1, control=brake), "phase")) / 1000 < 0.5


def test_an_element_that_never_grips_is_given_up_on():
    run = shift(
        "plain",
        1,
        2,
        1,
        lasting=3.5,
        control=lambda rig: {"plain.frictionFactor": 1e-9 if rig.time > 6.25 else 1},
    )
    assert len(in_inertia_phase(run, "phase")) / 1000 == approx(4 * 0.4 + 0.15 + 0.04 + 1, abs=0.005)


@pytest.mark.parametrize(("asked", "phase"), [(29, ENGAGE), (31, INERTIA_PHASE)])
def test_from_neutral_a_gear_is_synchronised_only_above_walking_pace(asked, phase):
    rig = AUTOMATIC.rig({"automaticGearboxOut.initialSpeed": asked / 6}).run(
        1, {"Selector": 1, "automaticGearboxIn.torque": 5}
    )
    assert rig.run(0.06, {"Selector": 0})["automaticGearbox.phase"] == phase


@pytest.mark.parametrize(("gear", "throttle"), [(2, 1), (1, 1), (1, 0), (2, 0)])
@pytest.mark.parametrize("after", [0.02, 0.3])
def test_a_shift_that_is_cancelled_turns_round(gear, throttle, after):
    run = shift(
        "plain",
        gear,
        3 - gear,
        throttle,
        control=lambda rig: {"GearRequest": gear} if rig.time > 6 + after else {},
    )
    assert run["gear"][round(1000 * after) + 2 :] == approx(gear)
    own, other = (30 * ratio for ratio in (FIRST, SECOND)[:: 1 if gear == 1 else -1])
    assert np.abs(run["shaftSpeed"] - own).max() < 0.8 * abs(own - other)
    assert run["shaftSpeed"][1200] == approx(own, rel=1e-3) and run["phase"][1200] == 0
