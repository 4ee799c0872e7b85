"""A short way to write test benches. Unconnected benches share one FMU, which saves builds."""

import math
from functools import cache

import numpy as np

from halfshaft import Description
from tests.support import Rig, fmu_of

RPM = math.pi / 30
STEPS = [1 / 60, 1 / 240, 0.001, 0.0001]


class Bench:
    def __init__(self, name):
        self.description = Description(name)
        self._fmu = cache(lambda: fmu_of(self.description))

    def add(self, name, kind, **values):
        self.description.add(name, kind, **values)
        return self

    def connect(self, *flanges):
        self.description.connect(*flanges)
        return self

    def mass(self, name, *flanges, inertia=1.0):
        """An inertia on those flanges, with the input `<name>Drive.torque` and, unless on an engine, a start speed."""
        owners = [self.description.parts.get(flange.rpartition(".")[0]) for flange in flanges]
        start = {} if any(part and part.type.endswith("Engine") for part in owners) else {"initialSpeed": 0}
        self.add(name, "inertia", inertia=inertia, **start).add(f"{name}Drive", "torqueSource")
        return self.connect(f"{name}.a", f"{name}Drive.shaft", *flanges)

    def dynamometer(self, name, *flanges):
        """Turns those flanges at the input `<name>.speed`."""
        self.add(name, "speedSource").add(f"{name}Rotor", "inertia", inertia=1)
        return self.connect(f"{name}.shaft", f"{name}Rotor.a", *flanges)

    def rig(self, start=None, step=0.001):
        return Rig(self._fmu(), start, step)


def absorbed(rig, dynamometer):
    """The torque that the bench delivers to a dynamometer at a steady speed."""
    return -rig[f"{dynamometer}.torque"]


def alternates(values, noise):
    """Whether a signal goes up, down and up again, or the reverse, in three steps running."""
    moves = np.diff(values)
    signs = np.where(np.abs(moves) > noise, np.sign(moves), 0)
    turns = signs[1:] * signs[:-1] < 0
    return bool((turns[1:] & turns[:-1]).any())
