"""One running model, stepped from Python."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from halfshaft.api.stateful import Stateful
from halfshaft.model.base.errors import HalfshaftError, InputError, Place
from halfshaft.model.description.description import Description
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.settings import number_for, unknown_variable
from halfshaft.validation.running.runs.stepping import Begin, Saved

_NOT_PLAIN = (1.0, 0.0, False)  # no value lies between these


class Plant(Stateful):
    """`plant[name]` gets or sets a variable of the FMU, or a state. What it refuses leaves it as it was."""

    def __init__(
        self,
        fmu: Instance,
        description: Description | None,
        settings: dict[str, float],
        begin: Begin,
        cleanup: ExitStack,
    ) -> None:
        super().__init__(fmu, cleanup)
        self._description = description  # None for a ready FMU
        self._settings, self._start, self._access = settings, begin, fmu.access
        self._calls = fmu.library.calls
        self._origin = self._length = 0.0
        self._usual_length: float | None = None  # of a step that needs no checks
        #: For each input, the values that the FMU is sure to take, and whether they are whole.
        self._plain = {
            name: (max(v.range.low, -largest), min(v.range.high, largest), v.type != "Real")
            for name, v in fmu.variables.items()
            for largest in [{"Real": sys.float_info.max, "Integer": 2**31 - 1, "Boolean": 1}[v.type]]
            if v.causality == "input"
        }
        self.reset()

    def __repr__(self) -> str:
        return f"<Plant {self.name} at {self.time:g} s>"

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._fmu.time

    def __getitem__(self, name: str) -> float:
        """An output describes the last step."""
        try:
            self._calls.append(None)
            if known := self._access.get(name):  # as `Instance` does it, but spared a call
                get, _, cells, variable = known
                if not get():
                    value: float = cells[variable.index]
                    return value
        finally:
            self._calls.pop()
        try:
            return self._fmu[name]
        except KeyError:
            if self._is_state(name):
                return self._state_named(name)
            raise unknown_variable(self._place(name), self._fmu) from None

    def __setitem__(self, name: str, value: float) -> None:
        """It acts from the next step on. A * in the name sets all that match."""
        if (plain := self._plain.get(name)) and isinstance(value, float | int):
            low, high, is_whole = plain
            if low <= value <= high and not (is_whole and value % 1):
                self._fmu[name] = value
                return
        if self._is_state(name):
            self.set_state({name: value})
            return
        values = self._numbers({name: value}, at_start=False)
        with self._undoing_a_refusal():
            for each, number in values.items():
                self._fmu[each] = number
        if name not in self._plain:
            self._usual_length = None

    def step(self, length: float, inputs: Mapping[str, float] | None = None, /, **named: float) -> None:
        """Sets the inputs, which hold until they are set again, and advances by `length` seconds."""
        given = {**inputs, **named} if inputs else named
        if length != self._usual_length:
            return self._step_with_checks(length, given)
        for name, value in given.items():
            low, high, is_whole = self._plain.get(name, _NOT_PLAIN)
            if not (isinstance(value, (float, int)) and low <= value <= high) or (is_whole and value % 1):
                return self._step_with_checks(length, given)
        try:
            self._calls.append(None)
            for name, value in given.items():
                if (known := self._access.get(name)) and known[3].type == "Real":  # spared a call
                    known[2][0] = value
                    known[1]()
                else:
                    self._fmu[name] = value
        finally:
            self._calls.pop()
        return self._advance(length)

    def save(self) -> Saved:
        return Saved(self.time, self._fmu.save(), self._origin, self._length)

    def restore(self, saved: Saved) -> None:
        """Goes on from what a plant of the same FMU saved, to the last bit."""
        if not isinstance(saved, Saved):
            raise InputError(
                Place(self.name), f"cannot restore a {type(saved).__name__}; give what save returned"
            )
        with self._undoing_a_refusal():
            self._fmu.restore(saved.state, saved.time)
        self._origin, self._length, self._usual_length = saved.origin, saved.length, None

    def reset(self, values: Mapping[str, float] | None = None, /, **named: float) -> None:
        """Goes back to how `start` left it, but for these parameters and inputs."""
        settings = self._settings | self._numbers({**(values or {}), **named}, at_start=True)
        with self._undoing_a_refusal():
            self._start(self._fmu, settings)
        self._origin, self._length, self._usual_length = 0.0, 0.0, None

    def _numbers(self, values: Mapping[str, Any], at_start: bool) -> dict[str, float]:
        return {
            each: number_for(self._place(name), value, self._fmu, each)
            for name, value in values.items()
            for each in self._settable(name, at_start=at_start)
        }

    def _step_with_checks(self, length: float, given: Mapping[str, float]) -> None:
        """The FMU checks the rules between new parameters only in the step, so any refusal undoes it all."""
        before = self.save()
        try:
            for name, value in given.items():
                self[name] = value
            pieces = self._pieces(length, self._fmu["MaxSubstep"])
            for piece in pieces:
                self._advance(piece)
        except HalfshaftError:
            self.restore(before)
            raise
        self._usual_length = length if len(pieces) == 1 else None

    def _advance(self, length: float) -> None:
        fmu = self._fmu
        if length != self._length:
            self._origin, self._length = fmu.time, length
        end = self._origin + (round((fmu.time - self._origin) / length) + 1) * length
        if fmu.step(length, end):
            self._note_miss(end)

    @contextmanager
    def _undoing_a_refusal(self) -> Iterator[None]:
        """An FMU that has refused something would refuse all else too."""
        state, time = self._fmu.save(), self.time
        try:
            yield
        except HalfshaftError as error:
            reason = error.cause if isinstance(error, InputError) else self._fmu.reason(0)
            self._fmu.restore(state, time)
            raise InputError(Place(self.name), reason) from None
