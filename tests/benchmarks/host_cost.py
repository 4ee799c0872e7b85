"""What a step costs with `--wheels host`, over one with the importer's tires. Prints a table of docs/performance.md.

python -m tests.benchmarks.host_cost

It counts instructions, and needs gcc and valgrind.
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import fmpy

from tests.support import fmu_of

STEPS = (0.001, 1 / 60)
EXCHANGED = {
    "fmu": (("TireTorque", "TireDamping"), ("TireTorqueApplied", "WheelSpeed")),
    "host": (("WheelSpeed",), ("WheelTorque",)),
}


class Drive:
    """host_cost.c, for one FMU."""

    def __init__(self, path, wheels, folder):
        described, unpacked = fmpy.read_model_description(path), Path(fmpy.extract(path, folder / path.stem))
        references = {variable.name: str(variable.valueReference) for variable in described.modelVariables}
        given = [each.name.partition("_") for each in described.modelVariables if each.causality == "input"]
        names = [wheel for kind, _, wheel in given if kind == EXCHANGED[wheels][0][0]]
        inputs, outputs = (
            [f"{kind}_{name}" for kind in kinds for name in names] for kinds in EXCHANGED[wheels]
        )
        lists = {
            "WHEEL_INPUTS": inputs,
            "WHEEL_OUTPUTS": outputs or ["Speed"],
            "PEDALS": ["Throttle", "Brake"],
            "GEARS": references.keys() & {"GearRequest"},
        }
        macros = [f"-D{macro}={','.join(map(references.get, each))}" for macro, each in lists.items()]
        macros += [f"-DN_WHEELS={len(names)}", f'-DGUID="{described.guid}"']
        (library,), self._program = unpacked.glob("binaries/*/*.so"), unpacked / "drive"
        files = [
            f"-I{Path(fmpy.__file__).parent / 'c-code'}",
            Path(__file__).with_suffix(".c"),
            library,
            "-lm",
        ]
        subprocess.run(["gcc", "-O2", "-w", *macros, *files, "-o", self._program], check=True)
        self._environment = os.environ | {"LD_LIBRARY_PATH": str(library.parent)}

    def instructions(self, step):
        """In the calls of one step."""
        valgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={self._program}.out"]
        valgrind += [f"--toggle-collect=fmi2{call}" for call in ("SetReal", "DoStep", "GetReal")]
        done = self._run(step, 1, valgrind)
        return int(re.search(r"Collected : (\d+)", done.stderr)[1]) / int(done.stdout.split()[0])

    def nanoseconds(self, step, repeats):
        return float(self._run(step, repeats).stdout.split()[1])

    def _run(self, step, repeats, under=()):
        command = [*under, self._program, str(step), str(repeats)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=True)


if __name__ == "__main__":
    print("| Car | At 1 ms | At 60 Hz |\n|---|---|---|")
    with TemporaryDirectory() as scratch:
        for preset in ("coupe", "automatic", "electric"):
            drives = [Drive(fmu_of(preset, wheels=wheels), wheels, Path(scratch)) for wheels in EXCHANGED]
            counts = ([drive.instructions(step) for drive in drives] for step in STEPS)
            print(f"| `{preset}` |", " | ".join(f"{b:.0f} / {a:.0f} = {b / a:.2f}" for a, b in counts), "|")
