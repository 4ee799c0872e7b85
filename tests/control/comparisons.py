"""Holds linear models and step functions against the FMU. The tests and the benchmark share these."""

import casadi
import numpy as np

#: For each state: the start values, and the stages that lead there, as seconds and inputs.
STATES = {
    "launching": ({"InitialGear": 1}, [(0.35, {"Throttle": 0.35, "GearRequest": 1})]),
    "locked": ({"InitialSpeed": 15}, [(3, {"Throttle": 0.2})]),
    "held": ({"InitialSpeed": 1}, [(3, {"Throttle": 0.02, "Brake": 0.9, "Handbrake": 0.9, "Grade": 0.05, "GearRequest": 1})]),
}  # fmt: skip
#: A launch, at least one shift, and a stop.
DRIVE = [(9, {"Throttle": 0.7, "Brake": 0}), (9, {"Throttle": 0, "Brake": 0.6})]
OUTPUTS = ["Speed", "EngineRpm", "body.acceleration", "EngineTorque"]


def bring(plant, state, gear=3):
    """An automatic is held in `gear` while under way."""
    start, stages = STATES[state]
    if "gearbox.gears[2]" not in plant and "tcu.gear" not in plant:
        gear = 1
    held = {"InitialGear": gear, "GearRequest": gear, "Selector": 3} if state == "locked" else {}
    plant.reset(start | {name: value for name, value in held.items() if name in plant})
    for seconds, inputs in stages:
        plant.step(seconds, inputs)
    while state == "launching" and plant["Speed"] < 0.3:
        plant.step(0.05)


def trace(plant, saved, inputs, outputs, steps, step):
    plant.restore(saved)
    rows = []
    for _ in range(steps):
        plant.step(step, inputs)
        rows.append([plant[name] for name in outputs])
    plant.restore(saved)
    return np.array(rows)


def step_error(plant, name, outputs=OUTPUTS, steps=10, step=0.001, size=1e-4):
    """The worst error in the answer to a step of one input, over that answer's peak; and the linear model."""
    linear, saved = plant.linearize([name], outputs, step=step), plant.save()
    plain, stepped = (trace(plant, saved, {name: plant[name] + du}, outputs, steps, step) for du in (0, size))
    state, predicted = np.zeros(len(linear.states)), []
    for _ in range(steps):
        state = linear.A @ state + linear.B[:, 0] * size
        predicted.append(linear.C @ state + linear.D[:, 0] * size)
    answer = stepped - plain
    rounding = 1e-8  # what stands still must be predicted to stand still
    return (np.abs(predicted - answer).max(axis=0) / (np.abs(answer).max(axis=0) + rounding)).max(), linear


def following_error(plant, function, drive=DRIVE, **held):
    """The worst difference in a speed while each runs by itself; the gears passed; and the speed at the end."""
    plant.reset(held)
    speeds = [i for i, name in enumerate(function.states) if function.units[name] in ("rad/s", "m/s") and name.endswith(".speed")]  # fmt: skip
    state, worst, gears, run = function.x0, 0, set(), function.mapaccum(10)
    for seconds, inputs in drive:
        for _ in range(round(seconds / function.step / 10)):
            state = np.array(run(state, [inputs[name] for name in function.inputs])[0])[:, -1]
            for _ in range(10):
                plant.step(function.step, inputs)
            worst = max(worst, *(abs(state[i] - plant[function.states[i]]) for i in speeds))
            gears.add(plant["Gear"])
    return worst, gears, plant["Speed"]


def jacobian_error(plant, function):
    """Of the step's slopes by the linear model's states and by the inputs, against central differences."""
    x, u = casadi.MX.sym("x", len(function.states)), casadi.MX.sym("u", len(function.inputs))
    slopes = casadi.Function("slopes", [x, u], [casadi.jacobian(function(x, u)[0], casadi.vertcat(x, u))])
    names, saved = function.states + function.inputs, plant.save()
    exact = np.array(slopes(*([plant[name] for name in each] for each in (function.states, function.inputs))))
    physical = [i for i, name in enumerate(function.states) if name in plant.state]
    worst = 0
    for moved in [*plant.linearize().states, *function.inputs]:
        starts, ends, size = [], [], 1e-6 if moved.endswith("twist") else 1e-5
        for sign in (1, -1):
            plant[moved] += sign * size
            starts.append(np.array([plant[name] for name in names]))
            plant.step(function.step)
            ends.append(np.array([plant[function.states[i]] for i in physical]))
            plant.restore(saved)
        predicted, found = (
            (exact @ (starts[0] - starts[1]))[physical] / (2 * size),
            (ends[0] - ends[1]) / (2 * size),
        )
        worst = max(worst, np.abs(predicted - found).max() / max(np.abs(found).max(), 1))
    return worst
