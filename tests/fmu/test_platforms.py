"""One machine builds for every platform, always to the same bytes, and the sources build elsewhere."""

import os
import sys
import zipfile
from pathlib import Path

import fmpy
import lief
import pytest

import halfshaft
from halfshaft.fmu.toolchain.compiler import compile_c, compile_library
from halfshaft.fmu.toolchain.platforms import TARGETS
from halfshaft.model.base.errors import HalfshaftError, InputError
from tests.fmu.importer import Library, Unit
from tests.fmu.programs import (
    binary,
    linked_driver,
    need_linux_gcc,
    need_program,
    run,
    source_files,
    windows_driver,
)
from tests.fmu.unpacked import Unpacked

pytestmark = pytest.mark.long


def launch(library):
    return Unit(library).start().set({"Throttle": 1, "GearRequest": 1}).step(0.01, 500).bits()


def test_the_same_input_gives_the_same_bytes(everywhere, tmp_path):
    elsewhere = tmp_path / "ein Ordner für alle"
    elsewhere.mkdir()
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "TMPDIR": str(elsewhere)}
    environment["HALFSHAFT_CACHE_MB"] = "0"
    command = ("build", "hatchback", "--vehicle", "--platform", "all", "-o", "again.fmu")
    run(sys.executable, "-m", "halfshaft", *command, cwd=elsewhere, env=environment)
    assert (elsewhere / "again.fmu").read_bytes() == everywhere.path.read_bytes()
    assert [path.name for path in elsewhere.iterdir()] == ["again.fmu"]


def test_the_linux_binary_needs_no_more_than_glibc_2_17(everywhere):
    library = lief.ELF.parse(binary(everywhere.folder, "linux64"))
    names = [
        each.name for needed in library.symbols_version_requirement for each in needed.get_auxiliary_symbols()
    ]
    assert max(tuple(map(int, name.removeprefix("GLIBC_").split("."))) for name in names) <= (2, 17)


def test_the_windows_binary_needs_only_what_windows_has(everywhere):
    library = lief.PE.parse(binary(everywhere.folder, "win64"))
    assert [each.name for each in library.imports] == ["ucrtbase.dll"]


def test_if_the_short_windows_link_fails_the_usual_one_is_announced(monkeypatch, caplog):
    def compiler_that_needs_its_runtime(_files, arguments, *_):
        if "-nostdlib" in arguments:
            raise HalfshaftError("undefined symbol")
        return " ".join(arguments).encode()

    monkeypatch.setenv("HALFSHAFT_CACHE_MB", "0")
    monkeypatch.setattr("halfshaft.fmu.toolchain.compiler.compile_c", compiler_that_needs_its_runtime)
    assert b"-shared" in compile_library({}, "fmi.c", "car", TARGETS["x86_64-windows"])
    assert "up to two minutes" in caplog.text


def test_the_macos_binary_is_universal_and_signed_for_apple_processors(everywhere):
    universal = lief.MachO.parse(binary(everywhere.folder, "darwin64"))
    images = {image.header.cpu_type.name: image for image in universal}
    assert images.keys() == {"X86_64", "ARM64"}
    assert images["ARM64"].has_code_signature


def test_windows_gives_the_bits_of_linux(everywhere, tmp_path):
    need_linux_gcc()
    need_program("wine")
    on_linux = run(linked_driver("launch", everywhere.folder, tmp_path / "launch")).splitlines()
    speeds, gears = ([float(line.split()[column]) for line in on_linux[:-1]] for column in (0, 1))
    assert max(speeds) > 20
    assert {1, 2, 3} <= set(gears)
    assert speeds[-1] == 0
    assert "starts at 1e-07 s" in on_linux[-1]

    program = windows_driver("launch", everywhere.folder, tmp_path / "launch.exe")
    wine = {"WINEPREFIX": str(tmp_path / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree=;mshtml="}
    assert run("wine", program, env=os.environ | wine).splitlines() == on_linux


def test_fmpy_compiles_the_sources(car, tmp_path):
    need_linux_gcc()
    need_program("cmake")
    with zipfile.ZipFile(car.path) as packed, zipfile.ZipFile(tmp_path / "source.fmu", "w") as source_only:
        for name in packed.namelist():
            if not name.startswith("binaries/"):
                source_only.writestr(name, packed.read(name))
    run(sys.executable, "-m", "fmpy.cli", "compile", tmp_path / "source.fmu")
    fmpy.extract(tmp_path / "source.fmu", tmp_path / "rebuilt")
    assert launch(Library(tmp_path / "rebuilt")) == launch(car.library)


def test_cc_names_the_compiler_and_gcc_has_no_warning(car, tmp_path, monkeypatch):
    need_linux_gcc()
    monkeypatch.setenv("CC", "gcc -std=c99 -pedantic -Wall -Wextra -Werror")
    fmpy.extract(halfshaft.build("hatchback", tmp_path / "gcc.fmu", vehicle=True), tmp_path / "gcc")
    assert b"GCC: " in binary(tmp_path / "gcc").read_bytes()
    assert launch(Library(tmp_path / "gcc")) == launch(car.library)


def test_a_model_with_a_sine_and_no_input_builds_cleanly(tmp_path, monkeypatch, caplog):
    need_linux_gcc()
    monkeypatch.setenv("CC", "gcc -std=c99 -pedantic -Wall -Wextra -Werror")
    source = Path(__file__).parents[2] / "examples/coupled_clutches.toml"
    fmu = Unpacked(halfshaft.build(source, tmp_path / "x.fmu", platform=["linux64", "win64"]), tmp_path / "x")
    assert fmu.library.names("input") == []
    assert "MinGW" not in caplog.text


def test_linked_statically_the_functions_carry_the_models_name(car):
    """With the standard's own header. FMPy's copy takes only a prefix that is given, so the macro is read."""
    probe = {"probe.c": '#include "fmi_identity.h"\nFMI2_FUNCTION_PREFIX\n'}
    files = source_files(car.folder) | probe
    assert compile_c(files, ["-E", "-P", "probe.c"], "out").split() == [b"hatchback_"]
    assert b"hatchback_" not in compile_c(
        files, ["-E", "-P", "-DFMI2_OVERRIDE_FUNCTION_PREFIX", "probe.c"], "out"
    )


@pytest.mark.parametrize(
    ("compiler", "cause"), [("no-such-cc", "cannot be run"), (f'"{sys.executable}"', "failed")]
)
def test_a_broken_compiler_is_named_and_the_old_file_kept(compiler, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    (tmp_path / "old.fmu").write_text("old")
    with pytest.raises(HalfshaftError, match=f"the C compiler .*{cause}"):
        halfshaft.build("traffic", tmp_path / "old.fmu")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_unknown_platform_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"platform is 'win32'; did you mean win64\?"):
        halfshaft.build("traffic", tmp_path / "x.fmu", platform="win32")
