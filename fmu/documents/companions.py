"""The XML files beside the model description. FMI 3.0 defines them, and 2.0.4 takes them as they are."""

from collections.abc import Mapping

from lxml.builder import E

from halfshaft.fmu.code.sources import MAIN_SOURCE
from halfshaft.fmu.documents.model_description import as_file
from halfshaft.fmu.toolchain.compiler import EXACT_ARITHMETIC
from halfshaft.fmu.variables.interface import markup_safe
from halfshaft.model.derivation.derive import Model


def build_description(identifier: str) -> bytes:
    remark = "For the same bits on every platform, the compiler must not fuse multiplication and addition"
    options = " ".join(EXACT_ARITHMETIC)
    files = E.SourceFileSet(E.SourceFile(name=MAIN_SOURCE), language="C99", compilerOptions=options)
    configuration = E.BuildConfiguration(files, modelIdentifier=identifier, description=remark)
    return as_file(E.fmiBuildDescription(configuration, fmiVersion="3.0"))


def wheel_members(model: Model) -> dict[str, dict[str, str]]:
    """By wheel, and by a name that is the same for every wheel: its inputs and outputs, such as WheelSpeed_FL."""
    present = {variable.name for variable in (*model.system.inputs, *model.system.outputs)}
    members = {}
    for wheel in model.wheels:
        # A tire's variables are named after its wheel.
        beside = {
            port.component
            for shaft in model.graph.shafts
            if wheel in (p.component for p in shaft)
            for port in shaft
        }
        owners = [wheel, *(name for name in sorted(beside) if model.components[name].role == "tire")]
        names = [
            v.name for owner in owners for s in [model.statements[owner]] for v in (*s.inputs, *s.outputs)
        ]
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
