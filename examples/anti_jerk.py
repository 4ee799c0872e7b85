"""Designs an anti-jerk controller on the linear model, and runs it against the FMU, backlash included.

    python examples/anti_jerk.py [PLOT.png]

The controller takes pedal away in proportion to the rate at which the driveline winds up, which the motor's
and the wheels' speed sensors give. That damps the shuffle, and slows the motor on its way through the lash.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import halfshaft

CAR = Path(__file__).with_name("elastic_electric.toml")
PERIOD = 0.002  # s, of the controller
SPEED, PEDAL = 12, 0.5  # m/s and share: from coasting, the driver steps to this
SENSORS = ["motor.speed", "RL.speed", "RR.speed"]
DAMPING = 0.95  # the damping ratio to give the shuffle


def design(plant):
    """The gain of each sensor, and the linear model without and with the controller."""
    plant.reset()
    plant.step(1.5, Throttle=PEDAL)  # under load, so that the lash is taken up
    linear = plant.linearize(["Throttle"], [*SENSORS, "body.acceleration"], step=PERIOD)
    winding = np.array([1 / plant["reduction.gearRatio"], -0.5, -0.5])
    for gain in np.arange(0, 1, 0.005):
        closed = replace(linear, A=linear.A - gain * np.outer(linear.B, winding @ linear.C[:3]))
        if all(mode.damping_ratio >= DAMPING for mode in closed.modes if mode.frequency < 20):
            return gain * winding, linear, closed
    raise ValueError("no gain damps it that well")


def tip_in(plant, gains):
    """Time, pedal, acceleration and lash, from 0.1 s before the driver's step."""
    plant.reset()
    plant.step(1.5)  # regeneration holds the lash on its coasting flank
    rows = []
    for time in PERIOD * np.arange(-50, 500):
        pedal = np.clip(PEDAL * (time >= 0) - gains @ [plant[name] for name in SENSORS], 0, 1)
        plant.step(PERIOD, Throttle=pedal)
        rows.append([time, pedal, plant["body.acceleration"], plant["lash.twist"]])
    return np.transpose(rows)


def overshoot(acceleration):
    """Over the whole change."""
    settled = acceleration[-120:].mean()
    return (acceleration.max() - settled) / (settled - acceleration[0])


def main(plot="anti_jerk.png"):
    with halfshaft.start(CAR, overrides={"InitialSpeed": SPEED}) as plant:
        gains, linear, closed = design(plant)
        runs = {"Without": tip_in(plant, 0 * gains), "With the controller": tip_in(plant, gains)}
    print(
        f"The shuffle is at {linear.shuffle.frequency:.1f} Hz, damping ratio {linear.shuffle.damping_ratio:.2f}"
    )
    print(f"Gain: {-2 * gains[1]:.3f} of the pedal per rad/s of wind-up")

    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes = figure.subplot_mosaic("ba;ba;bp;bl", width_ratios=(2, 3))
    frequencies, found = np.geomspace(0.5, 40, 400), []
    for (label, (time, pedal, acceleration, lash)), model in zip(runs.items(), (linear, closed), strict=True):
        found.append(overshoot(acceleration))
        print(f"{label}: an overshoot of {found[-1]:.1%}")
        axes["b"].loglog(frequencies, np.abs(model.response(frequencies)[:, -1, 0]), label=label)
        axes["a"].plot(time, acceleration, label=f"{label}: {found[-1]:.0%} overshoot")
        axes["p"].plot(time, pedal)
        axes["l"].plot(time, np.degrees(lash))
    axes["b"].set(title="The linear model", xlabel="Frequency, Hz", ylabel="Acceleration per pedal, m/s²")
    axes["b"].xaxis.set_major_formatter("{x:g}")
    axes["b"].yaxis.set_major_formatter("{x:g}")
    axes["a"].set(title="A tip-in in the FMU", ylabel="Acceleration, m/s²")
    axes["p"].set(ylabel="Pedal")
    axes["l"].set(ylabel="Lash, °", xlabel="Time, s")
    axes["a"].legend()
    axes["b"].legend()
    for each in axes.values():
        each.grid(color="0.9")
    figure.savefig(plot, dpi=90)
    return found


if __name__ == "__main__":
    main(*sys.argv[1:])
