"""Vehicles as they lie on disk: folders, archives, single files and fragments."""

import codecs
import random
import re
import zipfile

import pytest
from pytest import approx

import halfshaft
from halfshaft.model.base.errors import InputError
from halfshaft.model.base.limits import MAX_FILE_BYTES
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.readers.beamng import storage
from tests.beamng.vehicles import ENGINE, axle, car, chain, jbeam, powertrain, slots, written, zipped
from tests.support import Rig, fmu_of, run_cli, shared


def final_drives(**ratios):
    return {name: {"slotType": "final", "diffR": {"gearRatio": ratio}} for name, ratio in ratios.items()}


MOD = {
    "vehicles/buggy/race.pc": {"format": 2, "parts": {"final": "short"}},
    "vehicles/buggy/road.pc": {"final": "tall"},
    "vehicles/buggy/buggy.jbeam": car(**slots(final="tall")),
    "vehicles/buggy/parts/any name.jbeam": final_drives(short=5),
    "vehicles/common/axles.jbeam": final_drives(short=9, tall=3),
    "vehicles/common/broken.jbeam": '{"door": {"slotType": "door", [',
}


def final_drive(source, configuration=None):
    return halfshaft.load(source, configuration=configuration).parts["diffR"].values["gearRatio"]


def refusal(source, configuration=None):
    with pytest.raises(InputError) as caught:
        halfshaft.load(source, configuration=configuration)
    return str(caught.value)


def test_a_pc_draws_on_its_own_folder_first_and_then_on_common(tmp_path):
    race = written(tmp_path, MOD)
    assert (final_drive(race), final_drive(race.with_stem("road"))) == (5, 3)
    assert final_drive(race.with_name("buggy.jbeam")) == 3


@pytest.mark.parametrize("source", ["mod", "mod/vehicles", "mod/vehicles/buggy", "mod.zip"])
def test_a_folder_or_an_archive_takes_a_configuration(tmp_path, source):
    written(tmp_path / "mod", MOD)
    zipped(tmp_path / "mod.zip", MOD)
    assert (final_drive(tmp_path / source, "Race.pc"), final_drive(tmp_path / source, "road")) == (5, 3)
    assert "choose one with --config NAME: race, road" in refusal(tmp_path / source)
    assert "did you mean race?" in refusal(tmp_path / source, "rase")


def test_the_default_configuration_is_the_one_that_the_vehicle_names(tmp_path):
    assert (
        final_drive(zipped(tmp_path / "mod.zip", MOD | {"vehicles/buggy/info.json": {"default_pc": "race"}}))
        == 5
    )


def test_of_two_vehicles_a_configuration_is_named_with_its_folder(tmp_path):
    mod = zipped(tmp_path / "mod.zip", MOD | {"vehicles/van/race.pc": {}, "vehicles/van/van.jbeam": car()})
    assert "buggy/race, van/race" in refusal(mod, "race")
    assert final_drive(mod, "van/race") == 4


