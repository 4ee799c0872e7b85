"""Compares Skidpad's four vehicles with its published results: `python -m tests.benchmarks.skidpad FOLDER`."""

import sys
from pathlib import Path

import numpy as np

from tests.support import Rig, fmu_of

# Skidpad's own results: seconds to 100 km/h, and metres to a stop from there on locked wheels.
PUBLISHED = {
    "hatchback-fwd": (9.82, 46.54),
    "sports-rwd": (4.94, 38.67),
    "kart": (10.87, 58.01),
    "crossover-ev": (5.03, 44.49),
}
HUNDRED = 100 / 3.6


def launch_and_stop(fmu):
    launch = Rig(fmu).record(12, ["Speed"], {"Throttle": 1}, every=0.01)
    stop = Rig(fmu, {"InitialSpeed": HUNDRED})
    if "abs.floor" in stop.variables:
        stop.set({"abs.floor": 1})  # the published stop is without ABS
    stop.run(8, {"Brake": 1})
    assert stop["Speed"] == 0
    return launch["time"][np.argmax(launch["Speed"] >= HUNDRED)], stop["Distance"]


if __name__ == "__main__":
    for name, (seconds, metres) in PUBLISHED.items():
        time, distance = launch_and_stop(fmu_of(Path(sys.argv[1], f"{name}.json"), vehicle=True))
        print(f"| `{name}.json` | {time:.2f} | {seconds} | {distance:.2f} | {metres} |")
