"""Seeded cars as a user would type them in: sizes and ratios, and no key of any controller."""

import math
from dataclasses import dataclass

import numpy as np

from halfshaft import Description

RPM = math.pi / 30
#: Torque over its peak, by speed over the redline.
SHAPES = {
    "petrol": [[(0.12, 0.62), (0.3, 0.85), (0.5, 0.96), (0.68, 1), (0.88, 0.93), (1, 0.8)],
               [(0.12, 0.5), (0.26, 1), (0.5, 1), (0.7, 1), (0.88, 0.82), (1, 0.64)]],
    "diesel": [[(0.18, 0.45), (0.3, 0.8), (0.4, 1), (0.6, 1), (0.85, 0.78), (1, 0.52)]],
    "truck": [[(0.25, 0.5), (0.38, 0.8), (0.48, 1), (0.68, 1), (0.86, 0.82), (1, 0.6)]],
}  # fmt: skip
#: By number of gears: the sets' ratios, the flanges on each shaft from the input's to the output's, the clutch table
#: with reverse last, and the ratios of the first and the top gear.
GEAR_SETS = {
    4: ({"P1": 7 / 3, "P2": -2.85},
        ["A.a B.a E.a", "A.b P2.sun", "B.b P1.sun C.shaft", "E.b P2.carrier P1.carrier D.shaft W.b", "P2.ring P1.ring"],
        "AW AC AE CE BD", (2.85, 0.7)),
    6: ({"P1": 71 / 37, "P2": 85 / 38, "P3": -85 / 31},
        ["P1.ring E.a", "P1.carrier A.a B.a", "A.b P3.sun", "B.b P2.sun C.shaft", "E.b P3.carrier P2.carrier D.shaft", "P3.ring P2.ring"],
        "AD AC AB AE BE CE BD", (4.171, 0.691)),
    8: ({"P1": 2, "P2": 2, "P3": 1.6, "P4": 26 / 7},
        ["P2.carrier C.a", "P1.sun P2.sun A.shaft", "P1.ring B.shaft", "P1.carrier P4.ring", "P2.ring P3.sun E.a",
         "P3.ring P4.sun C.b E.b", "P3.carrier D.a", "P4.carrier D.b"],
        "ABC ABE BCE BDE BCD CDE ACD ADE ABD", (4.714, 0.667)),
    9: ({"P1": 86 / 42, "P2": 38 / 26, "P3": 110 / 42, "P4": 110 / 42},
        ["A.a B.a E.a", "P1.sun B.b C.shaft", "P1.ring P2.sun A.b", "P2.ring D.shaft", "P1.carrier P2.carrier P3.ring",
         "P3.carrier P4.ring E.b", "P3.sun P4.sun F.a", "P4.carrier"],
        "ADF ACF ABF AEF ABE ACE ADE CDE BDE BDF", (4.700, 0.479)),
    10: ({"P1": 2.2, "P2": 1.745, "P3": 1.603, "P4": 3.696},
         ["P2.carrier E.a", "P1.sun P2.sun B.shaft", "P1.ring A.shaft", "P1.carrier P4.ring F.b", "P2.ring P3.sun C.b",
          "P3.carrier D.b", "P3.ring P4.sun E.b", "C.a D.a F.a", "P4.carrier"],
         "ABDE ABCD ACDE ACDF ACEF ADEF CDEF BDEF BCEF BCDF ABDF", (4.696, 0.636)),
}  # fmt: skip
#: Of those, the elements that have no friction, and the flanges that are fixed to the housing.
FRICTIONLESS = {4: {"W": "freewheel"}, 9: {"A": "dogClutch", "F": "dogClutch"}}
GROUNDED = {4: "W.a", 6: "P1.sun", 9: "F.b"}
#: The kind of gearbox, its gears, the power unit, and whether the car may be a truck. Numbers are all that is left to
#: chance, so that few FMUs are compiled.
LAYOUTS = [
    ("automatic", 4, "engine", False), ("automatic", 6, "engine", True), ("automatic", 9, "engine", False),
    ("sets", 6, "engine", False), ("sets", 8, "engine", False), ("sets", 10, "engine", False),
    ("dual", 7, "engine", False), ("dual", 12, "engine", True),
    ("automated", 5, "engine", False), ("automated", 12, "engine", True), ("converter", 5, "engine", False),
    ("manual", 6, "engine", False), ("manual", 12, "engine", True), ("cvt", 1, "engine", False),
    ("automatic", 4, "electric", True), ("automated", 4, "electric", True),
    ("automatic", 6, "p2", False), ("sets", 8, "p2", False), ("dual", 7, "p2", False),
    ("sets", 9, "engine", False), ("sets", 4, "engine", False),
]  # fmt: skip


