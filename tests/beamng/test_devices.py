"""Each of the game's devices as our components. The figures follow from the game's own definitions."""

import math

import numpy as np
import pytest
from pytest import approx

from halfshaft.model.base.errors import InputError
from halfshaft.model.derivation.derive import derive
from tests.beamng.vehicles import ENGINE, MOTOR, RATIOS, axle, car, chain, curve, powertrain
from tests.support import Rig, fmu_of

RPM = math.pi / 30
CLUTCH_TORQUE = 1.25 * 200 + 6000 * RPM * 0.2
PLAIN_ENGINE = ("combustionEngine", "engine", ENGINE)
CLUTCH = ("frictionClutch", "clutch", {})
CONVERTER = ("torqueConverter", "converter", {})
PLAIN_MOTOR = ("electricMotor", "motor", MOTOR)


def at(table, *rpms):
    return list(np.interp(rpms, *np.transpose(table)))


@pytest.fixture
def engine(read):
    def values(**options):
        return read(car(("combustionEngine", "engine", ENGINE | options), CLUTCH)).parts["engine"].values

    return values


def test_the_torque_table_is_gross_and_a_closed_throttle_adds_engine_braking(engine):
    values = engine(friction=10, dynamicFriction=0.02, engineBrakeTorque=30)
    drag = [10 + 0.02 * rpm * RPM for rpm in (900, 6000)]
    assert at(values["torqueCurve"], 900, 6000) == approx([200 - loss for loss in drag], abs=1e-3)
    braking = [values["engineBrakingIdle"], values["engineBrakingRedline"]]
    assert braking == approx([30 + loss for loss in drag], abs=1e-3)
    assert engine(friction=10)["engineBrakingIdle"] == 10 + 2 * 10


def test_three_points_or_more_follow_a_catmull_rom_spline(engine):
    table = engine(torque=curve((0, 0), (1000, 100), (5000, 300), (6000, 100)))["torqueCurve"]
    # Halfway along a piece, the spline is 9/16 of its two ends less 1/16 of their neighbours.
    assert at(table, 3000, 5500) == approx([(9 * 400 - 100) / 16, (9 * 400 - 200) / 16], abs=0.002 * 302)
    assert at(table, 1000, 5000) == [100, 300]
    assert at(engine(torque=curve((0, 0), (6000, 300)))["torqueCurve"], 1500) == [75]


def test_intake_and_exhaust_add_to_the_multiplied_table_and_hold_their_last_value(engine):
    table = engine(
        torqueModMult=curve((0, 1.5), (6000, 1.5)),
        torqueModIntake=curve((0, 0), (2000, 20)),
        torqueModExhaust=curve((0, -5), (1000, -5)),
    )["torqueCurve"]
    assert at(table, 1000, 5000) == approx([305, 315], abs=0.7)


@pytest.mark.parametrize(
    ("options", "redline"), [({}, 6000), ({"revLimiterRPM": 5500}, 5500), ({"maxRPM": 9000}, 6000)]
)
def test_the_limiter_is_never_beyond_the_table(engine, options, redline):
    assert engine(**options)["redlineRpm"] == redline


def test_without_a_limiter_the_torque_drops_off(engine):
    values = engine(hasRevLimiter=False, maxRPM=5000)
    assert at(values["torqueCurve"], 5000, 5250, 5500, 6000) == [200, 140, 40, 0]
    assert values["redlineRpm"] == 6000


def test_a_clutch_adds_its_inertia_to_the_engine_and_takes_its_capacity_from_it(read):
    parts = read(car(PLAIN_ENGINE, ("frictionClutch", "clutch", {"additionalEngineInertia": 0.1}))).parts
    assert parts["engine"].values["inertia"] == 0.3
    assert parts["clutch"].values["maxTorque"] == approx(1.25 * 200 + 6000 * RPM * 0.3, abs=0.05)


