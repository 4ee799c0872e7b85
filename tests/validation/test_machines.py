"""Other people's machines, by imitation: Windows' refusals, full disks, and folders with code in them."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path, PureWindowsPath

import pytest

import halfshaft
from halfshaft.validation.running.files.folder import ReportFolder, check_writable, publish
from tests.support import fmu_of, run_cli
from tests.support.builds import ROOT

pytestmark = pytest.mark.long

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def car():
    return fmu_of("hatchback", vehicle=True)


def refusing(monkeypatch, module, function, applies, number=errno.EACCES):
    """Makes a function fail for the paths that apply, and gives a list of the attempts."""
    real, attempts = getattr(module, function), []

    def imitation(*arguments, **options):
        if any(applies(str(each)) for each in arguments[:2]):
            attempts.append(arguments)
            assert len(attempts) < 100, "it keeps trying"
            raise OSError(number, os.strerror(number))
        return real(*arguments, **options)

    monkeypatch.setattr(module, function, imitation)
    return attempts


def test_an_unwritable_folder_is_tried_once(tmp_path, monkeypatch):
    attempts = refusing(monkeypatch, os, "open", lambda path: path.startswith(str(tmp_path)))
    with pytest.raises(halfshaft.InputError, match="cannot be written: Permission denied"):
        check_writable(tmp_path / "out")
    assert len(attempts) == 1


def test_a_missing_drive_is_named():
    class OnMissingDrive(PureWindowsPath):
        def exists(self):
            return False

        def absolute(self):
            return self

    with pytest.raises(halfshaft.InputError, match="there is no drive Q:"):
        check_writable(OnMissingDrive("Q:/runs/out"))


@pytest.mark.parametrize("is_report", [False, True])
def test_a_file_that_is_open_in_excel_is_named_and_the_old_set_stays(tmp_path, monkeypatch, is_report):
    def write(text, names):
        for name in names:
            (tmp_path / name).write_text(text)
        files = [tmp_path / name for name in names]
        ReportFolder(out).replace_with(files) if is_report else publish(files, out)

    def content():
        return {file.name: file.read_text() for file in out.iterdir() if "halfshaft" not in file.name}

    out, names = tmp_path / "out", ["car.fmu", "new.png", "run.csv", "run.png"]
    write("old", ["car.fmu", "run.csv", "run.png"])
    before = content()
    with monkeypatch.context() as patch:
        refusing(patch, os, "replace", lambda path: path == str(out / "run.csv"))
        with pytest.raises(halfshaft.InputError, match=r"run\.csv: .* open in another program.* close it"):
            write("new", names)
    assert content() == before
    write("new", names)
    assert content() == dict.fromkeys(names, "new")


def test_a_failed_clean_up_loses_no_run(car, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    attempts = refusing(monkeypatch, os, "unlink", lambda path: path.endswith((".so", ".dll", ".dylib")))
    assert halfshaft.simulate(car, duration=1).results.time[-1] == pytest.approx(1)
    assert attempts


@posix
@pytest.mark.parametrize("most_bytes", [10_000, 400_000], ids=["unpacking", "writing"])
def test_a_full_disk_is_named_as_the_cause(car, tmp_path, most_bytes):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    halfshaft.simulate(car, duration=0.01)  # all that is loaded once
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
    try:
        ran = run_cli("simulate", car, "-o", tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ran.code == 1 and "the temporary folder" in ran.err and "make room" in ran.err
    assert not list(tmp_path.iterdir())


def test_a_truncated_library_is_refused(car, tmp_path):
    with zipfile.ZipFile(car) as whole, zipfile.ZipFile(tmp_path / "cut.fmu", "w") as cut:
        for name in whole.namelist():
            content = whole.read(name)
            cut.writestr(name, content[: len(content) // 2] if name.startswith("binaries/") else content)
    with pytest.raises(halfshaft.InputError, match="its library is cut short"):
        halfshaft.simulate(tmp_path / "cut.fmu")


def folder_with_code(parent):
    """As an unpacked mod might be. Any of its modules that runs leaves the file `ran` beside it."""
    (here := parent / "mod").mkdir()
    for module in (
        "random",
        "loky",
        "pickle",
        "signal",
        "numpy",
        "tempfile",
        "multiprocessing",
        "ziglang",
        "dask",
    ):
        (here / f"{module}.py").write_text(f"open({str(parent / 'ran')!r}, 'a').write(__name__)")
    return here


def test_a_sweep_on_dask_runs_no_code_from_its_folder(car, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        command = [sys.executable, "-m", "halfshaft", "sweep", car, "--vary=body.mass=1000:2000:3"]
        command += ["--scheduler", cluster.scheduler_address]
        subprocess.run(
            command, cwd=folder_with_code(tmp_path), env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True
        )
        assert cluster.workers[0].state.executed_count > 1
    assert not (tmp_path / "ran").exists()


@posix
def test_a_sweep_runs_no_code_from_its_folder_and_leaves_nothing_after_sigterm(car, tmp_path):
    import psutil

    here, scratch = folder_with_code(tmp_path), tmp_path / "scratch"
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch), "PYTHONPATH": str(ROOT), "PATH": ""}  # so, no pgrep
    command = [sys.executable, "-m", "halfshaft", "sweep", car, "--vary=body.mass=1000:2000:100000", "-j2"]
    with subprocess.Popen(
        [*command, "-o", "out"], cwd=here, env=environment, stderr=subprocess.PIPE
    ) as sweep:
        try:
            journal, deadline = Path(here, "out", "journal.jsonl"), time.monotonic() + 120
            while not (journal.exists() and journal.read_text().count("\n") > 1):  # a worker has answered
                assert sweep.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            children = psutil.Process(sweep.pid).children(recursive=True)
        finally:
            sweep.send_signal(signal.SIGTERM)
        errors = sweep.communicate(timeout=60)[1]  # ends once every process has let go of the pipe
    assert (sweep.returncode, errors.strip()) == (
        128 + signal.SIGTERM,
        b"",
    )  # older rich ends its bar with a newline
    assert len(children) >= 2
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 0.5)[1])
    assert not (tmp_path / "ran").exists() and not list(scratch.iterdir())
    assert (here / "out" / "unfinished.csv").exists()
