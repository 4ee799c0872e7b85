"""modelDescription.xml, for either version of FMI."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from lxml import etree
from lxml.builder import E

from halfshaft.fmu.code.sources import MAIN_SOURCE
from halfshaft.fmu.variables.bounds import declared_bounds, remark_on_range
from halfshaft.fmu.variables.interface import Declared, Entry, declare, markup_safe, model_identifier
from halfshaft.fmu.variables.units import DISPLAY_UNITS, SHOWN_CONVERTED, base_unit
from halfshaft.fmu.variables.variant import Variant
from halfshaft.model.base.variables import ValueType

_NAME_PART = r"[A-Za-z_][A-Za-z0-9_]*(\[\d+(,\d+)*\])?"
_STRUCTURED_NAME = re.compile(rf"{_NAME_PART}(\.{_NAME_PART})*", re.ASCII)
_TYPES_OF_3 = {"Real": "Float64", "Integer": "Int32", "Boolean": "Boolean"}

_LOG_CATEGORIES = {
    "logStatusError": "Why a call was refused. Always on",
    "logStatusWarning": "Steps in which the solver ran out of rounds. Always on",
    "logStatusDiscard": "Status queries that have no answer",
    "logAll": "All of the above",
}


def model_description(
    name: str,
    guid: str,
    entries: Sequence[Entry],
    first_dependencies: Sequence[Sequence[int]],
    variant: Variant,
) -> bytes:
    """The file, without a date: the same model gives the same bytes."""
    declared = declare(entries, variant)
    substep = next(repr(float(entry.variable.start)) for entry in entries if entry.causality == "parameter")
    structured = all(_STRUCTURED_NAME.fullmatch(each.name) for each in declared)
    variables = E.ModelVariables()
    for each in declared:
        _add_variable(variables, each, variant)
    if variant.version == 3:
        variables.append(_time(len(entries), {each.name for each in declared}))
    root = E.fmiModelDescription(
        {
            "fmiVersion": f"{variant.version}.0",
            "modelName": markup_safe(name),
            "guid" if variant.version == 2 else "instantiationToken": guid,
            "description": "A drivetrain. documentation/index.html gives its layout, variables and equations",
            "generationTool": _tool(),
            "variableNamingConvention": "structured" if structured else "flat",
        },
        {"numberOfEventIndicators": "0"} if variant.version == 2 else {},
        *_interfaces(model_identifier(name), variant),
        # Never empty: MaxSubstep is in s.
        E.UnitDefinitions(*map(_unit, sorted({each.unit for each in declared} - {""}))),
        E.LogCategories(*(E.Category(name=key, description=text) for key, text in _LOG_CATEGORIES.items())),
        E.DefaultExperiment(startTime="0.0", stopTime="10.0", stepSize=substep),
        variables,
        E.ModelStructure(*_structure(entries, declared, first_dependencies, variant)),
    )
    return as_file(root)


def as_file(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


@cache
def _tool() -> str:
    return f"Halfshaft {version('halfshaft')}"


def _interfaces(identifier: str, variant: Variant) -> Iterator[etree._Element]:
    def interface(tag: str, own: list[str]) -> Any:
        if variant.version == 2:
            shared = ["canNotUseMemoryManagementFunctions", "canGetAndSetFMUstate", "canSerializeFMUstate"]
        else:
            shared = ["canGetAndSetFMUState", "canSerializeFMUState"]
        sources = [E.SourceFiles(E.File(name=MAIN_SOURCE))] * (variant.version == 2)
        return E(tag, dict.fromkeys(own + shared, "true"), *sources, modelIdentifier=identifier)

    if variant.model_exchange:
        yield interface("ModelExchange", ["completedIntegratorStepNotNeeded"] * (variant.version == 2))
    if variant.co_simulation:
        yield interface("CoSimulation", ["canHandleVariableCommunicationStepSize"])


def _unit(unit: str) -> Any:
    children = []
    if meaning := base_unit(unit):
        factor = {"factor": repr(meaning.factor)} if meaning.factor != 1 else {}
        children.append(E.BaseUnit({base: str(power) for base, power in meaning.exponents.items()}, factor))
    for shown in DISPLAY_UNITS.get(unit, ()):
        offset = {"offset": repr(shown.offset)} if shown.offset else {}
        children.append(E.DisplayUnit(offset, name=shown.name, factor=repr(shown.factor)))
    return E.Unit(*children, name=unit)


def _add_variable(parent: etree._Element, declared: Declared, variant: Variant) -> None:
    """FMI 3.0 puts in one element what 2.0 divides between a variable and its type."""
    first, kind = declared.first, declared.first.variable.type
    outer = {
        "name": declared.name,
        "valueReference": str(first.reference),
        "description": markup_safe(first.variable.meaning + _remark(declared)),
        "causality": first.causality,
        "variability": declared.variability(variant),
    }
    typed = {"unit": declared.unit} if declared.unit else {}
    if declared.unit in SHOWN_CONVERTED:
        typed["displayUnit"] = DISPLAY_UNITS[declared.unit][0].name
    if first.causality != "input":
        outer["initial"] = "exact" if first.causality == "parameter" else "calculated"
    if first.causality != "output":
        variables = [entry.variable for entry in declared.entries]
        typed["start"] = " ".join(_literal(kind, variable.start) for variable in variables)
        for attribute, bound in zip(("min", "max"), declared_bounds(variables), strict=True):
            if kind != "Boolean" and math.isfinite(bound):
                typed[attribute] = _literal(kind, bound)
    if variant.version == 2:
        etree.SubElement(etree.SubElement(parent, "ScalarVariable", outer), kind, typed)
    else:
        element = etree.SubElement(parent, _TYPES_OF_3[kind], outer | typed)
        element.extend(E.Dimension(start=str(size)) for size in declared.shape)


def _remark(declared: Declared) -> str:
    """An array has one unit, so those of a table go in its description."""
    units = [entry.variable.unit or "1" for entry in declared.entries]
    if len(set(units)) == 1:
        return remark_on_range(declared.first.variable)
    width = declared.shape[-1]
    if units[:width] == units[-width:]:
        return f". The columns are in {', '.join(units[:width])}"
    return (
        f". The first column is in {units[-width]}, the first row in {units[1]}, and the rest in {units[-1]}"
    )


def _literal(kind: ValueType, value: float) -> str:
    if kind == "Boolean":
        return "true" if value else "false"
    return repr(float(value) if kind == "Real" else int(value))


def _time(reference: int, taken: set[str]) -> Any:
    name = "time"
    while name in taken:
        name += "_"
    named = {"name": name, "valueReference": str(reference), "description": "The time that has been reached"}
    return E.Float64(named, causality="independent", variability="continuous", unit="s")


def _structure(
    entries: Sequence[Entry],
    declared: Sequence[Declared],
    followed: Sequence[Sequence[int]],
    variant: Variant,
) -> Iterator[etree._Element]:
    """Once running, an output follows no input or parameter until the next step."""
    # By a parameter's position: how the structure names it. The start time follows the last.
    known = [
        each.first.reference for each in declared if each.first.causality == "parameter" for _ in each.entries
    ]
    outputs = [entry.reference for entry in entries if entry.causality == "output"]
    if variant.version == 2:  # it counts from 1, and has no variable for the time
        indices = [{"index": str(output + 1)} for output in outputs]
        lists = (" ".join(str(known[i] + 1) for i in some if i < len(known)) for some in followed)
        yield E.Outputs(*(E.Unknown(index, {"dependencies": ""}) for index in indices))
        yield E.InitialUnknowns(*map(E.Unknown, indices, ({"dependencies": each} for each in lists)))
        return
    for output, some in zip(outputs, followed, strict=True):
        # Model Exchange takes a fixed parameter until time moves on, and then starts again.
        late = {known[i] for i in some if i < len(known) and variant.model_exchange}
        yield E.Output(valueReference=str(output), dependencies=" ".join(map(str, sorted(late))))
    known.append(len(entries))
    for output, some in zip(outputs, followed, strict=True):
        references = " ".join(map(str, sorted({known[i] for i in some})))
        yield E.InitialUnknown(valueReference=str(output), dependencies=references)
