"""What an external controller can do with each power unit, and the units that come from tables."""

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

import halfshaft
from tests.components.benches import RPM, Bench, absorbed
from tests.support import Rig, fmu_of

MAP = np.array([[1000, -10, 70, 100], [3000, -20, 90, 180], [6000, -50, 40, 150]])
CURVE = [[0, 180], [4000, 180], [8000, 100], [10_000, 60]]
# Each gives 180 N·m at full throttle and 3000 rpm. The second entry is its torque there when it is off.
UNITS = {
    "combustionEngine": ({"torqueCurve": [[0, 180]], "engineBrakingCurve": [[0, 20]]}, -20),
    "mapEngine": ({"torqueMap": MAP, "throttles": [0, 0.3, 1]}, -20),
    "electricMotor": ({"maxTorque": 180}, 0),
    "tableMotor": ({"torqueCurve": CURVE}, 0),
    "directDrive": ({"maxWheelTorque": 360, "maxWheelSpeed": 6000 * RPM}, 0),
}
BENCH = Bench("units")
for kind, (values, _) in UNITS.items():
    for name, control in ((kind, "pedal"), (f"{kind}Asked", "torque")):
        BENCH.add(name, kind, control=control, **values).dynamometer(f"{name}Load", f"{name}.shaft")
BENCH.add("even", "mapEngine", torqueMap=MAP).dynamometer("evenLoad", "even.shaft")
BENCH.add("regen", "tableMotor", torqueCurve=CURVE, regenCurve=[[0, 0], [4000, 80]], maxRpm=9000)
BENCH.dynamometer("regenLoad", "regen.shaft")
BENCH.add("manual", "directDrive", mode="manual", reversible=False).dynamometer("manualLoad", "manual.shaft")

# An engine and a motor on one shaft, each with a throttle of its own.
BENCH.add("engine", "combustionEngine", **UNITS["combustionEngine"][0])
BENCH.add("assist", "electricMotor", maxTorque=100, signals={"throttle": "input"})
BENCH.mass("flywheel", "engine.shaft", "assist.shaft", inertia=9.7)


def torque(name, inputs, rpm=3000, start=None):
    rig = BENCH.rig(start).run(0.01, {f"{name}Load.speed": rpm * RPM, **inputs})
    return absorbed(rig, f"{name}Load")


@pytest.mark.parametrize("kind", UNITS)
def test_a_torque_request_takes_the_pedals_place_within_what_the_unit_can_give(kind):
    name = f"{kind}Asked"
    given = [torque(name, {"Throttle": 1, f"{name}.torqueRequest": asked}) for asked in (75, 0, 900, -900)]
    assert given == approx([75, 0, 180, UNITS[kind][1] or -180], abs=1e-6)


@pytest.mark.parametrize("kind", UNITS)
def test_a_torque_limit_caps_the_pedal_and_the_request(kind):
    assert torque(kind, {"Throttle": 1}) == approx(180)
    assert torque(kind, {"Throttle": 1, f"{kind}.torqueLimit": 60}) == approx(60)
    name = f"{kind}Asked"
    assert torque(name, {f"{name}.torqueRequest": 150, f"{name}.torqueLimit": 60}) == approx(60)


@pytest.mark.parametrize("kind", UNITS)
def test_a_unit_that_is_off_only_drags(kind):
    assert torque(kind, {"Throttle": 1, f"{kind}.running": False}) == approx(UNITS[kind][1], abs=1e-6)


def test_an_engine_that_is_off_comes_to_rest_and_starts_again():
    rig = BENCH.rig({"InitialEngineRpm": 300, "assist.regenTorque": 0}).run(20, {"engine.running": False})
    assert rig["engine.speed"] == 0
    # The governor's 80 N·m fade over the last 10 % below 850 rpm, and 20 of them meet the drag.
    assert rig.run(60, {"engine.running": True})["engine.speed"] == approx(850 * (1 - 0.1 / 4) * RPM)


@pytest.mark.parametrize(("name", "throttles"), [("mapEngine", [0, 0.3, 1]), ("even", [0, 0.5, 1])])
@pytest.mark.parametrize(("rpm", "throttle"), [(1000, 0), (1700, 0.1), (3000, 0.3), (4100, 0.77), (6000, 1)])
def test_a_map_is_linear_in_speed_and_in_throttle(name, throttles, rpm, throttle):
    expected = RegularGridInterpolator((MAP[:, 0], throttles), MAP[:, 1:])((rpm, throttle))
    assert torque(name, {"Throttle": throttle}, rpm) == approx(float(expected))


