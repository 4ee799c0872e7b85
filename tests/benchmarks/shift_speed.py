"""The step of each car that shifts under load, beside the hatchback's: `python -m tests.benchmarks.shift_speed`.

Each is built with its vehicle and driven for a minute at 1 ms, through its gears, a kickdown and a stop.
"""

import sys
import time

from tests.support import Rig, fmu_of

#: Seconds, throttle and brake.
DRIVE = [(15, 1, 0), (15, 0.3, 0), (5, 1, 0), (10, 0, 0), (15, 0, 0.3)]


def seconds_per_step(fmu, held=None):
    rig, began = Rig(fmu, held), time.thread_time()
    for duration, throttle, brake in DRIVE:
        rig.run(duration, {"Throttle": throttle, "Brake": brake})
    return (time.thread_time() - began) * rig.step / rig.time


if __name__ == "__main__":
    fmus = {
        name: fmu_of(name, vehicle=True) for name in sys.argv[1:] or ("hatchback", "automatic", "eight-speed")
    }
    rounds = [{name: seconds_per_step(fmu) for name, fmu in fmus.items()} for _ in range(20)]
    best = {name: min(each[name] for each in rounds) for name in fmus}
    for name, seconds in best.items():
        print(f"| {name} | {seconds * 1e9:.0f} ns | {seconds / next(iter(best.values())):.2f} |")
