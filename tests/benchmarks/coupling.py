"""How the step and the wiring change the two-FMU car's launch and stop. Prints the figures of docs/integration.md.

python -m tests.benchmarks.coupling
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.hosts.two_fmus import TwoFmus, shake_and_creep
from tests.support import Rig, example, fmu_of

STEPS = (0.001, 0.002, 0.005, 0.01, 0.02)
HUNDRED = 100 / 3.6
LONGEST = 30  # s


def time_to_100(advance, step):
    before = 0.0
    for count in range(round(LONGEST / step)):
        speed = advance()
        if speed >= HUNDRED:
            return step * (count + (HUNDRED - before) / (speed - before))
        before = speed
    raise RuntimeError(f"the car is short of 100 km/h after {LONGEST} s")


def coupled(fmus, step, **wiring):
    """The time, and the largest slip of an undriven wheel, m/s."""
    car, slips = TwoFmus(fmus, step, {"Throttle": 1}, **wiring), []

    def advance():
        speed = car.advance()
        slips.append(abs(car.chassis["RL.radius"] * car.drivetrain["WheelSpeed_RL"] - speed))
        return speed

    return time_to_100(advance, step), max(slips)


def main():
    single = Rig(fmu_of("hatchback", vehicle=True)).set({"Throttle": 1})
    reference = time_to_100(lambda: single.run()["Speed"], single.step)
    print(f"One FMU: {reference:.3f} s\n")
    print("| Wiring |", " | ".join(f"{1000 * step:g} ms" for step in STEPS), "|")
    print("|---" * (1 + len(STEPS)) + "|")
    wirings = {
        "Drivetrain, then chassis": {},
        "Both at once": {"in_turn": False},
        "Chassis driven by `TireTorque`": {"applied": False},
        "No `TireDamping`": {"damping": False},
    }
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        fmus = example("two_fmus").build_both(Path(folder))
        for label, options in wirings.items():
            runs = (coupled(fmus, step, **options) for step in STEPS)
            cells = (f"{100 * (time / reference - 1):+z.1f} %, {slip:.2f} m/s" for time, slip in runs)
            print(f"| {label} |", " | ".join(cells), "|")
        stops = [
            shake_and_creep(fmus, step, in_turn, grade, pedals)
            for step in STEPS
            for in_turn in (True, False)
            for grade in (0.2, 0, -0.2)
            for pedals in ({"Brake": 0.4}, {"Brake": 1}, {"Handbrake": 1})
        ]
        shake, creep = map(max, zip(*stops, strict=True))
        print(
            f"\nAfter the worst of {len(stops)} stops: {shake:.1e} m/s² of shake, {1000 * creep:.1e} mm/s of creep"
        )


if __name__ == "__main__":
    main()
