"""A batch of running models, stepped together from Python."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from halfshaft.model.base.errors import HalfshaftError, InputError, Place, located, notices
from halfshaft.model.base.variables import FOLLOW
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.instances.settings import check_own_values
from halfshaft.validation.running.loading.native import WARNING
from halfshaft.validation.running.runs.members import Members
from halfshaft.validation.running.runs.results import Column
from halfshaft.validation.running.runs.stepping import Begin, Saved, Stepped

_FAILED = 3  # FMI's status for an error


class Plants(Stepped):
    """As a `Plant`, but each value is an array with one entry for each member. A number sets them all.

    A member that diverges, or refuses its value, has failed: it reads NaN until it is reset or restored, and
    the others go on. `which` chooses members by index, by a list of them, or by a mask.
    """

    def __init__(
        self,
        fmu: Instance,
        count: int,
        settings: dict[str, Any],
        begin: Begin,
        jobs: int | None,
        cleanup: ExitStack,
    ) -> None:
        from loky import cpu_count  # heeds a container's share of the cores

        self._members = Members(fmu, count, jobs or cpu_count())
        self._start = begin
        self._all = np.arange(count)
        self._origins, self._lengths = np.zeros(count), np.zeros(count)
        self._failures: dict[int, str] = {}
        self._has_failed = False
        self._usual: tuple[float, float] | None = None  # a step that needs no checks, and its substeps
        super().__init__(fmu, cleanup)
        try:
            self._settings = self._arrays(settings, self._all, at_start=True)
            self.reset()
        except BaseException:
            self.close()
            raise

    def __repr__(self) -> str:
        return f"<Plants: {len(self)} of {self.name}, {len(self._failures)} failed>"

    def __len__(self) -> int:
        return len(self._all)

    @property
    def time(self) -> Column:
        """Each member's seconds since its start or reset."""
        return self._members.times.copy()

    @property
    def failed(self) -> Column:
        """A mask."""
        return self._members.statuses > WARNING

    @property
    def failures(self) -> dict[int, str]:
        """Why each failed member did."""
        return dict(self._failures)

    def __getitem__(self, name: str) -> Column:
        if (variable := self._declared(name)).size == 1:
            return self._members.get(variable)
        return np.where(self.failed, np.nan, [each[name] for each in self._members.instances])

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self._set({name: values})
        self._note_statuses()

    def step(
        self, length: float, inputs: Mapping[str, ArrayLike] | None = None, /, **named: ArrayLike
    ) -> None:
        """Sets the inputs, which hold until they are set again, and advances by `length` seconds."""
        if not (self._usual and self._usual[0] == length):
            self._pieces(length, self._substep(), len(self))  # refuses it before anything is set
        self._set({**inputs, **named} if inputs else named)
        if self._usual and self._usual[0] == length:
            self._advance(*self._usual)
            return
        substep = self._substep()
        pieces = self._pieces(length, substep, len(self))
        for piece in pieces:
            self._advance(piece, piece / substep)
        self._usual = (length, length / substep) if len(pieces) == 1 else None

    def save(self) -> list[Saved]:
        clocks = zip(
            self._members.times.tolist(), self._origins.tolist(), self._lengths.tolist(), strict=True
        )
        return [
            Saved(time, self._members.instances[i].save(), origin, length, self._failures.get(i, ""))
            for i, (time, origin, length) in enumerate(clocks)
        ]

    def restore(self, saved: Saved | Sequence[Saved], which: ArrayLike | None = None) -> None:
        """From what `save` gave. One member's state, or a single plant's, goes into all that are chosen."""
        states = [saved] * len(self) if isinstance(saved, Saved) else saved
        if not (
            isinstance(states, Sequence)
            and len(states) == len(self)
            and all(isinstance(s, Saved) for s in states)
        ):
            raise InputError(Place(self.name), f"restore takes one saved state, or a list of {len(self)}")
        for member in self._chosen(which).tolist():
            fmu, state = self._members.instances[member], states[member]
            own = fmu.save()
            try:
                fmu.restore(state.state, state.time)
            except HalfshaftError:
                reason = fmu.reason(_FAILED)
                fmu.restore(own, 0.0)
                raise InputError(Place(self.name), reason) from None
            self._begin(member, state.time, state.origin, state.length, state.failure)

    def reset(
        self,
        which: ArrayLike | None = None,
        values: Mapping[str, ArrayLike] | None = None,
        **named: ArrayLike,
    ) -> None:
        """Puts members back to how `start` left them, but for these parameters and inputs.

        An array of values has one for each member that is chosen, or for each in the batch.
        """
        if isinstance(which, Mapping):  # as a single plant takes it
            which, values = None, which
        chosen = self._chosen(which)
        settings = {name: each[chosen] for name, each in self._settings.items()}
        settings |= self._arrays({**(values or {}), **named}, chosen, at_start=True)
        self._fmu.library.check_open()
        for index, member in enumerate(chosen.tolist()):
            fmu = self._members.instances[member]
            self._begin(member, 0.0, 0.0, 0.0, "")
            try:
                self._start(fmu, {name: each[index] for name, each in settings.items()})
            except InputError as error:
                self._begin(member, 0.0, 0.0, 0.0, f"at 0 s: {error.cause}")
                notices.warning(located(Place(self.name), f"member {member} failed: {error.cause}"))
            except HalfshaftError:
                self._members.statuses[member] = _FAILED
        self._note_statuses()

    def _substep(self) -> float:
        return float(np.fmin.reduce(self["MaxSubstep"], initial=1e9))

    def _begin(self, member: int, time: float, origin: float, length: float, failure: str) -> None:
        self._members.times[member], self._origins[member], self._lengths[member] = time, origin, length
        self._members.statuses[member] = _FAILED if failure else 0
        self._failures.pop(member, None)
        if failure:
            self._failures[member] = failure
        self._usual = None

    def _chosen(self, which: ArrayLike | None) -> Column:
        try:
            index: Any = (
                slice(None) if which is None else which if isinstance(which, slice) else np.asarray(which)
            )
            return np.ravel(self._all[index]) if np.size(index) else self._all[:0]
        except (IndexError, ValueError):
            cause = f"is {which!r}; give indices from 0 to {len(self) - 1}, or a mask of {len(self)}"
            raise InputError(self._place("which"), cause) from None

    def _arrays(self, values: Mapping[str, Any], chosen: Column, at_start: bool) -> dict[str, Column]:
        """By variable, a value for each chosen member."""
        return {
            each: self._array(each, given, chosen)
            for name, given in values.items()
            for each in self._settable(name, at_start=at_start)
        }

    def _array(self, name: str, given: Any, chosen: Column) -> Column:
        variable = self._fmu.variables[name]
        try:
            array = np.asarray(given, float)
        except (TypeError, ValueError):
            raise InputError(self._place(name), "takes a number, or an array of numbers") from None
        if variable.type != "Real" and not ((array == np.round(array)) & (abs(array) < 2**31)).all():
            raise InputError(self._place(name), "takes whole numbers")
        if variable.range.low == FOLLOW and (own := array[array > FOLLOW]).size:
            check_own_values(self._place(name), own.min(), own.min(), self._fmu, name)
        if array.shape == chosen.shape:
            return array
        if array.shape == self._all.shape:
            return array[chosen]
        if array.shape:
            cause = f"has the shape {array.shape}; give one number, or one for each of {len(chosen)} members"
            raise InputError(self._place(name), cause)
        if not (np.isfinite(array) and variable.range.low <= array <= variable.range.high):
            raise InputError(self._place(name), f"is {given!r}; it must be {variable.range}")
        return np.full(len(chosen), array)

    def _set(self, values: Mapping[str, ArrayLike]) -> None:
        for name, array in self._arrays(values, self._all, at_start=False).items():
            variable = self._fmu.variables[name]
            if variable.causality != "input":
                self._usual = None
            if variable.size == 1:
                self._members.set(variable, array)
                continue
            self._fmu.library.check_open()
            for member in np.flatnonzero(~self.failed):
                try:
                    self._members.instances[member][name] = array[member]
                except HalfshaftError:
                    self._members.statuses[member] = _FAILED

    def _advance(self, length: float, substeps: float) -> None:
        times = self._members.times
        if not self._usual or self._lengths[0] != length:
            np.copyto(self._origins, times, where=self._lengths != length)
            self._lengths[:] = length
        ends = self._origins + (np.rint((times - self._origins) / length) + 1) * length
        self._fmu.library.check_open()
        try:
            self._members.step(length, substeps)
        finally:  # Ctrl-C comes only once the step is taken
            np.copyto(times, ends, where=self._members.statuses <= WARNING)
        self._note_statuses()

    def _note_statuses(self) -> None:
        statuses = self._members.statuses
        if np.count_nonzero(statuses) == len(self._failures):
            return
        for member in np.flatnonzero(statuses).tolist():
            time = self._members.times[member]
            if statuses[member] == WARNING:
                statuses[member] = 0
                self._note_miss(time)
            elif member not in self._failures:
                self._failures[member] = f"at {time:g} s: {self._members.instances[member].reason(_FAILED)}"
                if not self._has_failed:
                    self._has_failed = True
                    remark = f"member {member} failed {self._failures[member]}. The others go on"
                    notices.warning(located(Place(self.name), f"{remark}; `failures` lists any more"))
