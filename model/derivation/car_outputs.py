"""Chooses what the outputs that every car has stand for, from what its components offer."""

from collections.abc import Mapping

from sympy import Expr, S

from halfshaft.model.base.variables import Variable
from halfshaft.model.derivation.wheels import wheel_places, wheels_beyond
from halfshaft.model.language import interface
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.graph import Graph


def car_outputs(graph: Graph, parts: Mapping[str, Equations]) -> dict[Variable, Expr]:
    """Each is the first offer that is no fallback, else the first fallback, else 0.

    What drives the wheels comes before a power take-off.
    """
    first = next(iter(parts.values()))
    values = _lock_torques(graph, parts)
    reporting = [m for m in parts.values() if m.statement.telemetry]
    reporting.sort(key=lambda m: not graph.reaches_a_wheel(m.name))
    for wanted_fallback in (False, True):
        for m in reporting:
            for channel, (value, fallback) in m.statement.telemetry.items():
                if fallback == wanted_fallback:
                    values.setdefault(channel, value)
    values.setdefault("Clutch", interface.pedal(first, interface.CLUTCH_PEDAL))
    return {variable: values.get(variable.name, S.Zero) for variable in interface.CAR_OUTPUTS}


def _lock_torques(graph: Graph, parts: Mapping[str, Equations]) -> dict[str, Expr]:
    """A differential's place and sign come from the wheels beyond it, not from its port numbers."""
    places, statements = wheel_places(graph), {name: m.statement for name, m in parts.items()}
    channels: dict[str, Expr] = {}
    for lock in (lock for statement in statements.values() for lock in statement.locks):
        gaining, losing = (
            [places[wheel] for wheel in wheels_beyond(graph, statements, port)]
            for port in (lock.gains, lock.loses)
        )
        gains_front, loses_front = ({place.axle == "front" for place in side} for side in (gaining, losing))
        if len(gains_front) != 1 or len(loses_front) != 1:
            continue
        if gains_front != loses_front:
            channels.setdefault("CenterLockTorque", lock.torque if True in gains_front else -lock.torque)
        elif len(gaining) == len(losing) == 1:
            swapped = (gaining[0].side, losing[0].side) == ("right", "left")
            channel = "DiffLockTorque_F" if True in gains_front else "DiffLockTorque_R"
            channels.setdefault(channel, -lock.torque if swapped else lock.torque)
    return channels
