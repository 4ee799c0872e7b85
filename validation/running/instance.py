"""One instance of a packed FMU, loaded through FMPy and addressed by variable name."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from ctypes import c_double, c_int, c_uint
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fmpy
import numpy as np
from fmpy import fmi2
from numpy.typing import NDArray

from halfshaft.model.base.errors import HalfshaftError, InputError, Place
from halfshaft.model.base.variables import Range
from halfshaft.validation.running.connections import Connections
from halfshaft.validation.running.messages import listening

_C_TYPES: dict[str, Any] = {"Real": c_double, "Integer": c_int, "Boolean": c_int}
_DESCRIPTION = "documentation/description.toml"


@dataclass(frozen=True)
class Port:
    """A variable as the FMU declares it."""

    reference: int
    type: str
    causality: str
    unit: str
    meaning: str
    range: Range


class Instance:
    """FMPy loads the library. Its functions are then called on arrays that are made once, because
    FMPy's own wrappers cost many times as much as a step."""

    def __init__(
        self, slave: Any, name: str, ports: dict[str, Port], connections: Connections, messages: list[str]
    ) -> None:
        self.name = name
        self.ports = ports
        self.connections = connections
        self.time = 0.0
        self._library = slave.dll
        self._messages = messages
        self._cells: dict[str, tuple[Any, Any, Any, Any]] = {}
        self._set_cells: dict[str, tuple[Any, Any, Any, Any]] = {}
        self._starting: dict[str, list[str]] = {}
        self._component = slave.component

    def names(self, causality: str) -> list[str]:
        return [name for name, port in self.ports.items() if port.causality == causality]

    def starting(self, prefix: str) -> list[str]:
        """The names that begin so."""
        if prefix not in self._starting:
            self._starting[prefix] = [name for name in self.ports if name.startswith(prefix)]
        return self._starting[prefix]

    @property
    def scripted(self) -> Collection[str]:
        """The variables that were set since `restart`."""
        return self._set_cells.keys()

    def __contains__(self, name: str) -> bool:
        return name in self.ports

    def __getitem__(self, name: str) -> float:
        get, _, reference, cell = self._cells.get(name) or self._cell(name)
        if status := get(self._component, reference, 1, cell):
            self.check(status)
        value: float = cell[0]
        return value

    def __setitem__(self, name: str, value: float) -> None:
        if name not in self._set_cells:
            self._set_cells[name] = self._cells.get(name) or self._cell(name)
        _, put, reference, cell = self._set_cells[name]
        cell[0] = value if self.ports[name].type == "Real" else round(value)
        if status := put(self._component, reference, 1, cell):
            self.check(status)

    def get(self, name: str, default: float = 0.0) -> float:
        return self[name] if name in self.ports else default

    def restart(self, settings: Mapping[str, float] | None = None) -> None:
        """Puts every value but these back to its start, and enters initialization, where parameters can be set."""
        self.time = 0.0
        self._messages.clear()
        self.check(self._library.fmi2Reset(self._component))
        self.check(self._library.fmi2SetupExperiment(self._component, 0, 0.0, 0.0, 0, 0.0))
        self.check(self._library.fmi2EnterInitializationMode(self._component))
        try:
            for name, value in (settings or {}).items():
                self[name] = value
        finally:
            self._set_cells.clear()

    def start(self) -> None:
        self.check(self._library.fmi2ExitInitializationMode(self._component))

    def step(self, length: float) -> None:
        """Takes one communication step. The caller keeps `time`, so that it does not drift."""
        if status := self._library.fmi2DoStep(self._component, self.time, length, 1):
            self.check(status)

    def check(self, status: int) -> None:
        if status > fmi2.fmi2Warning:
            reason = self._messages[-1] if self._messages else f"the FMU returned status {status}"
            raise HalfshaftError(f"{self.name} failed at {self.time:g} s: {reason}")

    def recorder(self, names: Sequence[str]) -> "Recorder":
        return Recorder(self, self._library, self._component, names)

    def _cell(self, name: str) -> tuple[Any, Any, Any, Any]:
        port = self.ports[name]
        get, put = (getattr(self._library, f"fmi2{verb}{port.type}") for verb in ("Get", "Set"))
        self._cells[name] = (get, put, (c_uint * 1)(port.reference), (_C_TYPES[port.type] * 1)())
        return self._cells[name]


