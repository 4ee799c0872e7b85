"""A four-cylinder's dual-mass flywheel through its start, at idle and in a run-up, with and without a pendulum.

python examples/dual_mass_flywheel.py
"""

import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import halfshaft

RPM = math.pi / 30
SHAKEN = "secondary.speed"
COLOURS = {"Without the pendulum": "#D55E00", "With the pendulum": "#0072B2"}


def cars():
    """Without the pendulum, its masses are bolted on, so that the inertia is the same."""
    calmed = halfshaft.load(Path(__file__).with_suffix(".toml"))
    plain = calmed.copy()
    pendulum = plain.parts.pop("pendulum").values
    plain.connections = [[end for end in ends if end != "pendulum.carrier"] for ends in plain.connections]
    bolted = pendulum["mass"] * (pendulum["pivotRadius"] + pendulum["length"]) ** 2
    plain.parts["secondary"].values["inertia"] += bolted
    return dict(zip(COLOURS, (plain, calmed), strict=True))


def start_and_idle(car):
    """Three seconds in neutral from the turn of the key, with a row for each substep."""
    names = ["engine.speed", SHAKEN, "arcSprings.twist", "mesh.twist"]
    key = {"time": [0, 0.05, 0.05, 3], "engine.running": [0, 0, 1, 1]}
    at_rest = {"InitialGear": 0, "GearRequest": 0, "InitialEngineRpm": 1e-6}
    return halfshaft.simulate(car, input=key, overrides=at_rest, record=names).results


def run_up(car):
    """At full load in third gear."""
    return halfshaft.orders(car, np.arange(1000, 3001, 10), [SHAKEN, "engine.speed"], gear=3, run_up=True)


def main():
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    (start, twist), (idle, orders) = figure.subplots(2, 2)
    for label, car in cars().items():
        seen, found, pen = start_and_idle(car), run_up(car), {"color": COLOURS[label], "linewidth": 1.1}
        early, late = seen["time"] < 0.9, seen["time"] > 2.85
        start.plot(seen["time"][early], seen[SHAKEN][early] / RPM, label=label, **pen)
        twist.plot(seen["time"][early], np.degrees(seen["arcSprings.twist"][early]), **pen)
        idle.plot(seen["time"][late], 1000 * seen["mesh.twist"][late], **pen)
        orders.plot(found.rpm, found.amplitude(SHAKEN, 2) / RPM, **pen)
        orders.plot(found.run_up.rpm[::6], found.run_up.amplitude(SHAKEN, 2)[::6] / RPM, ".", **pen)
        print(f"{label}: ±{np.ptp(seen[SHAKEN][late]) / 2 / RPM:.1f} rpm at idle\n{found}\n")
    start.plot(
        seen["time"][early], seen["engine.speed"][early] / RPM, "0.5", linewidth=0.8, label="Engine", zorder=1
    )
    orders.plot(found.rpm, found.amplitude("engine.speed", 2) / RPM, "0.5", linewidth=0.8)
    start.set(
        title="The start passes the resonance", xlabel="Time (s)", ylabel="Speed of the secondary mass (rpm)"
    )
    twist.set(title="The arc springs in that start", xlabel="Time (s)", ylabel="Twist (°)")
    idle.set(
        title="Idle: the loose gear in its play",
        xlabel="Time (s)",
        ylabel="From the middle of the play (mrad)",
    )
    orders.set(title="Full load in third: order 2. Dots are the FMU's run-up", xlabel="Engine speed (rpm)")
    orders.set(ylabel="Amplitude of the speed (rpm)", yscale="log")
    orders.yaxis.set_major_formatter("{x:g}")
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    start.legend()
    figure.savefig("dual_mass_flywheel.png", dpi=100)
    print("wrote dual_mass_flywheel.png")


if __name__ == "__main__":
    main()
