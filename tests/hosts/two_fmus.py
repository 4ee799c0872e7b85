"""The example's drivetrain and chassis, stepped in either order and with wires left out."""

import math

import numpy as np

from tests.support import Rig, example


class TwoFmus:
    """Both keep their substep of 1 ms."""

    def __init__(self, fmus, step, drivetrain, chassis=None, in_turn=True, damping=True, applied=True):
        self.drivetrain, self.chassis = Rig(fmus["drivetrain"], drivetrain), Rig(fmus["chassis"], chassis)
        self._rigs = {"drivetrain": self.drivetrain, "chassis": self.chassis}
        self._step, self._in_turn, self._steps = step, in_turn, 0
        self._wires = [
            (source, name if applied else name.replace("Applied", ""), destination, name)
            for source, name, destination in example("two_fmus").WIRES
            if damping or not name.startswith("TireDamping")
        ]
        self._send("drivetrain")

    def advance(self):
        """Takes one step, and gives the speed."""
        for name, rig in self._rigs.items():
            rig.fmu.doStep(self._steps * self._step, self._step)
            if self._in_turn:
                self._send(name)
        for name in () if self._in_turn else self._rigs:
            self._send(name)
        self._steps += 1
        return self.chassis["Speed"]

    def _send(self, sender):
        for source, output, destination, name in self._wires:
            if source == sender:
                self._rigs[destination].set({name: self._rigs[source][output]})


def shake_and_creep(fmus, step, in_turn, grade, pedals, seconds=7):
    """The most acceleration and speed in the last half second of a stop from 3 m/s."""
    rolling = {f"InitialWheelSpeed_{wheel}": 10 for wheel in example("two_fmus").WHEELS}
    car = TwoFmus(fmus, step, rolling | pedals, {"InitialSpeed": 3, "Grade": math.atan(grade)}, in_turn)
    speeds = np.array([car.advance() for _ in range(round(seconds / step))])[-round(0.5 / step) :]
    return abs(np.diff(speeds)).max() / step, abs(speeds).max()
