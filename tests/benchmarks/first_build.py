"""Times uncached builds against an earlier checkout's: python -m tests.benchmarks.first_build [FOLDER]

Without a folder, the first release is taken from git. Both sides build its own descriptions, each in a new
process, and take turns. Each figure is the least of the turns. CPU time includes the compiler's.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.build_cache import cpu_seconds
from tests.benchmarks.speed.release import installed
from tests.support.builds import ROOT

FIRST_RELEASE = "6490ec2"
MOST = 0.7


def checked_out(revision, folder):
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def timed(place, arguments, scratch):
    """The CPU time and the clock time of `halfshaft build`, with an empty cache."""
    environment = os.environ | {"PYTHONPATH": str(place), "HALFSHAFT_CACHE": tempfile.mkdtemp(dir=scratch)}
    # As in an installed package, Python's own bytecode is kept.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    command = [sys.executable, "-m", "halfshaft", "build", *arguments, "-o", scratch / "built.fmu"]
    used, began = cpu_seconds(), time.perf_counter()
    subprocess.run(command, cwd=place, env=environment, check=True, capture_output=True)
    return cpu_seconds() - used, time.perf_counter() - began


def least(builds, scratch, turns):
    """For each place and its arguments."""
    return np.min([[timed(*build, scratch) for build in builds] for _ in range(turns)], axis=0)


def main(release, scratch, turns=5):
    places = [installed(ROOT, scratch / "ours"), installed(release, scratch / "theirs")]
    print("| With `--vehicle` | CPU, s | The release's | Ratio | Clock, s | The release's | Ratio |")
    print("|---" * 7 + "|")
    worst = 0
    for name in ("hatchback", "eight-speed"):
        arguments = [release / "model/description/presets" / f"{name}.toml", "--vehicle"]
        pairs = least([(place, arguments) for place in places], scratch, turns).T
        print(f"| `{name}` |", *(f"{new:.2f} | {old:.2f} | {new / old:.2f} |" for new, old in pairs))
        worst = max(worst, pairs[1][0] / pairs[1][1])
    return worst <= MOST


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        given = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
        sys.exit(not main(given or checked_out(FIRST_RELEASE, Path(folder, "release")), Path(folder)))
