"""Values that are set on a built FMU: its parameters, and the inputs that the run leaves alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from halfshaft.model.base.errors import HalfshaftError, InputError, Place, located, notices, suggest
from halfshaft.model.base.variables import ANY, FOLLOW, Range
from halfshaft.model.description.description import Description
from halfshaft.model.language.parameters import BadValueError, checked_number, shown
from halfshaft.validation.running.instances.instance import Instance

_C_INTEGER = Range(-(2**31), 2**31 - 1)


def may_be_described(name: str) -> bool:
    """Whether a description can hold it. Names such as InitialSpeed, Grade and Grip_* are the FMU's alone."""
    component, _, key = name.rpartition(".")
    return name in ("MaxSubstep", "maxSubstep") or (
        bool(component) and "*" not in key and not may_be_a_taps(name)
    )


def may_be_a_taps(name: str) -> bool:
    """Such as E.command.forced. A subsystem's key can look the same."""
    signal, _, key = name.rpartition(".")
    return "." in signal and key in ("forced", "value", "offset")


def left_for_the_fmu(description: Description, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides that are no keys of the description, such as an input rear.mode. They are taken out of it."""
    from halfshaft.model.library.catalogue import component_types, declared  # a ready FMU needs no SymPy

    left = {}
    for name, value in overrides.items():
        key = name.rpartition(".")[2]
        if not may_be_described(name) and not (may_be_a_taps(name) and description.matching(name)):
            left[name] = value
            continue
        for part in (description.parts[component] for component in description.matching(name)):
            if part.type in component_types() and not declared(part.type, key.partition("[")[0]):
                part.values.pop(key, None)
                left[name] = value
    return left


def matching(name: str, names: Sequence[str]) -> list[str]:
    """A * stands for any text."""
    if name in names:
        return [name]
    return list(filter(re.compile(".*".join(map(re.escape, re.split(r"\*+", name)))).fullmatch, names))


def unknown_variable(place: Place, fmu: Instance) -> InputError:
    public = fmu.names("output") + fmu.names("input") + fmu.names("parameter")
    component = place.key.rpartition(".")[0]
    near = [name for name in public if name.rpartition(".")[0] == component]
    return InputError(place, f"is no variable of {fmu.name}; {suggest(place.key, near or public)}")


def recordable(names: Iterable[str], fmu: Instance, option: str) -> list[str]:
    """Any variable by its name, and the inputs and outputs that match one with a *."""
    changing, found = fmu.names("input") + fmu.names("output"), []
    for name in map(str, [names] if isinstance(names, str) else names):
        matches = [name] if name in fmu else matching(name, changing)
        if not matches and name != "time":
            raise unknown_variable(Place(option, key=name), fmu)
        found += matches
    return list(dict.fromkeys(found))


def variables_named(name: str, fmu: Instance, option: str, keys: Iterable[str] = ()) -> list[str]:
    """The parameter or input, or all that match where `name` has a *. `keys` are suggested too, for a typo."""
    settable = fmu.names("parameter") + fmu.names("input")
    if names := matching(name, settable):
        return names
    if name in fmu:
        raise InputError(Place(option, key=name), "is no parameter or input of this FMU, but an output")
    component = name.rpartition(".")[0]
    near = [known for known in dict.fromkeys([*keys, *settable]) if known.rpartition(".")[0] == component]
    cause = "is no parameter or input of this FMU"
    if option == "--vary":
        cause += ". If the description leaves it out, give it a value with --set"
    raise InputError(Place(option, key=name), f"{cause}; {suggest(name, near or settable)}")


def settings_of(
    overrides: Mapping[str, Any], fmu: Instance, description: Description | None
) -> dict[str, float]:
    """By variable. Values that the FMU refuses are refused here; it is left holding the others."""
    settings = {}
    for name, value in overrides.items():
        for variable in variables_named(name, fmu, "--set", _keys(description, name)):
            settings[variable] = number_for(Place("--set", key=name), value, fmu, variable)
    try:
        fmu.restart(settings)
        fmu.start()
    except HalfshaftError as error:
        raise InputError(Place("--set"), str(error)) from None
    if gear := settings.get("InitialGear"):
        remark_on_first_gear(gear, fmu, "--set")
    return settings


def remark_on_first_gear(gear: float, fmu: Instance, option: str) -> None:
    boxes, units = fmu.manifest.gearboxes.values(), fmu.manifest.power_units.values()
    if gear > 0:
        acts = any(box.ratios or box.table for box in boxes)
    else:
        acts = bool(boxes) or any(unit.reverses for unit in units)
    if not acts:
        remark = "has no effect, since the model has no gearbox with gears"
        notices.warning(located(Place(option, key="InitialGear"), remark))


def check_left_alone(names: Iterable[str], fmu: Instance, option: str, script: str) -> None:
    """After a run. `script` says what drove it."""
    if taken := [name for name in names if name in fmu.scripted]:
        raise InputError(
            Place(option, key=taken[0]), f"is set by {script} itself; leave it out, or drive another way"
        )


def _keys(description: Description | None, name: str) -> list[str]:
    component = name.rpartition(".")[0]
    if description is None or component not in description.parts:
        return []
    from halfshaft.model.library.catalogue import component_types

    return [f"{component}.{p.key}" for p in component_types()[description.parts[component].type].parameters]


def check_own_values(place: Place, low: float, high: float, fmu: Instance, name: str) -> None:
    """FMI's bounds have no gaps, so between -1 and a parameter's range the FMU would silently follow the default."""
    if fmu.variables[name].range.low == FOLLOW < high and low < (
        least := fmu.manifest.following.get(name, low)
    ):
        given = f"is {low:g}" if low == high else f"runs from {low:g} to {high:g}"
        accepted = Range(least, fmu.variables[name].range.high, may_follow=low == high)
        raise InputError(place, f"{given}; it must be {accepted}")


def number_for(place: Place, value: Any, fmu: Instance, name: str) -> float:
    """For the variable `name`."""
    kind = fmu.variables[name].type
    value = value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
    if isinstance(value, str | list):
        raise InputError(place, f"is {shown(value)}; a built FMU takes one number here")
    if kind != "Real" and isinstance(value, bool):
        return float(value)
    number = number_at(place, value, Range() if kind == "Real" else _C_INTEGER, whole=kind != "Real")
    check_own_values(place, number, number, fmu, name)
    return number


def number_at(place: Place, value: object, accepted: Range = ANY, *, whole: bool = False) -> float:
    try:
        return checked_number(value, accepted, whole=whole)
    except BadValueError as error:
        raise InputError(place, error.cause) from None
