"""Reading, refusing and writing descriptions, mostly through the command line."""

import codecs
from pathlib import Path

import pytest

import halfshaft
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.presets import preset_names, preset_text
from halfshaft.model.description.readers.toml import parse_toml
from halfshaft.model.description.writer import to_toml
from tests.drivetrain.cars import skidpad_file
from tests.support import run_cli

TRUCK = """\
format = 1
connect = [
  ["engine.shaft", "clutch.a"],
  ["clutch.b", "gearbox.input"],
  ["gearbox.output", "RL.hub"],
]

[components.engine]
type = "combustionEngine"

[components.clutch]
type = "clutch"

[components.gearbox]
type = "gearbox"
gears = [3, 2]

[components.RL]
type = "wheel"
"""
LAST_CONNECTION = '["gearbox.output", "RL.hub"],'


def two_gears(first, second):
    connections = '["gearbox.output", "a.input", "b.input"], ["a.output", "b.output", "RL.hub"],'
    gears = "".join(
        f'[components.{n}]\ntype = "gear"\ngearRatio = {r}\n'
        for n, r in zip("ab", (first, second), strict=True)
    )
    return TRUCK.replace(LAST_CONNECTION, connections) + gears


def changed(old, new):
    assert old in TRUCK
    return TRUCK.replace(old, new)


