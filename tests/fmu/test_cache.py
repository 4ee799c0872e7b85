"""The build cache never changes a result, whatever is changed and whatever happens to it."""

import hashlib
import logging
import runpy
import zipfile
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import lief
import pytest

import halfshaft
from halfshaft.codegen import generate as codegen
from halfshaft.fmu import reuse
from halfshaft.fmu.code import step_code
from halfshaft.fmu.toolchain import cache, compiler
from halfshaft.fmu.variables.variant import USUAL
from halfshaft.model.description.presets import preset_names
from halfshaft.model.language.component import Component
from halfshaft.model.language.parameters import Number, Table
from halfshaft.validation.running.loading.building import build_runnable
from tests.fmu.programs import binary, source_files
from tests.fmu.test_package import members
from tests.support import Rig, run_cli

pytestmark = pytest.mark.long


def geared(**changes):
    """Two inertias and a gear, and beyond a spring a third."""
    description = halfshaft.Description("geared")
    description.add("light", "inertia", inertia=1, initialSpeed=6)
    description.add("gear", "gear", gearRatio=2)
    description.add("heavy", "inertia", inertia=2)
    description.add("spring", "springDamper", stiffness=100, damping=1)
    description.add("far", "inertia", inertia=1)
    description.connect("light.b", "gear.input")
    description.connect("gear.output", "heavy.a")
    description.connect("heavy.b", "spring.a")
    description.connect("spring.b", "far.a")
    return halfshaft.load(description, overrides={key.replace("_", "."): new for key, new in changes.items()})


@pytest.fixture
def work():
    """Counts the calls of the slow stages."""
    with (
        mock.patch.object(reuse, "derive", wraps=reuse.derive) as derive,
        mock.patch.object(codegen, "generate", wraps=codegen.generate) as generate,
        mock.patch.object(compiler, "compile_c", wraps=compiler.compile_c) as compile_c,
    ):
        yield lambda: (derive.call_count, generate.call_count, compile_c.call_count)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HALFSHAFT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_changed_number_compiles_nothing_and_gives_a_fresh_builds_bytes(
    own_cache, work, tmp_path, monkeypatch
):
    halfshaft.build(geared(), tmp_path / "first.fmu")
    assert work()[1:] == (1, 1)
    cached = halfshaft.build(geared(gear_gearRatio=3), tmp_path / "cached.fmu")
    assert work()[1:] == (1, 1)
    assert Rig(cached)["heavy.speed"] == 2
    monkeypatch.setenv("HALFSHAFT_CACHE_MB", "0")
    assert (
        halfshaft.build(geared(gear_gearRatio=3), tmp_path / "fresh.fmu").read_bytes() == cached.read_bytes()
    )
    assert work()[1:] == (2, 2)


def test_each_platforms_library_holds_the_numbers_and_apples_is_signed_anew(everywhere):
    guid = everywhere.library.description.guid
    assert guid in source_files(everywhere.folder)["fmi_stamp.h"]
    assert all(guid.encode() in path.read_bytes() for path in everywhere.folder.glob("binaries/*/*"))
    path = binary(everywhere.folder, "aarch64-darwin")
    signature, data = lief.MachO.parse(path).at(0).code_signature, path.read_bytes()
    signed = data[: signature.data_offset]
    hashes = (
        b"".join(hashlib.sha256(signed[at : at + page]).digest() for at in range(0, len(signed), page))
        for page in (4096, 16384)
    )
    assert any(listed in bytes(signature.content) for listed in hashes)


def outcome(description, path, caplog, build=build_runnable):
    """All that a user can tell of a build."""
    caplog.clear()
    try:
        with caplog.at_level(logging.WARNING):
            build(description, path)
    except halfshaft.InputError as error:
        return str(error), caplog.messages
    needed = ("modelDescription.xml", "resources/", "binaries/")
    return {name: data for name, data in members(path).items() if name.startswith(needed)}, caplog.messages


