"""Wheels, brakes and mass, and what the report says where the files do not give them."""

import pytest
from pytest import approx

from halfshaft.model.base.errors import InputError
from tests.beamng.vehicles import ENGINE, MOTOR, axle, car, chassis, slots

WHEEL_MASS = 2 * 12 * (0.2 + 0.5)


def warnings(description):
    return [note for note in description.notes if note.startswith("WARNING")]


def with_wheel_options(**options):
    table = chassis()["pressureWheels"]
    return car(pressureWheels=[table[0], table[1] | options, *table[2:]])


def test_a_whole_car_gives_its_wheels_and_its_mass_without_a_warning(read):
    description = read(car())
    values = {name: part.values for name, part in description.parts.items()}
    assert values["RL"]["inertia"] == approx(2 * 12 * (0.2 * 0.3**2 + 0.5 * 0.2**2))
    assert [(values[wheel]["brakeTorque"], values[wheel]["handbrakeTorque"]) for wheel in ("FL", "RR")] == [
        (1800, 0),
        (900, 1200),
    ]
    assert values["RR"]["handbrake"] == "shares"
    assert [(values[tire]["radius"], values[tire]["position"]) for tire in ("tireFL", "tireRR")] == [
        (0.3, 0),
        (0.3, 1),
    ]
    mass = 1000 + 4 * WHEEL_MASS
    assert values["body"] == approx(
        {
            "mass": mass,
            "wheelbase": 2.5,
            "cgToFrontAxle": (1000 * 1 + 2 * WHEEL_MASS * 2.5) / mass,
            "cgHeight": (1000 * 0.5 + 4 * WHEEL_MASS * 0.3) / mass,
        },
        abs=1e-3,
    )
    assert not warnings(description)


def test_wheel_defaults_a_bare_rim_and_a_brake_split(read):
    defaults = read(with_wheel_options(numRays="", hubRadius="", hubNodeWeight="")).parts
    assert defaults["FL"].values["inertia"] == approx(2 * 10 * 0.2 * (0.3**2 + (0.65 * 0.3) ** 2))
    bare = read(with_wheel_options(hasTire=False, brakeInputSplit=0.5, brakeSplitCoef=0.4)).parts
    assert bare["tireFL"].values["radius"] == 0.2
    assert bare["FL"].values["inertia"] == approx(2 * 12 * 0.5 * 0.2**2)
    assert bare["FL"].values["brakeTorque"] == approx(1800 * (0.5 + 0.5 * 0.4))


def test_an_axle_is_placed_by_its_hubs_whatever_its_name(read):
    nodes = [
        [*row[:2], -row[2], *row[3:]] if row[0].startswith("hub") else row for row in chassis()["nodes"][3:]
    ]
    parts = read(car(nodes=chassis()["nodes"][:3] + nodes)).parts
    assert (parts["tireFL"].values["position"], parts["tireRL"].values["position"]) == (1, 0)


def test_a_slot_moves_its_nodes_and_a_later_node_replaces_its_namesake(read):
    table = [
        ["type", "default", "description"],
        ["load", "load", "", {"nodeOffset": {"x": 0, "y": 0.25, "z": 0}}],
    ]
    load = {"slotType": "load", "nodes": [["id"], ["core", 0, 0, 0.5, {"nodeWeight": 2000}]]}
    body = read(car(slots=table) | {"load": load}).parts["body"].values
    assert body["mass"] == approx(2000 + 4 * WHEEL_MASS)
    assert body["cgToFrontAxle"] == 1.25


def test_a_spare_wheel_is_left_out(read):
    description = read(car(pressureWheels=[*chassis()["pressureWheels"], ["spare", "core", "core"]]))
    assert "spare" not in description.parts and "the wheels spare" in " ".join(description.notes)


def without_stock_wheels():
    spindles = [["shaft", f"spindle{name}", "", 1, {"connectedWheel": name}] for name in ("FL", "FR")]
    return car(rows=axle("R", "box") + spindles, pressureWheels=None, **slots(wheels="stock_wheels"))


def test_without_the_stock_wheels_the_report_asks_for_their_figures(read):
    description = read(without_stock_wheels())
    assert {"FL", "FR", "RL", "RR"} <= description.parts.keys()
    assert "mass" not in description.parts["body"].values
    text = " ".join(warnings(description))
    for wanted in (
        "--set tireFL.radius=",
        "--set FL.inertia=",
        "--set FL.brakeTorque=",
        "--set body.mass=",
        "1000 kg",
    ):
        assert wanted in text
    assert "Missing parts: stock_wheels." in description.notes


def test_what_is_set_is_not_asked_for_again(read):
    settings = {"body.mass": 1200}
    for wheel in ("FL", "FR", "RL", "RR"):
        settings |= {f"tire{wheel}.radius": 0.3, f"{wheel}.inertia": 1, f"{wheel}.brakeTorque": 900}
    description = read(without_stock_wheels(), settings)
    assert description.parts["body"].values["mass"] == 1200
    assert not warnings(description)


def test_boost_is_the_first_thing_that_the_report_says(read):
    engine = ("combustionEngine", "engine", ENGINE | {"turbocharger": "turbo"})
    first = read(car(engine, ("frictionClutch", "clutch", {}))).notes[0]
    assert first.startswith("WARNING: boost is not modelled")
    assert "--set engine.torqueScale=" in first and "clutch.maxTorque" in first


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"gearRatio": None}, "--set diffR.gearRatio="),
        ({"diffType": "locked"}, "--set diffR.lockTorque="),
    ],
)
def test_a_default_that_changes_the_car_is_a_warning(read, options, wanted):
    [warning] = warnings(read(car(rows=axle("R", "box", **options))))
    assert wanted in warning


def test_a_final_drive_ahead_of_the_differential_counts(read):
    devices = ("electricMotor", "motor", MOTOR), ("torsionReactor", "reactor", {"gearRatio": 8})
    assert not warnings(read(car(*devices, rows=axle("R", "reactor", gearRatio=None))))


def test_a_missing_part_of_the_drivetrain_is_a_warning(read):
    rear = {"slotType": "rear", "powertrain": [["header"], *axle("R", "box")], **slots(lsd="stock_lsd")}
    [warning] = warnings(read(car(rows=[], **slots("rear", horn="stock_horn")) | {"rear": rear}))
    assert "stock_lsd" in warning and "stock_horn" not in warning


def test_a_drivetrain_that_stops_short_is_told_what_is_missing(read):
    with pytest.raises(InputError) as caught:
        read(car(rows=axle("R", "driveshaft"), **slots(driveshaft_slot="stock_driveshaft")))
    assert caught.value.place.key == "box"
    for wanted in ("wait for driveshaft", "driveshaft_slot", "stock_driveshaft", "common.zip"):
        assert wanted in caught.value.cause


def test_ratios_of_a_missing_part_can_be_set(read):
    parts = car(("electricMotor", "motor", MOTOR), ("manualGearbox", "box", {}))
    assert read(parts, {"box.gears": [2, 1]}).parts["box"].values["gears"] == [2, 1]
