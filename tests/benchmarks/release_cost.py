"""What a step of an earlier release's own presets costs today, over what it cost there. Prints a table of docs/performance.md.

python -m tests.benchmarks.release_cost CHECKOUT [PRESET ...]

It needs gcc and valgrind, and takes about 15 s for each preset. Exits with 1 if a step takes over 5 % longer.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import halfshaft
from tests.benchmarks.host_cost import Drive
from tests.benchmarks.speed.release import built_by

STEP = 0.001
MOST = 1.05
TURNS, REPEATS = 16, 4


def compared(ours, theirs, folder):
    """A table's cells, and the ratio of the times."""
    drives = [Drive(fmu, "fmu", folder) for fmu in (ours, theirs)]
    today, there = (drive.instructions(STEP) for drive in drives)
    now, then = np.min([[drive.nanoseconds(STEP, REPEATS) for drive in drives] for _ in range(TURNS)], axis=0)
    return f"{today:,.0f} | {today / there:.2f} | {now:.0f} | {now / then:.2f}", now / then


def main(checkout, presets):
    sources, slower = checkout / "model" / "description" / "presets", []
    print("| Description | Tires | Instructions | Ratio | Time, ns | Ratio |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for preset in presets or sorted(each.stem for each in sources.glob("*.toml")):
            for vehicle, tires in enumerate(("importer's", "`--vehicle`")):
                source, name = sources / f"{preset}.toml", f"{preset}{vehicle}"
                ours = halfshaft.build(source, Path(scratch, f"{name}-today.fmu"), vehicle=bool(vehicle))
                theirs = built_by(checkout, source, vehicle, Path(scratch, f"{name}-there.fmu"))
                cells, ratio = compared(ours, theirs, Path(scratch))
                print(f"| `{preset}` | {tires} | {cells} |", flush=True)
                slower += [f"{preset} with {tires}"] * int(ratio > MOST)
    return f"Over {MOST} times the release's time: {', '.join(slower)}" if slower else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
