import json

import pytest
from fmpy.validation import validate_fmu
from pytest import approx

import halfshaft
from halfshaft.model.derivation.derive import derive
from tests.benchmarks.skidpad import PUBLISHED, launch_and_stop
from tests.support import fmu_of, shared

COMBUSTION = {"powerUnit": {"kind": "combustion"}}


@pytest.fixture
def read(tmp_path):
    def reader(content):
        path = tmp_path / "car.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return halfshaft.load(path)

    return reader


@pytest.mark.parametrize("name", PUBLISHED)
def test_its_vehicles_give_its_published_results(name):
    fmu = fmu_of(shared("skidpad", f"{name}.json"), vehicle=True)
    assert validate_fmu(str(fmu)) == []
    assert launch_and_stop(fmu) == approx(PUBLISHED[name], rel=0.05)


def test_what_is_not_modelled_gets_one_notice(caplog):
    derive(halfshaft.load(shared("skidpad", "sports-rwd.json")), vehicle=True)
    [notice] = caplog.messages
    assert "stabilityControl" in notice
    assert "tractionControl" not in notice
    assert "steeringAssist" not in notice  # it is off


def test_the_assists_that_a_file_enables_are_built_in(read):
    assists = {"abs": {"enabled": True, "slipTarget": 0.2}, "tractionControl": {"enabled": False}}
    parts = read({"assists": assists}).parts
    assert parts["abs"].values == {"slipTarget": 0.2, "slipRelease": 0.3, "floor": 0.15, "minSpeed": 2}
    assert "tractionControl" not in parts
    assert (
        read({"assists": {"tractionControl": {"enabled": True}}}).parts["tractionControl"].type
        == "tractionControl"
    )


def test_all_wheel_drive_has_the_standard_names_and_exactly_five_speeds(read):
    model = derive(read({"axles": [{}, {}], "drivetrain": COMBUSTION}))
    assert list(model.components) == [
        "engine",
        "clutch",
        "gearbox",
        "center",
        "front",
        "rear",
        "FL",
        "FR",
        "RL",
        "RR",
    ]
    assert [speed.name.partition(".")[0] for speed in model.system.speeds] == [
        "FL",
        "FR",
        "RL",
        "RR",
        "engine",
    ]


def test_rear_defaults_apply_only_when_no_axle_is_written(read):
    unwritten, written = read({}).parts, read({"axles": [{}, {}]}).parts
    assert ("rear" in unwritten, unwritten["RL"].values["brakeTorque"]) == (False, 1000)
    assert ("rear" in written, written["RL"].values["brakeTorque"]) == (True, 1800)
    assert [written[wheel].values["handbrakeTorque"] for wheel in ("FL", "RL")] == [0, 750]


def test_the_old_drive_section_becomes_a_direct_drive(read):
    engine = read({"drive": {"maxWheelTorque": 900, "maxWheelSpeed": 120}}).parts["engine"]
    assert (engine.type, engine.values["maxWheelTorque"], engine.values["maxWheelSpeed"]) == (
        "directDrive",
        900,
        120,
    )


def test_rate_and_tire_variants_carry_over(read, caplog):
    tires = [
        {"model": "magicFormula", "unloadedRadius": 0.35},
        {"peakFriction": 1.2, "longitudinalFrictionRatio": 0.5},
    ]
    description = read({"simulation": {"substepRateHz": 250}, "axles": [{"tire": tire} for tire in tires]})
    assert description.max_substep == 0.004
    assert description.parts["tireFL"].values["radius"] == 0.35
    assert description.parts["tireRR"].values["peakFriction"] == 0.6
    assert "Magic Formula" in caplog.text


@pytest.mark.parametrize(
    ("drivetrain", "warning"),
    [
        ({"transmission": {"finalDrve": 4}}, "drivetrain.transmission.finalDrve is not known, and is ignored; did you mean finalDrive?"),
        ({"powerUnit": {"kind": "combustion", "idleRPM": 900}}, "did you mean idleRpm?"),
        ({"centre": {}}, "did you mean center?"),
    ],
)  # fmt: skip
def test_a_misspelt_drivetrain_key_is_a_warning_with_a_suggestion(read, caplog, drivetrain, warning):
    read({"drivetrain": drivetrain, "dataSheet": {"anything": 1}})
    [message] = caplog.messages
    assert warning in message


def test_elsewhere_only_a_likely_slip_is_remarked_on(read, caplog):
    read({"chassis": {"mas": 900, "yawInertia": 1}, "aero": {"sideArea": 4}})
    [message] = caplog.messages
    assert "chassis.mas is not known, and is ignored; did you mean mass?" in message


def engine(**values):
    return {"drivetrain": {"powerUnit": {"kind": "combustion", **values}}}


def drivetrain(**sections):
    return {"drivetrain": COMBUSTION | sections}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"chassis": {\n"mass": 1;}}', "car.json:2:10: is not valid JSON"),
        ('{"name": "a",\n}', "trailing comma"),
        ('// mine\n{}', "JSON has no comments"),
        ("[]", "the file holds []; it must be a table"),
        ({"dependencies": {}}, "is not a Skidpad vehicle"),
        ('{"name": "a", "name": "b"}', "name is given twice"),
        ('{"chassis": {"mass": NaN}}', "chassis.mass is nan; it must be a finite number"),
        ({"formatVersion": 2}, "formatVersion is 2; it must be less than or equal to 1"),
        ({"chassis": {"mass": "heavy"}}, "chassis.mass is 'heavy'; it must be a number"),
        ({"chassis": {"mass": -1}}, "chassis.mass is -1; it must be above 0"),
        ({"assists": {"abs": {"enabled": True, "floor": 2}}}, "assists.abs.floor is 2"),
        ({"axles": [{}]}, "at least 2 items"),
        ({"axles": [{"driven": False}] * 2}, "axles has no driven axle"),
        ({"axles": [{}, {"tire": {"radius": 0}}]}, "axles[2].tire.radius is 0; it must be above 0"),
        ({"drivetrain": {"powerUnit": {"kind": "steam"}}}, "it must be 'direct', 'combustion' or 'electric'"),
        (drivetrain(transmission={"gears": []}), "drivetrain.transmission.gears is []"),
        (drivetrain(transmission={"shiftLightFactor": 0}), "shiftLightFactor is 0"),
        (drivetrain(transmission={"shiftLightFactor": 1.1}), "shiftLightFactor is 1.1"),
        (drivetrain(transmission={"gears": [2, 1], "shiftDownAt": 0.95}), "transmission.shiftDownAt must be below shiftUpAt"),
        (drivetrain(rear={"biasDrive": 0.5}), "drivetrain.rear.biasDrive is 0.5"),
        (drivetrain(center={"frontTorqueFraction": 1}), "frontTorqueFraction is 1; it must be less than 1"),
        (engine(torqueCurve=[[2000, 1], [1000, 1]]), "powerUnit.torqueCurve[2,1] is 1000; it must be above the 2000"),
        (engine(engineBrakingCurve=[[1000, -5]]), "powerUnit.engineBrakingCurve[1,2] is -5; it must be at least 0"),
    ],
)  # fmt: skip
def test_a_bad_file_is_refused_at_its_place(read, content, message):
    with pytest.raises(halfshaft.InputError, match=r"car\.json") as refusal:
        derive(read(content))
    assert message in str(refusal.value)
