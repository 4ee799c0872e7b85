"""What a generated car is judged by. Expected values come from its own figures, and from sweeps of the shift keys."""

from itertools import product

import numpy as np

import halfshaft
from tests.driving.cars import RPM
from tests.shifting.cars import drive, table_of
from tests.shifting.quality import PULLING, shifts
from tests.support.builds import build_folder

STEP = 0.004  # s
UNDER_LOAD = ("automatic", "sets", "dual")
CRUISE = 100 / 3.6
#: A gear holds a speed if it has this much more than the road takes, and the engine is this far above idle.
RESERVE, SMOOTH = 1.25, 0.12


def random_inputs(car, seed, duration):
    """A restless driver on a road whose grip and grade change."""
    random = np.random.default_rng(seed)

    def jumps(shortest, longest, draw):
        times = np.cumsum(np.exp(random.uniform(np.log(shortest), np.log(longest), int(duration / shortest))))
        return {0: draw(), **{round(float(time), 2): draw() for time in times[times < duration]}}

    def pedal():
        return random.choice(
            [0, 1, random.uniform(0, 1), random.uniform(0, 0.3), -random.uniform(0, 0.3), -1],
            p=[0.15, 0.15, 0.35, 0.15, 0.17, 0.03],
        )

    pedals, grips = jumps(0.3, 25, pedal), jumps(15, 90, lambda: random.choice([1, 1, 1, 0.6, 0.3, 0.15]))
    steepest = 0.06 if car.mass > 5000 else 0.12
    inputs = {
        "Throttle": {time: max(value, 0) for time, value in pedals.items()},
        "Brake": {time: max(-value, 0) for time, value in pedals.items()},
        "Grade": jumps(10, 60, lambda: random.choice([0, random.uniform(-steepest, steepest)])),
        **{f"Grip_{wheel}": grips for wheel in ("FL", "FR", "RL", "RR")},
    }
    levers = jumps(2, 40, lambda: random.choice([0, 1, 3, -1], p=[0.8, 0.08, 0.08, 0.04]))
    inputs["Selector"] = {time: max(lever, 0) for time, lever in levers.items()}
    inputs["GearRequest"] = {
        time: random.integers(1, car.gears + 1) if lever == 3 else min(lever, 0)
        for time, lever in levers.items()
    }
    return inputs


def run_at_random(car, seed, duration, record=(), step=0.02):
    inputs = table_of(random_inputs(car, seed, duration), duration)
    if car.box == "manual":
        return halfshaft.simulate(
            car.description, cycle=random_cycle(car, seed, duration), record=record, step=step
        )
    return halfshaft.simulate(
        car.description, input=inputs, record=record, step=step, overrides={"MaxSubstep": 0.002}
    )


def alarms_at_random(car, seed, duration):
    return run_at_random(car, seed, duration).alarms


def random_cycle(car, seed, duration):
    """For a manual, whose driver works the lever and the pedals: speeds and grades to follow."""
    random, path = np.random.default_rng(seed), build_folder() / f"cycle{seed}.csv"
    top, steepest, brisk = (24, 5, 0.8) if car.mass > 5000 else (42, 10, 2.5)
    rows = [(0, 0, 0)]
    while rows[-1][0] < duration:
        time, speed, _ = rows[-1]
        goal = random.choice([0, speed, random.uniform(2, top)], p=[0.15, 0.25, 0.6])
        lasts = max(abs(goal - speed) / random.uniform(0.2, brisk), random.uniform(2, 20))
        rows.append((time + lasts, goal, random.choice([0, random.uniform(-steepest, steepest)])))
    np.savetxt(path, rows, "%.3f", ",", header="time (s),speed (m/s),grade (%)", comments="")
    return path


def cruise(car):
    """The gear after two minutes at 100 km/h, and the highest that can hold that by the car's own figures."""
    path = build_folder() / "cruise.csv"
    path.write_text("time (s),speed (km/h)\n0,0\n60,100\n240,100\n")
    run = halfshaft.simulate(car.description, cycle=path, record=["Gear", "Speed"]).results
    force, ratios = car.road_load[0] + car.road_load[1] * CRUISE**2, ratios_of(car)
    speeds = ratios * CRUISE / car.radius
    pulls = np.interp(speeds, *car.curve.T) * ratios / car.radius
    least = car.idle + SMOOTH * (car.redline - car.idle)
    holding = np.flatnonzero((pulls > RESERVE * force) & (speeds > least) & (speeds < car.redline))
    return set(run["Gear"][run["time"] > 200].astype(int).tolist()), int(holding.max(initial=-1)) + 1


