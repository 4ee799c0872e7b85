"""Compiles the drivers for one FMU, and runs them."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import casadi
import fmpy
import numpy as np

from halfshaft.fmu.toolchain.compiler import compile_c, fmi_headers
from tests.benchmarks.speed.cars import car_header, peer_constants

HERE = Path(__file__).parent
STEPS = 10_000
_QRQP_ITERATIONS = 30  # it can cycle on a degenerate problem, which would spoil its mean


def figures(*command):
    printed = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    return {name: float(value) for name, value in map(str.split, printed.splitlines())}


class Steps:
    """steps.cpp, with Project Chrono in it if `chrono` is the folder that it is installed in."""

    def __init__(self, fmu, chrono=None):
        self._folder = folder = Path(fmpy.extract(str(fmu), str(fmu.with_suffix(""))))
        (folder / "car.h").write_text(car_header(fmu) + (peer_constants(fmu) if chrono else ""))
        includes, options = [folder, fmi_headers()], ["-O2", "-std=c++17", "-ldl"]
        if chrono:
            includes += [chrono / "include" / each for each in ("", "eigen3", "chrono/collision/bullet")]
            options += ["-DWITH_CHRONO", "-fopenmp", f"-L{chrono / 'lib'}", "-lChrono_core"]
            options += [f"-Wl,-rpath,{chrono / 'lib'}"]
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        options += [f"-I{include}" for include in includes]
        subprocess.run([*compiler, HERE / "steps.cpp", *options, "-o", folder / "steps"], check=True)
        self._cars = 2 if chrono else 1

    def run(self, repeats, damped, chrono_iterations=0):
        """The figures, and the readings by car and step."""
        (library,), motion = self._folder.glob("binaries/*/*"), self._folder / "motion"
        found = figures(self._folder / "steps", library, repeats, int(damped), motion, chrono_iterations)
        return found, np.fromfile(motion).reshape(self._cars, STEPS, -1)


def time_qps(fmu, rows, repeats):
    """qps.c, compiled as an FMU is. `rows` are the names of the FMU's rows."""
    folder, wheel = Path(fmpy.extract(str(fmu), str(fmu.with_suffix(".qps")))), Path(casadi.__file__).parent
    kernels = (folder / "sources/kernels.h").read_text()
    rounds = re.findall(r"(?s)void kernel_(?:\w+_round|judge|factor\w*)\([^;]*?\{.*?\n\}", kernels)
    assert "settled" not in "".join(rounds), "qps.c replays only the arrays matrix, vector and before"
    folded = [int(name.lower().endswith("inertia")) for name in rows]
    (folder / "car.h").write_text(car_header(fmu))
    _generate_qrqp(folded.count(0), folder)
    options = [f"-I{include}" for include in (folder, folder / "sources", wheel / "include")]
    options += [f"-DFOLDED_ROWS={','.join(map(str, folded))}", f"-DN_PEER_ROWS={folded.count(0)}"]
    sources = [HERE / "qps.c", folder / "qrqp.c", wheel / "libdaqpstat.a"]
    program = folder / "qps"
    program.write_bytes(
        compile_c({}, [*options, "-DFMI2_OVERRIDE_FUNCTION_PREFIX", *map(str, sources), "-lm"], "qps")
    )
    program.chmod(0o755)
    return figures(program, repeats)


def _generate_qrqp(size, folder):
    quiet = dict.fromkeys(("print_header", "print_iter", "print_info"), False)
    shape = {"h": casadi.Sparsity.dense(size, size), "a": casadi.Sparsity(0, size)}
    solver = casadi.conic("solver", "qrqp", shape, quiet | {"max_iter": _QRQP_ITERATIONS})
    qrqp = solver.factory("qrqp", ["h", "g", "lbx", "ubx", "x0", "lam_x0"], ["x", "lam_x"])
    printer = casadi.CodeGenerator("qrqp", {"with_header": True})
    printer.add(qrqp)
    printer.generate(f"{folder}{os.sep}")
