"""Times `halfshaft validate hatchback`, with an empty build cache and with a full one.

    python -m tests.benchmarks.validate_speed [ROUNDS]

Each figure is the best of the rounds, by default 1.
"""

import os
import subprocess
import sys
import tempfile
import time


def seconds(scratch, cache):
    """Wall and processor time."""
    command = [
        sys.executable,
        "-m",
        "halfshaft",
        "validate",
        "hatchback",
        "-o",
        tempfile.mkdtemp(dir=scratch),
    ]
    environment = os.environ | {"HALFSHAFT_CACHE": cache}
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=scratch, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


if __name__ == "__main__":
    found = {"empty cache": [], "run again": []}
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(int(sys.argv[1]) if sys.argv[1:] else 1):
            cache = tempfile.mkdtemp(dir=scratch)
            for times in found.values():
                times.append(seconds(scratch, cache))
    print(f"{'':<14}{'wall s':>8}{'CPU s':>8}")
    for label, times in found.items():
        wall, processor = map(min, zip(*times, strict=True))
        print(f"{label:<14}{wall:>8.2f}{processor:>8.2f}")
