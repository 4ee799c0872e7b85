"""Small models with closed-form answers, and runs of the bundled ones."""

import csv
import math
from dataclasses import dataclass
from pathlib import Path

import halfshaft
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.running.runs.runner import run

FAULTS = Path(__file__).parent / "faults"


@dataclass(frozen=True)
class TwoInertias:
    """A spinning inertia is clutched to one at rest."""

    fast: float = 0.3
    slow: float = 1.7
    speed: float = 251.0
    capacity: float = 83.0

    @property
    def reduced(self):
        return self.fast * self.slow / (self.fast + self.slow)

    @property
    def lock_time(self):
        return self.reduced * self.speed / self.capacity

    @property
    def slip_energy(self):
        return self.reduced * self.speed**2 / 2

    @property
    def final_speed(self):
        return self.fast * self.speed / (self.fast + self.slow)

    def description(self, name="two inertias", clutch="clutch"):
        description = halfshaft.Description(name)
        description.add("fast", "inertia", inertia=self.fast, initialSpeed=self.speed)
        description.add(clutch, "clutch", maxTorque=self.capacity)
        description.add("slow", "inertia", inertia=self.slow, initialSpeed=0)
        description.connect("fast.b", f"{clutch}.a")
        description.connect(f"{clutch}.b", "slow.a")
        return description


def every_substep(fmu, scenario, parameters=None, substep=0.001, duration=math.inf, record=None):
    parameters = {"MaxSubstep": substep, **(parameters or {})}
    script = SCENARIOS[scenario].script(fmu)
    return run(fmu, script, step=substep, duration=duration, parameters=parameters, record=record)


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
