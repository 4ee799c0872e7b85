"""Cars whose host keeps the wheels, at each step size. Prints a table of docs/integration.md.

python -m tests.benchmarks.host_wheels
"""

import sys
from types import SimpleNamespace

import numpy as np

import halfshaft
from tests.hosts.drives import chatter_and_creep, errors, park, skid, take_tour, tour
from tests.hosts.slip_curve_car import SlipCurveCar
from tests.support import example

CARS = ("coupe", "automatic", "electric")
FINE = 0.00025
STEPS = (0.0005, 0.001, 0.002, 0.005, 0.01, 1 / 60)
HEADINGS = ("Speed, %", "Yaw rate, %", "Made, J", "Chatter, N·m", "Creep, mm/s", "Backwards, rad/s")
LIMITS = (0.5, 0.5, 50, 10, 1, 0.5)
ROLLING = 9  # s of the tour; after that, played torques would not hold the car at rest


def host_alone(kind, car, step, fine):
    """The host's own errors at this step: it is played the fine run's torques, with no FMU."""
    host, times = kind(halfshaft.load(car), step), step * np.arange(int(ROLLING / step) + 1)
    impulses = [np.interp(times, fine.time, each, left=0) for each in FINE * fine.torques.cumsum(axis=0).T]
    rows = []
    for time, torques in zip(times, np.diff(impulses).T / step, strict=False):
        host.step(torques.tolist(), tour(time + step / 2)[1])
        rows.append([host.speed, host.yaw_rate])
    speed, yaw_rate = np.transpose(rows)
    return [
        100 * each for each in errors(SimpleNamespace(time=times[1:], speed=speed, yaw_rate=yaw_rate), fine)
    ]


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
            alone = host_alone(kind, CARS[0], step, fine[CARS[0]])
            cells = [
                f"{rows[0][n]:.2f} ({alone[n]:.2f}), {max(row[n] for row in rows[1:]):.2f}" for n in (0, 1)
            ] + [f"{each:z.2f}" for each in worst[2:]]
            print(f"| {name} | {1000 * step:.3g} | {share:.0%} |", " | ".join(cells), "|", flush=True)
    return passed


if __name__ == "__main__":
    sys.exit(not main())
