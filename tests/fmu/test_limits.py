"""Each limit that docs/limits.md states is the one in force, and input just past it is refused by name."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from halfshaft.model.base import limits
from halfshaft.model.base.tables.layout import MAX_TITLE_LINES
from halfshaft.model.description.readers.beamng import limits as beamng
from halfshaft.validation.logs.log import MAX_LOG_BYTES
from halfshaft.validation.running.runs.recording import MAX_RECORDED_VALUES
from halfshaft.validation.running.runs.runner import MAX_SUBSTEPS_PER_RUN
from halfshaft.validation.sweep.variants import MAX_VARIANTS
from tests.support import run_cli

MIB = 2**20
STATED = {
    "A description, a Skidpad file, or one file of a BeamNG vehicle": limits.MAX_FILE_BYTES // MIB,
    "Brackets within brackets": limits.MAX_NESTING,
    "Components": limits.MAX_COMPONENTS,
    "A component's name": limits.MAX_NAME_LENGTH,
    "Subsystems within subsystems, or files that include files": limits.MAX_SUBSYSTEM_DEPTH,
    "A table of two dimensions": limits.MAX_GRID_POINTS,
    "A list that is made of a subsystem's parameters": limits.MAX_MADE_ENTRIES,
    "A list or table": limits.MAX_TABLE_POINTS,
    "Substeps in one communication step": limits.MAX_SUBSTEPS_PER_STEP,
    "Substeps in one run of `simulate`": MAX_SUBSTEPS_PER_RUN,
    "A CSV log: inputs, a cycle or a fit's": MAX_LOG_BYTES // MIB,
    "Lines of title above a log's header": MAX_TITLE_LINES,
    "Variants in a sweep": MAX_VARIANTS,
    "Values that one run records": MAX_RECORDED_VALUES,
    "Files in a folder or archive": beamng.MAX_FILES,
    "Text in a folder or archive": beamng.MAX_TEXT_BYTES // MIB,
    "Slots within slots": beamng.MAX_SLOT_DEPTH,
    "Fitted parts": beamng.MAX_FITTED_PARTS,
    "An expression": beamng.MAX_EXPRESSION_LENGTH,
}


def wheels(*names):
    return "format = 1\n" + "".join(f'[components.{name}]\ntype = "wheel"\n' for name in names)


def engine(points):
    curve = [[1000 + point, 100] for point in range(points)]
    return f'format = 1\n[components.engine]\ntype = "combustionEngine"\ntorqueCurve = {curve}\n'


def nested(depth):
    return "[" * depth + "]" * depth


def parts(**content):
    """The first is the vehicle, and the others fit the slot of their own name."""
    slot_types = ["main", *list(content)[1:]]
    return json.dumps(
        {name: {"slotType": kind} | content[name] for name, kind in zip(content, slot_types, strict=True)}
    )


def slots(*names):
    return {"slots": [["type", "default", "description"], *([name, name, ""] for name in names)]}


def many(count):
    return [f"p{index}" for index in range(count)]


def shafts(count):
    rows = (["shaft", name, "dummy", 0] for name in many(count))
    return {"powertrain": [["type", "name", "inputName", "inputIndex"], *rows]}


def empty_file(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


PAST_A_LIMIT = {
    "nesting.toml": (limits.MAX_NESTING, lambda count: f"format = 1\nconnect = {nested(count)}"),
    "nesting.json": (limits.MAX_NESTING, lambda count: f'{{"a": {nested(count - 1)}}}'),
    "nesting.jbeam": (limits.MAX_NESTING, lambda count: f'{{"a": {nested(count)}}}'),
    "components.toml": (limits.MAX_COMPONENTS, lambda count: wheels(*many(count))),
    "components.jbeam": (limits.MAX_COMPONENTS, lambda count: parts(car=shafts(count))),
    "name.toml": (limits.MAX_NAME_LENGTH, lambda count: wheels("x" * count)),
    "table.toml": (limits.MAX_TABLE_POINTS, engine),
    "slots.jbeam": (
        beamng.MAX_SLOT_DEPTH,
        lambda count: parts(**{f"p{depth}": slots(f"p{depth + 1}") for depth in range(count + 1)}),
    ),
    "parts.jbeam": (
        beamng.MAX_FITTED_PARTS,
        lambda count: parts(car=slots(*many(count)), **{name: {} for name in many(count)}),
    ),
    "expression.jbeam": (
        beamng.MAX_EXPRESSION_LENGTH,
        lambda count: parts(car=shafts(1) | {"p0": {"gearRatio": "$=" + "1" * count}}),
    ),
}


def assert_refused(source, limit, *command):
    output = source.with_name("output.fmu")
    result = run_cli(*(command or ("build", source)), "-o", output)
    assert result.code == 2
    assert source.name in result.err
    assert re.search(rf"\b{limit}\b", result.err)
    assert len(result.err) < 1000
    assert not output.exists()


def test_the_page_states_the_limits_in_force():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    rows = re.findall(r"^\| ([^|]+) \| ([\d,]+)[^|]* \|", page, re.MULTILINE)
    assert {what: int(limit.replace(",", "")) for what, limit in rows} == STATED


@pytest.mark.parametrize("file", PAST_A_LIMIT)
def test_one_past_a_limit_is_refused(file, tmp_path):
    limit, content = PAST_A_LIMIT[file]
    (tmp_path / file).write_text(content(limit + 1))
    assert_refused(tmp_path / file, limit)


@pytest.mark.parametrize("file", ["car.toml", "car.json", "car.jbeam", "car.pc"])
def test_a_file_past_the_size_limit_is_refused(file, tmp_path):
    assert_refused(
        empty_file(tmp_path / file, limits.MAX_FILE_BYTES + 1), f"{limits.MAX_FILE_BYTES // MIB} MiB"
    )


def test_a_folder_with_too_much_text_is_refused(tmp_path):
    folder = tmp_path / "vehicle"
    folder.mkdir()
    for name in many(beamng.MAX_TEXT_BYTES // limits.MAX_FILE_BYTES + 1):
        empty_file(folder / f"{name}.jbeam", limits.MAX_FILE_BYTES)
    assert_refused(folder, f"{beamng.MAX_TEXT_BYTES // MIB} MiB")


def test_an_archive_with_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "halfshaft.model.description.readers.beamng.storage.MAX_FILES", 100
    )  # writing the real number is slow
    with zipfile.ZipFile(tmp_path / "mod.zip", "w") as archive:
        for name in many(101):
            archive.writestr(f"{name}.png", "")
    assert_refused(tmp_path / "mod.zip", "100 files")


def test_an_archive_that_unpacks_past_the_size_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "mod.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("vehicles/car/car.jbeam", bytes(limits.MAX_FILE_BYTES + 1))
    assert_refused(tmp_path / "mod.zip", f"{limits.MAX_FILE_BYTES // MIB} MiB")


def test_a_csv_past_the_size_limit_is_refused(car, tmp_path):
    inputs = empty_file(tmp_path / "inputs.csv", MAX_LOG_BYTES + 1)
    assert_refused(inputs, f"{MAX_LOG_BYTES // MIB} MiB", "simulate", car.path, "--input", inputs)


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [
        (1e5, "shorten it, record fewer variables or use a longer step"),
        (1e7, f"over {MAX_SUBSTEPS_PER_RUN} substeps"),
    ],
)
def test_a_run_that_is_too_long_is_refused_before_it_starts(seconds, cause, car, tmp_path):
    inputs = tmp_path / "inputs.csv"
    inputs.write_text(f"time,Throttle\n0,1\n{seconds},1\n")
    result = run_cli("simulate", car.path, "--input", inputs, "--step", 0.001, "-o", tmp_path / "results")
    assert result.code == 2
    assert cause in result.err
