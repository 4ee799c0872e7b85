"""Drives a host's car on an FMU that was built with wheels="host"."""

from dataclasses import dataclass

import numpy as np

import halfshaft
from tests.hosts.slip_curve_car import WHEELS
from tests.support import Rig, fmu_of

TOUR_SECONDS = 13


@dataclass
class Run:
    time: np.ndarray  # at the end of each step
    speed: np.ndarray
    yaw_rate: np.ndarray
    gear: np.ndarray
    wheel_speeds: np.ndarray
    torques: np.ndarray
    made: float  # J that the host's wheels got, and the FMU did not give

    def last(self, seconds):
        return self.time > self.time[-1] - seconds


def drive(kind, preset, step, seconds, controls, speed=0, gear=0, inertia=1, **road):
    """`controls(time)` gives the inputs and the steering. The FMU is told `inertia` times the wheels' true one."""
    car = halfshaft.load(preset)
    host = kind(car, step, **road)
    host.roll_at(speed)
    start = {f"InitialWheelSpeed_{w}": each for w, each in zip(WHEELS, host.wheel_speeds, strict=True)}
    start |= {f"{w}.inertia": inertia * car.parts[w].values["inertia"] for w in WHEELS} | {
        "InitialGear": gear
    }
    rig = Rig(fmu_of(preset, wheels="host"), start)

    def references(pattern):
        return [rig.variables[pattern.format(wheel)].valueReference for wheel in WHEELS]

    given, read = references("WheelSpeed_{}"), references("WheelTorque_{}") + references("{}.speed")
    rows, made, shadows = [], 0.0, host.wheel_speeds
    for count in range(round(seconds / step)):
        inputs, steer = controls((count + 0.5) * step)
        before, shadows_before = host.wheel_speeds, shadows
        rig.set(inputs).fmu.setReal(given, before)
        rig.fmu.doStep(count * step, step)
        torques, shadows = np.reshape(rig.fmu.getReal(read), (2, 4))
        host.step(torques.tolist(), steer)
        after = host.wheel_speeds
        made += step * torques @ (before + after - shadows_before - shadows) / 2
        rows.append([(count + 1) * step, host.speed, host.yaw_rate, rig["Gear"], *after, *torques])
    columns = np.array(rows).T
    return Run(*columns[:4], columns[4:8].T, columns[8:].T, made)


def ramp(time, start, end):
    return min(max((time - start) / (end - start), 0), 1)


def tour(time):
    """A launch, a shift into second, a corner and a stop."""
    inputs = {
        "Throttle": 0.4 * (ramp(time, 0, 0.5) - ramp(time, 7, 7.5)),
        "Brake": 0.3 * ramp(time, 7.5, 8),
        "Selector": 3,
        "GearRequest": 1 if time < 3 else 2,
    }
    return inputs, 0.04 * (ramp(time, 4, 5) - ramp(time, 6.5, 7.5))


def take_tour(kind, preset, step, **options):
    has_selector = "Selector" in Rig(fmu_of(preset, wheels="host")).variables

    def controls(time):
        inputs, steer = tour(time)
        return {name: value for name, value in inputs.items() if has_selector or name != "Selector"}, steer

    return drive(kind, preset, step, TOUR_SECONDS, controls, gear=1, **options)


def park(kind, preset, step, seconds=5, **options):
    """Brakes to a stop up 15 %, and stays on the brake."""
    return drive(
        kind, preset, step, seconds, lambda time: ({"Brake": 0.4}, 0), speed=2, grade=0.15, **options
    )


def skid(kind, preset, step, speed=20, **options):
    """The pedal is floored on a wet road."""
    return drive(
        kind,
        preset,
        step,
        speed / 5 + 2,
        lambda time: ({"Brake": ramp(time, 0.2, 0.3)}, 0),
        speed,
        friction=0.6,
        **options,
    )


def errors(run, fine):
    """The largest differences in speed and in yaw rate, each over the largest value."""
    pairs = ((run.speed, fine.speed), (run.yaw_rate, fine.yaw_rate))
    return [abs(own - np.interp(run.time, fine.time, other)).max() / abs(other).max() for own, other in pairs]


def chatter_and_creep(run):
    """In the last second: the range of any wheel's torque, and the mean speed of the treads."""
    last = run.last(1)
    return np.ptp(run.torques[last], axis=0).max(), 0.33 * abs(run.wheel_speeds[last].mean(axis=0)).max()
