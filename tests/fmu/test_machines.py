"""Other people's machines, by imitation: no home folder, a full disk, a damaged file, an Arm processor."""

import errno
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

import halfshaft
from halfshaft.fmu.toolchain import cache, compiler
from halfshaft.fmu.toolchain.binaries import damage
from halfshaft.fmu.toolchain.platforms import choose_targets, library_here
from tests.fmu.conformance import processors
from tests.fmu.programs import need, need_linux_gcc, run
from tests.fmu.test_cache import geared
from tests.fmu.test_package import members
from tests.support import run_cli


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    """The home folder lies below a file, which stops even the superuser."""
    need(sys.platform == "linux", "Linux")
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "file/home"))
    for name in ("HALFSHAFT_CACHE", "XDG_CACHE_HOME", "ZIG_GLOBAL_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"halfshaft-cache-{os.getuid()}"


def test_the_compiler_and_the_cache_need_no_home_folder(homeless):
    assert compiler.compile_c({"a.c": "int a;"}, ["-c", "a.c"], "a.o").startswith(b"\x7fELF")
    cache.cached(cache.digest(), lambda: b"kept")
    assert cache.cached(cache.digest(), bytes) == b"kept"
    assert (homeless / "zig").is_dir()


def test_a_spare_folder_that_others_can_write_to_is_not_used(homeless):
    homeless.mkdir()
    homeless.chmod(0o777)
    cache._folder_of_this_process.cache_clear()
    assert cache.folder() != homeless
    cache._folder_of_this_process.cache_clear()


def no_room(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("stage", ["sources", "compiler", "archive"])
def test_a_full_disk_is_named_and_the_old_file_kept(stage, tmp_path, monkeypatch):
    (tmp_path / "old.fmu").write_text("old")
    if stage == "archive":
        monkeypatch.setattr(zipfile.ZipFile, "writestr", no_room)
    else:
        monkeypatch.setenv("HALFSHAFT_CACHE_MB", "0")
        monkeypatch.setenv("CC", f'"{sys.executable}" -c "raise SystemExit(\'error: NoSpaceLeft\')"')
    if stage == "sources":
        monkeypatch.setattr(Path, "write_bytes", no_room)
    with pytest.raises(halfshaft.HalfshaftError, match=r"No space left|ran out of disk space"):
        halfshaft.build(geared(), tmp_path / "old.fmu")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_cache_on_a_full_disk_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("HALFSHAFT_CACHE", str(tmp_path))
    monkeypatch.setattr("diskcache.Disk.store", no_room)
    assert cache.cached(cache.digest(), lambda: b"made") == b"made"
    assert cache.cached(cache.digest(), lambda: b"again") == b"again"


def test_a_library_of_any_platform_is_known_to_be_cut_short(everywhere):
    for path in everywhere.folder.glob("binaries/*/*"):
        whole = path.read_bytes()
        assert damage(whole) is None
        assert all(damage(whole[:size]) for size in (0, 3, 20, 100, 4096, len(whole) // 2, len(whole) - 1))


def test_a_cut_library_in_a_valid_zip_is_refused(car, tmp_path):
    with zipfile.ZipFile(tmp_path / "cut.fmu", "w") as archive:
        for name, data in members(car.path).items():
            archive.writestr(name, data[: len(data) // 2] if name.startswith("binaries/") else data)
    script = (
        "import halfshaft, sys\ntry: halfshaft.start(sys.argv[1])\nexcept halfshaft.InputError as e: print(e)"
    )
    assert "cut short" in run(
        sys.executable, "-c", script, tmp_path / "cut.fmu"
    )  # a crash would end the tests


def test_arm_linux_builds_for_itself_and_finds_its_own_library(everywhere, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert [target.platform for target in choose_targets([])] == ["aarch64-linux"]
    assert [target.name for target in choose_targets(["linux64"])] == ["x86_64-linux"]
    assert processors(library_here(everywhere.folder, "hatchback")) == ["arm"]


def test_a_build_for_this_very_processor_gives_the_portable_bits(tmp_path, monkeypatch):
    need_linux_gcc()
    monkeypatch.setenv("CC", "gcc")  # zig would first build its runtime for it
    portable, native = (
        halfshaft.build(geared(), tmp_path / f"{name}.fmu", platform=name) for name in (None, "native")
    )
    ends = []
    for path in (portable, native):
        with halfshaft.start(path) as plant:
            plant.step(1.0)
            ends.append(plant["far.speed"])
    assert ends[0] == ends[1] != 0
    assert portable.read_bytes() != native.read_bytes()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--fmi", "1"], "fmi is '1'; it must be 2 or 3"),
        (["--interface", "modelexchange"], "did you mean model-exchange?"),
        (["--modelica", "--fmi", "3"], "OpenModelica imports FMI 2.0 Model Exchange"),
        (["--modelica", "--vehicle"], "leave out --vehicle"),
    ],
)
def test_a_variant_that_cannot_be_built_is_refused(flags, cause, tmp_path):
    result = run_cli("build", "traffic", "-o", tmp_path / "x.fmu", *flags)
    assert (result.code, cause in result.err, list(tmp_path.iterdir())) == (2, True, [])
