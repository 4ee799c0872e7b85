"""What a table's size costs a step and a build: `python -m tests.benchmarks.tables`.

The hatchback with its vehicle takes the drive of `shift_speed`, with the same engine sampled ever more finely.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

import halfshaft
from tests.benchmarks.shift_speed import DRIVE

#: Points of the torque curve, and of each side of the fuel map.
SIZES = [(6, 2), (30, 14), (1000, 49)]
WILLANS = ("indicatedEfficiency", "idleFuelRate", "fullLoadPenalty")


def sampled(points, side):
    car = halfshaft.load("hatchback")
    engine = car.parts["engine"].values
    rpms, torques = np.transpose(engine["torqueCurve"])
    fine = np.linspace(rpms[0], rpms[-1], points)
    engine["torqueCurve"] = np.column_stack([fine, np.interp(fine, rpms, torques)]).tolist()
    speeds, loads = np.linspace(800, 6500, side).tolist(), np.linspace(0, 200, side).tolist()
    engine["fuelMap"] = [
        [0, *loads],
        *([rpm, *(7e-9 * rpm * (load + 30) for load in loads)] for rpm in speeds),
    ]
    for key in WILLANS:
        engine.pop(key, None)
    return car


def seconds_per_step(plant):
    plant.reset()
    began = time.thread_time()
    for duration, throttle, brake in DRIVE:
        plant.step(duration, Throttle=throttle, Brake=brake)
    return (time.thread_time() - began) * 0.001 / plant.time


def main(folder):
    os.environ["HALFSHAFT_CACHE_MB"] = "0"
    plants, builds = [], []
    for points, side in SIZES:
        began = time.perf_counter()
        path = halfshaft.build(sampled(points, side), folder / f"{side}.fmu", vehicle=True)
        builds.append(time.perf_counter() - began)
        plants.append(halfshaft.start(path))
    steps = np.min([[seconds_per_step(plant) for plant in plants] for _ in range(20)], axis=0)
    print("| Torque curve | Fuel map | Step, ns | Over the first | Build, s |\n|---|---|---|---|---|")
    for (points, side), step, build in zip(SIZES, steps, builds, strict=True):
        print(
            f"| {points:,} points | {side} × {side} | {step * 1e9:.0f} | {step / steps[0]:.2f} | {build:.1f} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