@pytest.mark.parametrize(
    ("name", "rpm", "inputs", "expected"),
    [
        ("tableMotor", 0, {"Throttle": 0.5}, 90),
        ("tableMotor", 6000, {"Throttle": 1}, 140),
        ("tableMotor", -6000, {"Throttle": 1, "GearRequest": -1}, -140),
        ("tableMotor", 9750, {"Throttle": 1}, 65 / 2),
        ("tableMotor", 10_500, {"Throttle": 1}, 0),
        ("tableMotor", 3000, {}, -60),
        ("regen", 3000, {}, -60),
        ("regen", -1000, {}, 20),
        ("regen", 9000, {"Throttle": 1}, 0),
    ],
)
def test_a_table_motor_follows_its_table_both_ways_and_fades_at_its_end(name, rpm, inputs, expected):
    assert torque(name, inputs, rpm) == approx(expected, abs=1e-6)


def test_a_map_that_drives_on_a_closed_throttle_stops_doing_so_when_it_is_off():
    rig = BENCH.rig({"even.torqueMap[1,2]": 15}).run(0.01, {"evenLoad.speed": 1000 * RPM})
    assert absorbed(rig, "evenLoad") == approx(15)
    assert absorbed(rig.run(None, {"even.running": False}), "evenLoad") == approx(0, abs=1e-6)


def test_two_units_on_one_shaft_add_their_torques_and_inertias():
    rig = BENCH.rig({"InitialEngineRpm": 2000}).run(1, {"Throttle": 1, "assist.throttle": 1})
    assert rig["flywheel.speed"] == approx(2000 * RPM + (180 + 100) / (9.7 + 0.25 + 0.05))


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [({}, 100), ({"GearRequest": -1}, -100), ({"Selector": 1}, 0), ({"Selector": 2}, 0)],
)
def test_a_motor_on_an_axle_of_its_own_follows_the_cars_gearbox(inputs, expected):
    car = halfshaft.load("hatchback")
    car.add("axleMotor", "electricMotor", maxTorque=100)
    car.connect("axleMotor.shaft", "RL.hub")
    assert Rig(fmu_of(car)).run(inputs={"Throttle": 1, **inputs})["axleMotor.torque"] == expected


@pytest.mark.parametrize("kind", ["electricMotor", "tableMotor", "directDrive"])
def test_a_torque_limit_leaves_a_request_for_braking_alone(kind):
    name = f"{kind}Asked"
    assert torque(name, {f"{name}.torqueRequest": -150, f"{name}.torqueLimit": 0}) == approx(-150)


@pytest.mark.parametrize(
    ("name", "keys", "rpm", "throttle", "expected"),
    [
        ("combustionEngine", {"torqueScale": 1.5}, 3000, 1, 270),
        ("mapEngine", {"torqueScale": 1.5}, 3000, 1, 1.5 * 200 - 20),
        ("tableMotor", {"torqueScale": 1.5}, 3000, 1, 270),
        ("combustionEngine", {"idleRpm": 1000}, 950, 0, 80 / 2 - 20),
        ("combustionEngine", {"idleRpm": 1000, "idleTorqueMax": 120}, 950, 0, 120 / 2 - 20),
        ("combustionEngine", {"redlineRpm": 5000}, 5025, 1, 200 * 3 / 4 - 20),
        ("electricMotor", {"maxPower": 30e3}, 3000, 1, 30e3 / (3000 * RPM)),
        ("electricMotor", {"maxRpm": 4000}, 3950, 1, 180 / 4),
        ("regen", {"maxRpm": 4000}, 3950, 1, 180 / 4),
        ("electricMotor", {"regenTorque": 35}, 3000, 0, -35),
        ("tableMotor", {"regenTorque": 35}, 3000, 0, -35),
        ("tableMotor", {"regenTorque": 150}, 8000, 0, -100),
    ],
)
def test_each_key_moves_the_torque_as_it_says(name, keys, rpm, throttle, expected):
    start = {f"{name}.{key}": value for key, value in keys.items()}
    assert torque(name, {"Throttle": throttle}, rpm, start) == approx(expected)


@pytest.mark.parametrize("kind", UNITS)
def test_a_units_inertia_takes_its_torque_to_speed_up(kind):
    rig = BENCH.rig({f"{kind}.inertia": 0.7})
    rig.run(0.01, {f"{kind}Load.speed": 300, f"{kind}.running": False})
    steady = absorbed(rig, f"{kind}Load")
    rig.run(None, {f"{kind}Load.speed": 300.1})
    assert steady - absorbed(rig, f"{kind}Load") == approx((1 + 0.7) * 100)


@pytest.mark.parametrize(("name", "expected"), [("directDrive", [-360, 360, 360]), ("manual", [0, 0, 2200])])
def test_a_direct_drive_has_neutral_and_reverse_as_its_keys_say(name, expected):
    assert [torque(name, {"Throttle": 1, "GearRequest": gear}, 0) for gear in (-1, 0, 1)] == approx(expected)
