"""What a changed number costs: python -m tests.benchmarks.build_cache [PRESET]

Each figure is the least CPU time of several runs, child processes included. The two sides take turns.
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
from tests.benchmarks.python_speed import best

MASSES = itertools.count(1201)


def cpu_seconds():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(what, changed, other_name, other, goal, turns):
    changed, other = best(changed, other, turns=turns, clock=cpu_seconds)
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

    def called(source):
        return lambda: halfshaft.simulate(source, overrides={"body.mass": next(MASSES)})

    def commanded(source):
        return lambda: command("simulate", source, "-o", folder / "run")

    compare("halfshaft build", build, "uncached", lambda: build(HALFSHAFT_CACHE_MB="0"), 0.4, turns=8)
    compare("simulate()", called(preset), "with a ready FMU", called(fmu), 2, turns=40)
    compare("halfshaft simulate", commanded(preset), "with a ready FMU", commanded(fmu), 2, turns=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else "hatchback", Path(scratch))
