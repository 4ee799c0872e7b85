"""What a command must refuse rather than drop, replace or change."""

import sys

import pytest
from pytest import approx

import halfshaft
from halfshaft.api.load import load_plugin
from halfshaft.model.language.component import Component
from tests.support import fmu_of, run_cli

TRACE = "time,Throttle\n0,1\n0.1,1\n"


@pytest.fixture(scope="module")
def car():
    return fmu_of("4x4", vehicle=True)


@pytest.mark.parametrize("name", ["sweep.csv", "unfinished.csv", "journal.jsonl"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_sweep_spares_its_input(car, name, is_linked, tmp_path):
    given = tmp_path / ("lap.csv" if is_linked else name)
    given.write_text(TRACE)
    if is_linked:
        (tmp_path / name).symlink_to(given)
    done = run_cli("sweep", car, "--vary", "body.mass=2000", "--input", given, "-o", tmp_path)
    assert (done.code, given.read_text()) == (2, TRACE)
    assert "is one of this command's inputs" in done.err


def test_a_file_that_the_description_includes_is_spared(tmp_path):
    text = 'format = 1\n[subsystems.s]\ncomponents = { i = { type = "inertia", inertia = 1 } }\n'
    (tmp_path / "parts.toml").write_text(text)
    (tmp_path / "rig.toml").write_text('format = 1\ninclude = ["parts.toml"]\n[components.a]\ntype = "s"\n')
    with pytest.raises(halfshaft.InputError, match="is one of this command's inputs"):
        halfshaft.convert(tmp_path / "rig.toml", tmp_path / "parts.toml")
    assert run_cli("convert", tmp_path / "rig.toml", "-o", tmp_path / "parts.toml").code == 2
    assert (tmp_path / "parts.toml").read_text() == text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("validate kart --cycle udds --cycle hwfet", "--cycle names 2 cycles"),
        ("build kart -o a.fmu --output=b.fmu", "--output is given more than once"),
        ("sweep kart --vary a.b=1 --seed 1 --seed 2", "--seed is given more than once"),
        ("convert kart --set body.mass=150 --set body.mass=160", "body.mass is given twice; keep one"),
        ("inspect kart --input Brake=0 --input Brake=1", "--input: Brake is given twice"),
    ],
)
def test_what_is_given_twice_is_refused(words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run_cli(*words.split())
    assert (done.code, message in done.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("count", [None, 2])
@pytest.mark.parametrize(("length", "more"), [(0.01, {"Brak": 1}), (0.01, {"GearRequest": 0.5}), (-1, {})])
def test_a_step_that_is_refused_sets_nothing(car, count, length, more):
    with halfshaft.start(car, count=count) as plant:
        plant.step(0.01, Throttle=0.0)
        with pytest.raises(halfshaft.InputError):
            plant.step(length, Throttle=1.0, **more)
        assert (plant["Throttle"], plant.time) == (approx(0), approx(0.01))


def test_each_plug_in_imports_the_module_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(Component, "registry", dict(Component.registry))
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "shop_laws.py").write_text(f"OWNER = {name!r}")
        (tmp_path / name / "colorsys.py").write_text("raise SystemExit")
        (tmp_path / name / "plugin.py").write_text("import colorsys, shop_laws")
        load_plugin(tmp_path / name / "plugin.py")
        assert name == sys.modules["shop_laws"].OWNER
    del sys.modules["shop_laws"]


def nested(folder, port, parameters="", given=""):
    lines = [
        'format = 1\nconnect = [["top.p", "src.shaft"]]',
        "[components]",
        'src = { type = "torqueSource" }',
    ]
    lines += ['top = { type = "s15" }', '[subsystems.s0]\nports = { p = "i.a" }\nparameters = { x = 1 }']
    lines += ['components = { i = { type = "inertia", inertia = "$x" } }']
    for level in range(1, 16):
        lines += [f"[subsystems.s{level}]\nports = {{ p = {port} }}\n{parameters}"]
        lines += [f'components = {{ m = {{ type = "s{level - 1}"{given} }} }}']
    (folder / "nested.toml").write_text("\n".join(lines))
    return folder / "nested.toml"


def test_ports_and_lists_that_repeat_do_not_multiply_through_16_levels(tmp_path):
    assert halfshaft.load(nested(tmp_path, ["m.p"] * 4)).connections == [
        ["top." + "m." * 15 + "i.a", "src.shaft"]
    ]
    with pytest.raises(halfshaft.InputError, match="has over 10000 entries"):
        halfshaft.load(nested(tmp_path, ["m.p"], "parameters = { x = 1 }", f", x = {['$x'] * 4}"))