@pytest.mark.parametrize(
    ("options", "torques"),
    [
        ({}, [75, 150, 150]),
        ({"maxRegenTorque": 200, "maxRegenPower": 50}, [50, 100, 0.5 * 50_000 / (8000 * RPM)]),
        ({"maximumWantedRegenTorque": 100, "friction": 4}, [54, 54, 54]),
        ({"regenTorqueCurve": curve((0, 0), (9000, 90))}, [2.5, 10, 40]),
    ],
)
def test_a_motor_regenerates_half_its_ceiling(read, options, torques):
    motor = read(car(("electricMotor", "motor", MOTOR | {"maxRPM": 4000} | options))).parts["motor"].values
    assert at(motor["regenCurve"], 500, 2000, 8000) == approx(torques, abs=0.3)
    assert motor["torqueCurve"][-1] == [9000, 300 - options.get("friction", 0)]


#: The device's row, what it hangs on, our type, and the values that it must get.
TRANSLATED = [
    (("frictionClutch", {"lockTorque": 350}), [PLAIN_ENGINE], "clutch", {"maxTorque": 350}),
    (
        ("centrifugalClutch", {"engageRPMEnd": 2000}),
        [PLAIN_ENGINE],
        "centrifugalClutch",
        {"maxTorque": CLUTCH_TORQUE, "engageStartRpm": 800, "engageEndRpm": 2000},
    ),
    (
        ("viscousClutch", {"viscousTorque": 300, "cutInRPM": 1000, "stallRPM": 700}),
        [PLAIN_ENGINE],
        "viscousClutch",
        {"viscousCoef": 10, "viscousTorque": 300, "cutInRpm": 1000, "rampRpm": 700},
    ),
    (
        ("torqueConverter", {"stallTorqueRatio": 1.8}),
        [PLAIN_ENGINE],
        "torqueConverter",
        {
            "stallTorqueRatio": 1.8,
            "lockupClutchTorque": 100,
            "lockupRpm": 0,
            "converterTorque": CLUTCH_TORQUE,
        },
    ),
    (
        ("manualGearbox", {"gearRatios": [-2, -3, 9, 3, 1, 2], "friction": 1, "torqueLossCoef": 0.02}),
        [PLAIN_ENGINE, CLUTCH],
        "gearbox",
        {"gears": [3, 1, 2], "reverse": 3, "mode": "manual", "friction": 1, "torqueLossCoef": 0.02},
    ),
    (("sequentialGearbox", RATIOS), [PLAIN_ENGINE, CLUTCH], "gearbox", {"sequential": True}),
    (
        ("automaticGearbox", RATIOS | {"gearChangeTime": 0.4, "shiftEfficiency": 0.75}),
        [PLAIN_ENGINE, CONVERTER],
        "automaticGearbox",
        {"mode": "automatic", "fillTime": 0.04, "shiftTime": 0.1, "inertiaTime": 0.26, "parkTorque": 1000},
    ),
    (("automaticGearbox", {"gearRatios": [0, 2, 1]}), [PLAIN_MOTOR], "automaticGearbox", {"reverse": 0}),
    (
        ("dctGearbox", RATIOS),
        [PLAIN_ENGINE],
        "dualClutchGearbox",
        {"maxTorque": CLUTCH_TORQUE, "shiftTime": 0.05, "gears": [3.5, 2, 1]},
    ),
    (
        ("cvtGearbox", {"maxGearRatio": 3}),
        [PLAIN_ENGINE, CONVERTER],
        "cvt",
        {"minGearRatio": 0.5, "maxGearRatio": 3},
    ),
    (("rangeBox", {"gearRatios": [1, 2.7]}), [PLAIN_MOTOR], "rangeBox", {"gearRatios": [1, 2.7]}),
    (
        ("shaft", {"gearRatio": 2, "dynamicFriction": 0.01, "torqueLossCoef": 0.1}),
        [PLAIN_MOTOR],
        "gear",
        {"gearRatio": 2, "dynamicFriction": 0.01, "torqueLossCoef": None},
    ),
    (
        ("torsionReactor", {"gearRatio": 3, "friction": 9}),
        [PLAIN_MOTOR],
        "gear",
        {"gearRatio": 3, "friction": None},
    ),
    (
        ("shaft", {"canDisconnect": True, "isDisconnected": True}),
        [PLAIN_MOTOR],
        "disconnect",
        {"startsOpen": True},
    ),
    (("multiShaft", {"numberOfOutputPorts": 1, "gearRatio": 2}), [PLAIN_MOTOR], "gear", {"gearRatio": 2}),
    (("electricMotor", MOTOR), [PLAIN_ENGINE, CLUTCH], "tableMotor", {"inertia": 0.04}),
]


