"""The worst upshift, lock-up and kickdown of each box that shifts under load: `python -m tests.benchmarks.shifts`."""

import sys

import numpy as np

from tests.shifting.quality import kickdown, pulling_away

CONDITIONS = {"1 ms": (0.001, 1), "4 ms": (0.004, 1), "0.25 ms": (0.00025, 1), "twice the mass": (0.001, 2)}
#: From which gear, and at which speed in m/s, the pedal is floored.
KICKDOWNS = {
    "automatic": [(2, 7), (3, 9), (4, 12), (4, 16), (5, 22), (6, 22), (6, 28), (6, 35), (6, 42)],
    "eight-speed": [(2, 6), (3, 9), (4, 11), (4, 14), (6, 18), (8, 24), (8, 28), (8, 31), (8, 40)],
    "simpson": [(2, 12), (3, 14), (3, 18), (3, 26)],
    "lepelletier": [(2, 8), (3, 11), (4, 15), (4, 18), (6, 26), (6, 33), (6, 42)],
    "dual": [(2, 8), (4, 15), (6, 26), (6, 35)],
}

if __name__ == "__main__":
    print(
        "| Gearbox | Condition | Judged | Least pull | Most pull | Kickdowns | Deepest hole, m/s² | Longest, s |"
    )
    for name in sys.argv[1:] or KICKDOWNS:
        for condition, (step, heavier) in CONDITIONS.items():
            start = {"body.mass": heavier * (1580 if name == "automatic" else 1700)}
            pedals = np.linspace(0.2, 1, 17).round(2)
            ups = [(pedal, event) for pedal in pedals for event in pulling_away(name, pedal, step, start)]
            downs = [
                event
                for gear, speed in KICKDOWNS[name]
                for pedal in (0, 0.2, 0.4)
                for event in kickdown(name, gear, speed, pedal, None, step, start)
                if event.name[0] > event.name[-1]
            ]
            low, dip = min(ups, key=lambda found: found[1].dip)
            high, surge = max(ups, key=lambda found: found[1].surge)
            hole, slow = max(downs, key=lambda e: e.hole), max(downs, key=lambda e: e.lasts)
            print(
                f"| {name} | {condition} | {len(ups)} | {dip.dip:.0%} in {dip.name} at {low} "
                f"| {surge.surge:.0%} in {surge.name} at {high} | {len(downs)} "
                f"| {max(hole.hole, 0):.2f} in {hole.name} | {slow.lasts:.2f} in {slow.name} |"
            )
