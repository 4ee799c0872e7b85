"""Loads on any bus, batteries in parallel, starting values, and random networks."""

import random
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.authoring import Component, Flange
from halfshaft.model.derivation.derive import derive
from tests.components.benches import Bench


class Supply(Component):
    """A source that tells the bus nothing but its voltage at the start."""

    type = "circuitTestSupply"
    flanges = (Flange("terminal", "", domain="electric"),)

    def equations(self, m):
        m.start_at("terminal", 12)
        m.branch("cell", -m.voltage("terminal"), 0.1, source=12, supplies=True)


@pytest.fixture(scope="module", autouse=True)
def _forget_the_supply():
    Component.registry[Supply.type] = Supply
    yield
    del Component.registry[Supply.type]


del Component.registry[Supply.type]
PACK = {"voltage": 12, "resistance": 0.01, "capacity": 3600, "initialCharge": 0.5}
MACHINE = {"resistance": 0.01, "torqueConstant": 0.1, "inductance": 0}
BENCH = Bench("circuits")
for bus, parts in {
    "dynamo": {"": ("dcMachine", MACHINE)},
    "alternator": {"": ("dcMachine", MACHINE), "Pack": ("battery", PACK)},
    "pair": {"A": ("battery", PACK), "B": ("battery", PACK | {"voltage": 13})},
    "own": {"": (Supply, {})},
    "cell": {"": ("battery", PACK), "Tester": ("currentLoad", {})},
}.items():
    for part, (kind, values) in (parts | {"Lamp": ("auxiliaryLoad", {"demand": 100})}).items():
        BENCH.add(bus + part, kind, **values)
    BENCH.connect(*(f"{bus}{part}.terminal" for part in (*parts, "Lamp")))
for name in ("dynamo", "alternator"):
    BENCH.dynamometer(f"{name}Drive", f"{name}.shaft")
for number, bodies in enumerate(permutations([("oil", 1000, 400), ("case", 9000, 300)])):
    for name, capacity, kelvin in bodies:
        BENCH.add(f"{name}{number}", "heatCapacity", capacity=capacity, initialTemperature=kelvin)
    BENCH.connect(*(f"{name}{number}.port" for name, *_ in bodies))


def current_for(power, voltage, resistance):
    return (voltage - np.sqrt(voltage**2 - 4 * resistance * power)) / (2 * resistance)


@pytest.mark.parametrize("step", [1e-4, 0.02])
@pytest.mark.parametrize("inductance", [0, 1e-3])
def test_a_load_on_a_generator_alone_gets_its_power_once_that_turns(step, inductance):
    rig = BENCH.rig({"dynamo.inductance": inductance}, step).run(0.1)
    assert rig["dynamoLamp.electricPower"] == 0
    run = rig.record(0.2, ["dynamoLamp.electricPower"], {"dynamoDrive.speed": 140})
    assert 0 <= run["dynamoLamp.electricPower"].min() <= run["dynamoLamp.electricPower"].max() < 200
    assert rig["dynamoLamp.electricPower"] == approx(100)
    assert rig["dynamo.current"] == approx(-current_for(100, 14, 0.01))
    assert rig.run(5, {"dynamoDrive.speed": 10})["dynamoLamp.electricPower"] == approx(
        1 / (4 * 0.01), rel=1e-3
    )


def test_a_load_gets_its_power_from_a_source_of_the_user_s_own_and_recovers_from_an_overload():
    rig = BENCH.rig().run(0.1)
    assert rig["ownLamp.electricPower"] == approx(100)
    assert 0 < rig.run(0.1, {"ownLamp.demand": 1e4})["ownLamp.electricPower"] < 12**2 / (4 * 0.1)
    assert rig.run(0.1, {"ownLamp.demand": 100})["ownLamp.electricPower"] == approx(100)


