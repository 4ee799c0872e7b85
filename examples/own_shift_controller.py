"""Your own transmission controller takes over the eight-speed's clutches through taps, and copes with one that sticks.

It writes own_shift_controller.png into the current folder.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import halfshaft

ELEMENTS = "ABCDE"
CLOSED = {1: "ABC", 2: "ABE", 3: "BCE", 4: "BDE", 5: "BCD", 6: "CDE"}  # by gear
# Halfshaft's own controller also cuts the engine's torque and locks the converter, so those are taken over too.
TAPS = [f"{element}.command" for element in ELEMENTS] + ["engine.torqueChange", "converter.lockup"]

STEP = 0.01  # s
UPSHIFT_SPEED = 300  # rad/s of the input shaft
HANDOVER = 0.2  # s in which one element takes the load from the other
SHIFT_COMMAND = 0.22  # enough to carry the load, and to slow the engine
TIMEOUT = (
    0.45  # s; if the input has not left the old gear's speed by then, the offgoing element has not let go
)
IN_GEAR = 0.01  # the most error in the ratio, as a share of it


class Controller:
    """It sees the speeds of the input and the output, and gives each element's command."""

    def __init__(self, ratios: dict[int, float]) -> None:
        self.ratios, self.gear, self.target, self.elapsed = ratios, 1, 1, 0.0
        self.stuck: set[str] = set()

    def commands(self, input_speed: float, output_speed: float) -> dict[str, float]:
        def is_in(gear: int) -> bool:
            return abs(input_speed - self.ratios[gear] * output_speed) <= IN_GEAR * input_speed

        self.elapsed += STEP
        if self.target == self.gear:
            usable = [
                gear for gear, closed in CLOSED.items() if gear > self.gear and self.stuck <= set(closed)
            ]
            if usable and input_speed > UPSHIFT_SPEED:
                self.target, self.elapsed = usable[0], 0.0
        elif is_in(self.target):
            self.gear = self.target
        elif self.elapsed > TIMEOUT and is_in(self.gear):
            self.stuck |= set(CLOSED[self.gear]) - set(CLOSED[self.target])
            self.target = self.gear

        old, new = set(CLOSED[self.gear]), set(CLOSED[self.target])
        taken = min(self.elapsed / HANDOVER, 1)
        commands = dict.fromkeys(ELEMENTS, 0.0) | dict.fromkeys(old & new, 1.0)
        commands |= dict.fromkeys(old - new, SHIFT_COMMAND * (1 - taken))
        return commands | dict.fromkeys(new - old, SHIFT_COMMAND * taken)


def drive(sticks_at: float = np.inf, seconds: float = 20) -> dict[str, np.ndarray]:
    """At 60 % pedal. From `sticks_at` on, clutch C no longer opens once it is closed."""
    rows = []
    with halfshaft.start("eight-speed", taps=TAPS, overrides={"*.forced": True, "Throttle": 0.6}) as car:
        controller = Controller({gear: car[f"tcu.ratios[{gear}]"] for gear in CLOSED})
        while car.time < seconds:
            commands = controller.commands(car["turbine.speed"], car["propShaft.speed"])
            if car.time >= sticks_at:
                commands["C"] = max(commands["C"], car["C.command.value"])
            car.step(STEP, {f"{element}.command.value": value for element, value in commands.items()})
            seen = [car[name] for name in ("Speed", "turbine.speed", "body.acceleration")]
            rows.append([car.time, controller.gear, *seen])
    return dict(zip(("time", "gear", "speed", "inputSpeed", "acceleration"), np.transpose(rows), strict=True))


def compare() -> dict[str, dict[str, np.ndarray]]:
    return {"Sound": drive(), "C sticks at 6 s": drive(sticks_at=6)}


def plot(runs: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(8, 7), layout="constrained")
    gear, shaft, pull = figure.subplots(3, sharex=True)
    for label, run in runs.items():
        gear.plot(run["time"], run["gear"], label=label)
        shaft.plot(run["time"], run["inputSpeed"] * 30 / np.pi)
        pull.plot(run["time"], run["acceleration"])
    gear.set(title="A controller in Python shifts the eight-speed", ylabel="Gear")
    shaft.set(ylabel="Input shaft, rpm")
    pull.set(ylabel="Acceleration, m/s²", xlabel="Time, s")
    gear.legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    runs = compare()
    for label, run in runs.items():
        print(f"{label}: takes the gears", *(f"{gear:g}" for gear in dict.fromkeys(run["gear"])))
    plot(runs, Path("own_shift_controller.png"))
