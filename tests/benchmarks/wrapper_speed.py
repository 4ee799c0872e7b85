"""Today's FMI 2.0 wrapper against the first release's, round the same step: python -m tests.benchmarks.wrapper_speed

It needs the repository's history, and counts instructions too if valgrind is there.
"""

import re
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import halfshaft
from halfshaft.fmu.toolchain.compiler import native_library
from tests.fmu.programs import binary, linked_driver, run, source_files
from tests.fmu.unpacked import Unpacked
from tests.support.builds import ROOT

RELEASE = "7de4fee"


def with_first_wrapper(files):
    """Today's tables get the names that it knew."""
    names = run("git", "ls-tree", "--name-only", f"{RELEASE}:fmu/c", cwd=ROOT).split()
    first = {name: run("git", "show", f"{RELEASE}:fmu/c/{name}", cwd=ROOT) for name in names}
    guid, values = re.search(r'("\{.*\}"),(.*),\s*\};', files["fmi_stamp.h"], re.DOTALL).groups()
    first["fmi_identity.h"] = f"#define FMU_GUID {guid}\n#define TYPE_UNUSED TYPE_STRING\n"
    first["fmi_variables.h"] = f"{files['fmi_variables.h']}static const double START_VALUES[] = {values};\n"
    first["fmi_instance.h"] = first["fmi_instance.h"].replace("int flags;", "int flags, width;")
    return files | first


def seconds(program, steps):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run(program, steps)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def instructions(program, steps):
    command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={program}.out", program, str(steps)]
    return int(
        re.search(r"Collected : (\d+)", subprocess.run(command, capture_output=True, text=True).stderr)[1]
    )


def main(folder):
    path, programs = halfshaft.build("hatchback", folder / "x.fmu", vehicle=True), []
    for name in ("today", "first"):
        fmu = Unpacked(path, folder / name)
        if name == "first":
            binary(fmu.folder).write_bytes(
                native_library(with_first_wrapper(source_files(fmu.folder)), "fmi.c", "hatchback")
            )
        programs.append(linked_driver("loop", fmu.folder, folder / name / "loop"))
    assert run(programs[0], 20_000) == run(programs[1], 20_000)
    today, first = map(min, zip(*([seconds(p, 1_000_000) for p in programs] for _ in range(15)), strict=True))
    print(
        f"set, step and get: {today:.3f} µs today, {first:.3f} µs in the first wrapper: {today / first:.3f}"
    )
    if shutil.which("valgrind"):
        today, first = ((instructions(p, 40_000) - instructions(p, 20_000)) / 20_000 for p in programs)
        print(f"instructions: {today:.0f} today, {first:.0f} in the first wrapper: {today / first:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