def test_an_alternator_fills_its_battery_no_further_than_full_and_serves_the_load_throughout():
    names = ["alternatorPack.charge", "alternatorLamp.electricPower"]
    rig = BENCH.rig({"alternatorPack.initialCharge": 0}).run(0.002, {"alternatorDrive.speed": 300})
    charge, power = map(rig.record(60, names, every=0.1).get, names)
    assert 0.999 < charge.max() <= 1
    assert power == approx(100, rel=1e-4)


def test_the_higher_of_two_packs_fills_the_other_and_no_more():
    rig = BENCH.rig({"pairLamp.demand": 0, "pairA.initialCharge": 0.8}).run(0.1)
    assert rig["pairB.current"] == approx((13 - 12) / 0.02)
    rig.run(200)
    assert (rig["pairA.charge"], rig["pairB.charge"]) == approx((1, 0.3), abs=1e-6)


@pytest.mark.parametrize(("empty", "other", "voltage"), [("A", "B", 13), ("B", "A", 12)])
def test_with_one_pack_empty_the_other_serves(empty, other, voltage):
    rig = BENCH.rig({f"pair{empty}.initialCharge": 0, "pairA.maxCharge": 1e-9}).run(1)
    assert rig["pairLamp.electricPower"] == approx(100)
    assert rig[f"pair{other}.current"] == approx(current_for(100, voltage, 0.01), rel=1e-5)


@pytest.mark.parametrize(("current", "end"), [(500, 0), (-500, 1)])
def test_a_tester_stops_at_an_empty_or_a_full_battery(current, end):
    rig = BENCH.rig({"cellLamp.demand": 0}).run(1, {"cellTester.current": current})
    assert rig["cell.current"] == approx(current)
    assert rig.run(10)["cell.charge"] == approx(end, abs=1e-6)


def test_joined_bodies_start_at_their_mixed_temperature_in_either_order():
    assert [BENCH.rig()[f"oil{number}.temperature"] for number in (0, 1)] == approx([310, 310])


def test_loads_with_nothing_to_hold_their_voltage_are_refused():
    bench = Bench("dead").add("tester", "currentLoad").add("lamp", "auxiliaryLoad", demand=100)
    with pytest.raises(halfshaft.InputError, match="terminal has nothing that holds its voltage"):
        derive(bench.connect("tester.terminal", "lamp.terminal").description)


@pytest.mark.parametrize("order", [1, -1])
def test_speeds_that_a_gear_cannot_join_are_refused(order):
    def geared(speed):
        bench = Bench("geared").add("gear", "gear", gearRatio=3.7)
        for name, start in [("fast", 100), ("slow", speed)][::order]:
            bench.add(name, "inertia", inertia=1, initialSpeed=start)
        return bench.connect("fast.b", "gear.input").connect("gear.output", "slow.a").description

    derive(geared(27.03))
    with pytest.raises(halfshaft.InputError, match=r"fast.initialSpeed conflicts with slow.initialSpeed"):
        derive(geared(50))


@pytest.mark.parametrize("order", [1, -1])
def test_a_given_speed_goes_before_an_engine_s_idle(order):
    bench = Bench("flywheel")
    parts = [("engine", "combustionEngine", {}), ("wheel", "inertia", {"inertia": 1, "initialSpeed": 300})]
    for name, kind, values in parts[::order]:
        bench.add(name, kind, **values)
    (speed,) = derive(bench.connect("engine.shaft", "wheel.a").description).system.speeds
    assert str(speed.initial) == "wheel.initialSpeed"


