"""The memory of `validate --input` on long drives, under a 2 GB cap. Linux only.

python -m tests.benchmarks.long_validation [PRESET]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CAP = 2 * 10**9  # bytes of address space
MINUTES = (2, 20, 120)


def town(seconds):
    """Pedals at 10 Hz. Each minute has a start, a cruise and a stop, and the throttle differs among seven."""
    times = np.arange(10 * seconds + 1) / 10
    pressed = np.interp(times % 60, [1, 2, 20, 22, 38, 39], [0, 1, 1, 0.4, 0.4, 0])
    brake = np.interp(times % 60, [0, 1, 42, 43], [0.3, 0, 0, 0.3])
    return {"time": times, "Throttle": pressed * (0.9 - times // 60 % 7 / 10), "Brake": brake}


def measured(preset, minutes, folder):
    """The peak of the largest process in MB, and the CPU time and the clock time of all."""
    columns = town(60 * minutes)
    table = np.column_stack(list(columns.values()))
    np.savetxt(folder / "town.csv", table, "%.10g", ",", header=",".join(columns), comments="")
    command = [
        sys.executable,
        "-m",
        "halfshaft",
        "validate",
        preset,
        "--input",
        "town.csv",
        "-o",
        f"{minutes}",
    ]
    began = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    ) as process:
        said = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    assert (folder / f"{minutes}" / "index.html").exists(), said
    return usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, time.perf_counter() - began


def main(preset, folder):
    print("| Minutes | Memory, MB | Over the first | CPU, s | Clock, s |\n" + "|---" * 5 + "|")
    peaks = []
    for minutes in MINUTES:
        peak, used, took = measured(preset, minutes, folder)
        peaks.append(peak)
        print(f"| {minutes} | {peak:.0f} | {peak / peaks[0]:.2f} | {used:.0f} | {took:.0f} |", flush=True)
    return peaks[1] <= 2 * peaks[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(sys.argv[1] if sys.argv[1:] else "eight-speed", Path(scratch)))
