"""An anti-lock brake controller in Python, acting on the FMU through BrakeRequest_*.

It stops the hatchback from 100 km/h with the pedal to the floor, with and without the controller.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import fmpy

import halfshaft

WHEELS = ("FL", "FR", "RL", "RR")
PERIOD = 0.005  # s: the controller runs at 200 Hz
TARGET_SLIP = 0.1  # just short of the tire's peak
RESPONSE_TIME = 0.02  # s
LEAST_SPEED = 1.5  # m/s: slip means little below this, and the wheels may lock


@dataclass
class WheelController:
    """A PI loop that takes brake torque away while the wheel turns more slowly than its target."""

    radius: float
    inertia: float
    full_torque: float
    integral: float = 0.0

    def request(self, speed: float, wheel_speed: float) -> float:
        if speed < LEAST_SPEED:
            return 0.0
        error = wheel_speed - (1 - TARGET_SLIP) * speed / self.radius
        proportional = 2 * self.inertia / RESPONSE_TIME * error
        self.integral = self._only_releasing(self.integral + proportional * PERIOD / (2 * RESPONSE_TIME))
        return self._only_releasing(proportional + self.integral)

    def _only_releasing(self, torque: float) -> float:
        return min(max(torque, -self.full_torque), 0.0)


@dataclass
class Stop:
    distance: float  # m
    locked_time: float  # s with any wheel locked, above LEAST_SPEED


def emergency_stop(path: Path, grip: float, anti_lock: bool) -> Stop:
    description = fmpy.read_model_description(path)
    variables = {variable.name: variable.valueReference for variable in description.modelVariables}

    def each(pattern: str) -> list[int]:
        return [variables[pattern.format(wheel)] for wheel in WHEELS]

    with tempfile.TemporaryDirectory() as folder:
        fmu = fmpy.instantiate_fmu(fmpy.extract(path, folder), description)
        fmu.setupExperiment(startTime=0.0)
        fmu.enterInitializationMode()
        fmu.setReal(
            [variables["InitialSpeed"], variables["Brake"], variables["ClutchPedal"]], [100 / 3.6, 1, 1]
        )
        fmu.setReal(each("Grip_{}"), [grip] * len(WHEELS))
        fmu.exitInitializationMode()
        sizes = (fmu.getReal(each(pattern)) for pattern in ("tire{}.radius", "{}.inertia", "{}.brakeTorque"))
        controllers = list(map(WheelController, *sizes))

        steps = locked_steps = 0
        while (speed := fmu.getReal([variables["Speed"]])[0]) > 0.01:
            if anti_lock:
                wheels = zip(controllers, fmu.getReal(each("WheelSpeed_{}")), strict=True)
                fmu.setReal(
                    each("BrakeRequest_{}"), [wheel.request(speed, turning) for wheel, turning in wheels]
                )
            fmu.doStep(steps * PERIOD, PERIOD)
            steps += 1
            locked_steps += speed > LEAST_SPEED and any(fmu.getBoolean(each("WheelLocked_{}")))
        stop = Stop(fmu.getReal([variables["Distance"]])[0], locked_steps * PERIOD)
        fmu.terminate()
        fmu.freeInstance()
    return stop


if __name__ == "__main__":
    car = halfshaft.build("hatchback", "hatchback.fmu", vehicle=True)
    for road, grip in (("dry", 1.0), ("wet", 0.6), ("snow", 0.25)):
        for anti_lock in (False, True):
            stop = emergency_stop(car, grip, anti_lock)
            label = f"{road}, ABS {'on' if anti_lock else 'off'}"
            print(f"{label:14} {stop.distance:6.1f} m, a wheel locked for {stop.locked_time:.2f} s")
