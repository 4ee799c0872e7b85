"""What a changed number costs: python -m tests.benchmarks.build_cache [PRESET]

Each figure is the least CPU time of several runs, child processes included.
"""

import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import halfshaft

MASSES = itertools.count(1201)


def cpu_seconds(action, runs):
    def now():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        start = now()
        action()
        return now() - start

    return min(once() for _ in range(runs))


def compare(what, changed, other_name, other, goal):
    print(
        f"{what}: {changed:.3f} s with a changed number, {other:.3f} s {other_name}: {changed / other:.2f} (goal {goal})"
    )


def main(preset, folder):
    os.environ["HALFSHAFT_CACHE"] = str(folder / "cache")
    # As in an installed package, Python's own bytecode is kept.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    fmu = halfshaft.build(preset, folder / "ready.fmu", vehicle=True)

    def command(*words, **environment):
        line = [sys.executable, "-m", "halfshaft", *map(str, words), "--set", f"body.mass={next(MASSES)}"]
        subprocess.run(line, env=os.environ | environment, check=True, capture_output=True)

    def build(**environment):
        command("build", preset, "--vehicle", "-o", folder / "built.fmu", **environment)

    uncached = cpu_seconds(lambda: build(HALFSHAFT_CACHE_MB="0"), 3)
    compare("halfshaft build", cpu_seconds(build, 3), "uncached", uncached, 0.4)

    changed, ready = (
        cpu_seconds(lambda s=s: halfshaft.simulate(s, overrides={"body.mass": next(MASSES)}), 10)
        for s in (preset, fmu)
    )
    compare("simulate()", changed, "with a ready FMU", ready, 2)

    changed, ready = (
        cpu_seconds(lambda s=s: command("simulate", s, "-o", folder / "run"), 2) for s in (preset, fmu)
    )
    compare("halfshaft simulate", changed, "with a ready FMU", ready, 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else "hatchback", Path(scratch))
