from collections.abc import Iterable, Mapping
from typing import Any

from halfshaft.api.choosing import checked_step, chosen
from halfshaft.api.load import Source
from halfshaft.api.runnable import prepared
from halfshaft.codegen.derivatives import stepping
from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.vehicle import possible
from halfshaft.model.options import build_options
from halfshaft.model.system import System
from halfshaft.validation.running.instances.settings import matching, number_at


def step_function(
    source: Source,
    step: float = 0.01,
    *,
    inputs: Iterable[str] | None = None,
    parameters: Iterable[str] = (),
    outputs: Iterable[str] = (),
    vehicle: bool | None = None,
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    overrides: Mapping[str, Any] | None = None,
) -> stepping.StepFunction:
    """The FMU's step of `step` seconds as a `casadi.Function`: `x_next, y = f(x, u)`. Nothing is compiled.

    `inputs` are those in u, by default all. With `parameters` it is `f(x, u, p)`. `overrides` may also name
    the FMU's own parameters, and the inputs that are not in u. A switch, such as a shift, has no derivative.
    `vehicle`, `cornering`, `wheels` and `taps` are as in `start`.
    """
    step = checked_step(step)
    description, left = prepared(source, overrides)
    if description is None:
        raise InputError(Place(str(source)), "is an FMU; a step function is made from the description")
    system = derive(
        description, possible(build_options(vehicle, wheels, taps, cornering), description)
    ).system
    offered = [
        [variable.name for variable in each] for each in (system.inputs, system.parameters, system.outputs)
    ]
    whole = [variable.name for variable in system.parameters if variable.type != "Real"]
    return stepping.step_function(
        system,
        step,
        _values(system, left),
        offered[0] if inputs is None else chosen("inputs", inputs, offered[0]),
        chosen("parameters", parameters, offered[1], whole),
        chosen("outputs", outputs, offered[2]),
    )


def _values(system: System, overrides: Mapping[str, Any]) -> dict[str, float]:
    variables = {variable.name: variable for variable in (*system.inputs, *system.parameters)}
    values = {name: float(variable.start) for name, variable in variables.items()}
    for pattern, value in overrides.items():
        place = Place("--set", key=pattern)
        if not (names := matching(pattern, list(variables))):
            raise InputError(place, f"is no parameter or input of this model; {suggest(pattern, variables)}")
        for variable in (variables[name] for name in names):
            whole = variable.type != "Real"
            given = int(value) if whole and isinstance(value, bool) else value
            values[variable.name] = number_at(place, given, variable.range, whole=whole)
    return values