def test_the_output_is_named_after_the_configuration(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run_cli("convert", zipped(tmp_path / "mod.zip", MOD), "--config", "race", "--set", "RL.inertia=2")
    assert (
        done.code == 0
        and "Drivetrain: engine > clutch > box [manual] > diffR [open, 5] > (RL, RR)." in done.err
    )
    assert halfshaft.load("race.toml").parts["RL"].values["inertia"] == 2


@pytest.mark.parametrize("packed", [True, False])
def test_a_mod_of_parts_alone_is_told_to_bring_the_stock_ones_and_then_loads(tmp_path, packed):
    files = {"vehicles/buggy/race.pc": {"final": "short"}, "vehicles/buggy/mine.jbeam": final_drives(short=5)}
    mod = zipped(tmp_path / "mod.zip", files) if packed else written(tmp_path, files)
    assert "put them beside the mod's .zip or the vehicle's folder" in refusal(mod)
    beside = tmp_path if packed else tmp_path / "vehicles"
    zipped(beside / "buggy.zip", {"vehicles/buggy/buggy.jbeam": car(**slots("heavy", final=""))})
    heavy = {"heavy": {"slotType": "heavy", "engine": {"inertia": 0.9}}}
    zipped(beside / "common.zip", {"vehicles/common/flywheels.jbeam": heavy})
    parts = halfshaft.load(mod).parts
    assert (parts["diffR"].values["gearRatio"], parts["engine"].values["inertia"]) == (5, 0.9)


def test_a_broken_file_that_holds_a_wanted_part_is_a_located_warning(tmp_path):
    files = MOD | {"vehicles/buggy/parts/any name.jbeam": '{"short": {\n"slotType" "final"}}'}
    description = halfshaft.load(written(tmp_path, files))
    assert description.notes[0].startswith("WARNING") and "any name.jbeam:2:12: " in description.notes[0]


def test_a_vehicle_without_a_power_unit_is_told_so(tmp_path):
    cart = {"cart": {"slotType": "main", **powertrain(*axle("R", "absent"))}}
    assert "has no power unit" in refusal(written(tmp_path, {"cart.jbeam": cart}))


def test_a_single_file_ends_in_ports_and_config_chooses_among_its_parts(tmp_path):
    def engine(inertia):
        rows = chain(("combustionEngine", "engine", ENGINE | {"inertia": inertia}))
        return {"slotType": "engine", **powertrain(*rows)}

    path = written(tmp_path, {"engines.jbeam": {"small": engine(0.1), "large": engine(0.4)}})
    description = halfshaft.load(path)
    assert description.connections == [["engine.shaft", "engine_output.shaft"]]
    assert description.parts["engine_output"].type == "speedSource" and "large" in description.notes[0]
    assert halfshaft.load(path, configuration="large").parts["engine"].values["inertia"] == 0.4


FRAGMENT = """"powertrain" : [
    ["type", "name", "inputName", "inputIndex"]
    // no braces, no comma and no parent
    ["differential", "rear", "shaft", 1, {"diffType":"lsd", "lsdPreload":80, "lsdLockCoef":0.3, "gearRatio":4}]
],"""


def test_a_fragment_builds_with_a_torque_port_and_speed_ports(tmp_path):
    rig = Rig(fmu_of(written(tmp_path, {"rear.txt": FRAGMENT})))
    rig.run(0.1, {"rear_input.torque": 250, "rear_output1.speed": 10, "rear_output2.speed": 20})
    cross = 80 + 0.3 * 1000
    assert [-rig["rear_output1.torque"], -rig["rear_output2.torque"]] == approx([500 + cross, 500 - cross])
    assert rig["rear_input.speed"] == approx(4 * 15)


def test_the_examples_of_the_games_differential_page_load_as_printed(tmp_path):
    page = shared("spec", "differential.txt").read_text(encoding="utf-8")
    found = []
    for example in re.findall(r'^"powertrain".*?^\],', page, re.MULTILINE | re.DOTALL):
        values = halfshaft.load(written(tmp_path, {"page.jbeam": example})).parts["myDifferential"].values
        found.append((values["diffType"], values["gearRatio"], values["friction"]))
    types = ["open", "lsd", "lsd", "viscous", "locked", ["open", "locked"]]
    assert found == list(zip(types, [3, 4.1, 3, 3, 3, 3], [15] * 6, strict=True))


SAVED = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "windows code page": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, saved):
    files = {name: content for name, content in MOD.items() if isinstance(content, dict)}
    resaved = {
        re.sub(r"\.\w+$", lambda suffix: suffix[0].upper(), name): saved(f"// 90°\n{jbeam(content)}")
        for name, content in files.items()
    }
    clean = halfshaft.load(written(tmp_path / "clean", files))
    assert halfshaft.load(written(tmp_path / "saved", resaved)) == clean
    assert halfshaft.load(zipped(tmp_path / "MOD.ZIP", resaved), configuration="race") == clean


def including(path):
    return car(engine={"torque": f"$=include('{path}')"})


