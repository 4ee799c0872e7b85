import math

import pytest

from halfshaft.model.base.errors import InputError
from halfshaft.model.description.readers.beamng.assembly import Assembly, Configuration
from halfshaft.model.description.readers.beamng.devices import device_trees
from halfshaft.model.description.readers.beamng.library import Library
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.syntax import parse
from tests.beamng.vehicles import jbeam, powertrain, slots, variables


def assembled(parts, pc=None, report=None):
    """The first part is the root, and each part fits the slot of its own name unless it says otherwise."""
    report = report or Report()
    parts = parse(jbeam({name: {"slotType": name} | part for name, part in parts.items()}), "car.jbeam")
    configuration = Configuration.of(parse(jbeam(pc or {}), "car.pc"))
    return Assembly(dict(list(parts.items())[:1]), Library([], report, parts), configuration, report)


def test_options_hold_for_later_rows_even_of_later_parts():
    table = [["id", "size"], {"k": 1, "size": 9}, ["a", 1], ["b", 2, {"k": 2}], ["c"], {"m": "FLT_MAX"}]
    child = [["header", "dropped"], ["d", 4], {"k": "", "m": ""}, ["e", 5]]
    assert assembled({"car": {"t": table, **slots("child")}, "child": {"t": child}}).table("t") == [
        {"id": "a", "size": 1, "k": 1},
        {"id": "b", "size": 2, "k": 2},
        {"id": "c", "size": 9, "k": 1},
        {"id": "d", "size": 4, "k": 1, "m": math.inf},
        {"id": "e", "size": 5},
    ]


def test_disabled_rows_are_dropped_and_long_ones_reported():
    table = [["id"], ["a", {"disable": True}], ["b", 1, {}], {"disable": True}, ["c"], {"disable": ""}, ["d"]]
    assert assembled({"car": {"t": table}}, report=(report := Report())).table("t") == [{"id": "d"}]
    assert "has a row of 3 values" in report.skipped[0]


@pytest.mark.parametrize(
    ("pc", "fitted"),
    [
        ({}, ["stock"]),
        ({"format": 2}, ["stock"]),
        ({"format": 2, "parts": {"engine": "race"}}, ["race"]),
        ({"engine": "race"}, ["race"]),
        ({"parts": {"engine": ""}}, []),
        ({"parts": {"engine": "none"}}, []),
        ({"parts": {"engine": "absent"}}, ["stock"]),
        ({"parts": {"engine": "door"}}, ["stock"]),
    ],
)
def test_a_slot_takes_the_choice_or_its_default(pc, fitted):
    parts = {"stock": {"slotType": "engine"}, "race": {"slotType": ["other", "engine"]}, "door": {}}
    assert assembled({"car": slots(engine="stock"), **parts}, pc).part_names == ["car", *fitted]


def test_a_missing_default_leaves_the_slot_empty_and_is_reported():
    assert assembled({"car": slots(horn="stock_horn")}, report=(report := Report())).part_names == ["car"]
    assert report.lines() == ["Missing parts: stock_horn."]


@pytest.mark.parametrize(
    ("types", "fits"), [("b", True), (["a", "x"], True), (["a", "no"], False), ("x", False)]
)
def test_slots2_allows_and_denies(types, fits):
    table = [
        ["name", "allowTypes", "denyTypes", "default", "description"],
        ["bay", ["a", "b"], ["no"], "", ""],
    ]
    car = assembled({"car": {"slots2": table}, "part": {"slotType": types}}, {"parts": {"bay": "part"}})
    assert ("part" in car.part_names) == fits


def test_a_slot_cycle_is_refused():
    with pytest.raises(InputError, match=r"car.jbeam:\d+:\d+: the slots form a cycle: a > b > a"):
        assembled({"car": slots("a"), "a": slots("b"), "b": slots("a")})


def test_slots_that_nest_or_multiply_without_end_are_refused():
    with pytest.raises(InputError, match="nested too deeply; the limit is 50"):
        assembled({f"p{i}": slots(f"p{i + 1}") for i in range(60)})
    doubling = {f"p{i}": {"slotType": ["l", "r"], **slots(l=f"p{i + 1}", r=f"p{i + 1}")} for i in range(40)}
    with pytest.raises(InputError, match="too many parts"):
        assembled(doubling)


@pytest.mark.parametrize(("chosen", "value"), [({}, 2), ({"$v": 3}, 3), ({"$v": 99}, 5), ({"$v": -1}, 1)])
def test_a_variable_is_clamped(chosen, value):
    car = {"variables": variables(v=(2, 1, 5)), "s": {"a": "$v", "b": "$free", "c": "$undefined"}}
    assert assembled({"car": car}, {"format": 2, "vars": chosen | {"$free": 7}}).section("s") == {
        "a": value,
        "b": 7,
    }


