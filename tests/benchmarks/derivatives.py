"""Linear models and step functions against the FMU, and what they cost.

python -m tests.benchmarks.derivatives accuracy [SOURCE ...]    by default on every preset
python -m tests.benchmarks.derivatives speed [SOURCE]
"""

import logging
import os
import sys
import tempfile
import time
from pathlib import Path

import casadi
import numpy as np

import halfshaft
from tests.control import comparisons

STEPS, STEP = 200, 0.01


def accuracy(sources):
    logging.getLogger("halfshaft").setLevel(logging.ERROR)
    for source in sources or halfshaft.presets()["drivetrains"]:
        print(source)
        with halfshaft.start(source) as plant:
            for state in comparisons.STATES:
                comparisons.bring(
                    plant, state, gear=9 if source == "truck" else 2 if source == "offroader" else 3
                )
                errors = {name: comparisons.step_error(plant, name) for name in ("Throttle", "Grade")}
                answers = ", ".join(f"{name} {error:.3%}" for name, (error, _) in errors.items())
                linear = errors["Throttle"][1]
                switches = f"; on a switch in {', '.join(linear.switches)}" * bool(linear.switches)
                held = {name: plant[name] for name in plant.inputs}
                function = halfshaft.step_function(source, STEP, inputs=["Throttle"], overrides=held)
                slopes = comparisons.jacobian_error(plant, function)
                print(
                    f"  {state:<10} {len(linear.states):2} states; {answers}; Jacobian {slopes:.0e}{switches}"
                )
            held = {"GearRequest": 1}
            function = halfshaft.step_function(source, STEP, inputs=["Throttle", "Brake"], overrides=held)
            worst, gears, speed = comparisons.following_error(plant, function, **held)
            print(
                f"  the step function follows within {worst:.0e} rad/s, through {len(gears)} gears to {speed:g} m/s"
            )


def least_time(work, repeats=5):
    """CPU time, the compiler's too."""
    times = []
    for _ in range(repeats):
        start, children = time.process_time(), sum(os.times()[2:4])
        work()
        times.append(time.process_time() - start + sum(os.times()[2:4]) - children)
    return min(times)


def speed(sources):
    source, start = (sources or ["examples/elastic_electric.toml"])[0], {"InitialSpeed": 10}
    step = halfshaft.step_function(source, STEP, inputs=["Throttle"], outputs=["Speed"], overrides=start)
    pedals, given = casadi.MX.sym("pedals", 1, STEPS), np.linspace(0.2, 0.6, STEPS)
    final = step.mapaccum(STEPS, {"base": -1})(step.x0, pedals)[1][-1]
    run, gradient = (
        casadi.Function("f", [pedals], [each]) for each in (final, casadi.gradient(final, pedals))
    )
    once, slopes = least_time(lambda: run(given)), least_time(lambda: gradient(given))
    with halfshaft.start(source, overrides=start) as plant:

        def through_the_fmu(values):
            plant.reset()
            for pedal in values.tolist():
                plant.step(STEP, Throttle=pedal)
            return plant["Speed"]

        found = []
        nudges = 1e-6 * np.eye(STEPS)
        differences = least_time(
            lambda: found.extend(
                (through_the_fmu(given + n) - through_the_fmu(given - n)) / 2e-6 for n in nudges
            ),
            1,
        )
        again = least_time(lambda: plant.linearize(["Throttle"], ["Speed"]), 10)
    error = np.abs(gradient(given).full().ravel() - found).max() / np.abs(found).max()
    os.environ["HALFSHAFT_CACHE_MB"] = "0"
    with tempfile.TemporaryDirectory() as folder:
        build = least_time(lambda: halfshaft.build(source, Path(folder, "timed.fmu"), vehicle=True), 1)
    print(f"a run of {STEPS * STEP:g} s: {once * 1e3:.0f} ms")
    print(f"its gradient by {STEPS} inputs: {slopes * 1e3:.0f} ms, which is {slopes / once:.1f} runs")
    print(f"central differences through the FMU: {differences * 1e3:.0f} ms; they agree within {error:.0e}")
    print(
        f"a second linearisation: {again * 1e3:.1f} ms, which is 1/{build / again:.0f} of a build of {build:.1f} s"
    )


if __name__ == "__main__":
    {"accuracy": accuracy, "speed": speed}[sys.argv[1]](sys.argv[2:])
