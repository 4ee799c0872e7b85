"""A running FMU's state by name, and its linear models.

The numbers are read from the FMU's serialized state, which ends with those before and after the last substep,
and a checksum. Their names and their equations come from deriving the FMU's description once more.
"""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from halfshaft.codegen.derivatives.linear_model import LinearModel, Pole
from halfshaft.codegen.derivatives.linearization import Linearizer
from halfshaft.codegen.derivatives.local import Point
from halfshaft.model.base.errors import InputError, Place, silenced
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.toml import parse_toml
from halfshaft.model.options import BuildOptions
from halfshaft.model.system import System
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.loading.library import Library

Numbers = NDArray[np.float64]

_CHECKSUM_BYTES = 8
_linearizers: "WeakKeyDictionary[Library, Linearizer]" = WeakKeyDictionary()


class States:
    def __init__(self, fmu: Instance, description: Description | None = None) -> None:
        self._fmu = fmu
        if fmu.library not in _linearizers:
            _linearizers[fmu.library] = Linearizer(_system_of(fmu, description))
        self._linearizer = _linearizers[fmu.library]
        self._system, names = self._linearizer.system, self._linearizer.names
        #: By name, the place among all that is stored.
        self.positions = {each.name: position for position, each in enumerate(names)}
        kinds = ["continuous"] * len(self._system.speeds) + [""] * len(self._system.constraints)
        kinds += [state.kind for state in self._system.states]
        self.physical = [each.name for each, kind in zip(names, kinds, strict=True) if kind == "continuous"]
        #: The places of the shafts' and the body's speeds,
        self.motions = [i for i, speed in enumerate(self._system.speeds) if speed.unit in ("rad/s", "m/s")]
        gathering = {
            *(s.charge for s in fmu.manifest.stores.values()),
            *(f"{w}.angle" for w in fmu.manifest.wheels),
        }
        #: and of what adds up as it drives: counters, angles, charges and temperatures.
        self.totals = [
            i
            for i, each in enumerate(names)
            if kinds[i] == "counter" or each.unit == "K" or each.name in gathering
        ]
        if any(fmu.get(name, value) != value for name, value in self.read(self.physical).items()):
            raise _of_another_version(fmu)

    def read(self, names: Sequence[str]) -> dict[str, float]:
        after = self._stored(self._fmu.save())[1]
        return {name: float(after[self.positions[name]]) for name in names}

    def write(self, values: Mapping[str, float]) -> None:
        before, after = numbers = self.numbers
        moved = self._linearizer.local.moved(self._point(), {self.positions[n]: v for n, v in values.items()})
        before += moved - after  # so that outputs such as an acceleration do not jump
        after[:] = moved
        self.numbers = numbers

    @property
    def numbers(self) -> Numbers:
        """All that is stored: a row from before the last substep, and one from after it."""
        return self._stored(self._fmu.save()).copy()

    @numbers.setter
    def numbers(self, numbers: Numbers) -> None:
        saved = bytearray(self._fmu.save())
        self._stored(saved)[:] = numbers
        saved[-_CHECKSUM_BYTES:] = _checksum(saved[:-_CHECKSUM_BYTES])
        self._fmu.restore(bytes(saved), self._fmu.time)

    def linearize(self, inputs: Sequence[str], outputs: Sequence[str], step: float | None) -> LinearModel:
        return self._linearizer(self._point(), inputs, outputs, step)

    def _point(self) -> Point:
        fmu, system = self._fmu, self._system
        inputs, parameters = (
            np.array([fmu[v.name] for v in each], float) for each in (system.inputs, system.parameters)
        )
        return Point(self._stored(fmu.save())[1].copy(), inputs, parameters, fmu.time)

    def _stored(self, saved: bytes | bytearray) -> Numbers:
        count = 2 * len(self._linearizer.names)
        if (start := len(saved) - _CHECKSUM_BYTES - 8 * count) < 0:
            raise _of_another_version(self._fmu)
        return np.frombuffer(saved, np.float64, count, start).reshape(2, -1)


def shuffle_mode(fmu: Instance, description: Description | None = None) -> Pole | None:
    """The lowest mode at the present state. None if nothing oscillates, or the FMU cannot be derived again."""
    try:
        return States(fmu, description).linearize([], [], None).shuffle
    except InputError:
        return None


def _system_of(fmu: Instance, description: Description | None) -> System:
    if not (description or fmu.description):
        raise _of_another_version(fmu)
    options = fmu.manifest.options or BuildOptions(fmu.manifest.vehicle)
    with silenced():
        system = derive(description or parse_toml(fmu.description, fmu.name), options).system
    if {v.name for v in (*system.inputs, *system.parameters, *system.outputs)} != fmu.variables.keys():
        raise _of_another_version(fmu)
    return system


def _of_another_version(fmu: Instance) -> InputError:
    cause = "its states cannot be named, since another version of Halfshaft built it; build it again"
    return InputError(Place(fmu.name), cause)


def _checksum(data: bytearray) -> bytes:
    """FNV-1a, as the FMU has it."""
    total = 0xCBF29CE484222325
    for byte in data:
        total = (total ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    return np.uint64(total).tobytes()