@pytest.mark.parametrize(
    ("device", "ahead", "kind", "expected"), TRANSLATED, ids=[row[0][0] for row in TRANSLATED]
)
def test_a_device_becomes_a_component_that_uses_all_it_is_given(read, caplog, device, ahead, kind, expected):
    description = read(car(*ahead, (device[0], "it", device[1])))
    part = description.parts["it"]
    assert part.type == kind
    for key, value in expected.items():
        assert part.values.get(key) == approx(value, abs=0.05), key
    caplog.clear()
    derive(description)
    assert not caplog.messages


def schedule(read, controller, overrides=None, kind="automaticGearbox", torque=ENGINE["torque"]):
    devices = ("combustionEngine", "engine", ENGINE | {"torque": torque}), CONVERTER, (kind, "box", RATIOS)
    return read(car(*devices, vehicleController=controller), overrides).parts["box"].values


def test_shift_points_line_up_with_the_ratios_and_a_short_list_repeats(read):
    lists = {
        "highShiftUpRPM": [0, 0, 5200, 5400, 0],
        "highShiftDownRPM": [0, 0, 0, 2800],
        "lowShiftUpRPM": 2200,
    }
    box = schedule(read, lists)
    assert [box[key] for key in ("shiftUpRpm", "shiftDownRpm", "lightShiftUpRpm", "lightShiftDownRpm")] == [
        [5200, 5400],
        [2800],
        [2200],
        [2000],
    ]


def test_an_upshift_past_the_limiter_is_brought_below_it(read):
    assert 5700 < schedule(read, {"highShiftUpRPM": 7000})["shiftUpRpm"][0] < 6000


def test_optimal_upshifts_are_where_the_next_gear_pulls_as_hard(read):
    box = schedule(read, {"calculateOptimalLoadShiftPoints": True}, torque=curve((0, 300), (6000, 0)))
    # a·(6000 − n) = b·(6000 − n·b/a) gives n = 6000·a/(a + b).
    assert box["shiftUpRpm"] == approx([6000 * 3.5 / 5.5, 6000 * 2 / 3], abs=1)


def test_a_manual_that_is_set_to_automatic_gets_the_shift_points(read):
    controller = {"highShiftUpRPM": 5500}
    assert "shiftUpRpm" not in schedule(read, controller, kind="manualGearbox")
    assert schedule(read, controller, {"box.mode": "automatic"}, "manualGearbox")["shiftUpRpm"] == [5500]


@pytest.mark.parametrize(
    ("stated", "ours"),
    [(None, "open"), ("dually", "locked"), ("activeLock", ["open", "locked"]), (["lsd", "locked"],) * 2],
)
def test_differential_types(read, stated, ours):
    description = read(car(PLAIN_MOTOR, rows=axle("R", "motor", diffType=stated, viscousCoef=9)))
    assert description.parts["diffR"].values == {"diffType": ours, "gearRatio": 4, "friction": 0}


@pytest.mark.parametrize(
    ("centre", "rear_share"),
    [
        (("differential", "centre", {"diffTorqueSplit": 0.7, "diffType": "viscous", "viscousCoef": 2}), 0.7),
        (("splitShaft", "centre", {"primaryOutputID": 2, "viscousCoef": 2}), 0),
    ],
)
def test_front_and_rear_come_from_the_wheels_and_not_the_ports(read, centre, rear_share):
    fmu = fmu_of(read(car(PLAIN_MOTOR, centre, rows=axle("R", "centre", 1) + axle("F", "centre", 2))))
    start = {f"{wheel}.inertia": 1e6 for wheel in ("FL", "FR", "RL", "RR")}
    rig = (
        Rig(fmu, start | {"InitialWheelSpeed_RL": 1, "InitialWheelSpeed_RR": 1})
        .run(0.01, {"Throttle": 1})
        .run()
    )
    cross = 2 * 4  # the rear shaft is 4 rad/s faster, so the front gains this
    assert rig["CenterLockTorque"] == approx(cross, rel=1e-3)
    assert rig["DriveTorque_RL"] == approx((300 * rear_share - cross) * 4 / 2, rel=1e-3)
    assert rig["DriveTorque_FL"] == approx((300 * (1 - rear_share) + cross) * 4 / 2, rel=1e-3)


