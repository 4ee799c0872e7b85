"""Builds and runs the C drivers, and finds the outside tools that some tests need."""

import ctypes.util
import importlib.util
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import fmpy
import pytest

from halfshaft.fmu.toolchain.compiler import compile_c, compile_for_windows
from halfshaft.model.base.errors import HalfshaftError

DRIVERS = Path(__file__).parent / "drivers"

_TYPES = {"Float64": "Real", "Int32": "Integer"}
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


def need_sanitizers(flags):
    need_linux_gcc()
    try:
        program = compile_c(
            {"empty.c": "int main(void) { return 0; }"}, ["empty.c", *flags], "empty", ["gcc"]
        )
    except HalfshaftError:
        program = None
    need(program, "gcc's sanitizer libraries (libasan, libubsan)")


def run(*command, **options):
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, timeout=600, check=False, **options
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


def source_files(folder):
    return {path.name: path.read_text("utf-8") for path in (folder / "sources").glob("*.[ch]")}


def binary(folder, platform=fmpy.platform):
    (path,) = (folder / "binaries" / platform).iterdir()
    return path


def _driver_files(folder):
    files = source_files(folder) | {path.name: path.read_text("utf-8") for path in DRIVERS.iterdir()}
    return files | {"model_description.h": _as_c(fmpy.read_model_description(folder, validate=False))}


def build_driver(name, folder, program, arguments):
    """Compiles drivers/<name>.c for the FMU unpacked in `folder`. `arguments` add its binary or its sources."""
    arguments = [f"{name}.c", *map(str, arguments), "-lm"]
    program.write_bytes(compile_c(_driver_files(folder), arguments, program.name, ["gcc"]))
    program.chmod(0o755)
    return program


def windows_driver(name, folder, program):
    """A driver that calls a copy of the packed DLL beside it."""
    library = shutil.copy(binary(folder, "win64"), program.parent)
    compiling = ["-include", "windows_program.h", f"{name}.c"]
    linking = [library, "-Wl,--entry=enter_program", "-Wl,--subsystem,console"]
    program.write_bytes(compile_for_windows(_driver_files(folder), compiling, linking, program.name))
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
        f'{{"{v.name}", {v.valueReference}, {_TYPES.get(v.type, v.type).upper()}, '
        f"{_ROLES.get(v.causality) or _ROLES[v.variability]}, {number(v.start and v.start.split()[0], 0)}, "
        f"{number(v.min, -math.inf)}, {number(v.max, math.inf)}, {math.prod(v.shape or ())}}},\n"
        for v in description.modelVariables
        if v.causality != "independent"
    )
    defined = {
        "MODEL_GUID": f'"{description.guid}"',
        "MODEL_VERSION": description.fmiVersion[0],
        "OFFERS_CO_SIMULATION": int(description.coSimulation is not None),
        "OFFERS_MODEL_EXCHANGE": int(description.modelExchange is not None),
    }
    head = "".join(f"#define {name} {value}\n" for name, value in defined.items())
    return f"{head}static const Variable VARIABLES[] = {{\n{''.join(rows)}}};\n"


def run_in_importer(tool, path, job, scratch):
    """See other_importers.py. Both tools leave files about, so they work in `scratch`."""
    need_module(tool)
    if tool == "ecospy":
        need(
            sys.platform == "win32" or ctypes.util.find_library("tbb"),
            "Intel TBB, which ecospy links (libtbb12)",
        )
    (scratch / "job.json").write_text(json.dumps(job))
    script = Path(__file__).with_name("other_importers.py")
    run(
        sys.executable, script, tool, path, "job.json", cwd=scratch, env=os.environ | {"TMPDIR": str(scratch)}
    )
    return json.loads((scratch / "result.json").read_text())
