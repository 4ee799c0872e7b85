"""Cars whose host keeps the wheels, at each step size. Prints a table of docs/integration.md.

python -m tests.benchmarks.host_wheels
"""

import sys

from tests.hosts.drives import chatter_and_creep, errors, park, skid, take_tour
from tests.hosts.slip_curve_car import SlipCurveCar
from tests.support import example

CARS = ("coupe", "automatic", "electric")
FINE = 0.00025
STEPS = (0.0005, 0.001, 0.002, 0.005, 0.01, 1 / 60)
HEADINGS = ("Speed, %", "Yaw rate, %", "Made, J", "Chatter, N·m", "Creep, mm/s", "Backwards, rad/s")
LIMITS = (0.5, 0.5, 50, 10, 1, 0.5)


def figures(kind, car, step, fine, **options):
    toured, parked = take_tour(kind, car, step, **options), park(kind, car, step, **options)
    chatter, creep = chatter_and_creep(parked)
    backwards = -skid(kind, car, step, **options).wheel_speeds.min()
    return [*(100 * each for each in errors(toured, fine)), toured.made, chatter, 1000 * creep, backwards]


def main():
    print("| Host | Step, ms | Stated inertia |", " | ".join(HEADINGS), "|")
    print("|---" * (3 + len(HEADINGS)) + "|")
    passed = True
    cases = [(step, 1) for step in STEPS] + [
        (step, share) for step in (0.002, 1 / 60) for share in (0.7, 1.3)
    ]
    for name, kind in {"MuJoCo": example("mujoco_car").MujocoCar, "Slip curves": SlipCurveCar}.items():
        fine = {car: take_tour(kind, car, FINE) for car in CARS}
        for step, share in cases:
            rows = [figures(kind, car, step, fine[car], inertia=share) for car in CARS]
            worst = [max(column) for column in zip(*rows, strict=True)]
            passed &= share != 1 or all(each < limit for each, limit in zip(worst, LIMITS, strict=True))
            cells = " | ".join(f"{each:z.2f}" for each in worst)
            print(f"| {name} | {1000 * step:.3g} | {share:.0%} | {cells} |", flush=True)
    return passed


if __name__ == "__main__":
    sys.exit(not main())
