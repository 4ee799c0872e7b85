"""A communication step as a `casadi.Function` of the state, the inputs and chosen parameters."""

import math
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import casadi
import numpy as np
from casadi import MX, SX, Function
from numpy.typing import NDArray
from sympy import Tuple

from halfshaft.codegen.derivatives.names import state_names
from halfshaft.codegen.derivatives.substep import Substep, column, stored_in
from halfshaft.model.base.definitions import reached_from
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.system import TIME, System

# As in step.h: a step this share of a substep over a whole number of them takes no extra one.
_SUBSTEP_SLACK = 1e-6
_MOST_SUBSTEPS = 10_000


class StepFunction(Function):
    """`x_next, y = f(x, u)`, or `f(x, u, p)` if parameters were chosen."""

    #: The names of the entries of x, u, p and y, and each name's unit.
    states: list[str]
    inputs: list[str]
    parameters: list[str]
    outputs: list[str]
    units: dict[str, str]
    #: The state in which the FMU starts, and the inputs and parameters that it starts with.
    x0: NDArray[np.float64]
    u0: NDArray[np.float64]
    p0: NDArray[np.float64]
    #: s
    step: float

    # CasADi's own pickles and copies hold the graph alone.
    def __getstate__(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in StepFunction.__annotations__}
        return {"graph": super().__getstate__(), "own": own}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        super().__setstate__(state["graph"])
        vars(self).update(state["own"])

    def __copy__(self) -> "StepFunction":
        return self.__deepcopy__({})

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> "StepFunction":
        twin = StepFunction(self)  # a graph never changes, so it is shared
        vars(twin).update(
            {name: deepcopy(getattr(self, name), memo) for name in StepFunction.__annotations__}
        )
        return twin


def substeps_in(step: float, longest: float) -> int:
    return max(math.ceil(step / longest - _SUBSTEP_SLACK), 1)


def step_function(
    system: System,
    step: float,
    values: Mapping[str, float],
    inputs: Sequence[str],
    parameters: Sequence[str],
    outputs: Sequence[str],
) -> StepFunction:
    """`values` has every input and parameter. Those that are not chosen are held at theirs."""
    count = substeps_in(step, values["MaxSubstep"])
    if count > _MOST_SUBSTEPS:
        cause = f"is {count} substeps long; the limit is {_MOST_SUBSTEPS}. Take a shorter step, several times"
        raise InputError(Place(key="step"), cause)
    fixed = {symbol: values[v.name] for v, symbol in system.parameters.items() if v.name not in parameters}
    substep, length = Substep(system, fixed), step / count
    shown = [variable.name for variable in system.outputs]
    chosen = column(substep.outputs[shown.index(name)] for name in outputs)
    live, is_timed = _needed(system, outputs)

    x, u, p = SX.sym("x", len(live)), SX.sym("u", len(inputs)), SX.sym("p", len(parameters))
    time, index = SX.sym("time"), SX.sym("index")
    state = SX.zeros(substep.state.shape)
    state[live] = x
    point = [
        state,
        column(u[inputs.index(v.name)] if v.name in inputs else values[v.name] for v in system.inputs),
        column(p[parameters.index(v.name)] for v in system.parameters if v.name in parameters),
        casadi.vertcat(length, time + (index + 0.5) * length, index, count),
    ]
    after, y = casadi.substitute([substep.after[live], chosen], substep.point, point)
    _refuse_zero_slopes(casadi.vertcat(after, y), p, parameters)
    arguments = [x, u, p, time, index]
    placed = Function("point", arguments, point)
    given = placed.mx_in()
    options = {"is_diff_in": [False] * len(given), "is_diff_out": [False]}
    choose = Function("choices", given, [substep.choose(*placed(*given))], options)
    advance = Function("advance", [*arguments, substep.choices], [after], {"cse": True})
    finish = Function("finish", [*arguments, substep.choices], [after, y], {"cse": True})

    start, held, tuned = MX.sym("x", len(live) + is_timed), given[1], given[2]
    now, clock = start[: len(live)], start[len(live)] if is_timed else MX(0)
    for number in range(count):
        here: list[MX] = [now, held, tuned, clock, MX(number)]
        now, *seen = (finish if number == count - 1 else advance).call([*here, *choose.call(here)])
    names = ["x", "u", "p"][: 2 + bool(parameters)]
    results = [MX(casadi.vertcat(now, *[clock + step] * is_timed)), *seen]
    function = StepFunction("step", [start, held, tuned][: len(names)], results, names, ["x_next", "y"])

    stored = [each for i, each in enumerate(state_names(system)) if i in live]
    units = {v.name: v.unit for v in (*system.inputs, *system.parameters, *system.outputs)}
    function.states = [each.name for each in stored] + ["time"] * is_timed
    function.inputs, function.parameters, function.outputs = list(inputs), list(parameters), list(outputs)
    function.units = dict(stored) | {name: units[name] for name in (*inputs, *parameters, *outputs)}
    function.units |= {"time": "s"} if is_timed else {}
    function.u0, function.p0 = (np.array([values[name] for name in each]) for each in (inputs, parameters))
    function.x0 = np.append(initial_state(substep, values)[live], [0.0] * is_timed)
    function.step = step
    return function


def initial_state(substep: Substep, values: Mapping[str, float]) -> NDArray[np.float64]:
    """As in the FMU, it is worked out with the inputs at their start values, unless it is under way."""
    parameters = [values[symbol.name()] for symbol in casadi.vertsplit(substep.parameters)]
    given = values if any(values[variable.name] for variable in substep.system.under_way) else {}
    inputs = [given.get(variable.name, variable.start) for variable in substep.system.inputs]
    initial = Function("initial", substep.point[1:], [substep.initial])
    return np.asarray(initial(inputs, parameters, [values["MaxSubstep"], 0, 0, 1])).ravel()


def _needed(system: System, outputs: Sequence[str]) -> tuple[list[int], bool]:
    """The positions of the stored numbers that act on a speed or an output, and whether the time does."""
    problem = Tuple(
        *(speed.inertia for speed in system.speeds),
        *(value for shaft in system.shafts for value in (shaft.torque, *shaft.terms.values())),
        *(v for c in system.constraints for v in (c.lower, c.upper, c.compliance, c.bias, *c.terms.values())),
        *(speed.before for speed in system.speeds),
        *(value for variable, value in system.outputs.items() if variable.name in outputs),
        system.retry,
    )
    updates = {s: state.update for state in system.states for s in (state.before, state.after)}
    used = reached_from([problem], {**system.definitions, **updates})
    return [i for i, each in enumerate(stored_in(system)) if each.before in used], TIME in used


def _refuse_zero_slopes(results: SX, parameters: SX, names: Sequence[str]) -> None:
    for position, name in enumerate(names):
        if casadi.jtimes(results, parameters[position], SX(1)).is_zero():
            cause = (
                "only decides when something switches, or how the run starts, so its derivative would always "
                "be 0; give it in overrides, and search over it with sweep or fit"
            )
            raise InputError(Place("parameters", key=name), cause)
