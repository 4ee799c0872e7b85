"""What a plant knows of its own equations: its state by name, and its linear models."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from halfshaft.api.choosing import checked_step, chosen
from halfshaft.model.base.errors import InputError, Place, located, notices, suggest
from halfshaft.model.description.description import Description
from halfshaft.validation.running.instances.settings import number_at
from halfshaft.validation.running.instances.smoothing import without_pulses
from halfshaft.validation.running.runs.stepping import Stepped

if TYPE_CHECKING:
    from halfshaft.codegen.derivatives.linear_model import LinearModel
    from halfshaft.validation.running.instances.states import States


class Stateful(Stepped):
    _description: Description | None

    @property
    def state(self) -> dict[str, float]:
        """The physical states: speeds, twists, lags, charges and temperatures."""
        return self._states.read(self._states.physical)

    def set_state(self, values: Mapping[str, float]) -> None:
        """By the names of `state`, of a linear model or of a step function. What is stuck to them moves along."""
        for name in values:
            if name not in self._states.positions:
                raise InputError(
                    self._place(name), f"is no state; {suggest(str(name), self._states.physical)}"
                )
        self._states.write({name: number_at(self._place(name), value) for name, value in values.items()})

    def linearize(
        self, inputs: Iterable[str] = (), outputs: Iterable[str] = (), step: float | None = None
    ) -> "LinearModel":
        """The linear model at the present state and inputs: in continuous time, or sampled every `step` seconds.

        What is stuck stays stuck, and what slips goes on slipping. The plant is left as it is.
        """
        whole = [name for name, variable in self._fmu.variables.items() if variable.type != "Real"]
        inputs, outputs = (
            chosen("inputs", inputs, self.inputs, whole),
            chosen("outputs", outputs, self.outputs, whole),
        )
        with without_pulses(self._fmu):
            linear = self._states.linearize(inputs, outputs, None if step is None else checked_step(step))
        if linear.switches:
            where = f"at {self._fmu.time:g} s the point lies on a switch in {', '.join(linear.switches)}"
            notices.warning(
                located(Place(self.name), f"{where}; the linear model holds on one side of it only")
            )
        return linear

    def _is_state(self, name: object) -> bool:
        """Only a name that may be one costs a derivation."""
        variable = self._fmu.variables.get(str(name))
        if (variable and variable.causality != "output") or "*" in str(name):
            return False
        if not any(str(name).startswith(f"{component}.") for component in self._fmu.manifest.components):
            return False
        try:
            return name in self._states.positions
        except InputError:
            return False

    def _state_named(self, name: str) -> float:
        return self._states.read([name])[name]

    @cached_property
    def _states(self) -> "States":
        from halfshaft.validation.running.instances.states import States  # it imports SymPy and CasADi

        return States(self._fmu, self._description)
