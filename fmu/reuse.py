"""Skips the derivation too, for an FMU that this process runs again with other numbers.

A derivation records what its numbers decided (`Nominal`). If the new ones decide the same, a new derivation
would give the same equations, pass the same checks and give the same notices.
"""

import logging
import threading
import zipfile
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from sympy import Symbol

from halfshaft.fmu.package import Package, pack
from halfshaft.fmu.toolchain import cache
from halfshaft.model.base.building import building
from halfshaft.model.base.errors import InputError, notices
from halfshaft.model.derivation.derive import derive
from halfshaft.model.derivation.nominal import Nominal
from halfshaft.model.description.description import Description
from halfshaft.model.description.instances import instantiate
from halfshaft.model.description.sizing import with_sizes
from halfshaft.model.description.vehicle import completed
from halfshaft.model.language.functions import exact
from halfshaft.model.options import BuildOptions

_MOST_REMEMBERED = 64  # a fleet of cars has some dozens of layouts


@dataclass(frozen=True)
class _Earlier:
    structure: object
    numbers: dict[str, float]
    nominal: Nominal
    package: Package
    remarks: list[str]
    places: object


_remembered: deque[_Earlier] = deque(maxlen=_MOST_REMEMBERED)
_one_at_a_time = threading.Lock()


def write_runnable(description: Description, options: BuildOptions, path: Path) -> None:
    """An FMU for this machine, without its documentation and sources."""
    with _one_at_a_time, building():
        files = _runnable(description, options)
    pack(files, path, zipfile.ZIP_STORED)


def _runnable(description: Description, options: BuildOptions) -> dict[str, bytes]:
    divided = _divided(description, options) if cache.is_on() else None
    if divided is None:
        return Package(derive(description, options)).runnable({})
    structure, numbers = divided
    places = (description.file, dict(description.places))  # a notice names them
    for earlier in _remembered:
        if earlier.structure == structure and (not earlier.remarks or earlier.places == places):
            other = {name: new for name, new in numbers.items() if repr(new) != repr(earlier.numbers[name])}
            if earlier.nominal.stands_with({Symbol(name): exact(new) for name, new in other.items()}):
                for remark in earlier.remarks:
                    notices.warning(remark)
                return earlier.package.runnable(other)

    remarks: list[str] = []
    thread = threading.get_ident()

    def note(record: logging.LogRecord) -> bool:
        if threading.get_ident() == thread:
            remarks.append(record.getMessage())
        return True

    notices.filters.insert(0, note)  # before any that silences
    try:
        model = derive(description.copy(), options)
    finally:
        notices.removeFilter(note)
    package = Package(model)
    _remembered.appendleft(_Earlier(structure, numbers, model.nominal, package, remarks, places))
    return package.runnable({})


def _divided(description: Description, options: BuildOptions) -> tuple[object, dict[str, float]] | None:
    """The numbers that become FMU parameters, and all else. None if only a derivation can tell them apart."""
    numbers: dict[str, float] = {}
    structure: list[object] = [description.name, description.connections, description.max_substep, options]
    structure += [description.coarse_substep, description.states_substep]
    structure += [notices.isEnabledFor(logging.WARNING)]
    try:
        description = with_sizes(completed(description) if options.vehicle else description)
        components = [instantiate(description, name) for name in description.parts]
    except InputError:
        return None  # the derivation says which error comes first
    for component, (name, part) in zip(components, description.parts.items(), strict=True):
        if not component.is_built_in():
            return None  # its code may have changed, and may read its numbers in any way
        structure += [name, part.type, part.signals, sorted(part.values)]
        for parameter in component.parameters:
            value = component.values[parameter.key]
            variables = [] if value is None else list(parameter.variables(f"{name}.{parameter.key}", value))
            is_count = isinstance(value, int | float) and getattr(parameter, "whole", False)
            if is_count or (variables and all(variable.type == "Real" for variable in variables)):
                numbers |= {variable.name: variable.start for variable in variables}
                structure.append(variables[-1].name)  # it gives the size
            else:
                structure.append(value)
    return repr(structure), numbers
