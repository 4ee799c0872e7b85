"""The C sources of an FMU: the generated step, the generated tables and the fixed wrapper."""

import math
import re
import struct
import sys
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources

from halfshaft.codegen.literals import c_string
from halfshaft.fmu.toolchain.binaries import stamped
from halfshaft.fmu.toolchain.cache import digest
from halfshaft.fmu.toolchain.compiler import compile_library
from halfshaft.fmu.toolchain.platforms import Target
from halfshaft.fmu.toolchain.rendering import render
from halfshaft.fmu.variables.interface import Entry, declare, list_entries, model_identifier
from halfshaft.fmu.variables.variant import Variant
from halfshaft.model.base.building import begin_stage
from halfshaft.model.base.variables import Range, Variable
from halfshaft.model.system import System

MAIN_SOURCE = "fmi.c"

_LARGEST = sys.float_info.max
# Characters of the step that take about as long to compile as the wrapper. Each further part takes 100 MB meanwhile.
_PART_SIZE, _MOST_PARTS = 220_000, 3
_BLANK_GUID = "{00000000-0000-0000-0000-000000000000}"


@dataclass(frozen=True)
class Stamp:
    """All that differs between two builds of one structure."""

    guid: str
    start_values: Sequence[float]  # of the inputs and parameters

    def blank(self) -> "Stamp":
        """What is compiled in its place."""
        return Stamp(_BLANK_GUID, [1.0] * len(self.start_values))

    def as_c(self) -> dict[str, str]:
        return {"fmi_stamp.h": _filled("fmi_stamp.h", stamp=self)}

    def __bytes__(self) -> bytes:
        return struct.pack(f"<40s{len(self.start_values)}d", self.guid.encode(), *self.start_values)


class Sources:
    """The files that a system's structure settles: all but the stamp."""

    def __init__(self, system: System, step: Mapping[str, str], variant: Variant) -> None:
        self.identifier = model_identifier(system.name)
        wrapper = resources.files("halfshaft.fmu") / "c"
        fixed = [wrapper / MAIN_SOURCE]
        fixed += [file for part in ("core", f"v{variant.version}") for file in (wrapper / part).iterdir()]
        self.files = {f.name: f.read_text("utf-8") for f in fixed if f.name.endswith((".c", ".h"))} | dict(
            step
        )
        entries = list_entries(system, variant)
        widths = {each.first.reference: len(each.entries) for each in declare(entries, variant)}
        for name in ("fmi_variables.h", "fmi_identity.h"):
            self.files[name] = _filled(
                name, entries=entries, widths=widths, identifier=self.identifier, variant=variant
            )
        self._digest = digest(sorted(self.files.items()))
        self._parts = _parts(step)
        self._blanks: dict[Target, bytes] = {}

    def stamp(self, entries: Sequence[Entry]) -> Stamp:
        """The GUID is a digest of all the code, so a saved state loads only into a build that computes alike."""
        starts = [float(entry.variable.start) for entry in entries if entry.causality != "output"]
        return Stamp(f"{{{uuid.UUID(digest(self._digest, starts)[:32])}}}", starts)

    def library(self, stamp: Stamp, target: Target) -> bytes:
        def compiled(stamp: Stamp) -> bytes:
            begin_stage(f"compiling for {target.platform}")
            files = self.files | stamp.as_c()
            return compile_library(files, MAIN_SOURCE, self.identifier, target, self._parts)

        if target not in self._blanks:
            self._blanks[target] = compiled(stamp.blank())
        return stamped(self._blanks[target], bytes(stamp.blank()), bytes(stamp)) or compiled(stamp)


def _parts(step: Mapping[str, str]) -> dict[str, str]:
    """Files that together are the main one. Their number follows the code's size alone, and so do the library's bytes."""
    count = min(round(sum(map(len, step.values())) / _PART_SIZE), _MOST_PARTS)
    return {
        f"part{part}.c": f'#define PART {part}\n#define N_PARTS {count}\n#include "{"step.h" if part else MAIN_SOURCE}"\n'
        for part in range(count + 1 if count else 0)
    }


def bare_step(system: System) -> dict[str, str]:
    """The header that names the variables for a program that calls the step without FMI."""
    groups = {"input": system.inputs, "parameter": system.parameters, "output": system.outputs}
    named = {causality: bare_names(causality, variables) for causality, variables in groups.items()}
    return {"bare_step.h": _filled("bare_step.h", groups=named)}


def bare_names(causality: str, variables: Iterable[Variable]) -> dict[str, Variable]:
    """`gearbox.gears[1]` is PARAMETER_gearbox_gears_1. A name that is taken gains an underscore."""
    named: dict[str, Variable] = {}
    for variable in variables:
        name = re.sub(r"\W", "_", f"{causality.upper()}_{variable.name.removesuffix(']')}", flags=re.ASCII)
        while name in named:
            name += "_"
        named[name] = variable
    return named


def _filled(name: str, **values: object) -> str:
    filters: dict[str, Callable[..., str]] = {
        "number": _number,
        "interval": _interval,
        "plain_interval": _plain_interval,
        "too_large": _too_large,
        "flags": _flags,
        "string_literal": c_string,
    }
    return render(f"{name}.j2", filters, **values)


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


def _too_large(variable: Variable) -> str:
    accepted = variable.range
    size = min(-accepted.low, accepted.high)  # infinity's own bits exclude it, and NaN
    if variable.type != "Real" or accepted.nonzero or size <= 0:
        return "0"
    return f"UINT64_C({struct.unpack('<Q', struct.pack('<d', size))[0] << 1:#x})"


def _flags(variable: Variable) -> str:
    flags = {
        "IS_TUNABLE": variable.tunable,
        "IS_NONZERO": variable.range.nonzero,
        "MAY_FOLLOW": variable.range.may_follow,
    }
    return " | ".join(name for name, is_set in flags.items() if is_set) or "0"
