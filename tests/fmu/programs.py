"""Builds and runs the C drivers, and finds the outside tools that some tests need."""

import importlib.util
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import fmpy
import pytest

from halfshaft.fmu.compiler import compile_c

DRIVERS = Path(__file__).parent / "drivers"

_ROLES = {
    "input": "INPUT_VARIABLE",
    "output": "OUTPUT_VARIABLE",
    "fixed": "FIXED_PARAMETER",
    "tunable": "TUNABLE_PARAMETER",
}


def need(is_present, what):
    """A missing tool is a skip on a user's machine, and a failure in CI."""
    if not is_present:
        (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(f"needs {what}")


def need_program(name):
    need(shutil.which(name), f"the program {name}")


def need_module(name):
    need(importlib.util.find_spec(name), f"the Python package {name}")


def need_linux_gcc():
    need(sys.platform == "linux", "Linux")
    need_program("gcc")


def run(*command, **options):
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, timeout=600, check=False, **options
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


def source_files(folder):
    return {path.name: path.read_text("utf-8") for path in (folder / "sources").iterdir()}


def binary(folder, platform=fmpy.platform):
    (path,) = (folder / "binaries" / platform).iterdir()
    return path


def build_driver(name, folder, program, arguments, compiler=("gcc",)):
    """Compiles drivers/<name>.c for the FMU unpacked in `folder`. `arguments` add its binary or its sources."""
    files = source_files(folder) | {path.name: path.read_text("utf-8") for path in DRIVERS.iterdir()}
    files["model_description.h"] = _as_c(fmpy.read_model_description(folder, validate=False))
    program.write_bytes(compile_c(files, [f"{name}.c", *map(str, arguments), "-lm"], program.name, compiler))
    program.chmod(0o755)
    return program


def linked_driver(name, folder, program):
    """A driver that calls the packed Linux binary."""
    library = binary(folder)
    return build_driver(name, folder, program, [library, f"-Wl,-rpath,{library.parent}", "-pthread", "-O1"])


def _as_c(description):
    def number(text, absent):
        value = absent if text is None else float({"true": 1, "false": 0}.get(text, text))
        return repr(value).replace("inf", "INFINITY")

    rows = (
        f'{{"{v.name}", {v.valueReference}, {v.type.upper()}, {_ROLES.get(v.causality) or _ROLES[v.variability]}, '
        f"{number(v.start, 0)}, {number(v.min, -math.inf)}, {number(v.max, math.inf)}}},\n"
        for v in description.modelVariables
    )
    return f'#define MODEL_GUID "{description.guid}"\nstatic const Variable VARIABLES[] = {{\n{"".join(rows)}}};\n'