@pytest.mark.parametrize(
    ("change", "is_derived_again"),
    [
        ({"gear_gearRatio": -3, "heavy_inertia": 5, "spring_stiffness": 50}, False),
        ({"light_inertia": 3}, True),  # now it is the heavier, and its speed the free one
        ({"far_inertia": 0}, True),  # it gets a small one, with a notice
        ({"spring_stiffness": 1e9}, True),  # a notice that it is too fast for the substep
        ({"gear_gearRatio": 0}, True),  # refused
    ],
)
def test_a_run_with_other_numbers_is_that_of_a_fresh_build(change, is_derived_again, work, tmp_path, caplog):
    build_runnable(geared(), tmp_path / "x.fmu")
    before = work()
    reused = outcome(geared(**change), tmp_path / "x.fmu", caplog)
    assert (work() != before) == is_derived_again
    assert reused == outcome(geared(**change), tmp_path / "x.fmu", caplog, halfshaft.build)
    assert reused == outcome(geared(**change), tmp_path / "x.fmu", caplog)  # its notices come again


def test_a_rule_between_parameters_is_checked_again(tmp_path, caplog):
    build_runnable(halfshaft.load("hatchback"), tmp_path / "x.fmu")
    with pytest.raises(halfshaft.InputError, match=r"cgToFrontAxle must be less than wheelbase"):
        build_runnable(halfshaft.load("hatchback", overrides={"body.wheelbase": 0.5}), tmp_path / "x.fmu")


def test_another_count_costs_a_derivation_only_where_it_shapes_the_equations(work, tmp_path, monkeypatch):
    def build(cylinders, displacement):
        engine = halfshaft.Description("counted")
        engine.add("engine", "combustionEngine", displacement=displacement, cylinders=cylinders, inertia=9)
        engine.add("load", "inertia", inertia=1)
        engine.connect("engine.shaft", "load.a")
        build_runnable(engine, tmp_path / "x.fmu")
        return work()[0]

    assert build(4, 0.002) == build(6, 0.003) == 1
    assert Rig(tmp_path / "x.fmu")["engine.cylinders"] == 6
    kind = Component.registry["combustionEngine"]
    equations = kind.equations
    monkeypatch.setattr(kind, "equations", lambda self, m: (m.option("cylinders"), equations(self, m))[1])
    monkeypatch.setattr(reuse, "_remembered", reuse.deque())
    assert [build(4, 0.002), build(4, 0.003), build(6, 0.003)] == [2, 2, 3]


def scaled(value):
    if isinstance(value, list):
        return [scaled(item) for item in value]
    return value if abs(value) == 1 else value * 0.999  # rules ask for some ones, and -1 follows a default


@pytest.mark.parametrize("preset", preset_names())
def test_no_component_reads_a_number_past_the_record(preset, tmp_path, monkeypatch):
    """Every number changes a little. What then comes of the first derivation must be what a new one gives."""
    files = []
    monkeypatch.setattr(reuse, "_remembered", reuse.deque())
    monkeypatch.setattr(reuse, "pack", lambda made, *_: files.append(made))
    monkeypatch.setattr("halfshaft.fmu.code.sources.Sources.library", lambda _, stamp, __: bytes(stamp))
    description = halfshaft.load(preset)
    build_runnable(description, tmp_path / "x.fmu")
    for part in description.parts.values():
        for parameter in Component.registry[part.type].parameters:
            is_real = isinstance(parameter, Number | Table) and not getattr(parameter, "whole", False)
            may_tie = parameter.key.endswith("Inertia")  # with a default, for the heaviest on its shaft
            if is_real and not may_tie and parameter.key in part.values:
                part.values[parameter.key] = scaled(part.values[parameter.key])
    build_runnable(description, tmp_path / "x.fmu")
    assert len(reuse._remembered) == 1, "a small change of numbers cost a derivation; see Nominal.decide"
    assert files[0] != files[1] == reuse.Package(reuse.derive(description, vehicle=True), USUAL).runnable({})


