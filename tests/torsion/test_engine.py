"""An engine with `pulses`, against the same engine without, and against closed forms."""

import numpy as np
import pytest

import halfshaft
from halfshaft import Description
from halfshaft.model.base.constants import FOLLOW_REQUEST
from tests.support import Rig, fmu_of
from tests.torsion.models import amplitude, lever

pytestmark = pytest.mark.long

STEP, SPEED = 1e-4, 50 * np.pi  # a cycle takes 800 substeps
SWEPT = 0.0005
STROKE = (4 / np.pi * SWEPT) ** (1 / 3)
FOUR = {"displacement": 4 * SWEPT, "pulses": True}


def engines():
    rig = Description("engines")
    rig.add("dyno", "speedSource")
    rig.add("smooth", "combustionEngine", displacement=4 * SWEPT)
    rig.add("four", "combustionEngine", **FOUR, reciprocatingMass=0.5)
    rig.add("half", "combustionEngine", **FOUR, cylindersOff=[2, 3])
    diesel = {"cylinders": 3, "firingOrder": "1-3-2", "compressionRatio": 17, "throttled": False}
    sized = {"displacement": 3 * SWEPT, "reciprocatingMass": 0, "torqueMap": [[1000, -20, 150]]}
    rig.add("diesel", "mapEngine", pulses=True, **diesel, **sized)
    rig.connect("dyno.shaft", *(f"{name}.shaft" for name in ("smooth", "four", "half", "diesel")))
    rig.add("free", "combustionEngine", **FOUR, inertia=0.1, stallRpm=300, starterTorque=120)
    rig.add("load", "drag")
    rig.connect("free.shaft", "load.shaft")
    return rig


def pulsing():
    return halfshaft.load("hatchback", overrides={"engine.pulses": True, "engine.displacement": 0.0015})


def cycle(names, speed=SPEED, **values):
    rig = Rig(fmu_of(engines()), {"dyno.speed": speed, **values}, STEP).run(0.4)
    return rig.record(4 * np.pi / speed, [*names, "four.crankAngle"])


@pytest.mark.parametrize("throttle", [0, 0.3, 1])
def test_the_mean_is_the_maps_and_the_ripple_is_of_the_firing_order(throttle):
    seen = cycle(
        ["smooth.torque", "four.torque", "four.crankTorque", "diesel.crankTorque"], Throttle=throttle
    )
    angle, torque = seen["four.crankAngle"], seen["four.crankTorque"]
    assert seen["four.torque"] == pytest.approx(seen["smooth.torque"])
    assert torque.mean() == pytest.approx(seen["smooth.torque"][0], rel=1e-3)
    assert seen["diesel.crankTorque"].mean() == pytest.approx(-20 + 170 * throttle, rel=1e-3)
    for values, firing in ((torque, 2), (seen["diesel.crankTorque"], 1.5)):
        sizes = {order / 2: amplitude(values, angle, order / 2) for order in range(1, 13)}
        assert all((size > 0.1) == (order % firing == 0) for order, size in sizes.items())


def test_the_pistons_give_their_second_order():
    light, heavy = (cycle(["four.crankTorque"], **{"four.reciprocatingMass": mass}) for mass in (0, 0.7))
    pistons = heavy["four.crankTorque"] - light["four.crankTorque"]
    expected = 2 * 0.7 * (STROKE / 2 * SPEED) ** 2
    assert amplitude(pistons, heavy["four.crankAngle"], 2) == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize(
    ("engine", "count", "ratio", "charge"),
    [("diesel", 3, 17, 1), ("diesel", 3, 12, 1), ("four", 4, 10.5, 0.3)],
)
def test_a_motored_engine_compresses_its_charge_which_a_closed_throttle_thins(engine, count, ratio, charge):
    names = [f"{engine}.crankTorque", f"{engine}.torque"]
    seen = cycle(names, **{f"{engine}.compressionRatio": ratio, "four.reciprocatingMass": 0})
    expected, rod = seen[names[1]], STROKE / 0.6
    for late in np.arange(count) * 4 * np.pi / count:
        angle = (seen["four.crankAngle"] - SPEED * STEP / 2 - late + 2 * np.pi) % (4 * np.pi) - 2 * np.pi
        travel = STROKE / 2 * (1 - np.cos(angle)) + rod - np.sqrt(rod**2 - (STROKE / 2 * np.sin(angle)) ** 2)
        squeeze = ratio / (1 + (ratio - 1) * travel / STROKE)
        force = 101325 * (charge * squeeze**1.3125 - 1) * SWEPT / STROKE
        expected = expected + (abs(angle) < np.pi) * force * lever(angle, STROKE, rod)
    assert seen[names[0]] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("engine", "count", "cylinder", "degrees"), [("four", 4, 3, 180), ("four", 4, 2, 540), ("diesel", 3, 2, 480)])  # fmt: skip
