"""The C sources of an FMU: the generated step, the generated tables and the fixed wrapper."""

import hashlib
import math
import sys
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from halfshaft.codegen.generate import c_string, generate
from halfshaft.fmu.interface import list_entries, model_identifier
from halfshaft.model.base.variables import Range, Variable
from halfshaft.model.system import System

MAIN_SOURCE = "fmi.c"

_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Sources:
    files: Mapping[str, str]
    guid: str


def assemble_sources(system: System) -> Sources:
    """The GUID is a digest of all the code, so a saved state loads only into a build that computes alike."""
    templates = _templates()
    wrapper = resources.files("halfshaft.fmu").joinpath("c").iterdir()
    files = {file.name: file.read_text("utf-8") for file in wrapper if file.name.endswith((".c", ".h"))}
    files |= generate(system)
    files["fmi_variables.h"] = templates.get_template("fmi_variables.h.j2").render(
        entries=list_entries(system)
    )
    identifier = model_identifier(system.name)
    digest = hashlib.sha256(ascii((identifier, sorted(files.items()))).encode()).digest()
    guid = f"{{{uuid.UUID(bytes=digest[:16])}}}"
    files["fmi_identity.h"] = templates.get_template("fmi_identity.h.j2").render(
        guid=guid, identifier=identifier
    )
    return Sources(files, guid)


def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("halfshaft.fmu"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        number=_number,
        interval=_interval,
        plain_interval=_plain_interval,
        flags=_flags,
        string_literal=c_string,
    )
    return environment


def _number(value: float) -> str:
    return {_LARGEST: "DBL_MAX", -_LARGEST: "-DBL_MAX"}.get(value, repr(float(value)))


def _interval(accepted: Range) -> str:
    """The range's ends as finite numbers that belong to it."""
    low = math.nextafter(accepted.low, math.inf) if accepted.open_low else accepted.low
    high = math.nextafter(accepted.high, -math.inf) if accepted.open_high else accepted.high
    return f"{{{_number(max(low, -_LARGEST))}, {_number(min(high, _LARGEST))}}}"


def _plain_interval(variable: Variable, value_type: str) -> str:
    """Empty where two comparisons do not settle it, which sends the caller to the full check."""
    return (
        _interval(variable.range) if variable.type == value_type and not variable.range.nonzero else "{1, 0}"
    )


def _flags(variable: Variable) -> str:
    flags = {
        "IS_TUNABLE": variable.tunable,
        "IS_NONZERO": variable.range.nonzero,
        "MAY_FOLLOW": variable.range.may_follow,
    }
    return " | ".join(name for name, is_set in flags.items() if is_set) or "0"
