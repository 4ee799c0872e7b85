"""The FMU variables that every car has, whatever its layout."""

import math
import re
from collections.abc import Mapping

from sympy import Expr, S

from halfshaft.model.base.variables import NON_NEGATIVE, Range, Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp
from halfshaft.model.language.graph import Graph, Port

THROTTLE = Variable("Throttle", "", "Accelerator pedal, clamped to 0..1")
BRAKE = Variable("Brake", "", "Brake pedal, clamped to 0..1")
HANDBRAKE = Variable("Handbrake", "", "Handbrake lever, clamped to 0..1")
CLUTCH_PEDAL = Variable("ClutchPedal", "", "Clutch pedal, clamped to 0..1; 1 is open")
GEAR_REQUEST = Variable(
    "GearRequest",
    "",
    "Manual: negative reverse, 0 neutral, else the gear. Automatic: negative reverse, else drive",
    "Integer",
)
SELECTOR = Variable(
    "Selector",
    "",
    "0 drive or reverse, 1 neutral, 2 park, 3 follow GearRequest like a manual",
    "Integer",
    range=Range(0, 3),
)
GRADE = Variable("Grade", "rad", "Road slope; positive is uphill", range=Range(-math.pi / 2, math.pi / 2))
CAR_INPUTS = (THROTTLE, BRAKE, HANDBRAKE, CLUTCH_PEDAL, GEAR_REQUEST)

SUBSTEP_RANGE = Range(1e-7, 1)
INITIAL_GEAR = Variable(
    "InitialGear",
    "",
    "0 is neutral in a manual; an automatic then takes the gear that suits its speed",
    "Integer",
)
INITIAL_ENGINE_RPM = Variable(
    "InitialEngineRpm",
    "rpm",
    "0 means the gearbox input speed, or idle if that is higher",
    range=NON_NEGATIVE,
)
INITIAL_SPEED = Variable("InitialSpeed", "m/s", "The body's speed at the start; the wheels roll at it")
CAR_PARAMETERS = (INITIAL_GEAR, INITIAL_ENGINE_RPM)

CAR_OUTPUTS = (
    Variable("EngineRpm", "rpm", "Speed of the engine or motor; 0 for a direct drive"),
    Variable("EngineTorque", "N.m", "Net torque of the engine or motor; 0 for a direct drive"),
    Variable(
        "Gear", "", "-1 reverse, 0 neutral, else the gear; the new one from the start of a shift", "Integer"
    ),
    Variable(
        "ClutchSlip", "rad/s", "Gearbox input minus engine speed; 0 in neutral and while a shift is open"
    ),
    Variable("ClutchTorque", "N.m", "Positive when the engine drives"),
    Variable("Clutch", "", "The clutch pedal that the step used; 1 is open"),
    Variable("DiffLockTorque_F", "N.m", "Added to the front left wheel and taken from the right"),
    Variable("DiffLockTorque_R", "N.m", "Added to the rear left wheel and taken from the right"),
    Variable("CenterLockTorque", "N.m", "Added to the front axle and taken from the rear"),
)


def pedal(m: Equations, variable: Variable) -> Expr:
    return clamp(m.input(variable, shared=True))


def is_front(wheel: str) -> bool:
    """FL, LF, wheelFR and leftFront are."""
    return re.search("^[LR]?F|FRONT", wheel.upper().replace("WHEEL", "").lstrip("_ ")) is not None


def is_left(wheel: str) -> bool:
    return "L" in wheel.upper().replace("WHEEL", "").replace("MIDDLE", "")


def car_outputs(graph: Graph, parts: Mapping[str, Equations]) -> dict[Variable, Expr]:
    """Each is the first offer that is no fallback, else the first fallback, else 0.

    What drives the wheels comes before a power take-off.
    """
    first = next(iter(parts.values()))
    values = {"Clutch": pedal(first, CLUTCH_PEDAL)} | _lock_torques(graph, parts)
    reporting = [m for m in parts.values() if m.statement.telemetry]
    reporting.sort(key=lambda m: not graph.reaches_a_wheel(m.name))
    for wanted_fallback in (False, True):
        for m in reporting:
            for channel, (value, fallback) in m.statement.telemetry.items():
                if fallback == wanted_fallback:
                    values.setdefault(channel, value)
    return {variable: values.get(variable.name, S.Zero) for variable in CAR_OUTPUTS}


def _lock_torques(graph: Graph, parts: Mapping[str, Equations]) -> dict[str, Expr]:
    """A differential's place and sign come from the wheels beyond it, not from its port numbers."""

    def wheels(port: Port) -> list[str]:
        return [p.component for p in graph.beyond(port) if graph.components[p.component].role == "wheel"]

    channels: dict[str, Expr] = {}
    for lock in (lock for m in parts.values() for lock in m.statement.locks):
        gaining, losing = wheels(lock.gains), wheels(lock.loses)
        gains_front, loses_front = set(map(is_front, gaining)), set(map(is_front, losing))
        if len(gains_front) != 1 or len(loses_front) != 1:
            continue
        if gains_front != loses_front:
            channels.setdefault("CenterLockTorque", lock.torque if is_front(gaining[0]) else -lock.torque)
        elif len(gaining) == len(losing) == 1:
            swapped = is_left(losing[0]) and not is_left(gaining[0])
            channel = "DiffLockTorque_F" if is_front(gaining[0]) else "DiffLockTorque_R"
            channels.setdefault(channel, -lock.torque if swapped else lock.torque)
    return channels
