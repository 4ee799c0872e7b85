"""Drives every preset at random, with its vehicle and without, and prints a table. It needs Linux and gcc.

    python -m tests.benchmarks.endurance [PRESET ...] [--substeps N] [--seed N]

Exits with 1 on an output that is not finite, a solver miss, or growth in memory.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import halfshaft
from halfshaft.model.description.presets import preset_names
from tests.fmu.programs import linked_driver
from tests.fmu.unpacked import Unpacked

COLUMNS = ("substeps", "misses", "mostRounds", "heapGrowthBytes", "peakGrowthKib")


def drive(preset, vehicle, substeps, seed):
    """The row's cells, and whether the run passed."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        fmu = Unpacked(halfshaft.build(preset, folder / "car.fmu", vehicle=vehicle), folder / "car")
        program = linked_driver("endurance", fmu.folder, folder / "endurance")
        command = [program, "drive", str(substeps), str(seed)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return [done.stdout.strip() or f"exit status {done.returncode}"], False
    result = json.loads(done.stdout)
    print(done.stderr, end="", file=sys.stderr)
    return [result[name] for name in COLUMNS], not any(result[name] for name in ("misses", *COLUMNS[-2:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("presets", nargs="*", default=preset_names())
    parser.add_argument("--substeps", type=int, default=10_000_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("preset", "tires", *COLUMNS, sep="\t")
    all_passed = True
    for preset in options.presets:
        for vehicle in (True, False):
            cells, passed = drive(preset, vehicle, options.substeps, options.seed)
            print(preset, "inside" if vehicle else "outside", *cells, sep="\t", flush=True)
            all_passed &= passed
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
