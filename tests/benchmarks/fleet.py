"""Drives generated cars at random, and counts their alarms: `python -m tests.benchmarks.fleet [CARS [SECONDS]]`."""

import logging
import sys
from collections import Counter

from tests.driving.cars import LAYOUTS, generate
from tests.driving.measures import alarms_at_random

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    count, duration = (*map(int, sys.argv[1:]), *(500, 600)[len(sys.argv) - 1 :])
    raised, faulty = Counter(), 0
    for seed in sorted(range(count), key=lambda seed: seed % len(LAYOUTS)):  # a layout is derived once
        car = generate(seed)
        alarms = alarms_at_random(car, seed, duration)
        raised.update((alarm.kind, alarm.forced) for alarm in alarms)
        faulty += any(not alarm.forced for alarm in alarms)
        for alarm in (alarm for alarm in alarms if not alarm.forced):
            print(f"{car}: {alarm}", flush=True)
    print(f"{faulty} of {count} cars raise an alarm that their inputs do not force")
    for (kind, forced), number in sorted(raised.items()):
        print(f"{number:5} {kind}{', forced' * forced}")
