"""Unpacks one of our FMUs, of either FMI version, and reads what it declares."""

import itertools
import math
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import fmpy

from halfshaft.fmu.toolchain.binaries import damage
from halfshaft.fmu.toolchain.platforms import library_here, this_target
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.variables import Range
from halfshaft.model.manifest import DESCRIPTION_PATH, MANIFEST_PATH, Manifest
from halfshaft.validation.running.files.scratch import is_out_of_room

_TYPES = {"Real": "Real", "Float64": "Real", "Integer": "Integer", "Int32": "Integer", "Boolean": "Boolean"}


@dataclass(frozen=True)
class Declaration:
    """A variable as the FMU declares it, or one element of an FMI 3.0 array."""

    reference: int
    type: str  # as FMI 2.0 names it
    causality: str
    unit: str
    meaning: str
    range: Range
    is_fixed: bool = False  # it can be set only before the start
    index: int = 0  # within its array
    size: int = 1  # of its array


class Unpacked:
    def __init__(self, path: Path, folder: Path) -> None:
        self.place = Place(str(path))
        self.folder = folder
        self.declared = self._extracted(path)
        self.variables = {
            name: element
            for variable in self.declared.modelVariables
            if variable.type in _TYPES and variable.causality != "independent"
            for name, element in _elements(variable)
        }
        if self.declared.fmiVersion[0] not in "23" or "MaxSubstep" not in self.variables:
            raise InputError(self.place, "is not one of Halfshaft's FMUs; run it with FMPy itself")
        if self.declared.coSimulation is None:
            raise InputError(
                self.place, "offers only Model Exchange; build it with --interface co-simulation or both"
            )
        self.version = int(self.declared.fmiVersion[0])
        self.library = self._library()
        try:
            self.description = (folder / DESCRIPTION_PATH).read_text(encoding="utf-8")
        except (OSError, ValueError):
            if not (folder / MANIFEST_PATH).is_file():
                raise InputError(self.place, f"has lost its {DESCRIPTION_PATH}; build it again") from None
            self.description = ""  # an FMU that was built only to be run has none

    @cached_property
    def manifest(self) -> Manifest:
        try:
            return Manifest.from_json((self.folder / MANIFEST_PATH).read_bytes())
        except FileNotFoundError:
            cause = f"has no {MANIFEST_PATH}"
        except (OSError, ValueError):
            cause = f"has a {MANIFEST_PATH} that is damaged, or from a later release"
        old = Path(self.place.file)
        command = ["halfshaft", "build", str(old), "-o", str(old.with_stem(f"{old.stem}-rebuilt"))]
        command += ["--vehicle"] * ("Speed" in self.variables) + ["--fmi", "3"] * (self.version == 3)
        raise InputError(
            self.place, f"{cause}; build it again from the description inside it: {shlex.join(command)}"
        )

    @cached_property
    def by_causality(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, variable in self.variables.items():
            names.setdefault(variable.causality, []).append(name)
        return names

    def _extracted(self, path: Path) -> Any:
        try:
            fmpy.extract(path, self.folder, include=_is_needed)
            return fmpy.read_model_description(self.folder, validate=False)
        except Exception as error:  # FMPy raises nothing narrower
            if is_out_of_room(error):
                raise
            if isinstance(error, OSError) and error.errno:
                raise InputError(self.place, f"cannot be read: {os.strerror(error.errno)}") from None
            cause = "is not an FMU: a zip archive with a valid modelDescription.xml"
            raise InputError(self.place, cause) from None

    def _library(self) -> Path:
        library = library_here(self.folder, self.declared.coSimulation.modelIdentifier)
        if library is None:
            raise InputError(
                self.place, f"has no binary for {this_target().name}; build it with --platform all"
            )
        if cause := damage(library.read_bytes()):
            raise InputError(self.place, f"is damaged: its library {cause}; build it again")
        return library


def _is_needed(member: str) -> bool:
    return member == DESCRIPTION_PATH or not member.startswith(("sources/", "documentation/"))


def _elements(variable: Any) -> Iterator[tuple[str, Declaration]]:
    """An array's are named as the scalars of FMI 2.0 are."""
    shape = variable.shape or ()
    accepted = Range(float(variable.min or "-inf"), float(variable.max or "inf"))
    for index, place in enumerate(itertools.product(*(range(1, size + 1) for size in shape))):
        yield (
            f"{variable.name}[{','.join(map(str, place))}]" if place else variable.name,
            Declaration(
                variable.valueReference,
                _TYPES[variable.type],
                variable.causality,
                variable.unit or "",
                variable.description or "",
                accepted,
                variable.variability == "fixed",
                index,
                math.prod(shape),
            ),
        )
