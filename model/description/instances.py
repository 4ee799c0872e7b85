"""Makes a description's parts into components, checking their values against the declarations."""

from collections.abc import Iterator
from typing import Any

from halfshaft.model.base.errors import suggest
from halfshaft.model.base.variables import ANY
from halfshaft.model.description.description import Description
from halfshaft.model.language.component import HEAT, HOUSING, Component, Flange
from halfshaft.model.language.parameters import (
    ABSENT,
    REQUIRED,
    BadValueError,
    Parameter,
    checked_number,
    shown,
)
from halfshaft.model.library.catalogue import component_types


def instantiate(description: Description, name: str) -> Component:
    part, types = description.parts[name], component_types()
    if part.type not in types:
        cause = f"is {shown(part.type)}, which is no component type; {suggest(part.type, types)}"
        raise description.error(f"{name}.type", cause)
    kind = types[part.type]
    keys = [parameter.key for parameter in kind.parameters]
    for key in part.values:
        if key not in keys:
            raise description.error(
                f"{name}.{key}", f"is not a parameter of {kind.type}; {suggest(key, keys)}"
            )
    values = {parameter.key: _value(description, name, parameter) for parameter in kind.parameters}
    _check_rewiring(description, name, kind)
    component = kind(name, values, frozenset(part.values), part.signals)
    component.flanges = tuple(_flanges_in_use(description, name, kind))
    return component


def _flanges_in_use(description: Description, name: str, kind: type[Component]) -> Iterator[Flange]:
    """A housing, or an optional electric or thermal port, is there only if it is connected, so that it costs nothing else."""
    for flange in possible_flanges(kind):
        is_wanted = (flange.domain == "mechanical" and flange is not HOUSING) or not flange.optional
        if is_wanted or any(f"{name}.{flange.name}" in each for each in description.connections):
            yield flange


def possible_flanges(kind: type[Component]) -> tuple[Flange, ...]:
    is_mountable = kind.role not in ("wheel", "tire", "body")
    turns = is_mountable and any(flange.unit == "rad/s" for flange in kind.flanges)
    taken = [flange.name for flange in kind.flanges]
    return (*kind.flanges, *(each for each in (*[HOUSING] * turns, HEAT) if each.name not in taken))


def _value(description: Description, name: str, parameter: Parameter) -> Any:
    path, given = f"{name}.{parameter.key}", description.parts[name].values
    if parameter.key not in given:
        if parameter.default is REQUIRED:
            raise description.error(path, f"is missing; give {parameter.accepts()}")
        if parameter.default is ABSENT:
            return ABSENT
    try:
        return parameter.check(given.get(parameter.key, parameter.default))
    except BadValueError as error:
        raise description.error(path + error.index, error.cause) from None


def _check_rewiring(description: Description, name: str, kind: type[Component]) -> None:
    declared = [signal.name for signal in kind.signals]
    for signal, source in description.parts[name].signals.items():
        path = f"{name}.signals.{signal}"
        if signal not in declared:
            raise description.error(
                path, f"is not a signal that {kind.type} reads; {suggest(signal, declared)}"
            )
        if not isinstance(source, str):
            try:
                checked_number(source, ANY)
            except BadValueError:
                cause = f'is {shown(source)}; it must be "component.output", "input" or a finite number'
                raise description.error(path, cause) from None