@dataclass
class Car:
    seed: int
    description: Description
    box: str
    gears: int
    unit: str
    mass: float
    radius: float
    idle: float  # rad/s; 0 for a motor
    redline: float
    curve: np.ndarray  # rad/s and N·m
    ratios: list[float]  # overall; of gear sets, only the first and the last
    road_load: tuple[float, float]  # N, and N·s²/m²

    def __str__(self):
        power = (self.curve[:, 0] * self.curve[:, 1]).max() / 1000
        return (
            f"car {self.seed}: {self.gears}-speed {self.box}, {self.unit}, {self.mass:.0f} kg, {power:.0f} kW"
        )


def generate(seed, layout=None):
    random = np.random.default_rng(seed)
    box, gears, unit, may_be_heavy = layout or LAYOUTS[seed % len(LAYOUTS)]

    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    is_heavy = may_be_heavy and (gears == 12 or random.random() < 0.4)
    mass = between(7000, 40_000 if gears == 12 else 18_000) if is_heavy else between(700, 3500)
    power = mass * (between(9, 13) * (40_000 / mass) ** 0.45 if is_heavy else between(45, 190))
    radius = between(0.42, 0.53) if is_heavy else 0.27 * (mass / 700) ** 0.2
    fuel = "truck" if is_heavy else "diesel" if unit == "engine" and random.random() < 0.35 else "petrol"
    idle, redline = (
        between(*ends) * RPM
        for ends in {"truck": ((550, 700), (2000, 2600)), "diesel": ((720, 850), (4200, 5000))}.get(fuel, ((620, 900), (5800, 7600)))
    )  # fmt: skip
    car = Description("generated")
    if unit == "electric":
        idle, redline = 0, (between(3500, 9000) if is_heavy else between(9000, 16_000)) * RPM
        peak = power / (redline * between(0.25, 0.4))
        speeds = np.linspace(0, redline, 40)
        curve = np.c_[speeds, np.minimum(peak, power / np.maximum(speeds, 1))]
        car.add(
            "engine",
            "electricMotor",
            maxTorque=peak,
            maxPower=power,
            maxRpm=redline / RPM,
            inertia=peak * 1.5e-4,
            regenTorque=0.15 * peak,
        )
        _add_battery(car, "engine", power)
    else:
        shape = np.array(SHAPES[fuel][random.integers(len(SHAPES[fuel]))]) * [redline, 1]
        peak = power / (shape[:, 0] * shape[:, 1]).max()
        curve, drag = (
            shape * [1, peak],
            peak * (between(0.06, 0.09) if fuel == "petrol" else between(0.04, 0.06)),
        )
        car.add(
            "engine", "combustionEngine", torqueCurve=(curve / [RPM, 1]).tolist(), idleRpm=idle / RPM, redlineRpm=redline / RPM,
            inertia=peak * between(7e-4, 1.3e-3), engineBrakingIdle=drag, engineBrakingRedline=drag * between(2.5, 4),
            indicatedEfficiency=0.42 if fuel == "petrol" else 0.47,
        )  # fmt: skip

    # Geared for a cruise at 100 km/h, and for the speed at which first gear ends.
    cruise = {"truck": (0.56, 0.72), "diesel": (0.3, 0.5)}.get(fuel, (0.22, 0.48)) if idle else (0.45, 0.7)
    top = redline * between(*cruise) * radius / 27.8
    first = (
        redline * radius / (between(3, 5) if gears == 12 else between(5, 8) if is_heavy else between(9, 17))
    )
    top = max(top, first / 1.75 ** (gears - 1)) if gears > 1 else first / between(5, 6.5)
    steps = np.linspace(1, 1 if gears == 12 else between(0.4, 0.8), gears - 1)
    ratios = (
        (first * (top / first) ** np.cumsum([0, *steps / steps.sum()])).tolist()
        if gears > 1
        else [first, top]
    )
    final, shaft = ratios[-1] / 0.7, "engine.shaft"
    if unit == "p2":
        shaft = _add_p2(car, peak, power, redline)
    if idle and box in ("automatic", "sets", "converter", "cvt") and unit != "p2":
        stall = idle + (redline - idle) * (between(0.6, 0.8) if is_heavy else between(0.24, 0.4))
        size = (np.interp(stall, *curve.T) / (3.376 * 10 / 11 * stall**2)) ** 0.2
        car.add("converter", "torqueConverter", converterDiameter=size, stallTorqueRatio=between(1.7, 2.3))
        car.connect(shaft, "converter.a")
        shaft = "converter.b"
    elif box in ("automated", "manual"):
        car.add("clutch", "clutch", **({"maxTorque": peak * between(1.3, 1.8)} if idle else {"rigid": True}))
        car.connect(shaft, "clutch.a")
        shaft = "clutch.b"
    listed = {"gears": [ratio / final for ratio in ratios], "reverse": 0.85 * first / final}
    small = {"inputInertia": peak * between(1e-4, 2e-4) if box != "dual" else peak * 1e-4}
    if box == "sets":
        low, high = _add_gear_sets(car, gears, peak)
        final = top / high
        ratios = [low * final, top]
    elif box == "cvt":
        car.add("gearbox", "cvt", minGearRatio=0.7, maxGearRatio=first / final, maxTorque=3 * peak)
    elif box == "dual":
        car.add(
            "gearbox",
            "dualClutchGearbox",
            **listed,
            **small,
            maxTorque=peak * between(1.4, 1.8) * (1 + (unit == "p2")),
        )
    else:
        kind = "automaticGearbox" if box == "automatic" else "gearbox"
        car.add("gearbox", kind, **listed, **small, mode="manual" if box == "manual" else "automatic")
    car.connect(shaft, "gearbox.input")
    road_load = _add_chassis(car, mass, radius, final, is_heavy, between)
    return Car(
        seed,
        car,
        box,
        gears,
        unit if unit != "engine" else fuel,
        mass,
        radius,
        idle,
        redline,
        curve,
        ratios,
        road_load,
    )


