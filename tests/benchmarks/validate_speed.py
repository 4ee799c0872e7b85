"""Times `halfshaft validate hatchback` beside the same command of release 7de4fee.

    python tests/benchmarks/validate_speed.py [ROUNDS]

It needs the project's git history. Each figure is the best of the rounds, by default 1.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "7de4fee"
LAYERS = ("model", "codegen", "fmu", "validation")


def unpack_release(folder):
    """In its installed shape."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for layer in LAYERS:
        (folder / layer).rename(folder / "halfshaft" / layer)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "halfshaft"], check=True)


def seconds(source, scratch, **settings):
    """Wall and processor time."""
    environment = os.environ | {"PYTHONPATH": str(source), **settings}
    command = [
        sys.executable,
        "-m",
        "halfshaft",
        "validate",
        "hatchback",
        "-o",
        tempfile.mkdtemp(dir=scratch),
    ]
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=scratch, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch, found = Path(name), {}
        unpack_release(release := scratch / "release")
        subprocess.run([sys.executable, "-m", "compileall", "-q", "halfshaft", *LAYERS], cwd=ROOT, check=True)
        for _ in range(int(sys.argv[1]) if sys.argv[1:] else 1):
            cache = tempfile.mkdtemp(dir=scratch)
            found.setdefault(f"release {RELEASE}", []).append(seconds(release, scratch))
            for label in ("empty cache", "run again"):
                found.setdefault(label, []).append(seconds(ROOT, scratch, HALFSHAFT_CACHE=cache))
    best = {label: [min(column) for column in zip(*times, strict=True)] for label, times in found.items()}
    wall, processor = best[f"release {RELEASE}"]
    print(f"{'':<18}{'wall s':>8}{'share':>8}{'CPU s':>8}{'share':>8}")
    for label, (own, used) in best.items():
        print(f"{label:<18}{own:>8.2f}{own / wall:>8.0%}{used:>8.2f}{used / processor:>8.0%}")
