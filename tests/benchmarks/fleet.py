"""Judges generated cars: `python -m tests.benchmarks.fleet alarms|economy|shifts [CARS]`.

`alarms` drives each at random for ten minutes. `economy` compares its cruise, fuel and sprint with sweeps of the
shift keys, and `shifts` measures its upshifts, also with friction that the controller does not know.
"""

import logging
import sys
from collections import Counter

from tests.driving import measures
from tests.driving.cars import LAYOUTS, generate


def alarms(cars):
    raised, faulty = Counter(), 0
    for car in cars:
        found = measures.alarms_at_random(car, car.seed, 600)
        raised.update((alarm.kind, alarm.forced) for alarm in found)
        faulty += any(not alarm.forced for alarm in found)
        for alarm in (alarm for alarm in found if not alarm.forced):
            print(f"{car}: {alarm}", flush=True)
    print(f"{faulty} of {len(cars)} cars raise an alarm that their inputs do not force")
    for (kind, forced), number in sorted(raised.items()):
        print(f"{number:5} {kind}{', forced' * forced}")
    return not faulty


def economy(cars):
    is_met = True
    for car in cars:
        gears, highest = measures.cruise(car) if car.box != "cvt" else ({0}, 0)
        own = measures.consumption(car) if car.idle else None
        fuel = own[0] / measures.best_consumption(car, own) if own else 1
        sprint = measures.sprint(car) / measures.best_sprint(car) if car.box != "manual" else 1
        meets = min(gears) >= highest and fuel < 1.04 and sprint < 1.02
        print(f"{car}: cruises in {gears} of {highest}, fuel {fuel:.3f}, sprint {sprint:.3f}{' MISSED' * (not meets)}", flush=True)  # fmt: skip
        is_met &= meets
    return is_met


def shifts(cars):
    limits = {1: (0.65, 1.15), 0.8: (0.55, 1.3), 1.2: (0.55, 1.3)}  # by friction factor
    events = {factor: [] for factor in limits}
    for car in (each for each in cars if each.box in measures.UNDER_LOAD):
        for factor, found in events.items():
            found += [
                (car, event) for event in measures.upshifts(car, measures.friction_factors(car, factor))
            ]
    is_met = True
    for factor, (least, most) in limits.items():
        missed = [(car, event) for car, event in events[factor] if event.dip < least or event.surge > most]
        for car, event in missed:
            print(f"{car}: {event.name} keeps {event.dip:.0%} and reaches {event.surge:.0%}")
        dips, surges = zip(*((event.dip, event.surge) for _, event in events[factor]), strict=True)
        print(
            f"friction {factor}: {len(missed)} of {len(dips)} upshifts miss; {min(dips):.0%} to {max(surges):.0%}"
        )
        is_met &= not missed
    return is_met


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    judge, usual = {"alarms": (alarms, 500), "economy": (economy, 42), "shifts": (shifts, 63)}[sys.argv[1]]
    # A layout's cars follow each other, so it is derived once.
    seeds = sorted(range(int(sys.argv[2]) if sys.argv[2:] else usual), key=lambda seed: seed % len(LAYOUTS))
    sys.exit(not judge([generate(seed) for seed in seeds]))