def _add_battery(car, motor, power):
    car.add("battery", "battery", voltage=400, resistance=8000 / power, capacity=power * 6, initialCharge=0.6)
    car.connect(f"{motor}.terminal", "battery.terminal")


def _add_p2(car, peak, power, redline):
    car.add("K0", "plainClutch", maxTorque=1.6 * peak)
    car.add("control", "parallelHybridControl")
    car.add("motor", "electricMotor", maxTorque=0.9 * peak, maxPower=0.4 * power, maxRpm=1.1 * redline / RPM, regenTorque=0.05 * peak)  # fmt: skip
    _add_battery(car, "motor", 0.4 * power)
    car.connect("engine.shaft", "K0.a")
    car.connect("K0.b", "motor.shaft")
    return "motor.shaft"


def _add_gear_sets(car, gears, peak):
    sets, shafts, table, ends = GEAR_SETS[gears]
    *forward, reverse = (list(row) for row in table.split())
    car.add("gearbox", "transmissionControl", gears=forward, reverse=reverse)
    for name, ratio in sets.items():
        car.add(name, "planetary", ratio=ratio)
    for name in sorted(set(table) - {" "}):
        if kind := FRICTIONLESS.get(gears, {}).get(name):
            car.add(name, kind)
        else:
            car.add(
                name, "brake" if f"{name}.shaft" in " ".join(shafts) else "plainClutch", maxTorque=12 * peak
            )
    for number, flanges in enumerate(shafts):
        car.add(f"shaft{number}", "inertia", inertia=peak * (2e-4 if number == 0 else 4e-5))
        car.connect(f"shaft{number}.a", *flanges.split())
    car.connect("gearbox.input", "shaft0.a")
    car.connect("gearbox.output", f"shaft{len(shafts) - 1}.a")
    if gears in GROUNDED:
        car.add("housing", "ground")
        car.connect("housing.shaft", GROUNDED[gears])
    return ends


def _add_chassis(car, mass, radius, final, is_heavy, between):
    area, drag = (
        (between(6, 10), between(0.5, 0.7)) if is_heavy else (1.8 * (mass / 700) ** 0.35, between(0.26, 0.42))
    )
    rolling, wheelbase = between(0.006, 0.012), 4.5 if is_heavy else 2.7
    car.add("axle", "differential", gearRatio=final)
    car.add(
        "body",
        "body",
        mass=mass,
        wheelbase=wheelbase,
        cgToFrontAxle=wheelbase * between(0.48, 0.58),
        dragCoefficient=drag,
        frontalArea=area,
    )
    car.connect("gearbox.output", "axle.input")
    for wheel in ("FL", "FR", "RL", "RR"):
        is_rear = wheel[0] == "R"
        car.add(
            wheel,
            "wheel",
            inertia=mass * radius**2 * 0.007,
            brakeTorque=mass * 9.81 * radius * (0.2 if is_rear else 0.38),
        )
        car.add(
            f"tire{wheel}",
            "tire",
            radius=radius,
            position=int(is_rear),
            nominalLoad=mass * 9.81 / 4,
            rollingResistance=rolling,
        )
        car.connect(f"{wheel}.rim", f"tire{wheel}.hub")
        car.connect(f"tire{wheel}.road", "body.road")
    car.connect("axle.output1", "RL.hub")
    car.connect("axle.output2", "RR.hub")
    return rolling * mass * 9.81, 0.5 * 1.225 * drag * area
