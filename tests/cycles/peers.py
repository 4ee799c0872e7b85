"""Two of FASTSim 3.1's vehicles as descriptions, with its masses, road loads and efficiencies (NREL).

FASTSim's efficiencies depend on power alone, and it has no gears, so the ratios and inertias are our own.
"""

import math

import numpy as np

import halfshaft

RPM, HEATING_VALUE = math.pi / 30, 43.2e6
#: Efficiency by the share of the rated power that is given.
_ENGINE = (
    [0, 0.005, 0.015, 0.04, 0.06, 0.1, 0.14, 0.2, 0.4, 0.6, 0.8, 1],
    [0.1, 0.12, 0.16, 0.22, 0.28, 0.33, 0.35, 0.36, 0.35, 0.34, 0.32, 0.3],
)
_MOTOR = (
    [0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.2, 0.4, 0.6, 0.8, 1],
    [0.8736, 0.8943, 0.9151, 0.9358, 0.9462, 0.9565, 0.9772, 0.9876, 0.9876, 0.9772, 0.9669],
)


def _front_drive(name, mass, drag, area, rolling, radius, wheel_inertia, efficiency):
    car = halfshaft.Description(name)
    car.add("body", "body", mass=mass, dragCoefficient=drag, frontalArea=area, airDensity=1.172)
    car.add("front", "differential", diffType="open")
    car.add("losses", "gear", torqueLossCoef=1 - efficiency)
    car.connect("losses.output", "front.input")
    for wheel in ("FL", "FR", "RL", "RR"):
        car.add(wheel, "wheel", inertia=wheel_inertia)
        car.add(
            f"tire{wheel}", "tire", radius=radius, rollingResistance=rolling, position=int(wheel[0] == "R")
        )
        car.connect(f"{wheel}.rim", f"tire{wheel}.hub")
        car.connect(f"tire{wheel}.road", "body.road")
    car.connect("front.output1", "FL.hub")
    car.connect("front.output2", "FR.hub")
    return car


def _grid(rpms, torques, by_power):
    return [[0, *torques], *([rpm, *(float(by_power(rpm * RPM * each)) for each in torques)] for rpm in rpms)]


def fusion():
    """The 2012 Ford Fusion. Its engine also carries 700 W of auxiliaries, and never cuts its fuel off."""

    def fuel(power):
        return (power + 700) / np.interp((power + 700) / 130_500, *_ENGINE) / HEATING_VALUE

    car = _front_drive("fusion", 1644.27, 0.393, 2.12, 0.007, 0.326, 0.82, 0.875)
    rpms, torques = [700, 1100, 1500, 2000, 2500, 3200, 4500, 6500], [0, 5, 12, 22, 35, 50, 70, 100, 150, 230]
    engine = {"torqueCurve": [[1000, 170], [4500, 233], [6000, 208]], "idleRpm": 700, "inertia": 0.15}
    fuels = {"fuelMap": _grid(rpms, torques, fuel), "heatingValue": HEATING_VALUE, "cutoffRpm": 7000}
    car.add("engine", "combustionEngine", **engine, **fuels)
    car.add("clutch", "clutch")
    car.add("gearbox", "gearbox", gears=[4.58, 2.96, 1.91, 1.45, 1, 0.75], finalDrive=3.06, mode="manual")
    car.connect("engine.shaft", "clutch.a")
    car.connect("clutch.b", "gearbox.input")
    car.connect("gearbox.output", "losses.input")
    return car


def bolt():
    """The 2020 Chevrolet Bolt. Its battery loses 2.14 % at 66 kW, which at 350 V is 0.04 Ω."""
    car = _front_drive("bolt", 1626.13, 0.309, 2.3969, 0.007767, 0.3234, 0.815, 0.98)
    rpms, torques = [0, 400, 1000, 1800, 2800, 4000, 6000, 9000], [0, 8, 16, 28, 45, 70, 120, 200, 360]
    efficiencies = _grid(rpms, torques, lambda power: np.interp(power / 149_140, *_MOTOR))
    motor = {"maxTorque": 360, "maxPower": 149_140, "maxRpm": 9000, "regenTorque": 0, "brakeRegenTorque": 360}
    car.add("motor", "electricMotor", **motor, efficiencyMap=efficiencies)
    car.add("battery", "battery", voltage=350, resistance=0.04, capacity=237.6e6 / 350, initialCharge=0.9)
    car.add("auxiliaries", "auxiliaryLoad", demand=250)
    car.add("reduction", "gear", gearRatio=7.05)
    car.connect("battery.terminal", "motor.terminal", "auxiliaries.terminal")
    car.connect("motor.shaft", "reduction.input")
    car.connect("reduction.output", "losses.input")
    return car