def ratios_of(car):
    if car.box != "sets":
        return np.array(car.ratios)
    run = halfshaft.simulate(car.description, input={"time": [0, 0.01], "Throttle": [0, 0]}, record=["gearbox.ratios*"]).results  # fmt: skip
    ratios = np.array([run[f"gearbox.ratios[{gear}]"][-1] for gear in range(1, car.gears + 1)])
    return ratios * car.ratios[0] / ratios[0]


def consumption(car, keys=None):
    """Fuel on the WLTC, kg, the time outside its band, and that for which the engine lugs."""
    run = halfshaft.simulate(
        car.description, cycle="wltc", overrides=keys, record=["EngineRpm", "EngineTorque", "Gear"]
    )
    results, lowest = run.results, car.idle + min(280 * RPM, 0.14 * (car.redline - car.idle))
    lugs = (
        (results["EngineRpm"] * RPM < lowest)
        & (results["EngineTorque"] > 0.05 * car.curve[:, 1].max())
        & (results["Gear"] > 1)
    )
    return run.metrics["fuelMass"], run.metrics["timeOutsideBand"], np.diff(results["time"]) @ lugs[1:]


def best_consumption(car, own):
    """Of the stated schedules that keep to the band and off lugging as well as `own` does, give or take 2 s."""
    if car.box == "manual":
        sweep = [{"driver.upshiftLanding": share} for share in (0.05, 0.11, 0.2)]
    elif car.box == "cvt":
        sweep = [
            {"gearbox.lowTargetRpm": (car.idle + low * (car.redline - car.idle)) / RPM, "gearbox.highTargetRpm": high * car.redline / RPM}
            for low, high in product((0.03, 0.06, 0.12), (0.4, 0.6, 0.85))
        ]  # fmt: skip
    else:
        sweep = [
            {"gearbox.shiftUpAt": up, "gearbox.shiftDownAt": down * up, "gearbox.shiftProgression": 1,
             "gearbox.shiftLightFactor": min(light * car.idle / car.redline / (down * up), 1)}
            for (up, down), light in product(((0.9, 0.55), (0.9, 0.35), (0.7, 0.55), (0.5, 0.6)), (1.15, 1.3, 1.45))
        ]  # fmt: skip
    runs = (consumption(car, keys) for keys in sweep)
    return min(
        (fuel for fuel, outside, lugs in runs if outside <= own[1] + 2 and lugs <= own[2] + 2), default=own[0]
    )


def sprint(car, keys=None):
    """s from rest to 100 km/h, or to 80 for a truck."""
    run = drive(car.description, 90 if car.mass > 5000 else 35, {"Throttle": 1}, keys, step=STEP)
    return float(
        np.interp(CRUISE * (0.8 if car.mass > 5000 else 1), np.maximum.accumulate(run["Speed"]), run["time"])
    )


def best_sprint(car):
    if car.box == "cvt":
        return min(
            sprint(car, {"gearbox.highTargetRpm": share * car.redline / RPM})
            for share in (0.7, 0.8, 0.87, 0.93, 0.98)
        )
    return min(sprint(car, {"gearbox.shiftUpAt": share}) for share in (0.75, 0.82, 0.87, 0.91, 0.94, 0.97))


def upshifts(car, start=None, inputs=None, pedals=(0.35, 0.6, 0.8, 1)):
    """Those from rest at steady pedals, in which the tires grip and the car pulls before and after."""
    found = []
    for pedal in pedals:
        grips = {f"Grip_{wheel}": 3 for wheel in ("RL", "RR")}
        run = drive(
            car.description,
            25,
            {"Throttle": pedal, **grips, **(inputs or {})},
            start,
            ["gearbox.phase"],
            0.002,
        )
        for event in shifts(run, "gearbox"):
            low, high = map(int, event.name.split("-"))
            if high > low and min(event.before, event.after) > PULLING:
                found.append(event._replace(name=f"{event.name} at {pedal}"))
    return found


def friction_factors(car, factor, other=None):
    """For every element, or with `other` for every second one."""
    parts = car.description.parts
    rubbing = [name for name in parts if len(name) == 1 and parts[name].type in ("plainClutch", "brake")]
    names = rubbing if car.box == "sets" else ["gearbox"]
    return {f"{name}.frictionFactor": other if other and i % 2 else factor for i, name in enumerate(names)}
