"""How the step and the wiring change the two-FMU car's launch. Prints the table of docs/integration.md.

python -m tests.benchmarks.coupling
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import Rig, fmu_of

STEPS = (0.001, 0.005, 0.01, 0.02)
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


def coupled(fmus, wires, step, in_turn=True, damping=True, applied=True):
    """The time, and the largest slip of an undriven wheel, m/s. Both FMUs keep their substep of 1 ms."""
    rigs = {name: Rig(path) for name, path in fmus.items()}
    rigs["drivetrain"].set({"Throttle": 1})

    slips, radius = [], rigs["chassis"]["RL.radius"]

    def send(sender):
        for source, name, destination in wires:
            if source != sender or (name.startswith("TireDamping") and not damping):
                continue
            offered = name.startswith("TireTorqueApplied") and not applied
            rigs[destination].set({name: rigs[source][name.replace("Applied", "") if offered else name]})

    def advance():
        for name, rig in rigs.items():
            rig.run(step)
            if in_turn:
                send(name)
        for name in () if in_turn else rigs:
            send(name)
        slips.append(abs(radius * rigs["drivetrain"]["WheelSpeed_RL"] - rigs["chassis"]["Speed"]))
        return rigs["chassis"]["Speed"]

    return time_to_100(advance, step), max(slips)


def main():
    sys.path.insert(0, str(Path(__file__).parents[2] / "examples/cosimulation"))
    import two_fmus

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
        fmus = two_fmus.build_both(Path(folder))
        for label, options in wirings.items():
            runs = (coupled(fmus, two_fmus.WIRES, step, **options) for step in STEPS)
            cells = (f"{100 * (time / reference - 1):+z.1f} %, {slip:.2f} m/s" for time, slip in runs)
            print(f"| {label} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