@pytest.mark.parametrize(
    "table", ["rpm,torque\n0,150\n6000,150\n", "\ufeffrpm, torque\r\n\r\n0, 150\r\n6000, 150"]
)
def test_include_reads_a_table_of_the_vehicle(tmp_path, table):
    path = written(tmp_path, {"car.jbeam": including("/vehicles/car/Torque.csv"), "torque.csv": table})
    assert halfshaft.load(path).parts["engine"].values["torqueCurve"] == [[0, 150], [6000, 150]]


@pytest.mark.parametrize(
    "path", ["../other.csv", "/other.csv", "C:/other.csv", "/vehicles/car/../../other.csv"]
)
def test_an_include_that_leaves_the_folder_is_refused(tmp_path, path):
    source = written(tmp_path, {"car/car.jbeam": including(path), "other.csv": "rpm,torque\n0,1\n6000,1"})
    assert re.search(r"car.jbeam:\d+:\d+: .*leaves the vehicle's folder", refusal(source))


@pytest.mark.parametrize("name", ["../a.jbeam", "/a.jbeam", "vehicles\\..\\..\\a.png", "C:/a.jbeam"])
def test_an_archive_path_that_leaves_the_folder_is_refused(tmp_path, name):
    assert "leaves the archive's folder" in refusal(zipped(tmp_path / "mod.zip", MOD | {name: "{}"}))


def test_an_oversized_archive_is_refused_before_anything_is_unpacked(tmp_path, monkeypatch):
    huge = zipped(tmp_path / "huge.zip", {"a.jbeam": b" " * (MAX_FILE_BYTES + 1)})
    monkeypatch.setattr(storage, "MAX_TEXT_BYTES", 1000)
    many = zipped(tmp_path / "many.zip", MOD)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    assert "a.jbeam is too large unpacked; the limit is 16 MiB" in refusal(huge)
    assert "is too large; the limit is" in refusal(many)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("mod.zip", "not an archive", "cannot be read as a .zip archive"),
        ("car.pc", "", "the file is empty"),
        ("car.pc", '{"format": 2, "parts": 3}', "must be an object"),
        ("door.jbeam", '{"door": {}}', 'holds no "powertrain" table'),
    ],
)
def test_a_source_that_is_no_vehicle_is_refused(tmp_path, name, content, cause):
    assert cause in refusal(written(tmp_path, {name: content}))


VALUES = [
    "0",
    "-1",
    "0.5",
    "1e300",
    "-Infinity",
    '"FLT_MAX"',
    '""',
    '"x"',
    '"FL"',
    "[]",
    "[0]",
    "[[]]",
    "{}",
    "true",
]
VALUES += [
    "null",
    '"$no"',
    '"$=0/0"',
    '"engine"',
    '"shaft"',
    '"splitShaft"',
    '"cvtGearbox"',
    '"electricMotor"',
]


def test_a_damaged_vehicle_gives_a_description_or_a_located_error(tmp_path):
    devices = [
        ("combustionEngine", "engine", ENGINE | {"friction": 5, "hasRevLimiter": False}),
        ("torqueConverter", "converter", {"additionalEngineInertia": 0.1}),
        ("automaticGearbox", "box", {"gearRatios": [-3, 0, 3, 2, 1]}),
        ("multiShaft", "split", {"numberOfOutputPorts": 2}),
    ]
    controller = {"calculateOptimalLoadShiftPoints": True, "lowShiftUpRPM": [0, 0, 2000]}
    text = jbeam(car(*devices, rows=axle("F", "split") + axle("R", "split", 2), vehicleController=controller))
    tokens = list(re.finditer(r'"[^"]*"|-?[\d.]+|true|false', text))
    dice, outcomes = random.Random(4), []
    for _ in range(400):
        damaged = text
        for token in sorted(dice.sample(tokens, 2), key=lambda token: -token.start()):
            damaged = damaged[: token.start()] + dice.choice(VALUES) + damaged[token.end() :]
        try:
            description = halfshaft.load(written(tmp_path, {"car.jbeam": damaged}))
            if len(outcomes) % 20 == 0:
                derive(description, vehicle=True)
            outcomes.append("read")
        except InputError as error:
            assert error.place.file.endswith("car.jbeam"), damaged
            outcomes.append("refused")
    assert min(outcomes.count("read"), outcomes.count("refused")) > 50
