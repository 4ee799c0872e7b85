import atexit
import contextlib
import hashlib
import importlib
import io
import os
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

import halfshaft
from halfshaft.cli import main

ROOT = Path(__file__).resolve().parents[2]
_FOLDER = "HALFSHAFT_TEST_BUILDS"


def build_folder():
    """One for the whole run. Parallel workers find it through the environment that they inherit."""
    if _FOLDER not in os.environ:
        os.environ[_FOLDER] = tempfile.mkdtemp(prefix="halfshaft-tests-")
        atexit.register(shutil.rmtree, os.environ[_FOLDER], ignore_errors=True)
        # What a test finds must not hang on an earlier run, unless that is asked for.
        os.environ["HALFSHAFT_CACHE"] = (
            os.environ.get("HALFSHAFT_TEST_CACHE") or f"{os.environ[_FOLDER]}/cache"
        )
    return Path(os.environ[_FOLDER])


def fmu_of(source, vehicle=False, overrides=None, **options):
    """The FMU of a preset, file or Description, built once in a run. `options` are those of `build`."""
    description = halfshaft.load(source, overrides=overrides)
    content = (description.name, description.parts, description.connections, description.max_substep, vehicle)
    content += (description.coarse_substep, description.coarse_substep and description.states_substep)
    path = build_folder() / f"{hashlib.sha256(repr((content, options)).encode()).hexdigest()[:16]}.fmu"
    with FileLock(path.with_suffix(".lock")):  # another worker may be building it
        return path if path.exists() else halfshaft.build(description, path, vehicle=vehicle, **options)


def example(name):
    """The module of a script in examples/."""
    with pytest.MonkeyPatch.context() as patch:
        for folder in ("", "cosimulation", "modelica"):
            patch.syspath_prepend(ROOT / "examples" / folder)
        return importlib.import_module(name)


def shared(*parts):
    """A path in the reference folder beside the checkout. Without it, the test is skipped."""
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"needs the third-party reference file {'/'.join(parts)}, which is not distributed")
    return path


def run_cli(*arguments):
    """Runs a command in this process, and returns its `code`, `out` and `err`."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return SimpleNamespace(code=stop.value.code or 0, out=out.getvalue(), err=err.getvalue())