class Recorder:
    """Collects rows of values, with one FMI call for each type."""

    def __init__(self, instance: Instance, library: Any, component: Any, names: Sequence[str]) -> None:
        self._check = instance.check
        self._names = names
        self._groups: list[tuple[list[str], Any, tuple[Any, ...], Any, bytearray]] = []
        for kind, c_type in _C_TYPES.items():
            if group := [name for name in names if instance.ports[name].type == kind]:
                references = (c_uint * len(group))(*(instance.ports[name].reference for name in group))
                row = (c_type * len(group))()
                arguments = (component, references, len(group), row)
                self._groups.append((group, getattr(library, f"fmi2Get{kind}"), arguments, row, bytearray()))

    def sample(self) -> None:
        for _, get, arguments, row, rows in self._groups:
            if status := get(*arguments):
                self._check(status)
            rows.extend(row)

    def columns(self) -> dict[str, NDArray[Any]]:
        columns: dict[str, NDArray[Any]] = {}
        for group, _, _, row, rows in self._groups:
            table = np.frombuffer(rows, np.dtype(row._type_)).reshape(-1, len(group))
            columns.update(zip(group, table.T, strict=True))
        return {name: columns[name] for name in self._names}


@contextmanager
def opened(path: Path) -> Iterator[Instance]:
    """Unpacks and loads an FMU, and removes every trace of it afterwards."""
    place = Place(str(path))
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="halfshaft-"))
        description, connections = _unpack(path, folder)
        callbacks, messages = cleanup.enter_context(listening())
        try:
            # FMPy changes folder to load a library, and stays there if loading fails.
            with chdir(Path.cwd()):
                slave = fmi2.FMU2Slave(
                    guid=description.guid,
                    modelIdentifier=description.coSimulation.modelIdentifier,
                    unzipDirectory=folder,
                )
            cleanup.callback(slave.freeLibrary)
            slave.instantiate(callbacks=callbacks)
        except Exception as error:  # FMPy raises nothing narrower
            raise InputError(place, f"cannot be loaded; build it again. {error}") from None
        cleanup.callback(slave.fmi2FreeInstance, slave.component)
        ports = dict(_ports(description.modelVariables))
        instance = Instance(slave, description.modelName, ports, connections, messages)
        instance.restart()
        yield instance


def _unpack(path: Path, folder: str) -> tuple[Any, Connections]:
    place = Place(str(path))
    try:
        fmpy.extract(path, folder, include=_is_needed)
        description = fmpy.read_model_description(folder, validate=False)
    except Exception as error:  # FMPy raises nothing narrower
        if isinstance(error, OSError) and error.errno:
            raise InputError(place, f"cannot be read: {os.strerror(error.errno)}") from None
        raise InputError(place, "is not an FMU: a zip archive with a valid modelDescription.xml") from None
    names = {variable.name for variable in description.modelVariables}
    if description.fmiVersion != "2.0" or description.coSimulation is None or "MaxSubstep" not in names:
        raise InputError(place, "is not one of Halfshaft's FMUs; run it with FMPy itself")
    if not Path(folder, "binaries", fmpy.platform).is_dir():
        raise InputError(place, f"has no binary for {fmpy.platform}; build it with --platform all")
    try:
        return description, Connections(Path(folder, _DESCRIPTION).read_text(encoding="utf-8"))
    except (OSError, ValueError, TypeError, AttributeError):
        raise InputError(place, f"has lost its {_DESCRIPTION}; build it again") from None


def _is_needed(member: str) -> bool:
    return member == _DESCRIPTION or not member.startswith(("sources/", "documentation/"))


def _ports(variables: Iterable[Any]) -> Iterator[tuple[str, Port]]:
    for variable in variables:
        if variable.type in _C_TYPES:
            yield (
                variable.name,
                Port(
                    variable.valueReference,
                    variable.type,
                    variable.causality,
                    variable.unit or "",
                    variable.description or "",
                    Range(float(variable.min or "-inf"), float(variable.max or "inf")),
                ),
            )