def test_a_clamped_choice_is_reported():
    assembled(
        {"car": {"variables": variables(v=(2, 1, 5))}}, {"format": 2, "vars": {"$v": 9}}, report := Report()
    )
    assert report.lines() == ["Held to their range, as in the game: $v to 5."]


def test_a_child_and_an_earlier_slot_win_a_variable():
    declaring = [{"variables": variables(v=(value, 0, 9))} for value in range(4)]
    parts = {"car": declaring[0] | slots("early", "late") | {"s": "$v"}, "late": declaring[3]}
    assert (
        assembled(parts | {"early": declaring[1] | slots("inner"), "inner": declaring[2]}).section("s") == 2
    )


def test_a_slot_overrides_variables_for_its_subtree_only():
    table = [
        ["type", "default", "description"],
        ["a", "a", "", {"variables": {"$v": "$=$v*2"}}],
        ["b", "b", ""],
    ]
    parts = {"a": slots("inner"), "inner": {"s": {"inner": "$v"}}, "b": {"s": {"b": "$v"}}}
    car = assembled({"car": {"slots": table, "variables": variables(v=(3, 0, 4))}, **parts})
    assert car.section("s") == {"inner": 6, "b": 3}


def test_components_are_merged_and_copied():
    car = {"components": {"axle": {"ratio": 3, "kind": "open"}}, "s": "$>>components.axle", **slots("child")}
    child = {"components": {"axle": {"ratio": "$=2*2"}}}
    assert assembled({"car": car, "child": child}).section("s") == {"ratio": 4, "kind": "open"}


def test_objects_merge_one_level_deep_and_scalars_are_replaced():
    car = {"s": {"a": 1, "b": 1, "list": [1, 2], "deep": {"x": 1}}, "n": 1, **slots("child")}
    merged = assembled({"car": car, "child": {"s": {"b": 2, "list": [3], "deep": {"y": 2}}, "n": 2}})
    assert merged.section("s") == {"a": 1, "b": 2, "list": [3], "deep": {"y": 2}}
    assert merged.section("n") == 2


@pytest.mark.parametrize(("modifier", "expected"), [("$+", 15), ("$*", 60), ("$<", 2), ("$>", 10)])
def test_modifiers_combine_and_are_carried_up_to_their_key(modifier, expected):
    car = {"s": {"k": 10}, **slots("a")}
    parts = {"car": car, "a": {"s": {f"{modifier}k": 2}, **slots("b")}, "b": {"s": {f"{modifier}k": 3}}}
    assert assembled(parts).section("s") == {"k": expected}


def test_modifiers_act_in_slot_order_and_scales_last():
    parts = {"add": {"s": {"$+k": 1, "scalek": 10}}, "times": {"s": {"$*k": 2}}}
    assert assembled({"car": {"s": {"k": 3}, **slots("add", "times")}, **parts}).section("s")["k"] == 80
    assert assembled({"car": {"s": {"k": 3}, **slots("times", "add")}, **parts}).section("s")["k"] == 70


def test_a_section_beats_inline_options_and_modifiers_do_not_reach_them():
    car = powertrain(["shaft", "axle", "x", 1, {"gearRatio": 1, "friction": 2, "deep": {"a": 1}}]) | slots(
        "final"
    )
    final = {"axle": {"gearRatio": 4, "$*friction": 10, "deep": {"b": 2}}}
    [axle] = device_trees(assembled({"car": car, "final": final}), Report())
    assert [axle.get(key) for key in ("gearRatio", "friction", "deep")] == [4, 2, {"a": 1, "b": 2}]


def test_devices_hang_on_numbered_ports_and_orphans_become_roots():
    car = powertrain(
        ["shaft", "rear", "case", 2],
        ["shaft", "front", "case", 1],
        ["electricMotor", "motor", "dummy", 0],
        ["shaft", "case", "motor", 1, {"outputPortOverride": [2]}],
        ["shaft", "spindle", "absent", 1],
        ["shaft", "hen", "egg", 1],
        ["shaft", "egg", "hen", 1],
    )
    roots = device_trees(assembled({"car": car}), report := Report())
    assert [[device.name for device in root.tree()] for root in roots] == [
        ["front"],
        ["motor", "case", "rear"],
        ["spindle"],
    ]
    assert "no such port" in report.skipped[0] and "ring" in report.skipped[1]
