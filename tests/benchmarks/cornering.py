"""The step of a car that corners, beside the same car's on a straight: `python -m tests.benchmarks.cornering`.

Each is driven for a minute at 1 ms, through its gears to a stop. The one that corners is steered by 0.02 rad.
"""

import sys

from tests.benchmarks.shift_speed import seconds_per_step
from tests.support import fmu_of

if __name__ == "__main__":
    for name in sys.argv[1:] or ("traffic", "kart", "hatchback", "coupe", "4x4", "eight-speed", "truck"):
        builds = [(fmu_of(name, vehicle=True), {}), (fmu_of(name, cornering=True), {"Steer": 0.02})]
        rounds = [
            [seconds_per_step(fmu, {"GearRequest": 2} | held) for fmu, held in builds] for _ in range(15)
        ]
        straight, cornering = map(min, zip(*rounds, strict=True))
        print(
            f"| `{name}` | {straight * 1e9:.0f} ns | {cornering * 1e9:.0f} ns | {cornering / straight:.2f} |"
        )
