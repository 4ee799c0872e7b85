"""The cars and benches that these tests drive, written as Skidpad files. Values vary through the FMU."""

import json
import math
import os
from functools import cache

from tests.support import Rig, fmu_of
from tests.support.builds import build_folder

RPM = math.pi / 30
WHEELS = ("FL", "FR", "RL", "RR")
GEARS, REVERSE, FINAL = [3.5, 2.1, 1.4, 1.0, 0.8], 3.2, 4.0
WHEEL_INERTIA, ENGINE_INERTIA, RADIUS = 1.5, 0.25, 0.31

_ENGINE = {"kind": "combustion"}
_MOTOR = {"kind": "electric", "maxTorque": 180, "maxPower": 60_000}
_BOX = {"gears": GEARS, "reverse": REVERSE, "finalDrive": FINAL}
_BARE = {"shiftTime": 0, "clutchEngageTime": 0, "clutchBiteRpm": 0, "inputInertia": 0, "outputInertia": 0}
_BENCH_BOX = {"gears": [1], "mode": "manual", "clutchMaxTorque": 100, **_BARE}
_LSD = {"kind": "lsd", "biasDrive": 3, "biasCoast": 1.5}
_LOCKED = {"kind": "locked"}


def _vehicle(front, rear, /, **drivetrain):
    axles = [
        {"driven": driven, "wheelInertia": WHEEL_INERTIA, "maxBrakeTorque": 2000} for driven in (front, rear)
    ]
    return {"axles": axles, "drivetrain": drivetrain}


# Benches end at the wheels. An LSD whose biases are set to 1 is an open differential.
BENCHES = {
    "rear": _vehicle(False, True, powerUnit=_ENGINE, transmission=_BENCH_BOX, rear=_LSD),
    "awd": _vehicle(
        True, True, powerUnit=_ENGINE, transmission=_BENCH_BOX, front=_LSD, rear=_LSD, center=_LSD
    ),
    "curve": _vehicle(
        True,
        False,
        powerUnit={**_ENGINE, "engineBrakingCurve": [[1500, 20], [3000, 30], [6000, 90]]},
        transmission={**_BOX, "mode": "manual", "clutchBiteRpm": 0},
    ),
    "motor": _vehicle(False, True, powerUnit=_MOTOR, transmission={"gears": [9], **_BARE}),
    "direct": _vehicle(False, True, transmission={"gears": [5], "reverse": 2, "outputInertia": 0}),
}
CARS = {
    "automatic": _vehicle(True, False, powerUnit=_ENGINE, transmission=_BOX),
    "manual": _vehicle(False, True, powerUnit=_ENGINE, transmission={**_BOX, "mode": "manual"}, rear=_LOCKED),
    "locked": _vehicle(
        True, True, powerUnit=_ENGINE, transmission=_BOX, front=_LOCKED, rear=_LOCKED, center=_LOCKED
    ),
}


@cache
def skidpad_file(name):
    path = build_folder() / f"{name}-{os.getpid()}" / f"{name}.json"
    path.parent.mkdir()
    path.write_text(json.dumps((BENCHES | CARS)[name]))
    return path


def bench(name, start=None, step=0.001):
    return Rig(fmu_of(skidpad_file(name)), start, step)


def car(name, start=None, step=0.001):
    return Rig(fmu_of(skidpad_file(name), vehicle=True), start, step)


def wheel_speeds(*speeds):
    return {f"InitialWheelSpeed_{wheel}": speed for wheel, speed in zip(WHEELS, speeds, strict=True)}


def of_wheels(rig, output):
    return [rig[f"{output}_{wheel}"] for wheel in WHEELS]
