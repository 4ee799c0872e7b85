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

from tests.hosts.slip_curve_car import WHEELS
from tests.support import fmu_of

STEPS = (0.001, 1 / 60)
EXCHANGED = {
    "fmu": (("TireTorque", "TireDamping"), ("TireTorqueApplied", "WheelSpeed")),
    "host": (("WheelSpeed",), ("WheelTorque",)),
}


def instructions(path, wheels, folder, steps=STEPS):
    described, unpacked = fmpy.read_model_description(path), Path(fmpy.extract(path, folder / path.stem))
    references = {variable.name: str(variable.valueReference) for variable in described.modelVariables}
    inputs, outputs = (
        [f"{kind}_{wheel}" for kind in kinds for wheel in WHEELS] for kinds in EXCHANGED[wheels]
    )
    lists = {
        "WHEEL_INPUTS": inputs,
        "WHEEL_OUTPUTS": outputs,
        "PEDALS": ["Throttle", "Brake"],
        "GEAR": ["GearRequest"],
    }
    macros = [f"-D{macro}={','.join(map(references.get, names))}" for macro, names in lists.items()]
    command = [
        "gcc",
        "-O2",
        *macros,
        f'-DGUID="{described.guid}"',
        f"-I{Path(fmpy.__file__).parent / 'c-code'}",
    ]
    command += [
        Path(__file__).with_suffix(".c"),
        *unpacked.glob("binaries/*/*.so"),
        "-lm",
        "-o",
        unpacked / "drive",
    ]
    subprocess.run(command, check=True)
    (library,) = unpacked.glob("binaries/*/*.so")
    return [counted(unpacked / "drive", library, step) for step in steps]


def counted(program, library, step):
    """In the calls of one step."""
    command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={program}.out"]
    command += [f"--toggle-collect=fmi2{call}" for call in ("SetReal", "DoStep", "GetReal")]
    environment = os.environ | {"LD_LIBRARY_PATH": str(library.parent)}
    done = subprocess.run(
        [*command, program, str(step)], env=environment, capture_output=True, text=True, check=True
    )
    return int(re.search(r"Collected : (\d+)", done.stderr)[1]) / int(done.stdout)


if __name__ == "__main__":
    print("| Car | At 1 ms | At 60 Hz |\n|---|---|---|")
    with TemporaryDirectory() as scratch:
        for preset in ("coupe", "automatic", "electric"):
            own, hosted = (
                instructions(fmu_of(preset, wheels=wheels), wheels, Path(scratch)) for wheels in EXCHANGED
            )
            cells = (f"{b:.0f} / {a:.0f} = {b / a:.2f}" for a, b in zip(own, hosted, strict=True))
            print(f"| `{preset}` |", " | ".join(cells), "|")
