"""What a step of an earlier release's own presets costs today, over what it cost there. Prints a table of docs/performance.md.

python -m tests.benchmarks.release_cost CHECKOUT [PRESET ...]

It counts instructions, and needs gcc and valgrind.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import halfshaft
from tests.benchmarks.host_cost import instructions
from tests.benchmarks.speed.release import built_by

PRESETS = ("4x4", "coupe", "automatic", "electric")

if __name__ == "__main__":
    checkout = Path(sys.argv[1]).resolve()
    print("| Description | Today | There | Ratio |\n|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for preset in sys.argv[2:] or PRESETS:
            source = checkout / "model" / "description" / "presets" / f"{preset}.toml"
            ours = halfshaft.build(source, Path(scratch, f"{preset}-today.fmu"))
            theirs = built_by(checkout, source, False, Path(scratch, f"{preset}-there.fmu"))
            (today,), (there,) = (instructions(fmu, "fmu", Path(scratch), [0.001]) for fmu in (ours, theirs))
            print(f"| `{preset}` | {today:,.0f} | {there:,.0f} | {today / there:.2f} |", flush=True)
