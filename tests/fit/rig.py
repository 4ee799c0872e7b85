"""A torque that spins up two flywheels through two gears, against a viscous drag, and its closed form."""

import numpy as np

RIG = """\
# The bench in hall 2
format = 1
maxSubstep = 0.005
connect = [
  ["motor.shaft", "first.input"], ["first.output", "second.input"],
  ["second.output", "wheel.a"], ["wheel.b", "spare.a"], ["spare.b", "fan.shaft", "stop.shaft"],
]

[components]
motor = { type = "torqueSource" }
first = { type = "gear", gearRatio = 2 }
second = { type = "gear", gearRatio = 1.5 }
stop = { type = "brake", maxTorque = 30, signals = { command = 0 } }

[components.wheel]
type = "inertia"
inertia = 1.0  # weighed, not swung

[components.spare]
like = "wheel"

[components.fan]
type = "drag"
dynamicFriction = 1.0  # a guess
"""
TIMES = np.arange(301) / 50


def speed(times, inertia=2.6, drag=1.4, ratio=3.0, torque=10.0):
    return torque * ratio / drag * -np.expm1(-drag * np.maximum(times, 0) / inertia)


def log(noise=0.0, **truth):
    scatter = np.random.default_rng(1).normal(0, noise, len(TIMES))
    return {"time": TIMES, "motor.torque": 10, "wheel.speed": speed(TIMES, **truth) + scatter}
