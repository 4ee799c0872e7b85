"""Drivetrains small enough for closed forms. No two values are equal, so that no mix-up can hide."""

import sympy

import halfshaft


def described(name, components, connections):
    description = halfshaft.Description(name)
    for component, (kind, values) in components.items():
        description.add(component, kind, **values)
    for flanges in connections.split(","):
        description.connect(*flanges.split())
    return description


def wheels(*names):
    return {name: ("wheel", {"inertia": 1 + number / 10}) for number, name in enumerate(names, 1)}


def _ahead():
    return {
        "engine": ("combustionEngine", {"torqueCurve": [[1000, 100], [6000, 150]], "idleRpm": 800, "redlineRpm": 6000, "inertia": 0.2}),
        "clutch": ("clutch", {}),
        "gearbox": ("gearbox", {"gears": [3.5, 2], "reverse": 3, "finalDrive": 4, "inputInertia": 0.03, "outputInertia": 0.07}),
    }  # fmt: skip


_AHEAD = "engine.shaft clutch.a, clutch.b gearbox.input"


def front_drive(rear_radius=0.3):
    components = _ahead() | {"front": ("differential", {})} | wheels("FL", "FR", "RL", "RR")
    components["body"] = ("body", {"mass": 1200})
    connections = f"{_AHEAD}, gearbox.output front.input, front.output1 FL.hub, front.output2 FR.hub"
    for wheel in ("FL", "FR", "RL", "RR"):
        rear = wheel.startswith("R")
        components[f"tire{wheel}"] = ("tire", {"radius": rear_radius if rear else 0.3, "position": int(rear)})
        connections += f", {wheel}.rim tire{wheel}.hub, tire{wheel}.road body.road"
    return described("front drive", components, connections)


def all_wheel_drive():
    components = _ahead() | {
        "center": ("differential", {"diffType": "lsd", "diffTorqueSplit": 0.35}),
        "front": ("differential", {"diffType": "lsd", "gearRatio": 1.1}),
        "rear": ("differential", {"diffType": "lsd", "gearRatio": 1.3}),
    }
    return described(
        "all-wheel drive",
        components | wheels("FL", "FR", "RL", "RR"),
        f"{_AHEAD}, gearbox.output center.input, center.output1 front.input, center.output2 rear.input,"
        "front.output1 FL.hub, front.output2 FR.hub, rear.output1 RL.hub, rear.output2 RR.hub",
    )


def planetary_set():
    components = {
        "set": ("planetary", {"ratio": 2.6}),
        "sun": ("inertia", {"inertia": 0.1}),
        "ring": ("inertia", {"inertia": 0.7}),
        "carrier": ("inertia", {"inertia": 0.4}),
        "band": ("brake", {"maxTorque": 100}),
        "direct": ("plainClutch", {"maxTorque": 100}),
    }
    connections = "set.sun sun.a direct.a, set.ring ring.a band.shaft, set.carrier carrier.a direct.b"
    return described("planetary", components, connections)


def symbols(inspection, names):
    return [inspection.symbols[name] for name in names.split()]


def equal(left, right):
    difference = sympy.Matrix([left]) - sympy.Matrix([right])
    return all(sympy.cancel(entry) == 0 for entry in difference)