PLUGIN = """
from halfshaft.authoring import Component, Flange

class Pushed(Component):
    type = "pushedByPlugin"
    flanges = (Flange("shaft", "", optional=True),)

    def equations(self, m):
        m.inertia("shaft", 1)
        m.torque("shaft", TORQUE, supplies=True)
        m.output("turning", m.speed_after("shaft"), "rad/s", "Its speed")
"""


def test_the_cache_follows_a_plug_ins_code(tmp_path, monkeypatch):
    monkeypatch.setattr(Component, "registry", dict(Component.registry))
    description = halfshaft.Description("pushed")
    description.add("rotor", "pushedByPlugin")
    for torque in (2, 3):
        (tmp_path / "plugin.py").write_text(PLUGIN.replace("TORQUE", str(torque)))
        runpy.run_path(str(tmp_path / "plugin.py"))
        with halfshaft.start(description) as plant:
            plant.step(1.0)
            assert plant["rotor.turning"] == pytest.approx(torque)


def test_the_cache_follows_our_own_source(own_cache, work, tmp_path, monkeypatch):
    system = reuse.derive(geared()).system
    step_code.step_code(system)
    (tmp_path / "kernels.py").write_text("edited")
    monkeypatch.setattr(step_code.codegen, "__path__", [str(tmp_path)])
    monkeypatch.setattr(step_code, "_OUR_SOURCE", step_code._digest_of_source())
    monkeypatch.setattr(codegen, "generate", lambda _: {"new.h": ""})
    assert step_code.step_code(system).files == {"new.h": ""}


@pytest.mark.parametrize("damage", [lambda d: d[:-1], lambda d: b"", lambda d: b"!" * len(d)])
@pytest.mark.parametrize("file", ["*.val", "cache.db"])
def test_a_damaged_entry_or_index_is_made_again(file, damage, own_cache):
    key, first = cache.digest("key"), bytes(100_000)
    cache.cached(key, lambda: first)
    assert cache.cached(key, lambda: b"unused") == first
    (path,) = own_cache.rglob(file)
    path.write_bytes(damage(path.read_bytes()[:5000]))
    assert cache.cached(key, lambda: b"again") == b"again"
    assert cache.cached(key, lambda: b"unused") == b"again"


def test_it_stays_within_its_size_and_drops_what_was_used_longest_ago(own_cache, monkeypatch):
    monkeypatch.setenv("HALFSHAFT_CACHE_MB", "2")
    own_cache.mkdir()
    (own_cache / "users own.txt").touch()
    for number in range(30):
        cache.cached(cache.digest(number), lambda: bytes(100_000))
        assert cache.cached(cache.digest(0), bytes)
    assert sum(path.stat().st_size for path in own_cache.rglob("*.*")) < 2e6
    assert cache.cached(cache.digest(29), bytes) and not cache.cached(cache.digest(1), bytes)
    assert (own_cache / "users own.txt").exists()


def test_writers_readers_and_trimming_at_once_never_give_a_wrong_entry(own_cache, monkeypatch):
    monkeypatch.setenv("HALFSHAFT_CACHE_MB", "0.25")

    def is_right(number):
        content = bytes([number % 5]) * 100_000
        return cache.cached(cache.digest(number % 5), lambda: content) == content

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_right, range(200)))


def test_two_builds_at_once_agree(own_cache, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda name: halfshaft.build(geared(), tmp_path / name), ("a.fmu", "b.fmu"))
    assert first.read_bytes() == second.read_bytes()
    assert zipfile.ZipFile(first).testzip() is None


def test_a_size_that_is_no_number_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HALFSHAFT_CACHE_MB", "lots")
    result = run_cli("build", "traffic", "-o", tmp_path / "x.fmu")
    assert (result.code, "HALFSHAFT_CACHE_MB is 'lots'; it must be a number" in result.err) == (2, True)
