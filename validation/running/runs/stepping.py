"""What a single plant and a batch have in common."""

import math
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from numbers import Real
from typing import Self

from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.settings import unknown_variable, variables_named
from halfshaft.validation.running.loading.native import SUBSTEPS_PER_CALL
from halfshaft.validation.running.loading.unpacking import Declaration
from halfshaft.validation.running.runs.runner import MAX_SUBSTEPS_PER_RUN

#: Starts an instance anew, with these parameters and inputs.
Begin = Callable[[Instance, Mapping[str, float]], object]


@dataclass(frozen=True)
class Saved:
    """All that a plant needs to go on, its inputs and parameters too. It can be pickled."""

    time: float
    state: bytes = field(repr=False)
    #: Time is counted in steps of `length` from `origin`, so that it does not drift.
    origin: float = field(repr=False)
    length: float = field(repr=False)
    failure: str = field(default="", repr=False)


class Stepped:
    def __init__(self, fmu: Instance, cleanup: ExitStack) -> None:
        """Takes over what is in `cleanup`."""
        self._fmu = fmu
        self._cleanup = cleanup.pop_all()
        self._finalizer = weakref.finalize(self, self._cleanup.close)
        self._has_missed = False
        self.name = fmu.name
        self.inputs, self.parameters, self.outputs = map(fmu.names, ("input", "parameter", "output"))
        self.units = {name: variable.unit for name, variable in fmu.variables.items()}

    def close(self) -> None:
        """Unloads the FMU and removes its files. A thread that is stepping it gets a `HalfshaftError`."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: object) -> bool:
        return name in self._fmu.variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._fmu.variables)

    def _place(self, name: object) -> Place:
        return Place(self.name, key=str(name))

    def _declared(self, name: str) -> Declaration:
        if name not in self._fmu.variables:
            raise unknown_variable(self._place(name), self._fmu)
        return self._fmu.variables[name]

    def _settable(self, name: str, *, at_start: bool = False) -> list[str]:
        """The variable, or all that match where `name` has a *."""
        if (variable := self._fmu.variables.get(name)) and variable.causality != "output":
            names = [name]
        else:
            names = variables_named(str(name), self._fmu, self.name)
        for each in names:
            if self._fmu.variables[each].is_fixed and not at_start:
                cause = "holds from the start; give it to reset, or in start's overrides"
                raise InputError(self._place(each), cause)
        return names

    def _pieces(self, length: float, substep: float, members: int = 1) -> list[float]:
        """A step as whole substeps in calls so short that Ctrl-C is answered."""
        if not (isinstance(length, Real) and 1e-9 <= length <= MAX_SUBSTEPS_PER_RUN * substep):
            longest = MAX_SUBSTEPS_PER_RUN * substep
            raise InputError(Place(self.name), f"the step is {length!r}; give from 1e-09 to {longest:g} s")
        substeps, most = max(1, math.ceil(length / substep - 1e-6)), max(100, SUBSTEPS_PER_CALL // members)
        if substeps <= most:
            return [float(length)]
        whole, rest = divmod(substeps, most)
        return [most * length / substeps] * whole + [rest * length / substeps] * bool(rest)

    def _note_miss(self, time: float) -> None:
        if not self._has_missed:
            self._has_missed = True
            remark = f"the solver ran out of rounds in the step to {time:g} s, and may again"
            notices.warning(located(Place(self.name), f"{remark}; SolverResidual gives each step's error"))
