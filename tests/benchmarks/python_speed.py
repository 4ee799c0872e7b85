"""Times `simulate` and `start` against the bare FMU and against FMPy. Exits with 1 if a ratio is over its limit.

    python -m tests.benchmarks.python_speed [PRESET]

The bare FMU takes the same drive in one fmi2DoStep for each stretch of constant pedals, and reads nothing.
Times are CPU seconds of all threads, each the best of several turns, so a ratio is one per core.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from loky import cpu_count

import halfshaft
from halfshaft.validation.running.instances.instance import opened
from tests.support import Rig

SECONDS, STRETCH, STEP = 600, 5, 0.001
PEDALS = [(0.5, 0), (0.8, 0), (0.3, 0), (0.15, 0), (0, 0), (0, 0.2)] * (SECONDS // STRETCH // 6)
INPUTS = {
    "time": np.repeat(np.arange(len(PEDALS) + 1) * STRETCH, 2)[1:-1],
    "Throttle": np.repeat([throttle for throttle, _ in PEDALS], 2),
    "Brake": np.repeat([brake for _, brake in PEDALS], 2),
}
THREE = ["Speed", "EngineRpm", "Gear"]
FOUR = ["Speed", "EngineRpm", "WheelSpeed_FL", "Distance"]
MEMBERS, PERIOD = 256, 0.01

# The growth of the peak of memory in a new process, over that after a run of a second.
MEMORY = """
import sys, halfshaft
from tests.benchmarks.python_speed import INPUTS
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
halfshaft.simulate(sys.argv[1], input=INPUTS, duration=1)
base = peak()
results = halfshaft.simulate(sys.argv[1], input=INPUTS, step=0.001).results
print((peak() - base) / sum(column.nbytes for column in results.values()))
"""


def best(*actions, turns=5, clock=time.process_time):
    """Each one's least time. They take turns, so that all meet the same machine."""
    times = np.empty((turns, len(actions)))
    for turn, (index, action) in itertools.product(range(turns), enumerate(actions)):
        started = clock()
        action()
        times[turn, index] = clock() - started
    return times.min(axis=0)


def bare_drive(fmu):
    fmu.restart()
    fmu.start()
    for fmu["Throttle"], fmu["Brake"] in PEDALS:
        fmu.step(STRETCH)


def fmpy_loop(path, steps, step, names):
    """As one writes it by hand, with the references looked up beforehand."""
    rig = Rig(path)
    fmu, rows = rig.fmu, []
    inputs, outputs = (
        [rig.variables[n].valueReference for n in each] for each in (["Throttle", "Brake"], names)
    )
    per_stretch = round(STRETCH / step)
    for index in range(steps):
        fmu.setReal(inputs, PEDALS[index // per_stretch])
        fmu.doStep(index * step, step)
        rows.append(fmu.getReal(outputs))
    return rows


def plant_loop(plant, steps, step):
    plant.reset()
    rows, per_stretch = [], round(STRETCH / step)
    for index in range(steps):
        throttle, brake = PEDALS[index // per_stretch]
        plant.step(step, Throttle=throttle, Brake=brake)
        rows.append([plant[name] for name in FOUR])
    return rows


def recording(path):
    def simulated(record):
        return halfshaft.simulate(path, input=INPUTS, step=STEP, record=record)

    with opened(path) as fmu:
        bare, three, whole = best(lambda: bare_drive(fmu), lambda: simulated(THREE), lambda: simulated(None))
    print(f"the bare FMU takes {bare / SECONDS * STEP * 1e9:.0f} ns for a substep")
    yield "Ten minutes at 1 ms, three outputs: the bare FMU", three / bare, 1.5
    yield "The same, every input and output", whole / bare, 5
    grown = subprocess.run([sys.executable, "-c", MEMORY, path], capture_output=True, text=True, check=True)
    yield "Its memory: the results' size", float(grown.stdout), 1.5
    results, rows = simulated(FOUR).results, np.array(fmpy_loop(path, 60_000, STEP, FOUR))
    differing = np.column_stack([results[name] for name in FOUR])[1 : len(rows) + 1] != rows
    yield "Values in its first minute that differ from an FMPy loop's", differing.sum(), 0


def stepping(path):
    pedals, steps = np.linspace(0.1, 1, MEMBERS), 300

    def batch(plants):
        plants.reset()
        for _ in range(steps):
            plants.step(PERIOD, Throttle=pedals)
            plants["Speed"]

    def bare(fmu):
        for pedal in pedals:
            fmu.restart({"Throttle": pedal})
            fmu.start()
            fmu.step(steps * PERIOD)

    with opened(path) as fmu, halfshaft.start(path, count=MEMBERS) as plants:
        alone, together = best(lambda: bare(fmu), lambda: batch(plants))
        yield "A batch of 256 at 10 ms: the bare FMU", together / alone, 1.5
        alone, together = best(lambda: bare(fmu), lambda: batch(plants), clock=time.perf_counter)
        yield (
            f"The same by the wall clock, times its {cpu_count()} cores",
            cpu_count() * together / alone,
            1.5,
        )
    with halfshaft.start(path) as plant:
        ours, theirs = best(
            lambda: plant_loop(plant, 20_000, STEP), lambda: fmpy_loop(path, 20_000, STEP, FOUR)
        )
    yield "One plant at 1 ms, two inputs and four outputs: an FMPy loop", ours / theirs, 1


def main(preset="hatchback"):
    with tempfile.TemporaryDirectory() as folder:
        path = halfshaft.build(preset, Path(folder, "car.fmu"), vehicle=True)
        rows = [*recording(path), *stepping(path)]
    print("\n| Comparison | Ratio | At most |\n|---|---|---|")
    for label, value, most in rows:
        print(f"| {label} | {value:.3g} | {most} |")
    return any(value > most for _, value, most in rows)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
