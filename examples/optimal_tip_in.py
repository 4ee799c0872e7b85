"""Finds with IPOPT the pedal that gives a quick tip-in with no shuffle, and replays it in the FMU.

    python examples/optimal_tip_in.py [PLOT.png]

The optimiser sees the whole model, tires and backlash included, through the step function's exact gradient.
"""

import sys
from pathlib import Path

import casadi
import numpy as np
from matplotlib.figure import Figure

import halfshaft

CAR = Path(__file__).with_name("elastic_electric.toml")
STEP, FREE, STEPS = 0.01, 15, 30  # s; the pedal is free for 15 steps of 30, and then stays at PEDAL
SPEED, PEDAL = 12, 0.5  # m/s and share: from coasting, the driver steps to this
SMOOTHNESS = 20  # what a change of pedal costs, against an error in acceleration
SETTLING = 20  # how much more such an error costs above the target, or once the pedal has come to rest


def optimised(start, target):
    """The pedal, and the acceleration that the step function predicts for it."""
    step = halfshaft.step_function(CAR, STEP, inputs=["Throttle"], outputs=["body.acceleration"])
    free = casadi.MX.sym("pedal", 1, FREE)
    pedal = casadi.horzcat(free, PEDAL * np.ones((1, STEPS - FREE)))
    _, acceleration = step.mapaccum(STEPS)([start[name] for name in step.states], pedal)
    error, is_late = acceleration - target, 1.0 * (np.arange(STEPS)[None] >= FREE)
    cost = casadi.sumsqr(error) + SETTLING * (
        casadi.sumsqr(casadi.fmax(error, 0)) + casadi.sumsqr(error * is_late)
    )
    cost += SMOOTHNESS * casadi.sumsqr(casadi.diff(casadi.horzcat(0, pedal)))
    settings = {
        "hessian_approximation": "limited-memory",
        "limited_memory_max_history": FREE,
        "tol": 0.01,
        "max_iter": 60,
    }
    quiet = {"print_level": 0, "sb": "yes"}
    solver = casadi.nlpsol(
        "tip_in", "ipopt", {"x": free, "f": cost}, {"ipopt": settings | quiet, "print_time": False}
    )
    best = solver(x0=np.linspace(0.2, PEDAL, FREE), lbx=0, ubx=1)["x"]
    print(f"IPOPT: {solver.stats()['return_status']} after {solver.stats()['iter_count']} iterations")
    return [each.full().ravel() for each in casadi.Function("run", [free], [pedal, acceleration])(best)]


def replayed(plant, saved, pedals):
    plant.restore(saved)
    accelerations = []
    for pedal in pedals:
        plant.step(STEP, Throttle=pedal)
        accelerations.append(plant["body.acceleration"])
    return np.array(accelerations)


def main(plot="optimal_tip_in.png"):
    with halfshaft.start(CAR, overrides={"InitialSpeed": SPEED}) as plant:
        plant.step(1.5)  # regeneration holds the lash on its coasting flank
        coasting = plant.save()
        plain = replayed(plant, coasting, [PEDAL] * 150)
        plant.restore(coasting)
        pedal, predicted = optimised(plant, target=plain[-1])
        shaped = replayed(plant, coasting, [*pedal, *[PEDAL] * STEPS])
    difference = np.abs(shaped[:STEPS] - predicted).max()
    print(f"Peak acceleration: {plain.max():.2f} m/s² for a step, and {shaped.max():.2f} optimised")
    print(f"The FMU differs from the optimiser's prediction by {difference:.0e} m/s²")

    figure = Figure(figsize=(8, 5), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    time = STEP * np.arange(2 * STEPS + 1)
    above.plot(time[1:], plain[: 2 * STEPS], label="A step, in the FMU")
    above.plot(time[1:], shaped, label="Optimised, in the FMU")
    above.plot(time[1 : STEPS + 1], predicted, "k.", label="The optimiser's prediction")
    for pedals in ([PEDAL] * 2 * STEPS, [*pedal, *[PEDAL] * STEPS]):
        below.stairs(pedals, time, baseline=None, linewidth=1.5)
    above.set(title="A tip-in from coasting, through the lash", ylabel="Acceleration, m/s²")
    below.set(xlabel="Time, s", ylabel="Pedal", ylim=(-0.05, 1.05))
    above.legend()
    for each in (above, below):
        each.grid(color="0.9")
    figure.savefig(plot, dpi=90)
    return plain, shaped, difference


if __name__ == "__main__":
    main(*sys.argv[1:])
