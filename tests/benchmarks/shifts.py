"""The worst upshift, lock-up and kickdown of each box that shifts under load: `python -m tests.benchmarks.shifts`."""

import sys
from itertools import product

import numpy as np

from tests.shifting.cars import car
from tests.shifting.quality import kickdown, pulling_away
from tests.support import Rig

#: The substep, and a factor on the mass.
CONDITIONS = [(0.001, 1), (0.004, 1), (0.00025, 1), (0.001, 2)]
#: From which gear, and at which speed in m/s, the pedal is floored.
KICKDOWNS = {
    "automatic": [(2, 7), (3, 9), (4, 12), (4, 16), (5, 22), (6, 22), (6, 28), (6, 35), (6, 42)],
    "eight-speed": [(2, 6), (3, 9), (4, 11), (4, 14), (6, 18), (8, 24), (8, 28), (8, 31), (8, 40)],
    "simpson": [(2, 12), (3, 14), (3, 18), (3, 26)],
    "lepelletier": [(2, 8), (3, 11), (4, 15), (4, 18), (6, 26), (6, 33), (6, 42)],
    "dual": [(2, 8), (4, 15), (6, 26), (6, 35)],
}


def events_of(name):
    """The upshifts and lock-ups, and the kickdowns."""
    ups, downs = [], []
    for step, heavier in CONDITIONS:
        start = {"body.mass": heavier * Rig(car(name))["body.mass"]}
        for pedal in np.linspace(0.2, 1, 17):
            ups += pulling_away(name, pedal, step, start)
        for (gear, speed), pedal in product(KICKDOWNS[name], (0, 0.2, 0.4, 0.6, 0.9)):
            downs += kickdown(name, gear, speed, pedal, None, step, start)
    return ups, [event for event in downs if event.name[0] > event.name[-1]]


if __name__ == "__main__":
    print("| Car | Upshifts and lock-ups | Lowest dip | Highest surge | Kickdowns | Deepest hole | Longest |")
    for name in sys.argv[1:] or KICKDOWNS:
        ups, downs = events_of(name)
        dip, surge = min(event.dip for event in ups), max(event.surge for event in ups)
        hole, slow = max(0, *(event.hole for event in downs)), max(downs, key=lambda event: event.lasts)
        print(
            f"| {name} | {len(ups)} | {dip * 100:.0f} % | {surge * 100:.0f} % "
            f"| {len(downs)} | {hole:.2f} m/s² | {slow.lasts:.2f} s, {slow.name} |"
        )
