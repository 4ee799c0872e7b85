"""Forms that real mods are written in."""

import pytest

from halfshaft.model.base.errors import InputError
from halfshaft.model.derivation.derive import derive
from tests.beamng.vehicles import ENGINE, MOTOR, RATIOS, car, chain, curve, powertrain, slots, variables

BOXES = ["manualGearbox", "sequentialGearbox", "automaticGearbox", "dctGearbox", "cvtGearbox"]


@pytest.mark.parametrize("clutch", [[], [("frictionClutch", "clutch", {})]], ids=["bare", "behind a clutch"])
@pytest.mark.parametrize("kind", BOXES)
def test_a_gearbox_alone_has_open_ends(read, kind, clutch):
    rows = chain(*clutch, (kind, "box", RATIOS))
    model = derive(read({"box": {"slotType": "transmission", **powertrain(*rows)}}))
    assert "box_output.speed" in {variable.name for variable in model.system.inputs}


def test_options_may_follow_the_columns_of_any_header(read):
    declared = variables(peak=(100, 50, 150))
    declared[0].append({"stepDis": 1})
    torque = curve((0, "$peak"), (5000, "$peak"))
    torque[0].append({})
    parts = car(("electricMotor", "motor", {"torque": torque}), variables=declared)
    parts["car"]["powertrain"][0].append({"inertia": 0.7})
    motor = read(parts).parts["motor"].values
    assert (motor["torqueCurve"], motor["inertia"]) == ([[0, 100], [5000, 100]], 0.7)


def test_a_refusal_names_what_was_passed_over_before_it(read):
    parts = car(("electricMotor", "motor", {"torque": curve((0, "$peak"), (5000, "$peak"))}), variables=[[1]])
    with pytest.raises(
        InputError, match=r"(?s)motor.torque has a row.*variables has no header.*peak.* not defined"
    ):
        read(parts)


def without_front_brakes(**sections):
    parts = car(("electricMotor", "motor", MOTOR), **sections)
    del parts["car"]["pressureWheels"][1]["brakeTorque"]
    return parts


def test_a_whole_vehicles_wheel_with_no_brake_torque_has_no_brake(read):
    description = read(without_front_brakes(**slots("bumper")))
    assert [description.parts[wheel].values["brakeTorque"] for wheel in ("FL", "RL")] == [0, 900]
    assert "no brake on FL, FR" in "".join(description.notes)


def test_a_wheel_whose_brake_part_is_missing_keeps_a_brake_with_a_warning(read):
    description = read(without_front_brakes(**slots("stock_brake_F")))
    assert "brakeTorque" not in description.parts["FL"].values
    assert "WARNING: no part gives the brakeTorque of FL, FR" in "".join(description.notes)


@pytest.mark.parametrize(("section", "delay"), [({}, 0.7), ({"transmissionShiftDelay": 0.4}, 0.4)])
def test_options_in_the_controllers_row_are_its_settings_unless_its_section_has_them(read, section, delay):
    options = {"transmissionShiftDelay": 0.7, "topSpeedLimit": 8}
    rows = [["fileName"], ["vehicleController", options], ["horn", {"transmissionShiftDelay": 9}]]
    description = read(car(controller=rows, vehicleController=section))
    assert description.parts["box"].values["shiftTime"] == delay
    assert "topSpeedLimit" in "".join(description.notes)


@pytest.mark.parametrize("value", ["$=1/0", "$=10^300", "FLT_MAX"])
@pytest.mark.parametrize("key", ["inertia", "friction", "idleRPM"])
def test_an_infinite_value_is_refused_where_it_is_no_limit(read, key, value):
    with pytest.raises(InputError, match=rf"car.jbeam:\d+:\d+: engine.{key} is infinite"):
        read(car(("combustionEngine", "engine", ENGINE | {key: value}), ("frictionClutch", "clutch", {})))


def test_an_infinite_capacity_is_no_limit(read):
    parts = car(("combustionEngine", "engine", ENGINE), ("frictionClutch", "clutch", {"lockTorque": "$=1/0"}))
    assert read(parts).parts["clutch"].values["maxTorque"] == 1e12


def test_an_infinite_node_weight_is_reported(read):
    parts = car()
    parts["car"]["nodes"].append(["lump", 0, 0, 0, {"nodeWeight": "$=1/0"}])
    assert "nodes.nodeWeight is" in "".join(read(parts).notes)
