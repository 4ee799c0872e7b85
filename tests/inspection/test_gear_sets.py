"""Ratios and factors of planetary boxes, and what `inspect` takes as locked."""

import json
from dataclasses import replace

import pytest
from pytest import approx

import halfshaft
from halfshaft import InputError
from halfshaft.model.derivation.derive import derive
from halfshaft.model.inspection.analysis.boxes import geared_boxes
from halfshaft.model.inspection.proof.proofs import prove
from tests.inspection.models import described, equal, planetary_set, symbols
from tests.shifting.cars import EIGHT_SPEED


def two_speed(gears=(["band"], ["direct"])):
    box = planetary_set()
    box.add("motor", "electricMotor")
    box.add("tcu", "transmissionControl", gears=list(gears))
    box.connect("motor.shaft", "sun.b", "tcu.input")
    box.add("RL", "wheel")
    box.connect("carrier.b", "tcu.output", "RL.hub")
    return box


@pytest.fixture(scope="module")
def eight_speed():
    return {row.gear: row for row in halfshaft.inspect("eight-speed").by_gear}


@pytest.mark.parametrize("gear", EIGHT_SPEED)
def test_the_eight_speed_has_its_known_ratios_and_factors(eight_speed, gear):
    row, (ratio, torques, slips) = eight_speed[gear], EIGHT_SPEED[gear]
    assert [row.transmission_ratio, row.ratio / 2.8] == approx([ratio] * 2, abs=5e-5)
    assert {name: abs(factor) for name, factor in row.torque_factors.items()} == approx(torques, abs=5e-5)
    assert {name: abs(factor) for name, factor in row.slip_factors.items()} == approx(slips, abs=5e-4)


def test_neutral_has_no_ratio_and_a_converter_locks_only_forwards(eight_speed):
    assert (eight_speed[0].ratio, eight_speed[0].transmission_ratio, eight_speed[0].power_units) == (
        0,
        None,
        0,
    )
    assert [eight_speed[gear].power_units for gear in (-1, 1, 2)] == approx(
        [0, 0.22 * (33 / 7 * 2.8) ** 2, 0.22 * (22 / 7 * 2.8) ** 2]
    )


def test_a_simple_set_has_the_textbooks_formulas_in_every_format():
    box = halfshaft.inspect(two_speed())
    ratio, sun, carrier, motor = symbols(box, "i_set I_sun I_carrier I_motor")
    low = box.gear_formulas["tcu"][1]
    assert equal(low["transmissionRatio"], 1 + ratio) and equal(low["torqueFactors"]["band"], ratio)
    assert equal(low["slipFactors"]["direct"], 1 / (1 + ratio) - 1)
    assert equal(low["transmissionInertia"], motor + sun + (carrier + box.symbols["I_RL"]) / (1 + ratio) ** 2)
    first = json.loads(box.json())["byGear"][0]
    assert [first["transmissionRatio"], first["torqueFactors"]] == [approx(3.6), {"band": approx(2.6)}]
    assert first["slipFactors"] == {"direct": approx(-2.6 / 3.6)}
    assert "1 + i_set" in str(box) and "Slip factors" in box.html() and "Torque factors" in box.latex()
    assert "In any gear" not in str(box) and box.passed


@pytest.mark.parametrize(
    ("field", "failing"),
    [
        ("ratio", {"ratio", "torque"}),
        ("torque_factors", {"torque"}),
        ("slip_factors", {"slip"}),
        ("speeds", {"inertia"}),
    ],
)
def test_a_wrong_formula_fails_its_proof(field, failing):
    [box] = geared_boxes(model := derive(two_speed()))
    right = getattr(box.gears[1], field)
    wrong = 2 * right if field == "ratio" else {key: 2 * value for key, value in right.items()}
    proofs = prove(
        model, boxes=[replace(box, gears={**box.gears, 1: replace(box.gears[1], **{field: wrong})})]
    )
    details = " ".join(proof.detail for proof in proofs if not proof.passed)
    assert {word for word in ("ratio", "slip", "inertia", "torque") if word in details} == failing


@pytest.mark.parametrize(
    ("gears", "cause"), [([["band", "direct"]], "ties the box up"), ([["band"], []], "gears")]
)
def test_a_row_that_gives_no_gear_is_refused(gears, cause):
    with pytest.raises(InputError, match=cause):
        halfshaft.inspect(two_speed(gears))


def test_an_element_too_many_is_refused_if_it_is_held_and_named_if_it_is_described(caplog):
    with pytest.raises(InputError, match="With band, direct closed at once, the drivetrain is tied up"):
        str(
            halfshaft.inspect(planetary_set(), inputs={"band.command": 1, "direct.command": 1}).inertia("sun")
        )
    box = planetary_set()
    for name in ("band", "direct"):
        box.parts[name].signals["command"] = 1
    seen = halfshaft.inspect(box).inertia("sun")
    assert seen.tied_up == ["direct.friction"]
    assert "would tie the drivetrain up: direct.friction" in caplog.text and "Closed too" in str(seen)


def test_an_open_set_gives_its_engine_no_ratio():
    parts = {
        "motor": ("electricMotor", {}),
        "set": ("planetary", {"ratio": 2}),
        "ring": ("inertia", {"inertia": 1}),
        "RL": ("wheel", {}),
    }
    loose = described("loose", parts, "motor.shaft set.sun, set.ring ring.a, set.carrier RL.hub")
    [row] = halfshaft.inspect(loose).by_gear
    assert row.ratio == 0 < row.power_units