def test_a_misfire_loses_one_burn_at_its_place_in_the_firing_order(engine, count, cylinder, degrees):
    name = f"{engine}.crankTorque"
    sound, failing = (cycle([name], Throttle=1, **{f"{engine}.misfire": each}) for each in (0, cylinder))
    lost = sound[name] - failing[name]
    assert lost.mean() == pytest.approx((sound[name].mean() - cycle([name])[name].mean()) / count, rel=0.002)
    assert 10 < np.degrees(sound["four.crankAngle"][lost.argmax()]) - degrees < 45


def test_two_cylinders_make_up_for_two_that_are_off_as_far_as_they_can():
    names = ["half.crankTorque", "smooth.torque"]
    closed, light, full = (cycle(names, Throttle=throttle) for throttle in (0, 0.3, 1))
    assert light[names[0]].mean() == pytest.approx(light[names[1]][0], rel=1e-3)
    assert full[names[0]].mean() == pytest.approx((full[names[1]][0] + closed[names[1]][0]) / 2, rel=1e-3)
    assert amplitude(light[names[0]], light["four.crankAngle"], 1) > light[names[0]].mean()


def test_the_governor_holds_the_idle_and_does_not_damp_the_ripple():
    rig = Rig(fmu_of(engines()), {}, STEP).run(1)
    seen = rig.record(0.3, ["free.speed", "free.cycleSpeed", "free.torque"])
    assert np.ptp(seen["free.speed"]) > 4
    # It has a gain of 9 N·m·s/rad, which would make 40 N·m of that ripple.
    assert np.ptp(seen["free.torque"]) < 1
    assert seen["free.cycleSpeed"] == pytest.approx(seen["free.speed"].mean(), rel=0.002)
    assert 0.96 * 850 < seen["free.speed"].mean() * 30 / np.pi < 850


@pytest.mark.parametrize("inertia", [0.05, 0.25])
def test_nor_does_it_damp_a_misfire(inertia):
    rig = Rig(fmu_of(engines()), {"free.inertia": inertia, "free.misfire": 2}, STEP).run(3)
    seen = rig.record(0.5, ["free.speed", "free.torque", "free.crankAngle"], every=1e-3)
    angle = np.unwrap(seen["free.crankAngle"], period=4 * np.pi)
    cycles = angle < angle[0] + 12 * np.pi
    for order in (0.5, 1, 1.5):
        speed, torque = (
            amplitude(np.interp(even := np.linspace(angle[0], angle[cycles][-1], 600), angle, seen[name]), even, order)
            for name in ("free.speed", "free.torque")
        )  # fmt: skip
        assert speed > 0.03 / inertia and torque < 0.9 * speed  # a tenth of its gain


def test_it_stops_dead_and_is_cranked_over_its_compressions():
    rig = Rig(fmu_of(engines()), {"free.running": 0}, STEP).run(2)
    assert rig["free.speed"] == 0
    rig.run(1, {"free.idleTorqueMax": 0, "free.starterTorque": 50, "free.running": 1, "free.starter": 1})
    seen = rig.record(1, ["free.speed", "free.crankAngle"], every=1e-3)
    assert np.ptp(seen["free.speed"]) > 0.3 * seen["free.speed"].mean() > 8
    assert np.cos(2 * seen["free.crankAngle"][seen["free.speed"].argmin()]) > 0.95  # slowest at a dead centre
    rig.set({"free.idleTorqueMax": -1, "free.starter": 0, "free.stallRpm": 150})
    assert rig.run(1)["free.cycleSpeed"] > 0.95 * 850 * np.pi / 30


