"""What the model description and the package declare is true."""

import math
import platform
import re
from ctypes import c_char_p

import pytest
from lxml import etree

from halfshaft.fmu.toolchain.compiler import compile_c, zig
from halfshaft.model.description.presets import preset_names
from tests.fmu.importer import ERROR, OK, RefusedError, Unit
from tests.fmu.programs import need, need_linux_gcc, run, source_files
from tests.fmu.unpacked import Unpacked
from tests.support import fmu_of


def refused_bounds(fmu):
    """Setting a bound must succeed. Starting with it may break only a rule that the FMU's manual lists."""
    rules = {
        item.text
        for item in etree.parse(fmu.folder / "documentation/index.html", etree.HTMLParser()).iter("li")
    }
    for name in fmu.library.names("parameter") + fmu.library.names("input"):
        variable = fmu.library.variables[name]
        for bound in filter(None, (variable.min, variable.max)):
            value = float(bound) if variable.type in ("Real", "Float64") else int(bound)
            try:
                Unit(fmu.library).set({name: [value] * math.prod(variable.shape or ())}).start()
            except RefusedError as error:
                if str(error) not in rules:
                    yield str(error)


@pytest.mark.parametrize("preset", preset_names())
def test_every_parameter_accepts_its_declared_bounds(preset, tmp_path):
    assert list(refused_bounds(Unpacked(fmu_of(preset, vehicle=True), tmp_path))) == []


def test_so_does_every_array(offering_both):
    assert list(refused_bounds(offering_both[3])) == []


def test_all_below_its_range_a_parameter_follows_its_default(car):
    def idling(value):
        unit = Unit(car.library).set({"engine.idleTorqueMax": value}).start().step(0.5)
        assert unit["engine.idleTorqueMax"] == value
        return unit.bits()

    assert idling(-0.5) == idling(-1.0) != idling(0.0)


def test_a_message_needs_no_expanding(car):
    unit = Unit(car.library).start()  # its logger takes no arguments
    unit.call("fmi2SetDebugLogging", 1, 1, (c_char_p * 1)(b"100%s"))
    assert unit.log[-1][2] == 'modelDescription.xml has no log category "100%s"'


def test_step_finished_is_called_after_each_step_that_is_taken(car):
    calls = []
    unit = Unit(car.library, step_finished=lambda *arguments: calls.append(arguments)).start().step(0.01, 2)
    assert unit.call("fmi2DoStep", unit.time, -1.0, 0) == ERROR
    assert calls == [(id(unit), OK)] * 2


@pytest.mark.parametrize("version", [2, 3])
def test_each_first_output_lists_every_parameter_that_moves_it(version, offering_both):
    library = offering_both[version].library
    listed = {
        each.variable.name: {v.name for v in each.dependencies}
        for each in library.description.initialUnknowns
    }
    moving = {"InitialSpeed": 12.0, "InitialGear": 2}
    usual, moved = Unit(library).set(moving).enter().bits(), set()
    for name in library.names("parameter"):
        unit = Unit(library).set(moving)
        if isinstance(value := unit[name], int):
            continue
        new = [0.99 * each for each in value] if isinstance(value, list) else 0.99 * value or 0.01
        moved |= {
            (output, name)
            for output, bits in unit.set({name: new}).enter().bits().items()
            if bits != usual[output]
        }
    assert {("Speed", "InitialSpeed"), ("EngineRpm", "gearbox.finalDrive")} <= moved
    assert [(output, name) for output, name in moved if name not in listed[output]] == []
    assert listed["Distance"] == set()


def test_once_running_no_output_follows_a_parameter_before_the_next_step(offering_both):
    unit = Unit(offering_both[3].library).set({"InitialSpeed": 20.0}).start().step(0.01)
    before = unit.bits()
    assert unit.set({"body.dragCoefficient": 5.0}).bits() == before


@pytest.mark.parametrize("version", [2, 3])
def test_display_units_convert_rightly(version, offering_both):
    library = offering_both[version].library
    shown = {(u.name, d.name): d.factor for u in library.description.unitDefinitions for d in u.displayUnits}
    assert 25 * shown["m/s", "km/h"] == pytest.approx(90)
    assert 2 * math.pi * shown["rad/s", "rpm"] == pytest.approx(60)
    assert math.pi * shown["rad", "deg"] == pytest.approx(180)
    assert [library.variables[name].displayUnit for name in ("Speed", "WheelSpeed_FL", "Grade")] == [
        "km/h",
        "rpm",
        "deg",
    ]


def test_each_wheel_has_a_terminal(drivetrain, car):
    for fmu, own in ((drivetrain, "TireTorque"), (car, "Grip")):
        terminals = etree.parse(fmu.folder / "terminalsAndIcons/terminalsAndIcons.xml").findall(".//Terminal")
        assert [terminal.get("name") for terminal in terminals] == ["FL", "FR", "RL", "RR"]
        members = {member.get("memberName"): member.get("variableName") for member in terminals[2]}
        assert members.items() >= {"WheelSpeed": "WheelSpeed_RL", own: f"{own}_RL"}.items()


def test_the_build_descriptions_flags_name_their_compiler(car):
    sets = etree.parse(car.folder / "sources/buildDescription.xml").findall(".//SourceFileSet")
    flags = {each.get("compiler"): each.get("compilerOptions", "").split() for each in sets}
    assert flags[None] == []
    assert "-ffp-contract=off" in flags["gcc"] and "-ffp-contract=off" in flags["clang"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_sources_turn_off_fused_multiply_add_without_a_flag(compiler, car, tmp_path):
    need_linux_gcc()
    need(platform.machine() == "x86_64", "an x86-64 compiler")
    command = ["gcc"] if compiler == "gcc" else zig("x86_64-linux-gnu")
    probe = "double probe(double a, double b, double c) { return a * b + c; }"

    def is_fused(text):
        (tmp_path / "probe.c").write_text(text)
        run(
            *command,
            "-O2",
            "-mfma",
            "-S",
            "-I",
            car.folder / "sources",
            "probe.c",
            "-o",
            "probe.s",
            cwd=tmp_path,
        )
        return "vfmadd" in (tmp_path / "probe.s").read_text()

    assert is_fused(probe) and not is_fused(f'#include "step.h"\n{probe}')


@pytest.mark.parametrize("version", [2, 3])
def test_a_prefix_for_static_linking_reaches_every_function_with_fmpys_headers(version, offering_both):
    need_linux_gcc()
    flags = ["-E", "-P", f"-DFMI{version}_FUNCTION_PREFIX=mine_", "fmi.c"]
    code = compile_c(source_files(offering_both[version].folder), flags, "out", ["gcc"]).decode()
    defined = re.findall(r"(\w*fmi\d[A-Z]\w+) *\([^;{()]*\)\s*\{", code)
    assert len(defined) == {2: 44, 3: 75}[version]
    assert all(name.startswith("mine_fmi") for name in defined)
