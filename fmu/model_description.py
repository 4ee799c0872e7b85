"""modelDescription.xml."""

import math
import re
from collections.abc import Sequence
from importlib.metadata import version

from lxml import etree

from halfshaft.fmu.interface import Entry, markup_safe, model_identifier
from halfshaft.fmu.sources import MAIN_SOURCE
from halfshaft.fmu.units import base_unit
from halfshaft.model.base.variables import FOLLOW, Variable

_NAME_PART = r"[A-Za-z_][A-Za-z0-9_]*(\[\d+(,\d+)*\])?"
_STRUCTURED_NAME = re.compile(rf"{_NAME_PART}(\.{_NAME_PART})*", re.ASCII)

_LOG_CATEGORIES = {
    "logStatusError": "Why a call was refused. Always on",
    "logStatusWarning": "Steps in which the solver ran out of rounds. Always on",
    "logStatusDiscard": "Status queries that have no answer",
    "logAll": "All of the above",
}


def model_description(name: str, guid: str, entries: Sequence[Entry], step_size: float) -> bytes:
    """The file, without a date: the same model gives the same bytes."""
    structured = all(_STRUCTURED_NAME.fullmatch(entry.variable.name) for entry in entries)
    root = etree.Element(
        "fmiModelDescription",
        fmiVersion="2.0",
        modelName=markup_safe(name),
        guid=guid,
        description="A drivetrain. documentation/index.html gives its layout, variables and equations",
        generationTool=f"Halfshaft {version('halfshaft')}",
        variableNamingConvention="structured" if structured else "flat",
        numberOfEventIndicators="0",
    )
    co_simulation = etree.SubElement(
        root,
        "CoSimulation",
        modelIdentifier=model_identifier(name),
        canHandleVariableCommunicationStepSize="true",
        canNotUseMemoryManagementFunctions="true",
        canGetAndSetFMUstate="true",
        canSerializeFMUstate="true",
    )
    etree.SubElement(etree.SubElement(co_simulation, "SourceFiles"), "File", name=MAIN_SOURCE)
    _add_units(root, sorted({_unit(entry.variable) for entry in entries} - {""}))
    categories = etree.SubElement(root, "LogCategories")
    for category, meaning in _LOG_CATEGORIES.items():
        etree.SubElement(categories, "Category", name=category, description=meaning)
    etree.SubElement(root, "DefaultExperiment", startTime="0.0", stopTime="10.0", stepSize=repr(step_size))
    variables = etree.SubElement(root, "ModelVariables")
    for entry in entries:
        _add_variable(variables, entry)
    _add_structure(root, entries)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _unit(variable: Variable) -> str:
    """FMI 2.0 gives units to Real variables alone."""
    return markup_safe(variable.unit) if variable.type == "Real" else ""


def _add_units(root: etree._Element, units: Sequence[str]) -> None:
    definitions = etree.SubElement(root, "UnitDefinitions")  # never empty: MaxSubstep is in s
    for unit in units:
        element = etree.SubElement(definitions, "Unit", name=unit)
        if meaning := base_unit(unit):
            attributes = {base: str(exponent) for base, exponent in meaning.exponents.items()}
            if meaning.factor != 1:
                attributes["factor"] = repr(meaning.factor)
            etree.SubElement(element, "BaseUnit", attributes)


def _add_variable(parent: etree._Element, entry: Entry) -> None:
    variable = entry.variable
    element = etree.SubElement(
        parent,
        "ScalarVariable",
        name=variable.name,
        valueReference=str(entry.reference),
        description=markup_safe(variable.meaning),
        causality=entry.causality,
        variability=entry.variability,
    )
    typed = etree.SubElement(element, variable.type)
    if _unit(variable):
        typed.set("unit", _unit(variable))
    if entry.causality == "output":
        element.set("initial", "calculated")
        return
    if entry.causality == "parameter":
        element.set("initial", "exact")
    typed.set("start", _literal(variable, variable.start))
    if variable.type != "Boolean":
        low = min(variable.range.low, FOLLOW) if variable.range.may_follow else variable.range.low
        for attribute, bound in (("min", low), ("max", variable.range.high)):
            if math.isfinite(bound):
                typed.set(attribute, _literal(variable, bound))


def _literal(variable: Variable, value: float) -> str:
    if variable.type == "Boolean":
        return "true" if value else "false"
    return repr(float(value) if variable.type == "Real" else int(value))


def _add_structure(root: etree._Element, entries: Sequence[Entry]) -> None:
    structure = etree.SubElement(root, "ModelStructure")
    indices = [str(entry.reference + 1) for entry in entries if entry.causality == "output"]
    for tag in ("Outputs", "InitialUnknowns") if indices else ():
        unknowns = etree.SubElement(structure, tag)
        for index in indices:
            etree.SubElement(unknowns, "Unknown", index=index, dependencies="")