def test_a_substep_that_cannot_follow_the_pulses_still_has_their_mean():
    rig = Rig(fmu_of(engines()), {"dyno.speed": 100 * np.pi, "Throttle": 1}, 0.01).run(1)
    assert rig["four.crankTorque"] == pytest.approx(rig["smooth.torque"])


def test_orders_has_the_fmus_terms():
    seen = cycle(["four.crankTorque"], Throttle=0.6, **{"four.misfire": 4})
    found = halfshaft.orders(engines(), 1500, "four.crankTorque", throttle=0.6, inputs={"four.misfire": 4})
    for order in (0.5, 1, 2, 4):
        measured = amplitude(seen["four.crankTorque"], seen["four.crankAngle"], order)
        assert found.amplitude("four.crankTorque", order) == pytest.approx(measured, rel=1e-3)


def test_the_hatchback_is_as_quick_and_as_thirsty_with_pulses():
    smooth, rough = (halfshaft.simulate(car, scenario="full-throttle") for car in ("hatchback", pulsing()))
    assert rough.metrics["timeTo100"] == pytest.approx(smooth.metrics["timeTo100"], rel=0.01)
    assert np.interp(9, rough.results["time"], rough.results["FuelUsed"]) == pytest.approx(
        np.interp(9, smooth.results["time"], smooth.results["FuelUsed"]), rel=0.01
    )
    assert not rough.alarms


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"firingOrder": [1, 3, 3, 2]}, "engine.firingOrder must name each of the 4 cylinders once"),
        ({"firingOrder": "1-5-3-6-2-4"}, "engine.firingOrder must name each of the 4 cylinders once"),
        ({"firingOrder": [0, 2, 3, 1]}, r"engine.firingOrder\[1\] is 0"),
        ({"firingOrder": "one"}, "engine.firingOrder is"),
        ({"cylindersOff": [5]}, "engine.cylindersOff must name some of the cylinders 1 to 4"),
        ({"cylindersOff": [1, 2, 3, 4]}, "and leave one on"),
        ({"displacement": None}, "engine.pulses needs displacement"),
    ],
)
def test_a_bad_key_is_refused_at_its_place(values, message):
    car = halfshaft.load("kart")
    car.parts["engine"].values |= {key: value for key, value in (FOUR | values).items() if value is not None}
    with pytest.raises(halfshaft.InputError, match=message):
        halfshaft.inspect(car)


def test_a_steady_start_is_that_of_the_mean():
    with halfshaft.start(pulsing(), steady=True, overrides={"InitialSpeed": 20}) as car:
        assert car["PulseScale"] == 1
        car.step(1)
        assert car["Speed"] == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize("gear", [0, 4])
def test_in_a_car_orders_has_what_the_fmu_has(gear):
    car = pulsing()
    names, held = (
        ["engine.speed", "DriveTorque_FL"],
        {"Throttle": 0.17, "GearRequest": gear, "Selector": FOLLOW_REQUEST},
    )
    start = {"InitialSpeed": 22.5, "InitialGear": gear, "InitialEngineRpm": 3000}
    played = {"time": [0, 0.3]} | {name: [value] * 2 for name, value in held.items()}
    seen = halfshaft.simulate(car, input=played, overrides=start, record=names).results.between(0.28, 1)
    found = halfshaft.orders(car, seen["engine.speed"].mean() * 30 / np.pi, names, gear=gear, throttle=0.17)
    for name in names:
        phase = 2 * seen["engine.speed"].mean() * seen.time
        terms = np.column_stack([np.cos(phase), np.sin(phase), phase, phase**0])  # the speed also drifts
        measured = np.hypot(*np.linalg.lstsq(terms, seen[name])[0][:2])
        assert found.amplitude(name, 2) == pytest.approx(measured, rel=0.02, abs=0.01)
