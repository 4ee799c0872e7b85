"""A host in plain Python: a body in the plane, on four wheels of its own with slip-curve tires."""

import math

import numpy as np

WHEELS = ("FL", "FR", "RL", "RR")
_LONGEST_STEP = 0.0005  # s; it divides a longer step, and holds the torques
_LOW_SPEED = 0.5  # m/s
_SETTLING = 0.05  # s, of the load transfer and of the tread's spring


class SlipCurveCar:
    """It has the members of the MuJoCo example's car."""

    def __init__(self, car, step, friction=1, grade=0):
        body = car.parts["body"].values
        self._mass, self._height, self._base = body["mass"], body["cgHeight"], body["wheelbase"]
        front = body["cgToFrontAxle"]
        self._places = [(x, y) for x in (front, front - self._base) for y in (0.78, -0.78)]
        self._radii = [car.parts[f"tire{name}"].values["radius"] for name in WHEELS]
        self._inertias = [car.parts[name].values["inertia"] for name in WHEELS]
        self._count = math.ceil(step / _LONGEST_STEP)
        self._h, self._friction, self._slope = step / self._count, friction, math.atan(grade)
        self.speed = self.yaw_rate = self._sideways = self._heading = self._traction = 0.0
        self._spins, self._springs = [0.0] * 4, [[0.0, 0.0] for _ in WHEELS]

    @property
    def wheel_speeds(self):
        return np.array(self._spins)

    def roll_at(self, speed):
        self.speed, self._spins = speed, [speed / radius for radius in self._radii]

    def step(self, torques, steer):
        h, mass = self._h, self._mass
        for _ in range(self._count):
            forward = left = moment = 0.0
            for index, (x, y) in enumerate(self._places):
                angle = steer if x > 0 else 0
                cos, sin = math.cos(angle), math.sin(angle)
                u, v = self.speed - self.yaw_rate * y, self._sideways + self.yaw_rate * x
                along, across = self._tire(index, torques[index], u * cos + v * sin, v * cos - u * sin)
                fx, fy = along * cos - across * sin, along * sin + across * cos
                forward, left, moment = forward + fx, left + fy, moment + x * fy - y * fx
            self._traction += h / _SETTLING * (forward - self._traction)
            pull = 9.81 * math.sin(self._slope)
            self.speed += h * (
                forward / mass + self.yaw_rate * self._sideways - pull * math.cos(self._heading)
            )
            self._sideways += h * (left / mass - self.yaw_rate * self.speed + pull * math.sin(self._heading))
            self.yaw_rate += h * moment / 2200
            self._heading += h * self.yaw_rate

    def _tire(self, index, torque, along, across):
        """Turns the wheel, and gives the force. A spring in the tread takes over near rest."""
        h, radius, inertia, x = self._h, self._radii[index], self._inertias[index], self._places[index][0]
        weight = self._mass * 9.81 * math.cos(self._slope) * (1 - abs(x) / self._base)
        load = (weight - math.copysign(self._height, x) * self._traction / self._base) / 2
        slip, reference = radius * self._spins[index] - along, max(abs(along), _LOW_SPEED)
        ratio = max(math.hypot(slip, across) / reference, 1e-9)
        secant = self._friction * load * math.sin(1.5 * math.atan(14 * ratio)) / (ratio * reference)
        spring = self._springs[index]
        force = (secant * (slip + h * radius * torque / inertia) + spring[0]) / (
            1 + h * secant * radius**2 / inertia
        )
        self._spins[index] += h * (torque - radius * force) / inertia
        forces, holds = (
            (force, spring[1] - secant * across),
            max(1 - abs(along) / _LOW_SPEED - ratio / 0.1, 0),
        )
        self._springs[index] = [
            old + h / _SETTLING * (holds * new - old) for old, new in zip(spring, forces, strict=True)
        ]
        return forces
