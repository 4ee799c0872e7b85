"""Linearises a car at a speed and a pedal for `inspect`, with nothing compiled."""

from dataclasses import replace

import numpy as np
from sympy import Symbol

from halfshaft.codegen.derivatives.linear_model import LinearModel
from halfshaft.codegen.derivatives.linearization import Linearizer
from halfshaft.codegen.derivatives.local import Point
from halfshaft.codegen.derivatives.stepping import initial_state
from halfshaft.codegen.derivatives.trim import trimmed
from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.base.variables import Variable
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.damped import DampedMode, Response, UnderWay
from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.language import interface
from halfshaft.model.library.control.cycle_mean import PULSE_SCALE
from halfshaft.model.system import System

_FREQUENCIES = np.geomspace(0.1, 100, 601)  # Hz
_NO_GAIN = 1e-7  # m/s² per N·m
_NOTABLE = 0.1  # of a mode


def under_way(points: Points, gear: int | None, speed: float, pedal: float) -> UnderWay:
    """Without a gear, in each forward one that keeps the power unit between idle and its top speed."""
    model = points.model
    if not model.vehicle:
        raise InputError(Place(key="--speed"), "needs a car; this model has no body and no wheels")
    body = next(name for name, component in model.components.items() if component.role == "body")
    units = [n for n, c in model.components.items() if c.role == "powerUnit" and model.statements[n].torques]
    probes = {f"${unit}": unit for unit in units}
    linearizer = Linearizer(_probed(model, probes))
    values = {v.name: float(v.start) for v in (*linearizer.system.inputs, *linearizer.system.parameters)}
    values |= {interface.THROTTLE.name: pedal, interface.SELECTOR.name: FOLLOW_REQUEST}
    values |= {interface.INITIAL_SPEED.name: speed, PULSE_SCALE.name: 0} | _held_inputs(points)

    forward = [number for number in points.gears if number > 0]
    gears = [gear] if gear is not None else forward if speed > 0 else [-1]
    starts = {number: _start(linearizer, values, number) for number in gears}
    if gear is None and units and gears[1:]:
        gears = [number for number in gears if _suits(points, units[0], number, speed)] or gears[-1:]
    modes, responses = [], {}
    for number in gears:
        where = f" in {gear_name(number)}" * points.has_neutral
        try:
            point = trimmed(linearizer.local, starts[number])
        except ArithmeticError:
            raise InputError(
                Place(key="--speed"), f"is {speed:g}, at which the car stops at once{where}; give more"
            ) from None
        linear = linearizer(point, list(probes), [f"{body}.acceleration"])
        if linear.switches:
            remark = f"the point{where} lies on a switch in {', '.join(linear.switches)}; move the speed or the pedal"
            notices.warning(located(Place(model.description.name), remark))
        modes += _modes(linear, number)
        responses[number] = linear.response(_FREQUENCIES)[:, 0]
    # A hybrid's engine may be stopped, and in neutral nothing drives.
    gains = np.abs(list(responses.values())).min(axis=0).max(axis=0)
    driving = next((i for i, gain in enumerate(gains) if gain > _NO_GAIN), None)
    if driving is None:
        return UnderWay(speed, pedal, "", modes, [])
    curves = [Response(number, _FREQUENCIES, values[:, driving]) for number, values in responses.items()]
    return UnderWay(speed, pedal, units[driving], modes, curves)


def _probed(model: Model, probes: dict[str, str]) -> System:
    """With an input that adds to each of these power units' torques."""
    inputs, definitions = dict(model.system.inputs), dict(model.system.definitions)
    for name, unit in probes.items():
        inputs[Variable(name, "N.m", "")] = Symbol(name)
        definitions[model.statements[unit].torques[0].value] += Symbol(name)
    return replace(model.system, inputs=inputs, definitions=definitions)


def _held_inputs(points: Points) -> dict[str, float]:
    if ratios := [symbol.name for symbol in points.settings if symbol not in points.inputs]:
        raise InputError(
            Place("--input", key=ratios[0]), "is set by its own control under way; leave it or --speed out"
        )
    return {points.inputs[symbol].name: value for symbol, value in points.settings.items()}


def _start(linearizer: Linearizer, values: dict[str, float], gear: int) -> Point:
    system = linearizer.system
    values = values | {interface.INITIAL_GEAR.name: gear, interface.GEAR_REQUEST.name: gear}
    inputs, parameters = (
        np.array([values[v.name] for v in each], float) for each in (system.inputs, system.parameters)
    )
    return Point(
        initial_state(linearizer.local.substep, values), inputs, parameters, length=values["MaxSubstep"]
    )


def _suits(points: Points, unit: str, gear: int, speed: float) -> bool:
    point, statement = points.moving(gear, speed), points.model.statements[unit]
    if "startSpeed" not in statement.signals:
        return True
    lowest, highest = (
        point.number(statement.published[name].value) if name in statement.published else default
        for name, default in (("idleSpeed", 0), ("redlineSpeed", np.inf))
    )
    return lowest <= abs(point.number(statement.signals["startSpeed"][0])) <= highest


def _modes(linear: LinearModel, gear: int) -> list[DampedMode]:
    return [
        DampedMode(
            gear,
            mode.frequency,
            mode.natural_frequency,
            mode.damping_ratio,
            {name: share for name, share in mode.shares.items() if share >= _NOTABLE},
        )
        for mode in linear.modes
    ]
