"""The XML files beside the model description. FMI 3.0 defines them, and 2.0.4 takes them as they are."""

from collections.abc import Mapping

from lxml.builder import E

from halfshaft.fmu.code.sources import MAIN_SOURCE
from halfshaft.fmu.documents.model_description import as_file
from halfshaft.fmu.toolchain.compiler import EXACT_ARITHMETIC
from halfshaft.fmu.variables.interface import markup_safe
from halfshaft.model.derivation.derive import Model


def build_description(identifier: str) -> bytes:
    # Flags belong to a compiler, and the sources need none: the first is for any C99 compiler.
    tuned = [{"compiler": name, "compilerOptions": " ".join(EXACT_ARITHMETIC)} for name in ("gcc", "clang")]
    sets = (E.SourceFileSet(each, E.SourceFile(name=MAIN_SOURCE), language="C99") for each in ({}, *tuned))
    configurations = (E.BuildConfiguration(files, modelIdentifier=identifier) for files in sets)
    return as_file(E.fmiBuildDescription(*configurations, fmiVersion="3.0"))


def wheel_members(model: Model) -> dict[str, dict[str, str]]:
    """By wheel, and by a name that is the same for every wheel: its inputs and outputs, such as WheelSpeed_FL."""
    present = {variable.name for variable in (*model.system.inputs, *model.system.outputs)}
    # A tire whose wheel is in another FMU has that wheel's name.
    owners = {name: [name] for name, component in model.components.items() if component.role == "tire"}
    for wheel in model.wheels:
        # A tire's variables are named after its wheel.
        beside = {
            port.component
            for shaft in model.graph.shafts
            if wheel in (p.component for p in shaft)
            for port in shaft
        }
        owners[wheel] = [wheel, *(name for name in sorted(beside) if model.components[name].role == "tire")]
    members = {}
    for wheel, parts in owners.items():
        names = [v.name for part in parts for s in [model.statements[part]] for v in (*s.inputs, *s.outputs)]
        ending = f"_{wheel}"
        members[wheel] = {
            name.removesuffix(ending): name for name in names if name in present and name.endswith(ending)
        }
    return {wheel: found for wheel, found in members.items() if found}


def terminals(members: Mapping[str, Mapping[str, str]]) -> bytes:
    """A tire or a brake controller has only some of a wheel's members, so each terminal is a bus."""
    listed = E.Terminals()
    for wheel, variables in members.items():
        attributes = {"name": markup_safe(wheel), "matchingRule": "bus", "terminalKind": "halfshaft.wheel"}
        signals = (
            E.TerminalMemberVariable(variableName=name, memberName=member, variableKind="signal")
            for member, name in variables.items()
        )
        listed.append(E.Terminal(attributes, *signals, description=markup_safe(f"The wheel {wheel}")))
    return as_file(E.fmiTerminalsAndIcons(listed, fmiVersion="3.0"))