TWO_SPEEDS = changed('"RL.hub"', '"RL.hub", "a.shaft", "b.shaft"')
TWO_SPEEDS += '[components.a]\ntype = "speedSource"\n[components.b]\nlike = "a"'
BAD_FILES = {
    "syntax": (changed("[3, 2]", "[3, 2"), "truck.toml:18:1: is not valid TOML"),
    "invisible": (changed("format = 1", "format =\u00a01"), "truck.toml:1:9: is not valid TOML: Invalid value; found U+00A0 no-break space"),
    "empty": ("", "format is missing; a description starts with format = 1"),
    "newer format": (changed("format = 1", "format = 2"), "truck.toml:1: format is 2; this version of Halfshaft reads format 1"),
    "top-level key": (changed("connect =", "conect ="), "truck.toml:2: conect is not a key of a description; did you mean connect?"),
    "connect too late": (TRUCK + "connect = []", "RL.connect is inside a component"),
    "range": (changed("[3, 2]", "[3, 0]"), "truck.toml:16: gearbox.gears[2] is 0; it must be above 0"),
    "not a number": (TRUCK + 'inertia = "1"', "truck.toml:20: RL.inertia is '1'; it must be a number"),
    "not finite": (TRUCK + "inertia = inf", "RL.inertia is inf; it must be above 0"),
    "substep": ("maxSubstep = 0\n" + TRUCK, "truck.toml:1: maxSubstep is 0; it must be at least 1e-07"),
    "missing value": (changed("gears = [3, 2]", ""), "truck.toml:14: gearbox.gears is missing; give a list"),
    "rule": (changed("gears =", "shiftDownAt = 0.95\ngears ="), "truck.toml:16: gearbox.shiftDownAt must be below shiftUpAt"),
    "choice": (changed("gears =", 'mode = "manul"\ngears ='), "gearbox.mode is 'manul'; did you mean manual?"),
    "unknown type": (changed('"wheel"', '"whel"'), "truck.toml:19: RL.type is 'whel', which is no component type; did you mean wheel?"),
    "no type": (changed('type = "wheel"', ""), "truck.toml:18: RL.type is missing"),
    "misspelt key": (TRUCK + "intertia = 1", "truck.toml:20: RL.intertia is not a parameter of wheel; did you mean inertia?"),
    "like": (TRUCK + '[components.RR]\nlike = "RLL"', "RR.like must name a component above it; did you mean RL?"),
    "loose": (changed(LAST_CONNECTION, ""), "truck.toml:14: gearbox.output is loose"),
    "unknown component": (changed('"RL.hub"', '"RLL.hub"'), "truck.toml:5: connect[3] has 'RLL.hub', which is not component.flange"),
    "unknown flange": (changed("clutch.b", "clutch.bb"), "truck.toml:4: connect[2] has 'clutch.bb', but clutch has no such flange"),
    "lone flange": (changed(', "RL.hub"', ""), "connect[3] is ['gearbox.output']; it must join two or more flanges"),
    "short circuit": (changed('"RL.hub"', '"clutch.b"'), "connect[3] makes one shaft of gearbox.output and gearbox.input"),
    "turning to travelling": (changed('"RL.hub"', '"body.road"') + '[components.body]\ntype = "body"', "put a tire between them"),
    "contradiction": (two_gears(2, 3), "truck.toml:23: b is in a loop of gears whose ratios contradict each other"),
    "repetition": (two_gears(2, 2), "truck.toml:23: b ties shafts that other gears already tie"),
    "two speeds": (TWO_SPEEDS, "truck.toml:22: b imposes a speed that is already imposed"),
    "unknown signal": (TRUCK + "signals = { break = 1 }", "RL.signals.break is not a signal that wheel reads; did you mean brake?"),
    "unknown source": (TRUCK + 'signals = { brake = "engine.sped" }', "which nothing offers; did you mean engine.speed?"),
    "signal loop": (TRUCK + 'signals = { brake = "RL.brakeCapacity" }', "truck.toml:20: RL.signals.brake depends on itself"),
    "nothing": ("format = 1\n[components]", "nothing in it can turn"),
}  # fmt: skip


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_exits_2_with_its_place_and_cause_and_leaves_the_output_alone(case, tmp_path):
    text, message = BAD_FILES[case]
    source, output = tmp_path / "truck.toml", tmp_path / "truck.fmu"
    source.write_text(text, encoding="utf-8")
    output.write_text("the last good build")
    result = run_cli("build", source, "-o", output)
    assert (result.code, result.out) == (2, "")
    assert "truck.toml" in result.err
    assert message in result.err
    assert output.read_text() == "the last good build"
    assert sorted(tmp_path.iterdir()) == [output, source]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hatchbak"], "hatchbak: there is no such file, and no preset; did you mean hatchback?"),
        (["kart", "--set", "engine.inertia"], "write it as component.parameter=value"),
        (["kart", "--set", "motor.inertia=1"], "--set: motor.inertia names no component"),
        (["kart", "--set", "engine.inertia=-1"], "--set: engine.inertia is -1; it must be above 0"),
        (["kart", "--set", "gearbox.gears[2]=1"], "the index runs from 1 to 1"),
        (["kart", "--config", "x"], "--config is for a BeamNG folder"),
        (["kart", "-o", "kart.txt"], "its name must end in .toml"),
    ],
)
def test_bad_arguments_exit_2(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_cli("convert", *arguments)
    assert result.code == 2
    assert message in result.err
    assert list(tmp_path.iterdir()) == []


def test_convert_never_overwrites_its_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truck.toml").write_text(TRUCK)
    assert "is one of this command's inputs" in run_cli("convert", "truck.toml").err
    assert (tmp_path / "truck.toml").read_text() == TRUCK


def test_convert_replaces_an_edited_file_only_when_told_to(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [run_cli("convert", "kart").code for _ in range(2)] == [0, 0]
    (tmp_path / "kart.toml").write_text(TRUCK)
    assert "to replace it, give -o kart.toml" in run_cli("convert", "kart").err
    assert (tmp_path / "kart.toml").read_text() == TRUCK
    assert run_cli("convert", "kart", "-o", "kart.toml").code == 0


def test_a_star_sets_every_component_that_matches_and_has_the_parameter():
    car = halfshaft.load("hatchback", overrides={"*L.brakeTorque": 7, "tire*.radius": 0.5})
    assert [name for name, part in car.parts.items() if part.values.get("brakeTorque") == 7] == ["FL", "RL"]
    assert sum(part.values.get("radius") == 0.5 for part in car.parts.values()) == 4
    with pytest.raises(halfshaft.InputError, match="is not a parameter of tire; did you mean radius"):
        derive(halfshaft.load("hatchback", overrides={"tire*.radios": 0.5}))


def test_the_default_body_and_tires_take_values():
    truck = halfshaft.load(
        parse_toml(TRUCK, "truck.toml"), overrides={"body.mass": 9000, "tireRL.radius": 0.5}
    )
    starts = {variable.name: variable.start for variable in derive(truck, vehicle=True).system.parameters}
    assert (starts["body.mass"], starts["tireRL.radius"]) == (9000, 0.5)


REMARKS = {
    "clutch has its power unit beyond clutch.b, and expects it beyond clutch.a": changed('a"],\n  ["clutch.b', 'b"],\n  ["clutch.a'),
    "RL.rim is the tire's side": changed("RL.hub", "RL.rim"),
    "gearbox.shiftUpAt lies where the power unit has no torque left": changed("gears =", "shiftUpAt = 1.04\ngears ="),
    "engine.idleTorqueMax is below the drag at idle": changed('"combustionEngine"', '"combustionEngine"\nidleTorqueMax = 10'),
}  # fmt: skip


@pytest.mark.parametrize("remark", REMARKS)
def test_what_is_allowed_but_seldom_meant_gets_a_notice(remark, caplog):
    derive(parse_toml(REMARKS[remark], "truck.toml"))
    assert any(remark in message for message in caplog.messages)


def test_set_changes_values_lists_and_single_entries(tmp_path):
    settings = [
        "rear.diffType=open",
        "gearbox.gears=[2, 1]",
        "engine.torqueCurve[2,2]=14.5",
        "MaxSubstep=.002",
    ]
    assert run_cli("convert", "kart", "-o", tmp_path / "k.toml", *(f"--set={s}" for s in settings)).code == 0
    kart = halfshaft.load(tmp_path / "k.toml")
    assert kart.parts["rear"].values["diffType"] == "open"
    assert kart.parts["gearbox"].values["gears"] == [2, 1]
    assert kart.parts["engine"].values["torqueCurve"][1] == [5500, 14.5]
    assert kart.max_substep == 0.002


def test_converting_a_preset_keeps_its_comments(tmp_path):
    assert halfshaft.convert("coupe", tmp_path / "c.toml").read_text(encoding="utf-8") == preset_text("coupe")


@pytest.mark.parametrize("source", [*preset_names(), "skidpad"])
def test_a_written_description_reads_back_the_same(source):
    description = halfshaft.load(skidpad_file("awd") if source == "skidpad" else source)
    assert parse_toml(to_toml(description), "copy.toml") == description


def test_any_name_survives_writing():
    description = halfshaft.Description('a "car"\\ */ <&>')
    description.add("Räder. 1 'x'", "inertia", inertia=0.1 + 0.2)
    description.add("$", "torqueSource", signals={"torque": 2.5})
    description.connect("Räder. 1 'x'.a", "$.shaft")
    description.notes = ["two\nlines \x00"]
    assert parse_toml(to_toml(description), "copy.toml") == description


def test_a_name_that_is_not_unicode_can_still_be_converted(tmp_path):
    (tmp_path / "car.json").write_text(r'{"name": "a\ud800b", "chassis": {}}')
    assert halfshaft.load(halfshaft.convert(tmp_path / "car.json", tmp_path / "car.toml")).name == "a?b"


@pytest.mark.parametrize("name", preset_names())
def test_presets_raise_no_notice(name, caplog):
    derive(halfshaft.load(name))
    assert caplog.messages == []


@pytest.mark.parametrize("suffix", [".toml", ".json"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    ],
)
def test_files_read_the_same_however_they_were_saved(suffix, save, tmp_path):
    text = preset_text("coupe") if suffix == ".toml" else '{\n"name": "Café",\n"chassis": {"mass": 900}\n}\n'
    clean, variant = tmp_path / f"clean{suffix}", tmp_path / f"variant{suffix.upper()}"
    clean.write_bytes(text.encode())
    variant.write_bytes(save(text))
    assert halfshaft.load(variant) == halfshaft.load(clean)


def test_a_description_in_a_windows_code_page_is_read(tmp_path):
    text = preset_text("coupe").replace('name = "coupe"', 'name = "Coupé"') + "# N·m\n"
    (tmp_path / "old.toml").write_bytes(text.encode("cp1252"))
    assert halfshaft.load(tmp_path / "old.toml").name == "Coupé"


def test_a_value_without_effect_gets_a_notice(caplog):
    derive(halfshaft.load("hatchback", overrides={"front.lsdPreload": 100}))
    assert caplog.messages == [
        "--set: front.lsdPreload has no effect with the other settings and connections"
    ]


def test_a_missing_body_and_tires_are_added_for_a_vehicle_with_a_notice(caplog):
    assert derive(parse_toml(TRUCK, "truck.toml"), vehicle=True).vehicle
    assert "added body, tireRL with default values" in caplog.text


def test_a_description_of_the_first_release_opens_whole(caplog):
    saved = halfshaft.load(Path(__file__).with_name("format_1.toml"))
    system = derive(saved).system
    starts = {variable.name: variable.start for variable in system.parameters}
    expected = {
        "MaxSubstep": 0.002,
        "engine.torqueCurve[2,2]": 150.5,
        "gearbox.gears[2]": 1.5,
        "RR.inertia": 2,
        "RR.brakeTorque": 800,
    }
    assert {name: starts[name] for name in expected} == expected
    inputs = {variable.name for variable in system.inputs}
    assert {"engine.throttle", "rear axle.mode"} <= inputs
    assert inputs.isdisjoint({"engine.running", "push.torque", "Selector"})
    assert (system.name, caplog.messages) == ("format 1", [])
