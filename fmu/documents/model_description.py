"""modelDescription.xml, for either version of FMI."""

import math
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

from lxml import etree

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
    parameters = [entry for entry in entries if entry.causality == "parameter"]
    structured = all(_STRUCTURED_NAME.fullmatch(each.name) for each in declared)
    root = etree.Element(
        "fmiModelDescription",
        {
            "fmiVersion": f"{variant.version}.0",
            "modelName": markup_safe(name),
            "guid" if variant.version == 2 else "instantiationToken": guid,
            "description": "A drivetrain. documentation/index.html gives its layout, variables and equations",
            "generationTool": _tool(),
            "variableNamingConvention": "structured" if structured else "flat",
        }
        | ({"numberOfEventIndicators": "0"} if variant.version == 2 else {}),
    )
    substep = repr(float(parameters[0].variable.start))
    _add_interfaces(root, model_identifier(name), variant)
    _add_units(root, sorted({each.unit for each in declared} - {""}))
    categories = etree.SubElement(root, "LogCategories")
    for category, meaning in _LOG_CATEGORIES.items():
        etree.SubElement(categories, "Category", name=category, description=meaning)
    etree.SubElement(root, "DefaultExperiment", startTime="0.0", stopTime="10.0", stepSize=substep)

    variables = etree.SubElement(root, "ModelVariables")
    for each in declared:
        _add_variable(variables, each, variant)
    # By a parameter's position: how the structure names it. The start time follows the last.
    known = [
        each.first.reference for each in declared if each.first.causality == "parameter" for _ in each.entries
    ]
    outputs = [entry.reference for entry in entries if entry.causality == "output"]
    if variant.version == 2:
        followed = [[known[i] for i in some if i < len(known)] for some in first_dependencies]
        _add_structure_of_2(root, outputs, followed)
    else:
        known.append(len(entries))
        _add_time(variables, len(entries), {each.name for each in declared})
        _add_structure_of_3(root, outputs, [sorted({known[i] for i in some}) for some in first_dependencies])
    return as_file(root)


def as_file(root: etree._Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


@cache
def _tool() -> str:
    return f"Halfshaft {version('halfshaft')}"


def _add_interfaces(root: etree._Element, identifier: str, variant: Variant) -> None:
    if variant.version == 2:
        shared = ["canNotUseMemoryManagementFunctions", "canGetAndSetFMUstate", "canSerializeFMUstate"]
    else:
        shared = ["canGetAndSetFMUState", "canSerializeFMUState"]
    for tag, is_offered, own in (
        (
            "ModelExchange",
            variant.model_exchange,
            ["completedIntegratorStepNotNeeded"] * (variant.version == 2),
        ),
        ("CoSimulation", variant.co_simulation, ["canHandleVariableCommunicationStepSize"]),
    ):
        if is_offered:
            element = etree.SubElement(
                root, tag, {"modelIdentifier": identifier} | dict.fromkeys(own + shared, "true")
            )
            if variant.version == 2:
                etree.SubElement(etree.SubElement(element, "SourceFiles"), "File", name=MAIN_SOURCE)


def _add_units(root: etree._Element, units: Sequence[str]) -> None:
    definitions = etree.SubElement(root, "UnitDefinitions")  # never empty: MaxSubstep is in s
    for unit in units:
        element = etree.SubElement(definitions, "Unit", name=unit)
        if meaning := base_unit(unit):
            attributes = {base: str(exponent) for base, exponent in meaning.exponents.items()}
            if meaning.factor != 1:
                attributes["factor"] = repr(meaning.factor)
            etree.SubElement(element, "BaseUnit", attributes)
        for shown in DISPLAY_UNITS.get(unit, ()):
            attributes = {"name": shown.name, "factor": repr(shown.factor)}
            etree.SubElement(
                element, "DisplayUnit", attributes | ({"offset": repr(shown.offset)} if shown.offset else {})
            )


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
        for size in declared.shape:
            etree.SubElement(element, "Dimension", start=str(size))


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


def _add_time(parent: etree._Element, reference: int, taken: set[str]) -> None:
    name = "time"
    while name in taken:
        name += "_"
    attributes = {
        "name": name,
        "valueReference": str(reference),
        "description": "The time that has been reached",
    }
    etree.SubElement(
        parent, "Float64", attributes, causality="independent", variability="continuous", unit="s"
    )


def _add_structure_of_2(
    root: etree._Element, outputs: Sequence[int], followed: Sequence[Sequence[int]]
) -> None:
    structure = etree.SubElement(root, "ModelStructure")
    running, initial = (etree.SubElement(structure, tag) for tag in ("Outputs", "InitialUnknowns"))
    for output, knowns in zip(outputs, followed, strict=True):
        etree.SubElement(running, "Unknown", index=str(output + 1), dependencies="")
        etree.SubElement(
            initial, "Unknown", index=str(output + 1), dependencies=" ".join([str(k + 1) for k in knowns])
        )


def _add_structure_of_3(
    root: etree._Element, outputs: Sequence[int], followed: Sequence[Sequence[int]]
) -> None:
    structure = etree.SubElement(root, "ModelStructure")
    for output in outputs:  # once running, it follows no parameter either until the next step
        etree.SubElement(structure, "Output", valueReference=str(output), dependencies="")
    for output, knowns in zip(outputs, followed, strict=True):
        etree.SubElement(
            structure, "InitialUnknown", valueReference=str(output), dependencies=" ".join(map(str, knowns))
        )