def test_a_multi_shaft_shares_its_torque_equally_and_ties_each_output_to_the_mean(read):
    row = ["multiShaft", "hub", "absent", 1, {"numberOfOutputPorts": 3, "gearRatio": 2, "viscousCoef": 4}]
    speeds = {"hub_output1.speed": 11, "hub_output2.speed": 7, "hub_output3.speed": 12}
    rig = Rig(fmu_of(read(powertrain(row)))).run(0.01, speeds | {"hub_input.torque": 90})
    assert rig["hub_input.speed"] == approx(2 * 10)
    assert [-rig[f"hub_output{port}.torque"] for port in (1, 2, 3)] == approx([60 - 4, 60 + 12, 60 - 8])


def test_two_power_units_each_drive_their_own_axle(read):
    rows = axle("R", "motor") + chain(("electricMotor", "front", MOTOR)) + axle("F", "front")
    connections = read(car(PLAIN_MOTOR, rows=rows)).connections
    assert ["motor.shaft", "diffR.input"] in connections and ["front.shaft", "diffF.input"] in connections


def test_an_undriven_axle_is_kept_only_if_it_drags_or_couples(read):
    spindles = [
        ["shaft", "free", "", 1, {"connectedWheel": "FL"}],
        ["shaft", "dragging", "absent", 1, {"connectedWheel": "FR", "friction": 2}],
        ["shaft", "towed", "absent", 1, {"connectedWheel": "RL", "friction": 2}],
    ]
    parts = read(car(PLAIN_MOTOR, rows=axle("R", "motor") + spindles)).parts
    assert {"free", "dragging", "towed"} & parts.keys() == {"dragging"}
    assert "diffF" in read(car(PLAIN_MOTOR, rows=axle("R", "motor") + axle("F", "absent"))).parts


@pytest.mark.parametrize(
    ("devices", "key", "cause"),
    [
        (
            [PLAIN_ENGINE, CLUTCH, ("edtGearbox", "box", {})],
            "box.type",
            '"edtGearbox", which is not a device',
        ),
        ([("warpDrive", "core", {})], "core.type", '"warpDrive"'),
        ([("combustionEngine", "engine", ENGINE | {"idleRPM": None})], "engine.idleRPM", "is missing"),
        ([("combustionEngine", "engine", ENGINE | {"inertia": "0.2"})], "engine.inertia", "without quotes"),
        ([("electricMotor", "motor", {"torque": curve((0, "high"))})], "motor.torque", "a table such as"),
        (
            [PLAIN_MOTOR, ("manualGearbox", "box", {"gearRatios": [-3, 0]})],
            "box.gearRatios",
            "no forward gear",
        ),
        ([PLAIN_MOTOR, ("manualGearbox", "box", {})], "box.gearRatios", "--set 'box.gears="),
        ([PLAIN_MOTOR, ("differential", "d", {"diffType": "lds"})], "d.diffType", "did you mean lsd?"),
        ([PLAIN_MOTOR, ("splitShaft", "s", {"splitType": "lock"})], "s.splitType", "did you mean locked?"),
        ([PLAIN_MOTOR, ("shaft", "s", {"gearRatio": 0})], "s.gearRatio", "is 0"),
        ([PLAIN_ENGINE, ("frictionClutch", "c", {"lockTorque": -1})], "c.lockTorque", "is -1"),
    ],
)
def test_a_bad_device_is_refused_at_its_place(read, devices, key, cause):
    with pytest.raises(InputError) as caught:
        derive(read(car(*devices)))
    place = caught.value.place
    assert place.file.endswith("car.jbeam") and place.line and place.column and place.key == key
    assert cause in caught.value.cause


def test_an_unknown_device_off_the_drive_path_is_only_reported(read):
    description = read(car(PLAIN_MOTOR, rows=[*axle("R", "motor"), ["winch", "drum", "absent", 1]]))
    assert "drum" not in description.parts and "drum" in " ".join(description.notes)


def test_a_list_of_types_is_also_taken_under_the_key_type(read):
    rows = axle("R", "motor")
    rows[0][-1] = {"type": ["open", "locked"]}
    description = read(car(PLAIN_MOTOR, rows=rows))
    assert description.parts["diffR"].values["diffType"] == ["open", "locked"]