@cache
def networks():
    """Buses of random parts, whose losses heat a random thermal network. One FMU holds them all."""
    choose, bench = random.Random(4), Bench("networks")
    bodies = [f"body{number}" for number in range(5)]
    for number, name in enumerate(bodies):
        bench.add(name, "heatCapacity", capacity=1)
        bench.add(f"wall{number}", "thermalConductor", conductance=1).connect(
            f"wall{number}.a", f"{name}.port"
        )
        bench.connect(f"wall{number}.b", f"{choose.choice(bodies[:number])}.port" if number else "air.port")
    bench.add("air", "ambient").add("lid", "heatCapacity", capacity=1).connect("lid.port", "body3.port")
    sources = [["battery"] * 3, ["dcMachine"] * 2, ["battery", "battery", "dcMachine"], ["battery"]]
    for bus, kinds in enumerate(sources):
        kinds += ["auxiliaryLoad", *choose.sample(["auxiliaryLoad", "currentLoad", "electricMotor"], 2)]
        names = [f"{kind}{bus}{number}" for number, kind in enumerate(kinds)]
        for name, kind in zip(names, kinds, strict=True):
            values = {"battery": PACK, "dcMachine": MACHINE, "auxiliaryLoad": {"demand": 1}}.get(kind, {})
            bench.add(name, kind, **values, **{"control": "torque"} if kind == "electricMotor" else {})
            if kind in ("dcMachine", "electricMotor"):
                bench.dynamometer(f"drive{name}", f"{name}.shaft")
            if kind in ("battery", "dcMachine"):
                bench.connect(f"{name}.heat", f"{choose.choice(bodies)}.port")
        bench.connect(*(f"{name}.terminal" for name in names))
    return bench


# In the last three, a full or an empty pack lies on a bus whose voltage moves, and a tester reverses a bus.
@pytest.mark.parametrize("seed", [*range(40), 192, 310, 200])
def test_random_networks_balance_their_power_and_keep_their_charges_in_range(seed):
    choose, parts = random.Random(seed), networks().description.parts

    def spread(low, high):
        return low * (high / low) ** choose.random()

    draws = {
        "voltage": lambda: choose.uniform(10, 15),
        "resistance": lambda: spread(1e-3, 1),
        "inductance": lambda: choose.choice([0, spread(1e-4, 0.02)]),  # as a time constant
        "capacity": lambda: spread(100, 1e4),
        "initialCharge": lambda: choose.choice([0, 1, choose.random()]),
        "conductance": lambda: spread(1e-2, 1e4),
        "demand": lambda: spread(1, 3000),
    }
    start = {f"{name}.{key}": draws[key]() for name in parts for key in parts[name].values if key in draws}
    for key in [key for key in start if key.endswith("inductance")]:
        start[key] *= start[key.replace("inductance", "resistance")]
    rig = networks().rig(start, choose.choice([0.001, 0.005, 0.02]))
    inputs = [name for name, each in rig.variables.items() if each.causality == "input" and "." in name]
    sizes = {"speed": (-20, 200), "current": (-100, 100), "torqueRequest": (-20, 20)}

    def total(quantity, kinds=""):
        return sum(rig[name] for name in rig.variables if name.startswith(kinds) and name.endswith(quantity))

    def energy():
        return total(".storedEnergy") + total(".lossEnergy") - total(".heatEnergy")

    for _ in range(4):
        rig.run(5, {n: choose.uniform(*sizes[key]) for n in inputs if (key := n.partition(".")[2]) in sizes})
        for name, part in parts.items():
            if part.type == "battery":
                assert -1e-4 < rig[f"{name}.charge"] < 1 + 1e-4
                assert abs(rig[f"{name}.terminalVoltage"]) < 130  # 100 A through 1 Ω, and 20 V
            if part.type == "auxiliaryLoad":
                assert -1e-6 <= rig[f"{name}.electricPower"] < 1.01 * start[f"{name}.demand"]
            if part.type == "heatCapacity":
                assert rig[f"{name}.temperature"] > 293.15 - 1e-6
        assert min(rig[f"{name}.powerLoss"] for name in parts if name.startswith(("battery", "dc"))) > -1e-3
        before, _, after = energy(), rig.run(), energy()
        assert total(".power", ("drive", "currentLoad", "air")) == approx(
            (after - before) / rig.step, abs=1e-3
        )
        assert rig["SolverResidual"] < 1e-6
